"""Sums, products, extrema and quantifiers over a range, for many points at once.

A short range is run term by term. A long one is replaced by a weighted sample of its indices: the
terms near both ends, with Gregory's corrections, and Gauss–Legendre nodes for the integral between
them, in the logarithm of the distance from the nearer end. That is accurate for smooth terms:
Σ 1/k² up to 10¹⁵ takes 320 of its terms.

Each point is a row of an array, and its indices are the columns.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial

import numpy as np
import sympy as sp

from .. import logs
from ..floats import Array
from ..interval import EXP
from ..logs import SignedLog, Wide, as_logs, each
from ..program import Body, NumberTable, Operations
from .growth import cancelled

_SHORT = 64
_END_TERMS, _PANEL_NODES, _PANEL_WIDTH, _MOST_PANELS = 29, 16, 4, 64
_ENDLESS = 1e30  # how many times its start an infinite range is taken to be
_CELLS = 2**17  # points times indices held at once
# The operation of each loop, and its value on no terms. A truth is taken as 1 or 0.
_FOLDS = {"sum": ("add", 0), "product": ("mul", 1), "forall": ("min", 1),
          "maxover": ("max", np.nan), "minover": ("min", np.nan)}  # fmt: skip


def run_loop(
    on_indices: Operations, table: NumberTable, op: str, body: Body, operands: Sequence[Wide]
) -> Wide:
    """The terms are computed by `table`. The indices stay floats while they can, to be whole."""
    shape = np.broadcast_shapes(*map(logs.shape_of, operands))
    columns = [each(lambda a: np.broadcast_to(a, shape).reshape(-1, 1), x) for x in operands]
    lo, hi = (logs.to_whole_floats(x) if isinstance(x, SignedLog) else x for x in columns[:2])
    if body.upper is sp.oo:
        columns[1] = hi = np.maximum(np.abs(lo), 1) * _ENDLESS
    count = (hi - lo + 1)[:, 0]
    span = as_logs(on_indices["add"](columns[1], -lo)).log[:, 0]
    panels = np.clip((span - np.log(2 * _END_TERMS)) / _PANEL_WIDTH, 1, _MOST_PANELS)
    # The rows are taken in groups of one width: a count of panels, or minus a count of terms.
    widths = np.where(count <= _SHORT, -_power_of_two(count), _power_of_two(panels))
    whole = (np.isfinite(lo) & (lo == np.rint(lo)) & (hi == np.rint(hi)))[:, 0] & (span < np.inf)
    parts = []
    for width in np.unique(widths[whole]).astype(int):
        (rows,) = np.nonzero(whole & (widths == width))
        cells = rows.size * (-width if width < 0 else width * _PANEL_NODES)
        for chunk in np.array_split(rows, 1 + cells // _CELLS):
            last, *outer = (each(partial(np.take, indices=chunk, axis=0), x) for x in columns[1:])
            last = hi[chunk] if np.isfinite(hi[chunk]).all() else last
            loop = _Rows(on_indices, table, op, body, lo[chunk], last, outer)
            value = loop.short(-width) if width < 0 else loop.long(span[chunk, None], width)
            parts.append((chunk, value))
    in_logs = any(isinstance(value, SignedLog) for _, value in parts)
    both = np.full((2, count.size), np.nan)
    for chunk, value in parts:
        both[:, chunk] = np.reshape(as_logs(value) if in_logs else value, (-1, chunk.size))
    result = each(lambda a: a.reshape(shape), SignedLog(*both) if in_logs else both[0])
    return table.operations["eq"](result, np.float64(1)) if op == "forall" else result


class _Rows:
    """A loop at some points whose ranges are about equally long."""

    def __init__(
        self,
        on_indices: Operations,
        table: NumberTable,
        op: str,
        body: Body,
        lo: Array,
        hi: Wide,
        outer: Sequence[Wide],
    ) -> None:
        self._on_indices, self._table, self._do = on_indices, table, table.operations
        self._op, self._body, self._lo, self._hi, self._outer = op, body, lo, hi, outer

    def short(self, width: int) -> Wide:
        """Columns past the end of a range repeat its last index, which a sum must leave out."""
        indices, (fold, empty) = self._lo + np.arange(width), _FOLDS[self._op]
        terms = self._terms(self._table, self._body, np.minimum(indices, self._hi))
        kept = (indices if fold in ("add", "mul") else self._lo) <= self._hi
        return self._folded(fold, self._do["cases"](terms, kept, np.float64(empty), np.True_))

    def long(self, span: Array, panels: int) -> Wide:
        nodes, node_weights = _panel_rule(panels)
        start = np.log(_END_TERMS - 0.5)
        length = span - np.log(2) - start
        far = self._on_indices["call"](EXP, start + length * nodes)
        far_weights = self._on_indices["mul"](far, length * node_weights)
        if self._op not in ("sum", "product") or self._body.is_nested:
            far = self._on_indices["floor"](far)  # these have no value between the integers
        near = np.arange(_END_WEIGHTS.size) + 0 * span
        terms = [*self._from_both_ends(near), *self._from_both_ends(far)]
        weights = [_END_WEIGHTS, _END_WEIGHTS, far_weights, far_weights]
        if self._op == "product":
            return self._product(list(map(as_logs, terms)), weights)
        if self._op == "sum":
            return self._sum(terms, weights)
        fold, _ = _FOLDS[self._op]
        return self._do[fold](*(self._folded(fold, part) for part in terms))

    def _from_both_ends(self, offsets: Wide) -> list[Wide]:
        table, body, add = self._table, self._body, self._on_indices["add"]
        if self._op == "product":  # a factor such as 1 + 1e-20 keeps its digits only as a logarithm
            table, body = LOGS, _about_one(body)
        lower = self._terms(table, body, add(self._lo, offsets))
        if body.mirrored:
            return [lower, self._terms(table, body.mirrored, offsets)]
        back = self._on_indices["mul"](offsets, np.float64(-1))
        return [lower, self._terms(table, body, add(self._hi, back))]

    def _terms(self, table: NumberTable, body: Body, indices: Wide) -> Wide:
        (terms,) = body.run(table.apply, [indices, *self._outer])
        terms = terms.astype(float) if self._op == "forall" else terms
        return each(partial(np.broadcast_to, shape=logs.shape_of(indices)), terms)

    def _folded(self, fold: str, terms: Wide) -> Wide:
        """By halves, since there are 2^n columns."""
        if fold == "add" and isinstance(terms, SignedLog):
            return logs.row_sums(terms)
        while (half := logs.shape_of(terms)[1] // 2) > 0:
            halves = (each(partial(_columns, start, half), terms) for start in (0, half))
            terms = self._do[fold](*halves)
        return terms

    def _weighted(self, terms: Sequence[Wide], weights: Sequence[Wide]) -> Wide:
        products = map(self._do["mul"], terms, weights)
        return self._do["add"](*(self._folded("add", part) for part in products))

    def _sum(self, terms: list[Wide], weights: list[Wide]) -> Wide:
        near = [as_logs(part).log for part in terms[:2]]
        peak = np.maximum(*near).max(axis=1, keepdims=True)
        for side in (0, 1):
            # (-½)^k has no value between the integers, but has faded before that matters.
            dropped = (near[side][:, -1:] < peak - 12) & logs.is_nan(terms[2 + side])
            if dropped.any():
                terms[2 + side] = self._do["cases"](0 * peak, dropped, terms[2 + side], np.True_)
        total = self._weighted(terms, weights)
        if self._body.upper is not sp.oo:
            return total
        # A series that is still growing where it was cut off has no value.
        growth = near[1][:, :1] + as_logs(self._hi).log
        settled = ~(growth >= as_logs(total).log - 7) | (growth == -np.inf)
        return self._do["cases"](total, settled)

    def _product(self, terms: list[SignedLog], weights: list[Wide]) -> Wide:
        """The factors near the ends may have any sign; the rest must be positive."""
        signs = np.hstack([part.sign[:, :_END_TERMS] for part in terms[:2]])
        sign = signs.prod(axis=1, keepdims=True)
        steady = np.hstack([part.sign > 0 for part in terms[2:]]).all(axis=1, keepdims=True)
        total = self._weighted([np.where(part.sign == 0, 0, part.log) for part in terms], weights)
        value = self._do["mul"](sign, self._do["call"](EXP, total))
        return self._do["cases"](sign, sign == 0, value, steady)


def _columns(start: int, count: int, array: Array) -> Array:
    return array[:, start : start + count]


def _power_of_two(least: Array) -> Array:
    return 2 ** np.ceil(np.log2(np.maximum(least, 1)))


@lru_cache(maxsize=256)
def _about_one(body: Body) -> Body:
    """The factor (2k - 1)/2k as 1 - 1/2k."""
    excess = cancelled(body.formula - 1, body.inputs)
    return body if excess.is_Add else body.with_formula(sp.Add(1, excess, evaluate=False))


# Σ_{k≥m} f(k) - ∫_{m-½} f is δ/24 - 17δ³/5760 + 367δ⁵/967680 in central differences.
_END_WEIGHTS = np.concatenate([np.ones(_END_TERMS), np.zeros(3)])
_END_WEIGHTS[-6:] += (
    np.array([0, 0, -1, 1, 0, 0]) / 24
    - np.array([0, -1, 3, -3, 1, 0]) * 17 / 5760
    + np.array([-1, 5, -10, 10, -5, 1]) * 367 / 967680
)


@cache
def _panel_rule(panels: int) -> tuple[Array, Array]:
    """Composite Gauss–Legendre on [0, 1]. The widest rule has shorter panels at both ends."""
    edges = np.linspace(0, 1, panels + 1)
    if panels == _MOST_PANELS:
        edges = edges**2 * (3 - 2 * edges)
    nodes, weights = np.polynomial.legendre.leggauss(_PANEL_NODES)
    widths = np.diff(edges)[:, None]
    return (edges[:-1, None] + widths * (nodes + 1) / 2).ravel(), (widths * weights / 2).ravel()


LOGS = NumberTable(logs.OPERATIONS, partial(run_loop, logs.WIDE_OPERATIONS))

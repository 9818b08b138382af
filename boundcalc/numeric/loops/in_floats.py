"""Sums, products, extrema and quantifiers over a range, for many points at once.

A short range is run term by term. A long one is replaced by a weighted sample of its indices: the
terms near both ends, with Gregory's corrections, and Gauss–Legendre nodes for the integral between
them, in the logarithm of the distance from the nearer end. That is accurate for smooth terms.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from .. import logs
from ..floats import Array
from ..logs import SignedLog, as_logs
from ..program import Body, NumberTable
from .growth import cancelled

_SHORT = (4, 16, 64)  # the widths in which short ranges are run
_PANELS = (2, 4, 8, 24, 64)  # and the numbers of panels for long ones
_PANEL_WIDTH = 2.5
_PANEL_NODES = 10
_END_TERMS = 24
_ENDLESS = 1e30  # how many times its start an infinite range is taken to be
_CELLS = 2**17  # points times indices held at once

_Numbers = Any  # Array | SignedLog, as the table says


def run_loop(table: NumberTable, op: str, body: Body, operands: Sequence[_Numbers]) -> _Numbers:
    in_logs = _in_logs(table)
    parts = [part for operand in operands for part in (operand if in_logs else (operand,))]
    shape = np.broadcast_shapes(*map(np.shape, parts))
    flat = [_each(lambda a: np.broadcast_to(a, shape).reshape(-1, 1), x) for x in operands]
    lo, hi = (logs.to_whole_floats(end) if in_logs else end for end in flat[:2])
    endless = as_logs(flat[1]).log == np.inf
    flat[1] = _finite_end(flat[0], flat[1])
    count = np.where(
        np.isfinite(lo) & (lo == np.rint(lo)) & (hi == np.rint(hi)), hi - lo + 1, np.nan
    )[:, 0]
    log_count = as_logs(table.operations["add"](flat[1], _negated(flat[0]))).log[:, 0]
    kinds = np.where(
        count <= _SHORT[-1],
        np.searchsorted(_SHORT, count),
        len(_SHORT)
        + np.searchsorted(_PANELS[:-1], (log_count - np.log(_END_TERMS)) / _PANEL_WIDTH),
    )
    blank = np.full(count.shape, False if op == "forall" else np.nan)
    result = SignedLog(blank, blank.copy()) if in_logs and op != "forall" else blank
    for kind in np.unique(kinds[~np.isnan(count)]):
        (rows,) = np.nonzero((kinds == kind) & ~np.isnan(count))
        short = kind < len(_SHORT)
        size = _SHORT[kind] if short else _PANELS[kind - len(_SHORT)]
        width = size if short else 2 * (size * _PANEL_NODES + _END_TERMS)
        for chunk in np.array_split(rows, 1 + rows.size * width // _CELLS):
            taken = [_each(lambda a: a[chunk], x) for x in flat]  # noqa: B023
            if short:
                value = _short(table, op, body, lo[chunk], count[chunk], taken[2:], size)
            else:
                value = _long(table, op, body, taken, size)
            _store(result, chunk, value)
    if op == "sum" and endless.any():
        result = _unless_divergent(table, body, flat, result, endless[:, 0])
    return _each(lambda a: a.reshape(shape), result)


def _unless_divergent(
    table: NumberTable, body: Body, operands: list[_Numbers], total: _Numbers, endless: Array
) -> _Numbers:
    """nan where an infinite series is still growing at the point where it was cut off."""
    end = operands[1]
    growth = as_logs(_terms(table, body, end, operands[2:])).log + as_logs(end).log
    divergent = endless & (growth[:, 0] >= as_logs(total).log - 7)
    divergent &= growth[:, 0] > -np.inf
    return _each(lambda a: np.where(divergent, np.nan, a), total)


def _in_logs(table: NumberTable) -> bool:
    return table.operations is logs.OPERATIONS


def _each(change: Callable[[Array], Array], x: _Numbers) -> _Numbers:
    return SignedLog(change(x.sign), change(x.log)) if isinstance(x, SignedLog) else change(x)


def _store(result: _Numbers, rows: Array, value: _Numbers) -> None:
    if isinstance(result, SignedLog):
        result.sign[rows], result.log[rows] = as_logs(value)
    else:
        result[rows] = logs.to_floats(value) if isinstance(value, SignedLog) else value


def _whole(x: _Numbers) -> _Numbers:
    """Indices without the rounding of an addition in logarithms, so that 1 - 3/k can be 0."""
    if not isinstance(x, SignedLog):
        return x
    return logs.where(x.log < 30, logs.from_floats(logs.to_whole_floats(x)), x)


def _negated(x: _Numbers) -> _Numbers:
    return logs.negate(x) if isinstance(x, SignedLog) else -x


def _finite_end(lo: _Numbers, hi: _Numbers) -> _Numbers:
    if isinstance(hi, SignedLog):
        return SignedLog(
            hi.sign, np.where(hi.log == np.inf, np.maximum(lo.log, 0) + np.log(_ENDLESS), hi.log)
        )
    return np.where(hi == np.inf, np.maximum(np.abs(lo), 1) * _ENDLESS, hi)


def _terms(
    table: NumberTable, body: Body, indices: _Numbers, outer: Sequence[_Numbers]
) -> _Numbers:
    (terms,) = body.run(table.apply, [indices, *outer])
    shape = np.shape(indices.log if isinstance(indices, SignedLog) else indices)
    return _each(lambda a: np.broadcast_to(a, shape), terms)


def _short(
    table: NumberTable,
    op: str,
    body: Body,
    lo: Array,
    count: Array,
    outer: Sequence[_Numbers],
    width: int,
) -> _Numbers:
    """Indices past the end of a range repeat its last one, with weight 0."""
    offsets = np.arange(width)
    indices = lo + np.minimum(offsets, count[:, None] - 1)
    terms = _terms(table, body, logs.from_floats(indices) if _in_logs(table) else indices, outer)
    inside = offsets < count[:, None]
    if op == "forall":
        return np.all(terms | ~inside, axis=1)
    if op in ("maxover", "minover"):
        return _each(lambda a: np.where(count > 0, a, np.nan), _extremum(op, terms))
    neutral = np.float64(op == "product")
    if not _in_logs(table):
        return (np.sum if op == "sum" else np.prod)(np.where(inside, terms, neutral), axis=1)
    terms = logs.where(inside, terms, logs.from_floats(neutral))
    return (
        _total(terms) if op == "sum" else SignedLog(terms.sign.prod(axis=1), terms.log.sum(axis=1))
    )


def _long(
    table: NumberTable, op: str, body: Body, operands: list[_Numbers], panels: int
) -> _Numbers:
    if op == "product":  # a factor such as 1 + 1e-20 keeps its digits only as a logarithm
        table = NumberTable(logs.OPERATIONS, table.loop)
        operands, body = [as_logs(x) for x in operands], _about_one(body)
    lo, hi, *outer = operands
    add, multiply = table.operations["add"], table.operations["mul"]
    span = as_logs(add(hi, _negated(lo))).log
    offsets: _Numbers
    weights: _Numbers
    offsets, weights, ends = _sample(span, panels)
    if not _in_logs(table):
        offsets, weights = logs.to_whole_floats(offsets), logs.to_floats(weights)
    if op not in ("sum", "product") or any(isinstance(i.data, Body) for i in body.instructions):
        offsets = table.operations["floor"](offsets)  # these have no value between the integers
    halves = [_terms(table, body, _whole(add(lo, offsets)), outer)]
    if body.mirrored:
        halves.append(_terms(table, body.mirrored, offsets, outer))
    else:
        halves.append(_terms(table, body, _whole(add(hi, _negated(offsets))), outer))
    if op == "forall":
        return np.all(halves[0] & halves[1], axis=1)
    if op in ("maxover", "minover"):
        return table.operations[op[:3]](*(_extremum(op, half) for half in halves))
    if op == "sum":
        peak = np.max([as_logs(half).log[:, :ends].max(axis=1) for half in halves], axis=0)
        halves = [multiply(_without_faded_middle(half, ends, peak), weights) for half in halves]
        return add(*(_total(half) if _in_logs(table) else half.sum(axis=1) for half in halves))
    plain = _END_TERMS
    sign = np.prod([half.sign[:, :plain].prod(axis=1) for half in halves], axis=0)
    steady = np.all([np.all(half.sign[:, plain:] > 0, axis=1) for half in halves], axis=0)
    total = logs.add(*(_total(logs.multiply(logs.from_floats(h.log), weights)) for h in halves))
    logarithm = np.where(sign == 0, -np.inf, np.where(steady, logs.to_floats(total), np.nan))
    return SignedLog(sign, logarithm)


@lru_cache(maxsize=256)
def _about_one(body: Body) -> Body:
    """The factor (2k - 1)/2k as 1 - 1/2k."""
    excess = cancelled(body.formula - 1, body.inputs)
    return body if excess.is_Add else body.with_formula(sp.Add(1, excess, evaluate=False))


def _sample(span: Array, panels: int) -> tuple[SignedLog, SignedLog, int]:
    """Offsets from an end, and their weights, for half of a range that is exp(span) long."""
    end_weights = _end_weights()
    nodes, node_weights = _panel_rule(panels)
    start = np.log(_END_TERMS - 0.5)
    length = span - np.log(2) - start
    distances = start + length * nodes
    rows = np.ones_like(span)
    near, near_weights = (
        logs.from_floats(rows * a) for a in (np.arange(end_weights.size), end_weights)
    )
    far_sign = np.ones_like(distances)
    offsets = SignedLog(np.hstack([near.sign, far_sign]), np.hstack([near.log, distances]))
    far_weights = distances + np.log(length * node_weights)
    weights = SignedLog(
        np.hstack([near_weights.sign, far_sign]), np.hstack([near_weights.log, far_weights])
    )
    return offsets, weights, end_weights.size


@cache
def _end_weights() -> Array:
    """Σ_{k≥m} f(k) - ∫_{m-½} f is δ/24 - 17δ³/5760 + 367δ⁵/967680 in central differences."""
    weights = np.concatenate([np.ones(_END_TERMS), np.zeros(3)])
    weights[-6:] += (
        np.array([0, 0, -1, 1, 0, 0]) / 24
        - np.array([0, -1, 3, -3, 1, 0]) * 17 / 5760
        + np.array([-1, 5, -10, 10, -5, 1]) * 367 / 967680
    )
    return weights


@cache
def _panel_rule(panels: int) -> tuple[Array, Array]:
    """Composite Gauss–Legendre on [0, 1]. The widest rule has shorter panels at both ends."""
    edges = np.linspace(0, 1, panels + 1)
    if panels == _PANELS[-1]:
        edges = edges**2 * (3 - 2 * edges)
    nodes, weights = np.polynomial.legendre.leggauss(_PANEL_NODES)
    widths = np.diff(edges)[:, None]
    return (edges[:-1, None] + widths * (nodes + 1) / 2).ravel(), (widths * weights / 2).ravel()


def _without_faded_middle(terms: _Numbers, ends: int, peak: Array) -> _Numbers:
    """(-½)^k has no value between the integers, but has faded before that matters."""
    size = as_logs(terms).log
    faded = size[:, ends - 1 : ends] < peak[:, None] - 12
    dropped = faded & np.isnan(size) & (np.arange(size.shape[1]) >= ends)
    if isinstance(terms, SignedLog):
        return logs.where(dropped, SignedLog(0.0, -np.inf), terms)
    return np.where(dropped, 0.0, terms)


def _total(terms: SignedLog) -> SignedLog:
    largest = terms.log.max(axis=1, keepdims=True)
    scale = np.where(np.isinf(largest), 0.0, largest)
    total = logs.from_floats((terms.sign * np.exp(terms.log - scale)).sum(axis=1))
    return SignedLog(total.sign, total.log + scale[:, 0])


def _extremum(op: str, terms: _Numbers) -> _Numbers:
    if not isinstance(terms, SignedLog):
        return terms.max(axis=1) if op == "maxover" else terms.min(axis=1)
    direction = 1 if op == "maxover" else -1
    sign = direction * (direction * terms.sign).max(axis=1, keepdims=True)
    ranked = np.where(terms.sign == sign, direction * sign * terms.log, -np.inf).max(axis=1)
    logarithm = np.where(sign[:, 0] == 0, -np.inf, direction * sign[:, 0] * ranked)
    return SignedLog(sign[:, 0], np.where(np.isnan(terms.log).any(axis=1), np.nan, logarithm))

"""Rigorous values of long loops at one point: by a closed form, or else by blocks.

Σ 1/k² over k ≥ 1 is a value of the zeta function (`closed_sums`). Σ log(k)/k² is not, so its
range is cut into `blocks`. A short block is run term by term, a narrow one is summed from the
term's `power_series`, and a wide one is enclosed by the term's rate of `growth`. The block with the
widest enclosure is halved until the total is as tight as the working precision.
"""

from functools import lru_cache

import sympy as sp
from flint import arb, ctx, fmpq

from ...terms.build import power, substitute
from ...terms.summands import slope_of
from .. import reals
from ..program import Body, lower
from ..reals import Real
from .blocks import block_extremum, block_sum, block_truth
from .closed_sums import closed_sum
from .index_range import SHORT_LOOP, IndexRange

_AFFORDABLE = 20_000  # terms, when nothing else is tight
_TIGHT_BITS = 30


def long_loop(op: str, span: IndexRange) -> Real:
    if op == "sum" and _is_tight(value := closed_sum(span)):
        return value
    steady = span.body.outputs[0] not in span.body.depending_on(0)
    if op == "product" and span.last is not None and steady:
        return reals.power(span.head.fold(op), fmpq(span.last - span.first + 1))
    # Term by term is no slower than blocks up to here, and keeps rationals exact.
    if span.length <= min(max(4 * SHORT_LOOP, 4 * ctx.prec), _AFFORDABLE):
        return span.fold(op)
    if op == "forall":
        return block_truth(span)
    if op in ("maxover", "minover"):
        return reals.settle(block_extremum(op, span))
    value = (_sum if op == "sum" else _product)(span)
    return value if _is_tight(value) or span.length > _AFFORDABLE else span.fold(op)


def _is_tight(value: Real) -> bool:
    return type(value) is fmpq or (value.is_finite() and value.rel_accuracy_bits() >= _TIGHT_BITS)


def _sum(span: IndexRange) -> Real:
    first, last, spans = span.first, span.last, [span]
    if parities := _by_parity(span):
        ends = [(-((n - first) // 2), None if last is None else (last - n) // 2) for n in (0, 1)]
        spans = [IndexRange(span.balls, parities[n], span.outer, *ends[n]) for n in (0, 1)]
        if _is_tight(closed := reals.add(*map(closed_sum, spans))):
            return closed
    elif last is not None and (mirrored := span.body.mirrored):
        middle = (first + last) // 2
        upper_half = span._replace(body=mirrored, first=0, last=last - middle - 1)
        spans = [span._replace(last=middle), upper_half]
    return block_sum(spans)


def _by_parity(span: IndexRange) -> list[Body]:
    """The even and odd terms, where a negative number is raised to the index: both are smooth."""
    body, index = span.body, span.body.inputs[0]
    alternating = [
        node
        for *_, node in body.instructions
        if node.is_Pow
        and index not in node.base.free_symbols
        and (slope := slope_of(node.exp, index)) is not None
        and slope.is_Integer
        and span.at(span.first, lower([node.base], body.inputs))[0] < 0
    ]
    if not alternating:
        return []
    terms = []
    for parity in (0, 1):
        signs = {node: power(-1, substitute(node.exp, {index: parity})) for node in alternating}
        smooth = substitute(
            body.formula, {node: sign * power(-node.base, node.exp) for node, sign in signs.items()}
        )
        terms.append(body.with_formula(substitute(smooth, {index: 2 * index + parity})))
    return terms


def _product(span: IndexRange) -> Real:
    """The first factors may have any sign; the rest must be positive."""
    head = span._replace(last=span.first + SHORT_LOOP - 1).fold("product")
    logarithm = _sum(span._replace(body=_logarithm(span.body), first=span.first + SHORT_LOOP))
    return reals.multiply(head, reals.settle(arb(logarithm).exp()))


@lru_cache(maxsize=256)
def _logarithm(body: Body) -> Body:
    return body.with_formula(sp.log(body.formula, evaluate=False))

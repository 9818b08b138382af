"""Rigorous values of long loops at one point: by a closed form, or else by blocks."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from ...terms.build import power, substitute
from .. import reals
from ..balls import SHORT_LOOP, fold_terms, run_reals
from ..program import Body, lower
from ..reals import Real
from .blocks import Span, block_extremum, block_sum, block_truth
from .closed import closed_sum, slope_of

_AFFORDABLE = 20_000  # terms, when nothing else is tight
_TIGHT_BITS = 30


def long_loop(op: str, body: Body, first: int, last: int | None, outer: Sequence[Real]) -> Any:
    """The loop's value; `last` is None for an endless one."""
    if op == "sum" and _is_tight(value := closed_sum(body, first, last, outer)):
        return value
    if op == "product" and last is not None and body.outputs[0] not in body.depending_on(0):
        return reals.power(fold_terms(op, body, first, first, outer), fmpq(last - first + 1))
    # Term by term is no slower than blocks up to here, and keeps rationals exact.
    if last is not None and last - first < min(max(4 * SHORT_LOOP, 4 * ctx.prec), _AFFORDABLE):
        return fold_terms(op, body, first, last, outer)
    if op == "forall":
        return block_truth(body, first, last, outer)
    if op in ("maxover", "minover"):
        return reals.settle(block_extremum(op, body, first, last, outer))
    value = (_sum if op == "sum" else _product)(body, first, last, outer)
    if not _is_tight(value) and last is not None and last - first < _AFFORDABLE:
        return fold_terms(op, body, first, last, outer)
    return value


def _is_tight(value: Real) -> bool:
    return type(value) is fmpq or (value.is_finite() and value.rel_accuracy_bits() >= _TIGHT_BITS)


def _sum(body: Body, first: int, last: int | None, outer: Sequence[Real]) -> Real:
    if parities := _by_parity(body, first, outer):
        spans = [
            Span(term, -((parity - first) // 2), None if last is None else (last - parity) // 2)
            for parity, term in enumerate(parities)
        ]
        closed = reals.add(*(closed_sum(*span[:3], outer) for span in spans))
        if _is_tight(closed):
            return closed
    elif last is not None and body.mirrored:
        middle = (first + last) // 2
        spans = [Span(body, first, middle), Span(body.mirrored, 0, last - middle - 1)]
    else:
        spans = [Span(body, first, last)]
    return block_sum(spans, outer)


def _by_parity(body: Body, first: int, outer: Sequence[Real]) -> list[Body]:
    """The even and odd terms, where a negative number is raised to the index: both are smooth."""
    index = body.inputs[0]
    alternating = [
        node
        for node in body.nodes
        if node.is_Pow
        and index not in node.base.free_symbols
        and (slope := slope_of(node.exp, index)) is not None
        and slope.is_Integer
        and run_reals(lower([node.base], body.inputs), [fmpq(first), *outer])[0] < 0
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


def _product(body: Body, first: int, last: int | None, outer: Sequence[Real]) -> Real:
    """The first factors may have any sign; the rest must be positive."""
    head = fold_terms("product", body, first, first + SHORT_LOOP - 1, outer)
    logarithm = _sum(_logarithm(body), first + SHORT_LOOP, last, outer)
    return reals.multiply(head, reals.settle(arb(logarithm).exp()))


@lru_cache(maxsize=256)
def _logarithm(body: Body) -> Body:
    return body.with_formula(sp.log(body.formula, evaluate=False))

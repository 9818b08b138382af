"""Cover a range of indices with blocks, and split the worst until the answer is tight."""

import heapq
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from math import isqrt
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx

from ...terms.build import power, substitute
from ...terms.claims import Names
from ...terms.domains import domain_of
from .. import interval, reals
from ..balls import fold_terms
from ..interval import ANY, Interval
from ..precision import working_precision
from ..program import Body, Program, lower
from ..reals import NAN, Real, Truth
from . import taylor
from .closed import slope_of
from .scaled import Block, cancelled

_SMALL_BLOCK = 48  # is run term by term
_MOST_BLOCKS = 2500
_MOST_BITS = 200  # of accuracy that a sum aims for
_MOST_GUARD_BITS = 400
_FURTHEST = 2**2000  # an endless range is not cut beyond this


class Span(NamedTuple):
    """A term and a block of its indices; `last` is None for an endless one."""

    body: Body
    first: int
    last: int | None
    passed: int = 0  # indices of the whole range that lie before the block

    @property
    def is_small(self) -> bool:
        return self.last is not None and self.last - self.first < _SMALL_BLOCK

    @property
    def is_remote(self) -> bool:
        return self.last is None and self.passed > _FURTHEST * (abs(self.first - self.passed) + 1)

    def halves(self) -> tuple["Span", "Span"]:
        """Cut in the middle, on a logarithmic scale while the block is wide."""
        near = self.passed + _SMALL_BLOCK
        far = near**4 if self.last is None else near + self.last - self.first
        length = (isqrt(near * far) if far > 2 * near else (near + far) // 2) - near + 1
        rest = self._replace(first=self.first + length, passed=self.passed + length)
        return self._replace(last=rest.first - 1), rest


def _refine(
    spans: Sequence[Span],
    estimate: Callable[[Span], Any],
    badness: Callable[[Any], Any],
    good_enough: Callable[[Any], bool],
) -> list[Any]:
    """The estimates on a cover of the spans, once the worst is good enough or work runs out."""
    finished: list[Any] = []
    pending: list[tuple[Any, int, int, Span, Any]] = []
    serial = count()

    def admit(span: Span) -> None:
        value = estimate(span)
        if span.is_small:
            finished.append(value)
        else:
            rank = badness(value).neg(exact=True)
            heapq.heappush(pending, (rank, span.passed, next(serial), span, value))

    for span in spans:
        admit(span)
    for _ in range(_MOST_BLOCKS // 2):
        if not pending or good_enough(pending[0][-1]) or pending[0][-2].is_remote:
            break
        for half in heapq.heappop(pending)[-2].halves():
            admit(half)
    return finished + [value for *_, value in pending]


class _Settled(Exception):
    """One index decides the whole loop."""


def block_sum(spans: Sequence[Span], outer: Sequence[Real]) -> Real:
    goal = min(ctx.prec, _MOST_BITS)
    order = 2 * (goal // 5 + 2)
    size = arb(0)  # at most the largest sum over one block

    def estimate(span: Span) -> Interval:
        nonlocal size
        guard = min(max(abs(span.first), abs(span.last or 0)).bit_length(), _MOST_GUARD_BITS)
        with working_precision(goal + 24 + guard):
            enclosure = _sum_over(span, outer, order, size * 2.0**-goal)
        size = max(size, interval.absolute(enclosure).lo)
        return enclosure

    try:
        parts = _refine(spans, estimate, _width, lambda x: _width(x) <= size * 2.0 ** (4 - goal))
    except _Settled:
        return NAN
    with working_precision(goal + 24):
        return interval.add(*parts).ball()


def _width(x: Interval) -> Any:
    return Interval.around(x.hi - x.lo).hi


def _sum_over(span: Span, outer: Sequence[Real], order: int, slack: Any) -> Interval:
    body, first, last, _ = span
    if last is not None and span.is_small:
        return _at_each("sum", body, first, last, outer)
    block, rough = Block(first, last, outer), ANY
    if _is_defined(body, block, outer):
        rough = block.total(block.run(_far_form(body))[0])
        if not _width(rough) <= slack and (ratio := _ratio(body)):
            rough = min(rough, _by_ratio(body, block, ratio, first, outer), key=_width)
    if last is None or _width(rough) <= slack or (last - first) // 8 > abs(first):
        return rough
    smooth = Interval.around(taylor.block_sum(body, first, last, outer, order))
    return Interval(max(rough.lo, smooth.lo), min(rough.hi, smooth.hi))


def _at_each(op: str, body: Body, first: int, last: int, outer: Sequence[Real]) -> Interval:
    value = fold_terms(op, body, first, last, outer)
    if not reals.is_defined(value):
        raise _Settled
    return Interval.around(value)


def _is_defined(body: Body, block: Block, outer: Sequence[Real]) -> bool:
    whole = (True, *(reals.as_integer(value) is not None for value in outer))
    return all(map(reals.is_defined, outer)) and all(block.run(_domain(body, whole)))


@lru_cache(maxsize=256)
def _domain(body: Body, whole: tuple[bool, ...]) -> Program:
    names = [
        node.name
        for node, is_whole in zip(body.inputs, whole, strict=True)
        if is_whole and node.is_Symbol
    ]
    undefined = [sp.false] if body.formula.has(sp.nan, sp.zoo, sp.I, sp.oo, -sp.oo) else []
    return lower(
        [*domain_of(body.formula, Names(integers=frozenset(names))), *undefined], body.inputs
    )


@lru_cache(maxsize=256)
def _far_form(body: Body) -> Program:
    formula = body.formula
    return lower([cancelled(formula, body.inputs) if formula.is_Add else formula], body.inputs)


@lru_cache(maxsize=256)
def _ratio(body: Body) -> Program | None:
    """f(k + 1)/f(k) for a term with a factorial in it, with the factorials cancelled."""
    index = body.inputs[0]
    if not body.formula.has(sp.factorial, sp.gamma) or not all(i.is_Symbol for i in body.inputs):
        return None
    ratios = []
    for factor in sp.Mul.make_args(body.formula):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        if index not in base.free_symbols and (slope := slope_of(exponent, index)) is not None:
            ratios.append(power(base, slope))
        elif (
            isinstance(base, sp.factorial | sp.gamma)
            and exponent.is_Integer
            and slope_of(base.args[0], index) in (1, 2, 3)
        ):
            start = base.args[0] + int(isinstance(base, sp.factorial))
            ratios += [power(start + j, exponent) for j in range(slope_of(base.args[0], index))]
        elif index in factor.free_symbols:
            ratios.append(substitute(factor, {index: index + 1}) / factor)
    ratio = sp.Mul(*ratios)
    return lower([ratio, *domain_of(ratio, Names())], body.inputs)


def _by_ratio(
    body: Body, block: Block, ratio: Program, first: int, outer: Sequence[Real]
) -> Interval:
    """Terms that at least halve at each step sum to at most twice the first, in size."""
    value, *defined = block.run(ratio)
    if not (all(defined) and interval.absolute(block.values(value)).hi <= 0.5):
        return ANY
    most = Interval.around(2 * abs(fold_terms("sum", body, first, first, outer))).hi
    return Interval(most.neg(exact=True), most)


def block_extremum(
    op: str, body: Body, first: int, last: int | None, outer: Sequence[Real]
) -> Real:
    """By branch and bound. Values are negated for a minimum."""
    orient = (lambda x: x) if op == "maxover" else interval.negate
    best = arb.neg_inf()

    def estimate(span: Span) -> Interval:
        nonlocal best
        if span.last is not None and span.is_small:
            enclosure = orient(_at_each(op, body, span.first, span.last, outer))
        else:
            block = Block(span.first, span.last, outer)
            rough = block.values(block.run(body)[0]) if _is_defined(body, block, outer) else ANY
            enclosure = Interval(
                orient(_at_each(op, body, span.first, span.first, outer)).lo, orient(rough).hi
            )
        best = max(best, enclosure.lo)
        return enclosure

    def good_enough(worst: Interval) -> bool:
        return bool(worst.hi - best <= abs(best) * 2.0 ** (8 - min(ctx.prec, _MOST_BITS)))

    try:
        parts = _refine([Span(body, first, last)], estimate, lambda x: x.hi, good_enough)
    except _Settled:
        return NAN
    return orient(interval.OPERATIONS["max"](*parts)).ball()


def block_truth(body: Body, first: int, last: int | None, outer: Sequence[Real]) -> Truth:
    """Whether a condition holds at every index. It fails only where it is seen to."""

    def estimate(span: Span) -> Truth:
        end = span.last if span.last is not None and span.is_small else span.first
        truth: Truth = fold_terms("forall", body, span.first, end, outer)
        if truth is False:
            raise _Settled
        if span.is_small:
            return truth
        block = Block(span.first, span.last, outer)
        return (_is_defined(body, block, outer) and block.run(body)[0]) or None

    try:
        parts = _refine(
            [Span(body, first, last)], estimate, lambda truth: arb(int(not truth)), bool
        )
    except _Settled:
        return False
    return reals.conjunction(*parts)

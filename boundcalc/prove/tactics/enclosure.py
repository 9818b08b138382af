"""Ball arithmetic: constants, and functions of one variable on a bounded interval."""

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from itertools import pairwise
from math import comb, exp, isclose, isfinite, log, nan, pi
from typing import NamedTuple

from flint import arb, fmpq

from ...algebra.algebra import PI, PLAIN
from ...algebra.bounds import Bound, slice_of
from ...algebra.calculus import derivative
from ...algebra.factoring import is_zero
from ...algebra.poly import ONE, ZERO, Atom, Poly, as_rational
from ...algebra.region import Region
from ...algebra.taylor import ORDER, ball_of, coefficients
from ...core.budget import Budget
from ...numeric.precision import working_precision
from ..goal import Goal
from ..search import Offers, Step
from .algebraic import cleared

_PRECISIONS = (64, 256, 2048)
_BITS = 128
_PIECES_PER_OFFER = 40
_MAX_PIECES = 3000
_MAX_DEPTH = 50
_MAX_GUESSED_ZEROS = 4


def evaluate(goal: Goal, budget: Budget) -> Offers:
    if is_zero(goal.poly):
        if not goal.strict:
            yield Step("is an identity")
        return
    for bits in _PRECISIONS:
        with working_precision(bits):
            value = ball_of(goal.poly, {})
        if value > 0:
            yield Step("holds in ball arithmetic")
        if value < 0:
            return


def is_nonzero_somewhere(poly: Poly, x: Atom, path: Region) -> bool:
    """Whether a function of x alone is shown not to vanish on the whole of an interval."""
    if (poly.variables | path.variables) - {x}:
        return False
    ends = constant_ends(path, x)
    with working_precision(_BITS):
        lo, hi = (ball_of(ends[side].value, {}) if side in ends else None for side in (1, -1))
        lo = (arb(1) if hi is None else hi) - 1 if lo is None else lo
        point = {x: lo + (1 if hi is None else hi - lo) * fmpq(3, 7)}
        inside = all(ball_of(fact.poly, point) > 0 for fact in path.all_facts())
        return inside and bool(abs(ball_of(poly, point)) > 0)


def constant_ends(region: Region, x: Atom) -> dict[int, Bound]:
    """A constant bound on each side that has one."""
    ends = {bound.side: bound for bound in slice_of(region, x).bounds if not bound.value.variables}
    span = region.range(Poly.of(x))
    for side, end, is_open in ((1, span.lo, span.lo_open), (-1, span.hi, span.hi_open)):
        if end is not None:
            ends.setdefault(side, Bound(side, Poly.number(end), is_open))
    return ends


class _Stop(NamedTuple):
    """A point at which the function's first `order` Taylor coefficients are exactly zero."""

    place: Poly
    order: int


def cover(goal: Goal, budget: Budget) -> Offers:
    """Cover the interval by pieces on which a Taylor polynomial with remainder is positive."""
    if len(goal.variables) != 1:
        return
    (x,), poly = goal.variables, cleared(goal)
    ends = constant_ends(goal.region, x)
    if len(ends) < 2 or any(is_singular(poly, x, end.value) for end in ends.values()):
        return
    suspects = [ZERO, ONE]
    for _ in range(_MAX_GUESSED_ZEROS):
        stops = _stops(poly, x, ends[1].value, ends[-1].value, suspects)
        excluded = [end.value for end in ends.values() if end.strict]
        if goal.strict and any(stop.order and stop.place not in excluded for stop in stops):
            return
        trouble = yield from _first_trouble(poly, x, stops, budget)
        if trouble is None:
            break
        if not (guesses := [g for g in _closed_forms(trouble) if g not in suspects]):
            return
        suspects += guesses
    else:
        return
    zeros = [stop for stop in stops if stop.order]
    tight = "".join(f"; at {{}} the difference has a zero of order {stop.order}" for stop in zeros)
    template = f"holds for {{}} from {{}} to {{}} by Taylor's theorem, in ball arithmetic{tight}"
    yield Step(template, (x, ends[1].value, ends[-1].value, *(stop.place for stop in zeros)))


def _first_trouble(
    poly: Poly, x: Atom, stops: list[_Stop], budget: Budget
) -> Generator[float, None, float | None]:
    """A point near which the function is not shown positive, or nan; None if there is none."""
    count = 0
    for left, right in pairwise(stops):
        with working_precision(_BITS):
            pending = [(ball_of(left.place, {}).lower(), ball_of(right.place, {}).upper(), 0)]
        while pending:
            budget.check()
            lo, hi, depth = pending.pop()
            with working_precision(_BITS):
                verdict, middle = _is_positive(poly, x, lo, hi, left, right), ((lo + hi) / 2).mid()
            if verdict is False or (count := count + 1) > _MAX_PIECES:
                return nan
            if not verdict:
                if depth == _MAX_DEPTH:
                    return float(middle)
                pending += [(lo, middle, depth + 1), (middle, hi, depth + 1)]
            if count % _PIECES_PER_OFFER == 0:
                yield 0.3
    return None


def _closed_forms(point: float) -> Iterator[Poly]:
    """Simple constants that agree with a float."""
    ways: list[tuple[float, Callable[[Poly], Poly]]] = [
        (point, lambda c: c),
        (point / pi, lambda c: c * Poly.of(PI)),
        (point * point, lambda c: PLAIN.power(c, Fraction(1, 2)) * (1 if point > 0 else -1)),
    ]
    ways += [(log(point), PLAIN.exp)] if point > 0 else []
    ways += [(exp(point), PLAIN.log)] if abs(point) < 4 else []
    for value, undo in ways:
        if isfinite(value) and isclose(simple := Fraction(value).limit_denominator(64), value):
            yield undo(Poly.number(as_rational(simple)))


def is_singular(poly: Poly, x: Atom, place: Poly) -> bool:
    with working_precision(_BITS):
        return not coefficients(poly, x, ball_of(place, {}), 2)


def _stops(poly: Poly, x: Atom, lo: Poly, hi: Poly, guesses: list[Poly]) -> list[_Stop]:
    """The ends, and between them the guesses that are zeros, in order."""
    with working_precision(_BITS):
        first, last = ball_of(lo, {}), ball_of(hi, {})
        inner = sorted(
            (g for g in guesses if first < ball_of(g, {}) < last),
            key=lambda g: float(ball_of(g, {})),
        )
        stops = [_Stop(place, _order_of_zero(poly, x, place)) for place in (lo, *inner, hi)]
    return [stops[0], *(stop for stop in stops[1:-1] if stop.order), stops[-1]]


def _order_of_zero(poly: Poly, x: Atom, place: Poly) -> int:
    numbers, order = coefficients(poly, x, ball_of(place, {}), ORDER), 0
    for number in numbers[:-1]:
        if abs(number) > 0 or not (
            number.is_zero() or is_zero(PLAIN.substitute(_derivative(poly, x, order), {x: place}))
        ):
            break
        order += 1
    return order


def _derivative(poly: Poly, x: Atom, order: int) -> Poly:
    return derivative(_derivative(poly, x, order - 1), x) if order else poly


def _is_positive(poly: Poly, x: Atom, lo: arb, hi: arb, left: _Stop, right: _Stop) -> bool | None:
    """Whether the function is positive at the points of [lo, hi] that lie between two stops."""
    whole = lo.union(hi)
    middle = whole.mid()
    on_whole = coefficients(poly, x, whole, ORDER)
    if (on_whole and on_whole[0] > 0) or ball_of(poly, {x: whole}) > 0:
        return True
    at_middle = coefficients(poly, x, middle, ORDER)
    if ball_of(poly, {x: middle}) < 0 and ball_of(left.place, {}) < middle < ball_of(
        right.place, {}
    ):
        return False
    if on_whole and at_middle and _enclosure(at_middle, on_whole, whole - middle, 0) > 0:
        return True
    for stop, side in ((left, 1), (right, -1)):
        if stop.order:
            # f(x) is (x − stop)^order times that Taylor coefficient at a point in between.
            place = ball_of(stop.place, {})
            reach = whole.union(place)
            around, centre = (coefficients(poly, x, ball, ORDER) for ball in (reach, reach.mid()))
            if (
                around
                and centre
                and _enclosure(centre, around, reach - reach.mid(), stop.order) * side**stop.order
                > 0
            ):
                return True
    return None


def _enclosure(at_centre: list[arb], on_ball: list[arb], offset: arb, order: int) -> arb:
    """The values on a ball of the Taylor coefficient of this order."""
    best, partial, step = on_ball[order], arb(0), arb(1)
    for k in range(order, len(on_ball)):
        weight = step * comb(k, order)
        candidate = partial + on_ball[k] * weight
        best = candidate if candidate.rad() < best.rad() else best
        partial, step = partial + at_centre[k] * weight, step * offset
    return best

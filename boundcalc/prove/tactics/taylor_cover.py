"""Ball arithmetic: constants, and functions of one variable on a bounded interval."""

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import exp, isclose, isfinite, log, nan, pi

from flint import arb, fmpq

from ...algebra.bounds import Bound, slice_of
from ...algebra.inequalities import Inequality, stated
from ...algebra.reasons import summed, using
from ...algebra.region import Region
from ...core.budget import Budget
from ...core.precision import working_precision
from ...kernel.elementary import PLAIN
from ...kernel.enclosures import ball_of, coefficients
from ...kernel.factoring import is_zero
from ...kernel.polynomials import ONE, PI, ZERO, Atom, Poly, as_rational
from ...kernel.rules import arithmetic
from ...kernel.rules.connectives import split_sign
from ...kernel.rules.taylor import BITS, Stop, is_positive, stop_at, taylor
from ...kernel.sequents import Sequent
from ..engine import Offers, Reduction
from ..goal import Goal

_PRECISIONS = (64, 256, 2048)
_PIECES_PER_OFFER = 40
_MAX_PIECES = 3000
_MAX_DEPTH = 50
_MAX_GUESSED_ZEROS = 4


def evaluate(goal: Goal, budget: Budget) -> Offers:
    if is_zero(goal.poly):
        if not goal.strict:
            yield Reduction(lambda: summed(goal.poly, ()), "is an identity")
        return
    for bits in _PRECISIONS:
        with working_precision(bits):
            value = ball_of(goal.poly, {})
        if value > 0:
            # With bits to spare, since rounding depends on the order of the terms.
            yield Reduction(
                partial(arithmetic.evaluate, goal.poly, 2 * bits), "holds in ball arithmetic"
            )
        if value < 0:
            return


def where_nonzero(poly: Poly, x: Atom, path: Region) -> Poly | None:
    """A number in an interval, at which a function of x alone is shown not to vanish."""
    if (poly.variables | path.variables) - {x}:
        return None
    ends = constant_ends(path, x)
    with working_precision(BITS):
        lo, hi = (ball_of(ends[side].value, {}) if side in ends else None for side in (1, -1))
        lo = (arb(1) if hi is None else hi) - 1 if lo is None else lo
        if not (place := lo + (1 if hi is None else hi - lo) * fmpq(3, 7)).is_finite():
            return None
        number = as_rational(Fraction(float(place)).limit_denominator(1 << 20))
        point = {x: arb(number)}
        inside = all(ball_of(fact.poly, point) > 0 for fact in path.all_facts())
        return Poly.number(number) if inside and abs(ball_of(poly, point)) > 0 else None


def constant_ends(region: Region, x: Atom) -> dict[int, Bound]:
    """A constant bound on each side that has one."""
    ends = {bound.side: bound for bound in slice_of(region, x).bounds if not bound.value.variables}
    span = region.range(Poly.of(x))
    for side, end, is_open in ((1, span.lo, span.lo_open), (-1, span.hi, span.hi_open)):
        if end is not None:
            ends.setdefault(side, Bound(side, Poly.number(end), is_open))
    return ends


def cover(goal: Goal, budget: Budget) -> Offers:
    """Cover the interval by pieces on which a Taylor polynomial with remainder is positive."""
    if len(goal.variables) != 1:
        return
    (x,), poly = goal.variables, goal.cleared
    ends = constant_ends(goal.region, x)
    if len(ends) < 2 or any(is_singular(poly, x, end.value) for end in ends.values()):
        return
    suspects = [ZERO, ONE]
    for _ in range(_MAX_GUESSED_ZEROS):
        stops = _stops(poly, x, ends[1].value, ends[-1].value, suspects)
        excluded = [end.value for end in ends.values() if end.strict]
        if goal.strict and any(stop.order and stop.place not in excluded for stop in stops):
            return
        cuts: list[list[fmpq]] = []
        trouble = yield from _first_trouble(poly, x, stops, cuts, budget)
        if trouble is None:
            break
        if not (guesses := [g for g in _closed_forms(trouble) if g not in suspects]):
            return
        suspects += guesses
    else:
        return

    def justify() -> Sequent:
        *earlier, theorem = (
            taylor(poly, x, left.place, right.place, tuple(sorted(own)), goal.strict)
            for (left, right), own in zip(pairwise(stops), cuts, strict=True)
        )
        for stop, before in reversed(list(zip(stops[1:], earlier, strict=False))):
            theorem = split_sign(stated(Inequality(Poly.of(x) - stop.place)), theorem, before)
        return goal.from_cleared(using(theorem, *(end.theorem(x) for end in ends.values())))

    zeros = [stop for stop in stops if stop.order]
    tight = "".join(f"; at {{}} the difference has a zero of order {stop.order}" for stop in zeros)
    template = f"holds for {{}} from {{}} to {{}} by Taylor's theorem, in ball arithmetic{tight}"
    yield Reduction(
        justify, template, (x, ends[1].value, ends[-1].value, *(stop.place for stop in zeros))
    )


def _first_trouble(
    poly: Poly, x: Atom, stops: list[Stop], cuts: list[list[fmpq]], budget: Budget
) -> Generator[float, None, float | None]:
    """A point near which the function is not shown positive, or nan; None if there is none.

    `cuts` gets the points at which each stretch between two stops is cut.
    """
    count = 0
    for left, right in pairwise(stops):
        cuts.append([])
        with working_precision(BITS):
            first, last = ball_of(left.place, {}), ball_of(right.place, {})
            pending = [(first.lower(), last.upper(), 0)]
        while pending:
            budget.check()
            lo, hi, depth = pending.pop()
            with working_precision(BITS):
                positive, middle = (
                    is_positive(poly, x, lo.union(hi), left, right),
                    ((lo + hi) / 2).mid(),
                )
                negative = not positive and first < middle < last and ball_of(poly, {x: middle}) < 0
            if negative or (count := count + 1) > _MAX_PIECES:
                return nan
            if not positive:
                if depth == _MAX_DEPTH:
                    return float(middle)
                pending += [(lo, middle, depth + 1), (middle, hi, depth + 1)]
                mantissa, exponent = middle.man_exp()
                cuts[-1].append(mantissa * fmpq(2) ** int(exponent))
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
    with working_precision(BITS):
        return not coefficients(poly, x, ball_of(place, {}), 2)


def _stops(poly: Poly, x: Atom, lo: Poly, hi: Poly, guesses: list[Poly]) -> list[Stop]:
    """The ends, and between them the guesses that are zeros, in order."""
    with working_precision(BITS):
        first, last = ball_of(lo, {}), ball_of(hi, {})
        inner = sorted(
            (g for g in guesses if first < ball_of(g, {}) < last),
            key=lambda g: float(ball_of(g, {})),
        )
        stops = [stop_at(poly, x, place) for place in (lo, *inner, hi)]
    return [stops[0], *(stop for stop in stops[1:-1] if stop.order), stops[-1]]

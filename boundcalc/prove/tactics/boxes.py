"""Branch and bound, for a goal with room to spare on a bounded box.

A box is halved until each part is outside the region or the goal is shown on it. Interval
arithmetic alone would need very many parts, so the variables are moved in turn to their worse
ends: if f has a slope of at least −s in x, and a ≤ x ≤ b, then f(x) ≥ f(a) − s (b − a).
"""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import count

from flint import arb, fmpq

from ...algebra.inequalities import Inequality, stated
from ...algebra.reasons import Reason, contradiction, times
from ...algebra.region import Region
from ...core.budget import Budget
from ...kernel.calculus import conditions, derivative
from ...kernel.elementary import PLAIN
from ...kernel.enclosures import ball_of
from ...kernel.polynomials import Atom, Poly, Rational
from ...kernel.ranges import Range
from ...kernel.rules.analysis import continuous, monotone
from ...kernel.rules.connectives import assume, split_sign
from ...kernel.sequents import Premises, Sequent
from ...kernel.sign_sets import NEGATIVE, NONNEGATIVE, POSITIVE
from ...kernel.statements import has_sign
from ..engine import Offers, Reduction
from ..goal import Goal
from .segments import along

_MAX_VARIABLES = 4
_BOXES_PER_OFFER = 60
_MAX_BOXES = 4000
_NARROWEST = fmpq(1, 1 << 24)

_Ends = dict[Atom, tuple[Rational, Rational]]


def subdivide(goal: Goal, budget: Budget) -> Offers:
    ends = {x: goal.region.range(Poly.of(x))[:2] for x in goal.variables}
    bounded = all(end is not None for pair in ends.values() for end in pair)
    if bounded and 1 < len(ends) <= _MAX_VARIABLES and goal.samples.signs(goal.poly) == POSITIVE:
        tried = count(1)
        if reason := (yield from _covered(goal, ends, tried, budget)):
            words = f"holds on each of {next(tried) // 2} boxes that cover the region"
            yield Reduction(reason, words + ", by intervals for its values and slopes")


def _covered(
    goal: Goal, ends: _Ends, tried: Iterator[int], budget: Budget
) -> Generator[float, None, Reason | None]:
    budget.check()
    if (number := next(tried)) % _BOXES_PER_OFFER == 0:
        yield 0.2
    box = Region({x: Range(lo, hi, False, False) for x, (lo, hi) in ends.items()})
    walls = [fact for fact in goal.region.facts if fact.poly.variables <= goal.poly.variables]
    for wall in walls:
        if box.range(wall.poly).signs == NEGATIVE:
            return partial(_outside, wall, box)
    if reason := _positive(goal.poly, box):
        return reason
    centre = {x: arb((lo + hi) / 2) for x, (lo, hi) in ends.items()}
    if not (ball_of(goal.poly, centre) > 0 or any(ball_of(w.poly, centre) < 0 for w in walls)):
        return None
    slopes: list[tuple[Rational, ...]] = [box.range(derivative(goal.poly, x))[:2] for x in ends]
    steepness = [1 if any(None in s for s in slopes) else max(map(abs, s)) for s in slopes]
    _, x = max((s * (ends[x][1] - ends[x][0]), x) for s, x in zip(steepness, ends, strict=True))
    lo, hi = ends[x]
    if hi - lo < _NARROWEST or number > _MAX_BOXES:
        return None
    # Near the middle, with few digits.
    unit = 1 << int((16 / (hi - lo)).ceil()).bit_length()
    cut = fmpq(((lo + hi) / 2 * unit).floor(), unit)
    upper = yield from _covered(goal, ends | {x: (cut, hi)}, tried, budget)
    lower = upper and (yield from _covered(goal, ends | {x: (lo, cut)}, tried, budget))
    if not (upper and lower):
        return None
    return lambda: split_sign(stated(Inequality(Poly.of(x) - cut)), upper(), lower())


def _outside(wall: Inequality, box: Region) -> Sequent:
    return contradiction(assume(stated(wall)), box.found(wall.poly, NEGATIVE))


def _positive(poly: Poly, box: Region) -> Reason | None:
    if box.range(poly).signs == POSITIVE:
        return partial(box.found, poly, POSITIVE)
    smooth = {inner: box.range(inner).signs for inner, _ in conditions(poly)}
    if not (poly.variables and all(signs in (POSITIVE, NEGATIVE) for signs in smooth.values())):
        return None
    x = min(poly.variables)
    least, most = box.range(derivative(poly, x))[:2]
    if least is None or most is None:
        return None
    side = 1 if least + most >= 0 else -1
    near, far = map(Poly.number, box.ranges[x][:2][::side])
    fall, ahead = max(0, -least if side > 0 else most), (far - Poly.of(x)) * side
    rising = poly - ahead * fall
    if not (start := _positive(PLAIN.substitute(rising, {x: near}), box)):
        return None

    def theorem() -> Sequent:
        end = continuous(rising, x, side, near, Premises())
        signs = [*smooth.items(), (derivative(rising, x) * side, NONNEGATIVE)]
        inside = along(box.settled(box.theorem(has_sign(*sign))) for sign in signs)
        rises = monotone((end, start()), far, inside, True, None)
        return box.combined(poly, [times(1, rising), times(fall, ahead)][: 1 + bool(fall)], rises)

    return theorem

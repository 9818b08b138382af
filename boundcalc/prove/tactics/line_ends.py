"""Part the infinite and singular ends of a line from a bounded middle, which balls can cover."""

from collections.abc import Iterator
from contextlib import suppress
from math import floor, frexp, isfinite

from flint import fmpq

from ...algebra.bounds import Bound
from ...algebra.inequalities import Inequality
from ...core.budget import Budget
from ...kernel.calculus import derivative
from ...kernel.enclosures import ball_of
from ...kernel.polynomials import Atom, Poly, Rational, Unrepresentable
from ..engine import Offers
from ..goal import Goal
from .taylor_cover import constant_ends, is_singular

_MARGINS = (2, 16)


def cut_off_ends(goal: Goal, budget: Budget) -> Offers:
    if len(goal.variables) != 1 or not goal.samples.size:
        return
    (x,), poly = goal.variables, goal.cleared
    ends = constant_ends(goal.region, x)
    rough = [s for s in (1, -1) if s not in ends or is_singular(poly, x, ends[s].value)]
    places = {side: float(ball_of(end.value, {})) for side, end in ends.items()}
    if not rough or not all(map(isfinite, places.values())):
        return
    for margin in _MARGINS:
        numbers = {side: _cut(goal, x, side, places, margin) for side in rough}
        cuts = [Bound(side, Poly.number(cut), False).on(x) for side, cut in numbers.items()]
        cases = [cuts, *([Inequality(-cut.poly)] for cut in cuts)]
        yield goal.by_cases(cases, words="holds on each part of the range")
        yield 2.0


def _cut(goal: Goal, x: Atom, side: int, ends: dict[int, float], margin: int) -> Rational:
    """A simple number between one end and the first turn; the line is mirrored by `side`."""
    near = ends[side] * side if side in ends else None
    limits = [0.0 if near is None else near + 1, *_first_turns(goal, x, side)]
    inner = min([*limits, ends[-side] * side] if -side in ends else limits)
    if near is None:
        return fmpq(-margin * (int(abs(inner)) + 1) * side)
    step = (inner - near) / margin
    scale = 2 ** min(60, max(0, 2 - frexp(step)[1]))
    return fmpq(floor((near + step) * scale) * side, scale)


def _first_turns(goal: Goal, x: Atom, side: int) -> Iterator[float]:
    """The first sample, from one end, at which each of two derivatives has changed sign."""
    points, slope = goal.samples.coordinates(x) * side, goal.poly
    with suppress(Unrepresentable):
        for _ in range(2):
            slope = derivative(slope, x)
            signs = goal.samples.signs_at_points(slope)
            clear = sorted((p, s) for p, s in zip(points, signs, strict=True) if abs(s) == 1)
            yield from [float(p) for p, s in clear if s != clear[0][1]][:1]

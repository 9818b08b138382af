"""Induction on an integer, and its first values one by one."""

from ...algebra.bounds import Bound, slice_of, without
from ...algebra.poly import Atom, Fact, Poly
from ...core.budget import Budget
from ..goal import Goal, part
from ..search import Offers, Step, guarded
from .paths import definedness, value_at

_FEW_VALUES = 40
_FIRST_VALUES = (1, 4, 16)


def induct(goal: Goal, budget: Budget) -> Offers:
    for n in goal.variables:
        if n in goal.region.integers:
            for bound in slice_of(goal.region, n).bounds:
                if goal.region.is_integer(bound.value):
                    yield from guarded(_from(goal, n, bound))


def _from(goal: Goal, n: Atom, start: Bound) -> Offers:
    """The difference of the sides does not fall as n steps away from `start`."""
    shadow, side = without(goal.region, n), start.side
    first = start.value + side * start.strict
    ahead = slice_of(goal.region, n).on_side(-side)
    begun = Bound(side, first, False).on(n)
    visited = shadow.assuming(begun, *(bound.on(n) for bound in ahead), integers=[n])
    left = visited.assuming(*(bound._replace(value=bound.value - side).on(n) for bound in ahead))
    following = left.substitute(goal.poly, {n: Poly.of(n) + side})
    # The same value, with the recurrences that the narrower range allows.
    current = left.substitute(goal.poly, {n: Poly.of(n)})
    step = part(Fact(following - current), left)
    if step.task.at_a_glance() is False or not (base := value_at(goal.poly, n, first, shadow)):
        return
    parts = (
        *definedness(goal.poly, n, visited),
        *base.conditions,
        part(Fact(base.value, goal.strict), shadow).called("At {} = {}", n, first),
        step.called("The change in the difference of the sides"),
    )
    way = "upwards" if side > 0 else "downwards"
    yield Step(f"holds by induction on {{}}, {way}", (n,), parts, cost=0.5)


def split_values(goal: Goal, budget: Budget) -> Offers:
    for n in sorted(goal.region.integers & goal.poly.variables):
        x, span = Poly.of(n), goal.region.range(Poly.of(n))
        if span.lo is not None and span.hi is not None and span.hi - span.lo < _FEW_VALUES:
            values = range(int(span.lo.ceil()), int(span.hi.floor()) + 1)
            parts = tuple(goal.pinned(x - value) for value in values)
            yield Step("holds for each value of {}", (n,), parts, cost=0.5)
            continue
        bounds = [b for b in slice_of(goal.region, n).bounds if goal.region.is_integer(b.value)]
        if not bounds:
            yield goal.by_cases(Fact(x - 1), Fact(-x))
        for count in _FIRST_VALUES if len(goal.variables) == 1 else _FIRST_VALUES[:1]:
            for distance in (bound.on(n).poly for bound in bounds):
                firsts = [goal.pinned(distance - j) for j in range(count)]
                rest = goal.becoming(goal.poly, Fact(distance - count))
                yield Step("holds in each case", (), (*firsts, rest))
            yield 1.0

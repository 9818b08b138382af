"""Induction on an integer, and its first values one by one."""

from ...algebra.bounds import Bound, slice_of, without
from ...algebra.inequalities import Inequality
from ...algebra.reasons import traced, using
from ...algebra.region import Asked
from ...core.budget import Budget
from ...kernel.polynomials import Atom, Poly
from ...kernel.rules.analysis import stepwise
from ...kernel.sequents import Sequent
from ..engine import Offers, Reduction, guarded
from ..goal import Goal, part
from .segments import along, definedness, value_at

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
    before_last = (bound._replace(value=bound.value - side).on(n) for bound in ahead)
    left = shadow.assuming(begun, *before_last, integers=[n])
    asked = Asked(left)
    following = asked.substitute(goal.poly, {n: Poly.of(n) + side})
    # The same value, with the recurrences that the narrower range allows.
    current = asked.substitute(goal.poly, {n: Poly.of(n)})
    step = part(Inequality(following - current), left, shadow)
    if step.task.seems_false() or not (base := value_at(goal.poly, n, side, first, shadow)):
        return
    defined = definedness(goal.poly, n, left, shadow)
    parts = (
        *defined,
        *base.conditions,
        part(Inequality(base.value, goal.strict), shadow, shadow).called("At {} = {}", n, first),
        step.called("The change in the difference of the sides"),
    )

    def justify(*theorems: Sequent) -> Sequent:
        *conditions, at_start, change = theorems
        answers = filter(None, (asked.theorem(poly.primitive[1]) for poly in asked.answers))
        signs = [traced(left.settled(each), left.origin, shadow.origin) for each in answers]
        inside = along([*conditions[: len(defined)], *signs, change])
        end = base.theorem(*conditions[len(defined) :])
        theorem = stepwise((end, using(at_start, end)), inside)
        theorem = traced(shadow.settled(theorem), shadow.origin, goal.region.origin)
        return using(theorem, *(bound.theorem(n) for bound in (start, *ahead)))

    way = "upwards" if side > 0 else "downwards"
    yield Reduction(justify, f"holds by induction on {{}}, {way}", (n,), parts, cost=0.5)


def split_values(goal: Goal, budget: Budget) -> Offers:
    for n in sorted(goal.region.integers & goal.poly.variables):
        x, span = Poly.of(n), goal.region.range(Poly.of(n))
        if span.lo is not None and span.hi is not None and span.hi - span.lo < _FEW_VALUES:
            values = range(int(span.lo.ceil()), int(span.hi.floor()) + 1)
            step = goal.by_cases([x - value for value in values], cost=0.5)
            yield step._replace(template="holds for each value of {}", formulas=(n,))
            continue
        bounds = [b for b in slice_of(goal.region, n).bounds if goal.region.is_integer(b.value)]
        if not bounds:
            yield goal.by_cases([[Inequality(x - 1)], [Inequality(-x)]])
        for count in _FIRST_VALUES if len(goal.variables) == 1 else _FIRST_VALUES[:1]:
            for distance in (bound.on(n).poly for bound in bounds):
                yield goal.by_cases(
                    [*(distance - j for j in range(count)), [Inequality(distance - count)]]
                )
            yield 1.0

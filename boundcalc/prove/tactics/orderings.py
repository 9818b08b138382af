"""Polynomial inequalities whose coefficients show them, once the variables are put in order."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, permutations

from ...algebra.inequalities import Inequality, stated
from ...algebra.reasons import summed, times, weakened
from ...core.budget import Budget
from ...kernel.elementary import PLAIN
from ...kernel.polynomials import ZERO, Atom, Poly
from ...kernel.rules.connectives import assume, split_sign
from ...kernel.sequents import Sequent
from ..engine import Offers, Reduction
from ..goal import Goal
from .positivity import NEAR, by_products

_MAX_ORDERED = 4
_MAX_DEGREE = 12


def by_orderings(goal: Goal, budget: Budget) -> Offers:
    """Write the variables' sizes, in each order, as sums of gaps; look at the coefficients."""
    poly, variables = goal.cleared, goal.variables
    plain = all(e.denominator == 1 and 0 < e <= _MAX_DEGREE for m in poly.terms for _, e in m)
    if not (plain and poly.atoms == tuple(variables) and 2 < len(variables) <= _MAX_ORDERED):
        return
    if goal.strict:
        return
    # A variable of either sign is replaced by its size, and each term odd in it by the worse sign.
    signed = [x for x in variables if not goal.region.shows(Inequality(Poly.of(x)))]
    odd = {m for m in poly.terms if any(x in signed and e % 2 for x, e in m)}
    worst = Poly({m: -abs(c) if m in odd else c for m, c in poly.terms.items()})
    for order in permutations(map(Poly.of, variables)):
        budget.check()
        if any(c < 0 for c in _in_gaps(worst, order).terms.values()):
            return
    words = (
        "holds because, for each order of the variables' sizes, its numerator is a "
        "polynomial with non-negative coefficients in the least size and the gaps"
    )
    by_cases = Reduction(
        lambda: goal.from_cleared(_in_each_order(poly, [], variables, signed)), words
    )
    yield by_products(goal, [], NEAR[1:2], budget) or by_cases


def _in_gaps(poly: Poly, sizes: Sequence[Poly]) -> Poly:
    """Each size is ± a variable, which comes to stand for the gap to the size before it."""
    gaps = [Poly.of(size.atoms[0]) for size in sizes]
    sums = zip(sizes, accumulate(gaps), strict=True)
    return PLAIN.substitute(poly, {size.atoms[0]: up * size.primitive[0] for size, up in sums})


def _in_each_order(poly: Poly, sizes: list[Poly], rest: list[Atom], signed: list[Atom]) -> Sequent:
    """Insert the size of each variable that is left at each place among the rising `sizes`."""
    gaps = {large.atoms[0]: large - small for small, large in pairwise([ZERO, *sizes])}
    if not rest:
        terms = _in_gaps(poly, sizes).terms.items()
        products = [times(c, *((gaps[x], e) for x, e in sorted(m))) for m, c in terms]
        theorem = summed(
            poly, products, *(assume(stated(Inequality(gap))) for gap in gaps.values())
        )
        return weakened(theorem, stated(Inequality(poly)))

    def inserted(size: Poly, place: int = 0) -> Sequent:
        here = _in_each_order(poly, [*sizes[:place], size, *sizes[place:]], rest[1:], signed)
        if place == len(sizes):
            return here
        return split_sign(stated(Inequality(sizes[place] - size)), here, inserted(size, place + 1))

    x = Poly.of(rest[0])
    return (
        split_sign(stated(Inequality(x)), inserted(x), inserted(-x))
        if rest[0] in signed
        else inserted(x)
    )

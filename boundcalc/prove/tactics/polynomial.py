"""Inferences for polynomials and roots, which spare z3 its hardest cases."""

from functools import partial
from itertools import pairwise, permutations

from ...algebra.reasons import summed, times, undone, using
from ...algebra.region import Region
from ...core.budget import Budget
from ...kernel.elementary import PLAIN
from ...kernel.polynomials import Exponent, Fact, Poly, monic, total
from ...kernel.rules.arithmetic import apply_power
from ...kernel.rules.connectives import assume, cut, oracle, split_sign
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import TRUE, stated
from ...kernel.theorems import Premises, Theorem
from ..goal import Goal, part, side_condition
from ..search import Offers, Step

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
    signed = {x for x in variables if not goal.region.shows(Fact(Poly.of(x)))}
    poly = Poly(
        {
            m: -abs(c) if any(x in signed and e % 2 for x, e in m) else c
            for m, c in poly.terms.items()
        }
    )
    for order in permutations(variables):
        budget.check()
        shifted = poly
        for smaller, larger in reversed(list(pairwise(order))):
            shifted = PLAIN.substitute(shifted, {larger: Poly.of(larger) + Poly.of(smaller)})
        if any(c < 0 for c in shifted.terms.values()):
            return
    yield Step(
        lambda: goal.on_trust("orderings"),
        "holds because, for each order of the variables' sizes, its numerator is at least a "
        "polynomial with non-negative coefficients in the least size and the gaps",
    )


def dehomogenise(goal: Goal, budget: Budget) -> Offers:
    """Scale a variable of a homogeneous claim to 1."""
    polys = [goal.poly, *(fact.poly for fact in goal.region.all_facts())]
    if len(goal.variables) < 3 or any(_degree(poly) is None for poly in polys):
        return
    x = max(goal.variables, key=lambda x: goal.region.sign(Poly.of(x)) == POSITIVE)
    cone = Region(goal.region.ranges, goal.region.facts, origin=goal.region.origin)
    parts = []
    for sign, value in ((POSITIVE, 1), (NEGATIVE, -1), (NIL, 0)):
        if goal.region.sign(Poly.of(x)) & sign:
            pinned = Fact(Poly.of(x) - value), Fact(-Poly.of(x) + value)
            parts.append(
                part(goal.statement, cone.assuming(*pinned)).called(
                    "At {} = {}", x, Poly.number(value)
                )
            )

    def justify(*theorems: Theorem) -> Theorem:
        # The scaled cases do not enter the theorem, but what they took on trust must.
        names = sorted(frozenset().union(*(theorem.oracles for theorem in theorems)))
        return cut(tuple(oracle(name, (), TRUE) for name in names), goal.on_trust("scaling"))

    yield Step(justify, "is homogeneous, so {} may be scaled", (x,), tuple(parts), cost=0.3)


def _degree(poly: Poly) -> Exponent | None:
    """The degree of a homogeneous formula in variables, their sums and their roots."""
    degrees: set[Exponent] = set()
    for monomial in poly.terms:
        degree: Exponent = 0
        for atom, exponent in monomial:
            if atom.variables:
                own = 1 if atom.kind == "variable" else _degree(atom.argument)
                if own is None or atom.kind not in ("variable", "sum"):
                    return None
                degree += own * exponent
        degrees.add(degree)
    return degrees.pop() if len(degrees) == 1 else None


def square(goal: Goal, budget: Budget) -> Offers:
    """Put the terms with one square root on a side of their own, and square both sides."""
    poly, region = goal.cleared, goal.region
    for root in poly.atoms:
        groups = poly.collect(root.__eq__)
        if root.kind != "sum" or not all(2 * e == 1 for monomial in groups for _, e in monomial):
            continue
        rooted = total(monic(monomial) * rest for monomial, rest in groups.items() if monomial)
        if side := goal.seen_side(rooted):
            large = rooted if side > 0 else poly - rooted
            small = large - poly
            needed = [] if region.shows(Fact(small)) else [Fact(small, not goal.strict)]
            parts = side_condition(Fact(large), region), goal.becoming(large**2 - small**2, *needed)
            justify = partial(_from_squares, goal, large, small, needed)
            yield Step(justify, "holds by squaring both sides", (), parts, cost=0.5)


def _from_squares(
    goal: Goal, large: Poly, small: Poly, needed: list[Fact], sign: Theorem, squares: Theorem
) -> Theorem:
    gap = stated(Fact(large - small, goal.strict))
    theorem = undone(gap, lambda denial: apply_power(2, large, small, denial, Premises()), squares)
    theorem = using(theorem, sign)
    for case in needed:
        products = [times(1, large), times(-1, small)]
        plain = summed(large - small, products, sign, assume(stated(case.negation)))
        theorem = split_sign(stated(case), theorem, plain)
    return goal.from_cleared(theorem)

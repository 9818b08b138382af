"""Inferences by pointwise algebra: equations, factors, multiples of hypotheses and case splits."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from ...algebra.bounds import root, slice_of
from ...algebra.factoring import factor, together
from ...algebra.poly import FALSE, UNIT, Atom, Fact, Poly, product
from ...algebra.ranges import ANY_SIGN, NEGATIVE, NIL, POSITIVE, orientation
from ...algebra.region import Region
from ...core.budget import Budget
from ...terms.functions import BY_NAME
from ..goal import Goal, part, side_condition
from ..search import Offers, Part, Step

_MAX_SUBTRACTIONS = 6


def use_equation(goal: Goal, budget: Budget) -> Offers:
    region = goal.region
    if solutions := list(_solved_equations(region)):
        x, value = min(solutions, key=lambda solution: _awkwardness(region, *solution))
        result = substituted(goal, region, x, value)
        keeps_integers = x not in region.integers or region.is_integer(value)
        yield Step("becomes, as {} = {}", (x, value), (result,), cost=0, final=keeps_integers)


def substituted(goal: Goal, region: Region, x: Atom, value: Poly) -> Part:
    """The goal without x, on a region where x has this value."""
    facts = (
        Fact(region.substitute(poly, {x: value}), strict) for poly, strict in region.all_facts()
    )
    inner = Region(integers=region.integers - {x}).assuming(*facts)
    return part(Fact(region.substitute(goal.poly, {x: value}), goal.strict), inner)


def _solved_equations(region: Region) -> Iterator[tuple[Atom, Poly]]:
    for x, span in region.ranges.items():
        if span.lo is not None and span.lo == span.hi:
            yield x, Poly.number(span.lo)
    for fact in region.cleared:
        if fact.poly.primitive[0] > 0 and Fact(-fact.poly) in region.cleared:
            for x in sorted(fact.poly.variables - fact.poly.buried or fact.poly.variables):
                if (value := root(fact.poly, x, region)) is not None:
                    yield x, value


def _awkwardness(region: Region, x: Atom, value: Poly) -> tuple[int, ...]:
    compound = sum(atom.kind != "variable" for atom in value.nested_atoms)
    irregular = sum(e != 1 for monomial in value.terms for _, e in monomial)
    buried = sum(x in fact.poly.buried for fact in region.facts)
    return x in region.integers and not region.is_integer(value), compound, buried, irregular


def by_factors(goal: Goal, budget: Budget) -> Offers:
    """Settle the sign of each factor on its own."""
    scale, powers = factor(goal.poly)
    if not scale:
        yield from [] if goal.strict else [Step("is an identity")]
        return
    region, side = goal.region, 1 if scale > 0 else -1
    unknown, nonzero = [], []
    for base, exponent in powers:
        signs = goal.region.sign(base) & (~NIL if exponent < 0 else ANY_SIGN)
        if exponent % 2 != 1:
            if goal.strict and signs & NIL:
                nonzero.append(part(Fact(base * (goal.seen_side(base) or 1), True), region))
        elif (own := orientation(signs)) and not (goal.strict and signs & NIL):
            side *= own
            # Where a factor vanishes there is nothing to prove.
            region = region.assuming(Fact(base * own, True)) if signs & NIL else region
        else:
            unknown.append(base)
    if len(unknown) == 1 and not nonzero:
        core = part(Fact(unknown[0] * side, goal.strict), region)
        if _is_simpler(core, goal) or sum(len(b) > 1 and e > 0 for b, e in powers) > 1:
            yield Step("has the sign of its factor", (), (core,), cost=0, final=True)
    elif (parts := _signs_of_factors(goal, region, unknown, side)) is not None:
        yield Step("holds by the signs of its factors", (), (*nonzero, *parts), cost=0.2)


def _signs_of_factors(
    goal: Goal, region: Region, factors: list[Poly], side: int
) -> list[Part] | None:
    """What makes `side` times the product of the factors positive, or non-negative."""
    parts, varying = [], []
    for base in factors:
        if own := goal.seen_side(base):
            parts.append(part(Fact(base * own, goal.strict), region))
            side *= own
        else:
            varying.append(base)
    if not varying:
        return parts if side > 0 else None
    pivot, *others = sorted(varying, key=len)
    if not others:
        return [*parts, part(Fact(pivot * side, goal.strict), region)]
    for way in (1, -1):
        case = Fact(pivot * way, not goal.strict)
        needed = [product(others) * side * way] + [pivot * way] * goal.strict
        parts += [
            part(Fact(poly, goal.strict), region.assuming(case)).where(case) for poly in needed
        ]
    return parts


def _is_simpler(core: Part, goal: Goal) -> bool:
    lone_term = len(goal.poly) == 1 and core.task.key != goal.key
    return lone_term or core.task.weight < goal.weight - 0.6


def subtract_hypothesis(goal: Goal, budget: Budget) -> Offers:
    """Cancel terms by a non-negative multiple of a hypothesis."""
    found = 0
    for poly in dict.fromkeys([goal.poly, cleared(goal)]):
        for fact in goal.region.cleared:
            budget.check()
            for multiple in _multiples(poly, fact.poly):
                rest = poly - multiple * fact.poly
                if (goal.samples.signs(multiple) | goal.samples.signs(rest)) & NEGATIVE:
                    continue
                strict = goal.strict and not (
                    fact.strict and goal.region.sign(multiple) == POSITIVE
                )
                parts = (
                    side_condition(Fact(multiple), goal.region),
                    part(Fact(rest, strict), goal.region),
                )
                yield Step("is {} times the hypothesis {}, plus", (multiple, fact), parts)
                if (found := found + 1) == _MAX_SUBTRACTIONS:
                    return


def _multiples(poly: Poly, hypothesis: Poly) -> Iterator[Poly]:
    """For each term of the hypothesis, the multiples of it that occur in the polynomial."""
    for pivot, d in hypothesis.terms.items():
        quotients = [
            Poly.term(powers | {a: powers[a] - e for a, e in pivot}, c / d)
            for powers, c in ((dict(monomial), c) for monomial, c in poly.terms.items())
            if pivot and all(powers.get(atom, 0) / e >= 1 for atom, e in pivot)
        ]
        if quotients:
            yield sum(quotients[1:], quotients[0])
        if 1 < len(quotients) <= 3:
            yield from quotients


def cleared(goal: Goal) -> Poly:
    """The goal's numerator, if the sign of the rest is known."""
    common, numerator = together(goal.poly)
    side = goal.region.strict_side(Poly.term(common))
    return (numerator * side).reduced if side else goal.poly


def split_on_sign(goal: Goal, budget: Budget) -> Offers:
    """Distinguish the signs of something that stands in the way of the other inferences."""
    region, seen = goal.region, set()
    for poly in _pivots(goal):
        signs = region.sign(poly)
        if poly.primitive[1] in seen or not poly.variables or signs in (POSITIVE, NEGATIVE, NIL):
            continue
        seen.add(poly.primitive[1])
        if not (side := orientation(signs)):
            yield goal.by_cases(Fact(poly), Fact(-poly, goal.seen_side(poly) > 0), cost=1.5)
        elif poly.atom or (len(poly) == 2 and UNIT in poly.terms):
            parts = goal.becoming(goal.poly, Fact(poly * side, True)), goal.pinned(poly)
            yield Step("holds in each case", (), parts, cost=1.5)


def _pivots(goal: Goal) -> Iterator[Poly]:
    for x in goal.variables:
        for one, other in combinations(slice_of(goal.region, x).bounds, 2):
            if one.side == other.side:
                yield one.value - other.value
    yield from map(Poly.of, goal.variables)
    for atom in goal.poly.nested_atoms:
        yield atom.argument - 1 if atom.kind == "log" else atom.argument
    for monomial, coefficient in goal.poly.collect(goal.functions.__contains__).items():
        if monomial:
            yield from (base for base, _ in factor(coefficient).powers)
    for x in goal.variables:
        yield from (
            bound.on(x).poly for bound in slice_of(goal.region, x).bounds if not bound.strict
        )
    for one_x, other_x in combinations(goal.variables, 2) if len(goal.variables) <= 3 else ():
        yield Poly.of(one_x) - Poly.of(other_x)


def dominant_term(goal: Goal, budget: Budget) -> Offers:
    """Show that one term outweighs all the negative ones."""
    terms = list(goal.poly.summands())
    harmful = [term for term in terms if not goal.region.shows(Fact(term))]
    helpful = [term for term in terms if term not in harmful]
    if len(terms) < 3 or not 0 < len(harmful) <= 4:
        return
    for term in helpful[:4]:
        shares = [goal.becoming(term * fmpq(1, len(harmful)) + other) for other in harmful]
        yield Step("holds because {} outweighs the negative terms", (term,), tuple(shares))


def vacuous(goal: Goal, budget: Budget) -> Offers:
    yield Step("holds for lack of points", (), (part(FALSE, goal.region),))


def by_contradiction(goal: Goal, budget: Budget) -> Offers:
    """The other inferences work on the goal, but the function may be in a hypothesis."""
    inner = (atom for fact in goal.region.facts for atom in fact.poly.nested_atoms)
    if any(
        atom.kind in BY_NAME and atom.variables and atom not in goal.functions for atom in inner
    ):
        denial = goal.statement.negation
        parts = (part(FALSE, goal.region.assuming(denial)).where(denial),)
        yield Step("holds by contradiction", (), parts)


def contradict(goal: Goal, budget: Budget) -> Offers:
    """Show from the other hypotheses that one of them fails."""
    region = goal.region
    if goal.samples.size:
        return
    for fact in reversed(region.facts):
        others = Region(region.ranges, tuple(f for f in region.facts if f != fact), region.integers)
        yield Step("holds as the hypothesis {} cannot", (fact,), (part(fact.negation, others),))

"""Inferences by pointwise algebra: equations, factors and case splits."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from ...algebra.bounds import root, slice_of
from ...algebra.inequalities import ABSURD, Inequality, stated
from ...algebra.reasons import (
    Later,
    Reason,
    by_contradiction,
    contradiction,
    summed,
    times,
    using,
    weakened,
)
from ...algebra.region import Region, origin_of
from ...core.budget import Budget
from ...kernel.factoring import factor
from ...kernel.polynomials import UNIT, Atom, Poly
from ...kernel.rules.arithmetic import Product, combine, rewrite
from ...kernel.rules.connectives import assume, split_sign
from ...kernel.sequents import Premises, Sequent
from ...kernel.sign_sets import ANY_SIGN, NEGATIVE, NIL, POSITIVE, orientation
from ...kernel.statements import has_sign
from ...terms.functions import BY_NAME
from ..engine import Offers, Reduction, Subtask
from ..goal import Goal, part


def use_equation(goal: Goal, budget: Budget) -> Offers:
    region = goal.region
    if solutions := list(_solved_equations(region)):
        x, value, equation = min(solutions, key=lambda found: _awkwardness(region, *found[:2]))
        step = substituted(goal, region, x, value, equation)
        keeps_integers = x not in region.integers or region.is_integer(value)
        yield step._replace(
            template="becomes, as {} = {}", formulas=(x, value), final=keeps_integers
        )


def substituted(goal: Goal, region: Region, x: Atom, value: Poly, equation: Reason) -> Reduction:
    """To the goal without x, on a region where x has this value."""

    def carried(known: Sequent, source: Poly, target: Poly, original: Poly) -> Sequent:
        same = using(rewrite(original, ((x, value),), region.premises), equation())
        theorem = summed(target, [times(1, source), times(1, target - source)], known, same)
        return region.settled(theorem, equation(), *([known] if source is original else []), same)

    def forwards(old: Inequality, new: Inequality) -> Sequent:
        return weakened(carried(assume(stated(old)), old.poly, new.poly, old.poly), stated(new))

    facts: dict[Inequality, Reason] = {}
    for old in region.all_facts():
        new = Inequality(region.substitute(old.poly, {x: value}), old.strict)
        facts[new] = Later(partial(forwards, old, new))
    changed = {new: why for new, why in facts.items() if new not in set(region.all_facts())}
    inner = Region(integers=region.integers - {x}, origin=origin_of(changed, region.origin))
    result = region.substitute(goal.poly, {x: value})
    rest = part(Inequality(result, goal.strict), inner.assuming(*facts), region)
    return Reduction(
        lambda theorem: carried(theorem, result, goal.poly, goal.poly), "", (), (rest,), 0
    )


def _solved_equations(region: Region) -> Iterator[tuple[Atom, Poly, Reason]]:
    for x, span in region.ranges.items():
        if span.lo is not None and span.lo == span.hi:
            equation = has_sign(Poly.of(x) - span.lo, NIL)
            yield x, Poly.number(span.lo), Later(partial(region.theorem, equation))
    for fact in region.cleared:
        if fact.poly.primitive[0] > 0 and Inequality(-fact.poly) in region.cleared:
            for x in sorted(fact.poly.variables - fact.poly.buried or fact.poly.variables):
                if solution := root(fact.poly, x, region):
                    yield x, *solution


def _awkwardness(region: Region, x: Atom, value: Poly) -> tuple[int, ...]:
    compound = sum(atom.kind != "variable" for atom in value.nested_atoms)
    irregular = sum(e != 1 for monomial in value.terms for _, e in monomial)
    buried = sum(x in fact.poly.buried for fact in region.facts)
    return x in region.integers and not region.is_integer(value), compound, buried, irregular


def by_factors(goal: Goal, budget: Budget) -> Offers:
    """Settle the sign of each factor on its own."""
    scale, powers = factor(goal.poly)
    if not scale:
        yield from (
            [] if goal.strict else [Reduction(lambda: summed(goal.poly, ()), "is an identity")]
        )
        return
    region, side = goal.region, 1 if scale > 0 else -1
    unknown, nonzero, vanishing = [], [], []
    for base, exponent in powers:
        signs = goal.region.sign(base) & (~NIL if exponent < 0 else ANY_SIGN)
        if exponent % 2 != 1:
            if goal.strict and signs & NIL:
                nonzero.append(part(Inequality(base * (goal.seen_side(base) or 1), True), region))
        elif (own := orientation(signs)) and not (goal.strict and signs & NIL):
            side *= own
            # Where a factor vanishes there is nothing to prove.
            if signs & NIL:
                vanishing.append(Inequality(base * own, True))
                region = region.assuming(vanishing[-1])
        else:
            unknown.append(base)

    def unless_vanishing(theorem: Sequent) -> Sequent:
        for fact in reversed(vanishing):
            zero = _of_factors(goal, (scale, powers), assume(stated(fact.negation)))
            theorem = split_sign(stated(fact), theorem, zero)
        return theorem

    def justify(*theorems: Sequent) -> Sequent:
        return unless_vanishing(_of_factors(goal, (scale, powers), *theorems))

    parts, varying = [*nonzero], []
    if len(unknown) == 1 and not nonzero:
        core = part(Inequality(unknown[0] * side, goal.strict), region)
        if _is_simpler(core, goal) or sum(len(b) > 1 and e > 0 for b, e in powers) > 1:
            yield Reduction(justify, "has the sign of its factor", (), (core,), cost=0, final=True)
        return
    for base in unknown:
        if own := goal.seen_side(base):
            parts.append(part(Inequality(base * own, goal.strict), region))
            side *= own
        else:
            varying.append(base)
    is_product = len(powers) > 1 or bool(unknown)
    words = "holds by the signs of its factors" if is_product else "follows from the hypotheses"
    if len(varying) > 1:
        pivot = min(varying, key=len)
        cases = [[Inequality(pivot, True)], [Inequality(-pivot, True)]]
        yield goal.by_cases([*cases, pivot], 0.2, "holds for each sign of one of its factors")
    elif varying or side > 0:
        parts += [part(Inequality(base * side, goal.strict), region) for base in varying]
        yield Reduction(justify, words, (), tuple(parts), cost=0.2)


def _of_factors(goal: Goal, factors: Product, *theorems: Sequent) -> Sequent:
    known = {base.primitive[1] for base, _ in factor(goal.poly).powers}
    premises = Premises(theorems, lambda poly: goal.region.ask(poly) if poly in known else None)
    return combine(goal.poly, (factors,), premises)


def _is_simpler(core: Subtask, goal: Goal) -> bool:
    lone_term = len(goal.poly) == 1 and core.task.key != goal.key
    return lone_term or core.task.weight < goal.weight - 0.6


def split_on_sign(goal: Goal, budget: Budget) -> Offers:
    """Distinguish the signs of something that stands in the way of the other inferences."""
    region, seen = goal.region, set()
    for poly in _pivots(goal):
        signs = region.sign(poly)
        if poly.primitive[1] in seen or not poly.variables or signs in (POSITIVE, NEGATIVE, NIL):
            continue
        seen.add(poly.primitive[1])
        if not (side := orientation(signs)):
            yield goal.by_cases(
                [[Inequality(poly)], [Inequality(-poly, goal.seen_side(poly) > 0)]], cost=1.5
            )
        elif poly.atom or (len(poly) == 2 and UNIT in poly.terms):
            yield goal.by_cases([[Inequality(poly * side, True)], poly], cost=1.5)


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


def vacuous(goal: Goal, budget: Budget) -> Offers:
    yield Reduction(
        lambda absurd: absurd, "holds for lack of points", (), (part(ABSURD, goal.region),)
    )


def deny(goal: Goal, budget: Budget) -> Offers:
    """The other inferences work on the goal, but the function may be in a hypothesis."""
    inner = (atom for fact in goal.region.facts for atom in fact.poly.nested_atoms)
    if any(
        atom.kind in BY_NAME and atom.variables and atom not in goal.functions for atom in inner
    ):
        denial = goal.statement.negation
        parts = (part(ABSURD, goal.region.assuming(denial)).where(denial),)
        yield Reduction(partial(by_contradiction, goal.sign), "holds by contradiction", (), parts)


def contradict(goal: Goal, budget: Budget) -> Offers:
    """Show from the other hypotheses that one of them fails."""
    region = goal.region
    if goal.samples.size:
        return
    for fact in reversed(region.facts):
        rest = tuple(f for f in region.facts if f != fact)
        others = Region(region.ranges, rest, region.integers, region.origin)
        justify = partial(_against, fact)
        yield Reduction(
            justify, "holds as the hypothesis {} cannot", (fact,), (part(fact.negation, others),)
        )


def _against(fact: Inequality, denial: Sequent) -> Sequent:
    return contradiction(assume(stated(fact)), denial)

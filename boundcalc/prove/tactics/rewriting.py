"""Inferences that put a goal in an equivalent form."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

import sympy as sp

from ...algebra.bounds import root
from ...algebra.inequalities import Inequality, stated
from ...algebra.propagation import facts_of
from ...algebra.reasons import summed, times, traced, undone, using
from ...algebra.region import Region
from ...algebra.translation import carried
from ...core.budget import Budget
from ...kernel.elementary import exponent_of
from ...kernel.factoring import factor
from ...kernel.polynomials import UNIT, Atom, Poly, monic, total, variable
from ...kernel.rules.arithmetic import apply_function, let
from ...kernel.rules.connectives import assume, split_sign
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import has_sign
from ...kernel.theorems import Premises, Theorem
from ...terms.functions import BY_NAME
from ..engine import Offers, Reduction
from ..goal import Goal, part, side_condition
from .algebraic import substituted


def take_logarithms(goal: Goal, budget: Budget) -> Offers:
    """Compare the logarithms of a positive part and of the rest."""
    for large in _positive_parts(goal):
        small = large - goal.poly
        if goal.samples.signs(large) & NEGATIVE or not goal.samples.signs(small) & POSITIVE:
            continue
        region, where = goal.region, []
        if region.sign(small) != POSITIVE:
            where = [Inequality(small, True)]
            region = region.assuming(*where)
        signs = [side_condition(Inequality(large, True), region)]
        if where:
            signs.append(side_condition(Inequality(large, goal.strict), goal.region))
        inside = (
            region.assuming(Inequality(large, True)) if region.sign(large) != POSITIVE else region
        )
        logs = Inequality(inside.log(large) - inside.log(small), goal.strict)
        parts = (*signs, part(logs, inside, inside).where(*where))
        justify = partial(_from_logarithms, goal, large, inside, where)
        yield Reduction(justify, "holds by taking logarithms of both sides", (), parts, cost=0.3)


def _from_logarithms(
    goal: Goal, large: Poly, inside: Region, where: list[Inequality], *theorems: Theorem
) -> Theorem:
    positive, *sign, logs = theorems
    small = large - goal.poly

    def apply(denial: Theorem) -> Theorem:
        return apply_function(BY_NAME["log"], large, small, denial, inside.premises)

    theorem = inside.settled(undone(goal.sign, apply, logs))
    theorem = using(traced(theorem, inside.origin, goal.region.origin), positive)
    for case in where:
        products = [times(1, large), times(-1, small)]
        plain = summed(goal.poly, products, *sign, assume(stated(case.negation)))
        theorem = split_sign(stated(case), theorem, plain)
    return theorem


def _positive_parts(goal: Goal) -> Iterator[Poly]:
    groups = goal.poly.collect(lambda atom: atom.kind == "exp" and bool(atom.variables))
    if len(goal.poly) == 2 and len(groups) == 1 and UNIT not in goal.poly.terms:
        groups = goal.poly.collect(lambda atom: True)
    if not 1 < len(groups) <= 5:
        return
    pieces = [monic(monomial) * rest for monomial, rest in groups.items()]
    sides = [goal.seen_side(piece) for piece in pieces]
    found = [total(piece for piece, side in zip(pieces, sides, strict=True) if side > 0)]
    for monomial, piece, side in zip(groups, pieces, sides, strict=True):
        if monomial and side:
            found.append(piece if side > 0 else goal.poly - piece)
    yield from filter(None, dict.fromkeys(found))


def exponentiate(goal: Goal, budget: Budget) -> Offers:
    """Undo a logarithm that has a constant coefficient."""
    poly = goal.cleared
    logs = [
        (atom, c)
        for m, c in poly.terms.items()
        if (atom := monic(m).atom) and atom.kind == "log" and atom.variables
    ]
    if logs and len(poly) <= 8:
        _, c = max(logs, key=lambda pair: len(pair[0].argument.nested_atoms))
        poly *= 1 / abs(c)
        positive = Poly({m: c for m, c in poly.terms.items() if c > 0})
        gap = goal.region.exp(positive) - goal.region.exp(positive - poly)

        def apply(denial: Theorem) -> Theorem:
            return apply_function(BY_NAME["exp"], positive, positive - poly, denial, Premises())

        def justify(theorem: Theorem) -> Theorem:
            return goal.from_cleared(undone(stated(Inequality(poly, goal.strict)), apply, theorem))

        yield Reduction(justify, "holds by exponentiating both sides", (), (goal.becoming(gap),))


def change_variable(goal: Goal, budget: Budget) -> Offers:
    """Make a function's argument a variable, where the goal then has fewer."""
    if len(goal.variables) < 2:
        return
    region, u = goal.region, _unused_variable(goal)
    for inner in _compounds(goal):
        for x in sorted(inner.variables):
            budget.check()
            bounds = facts_of(Poly.of(u), region.span(inner))
            named = region.knowing({f: partial(_as_of_value, f, u, inner, region) for f in bounds})
            if (solution := root(inner - Poly.of(u), x, named)) is None:
                continue
            value, equation = solution
            powers = factor(named.substitute(goal.poly, {x: value})).powers
            cores = [base for base, _ in powers if not named.strict_side(base)]
            if all(len(core.variables) < len(goal.variables) for core in cores):
                step = substituted(goal, named, x, value, equation)
                justify = partial(_without_name, step, u, inner, named, region)
                yield Reduction(justify, "becomes, with {} = {}", (u, inner), step.parts, cost=0.3)
                return


def by_ratios(goal: Goal, budget: Budget) -> Offers:
    """In a homogeneous polynomial, write each variable as a multiple of one, which factors out."""
    region, u, variables = goal.region, _unused_variable(goal), goal.variables
    if goal.poly.buried or region.facts or region.integers or not 3 <= len(variables) <= 4:
        return
    for scaled in (s for n in range(len(variables), 1, -1) for s in combinations(variables, n)):
        if len({sum(e for x, e in m if x in scaled) for m in goal.poly.terms}) > 1:
            continue
        unit = max(map(Poly.of, scaled), key=lambda x: abs(region.strict_side(x)))
        if not region.strict_side(unit):
            yield goal.by_cases(
                [[Inequality(unit, True)], [Inequality(-unit, True)], unit], cost=0.3
            )
            return
        x = next(x for x in scaled if x != unit.atom)
        ratio = Poly.of(x) * unit**-1
        bounds = facts_of(Poly.of(u), region.span(ratio))
        named = region.knowing({f: partial(_as_of_value, f, u, ratio, region) for f in bounds})
        if solution := root(ratio - Poly.of(u), x, named):
            step = substituted(goal, named, x, *solution)
            justify = partial(_without_name, step, u, ratio, named, region)
            yield Reduction(justify, "becomes, with {} = {}", (u, ratio), step.parts, cost=0.1)
        return


def _as_of_value(bound: Inequality, u: Atom, value: Poly, region: Region) -> Theorem:
    name = Poly.of(u)
    return carried(bound, name, value, assume(has_sign(name - value, NIL)), region.theorem)


def _without_name(
    step: Reduction, u: Atom, value: Poly, named: Region, region: Region, theorem: Theorem
) -> Theorem:
    return let(u, value, traced(named.settled(step.justify(theorem)), named.origin, region.origin))


def _unused_variable(goal: Goal) -> Atom:
    taken = goal.region.variables | goal.poly.variables | goal.region.integers
    names = (f"u_{n}" if n else "u" for n in range(len(taken) + 1))
    return next(u for name in names if (u := variable(sp.Symbol(name))) not in taken)


def _compounds(goal: Goal) -> list[Poly]:
    found = [exponent_of(monomial) for monomial in goal.poly.terms]
    found += [atom.argument for atom in goal.functions]
    if any(atom.kind == "log" for atom in goal.functions) and len(goal.variables) <= 3:
        positive = [Poly.of(x) for x in goal.variables if goal.region.sign(Poly.of(x)) == POSITIVE]
        found += [x * y**-1 for x, y in permutations(positive, 2)]
        found += [x * y for x, y in permutations(positive, 2)]
    return [poly for poly in dict.fromkeys(found) if len(poly.variables) > 1][:8]

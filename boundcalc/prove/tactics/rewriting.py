"""Inferences that put a goal in an equivalent form."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

import sympy as sp

from ...algebra.bounds import root
from ...algebra.inequalities import Inequality, stated
from ...algebra.propagation import facts_of
from ...algebra.reasons import summed, times, traced, undone, using
from ...algebra.translation import carried
from ...core.budget import Budget
from ...kernel.elementary import exponent_of
from ...kernel.factoring import factor
from ...kernel.polynomials import UNIT, Atom, Poly, monic, total, variable
from ...kernel.rules.arithmetic import apply_function, let
from ...kernel.rules.connectives import assume, split_sign
from ...kernel.sequents import Sequent
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import has_sign
from ...terms.functions import BY_NAME, FunctionRecord
from ..engine import Offers, Reduction
from ..goal import Goal, part, side_condition
from .algebraic import substituted

_EXP, _LOG = BY_NAME["exp"], BY_NAME["log"]
# The words for each function, and what the step costs.
_ON_BOTH_SIDES: dict[FunctionRecord | int, tuple[str, float]] = {
    _LOG: ("taking logarithms of", 0.3),
    _EXP: ("exponentiating", 1.0),
    2: ("squaring", 0.5),
}


def _on_both_sides(goal: Goal, f: FunctionRecord | int, large: Poly, small: Poly) -> Reduction:
    """Compare the values of log, exp or the square at two sides whose difference is the goal's.

    Where the smaller side is not positive, the sign of the larger is enough.
    """
    region, is_log = goal.region, f is _LOG
    plain = f is _EXP or region.shows(Inequality(small, is_log))
    where = [] if plain else [Inequality(small, True)]
    region = region.assuming(*where) if where else region
    within = Inequality(large, is_log)
    signs = [] if f is _EXP else [side_condition(within, region)]
    signs += [side_condition(Inequality(large, goal.strict), goal.region)] * len(where)
    inside = region.assuming(within) if is_log and not region.shows(within) else region
    values = [side**f if isinstance(f, int) else inside.call(f, side) for side in (large, small)]
    compared = part(Inequality(values[0] - values[1], goal.strict), inside, inside).where(*where)

    def apply(denial: Sequent) -> Sequent:
        return apply_function(f, large, small, denial, inside.premises)

    def justify(*theorems: Sequent) -> Sequent:
        theorem = undone(stated(Inequality(large - small, goal.strict)), apply, theorems[-1])
        theorem = traced(inside.settled(theorem), inside.origin, goal.region.origin)
        theorem = using(theorem, *theorems[:-1][:1])
        for case in where:
            products = [times(1, large), times(-1, small)]
            other = summed(large - small, products, theorems[1], assume(stated(case.negation)))
            theorem = split_sign(stated(case), theorem, other)
        return theorem if large - small == goal.poly else goal.from_cleared(theorem)

    words, cost = _ON_BOTH_SIDES[f]
    return Reduction(justify, f"holds by {words} both sides", (), (*signs, compared), cost)


def take_logarithms(goal: Goal, budget: Budget) -> Offers:
    """Compare the logarithms of a positive part and of the rest."""
    for large in _positive_parts(goal):
        small = large - goal.poly
        if not goal.samples.signs(large) & NEGATIVE and goal.samples.signs(small) & POSITIVE:
            yield _on_both_sides(goal, _LOG, large, small)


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
        yield _on_both_sides(goal, _EXP, positive, positive - poly)


def square(goal: Goal, budget: Budget) -> Offers:
    """Put the terms with one square root on a side of their own, and square both sides."""
    poly = goal.cleared
    for atom in poly.atoms:
        groups = poly.collect(atom.__eq__)
        if atom.kind == "sum" and all(2 * e == 1 for monomial in groups for _, e in monomial):
            rooted = total(monic(monomial) * rest for monomial, rest in groups.items() if monomial)
            if side := goal.seen_side(rooted):
                large = rooted if side > 0 else poly - rooted
                yield _on_both_sides(goal, 2, large, large - poly)


def change_variable(goal: Goal, budget: Budget) -> Offers:
    """Make a function's argument a variable, where the goal then has fewer."""
    if len(goal.variables) < 2:
        return
    for inner in _compounds(goal):
        for x in sorted(inner.variables):
            budget.check()
            if step := _naming(goal, inner, x, only_if_fewer=True):
                yield step._replace(cost=0.3)
                return


def by_ratios(goal: Goal, budget: Budget) -> Offers:
    """In a homogeneous polynomial, write each variable as a multiple of one, which factors out."""
    region, variables = goal.region, goal.variables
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
        yield from filter(None, [_naming(goal, Poly.of(x) * unit**-1, x)])
        return


def _naming(goal: Goal, term: Poly, x: Atom, only_if_fewer: bool = False) -> Reduction | None:
    """The goal with a new variable for a term in the place of x."""
    region, u = goal.region, _unused_variable(goal)
    name = Poly.of(u)

    def as_of_term(bound: Inequality) -> Sequent:
        return carried(bound, name, term, assume(has_sign(name - term, NIL)), region.theorem)

    named = region.knowing({f: partial(as_of_term, f) for f in facts_of(name, region.span(term))})
    if (solution := root(term - name, x, named)) is None:
        return None
    if only_if_fewer:
        powers = factor(named.substitute(goal.poly, {x: solution[0]})).powers
        cores = (base for base, _ in powers if not named.strict_side(base))
        if any(len(core.variables) >= len(goal.variables) for core in cores):
            return None
    step = substituted(goal, named, x, *solution)

    def justify(theorem: Sequent) -> Sequent:
        theorem = named.settled(step.justify(theorem))
        return let(u, term, traced(theorem, named.origin, region.origin))

    return Reduction(justify, "becomes, with {} = {}", (u, term), step.parts, cost=0.1)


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

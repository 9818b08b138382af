"""The judge of witnesses. Every search only proposes points to it.

It speaks of scalar claims; `models/` turns a claim about vectors, sequences, functions or random
quantities into one, and is the other trusted half.
"""

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Basic, Expr, Symbol

from ...algebra.signs import Signs
from ...algebra.solving import occurrences
from ...core.budget import Budget
from ...numeric.exact import truth_at
from ...terms.build import fresh_symbol, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of, in_range, own_conditions
from ...terms.nodes import ForAll, Held
from ...terms.randomness import has_random_limits
from .roots import has_roots, truth_at_roots

Point = Mapping[Symbol, Expr]


def at_one_index(claim: Claim) -> Claim:
    """A claim that fails only if this one does: the index of a `ForAll` goal becomes a variable.

    Its `defined` lists all that the goal needs in order to have a value.
    """
    goal, given, names = claim.goal, claim.given, claim.names
    needed = [*claim.defined, *domain_of(goal, names)]
    # One index would have to lie in a random range at every outcome.
    while isinstance(goal, ForAll) and not has_random_limits(goal, names):
        body, limit = goal.args
        index, lo, hi = limit
        taken = any(index in node.free_symbols for node in (goal, *given, *needed))
        at = fresh_symbol(index.name, goal, *given, *needed) if taken else index
        goal = substitute(body, {index: at})
        needed = [
            substitute(c.args[0], {index: at})
            if isinstance(c, ForAll) and c.args[1] == limit
            else c
            for c in needed
        ]
        given += in_range((at, lo, hi))
        names = names.under(ForAll(body, (at, lo, hi)))
    return Claim(goal, given, names, tuple(dict.fromkeys(needed)))


def in_region(claim: Claim, point: Point, budget: Budget) -> bool:
    """Whether the point is shown to meet every declaration and hypothesis."""
    return all(
        _is_number(value, x.name in claim.names.integers) for x, value in point.items()
    ) and _all_hold(claim.given, point, budget)


def breaks(claim: Claim, point: Point, budget: Budget) -> bool:
    """Whether the point is shown to lie in the region, with the goal defined and false there."""
    return (
        truth(claim.goal, point) is False
        and in_region(claim, point, budget)
        and _all_hold(claim.defined, point, budget)
    )


def truth(condition: Basic, point: Point) -> bool | None:
    own = {x: point[x] for x in occurrences(condition)}
    if has_roots(own):
        return truth_at_roots(condition, own)
    return truth_at(condition, own)


def _is_number(value: Expr, integer: bool) -> bool:
    x = Symbol("x")
    real = value.is_Rational or truth(relation(x**2, ">", -1), {x: value})
    return bool(real) and (not integer or _is_whole(value))


def _is_whole(value: Expr) -> bool:
    if isinstance(value, Held):
        return _is_whole(value.args[0])
    if value.is_Add or value.is_Mul:
        return all(map(_is_whole, value.args))
    return Names().is_integer(value)


def _all_hold(conditions: Iterable[Basic], point: Point, budget: Budget) -> bool:
    return all(_holds(condition, point, budget) for condition in conditions)


def _holds(condition: Basic, point: Point, budget: Budget) -> bool:
    budget.check()
    if isinstance(condition, sp.And):
        return _all_hold(condition.args, point, budget)
    if not isinstance(condition, ForAll):
        return truth(condition, point) is True
    return _holds_throughout(condition, point, budget)


def _holds_throughout(condition: Basic, point: Point, budget: Budget) -> bool:
    """A range that is too long to run through needs a proof, which includes definedness."""
    _, (index, lo, hi) = condition.args
    short = hi is not sp.oo and truth(relation(hi - lo, "<", 100), point)
    if short or has_roots(point):
        return truth(condition, point) is True
    names = Names(integers=frozenset({index.name}))
    if not all(truth(c, point) for c in own_conditions(ForAll, condition.args, names)):
        return False
    body, limit = substitute(condition, point).args
    within = in_range(limit)
    goals = (*domain_of(body, names), body)
    if any(goal.has(sp.nan, sp.zoo, sp.I) for goal in goals):
        return False
    if all(map(Signs(within, names).holds, goals)):
        return True
    if (verdict := truth(condition, point)) is not None:
        return verdict
    from ...prove.prover import prove

    return all(prove(Claim(goal, within, names), budget) for goal in goals)

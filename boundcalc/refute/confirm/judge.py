"""The judge of witnesses. Every search only proposes points to it.

It speaks of scalar claims; `models/` turns a claim about vectors, sequences, functions or random
quantities into one, and is the other trusted half.
"""

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Basic, Expr, Symbol

from ...algebra.signs import Signs
from ...algebra.solving import occurrences
from ...core.budget import Budget, Effort
from ...numeric.exact import truth_at
from ...terms.build import build, fresh_symbol, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of, in_range, own_conditions
from ...terms.logic import negation, operands
from ...terms.nodes import ForAll, Held, has_space, names_in
from ...terms.randomness import has_random_limits
from .roots import has_roots, truth_at_roots

Point = Mapping[Symbol, Expr]


def at_one_index(claim: Claim) -> Claim:
    """A claim that fails only if this one does: the variable of a `ForAll` goal becomes free.

    Its `defined` lists all that the goal needs in order to have a value.
    """
    goal, given, names = claim.goal, claim.given, claim.names
    needed = [*claim.defined, *domain_of(goal, names)]
    # One index would have to lie in a random range at every outcome.
    while (each := _first_quantifier(goal)) and not has_random_limits(each, names):
        index, *ends = limit = each.args[1]
        taken = set[str]().union(*map(names_in, (goal, *given, *needed)))
        at = index
        if index.name in taken:
            at = fresh_symbol(index.name, goal, *given, *needed, *map(Symbol, taken))
        goal, *needed = (_at(formula, limit, at) for formula in (goal, *needed))
        given += in_range((at, *ends))
        names = names.under(ForAll(sp.true, (at, *ends)))
    return Claim(goal, given, names, tuple(dict.fromkeys(needed)))


def _asserted(formula: Basic) -> tuple[Basic, ...]:
    """The parts of a connective around a quantifier over reals or vectors, but for a premise."""
    if not (isinstance(formula, sp.And | sp.Or | sp.Implies) and has_space(formula)):
        return ()
    return tuple(formula.args[isinstance(formula, sp.Implies) :])


def _first_quantifier(goal: Basic) -> ForAll | None:
    if isinstance(goal, ForAll):
        return goal
    return next(filter(None, map(_first_quantifier, filter(has_space, _asserted(goal)))), None)


def _at(formula: Basic, limit: sp.Tuple, at: Symbol) -> Basic:
    if isinstance(formula, ForAll) and formula.args[1] == limit:
        return substitute(formula.args[0], {limit[0]: at})
    if not (parts := _asserted(formula)):
        return formula
    premise = formula.args[: len(formula.args) - len(parts)]
    return build(formula.func, *premise, *(_at(part, limit, at) for part in parts))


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
    if has_space(condition):
        return not has_roots(point) and _is_proved(substitute(condition, point), budget)
    if not isinstance(condition, ForAll):
        return truth(condition, point) is True
    return _holds_throughout(condition, point, budget)


def _is_proved(law: Basic, budget: Budget) -> bool:
    """No number of points shows what is said of all reals, so that takes the kernel's word."""
    from ...prove.conclusion import is_theorem

    # Most points that come here break the law, and a long search for its proof would be wasted.
    bounded = budget.at(Effort.NORMAL if budget.effort is Effort.DEEP else Effort.QUICK)
    return not law.has(sp.nan, sp.zoo, sp.I) and is_theorem(Claim(_guarded(law)), bounded)


def _guarded(law: Basic) -> Basic:
    """A condition of definedness, `d <= 0 or 1/d > 0`, has a value wherever one option holds."""
    if isinstance(law, ForAll):
        return ForAll(_guarded(law.args[0]), law.args[1])
    partial, total = sp.sift(operands(sp.Or, law), lambda c: bool(domain_of(c, Names())), True)
    if not (partial and total):
        return law
    return build(sp.Implies, build(sp.And, *map(negation, total)), build(sp.Or, *partial))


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

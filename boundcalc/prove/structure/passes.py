"""Prove a claim about sums, sequences, vectors or expectations, by reducing it to scalar claims.

The hypotheses and the goal are put in a normal form, in which equal atoms are spelt alike. Facts
about the goal's atoms are gathered, the cheapest first, and the scalar prover is asked with each
atom as a variable. Failing that, the methods reduce the goal to others, down to some depth.

Take Σₜ G[t] ≤ F[1], given F[t + 1] ≤ F[t] − G[t] for t in 1..T, F[T + 1] ≥ 0 and T ≥ 1. The sum
speaks of G, so the rule is summed over its range, and telescopes to F[T + 1] + Σ G[t] ≤ F[1]. With
a, b and c for the three atoms, a ≤ b follows from c + a ≤ b and c ≥ 0.

Each fact and method keeps a reason. Only those that the scalar theorem used reach the kernel.
"""

from collections.abc import Callable, Iterable
from functools import partial
from math import inf

import sympy as sp

from ...algebra.reasons import Later, Reason, weakened
from ...algebra.samples import fails_at_a_point
from ...core.budget import Budget, Effort
from ...kernel.rules.connectives import oracle
from ...numeric.exact import truth_at
from ...terms.claims import Claim
from ...terms.nodes import Expect
from ..engine import Offers, Reduction, Search, Task
from .contexts.atoms import atoms, free_names, has_atoms, is_infinite
from .contexts.context import DIRECT, EVIDENT, SIDE
from .contexts.normal_form import normal
from .contexts.to_scalar import by_algebra
from .empty_ranges import by_emptiness
from .explicit.estimation import by_closed_forms, by_estimates
from .explicit.infinite_sums import without_endless_sums
from .gathering.families import families_in, multiplied_out
from .gathering.gathered_facts import Pool
from .gathering.laws import laws_of
from .gathering.matrix_facts import add_pairs
from .hypotheses import for_signs_only, start_of
from .methods import from_facts
from .methods.compound_goals import (
    both_ways,
    by_alternatives,
    by_cases,
    by_indicators,
    is_compound,
    take_apart,
)
from .methods.in_a_basis import in_a_basis
from .methods.induction import by_induction, calls_for_induction, with_invariants
from .methods.strengthening import (
    by_compound_growth,
    by_first_order,
    by_largest_entry,
    by_mean_entry,
    by_potential,
)
from .methods.subtraction import by_subtraction
from .methods.termwise import (
    by_conditioning,
    by_expanding,
    by_swapping,
    term_by_term,
    vector_by_vector,
)
from .structured_goal import StructuredGoal, reduced, settled

_DIRECT_METHODS = (term_by_term, vector_by_vector, by_subtraction, by_cases)
_SEARCHING_METHODS = (
    by_first_order,
    by_conditioning,
    by_expanding,
    by_swapping,
    by_estimates,
    by_induction,
    with_invariants,
)
_STRENGTHENINGS = (by_potential, by_mean_entry, by_largest_entry, by_compound_growth)
# A depth, the effort for scalar claims, and the work that may be done.
Pass = tuple[int, Effort, float]
_SIGN_PASSES = ((SIDE, Effort.QUICK, 15),)
_PASSES: dict[Effort, tuple[Pass, ...]] = {
    Effort.QUICK: ((2, Effort.QUICK, 100),),
    Effort.NORMAL: ((2, Effort.QUICK, 800), (2, Effort.NORMAL, 200), (3, Effort.QUICK, 800)),
    Effort.DEEP: ((3, Effort.NORMAL, 2000), (3, Effort.DEEP, inf)),
}


def prove_structured(claim: Claim, budget: Budget) -> Reason | None:
    return by_emptiness(claim, budget, _in_passes) or _in_passes(claim, budget)


def _in_passes(claim: Claim, budget: Budget) -> Reason | None:
    if (lighter := for_signs_only(claim)) and (proof := _search(lighter, budget, _SIGN_PASSES)):
        return proof
    return _search(claim, budget, _PASSES[budget.effort])


def _search(claim: Claim, budget: Budget, passes: tuple[Pass, ...]) -> Reason | None:
    search = Search(_offers, budget, work_left=inf)
    if not (start := start_of(claim, search)):
        return None
    goal = normal(start.ctx, start.goal)
    for depth, start.ctx.work.effort, search.work_left in passes:
        if proof := start.ctx.prove(goal, depth):
            return Later(partial(start.concluded, proof))
    return None


def _offers(goal: Task, budget: Budget) -> Offers:
    assert isinstance(goal, StructuredGoal)
    ctx, formula, depth = goal.ctx, goal.formula, goal.depth
    if is_compound(formula):
        yield from take_apart(goal)
        return
    if has_atoms(formula) and not free_names(formula) and truth_at(formula, {}):
        yield Reduction(partial(oracle, "evaluation", (), formula), "by evaluation")
    if is_infinite(formula):
        yield from without_endless_sums(goal)
        return
    if ctx.names.matrices and normal(ctx, formula) != formula:  # as a domain condition may be
        yield reduced([goal.as_written(formula, ctx)])
        return
    if isinstance(formula, sp.Or) and ctx.names.matrices:
        plain = next((c for c in formula.args if not has_atoms(c) and ctx.obvious(c)), None)
        yield settled(None if plain is None else lambda: weakened(ctx.established(plain), formula))
    # Each of its attempts takes in more facts than the last.
    by_facts = map(settled, from_facts.attempts(ctx, formula, depth))
    if depth < DIRECT:
        yield settled(from_facts.by_signs(ctx, formula)) if depth == EVIDENT else next(by_facts)
    elif not has_atoms(formula):
        plain = [fact for fact in ctx.facts if not has_atoms(fact)]
        yield settled(by_algebra(ctx, formula, plain, ctx.work.effort))
        yield next(by_facts)
        yield from _each(goal, (by_cases, by_subtraction) if depth > DIRECT else ())
        yield from by_facts
    elif budget.effort == Effort.QUICK or not fails_at_a_point(formula, ctx.facts, ctx.names):
        yield from by_closed_forms(goal)
        # A law about Hessians is mostly needed at one pair of points, and makes a large program.
        if is_taylor := bool(laws_of(ctx) and ctx.names.matrices):
            yield next(by_facts)
        if laws_of(ctx) and _is_geometric(goal):
            yield settled(ctx.remember(("multipliers", formula), partial(_by_multipliers, goal)))
        if ctx.names.matrices:
            yield settled(from_facts.by_norms_of_factors(ctx, formula))
        if not is_taylor:
            yield next(by_facts)
        if from_facts.uses_operations(ctx):
            yield from in_a_basis(goal)
            if ctx.names.matrices:
                yield settled(ctx.remember(("matrices", formula), partial(_by_matrices, goal)))
        if depth > DIRECT:
            yield from _each(goal, _STRENGTHENINGS)
        if early := depth > DIRECT and calls_for_induction(ctx, formula):
            yield from by_induction(goal)
        yield from _each(goal, _DIRECT_METHODS)
        yield next(by_facts)
        later = (m for m in _SEARCHING_METHODS if not (early and m is by_induction))
        yield from _each(goal, later if depth > DIRECT else ())
        yield from _each(goal, (by_indicators, by_alternatives, both_ways))
        yield from by_facts


def _is_geometric(goal: StructuredGoal) -> bool:
    return goal.formula.is_Relational and bool(goal.ctx.names.vectors & free_names(goal.formula))


def _by_multipliers(goal: StructuredGoal) -> Reason | None:
    from .methods.multipliers import by_multipliers  # NumPy and HiGHS are slow to import

    averaged = any(isinstance(atom, sp.Sum | Expect) for atom in atoms(goal.formula))
    return by_multipliers(goal.ctx, goal.formula, _with_averages if averaged else None)


def _by_matrices(goal: StructuredGoal) -> Reason | None:
    from .methods.multipliers import by_multipliers

    def gather(pool: Pool) -> None:
        from_facts.gather_first(pool)
        add_pairs(pool)

    return by_multipliers(goal.ctx, goal.formula, gather)


def _with_averages(pool: Pool) -> None:
    from_facts.gather_first(pool)
    for family in list(families_in(pool)):
        multiplied_out(pool, *family)


def _each(goal: StructuredGoal, methods: Iterable[Callable[[StructuredGoal], Offers]]) -> Offers:
    return (offer for method in methods for offer in method(goal))

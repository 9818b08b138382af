"""Prove a claim about sums, sequences, vectors or expectations, by reducing it to scalar claims.

The hypotheses and the goal are put in a normal form, in which equal atoms are spelt alike. Facts
about the goal's atoms are gathered, the cheapest first, and the scalar prover is asked with each
atom as a variable. Failing that, the methods reduce the goal to others, down to some depth.

Take Σₜ G[t] ≤ F[1], given F[t + 1] ≤ F[t] − G[t] for t in 1..T, F[T + 1] ≥ 0 and T ≥ 1. The sum
speaks of G, so the rule is summed over its range, and telescopes to F[T + 1] + Σ G[t] ≤ F[1]. With
a, b and c for the three atoms, a ≤ b follows from c + a ≤ b and c ≥ 0.

Each fact and method keeps a reason. Only those that the scalar theorem used reach the kernel.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason
from ...core.budget import Budget, Effort
from ...kernel.rules.connectives import deduce, oracle
from ...numeric.exact import truth_at
from ...terms.build import rational_truth
from ...terms.claims import Claim
from ...terms.nodes import size
from .contexts.atoms import free_names, has_atoms, is_infinite
from .contexts.context import DIRECT, EVIDENT, SIDE, Context, Exhausted
from .contexts.normal_form import normal
from .contexts.probes import seems_false
from .contexts.remarks import said
from .contexts.restating import restated
from .contexts.to_scalar import by_algebra
from .empty_ranges import by_emptiness
from .explicit.estimation import by_closed_forms, by_estimates
from .explicit.infinite_sums import without_endless_sums
from .hypotheses import for_signs_only, start_of
from .methods import from_facts
from .methods.compound_goals import (
    both_ways,
    by_alternatives,
    by_cases,
    by_edges,
    by_indicators,
    is_compound,
    take_apart,
)
from .methods.induction import by_induction, calls_for_induction, with_invariants
from .methods.subtraction import by_elimination
from .methods.termwise import (
    by_swapping,
    by_worst_terms,
    term_by_term,
    through_norms,
    vector_by_vector,
)

Method = Callable[[Context, Any, int], Reason | None]

_DIRECT_METHODS = (term_by_term, vector_by_vector, by_cases, through_norms, by_elimination)
_SEARCHING_METHODS = (
    by_edges,
    by_swapping,
    by_estimates,
    by_induction,
    by_worst_terms,
    with_invariants,
)
# A depth, the effort for scalar claims, and how many of those may be made.
Pass = tuple[int, Effort, float]
_SIGN_PASSES = ((SIDE, Effort.QUICK, 10),)
_PASSES: dict[Effort, tuple[Pass, ...]] = {
    Effort.QUICK: ((2, Effort.QUICK, 60),),
    Effort.NORMAL: ((2, Effort.QUICK, 400), (2, Effort.NORMAL, 100), (3, Effort.QUICK, 400)),
    Effort.DEEP: ((3, Effort.NORMAL, 1000), (3, Effort.DEEP, float("inf"))),
}
# The total size of the goals that a quick search may take up.
_QUICK_NODES = 2200


def prove_structured(claim: Claim, budget: Budget) -> Reason | None:
    return by_emptiness(claim, budget, _in_passes) or _in_passes(claim, budget)


def _in_passes(claim: Claim, budget: Budget) -> Reason | None:
    if (lighter := for_signs_only(claim)) and (proof := _search(lighter, budget, _SIGN_PASSES)):
        return proof
    passes = _PASSES[budget.effort]
    if budget.effort < Effort.DEEP and (proof := _search(claim, budget, passes[:2], brief=True)):
        return proof
    return _search(claim, budget, passes)


def _search(
    claim: Claim, budget: Budget, passes: tuple[Pass, ...], brief: bool = False
) -> Reason | None:
    if not (start := start_of(claim, budget, _solve, brief)):
        return None
    ctx, work = start.ctx, start.ctx.work
    if budget.effort is Effort.QUICK:
        work.nodes_left = _QUICK_NODES
    for depth, work.effort, work.claims_left in passes:
        with suppress(Exhausted):
            if proof := ctx.prove(normal(ctx, start.goal), depth):
                return Later(partial(start.concluded, proof))
    return None


def _solve(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    ctx.work.budget.check()
    known: Reason | None = ctx.inherited(("proof", goal))
    if known:
        return known
    proof = ctx.remember(
        ("search", goal, depth, ctx.work.effort if depth >= DIRECT else None),
        lambda: next(filter(None, _attempts(ctx, goal, depth)), None),
    )
    if not proof:
        return None
    reason = Later(lambda: ctx.closed(restated(ctx, proof(), goal)))
    return ctx.remember(("proof", goal), lambda: reason)


def _attempts(ctx: Context, goal: Boolean, depth: int) -> Iterator[Reason | None]:
    ctx.work.nodes_left -= size(goal)
    if ctx.work.nodes_left < 0:
        raise Exhausted
    if rational_truth(goal):
        yield partial(deduce, goal, ())
    if is_compound(goal):
        yield take_apart(ctx, goal, depth)
        return
    if has_atoms(goal) and not free_names(goal) and truth_at(goal, {}):
        yield lambda: said(oracle("evaluation", (), goal), "by evaluation")
    if is_infinite(goal):
        yield without_endless_sums(ctx, goal, depth)
        return
    if depth == EVIDENT:
        yield from_facts.by_signs(ctx, goal)
        return
    staged = from_facts.attempts(ctx, goal, depth, everything=depth > DIRECT)
    if depth < DIRECT:
        yield next(staged)
    elif not has_atoms(goal):
        plain = [fact for fact in ctx.facts if not has_atoms(fact)]
        yield by_algebra(ctx, goal, plain, ctx.work.effort)
        yield next(staged)
        yield from _each((by_cases, by_elimination) if depth > DIRECT else (), ctx, goal, depth)
        yield from staged
    elif ctx.work.budget.effort == Effort.QUICK or ctx.work.meanings or not seems_false(ctx, goal):
        yield by_closed_forms(ctx, goal, depth)
        yield next(staged)
        if depth > DIRECT and calls_for_induction(ctx, goal):
            yield from _each((by_edges, by_induction), ctx, goal, depth)
        yield from _each(_DIRECT_METHODS, ctx, goal, depth)
        yield next(staged)
        yield from _each(_SEARCHING_METHODS if depth > DIRECT else (), ctx, goal, depth)
        yield from _each((by_indicators, by_alternatives, both_ways), ctx, goal, depth)
        yield from staged


def _each(
    methods: Iterable[Method], ctx: Context, goal: Boolean, depth: int
) -> Iterator[Reason | None]:
    return (method(ctx, goal, depth) for method in methods)

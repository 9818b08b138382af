"""Prove an inequality as a sum of multiples of facts and of squares, for all its parameters.

Take ‖x − ηg − z‖² ≤ (1 − ημ)‖x − z‖², where g is the gradient at x of a smooth and strongly convex
f, and z its minimiser. Both sides are linear in the inner products, and each fact is linear in
those and in f(x) and f(z). A linear program finds which facts add up to the goal, and with which
multiples, here 2η and η(1 − ηL)/L among them. The scalar prover shows their signs. Where one
changes its sign, each side is proved by itself.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using, weakened
from ....kernel.sequents import Sequent
from ....terms.build import relation
from ....terms.function_classes import convex_region
from ....terms.logic import negation
from ....terms.nodes import dot, is_entry, norm
from ...matching import instance_at, matches
from ...wording import said, unsaid
from ..contexts.atoms import (
    COMPARISONS,
    atoms,
    collect,
    conjuncts,
    gap,
    has_atoms,
    nested_atoms,
    unique,
)
from ..contexts.context import DIRECT, Context
from ..contexts.linear_forms import sides_of
from ..contexts.normal_form import by_rewriting, normal
from ..contexts.restating import added, in_cases, restated
from ..contexts.to_scalar import derived
from ..gathering import curvature
from ..gathering.gathered_facts import Pool
from ..gathering.gram import Basis, solved_basis
from ..gathering.instances import Reach, instantiate_rules, recall
from ..gathering.laws import Derived, from_square, is_met, laws_of, linear_consequences, squared
from ..gathering.optimality import first_order_conditions
from ..gathering.parametric_program import Multipliers, ParametricProgram

_MOST_SPLITS = 3
_MOST_INSTANCES = 36
_MOST_POINTS = 7
Gather = Callable[[Pool], object]


def by_multipliers(ctx: Context, goal: Boolean, gather: Gather | None = None) -> Reason | None:
    """`gather` adds the facts about sums and expectations, if the goal has any."""
    prove = partial(_prove, ctx, gather=gather or _hypotheses, splits=_MOST_SPLITS)
    if isinstance(goal, sp.Eq) and isinstance(goal.lhs, norm) and goal.rhs == 0:
        parts = [relation(goal.lhs**2, "<=", 0)]
    elif isinstance(goal, sp.Eq):
        parts = [relation(goal.lhs, sign, goal.rhs) for sign in ("<=", ">=")]
    elif not isinstance(goal, sp.Le | sp.Ge):
        return None
    elif (square := squared(ctx, goal, "gts")) is None:
        return prove(goal)
    else:
        by_square = prove(square)
        return by_square and (lambda: from_square(ctx, goal, by_square()))
    proofs = []
    for part in parts:
        if not (proof := prove(part)):
            return None
        proofs.append(proof)
    return lambda: derived(ctx, goal, *(proof() for proof in proofs))


def _hypotheses(pool: Pool) -> None:
    for reach in (Reach.NONE, Reach.NEAR, Reach.NONE):
        recall(pool)
        instantiate_rules(pool, reach)
    recall(pool)


def _prove(ctx: Context, goal: Boolean, gather: Gather, splits: int) -> Reason | None:
    gather(pool := Pool(ctx, goal))
    # The multipliers may turn on the signs of entries, such as that of a step size.
    numbers = {f: why for f, why in pool.facts.items() if _is_about_entries(ctx, f)}
    pool.ctx = pool.ctx.knowing(numbers) if numbers else pool.ctx
    ctx, functions = pool.ctx, curvature.curved_functions(pool.ctx, pool.terms)
    if any(len(curved.points) > _MOST_POINTS for curved in functions):
        return None
    basis, facts = _facts(pool, functions)
    drifts = [
        curved.drift(parabola.curvature, *pair)
        for curved in functions
        for parabola in curved.parabolas
        for pair in combinations(curved.points, 2)
    ]
    outcome = ParametricProgram(ctx, gap(goal), basis, list(facts)).solve(drifts)
    if isinstance(outcome, Multipliers):
        found = _from_multipliers(ctx, goal, basis, facts, outcome)
        return found and (lambda: pool.concluded(found()))
    conditions = (c for curved in functions for c in curvature.undecided(curved))
    condition = next(conditions, None) if outcome is None else outcome
    if not splits or condition is None:
        return None
    cases: list[Reason] = []
    for inner in (ctx.assuming(negation(condition)), ctx.assuming(condition)):
        if not (proof := _prove(inner, goal, gather, splits - 1) or inner.prove(sp.false, DIRECT)):
            return None
        cases.insert(0, partial(_in_case, inner, proof, goal))
    return lambda: pool.concluded(
        said(in_cases(ctx, condition, *(case() for case in cases)), "by cases")
    )


def _is_about_entries(ctx: Context, fact: Boolean) -> bool:
    numbers = (is_entry(atom) and not ctx.names.is_vector(atom) for atom in atoms(fact))
    return has_atoms(fact) and fact not in ctx.facts and all(numbers)


def _in_case(ctx: Context, proof: Reason, goal: Boolean) -> Sequent:
    return said(ctx.closed(weakened(proof(), goal)), "holds if {}", ctx.facts[-1])


def _facts(pool: Pool, functions: list[curvature.Curved]) -> tuple[Basis, dict[Boolean, Reason]]:
    """The equations between vectors go into the basis, and the rest are left as they stand."""
    ctx, found = pool.ctx, list[Derived]()
    equations = [each for curved in functions for each in curvature.equations(curved)]
    for fact, why in (*equations, *first_order_conditions(ctx, list(pool.terms))):
        if isinstance(fact, sp.Eq):
            pool.add(normal(ctx, fact), why)
        else:
            found.append((fact, why))
    found += _instances(pool)
    found = [each for fact in found for each in linear_consequences(ctx, *fact)]
    found += (each for curved in functions for each in curvature.inequalities(curved))
    terms = (term for fact, _ in found for term in nested_atoms(fact))
    pool.terms.update(dict.fromkeys(term for term in terms if isinstance(term, AppliedUndef)))
    basis = solved_basis(pool)
    given = (fact for fact in pool.facts.items() if isinstance(fact[0], COMPARISONS))
    return basis, dict([*(each for f in given for each in linear_consequences(ctx, *f)), *found])


def _instances(pool: Pool) -> Iterator[Derived]:
    """Of the hypotheses that are no parabolas, at the points that occur."""
    ctx = pool.ctx
    for law, reason in laws_of(ctx).items():
        if curvature.is_parabolic(law, ctx.names) or convex_region(law):
            continue
        found = matches(law, pool.terms, ctx.names) or matches(
            law, pool.terms, ctx.names, _vectors(pool)
        )
        for values, _ in islice((m for m in found if m.new <= found[0].new), _MOST_INSTANCES):
            if not (instance := instance_at(law, values, reason, ctx.names, partial(is_met, ctx))):
                continue
            for part in conjuncts(instance.fact):
                if isinstance(part, COMPARISONS) and not _is_idle(part) and ctx.defined(part):
                    yield part, partial(_part_of, instance.explained, part)


def _vectors(pool: Pool) -> tuple[Expr, ...]:
    terms = (term.args for term in pool.terms)
    return unique(v for args in terms for v in args if pool.ctx.names.is_vector(v) and v.is_Symbol)


def _is_idle(fact: Boolean) -> bool:
    return bool(gap(fact) == 0 or fact.has(norm(0)))


def _part_of(reason: Reason, part: Boolean) -> Sequent:
    return weakened(reason(), part)


def _from_multipliers(
    ctx: Context, goal: Boolean, basis: Basis, facts: dict[Boolean, Reason], answer: Multipliers
) -> Reason | None:
    needs = [relation(c, ">=", 0) for c in answer.signed if not c.is_Rational]
    proofs = {}
    for need in (*needs, *(relation(c, "=", 0) for c in answer.left.values())):
        if not (ctx.defined(need) and (proof := ctx.prove(need, DIRECT))):
            return None
        proofs[need] = proof

    def reason() -> Sequent:
        sides = {need: unsaid(restated(ctx, why(), need)) for need, why in proofs.items()}
        multiples = [(-key, sides[relation(c, "=", 0)]) for key, c in answer.left.items()]
        for (amount, fact), c in answer.found.items():
            if fact is not None:
                factor = c if amount == gap(fact) else -c
                line = said(facts[fact](), "Subtract {} times {}", factor, fact)
                multiples.append((factor, line))
            elif square := sides_of(amount):
                multiples.append((c, curvature.square(ctx, square[0])))
            else:
                multiples.append((c, ctx.established(relation(amount, ">=", 0))))
        rest = gap(goal) - sp.Add(*(c * gap(each.formula) for c, each in multiples))
        theorem = added(ctx, goal, *multiples, *_cancelling(ctx, basis, rest))
        left = sp.Add(*(c * amount for (amount, fact), c in answer.found.items() if fact is None))
        words = "since the difference of its sides comes to {}"
        return said(ctx.closed(using(theorem, *sides.values())), words, left)

    return reason


def _cancelling(ctx: Context, basis: Basis, rest: Expr) -> list[tuple[int, Sequent]]:
    """That the rest is 0, if that takes the equations between the vectors."""
    sides = (side for term in atoms(rest) if isinstance(term, norm | dot) for side in term.args)
    single = unique(v for side in sides for v in collect(side, ctx.names.is_vector))
    if all(basis.coordinates(v) == {v: 1} for v in single):
        return []
    # An equation for each vector keeps the others out of its arguments.
    equations = (basis.expansion(v)() for v in single)
    return [(-1, by_rewriting(ctx, rest, sp.S.Zero, *equations))]

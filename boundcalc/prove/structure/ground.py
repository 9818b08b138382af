"""Prove a goal without quantifiers from facts about its atoms, the cheaper facts first."""

from collections.abc import Iterator
from typing import Any

from ...algebra.signs import Signs
from ...core.budget import Effort
from ...terms.evidence import Proof
from . import atom_facts, gram
from .context import DIRECT, Context
from .explicit.estimation import add_closed_forms, add_integral_bounds
from .explicit.running_sums import add_running_sum_bounds
from .instances import Reach, congruence, instantiate, recall
from .pool import Pool
from .quadratic import by_completing_squares
from .ranges import relate_ranges
from .summation import sum_rules, take_expectations
from .terms import COMPARISONS, Terms, atoms, collect, free, gap, has_atoms, unsquared_in


def by_signs(ctx: Context, goal: Any) -> Proof | None:
    """By the signs of the terms, under those facts that speak of few atoms."""
    pool = Pool(ctx, goal, most_atoms=max(2, len(atoms(goal))))
    atom_facts.extrema(pool)
    _close(pool, everything=False)
    small = [f for f in pool.facts if has_atoms(f)]
    if not any(atom in atoms(goal) for fact in small for atom in atoms(fact)):
        return None
    near = frozenset().union(*map(free, (goal, *small)))
    plain = [fact for fact in pool.ctx.facts if not has_atoms(fact) and free(fact) & near]
    holds = goal in small
    if not holds:
        (abstract, *given), names = pool.ctx.abstracted((goal, *plain, *small))
        holds = Signs(given, names).holds(abstract)
    return Proof("{} by the signs of its terms.", (goal,)) if holds else None


def attempts(ctx: Context, goal: Any, depth: int, everything: bool) -> Iterator[Proof | None]:
    """One attempt for each ever larger pool of facts."""
    pool, sizes = Pool(ctx, goal), set()
    for stage, basis in enumerate(_enlarge(pool, depth, everything)):
        proof, vector = None, gram.vanishing(ctx, goal)
        if basis and vector is not None:
            proof = _cancels(ctx, goal, basis.coordinates(vector))
        elif basis and depth >= DIRECT:
            proof = by_completing_squares(ctx, goal, basis)
        # Equations between vectors seldom come from inequalities, so these wait for the last stage.
        if not proof and (vector is None or stage == 2) and len(pool.facts) not in sizes:
            proof = _conclude(pool, depth)
        sizes.add(len(pool.facts))
        yield proof


def by_facts(ctx: Context, goal: Any) -> Proof | None:
    """The first attempt alone."""
    return next(attempts(ctx, goal, DIRECT, everything=False))


def first_facts(ctx: Context, goal: Any, everything: bool) -> list[Any]:
    """The hypotheses that bear on a goal, and their instances."""
    pool = Pool(ctx, goal)
    recall(pool, everything)
    instantiate(pool, Reach.LINKS)
    _close(pool, everything)
    facts = (fact for fact in pool.facts if isinstance(fact, COMPARISONS) and has_atoms(fact))
    return [f for f in facts if len(collect(gap(f), has_atoms)) > 1]


def _cancels(ctx: Context, goal: Any, coordinates: Terms) -> Proof | None:
    if all(ctx.shows(coefficient, "=", 0) for coefficient in coordinates.values()):
        return Proof("{}: the vectors cancel, given the equations between them.", (goal,))
    return None


def _close(pool: Pool, everything: bool, thorough: bool = False) -> None:
    """Add what any new atom needs."""
    recall(pool, everything)
    instantiate(pool)
    atom_facts.signs(pool, thorough)


def _enlarge(pool: Pool, depth: int, everything: bool) -> Iterator[gram.Basis | None]:
    recall(pool, everything)
    atom_facts.extrema(pool)
    instantiate(pool)
    instantiate(pool, Reach.NEAR)
    _close(pool, everything)
    if depth >= DIRECT:
        atom_facts.extrema(pool)
        sum_rules(pool)
        take_expectations(pool)
        add_closed_forms(pool)
    relate_ranges(pool)
    _close(pool, everything)
    basis = gram.expand_products(pool)
    atom_facts.signs(pool)
    yield basis
    if depth < DIRECT:
        return
    atom_facts.triangles(pool)
    atom_facts.logarithms(pool)
    add_integral_bounds(pool)
    add_running_sum_bounds(pool)
    atom_facts.single_terms(pool)
    sum_rules(pool)
    for family in list(atom_facts.families(pool)):
        atom_facts.equal_terms(pool, *family)
        atom_facts.cauchy_schwarz(pool, *family)
        atom_facts.jensen(pool, *family)
        atom_facts.chords(pool, *family)
        atom_facts.weights(pool, *family)
        atom_facts.multiplied_out(pool, *family)
    add_closed_forms(pool)
    bare = unsquared_in((pool.goal, *pool.facts))
    gram.triangles(pool, basis, bare)
    gram.cauchy_schwarz(pool, basis, bare)
    _close(pool, everything, thorough=pool.ctx.work.budget.effort > Effort.QUICK)
    yield None
    if pool.ctx.work.budget.effort == Effort.QUICK:
        return
    instantiate(pool, Reach.ALL)
    _close(pool, everything=True)
    congruence(pool)
    gram.minors(pool, gram.expand_products(pool))
    atom_facts.signs(pool)
    yield None


def _conclude(pool: Pool, depth: int) -> Proof | None:
    ctx = pool.ctx
    effort = ctx.work.effort if depth >= DIRECT else Effort.QUICK
    facts = dict.fromkeys((*pool.facts, *(f for f in ctx.facts if not has_atoms(f))))
    proof = ctx.scalar(pool.goal, facts, effort)
    if proof is None or not (lines := pool.outline()):
        return proof
    return Proof("{} follows from these facts.", (pool.goal,), (*lines, proof))

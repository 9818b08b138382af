"""Prove a goal without quantifiers from facts about its atoms, the cheaper facts first."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....core.budget import Effort
from ....kernel.rules.connectives import assume
from ....kernel.sequents import Sequent
from ....terms.build import relation
from ....terms.linear_algebra import has_operations, opnorm
from ....terms.nodes import Expect, Indicator, MaxOver, free
from ...wording import listed, said
from ..contexts.atoms import COMPARISONS, atoms, collect, gap, has_atoms, unsquared_in
from ..contexts.context import DIRECT, Context
from ..contexts.normal_form import by_rewriting
from ..contexts.restating import equation
from ..contexts.to_scalar import by_algebra, by_signs_of
from ..explicit.estimation import add_closed_forms, add_integral_bounds
from ..explicit.running_sums import add_running_sum_bounds
from ..gathering import atom_facts, families, gram
from ..gathering.averaged_bounds import bounded_sides, conditional_jensen, extreme_terms, tangents
from ..gathering.citing_laws import cite
from ..gathering.classical_bounds import add_classical_bounds, add_subsets
from ..gathering.gathered_facts import Pool
from ..gathering.instances import Reach, congruence, instantiate, recall
from ..gathering.laws import laws_of
from ..gathering.matrix_facts import add_matrix_facts, add_pairs
from ..gathering.norm_facts import add_norm_facts
from ..gathering.perturbations import add_perturbations
from ..gathering.probabilities import add_probabilities, states_distributions
from ..gathering.quadratic import by_completing_squares
from ..gathering.subranges import relate_ranges
from ..gathering.summation import rules_from_laws, sum_rules, take_expectations
from ..gathering.triangles import add_triangles


def by_signs(ctx: Context, goal: Boolean) -> Reason | None:
    """By the signs of the terms, under those facts that speak of few atoms."""
    pool = Pool(ctx, goal, most_atoms=max(2, len(atoms(goal))))
    atom_facts.extrema(pool)
    _close(pool, everything=False)
    small = [f for f in pool.facts if has_atoms(f)]
    if not any(atom in atoms(goal) for fact in small for atom in atoms(fact)):
        return None
    near = frozenset().union(*map(free, (goal, *small)))
    plain = [fact for fact in pool.ctx.facts if not has_atoms(fact) and free(fact) & near]
    reason = partial(assume, goal) if goal in small else by_signs_of(pool.ctx, goal, plain + small)
    return reason and (lambda: said(pool.concluded(reason()), "by the signs of its terms"))


def by_norms_of_factors(ctx: Context, goal: Boolean) -> Reason | None:
    """Apart from the facts about vectors, which are many and of no use to it."""
    recall(pool := Pool(ctx, goal))
    known = len(pool.facts)
    add_perturbations(pool)
    if len(pool.facts) == known:
        return None
    for size in [atom for atom in pool.atoms if atom.func == opnorm]:
        cite(pool, "nonnegative_norm", size)
    _close(pool, everything=False)
    proof = _conclude(pool, DIRECT)
    return proof and partial(_concluded, pool, proof)


def attempts(ctx: Context, goal: Boolean, depth: int) -> Iterator[Reason | None]:
    """One attempt for each ever larger pool of facts."""
    pool, sizes = Pool(ctx, goal), set()
    for stage, basis in enumerate(_enlarge(pool, depth, everything=depth > DIRECT)):
        proof, vector = None, gram.vanishing(ctx, goal)
        if basis and vector is not None:
            proof = _cancels(pool, basis, vector)
        elif basis and depth >= DIRECT:
            proof = by_completing_squares(ctx, goal, basis)
        # Equations between vectors seldom come from inequalities, so these wait for the last stage.
        if not proof and (vector is None or stage == 2) and len(pool.facts) not in sizes:
            proof = _conclude(pool, depth)
        sizes.add(len(pool.facts))
        yield proof and partial(_concluded, pool, proof)


def _concluded(pool: Pool, reason: Reason) -> Sequent:
    return pool.concluded(reason())


def first_facts(ctx: Context, goal: Boolean, everything: bool) -> dict[Boolean, Reason]:
    """The hypotheses that bear on a goal, their instances, and the triangle inequality."""
    pool = Pool(ctx, goal)
    recall(pool, everything)
    instantiate(pool, Reach.LINKS)
    add_triangles(pool)
    _close(pool, everything)
    facts = (fact for fact in pool.facts if isinstance(fact, COMPARISONS) and has_atoms(fact))
    return {
        f: pool.facts[f] for f in facts if _is_centring(f) or len(collect(gap(f), has_atoms)) > 1
    }


def _is_centring(fact: Boolean) -> bool:
    return isinstance(fact, sp.Eq) and isinstance(fact.lhs, Expect) and len(fact.lhs.args) == 1


def _cancels(pool: Pool, basis: gram.Basis, vector: Expr) -> Reason | None:
    ctx, coordinates = pool.ctx, basis.coordinates(vector)
    if not all(ctx.shows(coefficient, "=", 0) for coefficient in coordinates.values()):
        return None

    def reason() -> Sequent:
        zeros = (
            by_rewriting(ctx, sp.Mul(c, v, evaluate=False), sp.S.Zero, assume(relation(c, "=", 0)))
            for v, c in coordinates.items()
        )
        zero = equation(ctx, vector, sp.S.Zero, basis.expansion(vector)(), *zeros)
        return said(gram.from_zero(ctx, zero, pool.goal), ": the vectors cancel")

    return reason


def _close(pool: Pool, everything: bool, thorough: bool = False) -> None:
    """Add what any new atom needs."""
    recall(pool, everything)
    instantiate(pool)
    atom_facts.signs(pool, thorough)


def gather_first(pool: Pool, depth: int = DIRECT, everything: bool = False) -> None:
    """The hypotheses and their instances; summed, and in expectation."""
    recall(pool, everything)
    atom_facts.extrema(pool)
    instantiate(pool)
    instantiate(pool, Reach.NEAR)
    _close(pool, everything)
    if uses_operations(pool.ctx):
        if pool.ctx.names.matrices:
            add_matrix_facts(pool)
        add_norm_facts(pool)
        _close(pool, everything)
    if depth >= DIRECT:
        atom_facts.extrema(pool)
        rules_from_laws(pool)
        sum_rules(pool)
        take_expectations(pool)
        if laws_of(pool.ctx) or not _has_conditional_events(pool):
            _gather_probabilities(pool, everything)
        add_closed_forms(pool)
    relate_ranges(pool)
    _close(pool, everything)


def _has_conditional_events(pool: Pool) -> bool:
    """Steps about these mostly need only linearity, and their tails are slow to bound."""
    return any(mean.args[1:] and mean.has(Indicator) for mean in pool.of_kind(Expect))


def _gather_probabilities(pool: Pool, everything: bool) -> None:
    wanted = any(map(_is_unusual, pool.of_kind(Expect))) or states_distributions(pool.ctx)
    if wanted and pool.first("probabilities"):
        add_probabilities(pool)
        _close(pool, everything)
        add_probabilities(pool)
        sum_rules(pool)


def uses_operations(ctx: Context) -> bool:
    return ctx.work.once(
        "operations", lambda: any(map(has_operations, (*ctx.work.written, *ctx.given)))
    )


def _is_unusual(mean: Expr) -> bool:
    return isinstance(mean.args[0], Indicator | MaxOver) or mean.args[0].has(sp.Sum, sp.Product)


def _enlarge(pool: Pool, depth: int, everything: bool) -> Iterator[gram.Basis | None]:
    gather_first(pool, depth, everything)
    basis = gram.expand_products(pool)
    atom_facts.signs(pool)
    yield basis
    if depth < DIRECT:
        return
    if pool.ctx.names.matrices:
        add_pairs(pool)
        basis = gram.expand_products(pool)
    add_triangles(pool)
    atom_facts.logarithms(pool)
    atom_facts.small_products(pool)
    add_integral_bounds(pool)
    add_running_sum_bounds(pool)
    atom_facts.single_terms(pool)
    add_subsets(pool)
    sum_rules(pool)
    bounded_sides(pool)
    known = len(pool.atoms)
    for family in list(families.families_in(pool)):
        families.equal_terms(pool, *family)
        families.cauchy_schwarz(pool, *family)
        families.jensen(pool, *family)
        families.chords(pool, *family)
        families.weights(pool, *family)
        add_classical_bounds(pool, *family)
        tangents(pool, *family)
        extreme_terms(pool, *family)
        conditional_jensen(pool, *family)
        families.multiplied_out(pool, *family)
    if any(isinstance(mean.args[0], sp.Abs) for mean in pool.of_kind(Expect)):
        for family in list(families.families_in(pool)):  # a variance is multiplied out by now
            families.cauchy_schwarz(pool, *family)
    if any(mean.args[0].has(Expect) for mean in pool.of_kind(Expect)):
        take_expectations(pool)
    add_closed_forms(pool)
    if any(isinstance(atom, sp.Sum) for atom in list(pool.atoms)[known:]):
        add_integral_bounds(pool)
    bare = unsquared_in((pool.goal, *pool.facts))
    gram.triangles(pool, basis, bare)
    gram.cauchy_schwarz(pool, basis, bare)
    _close(pool, everything, thorough=pool.ctx.work.budget.effort > Effort.QUICK)
    yield None
    if pool.ctx.work.budget.effort == Effort.QUICK:
        return
    instantiate(pool, Reach.ALL)
    _gather_probabilities(pool, everything)
    _close(pool, everything=True)
    congruence(pool)
    gram.minors(pool, gram.expand_products(pool))
    atom_facts.signs(pool)
    yield None


def _conclude(pool: Pool, depth: int) -> Reason | None:
    ctx = pool.ctx
    effort = ctx.work.effort if depth >= DIRECT else Effort.QUICK
    facts = dict.fromkeys((*pool.facts, *(f for f in ctx.facts if not has_atoms(f))))
    if not (proof := by_algebra(ctx, pool.goal, facts, effort)):
        return None

    def reason() -> Sequent:
        theorem = proof()
        if pool.worded & theorem.hypotheses:
            return said(pool.concluded(theorem), "follows from these facts")
        used = [fact for fact in facts if fact in theorem.hypotheses and has_atoms(fact)]
        words = f"follows from {listed(used, '; ')}" if used else "by algebra"
        return said(theorem, "is known" if used == [pool.goal] else words, *used)

    return reason

"""Write a goal as sums over coordinates: along the axes, or along one matrix's eigenvectors.

With eigenvalues λᵢ between μ and L, ‖I − ηH‖ is the largest |1 − ηλᵢ|, and ⟨x, H⁻¹x⟩ is Σ xᵢ²/λᵢ.
"""

from functools import partial

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ....kernel.sequents import Sequent
from ....terms import linear_algebra as la
from ....terms.cited.matrix_algebra import MatrixAlgebra
from ....terms.nodes import dot, norm, subterms
from ...engine import Offers
from ..contexts.atoms import COMPARISONS, atoms, unique, unsquared_in
from ..contexts.context import Context
from ..contexts.matrix_forms import cited, evidence_for, size_of
from ..contexts.normal_form import normal
from ..contexts.restating import Rewriting, restated
from ..gathering.citing_laws import law_at
from ..gathering.laws import from_square, squared
from ..structured_goal import StructuredGoal, reduced

_MEASURES = (norm, dot, la.pnorm, la.maxnorm, la.least, la.greatest, la.opnorm, la.det)


def _only_matrix(ctx: Context, formula: Basic) -> Expr | None:
    named = (part for part in subterms(formula) if isinstance(part, Symbol | AppliedUndef))
    own = (m for m in named if m.name in ctx.names.matrices and not m.name.startswith(la.PREFIX))
    if len(found := unique(own)) != 1 or formula.has(la.outer):
        return None
    return (
        found[0]
        if MatrixAlgebra(ctx.names, evidence_for(ctx, *found)).is_symmetric(*found)
        else None
    )


def in_a_basis(goal: StructuredGoal) -> Offers:
    ctx, formula, size = goal.ctx, goal.formula, size_of(goal.ctx)
    if size is None or "basis" in goal.inside or not isinstance(formula, (*COMPARISONS, sp.Ne)):
        return
    if (square := squared(ctx, formula, "gts")) is not None and not formula.has(*la.NORMS):
        part = goal.as_written(square, ctx)
        yield reduced([part], "on squaring", by=partial(from_square, ctx, formula))
        return
    if (matrix := _only_matrix(ctx, formula)) is not None:
        law, rest = "along_eigenvectors", (size, matrix, *evidence_for(ctx, matrix))
        bounds = law_at(ctx, "spectrum", *rest)
        reason = partial(_in_normal_form, ctx, "spectrum", rest, rule := normal(ctx, bounds))
        inner = ctx.knowing({rule: reason}, surely=True)
    elif formula.has(la.coordinate, la.pnorm, la.maxnorm):
        law, rest, inner = "along_axes", (size,), ctx
    else:
        return
    found = {}
    for atom in unique(
        a
        for f in (formula, *ctx.facts)
        for a in atoms(f)
        if f.is_Relational and a.func in _MEASURES
    ):
        is_square = isinstance(atom, norm) and not unsquared_in([formula, *ctx.facts]) & {atom}
        term = atom**2 if is_square and formula.has(atom**2) else atom
        is_bound = atom.args[0] == matrix and atom.func in (la.least, la.greatest)
        is_bound &= any(fact.has(atom) for fact in ctx.facts) or not formula.has(atom)
        if not is_bound and (fact := law_at(inner, law, term, *rest)) is not None:
            found[fact] = partial(cited, inner, law, term, *rest)
    step = Rewriting(inner, found)
    changed = [fact for fact in ctx.facts if step.of(fact) != fact]
    hypotheses = {normal(inner, step.of(h)): partial(_rewritten, step, h) for h in changed}
    if step.of(formula) != formula:
        part = goal.rewritten(Rewriting(inner.knowing(hypotheses), found), "basis")
        yield reduced([part], "in coordinates" if matrix is None else "along the eigenvectors")


def _in_normal_form(ctx: Context, law: str, terms: tuple[Basic, ...], fact: Basic) -> Sequent:
    return restated(ctx, cited(ctx, law, *terms), fact)


def _rewritten(step: Rewriting, fact: Basic) -> Sequent:
    theorem = step.forth(step.ctx.established(fact))
    return restated(step.ctx, theorem, normal(step.ctx, theorem.formula))

"""The step of the normal form that multiplies matrices out."""

from functools import partial

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.rules.citations import cite_law
from ....kernel.rules.connectives import oracle, surely
from ....kernel.sequents import Sequent
from ....terms.cited.law_table import LAWS, DoesNotApply
from ....terms.cited.matrix_algebra import MatrixAlgebra, shows_symmetry
from ....terms.linear_algebra import dimension, is_operation
from ....terms.nodes import subterms
from .atoms import unique
from .context import Context
from .measurability import said_of


def cited(ctx: Context, name: str, *terms: Basic) -> Sequent:
    """A law of the table. Any hypothesis among its terms is supplied with it."""
    theorem = cite_law(oracle(LAWS[name].subject, (), sp.true), name, terms, ctx.names)
    reasons = evidence_for(ctx, *terms) if ctx.names.matrices else {}
    used = (ctx.surely.closed(why()) for fact, why in reasons.items() if fact in terms)
    return using(theorem, *(surely(each, ctx.names.random) for each in used))


def evidence_for(ctx: Context, *terms: Basic) -> dict[Boolean, Reason]:
    """The hypotheses that make some matrix in the terms symmetric."""
    named = (
        part for term in terms for part in subterms(term) if isinstance(part, Symbol | AppliedUndef)
    )
    matrices = unique(m for m in named if m.name in ctx.names.matrices and not is_operation(m))
    found = (ctx.remember(("evidence", m), partial(_evidence, ctx, m), {}) for m in matrices)
    return {fact: why for each in found for fact, why in each.items()}


def _evidence(ctx: Context, matrix: Expr) -> dict[Boolean, Reason]:
    said = said_of(ctx.surely, matrix, sp.Rel)
    return {fact: why for fact, why in said if shows_symmetry(fact) and fact.has(matrix)}


def size_of(ctx: Context) -> Boolean | None:
    """The hypothesis that names the dimension."""
    sizes = (h for h in ctx.given if isinstance(h, sp.Eq) and h.lhs.func == dimension)
    return next(sizes, None)


def multiplied_matrices(ctx: Context, node: Expr) -> tuple[Expr, Reason] | None:
    try:
        value = MatrixAlgebra(ctx.names).expanded(node)
        evidence = evidence_for(ctx, node) if value == node else {}
        if evidence:
            value = MatrixAlgebra(ctx.names, evidence).expanded(node)
    except DoesNotApply:
        return None
    return None if value == node else (value, partial(cited, ctx, "expansion", node, *evidence))

"""A quadratic form in vectors is non-negative if its matrix is positive semidefinite."""

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.rules.vectors import Matrix, principal_minors, semidefinite
from ....kernel.sequents import Sequent
from ....terms.build import relation
from ....terms.nodes import dot, norm
from ...wording import listed, said, unsaid
from ..contexts.atoms import INEQUALITIES, atoms, collect, combine, gap, has_atoms, like, unique
from ..contexts.context import DIRECT, Context
from ..contexts.linear_forms import sides_of
from ..contexts.lowest_terms import tidy
from ..contexts.restating import added, restated
from .gram import Basis

_LARGEST_FOR_MINORS = 4
# A quadratic form: its vectors and its matrix.
_Form = tuple[tuple[Expr, ...], Matrix]


def by_completing_squares(ctx: Context, goal: Boolean, basis: Basis) -> Reason | None:
    if not isinstance(goal, INEQUALITIES):
        return None
    terms = collect(gap(goal), lambda node: any(isinstance(a, norm | dot) for a in atoms(node)))
    constant = terms.pop(sp.S.One, sp.S.Zero)
    if has_atoms(constant) and not ctx.evident(constant, ">=", 0):
        return None
    pairs = {monomial: sides_of(monomial) for monomial in terms}
    if not terms or None in pairs.values():
        return None
    entries: dict[tuple[Expr, Expr], Expr] = {}
    for monomial, sides in pairs.items():
        left, right = map(basis.coordinates, sides or ())
        # SymPy squares a case distinction branch by branch, which the kernel would not follow.
        if sp.Tuple(*left.values(), *right.values()).has(sp.Piecewise):
            return None
        for u, a in left.items():
            for v, b in right.items():
                for place in ((u, v), (v, u)):
                    entries[place] = entries.get(place, 0) + terms[monomial] * a * b / 2
    if all(u == v for u, v in entries):
        return None
    vectors = unique(u for u, _ in entries)
    matrix = tuple(tuple(tidy(entries.get((u, v), sp.S.Zero)) for v in vectors) for u in vectors)
    if (forms := _squares(ctx, vectors, matrix)) is None:
        return None
    minors = [relation(minor, ">=", 0) for minor in principal_minors(forms[-1][1])]
    proofs = {}
    for needed in unique((like(goal, constant), *minors)):
        plain = relation(tidy(needed.lhs), ">=", 0) if needed in minors else needed
        if not (proof := ctx.prove(plain, DIRECT)):
            return None
        proofs[needed] = proof
    value = sp.Add(*(c * dot(*pair) for pair, c in entries.items()))
    expansion = basis.identity(combine(terms), value)

    def reason() -> Sequent:
        rest, *signs = (restated(ctx, why(), needed) for needed, why in proofs.items())
        squares = (using(semidefinite(*form, ctx.names), *signs) for form in forms if form[0])
        theorem = added(
            ctx,
            goal,
            rest if rest.formula.free_symbols else unsaid(rest),
            (-1, expansion()),
            *squares,
        )
        words = f": the quadratic form in {listed(vectors)} is positive semidefinite"
        return said(theorem, words, *vectors)

    return reason


def _squares(ctx: Context, vectors: tuple[Expr, ...], matrix: Matrix) -> list[_Form] | None:
    """Squares with positive weights, and last the rest of the form, whose minors decide."""
    live = [n for n, row in enumerate(matrix) if any(entry != 0 for entry in row)]
    for n in live:
        pivot, row = matrix[n][n], matrix[n]
        if ctx.evident(pivot, ">", 0):
            others = [m for m in live if m != n]
            rest = tuple(
                tuple(tidy(matrix[i][j] - row[i] * row[j] / pivot) for j in others) for i in others
            )
            found = _squares(ctx, tuple(vectors[m] for m in others), rest)
            base = sp.Add(*(row[m] / pivot * vectors[m] for m in live))
            return found and [((base,), ((pivot,),)), *found]
    if len(live) > _LARGEST_FOR_MINORS or not all(ctx.shows(matrix[n][n], ">=", 0) for n in live):
        return None
    return [
        (tuple(vectors[n] for n in live), tuple(tuple(matrix[i][j] for j in live) for i in live))
    ]

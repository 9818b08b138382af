"""A quadratic form in vectors is non-negative if its matrix is positive semidefinite."""

from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr

from ...terms.build import relation
from ...terms.evidence import Proof
from ...terms.nodes import dot, norm
from .context import DIRECT, Context
from .factoring import tidy
from .gram import Basis, determinant
from .terms import INEQUALITIES, atoms, collect, gap, has_atoms, like, unique

_LARGEST_FOR_MINORS = 4
Matrix = list[list[Expr]]


def by_completing_squares(ctx: Context, goal: Any, basis: Basis) -> Proof | None:
    if not isinstance(goal, INEQUALITIES):
        return None
    terms = collect(gap(goal), lambda node: any(isinstance(a, norm | dot) for a in atoms(node)))
    constant = terms.pop(sp.S.One, sp.S.Zero)
    if has_atoms(constant) and not ctx.evident(constant, ">=", 0):
        return None
    pairs = {monomial: _sides(monomial) for monomial in terms}
    if not terms or None in pairs.values():
        return None
    entries: dict[tuple[Expr, Expr], Expr] = {}
    for monomial, sides in pairs.items():
        left, right = map(basis.coordinates, sides or ())
        for u, a in left.items():
            for v, b in right.items():
                for place in ((u, v), (v, u)):
                    entries[place] = entries.get(place, 0) + terms[monomial] * a * b / 2
    if all(u == v for u, v in entries):
        return None
    vectors = unique(u for u, _ in entries)
    matrix = [[tidy(entries.get((u, v), sp.S.Zero)) for v in vectors] for u in vectors]
    if (conditions := _semidefinite_if(ctx, matrix)) is None:
        return None
    proofs = []
    for needed in (like(goal, constant), *(relation(c, ">=", 0) for c in unique(conditions))):
        if not (proof := ctx.prove(needed, DIRECT)):
            return None
        proofs += [proof] if needed.free_symbols else []
    names = ", ".join(["{}"] * len(vectors))
    template = f"{{}}: the quadratic form in {names} is positive semidefinite."
    return Proof(template, (goal, *vectors), tuple(proofs))


def _sides(monomial: Expr) -> tuple[Expr, Expr] | None:
    if isinstance(monomial, dot):
        return monomial.args[0], monomial.args[1]
    base, exponent = monomial.as_base_exp()
    return (base.args[0],) * 2 if isinstance(base, norm) and exponent == 2 else None


def _semidefinite_if(ctx: Context, matrix: Matrix) -> list[Expr] | None:
    """Quantities that, if none is negative, make the matrix positive semidefinite."""
    live = [n for n, row in enumerate(matrix) if any(entry != 0 for entry in row)]
    for n in live:
        pivot = matrix[n][n]
        if ctx.evident(pivot, ">", 0):
            others = [m for m in live if m != n]
            rest = [
                [tidy(matrix[i][j] - matrix[i][n] * matrix[n][j] / pivot) for j in others]
                for i in others
            ]
            return _semidefinite_if(ctx, rest)
    if len(live) > _LARGEST_FOR_MINORS or not all(ctx.shows(matrix[n][n], ">=", 0) for n in live):
        return None
    subsets = (rows for size in range(len(live)) for rows in combinations(live, size + 1))
    return [tidy(determinant([[matrix[i][j] for j in rows] for i in rows])) for rows in subsets]

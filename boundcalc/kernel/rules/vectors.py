"""What holds of inner products beyond their being bilinear: a Gram matrix is semidefinite."""

from itertools import chain, combinations

import sympy as sp
from sympy import Expr

from ...terms.build import relation
from ...terms.claims import Names
from ...terms.nodes import dot, norm
from ..admission import need_defined
from ..sequents import Inference, require, rule
from ..statements import Statement

_MOST_VECTORS = 5
Vectors = tuple[Expr, ...]
Matrix = tuple[tuple[Expr, ...], ...]


@rule
def inner_bound(step: Inference, u: Expr, v: Expr, names: Names) -> Statement:
    """⟨u, v⟩ ≤ ‖u‖·‖v‖."""
    goal = relation(dot(u, v), "<=", norm(u) * norm(v))
    need_defined(step, goal, names)
    return goal


@rule
def gram_minor(step: Inference, vectors: Vectors, names: Names) -> Statement:
    """The determinant of the inner products is not negative; for one vector, its norm is not."""
    require(len(vectors) <= _MOST_VECTORS, "there are too many vectors")
    minor = determinant(tuple(tuple(dot(u, v) for v in vectors) for u in vectors))
    goal = relation(norm(vectors[0]) if len(vectors) == 1 else minor, ">=", 0)
    need_defined(step, goal, names)
    return goal


@rule
def semidefinite(step: Inference, vectors: Vectors, matrix: Matrix, names: Names) -> Statement:
    """Σ Mᵢⱼ⟨vᵢ, vⱼ⟩ ≥ 0, for a symmetric matrix whose principal minors are not negative."""
    require(len(matrix) <= _MOST_VECTORS, "there are too many vectors")
    require(matrix == tuple(zip(*matrix, strict=True)), "the matrix is not symmetric")
    step.need(*(relation(minor, ">=", 0) for minor in principal_minors(matrix)))
    # An entry may cancel, both from the minors and from the sum.
    for entry in set(chain(*matrix)):
        need_defined(step, entry, names)
    rows = zip(vectors, matrix, strict=True)
    value = sp.Add(*(c * dot(u, v) for u, row in rows for v, c in zip(vectors, row, strict=True)))
    goal = relation(value, ">=", 0)
    need_defined(step, goal, names)
    return goal


def principal_minors(matrix: Matrix) -> list[Expr]:
    places = range(len(matrix))
    subsets = (rows for size in places for rows in combinations(places, size + 1))
    return [determinant(tuple(tuple(matrix[i][j] for j in rows) for i in rows)) for rows in subsets]


def determinant(matrix: Matrix) -> Expr:
    if not matrix:
        return sp.S.One
    rests = (tuple(row[:n] + row[n + 1 :] for row in matrix[1:]) for n in range(len(matrix)))
    return sp.Add(*((-1) ** n * matrix[0][n] * determinant(rest) for n, rest in enumerate(rests)))

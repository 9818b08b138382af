"""Matrices, coordinates and norms other than the Euclidean one.

Each operation is a function with a name that no formula can spell, and `cited/` has its laws.
Matrices are square, and act on the vectors. They are added, scaled and averaged as vectors are, so
a matrix's name is among the vectors too, and `dot` and `norm` of matrices are Frobenius's.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.logic.boolalg import Boolean

from .build import relation
from .claims import Names
from .nodes import dot, function

PREFIX = "linear "


class Signature(NamedTuple):
    """In letters: m for a matrix, v for a vector, x for either, n for a number."""

    arguments: str  # a pattern
    value: str


SIGNATURES: dict[str, Signature] = {}


def _operation(word: str, arguments: str, value: str) -> UndefinedFunction:
    SIGNATURES[PREFIX + word] = Signature(arguments, value)
    return function(PREFIX + word)


IDENTITY = Symbol(PREFIX + "I")
times = _operation("times", "mm+", "m")
image = _operation("image", "mv", "v")
outer = _operation("outer", "vv", "m")
transpose = _operation("transpose", "m", "m")
inverse = _operation("inverse", "m", "m")
matrix_power = _operation("power", "mn", "m")
matrix_exp = _operation("exp", "m", "m")
matrix_log = _operation("log", "m", "m")
det = _operation("det", "m", "n")
opnorm = _operation("opnorm", "m", "n")
frobenius = _operation("fro", "m", "n")
# The extremes of ⟨u, Mu⟩ over unit vectors, which for a symmetric M are eigenvalues.
least = _operation("lambda_min", "m", "n")
greatest = _operation("lambda_max", "m", "n")
# The least eigenvalue of the second less the first if both are symmetric, and otherwise −1.
margin = _operation("margin", "mm", "n")
dimension = _operation("dim", "x", "n")
# Of a matrix that need not be square.
rows = _operation("rows", "m", "n")
columns = _operation("columns", "m", "n")
coordinate = _operation("coordinate", "vn", "n")
pnorm = _operation("pnorm", "vn", "n")
maxnorm = _operation("maxnorm", "v", "n")
# One norm, of which nothing else is known, and its dual.
anynorm = _operation("anynorm", "v", "n")
dualnorm = _operation("dualnorm", "v", "n")
# For proofs: unit vectors at which `least` and `opnorm` are attained; and, for a symmetric matrix,
# its eigenvalues and a vector's coordinates along its eigenvectors.
bottom = _operation("bottom", "m", "v")
top = _operation("top", "m", "v")
eigenvalue = _operation("eigenvalue", "mn", "n")
component = _operation("component", "mvn", "n")

NORMS = (pnorm, maxnorm, anynorm, dualnorm)
_MATRICES = frozenset({IDENTITY.name, *(n for n, s in SIGNATURES.items() if s.value == "m")})
_VECTORS = frozenset(name for name, signature in SIGNATURES.items() if signature.value == "v")


def is_operation(node: Basic) -> bool:
    return isinstance(node, AppliedUndef) and node.name in SIGNATURES


@lru_cache(maxsize=1 << 14)
def has_operations(node: Basic) -> bool:
    return is_operation(node) or node == IDENTITY or any(map(has_operations, node.args))


def with_matrix_sorts(names: Names) -> Names:
    """The declarations, with those of the operations if any name is a matrix."""
    if not names.matrices or (names.matrices >= _MATRICES and names.vectors >= names.matrices):
        return names
    return names.adding(matrices=_MATRICES, vectors=names.matrices | _MATRICES | _VECTORS)


def as_declared(names: Names, kinds: Iterable[str]) -> dict[str, list[str]]:
    """As a user would declare them: a matrix is no vector, and an operation is no name."""
    own = replace(names, vectors=names.vectors - names.matrices)
    operations = Names(matrices=_MATRICES, vectors=_VECTORS)
    found = {kind: getattr(own, kind) - getattr(operations, kind) for kind in kinds}
    return {kind: sorted(each) for kind, each in found.items() if each}


def is_matrix(node: Basic, names: Names) -> bool:
    return bool(names.matrices) and Names(vectors=names.matrices).is_vector(node)


def trace(matrix: Expr) -> Expr:
    return dot(IDENTITY, matrix)


def traced(node: Basic) -> Expr | None:
    """What `trace` made the term from."""
    if not (isinstance(node, dot) and IDENTITY in node.args):
        return None
    return node.args[node.args[0] == IDENTITY]


def precedes(first: Expr, second: Expr, strict: bool = False) -> Boolean:
    """Loewner's order."""
    return relation(margin(first, second), ">" if strict else ">=", 0)


def is_symmetric(matrix: Expr) -> Boolean:
    return relation(transpose(matrix), "=", matrix)


def conditions_for(head: type, args: tuple[Expr, ...], names: Names) -> list[Boolean]:
    """What an operation needs in order to have a value."""
    if head == inverse:
        return [relation(det(args[0]), "!=", 0)]
    if head == matrix_log:
        return [precedes(sp.S.Zero, args[0], strict=True)]
    if head == matrix_power:
        matrix, exponent = args
        if exponent.is_Rational:
            whole = conditions_for(inverse, args, names) * bool(exponent < 0)
            return whole if exponent.is_Integer else [precedes(sp.S.Zero, matrix, exponent.p < 0)]
        plain = relation(exponent, ">=", 0)
        if names.is_integer(exponent):
            return [sp.Or(plain, *conditions_for(inverse, args, names), evaluate=False)]
        strictly = precedes(sp.S.Zero, matrix, strict=True)
        return [precedes(sp.S.Zero, matrix), sp.Or(plain, strictly, evaluate=False)]
    return [relation(args[1], ">=", 1)] if head == pnorm else []

"""Vectors of any dimension, through their inner products.

The vector equations are solved for some of the vectors. A basis is then chosen among the
combinations whose norms occur, so that ‖u + v‖ stays one variable where it can, and every other
norm and inner product is written in the basis's Gram matrix, which is positive semidefinite.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from ...terms.build import build, relation
from ...terms.nodes import dot, norm
from .context import Context
from .factoring import tidy
from .normal import magnitude
from .pool import Pool
from .terms import Terms, collect, has_atoms, unique, unsquared_in

_LARGEST_FULL_MATRIX = 5


def _is_nonzero(ctx: Context, scalar: Expr) -> bool:
    if has_atoms(scalar):
        return ctx.evident(scalar, ">", 0) or ctx.evident(scalar, "<", 0)
    return ctx.shows(scalar, "!=", 0)


def vanishing(ctx: Context, fact: Any) -> Expr | None:
    """The vector that the fact declares to be zero."""
    if not (isinstance(fact, sp.Eq) and fact.rhs == 0):
        return None
    *scalars, last = sorted(sp.Mul.make_args(fact.lhs), key=lambda f: isinstance(f, norm))
    if isinstance(last, norm) and (not scalars or _is_nonzero(ctx, sp.Mul(*scalars))):
        return last.args[0]
    return None


class Basis:
    """Coordinates for vectors, in a basis that grows by exchange."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._solved: dict[Expr, Terms] = {}
        self._chosen: set[Expr] = set()

    def coordinates(self, vector: Expr) -> Terms:
        return self._reduced(collect(vector, self._ctx.names.is_vector))

    def _reduced(self, terms: Terms) -> Terms:
        total: Terms = {}
        for vector, coefficient in terms.items():
            parts = self._reduced(self._solved[vector]) if vector in self._solved else {vector: 1}
            for part, factor in parts.items():
                total[part] = total.get(part, 0) + coefficient * factor
        cleaned = ((v, tidy(c) if c.is_Add else c) for v, c in total.items())
        return {v: c for v, c in cleaned if c != 0}

    def _solve(self, terms: Terms, pivot: Expr) -> None:
        self._solved[pivot] = {v: -c / terms[pivot] for v, c in terms.items() if v != pivot}

    def annul(self, vector: Expr) -> None:
        """Record that the vector is zero, by solving for its latest entry where possible."""
        terms = self.coordinates(vector)
        for pivot in sorted(terms, key=lambda v: (not terms[v].is_Rational, -_lateness(v))):
            if _is_nonzero(self._ctx, terms[pivot]):
                self._solve(terms, pivot)
                return

    def choose(self, vector: Expr) -> None:
        """Take the vector into the basis, in exchange for one that has not been chosen."""
        terms = self.coordinates(vector)
        pivot = next((v for v, c in terms.items() if c.is_Rational and v not in self._chosen), None)
        if len(terms) == 1:
            self._chosen.update(terms)
        elif pivot is not None and vector.is_Add:
            self._solve({**terms, vector: sp.S.NegativeOne}, pivot)
            self._chosen.add(vector)


def _lateness(vector: Expr) -> float:
    if isinstance(vector, AppliedUndef) and vector.args:
        return float(vector.args[0].as_coeff_Add()[0])
    return 0.5 if not vector.is_Symbol else 0


def _entry(u: Expr, v: Expr) -> Expr:
    return norm(u) ** 2 if u == v else dot(*sorted((u, v), key=sp.default_sort_key))


def product(left: Terms, right: Terms) -> Expr:
    return sp.Add(*(a * b * _entry(u, v) for u, a in left.items() for v, b in right.items()))


def expand_products(pool: Pool, plain: bool = False) -> Basis:
    """Write each norm and inner product in one basis; if `plain`, in one of single vectors."""
    basis = Basis(pool.ctx)
    zeros = [v for fact in pool.facts if (v := vanishing(pool.ctx, fact)) is not None]
    for vector in zeros:
        basis.annul(vector)
    for a, b in _equal_values(pool, basis):
        if pool.ctx.names.is_vector(a):
            basis.annul(a - b)
        else:
            pool.add(relation(a, "=", b), "equal arguments give equal values")
    for vector in sorted((n.args[0] for n in pool.of_kind(norm)), key=lambda v: v.is_Add):
        if not plain:
            basis.choose(vector)
    bare = unsquared_in((pool.goal, *pool.facts))
    for atom in pool.of_kind(norm, dot):
        left, right = basis.coordinates(atom.args[0]), basis.coordinates(atom.args[-1])
        if isinstance(atom, dot):
            fact = relation(atom, "=", product(left, right))
        elif not left or (len(left) == 1 and atom in bare):
            fact = relation(atom, "=", sp.Add(*_lengths(pool.ctx, left)))
        else:
            fact = relation(atom**2, "=", product(left, left))
        if fact.lhs != fact.rhs:
            pool.add(fact, "expanding")
    return basis


def _equal_values(pool: Pool, basis: Basis) -> Iterator[tuple[Expr, Expr]]:
    """The values of one function at vectors that the equations show to be equal."""
    is_vector = pool.ctx.names.is_vector
    values = [t for t in pool.terms if isinstance(t, AppliedUndef) and any(map(is_vector, t.args))]
    for a, b in combinations(values, 2):
        if a.func == b.func and len(a.args) == len(b.args):
            gaps = [x - y for x, y in zip(a.args, b.args, strict=True) if x != y]
            same = all(is_vector(g) and not basis.coordinates(g) for g in gaps)
            if same and pool.ctx.defined(a - b):
                yield a, b


def _lengths(ctx: Context, terms: Terms) -> list[Expr]:
    return [magnitude(ctx, coefficient) * norm(v) for v, coefficient in terms.items()]


def triangles(pool: Pool, basis: Basis, bare: set[Expr]) -> None:
    for atom in pool.of_kind(norm):
        terms = basis.coordinates(atom.args[0])
        if len(terms) > 1 and (atom in bare or any(norm(v) in bare for v in terms)):
            sides = [atom, *_lengths(pool.ctx, terms)]
            for side in sides:
                pool.add(relation(side, "<=", sp.Add(*sides) - side), "the triangle inequality")


def cauchy_schwarz(pool: Pool, basis: Basis, bare: set[Expr]) -> None:
    for atom in pool.of_kind(dot):
        u, v = map(norm, atom.args)
        if not all(n in pool.atoms or not n.args[0].is_Add for n in (u, v)):
            continue
        if u in bare or v in bare:
            fact = build(sp.And, relation(atom, "<=", u * v), relation(-u * v, "<=", atom))
        elif all(basis.coordinates(side) == {side: 1} for side in atom.args):
            fact = relation(atom**2, "<=", u**2 * v**2)
        else:
            continue
        pool.add(fact, "the Cauchy–Schwarz inequality")


def minors(pool: Pool, basis: Basis) -> None:
    """The Gram matrix's principal minors of order three, which complete it for three vectors."""
    vectors = unique(v for d in pool.of_kind(dot) for arg in d.args for v in basis.coordinates(arg))
    if len(vectors) > _LARGEST_FULL_MATRIX:
        return
    for triple in combinations(vectors, 3):
        if sum(_entry(u, v) in pool.atoms for u, v in combinations(triple, 2)) >= 2:
            minor = determinant([[_entry(u, v) for v in triple] for u in triple])
            pool.add(relation(minor, ">=", 0), "a Gram matrix is positive semidefinite")


def determinant(matrix: list[list[Expr]]) -> Expr:
    if not matrix:
        return sp.S.One
    return sp.Add(
        *(
            (-1) ** n * entry * determinant([row[:n] + row[n + 1 :] for row in matrix[1:]])
            for n, entry in enumerate(matrix[0])
        )
    )

"""The operations on matrices and the other norms, entry by entry.

A vector is a tuple of its components, and a matrix one of its entries, row by row. Eigenvalues have
a formula in one or two dimensions, and no model has them in more.
"""

from collections.abc import Callable
from functools import partial, reduce
from itertools import combinations, product

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from ...kernel.rules.vectors import determinant, principal_minors
from ...terms import linear_algebra as la
from ...terms.build import absolute, build, cases, maximum, power, relation

Entries = tuple[Expr, ...]
Rows = tuple[Entries, ...]
_LONGEST_POWER = 32
# Any norm is this multiple of the ℓ₁ norm.
NORM_SCALE = Symbol(" norm scale")


class NoFormula(Exception):
    """The operation has none in this dimension."""


class Space:
    def __init__(self, size: int) -> None:
        self.size, self.places = size, range(size)
        self.identity = self._made(lambda i, j: S(int(i == j)))

    def _made(self, entry: Callable[[int, int], Expr]) -> Entries:
        return tuple(entry(i, j) for i, j in product(self.places, repeat=2))

    def _rows(self, a: Entries) -> Rows:
        return tuple(a[i * self.size : (i + 1) * self.size] for i in self.places)

    def _times(self, a: Entries, b: Entries) -> Entries:
        left, right = self._rows(a), self._rows(b)
        return self._made(lambda i, j: sp.Add(*(left[i][k] * right[k][j] for k in self.places)))

    def _transposed(self, a: Entries) -> Entries:
        return self._made(lambda i, j: self._rows(a)[j][i])

    def _inverse(self, a: Entries) -> Entries:
        rows = self._rows(a)

        def cofactor(i: int, j: int) -> Expr:
            rest = tuple(row[:i] + row[i + 1 :] for n, row in enumerate(rows) if n != j)
            return (-1) ** (i + j) * determinant(rest) / determinant(rows)

        return self._made(cofactor)

    def _eigenvalues(self, a: Entries) -> tuple[Expr, Expr]:
        """The least and the greatest, of the symmetric part."""
        if self.size > 2:
            raise NoFormula
        if self.size == 1:
            return a[0], a[0]
        spread = power((a[0] - a[3]) ** 2 + (a[1] + a[2]) ** 2, S.Half)
        return (a[0] + a[3] - spread) / 2, (a[0] + a[3] + spread) / 2

    def _function(self, a: Entries, f: Callable[[Expr], Expr]) -> Entries:
        """Of a symmetric matrix: the line through f at its eigenvalues."""
        low, high = self._eigenvalues(a)
        if low == high:
            return tuple(f(low) * one for one in self.identity)
        slope = cases((0, relation(low, "=", high)), ((f(high) - f(low)) / (high - low), sp.true))
        pairs = zip(a, self.identity, strict=True)
        return tuple(f(low) * one + slope * (entry - low * one) for entry, one in pairs)

    def _power(self, a: Entries, r: Expr) -> Entries:
        if not (r.is_Integer and abs(r) <= _LONGEST_POWER):
            return self._function(a, lambda x: power(x, r))
        return reduce(self._times, [self._inverse(a) if r < 0 else a] * abs(int(r)), self.identity)

    def symmetry(self, a: Entries) -> list[Basic]:
        rows = self._rows(a)
        return [relation(rows[i][j], "=", rows[j][i]) for i, j in combinations(self.places, 2)]

    def order(self, a: Entries, b: Entries, sign: str) -> list[Basic]:
        """That b − a is positive definite (>) or semidefinite (>=)."""
        gap = self._rows(tuple(y - x for x, y in zip(a, b, strict=True)))
        minors = (relation(minor, sign, 0) for minor in principal_minors(gap))
        return [*self.symmetry(a), *self.symmetry(b), *minors]

    def widened(self, head: type, args: list[Expr | Entries]) -> list[Entries]:
        """The arguments, with the right number of zeros for a 0."""
        kinds = la.SIGNATURES[head.__name__].arguments.replace("+", "m" * len(args))
        counts = {"m": self.size**2, "v": self.size}
        pairs = zip(args, kinds, strict=False)
        return [(S.Zero,) * counts[k] if arg == 0 and k in counts else arg for arg, k in pairs]

    def needs(self, head: type, args: list[Expr | Entries]) -> list[Basic]:
        """What the formula for an operation takes for granted."""
        plain = head == la.matrix_power and args[1] in range(-_LONGEST_POWER, _LONGEST_POWER + 1)
        if head in (la.matrix_power, la.matrix_exp, la.matrix_log) and not plain:
            return self.symmetry(args[0])
        return [relation(NORM_SCALE, ">", 0)] * (head in (la.anynorm, la.dualnorm))

    def value(self, head: type, a: Entries, *rest: Entries) -> Expr | Entries:
        formulas: dict[type, Callable[..., Expr | Entries]] = {
            la.times: lambda *others: reduce(self._times, others, a),
            la.image: lambda v: tuple(_dot(row, v) for row in self._rows(a)),
            la.outer: lambda v: self._made(lambda i, j: a[i] * v[j]),
            la.transpose: lambda: self._transposed(a),
            la.inverse: lambda: self._inverse(a),
            la.matrix_power: partial(self._power, a),
            la.matrix_exp: lambda: self._function(a, partial(build, sp.exp)),
            la.matrix_log: lambda: self._function(a, partial(build, sp.log)),
            la.det: lambda: determinant(self._rows(a)),
            la.least: lambda: self._eigenvalues(a)[0],
            la.greatest: lambda: self._eigenvalues(a)[1],
            la.opnorm: lambda: self._opnorm(a),
            la.frobenius: lambda: _pnorm(a, S(2)),
            la.pnorm: partial(_pnorm, a),
            la.maxnorm: lambda: maximum(*map(absolute, a)),
            la.anynorm: lambda: NORM_SCALE * _pnorm(a, S.One),
            la.dualnorm: lambda: maximum(*map(absolute, a)) / NORM_SCALE,
            la.coordinate: partial(self._coordinate, a),
            **dict.fromkeys((la.dimension, la.rows, la.columns), lambda: S(self.size)),
        }
        if head not in formulas:
            raise NoFormula
        return formulas[head](*rest)

    def _opnorm(self, a: Entries) -> Expr:
        if self.size > 2:
            raise NoFormula
        if self.size == 1:
            return absolute(a[0])
        parts = ((a[0] + sign * a[3], a[1] - sign * a[2]) for sign in (1, -1))
        return sp.Add(*(_pnorm(part, S(2)) for part in parts)) / 2

    def _coordinate(self, vector: Entries, i: Expr) -> Expr:
        if not (i.is_Integer and 1 <= i <= self.size):
            raise NoFormula
        return vector[int(i) - 1]


def _dot(u: Entries, v: Entries) -> Expr:
    return sp.Add(*(a * b for a, b in zip(u, v, strict=True)))


def _pnorm(vector: Entries, p: Expr) -> Expr:
    if len(vector) == 1:
        return absolute(vector[0])
    return power(sp.Add(*(power(x if p == 2 else absolute(x), p) for x in vector)), 1 / p)

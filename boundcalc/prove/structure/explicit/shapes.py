"""An explicit sum, and what the form of its term shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from ....terms.build import power, relation, substitute
from ....terms.evidence import Proof
from ..averages import Average
from ..context import DIRECT, Context
from ..factoring import tidy
from ..normal import normal
from ..terms import free

UPPER, LOWER = 1, -1
_HIGHEST_DEGREE = 12


class Estimate(NamedTuple):
    """A value of, or a bound on, a sum or product. It may hold simpler sums."""

    value: Expr
    reason: str
    conditions: tuple[Proof, ...] = ()
    strict: bool = False


@dataclass(frozen=True)
class Series:
    """The term `body`, at each index of a range."""

    average: Average
    body: Expr

    @classmethod
    def of(cls, ctx: Context, atom: Any) -> "Series":
        average = Average.of(ctx, atom)
        return cls(average, average.body(atom))

    @property
    def ctx(self) -> Context:
        return self.average.outer

    @property
    def index(self) -> Symbol:
        return self.average.index

    @property
    def lo(self) -> Expr:
        return self.average.scope[0]

    @property
    def hi(self) -> Expr:
        return self.average.scope[1]

    def at(self, position: Any, term: Expr | None = None) -> Expr:
        return substitute(self.body if term is None else term, {self.index: position})

    def mirrored(self) -> "Series":
        """The same terms from the last to the first, counted from 0."""
        average = Average.over(self.ctx, sp.S.Zero, self.hi - self.lo)
        return Series(average, self.at(self.hi - average.index))

    def each(self, lhs: Any, sign: str, rhs: Any) -> Proof | None:
        """A proof of a relation at every index."""
        inner = self.average.inner
        return inner.prove(normal(inner, relation(lhs, sign, rhs)), DIRECT)

    def each_step(self, lhs: Any, sign: str, rhs: Any) -> Proof | None:
        """A proof of a relation at every index but the last."""
        inner, _ = self.ctx.enter(self.lo, self.hi - 1)
        return inner.prove(normal(inner, relation(lhs, sign, rhs)), DIRECT)

    def trend(self, term: Expr) -> tuple[int, Proof] | None:
        """+1 if a part of the term never falls as the index grows, and −1 if it never rises."""
        for direction, sign in ((-1, "<="), (1, ">=")):
            if proof := self.each_step(self.at(self.index + 1, term), sign, term):
                return direction, proof
        return None

    @cached_property
    def exponentials(self) -> tuple[list[tuple[Expr, Expr, Expr]], Expr]:
        """The factors base^(slope·index + offset), as such triples, and what they multiply."""
        found, others = [], []
        for factor in sp.Mul.make_args(self.body):
            base, exponent = factor.as_base_exp()
            linear = None if self.index in free(base) else coefficients(exponent, self.index)
            if linear and len(linear) == 2:
                found.append((base, linear[1], linear[0]))
            else:
                others.append(factor)
        return found, sp.Mul(*others)

    @cached_property
    def geometric(self) -> tuple[Expr, Expr, Expr] | None:
        """The term as a geometric part and a cofactor, with the first's ratio."""
        found, cofactor = self.exponentials
        ratios = [power(base, slope) for base, slope, _ in found]
        if not all(map(self.ctx.defined, ratios)):
            return None
        part = sp.Mul(*(power(base, slope * self.index + c) for base, slope, c in found))
        return part, cofactor, sp.Mul(*ratios)


def coefficients(expr: Expr, x: Symbol) -> list[Expr] | None:
    """Those of a polynomial in x, from the constant term up."""
    degree = _polynomial_degree(expr, x)
    if degree is None or degree > _HIGHEST_DEGREE:
        return None
    found = []
    for n in range(degree + 1):
        found.append(substitute(expr, {x: 0}) / sp.factorial(n))
        expr = expr.diff(x) if n < degree else expr
    return found


def _polynomial_degree(expr: Expr, x: Symbol) -> int | None:
    if x not in free(expr) or expr == x:
        return int(expr == x)
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        inner = _polynomial_degree(expr.base, x)
        return inner and inner * int(expr.exp)
    degrees = [_polynomial_degree(arg, x) for arg in expr.args]
    if not (expr.is_Add or expr.is_Mul) or None in degrees:
        return None
    return max(filter(None, degrees)) if expr.is_Add else sum(filter(None, degrees))


def differences(polynomial: Expr, x: Symbol) -> list[Expr] | None:
    """A polynomial and its forward differences, down to the constant one."""
    if (found := coefficients(polynomial, x)) is None:
        return None
    table = [polynomial]
    for _ in found[1:]:
        table.append(tidy(substitute(table[-1], {x: x + 1}) - table[-1]))
    return table


def leading(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """A guess at c and p such that an algebraic formula is about c·x^p for large x."""
    if x not in free(expr) or expr == x:
        return (sp.S.One, sp.S.One) if expr == x else (expr, sp.S.Zero)
    if expr.is_Pow and x not in free(expr.exp):
        inner = leading(expr.base, x)
        return inner and (power(inner[0], expr.exp), inner[1] * expr.exp)
    parts = [part for arg in expr.args if (part := leading(arg, x))]
    if len(parts) < len(expr.args):
        return None
    if expr.is_Mul:
        return sp.Mul(*(c for c, _ in parts)), sp.Add(*(p for _, p in parts))
    if expr.is_Add and all(p.is_Rational for _, p in parts):
        top = max(p for _, p in parts)
        return sp.Add(*(c for c, p in parts if p == top)), top
    return None

"""Solve an equation or an inequality for one variable.

The outermost operation around x is undone until x stands alone: 2·log(x) + y ≤ 4 becomes
log(x) ≤ (4 − y)/2, and then x ≤ exp(2 − y/2). Where x occurs twice, the formula may still be
quadratic in one subterm. The answers are proposals, which the caller checks.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from ..terms.build import build, maximum, minimum, power, relation
from ..terms.nodes import BINDERS, Indicator

IsNonnegative = Callable[[Expr], bool]


class SolvedBound(NamedTuple):
    """x ≥ value where `side` is positive and x ≤ value where it is negative.

    It says nothing where `side` is zero, or where either formula is undefined.
    """

    value: Expr
    side: Expr
    strict: bool = False


@lru_cache(maxsize=1 << 14)
def occurrences(node: Basic) -> Counter[Symbol]:
    """How often each free variable occurs; under a sum, one counts as repeated."""
    if node.is_Symbol:
        return Counter([node])
    if isinstance(node, BINDERS):
        return Counter(dict.fromkeys(sorted(node.free_symbols, key=lambda x: x.name), 3))
    total: Counter[Symbol] = Counter()
    for arg in node.args:
        total.update(occurrences(arg))
    return total


def bounds_on(x: Symbol, inequality: Basic, nonnegative: IsNonnegative) -> list[SolvedBound]:
    """Bounds that follow from the inequality, as far as its form shows them."""
    strict = isinstance(inequality, sp.Lt | sp.Gt)
    if inequality.lts == x and x not in occurrences(inequality.gts):
        return [SolvedBound(inequality.gts, S.NegativeOne, strict)]
    found = _Isolation(x, nonnegative, equation=False).peel(*_apart(x, inequality), S.One)
    return [SolvedBound(value, side, strict) for value, side in found]


def solutions(x: Symbol, gap: Expr, nonnegative: IsNonnegative) -> list[Expr]:
    """Formulas for values of x at which `gap` may vanish."""
    found = _Isolation(x, nonnegative, equation=True).peel(gap, S.Zero, S.One)
    return [value for value, _ in found]


def _apart(x: Symbol, inequality: Basic) -> tuple[Expr, Expr]:
    greater, lesser = inequality.gts, inequality.lts
    return (greater - lesser, S.Zero) if x in occurrences(lesser) else (greater, lesser)


@lru_cache(maxsize=1 << 12)
def _is_real(value: Expr) -> bool:
    return value not in (sp.I, sp.nan, sp.zoo, sp.oo, -sp.oo) and all(map(_is_real, value.args))


_Found = list[tuple[Expr, Expr]]


class _Isolation:
    def __init__(self, x: Symbol, nonnegative: IsNonnegative, equation: bool) -> None:
        self.x, self.nonnegative, self.equation = x, nonnegative, equation

    def peel(self, expr: Expr, value: Expr, side: Expr) -> _Found:
        """Undo the outermost operation of `expr` in side·(expr − value) ≥ 0."""
        if not _is_real(value) or side == 0:
            return []
        if expr == self.x:
            return [(value, side)]
        holders = [arg for arg in expr.args if self.x in occurrences(arg)]
        others = [arg for arg in expr.args if self.x not in occurrences(arg)]
        if isinstance(expr, sp.Max | sp.Min):
            outward = -side if isinstance(expr, sp.Max) else side
            if self.equation or (outward.is_Number and outward > 0):
                return [found for arg in holders for found in self.peel(arg, value, side)]
            return []
        if expr.is_Mul and others:
            factor = sp.Mul(*others)
            return self.peel(sp.Mul(*holders), value / factor, self._signed(side, factor))
        if expr.is_Add and others:
            return self.peel(sp.Add(*holders), value - sp.Add(*others), side)
        if len(holders) != 1:
            return self._peel_polynomial(expr, value, side)
        if expr.is_Pow:
            return self._peel_power(expr.base, expr.exp, value, side)
        if isinstance(expr, sp.Abs):
            return self._peel_magnitude(holders[0], value, side)
        if isinstance(expr, sp.exp):
            return self.peel(holders[0], sp.log(value), side)
        if isinstance(expr, sp.log):
            return self.peel(holders[0], build(sp.exp, value), side)
        return []

    def _signed(self, side: Expr, factor: Expr) -> Expr:
        coefficient, rest = factor.as_coeff_Mul()
        if rest is S.One or self.nonnegative(rest):
            return side if coefficient > 0 else -side
        return side * factor

    def _peel_power(self, base: Expr, exponent: Expr, value: Expr, side: Expr) -> _Found:
        if self.x in occurrences(exponent):
            return self.peel(exponent, sp.log(value) / sp.log(base), side * sp.log(base))
        if exponent.is_Integer and not self.nonnegative(base):
            if exponent.is_even:
                root = power(value, 1 / exponent)
                return self._peel_magnitude(base, root, self._signed(side, exponent))
            if exponent < 0 and not self.equation:
                return []
            if exponent == -1:
                return self.peel(base, 1 / value, side)
            root = power(build(sp.Abs, value), 1 / exponent)
            return self.peel(base, (2 * self._if_nonnegative(value) - 1) * root, side)
        side = self._signed(side, exponent) * self._if_nonnegative(value)
        return self.peel(base, power(value, 1 / exponent), side)

    def _if_nonnegative(self, value: Expr) -> Expr:
        if value.is_Rational:
            return S(int(value.p >= 0))
        return S.One if self.nonnegative(value) else Indicator(relation(value, ">=", 0))

    def _peel_magnitude(self, inner: Expr, value: Expr, side: Expr) -> _Found:
        if self.equation or (side.is_Number and side < 0):
            return self.peel(inner, value, side) + self.peel(inner, -value, -side)
        return []

    def _peel_polynomial(self, expr: Expr, value: Expr, side: Expr) -> _Found:
        """`expr` may be linear or quadratic in one subterm that holds x."""
        kernel = min(self._kernels(expr), key=_plainness, default=None)
        terms = None if kernel in (None, expr) else self._coefficients(expr, kernel)
        if not terms:
            return []
        c, b, a = (*terms, S.Zero)[:3]
        c -= value
        if a == 0:
            return self.peel(kernel, -c / b, self._signed(side, b)) if b != 0 else []
        # The hypothesis confines the kernel only when it holds between the two roots.
        inward = S.One if self.equation else -self._signed(side, a)
        if inward.is_Number and inward < 0:
            return []
        spread = sp.sqrt(b**2 - 4 * a * c) / (2 * a)
        toward = self._signed(S.One, a)
        sides = (toward, -toward)
        if not inward.is_Number:
            sides = (toward * maximum(inward, 0), toward * minimum(-inward, 0))
        return [
            *self.peel(kernel, -b / (2 * a) - spread, sides[0]),
            *self.peel(kernel, -b / (2 * a) + spread, sides[1]),
        ]

    def _kernels(self, expr: Expr) -> set[Expr]:
        if self.x not in occurrences(expr):
            return set()
        if expr.is_Add or expr.is_Mul:
            return {kernel for arg in expr.args for kernel in self._kernels(arg)}
        return self._kernels(expr.base) if expr.is_Pow and expr.exp == 2 else {expr}

    def _coefficients(self, expr: Expr, kernel: Expr) -> list[Expr] | None:
        """Those of `expr` in rising powers of the kernel, if it is at most quadratic."""
        if self.x not in occurrences(expr):
            return [expr]
        if expr == kernel:
            return [S.Zero, S.One]
        if expr == self.x and kernel == sp.sqrt(self.x):
            return [S.Zero, S.Zero, S.One]
        squared = expr.is_Pow and expr.exp == 2
        if not (squared or expr.is_Add or expr.is_Mul):
            return None
        total: list[Expr] = [S.Zero if expr.is_Add else S.One]
        for arg in (expr.base, expr.base) if squared else expr.args:
            part = self._coefficients(arg, kernel)
            if part is None:
                return None
            total = _sum(total, part) if expr.is_Add else _product(total, part)
            if len(total) > 3:
                return None
        return total


def _plainness(kernel: Expr) -> tuple[bool, tuple[object, ...]]:
    """Puts √x before x, which is its square."""
    return kernel.is_Symbol, kernel.sort_key()


def _sum(p: list[Expr], q: list[Expr]) -> list[Expr]:
    return [sp.Add(*p[n : n + 1], *q[n : n + 1]) for n in range(max(len(p), len(q)))]


def _product(p: list[Expr], q: list[Expr]) -> list[Expr]:
    return [
        sp.Add(*(a * q[n - m] for m, a in enumerate(p) if 0 <= n - m < len(q)))
        for n in range(len(p) + len(q) - 1)
    ]

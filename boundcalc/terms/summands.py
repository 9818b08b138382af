"""What the form of a term shows about the way in which it varies with an index."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from .build import build, power, substitute


class Exponential(NamedTuple):
    """base^(slope·index + offset)."""

    base: Expr
    slope: Expr
    offset: Expr

    @property
    def ratio(self) -> Expr:
        return power(self.base, self.slope)


def degree(node: Expr, index: Symbol) -> int | None:
    """At least the degree, if the formula is written as a polynomial in the index."""
    if node == index or index not in node.free_symbols:
        return int(node == index)
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        inner = degree(node.base, index)
        return None if inner is None else inner * int(node.exp)
    if not (node.is_Add or node.is_Mul):
        return None
    degrees = [d for arg in node.args if (d := degree(arg, index)) is not None]
    return None if len(degrees) < len(node.args) else (max if node.is_Add else sum)(degrees)


def slope_of(node: Expr, index: Symbol) -> Expr | None:
    """The coefficient of the index if the formula is linear in it, else None."""
    if degree(node, index) != 1:
        return None
    return substitute(node, {index: 1}) - substitute(node, {index: 0})


def exponentials(term: Expr, index: Symbol) -> tuple[list[Exponential], Expr]:
    """The factors that are geometric in the index, and what they multiply."""
    found, others = [], []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if index not in base.free_symbols and (slope := slope_of(exponent, index)) is not None:
            found.append(Exponential(base, slope, substitute(exponent, {index: 0})))
        else:
            others.append(factor)
    return found, sp.Mul(*others)


def product_form(
    factored: Expr,
    limit: tuple[Symbol, Expr, Expr],
    positive: Callable[[Expr], bool],
    total: Callable[[Expr], Expr],
) -> Expr | None:
    """The product of powers of linear terms, through Γ(x + 1) = x·Γ(x). `total` sums exponents."""
    (k, lo, hi), value = limit, sp.S.One
    for factor in sp.Mul.make_args(factored):
        base, exponent = factor.as_base_exp()
        if k not in factor.free_symbols:
            value *= power(factor, hi - lo + 1)
        elif k not in base.free_symbols and positive(base):
            value *= power(base, total(exponent))
        elif k not in exponent.free_symbols and (slope := slope_of(base, k)) and positive(slope):
            shift = substitute(base, {k: 0}) / slope
            if not positive(lo + shift):
                return None
            rising = build(sp.gamma, hi + 1 + shift) / build(sp.gamma, lo + shift)
            value *= power(slope, (hi - lo + 1) * exponent) * power(rising, exponent)
        else:
            return None
    return value

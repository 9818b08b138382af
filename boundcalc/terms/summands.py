"""What the form of a term shows about the way in which it varies with an index."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from .build import power, substitute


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

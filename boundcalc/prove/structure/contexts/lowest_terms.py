"""SymPy's formulas in lowest terms, by way of the kernel's polynomials."""

from functools import lru_cache

import sympy as sp
from sympy import Expr

from ....kernel.elementary import PLAIN
from ....kernel.factoring import factor
from ....kernel.polynomials import Poly, Unrepresentable, variable

_HIGHEST_POWER = 8


def _is_arithmetic(node: Expr) -> bool:
    small_power = node.is_Pow and node.exp.is_Integer and abs(node.exp) <= _HIGHEST_POWER
    return bool(node.is_Add or node.is_Mul or small_power)


def _leaves(node: Expr) -> list[Expr]:
    if _is_arithmetic(node):
        return [leaf for arg in node.args for leaf in _leaves(arg)]
    return [] if node.is_Rational else [node]


def _has_sum(node: Expr) -> bool:
    return _is_arithmetic(node) and (node.is_Add or any(map(_has_sum, node.args)))


@lru_cache(1 << 12)
def tidy(expr: Expr) -> Expr:
    """The formula factored, with its atoms and functions taken as they stand."""
    if not _has_sum(expr):
        return expr
    try:
        scale, powers = factor(PLAIN.read(expr, {x: Poly.of(variable(x)) for x in _leaves(expr)}))
    except Unrepresentable:
        return expr
    return sp.Mul(sp.Rational(str(scale)), *(_formula(base) ** n for base, n in powers))


def _formula(poly: Poly) -> Expr:
    terms = ((sp.Rational(str(c)), monomial) for monomial, c in poly.terms.items())
    return sp.Add(*(sp.Mul(c, *(atom.node**n for atom, n in monomial)) for c, monomial in terms))

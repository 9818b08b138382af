"""Guesses at antiderivatives. Each is checked by differentiation before it is used."""

from functools import lru_cache
from itertools import accumulate

import sympy as sp
from sympy import Expr, Symbol

from ....terms.build import power, substitute
from ....terms.derivatives import differentiated
from ....terms.nodes import free
from ....terms.summands import degree
from ..contexts.atoms import collect
from ..contexts.lowest_terms import tidy

_DEEPEST = 5
_HIGHEST_DEGREE = 12
_LARGEST_DENOMINATOR = 6


def coefficients(expr: Expr, x: Symbol) -> list[Expr] | None:
    """Those of a polynomial in x, from the constant term up."""
    if (last := degree(expr, x)) is None or last > _HIGHEST_DEGREE:
        return None
    slopes = accumulate([x] * last, differentiated, initial=expr)
    return [substitute(slope, {x: 0}) / sp.factorial(n) for n, slope in enumerate(slopes)]


@lru_cache(1 << 10)
def primitive(term: Expr, x: Symbol, depth: int = _DEEPEST) -> Expr | None:
    if x not in free(term):
        return term * x
    constant, term = term.as_independent(x, as_Add=False)
    rules = (_of_power, _of_sum, _by_substitution, _by_parts, _of_fraction, _of_root)
    for rule in rules if depth else ():
        if (found := rule(term, x, depth - 1)) is not None:
            return constant * found
    return None


def differences(polynomial: Expr, x: Symbol) -> list[Expr] | None:
    """A polynomial and its forward differences, down to the constant one."""
    if (last := degree(polynomial, x)) is None or last > _HIGHEST_DEGREE:
        return None
    table = [polynomial]
    for _ in range(last):
        table.append(tidy(substitute(table[-1], {x: x + 1}) - table[-1]))
    return table


def _raised(base: Expr, exponent: Expr) -> Expr:
    return sp.log(base) if exponent == -1 else power(base, exponent + 1) / (exponent + 1)


def _of_power(term: Expr, x: Symbol, _: int) -> Expr | None:
    base, exponent = term.as_base_exp()
    found = coefficients(base, x) if x not in free(exponent) else None
    if found and len(found) == 2:
        return _raised(base, exponent) / found[1]
    if base.is_Mul and x not in free(exponent):
        # The derivative of x·(c·xᵏ)ᵖ is (kp + 1)·(c·xᵏ)ᵖ.
        inner, k = base.as_independent(x, as_Add=False)[1].as_base_exp()
        if inner == x and x not in free(k):
            return x * term * (sp.log(x) if k * exponent == -1 else 1 / (k * exponent + 1))
    if found and len(found) == 3 and exponent == -1 and partial_fractions(term, x) is None:
        c, b, a = found
        width = sp.sqrt(4 * a * c - b**2)
        return None if width.has(sp.I) else 2 * sp.atan((2 * a * x + b) / width) / width
    return None


def _of_sum(term: Expr, x: Symbol, depth: int) -> Expr | None:
    terms = collect(term, lambda node: x in free(node))
    if len(terms) < 2:
        return None
    parts = [primitive(sp.powsimp(m * c, combine="exp"), x, depth) for m, c in terms.items()]
    return None if None in parts else sp.Add(*parts)


def _by_substitution(term: Expr, x: Symbol, _: int) -> Expr | None:
    """A power or an exponential of u, times u′."""
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        inner = exponent if x in free(exponent) else base
        if (x in free(base)) != (x in free(exponent)) and (slope := differentiated(inner, x)) != 0:
            scale = tidy(term / factor / slope)
            if x not in free(scale):
                return scale * (_raised(base, exponent) if inner is base else factor / sp.log(base))
    return None


def _by_parts(term: Expr, x: Symbol, depth: int) -> Expr | None:
    """Differentiate a power of a logarithm, or a polynomial beside an exponential."""
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        logarithm = isinstance(base, sp.log) and exponent.is_Integer and exponent > 0
        beside = coefficients(factor, x) and isinstance(term / factor, sp.exp)
        if (logarithm or beside) and (rest := primitive(term / factor, x, depth)) is not None:
            left = primitive(tidy(rest * differentiated(factor, x)), x, depth)
            return None if left is None else rest * factor - left
    return None


@lru_cache(1 << 8)
def partial_fractions(term: Expr, x: Symbol) -> Expr | None:
    """A small rational function in partial fractions, if that is another formula."""
    top, bottom = (coefficients(part, x) for part in term.as_numer_denom())
    if not top or not bottom or len(bottom) > _LARGEST_DENOMINATOR or len(free(term)) > 3:
        return None
    if term.atoms(sp.Function) or not all(p.exp.is_Integer for p in term.atoms(sp.Pow)):
        return None
    parts = sp.apart(term, x)
    return None if parts == term else parts


def _of_fraction(term: Expr, x: Symbol, depth: int) -> Expr | None:
    parts = partial_fractions(term, x)
    return None if parts is None else primitive(parts, x, depth)


def _of_root(term: Expr, x: Symbol, depth: int) -> Expr | None:
    """Substitute x = y²."""
    if not any(p.base == x and p.exp.is_Rational and p.exp.q == 2 for p in term.atoms(sp.Pow)):
        return None
    y = Symbol("#y", positive=True)
    found = primitive(2 * y * term.xreplace({x: y**2}), y, depth)
    return None if found is None else found.xreplace({y: sp.sqrt(x)})

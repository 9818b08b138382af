"""A formula as a combination of unknown terms, with its inner products multiplied out."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import sympy as sp
from sympy import Expr

from ....terms.nodes import dot, norm
from .atoms import Terms, Test, collect


@lru_cache(1 << 12)
def gram_entry(u: Expr, v: Expr) -> Expr:
    return norm(u) ** 2 if u == v else dot(*sorted((u, v), key=sp.default_sort_key))


def sides_of(monomial: Expr) -> tuple[Expr, Expr] | None:
    """The vectors of an inner product, or of the square of a norm."""
    if isinstance(monomial, dot):
        return monomial.args[0], monomial.args[1]
    base, exponent = monomial.as_base_exp()
    return (base.args[0],) * 2 if isinstance(base, norm) and exponent == 2 else None


def linear_form(formula: Expr, is_unknown: Test, coordinates: Callable[[Expr], Terms]) -> Terms:
    """The coefficient of each unknown monomial, and of 1."""
    form: dict[Expr, list[Expr]] = {}
    for monomial, scale in collect(formula, is_unknown).items():
        if sides := sides_of(monomial):
            left, right = map(coordinates, sides)
            for (u, a), (v, b) in product(left.items(), right.items()):
                form.setdefault(gram_entry(u, v), []).append(sp.Mul(scale, a, b))
        else:
            form[monomial] = [scale]
    return {key: sp.Add(*parts) for key, parts in form.items()}

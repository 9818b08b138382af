"""Hypotheses E exp(λX) ≤ exp(ψ(λ)), and the λ at which one bounds a tail best."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....terms.build import absolute, substitute
from ....terms.derivatives import differentiated
from ....terms.nodes import (
    Expect,
)
from ....terms.summands import slope_of
from ...matching import opened
from ..contexts.atoms import (
    conjuncts,
    nested_atoms,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..explicit.meeting_points import crossings
from .laws import laws_of


def generating_functions(
    ctx: Context, term: Expr
) -> Iterator[tuple[Boolean, Symbol, Expr, Expr, dict[Symbol, Expr]]]:
    """Each hypothesis E exp(λX) ≤ exp(ψ): its λ, ψ and X, and its indices at the term's entries."""
    for law in laws_of(ctx):
        sorts, body, _ = opened(law)
        if not isinstance(body, sp.Le | sp.Ge | sp.Eq):
            continue
        mean, bound = body.args[::-1] if isinstance(body, sp.Ge) else body.args
        if not (isinstance(mean, Expect) and mean.args[0].func is bound.func is sp.exp):
            continue
        pairs = ((a, b) for a in nested_atoms(mean) for b in nested_atoms(term) if a.func == b.func)
        rest = {x: y for a, b in pairs for x, y in zip(a.args, b.args, strict=False) if x in sorts}
        if len(rates := [x for x in sorts if x not in rest]) == 1:
            exponents = (substitute(each.args[0], rest) for each in (bound, mean.args[0]))
            exponent, inside = exponents
            if (quantity := slope_of(inside, rates[0])) is not None and ctx.is_random(quantity):
                yield law, rates[0], exponent, quantity, rest


def best_rate(exponent: Expr, rate: Symbol, level: Expr) -> Expr | None:
    """For ψ(λ) = λ²q(λ), the λ with 2λq(λ) = s is best if q is constant, and usual if not.

    Where that has no plain solution, it is the λ with ψ′(λ) = s.
    """
    slope = substitute(differentiated(exponent, rate), {rate: 0})
    condition = sp.numer(sp.together(tidy(2 * (exponent - slope * rate) / rate - level + slope)))
    steep = slope_of(sp.expand(condition), rate)
    if steep is None:
        return next(crossings(differentiated(exponent, rate), level, rate), None)
    return tidy(-substitute(condition, {rate: 0}) / steep)


def largest_rates(law: Boolean, rate: Symbol) -> list[Expr]:
    """Far out in a tail, the best λ is at the end of those that the hypothesis allows."""
    guards = (part for guard in opened(law).guards for part in conjuncts(guard))
    sizes = (rate, absolute(rate))
    return [g.gts for g in guards if isinstance(g, sp.Le | sp.Ge) and g.lts in sizes]

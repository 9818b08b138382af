"""Exact values of sums and products."""

from typing import Any

import sympy as sp
from sympy import Expr

from ....core.budget import Effort
from ....terms.build import build, cases, power, relation
from ..factoring import tidy
from ..terms import free
from .binomials import binomial_sum
from .shapes import Estimate, Series, coefficients, differences

_LARGEST_FOR_GOSPER = 40


def closed_form(series: Series, head: Any) -> Estimate | None:
    if not series.ctx.ordered(series.lo, series.hi + 1):
        return None
    methods = (_gamma_ratio,) if head is sp.Product else (_by_differences, binomial_sum, _by_gosper)
    found = (method(series) for method in methods)
    return next((form for form in found if form and series.ctx.defined(form.value)), None)


def antidifference(series: Series, table: list[Expr], ratio: Expr) -> Expr:
    """F with F(k + 1) − F(k) = P(k)·r^k, over r^k, from the polynomial's differences."""
    if ratio != 1:
        return tidy(
            sp.Add(*(d * (-ratio) ** n / (ratio - 1) ** (n + 1) for n, d in enumerate(table)))
        )
    falling = [
        sp.Mul(*((series.index - i) / (i + 1) for i in range(n + 1))) for n in range(len(table))
    ]
    return sp.Add(*(series.at(0, d) * f for d, f in zip(table, falling, strict=True)))


def _by_differences(series: Series) -> Estimate | None:
    """A polynomial times a geometric term."""
    series = series if series.geometric else series.mirrored()
    if not series.geometric or not (table := differences(series.geometric[1], series.index)):
        return None
    part, _, ratio = series.geometric

    def total(scale: Expr, r: Expr) -> Expr:
        primitive = scale * antidifference(series, table, r)
        return series.at(series.hi + 1, primitive) - series.at(series.lo, primitive)

    value = total(part, ratio)
    if ratio != 1 and not series.ctx.shows(ratio, "!=", 1):
        level = total(series.at(series.lo, part), sp.S.One)
        value = cases((level, relation(ratio, "=", 1)), (value, sp.true))
    return Estimate(value, "summing in closed form")


def _by_gosper(series: Series) -> Estimate | None:
    """Gosper's algorithm proposes a telescoping form, which is then checked."""
    from sympy.concrete.gosper import gosper_term

    term, k, ctx = series.body, series.index, series.ctx
    _, cofactor = series.exponentials
    plain = cofactor.replace(
        lambda n: n.func in (sp.factorial, sp.binomial, sp.gamma), lambda _: sp.Dummy()
    )
    if ctx.work.budget.effort == Effort.QUICK or sp.count_ops(term) > _LARGEST_FOR_GOSPER:
        return None
    if not plain.is_rational_function(k) or len(free(term)) > 3:
        return None
    factor = ctx.work.once(("gosper", term, k), lambda: gosper_term(term, k))
    if factor is None:
        return None
    primitive = tidy(factor * term)
    extended, _ = ctx.enter(series.lo, series.hi + 1)
    if not extended.defined(primitive):
        return None
    proof = series.each(series.at(k + 1, primitive) - primitive, "=", term)
    value = series.at(series.hi + 1, primitive) - series.at(series.lo, primitive)
    return Estimate(value, "telescoping", (proof,)) if proof else None


def _gamma_ratio(series: Series) -> Estimate | None:
    """A product of powers of linear terms, through Γ(x + 1) = x·Γ(x)."""
    ctx, k, count = series.ctx, series.index, series.hi - series.lo + 1
    factored = tidy(series.body)
    if not series.average.inner.defined(factored):
        return None
    value = sp.S.One
    for factor in sp.Mul.make_args(factored):
        base, exponent = factor.as_base_exp()
        line = coefficients(base, k)
        if k not in free(factor):
            value *= power(factor, count)
        elif k not in free(base) and ctx.obvious(relation(base, ">", 0)):
            value *= power(base, series.average.total(exponent))
        elif k not in free(exponent) and line and len(line) == 2:
            offset, slope = line
            if not ctx.shows(slope, ">", 0) or not ctx.shows(series.lo + offset / slope, ">", 0):
                return None
            top, bottom = (build(sp.gamma, n + offset / slope) for n in (series.hi + 1, series.lo))
            value *= power(slope, count * exponent) * power(top / bottom, exponent)
        else:
            return None
    return Estimate(value, "the recurrence of Γ")

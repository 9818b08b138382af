"""Bounds on a sum or product by simpler sums. The range is not empty."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ....terms.build import build, power
from ....terms.functions import BY_HEAD
from ..factoring import tidy
from ..terms import free, has_atoms, rebuild, unique
from .primitives import partial_fractions
from .shapes import UPPER, Estimate, Series, leading


def _sign(side: int) -> str:
    return "<=" if side == UPPER else ">="


def by_extreme_term(series: Series, side: int) -> Iterator[Estimate]:
    if trend := series.trend(series.body):
        end = series.at(series.hi if trend[0] == side else series.lo)
        yield Estimate(end * series.average.total(1), "the terms are monotone", (trend[1],))


def simpler_sums(series: Series, side: int) -> Iterator[Estimate]:
    average, k = series.average, series.index
    factors = [factor for factor in sp.Mul.make_args(series.body) if k in free(factor)]
    fractions = partial_fractions(series.body, k) if len(factors) > 1 else None
    if fractions is not None and average.inner.defined(fractions):
        yield Estimate(average.total(fractions), "partial fractions")
    for factor in factors:
        weight = series.body / factor
        if not average.inner.shows(weight, ">=", 0):
            continue
        for bound, reason in _bounds_on_factor(series, factor, side):
            yield Estimate(average.total(weight * bound), reason)
        if len(factors) > 1 and (trend := series.trend(factor)):
            end = series.at(series.hi if trend[0] == side else series.lo, factor)
            yield Estimate(end * average.total(weight), "a factor is monotone", (trend[1],))
    for factor in factors[: 1 if len(factors) == 2 else None] if len(factors) > 1 else ():
        other = series.body / factor
        first, second = series.trend(factor), series.trend(other)
        if first and second and first[0] * second[0] == -side:
            bound = average.total(factor) * average.total(other) / average.total(1)
            yield Estimate(bound, "Chebyshev's sum inequality", (first[1], second[1]))
    yield from _by_dominant_parts(series, side)


def _bounds_on_factor(series: Series, factor: Expr, side: int) -> Iterator[tuple[Expr, str]]:
    if isinstance(factor, sp.log):
        x = factor.args[0]
        if (guess := leading(x, series.index)) == (1, 0) and guess:
            yield tidy(x - 1 if side == UPPER else 1 - 1 / x), "1 − 1/x ≤ log x ≤ x − 1"
    elif factor.func in BY_HEAD:
        limit = sp.S(BY_HEAD[factor.func].image[side == UPPER])
        if limit.is_finite and limit != 0:
            yield limit, "a factor is bounded"
    elif factor.is_Pow and factor.base.is_Add and not factor.exp.is_number and side == UPPER:
        x, p = factor.args
        if series.average.inner.shows(x, ">=", 0) and series.average.inner.shows(p, ">=", 0):
            yield sp.exp(tidy(p * (x - 1))), "x ≤ exp(x − 1)"
    elif isinstance(factor, sp.Min if side == UPPER else sp.Max):
        yield from ((arg, "one side of an extremum") for arg in factor.args)


def _by_dominant_parts(series: Series, side: int) -> Iterator[Estimate]:
    """Compare the terms with a multiple of what they approach."""
    model, inner = _dominant(series.body, series.index), series.average.inner
    if model == series.body or model.has(sp.zoo, sp.nan) or not inner.defined(model):
        return
    first = series.at(series.lo, model)
    fitted = [series.at(series.lo) / first] if series.ctx.shows(first, "!=", 0) else []
    for factor in unique((1, *fitted)):
        if proof := series.each(series.body, _sign(side), factor * model):
            yield Estimate(series.average.total(factor * model), "comparing terms", (proof,))


def _dominant(node: Any, k: Symbol) -> Any:
    """The formula with each sum in it cut down to the term that grows fastest, at a guess."""
    if k not in free(node) or not node.args or has_atoms(node):
        return node
    if not node.is_Add:
        return rebuild(node, lambda arg: _dominant(arg, k))
    if growth := leading(node, k):
        return growth[0] * power(k, growth[1])
    return _dominant(
        max(node.args, key=lambda term: (leading(term, k) is None, k in free(term))), k
    )


def product_bounds(series: Series, side: int) -> Iterator[Estimate]:
    average, term = series.average, series.body
    if not (nonnegative := series.each(term, ">=", 0)):
        return
    excess = average.total(term - 1)
    if side == UPPER:
        yield Estimate(sp.exp(excess), "x ≤ exp(x − 1)", (nonnegative,))
    elif proof := series.each(term, "<=", 1) or series.each(term, ">=", 1):
        yield Estimate(1 + excess, "Weierstrass's product inequality", (proof,))
    if positive := series.each(term, ">", 0):
        total = average.total(build(sp.log, term))
        yield Estimate(sp.exp(total), "taking logarithms", (positive,))

"""Bounds on a sum or product by simpler sums. The range is not empty."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, Symbol

from ....algebra.reasons import Reason
from ....kernel.rules.averages import logarithms
from ....kernel.sequents import Sequent
from ....terms.build import build, power, relation
from ....terms.functions import BY_HEAD
from ....terms.nodes import free
from ..contexts.atoms import has_atoms, over, rebuild, unique
from ..contexts.lowest_terms import tidy
from ..contexts.restating import added
from .citing import chebyshev_bounds
from .primitives import partial_fractions
from .terms_and_steps import SIGNS, UPPER, Estimate, Explicit, leading, shown


def by_extreme_term(series: Explicit, side: int) -> Iterator[Estimate]:
    if found := series.extreme(series.body, side):
        yield series.by_terms(SIGNS[side], found[0], "as the terms are monotone", found[1])


def by_ratio(series: Explicit, side: int) -> Iterator[Estimate]:
    """No term is a larger part of the one before it than the second is of the first."""
    if side != UPPER or not series.average.inner.shows(series.body, ">=", 0):
        return
    yield from _geometric_bound(series)
    if free(series.hi) & free(series.body):
        yield from _geometric_bound(series.mirrored())


def _geometric_bound(series: Explicit) -> Iterator[Estimate]:
    ctx, first, second = series.ctx, series.at(series.lo), series.at(series.lo + 1)
    if not (series.geometric and ctx.defined(second) and ctx.shows(first, ">", 0)):
        return
    r = tidy(second / first)
    if not (ctx.shows(r, ">=", 0) and ctx.shows(r, "<", 1)):
        return
    bound = (first - r * series.body) / (1 - r)
    inner, step = series.step("<=", bound, True)
    if not (falls := shown(inner, relation(series.body, "<=", r * series.at(series.index - 1)))):
        return

    def reason() -> Sequent:
        sharp = series.by_steps(
            "<=", bound, True, lambda: added(inner, step, (1 / (1 - r), falls()))
        )
        last = ctx.established(relation(series.at(series.hi), ">=", 0))
        goal = relation(series.until(series.hi), "<=", first / (1 - r))
        return added(ctx, goal, (1, sharp), (r / (1 - r), last))

    yield series.estimate("<=", first / (1 - r), "by comparison with a geometric series", reason)


def simpler_sums(series: Explicit, side: int) -> Iterator[Estimate]:
    k, sign, body = series.index, SIGNS[side], series.body
    factors = [factor for factor in sp.Mul.make_args(body) if k in free(factor)]
    fractions = partial_fractions(body, k) if len(factors) > 1 else None
    if fractions is not None and (each := series.each(body, "=", fractions)):
        yield series.by_terms("=", fractions, "in partial fractions", each)
    if body.has(sp.binomial) and body.has(sp.factorial):
        cancelled = body.replace(sp.binomial, _in_factorials)
        if each := series.each(body, "=", cancelled):
            yield series.by_terms("=", cancelled, "in factorials", each)
    for factor in factors:
        if not series.average.inner.shows(body / factor, ">=", 0):
            continue
        for bound, words in _bounds_on_factor(factor, k, side):
            if each := series.each(factor, sign, bound):
                yield _weighted(series, factor, sign, bound, words, each)
        if len(factors) > 1 and (found := series.extreme(factor, side)):
            yield _weighted(series, factor, sign, found[0], "as a factor is monotone", found[1])
    yield from chebyshev_bounds(series, side)
    yield from _by_dominant_parts(series, side)


def _in_factorials(n: Expr, k: Expr) -> Expr:
    return build(sp.factorial, n) / (build(sp.factorial, k) * build(sp.factorial, n - k))


def _weighted(
    series: Explicit, factor: Expr, sign: str, bound: Expr, words: str, each: Reason
) -> Estimate:
    inner, weight = series.average.inner, series.body / factor
    goal = relation(series.body, sign, weight * bound)
    return series.by_terms(sign, goal.rhs, words, lambda: added(inner, goal, (weight, each())))


def _bounds_on_factor(factor: Expr, k: Symbol, side: int) -> Iterator[tuple[Expr, str]]:
    if isinstance(factor, sp.log):
        if leading(x := factor.args[0], k) == (1, 0):
            yield tidy(x - 1 if side == UPPER else 1 - 1 / x), "as 1 − 1/x ≤ log x ≤ x − 1"
    elif factor.func in BY_HEAD:
        limit = sp.S(BY_HEAD[factor.func].image[side == UPPER])
        if limit.is_finite and limit != 0:
            yield limit, "as a factor is bounded"
    elif factor.is_Pow and factor.base.is_Add and not factor.exp.is_number and side == UPPER:
        yield sp.exp(tidy(factor.exp * (factor.base - 1))), "as x ≤ exp(x − 1)"
    elif isinstance(factor, sp.Min if side == UPPER else sp.Max):
        yield from ((arg, "by one side of an extremum") for arg in factor.args)


def _by_dominant_parts(series: Explicit, side: int) -> Iterator[Estimate]:
    """Compare the terms with a multiple of what they approach."""
    model, inner = _dominant(series.body, series.index), series.average.inner
    if model == series.body or model.has(sp.zoo, sp.nan) or not inner.defined(model):
        return
    first = series.at(series.lo, model)
    fitted = [series.at(series.lo) / first] if series.ctx.shows(first, "!=", 0) else []
    for factor in unique((1, *fitted)):
        if each := series.each(series.body, SIGNS[side], factor * model):
            yield series.by_terms(SIGNS[side], factor * model, "term by term", each)


def _dominant(node: Expr, k: Symbol) -> Expr:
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


def product_bounds(series: Explicit, side: int) -> Iterator[Estimate]:
    term, k, names = series.body, series.index, series.ctx.names
    if not series.each(term, ">=", 0):
        return
    excess = over(sp.Sum, term - 1, k, series.lo, k)
    if side == UPPER:
        found = series.guessed("<=", sp.exp(excess), False, "as x ≤ exp(x − 1)")
    else:
        found = series.guessed(">=", 1 + excess, False, "by Weierstrass's product inequality")
    yield from [found] if found else []
    if series.each(term, ">", 0):
        value, whole = sp.exp(series.average.total(build(sp.log, term))), series.until(series.hi)
        yield series.estimate("=", value, "by logarithms", lambda: logarithms(whole, names))

"""Guesses at the parameters with which a classical result (`terms/cited_sums.py`) fits a sum."""

from collections.abc import Iterator
from itertools import product

import sympy as sp
from sympy import Expr

from ....algebra.reasons import using
from ....kernel.rules.connectives import oracle
from ....kernel.rules.explicit_sums import cite_sum
from ....kernel.sequents import Sequent
from ....terms.build import build, power
from ....terms.cited_sums import CITED, cited
from ....terms.nodes import ForAll, free
from ....terms.summands import exponentials, slope_of
from ...wording import unsaid
from ..contexts.atoms import is_infinite
from ..contexts.context import DIRECT, SIDE
from ..contexts.lowest_terms import tidy
from ..gathering.sums_and_means import Average
from .primitives import differences
from .terms_and_steps import UPPER, Estimate, Explicit, leading, shown


def cite(
    series: Explicit, name: str, *guesses: Expr, whole: Estimate | None = None
) -> Iterator[Estimate]:
    """The result, if its guards are shown. `whole` is the value of the series, for its tail."""
    ctx, total, parameters = series.ctx, series.until(series.hi), sp.Tuple(*guesses)
    if parameters.has(sp.zoo, sp.nan) or not ctx.defined(parameters):
        return
    try:
        fact, guards = cited(name, total, parameters.args)
    except ValueError:
        return
    reasons = []
    for guard in (guard for guard in guards if not is_infinite(guard)):
        if not (found := shown(ctx, guard, DIRECT if isinstance(guard, ForAll) else SIDE)):
            return
        reasons.append(found)

    def reason() -> Sequent:
        trust = oracle("cited sums", (), sp.true)
        theorem = cite_sum(trust, name, total, parameters.args, ctx.names)
        theorem = using(theorem, *(unsaid(each()) for each in reasons))
        return using(theorem, whole.reason()) if whole else theorem

    if not fact.has(sp.zoo, sp.nan) and ctx.defined(fact.rhs):
        yield series.estimate(fact.rel_op, fact.rhs, CITED[name].words, reason)


def _standard_form(series: Explicit) -> tuple[Expr, Expr, Expr] | None:
    """s, scale and start, for a weight that is scale·j^(−s) or scale/j! with j from start."""
    if not series.geometric:
        return None
    weight, k = series.geometric[1], series.index
    base, exponent = weight.as_independent(k, as_Add=False)[1].as_base_exp()
    linear = base.args[0] if isinstance(base, sp.factorial) else base
    if k in free(exponent) or not (slope := slope_of(linear, k)):
        return None
    start = series.at(series.lo, linear) / slope
    unit = power(start, -exponent) if linear is base else build(sp.factorial, start)
    return -exponent, series.at(series.lo, weight) * unit, start


def infinite_value(series: Explicit) -> Estimate | None:
    """The sum from the lower limit on, for ever."""
    if not series.geometric:
        return None
    guesses: list[tuple[Expr, ...]] = [("geometric",)]
    if form := _standard_form(series):
        name = "exponential" if series.body.has(sp.factorial) else "logarithmic"
        guesses.append((name, *form[1:]) if form[0] == 1 else ("zeta", *form))
    return next((found for guess in guesses for found in cite(series, *guess)), None)


def series_bounds(series: Explicit, side: int) -> Iterator[Estimate]:
    """The range is not empty."""
    if side == UPPER:
        yield from _euler_integral(series)
    if not series.geometric:
        return
    if any(slope_of(f.args[0], series.index) == -1 for f in series.body.atoms(sp.factorial)):
        yield from () if series.is_mirrored else series_bounds(series.mirrored(), side)
    endless = Explicit(series.until(sp.oo), Average.over(series.ctx, series.lo, sp.oo), series.body)
    if whole := infinite_value(endless):
        for name, *guesses in _tails(series, side):
            yield from cite(series, name, whole.value, *guesses, whole=whole)
    if series.geometric[0] == -1:
        yield from cite(series, "alternating", side)
    elif series.geometric[0] != 1 and side == UPPER:
        yield from _binomial_series(series)
        yield from _binomial_series(series.mirrored())


def _tails(series: Explicit, side: int) -> Iterator[tuple[Expr, ...]]:
    if side == UPPER:
        yield "positive_tail", 0
    if (form := _standard_form(series)) and form[0] != 1:
        yield "power_tail", *form, side
    elif side == UPPER:
        yield "positive_tail", 1
    else:
        yield "geometric_tail", tidy(series.at(series.hi + 2) / series.at(series.hi + 1))
    yield "alternating_tail", side


def _euler_integral(series: Explicit) -> Iterator[Estimate]:
    """Falling terms k^(s−1)·exp(−c·k^p) add up to less than their integral from 0 to ∞."""
    k = series.index
    found = [f for f in sp.Mul.make_args(series.body) if k in free(f.as_base_exp()[1])]
    if len(found) == 1 and k not in free(base := found[0].as_base_exp()[0]):
        inner, outer = leading(found[0].as_base_exp()[1], k), leading(series.body / found[0], k)
        if inner and outer:
            c = -inner[0] * build(sp.log, base)
            yield from cite(series, "euler_integral", outer[0], outer[1] + 1, c, inner[1])


def _binomial_series(series: Explicit) -> Iterator[Estimate]:
    if not series.geometric or not series.ctx.shows(series.geometric[0], "<", 1):
        return
    weight = series.geometric[1]
    if growth := leading(weight, series.index):
        yield from cite(series, "binomial_series_by_steps", growth[1] + 1)
        yield from cite(series, "binomial_series", growth[1] + 1, growth[0])
    yield from cite(series, "binomial_series", 2, series.at(series.lo, weight))


def chebyshev_bounds(series: Explicit, side: int) -> Iterator[Estimate]:
    factors = sp.Mul.make_args(series.body)
    moving = [n for n, factor in enumerate(factors) if series.index in free(factor)]
    for position, way in product(moving[1:] if len(moving) <= 2 else moving, (1, -1)):
        yield from cite(series, "chebyshev", position, way, side)


def _binomial_form(series: Explicit) -> tuple[Expr, ...] | None:
    """The term as C(n, k)·a^k·b^(n−k)·scale·cofactor."""
    k, (geometric, rest) = series.index, exponentials(series.body, series.index)
    bases = (factor.as_base_exp()[0] for factor in sp.Mul.make_args(rest))
    choices = (c for c in bases if c.func is sp.binomial and c.args[1] in (k, c.args[0] - k))
    if (choose := next((c for c in choices if k not in free(c.args[0])), None)) is None:
        return None
    n, a, b, scale = choose.args[0], sp.S.One, sp.S.One, sp.S.One
    for base, slope, offset in geometric:
        if slope.could_extract_minus_sign():
            b, scale = b * power(base, -slope), scale * power(base, offset + slope * n)
        else:
            a, scale = a * power(base, slope), scale * power(base, offset)
    constant, cofactor = (rest / choose).as_independent(k, as_Add=False)
    return n, a, b, scale * constant, cofactor


def binomial_sum(series: Explicit) -> Estimate | None:
    if not (form := _binomial_form(series)):
        return None
    (n, a, b, scale, cofactor), k = form, series.index
    if cofactor.func is sp.binomial and k not in free(m := cofactor.args[0]):
        return next(cite(series, "vandermonde", m, scale, int(cofactor.args[1] != k)), None)
    weights = [scale * series.at(0, d) for d in differences(cofactor, k) or ()]
    return next(cite(series, "binomial_theorem", n, a, b, *weights), None) if weights else None


def chernoff_bounds(series: Explicit, side: int) -> Iterator[Estimate]:
    if side != UPPER or not (form := _binomial_form(series)) or form[-1] != 1:
        return
    n, a, b, scale, _ = form
    yield from cite(series, "chernoff", n, a, b, scale, 1, 0)
    for upper, d in enumerate((series.hi, series.lo)):
        mean = a / tidy(a + b)
        tilts = d * b / (n * a), d * b / ((n - d) * a), d / (n * mean), sp.exp(4 * (d / n - mean))
        for z in tilts if d not in (0, n) else ():
            yield from cite(series, "chernoff", n, a, b, scale, z, upper)

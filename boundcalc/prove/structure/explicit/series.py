"""Finite sums against infinite series whose values are known."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from ....terms.build import build, power, substitute
from ..averages import Average
from ..factoring import tidy
from ..terms import free
from .closed_forms import antidifference
from .shapes import UPPER, Estimate, Series, coefficients, differences, leading

_LONGEST_HEAD = 20


def _whole(number: Expr, least: int) -> bool:
    return bool(number.is_Integer and least <= number <= _LONGEST_HEAD)


def infinite_value(series: Series) -> Estimate | None:
    """The sum from the lower limit on, for ever."""
    constant, term = series.body.as_independent(series.index, as_Add=False)
    series = Series(series.average, term)
    for method in (_zeta, _exponential, _logarithmic, _geometric):
        found = series.geometric and method(series, *series.geometric)
        if found and series.ctx.defined(constant * found.value):
            return found._replace(value=constant * found.value)
    return None


def _line(series: Series, linear: Expr) -> tuple[Expr, Expr] | None:
    """The slope of a linear term, and its first value in units of that."""
    line = coefficients(linear, series.index)
    return (line[1], series.lo + line[0] / line[1]) if line and len(line) == 2 else None


def _zeta(series: Series, part: Expr, cofactor: Expr, _: Expr) -> Estimate | None:
    base, exponent = cofactor.as_base_exp()
    s, line = -exponent, _line(series, base)
    if part != 1 or not line or not _whole(s / 2, 1) or not _whole(2 * line[1], 1):
        return None
    slope, first = line
    total = sp.zeta(s) * (1 if first.is_Integer else 2**s - 1)
    head = sp.Add(*((first - n) ** -s for n in range(1, sp.ceiling(first))))
    return Estimate((total - head) / slope**s, "Euler's value of ζ at an even integer")


def _exponential(series: Series, part: Expr, cofactor: Expr, x: Expr) -> Estimate | None:
    inverse = 1 / cofactor
    line = isinstance(inverse, sp.factorial) and _line(series, inverse.args[0])
    if not line or line[0] != 1 or not _whole(line[1], 0):
        return None
    head = sp.Add(*(x**n / sp.factorial(n) for n in range(line[1])))
    value = series.at(series.lo - line[1], part) * (sp.exp(x) - head)
    return Estimate(value, "the exponential series")


def _logarithmic(series: Series, part: Expr, cofactor: Expr, x: Expr) -> Estimate | None:
    line, ctx = _line(series, 1 / cofactor), series.ctx
    if not line or not _whole(line[1], 1) or not (ctx.shows(x, "<", 1) and ctx.shows(x, ">=", -1)):
        return None
    head = sp.Add(*(x**n / n for n in range(1, line[1])))
    value = series.at(series.lo - line[1], part) * (-build(sp.log, 1 - x) - head) / line[0]
    return Estimate(value, "the logarithmic series")


def _geometric(series: Series, part: Expr, cofactor: Expr, ratio: Expr) -> Estimate | None:
    if not (series.ctx.shows(ratio, "<", 1) and series.ctx.shows(ratio, ">", -1)):
        return None
    if not (table := differences(cofactor, series.index)):
        return None
    value = -series.at(series.lo, part * antidifference(series, table, ratio))
    return Estimate(value, "the geometric series")


def series_bounds(series: Series, side: int) -> Iterator[Estimate]:
    """The range is not empty."""
    if side == UPPER:
        yield from _gamma_integral(series)
    if not series.geometric:
        return
    yield from _less_the_tail(series, side)
    part, cofactor, ratio = series.geometric
    if ratio == -1:
        yield from _alternating(series, side, cofactor)
    elif side == UPPER and series.average.inner.shows(series.body, ">=", 0):
        if part != 1:
            yield from _binomial_series(series)
            yield from _binomial_series(series.mirrored())
        yield from _ratio_test(series)
        if free(series.hi) & free(series.body):
            yield from _ratio_test(series.mirrored())


def _less_the_tail(series: Series, side: int) -> Iterator[Estimate]:
    if not (whole := infinite_value(series)):
        return
    ctx, following = series.ctx, series.at(series.hi + 1)
    endless, index = ctx.enter(series.lo, sp.oo)
    if not endless.shows(series.at(index), ">=", 0):
        return
    if side == UPPER:
        yield whole._replace(strict=ctx.shows(following, ">", 0))
    base, exponent = series.body.as_base_exp()
    if series.index not in free(exponent) and (line := _line(series, base)):
        # The terms are convex: the tail lies between the trapezoid and the midpoint rule.
        start = series.hi + (1 if side == UPPER else sp.Rational(1, 2))
        area = series.at(start, base) ** (exponent + 1) / (line[0] * (-exponent - 1))
        yield whole._replace(value=whole.value - area - (following / 2 if side == UPPER else 0))
    elif side == UPPER:
        yield whole._replace(value=whole.value - following)
    else:
        ratio = tidy(series.at(series.hi + 2) / following)
        tail, index = ctx.enter(series.hi + 1, sp.oo)
        shrinks = ctx.defined(ratio) and _is_fraction(series, ratio)
        if shrinks and tail.shows(series.at(index + 1), "<=", ratio * series.at(index)):
            yield whole._replace(value=whole.value - following / (1 - ratio))


def _is_fraction(series: Series, ratio: Expr) -> bool:
    return series.ctx.shows(ratio, ">=", 0) and series.ctx.shows(ratio, "<", 1)


def _alternating(series: Series, side: int, size: Expr) -> Iterator[Estimate]:
    """Falling terms of alternating sign add up to something between 0 and the first."""
    reason = "Leibniz's rule for alternating terms"
    trend, first = series.trend(size), series.at(series.lo)
    if trend and trend[0] < 0 and series.average.inner.shows(size, ">=", 0):
        bound = build(sp.Max if side == UPPER else sp.Min, sp.S.Zero, first)
        yield Estimate(bound, reason, (trend[1],))
    endless = Series(Average.over(series.ctx, series.lo, sp.oo), series.body)
    if (whole := infinite_value(series)) and (trend := endless.trend(size)) and trend[0] < 0:
        # What is left of a convergent series lies between 0 and its first term.
        left = build(sp.Min if side == UPPER else sp.Max, sp.S.Zero, series.at(series.hi + 1))
        yield Estimate(whole.value - left, f"{whole.reason} and {reason}", (trend[1],))


def _gamma_integral(series: Series) -> Iterator[Estimate]:
    """Falling terms k^(s−1)·exp(−c·k^p) add up to less than their integral from 0 to ∞."""
    ctx, k = series.ctx, series.index
    found = [f for f in sp.Mul.make_args(series.body) if k in free(f.as_base_exp()[1])]
    if len(found) != 1 or k in free(found[0].as_base_exp()[0]) or not ctx.ordered(1, series.lo):
        return
    (base, exponent), rest = found[0].as_base_exp(), series.body / found[0]
    inner, outer = leading(exponent, k), leading(rest, k)
    if not inner or not outer or not ctx.shows(base, ">", 0):
        return
    if exponent != inner[0] * power(k, inner[1]) or rest != outer[0] * power(k, outer[1]):
        return
    c, p, s = -inner[0] * build(sp.log, base), inner[1], outer[1] + 1
    if all(ctx.shows(x, ">", 0) for x in (c, p, s, outer[0])) and ctx.shows(s, "<=", 1):
        bound = outer[0] * build(sp.gamma, s / p) * power(c, -s / p) / p
        yield Estimate(bound, "comparison with Euler's integral for Γ")


def _ratio_test(series: Series) -> Iterator[Estimate]:
    """No term is a larger part of the one before it than the second is of the first."""
    ctx, first, second = series.ctx, series.at(series.lo), series.at(series.lo + 1)
    if not (ctx.defined(second) and ctx.shows(first, ">", 0)):
        return
    ratio = tidy(second / first)
    following = series.at(series.index + 1)
    if proof := _is_fraction(series, ratio) and series.each_step(
        following, "<=", ratio * series.body
    ):
        yield Estimate(first / (1 - ratio), "comparison with a geometric series", (proof,))


def _binomial_series(series: Series) -> Iterator[Estimate]:
    """(1 − q)^(−s) is the sum of q^j·Γ(j + s)/(Γ(s)·j!), whose weights grow like j^(s−1)."""
    if not series.geometric:
        return
    (part, weight, q), ctx, k = series.geometric, series.ctx, series.index
    j, first, start = k - series.lo, series.at(series.lo), series.at(series.lo, part)
    if not (_is_fraction(series, q) and ctx.shows(start, ">=", 0)):
        return
    if not ctx.shows(series.at(series.lo, weight), ">=", 0):
        return
    reason = "comparison with a binomial series"
    growth = leading(weight, k)
    if growth and ctx.defined(sp.Tuple(*growth)) and ctx.shows(s := growth[1] + 1, ">", 0):
        following = substitute(weight, {k: k + 1})
        if proof := series.each_step(following * (j + 1), "<=", weight * (j + s)):
            yield Estimate(first * power(1 - q, -s), reason, (proof,))
        model = growth[0] * build(sp.gamma, j + s) / build(sp.gamma, j + 1)
        if ctx.shows(growth[0], ">=", 0) and (proof := series.each(weight, "<=", model)):
            bound = start * growth[0] * build(sp.gamma, s) * power(1 - q, -s)
            yield Estimate(bound, reason, (proof,))
    if proof := series.each(weight, "<=", series.at(series.lo, weight) * (j + 1)):
        yield Estimate(first / (1 - q) ** 2, reason, (proof,))

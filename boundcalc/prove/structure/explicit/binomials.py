"""Sums of C(n, k)·a^k·b^(n−k): the binomial theorem, and Chernoff's bound on a tail."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from ....terms.build import build, power
from ..factoring import tidy
from ..terms import free
from .shapes import UPPER, Estimate, Series, differences


class _Binomial(NamedTuple):
    """The term scale·C(n, k)·a^k·b^(n−k)·cofactor."""

    n: Expr
    a: Expr
    b: Expr
    scale: Expr
    cofactor: Expr


def _read(series: Series) -> _Binomial | None:
    ctx, k = series.ctx, series.index
    exponentials, rest = series.exponentials
    choices = (f for f in sp.Mul.make_args(rest) if f.as_base_exp()[0].func is sp.binomial)
    choose = next((f.as_base_exp()[0] for f in choices), None)
    if choose is None or choose.args[1] not in (k, choose.args[0] - k):
        return None
    n = choose.args[0]
    if k in free(n) or not ctx.names.is_integer(n) or not ctx.ordered(0, n):
        return None
    a: list[Expr] = []
    b: list[Expr] = []
    scale = []
    for base, slope, offset in exponentials:
        falling = slope.could_extract_minus_sign()
        (b if falling else a).append(power(base, -slope if falling else slope))
        scale.append(power(base, offset + slope * n if falling else offset))
    if not all(map(ctx.defined, (*a, *b, *scale))):
        return None
    return _Binomial(n, sp.Mul(*a), sp.Mul(*b), sp.Mul(*scale), rest / choose)


def binomial_sum(series: Series) -> Estimate | None:
    if not (term := _read(series)):
        return None
    n, a, b, scale, cofactor = term
    before, after = series.lo, n - series.hi
    if not all(gap.is_Integer and 0 <= gap <= 4 for gap in (before, after)):
        return None
    k = series.index
    left_out = [*range(before), *(n - i for i in range(after))]
    if cofactor.func is sp.binomial and cofactor.args[1] in (k, n - k) and a == b == 1:
        m = cofactor.args[0]
        if k in free(m) or left_out or not series.ctx.names.is_integer(m):
            return None
        return Estimate(scale * build(sp.binomial, n + m, n), "Vandermonde's identity")
    if (table := differences(cofactor, k)) is None:
        return None
    moments = (
        series.at(0, d) * sp.ff(n, j).expand(func=True) / sp.factorial(j) * a**j
        for j, d in enumerate(table)
    )
    whole = sp.Add(*(moment * power(tidy(a + b), n - j) for j, moment in enumerate(moments)))
    return Estimate(scale * whole - sp.Add(*map(series.at, left_out)), "the binomial theorem")


def tail_bounds(series: Series, side: int) -> Iterator[Estimate]:
    """Each term is at most z^(k−d) times itself, where d is the end of the tail."""
    term, ctx = _read(series), series.ctx
    if side != UPPER or not term or term.cofactor != 1:
        return
    n, a, b, scale, _ = term
    inside = ctx.ordered(0, series.lo) and ctx.ordered(series.hi, n)
    if not inside or not all(ctx.shows(part, ">=", 0) for part in (a, b, scale)):
        return
    yield Estimate(scale * power(tidy(a + b), n), "the binomial theorem")
    for d, sign in ((series.hi, "<="), (series.lo, ">=")):
        if d in (0, n):
            continue
        mean = a / tidy(a + b)
        for z in (
            d * b / (n * a),
            d * b / ((n - d) * a),
            d / (n * mean),
            sp.exp(4 * (d / n - mean)),
        ):
            if ctx.defined(z) and ctx.shows(z, ">", 0) and ctx.shows(z, sign, 1):
                bound = scale * power(z, -d) * power(tidy(a * z + b), n)
                yield Estimate(bound, "the binomial theorem, as in Chernoff's bound")

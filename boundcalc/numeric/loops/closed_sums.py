"""Closed forms for sums of polynomial-times-geometric terms and of powers of a linear term."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq
from sympy import Expr

from ...core.precision import working_precision
from ...terms.summands import degree, exponentials, slope_of
from .. import reals
from ..program import Body, Program, lower
from ..reals import NAN, ONE, Real
from .index_range import IndexRange

_HIGHEST_DEGREE = 30
_LARGEST_ZETA_EXPONENT = 500
_MOST_GUARD_BITS = 40_000


class _Geometric(NamedTuple):
    """P(k)·q^k. `parts` gives the factors of q, and then the bases that they are powers of."""

    term: Body
    degree: int
    parts: Program


class _Power(NamedTuple):
    """c·(a·k + b)^s. `parts` gives c, a·k + b, a and s."""

    parts: Program


def closed_sum(span: IndexRange) -> Real:
    """The sum if each of its terms has a closed form here, else nan."""
    totals = [
        _geometric_sum(form, span) if isinstance(form, _Geometric) else _power_sum(form, span)
        for form in _forms(span.body)
    ]
    return reals.add(*totals) if totals else NAN


@lru_cache(maxsize=256)
def _forms(body: Body) -> list[_Geometric | _Power]:
    if not all(node.is_Symbol for node in body.inputs):
        return []
    forms = []
    for term in sp.Add.make_args(body.formula):
        form = _as_geometric(term, body) or _as_power(term, body)
        if form is None:
            return []
        forms.append(form)
    return forms


def _as_geometric(term: Expr, body: Body) -> _Geometric | None:
    geometric, cofactor = exponentials(term, body.inputs[0])
    if (order := degree(cofactor, body.inputs[0])) is None or order > _HIGHEST_DEGREE:
        return None
    parts = [*(factor.ratio for factor in geometric), *(factor.base for factor in geometric)]
    return _Geometric(body.with_formula(term), order, lower(parts, body.inputs))


def _as_power(term: Expr, body: Body) -> _Power | None:
    index = body.inputs[0]
    varying = [f for f in sp.Mul.make_args(term) if index in f.free_symbols]
    if len(varying) != 1 or not varying[0].is_Pow or index in varying[0].exp.free_symbols:
        return None
    base, exponent = varying[0].args
    if (slope := slope_of(base, index)) is None:
        return None
    scale = sp.Mul(*(f for f in sp.Mul.make_args(term) if f not in varying), evaluate=False)
    return _Power(lower([scale, base, slope, exponent], body.inputs))


def _geometric_sum(form: _Geometric, span: IndexRange) -> Real:
    first, last = span.first, span.last

    def ratio() -> Real:
        parts = span.at(first, form.parts)
        factors, bases = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return reals.multiply(ONE, *factors) if all(b > 0 or b < 0 for b in bases) else NAN

    def differences(start: int, q: Real) -> list[Real]:
        """((E - q)^j f)(start) for the shift E and each j up to the degree."""
        row = [span.at(start + j, form.term)[0] for j in range(form.degree + 1)]
        leading = []
        while row:
            leading.append(row[0])
            row = [after - q * before for before, after in pairwise(row)]
        return leading

    q = ratio()
    if last is None and not abs(q) < 1:
        return NAN
    if last is not None and q == 1:
        count = fmpq(last - first + 1)
        return reals.add(
            *(d * reals.binomial(count, fmpq(j + 1)) for j, d in enumerate(differences(first, q)))
        )
    if not (q < 1 or q > 1):
        return NAN
    guard = (form.degree + 1) * _bits_below_one(1 - q) + min((last or 0).bit_length(), 2000)
    with working_precision(ctx.prec + min(guard, _MOST_GUARD_BITS)):
        q = ratio()
        tails = [
            reals.add(*(d / (1 - q) ** (j + 1) for j, d in enumerate(differences(start, q))))
            for start in ((first,) if last is None else (first, last + 1))
        ]
        return tails[0] if last is None else reals.add(tails[0], -tails[1])


def _bits_below_one(x: Real) -> int:
    mantissa, exponent = arb(x).mid().man_exp()
    return max(0, -int(exponent) - mantissa.bit_length())


def _power_sum(form: _Power, span: IndexRange) -> Real:
    """By Hurwitz's zeta function, or the digamma function for the harmonic sum."""
    first, last = span.first, span.last
    guard = min(abs(first).bit_length(), _MOST_GUARD_BITS) + 16
    with working_precision(ctx.prec + guard):
        scale, base, slope, exponent = span.at(first, form.parts)
        if slope < 0 and last is not None:
            base, slope = span.at(last, form.parts)[1], -slope
        if not (base > 0 and slope > 0 and abs(exponent) < _LARGEST_ZETA_EXPONENT):
            return NAN
        if last is None and not exponent < -1:
            return NAN

        def tail(start: Real) -> Real:
            return -arb(start).digamma() if exponent == -1 else arb(-exponent).zeta(arb(start))

        start = base / slope
        total = tail(start) - (0 if last is None else tail(start + (last - first + 1)))
        return reals.multiply(scale, reals.power(slope, exponent), total)

"""Finite limits in one variable, for each value of the others, by series.

The variable is written through t → 0⁺ and ℓ = −log t. A series is a sum of c·t^e plus an error
that is O(t^order) up to factors that grow more slowly than any power of 1/t; each c may hold ℓ,
and is such a factor. The limit is that of the constant coefficient, as ℓ → ∞. Every coefficient
that is divided by, or stands under a root or a logarithm, is shown to have a strict sign.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import factorial, floor
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from ..kernel.calculus import derivative
from ..kernel.elementary import exponent_of
from ..kernel.factoring import is_zero, reciprocal
from ..kernel.polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Fact,
    Monomial,
    Poly,
    Unrepresentable,
    applied,
    as_exponent,
    as_rational,
    variable,
)
from ..kernel.sign_sets import POSITIVE
from ..terms.functions import BY_NAME, FunctionRecord
from .region import Region

_LOGARITHMS = [variable(sp.Dummy("l")) for _ in range(3)]
_ARGUMENT = variable(sp.Dummy("z"))
_LENGTHS = (2, 5, 9)
_EXACT = 1000
_FINEST = 1000
# Stands for a positive exponent that depends on the other variables. It is only ever compared
# with fractions whose denominators are at most `_FINEST`, so any positive value would act alike.
_SLIGHTLY = Fraction(1, 10**30)


class _TooShort(Exception):
    """More terms are needed."""


class _Series(NamedTuple):
    terms: dict[Exponent, Poly]
    order: Exponent = _EXACT

    @property
    def least(self) -> Exponent:
        return min(self.terms, default=self.order)


def _series(pairs: Iterable[tuple[Exponent, Poly]], order: Exponent) -> _Series:
    terms: dict[Exponent, Poly] = {}
    for exponent, c in pairs:
        if exponent.denominator > _FINEST:
            raise Unrepresentable
        if exponent < order:
            terms[exponent] = terms.get(exponent, ZERO) + c
    return _Series({e: c for e, c in terms.items() if not is_zero(c)}, order)


def _add(a: _Series, b: _Series) -> _Series:
    return _series([*a.terms.items(), *b.terms.items()], min(a.order, b.order))


def _multiply(a: _Series, b: _Series) -> _Series:
    order = min(a.order + b.least, b.order + a.least)
    pairs = (
        (e + f, c * d) for e, c in a.terms.items() for f, d in b.terms.items() if e + f < order
    )
    return _series(pairs, order)


def _monomial(c: Poly, exponent: Exponent = 0) -> _Series:
    return _series([(exponent, c)], exponent + _EXACT)


class _Expansion:
    def __init__(self, x: Atom, value: _Series, region: Region, level: int, length: int) -> None:
        self.x, self.region, self.level, self.length = x, region, level, length
        self.ell = _LOGARITHMS[level]
        self.atoms = {x: value}

    def of(self, poly: Poly) -> _Series:
        groups = poly.collect(lambda atom: self.x in atom.variables)
        return reduce(_add, (self._term(m, c) for m, c in groups.items()), _Series({}))

    def _term(self, monomial: Monomial, c: Poly) -> _Series:
        result = _monomial(c)
        for atom, exponent in monomial:
            if atom.kind != "exp":
                result = _multiply(result, self._power(self._atom(atom), exponent))
        exponent_part = exponent_of(monomial)
        return self._times_exp(result, self.of(exponent_part)) if exponent_part else result

    def _atom(self, atom: Atom) -> _Series:
        if atom not in self.atoms:
            inner = self.of(atom.argument)
            if atom.kind != "sum":
                inner = (
                    self._log(inner)
                    if atom.kind == "log"
                    else self._call(BY_NAME[atom.kind], inner)
                )
            self.atoms[atom] = inner
        return self.atoms[atom]

    def side(self, c: Poly) -> int:
        """The sign that a coefficient has in the end."""
        if side := self.region.strict_side(c):
            return side
        if self.ell in c.variables:
            for expansion in _expansions(self.ell, -1, None, self.region, self.level + 1):
                try:
                    return expansion.side(_leading(expansion.of(c))[1])
                except _TooShort:
                    continue
        raise Unrepresentable

    def _compose(self, taylor: Iterable[Poly], small: _Series) -> _Series:
        """Σ taylor[k]·small^k, for a series that tends to zero."""
        if small.least <= 0:
            raise _TooShort
        result, power = _Series({}, min(_EXACT, small.least * self.length)), _monomial(ONE)
        for c in taylor:
            result = _add(result, _multiply(_monomial(c), power))
            power = _multiply(power, small)
            power = _series(power.terms.items(), min(power.order, result.order))
        return result

    def _factored(self, series: _Series) -> tuple[Exponent, Poly, int, _Series]:
        """e, c, the sign of c, and r, where the series is c·t^e·(1 + r)."""
        exponent, c = _leading(series)
        side, inverse = self.side(c), reciprocal(c)
        others = ((e - exponent, d * inverse) for e, d in series.terms.items() if e != exponent)
        return exponent, c, side, _series(others, series.order - exponent)

    def _power(self, series: _Series, q: Exponent) -> _Series:
        if q.denominator == 1 and 0 < q <= 16:
            return reduce(_multiply, [series] * int(q))
        exponent, c, side, small = self._factored(series)
        if side < 0 and q.denominator != 1:
            raise Unrepresentable
        binomials = [fmpq(1)]
        for k in range(1, self.length):
            binomials.append(binomials[-1] * (as_rational(q) - k + 1) / k)
        lead = _monomial(self.region.power(c, q), exponent * q)
        return _multiply(lead, self._compose(map(Poly.number, binomials), small))

    def _log(self, series: _Series) -> _Series:
        exponent, c, side, small = self._factored(series)
        if side < 0:
            raise Unrepresentable
        taylor = (Poly.number(fmpq((-1) ** (k + 1), k)) if k else ZERO for k in range(self.length))
        lead = self.region.log(c) - Poly.of(self.ell) * as_rational(exponent)
        return _add(_monomial(lead), self._compose(taylor, small))

    def _times_exp(self, factor: _Series, series: _Series) -> _Series:
        if series.terms and series.least < 0:
            if self.side(_leading(series)[1]) > 0:
                raise Unrepresentable
            return _Series({})
        constant, small = _split(series)
        # exp(rate·ℓ) is a power of t. What is left must be o(ℓ), to count as a coefficient.
        rate = ZERO
        if self.ell in constant.variables:
            found = _limit(
                constant * Poly.of(self.ell, -1), self.ell, -1, None, self.region, self.level + 1
            )
            if found is None:
                if (
                    self.side(
                        constant * Poly.of(self.ell, -1) + _EXACT + abs(as_rational(factor.least))
                    )
                    > 0
                ):
                    raise Unrepresentable
                return _Series({}, _EXACT - 1)
            rate = found
        if rate.rational is None:
            if self.region.sign(-rate + fmpq(floor(factor.least * _FINEST), _FINEST)) != POSITIVE:
                raise Unrepresentable
            return _Series({}, _SLIGHTLY)
        lead = self.region.exp(constant - rate * Poly.of(self.ell))
        taylor = (Poly.number(fmpq(1, factorial(k))) for k in range(self.length))
        growth = _monomial(lead, -as_exponent(rate.rational))
        return _multiply(_multiply(factor, growth), self._compose(taylor, small))

    def _call(self, record: FunctionRecord, series: _Series) -> _Series:
        if series.terms and series.least < 0:
            side = self.side(_leading(series)[1])
            if record.limit is not None and (side > 0 or record.parity):
                value = self.region.read(sp.sympify(record.limit), {})
                return _series([(0, value * (1 if side > 0 else record.parity))], -series.least)
            if record.domain is None and all(sp.sympify(end).is_finite for end in record.image):
                return _Series({}, 0)
            raise Unrepresentable
        constant, small = _split(series)
        inside = record.domain is None or self.region.shows(
            self.region.statement(record.domain, constant)
        )
        if self.ell in constant.variables or not inside:
            raise Unrepresentable
        function, taylor = Poly.of(applied(record.name, Poly.of(_ARGUMENT))), []
        for k in range(self.length):
            function = derivative(function, _ARGUMENT) * fmpq(1, k) if k else function
            taylor.append(self.region.substitute(function, {_ARGUMENT: constant}))
        return self._compose(taylor, small)


def _leading(series: _Series) -> tuple[Exponent, Poly]:
    if not series.terms:
        raise _TooShort
    return series.least, series.terms[series.least]


def _split(series: _Series) -> tuple[Poly, _Series]:
    """The constant coefficient and the rest, of a series without negative powers."""
    if series.order <= 0:
        raise _TooShort
    rest = {e: c for e, c in series.terms.items() if e}
    return series.terms.get(0, ZERO), _Series(rest, series.order)


def _expansions(
    x: Atom, side: int, place: Poly | None, region: Region, level: int
) -> Iterable[_Expansion]:
    if level == len(_LOGARITHMS):
        return
    ell = Poly.of(_LOGARITHMS[level])
    region = region.assuming(Fact(ell - 1, True))
    if place is None:
        # Where exp(x) occurs it is the fastest scale, and x itself is only a logarithm.
        values = [_monomial(ONE * -side, -1), _monomial(ell * -side)]
    else:
        values = [_add(_monomial(place), _monomial(ONE * side, 1))]
    for length in _LENGTHS:
        yield from (_Expansion(x, value, region, level, length) for value in values)


def _limit(
    poly: Poly, x: Atom, side: int, place: Poly | None, region: Region, level: int
) -> Poly | None:
    if x not in poly.variables:
        return poly
    hopeless = []
    for expansion in _expansions(x, side, place, region, level):
        if expansion.atoms[x] in hopeless:
            continue
        try:
            series = expansion.of(poly)
            if not (series.terms and series.least < 0):
                value = _limit(
                    _split(series)[0], expansion.ell, -1, None, expansion.region, level + 1
                )
                if value is not None:
                    return value
            if series.terms:
                return None
        except _TooShort:
            continue
        except Unrepresentable:
            pass
        hopeless.append(expansion.atoms[x])
    return None


def limit(poly: Poly, x: Atom, side: int, place: Poly | None, region: Region) -> Poly | None:
    """The limit as x falls (side +1) or rises to a place, or to infinity if that is None.

    The region must not restrict x.
    """
    return _limit(poly, x, side, place, region, 0)

"""Finite limits in one variable, by the first terms of a series.

There are three scales that fall to 0, each far more slowly than the one before: t, 1/log(1/t) and
1/log log(1/t). The variable is written in one of them. As x = 1/t → ∞, say, x + 1 is (1 + t)/t,
its logarithm is log(1/t) + t + o(t), and so x log(x + 1) − x log x is 1 + o(1).
"""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from ...terms.functions import BY_NAME
from ..calculus import conditions, derivative
from ..elementary import Algebra, exponent_of
from ..factoring import is_zero
from ..polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    applied,
    as_exponent,
    as_rational,
    variable,
)
from ..sign_sets import NEGATIVE, NIL, POSITIVE
from ..statements import Statement, Tends, needs_of
from ..theorems import Inference, Premises, require, rule

# The exponents of the scales. The later an order sorts, the smaller their product is.
Order = tuple[Exponent, ...]
_FLAT, _TINY = (0, 0, 0), (1000, 0, 0)
_HUGE_SCALES: tuple[Order, ...] = ((-1, 0, 0), (0, -1, 0), (0, 0, -1))
_Z = variable(sp.Dummy("z"))
TOO_SHORT = "more terms are needed"


class Truncated(NamedTuple):
    """The terms, largest first, plus something that is small beside the `error`."""

    terms: list[tuple[Order, Poly]]
    error: Order = _TINY

    @property
    def size(self) -> Order:
        return self.terms[0][0] if self.terms else self.error


def _times(a: Order, b: Order, power: Exponent = 1) -> Order:
    return tuple(i + j * power for i, j in zip(a, b, strict=True))


def _scaled(series: Truncated, by: Order, power: Exponent = 1) -> Truncated:
    terms = [(_times(order, by, power), c) for order, c in series.terms]
    return Truncated(terms, _times(series.error, by, power))


class Expansion:
    """As x falls (`side` +1) or rises to a place, with the scale at `level` for its distance."""

    def __init__(
        self, algebra: Algebra, x: Atom, side: int, place: Poly | None, level: int, length: int
    ) -> None:
        self.algebra, self.x, self.length, far = algebra, x, length, _HUGE_SCALES[level]
        near = [(_FLAT, place or ZERO), (_times(_FLAT, far, -1), ONE * side)]
        self.atoms = {x: self._sum(Truncated([(far, ONE * -side)] if place is None else near))}

    def limit(self, poly: Poly) -> Poly:
        return self._constant(self._of(poly))

    def _constant(self, series: Truncated) -> Poly:
        require(not series.terms or series.size >= _FLAT, "the formula may be unbounded")
        require(series.error >= _FLAT, TOO_SHORT)
        return dict(series.terms).get(_FLAT, ZERO)

    def _sum(self, *parts: Truncated) -> Truncated:
        like, error = dict[Order, Poly](), min((part.error for part in parts), default=_TINY)
        for order, c in (term for part in parts for term in part.terms if term[0] <= error):
            like[order] = like.get(order, ZERO) + c
        terms = [(order, like[order]) for order in sorted(like) if not is_zero(like[order])]
        n = self.length
        return Truncated(terms[:n], terms[n - 1][0] if len(terms) > n else error)

    def _product(self, factors: Iterable[Truncated]) -> Truncated:
        def of_two(a: Truncated, b: Truncated) -> Truncated:
            error = min(_times(a.error, b.size), _times(b.error, a.size))
            pairs = ((_times(i, j), c, d) for i, c in a.terms for j, d in b.terms)
            return self._sum(Truncated([(i, c * d) for i, c, d in pairs if i <= error], error))

        return reduce(of_two, factors)

    def _of(self, poly: Poly) -> Truncated:
        groups = poly.collect(lambda atom: self.x in atom.variables)
        return self._sum(*(self._term(monomial, c) for monomial, c in groups.items()))

    def _term(self, monomial: Monomial, c: Poly) -> Truncated:
        powers = (self._power(self._atom(a), e) for a, e in sorted(monomial) if a.kind != "exp")
        rest, inner = self._product([Truncated([(_FLAT, c)]), *powers]), exponent_of(monomial)
        return self._times_exp(rest, self._of(inner)) if inner else rest

    def _atom(self, atom: Atom) -> Truncated:
        if atom not in self.atoms:
            inner = self._of(atom.argument)
            self.atoms[atom] = inner if atom.kind == "sum" else self._call(atom.kind, inner)
        return self.atoms[atom]

    def _taylor(self, function: Poly, series: Truncated) -> Truncated:
        """A function of z, at a series whose limit lies where that is smooth."""
        centre, coefficients = self._constant(series), []
        for _, signs in conditions(function):
            complaint = "a function may be singular" if series.terms else TOO_SHORT
            require(not self.algebra.sign(centre) & (~signs | NIL), complaint)
        for k in range(self.length):
            function = derivative(function, _Z) * fmpq(1, k) if k else function
            coefficients.append(
                Truncated([(_FLAT, self.algebra.substitute(function, {_Z: centre}))])
            )
        small = Truncated([term for term in series.terms if term[0] != _FLAT], series.error)
        value = Truncated([], _FLAT)
        for c in reversed(coefficients):
            value = self._sum(c, value)
            value = value if c is coefficients[0] else self._product([value, small])
        return value

    def _power(self, base: Truncated, e: Exponent) -> Truncated:
        if e.denominator == 1 and 0 < e <= 16:
            return self._product([base] * int(e))
        return _scaled(self._taylor(Poly.of(_Z, e), _scaled(base, base.size, -1)), base.size, e)

    def _log_of_scales(self, order: Order) -> Truncated:
        terms = [(_HUGE_SCALES[k + 1], ONE * -as_rational(order[k])) for k in (0, 1)]
        return Truncated(terms, _HUGE_SCALES[2] if order[2] else _TINY)

    def _times_exp(self, factor: Truncated, inner: Truncated) -> Truncated:
        large = {order: c.rational for order, c in inner.terms if order < _FLAT}
        if None in large.values() or large.keys() - _HUGE_SCALES[1:]:
            # The exponential of what falls to −∞ is below every power of that.
            whole = self._sum(inner, self._log_of_scales(factor.size))
            falls = whole.terms and self.algebra.sign(whole.terms[0][1]) == NEGATIVE
            require(falls and whole.size < _FLAT, "an exponential may be large")
            return Truncated([], _times(_FLAT, whole.size, -self.length))
        rest = Truncated(inner.terms[len(large) :], inner.error)
        value = self._product([factor, self._taylor(Poly.of(applied("exp", Poly.of(_Z))), rest)])
        powers = (as_exponent(large.get(scale, fmpq(0))) for scale in _HUGE_SCALES[1:])
        return _scaled(value, (*powers, 0), -1)

    def _call(self, name: str, inner: Truncated) -> Truncated:
        record, function = BY_NAME[name], Poly.of(applied(name, Poly.of(_Z)))
        if name == "log":
            rest = self._taylor(function, _scaled(inner, inner.size, -1))
            return self._sum(self._log_of_scales(inner.size), rest)
        if not inner.terms or inner.size >= _FLAT:
            return self._taylor(function, inner)
        require(not {sp.oo, -sp.oo} & set(record.image), "a function may be unbounded")
        side = {POSITIVE: 1, NEGATIVE: record.parity}.get(self.algebra.sign(inner.terms[0][1]))
        if record.limit is None or not side:
            return Truncated([], _HUGE_SCALES[2])
        value = self.algebra.read(sp.sympify(record.limit), {}) * side
        return Truncated([(_FLAT, value)], _times(_HUGE_SCALES[2], inner.size, -1))


@rule
def by_series(
    step: Inference,
    poly: Poly,
    x: Atom,
    side: int,
    place: Poly | None,
    level: int,
    length: int,
    premises: Premises,
) -> Statement:
    step.draw_on(premises)
    require(x.kind == "variable" and side in (1, -1), "that is no way to approach a place")
    require(0 < length < 10, "the series is too long")
    step.need_defined(place)
    step.need(*(need for need in needs_of(poly) if x not in need.poly.variables))
    return Tends(poly, x, side, place, Expansion(step, x, side, place, level, length).limit(poly))

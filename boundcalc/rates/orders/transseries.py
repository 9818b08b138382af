"""Asymptotic series in s → ∞, each with a bound on what it leaves out.

A term is a constant times a `Growth`: a product of powers of s, log s, log log s, ... and of
exponentials of other growths. Every step keeps an error term, and a sign that is not certain
raises `Unsupported`, so whatever is returned is a theorem.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key
from itertools import count
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr

from ...terms.build import build, power
from .monomials import Unsupported, canonical

# exp(Σ constant·part). A part is an unbounded Growth, or k for the k-th iterated logarithm of s.
Growth = frozenset[tuple[Any, Expr]]
FLAT: Growth = frozenset()
Term = tuple[Growth, Expr]


class Series(NamedTuple):
    """The terms, largest first, plus O(error); with no error it is exact."""

    terms: tuple[Term, ...]
    error: Growth | None = None


ZERO = Series(())


def constant(value: Any) -> Series:
    return Series(((FLAT, sp.S(value)),)) if value != 0 else ZERO


def growth_of(part: Any) -> Growth:
    return frozenset({(part + 1, sp.S.One)}) if isinstance(part, int) else part


def _part_of(growth: Growth) -> Any:
    if len(growth) == 1:
        ((part, weight),) = growth
        if isinstance(part, int) and part > 0 and weight == 1:
            return part - 1
    return growth


def times(first: Growth, second: Growth, exponent: Any = 1) -> Growth:
    """first·second^exponent."""
    weights = dict(first)
    for part, weight in second:
        weights[part] = canonical(weights.get(part, 0) + weight * exponent)
    return frozenset((part, weight) for part, weight in weights.items() if weight)


def formula_of(growth: Growth, s: Expr) -> Expr:
    def iterated(depth: int) -> Expr:
        return sp.log(iterated(depth - 1)) if depth else s

    return sp.Mul(
        *(
            power(iterated(part - 1), weight)
            if isinstance(part, int) and part
            else build(sp.exp, weight * formula_of(growth_of(part), s))
            for part, weight in growth
        )
    )


class SeriesAlgebra:
    """Arithmetic on series of `length` terms. `sign` is None for a constant that it cannot tell."""

    def __init__(self, sign: Callable[[Expr], int | None], length: int) -> None:
        self._sign, self.length = sign, length
        self._compared: dict[tuple[Growth, Growth], int] = {}

    def sign(self, value: Expr) -> int | None:
        return (value.p > 0) - (value.p < 0) if value.is_Rational else self._sign(value)

    def compare(self, first: Growth, second: Growth) -> int:
        """1, 0 or -1, as first/second tends to infinity, is 1, or tends to zero."""
        if first == second:
            return 0
        if (first, second) not in self._compared:
            self._compared[first, second] = self._trend(times(first, second, -1))
        return self._compared[first, second]

    def _trend(self, growth: Growth) -> int:
        if all(isinstance(part, int) for part, _ in growth):
            weights = [weight for _, weight in sorted(growth, key=lambda item: item[0])]
        else:
            weights = [w for _, w in self._merged((growth_of(p), w) for p, w in growth)]
        for weight in weights:
            if (sign := self.sign(weight)) is None:
                raise Unsupported
            if sign:
                return sign
        return 0

    def _merged(self, terms: Iterable[Term]) -> list[Term]:
        like: dict[Growth, list[Expr]] = {}
        for growth, value in terms:
            like.setdefault(growth, []).append(value)
        merged: list[Term] = []
        for growth in sorted(like, key=cmp_to_key(self.compare), reverse=True):
            if merged and not self.compare(merged[-1][0], growth):
                like[growth].append(merged.pop()[1])
            merged.append((growth, canonical(sp.Add(*like[growth]))))
        return [(growth, value) for growth, value in merged if value]

    def collect(self, terms: Iterable[Term], errors: Iterable[Growth | None] = ()) -> Series:
        bounds = (error for error in errors if error is not None)
        error = max(bounds, key=cmp_to_key(self.compare), default=None)
        kept = self._merged(t for t in terms if error is None or self.compare(t[0], error) > 0)
        if len(kept) > self.length:
            return Series(tuple(kept[: self.length]), kept[self.length][0])
        return Series(tuple(kept), error)

    def add(self, *parts: Series) -> Series:
        return self.collect((t for part in parts for t in part.terms), (p.error for p in parts))

    def scaled(self, series: Series, value: Any, growth: Growth = FLAT) -> Series:
        terms = tuple((times(g, growth), canonical(c * value)) for g, c in series.terms)
        return Series(terms, None if series.error is None else times(series.error, growth))

    def multiply(self, first: Series, second: Series) -> Series:
        if ZERO in (first, second):
            return ZERO
        pairs = ((first, second), (second, first))
        errors = [times(a.error, bound_of(b)) for a, b in pairs if a.error is not None]
        terms = ((times(g, h), a * b) for g, a in first.terms for h, b in second.terms)
        return self.collect(terms, errors)

    def settled(self, series: Series) -> Series:
        """The series with a first term that is certainly not zero, or with no term."""
        for position, (growth, value) in enumerate(series.terms):
            if (sign := self.sign(value)) is None:
                return Series((), growth)
            if sign:
                return Series(series.terms[position:], series.error)
        return Series((), series.error)

    def eventual_sign(self, series: Series) -> int:
        series = self.settled(series)
        if not series.terms and series.error is not None:
            raise Unsupported
        return self.sign(series.terms[0][1]) or 0 if series.terms else 0

    def factored(self, series: Series) -> tuple[Growth, Expr, Series]:
        """(growth, value, z), with the series equal to value·growth·(1 + z) and z → 0."""
        terms, error = self.settled(series)
        if not terms:
            raise Unsupported
        growth, value = terms[0]
        inverse = times(FLAT, growth, -1)
        return growth, value, self.scaled(Series(terms[1:], error), 1 / value, inverse)

    def split(self, series: Series) -> tuple[list[Term], Expr, Series]:
        """The unbounded terms, the constant, and the rest with the error."""
        trends = [(self.compare(term[0], FLAT), term) for term in series.terms]
        large = [term for trend, term in trends if trend > 0]
        flat = sp.Add(*(term[1] for trend, term in trends if trend == 0))
        return large, flat, Series(tuple(t for trend, t in trends if trend < 0), series.error)

    def vanishes(self, series: Series) -> bool:
        return series == ZERO or self.compare(bound_of(series), FLAT) < 0

    def taylor(self, coefficients: Iterable[Any], z: Series) -> Series:
        """Σ coefficient·z^k, for a function that is smooth at 0 and a z that tends to 0."""
        total, monomial = ZERO, constant(1)
        for degree, coefficient in enumerate(coefficients):
            if coefficient != 0:
                total = self.add(total, self.scaled(monomial, coefficient))
            monomial = self.multiply(monomial, z)
            if monomial == ZERO:
                return total
            lost = total.error is not None and self.compare(bound_of(monomial), total.error) <= 0
            if lost or degree >= self.length:
                break
        return self.add(total, Series((), bound_of(monomial)))

    def power(self, series: Series, exponent: Expr) -> Series:
        if exponent.is_Integer and 0 <= exponent <= 4:
            total = constant(1)
            for _ in range(exponent):
                total = self.multiply(total, series)
            return total
        settled = self.settled(series)
        if not settled.terms and self.sign(exponent) == 1:
            return Series(
                (), None if settled.error is None else times(FLAT, settled.error, exponent)
            )
        growth, value, z = self.factored(settled)
        if self.sign(value) != 1 and not exponent.is_Integer:
            raise Unsupported
        expansion = self.taylor(_binomials(exponent), z)
        return self.scaled(expansion, power(value, exponent), times(FLAT, growth, exponent))

    def log(self, series: Series) -> Series:
        growth, value, z = self.factored(series)
        if self.sign(value) != 1:
            raise Unsupported
        tail = self.taylor((sp.Rational((-1) ** (k + 1), k) if k else 0 for k in count()), z)
        leading = self.collect((growth_of(part), weight) for part, weight in growth)
        return self.add(leading, constant(sp.expand_log(sp.log(value), factor=True)), tail)

    def exp(self, series: Series) -> Series:
        large, flat, small = self.split(series)
        if not self.vanishes(small):
            raise Unsupported
        expansion = self.taylor((1 / sp.factorial(k) for k in count()), small)
        growth = frozenset((_part_of(part), weight) for part, weight in large)
        factors = (build(sp.exp, term) for term in sp.Add.make_args(flat))
        return self.scaled(expansion, sp.Mul(*factors), growth)


def bound_of(series: Series) -> Growth:
    """A growth that bounds a series other than ZERO."""
    bound = series.terms[0][0] if series.terms else series.error
    assert bound is not None
    return bound


def _binomials(exponent: Expr) -> Iterator[Expr]:
    coefficient = sp.S.One
    for k in count():
        yield coefficient
        coefficient = canonical(coefficient * (exponent - k) / (k + 1))

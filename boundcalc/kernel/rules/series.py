"""Asymptotic series as s → ∞, and the finite limits that they show.

A term is a coefficient times a growth: a product of powers of s, log s, log log s, ... and of
exponentials of unbounded growths. A growth is kept as its logarithm, so that growths multiply by
adding. As x = s → ∞, say, log(x + 1) is log s + log(1 + 1/s), which is log s + 1/s + O(1/s²) by
Taylor's theorem. So x log(x + 1) − x log x is 1 + O(1/s), and tends to 1.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cmp_to_key
from itertools import groupby

import sympy as sp
from flint import fmpq

from ...terms.functions import BY_NAME
from ..calculus import conditions, derivative
from ..elementary import PLAIN, Algebra, exponent_of
from ..factoring import is_zero
from ..polynomials import ONE, ZERO, Atom, Monomial, Poly, Unrepresentable, applied, total, variable
from ..sequents import Inference, Premises, require, rule
from ..sign_sets import NEGATIVE, NIL, POSITIVE
from ..statements import Statement, Tends, needs_of

Term = tuple[Poly, Poly]  # a growth and its coefficient
Series = list[Term]  # largest first; the last coefficient may be known only to be BOUNDED
S, _Z, _REST = map(variable, sp.symbols("s z rest", cls=sp.Dummy))
BOUNDED, LOG_S = Poly.of(_REST), PLAIN.log(Poly.of(S))
TOO_SHORT = "more terms are needed"


class Expansion:
    """Series of `length` terms, as x falls (`side` +1) or rises to a place."""

    exact = False  # whether a growth may have exponents that are not rational

    def __init__(self, algebra: Algebra, x: Atom, side: int, place: Poly | None, length: int):
        self.algebra, self.x, self.length, self.trend = algebra, x, length, cache(self._trend)
        near = [(LOG_S, ONE * -side)] if place is None else [(ZERO, place), (-LOG_S, ONE * side)]
        self.atoms = {x: self.sum(near)}

    def _trend(self, growth: Poly) -> int:
        """1 if the growth tends to ∞, −1 if it tends to 0, and 0 if it is 1."""
        return self.lead(terms) if (terms := self.log_of(growth)) else 0

    def log_of(self, growth: Poly) -> Series:
        terms = []
        for monomial, c in growth.collect(lambda atom: S in atom.variables).items():
            logs = (PLAIN.log(Poly.of(a)) * fmpq(str(e)) for a, e in monomial if a.kind != "exp")
            terms += [] if is_zero(c) else [(total([exponent_of(monomial), *logs]), c)]
        if all(own.atom and own.atom.kind == "log" for own, _ in terms):
            # Of s, log s, log log s, ..., each is far above the next.
            return sorted(terms, key=lambda term: len(term[0].nested_atoms))
        return self.sum(terms)

    def lead(self, series: Series) -> int:
        """The strict sign of the first term."""
        require(series and series[0][1] != BOUNDED, TOO_SHORT)
        require((sign := self.algebra.sign(series[0][1])) in (POSITIVE, NEGATIVE), "it may be 0")
        return 1 if sign == POSITIVE else -1

    def limit(self, series: Series) -> Poly:
        if not series or self.trend(series[0][0]) < 0:
            return ZERO
        require(series[0][1] != BOUNDED, TOO_SHORT)
        require(not self.trend(series[0][0]), "the formula may be unbounded")
        return series[0][1]

    def _compare(self, first: Term, second: Term) -> int:
        return self.trend(second[0] - first[0])

    def sum(self, terms: Iterable[Term]) -> Series:
        rank, series = cmp_to_key(self._compare), Series()
        for _, like in groupby(sorted(terms, key=rank), rank):
            growths, parts = zip(*like, strict=True)
            vague = any(_REST in part.variables for part in parts)
            if vague or not is_zero(coefficient := total(parts)):
                if vague or len(series) == self.length:
                    return [*series, (growths[0], BOUNDED)]
                series.append((growths[0], coefficient))
        return series

    def product(self, series: Series, *others: Series) -> Series:
        for other in others:
            series = self.sum((g + h, c * d) for g, c in series for h, d in other)
        return series

    def of(self, poly: Poly) -> Series:
        groups = poly.collect(lambda atom: self.x in atom.variables)
        return self.sum(term for group in groups.items() for term in self._term(*group))

    def _term(self, monomial: Monomial, c: Poly) -> Series:
        rest, inner = [(ZERO, c)], exponent_of(monomial)
        for atom, e in sorted(pair for pair in monomial if pair[0].kind != "exp"):
            if (base := self.atoms.get(atom)) is None:
                base = self.atoms[atom] = self.call(atom, self.of(atom.argument))
            if e.denominator == 1 and 0 < e <= 16:
                rest = self.product(rest, *[base] * int(e))
            else:
                growth, unit = self._factored(Poly.of(_Z, e), base)
                rest = self.product(rest, unit, [(growth * fmpq(str(e)), ONE)])
        return self.times_exp(rest, self.of(inner)) if inner and rest else rest

    def _factored(self, function: Poly, series: Series) -> tuple[Poly, Series]:
        """The first growth, and a function of the series over that."""
        growth = series[0][0] if series else ZERO
        return growth, self._taylor(function, self.product(series, [(-growth, ONE)]))

    def _taylor(self, function: Poly, series: Series) -> Series:
        """A function of z, at a series whose limit lies where that is smooth."""
        centre, small = self.limit(series), [term for term in series if self.trend(term[0])]
        for _, signs in conditions(function):
            require(not self.algebra.sign(centre) & (~signs | NIL), "a function may be singular")
        terms, power = Series(), [(ZERO, ONE)]
        with suppress(Unrepresentable):  # the table's derivatives may end early
            for k in range(1, self.length + 1 if small else 2):
                value = self.algebra.substitute(function, {_Z: centre})
                terms += [(growth, c * value) for growth, c in power]
                power = self.product(power, small)
                function = derivative(function, _Z) * fmpq(1, k)
        return self.sum([*terms, *((growth, BOUNDED) for growth, _ in power)])

    def times_exp(self, factor: Series, inner: Series) -> Series:
        large = [term for term in inner if self.trend(term[0]) > 0 or term == (ZERO, BOUNDED)]
        if any(c == BOUNDED or (c.rational is None and not self.exact) for _, c in large):
            # The exponential of what falls to −∞ is below every power of that.
            whole = self.sum([*inner, *self.log_of(factor[0][0])])
            require(self.lead(whole) < 0 < self.trend(whole[0][0]), "an exponential may be large")
            return [(whole[0][0] * -self.length, BOUNDED)]
        rest = self._taylor(PLAIN.exp(Poly.of(_Z)), inner[len(large) :])
        return self.product(factor, rest, [(total(PLAIN.exp(g) * c for g, c in large), ONE)])

    def call(self, atom: Atom, inner: Series) -> Series:
        """The atom, given the series of its argument."""
        if atom.kind == "sum":
            return inner
        record, function = BY_NAME[atom.kind], Poly.of(applied(atom.kind, Poly.of(_Z)))
        if atom.kind == "log":
            growth, unit = self._factored(function, inner)
            return self.sum([*self.log_of(growth), *unit])
        if not inner or self.trend(inner[0][0]) <= 0 or inner[0][1] == BOUNDED:
            return self._taylor(function, inner)
        require(not {sp.oo, -sp.oo} & set(record.image), "a function may be unbounded")
        if record.limit is None or not (side := 1 if self.lead(inner) > 0 else record.parity):
            return [(ZERO, BOUNDED)]
        return [(ZERO, PLAIN.read(sp.S(record.limit), {}) * side), (-inner[0][0], BOUNDED)]


@rule
def by_series(
    step: Inference, poly: Poly, x: Atom, side: int, place: Poly | None, n: int, premises: Premises
) -> Statement:
    """A limit, from the first n terms."""
    step.draw_on(premises)
    require(x.kind == "variable" and side in (1, -1), "that is no way to approach a place")
    require(0 < n < 10, "the series is too long")
    step.need_defined(place)
    step.need(*(need for need in needs_of(poly) if x not in need.poly.variables))
    near = Expansion(step, x, side, place, n)
    return Tends(poly, x, side, place, near.limit(near.of(poly)))

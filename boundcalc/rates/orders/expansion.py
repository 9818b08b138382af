"""Expand a formula in s → ∞ as an asymptotic series."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import sympy as sp
from sympy import Expr

from ...core.budget import Budget
from ...numeric.exact import sign_at, truth_at
from ...terms.build import build, relation, substitute
from ...terms.claims import Names
from ...terms.functions import BY_HEAD, digamma
from ...terms.logic import negation
from ...terms.nodes import Indicator
from .monomials import Unsupported
from .region_signs import RegionSigns, signs_on
from .transseries import (
    FLAT,
    ZERO,
    Growth,
    Series,
    SeriesAlgebra,
    bound_of,
    constant,
    growth_of,
    times,
)

S = sp.Symbol("(s)", positive=True)
_LENGTHS = (2, 5, 10)
_Answer = TypeVar("_Answer")


class Wobbles:
    """Symbols for quantities that vary with s but stay in a closed, bounded range.

    A sign that holds on all of that range holds with a margin, so they may stand in coefficients.
    """

    def __init__(self, units: Collection[sp.Symbol] = (), given: tuple[Any, ...] = ()) -> None:
        self.symbols: dict[Any, sp.Symbol] = {unit: unit for unit in units}
        self.given = [*given, *(relation(unit, ">", 0) for unit in units)]

    def unit(self, key: Any) -> sp.Symbol:
        """One that lies between two unknown positive constants."""
        return self._symbol(key, lambda w: [relation(w, ">", 0)])

    def between(self, key: Any, lo: int, hi: int) -> sp.Symbol:
        return self._symbol(key, lambda w: [relation(w, ">=", lo), relation(w, "<=", hi)])

    def _symbol(self, key: Any, conditions: Callable[[sp.Symbol], list[Any]]) -> sp.Symbol:
        if key not in self.symbols:
            self.symbols[key] = sp.Symbol(f"(w{len(self.symbols)})")
            self.given += conditions(self.symbols[key])
            self.__dict__.pop("signs", None)
        return self.symbols[key]

    @cached_property
    def signs(self) -> RegionSigns:
        return signs_on(self.given, Names())

    def sign(self, value: Expr) -> int | None:
        if not value.free_symbols:
            return sign_at(value, {})
        return next((sign for sign in (1, -1) if self.signs.positive(sign * value)), None)


class Limits:
    """Questions about formulas in `S`, answered with as few terms as they need.

    With `whole`, s runs over the integers.
    """

    def __init__(
        self,
        wobbles: Wobbles,
        budget: Budget,
        *,
        whole: bool = False,
        sign: Callable[[Expr], int | None] | None = None,
    ) -> None:
        self.wobbles, self.budget = wobbles, budget
        self.names = Names(integers=frozenset({S.name} if whole else ()))
        self._expanders = [
            _Expander(self, SeriesAlgebra(sign or wobbles.sign, n)) for n in _LENGTHS
        ]
        self.algebra = self._expanders[0].algebra

    def _ask(self, question: Callable[["_Expander"], _Answer]) -> _Answer:
        for expander in self._expanders[:-1]:
            try:
                return question(expander)
            except _NoExpansion:
                raise
            except Unsupported:
                continue
        return question(self._expanders[-1])

    def leading(self, expr: Expr) -> tuple[int, Growth]:
        """The eventual sign and the order; a formula that is eventually zero has sign 0."""

        def question(expander: _Expander) -> tuple[int, Growth]:
            series = expander.algebra.settled(expander.series(expr))
            sign = expander.algebra.eventual_sign(series)
            return sign, bound_of(series) if sign else FLAT

        return self._ask(question)

    def bound(self, expr: Expr) -> Growth | None:
        """A growth that bounds the formula, as low as can be found; None if it is zero."""
        try:
            sign, growth = self.leading(expr)
        except _NoExpansion:
            raise
        except Unsupported:
            return bound_of(self._expanders[-1].series(expr))
        return growth if sign else None

    def eventually(self, condition: Any) -> bool:
        """Whether the condition holds for all large s or fails for all large s."""
        return self._ask(lambda expander: expander.truth(condition))


class _NoExpansion(Unsupported):
    """More terms would not help."""


class _Expander:
    def __init__(self, limits: Limits, algebra: SeriesAlgebra) -> None:
        self.limits, self.wobbles, self.algebra = limits, limits.wobbles, algebra
        self._known: dict[Expr, Series] = {S: Series(((growth_of(0), sp.S.One),))}

    def series(self, expr: Expr) -> Series:
        if expr not in self._known:
            self.limits.budget.check()
            self._known[expr] = self._expand(expr)
        return self._known[expr]

    def sign(self, expr: Expr) -> int:
        return self.algebra.eventual_sign(self.series(expr))

    def truth(self, condition: Any) -> bool:
        if isinstance(condition, sp.And | sp.Or):
            return self._connective(condition)
        if isinstance(condition, sp.Implies):
            return self.truth(build(sp.Or, negation(condition.args[0]), condition.args[1]))
        if isinstance(condition, sp.Not):
            return not self.truth(condition.args[0])
        if not condition.free_symbols and (truth := truth_at(condition, {})) is not None:
            return truth
        if not condition.is_Relational:
            raise _NoExpansion
        gap = condition.lhs - condition.rhs
        if gap.has(sp.floor, sp.ceiling):
            # Rounding a bound to meet it leaves only the rounding error, whose sign is known.
            gap = gap.replace(lambda e: isinstance(e, sp.floor | sp.ceiling), self._unrounded)
            if not gap.has(S) and self.wobbles.signs.holds(build(condition.func, gap, sp.S.Zero)):
                return True
            gap = condition.lhs - condition.rhs
        try:
            sign = self.sign(gap)
        except Unsupported:
            if sp.expand(gap) != 0:
                raise
            sign = 0
        return bool(condition.func(sp.Integer(sign), 0))

    def _connective(self, condition: Any) -> bool:
        decisive, doubt = isinstance(condition, sp.Or), None
        for part in condition.args:
            try:
                if self.truth(part) == decisive:
                    return decisive
            except Unsupported as failure:
                doubt = failure
        if doubt:
            raise doubt
        return not decisive

    def _unrounded(self, expr: Any) -> Expr:
        if self.limits.names.is_integer(expr.args[0]):
            return expr.args[0]
        gap = self.wobbles.between(expr, 0, 1)
        return expr.args[0] + (gap if isinstance(expr, sp.ceiling) else -gap)

    def _expand(self, expr: Any) -> Series:
        algebra = self.algebra
        if not expr.has(S):
            if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
                raise _NoExpansion
            return constant(expr)
        if expr.is_Add:
            return algebra.add(*map(self.series, expr.args))
        if expr.is_Mul:
            total = constant(1)
            for factor in expr.args:
                total = algebra.multiply(total, self.series(factor))
            return total
        if expr.is_Pow:
            return self._power(expr.base, expr.exp)
        if isinstance(expr, sp.Piecewise):
            for value, condition in expr.args:
                if self.truth(condition):
                    return self.series(value)
            raise _NoExpansion
        if isinstance(expr, Indicator):
            return constant(int(self.truth(expr.args[0])))
        if isinstance(expr, sp.Max | sp.Min):
            return self._extremum(expr)
        if isinstance(expr, sp.binomial):
            n, k = expr.args
            factorials = [build(sp.gamma, x + 1) for x in (n, k, n - k)]
            return self.series(factorials[0] / factorials[1] / factorials[2])
        if len(expr.args) != 1:
            raise _NoExpansion
        return self._function(expr, expr.args[0])

    def _power(self, base: Expr, exponent: Expr) -> Series:
        if not exponent.has(S):
            return self.algebra.power(self.series(base), exponent)
        sign = self.sign(base)
        if sign == 0 and self.sign(exponent) > 0:
            return ZERO
        if sign <= 0:
            raise _NoExpansion
        return self._exp(exponent * sp.log(base, evaluate=not base.has(S)))

    def _exp(self, x: Expr) -> Series:
        algebra, series = self.algebra, self.series(x)
        if series.error is None or algebra.compare(series.error, FLAT) < 0:
            return algebra.exp(series)
        if algebra.length < _LENGTHS[-1]:
            raise Unsupported
        unit = self.wobbles.unit((sp.exp, x))
        if algebra.compare(series.error, FLAT) == 0:
            return algebra.scaled(algebra.exp(Series(series.terms)), unit)
        # The exponent has too many unbounded terms: the last one absorbs the rest.
        *exact, (growth, value) = series.terms or [(FLAT, sp.S.Zero)]
        if not algebra.sign(value):
            raise Unsupported
        return algebra.exp(Series((*exact, (growth, value * unit))))

    def _extremum(self, expr: Any) -> Series:
        algebra, outward = self.algebra, 1 if isinstance(expr, sp.Max) else -1
        best, *others = map(self.series, expr.args)
        for other in others:
            gap = algebra.settled(algebra.add(other, algebra.scaled(best, -1)))
            if not gap.terms:
                best = algebra.add(best, gap)
            elif algebra.eventual_sign(gap) == outward:
                best = other
        return best

    def _function(self, expr: Any, x: Expr) -> Series:
        algebra = self.algebra
        if isinstance(expr, sp.exp):
            return self._exp(x)
        if isinstance(expr, sp.log):
            return self._log(x)
        if isinstance(expr, sp.Abs):
            series = algebra.settled(self.series(x))
            return algebra.scaled(series, algebra.eventual_sign(series)) if series.terms else series
        if isinstance(expr, sp.factorial):
            return self.series(build(sp.gamma, x + 1))
        if isinstance(expr, sp.floor | sp.ceiling):
            return self._rounded(expr, x)
        if expr.func not in BY_HEAD:
            raise _NoExpansion
        large, flat, small = algebra.split(self.series(x))
        if large or not algebra.vanishes(small):
            return self._at_infinity(expr, x)
        if isinstance(expr, sp.gamma | sp.loggamma | digamma) and algebra.sign(flat) != 1:
            if self.sign(x) <= 0 or flat != 0:
                raise _NoExpansion
            shifted = build(expr.func, x + 1)
            steps = {
                sp.gamma: shifted / x,
                sp.loggamma: shifted - sp.log(x),
                digamma: shifted - 1 / x,
            }
            return self.series(steps[expr.func])
        return algebra.taylor(_taylor_coefficients(expr.func, flat), small)

    def _log(self, x: Any) -> Series:
        """Taken apart first, since a factor may have a logarithm but no series of its own."""
        if isinstance(x, sp.factorial | sp.gamma):
            return self.series(
                sp.loggamma(x.args[0] + int(isinstance(x, sp.factorial)), evaluate=False)
            )
        return self.algebra.log(self.series(x))

    def _rounded(self, expr: Any, x: Expr) -> Series:
        large, flat, small = self.algebra.split(self.series(x))
        if large or flat.free_symbols or not self.algebra.vanishes(small):
            return self.series(self._unrounded(expr))
        if not flat.is_Integer:
            return constant(_whole(expr.func, flat))
        return constant(expr.func(flat + sp.Rational(self.algebra.eventual_sign(small), 2)))

    def _at_infinity(self, expr: Any, x: Expr) -> Series:
        algebra = self.algebra
        if isinstance(expr, sp.sin | sp.cos):
            return constant(self.wobbles.between(expr, -1, 1))
        up, down = build(sp.exp, x), build(sp.exp, -x)
        hyperbolic = {sp.sinh: (up - down) / 2, sp.cosh: (up + down) / 2}
        hyperbolic[sp.tanh] = (up - down) / (up + down)
        if expr.func in hyperbolic:
            return self.series(hyperbolic[expr.func])
        growth, _, _ = algebra.factored(self.series(x))
        if algebra.compare(growth, FLAT) <= 0:
            raise Unsupported
        if isinstance(expr, sp.atan):
            return self.series(self.sign(x) * sp.pi / 2 - sp.atan(1 / x, evaluate=False))
        if self.sign(x) < 0:
            raise _NoExpansion
        if isinstance(expr, sp.gamma):
            return self._exp(sp.loggamma(x, evaluate=False))
        # Stirling's series, whose error is at most the first term left out.
        evens = range(2, algebra.length + 3, 2)
        if isinstance(expr, sp.loggamma):
            main = (x - sp.S.Half) * sp.log(x) - x + sp.log(2) / 2 + sp.log(sp.pi) / 2
            main += sum(sp.bernoulli(k) / (k * (k - 1)) * x ** (1 - k) for k in evens)
        elif isinstance(expr, digamma):
            main = sp.log(x) - 1 / (2 * x) - sum(sp.bernoulli(k) / k * x**-k for k in evens)
        else:
            raise _NoExpansion
        return algebra.add(self.series(main), Series((), times(FLAT, growth, -evens[-1] - 1)))


def _whole(head: Any, number: Expr) -> Expr:
    """floor or ceiling of a constant that is shown not to be an integer."""
    below = sp.floor(number.evalf(30))
    if sign_at(number - below, {}) != 1 or sign_at(below + 1 - number, {}) != 1:
        raise Unsupported
    return below + int(head is sp.ceiling)


def _taylor_coefficients(head: Any, point: Expr) -> Iterator[Expr]:
    """As many as the function table's derivatives give."""
    x = sp.Dummy()
    derivative = head(x)
    for k in count():
        yield substitute(derivative, {x: point}) / sp.factorial(k)
        derivative = derivative.diff(x).replace(
            lambda e: isinstance(e, sp.polygamma) and e.args[0] == 0, lambda e: digamma(e.args[1])
        )
        if derivative.has(sp.Derivative, sp.polygamma):
            return

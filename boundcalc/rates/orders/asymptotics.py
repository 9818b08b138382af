"""What a formula does as s → ∞, by the kernel's series (`kernel/rules/series.py`).

The formula is read as a polynomial, with each maximum or case settled by its eventual sign. What
keeps oscillating becomes a *wobble*: a symbol that varies in a closed, bounded range. A sign that
holds on all of that range holds with a margin, so a wobble may stand in a coefficient. Thus
⌈√s⌉·(2 + sin s) is (√s + w)·(2 + w′) with 0 ≤ w ≤ 1 and |w′| ≤ 1: positive, and of order √s.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import sympy as sp
from flint import fmpq
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.symbolic import symbolic
from ...core.budget import Budget
from ...kernel.elementary import PLAIN, Algebra
from ...kernel.polynomials import PI, ZERO, Atom, Poly, Unrepresentable, monic, variable
from ...kernel.rules import series
from ...kernel.rules.series import BOUNDED, TOO_SHORT, Expansion, Series
from ...kernel.sequents import Rejected, require
from ...kernel.sign_sets import (
    ANY_SIGN,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    POSITIVE,
    SIGNS_OF_RELATION,
    orientation,
)
from ...numeric.exact import sign_at, truth_at
from ...terms.build import build, relation, substitute
from ...terms.claims import Names
from ...terms.functions import BY_NAME
from ...terms.logic import plain_logic
from ...terms.nodes import Indicator
from .monomials import Unsupported
from .obligations import formula_of
from .region_signs import signs_on

S = Symbol("(s)", positive=True)
Growth = Poly  # the logarithm of a product of powers of s, log s, ... and exponentials
_LENGTHS = (2, 4, 9)
_SIGNS = {1: POSITIVE, 0: NIL, -1: NEGATIVE, None: ANY_SIGN}


def growth_formula(growth: Growth, s: Expr) -> Expr:
    return substitute(formula_of(PLAIN.exp(growth)), {series.S.node: s})


def exponents_in(growth: Growth) -> Iterator[tuple[int, Expr]]:
    """The exponent of s (0), of log s (1), and so on, if there is no exponential."""
    for monomial, weight in growth.collect(lambda atom: series.S in atom.variables).items():
        if not (atom := monic(monomial).atom) or atom.kind != "log":
            raise Unsupported
        yield len(atom.argument.nested_atoms) - 1, formula_of(weight)


@contextmanager
def _or_unsupported() -> Iterator[None]:
    try:
        yield
    except (Rejected, Unrepresentable):
        raise Unsupported from None


class Limits(Algebra):
    """Questions about formulas in `S`, which runs over the integers if it is `whole`.

    The `units` lie between two positive constants. `constant_sign` is asked about a coefficient
    that holds nothing but the names in `constants`.
    """

    def __init__(
        self,
        budget: Budget,
        units: Iterable[Symbol] = (),
        whole: bool = False,
        constants: frozenset[str] = frozenset(),
        constant_sign: Callable[[Expr], int | None] = lambda _: None,
        given: Iterable[Boolean] = (),
    ) -> None:
        self.budget, self.constants, self.constant_sign = budget, constants, constant_sign
        self.names = Names(integers=frozenset({S.name} if whole else ()))
        self.given = [*given, *(relation(unit, ">", 0) for unit in units)]
        self._expansions = [_FullExpansion(self, length) for length in _LENGTHS]
        self._values = {S: Poly.of(series.S)}
        self._signs: dict[Poly, int] = {}
        self._wobbles: dict[object, Poly] = {}

    @_or_unsupported()
    def leading(self, expr: Expr) -> tuple[int | None, Growth]:
        """The eventual sign and the order. With no sign, the growth is only a bound."""
        if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise Unsupported
        if not (terms := self._series(self.read(expr, self._values))):
            return 0, ZERO
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.sign(terms[0][1])), terms[0][0]

    @_or_unsupported()
    def trend(self, growth: Growth) -> int:
        """1, 0 or −1, as the growth tends to ∞, is 1, or tends to 0."""
        return self._expansions[0].trend(growth)

    @_or_unsupported()
    def eventually(self, condition: Boolean) -> bool:
        """Whether the condition holds for all large s or fails for all large s."""
        if not condition.free_symbols and (truth := truth_at(condition, {})) is not None:
            return truth
        if isinstance(plain := plain_logic(condition), sp.And | sp.Or):
            decisive, truths = isinstance(plain, sp.Or), list(map(self.truth, plain.args))
            require(decisive in truths or None not in truths, "a part may not settle")
            return decisive == (decisive in truths)
        require(plain.is_Relational and not plain.has(sp.nan, sp.zoo, sp.I), "it is no comparison")
        left, right = (self.read(side, self._values) for side in plain.args)
        signs, wanted = self.sign(left - right), SIGNS_OF_RELATION[plain.rel_op]
        require(not (signs & wanted and signs & ~wanted), "it may not settle")
        return bool(signs & wanted)

    def truth(self, condition: Boolean) -> bool | None:
        try:
            return self.eventually(condition)
        except Unsupported:
            return None

    def wobble(self, key: object, *ends: int) -> Poly:
        """One between these ends or, with none, between two unknown positive constants."""
        if key not in self._wobbles:
            w = Symbol(f"(w{len(self._wobbles)})")
            self._wobbles[key] = Poly.of(variable(w))
            signs = (">=", "<=") if ends else (">",)
            self.given += (relation(w, *bound) for bound in zip(signs, ends or (0,), strict=True))
        return self._wobbles[key]

    def _series(self, poly: Poly) -> Series:
        """With as few terms as show the first one."""
        for expansion in self._expansions[:-1]:
            try:
                if not (terms := expansion.of(poly)) or terms[0][1] != BOUNDED:
                    return terms
            except Rejected as failure:
                require(TOO_SHORT in failure.args, "more terms would not help")
        return self._expansions[-1].of(poly)

    def sign(self, poly: Poly) -> int:
        """The signs that it may have for large s."""
        if poly.rational is not None or poly == BOUNDED:
            return super().sign(poly)
        if poly not in self._signs:
            self.budget.check()
            moves = series.S in poly.variables
            self._signs[poly] = self._eventual_signs(poly) if moves else self._steady_signs(poly)
        return self._signs[poly]

    def _eventual_signs(self, poly: Poly) -> int:
        try:
            terms = self._series(poly)
            return _SIGNS[self._expansions[0].lead(terms) if terms else 0]
        except (Rejected, Unrepresentable):
            return ANY_SIGN

    def _steady_signs(self, poly: Poly) -> int:
        if not (value := formula_of(poly)).free_symbols:
            return _SIGNS[sign_at(value, {})]
        if all(x.name in self.constants for x in value.free_symbols):
            return _SIGNS[self.constant_sign(value)]
        signs = signs_on(self.given, Names())
        for side in (1, -1):
            if signs.nonnegative(side * value):
                return _SIGNS[side] | (0 if signs.positive(side * value) else NIL)
        return ANY_SIGN

    def convert(self, node: Expr, values: dict[Expr, Poly]) -> Poly:
        if values is not self._values:  # a formula of the function table
            return super().convert(node, values)
        if not node.has(S):
            try:
                return super().convert(node, values)
            except Unrepresentable:
                return Poly.of(variable(node))
        if isinstance(node, sp.Piecewise):
            chosen = next((value for value, test in node.args if self.eventually(test)), None)
            require(chosen is not None, "no case holds")
            return self.read(chosen, values)
        if isinstance(node, Indicator):
            return Poly.number(int(self.eventually(node.args[0])))
        if isinstance(node, sp.binomial):
            n, k = node.args
            above, *below = (build(sp.factorial, x) for x in (n, k, n - k))
            return self.read(above / sp.Mul(*below), values)
        require(all(isinstance(arg, Expr) for arg in node.args), "it ranges over an index")
        first, *others = (self.read(arg, values) for arg in node.args)
        if isinstance(node, sp.Max | sp.Min | sp.Abs):
            side = -1 if isinstance(node, sp.Min) else 1
            for other in others or [-first]:
                way = orientation(self.sign(gap := other - first))
                first += gap * (int(way == side) if way else self.wobble((side, gap), 0, 1))
            return first
        if isinstance(node, sp.floor | sp.ceiling):
            side = 1 if isinstance(node, sp.floor) else -1
            return (
                first if self.names.is_integer(node.args[0]) else self._floor(first * side) * side
            )
        if isinstance(node, sp.log) or (node.is_Pow and not node.exp.is_Integer):
            require(self.sign(first) != NEGATIVE, "the formula has no value")
        if node.is_Pow and self.sign(first) == NIL:
            require(self.sign(others[0]) == POSITIVE, "a power of 0 is not 0")
            return ZERO
        return super().convert(node, values)

    def _floor(self, x: Poly) -> Poly:
        terms = self._series(x)
        centre = dict(terms).get(ZERO, ZERO)
        if not centre.variables and (not terms or self.trend(terms[0][0]) <= 0):
            near = int(symbolic(centre).evalf(30).round())
            for n in (near, near - 1):
                if not self.sign(x - n) & ~NONNEGATIVE and self.sign(x - (n + 1)) == NEGATIVE:
                    return Poly.number(n)
        return x - self.wobble(x, 0, 1)


class _FullExpansion(Expansion):
    """With any exponents, with wobbles, and with what the table's functions do at infinity."""

    exact = True

    def __init__(self, limits: Limits, length: int) -> None:
        super().__init__(limits, series.S, -1, None, length)
        self.limits = limits

    def times_exp(self, factor: Series, inner: Series) -> Series:
        if inner and inner[-1][1] == BOUNDED and (trend := self.trend(inner[-1][0])) >= 0:
            require(self.length == _LENGTHS[-1], TOO_SHORT)
            unit, inner = self.limits.wobble(object()), inner[:-1]
            if not trend:
                factor = self.product(factor, [(ZERO, unit)])
            elif self.lead(inner[-1:]):
                # The exponent has too many unbounded terms: the last one absorbs the rest.
                inner = [*inner[:-1], (inner[-1][0], inner[-1][1] * unit)]
        return super().times_exp(factor, inner)

    def call(self, atom: Atom, inner: Series) -> Series:
        x, limits = atom.argument, self.limits
        if atom.kind in ("sum", "log") or not inner or self.trend(inner[0][0]) <= 0:
            return super().call(atom, inner)
        if atom.kind in ("sin", "cos"):
            return [(ZERO, limits.wobble(atom, -1, 1))]
        if atom.kind == "atan":
            turn = Poly.of(PI) * fmpq(self.lead(inner), 2)
            return self.of(turn - limits.call(BY_NAME["atan"], limits.power(x, -1)))
        if atom.kind in ("loggamma", "digamma") and self.lead(inner) > 0:
            main = self.of(limits.instance(_stirling(atom.kind, self.length), x))
            return self.sum([*main, (inner[0][0] * -self.length, BOUNDED)])
        return super().call(atom, inner)


@cache
def _stirling(kind: str, length: int) -> Callable[[Expr], Expr]:
    """Stirling's series, up to an error of at most the order of x^−length."""

    def formula(x: Expr) -> Expr:
        main = (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2
        main += sum(sp.bernoulli(k) / (k * (k - 1)) * x ** (1 - k) for k in range(2, length + 1, 2))
        return main if kind == "loggamma" else main.diff(x)

    return formula

"""Replace sums and products with symbolic limits by formulas that equal them.

A formula may hold a *unit*, an unknown factor between two positive constants.
"""

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol

from ...core.budget import Budget
from ...terms.build import build, cases, maximum, minimum, power, relation, substitute
from ...terms.claims import Claim
from ...terms.derivatives import differentiated
from ...terms.functions import digamma
from ...terms.nodes import MaxOver, MinOver
from ...terms.summands import product_form
from .constant_cells import linear_root
from .monomials import Unsupported, new_unit, units_in
from .region_signs import OPAQUE, RegionSigns, signs_on, within_range
from .sum_orders import sum_order

_RANGED = (sp.Sum, sp.Product, MaxOver, MinOver)
_SHORT = 12  # a range of at most this many numbers is written out


class ClosedForms:
    """Rewrites formulas on one region; `used` lists what was replaced, and by what order."""

    def __init__(self, region: Claim, budget: Budget) -> None:
        self.region, self.budget = region, budget
        self.used: dict[Expr, Expr] = {}
        self._known: dict[tuple[Expr, bool], Expr] = {}

    def rewrite(self, node: Basic, exactly: bool = False) -> Basic:
        """With `exactly`, the node may cancel against another, so its order is not enough."""
        if not node.has(*_RANGED):
            return node
        if isinstance(node, _RANGED):
            if (node, exactly) not in self._known:
                self._known[node, exactly] = node
                with suppress(Unsupported):
                    self._known[node, exactly] = self.used[node] = self._closed(node, exactly)
            return self._known[node, exactly]
        if isinstance(node, OPAQUE):
            return node
        if isinstance(node, sp.Piecewise):
            return cases(*((self.rewrite(value, exactly), test) for value, test in node.args))
        if node.is_Pow:
            return power(self.rewrite(node.base, exactly), self.rewrite(node.exp, True))
        subtracts = node.is_Add and any(term.could_extract_minus_sign() for term in node.args)
        exactly = exactly or subtracts or isinstance(node, sp.exp)
        return build(node.func, *(self.rewrite(arg, exactly) for arg in node.args))

    def _closed(self, node: Basic, exactly: bool) -> Expr:
        body, (k, lo, hi) = node.args
        if body.has(*OPAQUE) or any(h.has(k) for h in self.region.given):
            return self._renamed(node, exactly)
        if (hi - lo).is_Integer and hi - lo < _SHORT:
            terms = [substitute(body, {k: lo + n}) for n in range(hi - lo + 1)]
            heads = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: maximum, MinOver: minimum}
            return self.rewrite(heads[node.func](*terms), exactly)
        limits = within_range(k, lo, hi)
        inner = Claim(sp.true, (*self.region.given, *limits), self.region.names.under(node))
        body = ClosedForms(inner, self.budget).rewrite(body)
        if body.has(*_RANGED):
            raise Unsupported
        units = [relation(unit, ">", 0) for unit in units_in(body)]
        span = _Indices(k, lo, hi, signs_on((*inner.given, *units), inner.names), self)
        if isinstance(node, MaxOver | MinOver):
            return span.extreme(body, maximum if isinstance(node, MaxOver) else minimum)
        if isinstance(node, sp.Product):
            return span.unless_empty(span.product(body), 1)
        if exactly and not units:
            with suppress(Unsupported):
                return span.unless_empty(span.exact_sum(body), 0)
        return span.ordered_sum(body)

    def _renamed(self, node: Basic, exactly: bool) -> Expr:
        body, (k, lo, hi) = node.args
        if body.has(*OPAQUE):
            raise Unsupported
        fresh = Symbol(f"({k.name})")
        return self._closed(
            build(node.func, substitute(body, {k: fresh}), (fresh, lo, hi)), exactly
        )


class _Indices:
    """The range of an index, on which `signs` answers."""

    def __init__(
        self, k: Symbol, lo: Expr, hi: Expr, signs: RegionSigns, owner: ClosedForms
    ) -> None:
        self.k, self.lo, self.hi, self.signs = k, lo, hi, signs
        self.region, self.budget = owner.region, owner.budget

    def unless_empty(self, value: Expr, empty: int) -> Expr:
        if signs_on(self.region.given, self.region.names).nonnegative(self.hi - self.lo):
            return value
        return cases((value, relation(self.hi, ">=", self.lo)), (empty, True))

    def _at(self, body: Expr, point: Expr) -> Expr:
        return substitute(body, {self.k: point})

    def extreme(self, body: Expr, choose: Any) -> Expr:
        if self.hi is sp.oo or units_in(body) or body.has(sp.floor, sp.ceiling, sp.Piecewise):
            raise Unsupported
        real = signs_on(
            (*self.region.given, relation(self.k, ">=", self.lo), relation(self.k, "<=", self.hi)),
            self.region.names,
        )
        slope = sp.factor_terms(differentiated(body, self.k))
        smooth = all(real.positive(p.base) for p in body.atoms(sp.Pow) if p.base.has(self.k))
        if not (smooth and (real.nonnegative(slope) or real.nonnegative(-slope))):
            raise Unsupported
        return choose(self._at(body, self.lo), self._at(body, self.hi))

    def ordered_sum(self, body: Expr) -> Expr:
        region = self.region.assuming(*(relation(unit, ">", 0) for unit in units_in(body)))
        factor, rest = body.as_independent(self.k, as_Add=False)
        root = linear_root(1 / rest, self.k) if rest.is_Pow and rest.base.is_Add else None
        if root is not None and self.hi is not sp.oo and self.signs.nonnegative(self.lo - root - 1):
            # Within a factor of 2 of the integral up to hi + 1, which has the simplest form.
            integral = sp.log(1 + (self.hi - self.lo + 1) / (self.lo - root)) / differentiated(
                rest.base, self.k
            )
            return self.unless_empty(factor * new_unit() * integral, 0)
        try:
            total = build(sp.Sum, body, (self.k, self.lo, self.hi))
            return new_unit() * sum_order(total, region, self.budget)
        except Unsupported:
            if body.is_Add:
                return sp.Add(*map(self.ordered_sum, body.args))
        # A monotone sum is of the order of its integral and its end terms, uniformly.
        ends = self._at(rest, self.lo) + self._at(rest, self.hi)
        return self.unless_empty(factor * new_unit() * (self._integral(rest) + ends), 0)

    def _integral(self, term: Expr) -> Expr:
        """Of a power of something positive and linear in the index."""
        base, exponent = term.as_base_exp()
        if self.hi is sp.oo or linear_root(base, self.k) is None or exponent.has(self.k):
            raise Unsupported
        first, last, slope = (
            self._at(base, self.lo),
            self._at(base, self.hi),
            differentiated(base, self.k),
        )
        if not (self.signs.positive(first) and self.signs.positive(slope)):
            raise Unsupported
        logarithm = sp.log(last / first) / slope
        if exponent == -1:
            return logarithm
        usual = (power(last, exponent + 1) - power(first, exponent + 1)) / (slope * (exponent + 1))
        if self.signs.nonzero(exponent + 1):
            return usual
        return cases((logarithm, relation(exponent, "=", -1)), (usual, True))

    def exact_sum(self, body: Expr) -> Expr:
        """The sum, with its unbounded terms explicit."""
        k, lo, hi = self.k, self.lo, self.hi
        if hi is sp.oo:
            raise Unsupported
        if body.is_polynomial(k):
            return sp.summation(body, (k, lo, hi))
        if body.is_Add:
            return sp.Add(*map(self.exact_sum, body.args))
        factor, rest = body.as_independent(k, as_Add=False)
        if isinstance(rest, sp.log):
            return factor * sp.log(self.product(rest.args[0]), evaluate=False)
        base, exponent = rest.as_base_exp()
        root = linear_root(base, k)
        if (
            root is None
            or exponent.has(k)
            or not self.signs.positive(slope := differentiated(base, k))
        ):
            raise Unsupported
        if exponent == -1 and self.signs.positive(lo - root):
            return factor / slope * (digamma(hi + 1 - root) - digamma(lo - root))
        constants = {Symbol(name) for name in self.region.names.constants}
        if not (exponent.free_symbols <= constants and self.signs.nonnegative(2 * (lo - root) - 1)):
            raise Unsupported
        # A sum of powers exceeds its integral by the order of its first and last terms.
        excess = new_unit() * (self._at(rest, lo) + self._at(rest, hi))
        return factor * (self._integral(rest) + excess)

    def product(self, body: Expr) -> Expr:
        if self.hi is not sp.oo and not units_in(body):
            factored, limit = sp.factor(body), (self.k, self.lo, self.hi)
            with suppress(Unsupported):
                form = product_form(factored, limit, self.signs.positive, self.exact_sum)
                if form and self.signs.positive(factored.as_independent(self.k, as_Add=False)[0]):
                    return form
        if isinstance(body, sp.exp):
            return build(sp.exp, self.exact_sum(body.args[0]))
        # log(1 + z) falls short of z by the order of z², while 1 + z is of order 1.
        z = body - 1
        worst = [self._at(body, self.lo), *([] if self.hi is sp.oo else [self._at(body, self.hi)])]
        constants = {Symbol(name) for name in self.region.names.constants}
        fixed = [w for w in worst if w.free_symbols <= constants and self.signs.positive(w)]
        edges = [sp.Rational(1, 64), sp.Integer(64), *fixed]
        if not any(self.signs.nonnegative(body - edge) for edge in edges):
            raise Unsupported
        if not any(self.signs.nonnegative(edge - body) for edge in edges):
            raise Unsupported
        try:
            main = self.exact_sum(z)
        except Unsupported:
            main = self.ordered_sum(z)
        return build(sp.exp, main - self.ordered_sum(z**2))

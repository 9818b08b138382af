"""Where terms cross, as one variable moves. These are proposals; their callers check them."""

from typing import NamedTuple, cast

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import substitute
from ..orders.monomials import (
    ONE,
    Kind,
    Monomial,
    Order,
    OrderAtom,
    Unsupported,
    atoms_in,
    canonical,
)
from ..orders.scale import Fork, Scale, sign_cases
from ..orders.term_orders import order_of
from ..orders.writing_out import common_factor, written
from .shortening import mapped, pruned, shortened
from .variable_ranges import positive_part, span_of


class ExponentialTail(NamedTuple):
    """exp(sign·factor·(x/knee)^degree), where the factor is a positive constant."""

    sign: int
    factor: Expr
    knee: Monomial
    degree: Expr


class Axis:
    """A positive variable, with the bounds that the hypotheses put on it."""

    def __init__(self, x: Symbol, scale: Scale) -> None:
        if not scale.positive(x):
            raise Unsupported
        self.x, self.scale = x, scale
        self.atom = next(iter(order_of(x, scale)[0].powers))
        span = span_of(x, scale)
        self.lower = [positive_part(end.value, scale) for end in span.lower if end.value != 0]
        self.upper = [end.value for end in span.upper]
        self.bottom = scale.largest(m for bound in self.lower for m in order_of(bound, scale))
        self.top = scale.least(order_of(u, scale) for u in self.upper) if self.upper else ()

    def depends(self, atom: OrderAtom) -> bool:
        return any(
            a.kind not in (Kind.SUM, Kind.LOG) and a.formula.has(self.x)
            for a in atoms_in([Monomial.of(atom)])
        )

    def moving(self, term: Monomial) -> list[OrderAtom]:
        return [atom for atom in term.powers if self.depends(atom)]

    def tame_part(self, term: Monomial) -> Monomial:
        return term.without(atom for atom in self.moving(term) if atom.kind is Kind.EXP)

    def is_sensitive(self, order: Order) -> bool:
        """Whether a constant factor in the variable changes the order."""
        return any(atom.kind is Kind.EXP and self.depends(atom) for atom in atoms_in(order))

    def _sign(self, constant: Expr) -> int:
        if (sign := self.scale.cell.sign(constant)) is None:
            raise Fork(sign_cases(constant))
        return sign

    def exponential(self, term: Monomial) -> ExponentialTail | None:
        scale = self.scale
        atoms = [atom for atom in self.moving(term) if atom.kind is Kind.EXP]
        if not atoms:
            return None
        exponent = sp.factor_terms(sp.Add(*(term.powers[a] * a.formula.exp for a in atoms)))
        rate, rest = exponent.as_independent(self.x, as_Add=False)
        if rest.is_Mul or isinstance(rest, sp.log):
            # A factor such as log(1 − x) counts by its order.
            sign, largest = (
                scale.required_sign(rest),
                scale.single(shortened(order_of(rest, scale), scale)),
            )
            rate, rest = sign * rate, written((largest,), scale)
            extra, rest = rest.as_independent(self.x, as_Add=False)
            rate *= extra
        base, degree = rest.as_base_exp()
        if base != self.x or not scale.is_constant(degree):
            raise Unsupported
        sign = scale.required_sign(rate)
        factor = sp.Mul(*filter(scale.is_constant, sp.Mul.make_args(rate)))
        factor *= scale.required_sign(factor)
        logarithms = (f for f in sp.Mul.make_args(factor) if isinstance(f, sp.log))
        if below_one := next((f for f in logarithms if scale.positive(-f)), None):
            factor *= -sp.log(1 / below_one.args[0], evaluate=False) / below_one
        knee = scale.single(order_of(rate, scale)) ** (-1 / degree)
        return ExponentialTail(sign, factor, knee, degree)

    def direction(self, term: Monomial) -> int:
        """1 if the term rises with the variable, -1 if it falls, and 0 if it does neither."""
        if growth := self.exponential(term):
            return growth.sign * self._sign(growth.degree)
        if any(atom is not self.atom and atom.kind is not Kind.LOG for atom in self.moving(term)):
            raise Unsupported
        if sign := self._sign(term.powers.get(self.atom, sp.S.Zero)):
            return sign
        for atom in self.moving(term):
            if atom.inner is not None and (sign := self._sign(term.powers[atom])):
                if self.scale.shows((ONE,), (atom.inner,)):
                    return sign * self._drift(atom.inner)
                if self.scale.shows((atom.inner,), (ONE,)):
                    return -sign * self._drift(atom.inner)
                raise Unsupported
        return 0

    def _drift(self, argument: Monomial) -> int:
        for atom, exponent in argument.powers.items():
            if atom.kind is Kind.SUM and self.depends(atom):
                return self._sign(exponent) * next(filter(None, map(self.direction, atom.terms)))
        return self.direction(argument)

    def at(self, term: Monomial, place: Monomial) -> Monomial:
        """The order of a term without exponentials, where the variable has the order `place`."""
        return mapped(term, {self.atom: place}.get, self.scale)

    def at_bound(self, term: Monomial, bound: Expr) -> Order:
        if self.is_sensitive((term,)):
            return order_of(substitute(written((term,), self.scale), {self.x: bound}), self.scale)
        order = order_of(bound, self.scale)
        return (self.at(term, self.scale.single(order)),) if order else ()

    def clamped(self, place: Monomial) -> Monomial:
        scale = self.scale
        if self.top and not scale.shows((place,), self.top):
            (place,) = scale.least([(place,), self.top])
        return scale.single(pruned((place, *self.bottom), scale))

    def crossing(self, ratio: Monomial) -> Monomial:
        """The order of the variable at which the ratio is 1."""
        scale = self.scale
        if growth := self.exponential(ratio):
            # The decaying exponential has to undo the rest: its exponent is the rest's logarithm.
            rest = self.tame_part(ratio) ** -growth.sign
            excess = scale.single(scale.largest((ONE, self.at(rest, growth.knee))))
            place: Monomial = growth.knee * scale.log(excess) ** (1 / growth.degree)
            outward = self._sign(growth.degree)
            if self._sign(rest.powers.get(self.atom, sp.S.Zero)) != -outward:
                return place
            sooner = scale.least([(place**outward,), (self.crossing(rest) ** outward,)])
            return sooner[0] ** outward
        degree = ratio.powers.get(self.atom, sp.S.Zero)
        if not self._sign(degree):
            raise Unsupported
        rest, inverse = ratio.without([self.atom]), canonical(-1 / degree)
        if self.moving(rest):
            rest = self.at(rest, self.clamped(rest.without(self.moving(rest)) ** inverse))
        return cast(Monomial, rest**inverse)

    def collected(self, order: Order) -> Order:
        """With the terms that depend on the variable in the same way made one."""
        factors: dict[Monomial, list[Monomial]] = {}
        for term in order:
            steady = term.without(self.moving(term))
            factors.setdefault(term / steady, []).append(steady)
        collected = []
        for moving, steady_ones in factors.items():
            common = common_factor(tuple(steady_ones))
            collected.append(
                moving * common * self.scale.single(tuple(s / common for s in steady_ones))
            )
        return tuple(collected)

    def alternatives(self, order: Order) -> list[Order]:
        """Orders, with no minimum that holds the variable, of which this one is the least."""
        for n, term in enumerate(order):
            for atom in self.moving(term):
                rest, exponent = term.without([atom]), term.powers[atom]
                if atom.kind is Kind.NAMED and atom.inner is not None:
                    forms = [(rest * atom.inner**exponent,)]
                elif atom.kind is Kind.SUM:
                    parts = tuple(rest * part**exponent for part in atom.terms)
                    forms = [parts] if self._sign(exponent) >= 0 else [(part,) for part in parts]
                else:
                    continue
                orders = ((*order[:n], *form, *order[n + 1 :]) for form in forms)
                return [found for other in orders for found in self.alternatives(other)]
        return [order]

    def stretch(self, order: Order) -> Expr:
        """The constant by which the variable must be stretched to undo those in its exponents."""
        growths = filter(None, map(self.exponential, order))
        return sp.Add(*{growth.factor ** (-1 / growth.degree) for growth in growths} or {1})

"""Propose the best order of one variable, and the order that a rate then has.

The least value is the largest of: each falling term at the variable's upper bound, each rising term
at its lower bound, and each pair of them where they cross. That proposal is then proved to be a
lower bound, and to be attained.
"""

from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...core.budget import Budget, Effort, OutOfTime
from ...core.errors import BoundcalcError
from ...syntax.printing.to_text import text
from ...terms.build import cases, maximum, minimum, relation, substitute
from ...terms.claims import Claim
from ..order_claims import shown
from ..orders.monomials import Monomial, Order, Unsupported
from ..orders.region_pieces import RegionPiece
from ..orders.region_signs import signs_on
from ..orders.scale import Scale
from ..orders.writing_out import written
from .changes_of_variable import changes_of, halves_of
from .crossings import Axis
from .shortening import shortened
from .simplify import formula_for, in_each_case, merged, rate_of, scalar_piece
from .variable_ranges import extreme

_STRETCHES = (1, 2, 4, sp.S.Half)


class Optimum(NamedTuple):
    rate: Expr
    argmin: Expr
    value: Expr
    upper: Expr | None
    is_least: bool
    # Whether a constant factor in `argmin` matters, as it does in an exponent.
    exact: bool


def minimise(expr: Expr, x: Symbol, region: Claim, budget: Budget) -> Optimum:
    with suppress(Unsupported, OutOfTime):
        return _minimise_directly(expr, x, region, budget.share(0.9))
    for y, old, changed, moved, top in chain(
        changes_of(x, expr, region), halves_of(x, expr, region)
    ):
        with suppress(Unsupported, BoundcalcError):
            found = _minimise_directly(changed, y, moved, budget)
            if top is not None and not shown(found.value, expr, region, budget.at(Effort.NORMAL)):
                continue
            if found.argmin != 0:
                place = (
                    found.argmin if top is None else extreme(-1, (found.argmin, top), moved, budget)
                )
                argmin = sp.expand_log(substitute(old, {y: place}), force=True)
                return Optimum(expr, argmin, found.value, None, is_least=False, exact=True)
    if not signs_on(region.given, region.names).positive(x):
        raise BoundcalcError(
            f"{x} must be positive to have an order; add a hypothesis such as {x} > 0"
        )
    raise Unsupported


def _minimise_directly(expr: Expr, x: Symbol, region: Claim, budget: Budget) -> Optimum:
    piece, meanings = scalar_piece((expr,), region, budget)
    if any(quantity.has(x) for quantity in meanings.values()):
        raise BoundcalcError(f"the order of {text(expr)} in {x} could not be worked out")

    def optimum(part: RegionPiece, scale: Scale) -> Optimum:
        if x in part.solved:
            raise Unsupported
        with suppress(Unsupported):
            return _TradeOff(part.formulas[0], x, scale, budget.at(Effort.QUICK)).solve()
        return _TradeOff(part.formulas[0], x, scale, budget.at(Effort.NORMAL)).solve()

    found = in_each_case(piece.choosing(x), budget, optimum)
    if any(condition.has(x) for part, _ in found for condition in part.conditions):
        raise Unsupported
    uppers = {case.upper for _, case in found}
    upper = uppers.pop() if len(uppers) == 1 else None
    if upper is None:
        found = [(part, case._replace(argmin=place_of(case))) for part, case in found]
    exact = any(case.exact for _, case in found)

    def joined(field: str, exactly: bool = False) -> Expr:
        formulas = [(part, getattr(case, field)) for part, case in found]
        return substitute(merged(formulas, budget, exactly), meanings)

    return Optimum(
        joined("rate"),
        joined("argmin", exact),
        joined("value"),
        upper if upper is None else substitute(upper, meanings),
        all(case.is_least for _, case in found),
        exact,
    )


def place_of(optimum: Optimum) -> Expr:
    """One optimal order, also where the optimal range reaches down to zero."""
    if optimum.argmin != 0 or optimum.upper is None:
        return optimum.argmin
    return sp.S.One if optimum.upper is sp.oo else optimum.upper


class _Proposal(NamedTuple):
    value: Order
    start: Order  # the least optimal order; empty if it is zero
    end: Order | None  # the greatest; empty if there is none, and None if it was not found


class _TradeOff:
    def __init__(self, expr: Expr, x: Symbol, scale: Scale, budget: Budget) -> None:
        self.x, self.scale, self.budget = x, scale, budget
        self.axis = Axis(x, scale)
        self.order = rate_of(expr, scale)
        self.sensitive = self.axis.is_sensitive(self.order)

    def solve(self) -> Optimum:
        scale, axis = self.scale, self.axis
        proposals = [self._propose(order) for order in axis.alternatives(self.order)]
        value = shortened(scale.least(proposal.value for proposal in proposals), scale)
        if not value:
            raise BoundcalcError(
                f"there is nothing to balance: the formula falls towards zero as {self.x} moves; "
                f"add a term that opposes it, or a bound on {self.x}"
            )
        rate, best = formula_for(self.order, scale), formula_for(value, scale)
        if not self._shown(best, rate):
            raise Unsupported
        attaining_all = (self._attained(proposal, rate, best) for proposal in proposals)
        argmin, upper = next(filter(None, attaining_all), None) or self._by_cases(proposals, rate)
        attaining = relation(rate, "<~", best)
        # Where a constant factor in the variable matters, "least order" means little.
        is_least = argmin == 0 or (not self.sensitive and self._shown(argmin, self.x, attaining))
        return Optimum(rate, argmin, best, upper, is_least, self.sensitive)

    def _by_cases(self, proposals: list[_Proposal], rate: Expr) -> tuple[Expr, None]:
        """Where the rate is the least of several, the choice for whichever gives the least."""
        if len(proposals) == 1:
            raise Unsupported
        values = [formula_for(proposal.value, self.scale) for proposal in proposals]
        branches = []
        for n, proposal in enumerate(proposals):
            if (found := self._attained(proposal, rate, values[n])) is None:
                raise Unsupported
            later = values[n + 1 :]
            branches.append(
                (found[0], relation(values[n], "<=", minimum(*later)) if later else True)
            )
        return cases(*branches), None

    def _shown(self, small: Expr, large: Expr, *given: Boolean) -> bool:
        return shown(small, large, self.scale.region.assuming(*given), self.budget)

    def _largest(self, order: Order) -> Expr:
        return maximum(*(written((term,), self.scale) for term in order)) if order else sp.S.Zero

    def _propose(self, order: Order) -> _Proposal:
        scale, axis = self.scale, self.axis
        terms: dict[int, list[Monomial]] = {-1: [], 0: [], 1: []}
        for term in axis.collected(order):
            terms[axis.direction(term)].append(term)
            # An exponential above 1 never takes a term below its other factors.
            if (growth := axis.exponential(term)) and growth.sign > 0:
                rest = axis.tame_part(term)
                terms[axis.direction(rest)].append(rest)
        falling, flat, rising = terms.values()
        value = list(flat)
        value += [m for t in falling for bound in axis.upper for m in axis.at_bound(t, bound)]
        value += [m for t in rising for bound in axis.lower for m in axis.at_bound(t, bound)]
        starts = list(axis.bottom)
        for down in falling:
            stops = [axis.top] if axis.top else []
            for other in (*flat, *rising):
                try:
                    place = axis.crossing(down / other)
                except Unsupported:
                    continue
                stops.append((place,))
                if other in rising:
                    value.append(self._value_at(down, other, place))
            if not stops:
                if flat or rising:
                    raise Unsupported
                return _Proposal((), (), None)
            starts += scale.least(stops)
        best = shortened(tuple(value), scale)
        return _Proposal(best, shortened(tuple(starts), scale), self._end(rising, best))

    def _value_at(self, down: Monomial, up: Monomial, place: Monomial) -> Monomial:
        axis = self.axis
        steady = min((up, down), key=lambda t: (axis.is_sensitive((t,)), len(axis.moving(t))))
        if axis.is_sensitive((steady,)):
            raise Unsupported
        # A logarithm is only known to be monotone inside the range.
        power = Monomial.of(axis.atom) ** steady.powers.get(axis.atom, 0)
        rest = steady / power
        return axis.at(power, place) * (
            axis.at(rest, axis.clamped(place)) if axis.moving(rest) else rest
        )

    def _end(self, rising: list[Monomial], value: Order) -> Order | None:
        if self.sensitive or not value:
            return None
        try:
            stops = [tuple(self.axis.crossing(up / term) for term in value) for up in rising]
        except Unsupported:
            return None
        stops += [self.axis.top] if self.axis.top else []
        return shortened(self.scale.least(stops), self.scale) if stops else ()

    def _attained(
        self, proposal: _Proposal, rate: Expr, best: Expr
    ) -> tuple[Expr, Expr | None] | None:
        """The ends of a range on which the rate is shown to be of the order `best`."""
        scale, axis, x = self.scale, self.axis, self.x
        start = self._largest(proposal.start)
        if self.sensitive:
            for stretch in _STRETCHES:
                place = stretch * axis.stretch(self.order) * start
                inside = maximum(minimum(place, *axis.upper), *axis.lower)
                if start != 0 and self._shown(substitute(rate, {x: inside}), best):
                    return place, None
            return None
        if not all(self._shown(lo, start) for lo in axis.lower):
            return None
        if not all(self._shown(start, hi) for hi in axis.upper):
            return None
        above = [relation(start, "<~", x)] if start != 0 else []
        if proposal.end and not scale.shows(proposal.end, proposal.start):
            end = self._largest(proposal.end)
            if self._shown(rate, best, *above, relation(x, "<~", end)):
                return start, end
        if proposal.end == () and self._shown(rate, best, *above):
            return start, sp.oo
        exactly = relation(x, "≍", start)
        return (start, None) if start != 0 and self._shown(rate, best, exactly) else None

"""Which of the sampled points say anything about a claim.

A search of small models often meets the hypotheses only where everything is 0 or constant, and
there a plainly false claim holds. Such points, and repeats, are no evidence.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import sympy as sp
from flint import arb
from sympy import Symbol

from ..core.budget import Budget, Effort
from ..terms.build import build, relation
from ..terms.claims import Claim
from ..terms.nodes import names_in
from .models.unrolling import Slot, UnrolledClaim, symbol_of
from .points.margins import SearchTarget

# A float, or for a number beyond floats a mantissa and an exponent.
Value = Hashable
# Beyond this many, the points that were met are not tried as a list of the whole region.
_MOST_LISTED = 64


def value_of(ball: arb) -> Value:
    if ball.contains(0):
        return 0.0
    number = float(ball.mid())
    return number if 0 < abs(number) < 2**53 else tuple(map(int, ball.mid().man_exp()))


class Tally:
    """The valid points of one target, which lies in `model` if the claim has structure."""

    def __init__(self, target: SearchTarget, claim: Claim, model: UnrolledClaim | None) -> None:
        self.target, self._is_scalar = target, model is None
        goal = target.goal
        self._held = set(target.coordinates.symbols) if goal is None else goal.free_symbols
        self._tables: dict[str, list[Slot]] = defaultdict(list)
        special, wanted = claim.names.vectors | claim.names.random, names_in(claim.goal)
        for slot in model.slots if model else ():
            if slot.name in wanted and (slot.args != () or slot.name in special):
                self._tables[slot.name].append(slot)
        axes = [target.coordinates.axes[n] for n in target.relevant]
        solved = any(axis.solutions and axis.symbol in self._held for axis in axes)
        self._free = [
            a.symbol for a in axes if not a.solutions and (solved or a.symbol in self._held)
        ]
        self._met: set[tuple[Value, ...]] = set()
        # What tells them apart is the values that the goal holds.
        self.telling: set[frozenset[tuple[Symbol, Value]]] = set()

    def add(self, values: Sequence[Value], is_void: bool) -> None:
        """One valid point. It is void if every term of the goal that can vary is 0 there."""
        point = dict(zip(self.target.coordinates.symbols, values, strict=True))
        if len(self._met) <= _MOST_LISTED:
            self._met.add(tuple(point[x] for x in self._free))
        if not is_void and not self._is_degenerate(point):
            self.telling.add(frozenset((x, point[x]) for x in self._held))

    def _is_degenerate(self, point: Mapping[Symbol, Value]) -> bool:
        if not self._tables:
            return False
        held = (
            [point[x] for x in map(symbol_of, slots) if x in self._held]
            for slots in self._tables.values()
        )
        values = [of_one_name for of_one_name in held if of_one_name]
        if not values or any(set(of_one_name) == {0.0} for of_one_name in values):
            return True
        indexed = [slots for slots in self._tables.values() if slots[0].args != ()]
        return bool(indexed) and all(_is_constant(slots, point) for slots in indexed)

    def covers_region(self, budget: Budget) -> bool:
        """Whether the region is proved to hold no other points than those that were met."""
        from ..prove.prover import prove

        exact = all(isinstance(value, float) for values in self._met for value in values)
        if not (self._is_scalar and exact and 0 < len(self._met) <= _MOST_LISTED):
            return False
        if not self._free:
            return True
        points = (zip(self._free, map(sp.Rational, values), strict=True) for values in self._met)
        listed = (build(sp.And, *(relation(x, "=", v) for x, v in point)) for point in points)
        region = Claim(build(sp.Or, *listed), tuple(self.target.given), self.target.names)
        return prove(region, budget.at(Effort.NORMAL)) is not None


def _is_constant(slots: Sequence[Slot], point: Mapping[Symbol, Value]) -> bool:
    """Whether a sequence or function stands at several places, with one value at all of them."""
    if len({slot.args for slot in slots}) == 1:
        return slots[0].args is None
    values = {(slot.component, slot.outcome, point[symbol_of(slot)]) for slot in slots}
    return len(values) == len({(slot.component, slot.outcome) for slot in slots})

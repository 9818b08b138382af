"""How near a point comes to being a counterexample.

A point is evaluated in balls, at rising precision while that leaves a doubt. Outside the region,
it is rated by how badly the hypotheses fail; inside, by the margin that the goal has left. The
searches minimise the first and then the second.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy import Basic, Expr, Symbol

from ...algebra.solving import occurrences
from ...core.budget import Effort
from ...core.precision import working_precision
from ...numeric.reals import Real
from ...terms.build import build, relation, substitute
from ...terms.claims import Names
from ...terms.nodes import BINDERS, ForAll, unknowns
from .coordinates import Coordinates, Placement, Position
from .formula_lists import FormulaList, Runner

_LEAST_BITS = 96
_OPEN = (sp.Lt, sp.Gt, sp.Ne)
_FEW_TERMS = 120
_FARTHEST_TIE = 20  # in decades
# The work of a long loop in floats, and in balls for each decade of its length.
_ROUGH_LOOP, _RIGOROUS_LOOP = 20, 30
_NESTED_LOOP = 20
# Where an endless range is tried, counting from its start.
_SPOTS = (0, 1, 3, 30, 10**4, 10**12)


class Care(NamedTuple):
    """How much one reading may cost."""

    bits: int
    steps: int  # of a recurrence
    # Long loops are tried in floats. Up to this many terms, a doubt there is settled in balls.
    long_loops: float


CARE = {
    Effort.QUICK: Care(576, 30, 0),
    Effort.NORMAL: Care(3456, 300, 1000),
    Effort.DEEP: Care(20736, 5000, 1e69),
}


class Finding(Enum):
    OUTSIDE = "outside the region"
    UNDEFINED = "no value could be computed"
    HOLDS = "the goal holds"
    TIE = "the sides agree to the highest precision tried"
    FAILS = "the goal fails; without a goal, the point lies in the region"


class Trial(NamedTuple):
    finding: Finding
    positions: Sequence[Position]
    violation: float = 0.0  # of the hypotheses
    # How much room the goal has, by three measures: of its sides, of its terms, and absolute.
    margins: tuple[float, float, float] = (math.inf, math.inf, math.inf)
    is_rough: bool = False  # whether it was made in floats
    is_void: bool = False  # whether each term of the goal that holds a variable is 0

    @property
    def places(self) -> list[Placement]:
        return [position.place for position in self.positions]


class SearchTarget:
    """A region with, perhaps, one relation to break on it.

    `work` counts what has been spent, in readings of a small formula.
    """

    def __init__(
        self,
        variables: Sequence[Symbol],
        given: Sequence[Basic],
        goal: Basic | None,
        names: Names,
        recurrences: Runner | None = None,
    ) -> None:
        self.given, self.goal, self.names, self.recurrences = given, goal, names, recurrences
        self.coordinates = Coordinates(variables, [h for h in given if not unknowns(h)], names)
        self.conditions = list(dict.fromkeys(spot_checks(given)))
        self._open = [n for n, c in enumerate(self.conditions) if isinstance(c, _OPEN)]
        self._region = self._listed(self.conditions)
        self._goal = self._listed([] if goal is None else sides_and_terms(goal))
        self.horizons = self._region.horizons | self._goal.horizons
        steps = sum(len(formulas.program.instructions) for formulas in (self._region, self._goal))
        self.size = 0.5 + steps / 30 + len(variables) / 4
        self.work = 0.0
        # Floats take a long sum for an integral, which an oscillating one is not.
        looping = (f for part in (self._region, self._goal) if part.depth for f in part.formulas)
        loops = (n for f in looping for n in f.atoms(*BINDERS))
        self._most_rough_terms = 0 if any(n.has(sp.sin, sp.cos) for n in loops) else math.inf

    def _listed(self, formulas: Sequence[Basic]) -> FormulaList:
        return FormulaList(formulas, self.coordinates.symbols, self.recurrences)

    def read(self, places: Sequence[Placement], care: Care) -> Trial:
        """Precision rises until the point is decided."""
        bits = _LEAST_BITS
        while True:
            with working_precision(bits):
                reading, unsure = self._read_at(places, bits, care)
            if not unsure or bits >= care.bits:
                return reading
            bits = min(6 * bits, care.bits)

    def is_suspect(self, reading: Trial) -> bool:
        """Whether the goal seems to fail there: outright, or by a tie if it is strict."""
        if reading.finding is Finding.TIE and self.is_strict:
            # Far out, a tie is nearly always a want of precision.
            return all(abs(place.offset.decade) < _FARTHEST_TIE for place in reading.places)
        return reading.finding is Finding.FAILS

    def fails_in_balls(self, rough: Trial) -> bool:
        """One rigorous look. If it disappoints, loops of nearly that length are not tried again."""
        values = self._with_whole_lengths(rough.positions)
        with working_precision(_LEAST_BITS):
            reading, _ = self._judge(
                list(rough.positions), CARE[Effort.QUICK], lambda g: g.run(values, _LEAST_BITS)
            )
            if reading.finding is not Finding.FAILS:
                self._most_rough_terms = min(self._most_rough_terms, self._terms(values) ** 0.7)
        return reading.finding is Finding.FAILS

    def _with_whole_lengths(self, positions: Sequence[Position]) -> list[arb]:
        """A ball around a huge integer holds many, and a loop needs just one."""
        pairs = zip(self.coordinates.axes, positions, strict=True)
        return [p.value.mid() if axis.is_integer else p.value for axis, p in pairs]

    def _terms(self, values: list[arb]) -> float:
        return self._region.terms(values) + self._goal.terms(values)

    @cached_property
    def relevant(self) -> list[int]:
        """The coordinates that the goal holds, or that place one which it holds."""
        reached = {x for formula in self._goal.formulas for x in occurrences(formula)}
        found = []
        for n, axis in reversed(list(enumerate(self.coordinates.axes))):
            if self.recurrences or axis.symbol in reached:
                found.append(n)
                placing = (*axis.formulas, *([] if axis.implicit is None else [axis.implicit]))
                reached.update(x for formula in placing for x in occurrences(formula))
        return found[::-1]

    @property
    def is_strict(self) -> bool:
        return isinstance(self.goal, _OPEN)

    def _read_at(self, places: Sequence[Placement], bits: int, care: Care) -> tuple[Trial, bool]:
        weight = 1 + (bits / 1200) ** 1.7
        self.work += self.size * weight
        positions = self.coordinates.locate(places)
        if positions is None:
            return Trial(Finding.UNDEFINED, (), math.inf), False
        values = [position.value for position in positions]
        terms = self._terms(values)
        term_by_term = self.recurrences or terms > self._most_rough_terms
        if terms <= (care.steps if term_by_term else _FEW_TERMS):
            self.work += weight * terms / (2 if self.recurrences else 4)
            return self._judge(positions, care, lambda formulas: formulas.run(values, bits))
        if term_by_term or not care.long_loops:
            return Trial(Finding.UNDEFINED, positions, math.inf), False
        values = self._with_whole_lengths(positions)
        nesting = _NESTED_LOOP ** (max(self._region.depth, self._goal.depth) - 1)
        if bits == _LEAST_BITS:
            self.work += _ROUGH_LOOP * nesting
            reading, _ = self._judge(
                positions, care, lambda formulas: formulas.run_roughly(values, bits)
            )
            if reading.finding not in (Finding.TIE, Finding.UNDEFINED):
                return reading._replace(is_rough=True), False
            if terms * nesting**9 > care.long_loops:
                return reading._replace(finding=Finding.UNDEFINED), False
        self.work += min(terms / 4, _RIGOROUS_LOOP * math.log10(terms) * nesting)
        reading, unsure = self._judge(positions, care, lambda formulas: formulas.run(values, bits))
        # A long loop gains little from more precision, at great cost.
        return reading, unsure and bits == _LEAST_BITS and care == CARE[Effort.DEEP]

    def _judge(
        self, positions: list[Position], care: Care, run: Callable[[FormulaList], list[Real]]
    ) -> tuple[Trial, bool]:
        """The reading, and whether more precision might change it."""
        truths = run(self._region)
        if False in truths and care == CARE[Effort.QUICK]:
            return Trial(Finding.OUTSIDE, positions, 1.0), False
        if False in truths:
            self.work += self.size
            shortfalls = zip(truths, run(self._shortfalls), strict=True)
            missed = (shortfall for truth, shortfall in shortfalls if truth is False)
            violation = sum(1e-200 + (_log1p(abs(s)) if s.is_finite() else 1.0) for s in missed)
            return Trial(Finding.OUTSIDE, positions, violation), False
        if any(truths[n] is None for n in self._open):
            return Trial(Finding.OUTSIDE, positions, 1e-300), True
        if self.goal is None:
            return Trial(Finding.FAILS, positions), False
        results = run(self._goal)
        reading, unsure = self._weigh(positions, results)
        if all(results[n].contains(0) for n in self.varying_terms):
            reading = reading._replace(is_void=True)
        return reading, unsure

    @cached_property
    def varying_terms(self) -> list[int]:
        """The places in `sides_and_terms` of the goal's terms that hold a variable."""
        return [n for n, term in enumerate(self._goal.formulas) if n > 1 and term.free_symbols]

    def _weigh(self, positions: list[Position], results: list[arb]) -> tuple[Trial, bool]:
        lesser, greater, *terms = results
        gap = greater - lesser
        if not gap.is_finite():
            return Trial(Finding.UNDEFINED, positions), True
        if gap.contains(0):
            return Trial(Finding.TIE, positions, 0.0, (0.0, 0.0, 0.0)), not gap.is_zero()
        if isinstance(self.goal, sp.Eq):
            return Trial(Finding.FAILS, positions, 0.0, (-1.0, -1.0, -1.0)), False
        if gap < 0 and not isinstance(self.goal, sp.Ne):
            share = float(gap / (abs(lesser) + abs(greater)))
            return Trial(Finding.FAILS, positions, 0.0, (share, share, share)), False
        gap = abs(gap)
        against = sum((abs(term) for term in terms), -gap) / 2
        by_terms = _log1p(gap / against) if against > 0 else 1e6 + _log1p(gap)
        smaller = abs(lesser).min(abs(greater))
        by_sides = _log1p(gap / smaller) if lesser * greater > 0 else 1e6 + by_terms
        reading = Trial(Finding.HOLDS, positions, 0.0, (by_sides, by_terms, _log1p(gap)))
        return reading, gap.rel_accuracy_bits() < 16

    @cached_property
    def _shortfalls(self) -> FormulaList:
        return self._listed([_shortfall(condition) for condition in self.conditions])


def spot_checks(conditions: Sequence[Basic]) -> Iterator[Basic]:
    """The conditions one by one, with a range of indices tried only at a few of them."""
    for condition in conditions:
        if isinstance(condition, sp.And):
            yield from spot_checks(condition.args)
        elif isinstance(condition, ForAll):
            body, (index, lo, hi) = condition.args
            if hi is sp.oo:
                steps = _SPOTS[:3] if unknowns(body) else _SPOTS
                yield from spot_checks([substitute(body, {index: lo + step}) for step in steps])
                continue
            plain = body.is_Relational and index in body.args
            for step in _SPOTS[: 1 if plain else 3]:
                for spot in (lo + step, hi)[: 1 if step else 2]:
                    checks = spot_checks([substitute(body, {index: spot})])
                    yield from (build(sp.Or, relation(hi, "<", lo + step), c) for c in checks)
        elif not condition.has(sp.zoo, sp.I):
            yield condition


def sides_and_terms(goal: Basic) -> list[Expr]:
    """The side that should be smaller, the other side, and then the terms of both."""
    lesser, greater = goal.args if isinstance(goal, sp.Eq | sp.Ne) else (goal.lts, goal.gts)
    return [lesser, greater, *sp.Add.make_args(lesser), *sp.Add.make_args(greater)]


def _shortfall(condition: Basic) -> Expr:
    """A formula whose size says how badly the condition fails, where it does."""
    if condition.is_Relational:
        a, b = condition.args
        sizes = [build(sp.Abs, side) for side in (a, b)]
        return (a - b) / build(sp.Min, *sizes) if not (a.is_zero or b.is_zero) else a - b
    if isinstance(condition, sp.Or):
        return build(sp.Min, *(build(sp.Abs, _shortfall(part)) for part in condition.args))
    return sp.S.One


def _log1p(value: arb) -> float:
    result = float(value.mid().log1p())
    return result if math.isfinite(result) else 1e300

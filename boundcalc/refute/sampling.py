"""Test a claim at many random points of its region.

Points are drawn and evaluated in floating point. One that seems to fail there is read again in
balls, and only a confirmed witness is reported, so rounding raises no alarm.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError, unknown_name
from ..syntax.printing.to_text import text
from ..terms.build import relation
from ..terms.claims import Claim
from ..terms.evidence import Counterexample, Samples, Sampling
from ..terms.nodes import names_in
from .confirm.judge import Point, at_one_index
from .counterexamples import ModelSearch, attempts, find_point, focus
from .informative_points import Tally, value_of
from .points.batches import ROUNDING, Batch, FloatDraws
from .points.draw_and_refine import PointHunt
from .points.draws import plain_places
from .points.margins import CARE, Finding, Trial

_DEFAULT_SAMPLES = 20_000
# This many distinct points that are not degenerate make a claim `sampled`.
_ENOUGH = 30
# A small count that the user names is drawn beyond, up to here, if it holds too few of those.
_MORE_DRAWS = 300
_FIRST_BATCH, _LARGEST_BATCH = 256, 1 << 15
# Of each batch, this many of the doubtful points and of the closest calls are read in balls.
_DOUBTS, _CLOSEST = 12, 3
_MOST_TALLIED = 1000  # of each batch
# Drawing stops when fewer points than this share are valid.
_LEAST_YIELD = 1 / 200
_CARE = CARE[Effort.NORMAL]


def sample(claim: Claim, budget: Budget, sampling: Sampling) -> Counterexample | Samples:
    """A witness within the ranges, or the valid points counted by the time the budget ran out."""
    core, others = focus(_within_ranges(claim, budget, sampling))
    if (rest := find_point(others, budget)) is None:
        return Samples(0, math.inf)
    wanted = sampling.samples or _DEFAULT_SAMPLES
    needed = min(wanted, _ENOUGH)
    runs: list[_Run] = []
    telling: set[object] = set()
    exhaustive = False
    with suppress(OutOfTime):
        for attempt in attempts(core, budget.at(Effort.NORMAL)):
            for hunt in attempt.search.hunts:
                runs.append(_Run(attempt, hunt, Tally(hunt.target, core, attempt.model)))
        live = list(runs)
        while live:
            missing = wanted - sum(run.count for run in runs)
            run = min(live, key=lambda run: run.drawn)
            if missing <= 0 and (len(telling) >= needed or run.drawn > _MORE_DRAWS):
                break
            quota = math.ceil(missing / len(live)) if missing > 0 else needed
            if (point := run.advance(quota, tallying=len(telling) < needed)) is not None:
                found = run.attempt.describe(point)
                return replace(found, point={**found.point, **rest})
            telling |= run.tally.telling
            if run.is_spent(patient=sampling.samples is not None):
                live.remove(run)
        if len(telling) < needed and (fruitful := [run for run in runs if run.count]):
            exhaustive = all(run.tally.covers_region(budget) for run in fruitful)
    margin = min((run.margin for run in runs), default=math.inf)
    count = min(wanted, sum(run.count for run in runs))
    return Samples(count, margin, min(len(telling), needed), needed, exhaustive)


def _within_ranges(claim: Claim, budget: Budget, sampling: Sampling) -> Claim:
    if not sampling.ranges:
        return claim
    claim = at_one_index(claim)
    formulas = (claim.goal, *claim.given, *claim.defined)
    numbers = {x.name for f in formulas for x in f.free_symbols} - claim.names.vectors
    narrowed = claim
    inhabited = find_point(claim, budget) is not None
    for name, (low, high) in sampling.ranges.items():
        if name not in numbers and any(name in names_in(formula) for formula in formulas):
            raise BoundcalcError(f"{name} is not a number, so it cannot be given a range")
        if name not in numbers:
            raise unknown_name("variable in ranges", name, sorted(numbers))
        x = Symbol(name)
        narrowed = narrowed.assuming(relation(low, "<=", x), relation(x, "<=", high))
        if inhabited and find_point(narrowed, budget) is None:
            raise BoundcalcError(
                f"the range of {name} lies outside the region: no point with {name} from "
                f"{text(low)} to {text(high)} was found that meets the hypotheses"
            )
    return narrowed


class _Run:
    """The sampling of one way to fail, in one shape."""

    def __init__(self, attempt: ModelSearch, hunt: PointHunt, tally: Tally) -> None:
        self.attempt, self.hunt, self.tally = attempt, hunt, tally
        self.search, self.target = attempt.search, hunt.target
        self.drawn, self.count, self.margin = 0, 0, math.inf
        axes = self.target.coordinates.axes
        explicit = axes and all(axis.implicit is None for axis in axes)
        in_floats = explicit and self.target.goal is not None and not self.target.recurrences
        self._floats = FloatDraws(self.target, self.search.budget.seed) if in_floats else None
        self._batch = _FIRST_BATCH

    def advance(self, wanted: int, tallying: bool) -> Point | None:
        """Draw one more batch, and count at most `wanted` valid points of it."""
        self.search.budget.check()
        if not self.drawn:
            plain = plain_places(len(self.target.coordinates.axes))
            if (point := self._judge(self.target.read(p, _CARE) for p in plain)) is not None:
                return point
        if self._floats is None:
            return self._advance_in_balls(wanted)
        batch = self._floats.draw(self._batch)
        self.drawn += self._batch
        self._batch = min(4 * self._batch, _LARGEST_BATCH, max(2 * wanted, _FIRST_BATCH))
        if (point := self._judge(self._second_looks(batch))) is not None:
            return point
        (valid,) = np.nonzero(batch.margins >= -ROUNDING)
        self.count += min(wanted, len(valid))
        if tallying:
            self._tally_batch(batch, valid[:_MOST_TALLIED])
        if self.drawn > 2000 and self.count < self.drawn * _LEAST_YIELD:
            # The region may lie beyond float64.
            self._floats, self.drawn = None, 1
        return None

    def is_spent(self, patient: bool) -> bool:
        """Balls are slow, so they draw the full count only when the user named it."""
        if self._floats is not None:
            return False
        if not self.target.coordinates.axes:
            return True
        return self.drawn > 300 and (not patient or self.count < self.drawn * _LEAST_YIELD)

    def _advance_in_balls(self, wanted: int) -> Point | None:
        size = min(wanted, 50) if self.target.coordinates.axes else 1
        readings = [self.target.read(self.hunt.draws.any(), _CARE) for _ in range(size)]
        self.drawn += size
        self.count += sum(map(self._tally_reading, readings))
        return self._judge(readings)

    def _tally_batch(self, batch: Batch, rows: NDArray[np.intp]) -> None:
        for row in rows:
            self.tally.add([float(x.values[row]) for x in batch.variables], batch.void[row])
        if batch.void[rows].all():
            # The zeros may be underflow.
            for row in rows[:_ENOUGH]:
                self.search.budget.check()
                self._tally_reading(self.target.read(batch.places(row), _CARE))

    def _tally_reading(self, reading: Trial) -> bool:
        """Whether the point is valid."""
        if valid := reading.finding in (Finding.HOLDS, Finding.TIE):
            self.tally.add([value_of(p.value) for p in reading.positions], reading.is_void)
        return valid

    def _second_looks(self, batch: Batch) -> Iterable[Trial]:
        """The worst failures in floats may all be rounding, so milder ones are read as well."""
        (rows,) = np.nonzero(batch.margins <= ROUNDING)
        rows = rows[np.argsort(batch.margins[rows])]
        clear = rows[batch.margins[rows] < -ROUNDING]
        doubts = [*_spaced(clear, _DOUBTS), *_spaced(rows, _DOUBTS // 2)]
        above = np.where(batch.margins > ROUNDING, batch.margins, np.inf)
        closest = [
            row for row in np.argpartition(above, _CLOSEST)[:_CLOSEST] if above[row] < np.inf
        ]
        for row in dict.fromkeys([*doubts, *closest]):
            self.search.budget.check()
            yield self.target.read(batch.places(row), _CARE)

    def _judge(self, readings: Iterable[Trial]) -> Point | None:
        for reading in readings:
            if (point := self.search.settle(self.target, reading)) is not None:
                return point
            if reading.finding in (Finding.HOLDS, Finding.TIE):
                self.margin = min(self.margin, -math.expm1(-reading.margins[1]))
        return None


def _spaced(rows: NDArray[np.intp], count: int) -> list[int]:
    return [int(row) for row in rows[:: max(1, math.ceil(len(rows) / count))]]

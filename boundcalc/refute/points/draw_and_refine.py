"""Look for points of a target that seem to fail: draw widely, then refine the closest calls."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice
from random import Random

from ...core.budget import Budget
from .coordinates import Placement
from .descent import Objective, Rank, descend, snap, sweep
from .draws import Draws, plain_places
from .margins import CARE, Finding, SearchTarget, Trial

_CLOSE = 1e-7
_SMALL_DRAWS = 24
_MEASURES = 3
_FEW_VARIABLES = 4


class PointHunt:
    """One search, which can be resumed with more work."""

    def __init__(self, target: SearchTarget, budget: Budget) -> None:
        self.target, self.budget = target, budget
        # Each effort draws afresh.
        self.random = Random(3 * budget.seed + budget.effort)
        self.draws = Draws(target, self.random)
        self.care = CARE[budget.effort]
        # The greatest care is dear, and few claims need it.
        self._usual_care = self.care._replace(bits=576, long_loops=min(self.care.long_loops, 1000))
        self._readings = self._all_readings()

    def readings(self, work: float) -> Iterator[Trial]:
        """Those made while spending this much more work."""
        limit = self.target.work + work
        for reading in self._readings:
            yield reading
            if self.target.work > limit:
                return

    def _read(self, places: Sequence[Placement]) -> Trial:
        self.budget.check()
        careful = self.random.random() < 0.15
        return self.target.read(places, self.care if careful else self._usual_care)

    def _all_readings(self) -> Iterator[Trial]:
        size = len(self.target.coordinates.axes)
        if not size:
            yield self._read([])
            return
        drawn: list[Trial] = []
        for places in chain(plain_places(size), (self.draws.small() for _ in range(_SMALL_DRAWS))):
            drawn.append(self._read(places))
            yield drawn[-1]
        if located := [reading for reading in drawn if reading.positions]:
            best = min(located, key=partial(_rank, 1))
            yield from sweep(best, self._objective(1, best))
        for turn in count():
            drawn = []
            limit = self.target.work + min(250 + 50 * turn, 1000)
            while len(drawn) < 8 or self.target.work < limit:
                drawn.append(self._read(self.draws.any() if len(drawn) % 6 else self.draws.small()))
                yield drawn[-1]
            for measure in range(_MEASURES):
                yield from self._refine(drawn, measure, min(1 + turn, 4))

    def _objective(self, measure: int, start: Trial) -> Objective:
        """Inside the region, only what the goal depends on is worth moving."""
        everything = range(len(start.positions))
        moving = everything if start.violation else self.target.relevant or everything
        return Objective(self._read, partial(_rank, measure), moving)

    def _refine(self, drawn: list[Trial], measure: int, patience: int) -> Iterator[Trial]:
        ranked = sorted((r for r in drawn if r.positions), key=partial(_rank, measure))
        if not ranked:
            return
        # The very least margins are often those of a limit in which the claim is merely tight.
        best = ranked[int(len(ranked) * self.random.random() ** 3 / 2)]
        objective = self._objective(measure, best)
        steps = min(len(objective.coordinates), 8) * patience

        def wander() -> Iterator[Trial]:
            for _ in range(6 * steps):
                yield self._read(self.draws.varied(best.places, objective.coordinates))

        moves: list[Callable[[], Iterator[Trial]]] = [
            lambda: islice(descend(best, objective), 20 * steps),
            wander,
        ] * 2
        if len(objective.coordinates) > _FEW_VARIABLES:
            moves.insert(0, lambda: sweep(best, objective))
        for move in moves:
            for reading in move():
                yield reading
                best = min(best, reading, key=objective.rank)
        if self.target.is_strict and best.finding is Finding.HOLDS and best.margins[1] < _CLOSE:
            yield from snap(best, objective)


def _rank(measure: int, reading: Trial) -> Rank:
    # A tie that does not break the goal is a dead end, not a near miss.
    margin = math.inf if reading.finding is Finding.TIE else reading.margins[measure]
    return reading.violation, margin

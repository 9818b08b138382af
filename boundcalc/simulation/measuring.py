"""Measure a result's quantity on many runs, in bounded memory.

The quantity is read from the result itself. Its sums over the steps, and its largest value where
the result speaks of all steps at once, are accumulated segment by segment.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from threading import Event

import numpy as np
import sympy as sp
from numpy.random import SeedSequence
from sympy import Symbol

from ..core.errors import BoundcalcError, LimitError
from ..results.result import Result
from ..terms.nodes import Expect
from .experiment import Experiment, value_of
from .observer import Observer
from .vector_arrays import Array

Progress = Callable[[int, int], None]
Values = Mapping[str, float]

# Runs times dimension in a batch, and that times steps in a segment. A batch has its own random
# stream, so these sizes, and not the number of workers, decide the results.
_BATCH_CELLS = 2**14
_SEGMENT_CELLS = 2**18
_LONGEST_SEGMENT = 4096
_MOST_WORK = 10**12  # runs times steps times dimension
_MOST_STEPS = 10**8
_REPORT_SECONDS = 0.1
_DIVERGED = "some runs diverge, or their values are beyond float64"


class Measurement:
    """The quantity for each horizon and each run. Horizons come in rising order."""

    def __init__(
        self, result: Result, experiment: Experiment, horizons: Sequence[Values], runs: int
    ) -> None:
        self._experiment, self._names, self._horizons = experiment, result.paper.names, horizons
        self.steps = [round(value_of(experiment.steps, values)) for values in horizons]
        if (
            self.steps[-1] > _MOST_STEPS
            or runs * self.steps[-1] * experiment.problem.dimension > _MOST_WORK
        ):
            raise LimitError(
                f"a simulation has at most {_MOST_STEPS:.0e} steps, and at most {_MOST_WORK:.0e} "
                "runs × steps × dimensions"
            )
        self._peak = experiment.peak_of is not None or result.over is not None
        quantity = result.quantity if experiment.peak_of is None else experiment.peak_of
        self.is_mean = isinstance(quantity, Expect)
        self._quantity = quantity.args[0] if self.is_mean else quantity
        self._sums = list(self._quantity.atoms(sp.Sum))
        rows = range(len(horizons))
        self._groups = [[row] for row in rows] if experiment.depends_on_horizon else [list(rows)]
        self._algorithms = [experiment.sgd(horizons[group[-1]]) for group in self._groups]
        size = max(1, _BATCH_CELLS // experiment.problem.dimension)
        self._batches = [slice(start, min(start + size, runs)) for start in range(0, runs, size)]
        self._done = [0] * len(self._batches)
        self._total = runs * sum(self.steps[group[-1]] for group in self._groups)
        self._stop = Event()
        self._samples = np.empty((len(horizons), runs))

    def take(self, seed: int, workers: int, progress: Progress | None) -> Array:
        """`progress` is called in this thread, with the steps done in all runs and their total."""
        with ThreadPoolExecutor(workers) as executor:
            try:
                pending = {executor.submit(self._fill, b, seed) for b in range(len(self._batches))}
                while pending:
                    finished, pending = wait(pending, _REPORT_SECONDS)
                    for future in finished:
                        future.result()
                    if progress:
                        progress(sum(self._done), self._total)
            finally:
                self._stop.set()
        if not np.isfinite(self._samples).all():
            raise BoundcalcError(_DIVERGED)
        return self._samples

    def _fill(self, batch: int, seed: int) -> None:
        with np.errstate(all="ignore"):
            for group in range(len(self._groups)):
                if not self._stop.is_set():
                    self._run(batch, group, SeedSequence(seed, spawn_key=(batch, group)))

    def _run(self, batch: int, group: int, seed: SeedSequence) -> None:
        runs, rows = self._batches[batch], self._groups[group]
        count, index = runs.stop - runs.start, self._experiment.index
        ending = {self.steps[row]: row for row in rows}
        cells = count * self._experiment.problem.dimension
        length = min(max(1, _SEGMENT_CELLS // cells), _LONGEST_SEGMENT)
        values = {row: by_symbol(self._horizons[row]) for row in rows}
        observe = partial(Observer, self._experiment, self._names)
        totals: dict[sp.Sum, Array] = dict.fromkeys(self._sums, 0.0)
        peak = -np.inf
        random = np.random.default_rng(seed)
        for segment in self._algorithms[group].run(random, count, sorted(ending), length):
            if not np.isfinite(segment.iterates[-1]).all():
                raise BoundcalcError(_DIVERGED)
            per_step = observe(segment, values[rows[-1]]).per_step
            for node in self._sums:
                totals[node] = totals[node] + per_step(node.args[0], node.args[1][0]).sum(0)
            if self._peak:
                peak = np.maximum(peak, per_step(self._quantity, index).max(0))
            if (row := ending.get(segment.done + len(segment.step_sizes))) is not None:
                at_end = observe(segment, values[row]).value
                self._samples[row, runs] = peak if self._peak else at_end(self._quantity, totals)
            self._done[batch] += count * len(segment.step_sizes)
            if self._stop.is_set():
                return


def by_symbol(values: Values) -> dict[Symbol, float]:
    return {Symbol(name): value for name, value in values.items()}

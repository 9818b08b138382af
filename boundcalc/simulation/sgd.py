"""Stochastic gradient descent, for many runs at once and a few steps at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from .noise import Oracle
from .problems import Problem, Risk
from .vector_arrays import Array, clipped, empty


@dataclass(frozen=True)
class Segment:
    """Consecutive steps of some runs. The first axis is the step.

    `iterates` and `gradients` have one more entry than the others: where the last step ends.
    """

    done: int  # steps before these
    risk: Risk
    step_sizes: Array
    draws: Array
    iterates: Array
    gradients: Array
    clip: float | None


@dataclass(frozen=True)
class SGD:
    """w ← w - η·g from the origin, where g is the oracle's gradient, cut to the length `clip`."""

    problem: Problem
    oracle: Oracle
    step_sizes: Callable[[Array], Array]  # from the numbers of steps done before each
    clip: float | None = None

    def run(
        self, random: Generator, runs: int, stops: Sequence[int], length: int
    ) -> Iterator[Segment]:
        """Segments of at most `length` steps, one of which ends at each of the stops.

        Each segment overwrites the one before.
        """
        shape, length = (runs, self.problem.dimension), min(length, stops[-1])
        risk = self.problem.empirical(random, runs)
        iterates, gradients = empty(2, length + 1, *shape)
        draws, move = empty(length, *self.oracle.sources, *shape), empty(*shape)
        iterates[0] = 0
        risk.gradient(iterates[0], gradients[0])
        for done, count in _segments(stops, length):
            sizes = self.step_sizes(np.arange(done, done + count))
            self.oracle.draw(random, draws[:count])
            point, gradient = iterates[0], gradients[0]
            for step, size in enumerate(sizes.tolist()):
                self.oracle.estimate(gradient, draws[step], move)
                np.multiply(move if self.clip is None else clipped(move, self.clip), size, move)
                point = np.subtract(point, move, iterates[step + 1])
                gradient = risk.gradient(point, gradients[step + 1])
            reached = slice(count + 1)
            yield Segment(
                done, risk, sizes, draws[:count], iterates[reached], gradients[reached], self.clip
            )
            iterates[0], gradients[0] = point, gradient


def _segments(stops: Sequence[int], length: int) -> Iterator[tuple[int, int]]:
    for start, stop in pairwise([0, *stops]):
        for done in range(start, stop, length):
            yield done, min(length, stop - done)

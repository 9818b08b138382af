"""Learning problems whose constants are known, and hold for every sample.

Each coordinate of an example takes one of two values with equal probability. A sample of n
examples therefore enters the empirical risk only through one binomial count a coordinate, and
costs the same whatever n is. SGD starts at the origin.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from ..core.errors import BoundcalcError
from .vector_arrays import Array, empty


class NotKnown(BoundcalcError):
    """The problem does not give a quantity."""


class Risk(Protocol):
    """A function for each run. Points have the shape (..., runs, dimension)."""

    def gradient(self, point: Array, out: Array | None = None) -> Array: ...

    def value(self, point: Array) -> Array: ...

    def minimiser(self) -> Array: ...


class Problem(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def dimension(self) -> int: ...

    def empirical(self, random: Generator, runs: int) -> Risk:
        """The risk on a fresh sample for each run."""

    def population(self) -> Risk: ...


def _shares(random: Generator, samples: int, runs: int, dimension: int) -> Array:
    """How often each coordinate took its larger value."""
    shares = empty(runs, dimension)
    shares[...] = random.binomial(samples, 0.5, shares.shape) / samples
    return shares


class _WellRisk:
    def __init__(self, weights: Array, dimension: int) -> None:
        self._width, self._dimension = 1 / math.sqrt(dimension), dimension
        self._weights, self._steepness = weights, weights * self._width**4

    def gradient(self, point: Array, out: Array | None = None) -> Array:
        offset = np.subtract(point, self._width, out)
        spread = np.square(offset)
        spread += self._width**2
        np.square(spread, spread)
        offset *= self._steepness
        offset /= spread
        return offset

    def value(self, point: Array) -> Array:
        square = (point - self._width) ** 2
        return np.sum(self._weights * square / (square + self._width**2), -1) * self._width**2 / 2

    def minimiser(self) -> Array:
        return np.full(self._dimension, self._width)


@dataclass(frozen=True)
class Wells:
    """Non-convex: Σ z_k·ℓ²·u²/(2(1 + u²)), with u = w_k/ℓ - 1, ℓ = 1/√d, and z_k = β or β/2.

    The curvature along a coordinate runs from -z_k/4, at the start, to z_k at the minimum.
    """

    smoothness: float
    dimension: int
    samples: int

    description = "a non-convex sum of wells"

    @property
    def initial_gap(self) -> float:
        return self.smoothness / 4

    @property
    def initial_gradient(self) -> float:
        return self.smoothness / 4

    @property
    def largest_gradient(self) -> float:
        """u/(1 + u²)² is largest at u² = 1/3."""
        return self.smoothness * 3 * math.sqrt(3) / 16

    def empirical(self, random: Generator, runs: int) -> Risk:
        shares = _shares(random, self.samples, runs, self.dimension)
        return _WellRisk(self.smoothness * (1 + shares) / 2, self.dimension)

    def population(self) -> Risk:
        return _WellRisk(self.smoothness * 3 / 4, self.dimension)


@dataclass(frozen=True)
class _QuadraticRisk:
    curvatures: Array
    centre: Array
    least: Array

    def gradient(self, point: Array, out: Array | None = None) -> Array:
        offset = np.subtract(point, self.centre, out)
        offset *= self.curvatures
        return offset

    def value(self, point: Array) -> Array:
        return self.least + np.sum(self.curvatures * (point - self.centre) ** 2, -1) / 2

    def minimiser(self) -> Array:
        return self.centre


@dataclass(frozen=True)
class LeastSquares:
    """Meets the PL condition: Σ h_k·(w_k - z_k)²/2, with z_k = (distance ± spread)/√d.

    The curvatures h_k are evenly spaced from `smoothness` down to `least_curvature`.
    """

    smoothness: float
    least_curvature: float
    dimension: int
    samples: int = 1
    distance: float = 0.5
    spread: float = 0.25

    description = "least squares"

    @property
    def curvatures(self) -> Array:
        return np.linspace(self.smoothness, self.least_curvature, self.dimension)

    @property
    def initial_gap(self) -> float:
        return float(self.curvatures.mean() * (self.distance + self.spread) ** 2 / 2)

    @property
    def initial_gradient(self) -> float:
        return math.sqrt((self.curvatures**2).mean()) * (self.distance + self.spread)

    @property
    def gradient_at_optimum(self) -> float:
        """The length of every example's gradient at the population's minimiser."""
        return math.sqrt((self.curvatures**2).mean()) * self.spread

    @property
    def least_risk(self) -> float:
        return float(self.curvatures.mean() * self.spread**2 / 2)

    def reach(self, noise: float) -> float:
        """How far SGD can be from the empirical minimiser, with noise no longer than this.

        A step η ≤ 1/smoothness takes a distance r to at most (1 - η·least_curvature)·r + η·noise.
        """
        return max(self.distance + self.spread, noise / self.least_curvature)

    def empirical(self, random: Generator, runs: int) -> Risk:
        return self._risk(2 * _shares(random, self.samples, runs, self.dimension) - 1)

    def population(self) -> Risk:
        return self._risk(np.zeros(self.dimension))

    def _risk(self, mean_signs: Array) -> Risk:
        centre = (self.distance + self.spread * mean_signs) / math.sqrt(self.dimension)
        least = np.mean(self.curvatures * (1 - mean_signs**2), -1) * self.spread**2 / 2
        return _QuadraticRisk(self.curvatures, centre, least)


@dataclass(frozen=True)
class GivenProblem:
    """One function for all runs, by its gradient; its constants are the caller's word.

    Both functions take points as the rows of a matrix. `excess` is the loss less its minimum.
    """

    dimension: int
    given_gradient: Callable[[Array], Array]
    excess: Callable[[Array], Array] | None = None

    description = "the given function"

    def empirical(self, random: Generator, runs: int) -> Risk:
        return self

    def population(self) -> Risk:
        raise NotKnown("this result needs a population risk, which a given gradient does not have")

    def gradient(self, point: Array, out: Array | None = None) -> Array:
        return np.positive(self._called("gradient", self.given_gradient, point, point.shape), out)

    def value(self, point: Array) -> Array:
        if self.excess is None:
            raise NotKnown("this result is about the loss, so pass excess= beside gradient=")
        # The minimiser is not known. It is marked by nan, and the excess there is 0.
        if np.isnan(point).all():
            return np.zeros(point.shape[:-1])
        return self._called("excess", self.excess, point, point.shape[:-1])

    def minimiser(self) -> Array:
        return np.full(self.dimension, np.nan)

    def _called(
        self, name: str, function: Callable[[Array], Array], point: Array, shape: tuple[int, ...]
    ) -> Array:
        rows = np.array(point, order="C").reshape(-1, self.dimension)
        answer = np.asarray(function(rows), dtype=np.float64)
        expected = rows.shape if shape == point.shape else rows.shape[:1]
        if answer.shape != expected:
            raise BoundcalcError(
                f"{name}= must map points of shape {rows.shape} to shape {expected}, "
                f"not {answer.shape}"
            )
        return answer.reshape(shape)

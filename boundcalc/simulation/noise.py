"""Gradient oracles: how a true gradient and a random draw make the gradient that SGD uses."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from .vector_arrays import Array, inner

# -log(1 - U) for NumPy's uniform U, which is a multiple of 2^-53, is at most this.
_LARGEST_EXPONENTIAL = 53 * math.log(2)


class Oracle(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def sources(self) -> tuple[int, ...]:
        """The axes that one step's randomness has before those of the runs and coordinates."""

    def draw(self, random: Generator, out: Array) -> None:
        """Fills in the randomness of several steps, along the first axis."""

    def estimate(self, gradient: Array, draw: Array, out: Array | None = None) -> Array:
        """The stochastic gradient."""


def _signs(random: Generator, *shape: int) -> Array:
    """±1 at random, as bytes, with the last two axes laid out as in `vectors.empty`."""
    count = math.prod(shape)
    words = random.bit_generator.random_raw(count // 64 + 1).astype("<u8")
    signs = np.unpackbits(words.view(np.uint8), count=count).view(np.int8)
    signs += signs
    signs -= 1
    return signs.reshape(*shape[:-2], shape[-1], shape[-2]).swapaxes(-1, -2)


@dataclass(frozen=True)
class SubWeibull:
    """Additive noise ξ, towards a random corner of the cube, of length scale·(Exp(1)/2)^tail.

    It is centred, and E exp((‖ξ‖/scale)^(1/tail)) = E exp(Exp(1)/2) is exactly 2.
    """

    tail: float
    scale: float

    sources = ()

    @property
    def description(self) -> str:
        return f"sub-Weibull noise with tail {self.tail:g} and scale {self.scale:g}"

    @property
    def longest(self) -> float:
        """No draw is longer, since a float has only so many digits."""
        return float(self.scale * np.float64(_LARGEST_EXPONENTIAL / 2) ** self.tail)

    def draw(self, random: Generator, out: Array) -> None:
        steps, runs, dimension = out.shape
        lengths = random.random((steps, runs, 1))
        np.log(np.subtract(1, lengths, lengths), lengths)
        lengths *= -0.5
        lengths **= self.tail
        lengths *= self.scale / math.sqrt(dimension)
        out[...] = _signs(random, *out.shape)
        out *= lengths

    def estimate(self, gradient: Array, draw: Array, out: Array | None = None) -> Array:
        return np.add(gradient, draw, out)


@dataclass(frozen=True)
class Mixture:
    """A weighted mean of independent, unbiased gradients.

    The squared error of source i is exactly variance + growths[i]·‖gradient‖².
    """

    weights: tuple[float, ...]
    growths: tuple[float, ...]
    variance: float

    @property
    def description(self) -> str:
        weights = ", ".join(f"{weight:g}" for weight in self.weights)
        return f"a mixture of noisy gradients with weights {weights}"

    @property
    def sources(self) -> tuple[int, ...]:
        return (len(self.weights),)

    def draw(self, random: Generator, out: Array) -> None:
        np.divide(_signs(random, *out.shape), math.sqrt(out.shape[-1]), out)

    def errors(self, gradient: Array, draw: Array) -> list[Array]:
        size = inner(gradient, gradient)[..., None]
        return [
            np.sqrt(self.variance + growth * size) * draw[..., source, :, :]
            for source, growth in enumerate(self.growths)
        ]

    def estimate(self, gradient: Array, draw: Array, out: Array | None = None) -> Array:
        errors = zip(self.weights, self.errors(gradient, draw), strict=True)
        return np.add(gradient, sum(weight * error for weight, error in errors), out)

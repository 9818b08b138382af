"""Random values of one variable between its bounds, for many points at once, in floats.

Every table of points is drawn so, one variable after another in their `drawing_order`: that which
steers the prover, and those of a `sampled` verdict. Given L > 0 and 0 < η ≤ 2/L, the values of L
lie at many scales above 0. Then 2/L is an array, and each η is some fraction of the way up to it.
Many values lie on or near a bound, where inequalities are tight.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .floats import Array

_MOST_REMEMBERED = 2048  # points at once


class Limit(NamedTuple):
    """A lower bound where `side` is 1, and an upper one where it is -1. nan is no bound."""

    value: Array
    side: Array
    strict: bool


class RandomNumbers(NamedTuple):
    """The random numbers for one variable."""

    seed: int
    size: int
    on_face: float  # the share of the values that lie on each bound
    decades: int  # how far from a bound they go, and how near

    def shares(self, open_below: bool, open_above: bool) -> tuple[Array, Array, Array, Array]:
        """Of the way along an interval; from the end of a half-line; signs; and a choice."""
        rng, count, face = np.random.default_rng(self.seed), self.size, self.on_face
        kind, uniform, sign = rng.random(count), rng.random(count), rng.choice([-1.0, 1.0], count)
        small = 10 ** (-0.3 - (self.decades - 0.3) * rng.random(count))
        ends = [small * open_below, 1 - small * open_above, small, 1 - small]
        kinds = [kind < share for share in (face, 2 * face, 2 * face + 0.1, 2 * face + 0.2)]
        far = 10 ** rng.uniform(1 - self.decades, self.decades, count)
        near = 10 ** rng.uniform(-1, 1, count)
        distances = [small * (open_below or open_above), far]
        distance = np.select([kind < face, kind < face + 0.35], distances, near)
        return np.select(kinds, ends, uniform), distance, sign, kind > 0.8


_remembered = lru_cache(maxsize=512)(RandomNumbers.shares)


class Drawn(NamedTuple):
    values: Array  # nan where the bounds leave no room
    low: Array
    high: Array


def draw(limits: Iterable[Limit], is_integer: bool, numbers: RandomNumbers) -> Drawn:
    """Run this under `np.errstate`."""
    low, high = np.full(numbers.size, -np.inf), np.full(numbers.size, np.inf)
    open_below = open_above = False
    # A strict limit that is not the nearest leaves room between two equal ones.
    floor, ceiling = low.copy(), high.copy()
    for value, side, strict in limits:
        if is_integer:
            value = side * (np.floor(side * value) + 1 if strict else np.ceil(side * value))
        elif strict:
            open_below |= bool(np.any(side > 0))
            open_above |= bool(np.any(side < 0))
            np.fmax(floor, value, out=floor, where=side > 0)
            np.fmin(ceiling, value, out=ceiling, where=side < 0)
        np.fmax(low, value, out=low, where=side > 0)
        np.fmin(high, value, out=high, where=side < 0)
    shares = _remembered if numbers.size <= _MOST_REMEMBERED else RandomNumbers.shares
    fraction, distance, sign, by_ratio = shares(numbers, open_below, open_above)
    below, above = np.isfinite(low), np.isfinite(high)
    values = sign * distance
    for end, side, bounded in ((high, -1, above), (low, 1, below)):
        if bounded.any():
            values = np.where(bounded, end + side * distance * np.maximum(1, abs(end) / 8), values)
    if (both := below & above).any():
        values = np.where(both, low * (1 - fraction) + high * fraction, values)
        wide = both & by_ratio & (low > 0) & (high > 100 * low)
        values = np.where(wide, low * (high / low) ** fraction, values)
    values = np.rint(values) if is_integer else values
    slack = 1e-12 * abs(values)
    inside = (low <= values + slack) & (floor <= values - slack)
    inside &= (values - slack <= high) & (values + slack <= ceiling)
    return Drawn(np.where(inside, values, np.nan), low, high)

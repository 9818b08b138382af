"""Estimates from independent runs, each with a 95% confidence interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .vector_arrays import Array

_TAIL = 0.025
_NORMAL_QUANTILE = 1.959964


class Statistic(NamedTuple):
    value: float
    low: float  # infinite where there are too few runs to give a limit
    high: float


def quantile(samples: Array, failure: float) -> Statistic:
    """The 1 - failure quantile, between two order statistics, whatever the distribution."""
    count = len(samples)
    ordered = np.concatenate([[-np.inf], np.sort(samples), [np.inf]])
    # The number of runs at or below the true quantile is binomial.
    ranks = np.arange(1, count + 1)
    odds = np.log((count - ranks + 1) / ranks) + math.log1p(-failure) - math.log(failure)
    at_most = np.cumsum(np.exp(count * math.log(failure) + np.concatenate([[0], np.cumsum(odds)])))
    low, high = np.searchsorted(at_most, [_TAIL, 1 - _TAIL])
    rank = max(1, count - math.floor(count * failure + 1e-9))
    return Statistic(*map(float, ordered[[rank, min(low, count), min(high, count) + 1]]))


def mean(samples: Array) -> Statistic:
    """By the normal approximation."""
    count, centre = len(samples), float(samples.mean())
    radius = _NORMAL_QUANTILE * float(samples.std(ddof=1)) / count**0.5 if count > 1 else math.inf
    return Statistic(centre, centre - radius, centre + radius)


def slope(steps: Sequence[int], logarithms: Sequence[float]) -> float | None:
    """Of the least-squares line on logarithmic axes, where there is one."""
    if len(steps) < 2 or not np.isfinite(logarithms).all():
        return None
    return float(np.polyfit(np.log(steps), logarithms, 1)[0])

"""Many points of a region at once, in floating point. Nothing here is rigorous."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import fmpq
from numpy.typing import NDArray
from sympy import Basic, Expr

from ...numeric.arrays import run_floats, run_logs
from ...numeric.program import Program, lower
from ...terms.build import build, relation
from .axes import DrawAxis
from .coordinates import Edge, Placement
from .margins import SearchTarget, sides_and_terms
from .offsets import ZERO, Offset

Array = NDArray[np.float64]

# Relative differences below this may be rounding.
ROUNDING = 1e-10
# The share of a variable's draws that land on each of its bounds.
_ON_FACE = 0.03
_DECADES = 6


class Batch(NamedTuple):
    values: list[Array]
    faces: list[tuple[Array, Array]]  # each variable's lower and upper bound
    margins: Array  # nan outside the region, and where the goal could not be evaluated
    void: NDArray[np.bool_]  # where each term of the goal that holds a variable is 0

    def places(self, row: int) -> list[Placement]:
        """One point in coordinates, so that a face is met exactly."""
        places = []
        for values, (low, high) in zip(self.values, self.faces, strict=True):
            value = float(values[row])
            edge = Edge.LOW if value == low[row] else Edge.HIGH if value == high[row] else None
            free = Placement(Offset(fmpq(*value.as_integer_ratio())))
            places.append(Placement(ZERO, edge) if edge else free)
        return places


class FloatDraws:
    def __init__(self, target: SearchTarget, seed: int) -> None:
        self.target, self.random = target, np.random.default_rng(seed)
        self.axes, symbols = target.coordinates.axes, target.coordinates.symbols
        self._limits = [lower(axis.formulas, symbols[:n]) for n, axis in enumerate(self.axes)]
        self._region = lower([_lenient(c) for c in target.conditions], symbols)
        self._goal = lower(sides_and_terms(target.goal), symbols)

    def draw(self, size: int) -> Batch:
        values: list[Array] = []
        faces = []
        with np.errstate(all="ignore"):
            for axis, program in zip(self.axes, self._limits, strict=True):
                limits = [np.broadcast_to(x, size) for x in run_floats(program, values)]
                if axis.solutions:
                    low, high = limits[0], limits[-1]
                    value = np.where(self.random.random(size) < 0.5, low, high)
                else:
                    low, high = _ends(axis, limits, size)
                    value = self._between(axis, low, high)
                values.append(value)
                faces.append((low, high))
            inside = np.ones(size, dtype=bool)
            for truth in (*run_floats(self._region, values), *map(np.isfinite, values)):
                inside &= truth
            margins, void = np.full(size, np.nan), np.ones(size, dtype=bool)
            kept = [value[inside] for value in values]
            results = run_floats(self._goal, kept)
            margins[inside] = self._margins(kept, results)
            for n in self.target.varying_terms:
                void[inside] &= results[n] == 0
        return Batch(values, faces, margins, void)

    def _between(self, axis: DrawAxis, low: Array, high: Array) -> Array:
        """Uniform, log-uniform, close to an end, or on it."""
        kind, u = self.random.random((2, len(low)))
        has_low, has_high = np.isfinite(low), np.isfinite(high)
        if (has_low & has_high).all():
            value = self._bounded(low, high, kind, u)
        else:
            # Sums cost by their length, so short ones are drawn most often.
            decades = 4 if axis.symbol in self.target.horizons else _DECADES
            scale = u if axis.is_integer else 2 * u - 1
            reach = 10 ** (scale * np.where(kind < 0.7, 1.5, decades)) - axis.is_integer
            free = reach * np.copysign(1, kind % 0.02 - 0.01)
            value = np.where(has_low, low + reach, np.where(has_high, high - reach, free))
            if (both := has_low & has_high).any():
                value = np.where(both, self._bounded(low, high, kind, u), value)
        if not all(bound.strict for bound in axis.bounds) or axis.is_integer:
            value = np.where(has_low & (kind < _ON_FACE), low, value)
            value = np.where(has_high & (kind > 1 - _ON_FACE), high, value)
        return np.rint(value) if axis.is_integer else value

    @staticmethod
    def _bounded(low: Array, high: Array, kind: Array, u: Array) -> Array:
        near = 10 ** (-_DECADES * u)
        share = np.where(kind < 0.2, near, np.where(kind > 0.85, 1 - near, u))
        value = low + share * (high - low)
        if (wide := (low > 0) & (high > 100 * low) & (kind > 0.2) & (kind < 0.75)).any():
            value = np.where(wide, low * (high / low) ** u, value)
        return value

    def _margins(self, values: list[Array], results: Sequence[Array]) -> Array:
        """The gap between the sides as a share of the terms in the goal's favour."""
        margins = _margin(results)
        if values and (overflowed := ~np.isfinite(margins)).any():
            margins[overflowed] = _margin(_rescaled(self._goal, [v[overflowed] for v in values]))
        if isinstance(self.target.goal, sp.Eq):
            return -np.abs(margins)
        return np.abs(margins) if isinstance(self.target.goal, sp.Ne) else margins


def _ends(axis: DrawAxis, limits: Sequence[Array], size: int) -> tuple[Array, Array]:
    low, high = np.full(size, -np.inf), np.full(size, np.inf)
    for bound, value, side in zip(axis.bounds, limits[::2], limits[1::2], strict=True):
        inward = np.sign(side)
        if axis.is_integer:
            value = inward * (
                np.floor(inward * value) + 1 if bound.strict else np.ceil(inward * value)
            )
        low = np.fmax(low, np.where(inward > 0, value, np.nan))
        high = np.fmin(high, np.where(inward < 0, value, np.nan))
    return low, high


def _lenient(condition: Basic) -> Basic:
    """The condition, with room for the rounding of a point that lies on its boundary."""
    if isinstance(condition, sp.And | sp.Or):
        return build(condition.func, *map(_lenient, condition.args))
    if not isinstance(condition, sp.Le | sp.Ge | sp.Eq) or all(s.is_Atom for s in condition.args):
        return condition
    terms = (term for side in condition.args for term in sp.Add.make_args(side))
    room: Expr = sp.Add(*(build(sp.Abs, term) for term in terms)) / 10**13
    if isinstance(condition, sp.Eq):
        return relation(build(sp.Abs, condition.lhs - condition.rhs), "<=", room)
    return relation(condition.lts, "<=", condition.gts + room)


def _margin(results: Sequence[Array]) -> Array:
    lesser, greater, *terms = results
    gap = greater - lesser
    scale = (sum(map(np.abs, terms)) + np.abs(gap)) / 2
    return np.where(scale == 0, 0.0, gap / scale)


def _rescaled(program: Program, values: list[Array]) -> list[Array]:
    """The outputs, all divided by the largest of them."""
    results = run_logs(program, values)
    largest = reduce(np.maximum, (logarithm for _, logarithm in results))
    return [sign * np.exp(logarithm - largest) for sign, logarithm in results]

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
from ...numeric.sampler import Drawn, Limit, RandomNumbers, draw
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
    variables: list[Drawn]
    margins: Array  # nan outside the region, and where the goal could not be evaluated
    void: NDArray[np.bool_]  # where each term of the goal that holds a variable is 0

    def places(self, row: int) -> list[Placement]:
        """One point in coordinates, so that a face is met exactly."""
        places = []
        for values, low, high in self.variables:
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
        drawn: list[Drawn] = []
        with np.errstate(all="ignore"):
            for axis, program in zip(self.axes, self._limits, strict=True):
                results = run_floats(program, [x.values for x in drawn])
                drawn.append(self._along(axis, results, size))
            values = [x.values for x in drawn]
            inside = np.ones(size, dtype=bool)
            for truth in (*run_floats(self._region, values), *map(np.isfinite, values)):
                inside &= truth
            margins, void = np.full(size, np.nan), np.ones(size, dtype=bool)
            kept = [value[inside] for value in values]
            results = run_floats(self._goal, kept)
            margins[inside] = self._margins(kept, results)
            for n in self.target.varying_terms:
                void[inside] &= results[n] == 0
        return Batch(drawn, margins, void)

    def _along(self, axis: DrawAxis, results: Sequence[Array], size: int) -> Drawn:
        if axis.solutions:
            low, high = (np.broadcast_to(results[n], size) for n in (0, -1))
            return Drawn(np.where(self.random.random(size) < 0.5, low, high), low, high)
        strict = (bound.strict for bound in axis.bounds)
        limits = map(Limit, results[::2], map(np.sign, results[1::2]), strict)
        numbers = RandomNumbers(int(self.random.integers(2**62)), size, _ON_FACE, _DECADES)
        return draw(limits, axis.is_integer, numbers)

    def _margins(self, values: list[Array], results: Sequence[Array]) -> Array:
        """The gap between the sides as a share of the terms in the goal's favour."""
        margins = _margin(results)
        if values and (overflowed := ~np.isfinite(margins)).any():
            margins[overflowed] = _margin(_rescaled(self._goal, [v[overflowed] for v in values]))
        if isinstance(self.target.goal, sp.Eq):
            return -np.abs(margins)
        return np.abs(margins) if isinstance(self.target.goal, sp.Ne) else margins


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

"""Evaluate a bound on arrays.

Each tile is divided by regime, so that a point computes only its own case. A regime runs as a
`BufferedProgram`; failing that, in `run_wide`; and a point that fails there too is judged exactly.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

import numpy as np
from sympy import Symbol

from ...core.errors import BoundcalcError
from ..floats import Array
from .buffered import BufferPool
from .conditions import ROUNDING, ConditionedBound, is_array
from .regimes import Plans, Regimes, as_result, from_ball
from .tiles import Tile, in_parallel, tiles_of

_Index = TypeVar("_Index", int, slice)
_plans = lru_cache(maxsize=128)(Plans)


def on_arrays(bound: ConditionedBound, values: Mapping[str, object], log: bool) -> Array:
    arrays = {name: _as_array(name, value) for name, value in values.items() if is_array(value)}
    job = _Job(bound, arrays, {name: values[name] for name in values.keys() - arrays.keys()}, log)
    # Floats hold no text or enormous integer, and take a long sum for a smooth one.
    if bound.has_uneven_loop or any(array.dtype.kind in "OU" for array in arrays.values()):
        for index in np.ndindex(job.result.shape):
            job.judge(index)
    else:
        in_parallel(job.fill, list(tiles_of(job.result.shape)))
    return job.result


def _as_array(name: str, value: object) -> Array:
    if np.ma.is_masked(value):
        raise BoundcalcError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
    except ValueError:
        raise BoundcalcError(f"{name} is not a rectangular array of numbers") from None
    except (MemoryError, OverflowError):
        raise BoundcalcError(f"{name} does not fit in memory") from None
    if array.dtype.kind not in "iufOU":
        raise BoundcalcError(f"{name} is an array of {array.dtype}, not of real numbers")
    if array.size == 0:
        raise BoundcalcError(f"{name} is an empty array")
    return array


class _Job:
    """One call."""

    def __init__(
        self,
        bound: ConditionedBound,
        arrays: dict[str, Array],
        scalars: dict[str, object],
        log: bool,
    ) -> None:
        self._bound, self._scalars, self._log = bound, scalars, log
        self.result = _result_for(arrays)
        self._arrays = {name: _compact(array, self.result.ndim) for name, array in arrays.items()}
        point = bound.read(scalars)
        bound.check(point)
        symbols = tuple(map(Symbol, arrays))
        absent = frozenset(bound.symbols) - {*symbols, *point.values}
        if any(test.free_symbols & absent for test in bound.tests):
            self.judge((0,) * self.result.ndim)
        self._regimes = Regimes(_plans(bound, symbols, absent), point, log)

    def fill(self, tile: Tile, pool: BufferPool) -> None:
        out = self.result[tile]
        inputs = [self._input(name, tile) for name in self._arrays]
        any_left = False
        for truths, members in self._regimes.occurring(inputs):
            where, selected = (
                (..., inputs) if members is None else _select(members, inputs, out.shape)
            )
            out[where], left = self._regimes.values(truths, selected, pool)
            any_left |= left
        if any_left:
            self._judge_all(tile, np.isnan(out))

    def _input(self, name: str, tile: Tile) -> Array:
        array = self._arrays[name]
        part = array[_within(array, tile, slice(None))]
        values = np.ascontiguousarray(part, dtype=np.float64)
        if part.dtype.kind != "f":
            return values
        if not (finite := np.isfinite(values)).all():
            self._judge_all(tile, ~finite)
        if name in self._bound.integers and ((whole := np.rint(values)) != values).any():
            self._judge_all(tile, np.abs(whole - values) > float(ROUNDING) * np.abs(values))
            return whole
        return values

    def _judge_all(self, tile: Tile, doubtful: Array) -> None:
        for index in np.argwhere(doubtful) + [side.start for side in tile]:
            self.judge(tuple(index.tolist()))

    def judge(self, index: tuple[int, ...]) -> None:
        """One point by the exact path, which raises if the point is refused."""
        values = {name: a.item(_within(a, index, 0)) for name, a in self._arrays.items()}
        try:
            ball = self._bound.value_at(self._bound.read(self._scalars | values), self._log, 53)
            self.result[index] = as_result(from_ball(ball), False) if ball.is_finite() else -np.inf
            if np.isnan(self.result[index]):
                advice = (
                    "even as a logarithm" if self._log else "so pass log=True for its logarithm"
                )
                size = ball.str(3, radius=False)[:40]
                raise BoundcalcError(f"the result {size} is beyond float64, {advice}")
        except BoundcalcError as error:
            error.args = (f"{error} (entry {list(index)})",)
            raise


def _result_for(arrays: dict[str, Array]) -> Array:
    try:
        return np.empty(np.broadcast_shapes(*(array.shape for array in arrays.values())))
    except (MemoryError, ValueError) as error:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        fault = "do not match" if "mismatch" in str(error) else "give too large a result"
        raise BoundcalcError(f"the arrays' shapes {fault}: {shapes}") from None


def _compact(array: Array, dimensions: int) -> Array:
    """With all the result's axes, and of length 1 along those where it only repeats."""
    array = array[(np.newaxis,) * (dimensions - array.ndim)]
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def _within(array: Array, index: tuple[_Index, ...], instead: _Index) -> tuple[_Index, ...]:
    """An index of the result as one of an input, which may be broadcast along some axes."""
    return tuple(i if length > 1 else instead for i, length in zip(index, array.shape, strict=True))


def _select(
    members: Array, inputs: list[Array], shape: tuple[int, ...]
) -> tuple[Array, list[Array]]:
    """Where some points are in a tile, and their inputs."""
    axis, *others = (axis for axis, length in enumerate(members.shape) if length > 1)
    if others:
        mask = np.broadcast_to(members, shape)
        return mask, [np.broadcast_to(x, shape)[mask] for x in inputs]
    chosen = np.flatnonzero(members)  # the other axes still broadcast
    taken = [x if x.shape[axis] == 1 else x.take(chosen, axis) for x in inputs]
    return (*[slice(None)] * axis, chosen), taken

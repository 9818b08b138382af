"""Run a program on many points at once. Fast, and not rigorous.

Inputs broadcast, and every output has their common shape. A condition is a boolean array, False
where a comparison's operand is undefined.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import floats, logs
from .floats import Array
from .logs import SignedLog
from .loops.in_floats import run_loop
from .program import NumberTable, Program

# Run these under `np.errstate`.
FLOATS, LOGS = NumberTable(floats.OPERATIONS, run_loop), NumberTable(logs.OPERATIONS, run_loop)


def run_floats(program: Program, arrays: Sequence[ArrayLike]) -> list[Array]:
    """The outputs as float64 arrays, nan where undefined."""
    inputs = [np.asarray(array, dtype=np.float64) for array in arrays]
    shape = np.broadcast_shapes(*(array.shape for array in inputs))
    with np.errstate(all="ignore"):
        return [_spread(output, shape) for output in program.run(FLOATS.apply, inputs)]


def run_logs(program: Program, signed_logs: Sequence[tuple[ArrayLike, ArrayLike]]) -> list[Any]:
    """The outputs as pairs (sign, log|x|), from inputs in the same form.

    Zero is (0, -inf). The logarithm is nan where the value is undefined.
    """
    inputs = [SignedLog(*(np.asarray(a, dtype=np.float64) for a in pair)) for pair in signed_logs]
    shape = np.broadcast_shapes(*(part.shape for pair in inputs for part in pair))
    with np.errstate(all="ignore"):
        outputs = program.run(LOGS.apply, inputs)
    return [
        SignedLog(_spread(x.sign, shape), _spread(x.log, shape))
        if isinstance(x, SignedLog)
        else _spread(x, shape)
        for x in outputs
    ]


def _spread(array: Array, shape: tuple[int, ...]) -> Array:
    array = np.asarray(array)
    return array if array.shape == shape else np.broadcast_to(array, shape).copy()

"""Run a program on many points at once. Fast, and not rigorous.

Inputs broadcast. A condition is a boolean array, False where a comparison's operand is undefined.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from . import floats, logs
from .floats import Array
from .logs import SignedLog, Wide
from .loops.in_floats import LOGS, run_loop
from .program import Instruction, NumberTable, Program

# Run this under `np.errstate`.
FLOATS = NumberTable(floats.OPERATIONS, partial(run_loop, floats.OPERATIONS))
_WIDE = NumberTable(logs.WIDE_OPERATIONS, LOGS.loop)


def run_floats(program: Program, arrays: Sequence[ArrayLike]) -> list[Array]:
    """The outputs as float64 arrays of the inputs' common shape, nan where undefined."""
    inputs = [np.asarray(array, dtype=np.float64) for array in arrays]
    shape = np.broadcast_shapes(*(array.shape for array in inputs))
    with np.errstate(all="ignore"):
        return [np.broadcast_to(output, shape) for output in program.run(FLOATS.apply, inputs)]


def run_logs(program: Program, inputs: Sequence[Wide]) -> list[SignedLog]:
    """With every step in logarithms, which also keep the digits of 1 + 1e-20."""
    with np.errstate(all="ignore"):
        return list(map(logs.as_logs, program.run(LOGS.apply, inputs)))


def run_wide(program: Program, inputs: Sequence[Wide]) -> list[Wide]:
    """In floats, and in logarithms for just those steps that floats cannot hold."""
    registers = program.registers(inputs)
    last_use = {arg: step for step in program.instructions for arg in step.args}

    def freeing(instruction: Instruction, operands: list[Wide]) -> Wide:
        for arg in instruction.args:
            if last_use[arg] is instruction and arg not in program.outputs:
                registers[arg] = None
        return _WIDE.apply(instruction, operands)

    with np.errstate(all="ignore"):
        return program.fill(freeing, registers, program.steps)

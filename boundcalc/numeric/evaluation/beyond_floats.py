"""Run a program in floats, and in logarithms for just those steps that floats cannot hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import logs
from ..arrays import FLOATS, LOGS
from ..floats import Array
from ..logs import SignedLog
from ..program import Instruction, Program
from ..reals import Real

_FLOAT_RANGE = 700.0  # a logarithm within this is that of an ordinary float
_LOG_OF_LEAST, _LOG_OF_LARGEST = np.log(np.finfo(float).tiny), np.log(np.finfo(float).max)


def from_ball(ball: Real) -> Array | SignedLog:
    """A scalar as a float if it fits in one, else as a signed logarithm."""
    if ball is None or isinstance(ball, bool):
        return np.bool_(bool(ball))
    if not ball.is_finite():
        return np.float64(np.nan)
    if ball.is_zero() or abs(logarithm := float(abs(ball).log())) < _FLOAT_RANGE:
        return np.float64(float(ball))
    return SignedLog(np.float64(1 if ball > 0 else -1), np.float64(logarithm))


def _as_logs(x: Array | SignedLog) -> Any:
    return x if isinstance(x, SignedLog) or x.dtype == np.bool_ else logs.from_floats(x)


def as_result(value: Array | SignedLog, log: bool) -> Array:
    """The value or its logarithm as float64, with nan where that does not exist."""
    if not (log or isinstance(value, SignedLog)):
        return value
    with np.errstate(all="ignore"):
        sign, logarithm = _as_logs(value)
        if log:
            return np.where((sign == 0) | ((sign > 0) & np.isfinite(logarithm)), logarithm, np.nan)
        fits = (sign == 0) | ((logarithm > _LOG_OF_LEAST) & (logarithm < _LOG_OF_LARGEST))
        return np.where(fits, sign * np.exp(logarithm), np.nan)


def run_wide(program: Program, inputs: Sequence[Any]) -> list[Any]:
    """Inputs and outputs are arrays of floats or booleans, or `SignedLog`s."""
    registers = program.registers(inputs)
    last_use = {arg: step for step in program.instructions for arg in step.args}

    def freeing(instruction: Instruction, operands: list[Any]) -> Any:
        for arg in instruction.args:
            if last_use[arg] is instruction and arg not in program.outputs:
                registers[arg] = None
        return _step(instruction, operands)

    return program.fill(freeing, registers, program.steps)


def _step(instruction: Instruction, operands: list[Any]) -> Array | SignedLog:
    if not any(isinstance(x, SignedLog) for x in operands):
        try:
            with np.errstate(all="ignore", over="raise", under="raise"):
                result = np.asarray(FLOATS.apply(instruction, operands))
            if result.dtype == np.bool_ or not (
                np.isinf(result).any() or _is_lossy(instruction, result)
            ):
                return result
        except FloatingPointError:
            pass
    with np.errstate(all="ignore"):
        result = LOGS.apply(instruction, [_as_logs(x) for x in operands])
        if not isinstance(result, SignedLog):
            return np.asarray(result)
        fits = not np.any((np.abs(result.log) > _FLOAT_RANGE) & (result.sign != 0))
        return np.asarray(logs.to_floats(result)) if fits else result


def _is_lossy(instruction: Instruction, result: Array) -> bool:
    """Loops ignore floating-point errors, and so does the rounding of a constant."""
    op, _, data, _ = instruction
    if op == "const":
        return bool(abs(result) < 1e-300 and data != 0)
    return isinstance(data, Program) and not np.all(np.abs(result) > 1e-300)

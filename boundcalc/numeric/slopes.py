"""Enclose a program's derivative in its first input over a box, by the chain rule."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from . import interval, reals
from .interval import ANY, INTERVALS, Interval, add, multiply
from .program import Instruction, Program

_Pair = tuple[Any, Interval]
_FLAT = Interval.around(0)


def slope(program: Program, box: Sequence[Interval]) -> Interval:
    """Holds every difference quotient of the first output, which must be defined on the box."""
    inputs = [(box[0], Interval.around(1)), *((side, _FLAT) for side in box[1:])]
    rise: Interval = program.run(_with_slope, inputs)[0][1]
    return rise


def _with_slope(step: Instruction, operands: list[_Pair]) -> _Pair:
    """A register is an enclosure or a truth, and a slope. A truth that may change has any."""
    xs, slopes = [x for x, _ in operands], [s for _, s in operands]
    value = INTERVALS.apply(step, xs)
    if all(s is _FLAT for s in slopes):
        return value, _FLAT
    return value, _chain(step, xs, slopes, value) if type(value) is Interval else ANY


def _chain(step: Instruction, xs: list[Any], slopes: list[Interval], value: Interval) -> Interval:
    op, _, data, _ = step
    if op == "add":
        return add(*slopes)
    if op == "mul":
        moving = [(i, s) for i, s in enumerate(slopes) if s is not _FLAT]
        return add(_FLAT, *(multiply(s, *xs[:i], *xs[i + 1 :]) for i, s in moving))
    if op == "powq" and (xs[0].lo > 0 or data.is_Integer):
        exponent = reals.constant(data)
        lowered = interval.rational_power(xs[0], exponent - 1)
        return multiply(Interval.around(exponent), lowered, slopes[0])
    if op == "pow" and xs[0].lo > 0:
        relative = multiply(xs[1], slopes[0], interval.rational_power(xs[0], fmpq(-1)))
        logarithm = interval.call(interval.LOG, xs[0])
        return multiply(value, add(relative, multiply(slopes[1], logarithm)))
    if op == "call" and (derivative := interval.derivative_of(data)):
        return multiply(derivative.run(INTERVALS.apply, xs)[0], slopes[0])
    if op in ("max", "min"):
        attained = (
            s for x, s in zip(xs, slopes, strict=True) if x.hi >= value.lo and x.lo <= value.hi
        )
        return Interval.hull(*attained)
    if op == "cases":
        for branch, truth in zip(slopes[::2], xs[1::2], strict=True):
            if truth is not False:
                return branch if truth else ANY
    return _FLAT if value.lo == value.hi else ANY

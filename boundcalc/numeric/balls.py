"""Run a program at one point, rigorously, in rationals and Arb's balls."""

from collections.abc import Iterable

from flint import arb, fmpq

from ..core.precision import working_precision
from . import reals
from .loops.index_range import SHORT_LOOP, IndexRange
from .program import Body, NumberTable, Program
from .reals import NAN, Number, Real


def _loop(table: NumberTable, op: str, body: Body, operands: list[Real]) -> Real:
    lo, hi, *outer = operands
    first, last = reals.as_integer(lo), reals.as_integer(hi)
    if first is None or not (last is not None or hi == reals.INFINITY):
        return None if op == "forall" else NAN
    span = IndexRange(table, body, outer, first, last)
    if span.length <= SHORT_LOOP:
        return span.fold(op)
    from .loops.in_balls import long_loop  # most claims never need it

    return long_loop(op, span)


BALLS = NumberTable(reals.OPERATIONS, _loop)


def run_balls(
    program: Program, values: Iterable[Number], bits: int, table: NumberTable = BALLS
) -> list[Real]:
    """The outputs at exact SymPy constants, ints or balls.

    Each is an `arb`, nan where undefined or not computable, or True, False or None for a condition.
    """
    with working_precision(bits):
        outputs = program.run(table.apply, map(to_real, values))
        return [arb(value) if type(value) is fmpq else value for value in outputs]


def to_ball(number: Number) -> arb:
    """A constant as an `arb` at the working precision; nan if it has no real value."""
    return arb(to_real(number))


def to_real(number: Number) -> Real:
    """A constant as an exact rational or a ball at the working precision."""
    return reals.read(number, BALLS)

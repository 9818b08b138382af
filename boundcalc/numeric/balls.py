"""Run a program at one point, rigorously, in rationals and Arb's balls."""

from collections.abc import Container, Sequence
from typing import Any

from flint import arb, fmpq, fmpz

from ..core.errors import BoundcalcError
from . import reals
from .precision import working_precision
from .program import Body, Program, lower
from .reals import NAN, OPERATIONS, Real

# A loop over at most this many indices is run term by term.
SHORT_LOOP = 300
# Algebra on an edge is slow, and a hypothesis that ties at every index is for the prover.
_FEW_TRIES, _MANY_TRIES = 6, 200
FOLDS = {
    "sum": (reals.add, reals.ZERO),
    "product": (reals.multiply, reals.ONE),
    "maxover": (reals.maximum, NAN),
    "minover": (reals.minimum, NAN),
    "forall": (reals.conjunction, True),
}


def run_balls(program: Program, values: Sequence[Any], bits: int) -> list[Any]:
    """The outputs at exact SymPy constants, ints or balls.

    Each is an `arb`, nan where undefined or not computable, or True, False or None for a condition.
    """
    with working_precision(bits):
        outputs = run_reals(program, [to_real(value) for value in values])
        return [arb(value) if type(value) is fmpq else value for value in outputs]


def to_ball(number: Any) -> Any:
    """A constant as an `arb` at the working precision; nan if it has no real value."""
    return arb(to_real(number))


def to_real(number: Any) -> Real:
    """A constant as an exact rational or a ball at the working precision."""
    if isinstance(number, int | fmpz | fmpq):
        return fmpq(number)
    if isinstance(number, arb | float):
        return reals.settle(arb(number))
    if number.is_Rational:
        return fmpq(number.p, number.q)
    try:
        return run_reals(lower([number], []), [])[0]
    except BoundcalcError:
        return NAN


def run_reals(program: Program, values: Sequence[Real]) -> list[Any]:
    """The outputs at the working precision, with rationals left exact."""
    registers = all_registers(program, values)
    return [registers[output] for output in program.outputs]


def all_registers(program: Program, values: Sequence[Real], skip: Container[int] = ()) -> list[Any]:
    """The value of every register, with None for those to `skip`."""
    registers: list[Any] = []
    for position, (op, args, data) in enumerate(program.instructions):
        if position in skip:
            registers.append(None)
        elif op == "input":
            registers.append(values[data])
        else:
            registers.append(apply(op, data, [registers[arg] for arg in args]))
    return registers


def apply(op: str, data: Any, operands: Sequence[Any]) -> Any:
    """The result of one instruction other than `input`."""
    if op in OPERATIONS:
        return OPERATIONS[op](*operands)
    if op == "const":
        return reals.constant(data)
    if op == "powq":
        return reals.power(operands[0], fmpq(data.p, data.q))
    if op == "call":
        return reals.call(data, operands[0])
    return _loop(op, data, operands[0], operands[1], operands[2:])


def _loop(op: str, body: Body, lo: Real, hi: Real, outer: Sequence[Real]) -> Any:
    first, last = reals.as_integer(lo), reals.as_integer(hi)
    endless = hi == reals.INFINITY
    if first is None or (last is None and not endless):
        return None if op == "forall" else NAN
    if last is not None and last - first < SHORT_LOOP:
        return fold_terms(op, body, first, last, outer)
    from .loops.rigorous import long_loop  # it runs programs itself

    return long_loop(op, body, first, last, outer)


def fold_terms(op: str, body: Program, first: int, last: int, outer: Sequence[Real]) -> Any:
    """A loop's value, term by term."""
    combine, result = FOLDS[op]
    if last < first:
        return result
    registers = all_registers(body, [fmpq(first), *outer])
    output, varying = body.outputs[0], body.depending_on(0)[1:]
    tries = settle_edges(body, registers, _FEW_TRIES if op == "forall" else _MANY_TRIES)
    result = registers[output]
    for index in range(first + 1, last + 1):
        registers[0] = fmpq(index)
        for position in varying:
            step, args, data = body.instructions[position]
            registers[position] = apply(step, data, [registers[arg] for arg in args])
        if tries and body.with_edges:
            tries = settle_edges(body, registers, tries)
        result = combine(result, registers[output])
    return result


def settle_edges(program: Program, registers: list[Any], tries: int = _MANY_TRIES) -> int:
    """Mend the registers that balls lost at an edge. Gives the tries left: none after a failure."""
    for position in program.with_edges:
        op, args, _ = program.instructions[position]
        if not _is_lost(op, registers[position], [registers[arg] for arg in args]):
            continue
        from .edges import value_on_edge  # it runs programs itself

        if not tries or (value := value_on_edge(program, position, registers)) is None:
            return 0
        registers[position], tries = value, tries - 1
        for later in program.depending_on(position)[1:]:
            step, args, data = program.instructions[later]
            registers[later] = apply(step, data, [registers[arg] for arg in args])
    return tries


def _is_lost(op: str, result: Any, operands: Sequence[Real]) -> bool:
    if type(result) in (fmpq, bool) or (op in ("pow", "powq") and result.is_finite()):
        return False
    return all(map(reals.is_defined, operands)) and any(
        type(x) is arb and (result is None or x.contains_integer()) for x in operands
    )

"""A program as a list of NumPy calls that write into a few reused buffers.

Scalars are merged before they meet an array, and logarithms are shared. It is only the
common case: it raises `FloatingPointError` at the first overflow, underflow, undefined value or
broken condition, and the caller then takes a slower path.

With arrays T and δ, 2·K·log(T/δ)/√T is seven calls on three buffers. It is taken as log T − log δ,
which another term may share, and 2·K is one number. Fresh arrays in place of the buffers would cost
half as much again on a large grid, in page faults.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from math import prod
from operator import or_
from typing import NamedTuple

import numpy as np
import sympy as sp

from .. import floats
from ..arrays import FLOATS
from ..floats import Array
from ..interval import EXP, LOG
from ..program import COMPARISONS, Instruction, Program

# In c·exp(u) + rest, a u below this is raised to it, provided that c/rest is below _SWAMPED.
_FADED, _SWAMPED = -400.0, 1e150


class _Call(NamedTuple):
    function: Callable[..., object]  # called with the operands and then the buffer for its result
    operands: tuple[int, ...]


class BufferedProgram:
    """The first `varying` inputs are arrays; the first output is the value, the rest conditions."""

    def __init__(self, program: Program, varying: int) -> None:
        builder = _Builder(program, varying)
        for condition in program.outputs[1:]:
            builder.require(condition)
        self._result = builder.value(program.outputs[0])
        self._varying, self._inputs = varying, len(program.inputs)
        self._steps, self._scalars = builder.steps, builder.scalars
        self._layout = lru_cache(maxsize=None)(self._lay_out)

    def fold(self, scalars: Sequence[Array]) -> list[Array]:
        """A table of all values, with those filled in that depend on no array."""
        table: list[Array] = [None] * self._varying + list(scalars) + [None] * len(self._steps)
        for position, (function, operands) in enumerate(self._steps, self._inputs):
            if position in self._scalars:
                table[position] = np.empty(())
                function(*(table[operand] for operand in operands), table[position])
        return table

    def run(self, folded: list[Array], arrays: Sequence[Array], pool: "BufferPool") -> Array:
        """The value, in a buffer of the pool."""
        slots, calls, result = self._layout(tuple(_axes_of(array) for array in arrays))
        lengths = np.broadcast_shapes(*(array.shape for array in arrays))
        shapes = [tuple(n if axes >> a & 1 else 1 for a, n in enumerate(lengths)) for axes in slots]
        table = [*arrays, *folded[self._varying :], *pool.buffers(shapes)]
        for function, positions in calls:
            function(*[table[position] for position in positions])
        return table[result]

    def _lay_out(self, inputs: tuple[int, ...]) -> tuple[list[int], list[_Call], int]:
        """Gives each step a buffer, which is free again after the value's last use."""
        steps = {p: s for p, s in enumerate(self._steps, self._inputs) if p not in self._scalars}
        last_use = {operand: p for p, step in steps.items() for operand in step.operands}
        last_use[self._result] = -1
        first_slot = self._inputs + len(self._steps)
        axes_of = dict(enumerate(inputs))
        slots: list[int] = []
        place: dict[int, int] = {}
        free: list[int] = []
        calls = []
        for position, (function, operands) in steps.items():
            axes = reduce(or_, (axes_of.get(operand, 0) for operand in operands))
            free += [place[o] for o in set(operands) if o in place and last_use[o] == position]
            slot = next((s for s in reversed(free) if slots[s - first_slot] == axes), None)
            if slot is None:
                slots.append(axes)
                slot = first_slot + len(slots) - 1
            elif position in last_use:
                free.remove(slot)
            if position not in last_use and slot not in free:
                free.append(slot)
            axes_of[position], place[position] = axes, slot
            calls.append(_Call(function, (*(place.get(o, o) for o in operands), slot)))
        return slots, calls, place.get(self._result, self._result)


def _axes_of(array: Array) -> int:
    """A bit for each axis along which the array varies."""
    return sum(1 << axis for axis, length in enumerate(array.shape) if length > 1)


class BufferPool:
    """Buffers of one size, for one thread at a time."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._memory: list[Array] = []

    def buffers(self, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
        self._memory += [floats.aligned(self._size) for _ in range(len(shapes) - len(self._memory))]
        return [m[: prod(s)].reshape(s) for m, s in zip(self._memory, shapes, strict=False)]


def _fill(value: float, out: Array) -> None:
    out[...] = value


def _insist(compare: Callable[[Array, Array], Array], x: Array, y: Array, out: Array) -> None:
    if not compare(x, y).all():
        raise FloatingPointError


def _general(instruction: Instruction, *operands: Array) -> None:
    """Any instruction. SciPy's functions overflow silently, so the result is inspected."""
    result = FLOATS.apply(instruction, list(operands[:-1]))
    if not np.isfinite(result).all():
        raise FloatingPointError
    operands[-1][...] = result


def _binary(ufunc: np.ufunc, x: Array, y: Array, out: Array) -> None:
    ufunc(x, y, out=out)


_maximum, _minimum = partial(_binary, np.maximum), partial(_binary, np.minimum)


class _Builder:
    """Values are numbered: the inputs, and then one for each distinct step."""

    def __init__(self, program: Program, varying: int) -> None:
        self._instructions, self._inputs = program.instructions, len(program.inputs)
        self._varying = set(program.depending_on(*range(varying)))
        self._values = {position: position for position in range(self._inputs)}
        self._numbers: dict[object, int] = {}
        self.steps: list[_Call] = []
        self.scalars = set(range(varying, self._inputs))

    def _step(self, function: Callable[..., object], *operands: int, key: object = None) -> int:
        key = (key or function, operands)
        if key not in self._numbers:
            self._numbers[key] = self._inputs + len(self.steps)
            self.steps.append(_Call(function, operands))
            if self.scalars.issuperset(operands):
                self.scalars.add(self._numbers[key])
        return self._numbers[key]

    def _number(self, value: float) -> int:
        return self._step(partial(_fill, value), key=("number", value))

    def _fold(self, function: Callable[..., object], values: Sequence[int]) -> int:
        ordered = sorted(values, key=lambda value: value not in self.scalars)
        return reduce(lambda x, y: self._step(function, x, y), ordered)

    def require(self, register: int) -> None:
        op, args, *_ = self._instructions[register]
        if op == "and":
            for arg in args:
                self.require(arg)
            return
        if op in COMPARISONS:
            sides = [self.value(arg) for arg in args]
        else:
            op, sides = "eq", [self.value(register), self._number(1)]
        self._step(partial(_insist, floats.OPERATIONS[op]), *sides, key=("insist", op))

    def value(self, register: int) -> int:
        if register not in self._values:
            self._values[register] = self._compute(register)
        return self._values[register]

    def _compute(self, register: int) -> int:
        op, args, data, _ = self._instructions[register]
        if op == "add":
            return self._sum(args)
        if op in ("max", "min"):
            return self._fold(_maximum if op == "max" else _minimum, [*map(self.value, args)])
        if op == "mul" or (op == "powq" and data < 0):
            return self._product(args if op == "mul" else (register,))
        if op == "powq":
            return self._raised(args[0], data)
        if self._is_exponential(register):
            return self._step(np.exp, self._exponent(register))
        if op == "pow":
            return self._step(np.power, *map(self.value, args))
        if data is LOG:
            return self._log(args[0])
        if op == "abs":
            return self._step(np.abs, self.value(args[0]))
        general = partial(_general, self._instructions[register])
        return self._step(general, *map(self.value, args), key=(op, data))

    def _sum(self, terms: Sequence[int]) -> int:
        """A term c·exp(u) may fade away, as long as the others swamp it."""
        values, scales = [], []
        for term in terms:
            op, args, *_ = self._instructions[term]
            factors = args if op == "mul" else (term,)
            fading = [f for f in factors if self._is_exponential(f)]
            if len(fading) != 1:
                values.append(self.value(term))
                continue
            exponent = self._exponent(fading[0])
            decay = self._step(np.exp, self._step(_maximum, exponent, self._number(_FADED)))
            scales.append(self._product([f for f in factors if f != fading[0]]))
            values.append(self._step(np.multiply, scales[-1], decay))
        total = self._fold(np.add, values)
        for scale in scales:  # overflows unless the term is swamped
            self._step(
                np.divide, self._step(np.multiply, scale, self._number(1e308 / _SWAMPED)), total
            )
        return total

    def _product(self, factors: Sequence[int]) -> int:
        above, below = [], []
        for factor in factors:
            op, args, data, _ = self._instructions[factor]
            if op == "powq" and data < 0:
                below.append(self._raised(args[0], -data))
            else:
                above.append(self.value(factor))
        top = self._fold(np.multiply, above or [self._number(1)])
        return reduce(lambda x, y: self._step(np.divide, x, y), below, top)

    def _raised(self, base: int, exponent: sp.Rational) -> int:
        """For a positive rational exponent."""
        x = self.value(base)
        if exponent == 1:
            return x
        if exponent == sp.S.Half:
            return self._step(np.sqrt, x)
        if exponent.q <= 2 and exponent <= 4:
            part = sp.Integer(exponent.p // 2)
            return self._step(
                np.multiply, self._raised(base, part), self._raised(base, exponent - part)
            )
        return self._step(np.power, x, self._number(float(floats.constant(exponent))))

    def _is_exponential(self, register: int) -> bool:
        """Whether it is computed as exp(u)."""
        op, args, data, _ = self._instructions[register]
        if op == "pow":
            return args[1] in self._varying or self._excess(args[0]) is not None
        return data is EXP and register in self._varying

    def _exponent(self, register: int) -> int:
        """That u."""
        op, args, *_ = self._instructions[register]
        if op == "pow":
            return self._step(np.multiply, self.value(args[1]), self._log(args[0]))
        return self.value(args[0])

    def _excess(self, register: int) -> list[int] | None:
        """The other terms of a sum 1 + ..."""
        op, args, *_ = self._instructions[register]
        rest = [arg for arg in args if self._instructions[arg][::2] != ("const", 1)]
        return rest if op == "add" and len(rest) < len(args) else None

    def _log(self, register: int) -> int:
        """log(c·T/δ) is log c + log T - log δ, whose parts are shared, unless c·T/δ is at hand."""
        op, args, data, _ = self._instructions[register]
        if (excess := self._excess(register)) is not None:
            return self._step(np.log1p, self._sum(excess))
        factors = args if op == "mul" else (register,)
        varying = [factor for factor in factors if factor in self._varying]
        if op == "powq" and data == -1:
            return self._step(np.negative, self._log(args[0]))
        if op != "mul" or len(varying) > 2 or register in self._values:
            return self._step(np.log, self.value(register))
        fixed = [factor for factor in factors if factor not in varying]
        total = self._step(np.log, self._product(fixed)) if fixed else self._log(varying.pop())
        for factor in varying:
            op, args, data, _ = self._instructions[factor]
            inverse = op == "powq" and data == -1
            total = self._step(
                np.subtract if inverse else np.add, total, self._log(args[0] if inverse else factor)
            )
        return total

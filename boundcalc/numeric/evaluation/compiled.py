"""A bound as one straight Python function on Arb balls, for a quick answer at one point.

The function's source holds only register numbers and operators. It gives None, never an error,
for anything that it cannot settle at once: an array, a bad value, a tie, a broken condition.
"""

import numbers
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import sympy as sp
from flint import arb

from ...core.errors import BoundcalcError
from ...core.precision import working_precision
from .. import reals
from ..balls import BALLS, to_ball
from ..program import Instruction, Program, lower
from ..reals import NAN, Real
from .conditions import ConditionedBound, is_whole, read_named

AtPoint = Callable[[Mapping[str, object], bool], arb | None]

_CONSTANT_BITS = 128
_HALF_ULP = arb(1, 2.0**-53)
_COMPARISONS = {"le": ("<=", ">"), "lt": ("<", ">="), "ge": (">=", "<"), "gt": (">", "<="),
                "eq": ("==", "!=")}  # fmt: skip

# An int is exact; so is a float that is a short binary fraction; any other float is a ball that
# holds the decimal it prints as.
_READ_REAL = """\
v = get({name}, absent)
if type(v) is float and 1e-300 < abs(v) < 1e300:
    {ball} = arb(v) if (v * 64).is_integer() and abs(v) < 1e9 else half_ulp * v
elif type(v) is int: {ball} = arb(v)
elif v is absent: {ball} = nan
elif ({ball} := other(v, False)) is None: return None"""
_READ_INTEGER = """\
v = get({name}, absent)
if type(v) is int or (type(v) is float and v.is_integer() and abs(v) < 1e15): {ball} = arb(v)
elif v is absent: {ball} = nan
elif ({ball} := other(v, True)) is None: return None"""


def _other(value: object, whole: bool) -> arb | None:
    """The ball of any other scalar, or None."""
    is_scalar = isinstance(value, str | numbers.Real | sp.Expr)
    return _read(value, whole) if is_scalar else None


@lru_cache(maxsize=256, typed=True)
def _read(value: object, whole: bool) -> arb | None:
    try:
        number = read_named("", value)
    except BoundcalcError:
        return None
    with working_precision(_CONSTANT_BITS):
        return to_ball(number) if not whole or is_whole(number) else None


def _general(instruction: Instruction, *operands: Real) -> Real:
    result = BALLS.apply(instruction, list(operands))
    return result if result is None or isinstance(result, bool) else arb(result)


def compile_point(bound: ConditionedBound) -> AtPoint:
    conditions = [part for c in bound.conditions.values() for part in sp.And.make_args(c)]
    program = lower([bound.formula, *conditions], bound.symbols)
    source = _Source(program)
    for position, name in enumerate(bound.names):
        template = _READ_INTEGER if name in bound.integers else _READ_REAL
        source.write(template.format(name=source.named(name), ball=f"r{position}"))
    ranges = {
        c
        for whole in bound.conditions.values()
        if len(whole.free_symbols) == 1
        for c in sp.And.make_args(whole)
    }
    for condition, register in zip(conditions, program.outputs[1:], strict=True):
        test = f"not ({source.holds(register)})"
        if condition in ranges and condition.free_symbols:
            (symbol,) = condition.free_symbols
            test += f" and r{bound.symbols.index(symbol)} is not nan"
        source.write(f"if {test}: return None")
    result = source.value(program.outputs[0])
    source.write(f"if log: return {result}.log() if {result} > 0 else None")
    source.write(f"return {result} if {result}.is_finite() else None")
    return source.function()


class _Source:
    """Writes each register's statement when it is first needed, and a case only in its branch."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._lines = ["def at_point(values, log):", "    get = values.get"]
        self._depth = 1
        self._known = {position: f"r{position}" for position in range(len(program.inputs))}
        self._globals: dict[str, Any] = {
            "arb": arb, "nan": NAN, "half_ulp": _HALF_ULP, "other": _other, "absent": object(),
            "zero": arb(0),
        }  # fmt: skip
        self._fixed = set(range(len(program.instructions))) - set(
            program.depending_on(*self._known)
        )

    def function(self) -> AtPoint:
        exec("\n".join(self._lines), self._globals)
        function: AtPoint = self._globals["at_point"]
        return function

    def write(self, lines: str) -> None:
        self._lines += ["    " * self._depth + line for line in lines.splitlines()]

    def named(self, value: object) -> str:
        name = f"c{len(self._globals)}"
        self._globals[name] = value
        return name

    def holds(self, register: int) -> str:
        """An expression that is true only if the condition surely is."""
        op, args, *_ = self._program.instructions[register]
        if op in _COMPARISONS:
            return f" {_COMPARISONS[op][0]} ".join(map(self.value, args))
        return self.value(register)

    def value(self, register: int) -> str:
        if register not in self._known:
            op, args, *_ = instruction = self._program.instructions[register]
            if register in self._fixed:
                with working_precision(_CONSTANT_BITS):
                    operands = [self._globals[self.value(arg)] for arg in args]
                    self._known[register] = self.named(_general(instruction, *operands))
                return self._known[register]
            if op == "cases":
                self._cases(f"r{register}", args)
            else:
                self.write(f"r{register} = {self._expression(instruction)}")
            self._known[register] = f"r{register}"
        return self._known[register]

    def _cases(self, target: str, branches: tuple[int, ...]) -> None:
        if not branches:
            self.write("return None")
            return
        value, test, *rest = branches
        truth = self.value(test)
        if self._globals.get(truth) is True:
            self.write(f"{target} = {self.value(value)}")
            return
        self.write(f"if {truth} is None: return None")
        self._branch(f"if {truth}:", lambda: self.write(f"{target} = {self.value(value)}"))
        self._branch("else:", lambda: self._cases(target, tuple(rest)))

    def _branch(self, header: str, body: Callable[[], None]) -> None:
        self.write(header)
        outside = dict(self._known)
        self._depth += 1
        body()
        self._depth -= 1
        self._known = outside

    def _expression(self, instruction: Instruction) -> str:
        op, args, data, _ = instruction
        if op in ("add", "mul"):
            return self._chain(op, args)
        names = [self.value(arg) for arg in args]
        x = names[0]
        general = f"{self.named(partial(_general, instruction))}({', '.join(names)})"
        if op in _COMPARISONS:
            holds, fails = (f" {sign} ".join(names) for sign in _COMPARISONS[op])
            return f"True if {holds} else False if {fails} else None"
        if op == "powq" and data == sp.S.Half:
            return f"{x}.sqrt()"
        if op == "powq" and data == 2:
            return f"{x} * {x}"
        if op == "powq":
            with working_precision(_CONSTANT_BITS):
                return f"{x} ** {self.named(to_ball(data))}"
        if op == "pow":
            return f"{x} ** {names[1]} if {x} > zero and {names[1]}.is_finite() else {general}"
        if op == "call":
            tests = [
                f"{self.named(holds)}({x}, {self.named(arb(edge))})"
                for holds, edge in reals.domain_tests(data)
            ]
            return f"{self.named(data.ball)}({x}) if {' and '.join(tests) or True} else nan"
        if op in ("max", "min"):
            return x + "".join(f".{op}({other})" for other in names[1:])
        return general

    def _chain(self, op: str, args: tuple[int, ...]) -> str:
        """Constants are merged, and a reciprocal becomes a division."""
        instructions = self._program.instructions
        fixed = [self._globals[self.value(arg)] for arg in args if arg in self._fixed]
        with working_precision(_CONSTANT_BITS):
            direct = [self.named(arb(reals.OPERATIONS[op](*fixed)))] if fixed else []
        divisors = []
        for arg in args:
            if op == "mul" and arg not in self._fixed and instructions[arg][::2] == ("powq", -1):
                divisors.append(self.value(instructions[arg].args[0]))
            elif arg not in self._fixed:
                direct.append(self.value(arg))
        return " / ".join([(" + " if op == "add" else " * ").join(direct) or "1", *divisors])

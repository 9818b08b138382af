"""Lower formulas once to a flat program in which every subexpression is computed once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from ..core.errors import BoundcalcError
from ..terms.build import build, substitute
from ..terms.functions import BY_HEAD
from ..terms.nodes import ForAll, Held, Indicator, MaxOver, MinOver, has_space

_OPERATIONS = {
    sp.Add: "add", sp.Mul: "mul", sp.Pow: "pow", sp.Max: "max", sp.Min: "min", sp.Abs: "abs",
    sp.floor: "floor", sp.ceiling: "ceil", sp.factorial: "factorial", sp.binomial: "binomial",
    sp.Le: "le", sp.Lt: "lt", sp.Ge: "ge", sp.Gt: "gt", sp.Eq: "eq", sp.Ne: "ne",
    sp.And: "and", sp.Or: "or", sp.Not: "not", sp.Implies: "implies", Indicator: "indicator",
}  # fmt: skip
_LOOPS = {sp.Sum: "sum", sp.Product: "product", MaxOver: "maxover", MinOver: "minover",
          ForAll: "forall"}  # fmt: skip
_CONSTANTS = frozenset({sp.E, sp.pi, sp.true, sp.false, sp.oo, -sp.oo})
_UNDEFINED = frozenset({sp.nan, sp.zoo, sp.I})
COMPARISONS = frozenset({"le", "lt", "ge", "gt", "eq", "ne"})


class Instruction(NamedTuple):
    """One operation on earlier registers. Its result is the register at its own position.

    | op | args | data |
    |---|---|---|
    | input | | its position among the inputs |
    | const | | a SymPy rational, `E`, `pi`, `true`, `false`, `nan`, or `±oo` as a limit |
    | powq | base | a rational exponent |
    | call | argument | the `FunctionRecord` |
    | cases | value, condition, value, condition, ... | |
    | a loop | lo, hi, the body's inputs after the index | its `Body` |
    | unknown | the arguments | the name of the sequence or function |
    """

    op: str
    args: tuple[int, ...]
    data: Any
    node: Basic  # the formula that it computes


# The result of an instruction other than `input`, from the values of its arguments.
Arithmetic = Callable[[Instruction, list[Any]], Any]
Operations = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True, eq=False)
class NumberTable:
    """The arithmetic of one kind of number. An operation takes the data, if any, and the operands.

    `loop` takes the table too, with which it runs the loop's body.
    """

    operations: Operations
    loop: Callable[["NumberTable", str, "Body", list[Any]], Any]

    def apply(self, instruction: Instruction, operands: list[Any]) -> Any:
        op, _, data, _ = instruction
        if data is None:
            return self.operations[op](*operands)
        if type(data) is Body:
            return self.loop(self, op, data, operands)
        return self.operations[op](data, *operands)


@dataclass(frozen=True, eq=False)
class Program:
    instructions: tuple[Instruction, ...]
    inputs: tuple[Basic, ...]
    outputs: tuple[int, ...]

    def run(self, arithmetic: Arithmetic, inputs: Iterable[Any]) -> list[Any]:
        return self.fill(arithmetic, self.registers(inputs), self.steps)

    def registers(self, inputs: Iterable[Any]) -> list[Any]:
        return [*inputs, *[None] * len(self.steps)]

    def fill(self, arithmetic: Arithmetic, registers: list[Any], steps: Iterable[int]) -> list[Any]:
        """Compute some of the registers, in order, and give the outputs."""
        instructions = self.instructions
        for position in steps:
            instruction = instructions[position]
            registers[position] = arithmetic(instruction, [registers[a] for a in instruction.args])
        return [registers[output] for output in self.outputs]

    @cached_property
    def steps(self) -> range:
        """The registers that are not inputs."""
        return range(len(self.inputs), len(self.instructions))

    def depending_on(self, *registers: int) -> list[int]:
        """These registers and all that are computed from them, in order."""
        found = set(registers)
        for position, instruction in enumerate(self.instructions):
            if not found.isdisjoint(instruction.args):
                found.add(position)
        return sorted(found)


@dataclass(frozen=True, eq=False)
class Body(Program):
    """The program of one term of a loop. Its first input is the index."""

    upper: Expr  # the loop's upper limit

    @property
    def formula(self) -> Basic:
        return self.instructions[self.outputs[0]].node

    @property
    def is_nested(self) -> bool:
        return any(type(instruction.data) is Body for instruction in self.instructions)

    @cached_property
    def varying_steps(self) -> list[int]:
        """The registers that change with the index."""
        return self.depending_on(0)[1:]

    @cached_property
    def mirrored(self) -> "Body | None":
        """The term as a function of the distance from the upper limit, if it mentions that.

        In q^(n - k) the difference then cancels before anything is rounded.
        """
        index, limit = self.inputs[0], self.upper.free_symbols
        if index in limit or not limit & self.formula.free_symbols:
            return None
        try:
            return self.with_formula(substitute(self.formula, {index: self.upper - index}))
        except BoundcalcError:
            return None

    def with_formula(self, formula: Basic) -> "Body":
        """Another term on the same inputs."""
        return _body(formula, self.inputs, self.upper)


def _body(formula: Basic, inputs: Sequence[Basic], upper: Expr, unknowns: bool = False) -> Body:
    flat = lower([formula], inputs, unknowns)
    return Body(flat.instructions, flat.inputs, flat.outputs, upper)


def lower(formulas: Iterable[Basic], inputs: Sequence[Basic], unknowns: bool = False) -> Program:
    """The program of scalar formulas or conditions. An input may be any subterm.

    Entries of sequences and values of functions are refused, unless the table will know them.
    """
    instructions = [Instruction("input", (), n, node) for n, node in enumerate(inputs)]
    registers = {node: position for position, node in enumerate(inputs)}

    def register_of(node: Basic) -> int:
        if node in registers:
            return registers[node]
        if isinstance(node, Held):
            return register_of(node.args[0])
        op, operands, data = parts_of(node)
        instructions.append(Instruction(op, tuple(map(register_of, operands)), data, node))
        registers[node] = len(instructions) - 1
        return registers[node]

    def parts_of(node: Basic) -> tuple[str, Sequence[Basic], Any]:
        if node.is_Rational or node in _CONSTANTS:
            return "const", (), node
        if node in _UNDEFINED:
            return "const", (), sp.nan
        if node.is_Pow and node.exp.is_Rational:
            return "powq", (node.base,), node.exp
        if node.func in BY_HEAD:
            return "call", node.args[:1], BY_HEAD[node.func]
        if node.func in _OPERATIONS:
            return _OPERATIONS[node.func], node.args, None
        if isinstance(node, sp.ITE):  # SymPy's form of a case distinction inside a condition
            test, then, otherwise = node.args
            untrue = build(sp.Not, test)
            return "or", (build(sp.And, test, then), build(sp.And, untrue, otherwise)), None
        if isinstance(node, sp.Piecewise):
            return "cases", [part for pair in node.args for part in pair], None
        if node.func in _LOOPS and not has_space(node):
            body, (index, lo, hi) = node.args
            outer = [
                i for i in inputs if index not in i.free_symbols and (body.has(i) or hi.has(i))
            ]
            return _LOOPS[node.func], (lo, hi, *outer), _body(body, [index, *outer], hi, unknowns)
        if unknowns and isinstance(node, AppliedUndef):
            return "unknown", node.args, node.name
        raise BoundcalcError(f"{node} has no numeric value")

    outputs = tuple(map(register_of, formulas))
    return Program(tuple(instructions), tuple(inputs), outputs)


# `lower`, remembered; its arguments are tuples.
program_of = lru_cache(maxsize=1024)(lower)


def outermost(nodes: Iterable[Basic], wanted: Callable[[Basic], bool]) -> Iterator[Basic]:
    """The subterms of a kind that lie inside no other of that kind, to be a program's inputs."""
    for node in nodes:
        yield from [node] if wanted(node) else outermost(node.args, wanted)

"""Lower formulas once to a flat program in which every subexpression is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic

from ..core.errors import BoundcalcError
from ..terms.build import build, substitute
from ..terms.functions import BY_HEAD
from ..terms.nodes import ForAll, Held, Indicator, MaxOver, MinOver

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
    """

    op: str
    args: tuple[int, ...] = ()
    data: Any = None


@dataclass(frozen=True, eq=False)
class Program:
    instructions: tuple[Instruction, ...]
    inputs: tuple[Basic, ...]
    outputs: tuple[int, ...]
    nodes: tuple[Basic, ...]  # the formula that each register holds

    @cached_property
    def with_edges(self) -> tuple[int, ...]:
        """The registers of operations that jump, or whose domain ends at a point that it holds."""
        return tuple(
            position
            for position, (op, _, data) in enumerate(self.instructions)
            if op in COMPARISONS
            or op in ("floor", "ceil", "pow")
            or (op == "powq" and data.q > 1 and data.p > 0)
        )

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

    upper: Basic  # the loop's upper limit

    @property
    def formula(self) -> Any:
        return self.nodes[self.outputs[0]]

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


def _body(formula: Basic, inputs: Sequence[Basic], upper: Basic) -> Body:
    flat = lower([formula], inputs)
    return Body(flat.instructions, flat.inputs, flat.outputs, flat.nodes, upper)


def without_ite(choice: Any) -> Any:
    """SymPy turns a case distinction inside another's condition into if-then-else."""
    test, then, otherwise = choice.args
    untrue = build(sp.Not, test)
    return build(sp.Or, build(sp.And, test, then), build(sp.And, untrue, otherwise))


def lower(formulas: Sequence[Basic], inputs: Sequence[Basic]) -> Program:
    """The program of scalar formulas or conditions. An input may be any subterm."""
    instructions = [Instruction("input", data=position) for position in range(len(inputs))]
    nodes = list(inputs)
    registers = {node: position for position, node in enumerate(inputs)}

    def register_of(node: Any) -> int:
        if node in registers:
            return registers[node]
        if isinstance(node, Held):
            return register_of(node.args[0])
        instructions.append(instruction_for(node))
        nodes.append(node)
        registers[node] = len(instructions) - 1
        return registers[node]

    def instruction_for(node: Any) -> Instruction:
        if node.is_Rational or node in _CONSTANTS:
            return Instruction("const", data=node)
        if node in _UNDEFINED:
            return Instruction("const", data=sp.nan)
        if node.is_Pow and node.exp.is_Rational:
            return Instruction("powq", (register_of(node.base),), node.exp)
        if node.func in BY_HEAD:
            return Instruction("call", (register_of(node.args[0]),), BY_HEAD[node.func])
        if node.func in _OPERATIONS:
            return Instruction(_OPERATIONS[node.func], tuple(map(register_of, node.args)))
        if isinstance(node, sp.ITE):
            return instruction_for(without_ite(node))
        if isinstance(node, sp.Piecewise):
            return Instruction("cases", tuple(register_of(a) for pair in node.args for a in pair))
        if node.func in _LOOPS:
            body, (index, lo, hi) = node.args
            outer = [
                i for i in inputs if index not in i.free_symbols and (body.has(i) or hi.has(i))
            ]
            args = tuple(map(register_of, (lo, hi, *outer)))
            return Instruction(_LOOPS[node.func], args, _body(body, [index, *outer], hi))
        raise BoundcalcError(f"{node} has no numeric value")

    outputs = tuple(map(register_of, formulas))
    return Program(tuple(instructions), tuple(inputs), outputs, tuple(nodes))

"""Settle an operation whose operand lies exactly on an edge, which no ball can show.

At t = n, log(t) − log(n) is a ball around 0. Its square root is then nan, its floor is −1 or 0,
and its sign is open, at any precision. A sum over t would be lost for that one term.
"""

from functools import lru_cache

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr

from ..terms.build import substitute
from . import reals
from .exact_algebra import Ties, Undecided
from .program import COMPARISONS, Arithmetic, Instruction, NumberTable, Program
from .reals import Real


def _has_edge(instruction: Instruction) -> bool:
    """Whether the operation jumps, or its domain ends at a point that it holds."""
    op, _, exponent, _ = instruction
    is_root = op == "powq" and exponent.q > 1 and exponent.p > 0
    return is_root or op in COMPARISONS or op in ("floor", "ceil", "pow")


def mending(
    balls: NumberTable, program: Program, registers: list[Real], tries: int = 200
) -> Arithmetic:
    """`balls`, with algebra on an edge. That is slow, so it ends after some tries or a failure."""

    def step(instruction: Instruction, operands: list[Real]) -> Real:
        nonlocal tries
        result = balls.apply(instruction, operands)
        if type(result) is fmpq or not (tries and _is_lost(instruction, result, operands)):
            return result
        inputs = zip(program.inputs, registers, strict=False)
        point = tuple((x, sp.Rational(int(v.p), int(v.q))) for x, v in inputs if type(v) is fmpq)
        exact = _on_the_edge(balls, instruction, operands, point)
        tries = tries - 1 if exact else 0
        return balls.apply(instruction, exact) if exact else result

    return step if any(map(_has_edge, program.instructions)) else balls.apply


def _is_lost(instruction: Instruction, result: Real, operands: list[Real]) -> bool:
    if type(result) is bool or not _has_edge(instruction):
        return False
    if instruction.op in ("pow", "powq") and result.is_finite():
        return False
    return all(map(reals.is_defined, operands)) and any(
        type(x) is arb and (result is None or x.contains_integer()) for x in operands
    )


_Point = tuple[tuple[Basic, Expr], ...]


def _on_the_edge(
    balls: NumberTable, instruction: Instruction, operands: list[Real], point: _Point
) -> list[Real] | None:
    """Exact operands in their place, if algebra shows them to be equal or one to be whole."""
    nodes = instruction.node.args
    if instruction.op in COMPARISONS:
        return [reals.ZERO] * 2 if _are_equal(balls, *nodes, point) else None
    exact = {}
    for n, value in enumerate(operands):
        whole = value.unique_fmpz() if type(value) is arb else None
        if whole is not None and _are_equal(balls, nodes[n], sp.Integer(int(whole)), point):
            exact[n] = fmpq(whole)
    return [exact.get(n, value) for n, value in enumerate(operands)] if exact else None


@lru_cache(maxsize=1024)
def _are_equal(balls: NumberTable, first: Expr, second: Expr, point: _Point) -> bool:
    """Both are defined at the point, which may leave some of their variables open."""
    values = dict(point)
    try:
        return Ties(balls).sign(first - second, values) == 0
    except Undecided:
        return bool(substitute(first, values) - substitute(second, values) == 0)

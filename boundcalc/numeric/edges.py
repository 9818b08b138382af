"""Settle an operation whose operand lies exactly on an edge, which no ball can show.

At t = n, log(t) − log(n) is a ball around 0. Its square root is then nan, its floor is −1 or 0,
and its sign is open, at any precision. A sum over t would be lost for that one term.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, fmpq

from ..terms.build import substitute
from . import reals, ties
from .balls import apply
from .program import COMPARISONS, Program


def value_on_edge(program: Program, position: int, registers: Sequence[Any]) -> Any:
    """The instruction's result, if algebra shows operands to be whole or equal; else None."""
    op, args, data = program.instructions[position]
    operands = [registers[arg] for arg in args]
    inputs = zip(program.inputs, registers, strict=False)
    point = tuple((x, sp.Rational(int(v.p), int(v.q))) for x, v in inputs if type(v) is fmpq)
    nodes = [program.nodes[arg] for arg in args]
    if op in COMPARISONS:
        return apply(op, data, [reals.ZERO] * 2) if _are_equal(*nodes, point) else None
    snapped = False
    for n, (node, value) in enumerate(zip(nodes, operands, strict=True)):
        whole = value.unique_fmpz() if type(value) is arb else None
        if whole is not None and _are_equal(node, sp.Integer(int(whole)), point):
            operands[n], snapped = fmpq(whole), True
    return apply(op, data, operands) if snapped else None


@lru_cache(maxsize=1024)
def _are_equal(first: Any, second: Any, point: tuple[tuple[Any, Any], ...]) -> bool:
    """Both are defined at the point, which may leave some of their variables open."""
    values = dict(point)
    try:
        return ties.sign(first - second, values) == 0
    except ties.Undecided:
        return bool(substitute(first, values) - substitute(second, values) == 0)

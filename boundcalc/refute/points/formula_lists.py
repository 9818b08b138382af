"""Evaluate a fixed list of formulas at point after point, and say what that will cost."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from flint import arb, ctx
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ...numeric.balls import run_balls
from ...numeric.program import lower
from ...numeric.reals import Real
from ...terms.nodes import BINDERS, unknowns

# How far a long sum may be off in floats, relative to its size.
_ROUGHNESS = 1e-11
# An infinite series costs about as much as one of this many terms.
_ENDLESS = 1e5

# Gives the values of formulas that hold entries of sequences, at a point and a precision.
Runner = Callable[[Sequence[Basic], Mapping[Symbol, arb], int], list[Real]]


class FormulaList:
    def __init__(
        self, formulas: Sequence[Basic], symbols: Sequence[Symbol], recurrences: Runner | None
    ):
        self.formulas, self.symbols = formulas, symbols
        self._runner = recurrences if any(map(unknowns, formulas)) else None
        self.program = lower([] if self._runner else formulas, symbols)
        lengths = dict(pair for formula in formulas for pair in _lengths(formula, set(symbols)))
        self._lengths, self._depths = lower(list(lengths), symbols), list(lengths.values())
        self.depth = max(self._depths, default=0)
        # The variables that decide how long a loop or a recurrence runs.
        self.horizons = {x for length in lengths for x in length.free_symbols}

    def terms(self, values: Sequence[arb]) -> float:
        """How many terms the loops and recurrences would run through, one by one."""
        if not self.depth:
            return 0
        lengths = run_balls(self._lengths, values, ctx.prec)
        sizes = (max(0, min(float(n), 1e70)) if n.is_finite() else _ENDLESS for n in lengths)
        return sum(size ** min(depth, 4) for size, depth in zip(sizes, self._depths, strict=True))

    def run(self, values: Sequence[arb], bits: int) -> list[Real]:
        if self._runner:
            point = dict(zip(self.symbols, values, strict=True))
            return self._runner(self.formulas, point, bits)
        return run_balls(self.program, values, bits)

    def run_roughly(self, values: Sequence[arb], bits: int) -> list[Real]:
        """In floating-point logarithms, where a long loop is cheap; the radii are only guesses."""
        if not self.depth:
            return self.run(values, bits)
        from ...numeric.arrays import run_logs
        from ...numeric.logs import SignedLog, from_ball

        results = run_logs(self.program, list(map(from_ball, values)))
        return [_ball(*map(float, r)) if isinstance(r, SignedLog) else bool(r) for r in results]


def _lengths(node: Basic, symbols: set[Symbol]) -> Iterator[tuple[Expr, int]]:
    """Each loop's length with its depth of nesting, and each index of a recurrence."""
    if not (_depth(node) or unknowns(node)):
        return
    if isinstance(node, (AppliedUndef, *BINDERS)):
        length = node.args[1][2] - node.args[1][1] if isinstance(node, BINDERS) else node.args[0]
        if length.free_symbols <= symbols and not length.has(AppliedUndef):
            yield length, max(1, _depth(node))
    for arg in node.args:
        yield from _lengths(arg, symbols)


@lru_cache(maxsize=1 << 14)
def _depth(node: Basic) -> int:
    return int(isinstance(node, BINDERS)) + max(map(_depth, node.args), default=0)


def _ball(sign: float, logarithm: float) -> arb:
    if sign == 0 and logarithm == -math.inf:
        return arb(0)
    if not math.isfinite(logarithm):
        return arb.nan()
    return sign * arb(logarithm).exp() * arb(1, _ROUGHNESS * (1 + abs(logarithm) / 1000))

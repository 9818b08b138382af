"""A few points of a region. They discard subgoals that are false, and are never part of a proof."""

from random import Random
from typing import Any

import sympy as sp
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ....numeric.exact import truth_at
from ....terms.build import substitute
from ....terms.nodes import unknowns
from .atoms import COMPARISONS, free, gap, has_atoms
from .context import Context

_WHOLE = [sp.Integer(n) for n in (0, 1, 2, 3, 6, 14, 90)]
_REAL = [sp.Rational(n) for n in ("0", "1/50", "1/4", "1/2", "4/5", "49/50", "1", "3/2", "7", "-1")]
_POINTS = 8
_LARGEST_WHOLE = 300

Point = dict[Symbol, Any]


def seems_false(ctx: Context, goal: Boolean) -> bool:
    """Whether a goal about explicit sums fails at a point that meets the explicit hypotheses."""
    if not _is_explicit(ctx, goal):
        return False
    facts = [fact for fact in ctx.facts if _is_explicit(ctx, fact)]
    symbols = free(goal).union(*map(free, facts))
    points = ctx.remember(("probes", symbols), lambda: _draw(ctx, facts, symbols))
    return any(truth_at(goal, point) is False for point in points)


def _is_explicit(ctx: Context, formula: Boolean) -> bool:
    special = ctx.names.vectors | ctx.names.random
    return not unknowns(formula) and not any(symbol.name in special for symbol in free(formula))


def _draw(ctx: Context, facts: list[Boolean], symbols: frozenset[Symbol]) -> list[Point]:
    rng = Random(0)
    points: list[Point] = []
    order = sorted(symbols, key=lambda s: (s.name not in ctx.names.integers, s.name))
    for attempt in range(2 * _POINTS):
        point: Point = {}
        if len(points) < _POINTS and all(_extend(ctx, point, s, facts, rng) for s in order):
            points.append(point)
        order = order[::-1] if attempt and not points else order
    return points


def _extend(ctx: Context, point: Point, symbol: Symbol, facts: list[Boolean], rng: Random) -> bool:
    """Give the symbol a value that meets the facts which it completes."""
    due = [f for f in facts if symbol in free(f) and free(f) <= {symbol, *point}]
    whole = symbol.name in ctx.names.integers
    values = list(_WHOLE if whole else _REAL)
    for fact in due:
        if isinstance(fact, COMPARISONS) and not has_atoms(fact):
            ends = (symbol - gap(fact), symbol + gap(fact))
            for end in (substitute(end, point) for end in ends if symbol not in free(end)):
                values += [end, end + 1] if whole else [end, end / 2, 2 * end]
    values = [v for v in values if v.is_Rational and (not whole or v.is_Integer)]
    rng.shuffle(values)
    for value in (v for v in values if abs(v) <= _LARGEST_WHOLE or not whole):
        point[symbol] = value
        if all(truth_at(fact, point) for fact in due):
            return True
    return False

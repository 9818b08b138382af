"""Infinite sums. They never become variables, which would take their convergence for granted."""

from typing import Any

import sympy as sp

from ....terms.build import relation
from ....terms.evidence import Proof
from ..context import Context
from ..normal import normal
from ..terms import INEQUALITIES, atoms, collect, gap, is_strict, limits, rewrite, with_limits
from .series import infinite_value
from .shapes import Series


def is_endless(atom: Any) -> bool:
    return isinstance(atom, sp.Sum) and limits(atom)[1] == sp.oo and limits(atom)[0] != -sp.oo


def without_endless_sums(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """Put known series' values in their place, or bound all the partial sums of another."""
    found = [atom for atom in atoms(goal) if is_endless(atom)]
    if not found or goal.has(sp.Piecewise, sp.Or):
        return None
    atom, series = found[0], Series.of(ctx, found[0])
    if atoms(series.body):
        return None
    if known := infinite_value(series):
        rest = ctx.prove(
            normal(ctx, rewrite(goal, lambda a: known.value if a == atom else a)), depth
        )
        return rest and Proof(
            f"{{}} ({known.reason}).", (relation(atom, "=", known.value),), (rest,)
        )
    if not isinstance(goal, INEQUALITIES) or is_strict(goal):
        return None
    terms = collect(gap(goal), lambda node: atom in atoms(node))
    if set(terms) - {sp.S.One} != {atom} or not ctx.shows(terms[atom], "<", 0):
        return None
    if not (nonnegative := series.each(series.body, ">=", 0)):
        return None
    inner, end = ctx.witness(series.lo, sp.oo)
    partial = rewrite(goal, lambda a: with_limits(atom, series.lo, end) if a == atom else a)
    rest = inner.prove(normal(inner, partial), depth)
    return rest and Proof("{} as for each partial sum.", (goal,), (nonnegative, rest))

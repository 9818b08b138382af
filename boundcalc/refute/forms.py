"""What the form of a formula shows at a glance. These only steer searches, so speed comes first."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from ..terms.nodes import BINDERS

INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)


@lru_cache(maxsize=1 << 14)
def loops_in(node: Any) -> tuple[Any, ...]:
    inner = tuple(loop for arg in node.args for loop in loops_in(arg))
    return (node, *inner) if isinstance(node, BINDERS) else inner


@lru_cache(maxsize=1 << 14)
def has_unknowns(node: Any) -> bool:
    """Whether it holds an entry of a sequence or a value of a function."""
    return isinstance(node, AppliedUndef) or any(map(has_unknowns, node.args))


class EvidentSigns:
    """Signs that follow from sums, products and powers of things said to be positive."""

    def __init__(self, relations: Iterable[Any]) -> None:
        self._below: dict[Expr, list[tuple[Expr, bool]]] = {}
        for known in relations:
            if isinstance(known, INEQUALITIES):
                strict = isinstance(known, sp.Lt | sp.Gt)
                self._below.setdefault(known.gts, []).append((known.lts, strict))
        self._levels: dict[Expr, int] = {}

    def nonnegative(self, expr: Expr) -> bool:
        return self._level(expr) > 0

    def is_idle(self, condition: Any) -> bool:
        """Whether it only repeats a sign that its parts have, as most domain conditions do."""
        if not isinstance(condition, INEQUALITIES) or condition.lts != 0:
            return False
        return self._by_form(condition.gts) > isinstance(condition, sp.Lt | sp.Gt)

    def _level(self, expr: Expr) -> int:
        """2 if positive, 1 if not negative, else 0."""
        if expr not in self._levels:
            self._levels[expr] = level = self._by_form(expr)
            for lesser, strict in self._below.get(expr, ()):
                if below := self._level(lesser):
                    level = max(level, 2 if strict else below)
            self._levels[expr] = level
        return self._levels[expr]

    def _by_form(self, expr: Expr) -> int:
        if expr.is_Rational:
            return int(expr.p >= 0) + int(expr.p > 0)
        if expr.is_NumberSymbol or isinstance(expr, sp.exp | sp.gamma | sp.factorial):
            return 2
        if expr.is_Pow:
            return max(self._level(expr.base), int(bool(expr.exp.is_Integer and expr.exp.is_even)))
        if not isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max):
            return int(isinstance(expr, sp.Abs))
        levels = [self._level(arg) for arg in expr.args]
        return (
            max(levels)
            if isinstance(expr, sp.Max) or (expr.is_Add and all(levels))
            else min(levels)
        )

"""Order a region's variables so that each is confined only by those before it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import filterfalse

import sympy as sp
from sympy import Basic, Expr, Symbol

from ...algebra.solving import IsNonnegative, SolvedBound, bounds_on, occurrences, solutions
from ...algebra.trees import INEQUALITIES
from ...numeric.drawing_order import drawing_order
from ...terms.build import relation, substitute
from ...terms.claims import Names
from ...terms.nodes import ForAll, size

# Eliminating a variable leaves conditions on the rest. Only a few small ones repay their cost.
_MOST_DERIVED = 4
_LARGEST_DERIVED = 60


@dataclass(frozen=True)
class DrawAxis:
    """A variable, with what the hypotheses say of it in terms of earlier variables."""

    symbol: Symbol
    is_integer: bool
    bounds: tuple[SolvedBound, ...] = ()
    solutions: tuple[Expr, ...] = ()  # of an equation, which then fixes the variable
    implicit: Expr | None = None  # a formula that must vanish and has no such solution

    @cached_property
    def formulas(self) -> tuple[Expr, ...]:
        """The solutions, or else each bound's value and side in turn."""
        return self.solutions or tuple(formula for bound in self.bounds for formula in bound[:2])


class EvidentSigns:
    """Signs that follow from sums, products and powers of things said to be positive.

    They only steer the draws, so speed comes first.
    """

    def __init__(self, relations: Iterable[Basic]) -> None:
        self._below: dict[Expr, list[tuple[Expr, bool]]] = {}
        for known in relations:
            if isinstance(known, INEQUALITIES):
                strict = isinstance(known, sp.Lt | sp.Gt)
                self._below.setdefault(known.gts, []).append((known.lts, strict))
        self._levels: dict[Expr, int] = {}

    def nonnegative(self, expr: Expr) -> bool:
        return self._level(expr) > 0

    def is_idle(self, condition: Basic) -> bool:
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


def order_axes(
    variables: Sequence[Symbol], conditions: Sequence[Basic], names: Names
) -> list[DrawAxis]:
    """With bounds that `algebra.solving` proposes; they need no proof."""
    relations = list(dict.fromkeys(_relations(conditions)))
    signs, integers = EvidentSigns(relations), names.integers

    def choose(holding: Mapping[Symbol, tuple[Basic, ...]]) -> Symbol:
        return min(reversed([*holding]), key=lambda x: _cost(x, holding[x], x.name in integers))

    def solve(x: Symbol, own: tuple[Basic, ...]) -> tuple[DrawAxis, Iterable[Basic]]:
        axis, derived = _eliminate(x, own, x.name in integers, signs.nonnegative)
        useful = [c for c in derived if occurrences(c) and not c.has(sp.zoo, sp.I)]
        return axis, filterfalse(signs.is_idle, useful[:_MOST_DERIVED])

    telling = filterfalse(signs.is_idle, relations)
    return drawing_order(variables, telling, occurrences, choose, solve)


def _relations(conditions: Iterable[Basic]) -> Iterator[Basic]:
    for condition in conditions:
        if isinstance(condition, sp.And):
            yield from _relations(condition.args)
        elif isinstance(condition, ForAll):
            body, (index, *ends) = condition.args
            at_ends = (substitute(body, {index: end}) for end in ends if end is not sp.oo)
            yield from _relations(c for c in at_ends if not c.has(sp.zoo, sp.nan, sp.I))
        elif isinstance(condition, (*INEQUALITIES, sp.Eq)):
            yield condition


@lru_cache(maxsize=1 << 12)
def _cost(x: Symbol, conditions: tuple[Basic, ...], is_integer: bool) -> float:
    """A guess at how often x, placed last, would find no value that meets its hypotheses."""
    shared = [c for c in conditions if len(occurrences(c)) > 1]
    if not shared:
        return 0
    cost = 0.0
    for condition in shared:
        repeats = occurrences(condition)[x]
        cost += 1 if x in condition.args and repeats == 1 else 4 if repeats == 1 else 12
    equations = sum(isinstance(c, sp.Eq) for c in conditions)
    if equations:
        return cost + 50 * (equations - 1) + 20 * is_integer
    above = any(c.lts == x for c in conditions)
    below = any(c.gts == x for c in conditions)
    return cost + 1.5 * (above and below) + 0.25 * is_integer


@lru_cache(maxsize=1 << 12)
def _bounds(x: Symbol, inequality: Basic, nonnegative: tuple[Symbol, ...]) -> list[SolvedBound]:
    signs = EvidentSigns(sp.Ge(variable, 0, evaluate=False) for variable in nonnegative)
    return bounds_on(x, inequality, signs.nonnegative)


def _eliminate(
    x: Symbol, conditions: Sequence[Basic], is_integer: bool, nonnegative: IsNonnegative
) -> tuple[DrawAxis, list[Basic]]:
    """The axis of x, and conditions on earlier variables without which x has no room."""
    gaps = {c: c.lhs - c.rhs for c in conditions if isinstance(c, sp.Eq)}
    gaps = {equation: gap for equation, gap in gaps.items() if gap.has(x)}
    for equation, gap in gaps.items():
        if found := solutions(x, gap, nonnegative):
            rest = [c for c in conditions if c is not equation and len(found) == 1]
            small = (c for c in rest if size(found[0]) + size(c) <= _LARGEST_DERIVED)
            derived = [substitute(c, {x: found[0]}) for c in small]
            return DrawAxis(x, is_integer, solutions=tuple(found)), derived
    inequalities = (c for c in conditions if not isinstance(c, sp.Eq))
    found_bounds = (_bounds(x, c, tuple(filter(nonnegative, occurrences(c)))) for c in inequalities)
    bounds = tuple(dict.fromkeys(bound for group in found_bounds for bound in group))
    derived = [
        relation(low.value, "<" if low.strict or high.strict else "<=", high.value)
        for low in bounds
        for high in bounds
        if low.side == 1 and high.side == -1
        if size(low.value) + size(high.value) <= _LARGEST_DERIVED
    ]
    implicit = None if is_integer else next(iter(gaps.values()), None)
    return DrawAxis(x, is_integer, bounds, implicit=implicit), derived

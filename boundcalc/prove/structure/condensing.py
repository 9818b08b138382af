"""Make a scalar claim small, by eliminating the variables that it is linear in."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import rational_truth, substitute
from .terms import COMPARISONS, INEQUALITIES, collect, free, gap, is_strict

Solution = dict[Symbol, Expr]
# For each variable that may go, the facts that speak of it.
Uses = dict[Symbol, list[Any]]


def condensed(goal: Any, facts: list[Any], variables: list[Symbol]) -> tuple[Any, list[Any]]:
    """A claim that implies the given one. The variables that may go are real."""
    facts = _informative(facts)
    while True:
        uses: Uses = {x: [] for x in variables}
        for fact in facts:
            for x in free(fact) & uses.keys():
                uses[x].append(fact)
        # As a rule, some value of x meets the one fact that speaks of it.
        lone = ((x, own[0]) for x, own in uses.items() if len(own) == 1 and x not in free(goal))
        if idle := {fact for x, fact in lone if _line(fact, x)}:
            facts = [fact for fact in facts if fact not in idle]
        elif solution := next(chain(_solved(facts, uses), _pushed(goal, uses)), None):
            goal, facts = _put(goal, solution), _informative(_put(f, solution) for f in facts)
        else:
            return goal, facts


def _put(formula: Any, solution: Solution) -> Any:
    return substitute(formula, solution) if free(formula) & solution.keys() else formula


def _informative(facts: Iterable[Any]) -> list[Any]:
    return [fact for fact in dict.fromkeys(facts) if not _is_trivial(fact)]


@lru_cache(1 << 12)
def _is_trivial(fact: Any) -> bool:
    reflexive = isinstance(fact, sp.Eq | sp.Le | sp.Ge) and gap(fact) == 0
    return reflexive or bool(rational_truth(fact))


@lru_cache(1 << 12)
def _line(formula: Any, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if the formula compares two things that are linear in x."""
    if not isinstance(formula, COMPARISONS):
        return None
    terms = collect(gap(formula), lambda node: x in free(node))
    intercept = terms.pop(sp.S.One, sp.S.Zero)
    return (terms[x], intercept) if list(terms) == [x] else None


def _solved(facts: list[Any], uses: Uses) -> Iterator[Solution]:
    for fact in facts:
        if isinstance(fact, sp.Eq) and fact.lhs in uses and fact.lhs not in free(fact.rhs):
            # A user's own name for an extremum saves a case distinction where none is needed.
            named = not fact.lhs.name.startswith("#") and fact.rhs.has(sp.Max, sp.Min)
            if not named and not fact.rhs.has(sp.Piecewise):
                yield {fact.lhs: fact.rhs}


def _pushed(goal: Any, uses: Uses) -> Iterator[Solution]:
    """Move x to its only bound on one side, if that cannot help the goal or harm another fact."""
    for x, facts in uses.items():
        own = [formula for formula in (goal, *facts) if x in free(formula)]
        lines = {f: line for f in own if isinstance(f, INEQUALITIES) and (line := _line(f, x))}
        if len(lines) < len(own) or not all(slope.is_Rational for slope, _ in lines.values()):
            continue
        for way in (1, -1):
            blocking = [f for f in facts if f in lines and lines[f][0] * way < 0]
            helps = goal in lines and lines[goal][0] * way > 0
            if len(blocking) == 1 and not helps and not is_strict(blocking[0]):
                slope, intercept = lines[blocking[0]]
                yield {x: -intercept / slope}

"""Make a scalar claim small, by eliminating the variables that it is linear in."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import using
from ....kernel.rules.connectives import assume
from ....kernel.rules.rearranging import add_up, rearrange
from ....kernel.theorems import Theorem
from ....terms.build import rational_truth, relation, substitute
from ....terms.claims import Names
from ....terms.domains import domain_of
from .atoms import COMPARISONS, INEQUALITIES, collect, free, gap, is_strict

# For each variable that may go, the facts that speak of it.
Uses = dict[Symbol, list[Boolean]]


class Substitution(NamedTuple):
    """Equations, or else one bound at which x is put, with the claim that they were put into."""

    values: dict[Symbol, Expr]
    bound: Boolean | None
    goal: Boolean
    facts: list[Boolean]

    def put(self, formula: Boolean) -> Boolean:
        return substitute(formula, self.values) if free(formula) & self.values.keys() else formula

    def undone(self, theorem: Theorem, names: Names) -> Theorem:
        """From a theorem of the claim that it made, one of the claim that it was put into."""
        needs = domain_of(self.goal, names) if self.bound is None else ()
        before = {self.put(fact): fact for fact in (*needs, *self.facts)}
        used = [(old, new) for new, old in before.items() if new in theorem.hypotheses]
        lemmas = [self._moved(assume(old), new, old, names) for old, new in used if old != new]
        if theorem.statement != self.goal:
            theorem = self._moved(theorem, self.goal, self.goal, names)
        return using(theorem, *lemmas)

    def _moved(self, theorem: Theorem, target: Boolean, old: Boolean, names: Names) -> Theorem:
        if self.bound is None:
            pairs = (pair for pair in self.values.items() if pair[0] in free(old))
            equations = tuple(relation(x, "=", value) for x, value in pairs)
            return rearrange(theorem, target, equations, target is old, names)
        slope, unit = (line[0] for f in (old, self.bound) if (line := _line(f, *self.values)))
        multiples = ((sp.S.One, theorem.formula), (abs(slope / unit), self.bound))
        return using(add_up(target, multiples, names), theorem)


def condensed(
    goal: Boolean, facts: list[Boolean], variables: list[Symbol]
) -> tuple[Boolean, list[Boolean], list[Substitution]]:
    """A claim that implies the given one, and how it came. The variables that may go are real."""
    facts, steps = _informative(facts), []
    while True:
        uses: Uses = {x: [] for x in variables}
        for fact in facts:
            for x in free(fact) & uses.keys():
                uses[x].append(fact)
        # As a rule, some value of x meets the one fact that speaks of it.
        lone = ((x, own[0]) for x, own in uses.items() if len(own) == 1 and x not in free(goal))
        if idle := {fact for x, fact in lone if _line(fact, x)}:
            facts = [fact for fact in facts if fact not in idle]
        elif found := next(chain(_solved(facts, uses), _pushed(goal, uses)), None):
            steps.append(step := Substitution(*found, goal, facts))
            goal, facts = step.put(goal), _informative(map(step.put, facts))
        else:
            return goal, facts, steps


def _informative(facts: Iterable[Boolean]) -> list[Basic]:
    return [fact for fact in dict.fromkeys(facts) if not _is_trivial(fact)]


@lru_cache(1 << 12)
def _is_trivial(fact: Boolean) -> bool:
    reflexive = isinstance(fact, sp.Eq | sp.Le | sp.Ge) and gap(fact) == 0
    return reflexive or bool(rational_truth(fact))


@lru_cache(1 << 12)
def _line(formula: Boolean, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if the formula compares two things that are linear in x."""
    if not isinstance(formula, COMPARISONS):
        return None
    terms = collect(gap(formula), lambda node: x in free(node))
    intercept = terms.pop(sp.S.One, sp.S.Zero)
    return (terms[x], intercept) if list(terms) == [x] else None


def _solved(
    facts: list[Boolean], uses: Uses
) -> Iterator[tuple[dict[Symbol, Expr], Boolean | None]]:
    for fact in facts:
        if isinstance(fact, sp.Eq) and fact.lhs in uses and fact.lhs not in free(fact.rhs):
            # A user's own name for an extremum saves a case distinction where none is needed.
            named = not fact.lhs.name.startswith("#") and fact.rhs.has(sp.Max, sp.Min)
            if not named and not fact.rhs.has(sp.Piecewise):
                yield {fact.lhs: fact.rhs}, None


def _pushed(goal: Boolean, uses: Uses) -> Iterator[tuple[dict[Symbol, Expr], Boolean | None]]:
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
                yield {x: -intercept / slope}, blocking[0]

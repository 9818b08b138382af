"""The logic of a claim: connectives, equations, and the cases of its non-smooth terms."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from ..algebra.choices import Case, Choice
from ..algebra.factoring import is_zero
from ..algebra.poly import FALSE, Fact
from ..algebra.region import Region
from ..algebra.samples import finds_counterexample
from ..algebra.translation import Translator, translated
from ..algebra.trees import (
    INEQUALITIES,
    alternatives,
    holds_term,
    operands,
    plain_logic,
    variables_of,
)
from ..core.budget import Budget
from ..terms.build import relation
from ..terms.claims import Names
from ..terms.domains import domain_of, negation
from ..terms.nodes import size
from .goal import Goal
from .search import Offers, Part, Step
from .tactics.arithmetic import BRIEF, by_arithmetic

# How much dearer than the goal itself its steps may grow before cases are tried.
_PATIENCE = 3.0


@dataclass(frozen=True)
class Problem:
    """The statement holds at each point where it is defined and all of `given` hold.

    A disjunction is defined where all its options are, or one of them holds.
    """

    statement: Any
    given: tuple[Any, ...]
    integers: frozenset[str]
    resolved: tuple[tuple[Any, Any], ...] = ()  # terms, each with what it equals in this case
    is_case: bool = False  # of a distinction, and so perhaps impossible
    weight = 0.0

    @property
    def key(self) -> Hashable:
        return self

    def translator(self) -> Translator:
        return translated(self.given, self.integers, self.resolved).fork()

    def at_a_glance(self) -> bool | None:
        translator = translated(self.given, self.integers, self.resolved)
        if isinstance(self.statement, INEQUALITIES):
            # Its goal in normal form will be looked at next.
            return translator.region.empty or translator.holds_by_form(self.statement) or None
        return translator.region.empty or translator.holds(self.statement) or None

    def about(self, statement: Any, *assumed: Any) -> Part:
        narrower = replace(self, statement=statement, given=(*self.given, *assumed))
        return Part(narrower).where(*assumed)


def offers(problem: Problem, budget: Budget) -> Offers:
    statement = problem.statement
    if isinstance(statement, sp.And):
        parts = tuple(map(problem.about, statement.args))
        yield Step("holds part by part", (), parts, cost=0)
    elif (options := operands(sp.Or, statement)) != [statement]:
        options.sort(key=lambda option: (not isinstance(option, INEQUALITIES), -size(option)))
        for rank, chosen in enumerate(options[:3]):
            rest = problem.about(chosen, *(negation(o) for o in options if o != chosen))
            yield Step("holds by one of its options", (), (rest,), cost=0 if not rank else 8)
            yield 2 * _PATIENCE
    elif isinstance(statement, sp.Ne):
        for option in alternatives(statement):
            yield Step("holds with one sign", (), (problem.about(option),), cost=0)
        yield Step("holds by contradiction", (), (problem.about(sp.false, negation(statement)),))
    elif isinstance(statement, (*INEQUALITIES, sp.Eq)) or statement is sp.false:
        yield from _of_facts(problem, budget)


def _of_facts(problem: Problem, budget: Budget) -> Offers:
    """First with stand-ins as free variables, and only then by their cases."""
    translator = problem.translator()
    facts = translator.facts(problem.statement) or []
    if not facts[0].strict and is_zero(facts[0].poly):
        yield Step("is an identity")
        return
    goals = [Goal(fact, translator.region) for fact in facts]
    reason = "holds in both directions" if len(goals) > 1 else ""
    yield Step(reason, (), tuple(map(Part, goals)), cost=0)
    if plausible := all(goal.at_a_glance() is not False for goal in goals):
        yield _PATIENCE + goals[0].weight
    if choices := list(_choices(problem, translator, goals[0])):
        region = translator.region
        stated = Region(region.ranges, tuple(translator.stated), region.integers)
        if not finds_counterexample(stated, translator.disjunctions, facts):
            yield from _refine(problem, translator, facts, choices, budget)
    elif facts != [FALSE] and (plausible or problem.is_case):
        # Hypotheses that have no bearing on the goal may still contradict each other.
        yield Step("holds for lack of points", (), (Part(Goal(FALSE, translator.region)),))


def _refine(
    problem: Problem,
    translator: Translator,
    facts: list[Fact],
    choices: list[Choice],
    budget: Budget,
) -> Offers:
    if large := [choice.subject for choice in choices if choice.is_expansion]:
        opened = tuple((term, term) for term in _unmatched(large, problem) or large)
        yield Step("", (), (Part(replace(problem, resolved=problem.resolved + opened)),), cost=0)
        return
    yield from _with_clauses(problem, translator, facts, budget)
    parts = tuple(_in_case(problem, choices[0], case) for case in choices[0].cases)
    yield Step("holds in each case of {}", (choices[0].subject,), parts, cost=0.3)


def _unmatched(terms: list[Any], problem: Problem) -> list[Any]:
    """The terms that occur on one side of one relation only, and so cannot cancel."""
    sides = [side for relation in (problem.statement, *problem.given) for side in relation.args]
    return [term for term in terms if sum(holds_term(side, term) for side in sides) == 1]


def _with_clauses(
    problem: Problem, translator: Translator, facts: list[Fact], budget: Budget
) -> Offers:
    """z3 goes through many cases faster than they can be read one by one."""
    names, translator = Names(integers=problem.integers), translator.fork()

    def is_total(condition: Any) -> bool:
        return all(translator.holds(plain_logic(needed)) for needed in domain_of(condition, names))

    clauses = translator.clauses(is_total)
    if len(clauses) > 1:
        denial = [[fact.negation] for fact in facts]
        yield from by_arithmetic(translator.region, [denial, *clauses], [BRIEF], budget)


def _choices(problem: Problem, translator: Translator, goal: Goal) -> Iterator[Choice]:
    """The case distinctions that may bear on the goal, the likeliest first."""
    waiting = dict(reversed(translator.choices.items()))
    for nearest in (goal.poly.variables, goal.region.variables):
        yield from [waiting.pop(atom) for atom in list(waiting) if atom in nearest]
    stated = frozenset().union(*(fact.poly.variables for fact in translator.stated))
    others = [choice for atom, choice in waiting.items() if atom in stated]
    for condition in translator.disjunctions:
        others.append(Choice(condition, tuple(Case((c,)) for c in alternatives(condition))))
    near = variables_of(problem.statement)
    if not near:
        yield from others
    while near and others:
        linked = [h for h in problem.given if near & variables_of(h)]
        for choice in list(others):
            if near & variables_of(choice.subject) or any(
                holds_term(h, choice.subject) for h in linked
            ):
                others.remove(choice)
                yield choice
        wider = near.union(*map(variables_of, linked))
        near = wider if wider != near else frozenset()


def _in_case(problem: Problem, choice: Choice, case: Case) -> Part:
    given = (*(h for h in problem.given if h != choice.subject), *case.conditions)
    resolved = problem.resolved
    if case.value is not None:
        resolved += ((choice.subject, case.value),)
    where = case.conditions or (relation(choice.subject, "=", case.value),)
    return Part(replace(problem, given=given, resolved=resolved, is_case=True)).where(*where)

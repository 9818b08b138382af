"""Ask z3 whether a goal holds, with the table's facts about the functions in it.

Its answer guides the search. The proof is then sought among products of the same facts.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import NamedTuple, TypeVar

from ...algebra.inequalities import Clause, Inequality, stated
from ...algebra.products import SearchSize
from ...algebra.reasons import using
from ...algebra.region import Region
from ...core.budget import Budget, Effort
from ...kernel.polynomials import Poly, Unrepresentable
from ...kernel.rules.connectives import oracle
from ...kernel.sequents import Sequent
from ...kernel.statements import Whole, needs_of
from ..engine import Offers, Reduction
from ..goal import Goal
from ..smt import Query
from .function_bounds import Instance, known_facts
from .positivity import FAR, NEAR, by_products

Hypothesis = TypeVar("Hypothesis")

BY_Z3 = "holds by real arithmetic (z3)"
_FEW_VARIABLES = 2
_FEW_TERMS = 8
_MOST_TRIALS = 24


class Attempt(NamedTuple):
    """One run of z3. The order of the variables matters greatly, so later runs shuffle it."""

    resources: int
    shuffle: int = 0


BRIEF = Attempt(15_000)
_THOROUGH = Attempt(300_000)
_ATTEMPTS = {
    Effort.QUICK: [BRIEF],
    Effort.NORMAL: [BRIEF, Attempt(50_000, 1), Attempt(50_000, 2)],
    Effort.DEEP: [BRIEF, *(Attempt(size, n) for size in (300_000, 3_000_000) for n in range(3))],
}


def briefly(goal: Goal, budget: Budget) -> Offers:
    # A short identity is found sooner than z3 is asked, and is needed in the end.
    short = not goal.functions and len(goal.cleared) <= _FEW_TERMS
    if short and (step := by_products(goal, [], NEAR[:2], budget)):
        yield step
    # In a plane, z3 decides almost every algebraic goal.
    planar = not goal.functions and len(goal.region.variables) <= _FEW_VARIABLES
    attempt = _THOROUGH if planar and budget.effort > Effort.QUICK else BRIEF
    yield from _on_goal(goal, [attempt], NEAR, budget)


def at_length(goal: Goal, budget: Budget) -> Offers:
    yield from _on_goal(goal, _ATTEMPTS[budget.effort], FAR, budget)


def _on_goal(
    goal: Goal, attempts: Sequence[Attempt], reaches: Sequence[SearchSize], budget: Budget
) -> Offers:
    def closing(lemmas: list[Instance]) -> Reduction:
        checked = partial(by_products, goal, lemmas, reaches)
        return Reduction(partial(_on_trust, goal, lemmas), BY_Z3, checked=checked)

    denial = [[goal.statement.negation]]
    undecided = yield from by_arithmetic(goal.region, [denial], attempts, budget, closing)
    # Products cope with more variables than z3 does.
    if undecided and not goal.functions and budget.effort > Effort.QUICK:
        yield by_products(goal, [], reaches, budget) or 0.4


def _on_trust(goal: Goal, lemmas: list[Instance]) -> Sequent:
    def suffice(facts: list[Inequality], budget: Budget) -> bool:
        region = Region(integers=goal.region.integers).assuming(*facts)
        query = Query(region, [goal.statement.negation])
        return query.is_satisfiable(*BRIEF, budget) is False

    kept = needed([*goal.region.all_facts(), *(lemma.fact for lemma in lemmas)], suffice)
    needs = sorted(needs_of(goal.poly), key=lambda need: hash(need.poly))
    hypotheses = (*map(stated, kept), *map(Whole, sorted(goal.region.integers)), *needs)
    return using(oracle("z3", hypotheses, goal.sign), *(lemma.cited() for lemma in lemmas))


def needed(
    hypotheses: list[Hypothesis], suffice: Callable[[list[Hypothesis], Budget], bool]
) -> list[Hypothesis]:
    """Those that are left once each in turn is dropped if the others suffice."""
    for doubted in hypotheses[::-1][:_MOST_TRIALS]:
        others = [h for h in hypotheses if h != doubted]
        with suppress(Unrepresentable):
            hypotheses = others if suffice(others, Budget(inf)) else hypotheses
    return hypotheses


def by_arithmetic(
    region: Region,
    clauses: Sequence[Clause],
    attempts: Sequence[Attempt],
    budget: Budget,
    closing: Callable[[list[Instance]], Reduction],
) -> Generator[Reduction | float, None, bool]:
    """Offer to close a task if no point of the region meets the clauses; say if z3 gave up.

    `closing` makes the step, given the lemmas that z3 was told.
    """
    polys = [fact.poly for clause in clauses for option in clause for fact in option]
    polys += [fact.poly for fact in region.facts]
    found = None
    for lemmas in _ever_more_lemmas(region, polys):
        try:
            query = Query(region, [lemma.fact for lemma in lemmas], clauses)
        except Unrepresentable:
            return False
        for position, (resources, shuffle) in enumerate(attempts):
            if position:
                yield resources**0.5 / 150
            found = query.is_satisfiable(resources, shuffle, budget)
            if found is not None:
                break
        if found is False:
            yield closing(lemmas)
        yield 1.0 if found is None else 0.4
    return found is None


def _ever_more_lemmas(region: Region, polys: list[Poly]) -> Iterator[list[Instance]]:
    """With many variables, a function's value is often just one more of them."""
    many = len(frozenset().union(*(poly.variables for poly in polys))) > _FEW_VARIABLES
    if many:
        yield []
    if (lemmas := known_facts(region, polys)) or not many:
        yield lemmas

"""Hand a goal to z3, with the table's facts about the functions in it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...algebra.choices import Clause
from ...algebra.region import Region
from ...core.budget import Budget, Effort
from ...kernel.polynomials import Poly, Unrepresentable
from ...kernel.theorems import Theorem
from ..goal import Goal
from ..search import Offers, Step
from ..smt import Query
from .lemmas import Instance, known_facts

_FEW_VARIABLES = 2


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
    # In a plane, z3 decides almost every algebraic goal.
    planar = not goal.functions and len(goal.region.variables) <= _FEW_VARIABLES
    attempt = _THOROUGH if planar and budget.effort > Effort.QUICK else BRIEF
    yield from by_arithmetic(
        goal.region, [[[goal.statement.negation]]], [attempt], budget, partial(goal.on_trust, "z3")
    )


def at_length(goal: Goal, budget: Budget) -> Offers:
    denial = [[goal.statement.negation]]
    yield from by_arithmetic(
        goal.region, [denial], _ATTEMPTS[budget.effort], budget, partial(goal.on_trust, "z3")
    )


def by_arithmetic(
    region: Region,
    clauses: Sequence[Clause],
    attempts: Sequence[Attempt],
    budget: Budget,
    justify: Callable[..., Theorem],
) -> Offers:
    """Offer to close a task if no point of the region meets the clauses.

    `justify` gives its theorem, from those of the lemmas that were used.
    """
    polys = [fact.poly for clause in clauses for option in clause for fact in option]
    polys += [fact.poly for fact in region.facts]
    for lemmas in _ever_more_lemmas(region, polys):
        try:
            query = Query(region, [lemma.fact for lemma in lemmas], clauses)
        except Unrepresentable:
            return
        found = None
        for position, (resources, shuffle) in enumerate(attempts):
            if position:
                yield resources**0.5 / 150
            found = query.is_satisfiable(resources, shuffle, budget)
            if found is not None:
                break
        if found is False:
            yield _closing_step(lemmas, justify)
        yield 1.0 if found is None else 0.4


def _ever_more_lemmas(region: Region, polys: list[Poly]) -> Iterator[list[Instance]]:
    """With many variables, a function's value is often just one more of them."""
    many = len(frozenset().union(*(poly.variables for poly in polys))) > _FEW_VARIABLES
    if many:
        yield []
    if (lemmas := known_facts(region, polys)) or not many:
        yield lemmas


def _closing_step(lemmas: list[Instance], justify: Callable[..., Theorem]) -> Step:
    names = " and ".join(dict.fromkeys(lemma.name for lemma in lemmas))
    using = f", using {names}: {'; '.join(['{}'] * len(lemmas))}" if lemmas else ""
    return Step(
        lambda: justify(*(lemma.reason() for lemma in lemmas)),
        f"holds by real arithmetic (z3){using}",
        tuple(lemma.fact for lemma in lemmas),
    )

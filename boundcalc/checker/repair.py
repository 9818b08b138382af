"""Changes that make a refuted claim hold. Each is checked like any other claim."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..prove.prover import prove
from ..refute.confirm.judge import at_one_index
from ..refute.counterexamples import find_counterexample, find_point
from ..refute.witness import SIDES_EQUAL
from ..syntax.printing.to_text import text
from ..terms.build import build, relation
from ..terms.claims import Claim
from ..terms.evidence import Counterexample
from ..terms.implications import implied, why_not_refutable
from ..terms.linear_algebra import has_operations
from ..terms.nodes import ForAll, is_order_claim
from .missing_conditions import guesses
from .repair_constants import better_factors, decimal
from .repair_ranges import ranges_by_algebra, ranges_by_search
from .verdict import Repair, Verdict

# The part of the remaining time that checking one suggestion may take.
_SHARE = 0.6

_Candidates = Iterator[tuple[str, Claim]]
_Checker = Callable[[Claim, Budget], Iterator[Verdict]]


def suggest(
    claim: Claim, counterexample: Counterexample, budget: Budget, verdicts: _Checker
) -> Iterator[Repair]:
    """At most one repair of each kind: the sign, a constant factor, a variable's range."""
    if any(map(is_order_claim, (claim.goal, *claim.given))):
        return
    link, rebuild = _failing_link(claim, budget)
    if not link.goal.is_Relational or any(map(claim.names.is_vector, link.goal.args)):
        return

    def rewritten(changes: Iterator[tuple[str, Boolean]]) -> _Candidates:
        return ((words, replace(claim, goal=rebuild(goal))) for words, goal in changes)

    first_that_holds = partial(_first_that_holds, claim, budget, verdicts)
    tie = SIDES_EQUAL in counterexample.notes
    if tie and (weaker := first_that_holds(rewritten(_without_strictness(link.goal)))):
        yield weaker
        return
    by_algebra = _restricted(claim, ranges_by_algebra(link, counterexample), budget)
    if narrowed := first_that_holds(by_algebra):
        yield narrowed
    scaled = first_that_holds(rewritten(better_factors(link, budget)))
    # Samples have few dimensions, and a factor between norms or traces may grow with those.
    if scaled and (scaled.status == "proved" or not has_operations(link.goal)):
        yield scaled
    by_search = _restricted(claim, ranges_by_search(link, budget), budget)
    if not narrowed and (narrowed := first_that_holds(by_search)):
        yield narrowed


def under_conditions(claim: Claim, budget: Budget, verdicts: _Checker) -> Iterator[Repair]:
    """The first short condition under which the claim is proved."""
    if any(map(is_order_claim, (claim.goal, *claim.given))):
        return
    open_ones = []
    for condition in guesses(claim):
        budget.check()
        with suppress(OutOfTime, BoundcalcError):
            stronger, quick = implied(claim.assuming(condition)), budget.at(Effort.QUICK).share(0.2)
            if not find_counterexample(stronger, quick) or why_not_refutable(stronger):
                open_ones.append(condition)
                if prove(stronger, quick) and (
                    found := _if_met(claim, condition, budget, verdicts)
                ):
                    yield found
                    return
    for condition in open_ones:
        if found := _if_met(claim, condition, budget.share(0.5), verdicts):
            yield found
            return


def _if_met(claim: Claim, condition: Boolean, budget: Budget, verdicts: _Checker) -> Repair | None:
    """A comparison must leave room on its side, or it would only pin the claim down."""
    stronger = claim.assuming(condition)
    with suppress(OutOfTime, BoundcalcError):
        if isinstance(condition, sp.Le | sp.Ge):
            inside = claim.assuming(relation(condition.lhs, condition.rel_op[0], condition.rhs))
            if find_point(implied(inside), budget.at(Effort.NORMAL).share(0.3)) is None:
                return None
        if next(verdicts(stronger, budget.share(_SHARE))).status == "proved":
            return Repair(f"holds if {text(condition)}", stronger, "proved", condition)
    return None


def _restricted(claim: Claim, limits: Iterator[Boolean], budget: Budget) -> _Candidates:
    """A limit must leave its variable room to move."""
    free = {x for formula in (claim.goal, *claim.given) for x in formula.free_symbols}
    for limit in (limit for limit in limits if limit.free_symbols <= free):
        inside = claim.assuming(relation(limit.lts, "<", limit.gts))
        if find_point(inside, budget.at(Effort.NORMAL)) is not None:
            words = f"holds for {text(limit.lhs)} {limit.rel_op} {decimal(limit.rhs)}"
            yield words, claim.assuming(limit)


def _failing_link(claim: Claim, budget: Budget) -> tuple[Claim, Callable[[Boolean], Boolean]]:
    """A claim of the one relation at fault, and how to put another in its place in the goal."""
    goal = claim.goal
    if isinstance(goal, sp.And):
        parts = map(claim.with_goal, goal.args)
        if part := next(
            (p for p in parts if find_counterexample(p, budget.at(Effort.NORMAL))), None
        ):
            link, rebuild = _failing_link(part, budget)
            others = [other for other in goal.args if other != part.goal]
            return link, lambda new: build(sp.And, *others, rebuild(new))
    if isinstance(goal, ForAll) and (opened := at_one_index(claim)).goal == goal.args[0]:
        link, rebuild = _failing_link(opened, budget)
        return link, lambda new: ForAll(rebuild(new), goal.args[1])
    return claim, lambda new: new


def _without_strictness(goal: Boolean) -> Iterator[tuple[str, Boolean]]:
    if goal.rel_op in ("<", ">"):
        sign = goal.rel_op
        yield f"holds with {sign}= in place of {sign}", relation(goal.lhs, f"{sign}=", goal.rhs)


def _first_that_holds(
    faulty: Claim, budget: Budget, verdicts: _Checker, candidates: _Candidates
) -> Repair | None:
    for description, claim in candidates:
        budget.check()
        with suppress(OutOfTime, BoundcalcError):
            # The first verdict comes before the searches that would run until the deadline.
            # A new seed keeps the search that proposed the repair from being its only test.
            fresh = replace(budget.share(_SHARE), seed=budget.seed + 1)
            status = next(verdicts(claim, fresh)).status
            if status == "proved":
                added = claim.given[len(faulty.given) :]
                return Repair(description, claim, status, *added[:1])
            # Tests that cannot even find the known fault say nothing in favour of a repair.
            if status == "sampled" and find_counterexample(faulty, fresh.at(Effort.NORMAL)):
                return Repair(description, claim, status)
    return None

"""The union bound. Nothing unwraps what holds only on events, so `surely` never averages it."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import build, fresh_symbol, maximum, relation, substitute
from ...terms.claims import Claim
from ..sequents import Inference, Sequent, Trait, require, rule
from ..statements import Judgement, Statement, free_names
from .connectives import follow, reaches, supposing


@dataclass(frozen=True, slots=True)
class Event(Judgement):
    """One event at each value of the indices, the first being innermost. Equal records are one."""

    name: str
    failure: Expr  # bounds each one's chance of not happening; defined, if it holds no index
    limits: tuple[sp.Tuple, ...]

    def cost(self, holds: Callable[[Boolean], bool]) -> Expr:
        total, indices = self.failure, [limit[0] for limit in self.limits]
        for index, lo, hi in self.limits:
            if total.has(index) or lo.is_infinite or hi.is_infinite:
                shown = fresh_symbol("t", total, *self.limits)
                total = build(sp.Sum, substitute(total, {index: shown}), (shown, lo, hi))
            else:
                count = hi - lo + 1
                is_count = not count.has(*indices) and holds(relation(count, ">=", 0))
                total *= count if is_count else maximum(count, 0)
        return total


@dataclass(frozen=True, slots=True)
class OnEvents(Judgement):
    """The statements hold at almost every outcome at which all of the events happen."""

    statements: tuple[Boolean, ...]
    events: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class Likely(Judgement):
    statement: Boolean
    failure: Expr  # bounds the chance that it does not hold


@rule
def union_bound(
    step: Inference, claim: Claim, failure: Expr, offers: tuple[OnEvents, ...],
    theorems: tuple[Sequent, ...], bounds: tuple[Sequent, ...],
) -> Statement:  # fmt: skip
    """The `theorems` reach the goal on the events, and the `bounds` pay for those without them."""
    events = dict.fromkeys(event for offer in offers for event in offer.events)
    steady = free_names((failure, *events))
    require(not steady & claim.names.random, "a probability, or a number of events, is random")
    step.declare(steady, Trait.STEADY)
    sure, there = supposing(step, claim), supposing(step, claim)
    for statement in (statement for offer in offers for statement in offer.statements):
        there.add(statement)
    follow(step, there, claim, theorems)
    require(reaches(there, claim.goal), "it does not reach the goal")
    follow(step, sure, claim, bounds)
    total = sp.Add(*(event.cost(sure.shows) for event in events))
    require(total == failure or sure.shows(relation(total, "<=", failure)), "the events cost more")
    step.need(*offers)
    return Likely(claim.goal, failure)

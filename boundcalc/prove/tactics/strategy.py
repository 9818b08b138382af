"""The order in which inferences are tried on one inequality."""

from collections.abc import Callable, Iterator

from ...core.budget import Budget
from ..goal import Goal
from ..search import Offers, guarded
from . import (
    algebraic,
    arithmetic,
    boxes,
    enclosure,
    identities,
    integers,
    lemmas,
    monotone,
    polynomial,
    rewriting,
    tails,
)

Tactic = Callable[[Goal, Budget], Offers]

_CONSTANT: tuple[Tactic, ...] = (
    enclosure.evaluate, arithmetic.briefly, algebraic.contradict, arithmetic.at_length,
)  # fmt: skip
_ALGEBRAIC: tuple[Tactic, ...] = (
    monotone.thin_out, polynomial.by_orderings, arithmetic.briefly, rewriting.by_ratios,
    polynomial.square, monotone.slide, enclosure.cover, integers.split_values,
    monotone.to_turning_point, monotone.to_ends, algebraic.split_on_sign, algebraic.deny,
    arithmetic.at_length, boxes.subdivide,
)  # fmt: skip
_TRANSCENDENTAL: tuple[Tactic, ...] = (
    monotone.slide_linear, enclosure.cover, arithmetic.briefly, rewriting.take_logarithms,
    monotone.slide, monotone.to_turning_point, monotone.to_ends, rewriting.change_variable,
    integers.induct, lemmas.replace_function, tails.cut_off_ends, integers.split_values,
    rewriting.exponentiate, polynomial.square, algebraic.split_on_sign, boxes.subdivide,
    algebraic.deny, arithmetic.at_length,
)  # fmt: skip


def offers(goal: Goal, budget: Budget) -> Offers:
    for tactic in _tactics(goal):
        budget.check()
        yield from guarded(tactic(goal, budget))


def _tactics(goal: Goal) -> Iterator[Tactic]:
    yield algebraic.use_equation
    if not goal.variables:
        yield from _CONSTANT
        return
    yield algebraic.by_factors
    if not goal.samples.size:
        yield algebraic.vacuous
    yield identities.use_identities
    yield from _TRANSCENDENTAL if goal.functions else _ALGEBRAIC

"""The order in which inferences are tried on one inequality."""

from collections.abc import Callable, Iterator

from ...core.budget import Budget
from .. import problem
from ..engine import Offers, Task, guarded
from ..goal import Goal
from . import (
    algebraic,
    asking_z3,
    boxes,
    function_bounds,
    identities,
    integers,
    line_ends,
    monotone,
    orderings,
    rewriting,
    taylor_cover,
)

Tactic = Callable[[Goal, Budget], Offers]

_CONSTANT: tuple[Tactic, ...] = (
    taylor_cover.evaluate, asking_z3.briefly, algebraic.contradict, asking_z3.at_length,
)  # fmt: skip
_ALGEBRAIC: tuple[Tactic, ...] = (
    monotone.thin_out, orderings.by_orderings, asking_z3.briefly, rewriting.by_ratios,
    rewriting.square, monotone.slide, taylor_cover.cover, integers.split_values,
    monotone.to_turning_point, monotone.to_ends, algebraic.split_on_sign, algebraic.deny,
    asking_z3.at_length, boxes.subdivide,
)  # fmt: skip
_TRANSCENDENTAL: tuple[Tactic, ...] = (
    monotone.slide_linear, taylor_cover.cover, asking_z3.briefly, rewriting.take_logarithms,
    monotone.slide, monotone.to_turning_point, monotone.to_ends, rewriting.change_variable,
    integers.induct, function_bounds.replace_function, line_ends.cut_off_ends,
    integers.split_values, rewriting.exponentiate, rewriting.square, algebraic.split_on_sign,
    boxes.subdivide, algebraic.deny, asking_z3.at_length,
)  # fmt: skip


def expand(task: Task, budget: Budget) -> Offers:
    if isinstance(task, Goal):
        return guarded(offers(task, budget))
    assert isinstance(task, problem.ScalarProblem)
    return guarded(problem.offers(task, budget))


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

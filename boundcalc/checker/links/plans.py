"""Which few statements a link is likely to follow from.

If the link's gap is a sum of multiples of theirs, by factors that depend on the parameters alone,
least squares finds them. Otherwise they are those within which the link holds (`narrowing.py`).
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...syntax.loose.shapes import NOUGHT
from .least_squares import cone, varies
from .matching_premises import Usable
from .narrowing import Narrowing
from .settings import Replacement, Setting, always, is_identity
from .trials import RandomTrial

_MOST_CHOSEN, _MOST_BOUNDS = 5, 10


class LinkPlan(NamedTuple):
    rules: tuple[Usable, ...]
    facts: tuple[Usable, ...]
    # The conditions on its parameters.
    bounds: tuple[Usable, ...]
    # Whether nothing is given away: the link is an identity, or a sum of multiples of the facts.
    is_tight: bool
    # Whether its facts were chosen only because the draws that meet them meet the link.
    is_guess: bool = False


def plan_for(setting: Setting) -> LinkPlan | None:
    return next(plans_for(setting), None)


def plans_for(setting: Setting) -> Iterator[LinkPlan]:
    """The likeliest first."""
    yield from _linear(setting)
    yield from _narrowed(setting)


def tight_plan(setting: Setting) -> LinkPlan | None:
    """One by which the link is an identity, or exactly what some statements give."""
    return next((plan for plan in _linear(setting) if plan.is_tight), None)


def _linear(setting: Setting) -> Iterator[LinkPlan]:
    goal, trial = setting.goal, setting.trial
    if always(bare := trial(()), goal):
        yield planned(setting, (), (), is_exact := is_identity(bare, goal))
        if is_exact:
            return
    elif setting.rules and always(setting.loose, goal):
        rules = _fewest_rules(setting, lambda kept: always(trial(kept), goal))
        yield planned(setting, rules, (), is_identity(setting.loose, goal))
    if setting.rules and (found := _combination(setting, trial((), grouped=True), setting.plain)):
        yield planned(setting, (), *found)
    elif found := _combination(setting, setting.grouped, setting.offered):
        facts, is_exact = found
        rules = _fewest_rules(
            setting, lambda kept: _combination(setting, trial(kept, grouped=True), facts)
        )
        yield planned(setting, rules, facts, is_exact)


def _narrowed(setting: Setting) -> Iterator[LinkPlan]:
    if held := Narrowing(setting, ()).sufficient(setting.plain):
        rules = []
    elif setting.rules and (held := Narrowing(setting, setting.rules).sufficient(setting.offered)):
        rules = _fewest_rules(setting, lambda kept: Narrowing(setting, kept).implies(held))
    else:
        return
    yield planned(setting, rules, (each.usable for each in held), False)._replace(is_guess=True)


def with_parameters(plan: LinkPlan, setting: Setting) -> LinkPlan | None:
    """With the values that the paper gives its parameters, which may show their signs."""
    held = {p for u in plan.facts for p in u.relation.parts}.union(setting.goal.parts)
    light = [r for r in setting.rules if r.part in held and setting.is_light(r.source.relation)]
    rules = [rule for rule in setting.rules if rule in light or rule.source in plan.rules]
    is_wider = len(rules) > len(plan.rules)
    return planned(setting, rules, plan.facts, plan.is_tight) if is_wider else None


def everything_in(setting: Setting) -> LinkPlan:
    """All that bears on the link."""
    rules = tuple(rule.source for rule in setting.rules)
    return LinkPlan(rules, tuple(setting.offered[:_MOST_CHOSEN]), tuple(setting.bounds), False)


def _fewest_rules(
    setting: Setting, suffices: Callable[[Sequence[Replacement]], object]
) -> list[Replacement]:
    if not setting.rules or suffices(()):
        return []
    kept = list(setting.rules)
    for rule in reversed(setting.rules):
        if suffices(others := [each for each in kept if each != rule]):
            kept = others
    return kept


def planned(
    setting: Setting, rules: Iterable[Replacement], facts: Iterable[Usable], is_tight: bool
) -> LinkPlan:
    equations, facts = tuple(rule.source for rule in rules), tuple(facts)
    held = {
        p
        for form in (setting.goal, *(u.relation for u in (*equations, *facts)))
        for p in form.parts
    }
    bounds: dict[Usable, None] = {}
    for is_first in (True, False) if setting.goal.label != "=" or not is_tight or facts else ():
        for usable in setting.bounds:
            names = {part for part in usable.relation.parts if part.op == "name"}
            if names <= held or (is_first and any(n in held and not n.is_counter for n in names)):
                bounds[usable] = None
        held |= {part for usable in bounds for part in usable.relation.parts}
    if (
        setting.goal.label == "="
        and not bounds
        and not setting.goal.ops.isdisjoint(("call", "power", "norm", "max", "min", "indicator"))
    ):
        bounds = dict.fromkeys(u for u in setting.bounds if u.relation.names <= setting.goal.names)
    is_signed = setting.goal.label != "=" or not setting.goal.ops.isdisjoint(("call", "indicator"))
    signs = (u for u in setting.signs if is_signed and held >= {*u.relation.args} - {NOUGHT})
    built_in = (Usable(p.relation, n) for n, p in enumerate(setting.premises) if p.is_built_in)
    return LinkPlan(equations, facts, (*tuple(bounds)[:_MOST_BOUNDS], *signs, *built_in), is_tight)


def _combination(
    setting: Setting, trial: RandomTrial, facts: Sequence[Usable]
) -> tuple[list[Usable], bool] | None:
    if not (columns := setting.columns(trial, facts)):
        return None
    target = trial.gap(setting.goal)[0]
    if setting.goal.label == "=":
        columns = [(usable, gap) for usable, gap in columns if usable.relation.label == "="]
    if not columns or not varies(target):
        return None
    for slack in ([], setting.slack(trial))[: 1 + (setting.goal.label != "=")]:
        if (chosen := cone(target, columns, slack)) is None:
            continue
        for usable in reversed(list(chosen)):
            others = [pair for pair in columns if pair[0] in chosen and pair[0] != usable]
            if others and (fewer := cone(target, others, slack)):
                chosen = fewer
        used = [pair for pair in columns if pair[0] in chosen]
        is_absurd = cone(-np.ones((1, 1, 1, 1)), used, slack) is not None
        if 0 < len(chosen) <= _MOST_CHOSEN and not is_absurd:
            return chosen, not slack
    return None

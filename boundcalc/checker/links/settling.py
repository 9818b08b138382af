"""One link in, and its proof, its slip or what it needs out."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from ...core.budget import Budget, OutOfTime
from ...core.errors import BoundcalcError
from ...kernel.polynomials import Unrepresentable
from ...syntax.loose.shapes import Captured
from .matching_premises import Usable
from .needs import conditions_wanted
from .plans import LinkPlan, everything_in, planned, plans_for, with_parameters
from .settings import Setting
from .slips import SlipSearch
from .sorted_links import SortedLink
from .supporting import drafted, supported
from .tasks import LinkOutcome, LinkTask
from .trials import NoValue

_GIVING_UP = (NoValue, OutOfTime, BoundcalcError, RecursionError, Captured, Unrepresentable)
_MOST_LISTED, _MOST_PLANS, _SHARE_FOR_PROOF = 8, 3, 0.6


def settle(task: LinkTask, budget: Budget) -> Iterator[LinkOutcome]:
    """Each answer says more than the one before, should the time run out."""
    with np.errstate(all="ignore"), suppress(*_GIVING_UP):
        link = SortedLink(task)
        setting = Setting(link.goal, link.premises, link.steady)
        everything = everything_in(setting)
        bearing = dict.fromkeys(
            u.source for u in (*everything.bounds, *everything.rules, *everything.facts)
        )
        found = LinkOutcome(bearing=tuple(bearing)[:_MOST_LISTED])
        if task.to_meet is not None:
            rules, facts, bounds = (
                tuple(u for u in part if u.source in task.to_meet) for part in everything[:3]
            )
            draft = drafted(link.goal, LinkPlan(rules, facts, bounds, False), link.steady)
            found = found._replace(in_context=draft.unproved())
        yield found
        is_likely, proving = False, budget.share(_SHARE_FOR_PROOF)
        for plan in islice(_plans(link, setting), _MOST_PLANS):
            draft = drafted(link.goal, plan, link.steady)
            share = 0.25 if plan.is_guess or is_likely else 0.6
            support = supported(link.goal, draft, proving.share(share))
            if support and support.lacking and (wider := with_parameters(plan, setting)):
                draft = drafted(link.goal, wider, link.steady)
                other = supported(link.goal, draft, proving.share(0.5))
                support = other if other and not other.lacking else support
            is_likely |= bool(support) or not plan.is_guess
            if support and not (support.lacking and found.support):
                yield (found := found._replace(support=support))
                if not support.lacking:
                    return
        if is_likely:
            return
        fails = setting.fails_within(setting.bounds, (), everything.rules)
        yield (found := found._replace(fails=fails))
        if task.sides and (slip := SlipSearch(task, link, setting).found(budget)):
            yield found._replace(slip=slip)
        elif wanted := next(conditions_wanted(setting), None):
            draft = drafted(link.goal, planned(setting, (), (), False), link.steady, [wanted])
            yield found._replace(support=supported(link.goal, draft, budget.share(0.1)))


def _plans(link: SortedLink, setting: Setting) -> Iterator[LinkPlan]:
    """A statement that is spare is used only if the link is little more than that statement."""
    tried: set[frozenset[Usable]] = set()
    for plan in plans_for(setting):
        if (used := frozenset((*plan.rules, *plan.facts))) not in tried:
            tried.add(used)
            yield plan
    if any(premise.is_spare for premise in link.premises):
        for plan in plans_for(Setting(link.goal, link.premises, link.steady, spare=True)):
            sources = {usable.source for usable in (*plan.rules, *plan.facts)}
            spare = sum(link.premises[source].is_spare for source in sources)
            if spare == 1 and len(sources) <= 1 + plan.is_tight:
                yield plan._replace(is_guess=True)
                return

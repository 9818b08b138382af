"""The union bound: add the failure probabilities of the distinct events that a step rests on."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ..algebra.signs import Signs
from ..checker.verdict import Verdict
from ..facts import Fact
from ..kernel.rules.events import Event, OnEvents
from ..terms.build import cases, relation, substitute
from ..terms.claims import Claim
from ..terms.domains import in_range
from ..terms.nodes import names_in
from .link_claims import (
    matching,
    offered_at,
    offered_by,
    on_events_only,
    provided,
    renamed,
    unshadowing,
)
from .union_bounds import UnionBound

# For each index of an event, the index of a fact that needs the event there alone, or None.
Pairing = tuple[Symbol | None, ...]


def _index(depth: int) -> Symbol:
    """No formula can spell this name, so it captures nothing, and equal events are spelt alike."""
    return Symbol(f"#{depth}")


@dataclass(frozen=True)
class Charge:
    """An event beneath a fact. Two are one when the same fact is stated at the same values."""

    origin: Fact
    formulas: sp.Tuple  # its statements and conditions
    failure: Expr
    # It stands for one event at each value of these indices, of which the first is innermost.
    limits: tuple[sp.Tuple, ...] = ()

    def replacing(self, values: Mapping[Basic, Basic]) -> "Charge":
        parts = (self.formulas, self.failure, *self.limits)
        formulas, failure, *limits = (substitute(part, values) for part in parts)
        return Charge(self.origin, formulas, failure, tuple(limits))

    def for_each(self, limit: sp.Tuple) -> "Charge":
        index = _index(len(self.limits))
        event = self.replacing({limit[0]: index})
        return replace(event, limits=(*event.limits, sp.Tuple(index, *limit[1:])))

    def at(self, instance: Fact) -> "Charge":
        """The event as an instance of a fact that rests on it sees it."""
        assert instance.origin
        values = {k: v for k, v in instance.values.items() if k not in instance.origin.for_any}
        event, indices = self.replacing(values), {limit[0].name for limit in instance.limits}
        if instance.guard is not None and not indices & names_in(instance.guard):
            event = replace(event, failure=cases((event.failure, instance.guard), (0, True)))
        moving = set[str]().union(*map(names_in, values.values()))
        for limit in reversed(instance.limits):
            if limit[0].name in moving:
                event, moving = event.for_each(limit), moving | names_in(limit)
        return event

    def sign_claim(self, fact: Fact) -> Claim | None:
        """That a chance of failing which moves with an index never pays back what others cost.

        Its factors that do not move, and its names, are taken not to be negative.
        """
        indices = [limit[0] for limit in self.limits]
        moving = sp.Mul(*(f for f in sp.Mul.make_args(self.failure) if f.has(*indices)))
        if moving == 1:
            return None
        parts = (moving.free_symbols - set(indices)) | moving.atoms(AppliedUndef)
        signs = (relation(part, ">=", 0) for part in sorted(parts, key=str))
        ranges = (end for limit in self.limits for end in in_range(limit))
        sign = "<=" if self.failure.as_coeff_Mul()[0] < 0 else ">="
        names = fact.names.adding(integers=[index.name for index in indices])
        return Claim(relation(moving, sign, 0), (*fact.given, *ranges, *signs), names)

    def only_at(self, places: Sequence[Symbol | None]) -> "Charge":
        """The part of the event at given values of some of its indices."""
        values: dict[Basic, Basic] = {}
        kept: list[sp.Tuple] = []
        for limit, place in reversed(list(zip(self.limits, places, strict=True))):
            if place is None or any(limit.has(outer[0]) for outer in kept):
                kept.insert(0, limit)
            else:
                values[limit[0]] = place
        return replace(self, limits=tuple(kept)).replacing(values)


def _own_events(fact: Fact, cautious: bool) -> Iterator[tuple[Charge, Pairing]]:
    # The statements are closed, and the hypotheses' names are not the indices.
    formulas = sp.Tuple(*fact.statements, *fact.given)
    assert fact.failure is not None
    counted = [n for n in fact.trailing if cautious or fact.failure.has(*(t for t, _, _ in n))]
    for nest in counted or [()]:
        event = Charge(fact, sp.Tuple(), fact.failure)
        for limit in reversed((*fact.separate, *nest)):
            event = event.for_each(limit)
        own = (*[None] * len(nest), *(limit[0] for limit in reversed(fact.separate)))
        yield replace(event, formulas=formulas), own


class Ledger:
    """The events behind each fact, given in order of dependence.

    `pointwise` holds the steps whose statement at t followed from their supports at t alone.
    Such a step needs only one of a support's per-index events. If `cautious`, a `for` that trails
    an assumed relation also stands for one event at each index.
    """

    def __init__(
        self, facts: Iterable[Fact], pointwise: Collection[Fact] = (), *, cautious: bool = False
    ) -> None:
        self._pointwise, self._cautious = pointwise, cautious
        self._events: dict[Fact, dict[Charge, Pairing]] = {}
        for fact in facts:
            events: dict[Charge, Pairing] = {}
            for event, pairing in self._beneath(fact):
                both = zip(pairing, events.get(event, pairing), strict=True)
                events[event] = tuple(a if a == b else None for a, b in both)
            self._events[fact] = events

    def _beneath(self, fact: Fact) -> Iterator[tuple[Charge, Pairing]]:
        for used in fact.uses:
            if events := self._events[used]:
                pairs = matching(fact, used) if fact in self._pointwise else {}
                for event, pairing in events.items():
                    yield event, tuple(map(pairs.get, pairing))
        if origin := fact.origin:
            inherited: Iterable[Charge] = self._events[origin]
            if origin.kind == "step" and origin.failure not in (None, 0):
                # A stated probability was checked where it was stated, and stands for its events.
                inherited = (event for event, _ in _own_events(origin, self._cautious))
            for event in (event.at(fact) for event in inherited):
                yield event, (None,) * len(event.limits)
        if fact.is_event:
            yield from _own_events(fact, self._cautious)

    def events(self, fact: Fact) -> list[Charge]:
        return list(self._events[fact])

    def total(self, fact: Fact) -> Expr:
        """A bound on the probability that the fact fails: at one t if it is stated per index."""
        return self._total(fact, self.own_indices(fact))

    def own_indices(self, fact: Fact) -> dict[Symbol, Symbol]:
        parts = (part for event in self._events[fact] for part in (event.failure, *event.limits))
        offered = (formula for used in fact.uses for formula in offered_by(used))
        return unshadowing(fact, (*parts, *offered))

    def _total(self, fact: Fact, indices: Mapping[Symbol, Symbol]) -> Expr:
        if not self._events[fact]:
            return sp.S.Zero
        signs = Signs(fact.given, fact.names)
        return sp.Add(*(event.cost(signs.holds) for event in self._paid(fact, indices).values()))

    def _paid(self, fact: Fact, indices: Mapping[Symbol, Symbol]) -> dict[Charge, Event]:
        """The part of each event that the fact needs, under a name that no other has."""
        separate = {limit[0]: indices[limit[0]] for limit in fact.separate}
        paid, seen = {}, Counter[str]()
        for charge, pairing in self._events[fact].items():
            part = charge.only_at([separate.get(index) for index in pairing])
            seen[name := f"{charge.origin.owner} {charge.origin.name}".strip()] += 1
            name += f" #{seen[name]}" * (seen[name] > 1)
            paid[charge] = Event(name, part.failure, part.limits)
        return paid

    def union_bound(
        self, fact: Fact, link: Verdict, at_one_index: Verdict | None, fits: Verdict | None
    ) -> UnionBound:
        """What the kernel is to check, once a step's last link and its `claim` are proved."""
        ledger, indices = self._most_cautious, self.own_indices(fact)
        paid, stated = ledger._paid(fact, indices), ledger._fits(fact)
        offered, whole = {used: offered_by(used) for used in fact.uses}, []
        if at_one_index is not None and any(c.limits != event.limits for c, event in paid.items()):
            link, offered = at_one_index, offered_at(fact, self.per_index(fact), indices)
            ranges = zip(fact.limits, renamed(fact.limits, indices), strict=True)
            whole = [limit for own, limit in ranges if own not in fact.separate]
        offers = tuple(
            OnEvents(offered[used], tuple(paid[charge] for charge in ledger._events[used]))
            for used in fact.uses
            if ledger._events[used]
        )
        chancy = on_events_only(fact, offered)
        ends = (limit[1:] for event in paid.values() for limit in event.limits)
        needs = dict.fromkeys(relation(hi - lo + 1, ">=", 0) for lo, hi in ends if hi != sp.oo)
        counts = filter(Signs(fact.given, fact.names).holds, needs)
        return UnionBound(
            link, tuple(h for h in link.claim.given if h not in chancy), offers, stated.goal.rhs,
            () if fits is None else (fits,),
            tuple(map(stated.with_goal, counts)), tuple(reversed(whole)),
        )  # fmt: skip

    def per_index(self, fact: Fact) -> list[Fact]:
        """The facts that a step uses and that rest on one event for each index."""
        return [used for used in fact.uses if any(event.limits for event in self._events[used])]

    @cached_property
    def _most_cautious(self) -> "Ledger":
        if not any(fact.trailing for fact in self._events):
            return self
        return Ledger(self._events, self._pointwise, cautious=True)

    def claim(self, fact: Fact) -> Claim | None:
        """That a step's events fit its stated probability; None where there is nothing to show."""
        if fact.kind != "step" or fact.failure is None:
            return None
        claim, cautious = self._fits(fact), self._most_cautious._fits(fact)
        if drawn := ", ".join(sorted(self._random_parts(fact))):
            reason = f"A probability, or a number of events, depends on the random {drawn}."
            return provided(claim, reason)
        signs = Signs(fact.given, fact.names)
        if impossible := [e.origin.name for e in self._events[fact] if signs.positive(-e.failure)]:
            return provided(claim, f"The probability of {impossible[0]} is more than 1.")
        if claim != cautious:
            reason = (
                "A `for` after an assumed relation may mean one event for each index. Write it "
                "before the colon: `for` if so, and `for all` for one event."
            )
            return provided(claim, reason, cautious)
        return None if claim.goal.lhs == claim.goal.rhs else claim

    def _fits(self, fact: Fact) -> Claim:
        indices = self.own_indices(fact)
        limits = renamed(fact.separate, indices)
        stated = substitute(fact.failure, {old[0]: indices[old[0]] for old in fact.separate})
        return Claim(
            relation(self._total(fact, indices), "<=", stated),
            (*fact.given, *(end for limit in limits for end in in_range(limit))),
            fact.names.adding(integers=[limit[0].name for limit in limits]),
        )

    def _random_parts(self, fact: Fact) -> set[str]:
        """The union bound is for a fixed family of events, each with a fixed probability."""
        events = (*self._events[fact], *(event for event, _ in _own_events(fact, False)))
        parts = (part for event in events for part in (event.failure, *event.limits))
        return set[str]().union(*map(names_in, parts)) & fact.names.random

"""In a paper, `f = O(g)` is often meant as an upper bound alone.

A link that is not proved for |f| is judged for f. If it is proved so, its entry says that, and a
later link that uses it is checked again with no more than the upper bound.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..checker.verdict import Verdict
from ..facts import DisplayLink, Fact, Link
from ..syntax.building.order_terms import upper_half
from ..terms.claims import Claim
from .inference import Checker, Outcome, link_claim
from .report import UPPER_BOUND_ALONE

Place = tuple[Fact, int]  # a link, by its position in its fact


def _as_upper_bound(link: Link) -> Link:
    return replace(link, relation=upper_half(link.relation))


def _has_two_readings(link: Link) -> bool:
    return isinstance(link, DisplayLink) and upper_half(link.relation) != link.relation


class UpperBounds:
    def __init__(self) -> None:
        self._places: set[Place] = set()
        # What later links get of a step that was proved as an upper bound alone.
        self._weakened: dict[Fact, Fact] = {}

    def claim(self, place: Place, uses: Iterable[Fact]) -> Claim:
        """What is to be checked of a link."""
        fact, position = place
        link = fact.links[position]
        link = _as_upper_bound(link) if place in self._places else link
        return link_claim(fact, link, (self._weakened.get(used, used) for used in uses))

    def settle(
        self, outcomes: dict[Place, Outcome], uses: Mapping[Fact, Iterable[Fact]], checker: Checker
    ) -> None:
        """Bring the outcomes into line with what each link may use."""
        while True:
            statuses = {p: o.status for p, o in outcomes.items() if isinstance(o, Verdict)}
            unproved = {place for place, status in statuses.items() if status != "proved"}
            failed = {(f, n) for f, n in unproved - self._places if _has_two_readings(f.links[n])}
            proved = {fact for fact, _ in self._places & (statuses.keys() - unproved)}
            fresh = proved - self._weakened.keys()
            self._places |= failed
            for fact in fresh:
                self._weakened[fact] = replace(fact, links=tuple(map(_as_upper_bound, fact.links)))
            stale = [p for p in outcomes if p in failed or not fresh.isdisjoint(uses[p[0]])]
            if not stale:
                return
            outcomes |= checker.run({place: self.claim(place, uses[place[0]]) for place in stale})

    def note(self, place: Place, status: str) -> str:
        """What an entry must say of how its O(·) was read."""
        fact, position = place
        if place in self._places and status == "proved":
            return UPPER_BOUND_ALONE
        if status == "assumed" and _has_two_readings(fact.links[position]):
            return "Assumed for the absolute value; for an upper bound alone, write \\le."
        return ""

"""A link of a paper may be meant in more than one way.

It is refuted only if it fails under each `Hedge` too. And `f = O(g)` is often meant as an upper
bound alone, so a link that is not proved for |f| is judged for f. If it is proved so, its entry
says that, and a later link that uses it is checked again with no more than the upper bound.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from sympy.logic.boolalg import Boolean

from ..checker.verdict import Verdict
from ..core.errors import ContradictionError
from ..facts import Fact, Hedge, Link
from ..syntax.building.order_terms import upper_half
from ..terms.claims import Claim
from .link_claims import link_claim
from .parallel_checker import Outcome, ParallelChecker
from .report import UPPER_BOUND_ALONE

Place = tuple[Fact, int]  # a link, by its position in its fact


def narrowed(claim: Claim, hedges: Sequence[Hedge]) -> Claim:
    conditions = (c for hedge in hedges for c in hedge.conditions if c not in claim.given)
    integers = (name for hedge in hedges for name in hedge.integers)
    return replace(claim.assuming(*conditions), names=claim.names.adding(integers=integers))


def claimed_conditions(links: Iterable[Link]) -> Iterator[tuple[tuple[object, Boolean], str]]:
    """The neighbours that these links need, by display and relation, each with its excuse."""
    for link in links:
        for hedge in link.hedges:
            for condition in hedge.conditions if hedge.claimed else ():
                yield (link.display, condition), hedge.reason


def still_fails(outcome: Outcome, hedges: Sequence[Hedge]) -> bool:
    """Whether a refutation stands, given the outcome of the narrowed claim."""
    if isinstance(outcome, ContradictionError):
        return len(hedges) == 1 and not hedges[0].may_clash
    return isinstance(outcome, Verdict) and outcome.status == "refuted"


def _as_upper_bound(link: Link) -> Link:
    return replace(link, relation=upper_half(link.relation))


def _has_two_readings(link: Link) -> bool:
    return bool(link.display) and upper_half(link.relation) != link.relation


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
        self,
        outcomes: dict[Place, Outcome],
        uses: Mapping[Fact, Iterable[Fact]],
        checker: ParallelChecker,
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

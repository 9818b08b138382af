"""A link of a paper is refuted only if it fails under each reading that the paper leaves open."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..checker.verdict import Verdict
from ..core.errors import ContradictionError
from ..facts import DisplayLink, Hedge
from ..terms.claims import Claim
from .inference import Outcome


def narrowed(claim: Claim, hedges: Sequence[Hedge]) -> Claim:
    conditions = (c for hedge in hedges for c in hedge.conditions if c not in claim.given)
    integers = (name for hedge in hedges for name in hedge.integers)
    return replace(claim.assuming(*conditions), names=claim.names.adding(integers=integers))


def claimed_conditions(links: Iterable[DisplayLink]) -> Iterator[tuple[tuple[Any, Any], str]]:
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

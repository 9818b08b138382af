"""A link of a paper is refuted only if it fails under each reading that the paper leaves open."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..checker.verdict import Verdict
from ..core.errors import ContradictionError
from ..terms.claims import Claim
from .facts import Link
from .inference import Outcome


@dataclass(frozen=True)
class Hedge:
    """Something that may hold where a link stands. No proof uses it, and a witness must meet it."""

    reason: str
    conditions: tuple[Any, ...] = ()
    integers: frozenset[str] = frozenset()
    # Whether it may be meant even though the hypotheses rule it out.
    may_clash: bool = False
    # Whether the conditions are links too, which are excused if this one needs them.
    claimed: bool = False


@dataclass(frozen=True)
class DisplayLink(Link):
    """A link in a LaTeX file, where nothing that goes wrong with it ends the run."""

    hedges: tuple[Hedge, ...] = ()
    display: tuple[str, int] = ("", 0)  # the file and the first line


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

"""A link of a paper is refuted only if it fails under each reading that the paper leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..checker.verdict import Verdict
from ..core.claims import Claim
from ..core.errors import ContradictionError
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


@dataclass(frozen=True)
class DisplayLink(Link):
    """A link in a LaTeX file, where nothing that goes wrong with it ends the run."""

    hedges: tuple[Hedge, ...] = ()


def narrowed(claim: Claim, hedges: Sequence[Hedge]) -> Claim:
    conditions = (c for hedge in hedges for c in hedge.conditions if c not in claim.given)
    integers = (name for hedge in hedges for name in hedge.integers)
    return replace(claim.assuming(*conditions), names=claim.names.adding(integers=integers))


def still_fails(outcome: Outcome, hedges: Sequence[Hedge]) -> bool:
    """Whether a refutation stands, given the outcome of the narrowed claim."""
    if isinstance(outcome, ContradictionError):
        return len(hedges) == 1 and not hedges[0].may_clash
    return isinstance(outcome, Verdict) and outcome.status == "refuted"

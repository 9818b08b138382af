"""The two readings of a name that may or may not be random."""

from collections.abc import Callable
from dataclasses import replace

from ..core.errors import BoundcalcError, ContradictionError
from ..terms.claims import Claim
from ..terms.conditioning import is_one_chain
from ..terms.nodes import names_in
from ..terms.randomness import as_constants
from .verdict import Verdict

_TOWER = (
    "The tower rule through conditionings that are not nested needs a finite mean; write that "
    "expectation in a hypothesis, or condition on past[t]."
)


def under_both_readings(claim: Claim, judge: Callable[[Claim], Verdict]) -> Verdict:
    """A name that may be random is so in a proof, and constant in a witness."""
    verdict = judge(claim)
    if verdict.status in ("sampled", "unknown") and not is_one_chain((claim.goal, *claim.given)):
        verdict = replace(verdict, reason=f"{verdict.reason} {_TOWER}".strip())
    if not claim.names.maybe_random or verdict.status == "proved":
        return verdict
    held = set[str]().union(*map(names_in, (claim.goal, *claim.given)))
    if not (doubtful := ", ".join(sorted(claim.names.maybe_random & held))):
        return verdict
    advice = f"Nothing says whether {doubtful} may be random; declare each random or constant."
    if verdict.status != "refuted":
        return replace(verdict, reason=f"{verdict.reason} {advice}".strip())
    try:
        narrow = judge(replace(claim, names=as_constants(claim.names)))
    except ContradictionError:
        return verdict  # They cannot all be constants.
    except BoundcalcError:
        narrow = Verdict(claim)
    if narrow.status == "refuted":
        return narrow
    otherwise = " It holds if they are constant." if narrow.status == "proved" else ""
    return Verdict(claim, None, f"{advice}{otherwise} If not: {verdict.details(repairs=False)[0]}")

"""Claims whose proof is not enough for the step that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..checker.verdict import Verdict
from ..core.errors import BoundcalcError
from ..terms.claims import Claim


@dataclass(frozen=True)
class Provisional(Claim):
    """The kindest reading of a step. A witness refutes the step, but a proof does not prove it.

    That takes a proof of one of the `stricter` claims; without one it is unknown, for the `reason`.
    """

    reason: str = ""
    stricter: tuple[Claim, ...] = ()

    def verdict(self, check: Callable[[Claim], Verdict]) -> Verdict:
        kindest = Claim(self.goal, self.given, self.names, self.defined)
        first = check(kindest)
        if first.status in ("refuted", "unknown"):
            return first
        for claim in self.stricter:
            try:
                found = check(claim)
            except BoundcalcError:
                continue
            if found.status in ("proved", first.status):
                return replace(found, claim=kindest)
        return Verdict(kindest, None, self.reason)


def provided(claim: Claim, reason: str, *stricter: Claim) -> Provisional:
    return Provisional(claim.goal, claim.given, claim.names, claim.defined, reason, stricter)

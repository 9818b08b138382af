"""Prove any claim that hides no constant."""

from ..algebra.reasons import Reason
from ..core.budget import Budget, Effort
from ..terms.claims import Claim
from ..terms.evidence import ProofOutline
from .quantified import is_scalar, under_quantifiers
from .scalar import prove_scalar
from .structure.contexts.chaining import by_chaining


def prove(claim: Claim, budget: Budget) -> ProofOutline | None:
    """A proof of the goal, which is taken to be defined on the region, or None."""
    if all(is_scalar(formula, claim.names) for formula in (claim.goal, *claim.given)):
        return prove_scalar(claim, budget)

    def quickly(part: Claim) -> Reason | None:
        proof = prove_scalar(part, budget.at(Effort.QUICK))
        return proof.reason if proof else None

    # Most domain conditions end here.
    if reason := under_quantifiers(claim, quickly):
        return ProofOutline("{} by algebra.", (claim.goal,), reason=reason)
    from .structure.search import prove_structured

    reason = by_chaining(claim) or prove_structured(claim, budget)
    return reason and ProofOutline("", reason=reason)

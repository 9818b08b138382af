"""Prove any claim that hides no constant."""

from ..core.budget import Budget, Effort
from ..terms.claims import Claim
from ..terms.evidence import Proof
from .scalar import prove_scalar
from .structure.chaining import by_chaining
from .structure.fragment import is_scalar, scalar_part


def prove(claim: Claim, budget: Budget) -> Proof | None:
    """A proof of the goal, which is taken to be defined on the region, or None."""
    if all(is_scalar(formula, claim.names) for formula in (claim.goal, *claim.given)):
        return prove_scalar(claim, budget)
    # Most domain conditions end here.
    if (part := scalar_part(claim)) and (proof := prove_scalar(part, budget.at(Effort.QUICK))):
        return proof
    if proof := by_chaining(claim):
        return proof
    from .structure.search import prove_structured

    return prove_structured(claim, budget)

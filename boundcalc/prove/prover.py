"""Prove any claim that hides no constant."""

from collections.abc import Callable
from functools import partial

from ..algebra.reasons import Reason
from ..core.budget import Budget, Effort
from ..terms.claims import Claim
from ..terms.nodes import CALCULUS, has_head, has_space
from .quantified import by_introduction, is_scalar, under_quantifiers
from .scalar import prove_scalar, remembered
from .structure.contexts.combinations import by_chaining


def side_prover(budget: Budget) -> Callable[[Claim], Reason | None]:
    return partial(remembered, prove, budget=budget.at(min(budget.effort, Effort.NORMAL)))


def with_calculus(
    claim: Claim, budget: Budget, decide: Callable[[Claim], Reason | None]
) -> Reason | None:
    from .calculus.replacing import by_calculus

    return by_calculus(claim, side_prover(budget), decide)


def prove(claim: Claim, budget: Budget) -> Reason | None:
    """A proof of the goal, which is taken to be defined on the region, or None."""
    if has_head(claim.goal, *CALCULUS):
        return with_calculus(claim, budget, partial(prove, budget=budget))
    if all(is_scalar(formula, claim.names) for formula in (claim.goal, *claim.given)):
        return prove_scalar(claim, budget)
    if has_space(claim.goal):
        return by_introduction(
            claim, lambda part: None if has_space(part.goal) else prove(part, budget)
        )

    # Most domain conditions end here.
    if reason := under_quantifiers(claim, lambda part: prove_scalar(part, budget.at(Effort.QUICK))):
        return reason
    from .structure.passes import prove_structured

    return by_chaining(claim) or prove_structured(claim, budget)

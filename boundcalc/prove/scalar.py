"""Prove a claim about real and integer variables.

The claim is put in a normal form (`normal/`), in which signs often settle it. Otherwise `search`
applies the inferences of `problem` and `tactics/`, steered by float samples that discard the
subgoals that are false.
"""

from typing import Any

from ..algebra.poly import Unrepresentable
from ..algebra.signs import Signs
from ..algebra.trees import is_scalar_condition, plain_logic
from ..core.budget import Budget
from ..terms.claims import Claim
from ..terms.evidence import Proof
from ..terms.nodes import size

_SHORT_GOAL = 24


def prove_scalar(claim: Claim, budget: Budget) -> Proof | None:
    """A proof of the goal, which is taken to be defined on the region, or None."""
    short = size(claim.goal) <= _SHORT_GOAL or any(side.is_Number for side in claim.goal.args)
    if claim.goal in claim.given or (short and Signs(claim.given, claim.names).holds(claim.goal)):
        return Proof("{} follows from the signs of its terms and the hypotheses.", (claim.goal,))
    if not is_scalar_condition(claim.goal):
        return None
    # Domain conditions seldom come this far, and so do not wait for NumPy to be imported.
    from . import problem, search
    from .tactics import strategy

    def expand(task: Any, budget: Budget) -> search.Offers:
        offers = problem.offers if isinstance(task, problem.Problem) else strategy.offers
        return search.guarded(offers(task, budget))

    given = tuple(map(plain_logic, filter(is_scalar_condition, claim.given)))
    try:
        root = problem.Problem(plain_logic(claim.goal), given, claim.names.integers)
        return search.search(root, expand, budget)
    except Unrepresentable:
        return None

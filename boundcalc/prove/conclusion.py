"""From a search's reason to the kernel's word on a claim."""

from collections.abc import Callable

from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Reason
from ..core.budget import Budget
from ..kernel.rules.connectives import conclude, surely
from ..kernel.sequents import Rejected, Sequent
from ..kernel.statements import Known, Statement, Surely
from ..terms.claims import Claim
from ..terms.domains import domain_of_claim
from ..terms.nodes import size
from .prover import prove


def concluded(claim: Claim, reason: Reason, show: Callable[[Boolean], Sequent]) -> Sequent:
    """The kernel's word on a claim. `show` proves a condition of definedness."""
    given = Known(*claim.given)
    lemmas: dict[Statement, Sequent | None] = {}

    def establish(needs: list[Statement]) -> None:
        formulas = {need: need.statement if isinstance(need, Surely) else need for need in needs}
        wanted = [need for need, formula in formulas.items() if isinstance(formula, Boolean)]
        for need in sorted(wanted, key=lambda need: size(formulas[need])):
            if need not in lemmas and not given.shows(formulas[need]):
                lemmas[need] = None
                lemma = show(formulas[need])
                if isinstance(need, Surely):
                    lemma = surely(lemma, claim.names.random)
                establish(list(lemma.hypotheses))
                del lemmas[need]
                lemmas[need] = lemma

    theorem = reason()
    establish([*domain_of_claim(claim), *theorem.hypotheses])
    return conclude(claim, (*filter(None, lemmas.values()), theorem))


def is_theorem(claim: Claim, budget: Budget) -> bool:
    """Whether a proof is found, of its being defined too, that the kernel accepts."""

    def reason_for(goal: Boolean) -> Reason:
        if not (reason := prove(claim.with_goal(goal), budget)):
            raise Rejected("no proof was found")
        return reason

    try:
        concluded(claim, reason_for(claim.goal), lambda need: reason_for(need)())
    except Rejected:
        return False
    return True

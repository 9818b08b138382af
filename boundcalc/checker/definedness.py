"""What a goal needs in order to be defined, and the theorem that a claim holds."""

from collections.abc import Callable
from functools import lru_cache

from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Reason
from ..kernel.rules.connectives import conclude, surely
from ..kernel.statements import Known, Statement, Surely
from ..kernel.theorems import Theorem
from ..prove.quantified import under_quantifiers
from ..prove.scalar import by_signs
from ..terms.claims import Claim, Names
from ..terms.domains import domain_of_claim
from ..terms.nodes import names_in, size


def plain_reason(condition: Boolean, region: Claim) -> Reason | None:
    """Why a condition holds, if the ranges of its own variables settle it."""
    held, names = names_in(condition), region.names
    known = tuple(h for h in region.given if names_in(h) <= held)
    own = Names(integers=names.integers & held, vectors=names.vectors & held)
    return _evident(Claim(condition, known, own))


# The steps of one proof ask the same few questions about the same logarithms and roots.
@lru_cache(maxsize=4096)
def _evident(claim: Claim) -> Reason | None:
    return under_quantifiers(claim, by_signs)


def concluded(claim: Claim, reason: Reason, show: Callable[[Boolean], Theorem]) -> Theorem:
    """The kernel's word on a claim. `show` proves a condition of definedness."""
    given = Known(*claim.given)
    lemmas: dict[Statement, Theorem | None] = {}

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

"""What a goal needs in order to be defined."""

from functools import lru_cache

from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Reason
from ..prove.quantified import under_quantifiers
from ..prove.scalar import by_signs
from ..terms.claims import Claim, Names
from ..terms.nodes import names_in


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

"""Smaller sets of hypotheses, to try before all of them.

A proof states its whole setting once, and most steps need little of it. Given f's class, the update
rule and f(x[t+1]) ≤ f(x[t]), a step about f(x[T]) alone is first tried from the last of these.
"""

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..terms.claims import Claim
from ..terms.nodes import ForAll, has_space, is_entry, unknowns

# Fewer spare hypotheses than this do not slow a search, unless they hold for all vectors.
_FEWEST_SPARE = 4


def narrower(claim: Claim) -> list[Claim]:
    """The claim from the hypotheses that speak of no other unknowns; first without the laws."""
    # It is the hypotheses at every index that make a search wander.
    if has_space(claim.goal) or not any(map(_is_indexed, claim.given)):
        return []
    held = set(unknowns(claim.goal))
    while more := {n for h in claim.given if _defined_by(h) in held for n in unknowns(h)} - held:
        held |= more
    related = tuple(h for h in claim.given if unknowns(h) <= held)
    found = []
    for kept in dict.fromkeys((tuple(h for h in related if not has_space(h)), related)):
        spare = [h for h in claim.given if h not in kept]
        if len(spare) >= _FEWEST_SPARE or any(map(has_space, spare)):
            found.append(Claim(claim.goal, kept, claim.names, claim.defined))
    return found


def _is_indexed(hypothesis: Boolean) -> bool:
    return isinstance(hypothesis, ForAll) and not has_space(hypothesis)


def _defined_by(hypothesis: Boolean) -> str:
    """The sequence that it gives in terms of others, or ""."""
    while isinstance(hypothesis, ForAll):
        hypothesis = hypothesis.args[0]
    if not (isinstance(hypothesis, sp.Eq) and is_entry(hypothesis.lhs)):
        return ""
    return "" if hypothesis.lhs.name in unknowns(hypothesis.rhs) else str(hypothesis.lhs.name)

"""A sum that divides by a sum, as Σ a[t]/Σ a[s] does, cancels only where it has a term."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from ...algebra.reasons import Later, Reason
from ...core.budget import Budget, Effort
from ...kernel.admission import sorts_of
from ...kernel.canonical import divides_by_sum
from ...kernel.polynomials import Unrepresentable
from ...kernel.rules.connectives import cut, split
from ...kernel.rules.hidden_constants import replace_equal
from ...kernel.sequents import Rejected, Sequent
from ...terms.build import relation, substitute
from ...terms.claims import Claim
from ...terms.logic import negation
from ...terms.nodes import names_in, subterms
from ..quantified import is_scalar
from ..scalar import by_signs, prove_scalar

Search = Callable[[Claim, Budget], Reason | None]


def _ranges(claim: Claim) -> Iterator[tuple[Expr, Symbol]]:
    """Those of the goal's sums that divide by a sum, and run from a number to a variable."""
    names = claim.names
    counts = (names_in(claim.goal) & names.integers) - names.random
    for total in (node for node in subterms(claim.goal) if isinstance(node, sp.Sum)):
        body, (_, lo, hi) = total.args
        if lo.is_Integer and hi.is_Symbol and hi.name in counts and body.has(sp.Sum):
            with suppress(Rejected, Unrepresentable):
                yield from [(lo, hi)] if divides_by_sum(total, sorts_of(names)) else []


def by_emptiness(claim: Claim, budget: Budget, search: Search) -> Reason | None:
    ranges = dict.fromkeys(_ranges(claim))
    splits = (_in_two_cases(claim, lo, hi, budget, search) for lo, hi in ranges)
    return next(filter(None, splits), None)


def _in_two_cases(
    claim: Claim, lo: Expr, hi: Symbol, budget: Budget, search: Search
) -> Reason | None:
    """The range has a term, or else the hypotheses let it end only just before it starts."""
    goal, names = claim.goal, claim.names
    filled, edge = relation(lo, "<=", hi), relation(hi, "=", lo - 1)
    given = tuple(h for h in claim.given if is_scalar(h, names))
    if by_signs(Claim(filled, given, names)):
        return None
    at = prove_scalar(Claim(edge, (*given, negation(filled)), names), budget.at(Effort.QUICK))
    empty = at and search(claim.assuming(edge).with_goal(substitute(goal, {hi: lo - 1})), budget)
    if not at or not empty or not (full := search(claim.assuming(filled), budget)):
        return None

    def reason() -> Sequent:
        none = replace_equal(empty(), goal, ((hi, lo - 1),), names.integers)
        return split(filled, names.integers, full(), cut((at(),), none))

    return Later(reason)

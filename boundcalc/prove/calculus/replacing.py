"""Decide a claim with a variable in the place of each integral and limit.

Each variable comes with its value, or with a bound. Where a primitive has another form at some
value of a parameter, that is a case of its own.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason, using
from ...kernel.rules.connectives import split
from ...kernel.rules.explicit_sums import converges
from ...kernel.rules.hidden_constants import replace_equal
from ...kernel.rules.quantifiers import instantiate
from ...kernel.rules.rearranging import rearrange
from ...kernel.sequents import Sequent
from ...kernel.statements import Converges
from ...terms.build import substitute
from ...terms.claims import Claim
from ...terms.nodes import BINDERS, CALCULUS, LimitOf, endless_parts, is_order_claim
from ..structure.explicit.infinite_sums import is_endless
from ..wording import said
from .integral_values import special_case, upper_bounds, value_of
from .side_proofs import Prover, SideProofs, Valued

_MOST_CASES = 2


def _outer_terms(node: Basic) -> Iterator[Expr]:
    if isinstance(node, CALCULUS):
        yield node
    elif not isinstance(node, BINDERS):
        yield from (term for arg in node.args for term in _outer_terms(arg))


class Evaluation(NamedTuple):
    """The values that were found on a region, or else the condition on which they turn."""

    proofs: SideProofs
    values: dict[Expr, Valued | None]
    condition: Boolean | None


def evaluation(claim: Claim, prove: Prover) -> Evaluation:
    plain = tuple(h for h in claim.given if not h.has(*CALCULUS))
    proofs = SideProofs(Claim(sp.true, plain, claim.names), prove)
    terms = dict.fromkeys(_outer_terms(sp.Tuple(claim.goal, *claim.given)))
    values = {t: proofs.limit(t) if isinstance(t, LimitOf) else value_of(proofs, t) for t in terms}
    missing = (t for t, value in values.items() if not (value or isinstance(t, LimitOf)))
    cases = (special_case(proofs, term) for term in missing)
    return Evaluation(proofs, values, next((case for case in cases if case is not None), None))


def with_values(claim: Claim, prove: Prover, depth: int = _MOST_CASES) -> Iterator[Claim]:
    """The claim on some parts of its region, with no integral or limit left."""
    _, values, condition = evaluation(claim, prove)
    if condition is not None and depth:
        for case in (condition.negated, condition):
            yield from with_values(claim.assuming(case), prove, depth - 1)
    elif all(values.values()):
        pairs = {term: found[0].rhs for term, found in values.items() if found}
        goal, given, defined = (substitute(f, pairs) for f in _formulas(claim))
        if not sp.Tuple(goal, *given, *defined).has(*CALCULUS):
            yield Claim(goal, tuple(given), claim.names, tuple(defined))


def _formulas(claim: Claim) -> tuple[Basic, ...]:
    return claim.goal, sp.Tuple(*claim.given), sp.Tuple(*claim.defined)


def by_calculus(
    claim: Claim, prove: Prover, decide: Prover, depth: int = _MOST_CASES
) -> Reason | None:
    """`prove` shows the side conditions, and `decide` what is left of the claim."""
    proofs, values, condition = evaluation(claim, prove)
    if condition is not None and depth:
        cases = (claim.assuming(case) for case in (condition, condition.negated))
        yes, no = (by_calculus(case, prove, decide, depth - 1) for case in cases)
        return yes and no and partial(_in_cases, claim, condition, yes, no)
    bounds = (upper_bounds(proofs, t) if isinstance(t, sp.Integral) else () for t in values)
    rough = (
        {t: bound or value for (t, value), bound in zip(values.items(), row, strict=True)}
        for row in zip_longest(*bounds)
    )
    for facts in chain(rough, [values]):
        known = {term: found for term, found in facts.items() if found}
        if reason := _from_facts(claim, known, decide):
            return reason
    return None


def _in_cases(claim: Claim, condition: Boolean, *reasons: Reason) -> Sequent:
    cases = zip(reasons, (condition, condition.negated), strict=True)
    yes, no = (said(reason(), "holds if {}", case) for reason, case in cases)
    return said(split(condition, claim.names.integers, yes, no), "by cases")


def _from_facts(claim: Claim, facts: dict[Expr, Valued], decide: Prover) -> Reason | None:
    exact = {term: fact.rhs for term, (fact, _) in facts.items() if fact.is_Equality}
    variables = {t: Symbol(f"#integral{n}") for n, t in enumerate(facts) if t not in exact}
    goal = substitute(claim.goal, exact | variables)
    given = (substitute(h, variables) for h in (*claim.given, *(facts[t][0] for t in variables)))
    simpler = Claim(goal, tuple(h for h in given if not h.has(*CALCULUS)), claim.names)
    if goal.has(*CALCULUS, sp.nan, sp.zoo) or not (proof := decide(simpler)):
        return None

    def reason() -> Sequent:
        lemmas, theorem, names = [why() for _, why in facts.values()], proof(), claim.names
        if variables:
            theorem = instantiate(
                theorem, tuple((x, t) for t, x in variables.items()), names.integers
            )
        # The claim as it was proved shows that its own series converge.
        converging = (*lemmas, *[theorem] * any(map(is_endless, endless_parts(goal))))
        if exact:
            theorem = _undone(theorem, claim, tuple(facts[term][0] for term in exact))
        needs = (need.formula for need in theorem.hypotheses if isinstance(need, Converges))
        finite = [converges(formula, converging) for formula in needs]
        return said(using(theorem, *lemmas, *finite), "on putting in the values")

    return Later(reason)


def _undone(theorem: Sequent, claim: Claim, equations: tuple[Boolean, ...]) -> Sequent:
    if is_order_claim(claim.goal):
        pairs = tuple(equation.args for equation in equations)
        return replace_equal(theorem, claim.goal, pairs, claim.names.integers)
    return rearrange(theorem, claim.goal, equations, True, claim.names)

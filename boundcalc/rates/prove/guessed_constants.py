"""Prove a claim about orders by the ordinary prover, with a guess at the hidden constant."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from ...algebra.reasons import Reason, using
from ...core.budget import Budget, OutOfTime
from ...kernel.magnitudes import Alike, Below, alone
from ...kernel.rules.connectives import remark
from ...kernel.rules.hidden_constants import name_constant
from ...kernel.rules.orders import compare, constant, dominate, order_of_product
from ...kernel.sequents import Sequent
from ...terms.build import relation
from ...terms.claims import Claim
from ...terms.domains import domain_of_claim
from ..orders.obligations import closed
from .named_constants import is_hidden


def _by_factor(claim: Claim, factor: Expr) -> Sequent:
    """The goal, given that its left side is at most a positive constant times its right."""
    large, integers = claim.goal.rhs, claim.names.integers
    order = (alone(large),)
    right = compare(Alike(large, order, 0), integers, ())
    left = order_of_product(factor * large, (constant(factor, 1, integers), right))
    return using(
        dominate(claim.goal, left, right), compare(Below(order, order, True), integers, ())
    )


def with_a_number(claim: Claim, factors: Sequence[int], budget: Budget) -> Reason | None:
    from ...prove.prover import prove

    hidden = sorted((Symbol(x) for x in claim.names.constants if is_hidden(x)), key=str)
    for factor in (number * (1 + sp.Add(*hidden)) for number in factors):
        goal = relation(claim.goal.lhs, "<=", factor * claim.goal.rhs)
        with suppress(OutOfTime):
            if proof := prove(claim.with_goal(goal), budget.share(0.2)):
                words = "It holds with an explicit constant"
                return lambda: remark(using(_by_factor(claim, factor), proof()), words, ())
    return None


def by_terms(claim: Claim, theorems: Sequence[Sequent]) -> Sequent:
    """From a theorem for each of some terms that add up to the left side."""
    if len(theorems) == 1:
        return theorems[0]
    constants = [Symbol(f"C#term {n}") for n in range(len(theorems))]
    names, large = claim.names.adding(constants=(c.name for c in constants)), claim.goal.rhs
    bounds = [
        relation(t.formula.lhs, "<=", c * large) for c, t in zip(constants, theorems, strict=True)
    ]
    region = Claim(
        sp.true,
        (
            *claim.given,
            *bounds,
            *(relation(c, ">", 0) for c in constants),
            relation(large, ">=", 0),
        ),
        names,
    )
    whole = _by_factor(claim, sp.Add(*constants))
    whole = closed(whole, region, domain_of_claim(claim))
    for c, theorem in zip(constants, theorems, strict=True):
        whole = name_constant(whole, theorem.formula, c, ())
    return using(whole, *theorems)

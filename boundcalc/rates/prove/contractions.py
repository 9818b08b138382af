"""Powers such as (1 − 1/κ)^T, whose exact exponent leads the algebra of orders far afield."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from ...core.budget import Budget, Effort
from ...prove.scalar import prove_scalar
from ...terms.build import build, fresh_symbol, relation
from ...terms.claims import Claim
from ...terms.nodes import names_in
from ..orders.region_signs import signs_on


def contractions(term: Expr, region: Claim) -> list[Expr]:
    """The varying powers, among the factors, of a varying base that may come close to 1."""
    signs = signs_on(region.given, region.names)

    def varies(node: Expr) -> bool:
        return bool(names_in(node) - region.names.constants)

    return [
        factor
        for factor in sp.Mul.make_args(term)
        if factor.is_Pow and varies(factor.exp) and varies(factor.base)
        if factor.base.has(sp.Add) or signs.positive(1 - factor.base)
    ]


def as_exponentials(
    expr: Expr, x: Symbol, region: Claim, budget: Budget, order_of: Callable[[Expr], Expr]
) -> tuple[Expr, Claim, dict[Symbol, Expr]]:
    """The formula with exp(−c·x·h) for b^x, its region, and the meaning of each new variable.

    Where log(1/b) has a plain order, that is h. The formula then lies between two of these, for a
    small constant c and a large one, so an answer for every c that does not hold c is true of it.
    Otherwise c is 1, and h is a new variable that stands for log(1/b).
    """

    def holds(lhs: Expr, sign: str, rhs: Expr) -> bool:
        claim = region.with_goal(relation(lhs, sign, rhs))
        return prove_scalar(claim, budget.at(Effort.QUICK)) is not None

    terms, wider, meanings = list(sp.Add.make_args(expr)), region, {}
    for position, term in enumerate(terms):
        found = [power for power in contractions(term, region) if power.has(x)]
        if len(found) != 1 or found[0].base.has(x):
            continue
        base, exponent = found[0].args
        side = -1 if holds(base, "<", 1) else 1 if holds(base, ">", 1) else 0
        if not (side and holds(base, ">", 0) and holds(-side * exponent, ">=", 0)):
            continue
        if not all(holds(other, ">=", 0) for other in sp.Add.make_args(expr)):
            break
        new, speed = fresh_symbol("c", expr, *wider.given), build(sp.log, base**side)
        wider = wider.assuming(relation(new, ">", 0))
        if (order := order_of(speed)).has(sp.log, sp.Piecewise):
            meanings[new], order = speed, sp.S.One
        else:
            wider = replace(wider, names=wider.names.adding(constants=[new.name]))
        terms[position] = term / found[0] * build(sp.exp, side * new * order * exponent)
    return sp.Add(*terms), wider, meanings

"""Use up the equations that tie a chosen variable to other names.

An equation between chosen variables removes one of them. One that ties a single chosen variable
to other names must leave no doubt about which of those moves with it.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import solutions
from ...core.budget import Budget, Effort
from ...core.errors import BoundcalcError
from ...prove.scalar import prove_scalar
from ...syntax.printing.to_text import text
from ...terms.build import rational_truth, relation, substitute
from ...terms.claims import Claim
from ...terms.derivatives import differentiated
from ..orders.constant_cells import linear_root
from ..orders.region_signs import signs_on


class Untied(NamedTuple):
    expr: Expr
    region: Claim
    # Each name that was removed, as a formula in those that remain.
    tied: dict[Symbol, Expr]


def untied(expr: Expr, over: tuple[Symbol, ...], region: Claim, budget: Budget) -> Untied:
    given = tuple(part for h in region.given for part in sp.And.make_args(h))
    region, tied = replace(region, given=given), dict[Symbol, Expr]()
    while equations := [h for h in region.given if isinstance(h, sp.Eq) and h.has(*over)]:
        equation, free = equations[0], tuple(x for x in over if x not in tied)
        x, root = _solved(equation, _movers(equation, expr, free, region), region, budget)
        rest = [substitute(h, {x: root}) for h in region.given if h != equation]
        rest += _signs_forced_by(equation, region, budget)
        rest = [h for h in rest if not h.has(x)]
        region = replace(region, given=tuple(h for h in rest if not _is_idle(h)))
        tied = {y: substitute(old, {x: root}) for y, old in tied.items()} | {x: root}
        expr = substitute(expr, {x: root})
    return Untied(expr, region, tied)


def _signs_forced_by(equation: Boolean, region: Claim, budget: Budget) -> list[Boolean]:
    """Such as n > 0 from B·T = n, which is harder to see once the equation is used up."""
    signs = signs_on([h for h in region.given if h != equation], region.names)
    doubtful = (y for y in sorted(equation.free_symbols, key=str) if not signs.positive(y))
    claims = (region.with_goal(relation(y, ">", 0)) for y in doubtful)
    return [claim.goal for claim in claims if prove_scalar(claim, budget.at(Effort.QUICK))]


def _is_idle(hypothesis: Boolean) -> bool:
    same = isinstance(hypothesis, sp.Eq) and hypothesis.lhs == hypothesis.rhs
    return same or bool(rational_truth(hypothesis))


def _movers(equation: Boolean, expr: Expr, free: tuple[Symbol, ...], region: Claim) -> list[Symbol]:
    """The names that the equation may be solved for."""
    chosen = [x for x in free if equation.has(x)]
    if len(chosen) > 1 or (len(free) > 1 and equation.lhs in chosen):
        return chosen
    (x,) = chosen
    others = [
        y for y in sorted(equation.free_symbols - {x}, key=str)
        if y.name not in region.names.constants
    ]  # fmt: skip
    if not others or (len(others) == 1 and equation.lhs == x):
        if len(free) > 1:
            return chosen
        raise BoundcalcError(f"an equation fixes {x}, so there is nothing to choose")
    held = [y for y in others if expr.has(y)]
    signs = ([y for y in others if y == equation.lhs], held if len(held) == 1 else [])
    movers = others if len(others) == 1 else list({y for sign in signs for y in sign})
    if len(movers) != 1:
        raise BoundcalcError(
            f"{text(equation)} does not say whether {' or '.join(map(text, others))} moves with "
            f"{text(x)}; choose that one too, or write it in terms of {text(x)} in the formula"
        )
    return movers


def _solved(
    equation: Boolean, movers: list[Symbol], region: Claim, budget: Budget
) -> tuple[Any, Expr]:
    roots = [(x, root) for x in movers if (root := _root(equation, x, region, budget)) is not None]
    for x, root in roots:
        if x.name not in region.names.integers or region.names.is_integer(root):
            return x, root
    if roots:
        x, root = roots[0]
        raise BoundcalcError(
            f"the answer depends on when {text(root)} is a whole number, as {text(equation)} "
            f"requires; use an inequality, or let {text(x)} be real"
        )
    names = " or ".join(map(text, movers))
    raise BoundcalcError(f"{text(equation)} could not be solved for {names}")


def _root(equation: Boolean, x: Symbol, region: Claim, budget: Budget) -> Expr | None:
    """A formula such that, on the region, the equation says just that x equals it."""
    gap, signs = equation.lhs - equation.rhs, signs_on(region.given, region.names)
    if (root := linear_root(gap, x)) is not None and signs.nonzero(differentiated(gap, x)):
        return root
    rest = replace(region, given=tuple(h for h in region.given if h != equation))
    for root in solutions(x, gap, signs.nonnegative):
        solved = relation(x, "=", root)
        both_ways = (region.with_goal(solved), rest.assuming(solved).with_goal(equation))
        if all(prove_scalar(claim, budget.at(Effort.NORMAL)) for claim in both_ways):
            return root
    return None

"""Infinite sums. They never become variables, which would take their convergence for granted."""

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.rules.connectives import deduce
from ....kernel.rules.explicit_sums import by_partial_sums, converges
from ....kernel.sequents import Sequent
from ....kernel.statements import Converges
from ....terms.build import build, relation
from ...engine import Offers
from ...wording import said
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    body_at,
    collect,
    gap,
    is_strict,
    limits,
    with_limits,
)
from ..contexts.context import Context
from ..contexts.normal_form import normal
from ..contexts.restating import Rewriting, added
from ..structured_goal import StructuredGoal, reduced, settled
from .citing import infinite_value
from .terms_and_steps import Explicit, shown


def is_endless(atom: Expr) -> bool:
    return isinstance(atom, sp.Sum) and limits(atom)[1] == sp.oo and limits(atom)[0] != -sp.oo


def without_endless_sums(goal: StructuredGoal) -> Offers:
    """Put known series' values in their place, or bound all the partial sums of another."""
    ctx, formula = goal.ctx, goal.formula
    found = [atom for atom in atoms(formula) if is_endless(atom)]
    if not found or formula.has(sp.Piecewise, sp.Or):
        return
    atom, series = found[0], Explicit.of(ctx, found[0])
    if atoms(series.body):
        return
    if not (known := infinite_value(series)):
        yield settled(_by_partial_sums(ctx, formula, atom, goal.depth))
        return
    value = Rewriting(ctx, dict([known]))
    yield reduced(
        [goal.part(normal(ctx, value.of(formula)))],
        "in closed form",
        by=lambda rest: _converging(value.back(rest, formula), rest, known.reason()),
    )


def _by_partial_sums(ctx: Context, goal: Boolean, atom: Expr, depth: int) -> Reason | None:
    if not isinstance(goal, INEQUALITIES) or is_strict(goal):
        return None
    terms = collect(gap(goal), lambda node: atom in atoms(node))
    if set(terms) - {sp.S.One} != {atom} or not ctx.shows(weight := -terms[atom], ">", 0):
        return None
    (lo, hi), bound = limits(atom), terms.get(sp.S.One, sp.S.Zero) / weight
    inner, n = ctx.witness(lo, hi)
    needs = relation(body_at(atom, n), ">=", 0), relation(with_limits(atom, lo, n), "<=", bound)
    sign = shown(inner, needs[0])
    if not (sign and (partial := shown(inner, needs[1], depth))):
        return None

    def theorem() -> Sequent:
        both = inner.closed(deduce(build(sp.And, *needs), (sign(), partial())))
        fact = by_partial_sums(both, relation(atom, "<=", bound), n, ctx.names.integers)
        whole = _converging(added(ctx, goal, (weight, fact)), fact)
        return said(whole, "as for each partial sum")

    return theorem


def _converging(theorem: Sequent, *facts: Sequent) -> Sequent:
    """Without the hypotheses that the sums of these relations converge."""
    needs = (need for need in theorem.hypotheses if isinstance(need, Converges))
    return using(theorem, *(converges(need.formula, facts) for need in needs))

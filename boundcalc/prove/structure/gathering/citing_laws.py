"""Add a cited law to a pool, if its guards hold."""

from functools import partial

from sympy import Basic
from sympy.logic.boolalg import Boolean

from ....terms.build import rational_truth
from ....terms.cited.law_table import LAWS, DoesNotApply, Guards
from ....terms.nodes import ForAll
from ..contexts.context import DIRECT, SIDE, Context
from ..contexts.matrix_forms import cited, evidence_for
from ..contexts.normal_form import normal
from .gathered_facts import Pool

_MOST_NESTED = 2


def law_at(ctx: Context, name: str, *terms: Basic) -> Boolean | None:
    """What a law says of the terms, if it applies."""

    def compute() -> Boolean | None:
        try:
            fact = LAWS[name].statement(guards := Guards(ctx.names), *terms)
        except DoesNotApply:
            return None
        needs = [(ctx, c) for c in guards.needed] + [(ctx.surely, c) for c in guards.sure]
        evidence = evidence_for(ctx, *terms) if ctx.names.matrices else {}
        needs = [need for need in needs if need[1] not in evidence]
        with ctx.work.showing_guards(name):
            met = not guards.steady & ctx.names.random and all(_holds(*need) for need in needs)
        return fact if met and ctx.defined(fact) else None

    # A guard may speak of the term again under new indices, and so on for ever.
    if ctx.work.citing.count(name) >= _MOST_NESTED:
        return None
    return ctx.remember(("law", name, terms), compute)


def _holds(ctx: Context, guard: Boolean) -> bool:
    if (truth := rational_truth(guard)) is not None or guard in ctx.given:
        return truth is not False
    goal = normal(ctx, guard)
    if goal in ctx.facts or (not goal.has(ForAll) and ctx.obvious(goal)):
        return True
    return bool(ctx.prove(goal, DIRECT if isinstance(guard, ForAll) else SIDE))


def cite(pool: Pool, name: str, *terms: Basic) -> bool:
    ctx = pool.ctx
    if (fact := law_at(ctx, name, *terms)) is not None and pool.first("law", fact):
        pool.add(normal(ctx, fact), partial(cited, ctx, name, *terms), LAWS[name].words)
    return fact is not None

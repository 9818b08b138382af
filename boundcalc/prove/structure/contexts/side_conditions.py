"""The proofs of what a rule of the kernel needs, found as the search found its answers."""

from contextlib import suppress
from functools import partial

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.rules.connectives import assume, deduce, defined_by, surely
from ....kernel.rules.quantifiers import specialise
from ....kernel.rules.rearranging import add_up
from ....kernel.sequents import Rejected, Sequent
from ....kernel.statements import Statement, Surely
from ....terms.claims import Claim
from ....terms.domains import domain_of
from ....terms.nodes import ForAll, has_space
from ...quantified import by_introduction, for_every_index, is_scalar
from ...scalar import UNHURRIED, prove_scalar
from ...wording import unsaid
from .atoms import body_at, free_names, has_atoms, limits
from .combinations import combination, row_of
from .context import DIRECT, EVIDENT, SIDE, Context
from .normal_form import normal
from .restating import restated
from .to_scalar import why_obvious


def supply(ctx: Context, need: Statement) -> Sequent | None:
    if isinstance(need, Surely):
        home = (
            ctx if need.statement in ctx.reasons and need.statement not in ctx.local else ctx.surely
        )
        theorem = surely(home.established(need.statement), ctx.names.random)
    elif not isinstance(need, Boolean) or not (found := _found(ctx, need)):
        return None
    else:
        theorem = found
    theorem = ctx.closed(theorem)
    return None if need in theorem.hypotheses else theorem


def _found(ctx: Context, need: Boolean) -> Sequent | None:
    if theorem := _from_given(ctx, need):
        return theorem
    if isinstance(need, sp.And):
        return deduce(need, tuple(map(ctx.established, need.args)))
    if has_space(need):
        plain = tuple(fact for fact in ctx.facts if is_scalar(fact, ctx.names))
        prove = partial(prove_scalar, budget=UNHURRIED)
        proof = by_introduction(Claim(need, plain, ctx.names), prove)
        return proof() if proof else None
    if isinstance(need, ForAll):
        inner, index = ctx.enter(*limits(need))
        each = inner.established(body := body_at(need, index))
        if each.rule == "assume" and not inner.rests_on(body):
            return None
        return for_every_index(inner.closed(each), need, index, ctx.names)
    if ctx.is_linear_in_integers(need):
        rows = [row for row in ctx.integer_rows[0] if row.source in ctx.facts]
        if (multiples := combination(row_of(need), rows)) is not None:
            return add_up(need, multiples, ctx.names)
    if not need.has(ForAll) and (theorem := why_obvious(ctx, need)):
        return theorem
    goal = normal(ctx, need)
    for depth in (EVIDENT, SIDE, DIRECT)[not has_atoms(goal) :]:
        if reason := ctx.prove(goal, depth):
            # The proof may be the very one that has this need.
            with suppress(Rejected):
                return unsaid(restated(ctx, reason(), need))
    return None


def _from_given(ctx: Context, need: Boolean) -> Sequent | None:
    """A hypothesis or an instance of one, or a condition without which that is not defined."""
    if need in ctx.given:
        return ctx.given[need]()
    integers, held = ctx.names.integers, free_names(need)
    facts: dict[Boolean, Reason] = dict(ctx.given)
    facts |= {h: partial(assume, h) for h in ctx.base if isinstance(h, Relational)}
    for fact, reason in facts.items():
        quantified = isinstance(fact, ForAll) and not has_space(fact)
        indices = [k for k, *ends in ctx.indices if quantified and tuple(ends) == limits(fact)]
        for body, index in [(body_at(fact, k), k) for k in indices] or [(fact, None)]:
            defining = body.is_Relational and held <= free_names(body)
            if body == need or (defining and need in domain_of(body, ctx.names)):
                theorem = reason() if index is None else specialise(reason(), index, ctx.names)
                return theorem if body == need else defined_by(theorem, integers, need)
    return None

"""The hypotheses for all reals or vectors, and what their instances say without bars or roots."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.sequents import Sequent
from ....terms.build import absolute, rational_truth, relation
from ....terms.nodes import has_space, norm
from ..contexts.atoms import INEQUALITIES, unsquared_in
from ..contexts.context import SIDE, Context
from ..contexts.normal_form import normal
from ..contexts.restating import added
from ..contexts.to_scalar import A, B, scalar_lemma, with_terms

# A fact that need not be in normal form, and its reason.
Derived = tuple[Boolean, Reason]


def laws_of(ctx: Context) -> dict[Boolean, Reason]:
    return ctx.work.once("laws", lambda: {h: why for h, why in ctx.given.items() if has_space(h)})


def is_met(ctx: Context, guard: Boolean) -> bool:
    if (truth := rational_truth(guard)) is not None:
        return truth
    if isinstance(guard, sp.And):
        return all(is_met(ctx, part) for part in guard.args)
    guard = normal(ctx, guard)
    if guard in ctx.facts or ctx.obvious(guard):
        return True
    # Its proof draws on instances too, whose guards must not lead on for ever.
    if ctx.work.in_guard:
        return False
    ctx.work.in_guard = True
    try:
        return bool(ctx.prove(guard, SIDE))
    finally:
        ctx.work.in_guard = False


def without_bars(fact: Boolean) -> Iterator[tuple[int, Boolean]]:
    """|a| ≤ b as a ≤ b and −a ≤ b, each with its sign. Any other inequality has the sign 0."""
    if isinstance(fact.lts, sp.Abs):
        yield from ((s, relation(s * fact.lts.args[0], "<=", fact.gts)) for s in (1, -1))
    else:
        yield 0, fact


def one_side(ctx: Context, theorem: Sequent, side: int) -> Sequent:
    """The theorem for what `without_bars` gives."""
    if not side:
        return theorem
    bars, bound = theorem.formula.lts, theorem.formula.gts
    lemma = scalar_lemma(relation(side * A, "<=", B), relation(absolute(A), "<=", B))
    return _by(ctx, with_terms(ctx, lemma, bars.args[0], bound), theorem)


def _by(ctx: Context, lemma: Sequent, premise: Sequent) -> Sequent:
    """A lemma, one of whose hypotheses is a weak inequality that the premise gives."""
    wanted = relation(premise.formula.lts, "<=", premise.formula.gts)
    return using(lemma, added(ctx, wanted, premise) if premise.statement != wanted else premise)


def from_square(ctx: Context, goal: Boolean, square: Sequent) -> Sequent:
    lemma = scalar_lemma(relation(A, "<=", B), relation(A**2, "<=", B**2), relation(B, ">=", 0))
    return added(ctx, goal, _by(ctx, with_terms(ctx, lemma, goal.lts, goal.gts), square))


def _to_square(ctx: Context, reason: Reason) -> Sequent:
    lemma = scalar_lemma(relation(A**2, "<=", B**2), relation(A, "<=", B), relation(A, ">=", 0))
    fact = reason()
    return _by(ctx, with_terms(ctx, lemma, fact.formula.lts, fact.formula.gts), fact)


def squared(ctx: Context, fact: Boolean, side: str) -> Boolean | None:
    """An inequality between multiples of norms, squared, if its `side` is not negative."""
    if not isinstance(fact, INEQUALITIES) or not unsquared_in([fact]):
        return None
    found = relation(fact.lts**2, "<=", fact.gts**2)
    factors = (f for f in sp.Mul.make_args(getattr(fact, side)) if not isinstance(f, norm))
    plain = not any(isinstance(each, sp.Add) and each.has(norm) for each in fact.args)
    return found if plain and _is_not_negative(ctx, sp.Mul(*factors)) else None


def _is_not_negative(ctx: Context, scalar: Expr) -> bool:
    return ctx.shows(normal(ctx, scalar), ">=", 0)


def linear_consequences(ctx: Context, fact: Boolean, reason: Reason) -> Iterator[Derived]:
    """A comparison, or else its two sides if it has bars; and its square if it has norms."""
    if not isinstance(fact, INEQUALITIES):
        yield fact, reason
        return
    for side, plain in without_bars(fact):
        yield plain, partial(_of_side, ctx, reason, side)
    if (square := squared(ctx, fact, "lts")) is not None:
        yield square, partial(_to_square, ctx, reason)


def _of_side(ctx: Context, reason: Reason, side: int) -> Sequent:
    return one_side(ctx, reason(), side)

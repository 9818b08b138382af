"""A mean as the integral of its tail, where a hypothesis bounds that for all levels."""

from functools import partial

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.rules.rearranging import add_up
from ....kernel.sequents import Sequent
from ....terms.build import build, minimum, power, relation, substitute
from ....terms.claims import Claim
from ....terms.distributions import probability
from ....terms.nodes import Expect, Indicator
from ....terms.summands import slope_of
from ...calculus.integral_values import value_of
from ...calculus.side_proofs import SideProofs
from ...matching import opened
from ...quantified import by_introduction, is_scalar
from ...scalar import prove_scalar
from ..contexts.atoms import INEQUALITIES, is_strict
from ..contexts.context import DIRECT, Context
from ..contexts.normal_form import normal
from ..contexts.restating import restated
from ..explicit.meeting_points import crossings
from .gathered_facts import Pool
from .laws import laws_of

_LEVEL, _HEIGHT = Symbol("#s"), Symbol("#height")
_LAW = "tail_integral"


def by_tails(pool: Pool, mean: Expr) -> None:
    ctx = pool.ctx
    # The proof of the tail's bound must not come back to the mean.
    for sorts, body, _ in map(opened, () if _LAW in ctx.work.citing else laws_of(ctx)):
        if len(sorts) != 1 or not isinstance(body, sp.Le | sp.Ge):
            continue
        chance, bound = _by_level(substitute(body, dict.fromkeys(sorts, _LEVEL)))
        event = (
            chance.args[0].args[0] if isinstance(chance, Expect) and chance.has(Indicator) else None
        )
        if not isinstance(event, sp.Le | sp.Lt | sp.Ge | sp.Gt) or chance.args[1:]:
            continue
        y, scale = event.gts, slope_of(event.lts, _LEVEL)
        base, p = (y, sp.S.One) if mean.args[0] == y else mean.args[0].as_base_exp()
        if scale is not None and (base == y or (y == sp.Abs(base, evaluate=False) and p.is_even)):
            tails = build(sp.Integral, p * power(_LEVEL, p - 1) * bound, (_LEVEL, 0, sp.oo))
            start, sign = substitute(event.lts, {_LEVEL: 0}), ">" if is_strict(event) else ">="
            tail = relation(probability(relation(y, sign, start + scale * _LEVEL)), "<=", bound)
            has_value = _add_bound(pool, mean, (y, p, start, scale, tail, tails))
            if not has_value or pool.goal.has(sp.log):
                # Near 0 the bound may be large or not integrable, but no probability is above 1.
                capped = minimum(1, bound)
                tails = build(sp.Integral, p * power(_LEVEL, p - 1) * capped, tails.args[1])
                tail = relation(tail.lhs, "<=", capped)
                _add_bound(pool, mean, (y, p, start, scale, tail, tails))


def _by_level(tail: Boolean) -> tuple[Expr, Expr]:
    """Its two sides. A level that is passed with a chance δ, such as log(1/δ), is solved for δ."""
    events = (each.args[0] for each in tail.lts.atoms(Indicator))
    for level in (event.lts for event in events if isinstance(event, INEQUALITIES)):
        start, rest = level.as_independent(_LEVEL, as_Add=True)
        if rest.has(sp.log) and (chance := next(crossings(rest, _HEIGHT, _LEVEL), None)):
            bound = substitute(tail.gts, {_LEVEL: substitute(chance, {_HEIGHT: _LEVEL})})
            return substitute(tail.lts, {level: start + _LEVEL}), bound
    return tail.lts, tail.gts


def _add_bound(pool: Pool, mean: Expr, terms: tuple[Expr, ...]) -> bool:
    """Whether the integral has a value."""
    ctx = pool.ctx
    plain = tuple(fact for fact in ctx.facts if is_scalar(fact, ctx.names))
    proofs = SideProofs(Claim(sp.true, plain, ctx.names), partial(_prove, ctx))
    if not (value := value_of(proofs, terms[-1])):
        return False
    bound = relation(terms[-1], "<=", value[0].rhs)
    proofs.known[bound] = partial(_at_most, ctx, value[1], bound)
    with ctx.work.showing_guards(_LAW):
        found = proofs.by_law(_LAW, *terms, bound.rhs)
    if found:
        pool.add(relation(mean, "<=", found[0].rhs), found[1])
    return True


def _at_most(ctx: Context, equation: Reason, bound: sp.Le) -> Sequent:
    theorem = equation()
    return using(add_up(bound, ((sp.S.One, theorem.formula),), ctx.names), theorem)


def _prove(ctx: Context, claim: Claim) -> Reason | None:
    return by_introduction(claim, partial(_prove_part, ctx))


def _prove_part(ctx: Context, claim: Claim) -> Reason | None:
    if is_scalar(claim.goal, claim.names):
        return prove_scalar(claim, ctx.work.budget)
    inner = ctx.assuming(*(h for h in claim.given if h not in ctx.facts))
    proof = inner.prove(normal(inner, claim.goal), DIRECT)
    return proof and (lambda: inner.closed(restated(inner, proof(), claim.goal)))

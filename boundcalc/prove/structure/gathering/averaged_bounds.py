"""Bounds that are proved at each index or outcome, and then summed or averaged."""

from itertools import permutations

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....kernel.sequents import Sequent
from ....terms.build import build, relation, substitute
from ....terms.cited.integration import smoothness
from ....terms.cited.law_table import DoesNotApply
from ....terms.derivatives import differentiated
from ....terms.nodes import Expect, MaxOver, MinOver, dot, norm, unknowns
from ..contexts.atoms import atoms, collect
from ..contexts.context import DIRECT
from ..contexts.normal_form import normal
from ..contexts.restating import restated
from .gathered_facts import Pool
from .gram import CAUCHY_SCHWARZ
from .sums_and_means import Average

_X = Symbol("#x")


def averaged(pool: Pool, average: Average, pointwise: Boolean, words: str) -> bool:
    """Add the average of a relation, if that is proved at each index or outcome."""
    inner, goal = average.inner, normal(average.inner, pointwise)
    # That proof gathers facts too, which must not lead on for ever.
    if inner.work.in_average:
        return False
    inner.work.in_average = True
    try:
        proof = inner.prove(goal, DIRECT) if inner.defined(goal) else None
    finally:
        inner.work.in_average = False
    if not proof:
        return False

    def reason() -> Sequent:
        return average.compared(restated(inner, proof(), pointwise))

    fact = build(pointwise.func, *map(average.written, pointwise.args))
    pool.add(normal(pool.ctx, fact), reason, words)
    return True


def known_factors(pool: Pool, given: tuple[Expr, ...]) -> None:
    """The mean of exp(a + b), with the factor exp(a) apart if the conditions determine it."""
    ctx = pool.ctx
    for mean in [mean for mean in pool.of_kind(Expect) if isinstance(mean.args[0], sp.exp)]:
        terms = [c * m for m, c in collect(mean.args[0].args[0], ctx.is_random).items()]
        fresh, known = sp.sift(terms, lambda term: ctx.is_random(term, given), True)
        if fresh and known and pool.first("known factor", mean, given):
            factors = (build(sp.exp, sp.Add(*part)) for part in (known, fresh))
            apart = relation(mean.args[0], "=", sp.Mul(*factors))
            averaged(pool, Average.of(ctx, mean), apart, "on splitting the exponent")


def bounded_sides(pool: Pool) -> None:
    """The mean of an inner product, one of whose vectors has a sure bound."""
    for mean in [mean for mean in pool.of_kind(Expect) if isinstance(mean.args[0], dot)]:
        average, product = Average.of(pool.ctx, mean), mean.args[0]
        for u, v in (product.args, product.args[::-1]):
            bounds = (f for f in average.inner.facts if isinstance(f, sp.Le | sp.Ge))
            for most in (f.gts for f in bounds if f.lts == norm(u) and not average.varies(f.gts)):
                for side in (1, -1):
                    bound = relation(side * product, "<=", most * norm(v))
                    averaged(pool, average, bound, CAUCHY_SCHWARZ)


def extreme_terms(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """The average of a maximum is at least that of any one of its terms."""
    for extreme, term in permutations(members, 2):
        if isinstance(extreme, MaxOver | MinOver) and unknowns(term) == unknowns(extreme):
            sign = "<=" if isinstance(extreme, MaxOver) else ">="
            averaged(pool, average, relation(term, sign, extreme), "by one of its terms")


def tangents(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """Where the mean of x is given, a formula in x may lie on one side of its tangent there."""
    values = {f.lhs: f.rhs for f in pool.facts if isinstance(f, sp.Eq) and not atoms(f.rhs)}
    for body in (body for body, atom in members.items() if atom in atoms(pool.goal)):
        x, *others = atoms(body) or (body,)
        if others or x == body or members.get(x) not in values or not average.is_nonempty():
            continue
        curve, mean = substitute(body, {x: _X}), values[members[x]] / average.total(1)
        try:
            list(smoothness(curve, _X))
        except DoesNotApply:
            continue
        line = substitute(curve + differentiated(curve, _X) * (x - _X), {_X: mean})
        for sign in () if average.varies(curve) or line.has(sp.zoo, sp.nan) else (">=", "<="):
            if averaged(pool, average, relation(body, sign, line), "by the tangent at the mean"):
                break


def conditional_jensen(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """The mean of φ(E[X | Y]) against that of φ(X)."""
    for body in () if average.index else members:
        for mean in (m for m in sp.ordered(body.atoms(Expect)) if m.args[1:] and m != body):
            if (whole := normal(average.inner, substitute(body, {mean: mean.args[0]}))) in members:
                given = Expect(whole, *mean.args[1:])
                each = (relation(body, sign, given) for sign in ("<=", ">="))
                any(averaged(pool, average, bound, "by Jensen's inequality") for bound in each)

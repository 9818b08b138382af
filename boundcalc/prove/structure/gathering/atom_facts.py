"""What holds of sums, products, extrema and expectations, whatever their terms."""

from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason
from ....kernel.rules import averages as laws
from ....kernel.rules.connectives import assume
from ....kernel.rules.indices import bounds_terms, split_range
from ....kernel.rules.vectors import gram_minor
from ....kernel.sequents import Sequent
from ....terms.build import relation
from ....terms.nodes import Expect, ForAll, Indicator, MaxOver, MinOver, dot, norm
from ..contexts.atoms import (
    atoms,
    body_at,
    with_limits,
)
from ..contexts.context import Context
from ..contexts.normal_form import for_all, normal
from ..contexts.restating import added
from .gathered_facts import Pool
from .sums_and_means import Average


def signs(pool: Pool, thorough: bool = False) -> None:
    """The sign that an atom has because each of its terms has it."""
    for atom in pool.unseen("norm", norm):
        pool.add(relation(atom, ">=", 0), partial(gram_minor, atom.args, pool.ctx.names))
    # While one atom's terms are examined, the hypotheses must not lead on to ever more atoms.
    nested = pool.ctx.work.in_signs
    for atom in pool.unseen(f"sign {thorough}", sp.Sum, sp.Product, Expect, MaxOver, MinOver):
        found = pool.ctx.inherited(("sign", atom))
        if found is None and (not nested or atom in atoms(pool.goal)):
            found = _find_sign(pool.ctx, atom, thorough)
        if found is not None:
            pool.add(*found, "by the signs of the terms")
        factors = sp.Mul.make_args(atom.args[0])
        if isinstance(atom, Expect) and all(isinstance(factor, Indicator) for factor in factors):
            why = partial(Average.of(pool.ctx, atom).compared, relation(atom.args[0], "<=", 1))
            pool.add(relation(atom, "<=", 1), why, "since it is a probability")


def small_products(pool: Pool) -> None:
    """A product stays on the side of 1 on which its factors are."""
    for atom in pool.unseen("one", sp.Product):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.evident(body, ">=", 0):
            for sign in (s for s in ("<=", ">=") if average.inner.shows(body, s, 1)):
                why = partial(average.compared, relation(body, sign, 1), sp.Product)
                pool.add(relation(atom, sign, 1), why, "factor by factor")


def _find_sign(ctx: Context, atom: Expr, thorough: bool) -> tuple[Boolean, Reason] | None:
    nested, ctx.work.in_signs = ctx.work.in_signs, True
    try:
        fact = ctx.remember(("sign", atom, thorough), lambda: _sign(ctx, atom, thorough))
    finally:
        ctx.work.in_signs = nested
    return fact if fact is None else ctx.remember(("sign", atom), lambda: fact)


def _sign(ctx: Context, atom: Expr, thorough: bool) -> tuple[Boolean, Reason] | None:
    average = Average.of(ctx, atom)
    body = average.body(atom)
    if any(isinstance(factor, dot) for factor in sp.Mul.make_args(body)):
        return None
    holds = average.inner.shows if thorough else average.inner.evident
    product = isinstance(atom, sp.Product)
    for weak, strict in ((">=", ">"), ("<=", "<"))[: 1 if product else 2]:
        if holds(body, weak, 0):
            sharp = (product or average.is_nonempty()) and average.inner.evident(body, strict, 0)
            sign = strict if sharp else weak
            why = partial(average.compared, relation(body, sign, 0), atom.func)
            return relation(atom, sign, 0), Later(why)
    return None


def extrema(pool: Pool) -> None:
    """An extremum bounds each of its terms, and is one of them."""
    for atom in pool.unseen("extremum", MaxOver, MinOver):
        average = Average.of(pool.ctx, atom)
        bound = relation(average.body(atom), "<=" if isinstance(atom, MaxOver) else ">=", atom)
        pool.add(
            ForAll(bound, (average.index, *average.scope)),
            partial(bounds_terms, atom, pool.ctx.names),
        )
        there = pool.witness(atom)
        fact = relation(atom, "=", normal(pool.ctx, there.rhs))
        pool.add(fact, partial(assume, there), "for some index in the range")


def single_terms(pool: Pool) -> None:
    """A sum of non-negative terms is at least each one, and at least a part of it."""
    for atom in pool.unseen("terms", sp.Sum):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.evident(body, ">=", 0):
            rule = ForAll(relation(body, "<=", atom), (average.index, *average.scope))
            pool.rules[rule] = Later(partial(_one_term, average, rule.args[0]))


def _one_term(average: Average, bound: Boolean) -> Sequent:
    inner, index, (lo, hi), atom = average.inner, average.index, average.scope, bound.rhs
    cuts = [split_range(atom, index - 1, inner.names)]
    cuts.append(split_range(with_limits(atom, index, hi), index, inner.names))
    others = (Average.over(inner, *ends) for ends in ((lo, index - 1), (index + 1, hi)))
    signs = (each.compared(relation(body_at(atom, each.index), ">=", 0)) for each in others)
    theorem = added(inner, bound, *((-1, cut) for cut in cuts), *signs)
    return for_all(average.outer, lo, hi, theorem)


def logarithms(pool: Pool) -> None:
    """A product of positive terms is the exponential of a sum."""
    for atom in pool.unseen("logarithm", sp.Product):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.shows(body, ">", 0):
            total = average.total(body.args[0] if isinstance(body, sp.exp) else sp.log(body))
            if pool.of_kind(sp.Sum):
                why = partial(laws.logarithms, atom, pool.ctx.names)
                pool.add(relation(atom, "=", sp.exp(total)), why, "on taking logarithms")

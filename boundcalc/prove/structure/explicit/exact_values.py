"""Exact values of sums and products: a guess at the partial ones, and an induction."""

import sympy as sp
from sympy import Expr

from ....algebra.reasons import Later, Reason
from ....core.budget import Effort
from ....kernel.rules.indices import constant_terms, split_range
from ....kernel.sequents import Sequent
from ....terms.build import cases, maximum, relation
from ....terms.nodes import free
from ....terms.summands import exponentials, product_form
from ..contexts.atoms import over
from ..contexts.lowest_terms import tidy
from ..contexts.restating import Rewriting, added
from .citing import binomial_sum
from .primitives import differences
from .terms_and_steps import Estimate, Explicit

_LARGEST_FOR_GOSPER = 40


def closed_form(series: Explicit) -> Estimate | None:
    if not series.ctx.ordered(series.lo, series.hi + 1):
        return None
    is_sum = isinstance(series.atom, sp.Sum)
    methods = (_by_differences, binomial_sum, _by_gosper) if is_sum else (_gamma_ratio,)
    found = (method(series) for method in methods)
    return next((form for form in found if form and series.ctx.defined(form.value)), None)


def _exactly(series: Explicit, partial: Expr, words: str, *links: tuple[Expr, Reason]) -> Estimate:
    """From a formula for the partial sums that is sure to be right, and so is checked if used."""
    inner, step = series.step("=", partial, False)

    def link() -> Sequent:
        known = [(multiplier, reason()) for multiplier, reason in links]
        return added(inner, step, *known) if known else inner.established(step)

    reason = Later(lambda: series.by_steps("=", partial, False, link))
    return series.estimate("=", series.at(series.hi, partial), words, reason)


def _next_power(series: Explicit, part: Expr, r: Expr) -> Sequent:
    """That r times the geometric part is the next one."""
    ctx, k, (base, n) = series.average.inner, series.index, part.as_base_exp()
    goal = relation(r * part, "=", series.at(k + 1, part))
    is_count = base == r and ctx.names.is_integer(n) and ctx.ordered(0, n)
    if not is_count or ctx.obvious(relation(r, ">", 0)):
        return ctx.established(goal)
    # The scalar prover would go through the signs of the base. As products, there are no cases.
    short, long = (over(sp.Product, r, k, 1, end) for end in (n, n + 1))
    counts = Rewriting(ctx, {relation(maximum(0, end), "=", end): None for end in (n, n + 1)})
    before, after = (counts.forth(constant_terms(each, ctx.names)) for each in (short, long))
    return added(ctx, goal, after, (-1, split_range(long, n, ctx.names)), (-r, before))


def _telescoped(series: Explicit, antidifference: Expr) -> Expr:
    return series.at(series.index + 1, antidifference) - series.at(series.lo, antidifference)


def _by_differences(series: Explicit) -> Estimate | None:
    """A polynomial times a geometric term."""
    series = series if series.geometric else series.mirrored()
    if not series.geometric or not (table := differences(series.geometric[1], series.index)):
        return None
    (r, _), k = series.geometric, series.index
    part = sp.Mul(*(f for f in sp.Mul.make_args(series.body) if exponentials(f, k)[0]))
    choices = (sp.Mul(*((k - i) / (i + 1) for i in range(n + 1))) for n in range(len(table)))
    level = sp.Add(*(series.at(0, d) * c for d, c in zip(table, choices, strict=True)))
    partial = level = _telescoped(series, series.at(series.lo, part) * level)
    links = []
    if r != 1:
        factor = tidy(sp.Add(*(d * (-r) ** n / (r - 1) ** (n + 1) for n, d in enumerate(table))))
        partial = _telescoped(series, part * factor)
        if series.ctx.shows(r, "!=", 1):
            links = [(series.at(k + 1, factor), Later(lambda: _next_power(series, part, r)))]
        else:
            partial = cases((level, relation(r, "=", 1)), (partial, sp.true))
    return _exactly(series, partial, "by induction on the number of terms", *links)


def _by_gosper(series: Explicit) -> Estimate | None:
    from sympy.concrete.gosper import gosper_term

    term, k, ctx = series.body, series.index, series.ctx
    plain = exponentials(term, k)[1].replace(
        lambda n: n.func in (sp.factorial, sp.binomial, sp.gamma), lambda _: sp.Dummy()
    )
    if ctx.work.budget.effort == Effort.QUICK or sp.count_ops(term) > _LARGEST_FOR_GOSPER:
        return None
    if not plain.is_rational_function(k) or len(free(term)) > 3:
        return None
    if (factor := ctx.work.once(("gosper", term, k), lambda: gosper_term(term, k))) is None:
        return None
    return series.guessed("=", _telescoped(series, tidy(factor * term)), False, "which telescopes")


def _gamma_ratio(series: Explicit) -> Estimate | None:
    ctx, k, lo, factored = series.ctx, series.index, series.lo, tidy(series.body)
    if not series.average.inner.defined(factored):
        return None
    partial = product_form(
        factored, (k, lo, k), lambda x: ctx.shows(x, ">", 0), lambda e: over(sp.Sum, e, k, lo, k)
    )
    return None if partial is None else _exactly(series, partial, "by the recurrence of Γ")

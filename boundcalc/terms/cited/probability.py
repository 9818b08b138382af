"""Standard results about random quantities. Each is in any first course on probability."""

from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..build import build, fresh_symbol, relation, substitute, sum_over
from ..distributions import Normal, known, mean_under, normal_law, probability, sources, uniform
from ..nodes import (
    BINDERS,
    PAST,
    Expect,
    ForAll,
    Independent,
    Indicator,
    MaxOver,
    MinOver,
    dot,
    endless_parts,
    has_space,
    is_entry,
    names_in,
    norm,
    sequence,
    unknowns,
)
from .law_table import Guards, cited_law, expect

_law = partial(cited_law, "cited probability")


def _is_plain_mean(mean: Expr) -> bool:
    return isinstance(mean, Expect) and len(mean.args) == 1


def _need_only(g: Guards, formula: Expr, *allowed: Expr) -> None:
    """That it varies through nothing but these."""
    found = set(sources(formula, g.names.random))
    expect(all(term in allowed and not _binds(limits, term) for term, limits in found))
    g.steady |= names_in(formula) - g.names.random


def _binds(limits: tuple[sp.Tuple, ...], term: Expr) -> bool:
    return any(term.has(limit[0]) for limit in limits)


@_law("by the normal law")
def normal_mean(g: Guards, mean: Expr, x: Expr, centre: Expr, variance: Expr) -> Boolean:
    expect(_is_plain_mean(mean))
    found = mean_under(Normal(x, centre, variance), mean.args[0])
    expect(found)
    assert found
    g.need(normal_law(x, centre, variance), *found[1])
    g.need_steady(found[0], centre, variance, substitute(mean.args[0], {x: sp.Symbol("#x")}))
    return relation(mean, "=", found[0])


@_law("by Cantelli's inequality")
def cantelli(g: Guards, mean: Expr, level: Expr) -> Boolean:
    expect(isinstance(mean, Expect))
    x, *given = mean.args
    g.need((level, ">=", mean))
    g.need_steady(level)
    variance = Expect(x**2, *given) - mean**2
    tail = probability(relation(x, ">=", level), *given)
    return relation(tail * (variance + (level - mean) ** 2), "<=", variance)


@_law("by the union bound")
def union_over_range(g: Guards, mean: Expr) -> Boolean:
    expect(isinstance(mean, Expect) and isinstance(mean.args[0], Indicator))
    event = mean.args[0].args[0]
    expect(isinstance(event, sp.Le | sp.Lt | sp.Ge | sp.Gt) and not endless_parts(mean))
    extremum = event.gts if isinstance(event.gts, MaxOver) else event.lts
    expect(isinstance(extremum, MaxOver if extremum == event.gts else MinOver))
    term, limit = extremum.args
    expect(limit[0].name not in names_in(mean))
    g.need_steady(*limit[1:])
    each = build(event.func, *(term if side == extremum else side for side in event.args))
    return relation(mean, "<=", sum_over(probability(each, *mean.args[1:]), limit))


@_law("since the index is drawn uniformly")
def uniform_mean(g: Guards, mean: Expr, i: Expr, lo: Expr, hi: Expr, *others: Expr) -> Boolean:
    """The `others` are independent of the draw, and hold all else that is random or given."""
    expect(isinstance(mean, Expect) and not mean.args[0].has(Expect) and g.names.is_integer(i))
    expect(set(mean.args[1:]) <= set(others))
    k = fresh_symbol("k", mean, lo, hi, *map(sp.Symbol, g.names.random | g.names.vectors))
    body = substitute(mean.args[0], {i: k})
    _need_only(g, body, *others)
    g.need_surely(*uniform(i, lo, hi))
    g.need(*[Independent(i, *others)] * bool(others))
    g.need_steady(lo, hi)
    return relation(mean, "=", sum_over(Expect(body, *mean.args[1:]), (k, lo, hi)) / (hi - lo + 1))


@_law("since the terms are uncorrelated")
def pythagoras(g: Guards, total: Expr, *given: Expr) -> Boolean:
    expect(isinstance(total, sp.Sum) and not endless_parts(total))
    term, (i, lo, hi) = total.args
    expect(i.name not in names_in(sp.Tuple(lo, hi, *given)))
    j = fresh_symbol("j", total, *given, *map(sp.Symbol, g.names.random | g.names.vectors))
    size, times = (norm, dot) if g.names.is_vector(total) else (sp.Id, sp.Mul)
    crossed = relation(Expect(times(term, substitute(term, {i: j})), *given), "=", 0)
    g.need_surely(ForAll(ForAll(crossed, (j, lo, i - 1)), (i, lo, hi)))
    g.need_steady(lo, hi)
    squares = sum_over(Expect(size(term) ** 2, *given), (i, lo, hi))
    return relation(Expect(size(total) ** 2, *given), "=", squares)


@_law("by induction along its update rule")
def adapted(g: Guards, rule: Boolean, lag: Expr) -> Boolean:
    """x[t] is known at the time t + lag."""
    expect(isinstance(rule, ForAll) and isinstance(rule.args[0], sp.Eq) and not has_space(rule))
    (entry, value), (t, lo, hi) = rule.args[0].args, rule.args[1]
    expect(is_entry(entry) and len(entry.args) == 1 and entry.name in unknowns(value))
    expect((shift := entry.args[0] - t).is_Integer and lag.is_Integer and not lo.is_infinite)
    expect(entry.name in g.names.random)

    def at(time: Expr) -> Boolean:
        return known(entry.func(time), sequence(PAST)(time + lag))

    def inputs(term: Expr) -> list[Expr]:
        if term == entry.func(t + shift - 1) or not names_in(term) & g.names.random:
            return []
        if entry.name not in names_in(term):
            return [term]
        expect(not isinstance(term, (Expect, *BINDERS)) and isinstance(term, Expr))
        expect(getattr(term, "name", "") not in g.names.random)
        return [part for arg in term.args for part in inputs(arg)]

    each = (known(part, sequence(PAST)(t + shift + lag)) for part in inputs(value))
    g.need_surely(rule, at(lo + shift - 1), *(ForAll(part, rule.args[1]) for part in each))
    g.need_steady(lo, hi)
    return ForAll(at(t), (t, lo + shift - 1, hi + shift))


def factors_of(product: Expr) -> tuple[Expr, sp.Tuple]:
    """Of a product over a range, or of the exponential of a multiple of a sum."""
    if isinstance(product, sp.Product):
        return product.args[0], product.args[1]
    expect(isinstance(product, sp.exp))
    totals, scales = sp.sift(sp.Mul.make_args(product.args[0]), lambda f: f.func is sp.Sum, True)
    expect(len(totals) == 1 and totals[0].args[1][0].name not in names_in(sp.Mul(*scales)))
    return build(sp.exp, sp.Mul(*scales, totals[0].args[0])), totals[0].args[1]


@_law("since the factors are independent")
def independent_factors(g: Guards, mean: Expr, name: Expr) -> Boolean:
    expect(_is_plain_mean(mean) and name.is_Symbol and not endless_parts(mean))
    factor, limit = factors_of(mean.args[0])
    [entry, *_] = *(term for term, _ in sources(factor, g.names.random)), None
    expect(is_entry(entry) and entry.name == name.name and len(entry.args) == 1)
    expect((entry.args[0] - limit[0]).is_Integer)
    _need_only(g, factor, entry)
    g.need(Independent(name))
    g.need_steady(*limit[1:])
    return relation(mean, "=", build(sp.Product, Expect(factor), limit))


@_law("on taking one conditional expectation after another")
def peeled_factors(g: Guards, mean: Expr, bounds: Expr, lag: Expr) -> Boolean:
    """Each factor is known one step after the time at which its mean is bounded."""
    expect(_is_plain_mean(mean) and isinstance(bounds, sp.Product) and lag.is_Integer)
    factor, limit = factors_of(mean.args[0])
    expect(bounds.args[1] == limit and not endless_parts(mean))
    now, later = (sequence(PAST)(limit[0] + lag + n) for n in (0, 1))
    each = (relation(factor, ">=", 0), relation(Expect(factor, now), "<=", bounds.args[0]))
    g.need_surely(*(ForAll(part, limit) for part in (*each, known(factor, later))))
    g.need_steady(bounds)
    return relation(mean, "<=", bounds)


@_law("by Jensen's inequality, since a maximum is at most a sum")
def maximal(g: Guards, mean: Expr, rate: Expr) -> Boolean:
    expect(_is_plain_mean(mean) and isinstance(mean.args[0], MaxOver))
    term, limit = mean.args[0].args
    expect(limit[0].name not in names_in(rate) and not endless_parts(mean))
    g.need_steady(rate, *limit[1:])
    total = sum_over(Expect(build(sp.exp, rate * term)), limit)
    return relation(build(sp.exp, rate * mean), "<=", total)

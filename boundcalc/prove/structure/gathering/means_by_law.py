"""The value of a mean, or a bound on it, from a distribution or from independence."""

from functools import partial

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.sequents import Sequent
from ....terms.build import build, relation, substitute
from ....terms.cited.law_table import DoesNotApply
from ....terms.cited.probability import factors_of
from ....terms.distributions import as_normal, sources, uniform
from ....terms.nodes import (
    PAST,
    Expect,
    ForAll,
    Independent,
    MaxOver,
    has_space,
    norm,
    sequence,
)
from ...matching import instance_at, opened
from ..contexts.atoms import (
    atoms,
    collect,
    limits,
    over,
    unique,
)
from ..contexts.context import DIRECT
from ..contexts.lowest_terms import tidy
from ..contexts.measurability import said_of
from ..contexts.normal_form import normal
from ..contexts.restating import restated
from .averaged_bounds import averaged
from .citing_laws import cite
from .exponential_moments import generating_functions
from .gathered_facts import Pool
from .instances import instantiate
from .laws import is_met, laws_of
from .summation import at_each_index, take_expectations
from .sums_and_means import Average, Gathered, gather
from .tails import by_tails


def by_distribution(pool: Pool, mean: Expr) -> None:
    ctx, (body, *given) = pool.ctx, mean.args
    drawn = unique(source.term for source in sources(body, ctx.names.random))
    for term in drawn:
        for law, _ in said_of(ctx, term, ForAll):
            _by_law(pool, mean, term, law)
        _on_two_values(pool, mean, term)
    base = body.as_base_exp()[0]
    base = base.args[0] if isinstance(base, norm) else base
    if not given:
        by_tails(pool, mean)
    if isinstance(body, sp.Abs | norm) and body.has(sp.Sum):
        # Its square may be known, by the terms being uncorrelated.
        size = body if isinstance(body, norm) else body.args[0]
        pool.mention(square := normal(ctx, Expect(size**2, *given)))
        if isinstance(square, Expect) and pool.first("distribution", square):
            by_distribution(pool, square)
    if body.is_Pow and body.exp == 2 and base.has(sp.Sum):
        found = gather(ctx.surely, base, sp.Sum)
        if found and not ctx.is_random(sp.Tuple(*found.average.scope)):
            _of_square(pool, mean, base, found)
    elif isinstance(body, MaxOver):
        _of_maximum(pool, mean)
    elif body.has(sp.Sum, sp.Product) and isinstance(body, sp.exp | sp.Product) and not given:
        _of_product(pool, mean, drawn)


def _by_law(pool: Pool, mean: Expr, term: Expr, law: Boolean) -> None:
    if found := as_normal(law):
        cite(pool, "normal_mean", mean, *found)
    elif not has_space(law) and uniform(term, *limits(law))[0] == law:
        statements = (each.args for each, _ in said_of(pool.ctx, term, Independent))
        for others in ((), *(terms[1:] for terms in statements if terms[0] == term)):
            if cite(pool, "uniform_mean", mean, term, *limits(law), *others):
                break


def _on_two_values(pool: Pool, mean: Expr, term: Expr) -> None:
    """A function of a quantity that has two values is linear in it."""
    body, average = mean.args[0], Average.of(pool.ctx, mean)
    for fact, _ in said_of(pool.ctx, term, sp.Or) if body != term else ():
        values = [option.rhs for option in fact.args if option.is_Equality and option.lhs == term]
        if len(values) == len(fact.args) == 2 and not average.varies(sp.Tuple(*values)):
            constants = {each: each for each in body.atoms(Expect)}
            low, high = (substitute(body, constants | {term: value}) for value in values)
            line = low + (high - low) * (term - values[0]) / (values[1] - values[0])
            if collect(line, average.varies).keys() != {body} and not line.has(sp.nan, sp.zoo):
                averaged(pool, average, relation(body, "=", line), "since it has two values")


def _of_square(pool: Pool, mean: Expr, base: Expr, found: Gathered) -> None:
    """A sum whose terms are uncorrelated, perhaps once a constant is shared among them."""
    average, size = found.average, norm if pool.ctx.names.is_vector(base) else sp.Id
    share = tidy(found.rest / average.total(1)) if found.rest != 0 else sp.S.Zero
    total = average.written(found.body + share)
    if pool.ctx.defined(total) and cite(pool, "pythagoras", total, *mean.args[1:]):
        same = relation(mean.args[0], "=", size(total) ** 2)
        if share != 0:
            averaged(pool, Average.of(pool.ctx, mean), same, "on sharing the constant")
        _of_each_term(pool, average, Expect(size(found.body + share) ** 2, *mean.args[1:]))


def _of_each_term(pool: Pool, average: Average, term: Expr) -> None:
    """What holds surely of a sum's terms, as a rule about their means."""
    each = Pool(average.inner, sp.true)
    each.mention(normal(average.inner, term))
    means = each.of_kind(Expect)
    take_expectations(each)
    for fact, why in each.facts.items():
        if any(mean in fact.args for mean in means) and len(atoms(fact)) == 1:
            _for_each_index(pool, average, fact, why)


def _of_maximum(pool: Pool, mean: Expr) -> None:
    """At the λ that is best for n terms with the bound exp(λ²v/2)."""
    average = Average.over(pool.ctx, *limits(mean.args[0]))
    term = average.body(mean.args[0])
    sides = (1, -1) if isinstance(term, sp.Abs) else (1,)
    for law, rate, exponent, _, rest in generating_functions(average.inner, term):
        best = sp.sqrt(sp.log(len(sides) * average.total(1)) / tidy(exponent / rate**2))
        if not (best.has(rate) or average.varies(best)) and cite(pool, "maximal", mean, best):
            for side in sides:
                _add_rule(pool, average, law, {**rest, rate: side * best})
            if sides[1:]:
                _by_both_sides(pool, average, best, term)
    # A hypothesis may be about one λ only.
    for rule in pool.ctx.rules:
        for body in (each.args[0] for each in atoms(rule.args[0]) if isinstance(each, Expect)):
            if isinstance(body, sp.exp):
                given = tidy(substitute(body.args[0], {rule.args[1][0]: average.index}) / term)
                if not (average.varies(given) or pool.ctx.is_random(given)):
                    cite(pool, "maximal", mean, given)


def _by_both_sides(pool: Pool, average: Average, rate: Expr, size: Expr) -> None:
    """exp(λ|X|) is at most exp(λX) + exp(−λX)."""
    each, growth = Pool(average.inner, sp.true), build(sp.exp, rate * size)
    both = sp.Add(*(build(sp.exp, side * rate * size.args[0]) for side in (1, -1)))
    averaged(each, Average.of(average.inner, Expect(growth)), relation(growth, "<=", both), "")
    for fact, why in each.facts.items():
        _for_each_index(pool, average, fact, why)


def _for_each_index(pool: Pool, average: Average, fact: Boolean, why: Reason) -> None:
    rule = normal(pool.ctx, ForAll(fact, (average.index, *average.scope)))
    pool.add(rule, partial(at_each_index, average, why))


def _add_rule(pool: Pool, average: Average, law: Boolean, values: dict[Symbol, Expr]) -> None:
    inner, ordered = average.inner, [values[x] for x in opened(law).sorts]
    found = instance_at(law, ordered, laws_of(inner)[law], inner.names, partial(is_met, inner))
    if found and not isinstance(found.fact, sp.Implies):
        rule = normal(pool.ctx, ForAll(found.fact, (average.index, *average.scope)))
        pool.add(rule, lambda: average.for_each(found.explained()))


def _of_product(pool: Pool, mean: Expr, drawn: tuple[Expr, ...]) -> None:
    """By independence, or else by a bound on each factor's mean given the past."""
    try:
        factor, limit = factors_of(mean.args[0])
    except DoesNotApply:
        return
    average = Average.over(pool.ctx, *limit[1:])
    each = Pool(average.inner, sp.true)
    factor = normal(average.inner, substitute(factor, {limit[0]: average.index}))
    names = (Symbol(term.name) for term in drawn)
    independent = any(cite(pool, "independent_factors", mean, name) for name in names)
    for lag in (None,) if independent else (0, -1):
        pasts = [] if lag is None else [sequence(PAST)(average.index + lag)]
        each.mention(own := normal(average.inner, Expect(factor, *pasts)))
        instantiate(each)
        if isinstance(own, Expect):
            by_distribution(each, own)
        for bound in (b for fact in list(each.facts) if (b := _bound_on(fact, own)) is not None):
            bounds = over(sp.Product, substitute(bound, {average.index: limit[0]}), *limit)
            if lag is not None:
                cite(pool, "peeled_factors", mean, bounds, sp.S(lag))
            elif proof := average.inner.prove(step := relation(own, "<=", bound), DIRECT):
                total = over(sp.Product, own, average.index, *average.scope)
                why = partial(_compared, average, proof, step)
                pool.add(normal(pool.ctx, relation(total, "<=", bounds)), why, "factor by factor")


def _bound_on(fact: Boolean, mean: Expr) -> Expr | None:
    if isinstance(fact, sp.Eq | sp.Le) and fact.lhs == mean:
        return fact.rhs
    return fact.lhs if isinstance(fact, sp.Ge) and fact.rhs == mean else None


def _compared(average: Average, proof: Reason, step: Boolean) -> Sequent:
    return average.compared(restated(average.inner, proof(), step), sp.Product)

"""Facts about probabilities and means: inequalities at each outcome, averaged.

If X ≥ 0, then s·1{X ≥ s} ≤ X at each outcome, and the mean of that is Markov's inequality. Any
other function of X whose mean occurs is tried in the place of X, which gives those of Chebyshev and
Chernoff. A parabola gives Cantelli's, and a sum of indicators the union bound.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.sequents import Sequent
from ....terms.build import absolute, build, relation, substitute
from ....terms.cited.law_table import DoesNotApply
from ....terms.cited.probability import factors_of
from ....terms.distributions import as_normal, sources, uniform
from ....terms.logic import negation
from ....terms.nodes import (
    PAST,
    Expect,
    ForAll,
    Independent,
    Indicator,
    MaxOver,
    MinOver,
    has_space,
    names_in,
    norm,
    sequence,
)
from ....terms.summands import slope_of
from ...matching import instance_at, opened
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    collect,
    conjuncts,
    gap,
    limits,
    nested_atoms,
    over,
    unique,
)
from ..contexts.context import DIRECT, Context
from ..contexts.lowest_terms import tidy
from ..contexts.measurability import said_of
from ..contexts.normal_form import normal
from ..contexts.restating import restated
from .atom_facts import ends_of
from .averaged_bounds import averaged
from .citing_laws import cite
from .gathered_facts import Pool
from .instances import instantiate
from .laws import is_met, laws_of
from .summation import at_each_index, take_expectations
from .sums_and_means import Average, Gathered, gather
from .tails import by_tails

_MOST_EVENTS = 6
_MOST_MEANS = 6


def states_distributions(ctx: Context) -> bool:
    def compute() -> bool:
        parts = (h.args[0] if isinstance(h, ForAll) else h for h in ctx.given)
        random = (h for h in parts if names_in(h) & ctx.names.random)
        return any(isinstance(h, sp.Or | ForAll) or h.has(sp.exp, Indicator) for h in random)

    return ctx.work.once("distributions", compute)


def add_probabilities(pool: Pool) -> None:
    if pool.ctx.work.in_average:
        return
    for mean in [term for term in pool.terms if isinstance(term, Expect)]:
        if pool.first("distribution", mean) and pool.ctx.defined(mean):
            _by_distribution(pool, mean)
    for mean in pool.unseen(f"event {len(pool.facts)}", Expect):
        if isinstance(mean.args[0], Indicator) and len(_probabilities(pool)) <= _MOST_EVENTS:
            _of_event(pool, Average.of(pool.ctx, mean), mean.args[0].args[0])
    for first, second in permutations(_probabilities(pool)[:_MOST_EVENTS], 2):
        related = names_in(first) & names_in(second) & pool.ctx.names.random
        if related and first.args[1:] == second.args[1:] and pool.first("events", first, second):
            a, b, average = first.args[0], second.args[0], Average.of(pool.ctx, first)
            for each in (relation(a, "<=", b), relation(a + b, "<=", 1), relation(a + b, ">=", 1)):
                averaged(pool, average, each, "on comparing the events")
    _by_covers(pool)


def _by_covers(pool: Pool) -> None:
    """An event of the goal may need one of several others to happen, or follow from all of them."""
    every = _probabilities(pool)[:_MOST_EVENTS]
    for mean in (mean for mean in every if mean in atoms(pool.goal)):
        average, happens = Average.of(pool.ctx, mean), mean.args[0]
        others = [m.args[0] for m in every if m != mean and m.args[1:] == mean.args[1:]]
        if len(others) > 1 and pool.first("cover", mean, *others):
            total = sp.Add(*others)
            bounds = (
                relation(happens, "<=", total),
                relation(happens, ">=", total - len(others) + 1),
            )
            any(averaged(pool, average, bound, "by the union bound") for bound in bounds)


def _probabilities(pool: Pool) -> list[Expr]:
    return [mean for mean in pool.of_kind(Expect) if isinstance(mean.args[0], Indicator)]


def _of_event(pool: Pool, average: Average, event: Boolean) -> None:
    happens = Indicator(event)
    for each in (event, negation(event)) if event.has(MaxOver, MinOver) else ():
        if cite(pool, "union_over_range", average.written(Indicator(each))):
            whole = relation(Indicator(negation(event)) + happens, "=", 1)
            averaged(pool, average, whole, "")
            return
    if (parts := _covering(average, event)) is not None:
        averaged(pool, average, relation(happens, "<=", parts), "by the union bound")
    if (largest := _by_largest_term(pool, average, event)) is not None:
        averaged(pool, average, relation(happens, "<=", largest), "by the largest term")
    if isinstance(event, sp.And):
        least = sp.Add(*map(Indicator, event.args)) - len(event.args) + 1
        averaged(pool, average, relation(happens, ">=", least), "by the union bound")
    for side, tail in ((happens, event), (1 - happens, negation(event))):
        if isinstance(tail, INEQUALITIES):
            _tail_bounds(pool, average, side, tail)


def _by_largest_term(pool: Pool, average: Average, event: Boolean) -> Expr | None:
    """That some term is as large as their mean, where the probabilities of the terms are summed."""
    if not isinstance(event, INEQUALITIES) or average.varies(event.lts):
        return None
    scale, total = event.gts.as_independent(sp.Sum, as_Add=False)
    summed = (s for s in pool.of_kind(sp.Sum) if s.has(Indicator))
    if not isinstance(total, sp.Sum) or limits(total) not in map(limits, summed):
        return None
    count = Average.of(pool.ctx, total).total(1)
    level = tidy(event.lts / scale / count)
    return _exceeds(
        build(event.func, *(level if s == event.lts else s for s in event.args)),
        build(MaxOver, *total.args),
    )


def _covering(average: Average, event: Boolean) -> Expr | None:
    """The number of some events that happen, one of which must if this one does."""
    if isinstance(event, sp.Or):
        return sp.Add(*map(Indicator, event.args))
    if not isinstance(event, INEQUALITIES) or average.varies(event.lts):
        return None
    large, exceeds = event.gts, partial(_exceeds, event)
    if isinstance(large, sp.Abs) and (laws_of(average.outer) or _has_other_events(average.outer)):
        return exceeds(large.args[0]) + exceeds(-large.args[0])
    return sp.Add(*map(exceeds, large.args)) if isinstance(large, sp.Max) else None


def _has_other_events(ctx: Context) -> bool:
    return len(sp.Tuple(*ctx.work.written).atoms(Indicator)) > 1


def _exceeds(event: Boolean, term: Expr) -> Expr:
    return Indicator(relation(term, ">" if isinstance(event, sp.Lt | sp.Gt) else ">=", event.lts))


def _tail_bounds(pool: Pool, average: Average, happens: Expr, event: Boolean) -> None:
    """The event is that `core` is at least `level`."""
    terms = collect(gap(event), average.varies)
    level = -terms.pop(sp.S.One, sp.S.Zero)
    core = sp.Add(*(c * term for term, c in terms.items()))
    _chernoff(pool, average, core, level)
    _chernoff_for_sum(pool, average, terms, level)
    scope = average.scope
    means = [mean for mean in pool.of_kind(Expect) if mean.args[1:] == scope]
    for body in [mean.args[0] for mean in means if not mean.has(Indicator)][:_MOST_MEANS]:
        for least in _at_level(average, body, terms, level):
            if averaged(
                pool, average, relation(least * happens, "<=", body), "by Markov's inequality"
            ):
                break
    if average.written(core) in means and (ends := ends_of(average, core)):
        most = relation(core, "<=", level + (ends[1] - level) * happens)
        averaged(pool, average, most, "by the bound, on the event and off it")
    squares = any(mean.args[0].is_Pow and mean.args[0].exp == 2 for mean in means)
    if squares and not core.has(norm, sp.Abs) and average.varies(core):
        mean = average.written(core)
        if pool.ctx.shows(normal(pool.ctx, level - mean), ">=", 0):
            cite(pool, "cantelli", mean, level)
            same = relation(happens, "<=", Indicator(relation(core, ">=", level)))
            averaged(pool, average, same, "on comparing the events")


def _at_level(average: Average, body: Expr, terms: dict[Expr, Expr], level: Expr) -> Iterator[Expr]:
    """The values that a function of the core has where the event begins."""
    [(term, scale), *others] = terms.items() or [(body, sp.S.One)]
    edge = (level - sp.Add(*(c * other for other, c in others))) / scale
    options = [{term: edge}]
    if term.is_Pow and term.exp == 2:
        options.append({term.base: sp.sqrt(edge)})
    if isinstance(term, sp.Abs):
        options.append({term.args[0]: edge})
        options.append({-term.args[0]: edge})
    values = {f.lhs: f.rhs for f in average.outer.facts if isinstance(f, sp.Eq)}
    constants = {mean: mean for mean in body.atoms(Expect)}
    bodies = (body, substitute(body, {mean: values.get(mean, mean) for mean in constants}))
    for value in unique(substitute(b, constants | option) for b in bodies for option in options):
        if not average.varies(value):
            yield value


def _chernoff(pool: Pool, average: Average, core: Expr, level: Expr) -> None:
    """The instances of a bound on E exp(λX), for all λ, that bound the tail best."""
    for law, rate, exponent, quantity, rest in _generating_functions(pool.ctx, core):
        terms = collect(core, average.varies)
        own = collect(quantity, average.varies)
        [(term, c), *_] = ((m, c) for m, c in own.items() if m != 1)
        if (scale := terms.get(term)) is None:
            continue
        best = _best_rate(exponent, rate, level * c / scale + own.get(sp.S.One, 0))
        for value in (*[best] * (best is not None), *_largest_rates(law, rate)):
            _add_instance(pool, law, {**rest, rate: value})


def _best_rate(exponent: Expr, rate: Symbol, level: Expr) -> Expr | None:
    """For ψ(λ) = λ²q(λ), the λ with 2λq(λ) = s is best if q is constant, and usual if not."""
    slope = substitute(exponent.diff(rate), {rate: 0})
    condition = sp.numer(sp.together(tidy(2 * (exponent - slope * rate) / rate - level + slope)))
    steep = slope_of(sp.expand(condition), rate)
    return None if steep is None else tidy(-substitute(condition, {rate: 0}) / steep)


def _largest_rates(law: Boolean, rate: Symbol) -> list[Expr]:
    """Far out in a tail, the best λ is at the end of those that the hypothesis allows."""
    guards = (part for guard in opened(law).guards for part in conjuncts(guard))
    sizes = (rate, absolute(rate))
    return [g.gts for g in guards if isinstance(g, sp.Le | sp.Ge) and g.lts in sizes]


def _chernoff_for_sum(pool: Pool, average: Average, terms: dict[Expr, Expr], level: Expr) -> None:
    """Bring in E exp(λΣX), at the λ that is best if the terms' exponents add up."""
    [(total, scale), *others] = terms.items() or [(sp.S.Zero, sp.S.One)]
    if others or average.scope or not isinstance(total, sp.Sum):
        return
    each = Average.of(pool.ctx, total)
    body = each.body(total)
    for _, rate, exponent, quantity, _ in _generating_functions(each.inner, body):
        if each.inner.is_random(weight := tidy(scale * body / quantity)):
            continue
        summed = each.total(sp.expand_mul(substitute(exponent, {rate: rate * weight})))
        named = {atom: sp.Dummy() for atom in atoms(summed)}
        best = _best_rate(substitute(summed, named), rate, level)
        if best is not None and not any(atom.has(rate) for atom in named):
            best = substitute(best, {name: atom for atom, name in named.items()})
            mean = normal(pool.ctx, Expect(build(sp.exp, best * scale * total)))
            if pool.ctx.defined(mean) and pool.first("distribution", mean):
                pool.mention(mean)
                _by_distribution(pool, mean)


def _generating_functions(
    ctx: Context, term: Expr
) -> Iterator[tuple[Boolean, Symbol, Expr, Expr, dict[Symbol, Expr]]]:
    """Each hypothesis E exp(λX) ≤ exp(ψ): its λ, ψ and X, and its indices at the term's entries."""
    for law in laws_of(ctx):
        sorts, body, _ = opened(law)
        if not isinstance(body, sp.Le | sp.Ge | sp.Eq):
            continue
        mean, bound = body.args[::-1] if isinstance(body, sp.Ge) else body.args
        if not (isinstance(mean, Expect) and mean.args[0].func is bound.func is sp.exp):
            continue
        pairs = ((a, b) for a in nested_atoms(mean) for b in nested_atoms(term) if a.func == b.func)
        rest = {x: y for a, b in pairs for x, y in zip(a.args, b.args, strict=False) if x in sorts}
        if len(rates := [x for x in sorts if x not in rest]) == 1:
            exponents = (substitute(each.args[0], rest) for each in (bound, mean.args[0]))
            exponent, inside = exponents
            if (quantity := slope_of(inside, rates[0])) is not None and ctx.is_random(quantity):
                yield law, rates[0], exponent, quantity, rest


def _add_instance(pool: Pool, law: Boolean, values: dict[Symbol, Expr]) -> None:
    ctx, ordered = pool.ctx, [values[x] for x in opened(law).sorts]
    if ctx.defined(sp.Tuple(*ordered)):
        found = instance_at(law, ordered, laws_of(ctx)[law], ctx.names, partial(is_met, ctx))
        if found and not isinstance(found.fact, sp.Implies):
            pool.add(normal(ctx, found.fact), found.explained)


def _by_distribution(pool: Pool, mean: Expr) -> None:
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
            _by_distribution(pool, square)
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
            rule = normal(pool.ctx, ForAll(fact, (average.index, *average.scope)))
            pool.add(rule, partial(at_each_index, average, why))


def _of_maximum(pool: Pool, mean: Expr) -> None:
    """At the λ that is best for n terms with the bound exp(λ²v/2)."""
    average = Average.over(pool.ctx, *limits(mean.args[0]))
    term = average.body(mean.args[0])
    for law, rate, exponent, _, rest in _generating_functions(average.inner, term):
        best = sp.sqrt(sp.log(average.total(1)) / tidy(exponent / rate**2))
        if not (best.has(rate) or average.varies(best)) and cite(pool, "maximal", mean, best):
            _add_rule(pool, average, law, {**rest, rate: best})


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
            _by_distribution(each, own)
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

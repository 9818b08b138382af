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

from ....terms.build import build, minimum, relation, substitute
from ....terms.distributions import as_normal, sources
from ....terms.logic import negation
from ....terms.nodes import (
    Expect,
    ForAll,
    Indicator,
    MaxOver,
    MinOver,
    names_in,
    norm,
)
from ...matching import instance_at, opened
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    collect,
    gap,
    limits,
    unique,
)
from ..contexts.context import DIRECT, Context
from ..contexts.lowest_terms import tidy
from ..contexts.measurability import said_of
from ..contexts.normal_form import normal
from .averaged_bounds import averaged
from .citing_laws import cite, law_at
from .exponential_moments import best_rate, generating_functions, largest_rates
from .families import ends_of
from .gathered_facts import Pool
from .laws import is_met, laws_of
from .means_by_law import by_distribution
from .sums_and_means import Average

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
            by_distribution(pool, mean)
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
        if len(others) > 1 and pool.first("cover", mean, frozenset(others)):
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
        if cite(pool, "union_over_range", some := average.written(Indicator(each))):
            whole = relation(Indicator(negation(event)) + happens, "=", 1)
            averaged(pool, average, whole, "")
            _with_union_bound(pool, some, average.written(Indicator(negation(each))))
            return
    if (parts := _covering(average, event)) is not None:
        averaged(pool, average, relation(happens, "<=", parts), "by the union bound")
        # There is no more to learn by comparing these.
        family = [normal(pool.ctx, average.written(e)) for e in (happens, *parts.atoms(Indicator))]
        for pair in permutations(family, 2):
            pool.first("events", *pair)
        pool.first("cover", family[0], frozenset(each.args[0] for each in family[1:]))
    if (largest := _by_largest_term(pool, average, event)) is not None:
        averaged(pool, average, relation(happens, "<=", largest), "by the largest term")
    if isinstance(event, sp.And):
        least = sp.Add(*map(Indicator, event.args)) - len(event.args) + 1
        averaged(pool, average, relation(happens, ">=", least), "by the union bound")
    for side, tail in ((happens, event), (1 - happens, negation(event))):
        if isinstance(tail, INEQUALITIES):
            _tail_bounds(pool, average, side, tail)


def _with_union_bound(pool: Pool, some: Expr, none: Expr) -> None:
    """The goal with the sum in place of the probability, since a sum is bounded term by term."""
    ctx, bound = pool.ctx, law_at(pool.ctx, "union_over_range", some)
    if bound is not None and pool.first("union in goal", some):
        values = {normal(ctx, some): bound.rhs, normal(ctx, none): 1 - bound.rhs}
        goal = normal(ctx, substitute(pool.goal, values))
        if not goal.has(MaxOver, MinOver) and (proof := ctx.prove(goal, DIRECT)):
            pool.add(goal, proof)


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
    scales, parts = sp.sift(sp.Mul.make_args(event.gts), lambda f: not average.varies(f), True)
    scale, large = sp.Mul(*scales), sp.Mul(*parts)

    def exceeds(term: Expr) -> Expr:
        return _exceeds(event, scale * term)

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
    if _chernoff_for_sum(pool, average, happens, terms, level):
        return
    if isinstance(core, sp.Sum) and core.has(Indicator):
        averaged(pool, average, relation(level * happens, "<=", core), "by Markov's inequality")
    if isinstance(core, sp.Abs) and not pool.goal.has(sp.exp, sp.log) and _is_normal(pool, core):
        pool.mention(moment := normal(pool.ctx, average.written(core.args[0] ** 2)))
        if isinstance(moment, Expect):
            by_distribution(pool, moment)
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


def _is_normal(pool: Pool, quantity: Expr) -> bool:
    drawn = (source.term for source in sources(quantity, pool.ctx.names.random))
    return any(as_normal(law) for term in drawn for law, _ in said_of(pool.ctx, term, ForAll))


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
    for law, rate, exponent, quantity, rest in generating_functions(pool.ctx, core):
        terms = collect(core, average.varies)
        own = collect(quantity, average.varies)
        [(term, c), *_] = ((m, c) for m, c in own.items() if m != 1)
        if (scale := terms.get(term)) is None:
            continue
        best = best_rate(exponent, rate, level * c / scale + own.get(sp.S.One, 0))
        ends = largest_rates(law, rate)
        if best is not None and not _add_instance(pool, law, {**rest, rate: best}):
            # Which of the two is best turns on the level.
            ends += [minimum(best, end) for end in ends if pool.goal.has(sp.Max, sp.Min)]
        for end in ends:
            _add_instance(pool, law, {**rest, rate: end})


def _chernoff_for_sum(
    pool: Pool, average: Average, happens: Expr, terms: dict[Expr, Expr], level: Expr
) -> bool:
    """Through E exp(λΣX), at the λ that is best if the terms' exponents add up."""
    [(total, scale), *others] = terms.items() or [(sp.S.Zero, sp.S.One)]
    if others or average.scope or not isinstance(total, sp.Sum):
        return False
    each = Average.of(pool.ctx, total)
    body = each.body(total)
    for _, rate, exponent, quantity, _ in generating_functions(each.inner, body):
        if each.inner.is_random(weight := tidy(scale * body / quantity)):
            continue
        summed = each.total(sp.expand_mul(substitute(exponent, {rate: rate * weight})))
        named = {atom: sp.Dummy() for atom in atoms(summed)}
        best = best_rate(substitute(summed, named), rate, level)
        if best is not None and not any(atom.has(rate) for atom in named):
            best = substitute(best, {name: atom for atom, name in named.items()})
            mean = normal(pool.ctx, Expect(build(sp.exp, best * scale * total)))
            if isinstance(mean, Expect) and pool.ctx.defined(mean):
                # Of an event and its opposite, only the tail has a positive λ.
                markov = relation(build(sp.exp, best * level) * happens, "<=", mean.args[0])
                if pool.ctx.shows(best, "<=", 0):
                    return True
                if averaged(pool, average, markov, "by Markov's inequality"):
                    by_distribution(pool, mean)
                    return True
    return False


def _add_instance(pool: Pool, law: Boolean, values: dict[Symbol, Expr]) -> bool:
    ctx, ordered = pool.ctx, [values[x] for x in opened(law).sorts]
    if ctx.defined(sp.Tuple(*ordered)):
        found = instance_at(law, ordered, laws_of(ctx)[law], ctx.names, partial(is_met, ctx))
        if found and not isinstance(found.fact, sp.Implies):
            pool.add(normal(ctx, found.fact), found.explained)
            return True
    return False

"""Hypotheses summed over a range, and hypotheses in expectation."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

import sympy as sp
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import CONCLUSION, Reason
from ....kernel.sequents import Sequent
from ....terms.build import build, relation
from ....terms.nodes import Expect, ForAll, MaxOver, MinOver, dot, norm, unknowns
from ...matching import instance_at, matches, opened
from ..contexts.atoms import (
    COMPARISONS,
    INEQUALITIES,
    RANGED,
    atoms,
    collect,
    combine,
    conjuncts,
    gap,
    has_atoms,
    is_strict,
    like,
    limits,
    nested_atoms,
    unique,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import by_rewriting, instance, normal
from ..contexts.restating import Rewriting, added, equation, restated
from ..contexts.to_scalar import derived
from ..contexts.tower_rule import may_tower, towered
from .averaged_bounds import known_factors
from .gathered_facts import Pool
from .gram import expand_products, to_zero, vanishing
from .instances import Reach, consequences, instantiate, is_recurrence, recall, slots, triggers
from .laws import Derived, is_met, laws_of
from .subranges import overlap, same_terms
from .sums_and_means import Average, telescoped

_MOST_MULTIPLIERS = 4


def multipliers(average: Average, difference: Expr, targets: list[Expr]) -> Iterator[Expr]:
    """The weights, of either sign, that turn a term of the difference into one of the targets."""
    terms = collect(difference, average.is_unknown)
    ratios = (
        tidy(target / (monomial * coefficient))
        for target in targets
        for monomial, coefficient in terms.items()
        if (set(atoms(monomial)) & set(atoms(target))) - set(atoms(target / monomial))
    )
    yield from (ratio for ratio in unique(ratios) if average.inner.defined(ratio))


def applicable(average: Average, rule: ForAll) -> Iterator[Basic]:
    """The comparisons that the rule gives at every index of a range."""
    ctx, (lo, hi), (start, end) = average.outer, limits(rule), average.scope
    if ctx.ordered(lo, start) and ctx.ordered(end, hi):
        for part in conjuncts(average.body(rule)):
            if isinstance(part, COMPARISONS):
                yield part
            if isinstance(part, INEQUALITIES) and isinstance(part.lts, sp.Abs):
                yield from (like(part, part.gts - side * part.lts.args[0]) for side in (1, -1))
            if isinstance(part, INEQUALITIES) and _has_square_of(ctx, part.lts):
                yield relation(part.lts**2, "<=", part.gts**2)


def _has_square_of(ctx: Context, size: Expr) -> bool:
    """Whether it is a norm, and the claim holds the square of one with the same unknowns."""
    written = sp.Tuple(*ctx.work.written)
    squares = (p.base for p in ctx.work.once("powers", lambda: written.atoms(sp.Pow)) if p.exp == 2)
    return isinstance(size, norm) and any(
        isinstance(base, norm) and unknowns(base) == unknowns(size) for base in squares
    )


def rules_from_laws(pool: Pool) -> None:
    """What the hypotheses for all vectors say of each term of a sum, beside the points outside."""
    for atom in pool.of_kind(sp.Sum) if laws_of(pool.ctx) else ():
        average = Average.of(pool.ctx, atom)
        alike = (other for other in pool.of_kind(sp.Sum) if limits(other) == average.scope)
        inner = [term for other in alike for term in nested_atoms(average.body(other))]
        if pool.first("laws", average.scope):
            terms = [*inner, *pool.terms]
            for fact, why in (
                *consequences(average.inner, terms),
                *_at_terms(average.inner, terms),
            ):
                if average.varies(fact):
                    rule = normal(pool.ctx, ForAll(fact, (average.index, *average.scope)))
                    pool.add(rule, partial(at_each_index, average, why))


def _at_terms(ctx: Context, terms: list[Expr]) -> Iterator[Derived]:
    """The laws in one variable, where they bring in no new value."""
    for law, reason in laws_of(ctx).items():
        found = matches(law, terms, ctx.names) if len(opened(law).sorts) == 1 else ()
        for values in (m.values for m in found if not m.new and ctx.defined(sp.Tuple(*m.values))):
            each = instance_at(law, values, reason, ctx.names, partial(is_met, ctx))
            if each and isinstance(each.fact, INEQUALITIES) and not each.fact.has(Expect):
                yield each.fact, each.explained


def at_each_index(average: Average, reason: Reason) -> Sequent:
    return average.for_each(reason())


def sum_rules(pool: Pool) -> None:
    """Sum each quantified hypothesis over the ranges that occur, with weights to match."""
    for rule in pool.ctx.rules:
        related = [t for t in pool.terms if isinstance(t, RANGED) and unknowns(t) & unknowns(rule)]
        spans = unique(overlap(pool.ctx, limits(rule), limits(term)) for term in related)
        if not related and is_recurrence(rule) and _reaches_both_ends(pool, rule):
            spans = unique((limits(rule), *_between_entries(pool, rule)))
        for span in filter(None, spans):
            average = Average.over(pool.ctx, *span)
            sums = [term for term in related if isinstance(term, sp.Sum) and term in pool.atoms]
            for step in applicable(average, rule):
                for weight, fact, why in _summed(
                    average, rule, step, [average.body(term) for term in sums]
                ):
                    if _is_useful(pool, fact) and pool.first("sum", step, weight, span):
                        scaled = "" if weight == 1 else " with weights {}"
                        shown = (rule,) if weight == 1 else (rule, weight)
                        pool.add(fact, why, f"Summing {{}}{scaled} gives {CONCLUSION}", *shown)


def _reaches_both_ends(pool: Pool, rule: ForAll) -> bool:
    held = [slot for term in pool.terms for slot in slots(term)]
    places = {place for place, _, _ in triggers(rule)}
    return all(
        any(place in places and (value - end).is_Integer for place, value in held)
        for end in limits(rule)
    )


def _between_entries(pool: Pool, rule: ForAll) -> Iterator[tuple[Expr, Expr]]:
    """The range over which the rule telescopes to two entries of the goal."""
    (lo, hi), offsets = limits(rule), [n for _, _, n in triggers(rule) if n.is_Integer]
    places = {place for place, _, _ in triggers(rule)}
    held = [at for term in nested_atoms(pool.goal) for place, at in slots(term) if place in places]
    for first, last in permutations(unique(held), 2) if offsets else ():
        if (first - lo).is_Integer and (last - hi).is_Integer and not (hi - lo).is_Integer:
            yield first - min(offsets), last - max(offsets)


def _is_useful(pool: Pool, fact: Boolean) -> bool:
    """Whether the fact speaks of no new sum of unknowns, other than of an extremum's terms."""
    known = [term for term in pool.terms if isinstance(term, RANGED)]
    extremal = [unknowns(term) for term in known if isinstance(term, MaxOver | MinOver)]
    return all(
        any(same_terms(new, old) for old in known) or any(u <= unknowns(new) for u in extremal)
        for new in nested_atoms(fact)
        if isinstance(new, sp.Sum) and unknowns(new)
    )


def _summed(
    average: Average, rule: ForAll, step: Boolean, targets: list[Expr]
) -> Iterator[tuple[Expr, Boolean, Reason]]:
    """Weights, each with the sum of the step's multiples by it."""
    ctx, inner = average.outer, average.inner
    if (vector := vanishing(inner, step)) is not None:
        value, why = telescoped(average, vector)

        def reason() -> Sequent:
            zero = average.compared(to_zero(inner, partial(_step_of, average, rule, step)))
            return equation(ctx, value, sp.S.Zero, (-1, why()), zero)

        yield sp.S.One, relation(normal(ctx, norm(value)), "=", 0), reason
        return
    ratios = (sp.Mul.make_args(ratio) for ratio in multipliers(average, gap(step), targets))
    weights = unique((*(sp.Mul(*filter(average.varies, ratio)) for ratio in ratios), sp.S.One))
    for size in weights[:_MOST_MULTIPLIERS]:
        signed = (w for w in (size, -size) if isinstance(step, sp.Eq) or inner.evident(w, ">=", 0))
        if (weight := next(signed, None)) is not None:
            for fact, proof in scaled_sums(average, rule, step, weight).items():
                yield weight, fact, proof


def _step_of(average: Average, rule: ForAll, step: Boolean) -> Sequent:
    theorem = instance(average.inner, rule, average.index)
    for part in conjuncts(average.body(rule)):
        if isinstance(part, INEQUALITIES) and step.args == (part.lts**2, part.gts**2):
            return derived(average.inner, step, restated(average.inner, theorem, part))
    return restated(average.inner, theorem, step)


def scaled_sums(
    average: Average, rule: ForAll, step: Boolean, weight: Expr
) -> dict[Boolean, Reason]:
    """The sum of one of a rule's comparisons times the weights: by parts, and as it stands."""

    def compute() -> dict[Boolean, Reason]:
        terms = collect(weight * gap(step), average.is_unknown)
        body = combine({m: tidy(c) for m, c in terms.items()})
        strict = is_strict(step) and weight == 1 and average.is_nonempty()
        each = relation(0, "=" if isinstance(step, sp.Eq) else "<" if strict else "<=", body)

        def reason(fact: Boolean, total: Reason) -> Sequent:
            scaled = added(average.inner, each, (weight, _step_of(average, rule, step)))
            return added(average.outer, fact, average.compared(scaled), total())

        totals = (telescoped(average, body), (average.total(body), partial(average.totalled, body)))
        return {(fact := like(each, value)): partial(reason, fact, why) for value, why in totals}

    return average.outer.remember(("summed", step, weight, average.scope), compute)


def take_expectations(pool: Pool) -> None:
    """Take expectations of what holds surely, and apply the tower rule."""
    if not any(isinstance(term, Expect) for term in pool.terms):
        return
    conditionings = unique(t.args[1:] for t in pool.terms if isinstance(t, Expect) and t.args[1:])
    if any(len(atom.args) == 1 for atom in pool.of_kind(Expect)):
        for atom in pool.of_kind(Expect):
            pool.mention(normal(pool.ctx, Expect(atom.args[0])))
    _lift(pool)
    before = len(pool.facts)
    for given in conditionings:
        known_factors(pool, given)
    ctx = pool.ctx
    for atom in pool.of_kind(Expect):
        for finer in conditionings:
            coarser = atom.args[1:] != finer and all(ctx.reveals(finer, c) for c in atom.args[1:])
            if coarser and (not atom.args[0].has(Expect) or _has_known_side(ctx, atom, finer)):
                raw = Expect(Expect(atom.args[0], *finer), *atom.args[1:])
                nested = normal(pool.ctx, raw)
                if nested != atom and may_tower(ctx, atom.args[0], finer):
                    fact = normal(pool.ctx, relation(nested, "=", atom))
                    pool.add(fact, partial(towered, pool.ctx, raw), "by the tower rule")
    if len(pool.facts) > before:
        _lift(pool)


def _has_known_side(ctx: Context, mean: Expr, given: tuple[Expr, ...]) -> bool:
    """As E[X·E[X | Y]] has, given Y."""
    sides = mean.args[0].args if isinstance(mean.args[0], sp.Mul | dot) else ()
    return len(sides) == 2 and sum(ctx.is_random(side, given) for side in sides) == 1


def _lift(pool: Pool) -> None:
    means = [t for t in pool.terms if isinstance(t, Expect) and pool.ctx.defined(t)]
    for conditions in unique(mean.args[1:] for mean in means):
        ctx = pool.ctx
        sure = Pool(ctx.surely, sp.true)
        for mean in means:
            if mean.args[1:] == conditions:
                body = mean.args[0]
                sure.mention(normal(sure.ctx, norm(body)) if ctx.names.is_vector(body) else body)
        if laws_of(ctx):
            outer = (t for t in pool.terms if isinstance(t, AppliedUndef) and not ctx.is_random(t))
            sure.terms.update(dict.fromkeys(outer))
        recall(sure)
        instantiate(sure, Reach.NEAR)
        instantiate(sure)
        expand_products(sure, plain=True)
        average = Average(ctx, sure.ctx, None, conditions)
        equations = {
            f: why for f, why in sure.facts.items() if isinstance(f, sp.Eq) and has_atoms(f.lhs)
        }
        values = Rewriting(sure.ctx, equations, sure=True)
        products = (m for m in means if isinstance(m.args[0], sp.Mul | sp.Pow | sp.exp))
        for mean in (m for m in products if m.args[1:] == conditions):
            if (body := values.of(mean.args[0])) != mean.args[0]:
                fact = normal(ctx, relation(mean, "=", average.written(body)))
                pool.add(
                    fact, partial(_substituted, average, values, mean.args[0]), "on substituting"
                )
        bodies = [mean.args[0] for mean in means if mean.args[1:] == conditions]
        for fact, why in (*sure.facts.items(), *_weighted(sure, bodies)):
            if isinstance(fact, COMPARISONS) and ctx.is_random(fact, conditions):
                vector = vanishing(sure.ctx, fact)
                if vector is None:
                    lifted = build(fact.func, *map(average.written, fact.args))
                else:
                    lifted = relation(norm(average.written(vector)), "=", 0)
                reason = partial(_in_expectation, average, why, vector is not None)
                pool.add(normal(ctx, lifted), reason, "on taking expectations")


def _weighted(sure: Pool, bodies: list[Expr]) -> Iterator[tuple[Boolean, Reason]]:
    """A bound on a conditional mean, times the factor that stands beside that mean."""
    ctx = sure.ctx
    for body in (body for body in bodies if body.is_Mul):
        for mean in (factor for factor in body.args if isinstance(factor, Expect)):
            bounds = (f for f in sure.facts if isinstance(f, sp.Le | sp.Ge) and mean in f.args)
            for bound in list(bounds) if ctx.evident(weight := body / mean, ">=", 0) else ():
                fact = relation(weight * bound.lts, "<=", weight * bound.gts)
                yield fact, partial(_scaled, ctx, fact, weight, sure.facts[bound])


def _scaled(ctx: Context, fact: Boolean, weight: Expr, reason: Reason) -> Sequent:
    return added(ctx, fact, (weight, reason()))


def _substituted(average: Average, values: Rewriting, body: Expr) -> Sequent:
    return average.compared(
        by_rewriting(average.inner, body, values.of(body), *values.theorems(body))
    )


def _in_expectation(average: Average, reason: Reason, of_vectors: bool) -> Sequent:
    return average.compared(to_zero(average.inner, reason) if of_vectors else reason())

"""Prove an inequality between sums, or expectations, from one between their terms."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.rules.indices import swap_sums
from ....kernel.sequents import Sequent
from ....terms.build import relation, substitute
from ....terms.nodes import Expect, free, is_entry, norm
from ...engine import Offers, Reduction, Subtask
from ...wording import said
from ..contexts.atoms import (
    COMPARISONS,
    Terms,
    atoms,
    collect,
    combine,
    gap,
    height,
    is_strict,
    like,
    nested_atoms,
    over,
    rebuild,
    unique,
)
from ..contexts.context import DIRECT, Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import are_alike, by_rewriting, normal
from ..contexts.restating import Rewriting, added, equation, restated
from ..contexts.tower_rule import may_tower, towered
from ..gathering.gathered_facts import Pool
from ..gathering.gram import from_zero, product, to_zero, vanishing
from ..gathering.instances import instantiate, is_recurrence, recurring
from ..gathering.summation import applicable
from ..gathering.sums_and_means import Average, Gathered, telescoped, telescoping, under_one_sign
from ..structured_goal import StructuredGoal, reduced


def term_by_term(goal: StructuredGoal) -> Offers:
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, COMPARISONS) or not (found := under_one_sign(ctx, gap(formula))):
        return
    average = found.average
    terms = {m: tidy(weight) for m, weight in collect(found.body, average.is_unknown).items()}
    explicit = terms.pop(sp.S.One, sp.S.Zero)
    unknown = combine(terms)
    at_ends = any(is_entry(a) or isinstance(a, sp.Sum) for a in nested_atoms(found.rest))
    if not at_ends if average.index else not average.varies(found.rest):
        yield from _spread(goal, found)
    if found.rest != 0 and (at_ends or not average.index or not average.is_nonempty()):
        yield _apart(goal, found, unknown + explicit, sp.S.Zero, None)
    if not average.index or unknown == 0:
        return
    if explicit != 0:
        yield _apart(
            goal, found, unknown, average.total(explicit), partial(average.totalled, explicit)
        )
    by_parts, why = telescoped(average, found.body)
    if by_parts != average.total(found.body):
        yield reduced(
            [goal.part(like(formula, found.rest + by_parts))],
            "on summing by parts",
            by=lambda rest: added(ctx, formula, found.reason(), (-1, why()), rest),
        )
    elif (potential := _potential(found)) != 0:
        yield _with_potential(goal, found, unknown + explicit, potential)
        if (share := _even_share(found)) != 0:
            yield _with_potential(goal, found, unknown + explicit, potential, share)
    for potential in _stored_squares(average, terms):
        yield _with_potential(goal, found, unknown + explicit, potential)


def _with_potential(
    goal: StructuredGoal, found: Gathered, body: Expr, potential: Expr, share: Expr = sp.S.Zero
) -> Reduction:
    """Each term may draw on the fall of the potential, and on a share of the rest."""
    average = found.average
    (lo, hi), index = average.scope, average.index
    fall = potential - average.at(potential, index + 1, average.inner)
    total = average.at(potential, hi + 1) - average.at(potential, lo) - average.total(share)

    def telescopes() -> Sequent:
        later = substitute(potential, {index: index + 1})
        terms = average.compared(equation(average.inner, -fall, later - potential))
        whole = telescoping(average, potential)
        shares = [(-1, average.totalled(share))] if share != 0 else []
        return equation(goal.ctx, average.written(-fall - share), total, terms, whole, *shares)

    return _apart(goal, found, body + fall + share, total, telescopes)


def _even_share(found: Gathered) -> Expr:
    """Of what stands outside the sum, the part that is a multiple of the number of terms."""
    count = found.average.total(1)
    shares = (tidy(term / count) for term in sp.Add.make_args(found.rest))
    return sp.Add(*(share for share in shares if free(count) and not free(share) & free(count)))


def _stored_squares(average: Average, terms: Terms) -> Iterator[Expr]:
    """For Σ m[t]² where m[t + 1] = ρ·m[t] + u[t]: what m[t] has yet to add is m[t]²/(1 − ρ)."""
    ctx, inner = average.outer, average.inner
    squares = {m.base: -c for m, c in terms.items() if m.is_Pow and m.exp == 2}
    for rule in filter(is_recurrence, ctx.rules if squares else ()):
        for step in applicable(average, rule):
            vector = vanishing(inner, step)
            parts = collect(gap(step) if vector is None else vector, average.is_unknown)
            sizes = {(m if vector is None else norm(m)): c for m, c in parts.items()}
            for new, c in sizes.items():
                old = substitute(new, {average.index: average.index - 1})
                if old != new and old in sizes and (summed := {old, new} & squares.keys()):
                    rho, weight = tidy(-sizes[old] / c), squares[next(iter(summed))]
                    potential = weight * (rho if new in summed else 1) / (1 - rho) * old**2
                    if not average.varies(rho * weight) and ctx.defined(weight / (1 - rho)):
                        yield from [potential] * ctx.ordered(*average.scope)


def _potential(found: Gathered) -> Expr:
    """What the rest says of the first entries of recurrent sequences, said of any entry."""
    average = found.average
    ctx, (lo, hi) = average.outer, average.scope
    recurrent = {place[0] for rule in ctx.rules for place in recurring(rule)}
    first = {
        entry: entry.func(average.index + entry.args[0] - lo)
        for entry in nested_atoms(found.rest)
        if entry.func in recurrent and len(entry.args) == 1 and entry.args[0] - lo in (0, -1)
    }
    terms = collect(found.rest, lambda node: any(a in first for a in nested_atoms(node)))
    potential = substitute(combine({m: c for m, c in terms.items() if m != 1}), first)
    sound = ctx.ordered(lo, hi + 1) and ctx.enter(lo, hi + 1)[0].defined(potential)
    return normal(average.inner, potential) if first and sound else sp.S.Zero


def _each_term(goal: StructuredGoal, average: Average, comparison: Boolean) -> Subtask:
    part = goal.part(comparison, average.inner, None if height(comparison) else DIRECT)
    return part._replace(lift=average.compared)


def _spread(goal: StructuredGoal, found: Gathered) -> Offers:
    """Share what stands outside the sum among its terms."""
    average, formula = found.average, goal.formula
    if not average.is_nonempty() and (found.rest != 0 or is_strict(formula)):
        return
    share = tidy(found.rest / average.total(1)) if found.rest != 0 else sp.S.Zero

    def justify(terms: Sequent) -> Sequent:
        shares = [average.totalled(share)] if share != 0 else []
        return added(goal.ctx, formula, found.reason(), terms, *shares)

    words = "term by term" if average.index else "since it holds at every outcome"
    yield reduced([_each_term(goal, average, like(formula, found.body + share))], words, by=justify)


def _apart(
    goal: StructuredGoal, found: Gathered, body: Expr, left: Expr, why: Reason | None
) -> Reduction:
    """Show that the terms have a sign, and the rest too. What the body lacks sums to `left`."""
    formula = goal.formula
    sign = like(relation(0, "=" if isinstance(formula, sp.Eq) else "<=", 0), body)

    def justify(terms: Sequent, rest: Sequent) -> Sequent:
        links = [(1, said(terms, "term by term")), *([(-1, why())] if why else []), (1, rest)]
        return added(goal.ctx, formula, found.reason(), *links)

    parts = [_each_term(goal, found.average, sign), goal.part(like(formula, found.rest + left))]
    return reduced(parts, "by these two", by=justify)


def by_conditioning(goal: StructuredGoal) -> Offers:
    """An inequality between means holds if it does given what one of its terms conditions on."""
    ctx, formula = goal.ctx, goal.formula
    means = [atom for atom in atoms(formula) if isinstance(atom, Expect) and not atom.args[1:]]
    inner = unique(e.args[1:] for m in means for e in nested_atoms(m) if isinstance(e, Expect))
    found = under_one_sign(ctx, gap(formula)) if isinstance(formula, COMPARISONS) else None
    if not found or found.average.index or found.average.scope or len(inner) != 2:
        return
    [given] = filter(None, inner)
    if ctx.is_random(found.rest) or not may_tower(ctx, found.body, given):
        return
    mean = Expect(found.body, *given)

    def justify(terms: Sequent) -> Sequent:
        return added(ctx, formula, found.reason(), terms, (-1, towered(ctx, Expect(mean))))

    sure = found.average.inner
    part = goal.part(normal(sure, like(formula, mean + found.rest)), sure, DIRECT)
    yield reduced([part._replace(lift=found.average.compared)], "by the tower rule", by=justify)


def vector_by_vector(goal: StructuredGoal) -> Offers:
    """An equation between sums or expectations of vectors, or between their norms."""
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, sp.Eq | sp.Le | sp.Ge) or not formula.has(sp.Sum, Expect):
        return
    if isinstance(formula.lhs, norm) and isinstance(formula.rhs, norm):
        u, v = formula.lhs.args[0], formula.rhs.args[0]
        for same in (relation(u, "=", v), relation(u, "=", -v)):
            yield reduced([goal.as_written(same, ctx, DIRECT)], by=partial(_of_equal_vectors, goal))
    if (vector := vanishing(ctx, formula)) is None:
        return
    instantiate(pool := Pool(ctx, formula))
    facts = {fact: partial(ctx.established, fact) for fact in ctx.facts} | pool.facts
    zeros = ((vanishing(ctx, f), why) for f, why in facts.items() if f.has(sp.Sum, Expect))
    options = ((sign, z, why) for z, why in zeros if z is not None for sign in (1, -1))

    def justify(found: Gathered, sign: int, zero: Reason | None, each: Sequent) -> Sequent:
        links = [(-1, found.reason()), (1, found.average.compared(each))]
        links += [(-sign, to_zero(ctx, zero))] if zero else []
        return from_zero(ctx, equation(ctx, vector, sp.S.Zero, *links), formula)

    for sign, zero, why in ((0, 0, None), *options):
        found = under_one_sign(ctx, vector + sign * zero)
        if found and (
            found.rest == 0 or not (found.average.index or found.average.varies(found.rest))
        ):
            each = goal.as_written(
                relation(found.body + found.rest, "=", 0), found.average.inner, DIRECT
            )
            yield reduced([each], "term by term", by=partial(justify, found, sign, why))


def _of_equal_vectors(goal: StructuredGoal, same: Sequent) -> Sequent:
    sizes = by_rewriting(goal.ctx, *goal.formula.args, same)
    return added(goal.ctx, goal.formula, (-1 if isinstance(goal.formula, sp.Ge) else 1, sizes))


def by_swapping(goal: StructuredGoal) -> Offers:
    """Change the order of summation in a double sum."""
    ctx, formula = goal.ctx, goal.formula
    if isinstance(formula, COMPARISONS) and "swap" not in goal.inside:
        step = Rewriting(ctx, dict(filter(None, (_swapped(ctx, atom) for atom in atoms(formula)))))
        if step.of(formula) != formula:
            yield reduced([goal.rewritten(step, "swap")], "on changing the order of summation")


def by_expanding(goal: StructuredGoal) -> Offers:
    """Multiply out the squares in double sums, which then come apart into single ones."""
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, COMPARISONS) or "expand" in goal.inside:
        return
    doubles = (a for a in atoms(formula) if isinstance(a, sp.Sum) and height(a) > 1)
    pairs = ((atom, _multiplied_out(ctx, atom)) for atom in doubles)
    facts = [relation(a, "=", b) for a, b in pairs if a != b and are_alike(ctx, a, b)]
    if facts:
        step = Rewriting(ctx, {fact: partial(by_rewriting, ctx, *fact.args) for fact in facts})
        yield reduced([goal.rewritten(step, "expand")], "on multiplying out")


def _multiplied_out(ctx: Context, node: Expr) -> Expr:
    if node.is_Pow and node.exp == 2 and node.base.is_Add:
        return sp.Add(*(a * b for a in node.base.args for b in node.base.args))
    if node.is_Pow and node.exp == 2 and isinstance(node.base, norm):
        terms = collect(node.base.args[0], ctx.names.is_vector)
        return product(terms, terms)
    return rebuild(node, partial(_multiplied_out, ctx)) if node.args else node


def _swapped(ctx: Context, atom: Expr) -> tuple[Boolean, Reason] | None:
    if not isinstance(atom, sp.Sum) or not ctx.defined(atom):
        return None
    body, (outer, lo, hi) = atom.args
    for inside in (factor for factor in sp.Mul.make_args(body) if isinstance(factor, sp.Sum)):
        term, (inner, start, end) = inside.args
        weight, reach, lag = body / inside, end - outer, start - outer
        if inner in free(weight) | free(lo) | free(hi):
            continue
        if outer not in free(start) | free(end):
            spans = (lo, hi), (start, end)
        elif outer not in free(start) | free(reach) and ctx.ordered(lo, start - reach):
            spans = (inner - reach, hi), (start, hi + reach)
        elif outer not in free(lag) | free(end) and ctx.ordered(end - lag, hi):
            spans = (lo, inner - lag), (lo + lag, end)
        else:
            continue
        double = over(sp.Sum, over(sp.Sum, weight * term, inner, start, end), outer, lo, hi)
        swapped = over(sp.Sum, over(sp.Sum, weight * term, outer, *spans[0]), inner, *spans[1])
        fact, law = (
            relation(atom, "=", normal(ctx, swapped)),
            partial(swap_sums, double, swapped, ctx.names),
        )
        return fact, partial(_as_stated, ctx, law, fact)
    return None


def _as_stated(ctx: Context, reason: Reason, fact: Boolean) -> Sequent:
    return restated(ctx, reason(), fact)

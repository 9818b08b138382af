"""Subtract multiples of hypotheses from the goal, so that what is left can be taken termwise."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.sequents import Sequent
from ....terms.build import substitute
from ....terms.cited.integration import smoothness
from ....terms.cited.law_table import DoesNotApply
from ....terms.derivatives import differentiated
from ....terms.nodes import Expect, dot, free, norm, unknowns
from ...engine import Offers
from ...wording import said
from ..contexts.atoms import (
    INEQUALITIES,
    Terms,
    atoms,
    collect,
    combine,
    free_names,
    gap,
    has_atoms,
    like,
    unique,
)
from ..contexts.context import DIRECT, Context
from ..contexts.lowest_terms import tidy
from ..contexts.restating import added
from ..gathering.summation import applicable, multipliers, scaled_sums
from ..gathering.sums_and_means import Average, gather
from ..structured_goal import StructuredGoal, reduced
from .from_facts import first_facts

_MOST_REMAINDERS = 10
_X = sp.Symbol("#x")


class _Move(NamedTuple):
    hypothesis: Boolean
    multiplier: Expr
    # What the two make, which is not negative; and the comparison of which it is a multiple.
    amount: Expr
    multiple: tuple[Expr, Reason]


def by_subtraction(goal: StructuredGoal) -> Offers:
    """Each move cancels a term that may be negative. The longest runs of them come first."""
    ctx, formula, mark = goal.ctx, goal.formula, ("subtraction", goal.ctx)
    if not isinstance(formula, INEQUALITIES) or mark in goal.inside:
        return
    facts = first_facts(ctx, formula, everything=goal.depth > DIRECT)
    if not any(each.has(sp.Sum, Expect, norm, dot) for each in (formula, *facts)):
        return
    for left, moves in islice(_remainders(ctx, gap(formula), facts, ()), _MOST_REMAINDERS):
        if moves:
            rest = goal.part(like(formula, left), ctx, _depth_for(left, goal.depth), mark)
            justify = partial(_subtracted, ctx, formula, moves)
            yield reduced([rest], "follows from the hypotheses", by=justify)


def _subtracted(ctx: Context, goal: Boolean, moves: tuple[_Move, ...], rest: Sequent) -> Sequent:
    multiples = (
        (factor, said(why(), "Subtract {} times {}", multiplier, hypothesis))
        for hypothesis, multiplier, _, (factor, why) in moves
    )
    return added(ctx, goal, *multiples, rest)


def _depth_for(left: Expr, depth: int) -> int:
    """Only estimates of explicit sums are worth a whole search on each remainder."""
    explicit = not has_atoms(left) or (left.has(sp.Sum) and not _has_unknown_sums(left))
    return depth if explicit else max(DIRECT, depth - 1)


def _has_unknown_sums(difference: Expr) -> bool:
    return any(isinstance(atom, sp.Sum) and unknowns(atom) for atom in atoms(difference))


def _remainders(
    ctx: Context, left: Expr, facts: dict[Boolean, Reason], moves: tuple[_Move, ...]
) -> Iterator[tuple[Expr, tuple[_Move, ...]]]:
    spent = {move.hypothesis for move in moves}
    unspent, options = {fact: why for fact, why in facts.items() if fact not in spent}, []
    for move in chain(_by_rules(ctx, left, spent), _by_facts(ctx, left, unspent)):
        terms = collect(left - move.amount, has_atoms)
        options.append((combine({m: c if m == 1 else tidy(c) for m, c in terms.items()}), move))
    for remainder, move in sorted(options, key=lambda option: _badness(ctx, option[0])):
        yield from _remainders(ctx, remainder, facts, (*moves, move))
    yield left, moves


def _badness(ctx: Context, difference: Expr) -> tuple[int, int]:
    harmful = _harmful(ctx, collect(difference, has_atoms))
    return sum(map(_has_unknown_sums, harmful)), len(harmful)


def _harmful(ctx: Context, terms: Terms) -> Terms:
    return {m: c for m, c in terms.items() if m != 1 and not ctx.evident(m * c, ">=", 0)}


def _by_facts(ctx: Context, left: Expr, facts: dict[Boolean, Reason]) -> Iterator[_Move]:
    terms = collect(left, has_atoms)
    harmful, explicit = _harmful(ctx, terms), terms.get(sp.S.One, sp.S.Zero).as_coefficients_dict()
    for fact, why in facts.items():
        offered = collect(gap(fact), has_atoms)
        factors = [tidy(harmful[m] / c) for m, c in offered.items() if m in harmful]
        if _has_unknown_sums(fact):
            # A sum that stands on both sides of a hypothesis does not show the multiplier.
            plain = offered.get(sp.S.One, sp.S.Zero).as_coefficients_dict()
            factors += [explicit[m] / c for m, c in plain.items() if m in explicit and m != 1]
        if not factors and _bounds_a_related_mean(ctx, offered, harmful):
            # The goal's mean is to be below a multiple of this one at each outcome.
            bound = offered[sp.S.One]
            alike = [c * m for m, c in explicit.items() if free(m) & free(bound) or not free(bound)]
            factors = [tidy(sp.Add(*alike) / bound)] if alike else []
        if not factors and isinstance(fact, sp.Eq):
            factors = list(_tangent_slopes(ctx, offered, terms))
        for factor in unique(factors):
            if ctx.defined(factor) and (isinstance(fact, sp.Eq) or ctx.shows(factor, ">=", 0)):
                yield _Move(fact, factor, factor * gap(fact), (factor, why))


def _tangent_slopes(ctx: Context, offered: Terms, terms: Terms) -> Iterator[Expr]:
    """Where E[X] or Σ x[i] is given, the multiple of it that may leave terms of one sign."""
    [(total, c), *others] = [(m, c) for m, c in offered.items() if m != 1] or [(sp.S.One, 1)]
    if others or not isinstance(total, sp.Sum | Expect):
        return
    average = Average.of(ctx, total)
    x, alike = average.body(total), {m: w for m, w in terms.items() if m.func == total.func}
    bodies = (w * average.body(m) for m, w in alike.items() if Average.of(ctx, m) == average)
    curve = substitute(sp.Add(*bodies), {x: _X})
    if average.index:
        # A divergence is tangent to the difference of its two distributions.
        yield from (1 / c, -1 / c) if curve.has(_X) else ()
    elif curve.has(_X) and not average.varies(curve):
        with suppress(DoesNotApply):
            list(smoothness(curve, _X))
            slope = substitute(
                differentiated(curve, _X), {_X: -offered.get(sp.S.One, sp.S.Zero) / c}
            )
            yield from [tidy(slope / c)] if not slope.has(sp.nan, sp.zoo) and slope != 0 else []


def _bounds_a_related_mean(ctx: Context, offered: Terms, harmful: Terms) -> bool:
    means = [m for m in offered if m != 1]
    if len(offered) != 2 or len(means) != 1 or not isinstance(mean := means[0], Expect):
        return False
    drawn = free_names(mean) & ctx.names.random
    return any(
        isinstance(m, Expect) and m.args[1:] == mean.args[1:] and drawn <= free_names(m)
        for m in harmful
    )


def _by_rules(ctx: Context, left: Expr, spent: set[Boolean]) -> Iterator[_Move]:
    if not ctx.rules or not (found := gather(ctx, left, sp.Sum)):
        return
    average, inner = found.average, found.average.inner
    for rule in (rule for rule in ctx.rules if rule not in spent):
        for step in applicable(average, rule):
            own = set(filter(average.is_unknown, atoms(step)))
            if len(collect(gap(step), has_atoms)) < 2:
                continue
            terms = collect(found.body, partial(_holds_any, own))
            harmful = _harmful(inner, {m: tidy(c) for m, c in terms.items()})
            for factor in multipliers(average, gap(step), [m * c for m, c in harmful.items()]):
                if isinstance(step, sp.Eq) or inner.shows(factor, ">=", 0):
                    fact, why = next(iter(scaled_sums(average, rule, step, factor).items()))
                    yield _Move(rule, factor, gap(fact), (sp.S.One, why))


def _holds_any(wanted: set[Expr], node: Basic) -> bool:
    return not wanted.isdisjoint(atoms(node))

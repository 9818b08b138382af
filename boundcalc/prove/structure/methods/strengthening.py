"""Goals that follow from stronger ones."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....kernel.sequents import Sequent
from ....terms.build import build, power, substitute
from ....terms.nodes import Expect, MaxOver, MinOver, is_entry
from ...engine import Offers
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    collect,
    gap,
    has_atoms,
    like,
    limits,
    nested_atoms,
    over,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import normal
from ..contexts.restating import added
from ..gathering.instances import recurring
from ..structured_goal import StructuredGoal, reduced


def by_potential(goal: StructuredGoal) -> Offers:
    """Where a[T] is bounded by a[0] + c·b[0], the induction is on a[T] + c·b[T]."""
    ctx, formula = goal.ctx, goal.formula
    heads = {place[0] for rule in ctx.rules for place in recurring(rule)}
    if not isinstance(formula, INEQUALITIES) or len(heads) < 2 or "potential" in goal.inside:
        return
    terms = collect(gap(formula), lambda node: any(a.func in heads for a in nested_atoms(node)))
    first = {m: c for m, c in terms.items() if m != 1 and _time(m).is_Integer}
    last = [m for m in terms if m != 1 and m not in first]
    for start in first if len(last) == 1 else ():
        if _moved(start, shift := _time(*last) - _time(start)) == last[0]:
            others = (tidy(c / first[start]) * _moved(m, shift) for m, c in first.items())
            extra = terms[last[0]] * (sp.Add(*others) - last[0])
            if extra != 0 and ctx.defined(extra):
                yield from _with_spare(goal, -extra, "with the other sequences added")


def _time(monomial: Expr) -> Expr:
    entries = [atom for atom in nested_atoms(monomial) if is_entry(atom)]
    return entries[0].args[0] if entries else sp.nan


def _moved(monomial: Expr, shift: Expr) -> Expr:
    entries = filter(is_entry, nested_atoms(monomial))
    return substitute(monomial, {e: e.func(e.args[0] + shift, *e.args[1:]) for e in entries})


def by_largest_entry(goal: StructuredGoal) -> Offers:
    """Where each r[t] is bounded by a sum that holds r[t] itself, bound the largest of them."""
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, INEQUALITIES) or "potential" in goal.inside:
        return
    for rule in ctx.rules:
        index, (lo, hi) = rule.args[1][0], limits(rule)
        sums = (a for a in atoms(rule.args[0]) if isinstance(a, sp.Sum) and limits(a)[1] == index)
        held = {
            entry.func for total in sums for entry in total.atoms(sp.Function) if is_entry(entry)
        }
        for entry in (
            e for e in atoms(formula.lts) if e.func in held and e.func(index) in atoms(rule.args[0])
        ):
            largest = normal(ctx, over(MaxOver, entry.func(index), index, lo, hi))
            if ctx.defined(largest) and formula.lts == entry:
                yield from _with_spare(goal, largest - entry, "as for the largest entry")


def by_mean_entry(goal: StructuredGoal) -> Offers:
    """The least term, or the last of a falling sequence, is at most the mean."""
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, INEQUALITIES) or "potential" in goal.inside:
        return
    # With one sequence, the facts about a minimum are enough.
    if len({place[0] for rule in ctx.rules for place in recurring(rule)}) > 1:
        for term, weight in collect(formula.lts, has_atoms).items():
            for least in [term] if isinstance(term, MinOver) else _as_minimum(ctx, term):
                if ctx.ordered(*(ends := limits(least))):
                    mean = build(sp.Sum, *least.args) / (ends[1] - ends[0] + 1)
                    yield from _with_spare(goal, weight * (mean - term), "as for the mean term")


def _as_minimum(ctx: Context, entry: Expr) -> Iterator[Expr]:
    for body, (index, lo, _) in (rule.args for rule in ctx.rules if is_entry(entry)):
        own = isinstance(body, sp.Le | sp.Ge) and body.lts.func == body.gts.func == entry.func
        if own and _time(body.lts) - _time(body.gts) == 1 and len(entry.args) == 1:
            start = substitute(_time(body.gts), {index: lo})
            yield over(MinOver, entry.func(index), index, start, _time(entry))


def by_first_order(goal: StructuredGoal) -> Offers:
    """Bound a sum or a mean without its logarithm: log u ≤ u − 1, and 1 + u ≤ exp(u)."""
    formula = goal.formula
    if not isinstance(formula, INEQUALITIES) or "potential" in goal.inside:
        return
    small, large = formula.lts, formula.gts
    if isinstance(small, sp.log) and isinstance(small.args[0], sp.Sum | Expect):
        yield from _with_spare(goal, small.args[0] - 1 - small, "since log(u) <= u - 1")
    if isinstance(large, sp.exp) and isinstance(small, sp.Sum | Expect):
        yield from _with_spare(goal, large - 1 - large.args[0], "since 1 + u <= exp(u)")


def by_compound_growth(goal: StructuredGoal) -> Offers:
    """Where each r[t] is at most a + b times the sum of those before it, a·(1 + b)ᵗ is a bound."""
    ctx, formula = goal.ctx, goal.formula
    if not isinstance(formula, INEQUALITIES) or "potential" in goal.inside:
        return
    for rule, entry in product(ctx.rules, [formula.lts] * is_entry(formula.lts)):
        body, (index, lo, _) = rule.args
        if isinstance(body, INEQUALITIES) and body.lts == entry.func(index):
            terms = collect(body.gts, has_atoms)
            start, earlier = terms.pop(sp.S.One, sp.S.Zero), next(iter(terms), None)
            plain = len(terms) == 1 and isinstance(earlier, sp.Sum) and not start.has(index)
            if plain and limits(earlier) == (lo, index - 1) and not terms[earlier].has(index):
                bound = start * power(1 + terms[earlier], entry.args[0] - lo)
                if bound != formula.gts and ctx.defined(bound):
                    yield from _with_spare(goal, formula.gts - bound, "by compound growth")


def _with_spare(goal: StructuredGoal, spare: Expr, words: str) -> Offers:
    """The goal with so much to spare, which is not negative."""
    formula = goal.formula
    sign = like(sp.Le(0, 0, evaluate=False), spare)
    parts = [like(formula, gap(formula) - spare), sign]
    tasks = [goal.part(normal(goal.ctx, part), None, None, "potential") for part in parts]
    yield reduced(tasks, words, by=partial(_together, goal, formula))


def _together(goal: StructuredGoal, formula: Boolean, *theorems: Sequent) -> Sequent:
    return added(goal.ctx, formula, *theorems)

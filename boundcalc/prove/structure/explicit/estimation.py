"""Prove a goal by putting a closed form, or a bound, in the place of an explicit sum or product.

To show Σ 1/k² ≤ 1.7 over 1..n, say, the goal is seen to get harder as the sum grows, so an upper
bound is wanted. The integral gives only 2 − 1/n. So the first terms are taken as they are, each
shorter range being a case of its own, and the integral bounds the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, weakened
from ....core.budget import Effort
from ....kernel.rules.indices import split_range
from ....kernel.sequents import Sequent
from ....terms.build import relation, substitute
from ....terms.derivatives import differentiated
from ....terms.functions import BY_HEAD
from ....terms.logic import negation
from ....terms.nodes import free, unknowns
from ...engine import Offers, Subtask
from ...wording import said
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    body_at,
    gap,
    height,
    like,
    limits,
    rewrite,
    unique,
    with_limits,
)
from ..contexts.context import Context
from ..contexts.normal_form import normal
from ..contexts.restating import Rewriting, added, in_cases, restated
from ..gathering.gathered_facts import Pool
from ..gathering.sums_and_means import Average, gather
from ..structured_goal import StructuredGoal, reduced
from .citing import chernoff_bounds, series_bounds
from .exact_values import closed_form
from .integrals import integral_bounds
from .relaxations import by_extreme_term, by_ratio, product_bounds, simpler_sums
from .terms_and_steps import LOWER, UPPER, Estimate, Explicit, shown

_HOLE = Symbol("#sum")
# How many terms are taken exactly, before the rest are bounded.
_HEADS = {Effort.QUICK: (0,), Effort.NORMAL: (0, 1, 2, 4, 10), Effort.DEEP: (0, 1, 2, 4, 10, 40)}
# So few terms are written out by the kernel in one step.
_STRIDE = 20


def explicit_atoms(ctx: Context, formula: Basic) -> list[Expr]:
    return [
        atom
        for atom in atoms(formula)
        if isinstance(atom, sp.Sum | sp.Product) and not unknowns(atom.args[0])
        if not ctx.names.is_vector(atom)
        if not formula.has(sp.Piecewise, sp.Or) or ctx.defined(atom)
    ]


def _exact(ctx: Context, atom: Expr) -> Estimate | None:
    def compute() -> Estimate | None:
        series = Explicit.of(ctx, atom)
        inner, term = series.average.inner, series.body
        if not (forms := _closed_forms(inner, term)).equations:
            return closed_form(series)
        goal = relation(term, "=", forms.of(term))
        each = Later(lambda: forms.back(inner.established(forms.of(goal)), goal))
        return series.by_terms("=", goal.rhs, "term by term", each)

    return ctx.remember(("closed form", atom), compute)


def _closed_forms(ctx: Context, formula: Basic) -> Rewriting:
    found = (_exact(ctx, atom) for atom in explicit_atoms(ctx, formula))
    return Rewriting(ctx, dict(filter(None, found)))


def by_closed_forms(goal: StructuredGoal) -> Offers:
    if (forms := _closed_forms(goal.ctx, goal.formula)).equations:
        yield reduced([goal.rewritten(forms)], "in closed form")


def add_closed_forms(pool: Pool) -> None:
    for atom in pool.unseen("closed form", sp.Sum, sp.Product):
        if explicit_atoms(pool.ctx, atom) and (found := _exact(pool.ctx, atom)):
            found.add_to(pool)


def add_integral_bounds(pool: Pool) -> None:
    """The plainest bounds on the explicit sums that stand beside unknowns in the facts."""
    ctx = pool.ctx
    for atom in unique(a for h in pool.facts if unknowns(h) for a in explicit_atoms(ctx, h)):
        if isinstance(atom, sp.Sum) and ctx.ordered(*limits(atom)) and not _exact(ctx, atom):
            for side in (UPPER, LOWER):
                if found := next(integral_bounds(Explicit.of(ctx, atom), side), None):
                    found.add_to(pool)


@dataclass(frozen=True)
class _GapGoal:
    """A goal whose gap is `frame` with `atom` in the hole, and which side of that is wanted."""

    goal: Boolean
    frame: Expr
    atom: Expr
    side: int

    def tail(self, head: int) -> Expr:
        lo, hi = limits(self.atom)
        return with_limits(self.atom, lo + head, hi)

    def whole(self, head: int, tail: Expr) -> Expr:
        """The first terms, and this for the rest."""
        terms = (body_at(self.atom, limits(self.atom)[0] + n) for n in range(head))
        return (sp.Add if isinstance(self.atom, sp.Sum) else sp.Mul)(*terms, tail)

    def gap(self, head: int, tail: Expr) -> Expr:
        return substitute(self.frame, {_HOLE: self.whole(head, tail)})

    def peeled(self, head: int) -> Boolean:
        return like(self.goal, self.gap(head, self.tail(head)))

    def rejoined(self, ctx: Context, theorem: Sequent, head: int) -> Sequent:
        """The goal, from the same with its first terms apart."""
        for done in reversed(range(0, head, _STRIDE)):
            last = limits(self.atom)[0] + min(head, done + _STRIDE) - 1
            split = split_range(self.tail(done), last, ctx.names)
            apart = Rewriting(ctx, {split.formula: partial(ctx.closed, split)})
            theorem = apart.back(theorem, self.peeled(done))
        return ctx.closed(theorem)


def by_estimates(task: StructuredGoal) -> Offers:
    ctx, goal = task.ctx, task.formula
    if not isinstance(goal, INEQUALITIES):
        return
    found = explicit_atoms(ctx, goal)
    frames = [(rewrite(gap(goal), lambda a: _HOLE if a == found[0] else a), a) for a in found[:1]]
    merged = gather(ctx, gap(goal), sp.Sum) if len(found) > 1 else None
    if merged and not merged.average.is_unknown(merged.body) and not merged.rest.has(sp.Sum):
        body, sign = merged.body, 1 if merged.average.inner.shows(merged.body, ">=", 0) else -1
        frames.append((merged.rest + sign * _HOLE, merged.average.written(sign * body)))
    for frame, atom in frames:
        if direction := _direction(ctx, frame, atom, atom):
            links = [merged.reason] if merged and atom != found[0] else []
            yield from _bound(task, _GapGoal(goal, frame, atom, -direction), links)


def _direction(ctx: Context, node: Expr, *values: Expr) -> int:
    """+1 if the formula grows with what is in the hole, between these values; −1 if it falls."""
    if node == _HOLE:
        return 1
    moving = [arg for arg in node.args if _HOLE in free(arg)]
    directions = {_direction(ctx, arg, *values) for arg in moving}
    if len(directions) != 1:
        return 0
    (direction,) = directions
    if node.is_Add or isinstance(node, sp.Max | sp.Min):
        return direction
    if len(moving) > 1:
        return 0
    if node.is_Mul:
        return direction * _weak_sign(ctx, node / moving[0])
    if node.is_Pow and moving[0] == node.base:
        ends = (substitute(node.base, {_HOLE: value}) for value in values)
        sign = _weak_sign(ctx, node.exp)
        least = ">=" if ctx.shows(node.exp, ">", 0) else ">"
        inside = all(ctx.defined(end) and ctx.shows(end, least, 0) for end in ends)
        return direction * sign * inside
    if node.is_Pow:
        return direction * _weak_sign(ctx, node.base - 1) * ctx.shows(node.base, ">", 0)
    return direction * BY_HEAD[node.func].direction if node.func in BY_HEAD else 0


def _weak_sign(ctx: Context, value: Expr) -> int:
    return 1 if ctx.shows(value, ">=", 0) else -1 if ctx.shows(value, "<=", 0) else 0


def _bound(task: StructuredGoal, target: _GapGoal, links: list[Reason]) -> Offers:
    """Take short ranges one by one, and in the longer ones bound all but the first few terms."""
    ctx, atom, (lo, hi) = task.ctx, target.atom, limits(target.atom)
    short: dict[int, Subtask] = {}

    def justify(counts: list[int], *theorems: Sequent) -> Sequent:
        *cases, theorem = theorems
        for count, few in reversed(list(zip(counts, cases, strict=True))):
            more, earlier = relation(lo + count, "<=", hi), relation(lo + count - 1, "<=", hi)
            case = ctx.assuming(negation(more), *([earlier] if count else []))
            theorem = in_cases(ctx, more, theorem, case.closed(few))
        return added(ctx, target.goal, theorem, *(link() for link in links))

    heads = _HEADS[ctx.work.budget.effort][: 3 if free(atom) - free(hi) else None]
    for head in heads[: 1 if "estimate" in task.inside else None]:
        for count in range(head + 1):
            if count not in short and not ctx.ordered(lo + count, hi):
                short[count] = _with_few_terms(task, target, count)
                if not task.proof_of(short[count]):
                    return
        region = ctx if ctx.ordered(lo + head, hi) else ctx.assuming(relation(lo + head, "<=", hi))
        for estimate in _estimates(task, Explicit.of(region, target.tail(head)), target.side):
            if long := _with_estimate(task, region, target, head, estimate):
                parts = [*short.values(), long]
                yield reduced(parts, "by cases" * bool(short), by=partial(justify, list(short)))


def _with_few_terms(task: StructuredGoal, target: _GapGoal, count: int) -> Subtask:
    ctx, (lo, hi), tail = task.ctx, limits(target.atom), target.tail(count)
    case = relation(hi, "=" if count else "<=", lo + count - 1)
    region, nothing = ctx.assuming(case), sp.Integer(isinstance(tail, sp.Product))
    number, variable = gap(case).as_coeff_Add()
    solved = count and (-variable).is_Symbol and not ctx.is_random(variable)

    def is_empty() -> Sequent:
        average = Average.of(region, tail)
        absurd = average.inner.established(relation(1, "<=", 0))
        each = weakened(absurd, relation(body_at(tail, average.index), "=", nothing))
        return restated(region, average.compared(each, tail.func), relation(tail, "=", nothing))

    fixed = {relation(-variable, "=", number): None} if solved else {}
    values = Rewriting(region, {relation(tail, "=", nothing): is_empty, **fixed})
    goal = values.of(target.peeled(count))
    part = task.part(sp.false if goal.has(sp.zoo, sp.nan) else normal(region, goal), region)

    def lift(theorem: Sequent) -> Sequent:
        return target.rejoined(region, values.back(theorem, target.peeled(count)), count)

    return part._replace(lift=lift).under("If {}", case)


def _estimates(task: StructuredGoal, series: Explicit, side: int) -> Iterator[Estimate]:
    if isinstance(series.atom, sp.Product):
        return chain(filter(None, [closed_form(series)]), product_bounds(series, side))
    methods = [integral_bounds, by_extreme_term, by_ratio, series_bounds, chernoff_bounds]
    nested = task.inside.count("estimate")
    if task.ctx.work.budget.effort > Effort.QUICK and nested < task.depth - 1:
        methods.append(simpler_sums)
    return chain.from_iterable(method(series, side) for method in methods)


def _with_estimate(
    task: StructuredGoal, ctx: Context, target: _GapGoal, head: int, estimate: Estimate
) -> Subtask | None:
    value = normal(ctx, target.whole(head, estimate.value))
    weaker = normal(ctx, target.gap(head, estimate.value))
    if weaker.has(sp.zoo, sp.nan) or not ctx.defined(weaker):
        return None
    if not _direction(ctx, target.frame, target.atom, value):
        return None
    nested = height(value) and isinstance(target.atom, sp.Sum)
    part = task.part(like(target.goal, weaker), ctx, None, *["estimate"] * bool(nested))
    goal, slope = target.peeled(head), differentiated(target.gap(head, _HOLE), _HOLE)
    exact = isinstance(estimate.fact, sp.Eq)
    weight, link = slope * (-1 if exact else -target.side), estimate.reason
    if _HOLE in free(slope):
        if not task.proof_of(part):
            return None
        informed = ctx.knowing({normal(ctx, estimate.fact): estimate.reason})
        if not (found := shown(informed, relation(weaker, "<=", gap(goal)))):
            return None
        weight, link = 1, found

    def lift(theorem: Sequent) -> Sequent:
        whole = target.rejoined(ctx, added(ctx, goal, (weight, link()), theorem), head)
        return said(whole, "by a bound on {}", estimate.fact.lhs)

    return part._replace(lift=lift)

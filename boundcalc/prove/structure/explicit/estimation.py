"""Prove a goal by putting a closed form, or a bound, in the place of an explicit sum or product."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ....core.budget import Effort
from ....terms.build import relation, substitute
from ....terms.evidence import Proof
from ....terms.functions import BY_HEAD
from ..averages import gather
from ..context import Context
from ..normal import normal
from ..pool import Pool
from ..terms import (
    INEQUALITIES,
    atoms,
    body_at,
    free,
    gap,
    height,
    is_strict,
    like,
    limits,
    over,
    rewrite,
    unique,
    unknowns,
    with_limits,
)
from .binomials import tail_bounds
from .closed_forms import closed_form
from .integrals import integral_bounds
from .relaxations import by_extreme_term, product_bounds, simpler_sums
from .series import series_bounds
from .shapes import LOWER, UPPER, Estimate, Series

_HOLE = Symbol("#sum")
# How many terms are taken exactly, before the rest are bounded.
_HEADS = {Effort.QUICK: (0,), Effort.NORMAL: (0, 1, 2, 4, 10), Effort.DEEP: (0, 1, 2, 4, 10, 40)}


def explicit_atoms(ctx: Context, formula: Any) -> list[Any]:
    return [
        atom
        for atom in atoms(formula)
        if isinstance(atom, sp.Sum | sp.Product) and not unknowns(atom.args[0])
        if not ctx.names.is_vector(atom)
        if not formula.has(sp.Piecewise, sp.Or) or ctx.defined(atom)
    ]


def _exact(ctx: Context, atom: Any) -> Estimate | None:
    def compute() -> Estimate | None:
        series = Series.of(ctx, atom)
        body, lines = _in_closed_form(series.average.inner, series.body)
        if not lines:
            return closed_form(series, atom.func)
        value = over(atom.func, body, series.index, *limits(atom))
        return Estimate(value, "term by term", lines)

    return ctx.remember(("closed form", atom), compute)


def _in_closed_form(ctx: Context, formula: Any) -> tuple[Any, tuple[Proof, ...]]:
    lines = []
    for atom in explicit_atoms(ctx, formula):
        if found := _exact(ctx, atom):
            formula = _put(formula, atom, normal(ctx, found.value))
            lines.append(_justified(atom, "=", found))
    return formula, tuple(lines)


def _justified(atom: Any, sign: str, estimate: Estimate) -> Proof:
    return Proof(
        f"{{}} ({estimate.reason}).", (relation(atom, sign, estimate.value),), estimate.conditions
    )


def _put(formula: Any, atom: Any, value: Expr) -> Any:
    return rewrite(formula, lambda found: value if found == atom else found)


def by_closed_forms(ctx: Context, goal: Any, depth: int) -> Proof | None:
    rest, lines = _in_closed_form(ctx, goal)
    proof = ctx.prove(rest, depth) if lines else None
    return proof and Proof("{} in closed form.", (goal,), (*lines, proof))


def add_closed_forms(pool: Pool) -> None:
    for atom in pool.unseen("closed form", sp.Sum, sp.Product):
        if explicit_atoms(pool.ctx, atom) and (found := _exact(pool.ctx, atom)):
            fact = relation(atom, "=", normal(pool.ctx, found.value))
            pool.add(fact, _justified(atom, "=", found))


def add_integral_bounds(pool: Pool) -> None:
    """The plainest bounds on the explicit sums that stand beside unknowns in the facts."""
    ctx = pool.ctx
    for atom in unique(a for h in pool.facts if unknowns(h) for a in explicit_atoms(ctx, h)):
        if isinstance(atom, sp.Sum) and ctx.ordered(*limits(atom)) and not _exact(ctx, atom):
            for side, sign in ((UPPER, "<="), (LOWER, ">=")):
                if found := next(integral_bounds(Series.of(ctx, atom), side), None):
                    pool.add(relation(atom, sign, found.value), _justified(atom, sign, found))


@dataclass(frozen=True)
class _Target:
    """A goal whose gap is `frame` with `atom` in the hole, and which side of that is wanted."""

    goal: Any
    frame: Expr
    atom: Any
    side: int


def by_estimates(ctx: Context, goal: Any, depth: int) -> Proof | None:
    if not isinstance(goal, INEQUALITIES):
        return None
    found = explicit_atoms(ctx, goal)
    frames = [(_put(gap(goal), atom, _HOLE), atom) for atom in found[:1]]
    merged = gather(ctx, gap(goal), sp.Sum) if len(found) > 1 else None
    if merged and not merged.average.is_unknown(merged.body) and not merged.rest.has(sp.Sum):
        body, sign = merged.body, 1 if merged.average.inner.shows(merged.body, ">=", 0) else -1
        frames.append((merged.rest + sign * _HOLE, merged.average.written(sign * body)))
    for frame, atom in frames:
        direction = _direction(ctx, frame, atom, atom)
        if direction and (proof := _bound(ctx, _Target(goal, frame, atom, -direction), depth)):
            return proof
    return None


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


def _bound(ctx: Context, target: _Target, depth: int) -> Proof | None:
    """Take short ranges one by one, and in the longer ones bound all but the first few terms."""
    atom, (lo, hi) = target.atom, limits(target.atom)
    join = sp.Add if isinstance(atom, sp.Sum) else sp.Mul
    short: dict[int, Proof | None] = {}
    heads = _HEADS[ctx.work.budget.effort][: 3 if free(atom) - free(hi) else None]
    for head in heads[: 1 if "estimate" in ctx.work.pending else None]:
        terms = [body_at(atom, lo + n) for n in range(head)]
        for count in range(len(short), head + 1):
            case = relation(hi, "=" if count else "<=", lo + count - 1)
            short[count] = None
            if not ctx.ordered(lo + count, hi):
                short[count] = _in_case(ctx, target, case, join(*terms[:count]), depth)
                if not short[count]:
                    return None
        long = relation(lo + head, "<=", hi)
        region = ctx if ctx.ordered(lo + head, hi) else ctx.assuming(long)
        tail = with_limits(atom, lo + head, hi)
        for estimate in _estimates(Series.of(region, tail), atom.func, target.side, depth):
            if proof := _with_estimate(
                region, target, join(*terms, estimate.value), estimate, depth
            ):
                sign = "<=" if target.side == UPPER else ">="
                parts = (_justified(tail, sign, estimate), proof)
                if not (cases := tuple(filter(None, short.values()))):
                    return Proof("{} by a bound on {}.", (target.goal, tail), parts)
                return Proof(
                    "{} by cases.", (target.goal,), (*cases, Proof("If {}:", (long,), parts))
                )
    return None


def _in_case(ctx: Context, target: _Target, case: Any, value: Expr, depth: int) -> Proof | None:
    region, goal = ctx.assuming(case), like(target.goal, substitute(target.frame, {_HOLE: value}))
    if isinstance(case, sp.Eq):
        number, variable = gap(case).as_coeff_Add()
        if (-variable).is_Symbol and not ctx.is_random(variable):
            goal = substitute(goal, {-variable: number})
    if goal.has(sp.zoo, sp.nan):
        proof = region.prove(sp.false, depth)
    else:
        proof = region.prove(normal(region, goal), depth)
    return proof and Proof("If {}:", (case,), (proof,))


def _estimates(series: Series, head: Any, side: int, depth: int) -> Iterator[Estimate]:
    if head is sp.Product:
        return chain(filter(None, [closed_form(series, head)]), product_bounds(series, side))
    methods = [integral_bounds, by_extreme_term, series_bounds, tail_bounds]
    work = series.ctx.work
    if work.budget.effort > Effort.QUICK and work.pending.count("estimate") < depth - 1:
        methods.append(simpler_sums)
    return chain.from_iterable(method(series, side) for method in methods)


def _with_estimate(
    ctx: Context, target: _Target, value: Expr, estimate: Estimate, depth: int
) -> Proof | None:
    value = normal(ctx, value)
    weaker = normal(ctx, substitute(target.frame, {_HOLE: value}))
    if weaker.has(sp.zoo, sp.nan) or not ctx.defined(weaker):
        return None
    if not _direction(ctx, target.frame, target.atom, value):
        return None
    goal = like(target.goal, weaker)
    slope = target.frame.diff(_HOLE)
    if (
        estimate.strict
        and is_strict(goal)
        and _HOLE not in free(slope)
        and ctx.shows(slope, "!=", 0)
    ):
        goal = relation(goal.lhs, "<=", goal.rhs)
    if not height(value) or isinstance(target.atom, sp.Product):
        return ctx.prove(goal, depth)
    with ctx.work.busy_with("estimate"):
        return ctx.prove(goal, depth)

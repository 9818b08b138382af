"""Sums and products of the same terms over different ranges."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....kernel.canonical import JOINS
from ....kernel.rules.averages import compare_terms
from ....kernel.rules.indices import reindex, split_range
from ....kernel.sequents import Sequent
from ....terms.build import power, relation
from ....terms.nodes import BINDERS, Expect, free, unknowns
from ..contexts.atoms import body_at, limits, nested_atoms, over, unique, with_limits
from ..contexts.context import Context
from ..contexts.normal_form import by_rewriting, for_all, normal
from ..contexts.restating import Rewriting, added, equation, rephrased, restated
from .gathered_facts import Pool

Range = tuple[Expr, Expr]


def overlap(ctx: Context, first: Range, second: Range) -> Range | None:
    """The common part of two ranges, if it is shown to have a length that is not negative."""
    (a, b), (c, d) = first, second
    if first == second:
        return first
    lo = c if ctx.ordered(a, c) else a if ctx.ordered(c, a) else None
    hi = b if ctx.ordered(b, d) else d if ctx.ordered(d, b) else None
    return (lo, hi) if lo is not None and hi is not None and ctx.ordered(lo, hi + 1) else None


def are_near(first: Range, second: Range) -> bool:
    """Whether the ranges differ by a fixed number of terms."""
    return all((a - b).is_Integer for a, b in zip(first, second, strict=True))


def outside(ctx: Context, atom: Expr, part: Range) -> list[Expr]:
    """The sums, or products, over what is before and after a part of the range."""
    (lo, hi), (start, end) = limits(atom), part
    return [normal(ctx, with_limits(atom, a, b)) for a, b in ((lo, start - 1), (end + 1, hi))]


def split(ctx: Context, atom: Expr, part: Range) -> Expr:
    join = sp.Add if isinstance(atom, sp.Sum) else sp.Mul
    return join(normal(ctx, with_limits(atom, *part)), *outside(ctx, atom, part))


def why_split(ctx: Context, atom: Expr, part: Range) -> Sequent:
    """That the atom is its `split`."""
    (lo, hi), (start, end) = limits(atom), part
    cuts = [split_range(atom, start - 1, ctx.names)] if start != lo else []
    if end != hi:
        cuts.append(split_range(with_limits(atom, start, hi), end, ctx.names))
    goal = relation(atom, "=", split(ctx, atom, part))
    if len(cuts) == 2:
        cuts = [
            rephrased(
                ctx, cuts[0], Rewriting(ctx, {cuts[1].formula: None}).of(cuts[0].formula), cuts[1]
            )
        ]
    return added(ctx, goal, *cuts)


def same_terms(a: Expr, b: Expr) -> bool:
    return bool(a.func == b.func and a.args[0] == b.args[0] and a.args[1][0] == b.args[1][0])


def _ranged(ctx: Context, found: Iterable[Expr]) -> list[Basic]:
    return [a for a in unique(found) if isinstance(a, sp.Sum | sp.Product) and ctx.defined(a)]


def aligned(ctx: Context, *formulas: Boolean) -> tuple[tuple[Boolean, ...], list[Rewriting]]:
    """The formulas with terms split off, so that ranges which are near become equal; and how."""
    sure = any(formula.has(Expect) for formula in formulas)
    home = ctx.surely if sure else ctx
    found = _ranged(home, (atom for formula in formulas for atom in nested_atoms(formula)))
    shorter: dict[Boolean, Reason] = {}
    for atom in found:
        part = limits(atom)
        for other in found:
            if same_terms(atom, other) and are_near(part, limits(other)):
                part = overlap(home, part, limits(other)) or part
        if part != limits(atom):
            shorter[relation(atom, "=", split(home, atom, part))] = partial(
                why_split, home, atom, part
            )
    step = Rewriting(ctx, shorter, sure)
    changed = tuple(normal(ctx, step.of(formula)) for formula in formulas)
    if not shorter or changed == formulas:
        return formulas, []
    final, later = aligned(ctx, *changed)
    return final, [step, *later]


def peeling(ctx: Context, node: Basic, k: Symbol) -> Rewriting:
    """What splits the last term or factor off each range or power that grows with k."""
    return Rewriting(ctx, dict(_peeled(ctx, node, k)))


def _peeled(ctx: Context, node: Basic, k: Symbol) -> Iterator[tuple[Boolean, Reason | None]]:
    if k not in free(node) or isinstance(node, Expect):
        return
    if node.is_Pow and k not in free(node.base) | free(node.exp - k):
        if ctx.names.is_integer(node.exp) and ctx.ordered(1, node.exp):
            yield relation(node, "=", node.base * power(node.base, node.exp - 1)), None
    elif not isinstance(node, BINDERS):
        for arg in node.args:
            yield from _peeled(ctx, arg, k)
    elif isinstance(node, sp.Sum | sp.Product):
        lo, hi = limits(node)
        if k in free(hi - k) or not ctx.ordered(lo, hi):
            return
        inner, index = ctx.enter(lo, hi - 1)
        step = peeling(inner, body := body_at(node, index), k)
        earlier = over(node.func, step.of(body), index, lo, hi - 1)
        fact = relation(node, "=", JOINS[node.func](earlier, body_at(node, hi)))

        def reason() -> Sequent:
            each = for_all(
                ctx, lo, hi - 1, by_rewriting(inner, body, step.of(body), *step.theorems(body))
            )
            terms = using(compare_terms(earlier, each.formula.args[0], ctx.names), each)
            link = equation(ctx, with_limits(node, lo, hi - 1), earlier, terms)
            return restated(ctx, split_range(node, hi - 1, ctx.names), fact, link)

        yield fact, reason


def _reindexed(ctx: Context, a: Expr, b: Expr) -> tuple[Expr, Reason] | None:
    """The second atom with the terms of the first, if a shift or a reversal gives them."""
    index, (lo, hi), (start, end) = b.args[1][0], limits(b), limits(a)
    for shift in unique((start - lo, sp.S.One, -sp.S.One)):
        if body_at(a, index + shift) == b.args[0]:
            return with_limits(a, lo + shift, hi + shift), partial(
                reindex, b, -shift, False, ctx.names
            )
    if body_at(a, end + lo - index) == b.args[0]:
        return with_limits(a, end + lo - hi, end), partial(reindex, b, end + lo, True, ctx.names)
    return None


def relate_ranges(pool: Pool) -> None:
    ctx = pool.ctx
    vectors = _ranged(ctx, filter(ctx.names.is_vector, pool.terms))
    for a, b in combinations([*pool.of_kind(sp.Sum, sp.Product), *vectors], 2):
        if a.func != b.func or unknowns(a) != unknowns(b) or not pool.first("ranges", a, b):
            continue
        if not same_terms(a, b):
            if (found := _reindexed(ctx, a, b)) is None:
                continue
            pool.add(normal(ctx, relation(b, "=", found[0])), found[1], "on changing the index")
            b = found[0]
        for whole, part in _nestings(ctx, a, b):
            fact = relation(whole, "=", split(ctx, whole, part))
            pool.add(
                normal(ctx, fact), partial(why_split, ctx, whole, part), "on splitting the range"
            )


def _nestings(ctx: Context, a: Expr, b: Expr) -> list[tuple[Any, Range]]:
    """Atoms of these terms, each with a part of its range, that tie the two together."""
    if part := overlap(ctx, limits(a), limits(b)):
        return [(atom, part) for atom in (a, b) if limits(atom) != part]
    if not are_near(limits(a), limits(b)):
        return []
    (lo, hi), (start, end) = limits(a), limits(b)
    hull = with_limits(a, lo + min(0, start - lo), hi + max(0, end - hi))
    proper = ctx.ordered(lo, hi + 1) and ctx.ordered(start, end + 1) and ctx.defined(hull)
    return [(hull, limits(a)), (hull, limits(b))] if proper else []

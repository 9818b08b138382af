"""Sums and products of the same terms over different ranges."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import power, relation, substitute
from ...terms.nodes import BINDERS, Expect
from .context import Context
from .normal import normal
from .pool import Pool
from .terms import body_at, free, limits, nested_atoms, over, rebuild, unique, unknowns, with_limits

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


def outside(ctx: Context, atom: Any, part: Range) -> list[Expr]:
    """The sums, or products, over what is before and after a part of the range."""
    (lo, hi), (start, end) = limits(atom), part
    return [normal(ctx, with_limits(atom, a, b)) for a, b in ((lo, start - 1), (end + 1, hi))]


def split(ctx: Context, atom: Any, part: Range) -> Expr:
    join = sp.Add if isinstance(atom, sp.Sum) else sp.Mul
    return join(normal(ctx, with_limits(atom, *part)), *outside(ctx, atom, part))


def same_terms(a: Any, b: Any) -> bool:
    return bool(a.func == b.func and a.args[0] == b.args[0] and a.args[1][0] == b.args[1][0])


def _ranged(ctx: Context, found: Iterable[Any]) -> list[Any]:
    return [a for a in unique(found) if isinstance(a, sp.Sum | sp.Product) and ctx.defined(a)]


def aligned(ctx: Context, *formulas: Any) -> tuple[Any, ...]:
    """The formulas with terms split off, so that ranges which are near become equal."""
    ctx = ctx.surely if any(formula.has(Expect) for formula in formulas) else ctx
    found = _ranged(ctx, (atom for formula in formulas for atom in nested_atoms(formula)))
    shorter = {}
    for atom in found:
        part = limits(atom)
        for other in found:
            if same_terms(atom, other) and are_near(part, limits(other)):
                part = overlap(ctx, part, limits(other)) or part
        if part != limits(atom):
            shorter[atom] = split(ctx, atom, part)
    if not shorter:
        return formulas
    return aligned(ctx, *(normal(ctx, substitute(formula, shorter)) for formula in formulas))


def peeled(ctx: Context, node: Any, k: Symbol) -> Any:
    """The formula with the last term or factor split off each range or power that grows with k."""
    if k not in free(node) or isinstance(node, Expect):
        return node
    if node.is_Pow and k not in free(node.base) | free(node.exp - k):
        whole = ctx.names.is_integer(node.exp) and ctx.ordered(1, node.exp)
        return node.base * power(node.base, node.exp - 1) if whole else node
    if not isinstance(node, BINDERS):
        return rebuild(node, lambda arg: peeled(ctx, arg, k))
    lo, hi = limits(node)
    if not isinstance(node, sp.Sum | sp.Product) or k in free(hi - k) or not ctx.ordered(lo, hi):
        return node
    inner, index = ctx.enter(lo, hi - 1)
    earlier = over(node.func, peeled(inner, body_at(node, index), k), index, lo, hi - 1)
    return (sp.Add if isinstance(node, sp.Sum) else sp.Mul)(earlier, body_at(node, hi))


def _reindexed(a: Any, b: Any) -> Any:
    """The second atom with the terms of the first, if a shift or a reversal gives them."""
    index, (lo, hi), (start, end) = b.args[1][0], limits(b), limits(a)
    for shift in unique((start - lo, sp.S.One, -sp.S.One)):
        if body_at(a, index + shift) == b.args[0]:
            return with_limits(a, lo + shift, hi + shift)
    if body_at(a, end + lo - index) == b.args[0]:
        return with_limits(a, end + lo - hi, end)
    return None


def relate_ranges(pool: Pool) -> None:
    ctx = pool.ctx
    vectors = _ranged(ctx, filter(ctx.names.is_vector, pool.terms))
    for a, b in combinations([*pool.of_kind(sp.Sum, sp.Product), *vectors], 2):
        if a.func != b.func or unknowns(a) != unknowns(b) or not pool.first("ranges", a, b):
            continue
        if not same_terms(a, b):
            if (moved := _reindexed(a, b)) is None:
                continue
            pool.add(normal(ctx, relation(b, "=", moved)), "changing the index")
            b = moved
        for whole, part in _nestings(ctx, a, b):
            fact = relation(whole, "=", split(ctx, whole, part))
            pool.add(normal(ctx, fact), "splitting the range")


def _nestings(ctx: Context, a: Any, b: Any) -> list[tuple[Any, Range]]:
    """Atoms of these terms, each with a part of its range, that tie the two together."""
    if part := overlap(ctx, limits(a), limits(b)):
        return [(atom, part) for atom in (a, b) if limits(atom) != part]
    if not are_near(limits(a), limits(b)):
        return []
    (lo, hi), (start, end) = limits(a), limits(b)
    hull = with_limits(a, lo + min(0, start - lo), hi + max(0, end - hi))
    proper = ctx.ordered(lo, hi + 1) and ctx.ordered(start, end + 1) and ctx.defined(hull)
    return [(hull, limits(a)), (hull, limits(b))] if proper else []

"""Prove an inequality between sums, or expectations, from one between their terms."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy import Expr

from ...terms.build import relation, substitute
from ...terms.evidence import Proof
from ...terms.nodes import Expect, is_entry, norm
from .atom_facts import triangle_bound
from .averages import Gathered, gather, telescoped
from .context import DIRECT, Context
from .factoring import tidy
from .gram import vanishing
from .instances import instantiate, recurring
from .normal import normal
from .pool import Pool
from .terms import (
    COMPARISONS,
    INEQUALITIES,
    collect,
    combine,
    free,
    gap,
    has_atoms,
    height,
    like,
    nested_atoms,
    over,
    rewrite,
)


def term_by_term(ctx: Context, goal: Any, depth: int) -> Proof | None:
    if not isinstance(goal, COMPARISONS):
        return None
    found = gather(ctx, gap(goal), sp.Sum) or gather(ctx, gap(goal), Expect)
    if not found:
        return None
    return next(filter(None, _attempts(ctx, goal, found, depth)), None)


def _attempts(ctx: Context, goal: Any, found: Gathered, depth: int) -> Iterator[Proof | None]:
    average = found.average
    terms = {m: tidy(weight) for m, weight in collect(found.body, average.is_unknown).items()}
    explicit = terms.pop(sp.S.One, sp.S.Zero)
    unknown = combine(terms)
    at_ends = any(is_entry(a) or isinstance(a, sp.Sum) for a in nested_atoms(found.rest))
    if not at_ends if average.index else not average.varies(found.rest):
        yield _spread(goal, found, depth)
    if found.rest != 0 and (at_ends or not average.index or not average.is_nonempty()):
        yield _apart(goal, found, unknown + explicit, sp.S.Zero, depth)
    if not average.index or unknown == 0:
        return
    if explicit != 0:
        yield _apart(goal, found, unknown, average.total(explicit), depth)
    if (by_parts := telescoped(average, found.body)) != average.total(found.body):
        rest = ctx.prove(like(goal, found.rest + by_parts), depth)
        yield rest and Proof("Summing by parts, {} is the following.", (goal,), (rest,))
    elif (potential := _potential(found)) != 0:
        (lo, hi), index = average.scope, average.index
        fall = potential - average.at(potential, index + 1, average.inner)
        total = average.at(potential, hi + 1) - average.at(potential, lo)
        yield _apart(goal, found, unknown + explicit + fall, total, depth)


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


def _inner_depth(body: Expr, depth: int) -> int:
    return depth if height(body) else DIRECT


def _spread(goal: Any, found: Gathered, depth: int) -> Proof | None:
    """Share what stands outside the sum among its terms."""
    average = found.average
    if not average.is_nonempty() and (found.rest != 0 or isinstance(goal, sp.Lt | sp.Gt)):
        return None
    share = tidy(found.rest / average.total(1)) if found.rest != 0 else 0
    each = average.inner.prove(like(goal, found.body + share), _inner_depth(found.body, depth))
    how = "term by term" if average.index else "since it holds at every outcome"
    return each and Proof(f"{{}} holds {how}.", (goal,), (each,))


def _apart(goal: Any, found: Gathered, body: Expr, left: Expr, depth: int) -> Proof | None:
    """Show that the terms have a sign, and that the rest has it too."""
    average = found.average
    sign = "=" if isinstance(goal, sp.Eq) else "<="
    each = average.inner.prove(like(relation(0, sign, 0), body), _inner_depth(body, depth))
    rest = each and average.outer.prove(like(goal, found.rest + left), depth)
    if not each or not rest:
        return None
    dropped = relation(0, sign, average.written(body))
    return Proof(
        "{} holds since {} term by term, and by what is left.", (goal, dropped), (each, rest)
    )


def vector_by_vector(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """An equation between sums or expectations of vectors, or between their norms."""
    if not isinstance(goal, sp.Eq | sp.Le | sp.Ge) or not goal.has(sp.Sum, Expect):
        return None
    if isinstance(goal.lhs, norm) and isinstance(goal.rhs, norm):
        u, v = goal.lhs.args[0], goal.rhs.args[0]
        equal = (ctx.prove(normal(ctx, relation(u, "=", w)), DIRECT) for w in (v, -v))
        return next(filter(None, equal), None)
    if (vector := vanishing(ctx, goal)) is None:
        return None
    pool = Pool(ctx, goal)
    instantiate(pool)
    zeros = (vanishing(ctx, fact) for fact in (*ctx.facts, *pool.facts) if fact.has(sp.Sum, Expect))
    for zero in (0, *(sign * z for z in zeros if z is not None for sign in (1, -1))):
        found = gather(ctx, vector + zero, sp.Sum) or gather(ctx, vector + zero, Expect)
        if (
            not found
            or found.average.varies(found.rest)
            or (found.average.index and found.rest != 0)
        ):
            continue
        inner = found.average.inner
        if each := inner.prove(
            normal(inner, relation(norm(found.body + found.rest), "=", 0)), DIRECT
        ):
            return Proof("{} holds term by term.", (goal,), (each,))
    return None


def through_norms(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """Bound the norm of a sum or expectation, on the smaller side, by that of its terms."""
    if not isinstance(goal, INEQUALITIES):
        return None
    terms, used = collect(gap(goal), has_atoms), []
    for monomial, coefficient in terms.items():
        size, exponent = monomial.as_base_exp()
        if isinstance(size, norm | sp.Abs) and size.has(sp.Sum, Expect) and exponent.is_positive:
            bound = triangle_bound(ctx, size)
            if bound is not None and ctx.shows(coefficient, "<=", 0):
                used.append((monomial, bound**exponent))
    if not used:
        return None
    bounds = dict(used)
    weaker = sp.Add(*(c * bounds.get(m, m) for m, c in terms.items()))
    rest = ctx.prove(like(goal, weaker), depth)
    return rest and Proof("By the triangle inequality, {} follows from the next.", (goal,), (rest,))


def by_swapping(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """Change the order of summation in a double sum."""
    if not isinstance(goal, COMPARISONS) or "swap" in ctx.work.pending:
        return None
    swapped = rewrite(goal, lambda atom: _swapped(ctx, atom))
    with ctx.work.busy_with("swap"):
        rest = ctx.prove(swapped, depth) if swapped != goal else None
    return rest and Proof("Changing the order of summation, {} is the next.", (goal,), (rest,))


def _swapped(ctx: Context, atom: Any) -> Any:
    if not isinstance(atom, sp.Sum) or not ctx.defined(atom):
        return atom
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
        return normal(
            ctx, over(sp.Sum, over(sp.Sum, weight * term, outer, *spans[0]), inner, *spans[1])
        )
    return atom


def by_worst_terms(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """In a weighted sum of unknown terms, put the worst of them in the place of each."""
    found = isinstance(goal, INEQUALITIES) and gather(ctx, gap(goal), sp.Sum)
    if not found or not found.average.is_nonempty():
        return None
    average, inner = found.average, found.average.inner
    terms = collect(found.body, average.is_unknown)
    total, scope = found.rest + average.total(terms.pop(sp.S.One, 0)), ctx
    if not terms or not ctx.rules:
        return None
    for monomial, weight in terms.items():
        if not (inner.shows(weight, ">=", 0) or inner.shows(weight, "<=", 0)):
            return None
        scope, index = scope.witness(*average.scope)
        total += normal(scope, substitute(monomial, {average.index: index})) * average.total(weight)
    rest = scope.prove(like(goal, total), depth - 1)
    return rest and Proof("With each sum's worst term, {} follows from the next.", (goal,), (rest,))

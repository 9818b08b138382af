"""Prove an inequality between sums, or expectations, from one between their terms."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....kernel.rules.indices import swap_sums
from ....kernel.theorems import Theorem
from ....terms.build import relation, substitute
from ....terms.nodes import Expect, MaxOver, MinOver, is_entry, norm
from ..contexts.atoms import (
    COMPARISONS,
    INEQUALITIES,
    atoms,
    collect,
    combine,
    free,
    gap,
    has_atoms,
    height,
    like,
    nested_atoms,
    over,
)
from ..contexts.context import DIRECT, Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import by_rewriting, normal
from ..contexts.remarks import said
from ..contexts.restating import Rewriting, added, equation, restated
from ..contexts.to_scalar import derived
from ..gathering.atom_facts import triangle_bound, weighed
from ..gathering.gathered_facts import Pool
from ..gathering.gram import from_zero, to_zero, vanishing
from ..gathering.instances import instantiate, recurring
from ..gathering.sums_and_means import Gathered, gather, telescoped, telescoping


def term_by_term(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    if not isinstance(goal, COMPARISONS):
        return None
    found = gather(ctx, gap(goal), sp.Sum) or gather(ctx, gap(goal), Expect)
    if not found:
        return None
    return next(filter(None, _attempts(ctx, goal, found, depth)), None)


def _attempts(ctx: Context, goal: Boolean, found: Gathered, depth: int) -> Iterator[Reason | None]:
    average = found.average
    terms = {m: tidy(weight) for m, weight in collect(found.body, average.is_unknown).items()}
    explicit = terms.pop(sp.S.One, sp.S.Zero)
    unknown = combine(terms)
    at_ends = any(is_entry(a) or isinstance(a, sp.Sum) for a in nested_atoms(found.rest))
    if not at_ends if average.index else not average.varies(found.rest):
        yield _spread(goal, found, depth)
    if found.rest != 0 and (at_ends or not average.index or not average.is_nonempty()):
        yield _apart(goal, found, unknown + explicit, sp.S.Zero, None, depth)
    if not average.index or unknown == 0:
        return
    if explicit != 0:
        yield _apart(
            goal,
            found,
            unknown,
            average.total(explicit),
            partial(average.totalled, explicit),
            depth,
        )
    by_parts, why = telescoped(average, found.body)
    if by_parts != average.total(found.body):
        rest = ctx.prove(like(goal, found.rest + by_parts), depth)
        yield rest and (
            lambda: said(
                added(ctx, goal, found.reason(), (-1, why()), rest()), "on summing by parts"
            )
        )
    elif (potential := _potential(found)) != 0:
        (lo, hi), index = average.scope, average.index
        fall = potential - average.at(potential, index + 1, average.inner)
        total = average.at(potential, hi + 1) - average.at(potential, lo)

        def telescopes() -> Theorem:
            later = substitute(potential, {index: index + 1})
            terms = average.compared(equation(average.inner, -fall, later - potential))
            return equation(
                ctx, average.written(-fall), total, terms, telescoping(average, potential)
            )

        yield _apart(goal, found, unknown + explicit + fall, total, telescopes, depth)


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


def _spread(goal: Boolean, found: Gathered, depth: int) -> Reason | None:
    """Share what stands outside the sum among its terms."""
    average = found.average
    if not average.is_nonempty() and (found.rest != 0 or isinstance(goal, sp.Lt | sp.Gt)):
        return None
    share = tidy(found.rest / average.total(1)) if found.rest != 0 else sp.S.Zero
    each = average.inner.prove(like(goal, found.body + share), _inner_depth(found.body, depth))

    def reason(each: Reason) -> Theorem:
        shares = [average.totalled(share)] if share != 0 else []
        theorem = added(average.outer, goal, found.reason(), average.compared(each()), *shares)
        return said(theorem, "term by term" if average.index else "since it holds at every outcome")

    return each and partial(reason, each)


def _apart(
    goal: Boolean, found: Gathered, body: Expr, left: Expr, why: Reason | None, depth: int
) -> Reason | None:
    """Show that the terms have a sign, and the rest too. What the body lacks sums to `left`."""
    average = found.average
    sign = "=" if isinstance(goal, sp.Eq) else "<="
    each = average.inner.prove(like(relation(0, sign, 0), body), _inner_depth(body, depth))
    rest = each and average.outer.prove(like(goal, found.rest + left), depth)
    if not each or not rest:
        return None

    def reason() -> Theorem:
        dropped = said(average.compared(each()), "term by term")
        theorem = added(
            average.outer, goal, found.reason(), dropped, *[(-1, why())] if why else [], rest()
        )
        return said(theorem, "by these two")

    return reason


def vector_by_vector(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """An equation between sums or expectations of vectors, or between their norms."""
    if not isinstance(goal, sp.Eq | sp.Le | sp.Ge) or not goal.has(sp.Sum, Expect):
        return None
    if isinstance(goal.lhs, norm) and isinstance(goal.rhs, norm):
        u, v = goal.lhs.args[0], goal.rhs.args[0]
        for same in (relation(u, "=", v), relation(u, "=", -v)):
            if proof := ctx.prove(normal(ctx, same), DIRECT):
                return partial(_of_equal_vectors, ctx, goal, same, proof)
        return None
    if (vector := vanishing(ctx, goal)) is None:
        return None
    pool = Pool(ctx, goal)
    instantiate(pool)
    facts = {fact: partial(ctx.established, fact) for fact in ctx.facts} | pool.facts
    zeros = ((vanishing(ctx, f), why) for f, why in facts.items() if f.has(sp.Sum, Expect))
    options = ((sign, z, why) for z, why in zeros if z is not None for sign in (1, -1))
    for sign, zero, why in ((0, 0, None), *options):
        whole = vector + sign * zero
        found = gather(ctx, whole, sp.Sum) or gather(ctx, whole, Expect)
        if (
            not found
            or found.average.varies(found.rest)
            or (found.average.index and found.rest != 0)
        ):
            continue
        terms = relation(found.body + found.rest, "=", 0)
        if each := found.average.inner.prove(normal(found.average.inner, terms), DIRECT):
            return partial(_vanishing_termwise, goal, found, terms, each, sign, why)
    return None


def _of_equal_vectors(ctx: Context, goal: Boolean, same: Boolean, proof: Reason) -> Theorem:
    sizes = by_rewriting(ctx, *goal.args, restated(ctx, proof(), same))
    return added(ctx, goal, (-1 if isinstance(goal, sp.Ge) else 1, sizes))


def _vanishing_termwise(
    goal: Boolean, found: Gathered, terms: Boolean, each: Reason, sign: int, zero: Reason | None
) -> Theorem:
    ctx, average = found.average.outer, found.average
    links = [(-1, found.reason()), (1, average.compared(restated(average.inner, each(), terms)))]
    links += [(-sign, to_zero(ctx, zero))] if zero else []
    return said(
        from_zero(ctx, equation(ctx, vanishing(ctx, goal), sp.S.Zero, *links), goal), "term by term"
    )


def through_norms(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """Bound the norm of a sum or expectation, on the smaller side, by that of its terms."""
    if not isinstance(goal, INEQUALITIES):
        return None
    terms, bounds, reasons = collect(gap(goal), has_atoms), {}, {}
    for monomial, coefficient in terms.items():
        size, exponent = monomial.as_base_exp()
        if isinstance(size, norm | sp.Abs) and size.has(sp.Sum, Expect) and exponent.is_positive:
            found = triangle_bound(ctx, size)
            if found and ctx.shows(coefficient, "<=", 0):
                bounds[monomial], reasons[monomial] = found[0] ** exponent, found[1]
    weaker = sp.Add(*(c * bounds.get(m, m) for m, c in terms.items()))
    if not bounds or not (rest := ctx.prove(like(goal, weaker), depth)):
        return None

    def raised(monomial: Expr) -> Theorem:
        theorem = said(reasons[monomial](), "by the triangle inequality")
        if not monomial.is_Pow:
            return theorem
        sign = ctx.established(relation(monomial.base, ">=", 0))
        return derived(ctx, relation(monomial, "<=", bounds[monomial]), theorem, sign)

    return lambda: said(
        added(ctx, goal, *((-terms[m], raised(m)) for m in bounds), rest()), "by these steps"
    )


def by_swapping(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """Change the order of summation in a double sum."""
    if not isinstance(goal, COMPARISONS) or "swap" in ctx.work.pending:
        return None
    step = Rewriting(ctx, dict(filter(None, (_swapped(ctx, atom) for atom in atoms(goal)))))
    with ctx.work.busy_with("swap"):
        rest = ctx.prove(step.of(goal), depth) if step.of(goal) != goal else None
    return rest and (lambda: said(step.back(rest(), goal), "on changing the order of summation"))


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


def _as_stated(ctx: Context, reason: Reason, fact: Boolean) -> Theorem:
    return restated(ctx, reason(), fact)


def by_worst_terms(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """In a weighted sum of unknown terms, put the worst of them in the place of each."""
    found = isinstance(goal, INEQUALITIES) and gather(ctx, gap(goal), sp.Sum)
    if not found or not found.average.is_nonempty():
        return None
    average, inner = found.average, found.average.inner
    terms = collect(found.body, average.is_unknown)
    explicit, pool, worst = terms.pop(sp.S.One, sp.S.Zero), Pool(ctx, sp.true), []
    if not terms or not ctx.rules:
        return None
    total = found.rest + average.total(explicit)
    for monomial, weight in terms.items():
        if not ((positive := inner.shows(weight, ">=", 0)) or inner.shows(weight, "<=", 0)):
            return None
        there = pool.witness(
            over(MinOver if positive else MaxOver, monomial, average.index, *average.scope)
        )
        total += normal(pool.ctx, there.rhs) * average.total(weight)
        worst.append(partial(weighed, average, -weight, monomial, there))
    if not (rest := pool.ctx.prove(like(goal, total), depth - 1)):
        return None

    def reason() -> Theorem:
        theorem = added(pool.ctx, goal, found.reason(), *(why() for why in worst), rest())
        return said(pool.concluded(theorem), "by the worst term of each sum")

    return reason

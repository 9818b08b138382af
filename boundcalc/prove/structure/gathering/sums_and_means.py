"""Sums and expectations as one thing: a linear operation that keeps order."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, using
from ....kernel.rules.averages import compare_terms
from ....kernel.rules.indices import reindex, split_range
from ....kernel.sequents import Sequent
from ....terms.build import build, substitute
from ....terms.domains import domain_of
from ....terms.nodes import Expect, dot, free, unknowns
from ..contexts.atoms import (
    atoms,
    body_at,
    collect,
    combine,
    has_atoms,
    limits,
    nested_atoms,
    over,
    with_limits,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import are_alike, by_rewriting, for_all, for_sure, normal, why_normal
from ..contexts.restating import equation
from .subranges import are_near, outside, overlap, why_split


@dataclass(frozen=True)
class Average:
    """Summation over a range or, where there is no index, expectation given some quantities."""

    outer: Context
    # Where a body lives: any index in the range, or any outcome.
    inner: Context
    index: Symbol  # or None
    # The limits, or what is conditioned on.
    scope: tuple[Expr, ...]

    @classmethod
    def over(cls, ctx: Context, lo: Expr, hi: Expr) -> "Average":
        return cls(ctx, *ctx.enter(lo, hi), (lo, hi))

    @classmethod
    def of(cls, ctx: Context, atom: Expr) -> "Average":
        if isinstance(atom, Expect):
            return cls(ctx, ctx.surely, None, atom.args[1:])
        return cls.over(ctx, *limits(atom))

    def body(self, atom: Expr) -> Basic:
        return normal(self.inner, body_at(atom, self.index) if self.index else atom.args[0])

    def varies(self, node: Basic) -> bool:
        return self.index in free(node) if self.index else self.outer.is_random(node, self.scope)

    def is_unknown(self, node: Basic) -> bool:
        """Whether the formula varies in a way that no explicit function of the index does."""
        if not self.index:
            return self.varies(node)
        return any(self.varies(atom) and unknowns(atom) for atom in nested_atoms(node))

    def at(self, body: Expr, position: Expr, ctx: Context | None = None) -> Basic:
        return normal(ctx or self.outer, substitute(body, {self.index: position}))

    def written(self, body: Expr) -> Expr:
        if self.index:
            return over(sp.Sum, body, self.index, *self.scope)
        return Expect(body, *self.scope)

    def total(self, body: Expr) -> Expr:
        return normal(self.outer, self.written(body))

    def totalled(self, body: Expr) -> Sequent:
        """That what is `written` is the `total`."""
        return why_normal(self.outer, self.written(body))

    def compared(self, terms: Sequent | Boolean, head: type | None = None) -> Sequent:
        """From a comparison in `inner`, the same of the averages of its sides."""
        ctx = self.outer
        theorem = terms if isinstance(terms, Sequent) else self.inner.established(terms)
        each = self.for_each(theorem)
        like = build(head or self.written(sp.S.One).func, *self.written(sp.S.One).args)
        return using(compare_terms(like, theorem.formula, ctx.names), each)

    def for_each(self, theorem: Sequent) -> Sequent:
        """From a theorem in `inner`, the same at every index or outcome."""
        if self.index:
            return for_all(self.outer, self.scope[0], self.scope[1], theorem)
        return for_sure(self.outer, theorem)

    def is_nonempty(self) -> bool:
        return not self.index or self.outer.ordered(*self.scope)


@dataclass(frozen=True)
class Gathered:
    """A formula as `rest` plus the average of `body`."""

    average: Average
    body: Expr
    rest: Expr
    # That `rest` and the average, as it is `written`, add up to the formula.
    reason: Reason


def _pieces(ctx: Context, expr: Expr, head: Any) -> list[tuple[Expr, Any]]:
    """Pairs of a term and the atom of the given kind in which it is linear, or None."""

    def holds_atom(node: Basic) -> bool:
        return bool(node.has(head))

    pieces: list[tuple[Expr, Any]] = []
    for monomial, coefficient in collect(expr, holds_atom).items():
        factors = sp.Mul.make_args(monomial)
        sides = [side for f in factors if isinstance(f, dot) for side in f.args]
        found = [f for f in (*factors, *sides) if isinstance(f, head) and monomial.count(f) == 1]
        best = max(
            found, key=lambda f: (ctx.names.is_vector(f), has_atoms(f.args[0])), default=None
        )
        pieces.append((coefficient * monomial, best))
    return pieces


def gather(ctx: Context, expr: Expr, head: type) -> Gathered | None:
    """Bring the sums, or the expectations, in which the formula is linear under one sign."""
    pieces = _pieces(ctx, expr, head)
    found = [atom for _, atom in pieces if atom is not None]
    if not found:
        return None
    if head is Expect:
        average = Average.of(ctx, min(found, key=lambda atom: len(atom.args)))
    else:
        average = Average.over(ctx, *_common_range(ctx, found))
    bodies, rests, ties = [], [], []
    for term, atom in pieces:
        parts = None if atom is None else _under(average, atom)
        if parts is None or average.varies(substitute(term, {atom: Symbol("#")})):
            rests.append(term)
        else:
            bodies.append(substitute(term, {atom: parts[0]}))
            rests.append(substitute(term, {atom: parts[1]}))
            ties += [(term, parts[2])] if parts[2] else []
    if not bodies:
        return None
    raw, outside = sp.Add(*bodies), sp.Add(*rests)
    body, rest = normal(average.inner, raw), normal(ctx, outside)

    def reason() -> Sequent:
        links = []
        for term, why in ties:
            tie = why()
            links.append(by_rewriting(ctx, term, substitute(term, dict([tie.formula.args])), tie))
        if not are_alike(average.inner, raw, body):
            links.append(average.compared(why_normal(average.inner, raw)))
        links += [] if are_alike(ctx, outside, rest) else [why_normal(ctx, outside)]
        return equation(ctx, average.written(body) + rest, expr, *((-1, link) for link in links))

    return Gathered(average, body, rest, Later(reason))


def under_one_sign(ctx: Context, expr: Expr) -> Gathered | None:
    return gather(ctx, expr, sp.Sum) or gather(ctx, expr, Expect)


def _common_range(ctx: Context, sums: list[Expr]) -> tuple[Expr, Expr]:
    part = first = limits(max(sums, key=lambda atom: has_atoms(atom.args[0])))
    for lo, hi in map(limits, sums):
        if hi - lo != first[1] - first[0] and are_near(part, (lo, hi)):
            part = overlap(ctx, part, (lo, hi)) or part
    return part


def _under(average: Average, atom: Expr) -> tuple[Expr, Expr, Reason | None] | None:
    """The atom as a body for this average, and what is left over; and why, unless that is plain."""
    if not average.index:
        return (atom.args[0], sp.S.Zero, None) if atom.args[1:] == average.scope else None
    ctx, (lo, hi), (start, end) = average.outer, limits(atom), average.scope
    if hi - lo == end - start:
        shifted = partial(reindex, atom, lo - start, False, ctx.names) if lo != start else None
        return body_at(atom, average.index + lo - start), sp.S.Zero, shifted
    if are_near((lo, hi), (start, end)) and overlap(ctx, (lo, hi), (start, end)) == (start, end):
        body, rest = body_at(atom, average.index), sp.Add(*outside(ctx, atom, (start, end)))
        whole = average.written(body) + rest
        return body, rest, lambda: equation(ctx, atom, whole, why_split(ctx, atom, (start, end)))
    return None


def telescoping(average: Average, term: Expr) -> Sequent:
    """Σ (F(t + 1) − F(t)) = F(hi + 1) − F(lo), for a range whose length is not negative."""
    ctx, index, (lo, hi) = average.outer, average.index, average.scope
    whole, names = over(sp.Sum, term, index, lo, hi + 1), ctx.names
    later, first, last = (substitute(term, {index: t}) for t in (index + 1, lo, hi + 1))
    shifted = reindex(with_limits(whole, lo + 1, hi + 1), sp.S.One, False, names)
    links = (-1, shifted), (-1, split_range(whole, lo, names)), split_range(whole, hi, names)
    return equation(ctx, average.written(later - term), last - first, *links)


def telescoped(average: Average, body: Expr) -> tuple[Expr, Reason]:
    """The sum, by parts: each term in a sequence's later entries moves on to the next index.

    With it comes the reason for which the sum, as it is `written`, has that value.
    """
    ctx, index, (lo, hi) = average.outer, average.index, average.scope
    present = {atom for atom in atoms(body) if average.varies(atom)}
    earlier = {atom: substitute(atom, {index: index - 1}) for atom in present}
    later = {atom for atom in present if earlier[atom] in present}
    moving = later | {earlier[atom] for atom in later}
    as_it_stands = partial(average.totalled, body)
    if not moving:
        return average.total(body), as_it_stands

    def moves(node: Basic) -> bool:
        return not moving.isdisjoint(atoms(node))

    terms = collect(body, moves)
    still = average.written(terms.pop(sp.S.One, sp.S.Zero))
    late = combine({m: c for m, c in terms.items() if moving.intersection(atoms(m)) <= later})
    early, moved = combine(terms) - late, substitute(late, {index: index - 1})
    remainder = combine({m: tidy(weight) for m, weight in collect(early + moved, moves).items()})
    value = substitute(early, {index: lo}) + substitute(late, {index: hi})
    if nonempty := average.is_nonempty():
        value += over(sp.Sum, remainder, index, lo + 1, hi) if remainder != 0 else 0
    elif remainder != 0 or not ctx.ordered(lo, hi + 1) or domain_of(body, average.inner.names):
        return average.total(body), as_it_stands
    value += still if still.args[0] != 0 else 0

    def reason() -> Sequent:
        if nonempty:
            firsts, lasts = average.written(early), average.written(late)
            shifted = reindex(with_limits(lasts, lo, hi - 1), sp.S.NegativeOne, False, ctx.names)
            links = [
                split_range(firsts, lo, ctx.names),
                split_range(lasts, hi - 1, ctx.names),
                shifted,
            ]
        else:
            links = [telescoping(average, moved)]
        by_parts = equation(ctx, average.written(body), value, *links)
        return equation(
            ctx, average.written(body), normal(ctx, value), by_parts, why_normal(ctx, value)
        )

    return normal(ctx, value), reason

"""Sums and expectations as one thing: a linear operation that keeps order."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ...terms.build import substitute
from ...terms.domains import domain_of
from ...terms.nodes import Expect, dot
from .context import Context
from .factoring import tidy
from .normal import normal
from .ranges import are_near, outside, overlap
from .terms import (
    atoms,
    body_at,
    collect,
    combine,
    free,
    has_atoms,
    limits,
    nested_atoms,
    over,
    unknowns,
)


@dataclass(frozen=True)
class Average:
    """Summation over a range or, where there is no index, expectation given some quantities."""

    outer: Context
    # Where a body lives: any index in the range, or any outcome.
    inner: Context
    index: Symbol | None
    # The limits, or what is conditioned on.
    scope: tuple[Any, ...]

    @classmethod
    def over(cls, ctx: Context, lo: Expr, hi: Expr) -> "Average":
        return cls(ctx, *ctx.enter(lo, hi), (lo, hi))

    @classmethod
    def of(cls, ctx: Context, atom: Any) -> "Average":
        if isinstance(atom, Expect):
            return cls(ctx, ctx.surely, None, atom.args[1:])
        return cls.over(ctx, *limits(atom))

    def body(self, atom: Any) -> Any:
        return normal(self.inner, body_at(atom, self.index) if self.index else atom.args[0])

    def varies(self, node: Any) -> bool:
        return self.index in free(node) if self.index else self.outer.is_random(node, self.scope)

    def is_unknown(self, node: Any) -> bool:
        """Whether the formula varies in a way that no explicit function of the index does."""
        if not self.index:
            return self.varies(node)
        return any(self.varies(atom) and unknowns(atom) for atom in nested_atoms(node))

    def at(self, body: Any, position: Expr, ctx: Context | None = None) -> Any:
        return normal(ctx or self.outer, substitute(body, {self.index: position}))

    def written(self, body: Any) -> Expr:
        if self.index:
            return over(sp.Sum, body, self.index, *self.scope)
        return Expect(body, *self.scope)

    def total(self, body: Any) -> Expr:
        return normal(self.outer, self.written(body))

    def is_nonempty(self) -> bool:
        return not self.index or self.outer.ordered(*self.scope)


@dataclass(frozen=True)
class Gathered:
    """A formula as `rest` plus the average of `body`."""

    average: Average
    body: Expr
    rest: Expr


def _pieces(ctx: Context, expr: Expr, head: Any) -> list[tuple[Expr, Any]]:
    """Pairs of a term and the atom of the given kind in which it is linear, or None."""

    def holds_atom(node: Any) -> bool:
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


def gather(ctx: Context, expr: Expr, head: Any) -> Gathered | None:
    """Bring the sums, or the expectations, in which the formula is linear under one sign."""
    pieces = _pieces(ctx, expr, head)
    found = [atom for _, atom in pieces if atom is not None]
    if not found:
        return None
    if head is Expect:
        average = Average.of(ctx, min(found, key=lambda atom: len(atom.args)))
    else:
        average = Average.over(ctx, *_common_range(ctx, found))
    bodies, rests = [], []
    for term, atom in pieces:
        parts = None if atom is None else _under(average, atom)
        if parts is None or average.varies(substitute(term, {atom: Symbol("#")})):
            rests.append(term)
        else:
            bodies.append(substitute(term, {atom: parts[0]}))
            rests.append(substitute(term, {atom: parts[1]}))
    if not bodies:
        return None
    return Gathered(average, normal(average.inner, sp.Add(*bodies)), normal(ctx, sp.Add(*rests)))


def _common_range(ctx: Context, sums: list[Any]) -> tuple[Expr, Expr]:
    part = first = limits(max(sums, key=lambda atom: has_atoms(atom.args[0])))
    for lo, hi in map(limits, sums):
        if hi - lo != first[1] - first[0] and are_near(part, (lo, hi)):
            part = overlap(ctx, part, (lo, hi)) or part
    return part


def _under(average: Average, atom: Any) -> tuple[Expr, Expr] | None:
    """The atom as a body for this average, and what is left over."""
    if not average.index:
        return (atom.args[0], sp.S.Zero) if atom.args[1:] == average.scope else None
    ctx, (lo, hi), (start, end) = average.outer, limits(atom), average.scope
    if hi - lo == end - start:
        return body_at(atom, average.index + lo - start), sp.S.Zero
    if are_near((lo, hi), (start, end)) and overlap(ctx, (lo, hi), (start, end)) == (start, end):
        return body_at(atom, average.index), sp.Add(*outside(ctx, atom, (start, end)))
    return None


def telescoped(average: Average, body: Expr) -> Expr:
    """The sum, by parts: each term in a sequence's later entries moves on to the next index."""
    ctx, index, (lo, hi) = average.outer, average.index, average.scope
    assert index is not None
    present = {atom for atom in atoms(body) if average.varies(atom)}
    earlier = {atom: substitute(atom, {index: index - 1}) for atom in present}
    later = {atom for atom in present if earlier[atom] in present}
    moving = later | {earlier[atom] for atom in later}
    if not moving:
        return average.total(body)

    def moves(node: Any) -> bool:
        return not moving.isdisjoint(atoms(node))

    terms = collect(body, moves)
    still = average.total(terms.pop(sp.S.One, sp.S.Zero))
    late = combine({m: c for m, c in terms.items() if moving.intersection(atoms(m)) <= later})
    early = combine(terms) - late
    remainder = collect(early + substitute(late, {index: index - 1}), moves)
    remainder = combine({monomial: tidy(weight) for monomial, weight in remainder.items()})
    ends = substitute(early, {index: lo}) + substitute(late, {index: hi})
    if average.is_nonempty():
        return still + normal(ctx, ends + over(sp.Sum, remainder, index, lo + 1, hi))
    if remainder == 0 and ctx.ordered(lo, hi + 1) and not domain_of(body, average.inner.names):
        return still + normal(ctx, ends)
    return average.total(body)

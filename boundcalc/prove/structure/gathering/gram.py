"""Vectors of any dimension, through their inner products.

The vector equations are solved for some of the vectors. A basis is then chosen among the
combinations whose norms occur, so that ‖u + v‖ stays one variable where it can, and every other
norm and inner product is written in the basis's Gram matrix, which is positive semidefinite.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import combinations

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason
from ....kernel.rules.averages import triangle
from ....kernel.rules.rearranging import rewritten
from ....kernel.rules.vectors import determinant, gram_minor, inner_bound
from ....kernel.sequents import Rejected, Sequent
from ....terms.build import relation
from ....terms.nodes import dot, norm
from ..contexts.atoms import Terms, atoms, collect, combine, has_atoms, unique, unsquared_in
from ..contexts.context import Context
from ..contexts.linear_forms import gram_entry
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import by_rewriting, magnitude
from ..contexts.restating import added, equation, expanded, rephrased, restated
from .gathered_facts import Pool
from .instances import EQUAL_ARGUMENTS

_LARGEST_FULL_MATRIX = 5
CAUCHY_SCHWARZ = "by the Cauchy–Schwarz inequality"


def _is_nonzero(ctx: Context, scalar: Expr) -> bool:
    if has_atoms(scalar):
        return ctx.evident(scalar, ">", 0) or ctx.evident(scalar, "<", 0)
    return ctx.shows(scalar, "!=", 0)


def _last_norm(product: Expr) -> Expr:
    return max(reversed(sp.Mul.make_args(product)), key=lambda factor: isinstance(factor, norm))


def vanishing(ctx: Context, fact: Boolean) -> Expr | None:
    """The vector that the fact declares to be zero."""
    if not (isinstance(fact, sp.Eq) and fact.rhs == 0):
        return None
    last = _last_norm(fact.lhs)
    if isinstance(last, norm) and (last == fact.lhs or _is_nonzero(ctx, fact.lhs / last)):
        return last.args[0]
    return None


def to_zero(ctx: Context, reason: Reason) -> Sequent:
    """From a fact that has a `vanishing` vector, the equation that this is 0."""
    theorem = reason()
    size = _last_norm(theorem.formula.lhs)
    if (scale := theorem.formula.lhs / size) != 1:
        theorem = equation(ctx, size, sp.S.Zero, (1 / scale, theorem))
    return rephrased(ctx, theorem, relation(size.args[0], "=", 0))


def from_zero(ctx: Context, theorem: Sequent, goal: Boolean) -> Sequent:
    """The other way."""
    size = norm(theorem.formula.lhs)
    theorem = rephrased(ctx, theorem, relation(size, "=", 0))
    return theorem if goal.lhs == size else added(ctx, goal, (goal.lhs / size, theorem))


class Basis:
    """Coordinates for vectors, in a basis that grows by exchange."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._solved: dict[Expr, Terms] = {}
        # Why a vector is what it was solved as, unless that is an identity.
        self._reasons: dict[Expr, Reason] = {}
        self._chosen: set[Expr] = set()

    def coordinates(self, vector: Expr) -> Terms:
        return self._reduced(collect(vector, self._ctx.names.is_vector))

    def _reduced(self, terms: Terms) -> Terms:
        total: Terms = {}
        for vector, coefficient in terms.items():
            parts = self._reduced(self._solved[vector]) if vector in self._solved else {vector: 1}
            for part, factor in parts.items():
                total[part] = total.get(part, 0) + coefficient * factor
        cleaned = ((v, tidy(c) if c.is_Add else c) for v, c in total.items())
        return {v: c for v, c in cleaned if c != 0}

    def expansion(self, vector: Expr) -> Reason:
        """That the vector is the combination which its coordinates now give."""
        now = copy(self)
        now._solved = dict(self._solved)

        def reason() -> Sequent:
            uses = now._uses(collect(vector, self._ctx.names.is_vector))
            links = ((c, why()) for c, why in uses)
            return equation(self._ctx, vector, combine(now.coordinates(vector)), *links)

        return reason

    def _uses(self, terms: Terms) -> Iterator[tuple[Expr, Reason]]:
        for vector, c in terms.items():
            if vector in self._solved:
                yield from [(c, self._reasons[vector])] if vector in self._reasons else []
                yield from self._uses({v: c * d for v, d in self._solved[vector].items()})

    def identity(self, term: Expr, value: Expr) -> Reason:
        """That a term in norms and inner products has a value, once its vectors are expanded."""
        sides = unique(
            side for atom in atoms(term) if isinstance(atom, norm | dot) for side in atom.args
        )
        reasons = list(map(self.expansion, sides)) if self._reasons else []

        def reason() -> Sequent:
            ctx, equations = self._ctx, [why() for why in reasons]
            with suppress(Rejected):
                return by_rewriting(ctx, term, value, *equations)
            changed = rewritten(term, tuple(each.statement for each in equations))
            left, right = (expanded(ctx, side, self._spread) for side in (changed, value))
            first = by_rewriting(ctx, term, changed, *equations)
            return equation(ctx, term, value, first, left, (-1, right))

        return reason

    def _spread(self, term: Expr) -> Expr:
        """With each square of a norm and each inner product in those of single vectors."""
        if term.is_Add:
            return sp.Add(*map(self._spread, term.args))
        if term.is_Mul:
            return combine(collect(sp.Mul(*map(self._spread, term.args)), has_atoms))
        if isinstance(term, dot) or (term.is_Pow and isinstance(term.base, norm) and term.exp == 2):
            sides = term.args if isinstance(term, dot) else term.base.args * 2
            return product(*(collect(side, self._ctx.names.is_vector) for side in sides))
        return term

    def _solve(self, vector: Expr, terms: Terms, pivot: Expr, zero: Reason | None) -> None:
        """The terms are the vector's coordinates, less the vector itself unless that is `zero`."""
        expansion, scale = self.expansion(vector), terms[pivot]
        self._solved[pivot] = value = {v: -c / scale for v, c in terms.items() if v != pivot}

        def reason() -> Sequent:
            links = [(-1 / scale, expansion()), *([(1 / scale, zero())] if zero else [])]
            return equation(self._ctx, pivot, combine(value), *links)

        if zero or self._reasons:
            self._reasons[pivot] = Later(reason)

    def annul(self, vector: Expr, reason: Reason) -> None:
        """Record that the vector is zero, by solving for its latest entry where possible."""
        terms = self.coordinates(vector)
        for pivot in sorted(terms, key=lambda v: (not terms[v].is_Rational, -_lateness(v))):
            if _is_nonzero(self._ctx, terms[pivot]):
                self._solve(vector, terms, pivot, reason)
                return

    def choose(self, vector: Expr) -> None:
        """Take the vector into the basis, in exchange for one that has not been chosen."""
        terms = self.coordinates(vector)
        pivot = next((v for v, c in terms.items() if c.is_Rational and v not in self._chosen), None)
        if len(terms) == 1:
            self._chosen.update(terms)
        elif pivot is not None and vector.is_Add:
            self._solve(vector, {**terms, vector: sp.S.NegativeOne}, pivot, None)
            self._chosen.add(vector)


def _lateness(vector: Expr) -> float:
    if isinstance(vector, AppliedUndef) and vector.args:
        return float(vector.args[0].as_coeff_Add()[0])
    return 0.5 if not vector.is_Symbol else 0


def product(left: Terms, right: Terms) -> Expr:
    return sp.Add(*(a * b * gram_entry(u, v) for u, a in left.items() for v, b in right.items()))


def solved_basis(pool: Pool) -> Basis:
    """The single vectors that are left once the equations are solved."""
    ctx, basis = pool.ctx, Basis(pool.ctx)
    for fact, why in pool.facts.items():
        if (vector := vanishing(ctx, fact)) is not None:
            basis.annul(vector, partial(to_zero, ctx, why))
    for a, b in _equal_values(pool, basis):
        gaps = {
            (x, y): basis.expansion(x - y) for x, y in zip(a.args, b.args, strict=True) if x != y
        }
        same = partial(_at_equal_arguments, ctx, a, b, gaps)
        if ctx.names.is_vector(a):
            basis.annul(a - b, same)
        else:
            pool.add(relation(a, "=", b), same, EQUAL_ARGUMENTS)
    return basis


def expand_products(pool: Pool, plain: bool = False) -> Basis:
    """Write each norm and inner product in one basis; if `plain`, in one of single vectors."""
    ctx, basis = pool.ctx, solved_basis(pool)
    for vector in sorted((n.args[0] for n in pool.of_kind(norm)), key=lambda v: v.is_Add):
        if not plain:
            basis.choose(vector)
    bare = unsquared_in((pool.goal, *pool.facts))
    for atom in pool.of_kind(norm, dot):
        left, right = basis.coordinates(atom.args[0]), basis.coordinates(atom.args[-1])
        if isinstance(atom, dot) or (left and (len(left) > 1 or atom not in bare)):
            term = atom if isinstance(atom, dot) else atom**2
            value = spelt = product(left, right)
        else:
            term, value, spelt = atom, sp.Add(*_lengths(ctx, left)), norm(combine(left))
        if term != value:
            pool.add(relation(term, "=", value), basis.identity(term, spelt), "on expanding")
    return basis


def _at_equal_arguments(
    ctx: Context, a: Expr, b: Expr, gaps: dict[tuple[Expr, Expr], Reason]
) -> Sequent:
    return by_rewriting(ctx, a, b, *(equation(ctx, *pair, why()) for pair, why in gaps.items()))


def _equal_values(pool: Pool, basis: Basis) -> Iterator[tuple[Expr, Expr]]:
    """The values of one function at vectors that the equations show to be equal."""
    is_vector = pool.ctx.names.is_vector
    values = [t for t in pool.terms if isinstance(t, AppliedUndef) and any(map(is_vector, t.args))]
    for a, b in combinations(values, 2):
        if a.func == b.func and len(a.args) == len(b.args):
            gaps = [x - y for x, y in zip(a.args, b.args, strict=True) if x != y]
            same = all(is_vector(g) and not basis.coordinates(g) for g in gaps)
            if same and pool.ctx.defined(a - b):
                yield a, b


def _lengths(ctx: Context, terms: Terms) -> list[Expr]:
    return [magnitude(ctx, coefficient) * norm(v) for v, coefficient in terms.items()]


def triangles(pool: Pool, basis: Basis, bare: set[Expr]) -> None:
    for atom in pool.of_kind(norm):
        terms = basis.coordinates(atom.args[0])
        if len(terms) > 1 and (atom in bare or any(norm(v) in bare for v in terms)):
            sides = [atom, *_lengths(pool.ctx, terms)]
            vectors = [-atom.args[0], *(c * v for v, c in terms.items())]
            for n, side in enumerate(sides):
                fact = relation(side, "<=", sp.Add(*sides) - side)
                why = partial(_closing, pool.ctx, fact, vectors, n, basis.expansion(atom.args[0]))
                pool.add(fact, why, "by the triangle inequality")


def _closing(
    ctx: Context, fact: Boolean, vectors: list[Expr], n: int, expansion: Reason
) -> Sequent:
    """One of some vectors that add up to zero is no longer than the others together."""
    others = sp.Add(*vectors[:n], *vectors[n + 1 :], evaluate=False)
    opposite = equation(ctx, others, -vectors[n], (-1, expansion()))
    return restated(
        ctx,
        triangle(others, ctx.names),
        fact,
        by_rewriting(ctx, norm(others), norm(vectors[n]), opposite),
    )


def cauchy_schwarz(pool: Pool, basis: Basis, bare: set[Expr]) -> None:
    for atom in pool.of_kind(dot):
        u, v = map(norm, atom.args)
        if not all(n in pool.atoms or not n.args[0].is_Add for n in (u, v)):
            continue
        (x, y), names = atom.args, pool.ctx.names
        if u in bare or v in bare:
            pool.add(relation(atom, "<=", u * v), partial(inner_bound, x, y, names), CAUCHY_SCHWARZ)
            pool.add(
                relation(-u * v, "<=", atom), partial(inner_bound, -x, y, names), CAUCHY_SCHWARZ
            )
        elif all(basis.coordinates(side) == {side: 1} for side in atom.args):
            fact = relation(atom**2, "<=", u**2 * v**2)
            pool.add(fact, partial(gram_minor, (x, y), names), CAUCHY_SCHWARZ)


def minors(pool: Pool, basis: Basis) -> None:
    """The Gram matrix's principal minors of order three, which complete it for three vectors."""
    vectors = unique(v for d in pool.of_kind(dot) for arg in d.args for v in basis.coordinates(arg))
    if len(vectors) > _LARGEST_FULL_MATRIX:
        return
    for triple in combinations(vectors, 3):
        if sum(gram_entry(u, v) in pool.atoms for u, v in combinations(triple, 2)) >= 2:
            minor = determinant(tuple(tuple(gram_entry(u, v) for v in triple) for u in triple))
            why = partial(gram_minor, triple, pool.ctx.names)
            pool.add(relation(minor, ">=", 0), why, "since a Gram matrix is positive semidefinite")

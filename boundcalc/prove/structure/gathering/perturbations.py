"""Norms of products of matrices, and of differences of products, by those of the factors.

A difference changes one factor at a time. So AB − CD is (A − C)B + C(B − D), and its norm is at
most ‖A − C‖‖B‖ + ‖C‖‖B − D‖. Inverses change by A⁻¹ − C⁻¹ = A⁻¹(C − A)C⁻¹.
"""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp
from sympy import Expr

from ....terms import linear_algebra as la
from ....terms.cited.matrix_algebra import Word, word_of
from ....terms.linear_algebra import IDENTITY, inverse, opnorm
from ....terms.nodes import norm
from ..contexts.atoms import INEQUALITIES, atoms, collect
from ..contexts.normal_form import normal
from .citing_laws import cite
from .gathered_facts import Pool
from .norm_facts import add_regrouped

_LONGEST_WORD = 4
# The factors on the left, the one in the middle, and those on the right.
_Split = tuple[Word, Expr, Word]


def add_perturbations(pool: Pool) -> None:
    ctx, goal = pool.ctx, pool.goal
    for size in atoms(goal.lts) if isinstance(goal, INEQUALITIES) else ():
        if size.func not in (norm, opnorm) or not la.is_matrix(size.args[0], ctx.names):
            continue
        if size.func == opnorm:
            add_regrouped(pool, size, [atom for atom in atoms(goal) if atom.func == opnorm])
        terms = collect(size.args[0], ctx.names.is_vector)
        words = list(map(word_of, terms))
        if len(terms) > 2 or max(map(len, words)) > _LONGEST_WORD:
            continue
        if len(terms) == 2 and not sum(terms.values()) and len(words[0]) == len(words[1]):
            # Either factor may be changed first.
            for first, second in permutations(terms):
                _by_changes(pool, size, word_of(first), word_of(second), terms[first])
        if size.func is norm and max(map(len, words)) > 1:
            _by_factors(pool, size, terms)


def add_invertibility(pool: Pool) -> None:
    for term in (term for term in atoms(pool.goal) if term.func == la.det):
        if term.args[0].is_Add and IDENTITY in term.args[0].args:
            cite(pool, "near_identity", IDENTITY - term.args[0])


def _product(word: Word) -> Expr:
    return la.times(*word) if word[1:] else (*word, IDENTITY)[0]


def _by_factors(pool: Pool, size: Expr, terms: dict[Expr, Expr]) -> None:
    """Any one factor of a product may keep the Frobenius norm."""
    if len(terms) == 2:
        cite(pool, "norm_triangle", size, *(x for word, c in terms.items() for x in (c, word)))
    for word in map(word_of, terms):
        for n, factor in enumerate(word):
            if norm(factor) in pool.terms:
                _bound(pool, size, (word[:n], factor, word[n + 1 :]))


def _by_changes(pool: Pool, size: Expr, first: Word, second: Word, scale: Expr) -> None:
    splits = list(_changes(first, second))
    if splits == [((), first[0] - second[0], ())]:
        return
    pieces = [scale * _product((*left, middle, *right)) for left, middle, right in splits]
    while pieces[1:]:
        piece = pieces.pop()
        cite(pool, "norm_triangle", size, sp.S.One, piece, sp.S.One, sp.Add(*pieces))
    for left, middle, right in splits:
        _bound(pool, size, (left, scale * middle, right))


def _changes(first: Word, second: Word) -> Iterator[_Split]:
    for n, (a, b) in enumerate(zip(first, second, strict=True)):
        if a != b and a.func == b.func == inverse:
            yield (*second[:n], a), b.args[0] - a.args[0], (b, *first[n + 1 :])
        elif a != b:
            yield second[:n], a - b, first[n + 1 :]


def _bound(pool: Pool, like: Expr, split: _Split) -> None:
    left, middle, right = split
    if left or right:
        cite(pool, "product_norm", like, _product(left), middle, _product(right))
    _as_written(pool, like.func(middle))
    for word in (left, right):
        if word:
            _bound(pool, opnorm(word[0]), ((), word[0], word[1:]))


def _as_written(pool: Pool, size: Expr) -> None:
    """Tie a factor's norm to what the claim says: of its transpose or its inverse."""
    ctx, matrix = pool.ctx, size.args[0]
    if matrix.has(la.transpose):
        matrix = normal(ctx, la.transpose(matrix))
        cite(pool, "transposed_norm", matrix)
    for fact in ctx.given if size.func == opnorm and matrix.func == inverse else ():
        order = fact.args[0] if fact.is_Relational else fact
        if order.func == la.margin and order.args[1] == matrix.args[0]:
            level = collect(order.args[0], ctx.names.is_vector).get(IDENTITY, sp.S.Zero)
            cite(pool, "inverse_norm", matrix.args[0], level)

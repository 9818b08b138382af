"""Facts about the ℓₚ norms, any norm and its dual, and the operator norm, as they occur."""

from collections.abc import Sequence
from itertools import combinations, permutations

import sympy as sp
from sympy import Expr

from ....terms import linear_algebra as la
from ....terms.cited.matrix_laws import reciprocal_exponent, resized
from ....terms.nodes import Expect, dot, norm
from ..contexts.atoms import Terms, collect
from ..contexts.lowest_terms import tidy
from ..contexts.matrix_forms import size_of
from .citing_laws import cite
from .gathered_facts import Pool

_MOST_NORMS = 6


def add_norm_facts(pool: Pool) -> None:
    size = size_of(pool.ctx)
    others = [atom for atom in pool.atoms if atom.func in (*la.NORMS, la.opnorm)][:_MOST_NORMS]
    every = [*(atom for atom in others if atom.func != la.opnorm), *pool.of_kind(norm)]
    for like in others:
        cite(pool, "nonnegative_norm", like)
        if isinstance(like.args[0], sp.Sum | Expect):
            cite(pool, "norm_of_average", like)
        add_regrouped(pool, like, others)
    measured = {v for atom in pool.of_kind(dot) for v in atom.args}
    for first, second in combinations(every, 2) if others else ():
        same = first.args[0] == second.args[0]
        if same and size is not None and None not in map(reciprocal_exponent, (first, second)):
            _ = any(
                cite(pool, "compared_norms", *pair, size) for pair in permutations((first, second))
            )
        if same or {first.args[0], second.args[0]} & measured or len(every) == 2:
            cite(pool, "dual_norms", first, second)
    for entry in (atom for atom in list(pool.atoms) if atom.func == la.coordinate):
        for like in (atom for atom in every if atom.args[0] == entry.args[0] and size is not None):
            cite(pool, "coordinate_bound", like, entry.args[1], size)


def add_regrouped(pool: Pool, like: Expr, others: Sequence[Expr]) -> None:
    """The triangle inequality, where what a norm holds is made of what others of its kind hold."""
    is_vector = pool.ctx.names.is_vector
    kin = [atom.args[0] for atom in others if atom == resized(like, atom.args[0]) != like]
    whole, own = collect(like.args[0], is_vector), {u: collect(u, is_vector) for u in kin}
    groups = [*combinations(kin, 2), *[tuple(kin)] * (len(kin) > 2)]
    for group in groups:
        if shares := _shares(whole, [own[u] for u in group]):
            _one_by_one(pool, like, [pair for pair in zip(shares, group, strict=True) if pair[0]])
    if len(kin) > 2:
        _one_by_one(pool, like, [(c, single) for single, c in whole.items()])


def _one_by_one(pool: Pool, like: Expr, parts: list[tuple[Expr, Expr]]) -> None:
    while parts[1:]:
        last = parts.pop()
        rest = (sp.S.One, sp.Add(*(c * u for c, u in parts))) if parts[1:] else parts[0]
        cite(pool, "norm_triangle", like, *last, *rest)


def _shares(whole: Terms, parts: list[Terms]) -> list[Expr] | None:
    """The multiples of the parts that add up to the whole."""
    keys = dict.fromkeys(key for terms in (*parts, whole) for key in terms)
    rows = [[terms.get(key, sp.S.Zero) for terms in (*parts, whole)] for key in keys]
    solved: list[list[Expr]] = []
    for n in range(len(parts)):
        if not (held := [row for row in rows if row[n] != 0]):
            return None
        pivot = max(held, key=lambda row: row[n].is_Rational)
        rows.remove(pivot)
        pivot = [entry / pivot[n] for entry in pivot]
        for row in (*rows, *solved):
            row[:] = [tidy(a - row[n] * b) for a, b in zip(row, pivot, strict=True)]
        solved.append(pivot)
    return None if any(row[-1] != 0 for row in rows) else [row[-1] for row in solved]

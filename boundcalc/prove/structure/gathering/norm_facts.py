"""Facts about the ℓₚ norms, any norm and its dual, and the operator norm, as they occur."""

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
    ctx, size = pool.ctx, size_of(pool.ctx)
    others = [atom for atom in pool.atoms if atom.func in (*la.NORMS, la.opnorm)][:_MOST_NORMS]
    every = [*(atom for atom in others if atom.func != la.opnorm), *pool.of_kind(norm)]
    for like in others:
        cite(pool, "nonnegative_norm", like)
        if isinstance(like.args[0], sp.Sum | Expect):
            cite(pool, "norm_of_average", like)
        kin = [atom.args[0] for atom in others if atom == resized(like, atom.args[0]) != like]
        for u, v in combinations(kin, 2):
            terms = (collect(x, ctx.names.is_vector) for x in (like.args[0], u, v))
            if shares := _shares(*terms):
                cite(pool, "norm_triangle", like, shares[0], u, shares[1], v)
        parts = [c * v for v, c in collect(like.args[0], ctx.names.is_vector).items()]
        while len(kin) > 2 and len(parts) > 1 and like.args[0].is_Add:
            cite(pool, "norm_triangle", like, sp.S.One, parts.pop(), sp.S.One, sp.Add(*parts))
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


def _shares(whole: Terms, u: Terms, v: Terms) -> tuple[Expr, Expr] | None:
    """The a and b with which the whole is au + bv."""
    rows = [[terms.get(key, sp.S.Zero) for terms in (u, v, whole)] for key in u | v | whole]
    for (a, b, c), (d, e, f) in combinations(rows, 2):
        if (scale := tidy(a * e - b * d)).is_Rational and scale != 0:
            x, y = tidy((c * e - b * f) / scale), tidy((a * f - c * d) / scale)
            return None if any(tidy(p * x + q * y - r) != 0 for p, q, r in rows) else (x, y)
    return None

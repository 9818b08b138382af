"""When the tower rule E[E[X | Y]] = E[X] may be used.

Each expectation that a claim writes is finite. The search makes up others, as when it splits
E[X − Y] into E[X] − E[Y], and these may not exist. Mostly that does no harm: finitely many
finite means are also the means of some law on finitely many outcomes (Richter's theorem), under
which every expectation exists. Taken fibre by fibre, that covers each conditioning by itself, and
the tower rule along one increasing chain of them.

It does not cover the tower rule through two conditionings of which neither holds the other. In
the paradox of the two envelopes, E[X | Y] > Y and E[Y | X] > X, which averaged would contradict
each other. So off that one chain, X is first shown to have a finite mean.
"""

from collections.abc import Callable, Iterator
from typing import Any

import sympy as sp
from sympy import Expr

from ...core.build import substitute
from ...core.conditioning import Conditions, are_nested, is_one_chain
from ...core.nodes import BINDERS, Expect, Indicator, dot, is_entry, norm
from ...core.randomness import expectations
from .context import Context
from .terms import collect, free, free_names, nested_atoms


def may_tower(ctx: Context, body: Expr, through: Conditions) -> bool:
    """Whether the mean of `body` may be taken as the mean of its expectation given `through`."""
    work = ctx.work
    if work.once("one chain", lambda: is_one_chain(work.written)) or through in work.chain:
        return True
    if _has_finite_mean(ctx.surely, body):
        return True
    # An index that the search brought in stands for many conditionings.
    single = free_names(sp.Tuple(*through)) <= work.own_names
    if single and all(are_nested(through, other) for other in work.chain):
        work.chain.append(through)
        return True
    return False


def _has_finite_mean(ctx: Context, body: Expr) -> bool:
    """By sums and Cauchy–Schwarz, from what the claim's own expectations hold."""

    def compute() -> bool:
        written = [part for formula in ctx.work.written for part in _averaged(ctx, formula, body)]
        means = _solved(ctx, written)
        bases = (m.base for m in means if m.is_Pow and m.exp == 2)
        squares = _solved(ctx, [b.args[0] if isinstance(b, norm | sp.Abs) else b for b in bases])
        return _is_integrable(ctx, body, means, squares)

    return bool(ctx.remember(("finite mean", body), compute))


def _averaged(ctx: Context, node: Any, wanted: Expr) -> Iterator[Expr]:
    """What a formula averages, at the indices where it may speak of the same entries."""
    if not expectations(node) or isinstance(node, sp.Piecewise | sp.Or | sp.Implies):
        return
    if isinstance(node, BINDERS):
        inside, (index, lo, hi) = node.args
        shifts = {arg - index for entry in _entries(inside) for arg in entry.args}
        picks = {arg for entry in _entries(wanted) for arg in entry.args}
        places = {pick - shift for pick in picks for shift in shifts if index not in free(shift)}
        for place in sorted(places, key=sp.default_sort_key):
            fixed = ctx.names.is_integer(place) and not ctx.is_random(place)
            if fixed and ctx.ordered(lo, place) and ctx.ordered(place, hi):
                yield from _averaged(ctx, substitute(inside, {index: place}), wanted)
    elif isinstance(node, Expect):
        yield node.args[0]
    else:
        for arg in node.args:
            yield from _averaged(ctx, arg, wanted)


def _entries(node: Any) -> list[Any]:
    return [atom for atom in nested_atoms(node) if is_entry(atom)]


def _terms(ctx: Context, formula: Expr) -> dict[Expr, Expr]:
    terms = collect(formula, ctx.is_random, ctx.is_random)
    return {monomial: factor for monomial, factor in terms.items() if monomial != 1}


def _solved(ctx: Context, members: list[Expr]) -> set[Expr]:
    """The random monomials that lie in a linear space, given some of its members."""
    rows, found = [_terms(ctx, member) for member in members], set[Expr]()

    def is_left(monomial: Expr, row: dict[Expr, Expr]) -> bool:
        factor = row[monomial]
        if row.keys() - found != {monomial} or ctx.names.is_vector(factor):
            return False
        return ctx.evident(factor, ">", 0) or ctx.evident(factor, "<", 0)

    while new := {monomial for row in rows for monomial in row if is_left(monomial, row)}:
        found |= new
    return found


def _is_integrable(ctx: Context, body: Expr, means: set[Expr], squares: set[Expr]) -> bool:
    def every(test: Callable[[Expr], bool], formula: Expr) -> bool:
        return all(map(test, _terms(ctx, formula)))

    def has_square(part: Expr) -> bool:
        if isinstance(part, norm | sp.Abs | Expect):
            return part in squares or every(has_square, part.args[0])
        return part in squares

    def has_mean(part: Expr) -> bool:
        if part in means or has_square(part):
            return True
        if isinstance(part, norm | sp.Abs | Expect):
            return every(has_mean, part.args[0])
        factors = [f for f in sp.Mul.make_args(part) if not isinstance(f, Indicator)]
        if len(factors) < len(sp.Mul.make_args(part)):
            return every(has_mean, sp.Mul(*factors))
        if isinstance(part, dot):
            factors = list(part.args)
            if not all(map(ctx.is_random, factors)):
                return all(every(has_mean, side) for side in factors)
        elif part.is_Pow and part.exp == 2:
            factors = [part.base] * 2
        return len(factors) == 2 and all(every(has_square, factor) for factor in factors)

    return every(has_mean, body)

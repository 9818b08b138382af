"""The triangle inequality for the norm or the absolute value of a sum or a mean."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr

from ....algebra.reasons import Later, Reason
from ....kernel.rules import averages as laws
from ....kernel.sequents import Sequent
from ....terms.build import absolute, relation
from ....terms.nodes import Expect, norm
from ..contexts.atoms import (
    atoms,
    collect,
)
from ..contexts.context import Context
from ..contexts.normal_form import are_alike, by_rewriting, normal
from ..contexts.restating import added, equation
from .gathered_facts import Pool
from .sums_and_means import Gathered, under_one_sign


def _gatherings(ctx: Context, total: Expr) -> Iterator[Gathered]:
    """A formula under one sign; and with the rest shared among the terms, as in a mean less μ."""
    if not (found := under_one_sign(ctx, total)):
        return
    yield found
    average = found.average
    if found.rest != 0 and average.is_nonempty() and not average.varies(found.rest):
        body = normal(average.inner, found.body + found.rest / average.total(sp.S.One))
        if are_alike(ctx, average.total(body), total):
            written = average.written(body)
            yield Gathered(
                average, body, sp.S.Zero,
                lambda: equation(ctx, written, total, average.totalled(body)),
            )  # fmt: skip
        if average.index and (shared := _by_weights(found, total)):
            yield shared


def _by_weights(found: Gathered, total: Expr) -> Gathered | None:
    """The rest shared in proportion to the weights of the vectors, if those add up to 1."""
    average, ctx = found.average, found.average.outer
    weight, *others = collect(found.body, ctx.names.is_vector).values() or [sp.S.One]
    if others or not (ctx.names.is_vector(total) and average.varies(weight)):
        return None
    weight = -weight if weight.could_extract_minus_sign() else weight
    whole = relation(average.total(weight), "=", 1)
    if whole.lhs != 1 and whole not in ctx.facts:
        return None
    body = normal(average.inner, found.body + weight * found.rest)

    def reason() -> Sequent:
        links = [average.totalled(body)]
        if whole.lhs != 1:
            links.append(by_rewriting(ctx, average.total(body), total, ctx.established(whole)))
        return equation(ctx, average.written(body), total, *links)

    return Gathered(average, body, sp.S.Zero, Later(reason))


def _triangle_bound(ctx: Context, size: Expr, found: Gathered) -> tuple[Expr, Reason]:
    """A bound on the norm or absolute value of a sum or expectation, by that of its terms."""
    measure = norm if isinstance(size, norm) else absolute
    bound = found.average.total(measure(found.body)) + normal(ctx, measure(found.rest))

    def reason() -> Sequent:
        mean, tie = found.average.written(found.body), found.reason()
        both = sp.Add(mean, found.rest, evaluate=False)
        steps = [laws.triangle(each, ctx.names) for each in (mean, both)[: 1 + (found.rest != 0)]]
        same = by_rewriting(ctx, measure(tie.formula.lhs), size, tie)
        return added(ctx, relation(size, "<=", bound), (-1, same), *steps)

    return bound, reason


def add_triangles(pool: Pool) -> None:
    bars = {size for f in (pool.goal, *pool.facts) for size in _outer_bars(f)}
    known = [size for size in bars if all(atom in pool.atoms for atom in atoms(size))]
    for size in [*pool.of_kind(norm), *sorted(known, key=sp.default_sort_key)]:
        wanted = size.has(sp.Sum, Expect) and relation(size, "=", 0) not in pool.facts
        wanted = wanted and pool.ctx.defined(size)
        for found in _gatherings(pool.ctx, size.args[0]) if wanted else ():
            bound, reason = _triangle_bound(pool.ctx, size, found)
            pool.add(relation(size, "<=", bound), reason, "by the triangle inequality")


def _outer_bars(node: Basic) -> Iterator[Expr]:
    if isinstance(node, sp.Abs):
        yield node
    elif atoms(node) not in ((), (node,)):
        for arg in node.args:
            yield from _outer_bars(arg)

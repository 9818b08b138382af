"""Σ a_t f(a_1 + … + a_t) against the integral of f, as in the analysis of adaptive step sizes."""

from dataclasses import replace
from typing import Any

import sympy as sp

from ....terms.build import relation, substitute
from ....terms.evidence import Proof
from ..averages import Average
from ..normal import normal
from ..pool import Pool
from ..terms import atoms, body_at, free, limits, rewrite, with_limits
from .integrals import Stretch, is_elementary
from .shapes import Series


def add_running_sum_bounds(pool: Pool) -> None:
    for atom in pool.unseen("running sum", sp.Sum):
        average = Average.of(pool.ctx, atom)
        body, scope = average.body(atom), (average.scope[0], average.index)
        running = [a for a in atoms(body) if isinstance(a, sp.Sum) and limits(a) == scope]
        if len(running) == 1 and average.is_nonempty():
            _compare(pool, atom, average, running[0])


def _compare(pool: Pool, atom: Any, average: Average, running: Any) -> None:
    """The terms are rectangles of width a_t, each as high as f is at its right edge."""
    ctx, (lo, hi), index = pool.ctx, average.scope, average.index
    if index in free(running.args[0]):
        return
    x, body = ctx.real_variable(), average.body(atom)
    width = normal(average.inner, body_at(running, index))
    height = rewrite(body, lambda found: x if found == running else found) / width
    if index in free(height) or not is_elementary(height, x):
        return
    if not average.inner.shows(width, ">=", 0):
        return
    whole = normal(ctx, with_limits(running, lo, hi))
    # Where f has no integral from 0, the first rectangle is kept as it is.
    for start, kept in ((sp.S.Zero, 0), (average.at(width, lo), average.at(body, lo))):
        # Side conditions on x alone would not look at the unknowns that bound it.
        sign = relation(x, ">" if ctx.shows(start, ">", 0) else ">=", 0)
        graph = Series(replace(average, outer=ctx.assuming(sign)), substitute(height, {x: index}))
        stretch = Stretch(graph, start, whole)
        if (area := stretch.integral()) is not None and (trend := stretch.sign(1)):
            fact = relation(atom, ">=" if trend[0] > 0 else "<=", normal(ctx, kept + area))
            pool.add(fact, Proof("{} (comparison with an integral).", (fact,), (trend[1],)))
            return

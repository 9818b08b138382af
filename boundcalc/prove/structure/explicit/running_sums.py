"""Σ a_t f(a_1 + … + a_t) against the integral of f, as in the analysis of adaptive step sizes."""

import sympy as sp
from sympy import Expr

from ....kernel.rules.explicit_sums import slope
from ....terms.build import relation, substitute
from ....terms.nodes import free
from ..contexts.atoms import atoms, body_at, limits, rewrite
from ..contexts.normal_form import normal
from ..gathering.gathered_facts import Pool
from .integrals import real_primitive
from .terms_and_steps import Estimate, Explicit, shown


def add_running_sum_bounds(pool: Pool) -> None:
    for atom in pool.unseen("running sum", sp.Sum):
        series = Explicit.of(pool.ctx, atom)
        scope = (series.lo, series.index)
        running = [a for a in atoms(series.body) if isinstance(a, sp.Sum) and limits(a) == scope]
        proper = len(running) == 1 and series.average.is_nonempty()
        if proper and (found := _compare(series, running[0])):
            found.add_to(pool)


def _compare(series: Explicit, running: Expr) -> Estimate | None:
    """The terms are rectangles of width a_t, each as high as f is at its right edge."""
    ctx, inner, k, x = series.ctx, series.average.inner, series.index, series.ctx.real_variable()
    if k in free(running.args[0]):
        return None
    width = normal(inner, body_at(running, k))
    height = rewrite(series.body, lambda found: x if found == running else found) / width
    if k in free(height) or not inner.shows(width, ">=", 0):
        return None
    beyond = ctx.assuming(relation(x, ">", 0))
    if (area := real_primitive(height, x, beyond)) is None:
        return None
    sign = ">=" if shown(beyond, relation(slope(height, x, 1), ">=", 0)) else "<="
    # Where f has no integral from 0, the first rectangle is kept as it is.
    for first, start in ((False, sp.S.Zero), (True, series.at(series.lo, width))):
        kept = normal(ctx, series.at(series.lo)) if first else 0
        bound = kept + substitute(area, {x: running}) - substitute(area, {x: start})
        hints = [relation(start, "<=", series.at(t, running)) for t in (k - 1, k) if first]
        if found := series.guessed(sign, bound, first, "by comparison with an integral", *hints):
            return found
    return None

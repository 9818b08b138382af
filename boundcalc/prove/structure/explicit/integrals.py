"""Sums against integrals: rectangles, midpoints, and Euler–Maclaurin's formula."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason
from ....core.budget import Effort
from ....kernel.rules.explicit_sums import Method, Quadrature, by_integral, slope
from ....kernel.sequents import Sequent
from ....terms.build import build, relation
from ....terms.functions import BY_HEAD
from ....terms.nodes import free
from ..contexts.atoms import has_atoms, rebuild, unique
from ..contexts.context import DIRECT, SIDE, Context
from .primitives import primitive
from .terms_and_steps import Estimate, Explicit, shown

_MIDPOINT: Method = (S.Half, 2, False)


def is_elementary(node: Basic, x: Symbol) -> bool:
    """Whether the formula is built from functions that are continuous wherever defined."""
    if x not in free(node) or node == x:
        return True
    smooth = node.func in BY_HEAD and node.func not in (sp.gamma, sp.loggamma)
    known = node.is_Add or node.is_Mul or node.is_Pow or smooth
    return known and all(is_elementary(arg, x) for arg in node.args)


def real_primitive(term: Expr, x: Symbol, where: Context) -> Expr | None:
    """A guess at an antiderivative, with no logarithm of a negative number."""

    def real(node: Expr) -> Expr:
        if isinstance(node, sp.log) and where.obvious(relation(node.args[0], "<", 0)):
            return build(sp.log, -node.args[0])
        return rebuild(node, real) if x in free(node) else node

    guess = primitive(term, x) if is_elementary(term, x) else None
    if guess is None or guess.has(sp.I, sp.zoo, sp.nan) or not is_elementary(guess, x):
        return None
    return real(guess)


class _Graph:
    """The term of a sum as a function of a real variable."""

    def __init__(self, series: Explicit) -> None:
        self.series, self.ctx, self.x = series, series.ctx, series.ctx.real_variable()
        self.term = series.at(self.x)
        self.primitive = real_primitive(self.term, self.x, self.inside((S.One, 1, True)))

    def inside(self, method: Method) -> Context:
        """Strictly between the ends of a method's integral."""
        (offset, _, apart), ctx, x = method, self.ctx, self.x
        before, after = (0, 0) if apart else (offset, 1 - offset)
        ends = relation(self.series.lo - before, "<", x), relation(x, "<", self.series.hi + after)
        # A stretch that is opened inside this one needs a variable of its own.
        return ctx.remember(ends, lambda: replace(ctx, used=ctx.used | {x.name}).assuming(*ends))

    def trend(self, method: Method, side: int) -> Reason | None:
        """Why the derivative has the sign with which the method bounds the sum on that side."""
        offset, order, _ = method
        derivative, sign = slope(self.term, self.x, order), sp.sign(sp.bernoulli(order, offset))
        return shown(self.inside(method), relation(derivative, "<=" if sign == side else ">=", 0))

    def bounds(self, method: Method, side: int) -> Iterator[Estimate]:
        series, ctx, inside = self.series, self.ctx, self.inside(method)
        way = (series.until(series.hi), self.primitive, self.x, method, side)
        found = Quadrature(way, ctx.names)
        if not all(shown(ctx, need, SIDE) for need in found.at_ends):
            return
        reasons = [shown(inside, c, _depth(c)) for c in unique((*found.inside, found.trend))]

        def reason() -> Sequent:
            premises = tuple(inside.closed(each()) for each in reasons if each)
            return by_integral(way, ctx.names.integers, premises)

        if all(reasons):
            words = _words(method, isinstance(found.trend, sp.Ge))
            yield series.estimate(found.bound.rel_op, found.bound.rhs, words, reason, self.term)


def _words(method: Method, is_positive: bool) -> str:
    """The method, and the sign of the derivative that it rests on."""
    order = method[1]
    if order == 1:
        return f"by comparison with an integral, as {{}} {'rises' if is_positive else 'falls'}"
    if order == 2:
        name = "midpoint" if method == _MIDPOINT else "trapezoid"
        return f"by the {name} rule, as {{}} is {'convex' if is_positive else 'concave'}"
    sign = "positive" if is_positive else "negative"
    return f"by Euler–Maclaurin's formula, as the {order}th derivative of {{}} is {sign} or 0"


def _depth(need: Boolean) -> int:
    return SIDE if isinstance(need, sp.Or | sp.Ne | sp.Gt) else DIRECT


def integral_bounds(series: Explicit, side: int) -> Iterator[Estimate]:
    """The simplest bounds first. The range is not empty."""
    if has_atoms(series.body) or (graph := _Graph(series)).primitive is None:
        return
    for offset in (S.One, S.Zero):
        if graph.trend((offset, 1, True), side):
            yield from graph.bounds((offset, 1, False), side)
            yield from graph.bounds((offset, 1, True), side)
            break
    if series.ctx.work.budget.effort == Effort.QUICK:
        return
    trapezoids = [(S.One, order, True) for order in (2, 4, 6, 8)]
    if graph.trend(trapezoids[0], -side):
        yield from graph.bounds(_MIDPOINT, side)
    for method in trapezoids[: 2 if len(free(graph.term)) > 1 else None]:
        if graph.trend(method, side):
            yield from graph.bounds(method, side)
        elif not graph.trend(method, -side):
            return

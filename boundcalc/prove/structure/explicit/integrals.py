"""Sums against integrals: rectangles, midpoints, and Euler–Maclaurin's formula."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ....core.budget import Effort
from ....terms.build import build, relation, substitute
from ....terms.evidence import Proof
from ....terms.functions import BY_HEAD
from ..context import DIRECT
from ..factoring import tidy
from ..terms import free, has_atoms, rebuild
from .primitives import primitive
from .shapes import Estimate, Series

_HALF = sp.Rational(1, 2)


def is_elementary(node: Any, x: Symbol) -> bool:
    """Whether the formula is built from functions that are continuous wherever defined."""
    if x not in free(node) or node == x:
        return True
    smooth = node.func in BY_HEAD and node.func not in (sp.gamma, sp.loggamma)
    known = node.is_Add or node.is_Mul or node.is_Pow or smooth
    return known and all(is_elementary(arg, x) for arg in node.args)


class Stretch:
    """A term as a function of a real variable between two ends."""

    def __init__(self, series: Series, start: Expr, end: Expr) -> None:
        self.ctx, self.start, self.end = series.ctx, start, end
        self.x = x = self.ctx.real_variable()
        self.term = series.at(x)
        # A stretch that is opened inside this one needs a variable of its own.
        inside = replace(self.ctx, used=self.ctx.used | {x.name})
        self.closed = inside.assuming(relation(start, "<=", x), relation(x, "<=", end))
        self.open = inside.assuming(relation(start, "<", x), relation(x, "<", end))
        self._signs: dict[int, tuple[int, Proof] | None] = {}

    def _is_smooth(self, formula: Expr) -> bool:
        """Whether the formula has every derivative inside, and is continuous where defined."""
        for raised in formula.atoms(sp.Pow):
            base, exponent = raised.args
            if self.x in free(raised) and not exponent.is_Integer:
                where = self.closed if self.x in free(exponent) else self.open
                if not (where.defined(base) and where.shows(base, ">", 0)):
                    return False
        return self.open.defined(formula)

    def integral(self) -> Expr | None:
        x, term = self.x, self.term
        guess = primitive(term, x)
        if guess is None or guess.has(sp.I, sp.zoo, sp.nan) or not is_elementary(guess, x):
            return None
        if not self._is_smooth(term):
            return None
        found = self._with_real_logarithms(guess)
        if not (self.closed.defined(found) and self._is_smooth(found)):
            return None
        slope = found.diff(x)
        if slope != term and not self.open.prove(relation(slope, "=", term), DIRECT):
            return None
        return substitute(found, {x: self.end}) - substitute(found, {x: self.start})

    def _with_real_logarithms(self, node: Any) -> Any:
        if self.x not in free(node):
            return node
        if isinstance(node, sp.log) and self.open.obvious(relation(node.args[0], "<", 0)):
            return build(sp.log, -node.args[0])
        return rebuild(node, self._with_real_logarithms)

    def derivative(self, order: int) -> Expr:
        return tidy(self.term.diff(self.x, order))

    def sign(self, order: int) -> tuple[int, Proof] | None:
        """The one sign that a derivative has inside."""
        if order not in self._signs:
            slope = self.derivative(order)
            proofs = ((s, self.open.prove(relation(s * slope, ">=", 0), DIRECT)) for s in (1, -1))
            self._signs[order] = next(((s, proof) for s, proof in proofs if proof), None)
        return self._signs[order]


def integral_bounds(series: Series, side: int) -> Iterator[Estimate]:
    """The simplest bounds first. The range is not empty."""
    lo, hi = series.lo, series.hi
    if has_atoms(series.body) or not is_elementary(series.body, series.index):
        return
    inside = Stretch(series, lo, hi)
    if (area := inside.integral()) is None:
        return
    if trend := inside.sign(1):
        # The rectangles lie on the wanted side of the graph if each starts at this end.
        forwards = trend[0] == side
        wider = Stretch(series, *((lo, hi + 1) if forwards else (lo - 1, hi)))
        whole, wider_trend = wider.integral(), None
        if whole is not None and (wider_trend := wider.sign(1)) and wider_trend[0] == trend[0]:
            yield Estimate(whole, "comparison with an integral", (wider_trend[1],))
        end = series.at(hi if forwards else lo)
        yield Estimate(area + end, "comparison with an integral", (trend[1],))
    if series.ctx.work.budget.effort == Effort.QUICK:
        return
    if (bend := inside.sign(2)) and bend[0] == side:
        around = Stretch(series, lo - _HALF, hi + _HALF)
        whole = around.integral()
        if whole is not None and (bend := around.sign(2)) and bend[0] == side:
            yield Estimate(whole, "the midpoint rule", (bend[1],))
    yield from _euler_maclaurin(series, inside, area, side)


def _euler_maclaurin(series: Series, inside: Stretch, area: Expr, side: int) -> Iterator[Estimate]:
    """After p − 1 corrections, the error has the sign of (−1)^(p+1) times derivative 2p."""
    value = area + (series.at(series.lo) + series.at(series.hi)) / 2
    for p in range(1, 3 if len(free(inside.term)) > 1 else 5):
        if (sign := inside.sign(2 * p)) and sign[0] * (-1) ** p == side:
            rule = "the trapezoid rule" if p == 1 else "Euler–Maclaurin's formula"
            yield Estimate(value, rule, (sign[1],))
        odd = inside.derivative(2 * p - 1)
        if not sign or not inside.closed.defined(odd):
            return
        change = substitute(odd, {inside.x: series.hi}) - substitute(odd, {inside.x: series.lo})
        value += sp.bernoulli(2 * p) / sp.factorial(2 * p) * change

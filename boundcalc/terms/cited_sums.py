"""The classical results about sums that are taken on trust, each with all that it needs.

A result is a function of a sum and of some terms that are free of its index. It notes its guards,
and returns a relation and the value with which the sum compares. The kernel's `cite_sum` makes a
theorem of that, whose hypotheses are the guards.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from .build import build, maximum, minimum, power, relation, substitute, sum_over
from .claims import Names
from .domains import is_whole, own_conditions
from .nodes import ForAll
from .summands import degree, exponentials

LONGEST_HEAD = 20
Result = tuple[str, Expr]


class Terms:
    """The terms of a sum, as a geometric part times a `weight`, with the guards noted so far."""

    def __init__(self, total: Expr) -> None:
        self.body, (self.k, self.lo, self.hi) = total.args
        self._factors, self.weight = exponentials(self.body, self.k)
        self.j = self.k - self.lo
        self.guards: list[Boolean] = []

    def at(self, position: Expr, term: Expr | None = None) -> Expr:
        return substitute(self.body if term is None else term, {self.k: position})

    def following(self, term: Expr) -> Expr:
        return self.at(self.k + 1, term)

    def need(self, *relations: tuple[Expr, str, Expr]) -> None:
        self.guards += [relation(*each) for each in relations]

    def need_each(self, lhs: Expr, sign: str, rhs: Expr, *ends: Expr) -> None:
        """At each index of the range, or between other ends."""
        limit = (self.k, *(ends or (self.lo, self.hi)))
        self.guards.append(ForAll(relation(lhs, sign, rhs), limit))

    def need_total(self, total: Expr) -> None:
        """That the series goes on for ever, and has this sum."""
        self.need((sum_over(self.body, (self.k, self.lo, sp.oo)), "=", total))

    def power(self, base: Expr, exponent: Expr) -> Expr:
        """One that is needed to be defined, even if it cancels."""
        self.guards += own_conditions(sp.Pow, (base, exponent), Names())
        return power(base, exponent)

    def ratio(self) -> Expr:
        return sp.Mul(*(self.power(base, slope) for base, slope, _ in self._factors))

    def part(self, k: Expr) -> Expr:
        return sp.Mul(*(self.power(base, slope * k + c) for base, slope, c in self._factors))


class Cited(NamedTuple):
    words: str
    fewest_terms: Expr
    result: Callable[..., Result]


CITED: dict[str, Cited] = {}


def _cited(words: str, fewest_terms: Expr = 1) -> Callable[..., None]:
    return lambda result: CITED.update({result.__name__: Cited(words, fewest_terms, result)})


def _number(term: Expr | None, least: int) -> int:
    """A small integer that is written out."""
    if term not in range(least, LONGEST_HEAD + 1):
        raise ValueError("the result does not apply")
    return int(term)  # type: ignore[arg-type]


def _towards(side: Expr) -> str:
    return "<=" if side == 1 else ">="


# Infinite series. `start` is the place of the first term in the standard series.


@_cited("by Euler's value of ζ at an even integer", sp.oo)
def zeta(t: Terms, s: Expr, scale: Expr, start: Expr) -> Result:
    whole = sp.zeta(2 * _number(s / 2, 1)) * (2**s - 1 if _number(2 * start, 1) % 2 else 1)
    t.need_each(t.body, "=", scale * power(t.j + start, -s))
    return "=", scale * (whole - sum((start - n) ** -s for n in range(1, sp.ceiling(start))))


@_cited("by the exponential series", sp.oo)
def exponential(t: Terms, scale: Expr, start: Expr) -> Result:
    x = t.ratio()
    t.need_each(t.weight, "=", scale / build(sp.factorial, t.j + start))
    head = sum(x**n / sp.factorial(n) for n in range(_number(start, 0)))
    return "=", scale * t.part(t.lo - start) * (build(sp.exp, x) - head)


@_cited("by the logarithmic series", sp.oo)
def logarithmic(t: Terms, scale: Expr, start: Expr) -> Result:
    x = t.ratio()
    t.need((x, ">=", -1), (x, "<", 1))
    t.need_each(t.weight, "=", scale / (t.j + start))
    head = sum(x**n / n for n in range(1, _number(start, 1)))
    return "=", scale * t.part(t.lo - start) * (-build(sp.log, 1 - x) - head)


@_cited("by the geometric series", sp.oo)
def geometric(t: Terms) -> Result:
    """With a polynomial for the weight, by its differences."""
    r, value = t.ratio(), sp.S.Zero
    t.need((r, ">", -1), (r, "<", 1))
    row = [t.at(t.lo + n, t.weight) for n in range(_number(degree(t.weight, t.k), 0) + 1)]
    for n in range(len(row)):
        value += row[0] * r**n / (1 - r) ** (n + 1)
        row = [after - before for before, after in pairwise(row)]
    return "=", t.part(t.lo) * value


# A series whose `total` is known, less its tail.


@_cited("as the further terms are not negative")
def positive_tail(t: Terms, total: Expr, kept: Expr) -> Result:
    t.need_total(total)
    t.need_each(t.body, ">=", 0, t.hi + 1, sp.oo)
    return "<=", total - sum(t.at(t.hi + 1 + n) for n in range(_number(kept, 0)))


@_cited("as the further terms fall geometrically")
def geometric_tail(t: Terms, total: Expr, r: Expr) -> Result:
    t.need_total(total)
    t.need((r, "<", 1))
    t.need_each(t.following(t.body), "<=", r * t.body, t.hi + 1, sp.oo)
    return ">=", total - t.at(t.hi + 1) / (1 - r)


@_cited("as the further terms lie between the trapezoid and the midpoint rule")
def power_tail(t: Terms, total: Expr, s: Expr, scale: Expr, start: Expr, side: Expr) -> Result:
    t.need_total(total)
    t.need((s, ">", 1), (scale, ">=", 0), (start, ">", 0))
    t.need_each(t.body, "=", scale * power(t.j + start, -s), t.lo, sp.oo)
    edge = t.hi - t.lo + start + (1 if side == 1 else sp.S.Half)
    half = power(edge, -s) / 2 if side == 1 else 0
    return _towards(side), total - scale * (power(edge, 1 - s) / (s - 1) + half)


def _need_alternating(t: Terms, last: Expr) -> None:
    t.need((t.ratio(), "=", -1))
    t.need_each(t.weight, ">=", 0, t.lo, last)
    t.need_each(t.following(t.weight), "<=", t.weight, t.lo, last - 1)


@_cited("by Leibniz's rule for the further terms")
def alternating_tail(t: Terms, total: Expr, side: Expr) -> Result:
    t.need_total(total)
    _need_alternating(t, sp.oo)
    return _towards(side), total - (minimum if side == 1 else maximum)(0, t.at(t.hi + 1))


# Other bounds.


@_cited("by Leibniz's rule for alternating terms")
def alternating(t: Terms, side: Expr) -> Result:
    _need_alternating(t, t.hi)
    return _towards(side), (maximum if side == 1 else minimum)(0, t.at(t.lo))


@_cited("by comparison with Euler's integral for Γ")
def euler_integral(t: Terms, scale: Expr, s: Expr, c: Expr, p: Expr) -> Result:
    t.need((t.lo, ">=", 1), (s, "<=", 1), *((x, ">", 0) for x in (scale, s, c, p)))
    t.need_each(t.body, "=", scale * power(t.k, s - 1) * build(sp.exp, -c * power(t.k, p)))
    return "<=", scale * build(sp.gamma, s / p) * power(c, -s / p) / p


def _negative_binomial(t: Terms, s: Expr, scale: Expr) -> Expr:
    """(1 − q)^(−s) is the sum of q^j·Γ(j + s)/(Γ(s)·j!), whose weights grow like j^(s−1)."""
    q, first = t.ratio(), t.part(t.lo)
    t.need((q, ">=", 0), (q, "<", 1), (s, ">", 0), (first, ">=", 0), (scale, ">=", 0))
    return first * scale * power(1 - q, -s)


@_cited("by comparison with a binomial series")
def binomial_series_by_steps(t: Terms, s: Expr) -> Result:
    bound = _negative_binomial(t, s, t.at(t.lo, t.weight))
    t.need_each(t.following(t.weight) * (t.j + 1), "<=", t.weight * (t.j + s), t.lo, t.hi - 1)
    return "<=", bound


@_cited("by comparison with a binomial series")
def binomial_series(t: Terms, s: Expr, scale: Expr) -> Result:
    bound = _negative_binomial(t, s, scale)
    t.need_each(t.weight, "<=", scale * build(sp.gamma, t.j + s) / build(sp.gamma, t.j + 1))
    return "<=", bound * build(sp.gamma, s)


@_cited("by Chebyshev's sum inequality")
def chebyshev(t: Terms, position: Expr, way: Expr, side: Expr) -> Result:
    """One factor rises (`way` +1) or falls, and the others together are monotone too."""
    factors = list(sp.Mul.make_args(t.body))
    one, other = factors.pop(_number(position, 0)), sp.Mul(*factors)
    for term, rises in ((one, way == 1), (other, (way == 1) != (side == 1))):
        t.need_each(t.following(term), ">=" if rises else "<=", term, t.lo, t.hi - 1)
    first, second = (sum_over(term, (t.k, t.lo, t.hi)) for term in (one, other))
    return _towards(side), first * second / (t.hi - t.lo + 1)


# Sums of C(n, k)·a^k·b^(n−k).


def _binomial_term(t: Terms, n: Expr, a: Expr, b: Expr) -> Expr:
    t.guards.append(is_whole(n))
    t.need((n, ">=", 0))
    return build(sp.binomial, n, t.k) * power(a, t.k) * power(b, n - t.k)


@_cited("by the binomial theorem", 0)
def binomial_theorem(t: Terms, n: Expr, a: Expr, b: Expr, *weights: Expr) -> Result:
    """Times a polynomial, the sum of weights[j]·C(k, j). A few terms may be missing at the ends."""

    def choices(x: Expr, j: int) -> Expr:
        return sp.Mul(*((x - i) / (i + 1) for i in range(j)))

    polynomial = sum(w * choices(t.k, j) for j, w in enumerate(weights[:LONGEST_HEAD]))
    t.need_each(t.body, "=", (term := _binomial_term(t, n, a, b) * polynomial))
    missing = [*range(_number(t.lo, 0)), *(n - i for i in range(_number(n - t.hi, 0)))]
    moments = (
        w * choices(n, j) * a**j * t.power(a + b, n - j)
        for j, w in enumerate(weights[:LONGEST_HEAD])
    )
    return "=", sum(moments) - sum(t.at(k, term) for k in missing)


@_cited("by Vandermonde's identity")
def vandermonde(t: Terms, m: Expr, scale: Expr, crossed: Expr) -> Result:
    n, other = t.hi, build(sp.binomial, m, t.hi - t.k if crossed == 1 else t.k)
    t.guards.append(is_whole(m))
    t.need((t.lo, "=", 0), (m, ">=", 0))
    t.need_each(t.body, "=", scale * _binomial_term(t, n, sp.S.One, sp.S.One) * other)
    return "=", scale * build(sp.binomial, n + m, n)


@_cited("by the binomial theorem, as in Chernoff's bound")
def chernoff(t: Terms, n: Expr, a: Expr, b: Expr, scale: Expr, z: Expr, upper: Expr) -> Result:
    """Each term is at most z^(k − d) times itself, where d is the inner end of the tail."""
    d, sign = (t.lo, ">=") if upper == 1 else (t.hi, "<=")
    t.need((z, ">", 0), (z, sign, 1), (t.lo, ">=", 0), (t.hi, "<=", n))
    t.need(*((x, ">=", 0) for x in (a, b, scale)))
    t.need_each(t.body, "=", scale * _binomial_term(t, n, a, b))
    return "<=", scale * power(z, -d) * power(a * z + b, n)


def cited(name: str, total: Expr, parameters: tuple[Expr, ...]) -> tuple[Boolean, list[Boolean]]:
    """What a result says of a sum, and its guards."""
    t, (_, fewest, result) = Terms(total), CITED[name]
    if (t.hi is sp.oo) != (fewest is sp.oo) or t.lo.is_infinite or t.hi is -sp.oo:
        raise ValueError("the result is about another range")
    t.need(*[] if fewest is sp.oo else [(t.lo + fewest - 1, "<=", t.hi)])
    return relation(total, *result(t, *parameters)), t.guards

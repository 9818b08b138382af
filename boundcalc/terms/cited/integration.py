"""The fundamental theorem of calculus, Euler's two integrals, and the mean as an integral of tails.

An integral is Riemann's, and may be improper at its ends. Each law shows that it converges.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from ..build import build, power, relation, substitute
from ..claims import Names
from ..derivatives import differentiated
from ..distributions import probability
from ..domains import domain_of, strictly_between
from ..functions import BY_HEAD
from ..nodes import REALS, Expect, ForAll, LimitOf, endless_parts, names_in, unknowns
from .law_table import Guards, cited_law, expect

_law = partial(cited_law, "calculus")
# In the place of a limit: the function is continuous there.
AT_THE_END = Symbol("#continuous")


def smoothness(formula: Expr, x: Symbol) -> Iterator[sp.Pow]:
    """The powers that vary with x, and are smooth only where their bases are positive."""
    if x.name in names_in(formula) and formula != x:
        expect(formula.is_Add or formula.is_Mul or formula.is_Pow or formula.func in BY_HEAD)
        yield from [formula] if formula.is_Pow and not formula.exp.is_Integer else []
        yield from (root for arg in formula.args for root in smoothness(arg, x))


def _opened(g: Guards, integral: Expr, *others: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    expect(isinstance(integral, sp.Integral))
    f, (x, a, b) = integral.args
    expect(not (unknowns(f) or endless_parts(f) or f.has(Expect)))
    expect(x.name not in g.names.vectors and x.name not in names_in(sp.Tuple(a, b, *others)))
    return f, x, a, b


def _need_between(g: Guards, x: Symbol, a: Expr, b: Expr, *conditions: Boolean) -> None:
    g.need(*(ForAll(c, (x, REALS), strictly_between(a, x, b)) for c in conditions))


def value_at(g: Guards, primitive: Expr, x: Symbol, end: Expr) -> Expr:
    """Where the formula is continuous at the end."""
    real = Names(integers=g.names.integers - {x.name})
    # Where its exponent varies too, a power may jump at a base of 0.
    bases = (relation(p.base, ">", 0) for p in smoothness(primitive, x) if p.exp.has(x))
    g.need(*(substitute(c, {x: end}) for c in (*domain_of(primitive, real), *bases)))
    return substitute(primitive, {x: end})


@_law("by a primitive")
def by_primitives(g: Guards, integral: Expr, exact: Expr, *pieces: Expr) -> Boolean:
    """Each piece is a primitive, its limits at its two ends, and its right end.

    Unless it is `exact`, the primitives are of something larger than the integrand, which is not
    negative.
    """
    primitives, starts, stops, cuts = (pieces[n::4] for n in range(4))
    f, x, a, b = _opened(g, integral, *starts, *stops, *cuts)
    expect(len(pieces) % 4 == 0 and cuts[-1:] == (b,) and not endless_parts(sp.Tuple(*pieces)))
    total, real = S.Zero, Names(integers=g.names.integers - {x.name})
    for (lo, hi), area, *limits in zip(
        pairwise((a, *cuts)), primitives, starts, stops, strict=True
    ):
        expect(lo != sp.oo and hi != -sp.oo)
        smooth = (relation(root.base, ">", 0) for root in smoothness(area, x))
        slope = relation(differentiated(area, x), "=" if exact != 0 else ">=", f)
        _need_between(g, x, lo, hi, *domain_of(sp.Tuple(area, f), real), *smooth, slope)
        _need_between(g, x, lo, hi, *[relation(f, ">=", 0)] * (exact == 0))
        if not (lo.is_infinite or hi.is_infinite):
            g.need((lo, "<=" if limits == [AT_THE_END] * 2 else "<", hi))
        for end, side, limit in zip((lo, hi), (1, -1), limits, strict=True):
            if limit == AT_THE_END:
                expect(not end.is_infinite)
                total -= side * value_at(g, area, x, end)
            else:
                g.need((LimitOf(area, (x, end, side)), "=", limit))
                total -= side * limit
    return relation(integral, "=" if exact != 0 else "<=", total)


@_law("by Euler's integral for Γ")
def gamma_integral(g: Guards, integral: Expr, c: Expr, s: Expr, rate: Expr, k: Expr) -> Boolean:
    f, x, a, b = _opened(g, integral, c, s, rate, k)
    expect((a, b) == (0, sp.oo))
    g.need((s, ">", -1), (rate, ">", 0), (k, ">", 0))
    _need_between(
        g, x, a, b, relation(f, "=", c * power(x, s) * build(sp.exp, -rate * power(x, k)))
    )
    order = (s + 1) / k
    return relation(integral, "=", c * build(sp.gamma, order) / (k * power(rate, order)))


@_law("by Euler's integral for B")
def beta_integral(g: Guards, integral: Expr, c: Expr, p: Expr, q: Expr) -> Boolean:
    f, x, a, b = _opened(g, integral, c, p, q)
    expect((a, b) == (0, 1))
    g.need((p, ">", -1), (q, ">", -1))
    _need_between(g, x, a, b, relation(f, "=", c * power(x, p) * power(1 - x, q)))
    gamma = partial(build, sp.gamma)
    return relation(integral, "=", c * gamma(p + 1) * gamma(q + 1) / gamma(p + q + 2))


@_law("on integrating the tail")
def tail_integral(
    g: Guards, y: Expr, p: Expr, start: Expr, scale: Expr, tail: Boolean, tails: Expr, total: Expr
) -> Boolean:
    """E[Yᵖ], where `tail` is Pr(Y > start + scale·s) ≤ G and `tails` integrates p·sᵖ⁻¹·G."""
    weighted, s, a, b = _opened(g, tails, y, p, start, scale, total)
    expect((a, b) == (0, sp.oo) and (p == 1 or start == 0) and s.name not in g.names.random)
    events = (relation(y, sign, start + scale * s) for sign in (">", ">="))
    expect(isinstance(tail, sp.Le) and tail.lhs in map(probability, events))
    g.need((scale, ">", 0), (p, ">", 0), (tails, "<=", total))
    g.need_surely(*[relation(y, ">=", 0)] * (p != 1))
    g.need_steady(p, start, scale, tail.rhs, tails, total)
    _need_between(g, s, a, b, tail, relation(p * power(s, p - 1) * tail.rhs, "<=", weighted))
    return relation(Expect(power(y, p)), "<=", start + power(scale, p) * total)

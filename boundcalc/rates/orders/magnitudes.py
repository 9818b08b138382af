"""The order of the absolute value of a formula, by its structure."""

from typing import Any

import sympy as sp
from sympy import Expr

from ...core.budget import Budget
from ...terms.build import build, relation
from ...terms.claims import Claim
from ...terms.logic import negation
from ...terms.nodes import Indicator
from . import differences, exponentials
from .monomials import ONE, Atom, Kind, Monomial, Order, Unit, Unsupported, at_most
from .scale import MARGIN, Case, Fork, Scale, branch_cases


def new_scale(region: Claim, budget: Budget) -> Scale:
    return Scale(region, budget, order_of)


def order_of(expr: Expr, scale: Scale) -> Order:
    if expr.is_Rational or isinstance(expr, Unit):
        return (ONE,) if expr else ()
    if expr not in scale.orders:
        scale.budget.check()
        scale.orders[expr] = None
        scale.orders[expr] = _work_out(expr, scale)
    # A rewriting that leads back to its own formula stops at a plain atom.
    order = scale.orders[expr]
    return differences.unresolved(expr, scale) if order is None else order


def gains_of(expr: Expr, scale: Scale) -> Expr:
    """The formula without what is taken away in it: its absolute value is at least the formula."""
    if scale.signs.nonnegative(-expr):
        return sp.S.Zero
    if expr.is_Add:
        terms = [gains_of(term, scale) for term in expr.args]
        unsigned = (t if scale.signs.nonnegative(t) else build(sp.Abs, t) for t in terms)
        return expr if terms == list(expr.args) else sp.Add(*unsigned)
    doubtful = [f for f in expr.args if not scale.signs.nonnegative(f)] if expr.is_Mul else []
    if len(doubtful) == 1 and doubtful[0].is_Add:
        return expr / doubtful[0] * gains_of(doubtful[0], scale)
    return expr


def _work_out(expr: Any, scale: Scale) -> Order:
    if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise Unsupported
    if scale.is_constant(expr) and (scale.positive(expr) or scale.positive(-expr)):
        return (ONE,)
    if expr.is_Mul:
        order: Order = (ONE,)
        for factor in expr.args:
            order = scale.product(order, order_of(factor, scale))
        return order
    if isinstance(expr, sp.Piecewise | Indicator):
        raise Fork(branch_cases(expr))
    if scale.is_constant(expr):
        return _constant(expr, scale)
    if expr.is_Add:
        return _sum(expr, scale)
    if expr.is_Pow and scale.is_constant(expr.exp):
        return scale.power(order_of(expr.base, scale), expr.exp)
    if expr.is_Pow or isinstance(expr, sp.exp | sp.gamma | sp.factorial | sp.binomial):
        return exponentials.order_of_growth(expr, scale)
    if isinstance(expr, sp.Max | sp.Min):
        return _extremum(expr, scale)
    if isinstance(expr, sp.floor | sp.ceiling):
        return _rounded(expr, scale)
    if isinstance(expr, sp.log):
        return _logarithm(expr.args[0], scale)
    return _function(expr, scale)


def _constant(expr: Expr, scale: Scale) -> Order:
    if scale.nonnegative(expr) and scale.nonnegative(-expr):
        return ()
    # Taken apart, so that a, a² and a + b are not unrelated atoms.
    if isinstance(expr, sp.Abs):
        return order_of(expr.args[0], scale)
    if expr.is_Pow and scale.positive(expr.exp):
        return scale.power(order_of(expr.base, scale), expr.exp)
    if expr.is_Add and all(map(scale.signs.nonnegative, expr.args)):
        return scale.order_of_sum(expr.args)
    atom = scale.atoms[expr] = Atom(Kind.CONSTANT, expr, trend=-1)
    atom.facts = at_most((Monomial.of(atom),), (ONE,))
    scale.ask_sign(expr)
    return (Monomial.of(atom),)


def _sum(expr: Expr, scale: Scale) -> Order:
    constant = sp.Add(*filter(scale.is_constant, expr.args))
    terms = [term for term in expr.args if not scale.is_constant(term)]
    terms += [constant] if constant else []
    if {scale.sign(term) for term in terms} in ({1}, {-1}):
        return scale.order_of_sum(terms)
    return differences.order_of_difference(expr, scale)


def _extremum(expr: Expr, scale: Scale) -> Order:
    outward = 1 if isinstance(expr, sp.Max) else -1
    signs = [scale.sign(arg) for arg in expr.args]
    if None in signs:
        raise Fork(branch_cases(expr))
    if outward in signs:
        return scale.order_of_sum(a for a, s in zip(expr.args, signs, strict=True) if s == outward)
    return scale.least(order_of(arg, scale) for arg in expr.args)


def _rounded(expr: Expr, scale: Scale) -> Order:
    x = expr.args[0]
    if scale.names.is_integer(x):
        return order_of(x, scale)
    sign = scale.required_sign(x)
    size, away = sign * x, (sign > 0) == isinstance(expr, sp.ceiling)
    if scale.positive(size) if away else scale.nonnegative(size - 1):
        return scale.largest((ONE, *order_of(size, scale)))
    zero = relation(size, "<=", 0) if away else relation(size, "<", 1)
    raise Fork([Case((negation(zero),), {}), Case((zero,), {expr: sp.S.Zero})])


def _logarithm(x: Expr, scale: Scale) -> Order:
    """|log x| ≍ (1 + |log x|)·min(1, |x − 1|)."""
    size = scale.log(scale.single(order_of(x, scale)))
    if scale.signs.nonnegative(x - MARGIN) or scale.signs.nonnegative(1 / MARGIN - x):
        return (size,)
    gap = order_of(x - 1, scale)
    if scale.shows((ONE,), gap):
        return (size,)
    if scale.shows(gap, (ONE,)):
        return scale.product((size,), gap)
    return (
        scale.named(sp.log(x), size * scale.single(scale.least([gap, (ONE,)])), scale.single(gap)),
    )


def _function(expr: Any, scale: Scale) -> Order:
    if not expr.args:
        return differences.unresolved(expr, scale)
    x = expr.args[0]
    if isinstance(expr, sp.Abs):
        return order_of(x, scale)
    if isinstance(expr, sp.sinh | sp.cosh):
        growth = order_of(build(sp.exp, scale.required_sign(x) * x), scale)
        near_zero = order_of(x, scale) if isinstance(expr, sp.sinh) else (ONE,)
        return scale.product(growth, scale.least([near_zero, (ONE,)]))
    before_zero = isinstance(expr, sp.sin) and all(scale.nonnegative(3 - y) for y in (x, -x))
    if before_zero or isinstance(expr, sp.atan | sp.tanh):
        return scale.least([order_of(x, scale), (ONE,)])
    if isinstance(expr, sp.loggamma):
        return order_of(sp.log(build(sp.gamma, x), evaluate=False), scale)
    order = differences.unresolved(expr, scale)
    if isinstance(expr, sp.sin | sp.cos):
        scale.learn(at_most(order, (ONE,)))
    if isinstance(expr, sp.sin):
        scale.learn(at_most(order, order_of(x, scale)))
    return order

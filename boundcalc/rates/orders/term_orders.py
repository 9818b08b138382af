"""The order of the absolute value of a formula, by its structure."""

import sympy as sp
from sympy import Expr

from ...algebra.reasons import using
from ...core.budget import Budget
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import constant, order_of_log
from ...kernel.rules.quantifiers import instantiate
from ...kernel.sequents import Sequent
from ...terms.build import build, relation
from ...terms.claims import Claim
from ...terms.logic import negation
from ...terms.nodes import Indicator
from . import differences, exponentials
from .monomials import (
    ONE,
    Kind,
    Measure,
    Monomial,
    Order,
    OrderAtom,
    Unsupported,
    at_most,
    equivalent,
    is_unit,
)
from .obligations import closed
from .order_rules import (
    as_one,
    itself,
    linked,
    no_larger,
    of_constant,
    of_least,
    of_power,
    of_product,
    of_sum,
    outweighed,
    trusted,
)
from .scale import MARGIN, Fork, RegionCase, Scale, branch_cases, log_law


def new_scale(region: Claim, budget: Budget) -> Scale:
    return Scale(region, budget, order_of)


def order_of(expr: Expr, scale: Scale) -> Measure:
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


def gain_of(expr: Expr, scale: Scale) -> Measure:
    """The order of something that is at least the formula."""
    gains = gains_of(expr, scale)
    plain = gains == expr or scale.signs.nonnegative(gains)
    return order_of(gains if plain else build(sp.Abs, gains), scale)


def _work_out(expr: Expr, scale: Scale) -> Measure:
    if expr.is_Rational:
        return of_constant(expr, (expr.p > 0) - (expr.p < 0), scale)
    if is_unit(expr):
        return trusted("order of a sum", expr, (ONE,), scale)
    if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise Unsupported
    for sign in (1, -1) if scale.is_constant(expr) else ():
        if scale.positive(sign * expr):
            return of_constant(expr, sign, scale)
    if expr.is_Mul or isinstance(expr, sp.Abs):
        return of_product(expr, [order_of(factor, scale) for factor in expr.args], scale)
    if isinstance(expr, sp.Piecewise | Indicator):
        raise Fork(branch_cases(expr))
    if scale.is_constant(expr):
        return _constant(expr, scale)
    if expr.is_Add:
        return _sum(expr, scale)
    if expr.is_Pow and scale.is_constant(expr.exp):
        return of_power(order_of(expr.base, scale), expr.exp, scale, expr)
    if expr.is_Pow or isinstance(expr, sp.exp | sp.gamma | sp.factorial | sp.binomial):
        return exponentials.order_of_growth(expr, scale)
    if isinstance(expr, sp.Max | sp.Min):
        return _extremum(expr, scale)
    if isinstance(expr, sp.floor | sp.ceiling):
        return _rounded(expr, scale)
    if isinstance(expr, sp.log):
        return _logarithm(expr, scale)
    return _function(expr, scale)


def _constant(expr: Expr, scale: Scale) -> Measure:
    if scale.nonnegative(expr) and scale.nonnegative(-expr):
        return of_product(expr, [order_of(sp.S.Zero, scale)], scale)
    # Taken apart, so that a, a² and a + b are not unrelated atoms.
    if expr.is_Pow and (expr.base == 0 or scale.positive(expr.exp)):
        return of_power(order_of(expr.base, scale), expr.exp, scale, expr)
    if expr.is_Add and all(map(scale.signs.nonnegative, expr.args)):
        return of_sum(expr, 1, [order_of(term, scale) for term in expr.args], scale)
    atom = scale.atoms[expr] = OrderAtom(Kind.CONSTANT, expr, term=expr)
    own = (Monomial.of(atom),)
    atom.facts = at_most(own, (ONE,), lambda: [constant(expr, 0, scale.integers)])
    atom.learn_trend(*atom.facts)
    scale.ask_sign(expr)
    return linked(expr, own, scale)


def _sum(expr: Expr, scale: Scale) -> Measure:
    steady = sp.Add(*filter(scale.is_constant, expr.args))
    terms = [term for term in expr.args if not scale.is_constant(term)]
    terms += [steady] if steady else []
    if len(signs := {scale.sign(term) for term in terms}) == 1 and (sign := signs.pop()):
        return of_sum(expr, sign, [order_of(term, scale) for term in terms], scale)
    return differences.order_of_difference(expr, scale)


def _extremum(expr: Expr, scale: Scale) -> Measure:
    outward = 1 if isinstance(expr, sp.Max) else -1
    signs = {arg: scale.sign(arg) for arg in expr.args}
    if None in signs.values():
        raise Fork(branch_cases(expr))
    if outer := [order_of(arg, scale) for arg, sign in signs.items() if sign == outward]:
        return of_sum(expr, outward, outer, scale)
    return of_least(expr, [order_of(arg, scale) for arg in expr.args], scale)


def _rounded(expr: Expr, scale: Scale) -> Measure:
    x = expr.args[0]
    if scale.names.is_integer(x):
        return of_product(expr, [order_of(x, scale)], scale)
    sign = scale.required_sign(x)
    size, away = sign * x, (sign > 0) == isinstance(expr, sp.ceiling)
    if scale.positive(size) if away else scale.nonnegative(size - 1):
        one, own, unrounded = order_of(sp.S.One, scale), itself(expr, scale), order_of(size, scale)
        order, whole = scale.largest((ONE, *unrounded)), outweighed([(-1, one)], [(sign, own)])
        return linked(
            expr,
            order,
            scale,
            outweighed([(-sign, own)], [(1, one), (1, unrounded)]),
            outweighed([(-1, unrounded)], [(sign, own), (1, one)]),
            lambda: [_at_least_one(expr, theorem, scale) for theorem in whole()],
            scale.lemmas((ONE, *unrounded), order),
        )
    zero = relation(size, "<=", 0) if away else relation(size, "<", 1)
    raise Fork([RegionCase((negation(zero),), {}), RegionCase((zero,), {expr: sp.S.Zero})])


def _at_least_one(rounded: Expr, theorem: Sequent, scale: Scale) -> Sequent:
    """With ⌈x⌉ ≥ 1 shown for a variable, since the prover may not see it of a formula."""
    x = sp.Symbol("x")
    positive = Claim(sp.true, (relation(x, ">", 0),))
    lemma = closed(assume(relation(build(sp.ceiling, x) - 1, ">=", 0)), positive)
    return using(theorem, instantiate(lemma, ((x, rounded.args[0]),), scale.integers))


def _logarithm(expr: Expr, scale: Scale) -> Measure:
    """|log x| ≍ (1 + |log x|)·min(1, |x − 1|)."""
    x = expr.args[0]
    argument = as_one(order_of(x, scale), scale)
    size = scale.log(argument[0])

    def by_its_gap(gap: Sequent) -> list[Sequent]:
        root = next((atom.inner for atom in size.powers), None) or ONE
        ratio = next((argument[0].powers[atom] / e for atom, e in root.powers.items()), sp.S.One)
        law = log_law(root, size, ratio)
        return [order_of_log(argument.why(), law, gap, scale.integers)]

    for side, margin in ((1, MARGIN), (-1, 1 / MARGIN)):
        if scale.signs.nonnegative(side * (x - margin)):
            one, distance = order_of(sp.S.One, scale), itself(x - 1, scale)
            far = outweighed([(side * (1 - margin), one)], [(side, distance)])
            return linked(expr, (size,), scale, lambda: by_its_gap(*far()))  # noqa: B023
    gap = order_of(x - 1, scale)
    cap = scale.single(tuple(dict.fromkeys((*gap, ONE))))
    raw = tuple(size * term / cap for term in gap)
    order: Order
    if is_far := scale.shows((ONE,), gap):
        order = (size,)
    elif is_near := scale.shows(gap, (ONE,)):
        order = scale.product((size,), gap)
    else:
        order = (size * scale.single(scale.least([gap, (ONE,)])),)
    lemmas = lambda: by_its_gap(gap.why()), scale.lemmas(raw, order), scale.lemmas(order, raw)
    found = linked(expr, order, scale, *lemmas)
    if is_far or is_near:
        return found
    # It is printed as the formula, which reads better than its order.
    atom = OrderAtom(Kind.NAMED, sp.log(x), inner=order[0], excess=scale.single(gap), term=expr)
    atom.facts = equivalent((Monomial.of(atom),), order, lambda: [found.why()])
    scale.atoms[Kind.NAMED, expr] = atom
    return linked(expr, (Monomial.of(atom),), scale)


def _function(expr: Expr, scale: Scale) -> Measure:
    if not expr.args:
        return differences.unresolved(expr, scale)
    x = expr.args[0]
    if isinstance(expr, sp.sinh | sp.cosh):
        growth = order_of(build(sp.exp, scale.required_sign(x) * x), scale)
        near_zero = order_of(x, scale) if isinstance(expr, sp.sinh) else (ONE,)
        order = scale.product(growth, scale.least([near_zero, (ONE,)]))
        return trusted("standard orders", expr, order, scale)
    before_zero = isinstance(expr, sp.sin) and all(scale.nonnegative(3 - y) for y in (x, -x))
    if before_zero or isinstance(expr, sp.atan | sp.tanh):
        return trusted("standard orders", expr, scale.least([order_of(x, scale), (ONE,)]), scale)
    if isinstance(expr, sp.loggamma):
        logarithm = order_of(sp.log(build(sp.gamma, x), evaluate=False), scale)
        return trusted("standard orders", expr, logarithm, scale)
    own = differences.unresolved(expr, scale)
    for bound in {sp.sin: (sp.S.One, x), sp.cos: (sp.S.One,)}.get(expr.func, ()):
        size = of_product(build(sp.Abs, expr), [own], scale)
        scale.learn(no_larger(size, order_of(build(sp.Abs, bound), scale), scale))
    return own

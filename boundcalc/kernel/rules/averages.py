"""Sums and expectations keep order; and the classical inequalities for them.

A rule that serves several kinds of average is given one, `like`, for its head and its range or
conditions. The outcomes are taken to be finitely many, so that every expectation exists; `Chained`
says when that is harmless.
"""

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import absolute, build, relation
from ...terms.claims import Names
from ...terms.functions import BY_HEAD
from ...terms.nodes import Expect, ForAll, MaxOver, MinOver, is_past, names_in, norm
from ...terms.randomness import exposed
from ..admission import admit, form_of, need_defined, sorts_of
from ..canonical import conditions_of, is_known
from ..sequents import Inference, Trait, require, rule
from ..statements import Chained, Statement, Surely


def averaged(like: Expr, body: Expr) -> Expr:
    return build(like.func, body, *like.args[1:])


def _need_everywhere(step: Inference, like: Expr, *conditions: Boolean) -> None:
    sure = isinstance(like, Expect)
    step.need(*(Surely(c) if sure else ForAll(c, like.args[1]) for c in conditions))


def _is_finite(like: Expr, *heads: type) -> bool:
    return like.func in heads and not like.args[1].has(sp.oo, -sp.oo)


def _is_linear(like: Expr) -> bool:
    return isinstance(like, Expect) or _is_finite(like, sp.Sum)


@rule
def compare_terms(step: Inference, like: Expr, terms: Boolean, names: Names) -> Statement:
    """Sums, expectations, extrema and products compare as their terms do.

    An average of zeros is written 0, and so is a product of zeros on the smaller side.
    """
    strict = isinstance(terms, sp.Lt | sp.Gt)
    require(strict or isinstance(terms, sp.Eq | sp.Le | sp.Ge), "that is no comparison")
    finite = _is_linear(like) or _is_finite(like, sp.Product, MaxOver, MinOver)
    require(finite or (isinstance(like, sp.Sum) and not strict), "that is no finite average")
    _need_everywhere(step, like, terms)
    keeps_zero = True
    if isinstance(like, sp.Product):
        keeps_zero = not isinstance(terms, sp.Eq) and terms.lts == 0 and terms.gts != 0
        if not isinstance(terms, sp.Eq):
            _need_everywhere(step, like, relation(terms.lts, ">=", 0))
        strict = strict and not keeps_zero
    if strict and not isinstance(like, Expect):
        step.need(relation(like.args[1][1], "<=", like.args[1][2]))
    sides = (side if keeps_zero and side == 0 else averaged(like, side) for side in terms.args)
    goal = build(terms.func, *sides)
    holding = terms if isinstance(like, Expect) else ForAll(terms, like.args[1])
    need_defined(step, goal, names, holding)
    return goal


@rule
def logarithms(step: Inference, product: Expr, names: Names) -> Statement:
    """Π b = exp(Σ log b), for positive terms."""
    require(_is_finite(product, sp.Product), "that is no finite product")
    body, limit = product.args
    _need_everywhere(step, product, relation(body, ">", 0))
    need_defined(step, product, names)
    return relation(product, "=", sp.exp(build(sp.Sum, build(sp.log, body), limit), evaluate=False))


@rule
def triangle(step: Inference, mean: Expr, names: Names) -> Statement:
    """‖Σ v‖ ≤ Σ ‖v‖, for a sum, an expectation, or some terms that are added."""
    require(_is_linear(mean) or mean.is_Add, "that is no sum and no expectation")
    need_defined(step, mean, names)
    size = norm if names.is_vector(mean) else absolute
    bound = sp.Add(*map(size, mean.args)) if mean.is_Add else averaged(mean, size(mean.args[0]))
    return relation(size(mean), "<=", bound)


@rule
def cauchy_schwarz(step: Inference, mean: Expr, a: Expr, b: Expr, names: Names) -> Statement:
    """(Σ m)² ≤ Σ a · Σ b, if each m² ≤ ab with a and b not negative."""
    require(_is_linear(mean), "that is no sum and no expectation")
    _need_everywhere(step, mean, relation(a, ">=", 0), relation(b, ">=", 0))
    _need_everywhere(step, mean, relation(mean.args[0] ** 2, "<=", a * b))
    goal = relation(mean**2, "<=", averaged(mean, a) * averaged(mean, b))
    need_defined(step, goal, names)
    return goal


def _need_curved(step: Inference, curve: Expr, convex: bool, sign: str) -> None:
    """That a function is convex, or concave, for the arguments of that sign, or else for all."""
    require(sign in ("", ">=", ">"), "that is no sign")
    if not curve.is_Pow:
        record = BY_HEAD[curve.func]
        require(record.curvature == (1 if convex else -1), "the function is not curved that way")
        require(not record.domain or (record.takes_positives and sign == ">"), "it has a pole")
    elif not (convex and curve.exp.is_even and curve.exp.is_positive):
        require(sign, "a power is curved for numbers of one sign")
        above, below = relation(curve.exp, ">=", 1), relation(curve.exp, "<=", 0)
        if convex:
            step.need(build(sp.Or, above, below) if sign == ">" else above)
        else:
            step.need(relation(curve.exp, ">", 0), relation(curve.exp, "<=", 1))


@rule
def jensen(
    step: Inference, like: Expr, weight: Expr, curve: Expr, convex: bool, sign: str, names: Names
) -> Statement:
    """Σ w · f(Σ wx / Σ w) ≤ Σ w f(x), for the curve f(x); and Σ wx has the sign of each x."""
    require(_is_linear(like), "that is no sum and no expectation")
    _need_curved(step, curve, convex, sign)
    need_defined(step, averaged(like, curve), names)
    x, exponent = curve.args[0], curve.exp if curve.is_Pow else sp.S.One
    if isinstance(like, Expect):
        fixed = is_known(form_of(exponent, names), conditions_of(like, sorts_of(names)))
    else:
        fixed = like.args[1][0].name not in names_in(exponent)
    require(fixed, "the exponent varies")
    mass, moment, mean = (averaged(like, weight * factor) for factor in (1, x, curve))
    _need_everywhere(step, like, relation(weight, ">=", 0))
    step.need(relation(mass, ">", 0))
    at_mean = build(curve.func, moment / mass, *curve.args[1:])
    goal = relation(mass * at_mean, "<=" if convex else ">=", mean)
    admit(step, goal, names)
    if not sign:
        return goal
    _need_everywhere(step, like, relation(x, sign, 0))
    return build(sp.And, goal, relation(moment, sign, 0))


@rule
def recall(step: Inference, mean: Expr, earlier: Expr, names: Names) -> Statement:
    """Whoever knows the past at one time knows it at an earlier one."""
    require(isinstance(mean, Expect) and is_past(earlier), "that is no expectation and no past")
    [later, *_] = filter(is_past, mean.args[1:])
    goal = relation(mean, "=", Expect(*mean.args, earlier))
    need_defined(step, goal, names)
    step.declare(exposed(later.args[0]) | exposed(earlier.args[0]), Trait.STEADY)
    step.need(relation(earlier.args[0], "<=", later.args[0]))
    return goal


@rule
def tower(step: Inference, mean: Expr, names: Names) -> Statement:
    """E[E[X | F] | G] = E[X | G], where F tells all that G does."""
    require(isinstance(mean, Expect) and isinstance(mean.args[0], Expect), "no two expectations")
    need_defined(step, mean, names)
    inner, sorts = mean.args[0], sorts_of(names)
    known = all(is_known(c, conditions_of(inner, sorts)) for c in conditions_of(mean, sorts))
    require(known, "the inner expectation knows less")
    for past in filter(is_past, inner.args[1:]):
        step.declare(exposed(past.args[0]), Trait.STEADY)
    # The pasts are one chain, whatever their times.
    step.need(Chained(tuple(c.func(0) if is_past(c) else c for c in inner.args[1:])))
    return relation(mean, "=", averaged(mean, inner.args[0]))

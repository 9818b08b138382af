"""Sums and expectations keep order; and the classical inequalities for them and for vectors.

A rule that serves several kinds of average is given one, `like`, for its head and its range or
conditions. The outcomes are taken to be finitely many, so that every expectation exists; `Chained`
says when that is harmless.
"""

from itertools import combinations

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ...terms.build import absolute, build, relation
from ...terms.claims import Names
from ...terms.functions import BY_HEAD
from ...terms.nodes import Expect, ForAll, MaxOver, MinOver, dot, is_past, names_in, norm
from ...terms.randomness import exposed
from ..admission import defined, sorts_of, taken
from ..canonical import conditions_of, is_known, is_vector
from ..statements import Chained, Statement, Surely
from ..theorems import Inference, Trait, require, rule

_LARGEST_MATRIX = 5
Matrix = tuple[tuple[Expr, ...], ...]


def averaged(like: Expr, body: Expr) -> Expr:
    return build(like.func, body, *like.args[1:])


def _need_everywhere(step: Inference, like: Expr, *conditions: Boolean) -> None:
    sure = isinstance(like, Expect)
    step.need(*(Surely(c) if sure else ForAll(c, like.args[1]) for c in conditions))


def _is_finite(like: Expr, *heads: type) -> bool:
    return like.func in heads and not like.args[-1].has(sp.oo, -sp.oo)


def _is_linear(like: Expr) -> bool:
    return isinstance(like, Expect) or _is_finite(like, sp.Sum)


@rule
def compare_terms(step: Inference, like: Expr, terms: Boolean, names: Names) -> Statement:
    """Averages compare as their terms do. The average of 0 is written 0."""
    finite = _is_linear(like) or _is_finite(like, sp.Product, MaxOver, MinOver)
    weak = isinstance(terms, sp.Eq | sp.Le | sp.Ge)
    require(finite or (weak and isinstance(like, sp.Sum)), "that is no finite average")
    require(weak or isinstance(terms, sp.Lt | sp.Gt), "that is no comparison")
    _need_everywhere(step, like, terms)
    zeros = [side for side in terms.args if side == 0]
    if isinstance(like, sp.Product):
        zeros = [] if isinstance(terms, sp.Eq) or terms.gts == 0 else zeros
        _need_everywhere(
            step, like, *[relation(terms.lts, ">=", 0) for _ in [0] if terms.rel_op != "=="]
        )
    if not (weak or isinstance(like, Expect) or (zeros and isinstance(like, sp.Product))):
        step.need(relation(like.args[1][1], "<=", like.args[1][2]))
    goal = build(terms.func, *(s if s in zeros else averaged(like, s) for s in terms.args))
    defined(step, goal, names, terms if isinstance(like, Expect) else ForAll(terms, like.args[1]))
    return goal


@rule
def logarithms(step: Inference, product: Expr, names: Names) -> Statement:
    require(_is_finite(product, sp.Product), "that is no finite product")
    body, limit = product.args
    _need_everywhere(step, product, relation(body, ">", 0))
    defined(step, product, names)
    return relation(product, "=", sp.exp(build(sp.Sum, build(sp.log, body), limit), evaluate=False))


@rule
def triangle(step: Inference, mean: Expr, names: Names) -> Statement:
    """For a sum, an expectation, or some terms that are added."""
    require(_is_linear(mean) or mean.is_Add, "that is no sum and no expectation")
    size = norm if is_vector(defined(step, mean, names)) else absolute
    bound = sp.Add(*map(size, mean.args)) if mean.is_Add else averaged(mean, size(mean.args[0]))
    taken(step, goal := relation(size(mean), "<=", bound), names)
    return goal


@rule
def cauchy_schwarz(step: Inference, mean: Expr, a: Expr, b: Expr, names: Names) -> Statement:
    require(_is_linear(mean), "that is no sum and no expectation")
    _need_everywhere(step, mean, relation(a, ">=", 0), relation(b, ">=", 0))
    _need_everywhere(step, mean, relation(mean.args[0] ** 2, "<=", a * b))
    defined(step, goal := relation(mean**2, "<=", averaged(mean, a) * averaged(mean, b)), names)
    return goal


def _curved(step: Inference, curve: Expr, convex: bool, sign: str) -> Expr:
    """The argument of a function that is convex, or concave, for the numbers of some sign."""
    require(sign in ("", ">=", ">"), "that is no sign")
    if not curve.is_Pow:
        record = BY_HEAD[curve.func]
        require(record.curvature == (1 if convex else -1), "the function is not curved that way")
        require(not record.domain or (record.takes_positives and sign == ">"), "it has a pole")
    elif not (convex and curve.exp.is_even and curve.exp.is_positive):
        require(sign, "a power is curved for numbers of one sign")
        above, below = relation(curve.exp, ">=", 1), relation(curve.exp, "<=", 0)
        steep = build(sp.Or, above, below) if sign == ">" else above
        step.need(
            *[steep] if convex else [relation(curve.exp, ">", 0), relation(curve.exp, "<=", 1)]
        )
    return curve.args[0]


def _at(curve: Expr, x: Expr) -> Expr:
    return build(curve.func, x, *curve.args[1:])


@rule
def jensen(
    step: Inference, like: Expr, weight: Expr, curve: Expr, convex: bool, sign: str, names: Names
) -> Statement:
    """With the sign of the weighted sum of the arguments."""
    require(_is_linear(like), "that is no sum and no expectation")
    x, sorts = _curved(step, curve, convex, sign), sorts_of(names)
    if curve.is_Pow and isinstance(like, Expect):
        fixed = is_known(taken(step, curve.exp, names), conditions_of(like, sorts))
    else:
        fixed = not curve.is_Pow or like.args[1][0].name not in names_in(curve.exp)
    require(fixed, "the exponent varies")
    mass, moment, mean = (averaged(like, weight * factor) for factor in (1, x, curve))
    _need_everywhere(
        step, like, relation(weight, ">=", 0), *[relation(x, s, 0) for s in [sign] if s]
    )
    step.need(relation(mass, ">", 0))
    defined(step, averaged(like, curve), names)
    goal = relation(mass * _at(curve, moment / mass), "<=" if convex else ">=", mean)
    taken(step, goal, names)
    return build(sp.And, goal, relation(moment, sign, 0)) if sign else goal


@rule
def chord(
    step: Inference,
    curve: Expr,
    a: Expr,
    b: Expr,
    share: Expr,
    convex: bool,
    sign: str,
    names: Names,
) -> Statement:
    """A function at the point that is some share of the way from a to b."""
    step.need(relation(_curved(step, curve, convex, sign), "=", a + share * (b - a)))
    step.need(relation(0, "<=", share), relation(share, "<=", 1))
    step.need(*(relation(end, sign, 0) for end in (a, b) if sign))
    line = _at(curve, a) + share * (_at(curve, b) - _at(curve, a))
    defined(step, goal := relation(curve, "<=" if convex else ">=", line), names)
    return goal


@rule
def recall(step: Inference, mean: Expr, earlier: Expr, names: Names) -> Statement:
    """Whoever knows the past at one time knows it at an earlier one."""
    require(isinstance(mean, Expect) and is_past(earlier), "that is no expectation and no past")
    [later, *_] = filter(is_past, mean.args[1:])
    defined(step, goal := relation(mean, "=", Expect(*mean.args, earlier)), names)
    step.declare(exposed(later.args[0]) | exposed(earlier.args[0]), Trait.STEADY)
    step.need(relation(earlier.args[0], "<=", later.args[0]))
    return goal


@rule
def tower(step: Inference, mean: Expr, names: Names) -> Statement:
    """E[E[X | F] | G] = E[X | G], where F tells all that G does."""
    require(isinstance(mean, Expect) and isinstance(mean.args[0], Expect), "no two expectations")
    defined(step, mean, names)
    inner, sorts = mean.args[0], sorts_of(names)
    known = all(is_known(c, conditions_of(inner, sorts)) for c in conditions_of(mean, sorts))
    require(known, "the inner expectation knows less")
    for past in filter(is_past, inner.args[1:]):
        step.declare(exposed(past.args[0]), Trait.STEADY)
    # The pasts are one chain, whatever their times.
    step.need(Chained(tuple(c.func(0) if is_past(c) else c for c in inner.args[1:])))
    return relation(mean, "=", averaged(mean, inner.args[0]))


@rule
def inner_bound(step: Inference, u: Expr, v: Expr, names: Names) -> Statement:
    """The Cauchy–Schwarz inequality for two vectors."""
    defined(step, goal := relation(dot(u, v), "<=", norm(u) * norm(v)), names)
    return goal


@rule
def gram_minor(step: Inference, vectors: tuple[Expr, ...], names: Names) -> Statement:
    """The determinant of the inner products is not negative; for one vector, nor is its root."""
    require(0 < len(vectors) <= _LARGEST_MATRIX, "there are too many vectors")
    minor = determinant(tuple(tuple(dot(u, v) for v in vectors) for u in vectors))
    defined(step, goal := relation(minor if vectors[1:] else norm(*vectors), ">=", 0), names)
    return goal


@rule
def semidefinite(
    step: Inference, vectors: tuple[Expr, ...], matrix: Matrix, names: Names
) -> Statement:
    """A quadratic form whose principal minors are not negative."""
    require(len(vectors) <= _LARGEST_MATRIX, "there are too many vectors")
    require(matrix == tuple(zip(*matrix, strict=True)), "the matrix is not symmetric")
    step.need(*(relation(minor, ">=", 0) for minor in principal_minors(matrix)))
    rows = zip(vectors, matrix, strict=True)
    value = sp.Add(*(c * dot(u, v) for u, row in rows for v, c in zip(vectors, row, strict=True)))
    defined(step, goal := relation(value, ">=", 0), names)
    return goal


def principal_minors(matrix: Matrix) -> list[Expr]:
    places = range(len(matrix))
    subsets = (rows for size in places for rows in combinations(places, size + 1))
    return [determinant(tuple(tuple(matrix[i][j] for j in rows) for i in rows)) for rows in subsets]


def determinant(matrix: Matrix) -> Expr:
    if not matrix:
        return sp.S.One
    rests = (tuple(row[:n] + row[n + 1 :] for row in matrix[1:]) for n in range(len(matrix)))
    return sp.Add(*((-1) ** n * matrix[0][n] * determinant(rest) for n, rest in enumerate(rests)))

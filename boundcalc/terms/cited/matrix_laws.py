"""Standard results about matrices and norms. `evidence` is as `MatrixAlgebra` takes it."""

from functools import partial

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from .. import linear_algebra as la
from ..build import absolute, build, fresh_symbol, power, relation
from ..linear_algebra import (
    IDENTITY,
    det,
    greatest,
    image,
    inverse,
    least,
    opnorm,
    outer,
    precedes,
    times,
    trace,
)
from ..nodes import Expect, ForAll, dot, endless_parts, names_in, norm
from .law_table import Guards, cited_law, expect
from .matrix_algebra import InCoordinates, MatrixAlgebra

_law = partial(cited_law, "linear algebra")


def _algebra(g: Guards, *evidence: Boolean) -> MatrixAlgebra:
    expect(la.with_matrix_sorts(g.names) == g.names)
    g.need_surely(*evidence)
    return MatrixAlgebra(g.names, evidence)


def _acting(g: Guards, matrix: Expr, value: Expr) -> Expr:
    return (times if la.is_matrix(value, g.names) else image)(matrix, value)


def _all(*relations: tuple[Expr, str, Expr | int]) -> Boolean:
    return build(sp.And, *(relation(*each) for each in relations))


@_law("on multiplying out")
def expansion(g: Guards, term: Expr, *evidence: Boolean) -> Boolean:
    if term.has(Expect):
        g.steady |= names_in(term) - g.names.random
    return relation(term, "=", _algebra(g, *evidence).expanded(term))


@_law("on moving a matrix to the other side")
def adjoint(g: Guards, first: Expr, second: Expr, *evidence: Boolean) -> Boolean:
    expect(
        isinstance(first, dot)
        and isinstance(second, dot)
        and not sp.Tuple(first, second).has(Expect)
    )
    algebra = _algebra(g, *evidence)
    expect(all(algebra.terms(side) == {side: 1} for side in (*first.args, *second.args)))
    expect(algebra.key(*first.args) & algebra.key(*second.args))
    return relation(first, "=", second)


def _limit(g: Guards, size: Boolean, *terms: Expr) -> sp.Tuple:
    expect(isinstance(size, sp.Eq) and size.lhs.func == la.dimension)
    expect(g.names.is_integer(size.rhs))
    g.need_surely(size)
    taken = map(sp.Symbol, g.names.vectors | g.names.random)
    return sp.Tuple(fresh_symbol("i", size, *terms, *taken), 1, size.rhs)


@_law("in coordinates")
def along_axes(g: Guards, term: Expr, size: Boolean) -> Boolean:
    return relation(term, "=", InCoordinates(_algebra(g), _limit(g, size, term), None).value(term))


@_law("along the eigenvectors")
def along_eigenvectors(
    g: Guards, term: Expr, size: Boolean, a: Expr, *evidence: Boolean
) -> Boolean:
    algebra = _algebra(g, *evidence)
    expect(la.is_matrix(a, g.names) and algebra.is_symmetric(a))
    return relation(term, "=", InCoordinates(algebra, _limit(g, size, term, a), a).value(term))


@_law("since these are the extreme eigenvalues")
def spectrum(g: Guards, size: Boolean, a: Expr, *evidence: Boolean) -> Boolean:
    expect(_algebra(g, *evidence).is_symmetric(a))
    limit = _limit(g, size, a)
    value = la.eigenvalue(a, limit[0])
    return ForAll(_all((least(a), "<=", value), (value, "<=", greatest(a))), limit)


@_law("since that is the dimension")
def unit_trace(g: Guards, size: Boolean) -> Boolean:
    return _all((norm(IDENTITY) ** 2, "=", _limit(g, size)[2]), (size.rhs, ">=", 1))


# Eigenvalues and the operator norm. A matrix may stand in the place of the vector w.


@_law("by Rayleigh's quotient")
def rayleigh(g: Guards, a: Expr, w: Expr) -> Boolean:
    return relation(least(a) * norm(w) ** 2, "<=", dot(w, _acting(g, a, w)))


@_law("since the operator norm bounds the stretch")
def stretch(g: Guards, a: Expr, w: Expr) -> Boolean:
    return relation(norm(_acting(g, a, w)), "<=", opnorm(a) * norm(w))


@_law("on multiplying an equation by a matrix")
def image_of_zero(g: Guards, a: Expr, w: Expr) -> Boolean:
    g.need((norm(w), "=", 0))
    return relation(norm(_acting(g, a, w)), "=", 0)


@_law("at a unit vector where it is attained")
def least_attained(g: Guards, a: Expr) -> Boolean:
    e = la.bottom(a)
    return _all((norm(e), "=", 1), (least(a), "=", dot(e, image(a, e))))


@_law("at a unit vector where it is attained")
def opnorm_attained(g: Guards, a: Expr) -> Boolean:
    e = la.top(a)
    return _all((norm(e), "=", 1), (opnorm(a), "=", norm(image(a, e))))


@_law("since an eigenvalue is at most the operator norm")
def extremes(g: Guards, a: Expr) -> Boolean:
    low, high, size = least(a), greatest(a), opnorm(a)
    return _all((-size, "<=", low), (low, "<=", high), (high, "<=", size))


@_law("since a matrix and its transpose have one norm")
def transposed_norm(g: Guards, a: Expr) -> Boolean:
    return _all(*((size(la.transpose(a)), "=", size(a)) for size in (opnorm, norm)))


@_law("since each factor stretches by at most its operator norm")
def product_norm(g: Guards, like: Expr, left: Expr, middle: Expr, right: Expr) -> Boolean:
    expect(like.func in (norm, opnorm))
    stretches = sp.Mul(*(opnorm(m) for m in (left, right) if m != IDENTITY))
    return relation(like.func(times(left, middle, right)), "<=", stretches * like.func(middle))


@_law("since no eigenvalue is below that")
def inverse_norm(g: Guards, a: Expr, level: Expr) -> Boolean:
    g.need((level, ">", 0), precedes(level * IDENTITY, a))
    return relation(opnorm(inverse(a)), "<=", 1 / level)


@_law("since a small change leaves a matrix invertible")
def near_identity(g: Guards, a: Expr) -> Boolean:
    g.need((opnorm(a), "<", 1))
    return relation(det(IDENTITY - a), "!=", 0)


@_law("since the Frobenius norm adds the squares of the singular values")
def singular_values(g: Guards, a: Expr) -> Boolean:
    return _all((opnorm(a), "<=", norm(a)), (norm(a), "<=", norm(IDENTITY) * opnorm(a)))


@_law("by the Cauchy–Schwarz inequality")
def weighted_cauchy_schwarz(g: Guards, a: Expr, u: Expr, v: Expr) -> Boolean:
    g.need(precedes(S.Zero, a))
    uu, uv, vv = (dot(x, image(a, y)) for x, y in ((u, u), (u, v), (v, v)))
    return _all((uv**2, "<=", uu * vv), (uu, ">=", 0), (vv, ">=", 0))


@_law("since one factor is positive semidefinite")
def weighted_trace(g: Guards, a: Expr, b: Expr) -> Boolean:
    g.need(precedes(S.Zero, b))
    total, both = trace(b), trace(times(a, b))
    low, high = least(a) * total, greatest(a) * total
    return _all((low, "<=", both), (both, "<=", high), (greatest(b), "<=", total), (total, ">=", 0))


@_law("since the inverse undoes the matrix")
def inverse_undoes(g: Guards, a: Expr, u: Expr, w: Expr) -> Boolean:
    return relation(dot(u, _acting(g, a, _acting(g, inverse(a), w))), "=", dot(u, w))


@_law("since the inverse reverses the order")
def monotone_inverse(g: Guards, a: Expr, b: Expr, w: Expr) -> Boolean:
    g.need(precedes(S.Zero, a, strict=True), precedes(a, b))
    return relation(dot(w, image(inverse(b), w)), "<=", dot(w, image(inverse(a), w)))


# Determinants, and functions of matrices.


@_law("since it is positive definite")
def positive_determinant(g: Guards, a: Expr, strict: Expr) -> Boolean:
    g.need(precedes(S.Zero, a, strict != 0))
    return relation(det(a), ">" if strict != 0 else ">=", 0)


@_law("by the matrix determinant lemma")
def rank_one_determinant(g: Guards, a: Expr, u: Expr, v: Expr) -> Boolean:
    return relation(det(a + outer(u, v)), "=", det(a) * (1 + dot(v, image(inverse(a), u))))


@_law("by the formula of Sherman and Morrison")
def rank_one_inverse(g: Guards, a: Expr, u: Expr, v: Expr) -> Boolean:
    change = times(inverse(a), outer(u, v), inverse(a)) / (1 + dot(v, image(inverse(a), u)))
    return relation(inverse(a + outer(u, v)), "=", inverse(a) - change)


@_law("by the inequality of the means, for the eigenvalues")
def mean_eigenvalue(g: Guards, size: Boolean, a: Expr) -> Boolean:
    d = _limit(g, size)[2]
    g.need(precedes(S.Zero, a))
    return _all((det(a), "<=", power(trace(a) / d, d)), (power(least(a), d), "<=", det(a)))


@_law("since the determinant grows with the matrix")
def monotone_determinant(g: Guards, a: Expr, b: Expr) -> Boolean:
    g.need(precedes(S.Zero, a), precedes(a, b))
    return relation(det(a), "<=", det(b))


@_law("since log det is concave")
def concave_determinant(g: Guards, a: Expr, b: Expr) -> Boolean:
    g.need(precedes(S.Zero, a, strict=True), precedes(S.Zero, b, strict=True))
    first, second = (build(sp.log, det(matrix)) for matrix in (a, b))
    return relation(second, "<=", first + trace(times(inverse(a), b - a)))


@_law("since the determinant is the product of the relative eigenvalues")
def relative_determinant(g: Guards, a: Expr, b: Expr, w: Expr) -> Boolean:
    """Those of a⁻¹b are all at least 1, so each is at most their product."""
    g.need(precedes(S.Zero, a, strict=True), precedes(a, b))
    pairs = ((b, a), (inverse(a), inverse(b)))
    forms = ([dot(w, image(matrix, w)) for matrix in pair] for pair in pairs)
    return _all(*((large * det(a), "<=", small * det(b)) for large, small in forms))


@_law("by Klein's inequality")
def tangent_trace(g: Guards, a: Expr, b: Expr, r: Expr) -> Boolean:
    """The trace of a power lies on one side of its tangent at a."""
    g.need(precedes(S.Zero, a, strict=True), precedes(S.Zero, b))
    expect(r.is_Rational and r != 1)
    slope = la.matrix_power(a, r - 1)
    tangent = trace(la.matrix_power(a, r)) + r * trace(times(slope, b - a))
    return relation(trace(la.matrix_power(b, r)), "<=" if 0 < r < 1 else ">=", tangent)


@_law("by the theorem of Löwner and Heinz")
def monotone_power(g: Guards, a: Expr, b: Expr, r: Expr) -> Boolean:
    """For r = 0, of the logarithm."""
    g.need(precedes(S.Zero, a), precedes(a, b), (r, ">=", -1), (r, "<=", 1))
    expect(r.is_Rational)
    first, second = (la.matrix_power(m, r) if r else la.matrix_log(m) for m in (a, b))
    return precedes(second, first) if r < 0 else precedes(first, second)


@_law("by the inequality of Golden and Thompson")
def golden_thompson(g: Guards, a: Expr, b: Expr, *evidence: Boolean) -> Boolean:
    expect(all(map(_algebra(g, *evidence).is_symmetric, (a, b))))
    exp = la.matrix_exp
    return relation(trace(exp(a + b)), "<=", trace(times(exp(a), exp(b))))


# Norms of vectors, each given as `like`: the norm of any vector.


def resized(like: Expr, value: Expr) -> Expr:
    expect(like.func in (norm, opnorm, *la.NORMS))
    return like.func(value, *like.args[1:])


def reciprocal_exponent(like: Expr) -> Expr | None:
    """1/p, for the ℓₚ norm."""
    return 1 / like.args[1] if like.func == la.pnorm else _RECIPROCALS.get(like.func)


_RECIPROCALS = {norm: S.Half, la.maxnorm: S.Zero}


def _reciprocals(*norms: Expr) -> list[Expr]:
    found = list(map(reciprocal_exponent, norms))
    expect(None not in found)
    return found


@_law("since it is a norm")
def nonnegative_norm(g: Guards, like: Expr) -> Boolean:
    return relation(resized(like, like.args[0]), ">=", 0)


@_law("by the triangle inequality")
def norm_triangle(g: Guards, like: Expr, a: Expr, u: Expr, b: Expr, v: Expr) -> Boolean:
    bound = absolute(a) * resized(like, u) + absolute(b) * resized(like, v)
    return relation(resized(like, a * u + b * v), "<=", bound)


@_law("by the triangle inequality")
def norm_of_average(g: Guards, like: Expr) -> Boolean:
    mean = like.args[0]
    expect(isinstance(mean, sp.Sum | Expect) and not endless_parts(mean))
    expect(not names_in(sp.Tuple(*like.args[1:])) & {str(x) for x in mean.args[-1].args[:1]})
    g.need_steady(*like.args[1:])
    return relation(like, "<=", build(mean.func, resized(like, mean.args[0]), *mean.args[1:]))


@_law("by Hölder's inequality")
def dual_norms(g: Guards, first: Expr, second: Expr) -> Boolean:
    if {first.func, second.func} != {la.anynorm, la.dualnorm}:
        p, q = _reciprocals(first, second)
        g.need((p + q, ">=", 1))
    both = dot(first.args[0], second.args[0])
    return _all((both, "<=", first * second), (-both, "<=", first * second))


@_law("on comparing the norms")
def compared_norms(g: Guards, first: Expr, second: Expr, size: Boolean) -> Boolean:
    p, q = _reciprocals(first, second)
    expect(first.args[0] == second.args[0])
    expect(not la.is_matrix(first.args[0], g.names))
    g.need((q, "<=", p))
    return _all((second, "<=", first), (first, "<=", power(_limit(g, size)[2], p - q) * second))


@_law("since no coordinate is above the norm")
def coordinate_bound(g: Guards, like: Expr, i: Expr, size: Boolean) -> Boolean:
    expect(reciprocal_exponent(like) is not None and g.names.is_integer(i))
    g.need((i, ">=", 1), (i, "<=", _limit(g, size)[2]))
    return relation(absolute(la.coordinate(like.args[0], i)), "<=", like)

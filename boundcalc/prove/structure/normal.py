"""The normal form, in which equal atoms are mostly spelt alike.

Sums and expectations are split by linearity, bound indices get standard names, scalars leave norms
and inner products, and an equation between vectors u and v becomes ‖u − v‖ = 0. Norms of sums are
never multiplied out. Wherever a formula is defined on the region, so is its normal form.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from ...terms.build import build, maximum, power, relation, substitute
from ...terms.nodes import BINDERS, Expect, ForAll, Indicator, MaxOver, dot, norm
from .context import Context
from .terms import (
    Test,
    body_at,
    collect,
    combine,
    content,
    free,
    free_names,
    has_atoms,
    height,
    limits,
    over,
    rebuild,
)
from .tower import may_tower

# A range of at most this many terms is written out.
_UNROLLED = 24


def normal(ctx: Context, node: Any) -> Any:
    if node.is_Atom or not (has_atoms(node) or height(node) or _has_vectors(ctx, node)):
        return node
    key = ("normal", node)
    known = ctx.inherited(key)
    return ctx.remember(key, lambda: _normal(ctx, node)) if known is None else known


def length(ctx: Context, lo: Expr, hi: Expr) -> Expr:
    """The number of integers in a range."""
    return hi - lo + 1 if ctx.ordered(lo, hi + 1) else maximum(0, hi - lo + 1)


def _has_vectors(ctx: Context, node: Any) -> bool:
    return bool(ctx.names.vectors & free_names(node))


def _normal(ctx: Context, node: Any) -> Any:
    if isinstance(node, BINDERS):
        return _binder(ctx, node)
    if isinstance(node, Expect):
        conditions = sorted({normal(ctx, c) for c in node.args[1:]}, key=sp.default_sort_key)
        return _expectation(ctx, normal(ctx.surely, node.args[0]), tuple(conditions))
    if isinstance(node, sp.Eq | sp.Ne) and any(map(ctx.names.is_vector, node.args)):
        return build(node.func, normal(ctx, norm(node.lhs - node.rhs)), sp.S.Zero)
    node = rebuild(node, lambda arg: normal(ctx, arg))
    if node.is_Pow and isinstance(node.base, Indicator) and node.exp.is_positive:
        return node.base
    if isinstance(node, norm):
        return _norm(ctx, node.args[0])
    if isinstance(node, dot):
        return _dot(ctx, *node.args)
    if isinstance(node, AppliedUndef) and (rule := ctx.definitions.get(node.name)):
        (lo, hi), position = limits(rule), node.args[0]
        if (
            ctx.names.is_integer(position)
            and ctx.ordered(lo, position)
            and ctx.ordered(position, hi)
            # E X[t] at a random t is not the expectation of X at that t.
            and not (rule.has(Expect) and ctx.is_random(position))
        ):
            return normal(ctx, body_at(rule, position).rhs)
    return node


def _scaled(ctx: Context, vector: Expr) -> tuple[Expr, Expr]:
    """A vector as a scalar times a vector whose terms share no scalar."""
    terms = collect(vector, ctx.names.is_vector)
    if len(terms) <= 1:
        return next(((c, v) for v, c in terms.items()), (sp.S.Zero, sp.S.Zero))
    scale, rest = content(combine(terms), lambda factor: not ctx.names.is_vector(factor))
    return (-scale, -rest) if rest.could_extract_minus_sign() else (scale, rest)


def magnitude(ctx: Context, scalar: Expr) -> Expr:
    """The absolute value, without the bars on each factor whose sign is known."""
    if scalar.is_Mul:
        return sp.Mul(*(magnitude(ctx, factor) for factor in scalar.args))
    if isinstance(scalar, norm) or ctx.evident(scalar, ">=", 0):
        return scalar
    return -scalar if ctx.obvious(relation(scalar, "<=", 0)) else build(sp.Abs, scalar)


def _norm(ctx: Context, vector: Expr) -> Expr:
    scale, direction = _scaled(ctx, vector)
    return scale if scale == 0 else magnitude(ctx, scale) * norm(direction)


def _dot(ctx: Context, left: Expr, right: Expr) -> Expr:
    (a, u), (b, v) = _scaled(ctx, left), _scaled(ctx, right)
    return a * b * (norm(u) ** 2 if u == v else dot(*sorted((u, v), key=sp.default_sort_key)))


def _binder(ctx: Context, node: Any) -> Any:
    lo, hi = (normal(ctx, end) for end in limits(node))
    terms = hi - lo + 1
    if terms.is_Integer and terms <= _UNROLLED and (terms > 0 or node.func in _JOINS[:3]):
        return normal(ctx, _join(node.func, [body_at(node, lo + n) for n in range(terms)]))
    inner, index = ctx.enter(lo, hi)
    body = normal(inner, body_at(node, index))
    if isinstance(node, ForAll):
        return ForAll(body, (index, lo, hi))

    def bind(part: Expr) -> Expr:
        standard = ctx.work.bound_index(height(part))
        return over(node.func, substitute(part, {index: standard}), standard, lo, hi)

    def varies(part: Any) -> bool:
        # What is undefined may stand in an empty sum, and must not be taken out of it.
        return index in free(part) or not (ctx.ordered(lo, hi) or ctx.defined(part))

    if terms.is_infinite:
        return bind(body)
    if not varies(body):
        if isinstance(node, sp.Sum | sp.Product):
            n = length(ctx, lo, hi)
            return body * n if isinstance(node, sp.Sum) else power(body, n)
        return body
    if not isinstance(node, sp.Sum):
        return bind(body)
    separated = sp.Add(*(_separate(inner, term, index) for term in sp.Add.make_args(body)))
    return _linear(ctx, separated, varies, lambda m: length(ctx, lo, hi) if m == 1 else bind(m))


_JOINS = (sp.Sum, sp.Product, ForAll)


def _join(head: Any, terms: list[Any]) -> Any:
    if head is ForAll:
        return build(sp.And, *terms) if len(terms) > 1 else terms[0] if terms else sp.true
    joins = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: sp.Max}
    return build(joins.get(head, sp.Min), *terms)


def _separate(ctx: Context, term: Expr, index: Symbol) -> Expr:
    """The term with the parts that do not hold the index as factors of their own."""

    def fixed(part: Any) -> bool:
        return index not in free(part)

    factors = []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if fixed(base) and exponent.is_Add and ctx.obvious(relation(base, ">", 0)):
            constant = sp.Add(*filter(fixed, exponent.args))
            factors += [power(base, constant), power(base, exponent - constant)]
        elif fixed(exponent) and not fixed(base) and (base.is_Add or base.is_Mul):
            scale, rest = content(base, fixed)
            apart = exponent.is_Integer or ctx.obvious(relation(scale, ">", 0))
            parts = sp.Mul.make_args(rest)
            if not all(ctx.evident(part, ">", 0) for part in parts if rest.is_Mul):
                parts = (rest,)
            factors += [power(part, exponent) for part in (scale, *parts)] if apart else [factor]
        else:
            factors.append(factor)
    return sp.Mul(*factors)


def _linear(ctx: Context, body: Expr, varies: Test, total: Callable[[Expr], Expr]) -> Expr:
    """A linear operation on the body, given its value `total` on each monomial."""

    def apply(monomial: Expr) -> Expr:
        factors = sp.Mul.make_args(monomial)
        for product in (factor for factor in factors if isinstance(factor, dot)):
            for fixed, moving in (product.args, product.args[::-1]):
                if not varies(fixed):
                    inside = _linear(ctx, monomial / product * moving, varies, total)
                    return _dot(ctx, fixed, inside)
        return total(monomial)

    def opens(bracket: Any) -> bool:
        return has_atoms(bracket) or _has_vectors(ctx, bracket) or ctx.is_random(bracket)

    return sp.Add(*(c * apply(m) for m, c in collect(body, varies, opens).items()))


def _expectation(ctx: Context, body: Expr, conditions: tuple[Any, ...]) -> Expr:

    def total(monomial: Expr) -> Expr:
        if monomial == 1:
            return monomial
        if isinstance(monomial, sp.Sum) and not limits(monomial)[1].is_infinite:
            _, index = ctx.enter(*limits(monomial))
            swapped = Expect(body_at(monomial, index), *conditions)
            return normal(ctx, over(sp.Sum, swapped, index, *limits(monomial)))
        if isinstance(monomial, Expect):
            inside, finer = monomial.args[0], monomial.args[1:]
            if all(ctx.reveals(finer, c) for c in conditions) and may_tower(ctx, inside, finer):
                return _expectation(ctx, inside, conditions)
        return Expect(monomial, *conditions)

    return _linear(ctx, body, lambda part: ctx.is_random(part, conditions), total)

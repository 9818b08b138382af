"""Exact algebra at one point, for ties that no precision settles: √2·√2 = 2, log 8 = 3 log 2.

The formula is rebuilt from its leaves as a SymPy constant. Every domain, case and rounding on the
way is decided here and not by SymPy, whose rules are those of complex numbers.
"""

from collections.abc import Mapping
from math import prod
from typing import Any

import sympy as sp
from flint import fmpq, fmpz
from sympy.core.relational import Relational

from ..terms.build import build, substitute
from ..terms.claims import Names
from ..terms.domains import own_conditions
from ..terms.nodes import BINDERS, ForAll, Held, Indicator, MaxOver, MinOver
from . import reals
from .balls import run_balls, to_ball
from .precision import working_precision
from .program import lower, without_ite

_BITS = 256
_LONGEST_LOOP = 64
_MOST_TERMS = 300
_HIGHEST_DEGREE = 32
_LARGEST_FACTORED = 10**24
_LONGEST_RADICAND = 700  # bits
_FOLDS = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: sp.Max, MinOver: sp.Min}
_CONNECTIVES = {sp.And: "and", sp.Or: "or", sp.Not: "not", sp.Implies: "implies"}


class Undecided(Exception):
    """The algebra here does not settle the question."""


class Undefined(Undecided):
    """The formula has no real value at the point."""


def truth(condition: Any, point: Mapping[Any, Any]) -> bool:
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, Relational):
        difference = _value(condition.lhs, point) - _value(condition.rhs, point)
        return bool(condition.func(_constant_sign(difference), 0))
    if isinstance(condition, sp.ITE):
        return truth(without_ite(condition), point)
    if isinstance(condition, ForAll):
        return _connect("and", [(condition.args[0], at) for at in _each_index(condition, point)])
    return _connect(_CONNECTIVES[condition.func], [(part, point) for part in condition.args])


def sign(expr: Any, point: Mapping[Any, Any]) -> int:
    return _constant_sign(_value(expr, point))


def _connect(connective: str, parts: list[tuple[Any, Mapping[Any, Any]]]) -> bool:
    truths: list[bool | None] = []
    failures: list[Undecided] = []
    for part, point in parts:
        try:
            truths.append(truth(part, point))
        except Undecided as failure:
            truths.append(None)
            failures.append(failure)
    result = reals.LOGIC[connective](*truths)
    if result is None:
        raise min(failures, key=lambda failure: isinstance(failure, Undefined))
    return result


def _each_index(binder: Any, point: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    index, lo, hi = binder.args[1]
    if hi is sp.oo:
        raise Undecided
    first, last = _value(lo, point), _value(hi, point)
    if not (first.is_Integer and last.is_Integer):
        raise Undefined if first.is_Rational and last.is_Rational else Undecided
    if last - first >= _LONGEST_LOOP:
        raise Undecided
    outside = {key: value for key, value in point.items() if index not in key.free_symbols}
    return [{**outside, index: sp.Integer(k)} for k in range(first, last + 1)]


def _value(node: Any, point: Mapping[Any, Any]) -> Any:
    """The formula's value, as a real SymPy constant."""
    if node in point:
        if not isinstance(point[node], int | sp.Expr):
            raise Undecided
        return _value(sp.sympify(point[node], strict=True), {})
    if node.is_Rational or node in (sp.E, sp.pi):
        return node
    if not node.args:
        raise Undecided if node.is_Symbol or node.is_Float else Undefined
    if isinstance(node, Held):
        return _opaque(node.args[0], {})
    if isinstance(node, Indicator):
        return sp.Integer(truth(node.args[0], point))
    if isinstance(node, sp.Piecewise):
        for value, condition in node.args:
            if truth(condition, point):
                return _value(value, point)
        raise Undefined
    if isinstance(node, BINDERS):
        return _loop_value(node, point)
    args = tuple(_value(arg, point) for arg in node.args)
    if not all(truth(needed, {}) for needed in own_conditions(node.func, args, Names())):
        raise Undefined
    return _apply(node.func, args)


def _loop_value(loop: Any, point: Mapping[Any, Any]) -> Any:
    try:
        points = _each_index(loop, point)
    except Undefined:
        raise
    except Undecided:
        return _opaque(loop, {key: _value(key, point) for key in point if loop.has(key)})
    if not points and isinstance(loop, MaxOver | MinOver):
        raise Undefined
    return _apply(_FOLDS[loop.func], tuple(_value(loop.args[0], at) for at in points))


def _opaque(node: Any, point: Mapping[Any, Any]) -> Any:
    """A value that is too large to write out, and can only cancel against itself."""
    (ball,) = run_balls(lower([node], list(point)), list(point.values()), _BITS)
    if not ball.is_finite():
        raise Undecided
    return Held(substitute(node, point))


def _apply(head: Any, args: tuple[Any, ...]) -> Any:
    if head is sp.Abs:
        return args[0] * _constant_sign(args[0])
    if head in (sp.Max, sp.Min):
        best = args[0]
        for other in args[1:]:
            if _constant_sign(other - best) == (1 if head is sp.Max else -1):
                best = other
        return best
    if head is sp.floor:
        return _floor(args[0])
    if head is sp.ceiling:
        return -_floor(-args[0])
    if head is sp.factorial:
        return build(sp.gamma, args[0] + 1)
    if head is sp.binomial and not all(arg.is_Integer for arg in args):
        n, k = args
        if any(x.is_Integer and x < 0 for x in (k, n - k)):
            return sp.S.Zero
        if any(_constant_sign(x + 1) <= 0 for x in (k, n - k)):
            raise Undecided  # gamma is defined only for positive numbers here
        return build(sp.gamma, n + 1) / (build(sp.gamma, k + 1) * build(sp.gamma, n - k + 1))
    if head is sp.Pow:
        base, exponent = args
        if not exponent.is_Integer and any(_is_long(r) for r in base.atoms(sp.Rational)):
            raise Undecided  # SymPy would search the number for factors
        base_sign = _constant_sign(base)
        if base_sign == 0:
            return sp.Integer(_constant_sign(exponent) == 0)
        return build(sp.Pow, base, exponent if base_sign > 0 else _floor(exponent))
    return build(head, *args)


def _is_long(number: Any) -> bool:
    return bool(max(abs(number.p), number.q).bit_length() > _LONGEST_RADICAND)


def _floor(constant: Any) -> Any:
    if constant.is_Rational:
        return sp.Integer(constant.p // constant.q)
    with working_precision(_BITS):
        ball = to_ball(constant)
        nearest = (
            reals.as_integer((ball.mid() + fmpq(1, 2)).mid().floor()) if ball.is_finite() else None
        )
        if nearest is None or not abs(ball - nearest) < 1:
            raise Undecided
    return sp.Integer(nearest - (_constant_sign(constant - nearest) < 0))


def _constant_sign(constant: Any) -> int:
    if constant.is_Rational:
        return int(sp.sign(constant))
    with working_precision(_BITS):
        ball = to_ball(constant)
    if ball > 0 or ball < 0:
        return 1 if ball > 0 else -1
    normal = _normal_form(constant)
    if normal.is_Rational:
        return int(sp.sign(normal))
    if _is_algebraic_zero(normal):
        return 0
    raise Undecided


def _normal_form(constant: Any) -> Any:
    """An equal constant with products multiplied out and logarithms split; 0 if that shows it."""
    if not constant.args or isinstance(constant, Held):
        return constant
    args = [_normal_form(arg) for arg in constant.args]
    if isinstance(constant, sp.log):
        return _split_logarithm(args[0])
    rebuilt = build(constant.func, *args)
    if _terms_when_expanded(rebuilt) > _MOST_TERMS:
        raise Undecided
    return sp.expand(rebuilt, deep=False, log=False, power_base=False, power_exp=False)


def _split_logarithm(argument: Any) -> Any:
    if argument.is_Rational and max(argument.p, argument.q) < _LARGEST_FACTORED:
        return sp.Add(*(
            direction * count * sp.log(int(prime))
            for direction, part in ((1, argument.p), (-1, argument.q))
            for prime, count in fmpz(part).factor()
        ))  # fmt: skip
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(argument)]
    if (len(powers) > 1 or powers[0][1] != 1) and not argument.is_Rational:
        with working_precision(_BITS):
            positive = all(to_ball(base) > 0 for base, _ in powers)
        if positive:
            return sp.Add(*(sp.expand_mul(e * _split_logarithm(base)) for base, e in powers))
    return sp.log(argument)


def _terms_when_expanded(constant: Any) -> int:
    if constant.is_Add:
        return sum(map(_terms_when_expanded, constant.args))
    if constant.is_Mul:
        return prod(map(_terms_when_expanded, constant.args))
    if constant.is_Pow and constant.exp.is_Rational:
        return int(_terms_when_expanded(constant.base) ** min(abs(int(constant.exp)), 20))
    return 1


def _is_algebraic_zero(constant: Any) -> bool:
    numerator, _ = constant.as_numer_denom()
    if _normal_form(numerator) == 0:
        return True
    nodes = list(sp.preorder_traversal(constant))
    powers = {node for node in nodes if node.is_Pow}
    if not all(n.is_Rational or n.is_Add or n.is_Mul or n.is_Pow for n in nodes):
        return False
    if not all(p.exp.is_Rational for p in powers):
        return False
    if prod(p.exp.q for p in powers) > _HIGHEST_DEGREE:
        return False
    return bool(sp.minimal_polynomial(constant).is_Symbol)

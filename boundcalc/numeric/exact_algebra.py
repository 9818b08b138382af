"""Exact algebra at one point, for ties that no precision settles: √2·√2 = 2, log 8 = 3 log 2.

A register holds a real SymPy constant, a truth, or the reason why it has neither. Every domain,
case and rounding is decided here and not by SymPy, whose rules are those of complex numbers.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from math import prod
from typing import Any, TypeAlias

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr

from ..core.errors import BoundcalcError
from ..core.precision import working_precision
from ..kernel.elementary import Algebra
from ..kernel.enclosures import ball_of
from ..kernel.factoring import is_zero
from ..kernel.polynomials import Poly, Unrepresentable, variable
from ..kernel.sign_sets import NEGATIVE, POSITIVE
from ..terms.build import build, substitute
from ..terms.claims import Names
from ..terms.domains import own_conditions
from ..terms.nodes import Held
from . import reals
from .program import COMPARISONS, Body, Instruction, NumberTable, lower
from .reals import Number

_BITS = 256
_LONGEST_LOOP = 64
_HIGHEST_DEGREE = 32
_LONGEST_RADICAND = 700  # bits
_FOLDS = {"sum": sp.Add, "product": sp.Mul, "maxover": sp.Max, "minover": sp.Min}


class Undecided(Exception):
    """The algebra here does not settle the question."""


class Undefined(Undecided):
    """The formula has no real value at the point."""


_Value: TypeAlias = Expr | bool | Undecided


class Ties:
    """The algebra. Signs that are no tie are read from `balls`."""

    def __init__(self, balls: NumberTable) -> None:
        self._balls = balls

    def truth(self, condition: Basic, point: Mapping[Basic, Number]) -> bool:
        return bool(_known(self._value(condition, point)))

    def sign(self, formula: Expr, point: Mapping[Basic, Number]) -> int:
        return self._sign(_known(self._value(formula, point)))

    def _value(self, node: object, point: Mapping[Basic, Number]) -> _Value:
        if not isinstance(node, Basic):
            return sp.Integer(node) if isinstance(node, int) else Undecided()
        try:
            program = lower([node], list(point))
        except BoundcalcError:
            return Undecided()
        return program.run(self._step, [self._value(x, {}) for x in point.values()])[0]

    def _step(self, instruction: Instruction, operands: list[Any]) -> _Value:
        op, _, data, node = instruction
        if op in reals.LOGIC:
            return _connected(op, operands)
        if op == "cases":
            branches = zip(operands[::2], operands[1::2], strict=True)
            return next((x if t is True else t for x, t in branches if t is not False), Undefined())
        if op == "const":
            return bool(data) if data.is_Boolean else data if data.is_finite else Undefined()
        try:
            if isinstance(data, Body):
                return self._loop(op, node, data, operands)
            args = tuple(map(_known, [*operands, data] if op == "powq" else operands))
            if op in COMPARISONS:
                return bool(node.func(self._sign(args[0] - args[1]), 0))
            if op == "indicator":
                return sp.Integer(args[0])
            if not all(self.truth(c, {}) for c in own_conditions(node.func, args, Names())):
                raise Undefined
            return self._apply(node.func, args)
        except Undecided as failure:
            return failure

    def _loop(self, op: str, node: Basic, body: Body, operands: list[Any]) -> _Value:
        lo, hi, *outer = operands
        first, last = _known(lo), sp.oo if body.upper is sp.oo else _known(hi)
        if first.is_Integer and last.is_Integer and last - first < _LONGEST_LOOP:
            indices = map(sp.Integer, range(first, last + 1))
            terms = [body.run(self._step, [index, *outer])[0] for index in indices]
            if op == "forall":
                return _connected("and", terms)
            empty = not terms and op in ("maxover", "minover")
            return Undefined() if empty else self._apply(_FOLDS[op], tuple(map(_known, terms)))
        if op == "forall":
            return Undecided()
        # A value that is too long to write out can only cancel against itself.
        term = substitute(body.formula, dict(zip(body.inputs[1:], map(_known, outer), strict=True)))
        whole = Held(build(node.func, term, sp.Tuple(body.inputs[0], first, last)))
        return whole if self._ball(whole).is_finite() else Undecided()

    def _apply(self, head: type, args: tuple[Expr, ...]) -> Expr:
        if head is sp.Abs:
            return args[0] * self._sign(args[0])
        if head in (sp.Max, sp.Min):
            best = args[0]
            for other in args[1:]:
                if self._sign(other - best) == (1 if head is sp.Max else -1):
                    best = other
            return best
        if head is sp.floor:
            return self._floor(args[0])
        if head is sp.ceiling:
            return -self._floor(-args[0])
        if head is sp.factorial:
            return build(sp.gamma, args[0] + 1)
        if head is sp.binomial and not all(arg.is_Integer for arg in args):
            n, k = args
            if any(x.is_Integer and x < 0 for x in (k, n - k)):
                return sp.S.Zero
            if any(self._sign(x + 1) <= 0 for x in (k, n - k)):
                raise Undecided  # gamma is defined only for positive numbers here
            return build(sp.gamma, n + 1) / (build(sp.gamma, k + 1) * build(sp.gamma, n - k + 1))
        if head is sp.exp and args[0].has(sp.log):
            return sp.Mul(*map(_exponential, sp.Add.make_args(args[0])))
        if head is sp.Pow:
            base, exponent = args
            if not exponent.is_Integer and any(_is_long(r) for r in base.atoms(sp.Rational)):
                return Held(sp.Pow(*args, evaluate=False))  # SymPy would search for factors
            base_sign = self._sign(base)
            if base_sign == 0:
                return sp.Integer(self._sign(exponent) == 0)
            return build(sp.Pow, base, exponent if base_sign > 0 else self._floor(exponent))
        return build(head, *args)

    def _floor(self, constant: Expr) -> Expr:
        if constant.is_Rational:
            return sp.Integer(constant.p // constant.q)
        with working_precision(_BITS):
            ball = self._ball(constant)
            nearest = (
                reals.as_integer((ball.mid() + fmpq(1, 2)).mid().floor())
                if ball.is_finite()
                else None
            )
            if nearest is None or not abs(ball - nearest) < 1:
                raise Undecided
        return sp.Integer(nearest - (self._sign(constant - nearest) < 0))

    def _ball(self, constant: Expr) -> arb:
        with working_precision(_BITS):
            return arb(reals.read(constant, self._balls))

    def _sign(self, constant: Expr) -> int:
        if constant.is_Rational:
            return int(sp.sign(constant))
        if (ball := self._ball(constant)) > 0 or ball < 0:
            return 1 if ball > 0 else -1
        with suppress(Unrepresentable):
            normal = _Constants(self._ball).read(constant, {})
            if normal.rational is not None:
                return int(normal.rational > 0) - int(normal.rational < 0)
            if is_zero(normal):
                return 0
        if _is_algebraic_zero(constant):
            return 0
        raise Undecided


def _known(value: _Value) -> Expr:
    if isinstance(value, Undecided):
        raise value
    return value


def _connected(connective: str, parts: list[bool | Undecided]) -> bool | Undecided:
    truth = reals.LOGIC[connective](*(part if type(part) is bool else None for part in parts))
    failures = (part for part in parts if isinstance(part, Undecided))
    return min(failures, key=lambda part: isinstance(part, Undefined)) if truth is None else truth


def _exponential(term: Expr) -> Expr:
    """SymPy would turn exp(c·log b) into b^c itself, and write it out however large it is."""
    factor, rest = term.as_coeff_Mul()
    return build(sp.Pow, rest.args[0], factor) if isinstance(rest, sp.log) else build(sp.exp, term)


def _is_long(number: sp.Rational) -> bool:
    return bool(max(abs(number.p), number.q).bit_length() > _LONGEST_RADICAND)


class _Constants(Algebra):
    """The kernel's normal form, for constants. What it cannot open becomes a variable."""

    def __init__(self, ball: Callable[[Expr], arb]) -> None:
        self._ball = ball

    def sign(self, poly: Poly) -> int:
        with working_precision(_BITS):
            ball = ball_of(poly, {x: self._ball(x.node) for x in poly.variables})
        return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else super().sign(poly)

    def convert(self, node: Expr, values: dict[Expr, Poly]) -> Poly:
        try:
            return super().convert(node, values)
        except Unrepresentable:
            return Poly.of(variable(node))


def _is_algebraic_zero(constant: Expr) -> bool:
    """For nested roots, such as √(3 + 2√2) − 1 − √2, which the normal form leaves as they are."""
    nodes = list(sp.preorder_traversal(constant))
    powers = {node for node in nodes if node.is_Pow}
    if not all(n.is_Rational or n.is_Add or n.is_Mul or n.is_Pow for n in nodes):
        return False
    if not all(p.exp.is_Rational for p in powers):
        return False
    if prod(p.exp.q for p in powers) > _HIGHEST_DEGREE:
        return False
    return bool(sp.minimal_polynomial(constant).is_Symbol)

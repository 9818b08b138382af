"""Balls together with algebra, for the ties that no precision settles.

At x = √2, the ball of x² − 2 holds 0 and numbers of both signs. Its sign is then open, its floor
is −1 or 0, and its root is nan. So each ball keeps a way to write its number in the kernel's normal
form. When a ball holds an integer, or two balls overlap, the forms are compared: here x² is 2, and
the register becomes that exact rational. Domains, cases and roundings are still left to the balls.
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache, lru_cache, partial
from math import prod
from typing import NamedTuple, TypeAlias

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr, Symbol

from ..core.errors import BoundcalcError
from ..kernel.elementary import Algebra
from ..kernel.enclosures import ball_of
from ..kernel.factoring import is_zero
from ..kernel.polynomials import Atom, Exponent, Poly, Unrepresentable, product, total, variable
from ..kernel.sign_sets import NEGATIVE, POSITIVE
from ..terms.build import substitute
from . import reals
from .program import COMPARISONS, Body, Instruction, NumberTable, Program, program_of
from .reals import NAN, Number, Real, Truth

_LONGEST_LOOP = 64  # that is written out
_HIGHEST_DEGREE, _HIGHEST_POWER = 32, 1000
_FOLDS = {"sum": "add", "product": "mul", "maxover": "max", "minover": "min", "forall": "and"}


class _Inexact(NamedTuple):
    ball: arb
    form: Callable[[], Poly]


# Rationals, truths and nan stand for themselves.
_Register: TypeAlias = _Inexact | Real | Truth


class ExactArithmetic(Algebra):
    """At the working precision. A number that the normal form cannot open becomes a variable."""

    def __init__(self, balls: NumberTable) -> None:
        self._balls = balls
        self._variables: dict[Hashable, Atom] = {}
        self._values: dict[Atom, arb] = {}
        self.in_doubt = False  # whether more precision might settle something that was left open

    def run(self, program: Program, inputs: Iterable[Number]) -> list[Real]:
        return list(map(_ball, program.run(self._step, map(self._read, inputs))))

    def _read(self, number: Number) -> _Register:
        if isinstance(number, Basic):
            with suppress(BoundcalcError):
                return program_of((number,), ()).run(self._step, [])[0]
        ball = reals.read(number, self._balls)
        return self._settled(ball, partial(self._variable, object(), ball))

    def _step(self, instruction: Instruction, operands: list[_Register]) -> _Register:
        op, _, data, node = instruction
        balls = list(map(_ball, operands))
        if op == "cases":
            branches = zip(operands[::2], operands[1::2], strict=True)
            return next((x if truth else NAN for x, truth in branches if truth is not False), NAN)
        if op in reals.LOGIC or op == "indicator":
            return self._balls.apply(instruction, balls)
        if op in COMPARISONS:
            order = self._order(*operands)
            return None if order is None else reals.OPERATIONS[op](order, 0)
        if op in ("max", "min") and (best := self._extreme(op, operands)) is not None:
            return best
        if type(data) is Body and (indices := _short_range(*balls[:2])):
            terms = [data.run(self._step, [fmpq(k), *operands[2:]])[0] for k in indices]
            return self._step(Instruction(_FOLDS[op], (), None, node), terms)
        ball = self._balls.apply(instruction, balls)
        if ball is None or (type(ball) is arb and ball.is_nan()):
            self.in_doubt |= not _is_surely_undefined(instruction, balls)
        return self._settled(ball, partial(self._form, instruction, operands, ball))

    def _settled(self, ball: Real, form: Callable[[], Poly]) -> _Register:
        if type(ball) is not arb or not ball.is_finite():
            return ball
        number = _Inexact(ball, cache(form))
        if ball.rad() < 0.25 and ball.contains_integer():
            nearest = reals.floor((ball + 0.5).mid())
            if type(nearest) is fmpq and self._order(number, nearest) == 0:
                return nearest
        return number

    def _order(self, a: _Register, b: _Register) -> int | None:
        """The sign of a − b."""
        gap = _ball(a) - _ball(b)
        if gap > 0 or gap < 0:
            return 1 if gap > 0 else -1
        if not reals.is_defined(gap):
            return None
        difference = _form_of(a) - _form_of(b)
        if (number := difference.rational) is not None:
            return int(number > 0) - int(number < 0)
        if _vanishes(difference):
            return 0
        self.in_doubt = True
        return None

    def _extreme(self, op: str, terms: list[_Register]) -> _Register | None:
        best = terms[0]
        for term in terms[1:]:
            if (order := self._order(term, best)) is None:
                return None
            best = term if order == (1 if op == "max" else -1) else best
        return best

    def _form(self, instruction: Instruction, operands: list[_Register], ball: arb) -> Poly:
        """Only a number with a finite ball is asked for, so the operation is defined."""
        op, _, data, node = instruction
        if type(data) is Body:
            return self._variable(_long_loop(op, data, operands), ball)
        parts = list(map(_form_of, operands))
        with suppress(Unrepresentable):
            if op in ("add", "mul"):
                return (total if op == "add" else product)(parts)
            if op == "abs" and (side := self._order(operands[0], reals.ZERO)) is not None:
                return parts[0] * side
            if op == "binomial":
                n, k = parts
                if self.sign(k + 1) == self.sign(n - k + 1) == POSITIVE:
                    return self.instance(_by_factorials, n, k)
            if op in ("const", "call", "pow", "powq", "factorial"):
                return self.convert(node, dict(zip(node.args, parts, strict=False)))
        return self._variable((op, data, *parts), ball)

    def _variable(self, meaning: Hashable, ball: arb) -> Poly:
        """Numbers that are made in the same way get the same one."""
        x = self._variables.setdefault(meaning, variable(Symbol(f" number {len(self._variables)}")))
        self._values[x] = ball
        return Poly.of(x)

    def power(self, base: Poly, exponent: Exponent) -> Poly:
        """Powers of 1 + √2 stay short, so even high ones are multiplied out."""
        if exponent not in range(2, _HIGHEST_POWER) or len(base) != 2 or not _is_algebraic(base):
            return super().power(base, exponent)
        half = self.power(base, exponent // 2)
        return half * half * base if exponent % 2 else half * half

    def sign(self, poly: Poly) -> int:
        ball = ball_of(poly, self._values)
        return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else super().sign(poly)


def _ball(x: _Register) -> Real:
    return x.ball if isinstance(x, _Inexact) else x


def _form_of(x: _Register) -> Poly:
    return x.form() if isinstance(x, _Inexact) else Poly.number(x)


def _by_factorials(n: Expr, k: Expr) -> Expr:
    return sp.factorial(n) / (sp.factorial(k) * sp.factorial(n - k))


def _short_range(lo: Real, hi: Real) -> range | None:
    first, last = reals.as_integer(lo), reals.as_integer(hi)
    if first is None or last is None or last - first >= _LONGEST_LOOP:
        return None
    return range(first, last + 1)


def _long_loop(op: str, body: Body, operands: list[_Register]) -> Hashable:
    """What tells it from other loops. It can only cancel against itself."""
    outer = dict(zip(body.inputs[1:], operands[2:], strict=True))
    plain = {x: sp.Rational(int(v.p), int(v.q)) for x, v in outer.items() if type(v) is fmpq}
    others = frozenset((x, v.form()) for x, v in outer.items() if isinstance(v, _Inexact))
    ends = (_form_of(end) for end in operands[:2] if reals.is_defined(_ball(end)))
    return op, body.inputs[0], substitute(body.formula, plain), others, *ends


def _is_surely_undefined(instruction: Instruction, balls: list[Real]) -> bool:
    op, _, data, _ = instruction
    if op == "const" or any(type(x) is arb and x.is_nan() for x in balls):
        return True
    return (op in ("pow", "powq") or (op == "call" and data.takes_positives)) and balls[0] <= 0


@lru_cache(maxsize=256)
def _vanishes(poly: Poly) -> bool:
    """The normal form leaves nested roots as they are, as in √(3 + 2√2) − 1 − √2."""
    with suppress(Unrepresentable):
        if is_zero(poly):
            return True
    if not _is_algebraic(poly):
        return False
    number = _radicals(poly)
    degree = prod(root.exp.q for root in number.atoms(sp.Pow))
    return degree <= _HIGHEST_DEGREE and bool(sp.minimal_polynomial(number).is_Symbol)


def _is_algebraic(poly: Poly) -> bool:
    return all(atom.kind == "sum" for atom in poly.nested_atoms)


def _radicals(poly: Poly) -> Expr:
    terms = []
    for monomial, c in poly.terms.items():
        roots = (sp.Pow(_radicals(a.argument), sp.S(e), evaluate=False) for a, e in monomial)
        terms.append(sp.Mul(sp.Rational(int(c.p), int(c.q)), *roots, evaluate=False))
    return sp.Add(*terms, evaluate=False)

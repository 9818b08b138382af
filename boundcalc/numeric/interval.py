"""Closed intervals of reals, kept as two endpoints, and the operations on them.

Arb's own balls are useless when wide: the logarithm of [1, 1e12] is nan. So each endpoint is
computed as a narrow ball, at the working precision, and rounded outwards.
"""

import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq

from ..core.errors import BoundcalcError
from ..terms.functions import BY_HEAD, FunctionRecord
from . import reals
from .balls import run_reals, to_real
from .program import Program, lower
from .reals import INFINITY, Real, Truth

LOG, EXP = BY_HEAD[sp.log], BY_HEAD[sp.exp]
_MINUS_INFINITY: Any = arb.neg_inf()
_ZERO: Any = arb(0)
_ONE: Any = arb(1)
_MODERATE: Any = arb(2**50)  # Arb can take exp of this at any precision


class Interval(NamedTuple):
    """The reals from `lo` to `hi`, which are exact `arb`s and may be infinite."""

    lo: Any
    hi: Any

    @staticmethod
    def of(lo: Any, hi: Any) -> "Interval":
        """The interval between two constants (SymPy's, `±oo`, ints or balls), rounded outwards."""
        return Interval(_down(arb(to_real(lo))), _up(arb(to_real(hi))))

    @staticmethod
    def around(value: Real) -> "Interval":
        """The interval that holds a ball, an `fmpq` or an int."""
        ball = arb(value)
        return (
            Interval(ball, ball) if ball.is_exact() and not ball.is_nan() else _outward(ball, ball)
        )

    @staticmethod
    def hull(*parts: "Interval") -> "Interval":
        return Interval(min(part.lo for part in parts), max(part.hi for part in parts))

    def exact(self) -> "Interval":
        """The interval itself, or rounded outwards if it was made from inexact balls."""
        lo, hi = self
        return self if lo.is_exact() and hi.is_exact() and lo <= hi else _outward(lo, hi)

    def ball(self) -> Any:
        """A ball that holds the interval; nan if that is unbounded."""
        bounded = self.lo.is_finite() and self.hi.is_finite()
        return self.lo.union(self.hi) if bounded else reals.NAN


ANY = Interval(_MINUS_INFINITY, INFINITY)


def _down(ball: Any) -> Any:
    return ball.lower() if ball.is_finite() else _MINUS_INFINITY


def _up(ball: Any) -> Any:
    return ball.upper() if ball.is_finite() else INFINITY


def _outward(lo: Any, hi: Any) -> Interval:
    return Interval(_down(lo), _up(hi))


def negate(x: Interval) -> Interval:
    return Interval(x.hi.neg(exact=True), x.lo.neg(exact=True))


def add(*terms: Interval) -> Interval:
    lo, hi = terms[0]
    for term in terms[1:]:
        lo, hi = lo + term.lo, hi + term.hi
    return _outward(lo, hi)


def multiply(*factors: Interval) -> Interval:
    return reduce(_times, factors)


def _times(x: Interval, y: Interval) -> Interval:
    if x.lo >= _ZERO and y.lo >= _ZERO:
        return _outward(_product(x.lo, y.lo), _product(x.hi, y.hi))
    if x.hi <= _ZERO and x.lo < _ZERO:
        return negate(_times(negate(x), y))
    if y.hi <= _ZERO and y.lo < _ZERO:
        return negate(_times(x, negate(y)))
    # One factor straddles zero, and neither is negative throughout.
    lows = [_down(_product(a, b)) for a, b in ((x.lo, y.hi), (x.hi, y.lo)) if a < 0 or b < 0]
    high = _up(_product(x.hi, y.hi))
    if x.lo < _ZERO and y.lo < _ZERO:
        high = max(high, _up(_product(x.lo, y.lo)))
    return Interval(min(lows), high)


def _product(a: Any, b: Any) -> Any:
    """The product of two endpoints. An infinite one stands for finite numbers, so 0·∞ is 0."""
    return _ZERO if a.is_zero() or b.is_zero() else a * b


def absolute(x: Interval) -> Interval:
    if x.lo >= _ZERO:
        return x
    flipped = negate(x)
    return flipped if x.hi <= _ZERO else Interval(_ZERO, max(x.hi, flipped.hi))


def rational_power(x: Interval, exponent: Real) -> Interval:
    if exponent == 0:
        return Interval(_ONE, _ONE)
    if x.lo >= _ZERO or exponent.q != 1:
        return _power_of_nonnegative(x, exponent) if x.hi >= _ZERO else ANY
    if exponent.p % 2 == 0:
        return _power_of_nonnegative(absolute(x), exponent)
    below = negate(_power_of_nonnegative(negate(x), exponent))
    return Interval.hull(below, _power_of_nonnegative(x, exponent)) if x.hi > _ZERO else below


def _power_of_nonnegative(x: Interval, exponent: Real) -> Interval:
    ends = (max(x.lo, _ZERO), x.hi)
    low, high = ends if exponent > 0 else ends[::-1]
    raised = exponent.p if exponent.q == 1 else arb(exponent)
    lo, hi = (
        end**raised if end.is_finite() and not end.is_zero() else limit
        for end, limit in (
            (low, _ZERO),
            (high, _ZERO if exponent > 0 and high.is_zero() else INFINITY),
        )
    )
    return Interval(max(_down(lo), _ZERO), _up(hi))


def power(base: Interval, exponent: Interval) -> Interval:
    if exponent.lo == exponent.hi and type(exact := reals.settle(exponent.lo)) is fmpq:
        return rational_power(base, exact)
    # A negative base has only integer powers, of either sign.
    signed = base.lo < _ZERO and not exponent.lo.ceil() > exponent.hi
    size = absolute(base) if signed else base
    value = call(EXP, _times(exponent, call(LOG, size)))
    if size.lo <= _ZERO:
        value = Interval(_ZERO if exponent.hi > _ZERO else value.lo, value.hi)
        if exponent.lo <= _ZERO <= exponent.hi:
            value = Interval.hull(value, Interval(_ONE, _ONE))
    return Interval.hull(value, negate(value)) if signed else value


def call(record: FunctionRecord, x: Interval) -> Interval:
    lo, hi = x
    for holds, edge in reals.domain_tests(record):
        if holds in (operator.gt, operator.ge):
            lo = max(lo, _down(arb(edge)))
        else:
            hi = min(hi, _up(arb(edge)))
    image = _image(record)
    if lo > hi:
        return image
    value = _range(record, lo, hi)
    return Interval(max(value.lo, image.lo), min(value.hi, image.hi))


def _range(record: FunctionRecord, lo: Any, hi: Any) -> Interval:
    at_lo, at_hi = _at(record, lo), _at(record, hi)
    direction = record.direction or _direction(record, lo, hi)
    if direction:
        # Where Arb gives up on an enormous argument, a smaller one still bounds the value.
        if record.direction and lo > _MODERATE and not at_lo.is_finite():
            at_lo = _at(record, _MODERATE)
        if record.direction and hi < -_MODERATE and not at_hi.is_finite():
            at_hi = _at(record, -_MODERATE)
        return _outward(at_lo, at_hi) if direction > 0 else _outward(at_hi, at_lo)
    whole = Interval.around(_at(record, Interval(lo, hi).ball()))
    if record.curvature > 0:
        return Interval(whole.lo, max(_up(at_lo), _up(at_hi)))
    if record.curvature < 0:
        return Interval(min(_down(at_lo), _down(at_hi)), whole.hi)
    return whole


def _at(record: FunctionRecord, x: Any) -> Any:
    inside = x.is_finite() and all(holds(x, edge) for holds, edge in reals.domain_tests(record))
    return record.ball(x) if inside else reals.NAN


def _direction(record: FunctionRecord, lo: Any, hi: Any) -> int:
    """+1 or -1 if the function is shown to rise or fall on the whole interval, else 0."""
    derivative = derivative_of(record)
    if derivative is None:
        return 0
    if record.curvature:
        least, greatest = (lo, hi) if record.curvature > 0 else (hi, lo)
    else:
        least = greatest = Interval(lo, hi).ball()
    if run_reals(derivative, [reals.settle(least)])[0] >= 0:
        return 1
    return -1 if run_reals(derivative, [reals.settle(greatest)])[0] <= 0 else 0


@cache
def derivative_of(record: FunctionRecord) -> Program | None:
    x = sp.Dummy()
    try:
        return lower([record.derivative(x)], [x]) if record.derivative else None
    except BoundcalcError:
        return None


@cache
def _image(record: FunctionRecord) -> Interval:
    return Interval.of(*record.image)


def factorial(x: Interval) -> Interval:
    return call(BY_HEAD[sp.gamma], add(x, Interval(_ONE, _ONE)))


def binomial(n: Interval, k: Interval) -> Interval:
    rest = add(n, negate(k))
    if n.lo == n.hi and k.lo == k.hi:
        return Interval.around(reals.binomial(reals.settle(n.lo), reals.settle(k.lo)))
    if not (k.lo > -1 and rest.lo > -1):
        return ANY
    return _times(factorial(n), rational_power(_times(factorial(k), factorial(rest)), fmpq(-1)))


def cases(*branches: Any) -> Interval:
    possible = []
    for value, truth in zip(branches[::2], branches[1::2], strict=True):
        if truth is not False:
            possible.append(value)
        if truth:
            break
    return Interval.hull(*possible) if possible else ANY


def at_most(x: Interval, y: Interval) -> Truth:
    return True if x.hi <= y.lo else False if x.lo > y.hi else None


def equal(x: Interval, y: Interval) -> Truth:
    return reals.conjunction(at_most(x, y), at_most(y, x))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": add, "mul": multiply, "pow": power, "abs": absolute, "factorial": factorial,
    "binomial": binomial, "cases": cases, "le": at_most, "eq": equal,
    "max": lambda *terms: Interval(max(x.lo for x in terms), max(x.hi for x in terms)),
    "min": lambda *terms: Interval(min(x.lo for x in terms), min(x.hi for x in terms)),
    "floor": lambda x: _outward(x.lo.floor(), x.hi.floor()),
    "ceil": lambda x: _outward(x.lo.ceil(), x.hi.ceil()),
    "ge": lambda x, y: at_most(y, x),
    "lt": lambda x, y: reals.opposite(at_most(y, x)),
    "gt": lambda x, y: reals.opposite(at_most(x, y)),
    "ne": lambda x, y: reals.opposite(equal(x, y)),
    "indicator": lambda truth: Interval(arb(int(truth is True)), arb(int(truth is not False))),
    **reals.LOGIC,
}  # fmt: skip

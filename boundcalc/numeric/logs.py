"""The operations on arrays of signed logarithms, in which 1e3000 is no overflow.

Zero is (0, -inf), and the logarithm is nan where a value is undefined. Operands may be floats too.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple, TypeAlias, cast

import numpy as np
import sympy as sp

from ..terms.functions import BY_HEAD, FunctionRecord
from . import floats
from .floats import Array
from .program import COMPARISONS, Operations
from .reals import Real

# How far the logarithm of a number may be off, relative to its size, after a few operations.
_ROUNDING = 4e-15
_FLOAT_RANGE = 690.0  # exp of less than this is an ordinary float


class SignedLog(NamedTuple):
    sign: Array
    log: Array


Wide: TypeAlias = Array | SignedLog  # numbers as floats where those hold them


def from_floats(x: Array) -> SignedLog:
    return SignedLog(np.sign(x), np.log(np.abs(x)))


def from_ball(ball: Real) -> SignedLog:
    if not ball.is_finite():
        return UNDEFINED
    if ball.contains(0):
        return SignedLog(np.float64(0), np.float64(-np.inf))
    return SignedLog(np.float64(1 if ball > 0 else -1), np.float64(float(abs(ball).log())))


def as_logs(x: Wide) -> SignedLog:
    """What is no array of floats, such as a truth, stays as it is."""
    return from_floats(x) if getattr(x, "dtype", None) == np.float64 else cast(SignedLog, x)


def each(change: Callable[[Array], Array], x: Wide) -> Wide:
    return SignedLog(change(x.sign), change(x.log)) if isinstance(x, SignedLog) else change(x)


def shape_of(x: Wide) -> tuple[int, ...]:
    return np.broadcast_shapes(*map(np.shape, x)) if isinstance(x, SignedLog) else np.shape(x)


def is_nan(x: Wide) -> Array:
    return np.isnan(x.log if isinstance(x, SignedLog) else x)


def fits_floats(x: SignedLog) -> bool:
    return not np.any((np.abs(x.log) > _FLOAT_RANGE) & (x.sign != 0))


def to_floats(x: SignedLog) -> Array:
    return x.sign * np.exp(x.log)


def to_whole_floats(x: SignedLog) -> Array:
    """As floats, with whatever is an integer up to rounding made one."""
    value = to_floats(x)
    whole = np.rint(value)
    slack = _ROUNDING * (1 + np.abs(x.log)) * np.abs(whole)
    return np.where(np.abs(value - whole) <= slack, whole, value)


def where(truth: Array, x: SignedLog, y: SignedLog) -> SignedLog:
    return SignedLog(np.where(truth, x.sign, y.sign), np.where(truth, x.log, y.log))


UNDEFINED = SignedLog(np.float64(np.nan), np.float64(np.nan))
ONE = SignedLog(np.float64(1), np.float64(0))


def constant(number: sp.Basic) -> SignedLog | np.bool_:
    if not number.is_Rational or number.p == 0:
        value = floats.constant(number)
        return value if isinstance(value, np.bool_) else from_floats(value)
    top, bottom = abs(number.p), number.q
    if bottom < 2 * top < 4 * bottom:
        logarithm = math.log1p((top - bottom) / bottom)
    else:
        logarithm = math.log(top) - math.log(bottom)
    return SignedLog(np.float64(1 if number.p > 0 else -1), np.float64(logarithm))


def add(*terms: SignedLog) -> SignedLog:
    return reduce(_plus, terms)


def _plus(x: SignedLog, y: SignedLog) -> SignedLog:
    larger = np.maximum(x.log, y.log)
    gap = np.where(np.isinf(larger), -np.inf, -np.abs(x.log - y.log))
    sign = np.where(x.log >= y.log, x.sign, y.sign)
    opposed = x.sign * y.sign < 0
    if not opposed.any():
        return SignedLog(sign, larger + np.log1p(np.exp(gap)))
    change = np.log1p(x.sign * y.sign * np.exp(gap))
    change = np.where(opposed & (gap > -1), np.log(-np.expm1(gap)), change)
    return SignedLog(np.where(change == -np.inf, 0.0, sign), larger + change)


def row_sums(terms: SignedLog) -> SignedLog:
    largest = terms.log.max(axis=1, keepdims=True)
    scale = np.where(np.isinf(largest), 0.0, largest)
    total = from_floats((terms.sign * np.exp(terms.log - scale)).sum(axis=1, keepdims=True))
    return SignedLog(total.sign, total.log + scale)


def multiply(*factors: SignedLog) -> SignedLog:
    return reduce(lambda x, y: SignedLog(x.sign * y.sign, x.log + y.log), factors)


def rational_power(exponent: sp.Rational, base: SignedLog) -> SignedLog:
    logarithm = base.log * floats.constant(exponent)
    if exponent.q != 1:
        logarithm = np.where(base.sign < 0, np.nan, logarithm)
    if exponent.p < 0:
        logarithm = np.where(base.sign == 0, np.nan, logarithm)
    return SignedLog(base.sign if exponent.p % 2 else np.abs(base.sign), logarithm)


def power(base: SignedLog, exponent: SignedLog) -> SignedLog:
    moderate = np.abs(exponent.log) < _FLOAT_RANGE
    logarithm = base.log * to_floats(exponent)
    if not np.all(moderate):
        logarithm = np.where(
            moderate, logarithm, to_floats(multiply(from_floats(base.log), exponent))
        )
    if np.all(base.sign > 0):
        return SignedLog(np.ones_like(logarithm), logarithm)
    whole = to_whole_floats(exponent)
    sign = np.where(base.sign < 0, np.where(whole % 2 == 1, -1.0, 1.0), base.sign)
    undefined = np.where(base.sign < 0, whole != np.rint(whole), (base.sign == 0) & (whole < 0))
    value = where(undefined, UNDEFINED, SignedLog(sign, logarithm))
    return where((exponent.sign == 0) & ~np.isnan(base.log + exponent.log), ONE, value)


def call(record: FunctionRecord, x: SignedLog) -> SignedLog:
    if record.head is sp.log:
        return from_floats(np.where(x.sign > 0, x.log, np.nan))
    argument = to_floats(x)
    value = floats.call(record, argument)
    if record.log_floats:
        logarithm = floats.named(record.log_floats)(argument)
        return SignedLog(np.ones_like(logarithm), np.where(np.isnan(value), np.nan, logarithm))
    if floats.call(record, np.float64(0)) == 0:
        # Below the range of floats, a function through the origin is its tangent there.
        slope = floats.call(record, np.float64(1e-100)) * 1e100
        return where(x.log < -_FLOAT_RANGE, multiply(from_floats(slope), x), from_floats(value))
    return from_floats(value)


def _ordered(x: SignedLog, y: SignedLog) -> Array:
    """Negative, zero or positive as x is below, at or above y; nan where either is undefined."""
    alike = np.where(x.log == y.log, 0.0, x.sign * (x.log - y.log))
    return np.where(
        np.isnan(x.log) | np.isnan(y.log),
        np.nan,
        np.where(x.sign == y.sign, alike, x.sign - y.sign),
    )


def _extremum(direction: int) -> Callable[..., SignedLog]:
    def better(x: SignedLog, y: SignedLog) -> SignedLog:
        return where((direction * _ordered(x, y) >= 0) | np.isnan(x.log), x, y)

    return lambda *terms: reduce(better, terms)


def _comparison(op: str) -> Callable[[SignedLog, SignedLog], Array]:
    return lambda x, y: floats.OPERATIONS[op](_ordered(x, y), 0)


def _rounding(rounder: Callable[[Array], Array]) -> Callable[[SignedLog], SignedLog]:
    def rounded(x: SignedLog) -> SignedLog:
        value = np.where(x.log < -_FLOAT_RANGE, x.sign / 2, to_whole_floats(x))
        return where(x.log > 36, x, from_floats(rounder(value)))

    return rounded


def binomial(n: SignedLog, k: SignedLog) -> SignedLog:
    top, count = to_whole_floats(n), to_whole_floats(k)
    direct = from_floats(floats.binomial(top, count))
    large = -np.log1p(top) - floats.named("scipy.special.betaln")(top - count + 1, count + 1)
    enormous = count * n.log - floats.named("scipy.special.gammaln")(count + 1)
    logarithm = np.where(n.log > _FLOAT_RANGE, enormous, large)
    overflowed = (n.sign > 0) & ((direct.log == np.inf) | (n.log > _FLOAT_RANGE))
    return where(overflowed, SignedLog(1.0, logarithm), direct)


def cases(*branches: Wide) -> SignedLog:
    result = UNDEFINED
    for value, truth in reversed(list(zip(branches[::2], branches[1::2], strict=True))):
        result = where(truth, as_logs(value), result)
    return result


_ON_LOGS: Operations = {
    "const": constant, "powq": rational_power, "call": call,
    "add": add, "mul": multiply, "pow": power, "max": _extremum(1), "min": _extremum(-1),
    "abs": lambda x: SignedLog(np.abs(x.sign), x.log),
    "floor": _rounding(np.floor), "ceil": _rounding(np.ceil), "binomial": binomial, "cases": cases,
    "factorial": lambda x: call(BY_HEAD[sp.gamma], add(x, ONE)),
    "indicator": lambda truth: from_floats(np.where(truth, 1.0, 0.0)),
    **{op: _comparison(op) for op in COMPARISONS},
    **floats.LOGIC,
}  # fmt: skip


def _in_logs(op: str, *operands: Wide) -> Wide:
    return _ON_LOGS[op](*map(as_logs, operands))


def _widely(op: str, *operands: Wide) -> Wide:
    if not any(isinstance(x, SignedLog) for x in operands):
        with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
            result = np.asarray(floats.OPERATIONS[op](*operands))
            # SciPy overflows, and a constant underflows, without a word.
            if not np.isinf(result).any() and (op != "const" or np.abs(result) > 1e-300):
                return result
    wide = _in_logs(op, *operands)
    return to_floats(wide) if isinstance(wide, SignedLog) and fits_floats(wide) else wide


OPERATIONS: Operations = {op: partial(_in_logs, op) for op in _ON_LOGS}
WIDE_OPERATIONS: Operations = {op: partial(_widely, op) for op in _ON_LOGS}

"""Intervals whose ends are exact rationals and may be open.

Signs need both: `3x < 1` has to follow from `x < 1/3`. Roots and functions go through the
outward-rounded intervals of `numeric.interval`.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb, fmpq

from ..numeric import interval, reals
from ..numeric.interval import Interval
from ..numeric.precision import working_precision
from ..terms.functions import FunctionRecord
from .poly import Exponent, Rational, as_rational

# A set of possible signs is a union of these.
NEGATIVE, NIL, POSITIVE = 1, 2, 4
ANY_SIGN = NEGATIVE | NIL | POSITIVE

_BITS = 64
_EXACT_BITS = 4000
_LARGE = fmpq(2) ** _EXACT_BITS
_ZERO = fmpq(0)


def flipped(signs: int) -> int:
    return signs & NIL | (signs & NEGATIVE) << 2 | signs >> 2


def sign_product(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0) | a & NIL


def sign_power(signs: int, exponent: Exponent) -> int:
    if exponent.denominator != 1:
        signs &= ~NEGATIVE
    elif exponent % 2 == 0:
        signs = (signs | flipped(signs)) & ~NEGATIVE
    return (signs & ~NIL if exponent < 0 else signs) or ANY_SIGN


def orientation(signs: int) -> int:
    """+1 if no sign is negative, -1 if none is positive, and otherwise 0."""
    return 1 if not signs & NEGATIVE else -1 if not signs & POSITIVE else 0


class Range(NamedTuple):
    """An end that is None is infinite."""

    lo: Rational | None = None
    hi: Rational | None = None
    lo_open: bool = True
    hi_open: bool = True

    @staticmethod
    def point(value: Rational) -> "Range":
        return Range(value, value, False, False)

    @staticmethod
    def enclosing(bounds: Interval) -> "Range":
        lo, hi = _rounded_down(bounds.lo), _rounded_down(bounds.hi.neg(exact=True))
        return Range(lo, None if hi is None else -hi, lo is None, hi is None)

    def interval(self) -> Interval:
        return Interval(
            arb.neg_inf() if self.lo is None else arb(self.lo).lower(),
            arb.pos_inf() if self.hi is None else arb(self.hi).upper(),
        )

    @property
    def empty(self) -> bool:
        lo, hi, lo_open, hi_open = self
        return (
            lo is not None and hi is not None and (lo > hi or (lo == hi and (lo_open or hi_open)))
        )

    @property
    def signs(self) -> int:
        lo, hi, lo_open, hi_open = self
        if lo is not None and lo >= 0:
            return POSITIVE if lo or lo_open else NIL if hi == 0 else NIL | POSITIVE
        if hi is not None and hi <= 0:
            return NEGATIVE if hi or hi_open else NIL | NEGATIVE
        return ANY_SIGN

    def plus(self, other: "Range") -> "Range":
        return Range(
            None if self.lo is None or other.lo is None else self.lo + other.lo,
            None if self.hi is None or other.hi is None else self.hi + other.hi,
            self.lo_open or other.lo_open,
            self.hi_open or other.hi_open,
        )

    def scaled(self, c: Rational) -> "Range":
        """The range times a non-zero rational."""
        lo, hi, lo_open, hi_open = self
        lo, hi = None if lo is None else lo * c, None if hi is None else hi * c
        return Range(lo, hi, lo_open, hi_open) if c > 0 else Range(hi, lo, hi_open, lo_open)

    def meet(self, other: "Range") -> "Range":
        lo, hi, lo_open, hi_open = self
        if other.lo is not None and (lo is None or (other.lo, other.lo_open) > (lo, lo_open)):
            lo, lo_open = other.lo, other.lo_open
        if other.hi is not None and (hi is None or (other.hi, hi_open) < (hi, other.hi_open)):
            hi, hi_open = other.hi, other.hi_open
        return Range(lo, hi, lo_open, hi_open)

    def hull(self, other: "Range") -> "Range":
        lo, hi, lo_open, hi_open = self
        if lo is not None and (other.lo is None or (other.lo, other.lo_open) < (lo, lo_open)):
            lo, lo_open = other.lo, other.lo_open
        if hi is not None and (other.hi is None or (other.hi, hi_open) > (hi, other.hi_open)):
            hi, hi_open = other.hi, other.hi_open
        return Range(lo, hi, lo_open, hi_open)

    def whole(self) -> "Range":
        """The least range with the same integers."""
        lo, hi, lo_open, hi_open = self
        if lo is not None:
            lo = fmpq(lo.floor() + 1 if lo_open else lo.ceil())
        if hi is not None:
            hi = fmpq(hi.ceil() - 1 if hi_open else hi.floor())
        return Range(lo, hi, lo is None, hi is None)

    def times(self, other: "Range") -> "Range":
        if NIL in (signs := self.signs, other.signs):
            return Range.point(_ZERO)
        if not signs & POSITIVE:
            return self.scaled(-1).times(other).scaled(-1)
        if signs & NEGATIVE:
            return self.meet(NONNEGATIVE).times(other).hull(self.meet(_NONPOSITIVE).times(other))
        if other.signs & NEGATIVE:
            return other.times(self)
        attains_zero = (signs | other.signs) & NIL
        return Range(
            self.lo * other.lo,  # type: ignore[operator]
            None if self.hi is None or other.hi is None else self.hi * other.hi,
            (self.lo_open or other.lo_open) and not attains_zero,
            self.hi_open or other.hi_open,
        )

    def power(self, exponent: Exponent) -> "Range":
        if exponent == 1:
            return self
        parts = []
        for side in (1, -1) if exponent.denominator == 1 else (1,):
            part = self.scaled(side).meet(NONNEGATIVE if exponent > 0 else ABOVE_ZERO)
            if not part.empty:
                parts.append(part._nonnegative_power(exponent).scaled(side if exponent % 2 else 1))
        return parts[0].hull(parts[-1]) if parts else REALS

    def _nonnegative_power(self, exponent: Exponent) -> "Range":
        lo, hi, lo_open, hi_open = self
        if exponent < 0:
            lo, hi = _ZERO if hi is None else 1 / hi, 1 / lo if lo else None
            lo_open, hi_open, exponent = hi_open, lo_open, -exponent
        if lo:
            lo = max(_ZERO, _raised(lo, exponent).lo or _ZERO)
            lo_open = lo_open or not lo
        if hi:
            hi = _raised(hi, exponent).hi
        return Range(lo, hi, lo_open, hi_open or hi is None)

    def image(self, record: FunctionRecord) -> "Range":
        return _image(record, self)


REALS = Range()
NONNEGATIVE = Range(_ZERO, None, False)
ABOVE_ZERO = Range(_ZERO)
_NONPOSITIVE = NONNEGATIVE.scaled(-1)


def _raised(base: Rational, exponent: Exponent) -> Range:
    if exponent.denominator == 1 and base.height_bits() * exponent <= _EXACT_BITS:
        return Range.point(base**exponent)
    with working_precision(_BITS):
        value = reals.power(base, as_rational(exponent))
        return (
            Range.point(value) if type(value) is fmpq else Range.enclosing(Interval.around(value))
        )


@lru_cache(maxsize=2048)
def _image(record: FunctionRecord, argument: Range) -> Range:
    with working_precision(_BITS):
        closed = Range.enclosing(interval.call(record, argument.interval()))
    if not record.direction:
        return closed
    # A strictly monotone function attains no bound at an open end of its argument's range.
    lo_open, hi_open = (argument.lo_open, argument.hi_open)[:: record.direction]
    return Range(closed.lo, closed.hi, lo_open or closed.lo_open, hi_open or closed.hi_open)


def _rounded_down(end: Any) -> Rational | None:
    """A rational of moderate size that is at most an exact ball."""
    if not end.is_finite():
        return None
    mantissa, exponent = end.man_exp()
    if exponent > _EXACT_BITS:
        return _LARGE if mantissa > 0 else None
    if exponent + mantissa.bit_length() < -_EXACT_BITS:
        return _ZERO if mantissa > 0 else -1 / _LARGE
    return mantissa * fmpq(2) ** int(exponent)

"""Exact numbers of any magnitude that cost little to make, and which of them are simpler."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq, fmpz
from sympy import Expr

from ...core.precision import working_precision
from ...terms.build import power

_LOG_TEN = math.log(10)
_TOLERANCE = 1e-5
_LARGEST_TERM = 60
# Each undoes a form, and then builds it again on a fraction.
_FORMS: tuple[tuple[Callable[[arb], arb], Callable[[Expr], Expr]], ...] = (
    (lambda x: x, lambda q: q),
    (lambda x: x * abs(x), lambda q: sp.sign(q) * sp.sqrt(abs(q))),
    (lambda x: x / arb.pi(), lambda q: q * sp.pi),
    (lambda x: x.log(), sp.exp),
    (lambda x: x.exp(), sp.log),
    (lambda x: x / arb.const_e(), lambda q: q * sp.E),
    (lambda x: x * arb.const_e(), lambda q: q / sp.E),
    (lambda x: x / arb.pi() ** 2, lambda q: q * sp.pi**2),
    (lambda x: x * abs(x) / arb.pi(), lambda q: sp.sign(q) * sp.sqrt(abs(q) * sp.pi)),
    (lambda x: x**3, lambda q: sp.sign(q) * sp.cbrt(abs(q))),
)


class Offset(NamedTuple):
    """mantissa·10^decade, where the decade itself may be as large as 10^100."""

    mantissa: fmpq
    decade: int = 0

    @classmethod
    def of(cls, numerator: int, denominator: int = 1, decade: int = 0) -> "Offset":
        return cls(fmpq(numerator, denominator), decade)

    @classmethod
    def from_log(cls, logarithm: float, sign: int) -> "Offset":
        decade, fraction = divmod(logarithm / _LOG_TEN, 1)
        return cls(fmpq(*(sign * 10.0**fraction).as_integer_ratio()), int(decade))

    @classmethod
    def rounding(cls, value: arb, digits: int) -> "Offset":
        """The ball's midpoint to this many digits."""
        middle = value.mid()
        if middle.is_zero():
            return ZERO
        with working_precision(4 * digits + 400):
            decade = whole_part(abs(middle).log() / arb(10).log()) - digits + 1
            return cls(fmpq(whole_part(middle / arb(10) ** decade + 0.5)), decade)

    @property
    def sign(self) -> int:
        return (self.mantissa > 0) - (self.mantissa < 0)

    @property
    def logarithm(self) -> float:
        """Of the magnitude, which must not be zero."""
        numerator, denominator = abs(int(self.mantissa.p)), int(self.mantissa.q)
        return math.log(numerator) - math.log(denominator) + self.decade * _LOG_TEN

    def negated(self) -> "Offset":
        return Offset(-self.mantissa, self.decade)

    def ball(self) -> arb:
        if not self.decade:
            return arb(self.mantissa)
        with working_precision(ctx.prec + self.decade.bit_length()):
            scale = arb(10) ** abs(self.decade)
        return self.mantissa * scale if self.decade > 0 else self.mantissa / scale

    def exact(self) -> Expr:
        return sp.Rational(int(self.mantissa.p), int(self.mantissa.q)) * power(10, self.decade)


ZERO, HALF, ONE = Offset.of(0), Offset.of(1, 2), Offset.of(1)
# The simplest numbers, in order.
SMALL = (ONE, ZERO, Offset.of(2), HALF, Offset.of(-1), Offset.of(3), Offset.of(4), Offset.of(1, 4),
         Offset.of(-2), Offset.of(-1, 2), Offset.of(1, 3), Offset.of(3, 2), Offset.of(3, 4),
         Offset.of(5), Offset.of(10), Offset.of(1, 10), Offset.of(9, 10))  # fmt: skip


def whole_part(value: arb) -> int:
    """The floor of the midpoint."""
    mantissa, exponent = (int(part) for part in value.mid().man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> min(-exponent, 1 << 30)


def fractions_near(value: arb, largest: int) -> Iterator[Offset]:
    """The convergents of the midpoint's continued fraction, while their terms stay this small."""
    if not 1 / largest < abs(value) < largest:
        return
    mantissa, exponent = value.mid().man_exp()
    rest = mantissa * fmpq(2) ** int(exponent)
    p, q, last_p, last_q = fmpz(1), fmpz(0), fmpz(0), fmpz(1)
    while True:
        whole = rest.floor()
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        if max(abs(p), q) > largest:
            return
        yield Offset(fmpq(p, q))
        if rest == whole:
            return
        rest = 1 / (rest - whole)


def recognised(value: arb) -> Expr | None:
    """A short constant, such as 1/3, √2/2 or log 3, that the value is close to."""
    if abs(value) < _TOLERANCE:
        return sp.S.Zero
    with working_precision(64):
        for undo, form in _FORMS:
            for fraction in fractions_near(undone := undo(value), _LARGEST_TERM):
                if abs(fraction.ball() / undone - 1) < _TOLERANCE:
                    return form(fraction.exact())
    return None


def roundings(value: arb, fewest: int, most: int) -> Iterator[Offset]:
    """Numbers on both sides of the value, by rising count of digits."""
    digits = fewest
    while digits <= most:
        nearest = Offset.rounding(value, digits)
        yield nearest
        yield Offset(nearest.mantissa + (1 if nearest.ball() < value else -1), nearest.decade)
        digits += 1 + digits // 16

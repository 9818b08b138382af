"""Sets of possible signs, as bit masks, and their arithmetic."""

from .polynomials import Exponent, Rational

NEGATIVE, NIL, POSITIVE = 1, 2, 4
NONNEGATIVE, NONZERO, ANY_SIGN = NIL | POSITIVE, NEGATIVE | POSITIVE, NEGATIVE | NIL | POSITIVE
# The signs that the left side of a relation may have, less the right side.
SIGNS_OF_RELATION = {
    "<": NEGATIVE, "<=": NEGATIVE | NIL, "==": NIL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE,
}  # fmt: skip


def sign_of_number(number: Rational) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NIL


def flipped(signs: int) -> int:
    return signs & NIL | (signs & NEGATIVE) << 2 | signs >> 2


def sign_sum(a: int, b: int) -> int:
    if NIL in (a, b):
        return b if a == NIL else a
    strict = (a | b) & NONZERO
    return ANY_SIGN if strict == NONZERO else strict | a & b & NIL


def sign_product(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0) | a & NIL


def sign_power(signs: int, exponent: Exponent) -> int:
    """The signs of a power, where it is defined. The exponent is not zero."""
    if exponent.denominator != 1:
        signs &= ~NEGATIVE
    elif exponent % 2 == 0:
        signs = (signs | flipped(signs)) & ~NEGATIVE
    return (signs & ~NIL if exponent < 0 else signs) or ANY_SIGN


def orientation(signs: int) -> int:
    """+1 if no sign is negative, -1 if none is positive, and otherwise 0."""
    return 1 if not signs & NEGATIVE else -1 if not signs & POSITIVE else 0


def above_zero(strict: bool) -> int:
    return POSITIVE if strict else NONNEGATIVE

"""Exact numbers, from digits and from Python's number types, and back to digits."""

import re
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any

import sympy as sp

from ..core.errors import BoundcalcError, LimitError
from ..core.limits import MAX_DECIMAL_EXPONENT, MAX_DIGITS
from ..terms.build import power

DECIMAL = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
_SIGNED_DECIMAL = re.compile(rf"[-+]?{DECIMAL}")


def is_decimal(text: str) -> bool:
    return bool(_SIGNED_DECIMAL.fullmatch(text))


def decimal_value(text: str, *, hold: bool = False) -> Any:
    """The value of a decimal. With `hold`, an enormous power of ten is not multiplied out."""
    mantissa, _, tail = text.lower().replace("−", "-").partition("e")
    if len(mantissa) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS} digits")
    if len(tail) > 20 or abs(exponent := int(tail or 0)) > MAX_DECIMAL_EXPONENT:
        raise LimitError(
            f"the exponent of {text[:30]} is past ±{MAX_DECIMAL_EXPONENT}; write a power of 10"
        )
    scale = power(10, exponent) if hold else sp.Integer(10) ** exponent
    return sp.Rational(*Decimal(mantissa).as_integer_ratio()) * scale


def exact(value: Any) -> Any:
    """A Python, NumPy, mpmath or SymPy number as a rational; a float is the decimal it prints."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise BoundcalcError(f"expected a number or a formula, not {type(value).__name__}")
    if isinstance(value, Integral):
        return sp.Integer(int(value))
    if isinstance(value, Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if not is_decimal(digits := str(value)):
        raise BoundcalcError(f"{digits} is not a finite number")
    return decimal_value(digits)


def digits_of(integer: int) -> str:
    """`str`, which Python itself refuses for long integers."""
    return str(Decimal(integer))


def scientific(number: Any) -> tuple[str, int] | None:
    """The mantissa and exponent of a positive rational that is much shorter written so."""
    top, bottom = digits_of(number.p), digits_of(number.q)
    if len(top) + len(bottom) < 8:
        return None
    shift = len(bottom) * 4 if number.q > 1 else 0
    scaled, remainder = divmod(number.p * 10**shift, number.q)
    digits = digits_of(scaled)
    significant = digits.rstrip("0")
    if remainder or len(significant) + 5 > max(len(top), len(bottom)):
        return None
    mantissa = f"{significant[0]}.{significant[1:]}".rstrip(".")
    return mantissa, len(digits) - 1 - shift

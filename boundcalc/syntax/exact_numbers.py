"""Exact numbers, from digits and from Python's number types, and back to digits.

Typed constants are held back from SymPy where it would take for ever over them: it factors a number
to take its root, and evaluates a constant to learn its sign.
"""

import re
from decimal import Decimal
from numbers import Integral, Rational, Real

import sympy as sp
from sympy import Basic, Expr

from ..core.errors import BoundcalcError, LimitError
from ..core.limits import MAX_DECIMAL_EXPONENT, MAX_DIGITS, MAX_EXACT_BITS
from ..terms.build import build, power
from ..terms.functions import BY_HEAD, digamma
from ..terms.nodes import BINDERS, BigO, Expect, Held, Indicator, dot, norm

DECIMAL = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
_SIGNED_DECIMAL = re.compile(rf"[-+]?{DECIMAL}")
_LARGEST_ARGUMENT = 10**6
_MOST_BITS_TO_FACTOR = 1000
_NOT_EVALUATED = (*BINDERS, BigO, Expect, Indicator, dot, norm, digamma, sp.Piecewise)
_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh)


def is_decimal(text: str) -> bool:
    return bool(_SIGNED_DECIMAL.fullmatch(text))


def decimal_value(text: str, *, hold: bool = False) -> Expr:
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


def exact(value: object) -> sp.Rational:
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


def scientific(number: sp.Rational) -> tuple[str, int] | None:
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


def built(head: type[Basic], *args: Basic) -> Basic:
    """`build(head, *args)`, or the same number held unevaluated."""
    if head is sp.Pow and args[0] is sp.E:
        return built(sp.exp, args[1])
    grows = head in (sp.Pow, sp.factorial) or (head in BY_HEAD and head is not sp.log)
    if grows and all(arg.is_number for arg in args) and _is_vast(args[-1]):
        return Held(head(*args, evaluate=False))
    if head is sp.Pow and _is_hard_root(*args):
        if args[0].is_number:
            return Held(sp.Pow(*args, evaluate=False))
        coefficient, rest = args[0].as_coeff_Mul()
        return build(head, sp.sign(coefficient) * Held(abs(coefficient)) * rest, args[1])
    if head in _HYPERBOLIC and args[0].has(*_HYPERBOLIC):
        # Each level would split all those inside it into real and imaginary parts.
        return head(*args, evaluate=False)
    return build(head, *args)


def _is_vast(constant: Expr) -> bool:
    if constant.is_Rational or constant.has(*_NOT_EVALUATED):
        return False
    return bool(abs(constant.evalf(3)) > _LARGEST_ARGUMENT)


def _is_hard_root(base: Expr, exponent: Expr) -> bool:
    number = base.as_coeff_Mul()[0]
    if not (exponent.is_Rational and number.is_Rational) or exponent.is_Integer or number == 0:
        return False
    size = abs(number.p) * number.q
    if exponent.q > 1000 and (size.bit_length() - 1) * exponent.q > 100 * MAX_EXACT_BITS:
        return True
    without_tens = size // sp.igcd(size, 10 ** size.bit_length())
    return bool(without_tens.bit_length() > _MOST_BITS_TO_FACTOR)

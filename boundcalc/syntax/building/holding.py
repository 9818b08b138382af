"""Keep typed constants from SymPy where it would take for ever over them.

It factors a number to take its root, and evaluates a constant to learn its sign.
"""

from typing import Any

import sympy as sp

from ...core.limits import MAX_EXACT_BITS
from ...terms.build import build
from ...terms.functions import BY_HEAD, digamma
from ...terms.nodes import BINDERS, BigO, Expect, Held, Indicator, dot, norm

_LARGEST_ARGUMENT = 10**6
_MOST_BITS_TO_FACTOR = 1000
_NOT_EVALUATED = (*BINDERS, BigO, Expect, Indicator, dot, norm, digamma, sp.Piecewise)
_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh)


def built(head: Any, *args: Any) -> Any:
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


def _is_vast(constant: Any) -> bool:
    if constant.is_Rational or constant.has(*_NOT_EVALUATED):
        return False
    return bool(abs(constant.evalf(3)) > _LARGEST_ARGUMENT)


def _is_hard_root(base: Any, exponent: Any) -> bool:
    number = base.as_coeff_Mul()[0]
    if not (exponent.is_Rational and number.is_Rational) or exponent.is_Integer or number == 0:
        return False
    size = abs(number.p) * number.q
    if exponent.q > 1000 and (size.bit_length() - 1) * exponent.q > 100 * MAX_EXACT_BITS:
        return True
    without_tens = size // sp.igcd(size, 10 ** size.bit_length())
    return bool(without_tens.bit_length() > _MOST_BITS_TO_FACTOR)

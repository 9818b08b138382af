"""Decide a condition or a sign at an exact point.

Rationals and Arb at rising precision settle everything but an exact tie between irrational
numbers, for which the balls are joined by `exact_algebra`.
"""

from collections.abc import Mapping

from sympy import Basic, Expr

from ..core.errors import BoundcalcError
from ..core.precision import working_precision
from ..terms.build import relation, substitute
from .balls import BALLS, to_real
from .exact_algebra import ExactArithmetic
from .program import program_of
from .reals import Number, Truth, is_defined

_FIRST_BITS = 64
_BITS_WITH_ALGEBRA = (256, 1024, 4096, 32768)


def truth_at(condition: Basic, point: Mapping[Basic, Number]) -> Truth:
    """The truth of a condition; None where it is undefined or could not be decided."""
    if isinstance(condition, bool):
        return condition
    sides = condition.args if condition.is_Relational else ()
    try:
        program = program_of((condition, *sides), tuple(point))
    except BoundcalcError:
        return None
    truth: Truth
    with working_precision(_FIRST_BITS):
        truth, *values = program.run(BALLS.apply, map(to_real, point.values()))
    for bits in _BITS_WITH_ALGEBRA if truth is None else ():
        arithmetic = ExactArithmetic(BALLS)
        with working_precision(bits):
            truth, *values = arithmetic.run(program, point.values())
        if truth is not None or not arithmetic.in_doubt:
            break
        if sides and all(map(is_defined, values)) and _are_alike(condition, point):
            return condition.rel_op in ("==", "<=", ">=")
    return truth


def sign_at(expr: Expr, point: Mapping[Basic, Number]) -> int | None:
    """-1, 0 or 1; None where the formula is undefined or its sign could not be decided."""
    if truth := truth_at(relation(expr, ">", 0), point):
        return 1
    negative = None if truth is None else truth_at(relation(expr, "<", 0), point)
    return None if negative is None else -negative


def _are_alike(comparison: Basic, point: Mapping[Basic, Number]) -> bool:
    """Whether its sides, both defined, are written the same at the point, as for x = Sum(...)."""
    if not all(isinstance(value, Basic | int) for value in point.values()):
        return False
    return bool(substitute(comparison.lhs, point) - substitute(comparison.rhs, point) == 0)

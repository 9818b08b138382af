"""Decide a condition or a sign at an exact point.

Rationals and Arb at rising precision settle everything but an exact tie between irrational
numbers, which goes to `exact_algebra`.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from sympy import Basic, Expr

from ..core.errors import BoundcalcError
from ..core.precision import working_precision
from .balls import BALLS, to_real
from .exact_algebra import Ties, Undecided, Undefined
from .program import program_of
from .reals import Number, Real, is_defined

_TIES = Ties(BALLS)
_Answer = TypeVar("_Answer")
_BEFORE_ALGEBRA = (64, 256)
_AFTER_ALGEBRA = (1024, 4096, 32768)


def truth_at(condition: Basic, point: Mapping[Basic, Number]) -> bool | None:
    """The truth of a condition; None where it is undefined or could not be decided."""
    if isinstance(condition, bool):
        return condition
    return _decide(condition, point, lambda truth: truth, _TIES.truth)


def sign_at(expr: Expr, point: Mapping[Basic, Number]) -> int | None:
    """-1, 0 or 1; None where the formula is undefined or its sign could not be decided."""
    return _decide(expr, point, _sign_of, _TIES.sign)


def _sign_of(value: Real) -> int | None:
    if not is_defined(value):
        return None
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def _decide(
    node: Basic,
    point: Mapping[Basic, Number],
    read: Callable[[Real], _Answer | None],
    by_algebra: Callable[[Basic, Mapping[Basic, Number]], _Answer],
) -> _Answer | None:
    try:
        program = program_of((node,), tuple(point))
    except BoundcalcError:
        return None

    def by_balls(precisions: tuple[int, ...]) -> _Answer | None:
        for bits in precisions:
            with working_precision(bits):
                answer = read(program.run(BALLS.apply, map(to_real, point.values()))[0])
            if answer is not None:
                return answer
        return None

    if (answer := by_balls(_BEFORE_ALGEBRA)) is not None:
        return answer
    try:
        return by_algebra(node, point)
    except Undefined:
        return None
    except Undecided:
        return by_balls(_AFTER_ALGEBRA)

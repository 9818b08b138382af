"""Evaluate a bound at scalars or arrays, refusing values outside its conditions."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from mpmath import mp
from sympy import Basic, Expr

from ..core.precision import working_precision
from .evaluation.compiled import AtPoint, compile_point
from .evaluation.conditions import ConditionedBound, is_array, to_mpf

_FLOAT_BITS = 53
_ENOUGH_BITS = 42  # 2e-13
_SECOND_TRY_BITS = 128


class Evaluator:
    """Built once for a formula, and called with values by name. Other names are ignored.

    Scalars give an `mpf`, right to 1e-12 or to mpmath's working precision if that is raised.
    Arrays broadcast and give float64. A float stands for the decimal that it prints as, and may
    miss a condition's boundary by rounding. A parameter that no active case needs may be left out.
    """

    def __init__(
        self,
        formula: Expr,
        conditions: Mapping[str, Basic] | None = None,
        integers: frozenset[str] = frozenset(),
    ) -> None:
        self._bound = ConditionedBound(formula, conditions or {}, integers)

    def __reduce__(self) -> tuple[object, ...]:
        return Evaluator, (self._bound.formula, self._bound.conditions, self._bound.integers)

    def __call__(self, values: Mapping[str, object], log: bool = False) -> Any:
        if mp.prec <= _FLOAT_BITS:
            ball = self._at_point(values, log)
            if ball is not None and ball.rel_accuracy_bits() < _ENOUGH_BITS:
                with working_precision(_SECOND_TRY_BITS):
                    ball = self._at_point(values, log)
            if ball is not None and ball.rel_accuracy_bits() >= _ENOUGH_BITS:
                return to_mpf(ball)
        given = {name: values[name] for name in self._bound.names if name in values}
        if any(map(is_array, given.values())):
            from .evaluation.on_arrays import on_arrays  # NumPy is slow to import

            return on_arrays(self._bound, given, log)
        return to_mpf(self._bound.value_at(self._bound.read(given), log, max(mp.prec, _FLOAT_BITS)))

    @cached_property
    def _at_point(self) -> AtPoint:
        return compile_point(self._bound)

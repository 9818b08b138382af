"""Cheap answers about signs on a region. They take no search, and no z3."""

from collections.abc import Iterable
from functools import lru_cache, partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..kernel.polynomials import Unrepresentable
from ..kernel.rules.connectives import assume
from ..terms.claims import Names
from ..terms.logic import is_scalar_condition, plain_logic
from .reasons import Later, Reason, weakened
from .terms_by_cases import short_hypotheses, translated


class Signs:
    """Answers hold wherever the formula is defined; False means "not shown"."""

    def __init__(self, given: Iterable[Boolean], names: Names) -> None:
        self._given, self._integers = tuple(given), names.integers
        self._listed = frozenset(self._given)
        self._readings = dict.fromkeys([short_hypotheses(self._given), self._given])

    def positive(self, expr: Expr) -> bool:
        return self.holds(sp.Gt(expr, 0, evaluate=False))

    def nonnegative(self, expr: Expr) -> bool:
        return self.holds(sp.Ge(expr, 0, evaluate=False))

    def holds(self, condition: Boolean) -> bool:
        return self.why(condition) is not None

    def why(self, condition: Boolean) -> Reason | None:
        """A proof from the hypotheses, and from the conditions that the terms need."""
        if condition in self._listed:
            return partial(assume, condition)
        if not is_scalar_condition(condition):
            return None
        reasons = (_why(condition, given, self._integers) for given in self._readings)
        return next(filter(None, reasons), None)


# The steps of one proof ask the same few questions about the same logarithms and roots.
@lru_cache(maxsize=4096)
def _why(condition: Boolean, given: tuple[Boolean, ...], integers: frozenset[str]) -> Reason | None:
    try:
        reason = translated(given, integers).why(plain_logic(condition))
    except Unrepresentable:
        return None
    return reason and Later(lambda: weakened(reason(), condition))

"""A cheap and sound oracle for signs on a region. It neither searches nor calls z3."""

from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp

from ..numeric.interval import Interval
from ..terms.claims import Names
from .poly import Unrepresentable
from .translation import Translator, short_hypotheses, translated
from .trees import is_scalar_condition, plain_logic


class Signs:
    """Answers hold wherever the formula is defined; False means "not shown"."""

    def __init__(self, given: Iterable[Any], names: Names) -> None:
        self._given, self._integers = tuple(given), names.integers

    def positive(self, expr: Any) -> bool:
        return self.holds(sp.Gt(expr, 0, evaluate=False))

    def nonnegative(self, expr: Any) -> bool:
        return self.holds(sp.Ge(expr, 0, evaluate=False))

    def holds(self, relation: Any) -> bool:
        if relation in self._given or not is_scalar_condition(relation):
            return relation in self._given
        try:
            return any(reading.holds(plain_logic(relation)) for reading in self._readings())
        except Unrepresentable:
            return False

    def bounds(self, expr: Any) -> Interval:
        translator = translated(self._given, self._integers)
        return translator.span(sp.sympify(expr, strict=True)).interval()

    def _readings(self) -> Iterator[Translator]:
        for given in dict.fromkeys([short_hypotheses(self._given), self._given]):
            yield translated(given, self._integers)

"""Values of a claim's parameters that meet its hypotheses. They only steer a search."""

from collections.abc import Sequence
from functools import cache, reduce

import numpy as np
from sympy import Expr

from ....algebra.samples import SampleTable
from ....algebra.terms_by_cases import translated
from ....terms.logic import is_scalar_condition
from .atoms import Test
from .context import Context

_DRAWS = (96, 1536)
_ENOUGH = 24
_ROUNDING = 1e-9


class ParameterValues:
    """Called on a formula in the parameters, it gives an array with a value for each sample."""

    def __init__(self, ctx: Context, parameters: Sequence[Expr], is_excluded: Test) -> None:
        plain = (f for f in ctx.facts if is_scalar_condition(f) and not is_excluded(f))
        given, names = ctx.abstracted(plain)
        region = translated(given, names.integers).region
        self._abstract, self._sized = ctx.work.abstract, cache(self._with_size)
        with np.errstate(all="ignore"):
            for count in _DRAWS:
                self._table = table = SampleTable(region, count, faithful=True)
                drawn = [table.value_of(self._abstract(p))[0] for p in parameters]
                if table.inside.sum() >= _ENOUGH:
                    break
            self._inside = table.inside.copy()
            self.count = int(self._inside.sum())
            # A point on a face, or with a very large or small value, may be a special case.
            oddness = sum(50.0 * (table.pointwise(fact.poly) == 0) for fact in region.facts)
            for values in drawn:
                oddness += np.nan_to_num(abs(np.log(abs(values))), posinf=50) + 5 * (values == 1)
        self.order: list[int] = np.argsort((oddness + np.zeros(count))[self._inside]).tolist()

    def __call__(self, formula: Expr) -> np.ndarray:
        return self._sized(formula)[0]

    def signs(self, formula: Expr) -> np.ndarray:
        """0 for what may be rounding, and nan where there is no value."""
        if formula.is_Mul:
            return reduce(np.multiply, map(self.signs, formula.args))
        if formula.is_Pow and formula.exp.is_Integer:
            signs = self.signs(formula.base)
            return np.where((signs == 0) & bool(formula.exp < 0), np.nan, signs) ** int(formula.exp)
        value, size = self._sized(formula)
        return np.where(
            np.isfinite(value), np.sign(value) * (abs(value) > _ROUNDING * size), np.nan
        )

    def _with_size(self, formula: Expr) -> tuple[np.ndarray, np.ndarray]:
        """The value, and that of the largest terms which made it."""
        with np.errstate(all="ignore"):
            if isinstance(formula, int) or formula.is_Rational:
                value = np.full(self.count, float(formula))
            elif formula.is_Add or formula.is_Mul:
                values, sizes = zip(*map(self._sized, formula.args), strict=True)
                join = np.sum if formula.is_Add else np.prod
                return join(values, axis=0), join(sizes, axis=0)
            elif formula.is_Pow and formula.exp.is_Rational:
                value = self(formula.base) ** float(formula.exp)
            else:
                value = self._table.value_of(self._abstract(formula))[0][self._inside]
        return value, abs(value)

"""What kind of thing each term is."""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from .nodes import BINDERS, Expect, dot, norm


@lru_cache(maxsize=1 << 14)
def real_names(formula: Basic) -> frozenset[str] | None:
    """The names that must be real for a term to be so, or for a condition to compare reals.

    None if it holds a number that is not real.
    """
    if isinstance(formula, Symbol | AppliedUndef):
        return frozenset([formula.name])
    if not formula.args:
        is_real = formula.is_Rational or formula in (sp.pi, sp.E, sp.true, sp.false)
        return frozenset() if is_real else None
    if isinstance(formula, norm | dot):
        return frozenset()
    parts = formula.args[:1] if isinstance(formula, (Expect, *BINDERS)) else formula.args
    found = [real_names(part) for part in parts]
    if None in found:
        return None
    bound = {formula.args[1][0].name} if isinstance(formula, BINDERS) else set()
    return frozenset().union(*filter(None, found)) - bound

"""How the things that a claim's expectations are conditioned on relate to each other."""

from collections.abc import Iterable

from sympy import Basic, Expr

from .nodes import is_past, names_in
from .randomness import expectations

Conditions = tuple[Expr, ...]


def is_one_chain(formulas: Iterable[Basic]) -> bool:
    """Whether, of any two conditionings at any indices, one tells all that the other does."""
    found = set[Conditions]()
    for mean in (mean for formula in formulas for mean in expectations(formula)):
        conditions = mean.node.args[1:]
        if any(names_in(c) & mean.bound for c in conditions if not is_past(c)):
            return False
        found.add(conditions)
    return all(are_nested(first, second) for first in found for second in found)


def are_nested(first: Conditions, second: Conditions) -> bool:
    if any(map(is_past, first)) and not any(map(is_past, second)):
        first, second = second, first
    a, b = ({c for c in conditions if not is_past(c)} for conditions in (first, second))
    if any(map(is_past, first)):
        return a == b
    return a <= b or (b <= a and not any(map(is_past, second)))

"""A hypothesis such as `r_{t+1} ≤ r_t` is read at one t, but may be meant for each."""

from collections.abc import Container, Sequence
from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...core.nodes import ForAll, is_entry
from ...syntax.spelling import USUAL_INDICES


def free_indices(formula: Any) -> set[sp.Symbol]:
    entries = filter(is_entry, formula.atoms(AppliedUndef))
    picking = {symbol for entry in entries for symbol in entry.free_symbols}
    return {symbol for symbol in picking & formula.free_symbols if symbol.name in USUAL_INDICES}


def for_each_index(hypotheses: Sequence[Any]) -> tuple[Any, ...] | None:
    """The widest reading of those with a free index; None if some part of it cannot be stated."""
    letters = {index.name for formula in hypotheses for index in free_indices(formula)}
    widened = []
    for formula in hypotheses:
        indices = sorted(free_indices(formula), key=str)
        names = {symbol.name for symbol in formula.free_symbols}
        # Such a name may vary with the index, but was not read as a sequence.
        if any(letters & {*name.split("_")[1:]} for name in names):
            return None
        if not indices and names & letters and isinstance(formula, sp.Eq):
            return None
        limits = (sp.Tuple(index, _first(formula, index), sp.oo) for index in indices)
        widened += [reduce(ForAll, limits, formula)] if indices else []
    return tuple(widened)


def _first(formula: Any, index: sp.Symbol) -> int:
    """0, unless the index is divided by or has its logarithm taken."""
    divisors = (power.base for power in formula.atoms(sp.Pow) if power.exp.is_negative)
    return int(index in (*divisors, *(log.args[0] for log in formula.atoms(sp.log))))


class Points:
    """For each sequence or function, the values of it that a hypothesis holds, with its line."""

    def __init__(self) -> None:
        self._lines: dict[str, dict[frozenset[Any], int]] = {}

    def note(self, formula: Any, line: int, functions: Container[str] | None = None) -> None:
        """The values of these functions or, by default, the entries at a free index."""
        unknowns, indices = formula.atoms(AppliedUndef), free_indices(formula)
        for unknown in unknowns:
            at_index = is_entry(unknown) and unknown.free_symbols & indices
            if at_index if functions is None else unknown.name in functions:
                points = frozenset(u for u in unknowns if u.name == unknown.name)
                self._lines.setdefault(unknown.name, {}).setdefault(points, line)

    def forget(self, name: str) -> None:
        self._lines.pop(name, None)

    def too_narrow_for(self, formula: Any) -> int | None:
        """The line of a hypothesis that may be meant at other points, which this formula holds."""
        free = formula.free_symbols
        lines = (
            line
            for unknown in formula.atoms(AppliedUndef)
            for points, line in self._lines.get(unknown.name, {}).items()
            if unknown not in points or not unknown.free_symbols <= free
        )
        return min(lines, default=None)

"""Recognise the hypotheses that say what a sequence's next entry may be."""

from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ...algebra.solving import solutions
from ...terms.build import substitute
from ...terms.nodes import BINDERS, ForAll, is_entry


class Recurrence(NamedTuple):
    """Taking `entry = formula` for each index from `start` on meets the hypothesis exactly."""

    hypothesis: Basic
    index: Symbol
    start: int
    entry: Basic  # such as r[t + 1]
    formula: Expr
    shift: int  # of the entry from the index

    @property
    def first(self) -> int:
        """The first entry that it fixes."""
        return self.start + self.shift


def recurrences(given: Iterable[Basic]) -> dict[str, Recurrence]:
    """At most one for each sequence, equations first."""
    found: dict[str, Recurrence] = {}
    steps = [
        h
        for h in given
        if isinstance(h, ForAll) and isinstance(h.args[0], sp.Eq | sp.Le | sp.Ge)
        if isinstance(h.args[1][1], sp.Integer)
    ]
    for hypothesis in sorted(steps, key=lambda h: not isinstance(h.args[0], sp.Eq)):
        step, (index, start, _) = hypothesis.args
        for entry in _newest_entries(step, index):
            formula = None if entry.name in found else _solved_for(entry, step)
            if formula is not None:
                shift = int(entry.args[0] - index)
                found[entry.name] = Recurrence(hypothesis, index, int(start), entry, formula, shift)
                break
    return found


def shift_of(entry: Basic, index: Symbol) -> int | None:
    """c, for the entry x[index + c]."""
    shift = entry.args[0] - index if is_entry(entry) and len(entry.args) == 1 else None
    return int(shift) if shift is not None and shift.is_Integer else None


def _newest_entries(step: Basic, index: Symbol) -> list[Basic]:
    entries = sorted(step.atoms(AppliedUndef), key=sp.default_sort_key)
    shifts = {u: shift for u in entries if (shift := shift_of(u, index)) is not None}
    newest = [
        u
        for u, shift in shifts.items()
        if shift == max(shifts.values())
        # An inequality without an earlier entry, such as a[t] >= 0, only confines the sequence.
        if isinstance(step, sp.Eq) or any(v.name == u.name and v != u for v in shifts)
    ]
    return sorted(newest, key=lambda u: u not in step.args)


def _solved_for(entry: Basic, step: Basic) -> Expr | None:
    if any(loop.has(entry) for loop in step.atoms(*BINDERS)):
        return None
    x = sp.Dummy()
    gap = substitute(step.lhs - step.rhs, {entry: x})
    for formula in solutions(x, gap, lambda _: False):
        if (left := substitute(gap, {x: formula})) == 0 or sp.expand(left) == 0:
            return formula
    return None

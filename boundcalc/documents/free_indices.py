"""A hypothesis such as `r_{t+1} ≤ r_t` is read at one t, but may be meant for each."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from ..syntax.spelling import USUAL_INDICES
from ..terms.build import rational_truth, relation, substitute
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.nodes import BINDERS, ForAll, is_entry

# How far a range may start late, because its formula has no value at the first indices.
_MOST_SKIPPED = 4


def free_indices(formula: Any) -> set[sp.Symbol]:
    entries = filter(is_entry, formula.atoms(AppliedUndef))
    picking = {symbol for entry in entries for symbol in entry.free_symbols}
    return {symbol for symbol in picking & formula.free_symbols if symbol.name in USUAL_INDICES}


def for_each_index(goal: Any, hypotheses: Sequence[Any]) -> tuple[Any, ...] | None:
    """The widest reading of those with a free index; None if some part of it cannot be stated.

    Each holds from the first entry to beyond the last that is used. The goal's own indices are
    kept from going negative, where they would escape that range.
    """
    own = set(_extreme_indices(goal))
    others = {end for h in hypotheses for end in _extreme_indices(h) if not end.has(sp.oo)}
    first, lasts = min([sp.S.Zero, *(end for end in own if end.is_Integer)]), _largest(own | others)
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
        readings = [formula] if indices else []
        for index in indices:
            start = _start(formula, index, first)
            readings = [_for_all(h, index, start, last + 1) for h in readings for last in lasts]
        widened += readings
    moving = (end for end in own if end.free_symbols and not end.has(sp.oo))
    signs = [relation(end, ">=", 0) for end in moving] if widened else []
    return tuple(sorted({*widened, *signs}, key=sp.default_sort_key))


def _for_all(body: Any, t: Symbol, start: Expr, last: Expr) -> Any:
    # The range may end at the free t.
    index = Symbol(f"{t.name}_each") if last.has(t) else t
    return ForAll(substitute(body, {t: index}), (index, start, last))


def _extreme_indices(node: Any) -> Iterator[Expr]:
    """The index of each entry, at both ends of each range around it."""
    if isinstance(node, BINDERS):
        body, (index, *ends) = node.args
        for inner in _extreme_indices(body):
            for end in ends:
                yield (
                    end if end.is_infinite and inner.has(index) else substitute(inner, {index: end})
                )
        return
    if is_entry(node):
        yield from node.args
    for arg in node.args:
        yield from _extreme_indices(arg)


def _largest(indices: set[Expr]) -> list[Expr]:
    """Of those that differ by a number, the largest alone."""
    if sp.oo in indices:
        return [sp.oo]
    return [i for i in indices if not any((j - i).is_Integer and j - i > 0 for j in indices)]


def _start(hypothesis: Any, t: Symbol, first: Expr) -> Expr:
    """Where it comes to speak of the entry `first`, or the next t at which it has a value."""
    offsets = [index - t for index in _extreme_indices(hypothesis)]
    start = first - max(0, min((offset for offset in offsets if offset.is_Integer), default=0))
    needs = domain_of(hypothesis, Names(integers=frozenset({t.name})))
    for at in range(start, start + _MOST_SKIPPED):
        # Inner conditions come first, so none is evaluated outside its own domain.
        if not any(rational_truth(substitute(need, {t: at})) is False for need in needs):
            return sp.S(at)
    return start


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

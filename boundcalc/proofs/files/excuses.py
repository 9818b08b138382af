"""Why a link that fails in a paper may yet be right.

A paper keeps many of its hypotheses in prose. So a failure counts only if nothing suggests that
one is missing; otherwise the link carries an excuse, which makes it `unknown`.
"""

from collections.abc import Container
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...core.build import substitute
from ...core.claims import Names
from ...core.nodes import ForAll, is_entry, is_order_claim, names_in
from ...syntax.reader import lacks_random
from ...syntax.spelling import PAST, USUAL_INDICES
from .definitions import Definition


class Excuses:
    def __init__(self, declared: set[str], names: Names) -> None:
        self._mentioned = declared | {PAST}
        self._defined: set[str] = set()
        self._names = names
        self._has_ranges = False
        self._unread_line = 0
        # For a sequence or function, the values of it that a hypothesis holds, and that one's line.
        self._points: dict[str, dict[frozenset[Any], int]] = {}

    def note_unread_assumption(self, line: int) -> None:
        self._unread_line = line

    def note_hypothesis(self, formula: Any, line: int, *, for_all_reals: bool = False) -> None:
        self._mentioned |= names_in(formula)
        self._has_ranges |= formula.has(ForAll)
        self._note_points(formula, line, names_in(formula) if for_all_reals else ())

    def _note_points(self, formula: Any, line: int, functions: Container[str]) -> None:
        unknowns = formula.atoms(AppliedUndef)
        free = {symbol for symbol in formula.free_symbols if symbol.name in USUAL_INDICES}
        for unknown in unknowns:
            if unknown.name in functions or (is_entry(unknown) and unknown.free_symbols & free):
                points = frozenset(u for u in unknowns if u.name == unknown.name)
                self._points.setdefault(unknown.name, {}).setdefault(points, line)

    def note_definition(self, definition: Definition, line: int) -> None:
        self._defined.add(definition.subject.name)
        self._has_ranges |= definition.relation.has(ForAll)
        of_function = not is_entry(definition.subject) and definition.subject.args
        self._note_points(
            definition.relation, line, {definition.subject.name} if of_function else ()
        )

    def forget(self, names: set[str]) -> None:
        for name in names:
            self._points.pop(name, None)

    def of_paper(self) -> str:
        """An excuse for every link from here on, or ""."""
        line = self._unread_line
        return f"The assumption on line {line} could not be read." if line else ""

    def of_link(self, relation: Any, defined: tuple[Any, ...], definitions: list[Any]) -> str:
        """A definition mentions its names too, unless nothing else is said of any of them."""
        whole = sp.Tuple(relation, *defined, *definitions)
        free = {name for name in names_in(whole) - self._defined if "_old" not in name}
        unmentioned = free - self._mentioned
        if unmentioned != free:
            unmentioned = unmentioned.difference(*map(names_in, definitions))
        if unmentioned and not self._has_ranges:
            unmentioned -= _only_indices(whole)
        if unmentioned:
            listing = ", ".join(sorted(unmentioned))
            return f"No declaration or hypothesis mentions {listing}; the prose may."
        if is_order_claim(relation) and not self._names.constants:
            return "The file declares no constants, on which the hidden constant may depend."
        if lacks_random([relation], self._names):
            return "The file does not declare which names are random."
        if line := self._read_too_narrowly(whole):
            return (
                f"The hypothesis on line {line} is read at one point only; if it holds for "
                "each index, end it with \\quad \\forall t \\in [T]."
            )
        return ""

    def _read_too_narrowly(self, formula: Any) -> int | None:
        """The line of a hypothesis that may be meant at other points, which this formula holds."""
        free = formula.free_symbols
        lines = (
            line
            for unknown in formula.atoms(AppliedUndef)
            for points, line in self._points.get(unknown.name, {}).items()
            if unknown not in points or not unknown.free_symbols <= free
        )
        return min(lines, default=None)


def _only_indices(formula: Any) -> set[str]:
    """The names that do nothing but pick entries of sequences."""
    entries = {entry: sp.Dummy() for entry in formula.atoms(AppliedUndef) if is_entry(entry)}
    elsewhere = substitute(formula, entries).free_symbols
    return {symbol.name for symbol in formula.free_symbols - elsewhere}

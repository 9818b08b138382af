"""Why a link that fails in a paper may yet be right.

A paper keeps many of its hypotheses in prose. So a failure counts only if nothing suggests that
one is missing; otherwise the link carries an excuse, which makes it `unknown`.
"""

from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ..syntax.reader import lacks_random
from ..terms.build import substitute
from ..terms.claims import Names
from ..terms.nodes import PAST, ForAll, is_entry, is_order_claim, names_in
from .definitions import Definition
from .free_indices import Points
from .hypotheses import Bearing


class Excuses:
    def __init__(self, declared: set[str], names: Names) -> None:
        self._mentioned = declared | {PAST}
        self._defined: set[str] = set()
        self._names = names
        self._has_ranges = False
        self._unread_line = 0
        self._entries, self._values = Points(), Points()

    def note_unread_assumption(self, line: int) -> None:
        self._unread_line = line

    def note_hypothesis(self, formula: Any, line: int, *, for_all_reals: bool = False) -> None:
        self._mentioned |= names_in(formula)
        self._has_ranges |= formula.has(ForAll)
        self._entries.note(formula, line)
        self._values.note(formula, line, names_in(formula) if for_all_reals else ())

    def note_definition(self, definition: Definition, line: int) -> None:
        subject = definition.subject
        self._defined.add(subject.name)
        self._has_ranges |= definition.relation.has(ForAll)
        self._entries.note(definition.relation, line)
        if not is_entry(subject) and subject.args and subject.free_symbols:
            self._values.note(definition.relation, line, [subject.name])

    def forget(self, names: set[str]) -> None:
        for name in names:
            self._entries.forget(name)
            self._values.forget(name)

    def of_paper(self) -> str:
        """An excuse for every link from here on, or ""."""
        line = self._unread_line
        return f"The assumption on line {line} could not be read." if line else ""

    def of_link(self, relation: Any, defined: tuple[Any, ...], bearing: Bearing) -> str:
        """A definition mentions its names too, unless nothing else is said of any of them."""
        definitions = [fact.statements[0] for fact in bearing.definitions]
        whole = sp.Tuple(relation, *defined, *definitions)
        free = names_in(whole) - self._defined - bearing.aliases.keys()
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
        if line := self._values.too_narrow_for(whole):
            return f"The hypothesis on line {line} is read at one point only."
        return ""

    def of_indices(self, formulas: list[Any]) -> str:
        """The excuse of a link that holds other entries than a hypothesis with a free index."""
        if not (line := self._entries.too_narrow_for(sp.Tuple(*formulas))):
            return ""
        return (
            f"The hypothesis on line {line} is read at one point only; if it holds for "
            "each index, end it with \\quad \\forall t \\in [T]."
        )


def _only_indices(formula: Any) -> set[str]:
    """The names that do nothing but pick entries of sequences."""
    entries = {entry: sp.Dummy() for entry in formula.atoms(AppliedUndef) if is_entry(entry)}
    elsewhere = substitute(formula, entries).free_symbols
    return {symbol.name for symbol in formula.free_symbols - elsewhere}

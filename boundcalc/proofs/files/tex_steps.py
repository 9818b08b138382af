"""A paper's displays as facts: each relation is a step, unless it is assumed or a definition."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...core.claims import Names
from ...core.errors import BoundcalcError, LimitError, ParseError
from ...core.nodes import BINDERS, ForAll, is_order_claim, names_in
from ...core.randomness import with_random
from ...syntax.reader import Reading
from ...syntax.vectors import check_types, infer_vectors
from ..facts import Fact, Link
from .excuses import Excuses
from .hypotheses import Hypotheses
from .items import Display, Item
from .labels import display_name, link_labels
from .notation import Notation, Statement, settled

# How many earlier steps are looked at, and how many of them are offered to a later one.
_HINT_WINDOW, _MOST_HINTS = 30, 4


@dataclass(frozen=True)
class _Read:
    """A display, what it says or why that is not known, and what was in force there."""

    display: Display
    reading: Reading | str
    given: tuple[Any, ...]


def tex_facts(items: Sequence[Item]) -> tuple[list[Fact], tuple[int, int]]:
    """The facts, and the numbers of displays that were read and that were not."""
    statements = [item for item in items if isinstance(item, Statement)]
    displays, notation = settled(statements, partial(_read_all, items), latex=True)
    paper = _Argument(displays, notation)
    count = sum(map(paper.add, displays))
    return paper.facts, (count, len(displays) - count)


def _read_all(items: Sequence[Item], notation: Notation) -> list[_Read]:
    displays = []
    for item in items:
        if isinstance(item, Statement):
            notation.apply(item)
        elif isinstance(item, Display):
            displays.append(_Read(item, _reading(item, notation), notation.given))
    return displays


def _reading(display: Display, notation: Notation) -> Reading | str:
    if display.fault or display.mode == "skip":
        return display.fault
    passage = display.passage
    with passage.blamed():
        try:
            reading = notation.read(passage)
        except LimitError:
            raise
        except ParseError as error:
            line = passage.line_at(error.offset)
            near = " ".join(passage.text[error.offset : error.offset + 30].split())
            place = (
                f"line {line}, at {near}: " if near and "two readings" not in error.reason else ""
            )
            return place + error.reason
        except BoundcalcError as error:
            return str(error)
    notation.declare_integers(_limits(reading.value))
    return reading if reading.links else "it holds no relation"


class _Argument:
    def __init__(self, displays: Sequence[_Read], notation: Notation) -> None:
        self.facts: list[Fact] = []
        self._notation = notation
        self._hypotheses = Hypotheses()
        self._given_count = 0
        self._recent: deque[tuple[Fact, set[str]]] = deque(maxlen=_HINT_WINDOW)
        formulas = [d.reading.value for d in displays if isinstance(d.reading, Reading)]
        self._displayed = tuple(formulas)
        formulas += notation.given
        self._names = notation.scope.names
        self._inferred = infer_vectors(formulas, self._names)
        self._excuses = Excuses(notation.declared, self._names)
        for condition, passage in notation.places.items():
            with passage.blamed():
                self._typed([condition])

    def add(self, read: _Read) -> bool:
        """Add the facts of a display, and say whether it was read."""
        self._take_up(read.given)
        display, reason = read.display, read.reading
        if display.mode == "skip":
            return False
        if isinstance(read.reading, Reading):
            try:
                self._add_links(display, read.reading, read.given)
                return True
            except BoundcalcError as error:
                reason = str(error)
        passage = display.passage
        if display.mode == "assume":
            self._excuses.note_unread_assumption(passage.line)
        name = display_name(passage)
        self.facts.append(
            Fact(name, "skipped", file=passage.file, line=passage.line, note=str(reason))
        )
        return False

    def _take_up(self, given: tuple[Any, ...]) -> None:
        for condition in given[self._given_count :]:
            self._hypotheses.tie(names_in(condition))
            self._excuses.note_hypothesis(condition, self._notation.places[condition].line)
        self._given_count = len(given)

    def _typed(self, formulas: Sequence[Any]) -> Names:
        """Names under which the formulas make sense. A paper may reuse a vector's letter."""
        try:
            names = _checked(formulas, self._inferred)
        except BoundcalcError:
            names = _checked(formulas, infer_vectors(formulas, self._names))
        return names

    def _add_links(self, display: Display, reading: Reading, given: tuple[Any, ...]) -> None:
        passage, held = display.passage, names_in(reading.value)
        assumed = [s for used in self._hypotheses.bearing_on(held) for s in used.statements]
        names = self._typed([reading.value, *reading.defined, *given, *assumed])
        names = with_random(
            names, [reading.value], [*given, *assumed], nearby=self._displayed, whole=False
        )
        labels = link_labels(passage, [link.offset for link in reading.links])
        links = [
            Link(found.relation, found.defined, passage.line_at(found.offset), label=label)
            for found, label in zip(reading.links, labels, strict=True)
        ]
        blank = Fact(labels[0], "step", (), given, names, file=passage.file, line=passage.line)
        if display.mode == "assume":
            self._assume(replace(blank, kind="assumed", links=tuple(links)), reading)
            return
        subjects = [_subject(found.relation) if found.defines else None for found in reading.links]
        claimed = []
        for link, subject in zip(links, subjects, strict=True):
            if subject is None:
                claimed.append(link)
                continue
            definition = replace(blank, name=link.label, kind="assumed", links=(link,))
            if self._hypotheses.supersedes(subject, definition):
                self._recent.clear()
            self._assume(definition, reading)
        if claimed:
            self._claim(blank, claimed, reading)

    def _claim(self, blank: Fact, links: list[Link], reading: Reading) -> None:
        held, doubt = names_in(reading.value), self._excuses.of_display(reading)
        step = replace(
            blank,
            links=tuple(
                replace(link, excuse=doubt or self._excuses.of_link(link.relation, link.defined))
                for link in links
            ),
            uses=self._hypotheses.bearing_on(held),
            hints=self._hints(held, blank.names),
        )
        self.facts.append(step)
        if not is_order_claim(reading.value):
            self._recent.append((step, held))

    def _assume(self, fact: Fact, reading: Reading) -> None:
        self.facts.append(fact)
        whole = sp.Tuple(*fact.statements)
        self._hypotheses.tie(names_in(whole), fact)
        self._excuses.note_hypothesis(whole, fact.line, for_all_reals=reading.quantifies_reals)

    def _hints(self, held: set[str], names: Names) -> tuple[Fact, ...]:
        related = [
            step
            for step, theirs in self._recent
            if theirs & held and theirs & step.names.vectors == theirs & names.vectors
        ]
        return tuple(related[-_MOST_HINTS:])


def _checked(formulas: Sequence[Any], names: Names) -> Names:
    for formula in formulas:
        check_types(formula, names)
    return names


def _limits(formula: Any) -> set[str]:
    """The names up to which the paper sums, which it therefore means to be integers."""
    ends = (end.as_coeff_Add()[1] for node in formula.atoms(*BINDERS) for end in node.args[1][1:])
    return {end.name for end in ends if end.is_Symbol}


def _subject(definition: Any) -> Any:
    """The side of an equation that it defines, if one is a single name or entry."""
    while isinstance(definition, ForAll):
        definition = definition.args[0]
    sides = definition.args if isinstance(definition, sp.Eq) else ()
    for subject, other in zip(sides, sides[::-1], strict=True):
        if isinstance(subject, sp.Symbol | AppliedUndef):
            if other.has(subject):
                raise BoundcalcError("it is an assignment, with the same name on both sides")
            return subject
    return None

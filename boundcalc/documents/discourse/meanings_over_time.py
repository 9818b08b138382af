"""Where a paper gives a letter a new meaning, so that what was said of it before is left behind."""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...syntax.loose.shapes import Form
from ..defined_names import defined_letters
from ..displays import DisplayReader
from ..items import Display, Item
from .assertions import Assertion, stem_of
from .block_records import BlockRecord


class Meanings:
    def __init__(
        self,
        records: Iterable[BlockRecord],
        items: Sequence[Item],
        readers: Sequence[list[DisplayReader]],
    ) -> None:
        self._values: dict[str, set[Form]] = defaultdict(set)
        said: list[tuple[int, str, Form | None]] = []
        # The positions at which any block defines each letter, in whole or in part.
        self._defined: dict[str, list[int]] = defaultdict(list)
        self._optima: dict[str, list[int]] = defaultdict(list)
        for record in records:
            for position, label in record.optima:
                insort(self._optima[label], position)
            definitions = [a for a in record.assertions if a.subject]
            for made in definitions:
                self._values[made.subject].add(made.relation)
            for position, name in (*((a.position, a.subject) for a in definitions), *record.unread):
                insort(self._defined[stem_of(name)], position)
            if record.block.kind == "text":
                said += ((made.position, made.subject, made.relation) for made in definitions)
                said += ((position, name, None) for position, name in record.unread)
        # The positions at which the running text ends a definition of each letter.
        self._changes: dict[str, list[int]] = defaultdict(list)
        current: dict[str, Form | None] = {}
        for position, name, value in sorted(said, key=lambda each: each[0]):
            if current.get(name) not in (None, value):
                self._changes[name].append(position)
            current[name] = value
        self._displayed: dict[str, list[int]] = defaultdict(list)
        for position, item in enumerate(items):
            for name in (
                defined_letters(readers[position][-1:]) if isinstance(item, Display) else ()
            ):
                self._displayed[name].append(position)

    def is_only_one(self, definition: Assertion) -> bool:
        return len(self._values[definition.subject]) == 1 and bool(definition.subject)

    def has_changed(self, assertion: Assertion, position: int) -> bool:
        """Whether the text has since ended the definition of one of its letters."""
        ends = (self._changes, self._optima)[: 1 + assertion.is_optimum]
        names = assertion.relation.names
        return any(_falls_between(each, names, assertion.position, position) for each in ends)

    def may_be_replaced(self, equation: Assertion, position: int) -> bool:
        """Whether any block has since defined the letter to which it gives a value."""
        subject = equation.relation.args[0]
        stems = [stem_of(subject.label)] * (subject.op == "name" and equation.relation.label == "=")
        return _falls_between(self._defined, stems, equation.position, position)

    def ends_comment(self, comment: Assertion, position: int) -> bool:
        """Only a displayed definition does."""
        stems = {name.partition("(")[0].removesuffix("_#") for name in comment.relation.names}
        return _falls_between(self._displayed, stems, comment.position, position)


def _falls_between(
    positions: dict[str, list[int]], names: Iterable[str], start: int, end: int
) -> bool:
    found = (positions.get(name, []) for name in names)
    return any(bisect(each, start) < bisect(each, end) for each in found)

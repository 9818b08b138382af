"""What a paper says outside its theorems and proofs, and how far each such thing reaches."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from ...syntax.spelling import BOLD, USUAL_FUNCTIONS
from .assertions import Assertion, PaperLink, is_one_value, speaks_of
from .block_records import BlockRecord
from .customs import customs_by_name
from .meanings_over_time import Meanings
from .paper_outline import Block, PaperOutline

# Of the statements about one name: how many are looked at, and how many long ones are taken.
_MOST_RECENT, _MOST_LONG = 40, 6
_POINTS = tuple("xyzuvw")
_ANY_POINT = (*_POINTS, "f(#)#", "g(#)#")


class RunningText:
    def __init__(
        self, records: Collection[BlockRecord], outline: PaperOutline, meanings: Meanings
    ) -> None:
        self._meanings, self._customs = meanings, customs_by_name(records)
        self._before = cache(lambda *where: list(self._reaching(*where)))
        self._standing: dict[str, list[Assertion]] = defaultdict(list)
        said = (assertion for record in records for assertion in _outlasting(record, outline))
        for assertion in sorted(said, key=lambda a: a.position):
            for label in assertion.relation.names - assertion.citable.general:
                self._standing[label].append(assertion)

    def about(
        self, labels: Iterable[str], link: PaperLink, hidden: frozenset[str]
    ) -> Iterator[Assertion]:
        """From before the link, or before the theorem that it helps to prove."""
        blocks = [link.block, *(b for b in link.block.enclosing if b.kind == "theorem")]
        for label in sorted(labels):
            for block in reversed(blocks):
                position = link.position if block is link.block else block.start
                for said in self._before(position, block, label, hidden):
                    if not (said.is_optimum and self._meanings.has_changed(said, link.position)):
                        yield said
            for custom in self._customs.get(label, ()):
                # A name keeps its role where it is introduced anew, unless it is a usual variable.
                is_kept = custom.block in blocks or custom.relation.names.isdisjoint("abxyznm")
                if is_kept or not any(speaks_of(custom, name) for name in hidden):
                    yield custom

    def _reaching(
        self, position: int, block: Block, label: str, hidden: frozenset[str]
    ) -> Iterator[Assertion]:
        said, long = self._standing.get(label, []), 0
        end = bisect(said, position - 1, key=lambda a: a.position)
        for assertion in reversed(said[max(0, end - _MOST_RECENT) : end]):
            if not self._reaches(assertion, block, label) or _is_hidden(assertion, hidden):
                continue
            if not self._meanings.has_changed(assertion, position):
                if (long := long + (len(assertion.relation.parts) > 6)) > _MOST_LONG:
                    return
                yield assertion

    def _reaches(self, assertion: Assertion, block: Block, label: str) -> bool:
        """Whether it still holds in a later block."""
        home, text, (subject, value) = assertion.block, block.outermost, assertion.relation.args
        if home is block or (is_one_value(assertion.relation) and not assertion.subject):
            return False
        if assertion.kind == "choice" and assertion.subject.removeprefix(BOLD) in _POINTS:
            return False  # "Taking w = w*" is about the step at hand.
        if assertion.is_optimum:
            return True
        is_equation, is_mean = assertion.relation.label == "=", subject.op == "mean"
        if is_equation and not is_mean and home is not text and home.kind != "assumption":
            is_near = home.section == block.section or self._meanings.is_only_one(assertion)
            # It may be a special case, an example or an experiment's setting.
            if not (is_near or _is_recurrence(assertion)) or not value.names:
                return False
        is_rule = is_mean or (subject.label == label and bool(subject.args))
        is_rule &= is_equation and not assertion.frames and assertion.kind != "choice"
        if is_rule or assertion.is_standing or home.kind != "text":
            return True
        if assertion.kind == "supposition" and assertion.is_assumed:
            return home.section == block.section
        return home is text and assertion.kind != "row"

    def is_doubtful(self, assertion: Assertion, link: PaperLink) -> bool:
        """Whether an equation that a link does not cite may well be about another thing."""
        if assertion.relation.label != "=" or assertion.block.kind == "assumption":
            return False
        is_elsewhere = assertion.block.section != link.block.section
        if not assertion.subject:
            return is_elsewhere and assertion.relation.args[0].op != "mean"
        return assertion.subject in _ANY_POINT or (
            is_elsewhere and not self._meanings.is_only_one(assertion)
        )


def _outlasting(record: BlockRecord, outline: PaperOutline) -> list[Assertion]:
    """An assumption that some theorem names holds only where it is named."""
    match record.block.kind:
        case "assumption" if not outline.citations[record.block]:
            return record.assertions
        case "definition":
            return [a for a in record.assertions if a.kind == "definition"]
        case "text":
            live = set(record.live)
            return [a for a in record.assertions if a in live]
    return []


def _is_recurrence(assertion: Assertion) -> bool:
    """Whether it makes an entry of other entries, as an algorithm's update does."""
    subject, value = assertion.relation.args
    is_entry = (
        "#" in subject.label and "(" not in subject.label and bool(subject.names - {subject.label})
    )
    return is_entry and any("#" in name for name in value.names)


def _is_hidden(assertion: Assertion, hidden: frozenset[str]) -> bool:
    """A name that is introduced anew loses what was said of it, but not its part in definitions."""
    if assertion.subject:
        return not hidden.isdisjoint(
            (assertion.subject, f"={assertion.subject}", assertion.subject.partition("(")[0])
        )
    is_rule = assertion.relation.label == "=" and assertion.relation.args[0].args
    kept = USUAL_FUNCTIONS if is_rule or assertion.is_optimum else ()
    return any(speaks_of(assertion, name) for name in hidden if name not in kept)

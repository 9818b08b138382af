"""What a whole file shows of its names, before any formula of it is read."""

from collections.abc import Iterator, Sequence

from ..syntax.sorts.survey import usage_of
from ..syntax.sorts.usage import SAID, Fact, Usage, Use, family
from .items import Boundary, Display, Inline, Item
from .notation import Statement
from .prose import called

_NO_NUMBER = (*SAID, Use.LIKE_MATRIX)


def usages(items: Sequence[Item]) -> list[Usage]:
    """The usage under which each item of a paper is read.

    What one place shows holds in the whole paper, for a reader may have been told it long ago.
    But letters are reused, so the last lemma or section to say what a name is has the last word.
    A `given` comment that bounds a name outweighs all but the word that it is a matrix.
    """
    parts = [(part, *_surveyed(part)) for part in _parts(items)]
    spaces = {fact.key for _, shown, _ in parts for fact in shown if fact.use is Use.SPACE}
    for _, shown, _ in parts:
        members = [fact for fact in shown if fact.use is Use.MEMBER and fact.other in spaces]
        shown.update(Fact(Use.VECTOR, member.key) for member in members)
    facts = (fact for _, shown, _ in parts for fact in shown if fact.use is not Use.BOUNDED)
    paper = Usage(frozenset(facts))
    last: set[Fact] = set()
    found: list[Usage] = []
    given: set[str] = set()
    for part, shown, bounded in parts:
        given |= _surveyed([item for item in part if isinstance(item, Statement)])[1]
        said = {f for f in shown if f.use in SAID and (f.use is Use.MATRIX or f.key not in given)}
        keys = bounded | {fact.key for fact in said}
        doubted = {family(fact.key) for fact in shown if fact.use in _NO_NUMBER}
        last = {
            fact
            for fact in last
            if fact.key not in keys and (fact.use in SAID or family(fact.key) not in doubted)
        }
        last |= said | Usage.of_numbers(bounded | given).facts
        overruled = frozenset(fact.key for fact in last)
        found += [Usage(frozenset(last), paper, overruled)] * len(part)
    return found


def _parts(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items from one heading or statement to the next. A proof goes with its statement."""
    part: list[Item] = []
    for item in items:
        if isinstance(item, Boundary) and item.kind != "end" and "proof" not in item.name.lower():
            yield part
            part = []
        part.append(item)
    yield part


def _surveyed(part: Sequence[Item]) -> tuple[set[Fact], set[str]]:
    """What these items show, and the names that their prose and comments bound."""
    facts = set(called(part))
    bounded = {fact.key for fact in facts if fact.use is Use.BOUNDED}
    facts |= Usage.of_numbers(bounded).facts
    for item in part:
        if isinstance(item, Statement | Inline | Display):
            passage = item.body if isinstance(item, Statement) else item.passage
            try:
                shown = usage_of(passage.text, True).facts
            except Exception:
                continue  # No one formula may end the run.
            facts |= shown
            if not isinstance(item, Display):
                bounded |= {fact.key for fact in shown if fact.use is Use.BOUNDED}
    return facts, bounded

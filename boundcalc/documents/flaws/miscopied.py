"""A row that differs from the rows before and after it in a part on which those two agree.

A derivation copies most of each row from the last. A change that the next row takes back was no
step, whatever the reasons for the steps are.
"""

from collections.abc import Iterator, Sequence

from ...checker.links.edits import term_places
from ...checker.links.source_text import source_of, tidied
from ...checker.links.tasks import Typed
from ...syntax.loose.shapes import Form
from ..discourse.assertions import PaperLink

_LEAST_SIZE = 5  # in distinct parts


def miscopied(link: PaperLink, links: Sequence[PaperLink]) -> Iterator[str]:
    """`links` are those around it in its block."""
    at = links.index(link)
    rows = links[max(0, at - 1) : at + 2]
    if len(rows) < 3 or any(row.written.relation is None or not row.is_claimed for row in rows):
        return
    before, own, after = (_terms(row.written.sides[1], _side(row, 1)) for row in rows)
    first, subject, last = map(_subject, rows)
    if first != last or not before.keys() & own.keys() & after.keys():
        return
    if subject != first:
        if len(first.parts) >= _LEAST_SIZE and _places_apart(subject, first) == 1:
            source = tidied(source_of(_opening(rows[0]).written.sides[0]))
            yield f"The rows before and after it have {source} on the left."
        return
    for term, source in before.items():
        is_kept = any(term in each.parts for each in own)
        if term in after and not is_kept and len(term.parts) >= _LEAST_SIZE:
            yield f"The rows before and after it have the term {source}, and it has not."


def _side(link: PaperLink, position: int) -> Form:
    assert link.written.relation is not None
    return link.written.relation.args[position]


def _opening(link: PaperLink) -> PaperLink:
    while (earlier := link.neighbours[0]) and earlier.written.relation:
        link = earlier
    return link


def _subject(link: PaperLink) -> Form:
    return _side(_opening(link), 0)


def _terms(typed: Typed, side: Form) -> dict[Form, str]:
    """Each with its sign and source; none if a sum reaches over a sign."""
    places, terms = term_places(typed.tokens), side.args if side.op == "add" else ()
    if len(places) != len(terms):
        return {}
    return {t: tidied(source_of(typed, *place)) for t, place in zip(terms, places, strict=True)}


def _places_apart(first: Form, second: Form) -> int:
    """In how many small parts they differ. A large one counts for several."""
    if first == second:
        return 0
    if (first.op, first.label, len(first.args)) == (second.op, second.label, len(second.args)):
        return sum(map(_places_apart, first.args, second.args))
    is_small = max(len(first.parts), len(second.parts)) < _LEAST_SIZE
    return 1 if is_small or first in second.args or second in first.args else 2

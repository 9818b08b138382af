"""What a paper has stated far from a link, which the link may repeat without a reference."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator

from ...syntax.loose.shapes import Form, letter
from .assertions import Assertion, PaperLink, usual_points
from .block_records import BlockRecord

# Of the statements about one name, how many are looked at; and how many are taken in all.
_MOST_RECENT, _MOST_TAKEN, _LEAST_SIZE = 60, 6, 5
# A class of functions is brought in only where the words appeal to it.
_APPEALS = {
    "smooth": r"smooth|descent lemma|lipschitz",
    "convex": r"convex|jensen",
    "concave": r"concav|jensen",
    "Lipschitz": r"lipschitz",
    "minimiser": r"minim|optimal",
}


class FarStatements:
    def __init__(self, records: Collection[BlockRecord]) -> None:
        self._about: dict[str, list[Assertion]] = defaultdict(list)
        stated = (a for record in records for a in record.assertions if _is_lasting(a, record))
        for assertion in sorted(stated, key=lambda a: a.position):
            for name in _fixed_names(assertion):
                self._about[name].append(assertion)

    def like(self, link: PaperLink, relation: Form, words: str) -> list[Assertion]:
        """Those from before its theorem with most of its names, and hardly any other."""
        own = link.block.enclosing
        start = min((block.start for block in own), default=link.position)
        ranks: dict[Assertion, tuple[int, int]] = {}
        for assertion in self._sharing(relation, start):
            names = _fixed_names(assertion)
            is_own = assertion.block in (link.block, *own) or assertion.block.original in own
            is_like = len(new := names - relation.names) <= (len(names) > 2)
            if is_like and not is_own and _is_appealed_to(assertion, words):
                ranks[assertion] = 3 * len(new) - len(names), -assertion.position
        return sorted(ranks, key=ranks.__getitem__)[:_MOST_TAKEN]

    def _sharing(self, relation: Form, before: int) -> Iterator[Assertion]:
        for name in sorted(relation.names):
            said = self._about.get(name, [])
            end = bisect(said, before - 1, key=lambda a: a.position)
            yield from said[max(0, end - _MOST_RECENT) : end]


def _is_lasting(assertion: Assertion, record: BlockRecord) -> bool:
    """What a proof says ends with it, and so does what a theorem or an example supposes."""
    kind, relation = assertion.block.kind, assertion.relation
    if assertion.words:
        return kind != "aside"
    # A value may be that of a special case, in which a false link holds too.
    is_value = relation.label == "=" and not all(side.names for side in relation.args)
    if len(relation.parts) < _LEAST_SIZE or is_value or kind in ("proof", "aside"):
        return False
    if kind == "assumption" or assertion.kind == "definition":
        return True
    if kind == "theorem":
        return assertion.kind == "row" and record.is_plainly_worded and not record.tied
    subject = relation.args[0]
    subject = subject.args[0] if subject.op in ("power", "mean") else subject
    is_rule = relation.label == "=" and subject.op == "name" and not subject.is_opaque
    return kind == "text" and is_rule and assertion.kind != "choice" and not assertion.is_special


def _fixed_names(assertion: Assertion) -> frozenset[str]:
    names = assertion.relation.names - assertion.citable.general - usual_points(assertion.relation)
    return frozenset(name for name in names if not letter(name).is_counter)


def _is_appealed_to(assertion: Assertion, words: str) -> bool:
    if assertion.block.kind == "assumption" and "assum" in words:
        return True
    cues = (cue for kind, cue in _APPEALS.items() if kind in assertion.words)
    is_free = not assertion.words and assertion.block.kind != "assumption"
    return is_free or any(re.search(cue, words) for cue in cues)

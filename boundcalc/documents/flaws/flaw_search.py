"""The flaw, if any, in the form of each link that a paper claims."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...syntax.loose.shapes import Form
from ..discourse.assertions import PaperLink
from ..discourse.block_records import BlockRecord
from ..discourse.paper_outline import Block
from ..items import Display, Inline, Item
from .ill_formed import (
    escaping_draw,
    escaping_index,
    idle_sum,
    shown,
    turned_sign,
    vector_among_numbers,
)
from .miscopied import miscopied
from .scaling import odd_power

_LETTER = re.compile(r"\\(?:begin|end|label|\w*ref)\{[^{}]*\}|\\(?:var)?([A-Za-z]+)|([A-Za-z])")
# A paper may bring these in without a word: constants, and the sizes of its problem.
_UNANNOUNCED = {*"cCdeinNT", "pi", "epsilon", "delta", "oo"}
_MOST_AROUND, _LONG_PAPER = 30, 300  # in links, and in symbols


class FlawSearch:
    def __init__(self, records: Mapping[Block, BlockRecord], items: Sequence[Item]) -> None:
        self._records = records
        formulas = (item.passage.text for item in items if isinstance(item, Inline | Display))
        found = (pair for text in formulas for pair in _LETTER.findall(text))
        self._letters = Counter(plain or command for command, plain in found)

    def in_block(self, record: BlockRecord) -> Iterator[tuple[PaperLink, str]]:
        for number, link in enumerate(record.links):
            relation = link.written.relation
            if relation and link.is_claimed and link.role in ("step", "statement"):
                near = record.links[max(0, number - _MOST_AROUND) : number + _MOST_AROUND]
                if flaw := next(self._flaws(link, relation, near), ""):
                    yield link, flaw

    def _flaws(self, link: PaperLink, relation: Form, near: Sequence[PaperLink]) -> Iterator[str]:
        chain = [link]
        while earlier := chain[0].neighbours[0]:
            chain.insert(0, earlier)
        while later := chain[-1].neighbours[1]:
            chain.append(later)
        first = (chain[0].written.relation or relation).args[0]
        yield from turned_sign(link, chain)
        yield from escaping_index(relation, first, self._records[link.block].fixed)
        yield from escaping_draw(relation, first)
        for side in relation.args[link is not chain[0] :]:
            yield from idle_sum(relation, side)
        yield from vector_among_numbers(relation)
        yield from self._strays(relation)
        yield from miscopied(link, near)
        if found := odd_power(relation, self._others(link, relation, near)):
            part, is_missing = found
            what = "a norm" if part.op == "norm" else shown(part.label)
            change = f"with a square on {what}" if is_missing else f"without the square on {what}"
            yield f"Its right side does not scale as the formulas around it do; it would {change}."

    def _others(self, link: PaperLink, relation: Form, near: Sequence[PaperLink]) -> list[Form]:
        """The relations around it that do not hold its right side."""
        left, right = relation.args
        said = [a.relation for a in link.earlier[-_MOST_AROUND:] if not a.rows]
        stated = self._records[theorem].relations if (theorem := link.block.statement) else []
        found = [*filter(None, (each.written.relation for each in near)), *said, *stated]
        if (after := link.neighbours[1]) and after.written.relation:
            found.append(relation.with_args([left, after.written.relation.args[1]]))
        return [other for other in dict.fromkeys(found) if right not in other.args]

    def _strays(self, relation: Form) -> Iterator[str]:
        """A letter that an equation brings in, and that a long paper has nowhere else."""
        letters = self._letters
        is_read = not any(part.is_opaque for part in relation.parts)
        if relation.label == "=" and is_read and letters.total() >= _LONG_PAPER:
            strays = [name for name in relation.names - _UNANNOUNCED if letters[name] == 1]
            if len(strays) == 1 and strays[0] in relation.args[1].names:
                yield f"The symbol {shown(strays[0])} stands nowhere else in the paper."

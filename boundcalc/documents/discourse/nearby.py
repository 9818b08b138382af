"""What a link's own proof and theorem have said, and what they cite."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..items import Item
from .assertions import Assertion, PaperLink, free_indices, speaks_of
from .block_records import BlockRecord
from .paper_outline import Block, PaperOutline, words_of

# How many statements a theorem takes from its proof, a link from a result, and from a notion.
_MOST_OF_PROOF, _MOST_OF_RESULT, _MOST_OF_NOTION = 30, 12, 6
_CONSTRAINTS = re.compile(r"\b(?:project(?:ed|ion)|constrain|feasible|convex (?:sub)?set|domain)")
_BORROWS = re.compile(
    r"(?i)\b(?:(?:under|with|in|assum\w+|suppose) the(?: same)? "
    r"(?:assumptions?|conditions?|hypothes[ie]s|setting|set-?up)(?: as)? (?:of|in)|(?:be|\$) as in)"
    r"[^.$⟦]{0,20}⟦ref:([^⟧]*)⟧(?![^.]*\b(?:except|but|instead|without)\b)"
)


class Nearby:
    def __init__(
        self, records: Mapping[Block, BlockRecord], outline: PaperOutline, items: Sequence[Item]
    ) -> None:
        self._records, self._outline = records, outline
        self._words = {
            block: " ".join(words_of(block, items).lower().replace("-", " ").split())
            for block in records
        }
        self._constrained = {b for b, words in self._words.items() if _CONSTRAINTS.search(words)}
        self._titled = [b for b in records if b.heading and b.kind in ("definition", "assumption")]
        self._lenders = {block: self._lenders_to(block, items) for block in records}
        self._named: dict[Block, list[Block]] = {}
        self._equations = {
            label: found for record in records.values() for label, found in record.labelled.items()
        }

    def speaks_of_constraints(self, blocks: Iterable[Block]) -> bool:
        return not self._constrained.isdisjoint(blocks)

    def _lenders_to(self, block: Block, items: Sequence[Item]) -> list[Block]:
        """The theorems whose hypotheses it takes over, as by "in the setting of Theorem 1"."""
        names = _BORROWS.findall(words_of(block, items)) if block.kind == "theorem" else ()
        others = (self._outline.labelled.get(name) for name in names)
        return [other for other in others if other and other.kind == "theorem"]

    def said_before(self, link: PaperLink) -> list[Assertion]:
        """The nearest first."""
        block = link.block
        found = self._for_statement(link) if block.kind == "theorem" else [*link.earlier[::-1]]
        hidden = {name for name in link.introduced if name[0] != "="}
        defined = {a.subject for a in self._records[block].assertions}
        for outer in block.enclosing[1:]:
            if outer.kind == "theorem":
                # A proof that opens with "let x be any point" means the x of its statement.
                borrowed = (a for other in self._lenders[outer] for a in self._hypotheses(other))
                inherited, rebound = [*borrowed, *self._hypotheses(outer)], hidden & defined
            else:
                live = self._records[outer].live
                inherited, rebound = [a for a in live if a.position < block.start], hidden
            kept = (a for a in reversed(inherited) if f"={a.subject}" not in link.introduced)
            found += (a for a in kept if not any(speaks_of(a, label) for label in rebound))
        return found

    def _for_statement(self, link: PaperLink) -> list[Assertion]:
        """The end of its proof, its hypotheses wherever they stand, and its earlier claims."""
        record = self._records[link.block]
        stated = {name for relation in record.relations for name in relation.names}
        proved = [
            a
            for proof in link.block.proofs[:1]
            for a in reversed(self._records[proof].live)
            if a.is_claim or (a.kind == "definition" and a.relation.args[0].label not in stated)
        ]
        given = (a for a in reversed((*link.earlier, *record.live)) if not a.is_claim)
        rows = (a for a in reversed(link.earlier) if a.kind == "row")
        borrowed = (a for other in self._lenders[link.block] for a in self._hypotheses(other)[::-1])
        return [*proved[:_MOST_OF_PROOF], *given, *borrowed, *rows]

    def _hypotheses(self, theorem: Block) -> list[Assertion]:
        """Of a theorem with several cases, a proof has only those that are common to all."""
        record = self._records[theorem]
        cases = [a for a in record.assertions if a.kind == "supposition" and a not in record.live]
        claims = [a for a in record.assertions if a.is_claim]
        places = [claim.position for claim in claims] or [0]
        has_several = any(min(places) <= case.position < max(places) for case in cases)
        has_several |= bool(re.search(r"if and only| iff |equivalent", self._words[theorem]))
        given = (a for a in record.assertions if not (a.is_claim or a in record.afterthoughts))
        concluded = {name for claim in claims for name in claim.relation.names}
        return [
            a if a.kind != "supposition" or a.is_comment else _generalised(a, concluded)
            for a in given
            if a in record.live or not has_several
        ]

    def _notions(self, block: Block) -> list[Block]:
        """The definitions and assumptions whose titles its words use."""
        if block not in self._named:
            affirmed, words = r"(?<!not )(?<!non )(?<!without )\b", self._words[block]
            earlier = (b for b in self._titled if b.start < block.start and b.heading in words)
            self._named[block] = [b for b in earlier if re.search(affirmed + b.heading, words)]
        return self._named[block]

    def cited(self, link: PaperLink) -> Iterator[Assertion]:
        """A theorem's statement has all that its proof cites."""
        enclosing = link.block.enclosing
        proofs = link.block.proofs[:1] if link.block.kind == "theorem" else []
        for named in (named for block in (*enclosing, *proofs) for named in self._notions(block)):
            said = self._records[named].assertions
            laws = [a for a in said if (a.kind != "remark" and a.rows) or a.words]
            yield from laws[-_MOST_OF_NOTION:]
        wider = [
            name for block in (*enclosing, *proofs) for name in self._records[block].references
        ]
        of_theorem = {
            n for b in enclosing if b.kind == "theorem" for n in self._records[b].references
        }
        for name in dict.fromkeys([*link.references, *wider]):
            is_near = name in link.references or bool(proofs)
            block = self._outline.labelled.get(name)
            if block is not None and not _is_among(block, enclosing):
                yield from self._of_result(block) if is_near or block.kind != "theorem" else ()
            if is_near or name in of_theorem:
                yield from (a for a in self._equations.get(name, ()) if _is_usable(a, link))

    def _of_result(self, block: Block) -> list[Assertion]:
        left_out = ("supposition", "choice") if block.kind == "theorem" else ("remark",)
        stated = [a for a in self._records[block].assertions if a.kind not in left_out]
        return stated[-_MOST_OF_RESULT:]


def _is_among(block: Block, blocks: Sequence[Block]) -> bool:
    return block in blocks or block.original in blocks


def _is_usable(equation: Assertion, link: PaperLink) -> bool:
    """A proof uses neither its own goal nor its later rows."""
    is_own = _is_among(equation.block, link.block.enclosing)
    is_ahead = equation.position >= link.position and (is_own or equation.block is link.block)
    return not (
        is_ahead or (is_own and equation.block.kind == "theorem" and equation.kind == "row")
    )


def _generalised(assertion: Assertion, concluded: set[str]) -> Assertion:
    """A hypothesis is about each index, unless the conclusion speaks of that one index too."""
    wider = assertion.citable.general | (free_indices(assertion.relation) - concluded)
    if wider != assertion.citable.general and concluded:
        assertion.citable = replace(assertion.citable, general=wider)
    return assertion

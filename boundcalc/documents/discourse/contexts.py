"""For each link of a paper, what holds at its place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ...checker.links.tasks import Citable, LinkTask
from ...syntax.loose.habits import all_pieces
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import Form
from ...syntax.sorts.survey import usage_of
from ...syntax.sorts.token_pieces import outline
from ...syntax.sorts.usage import Usage
from ...syntax.spelling import COUNTING
from ...terms.claims import Names
from ..displays import DisplayReader
from ..flaws.flaw_search import FlawSearch
from ..items import Display, Inline, Item
from ..notation import Directive
from ..prose import called
from .asserting import Asserter
from .assertions import Assertion, PaperLink
from .block_reading import BlockReader
from .block_records import BlockRecord
from .lexicons import Lexicons
from .link_premises import LinkPremises
from .meanings_over_time import Meanings
from .name_habits import USUAL_POINTS, Habits
from .nearby import Nearby
from .paper_outline import Block, outline_of_paper
from .running_text import RunningText
from .sentences import Stance, sentences_of


@dataclass(eq=False)
class LinkInPlace:
    link: PaperLink
    task: LinkTask | None  # None if there is nothing to check
    sources: tuple[Assertion, ...] = ()  # of the task's premises
    flaw: str = ""  # what is wrong with its form, if anything


class Discourse:
    def __init__(
        self,
        items: Sequence[Item],
        usages: Sequence[Usage],
        readers: Sequence[list[DisplayReader]],
        declared: Names,
    ) -> None:
        """`readers` has for each item that of what the prose makes of it, and then its own."""
        self._items, self.outline = items, outline_of_paper(items)
        self._records = records = {block: BlockRecord(block) for block in self.outline.blocks}
        self._habits: dict[Block, Habits] = {}
        keys: dict[str, str] = {}
        for block, record in records.items():
            whole = usages[next(iter(block.positions), block.start)] if usages else Usage()
            self._habits[block] = Habits(self._usage_near(block), whole, declared)
            reader = ReachReader(self._habits[block], keys=keys)
            sentences = sentences_of(items, block.positions, is_proof=block.kind == "proof")
            BlockReader(record, reader, readers).read(list(sentences))
        meanings = Meanings(records.values(), items, readers)
        nearby = Nearby(records, self.outline, items)
        text = RunningText(records.values(), self.outline, meanings)
        self._premises = LinkPremises(records, nearby, text, meanings, list(self._comments()))
        self._lexicons = Lexicons(records, self._habits, keys, declared)

    def _usage_near(self, block: Block) -> Usage:
        parts = [[self._items[n] for n in each.positions] for each in block.with_kin]
        formulas = (item for part in parts for item in part if isinstance(item, Inline | Display))
        return Usage(Usage.of_all(map(_usage, formulas)).clues.union(*map(called, parts)))

    def _comments(self) -> Iterator[Assertion]:
        """What each `given` and `let` states, which holds from its place on."""
        for block in self.outline.blocks:
            for position in block.positions:
                item = self._items[position]
                if isinstance(item, Directive) and item.keyword in ("given", "let"):
                    # A `given` is read at the one value of each letter that it leaves free.
                    fixed = {*COUNTING, *USUAL_POINTS} if item.keyword == "given" else set()
                    record = BlockRecord(block, fixed=fixed)
                    asserter = Asserter(record, ReachReader(self._habits[block]))
                    made = asserter.inline(item.body, position, Stance.CASE, "some")
                    yield from (replace(each, is_comment=True) for each in made)

    def links(self) -> Iterator[LinkInPlace]:
        search = FlawSearch(self._records, self._items)
        flaws = dict(pair for record in self._records.values() for pair in search.in_block(record))
        for link in (link for record in self._records.values() for link in record.links):
            if (relation := link.written.relation) and link.role in ("step", "statement"):
                yield replace(self._in_place(link, relation), flaw=flaws.get(link, ""))
            else:
                yield LinkInPlace(link, None)

    def _in_place(self, link: PaperLink, relation: Form) -> LinkInPlace:
        premises = self._premises.of(link, relation)
        place = link.block, link.position, link.file, link.line
        starts = dict(self._lexicons.at_the_start(relation, link.block))
        for start in (Citable(each, is_built_in=True) for each in starts):
            made = Assertion(start, "supposition", *place, "the start is taken not to be random")
            premises[made] = start
        before, after = (n.written.relation if n else None for n in link.neighbours)
        stated = (form for p in premises.values() for form in (p.relation, *p.conditions))
        forms = filter(None, (relation, before, after, *stated))
        lexicon = self._lexicons.around(forms, link.block)
        lexicon = lexicon._replace(steady=lexicon.steady.union(starts.values()))
        task = LinkTask(relation, (*premises.values(),), lexicon)
        if link.is_claimed and not link.written.clauses.is_partial:
            task = replace(self._with_sides(task, link, premises), neighbours=(before, after))
        return LinkInPlace(link, task, tuple(premises))

    def _with_sides(self, task: LinkTask, link: PaperLink, said: Iterable[Assertion]) -> LinkTask:
        """With what the search for a slip needs."""
        earlier = dict.fromkeys(a.rows[-1] for a in said if a.rows and a.kind == "row")
        others = (row for row in earlier if row is not link.neighbours[0])
        rows = tuple(row.written.sides[1] for row in islice(others, 2))
        rows += tuple(n.written.sides[end] for end, n in enumerate(link.neighbours) if n)
        sides, habits = link.written.sides, self._habits[link.block]
        pieces = (piece for side in (*sides, *rows) for piece in all_pieces(outline(side.tokens)))
        own = {piece.key: habits.get(piece.key) for piece in pieces if piece.kind == "NAME"}
        strays = self._lexicons.strays(link.block) & task.relation.names
        return replace(task, sides=sides, rows=rows, habits=own, strays=strays)


def _usage(formula: Inline | Display) -> Usage:
    try:
        return usage_of(formula.passage.text, True)
    except Exception:
        return Usage()  # No one formula may end the run.

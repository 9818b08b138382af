"""The links of one display: the role of each, and what each adds to what is known."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...checker.links.source_text import link_source, source_of
from ...syntax.loose.shapes import Form, compared_forms
from ..displays import DisplayReader
from .asserting import HAS_SIGN, Asserter
from .assertions import Assertion, AssertionKind, LinkRole, PaperLink
from .sentences import CONSEQUENCE, ENDS_CASE, Spoken, Stance, stance_after
from .written_links import Clauses, WrittenForm, brace_notes

_INNER = re.compile(r"\$([^$]+)\$")
_WORDS_START = re.compile(r"\\(?:intertext|tag|text|mbox)\*?\s*\{|\.\s")
_BETWEEN_ROWS = re.compile(r"intertext\s*\{([^$]{0,60})")
_REFERENCE = re.compile(r"\\(?:eq|auto|[cC])?ref\s*\{([^{}]*)\}")
_SAID_BY_COMMENT = {"assume": Stance.SUPPOSES, "step": Stance.ASSERTS}
_MOST_EARLIER, _MOST_LABELLED = 80, 12


class DisplayLinks:
    def __init__(self, asserter: Asserter, spoken: Spoken, reader: DisplayReader) -> None:
        self._asserter, self._record, self._spoken = asserter, asserter.record, spoken
        self._reader, self._display, self._text = reader, reader.display, spoken.text
        self._notes = deque(brace_notes(self._text))
        self._remarks = deque(m for m in _INNER.finditer(self._text) if HAS_SIGN.search(m[1]))
        between = _BETWEEN_ROWS.finditer(self._text)
        self._new_cases = deque(m for m in between if ENDS_CASE.search(m[1].lower()))
        self._made: list[Assertion] = []

    def read(
        self, written: Sequence[WrittenForm], cited: Sequence[str], *, has_lead: bool
    ) -> list[PaperLink]:
        """`cited` are the labels that the words before it name, the nearest first."""
        named = (*_REFERENCE.findall(self._text), *cited)
        references = [name.strip() for names in named for name in names.split(",")]
        links: list[PaperLink] = []
        chain: list[PaperLink] = []
        # A link does not follow from the rows of its own chain.
        pending: list[Assertion] = []
        for number, form in enumerate(written):
            if form.opening or (chain and chain[-1].written.chain != form.chain):
                self._record.live += pending
                chain, pending = [], []
            end = written[number + 1].offset if written[number + 1 :] else len(self._text)
            self._take_asides(form.offset, end)
            stance = self._stance(form, written)
            link = self._link(form, stance, opens=not chain)
            link.references, link.has_lead = list(references), has_lead
            if chain:
                link.neighbours[0], chain[-1].neighbours[1] = chain[-1], link
            chain.append(link)
            links.append(link)
            pending += self._take_link(chain, stance)
        self._record.live += pending
        while self._notes:
            self._take_note()
        explaining = [a for a in self._made if a.subject and a.rows[0].written.explains]
        for link in links:
            link.reasons += (a for a in explaining if a.rows[0] is not link)
        for _, command, label in self._reader.lexed.labels:
            is_label = command == r"\label"
            self._record.labelled[label] = self._made[-_MOST_LABELLED:] if is_label else []
        return links

    def _take_asides(self, start: int, end: int) -> None:
        """The formulas in words and under braces, up to the link whose sign is at `start`."""
        text, remarks, notes = self._text, self._remarks, self._notes
        while self._new_cases and self._new_cases[0].start() < start:
            self._record.end_sentence(opens_case=True)
            self._record.end_case(self._new_cases.popleft()[1].lower())
        while remarks and (at := remarks[0].start()) < end and "intertext" not in text[start:at]:
            lead = _INNER.sub("$", _WORDS_START.split(text[max(0, at - 200) : at])[-1]).lower()
            passage = self._display.passage.part(*remarks.popleft().span(1))
            stance = stance_after(lead, is_display=False)
            self._asserter.inline(passage, self._spoken.position, stance, lead)
        while notes and notes[0][0] < end and (notes[0][0] < start or ":=" in notes[0][1]):
            self._take_note()

    def _take_note(self) -> None:
        at, note = self._notes.popleft()
        passage = replace(self._display.passage.part(at), text=note)
        self._asserter.inline(passage, self._spoken.position, Stance.ASSERTS)

    def _stance(self, form: WrittenForm, written: Sequence[WrittenForm]) -> Stance | None:
        """A long chain is a derivation, even after "we show that"."""
        stance = _SAID_BY_COMMENT.get(self._display.mode, self._spoken.stance)
        is_long = stance is Stance.MENTIONS and sum(w.chain == form.chain for w in written) > 2
        if "contradict" in self._spoken.lead[-20:]:
            return stance
        is_long &= self._record.block.kind != "theorem"
        return Stance.ASSERTS if form.follows or is_long else stance

    def _link(self, form: WrittenForm, stance: Stance | None, *, opens: bool) -> PaperLink:
        record, display, spoken = self._record, self._display, self._spoken
        return PaperLink(
            form,
            display,
            spoken.position,
            record.block,
            "step" if display.mode == "step" else self._role(form, stance, opens=opens),
            display.passage.line_at(form.offset),
            earlier=tuple(record.live[-_MOST_EARLIER:]),
            introduced=frozenset(record.introduced),
            is_claimed=stance is not Stance.MENTIONS and not form.is_beside,
            is_inferred=record.block.kind == "proof" or bool(CONSEQUENCE.search(spoken.lead)),
        )

    def _role(self, form: WrittenForm, stance: Stance | None, *, opens: bool) -> LinkRole:
        block, asserter = self._record.block, self._asserter
        is_let = stance is Stance.SUPPOSES and asserter.says_let
        sets = stance in (Stance.DEFINES, Stance.CHOOSES) or asserter.sentence.in_algorithm
        if form.defines or (opens and _gives_a_name(form) and (sets or is_let)):
            return "definition"
        if block.kind == "definition":
            return "definition" if opens else "step"
        is_supposed = stance in (Stance.SUPPOSES, Stance.CASE) and (opens or form.sign != "=")
        if block.kind == "assumption" or is_supposed:
            return "assumption"
        if block.kind == "theorem":
            return "cited" if block.is_quoted and not block.proofs else "statement"
        return "step"

    def _take_link(self, chain: list[PaperLink], stance: Stance | None) -> list[Assertion]:
        """Take up the last link of a chain. The rows that come of it are not yet in force."""
        made = list(self._assertions(chain, stance))
        self._made += made
        for each in made:
            if each.kind == "row":
                self._record.assertions.append(each)
            else:
                self._asserter.take(each, stance)
        return [each for each in made if each.kind == "row"]

    def _assertions(self, chain: list[PaperLink], stance: Stance | None) -> Iterator[Assertion]:
        link, form, block = chain[-1], chain[-1].written, self._record.block
        is_goal = stance is Stance.MENTIONS and link.role == "step" and block.kind == "proof"
        is_unclaimed = is_goal or form.is_beside or form.is_logical
        if (relation := form.relation) is None or form.clauses.is_partial or is_unclaimed:
            return
        kind: AssertionKind = "supposition" if link.role == "assumption" else "row"
        is_notion = block.kind == "definition" and not (form.defines or _gives_a_name(form))
        if is_notion:
            kind = "row"
        elif link.role == "definition":
            kind = "choice" if stance is Stance.CHOOSES else "definition"
        left, right = relation.args
        is_rightward = kind == "definition" and left.op != "name" == right.op
        own = compared_forms(right, "=", left) if is_rightward else relation
        made = self._made_of([link], own, kind, form.clauses, form.source)
        if self._display.mode == "assume":
            # The comment reads a free index at that one value.
            general = made.citable.general & form.clauses.general
            made.citable = replace(made.citable, general=general)
            made.is_comment = made.is_standing = True
        yield made
        yield from self._end_to_end(chain, right)

    def _end_to_end(self, chain: list[PaperLink], last: Form) -> Iterator[Assertion]:
        forms = [link.written for link in chain]
        signs, first = {form.sign for form in forms} - {"="}, forms[0].relation
        is_whole = all(form.relation and not form.clauses.is_partial for form in forms)
        if forms[1:] and is_whole and first and (signs <= {"<", "<="} or signs <= {">", ">="}):
            sign = min(signs, key=len, default="=")
            conditions = [c for form in forms for c in form.clauses.conditions]
            clauses = replace(forms[-1].clauses, conditions=conditions)
            source = link_source(source_of(forms[0].sides[0]), sign, source_of(forms[-1].sides[1]))
            joined = compared_forms(first.args[0], sign, last)
            yield self._made_of(chain, joined, "row", clauses, source)

    def _made_of(
        self, rows: list[PaperLink], relation: Form, kind: AssertionKind, own: Clauses, source: str
    ) -> Assertion:
        passage, spoken = self._display.passage, self._spoken
        made = self._asserter.assertion(
            relation, kind, passage, spoken.position, own, lead=spoken.lead
        )
        return replace(made, rows=tuple(rows), written=source, line=rows[-1].line)


def _gives_a_name(form: WrittenForm) -> bool:
    return form.relation is not None and form.sign == "=" and form.relation.args[0].op == "name"

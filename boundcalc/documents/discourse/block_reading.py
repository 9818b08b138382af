"""Go through the sentences of one block, and record what each formula adds to what is known."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ...checker.links.tasks import Typed
from ...syntax.loose.habits import all_pieces
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import Captured
from ...syntax.sorts.token_pieces import outline_of
from ..defined_names import defined_letters
from ..displays import DisplayReader
from ..items import Display
from .asserting import HAS_SIGN, Asserter
from .assertions import Assertion, PaperLink, stem_of
from .block_records import BlockRecord
from .display_links import DisplayLinks
from .sentences import CONSEQUENCE, ENDS_CASE, EXISTS, MAY_TURN, ON_EVENT, Sentence, Spoken, Stance
from .stock_phrases import ANY_VALUE, Phrase, optimum_in, optimum_named, phrases_at, subjects_of
from .written_links import FormulaForms

_MOVES_ON = re.compile(r"\b(?:induct\w+|suppose|assume|now|next)\b")
_GIVES_REASON = re.compile(
    r"^[ ,]*(?:where|since|because|as|due to|using|by|here|with|for|if|when\w*|provided|in which"
    r"|in the|the \w+(?: \w+)? (?:in)?equalit\w+|the \w+ (?:step|line))\b"
)
_NAMES_STEP = re.compile(
    r"\b(?:first|second|third|last|final) (?:step|line|(?:in)?equalit\w+|equation)\b"
)
_INTRODUCES = re.compile(
    r"\b(?:let|fix|for (?:any|all|every|each)|given(?: any)?|exists?)"
    r"(?: (?:an?|any|some|two|arbitrary|fixed|positive|real|constants?|numbers?|integers?|vectors?"
    r"|functions?))*(?: \$(?:,| and|, and))* $"
)
_RECALLS = re.compile(
    r" ?(?:be |is )?(?:as|(?:defined|given|chosen) (?:as )?(?:in|above|by)|the)\b"
)
_UNREAD_CONDITION = re.compile(r"\\(?:su[bp]set|perp|sim|prec|succ|c[au]p(?![a-z]))")
_MOST_WORDS = 400
_IN_A_CASE = re.compile(r",? ?(?:if|when(?:ever)?|otherwise|(?:in|for) the [\w -]{0,25}case)\b")


class BlockReader:
    def __init__(
        self, record: BlockRecord, reader: ReachReader, readers: Sequence[list[DisplayReader]]
    ) -> None:
        self._record, self._reader, self._readers = record, reader, readers
        self._asserter = Asserter(record, reader)
        # Of the last display: its links, its last side, and whether it ended a sentence.
        self._last: list[PaperLink] = []
        self._carried: Typed | None = None
        self._awaits_reasons = False
        # Since then: the labels that were named, and whether there were any words.
        self._cited: list[str] = []
        self._has_words = False
        self._words_before = ""

    def read(self, sentences: Sequence[Sentence]) -> None:
        record, kind, on_event = self._record, self._record.block.kind, False
        is_inductive = any("induct" in sentence.words for sentence in sentences)
        for sentence in sentences:
            if ENDS_CASE.search(sentence.words) and kind != "theorem":
                record.end_case(sentence.words)
            if sentence.opens_part and kind == "proof":
                record.open_part()
            if kind == "proof" and not is_inductive and MAY_TURN.search(sentence.words):
                record.doubt_restrictions()
            if _MOVES_ON.search(sentence.words) and kind != "theorem":
                record.end_base_case()
            on_event = bool(ON_EVENT.search(sentence.words)) or (on_event and kind != "text")
            self._asserter = Asserter(record, self._reader, sentence, on_event, is_inductive)
            self._sentence(sentence)
            record.is_plainly_worded &= sentence.is_plain
            self._words_before = sentence.words if sentence.words.strip() else self._words_before
            record.end_sentence(opens_case=bool(re.search(r"\bcase\b", sentence.words[:12])))

    def _sentence(self, sentence: Sentence) -> None:
        self._record.references += sentence.references
        self._cited += sentence.references
        if self._awaits_reasons and _GIVES_REASON.match(sentence.words):
            for link in self._last:
                link.references[:0] = sentence.references
                link.words += sentence.words[:_MOST_WORDS]
        start = 0
        for spoken in sentence.formulas:
            self._has_words |= any(map(str.isalpha, sentence.words[start : spoken.offset]))
            start, is_display = spoken.offset, isinstance(spoken.item, Display)
            known = self._record.live[:] if not is_display and self._explains(spoken) else []
            with suppress(RecursionError, Captured):
                (self._display if is_display else self._inline)(spoken)
            self._end_meanings(spoken)
            if label := optimum_named(spoken, self._reader):
                self._record.optima.append((spoken.position, label))
            self._phrases(spoken, optimum_in(spoken, self._reader))
            if known:
                self._withdraw({*known}.difference(self._record.live))
            self._has_words &= not is_display
        self._has_words |= any(map(str.isalpha, sentence.words[start:]))
        self._awaits_reasons = any(
            isinstance(last.item, Display) and len(last.trail) < 3
            for last in sentence.formulas[-1:]
        )

    def _display(self, spoken: Spoken) -> None:
        reader = self._readers[spoken.position][-1]
        self._last, self._awaits_reasons = [], False
        if reader.is_read:
            written = FormulaForms(reader, self._reader).links(self._carried)
            cited, self._cited = self._cited[::-1], []
            has_lead = self._record.block.kind != "text" or self._has_words
            display = DisplayLinks(self._asserter, spoken, reader)
            self._last = display.read(written, cited, has_lead=has_lead)
            for link in self._last:
                around = (self._words_before[-_MOST_WORDS:], spoken.trail[:_MOST_WORDS])
                link.words = " ".join((spoken.lead, *around, spoken.text.lower()))
            self._record.links += self._last
            self._carried = written[-1].sides[1] if written else None

    def _inline(self, spoken: Spoken) -> None:
        if _INTRODUCES.search(spoken.lead) and not _RECALLS.match(spoken.trail):
            self._introduce(spoken)
        self._phrases(spoken, phrases_at(spoken, self._reader))
        if _UNREAD_CONDITION.search(spoken.text):
            pieces = all_pieces(outline_of(spoken.text, True))
            self._record.tied |= {piece.value for piece in pieces if piece.kind == "NAME"}
        if not HAS_SIGN.search(spoken.text):
            return
        is_special = bool(_IN_A_CASE.match(spoken.trail)) and spoken.stance is not Stance.MENTIONS
        stance = Stance.CASE if is_special else spoken.stance
        if spoken.is_heading and self._record.block.kind == "proof" and stance != Stance.MENTIONS:
            stance = Stance.SUPPOSES
        made = self._asserter.inline(
            spoken.item.passage, spoken.position, stance, spoken.lead, spoken.trail
        )
        for each in made:
            each.is_special = is_special and each.relation.label == "="
        for link in self._last if self._explains(spoken) else ():
            link.reasons += made

    def _explains(self, spoken: Spoken) -> bool:
        """Whether an inline formula is part of the reason for the last display."""
        after = self._since_display(spoken)
        is_reason = _NAMES_STEP.search(after[:60]) or not CONSEQUENCE.search(after)
        return bool(_GIVES_REASON.match(after) and is_reason)

    def _withdraw(self, ended: set[Assertion]) -> None:
        """What "where ..." ends did not hold in the display before those words either."""
        for link in self._last if ended else ():
            link.earlier = tuple(a for a in link.earlier if a not in ended)
            link.introduced |= self._record.introduced

    def _since_display(self, spoken: Spoken) -> str:
        """The words after the last display, if that ends the sentence before or stands in this."""
        shown = (f.offset for f in spoken.sentence.formulas if isinstance(f.item, Display))
        if before := [offset for offset in shown if offset < spoken.offset]:
            return spoken.lead[before[-1] + 1 :]
        return spoken.lead if self._awaits_reasons else ""

    def _introduce(self, spoken: Spoken) -> None:
        for name in (name for name in subjects_of(spoken, self._reader) if name.is_letter):
            if EXISTS.search(spoken.lead[-30:]) or EXISTS.search(spoken.trail[:25]):
                self._record.fixed.add(name.label)
            if not name.is_counter:
                # "Let a ≤ b and let b > 0" speaks of one b.
                self._record.forget(name.label, spoken.sentence.formulas[0].position)

    def _phrases(self, spoken: Spoken, phrases: Iterable[Phrase]) -> None:
        for words, relation, kind in phrases:
            made = self._asserter.assertion(
                relation, "supposition", spoken.item.passage, spoken.position, words=words
            )
            if kind == "custom":
                self._record.customs.append(made)
            elif kind == "bound":
                self._asserter.take(made, spoken.stance)
            else:
                general = made.citable.general | (ANY_VALUE & relation.names)
                made.citable = replace(made.citable, general=general, conditions=())
                made.is_optimum = kind == "optimum"
                self._record.suppose(made, spoken.stance, None)

    def _end_meanings(self, spoken: Spoken) -> None:
        """A definition that is not taken up still ends the one before it."""
        record, position = self._record, spoken.position
        own = (a for a in record.assertions[-40:] if a.position == position and a.subject)
        taken = [a.relation.args[0].label for a in own]
        for name in sorted(defined_letters(self._readers[position])):
            if any(stem_of(label) == stem_of(name) for label in taken):
                continue
            older = (a for a in record.live if a.subject and a.position != position)
            for label in {a.relation.args[0].label for a in older}:
                if label == name or (
                    isinstance(spoken.item, Display) and stem_of(label) == stem_of(name)
                ):
                    record.forget(label.partition("(")[0], position)
            record.introduced.add(f"={name}")
            record.unread.append((position, name))

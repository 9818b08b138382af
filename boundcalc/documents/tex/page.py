"""What has been typeset so far, as a paper's items, and the comments that wait for a display."""

from dataclasses import replace
from typing import Literal

from ..items import Boundary, Display, Inline, Item, Prose
from ..notation import Statement, statement
from ..source import Passage
from .groups import Formula, Group
from .tokens import DIRECTIVE_START, Place, Token, written

_MODES = ("assume", "skip")


def said_in(comment: Token) -> Statement:
    start = DIRECTIVE_START.match(comment.text)
    assert start
    whole = Passage(comment.text, comment.place.file, comment.place.line)
    return statement(whole.part(start.end()), _MODES)


def marks_a_display(comment: Token) -> bool:
    start = DIRECTIVE_START.match(comment.text)
    return bool(start and comment.text[start.end() :].lstrip().startswith(_MODES))


class Page:
    def __init__(self) -> None:
        self.items: list[Item] = []
        # Statements wait for the next display, so that they may use macros defined below them.
        self.waiting: list[Statement] = []
        self.words: list[str] = []
        self._mode: Statement | None = None
        self._last_unknown: tuple[str, int] | None = None

    def heed(self, said: Statement) -> None:
        if said.keyword not in _MODES:
            self.waiting.append(said)
        elif said.keyword == "assume" and said.body.text.partition("%")[0].strip():
            raise said.body.error("assume stands alone, before a display; or write given ...")
        elif self._mode:
            raise said.body.error(f"the next display is already marked {self._mode.keyword}")
        else:
            self._mode = said

    def skips(self) -> bool:
        """Use up a `skip` comment, if one is waiting."""
        return bool(self._mode and self._mode.keyword == "skip" and self._take_mode())

    def _take_mode(self) -> str:
        mode, self._mode = self._mode, None
        return mode.keyword if mode else ""

    def add_formula(self, group: Group, formula: Formula) -> None:
        self._add_prose()
        passage = Passage(written(formula.tokens, formula.start), *formula.start[:2])
        if group.kind == "inline":
            self.items.append(Inline(passage))
            return
        if group.name[0].isalpha():
            text = rf"\begin{{{group.name}}}{passage.text}\end{{{group.name}}}"
            passage = replace(passage, text=text)
        self.items.append(Display(passage, self._take_mode(), formula.fault))

    def add_unknown(self, place: Place, reason: str) -> None:
        """An entry, one for a line, where a display may stand that cannot be seen."""
        if self._last_unknown != place[:2]:
            self._last_unknown = place.file, place.line
            self.items.append(Display(Passage("", *place[:2]), self._take_mode(), reason))

    def add_doubtful_hypothesis(self, place: Place, reason: str) -> None:
        self.items.append(Display(Passage("", *place[:2]), "assume", reason))

    def add_boundary(self, kind: Literal["section", "begin", "end"], name: str, at: Place) -> None:
        self._add_prose()
        self.items.append(Boundary(kind, name, at.file, at.line))

    def _add_prose(self) -> None:
        if words := "".join(self.words):
            self.items.append(Prose(words))
        self.words.clear()

    def finished(self) -> list[Item]:
        self._add_prose()
        if self._mode:
            raise self._mode.body.error(f"no display follows this {self._mode.keyword}")
        return self.items

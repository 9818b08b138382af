"""The tokens of any LaTeX, with an `OTHER` for each command or character that is not read."""

from lark import Token

from ...core.errors import LimitError, ParseError
from ..grammar import token
from . import commands
from .lexer import Lexer

# Each fault may have cost a search to the end of the text.
_MOST_FAULTS = 200


class TolerantLexer(Lexer):
    faults = 0

    def _single(self) -> list[Token]:
        piece = self.peek()
        start, depth, outer = self.position, self.depth, (self.in_subscript, self.environment)
        try:
            return super()._single()
        except ParseError:
            self.faults += 1
            if self.faults > _MOST_FAULTS:
                raise LimitError(f"more than {_MOST_FAULTS} things cannot be read") from None
            self.depth, (self.in_subscript, self.environment) = depth, outer
            # What was passed is not tried again, which would take for ever in nested groups.
            self.position = max(self.position, start + len(piece))
            return self._token("OTHER", piece, start)

    def _letters(self, word: str, start: int) -> list[Token]:
        self.position += len(word)
        return [token("NAME", c, start + i, start + i + 1) for i, c in enumerate(word)]

    def _unknown(self, command: str, start: int) -> list[Token]:
        return self._token("OTHER", command, start)

    def _environment(self, start: int) -> list[Token]:
        before = self.position
        name = self.raw_argument()
        if name.rstrip("*") in commands.ROW_ENVIRONMENTS or "cases" in name:
            self.position = before
            return super()._environment(start)
        return self._token("OTHER", rf"\begin{{{name}}}", start)

    def whole(self) -> list[Token]:
        tokens = self._sequence()
        while piece := self.take():
            if piece == r"\end":
                self.raw_argument()
            tokens += self._sequence()
        return tokens

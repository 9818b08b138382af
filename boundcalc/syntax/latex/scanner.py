"""TeX's own level of reading: commands, braces, arguments and comments."""

import re

from ...core.errors import ParseError

_SPACE = re.compile(r"(?:[\s\ufeff\u200b]+|%[^\n]*)*")
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_BRACE = re.compile(r"\\.|%[^\n]*|[{}\]]", re.DOTALL)


class Scanner:
    """A position in TeX source."""

    def __init__(self, text: str, position: int = 0) -> None:
        self.text, self.position = text, position

    def peek(self) -> str:
        """The next command or character after any space, or "" at the end."""
        self.match(_SPACE)
        piece = _PIECE.match(self.text, self.position)
        return piece[0] if piece else ""

    def take(self) -> str:
        piece = self.peek()
        self.position += len(piece)
        return piece

    def accept(self, piece: str) -> bool:
        return self.peek() == piece and bool(self.take())

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Pass over the pattern, if it stands right here."""
        found = pattern.match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def raw_argument(self) -> str:
        """The source of a command's next argument, without its braces."""
        piece = self.take()
        if piece in ("", "}"):
            raise self.error("an argument is missing", self.position - len(piece))
        return self._until("}") if piece == "{" else piece

    def raw_option(self) -> str | None:
        """The source of an argument in square brackets, if one follows."""
        return self._until("]") if self.accept("[") else None

    def _until(self, closer: str) -> str:
        start, depth = self.position, 0
        for brace in _BRACE.finditer(self.text, start):
            if depth == 0 and brace[0] == closer:
                self.position = brace.end()
                return self.text[start : brace.start()]
            depth += (brace[0] == "{") - (brace[0] == "}")
        raise self.error("this bracket is never closed", start - 1)

    def error(self, reason: str, position: int) -> ParseError:
        return ParseError(reason, self.text, position)

"""Characters to tokens, and tokens back to text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ..source import Passage

# TeX's category codes. An active character becomes a COMMAND, like a control sequence.
COMMAND, OPEN, CLOSE, DOLLAR, TAB, LINE_END, HASH, RAISE, LOWER, IGNORED = range(10)
SPACE, LETTER, OTHER, ACTIVE, COMMENT = range(10, 15)
# An argument's place in a macro, a `% boundcalc:` comment, a command after `\noexpand`, and the
# end of what is being read.
SLOT, DIRECTIVE, UNEXPANDED, END = range(16, 20)

DIRECTIVE_START = re.compile(r"%+[^\S\n]*boundcalc[^\S\n]*:", re.IGNORECASE)
_HEXADECIMAL = re.compile(r"\^\^([0-9a-f]{2}|[!-~])")


class TexPlace(NamedTuple):
    file: str
    line: int
    order: int = 0  # grows with each line that is read, in whatever file


class Token(NamedTuple):
    kind: int
    text: str  # of a control sequence, with its backslash
    place: TexPlace


# A token without its place.
Sign = tuple[int, str]


class Categories:
    """What each character is to the lexer."""

    def __init__(self, codes: Mapping[str, int]) -> None:
        self.codes = codes

    def changed(self, characters: str, code: int) -> "Categories":
        return Categories({**self.codes, **dict.fromkeys(characters, code)})

    def _class(self, *codes: int) -> str:
        return re.escape("".join(c for c, code in self.codes.items() if code in codes))

    @cached_property
    def word(self) -> re.Pattern[str]:
        return re.compile(f"[{self._class(LETTER)}]+|.?", re.DOTALL)

    @cached_property
    def prose(self) -> re.Pattern[str]:
        special = self._class(COMMAND, OPEN, CLOSE, DOLLAR, TAB, RAISE, ACTIVE, COMMENT)
        return re.compile(f"[^\n{special}]*")


USUAL = Categories(
    dict.fromkeys("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", LETTER)
    | dict.fromkeys(" \t\f\u00a0", SPACE)
    | dict(zip("\\{}$&\n#^_\ufeff", range(10), strict=True))
    | {"~": ACTIVE, "%": COMMENT}
)


class Tokeniser:
    """One file. Tokens are made on demand, since a command may change how the rest is read."""

    def __init__(self, source: Passage, orders: Iterator[int]) -> None:
        self._lines = enumerate(source.text.split("\n"), source.line)
        self._orders = orders
        self.place = TexPlace(source.file, source.line)
        self._text, self._position = "", 0
        self._starts_line = self._drops_spaces = True

    def stop_after_line(self) -> None:
        self._lines = enumerate(())

    def _next_line(self) -> bool:
        if (following := next(self._lines, None)) is None:
            self._text, self._position = "", 0
            return False
        self.place = TexPlace(self.place.file, following[0], next(self._orders))
        self._text, self._position = following[1].rstrip(" ") + "\n", 0
        self._starts_line = self._drops_spaces = True
        return True

    def token(self, categories: Categories) -> Token:
        while self._position < len(self._text) or self._next_line():
            character = self._text[self._position]
            if character == "^" and (coded := _HEXADECIMAL.match(self._text, self._position)):
                code = int(coded[1], 16) if len(coded[1]) == 2 else ord(coded[1]) ^ 64
                character, self._position = chr(code), coded.end() - 1
            self._position += 1
            kind = categories.codes.get(character, OTHER)
            if kind == COMMAND:
                return self._command(categories)
            if kind == COMMENT:
                comment, self._position = self._text[self._position - 1 : -1], len(self._text)
                if DIRECTIVE_START.match(comment):
                    return Token(DIRECTIVE, comment, self.place)
            elif kind == LINE_END and self._starts_line:
                return Token(COMMAND, r"\par", self.place)
            elif kind in (SPACE, LINE_END):
                if not self._drops_spaces:
                    self._drops_spaces = True
                    return Token(SPACE, " ", self.place)
            elif kind != IGNORED:
                self._starts_line = self._drops_spaces = False
                return Token(COMMAND if kind == ACTIVE else kind, character, self.place)
        return Token(END, "", self.place)

    def _command(self, categories: Categories) -> Token:
        name = self.raw(categories.word) or ""
        kind = categories.codes.get(name[:1], OTHER)
        self._drops_spaces = kind in (LETTER, SPACE)
        return Token(COMMAND, "\\" + (" " if kind in (SPACE, LINE_END) else name), self.place)

    def raw(self, pattern: re.Pattern[str]) -> str | None:
        """Pass over the pattern, if it stands right here on this line."""
        if not (found := pattern.match(self._text, self._position)):
            return None
        self._position = found.end()
        if found[0].strip():
            self._starts_line = self._drops_spaces = False
        return found[0]

    def pass_to(self, pattern: re.Pattern[str]) -> bool:
        """Go to the pattern's next occurrence, whatever stands before it."""
        while not (found := pattern.search(self._text, self._position)):
            if not self._next_line():
                return False
        self._position = found.start()
        return True


def characters(text: str, place: TexPlace) -> list[Token]:
    """Text as `\\string` gives it."""
    return [Token(SPACE if c == " " else OTHER, c, place) for c in text]


def braced(tokens: list[Token], place: TexPlace) -> list[Token]:
    return [Token(OPEN, "{", place), *tokens, Token(CLOSE, "}", place)]


def spelling(tokens: Iterable[Token]) -> str:
    """A name that tokens spell, such as a file's or an environment's."""
    return "".join(token.text for token in tokens if token.kind != DIRECTIVE)


def written(tokens: Iterable[Token], start: TexPlace) -> str:
    """Text that begins at `start`, in which each token is still on its own line."""
    pieces: list[str] = []
    line, after_word = start.line, False
    for kind, text, place in tokens:
        if place.line > line and place.file == start.file:
            pieces.append("\n" * (place.line - line))
            line = place.line
        elif after_word and (text[0].isalnum() or text in "+-"):
            pieces.append(" ")
        pieces.append(text)
        after_word = kind == COMMAND and text[1:].isalpha()
    return "".join(pieces)


def spelt_out(token: Token, command: str, name: str) -> list[Token]:
    """A command with a name in braces, such as `\\begin{align}`, in the place of a token."""
    return [token._replace(text=command), *braced(characters(name, token.place), token.place)]

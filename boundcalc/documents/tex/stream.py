"""The tokens that are still to be read, and the ways in which a command takes its arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import LimitError
from ...core.limits import MAX_EXPANDED_TOKENS
from .meanings import Broken, CannotFollow, Groups
from .tokens import (
    CLOSE,
    COMMAND,
    DIRECTIVE,
    END,
    LETTER,
    OPEN,
    OTHER,
    SPACE,
    Sign,
    TexPlace,
    Token,
    Tokeniser,
    spelling,
)

SQUARE = ((OTHER, "["), (OTHER, "]"))
_NO_MORE = Token(END, "", TexPlace("", 0))


@dataclass(slots=True)
class Frame:
    """A file or a list of tokens. No argument reaches past its end."""

    lexer: Tokeniser | None = None
    pending: list[Token] = field(default_factory=list)  # in reverse, and before the lexer's
    doubt: str = ""  # why TeX may not read this
    style: bool = False  # whether a style or class file is being loaded
    folders: tuple[Path, ...] = ()  # where its inputs are looked for
    is_document: bool = False  # whether it is a subfile, which `\end{document}` ends


class Stream:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self.frame = Frame()
        self.frames = [self.frame]
        # Comments that stood between a command and its arguments, and are yet to be heeded.
        self.passed_comments: list[Token] = []
        self._pushed = 0

    def enter(
        self, tokens: Sequence[Token] = (), lexer: Tokeniser | None = None, doubt: str = ""
    ) -> Frame:
        outer = self.frame
        self.frame = Frame(lexer, [], outer.doubt or doubt, outer.style, outer.folders)
        self.frames.append(self.frame)
        self.push(tokens)
        return self.frame

    def drop_to(self, depth: int) -> None:
        del self.frames[depth:]
        self.frame = self.frames[-1]

    def push(self, tokens: Sequence[Token]) -> None:
        self._pushed += len(tokens)
        if self._pushed > MAX_EXPANDED_TOKENS:
            raise LimitError(
                f"{tokens[0].place.file}:{tokens[0].place.line}: a paper's macros expand to at "
                f"most {MAX_EXPANDED_TOKENS:,} tokens in all"
            )
        self.frame.pending += tokens[::-1]

    def put_back(self, token: Token) -> None:
        if token.kind != END:
            self.frame.pending.append(token)

    def next(self) -> Token:
        frame = self.frame
        if frame.pending:
            return frame.pending.pop()
        return frame.lexer.token(self._groups.top.categories) if frame.lexer else _NO_MORE

    def peek(self) -> Token:
        """The next token after any spaces, which are dropped, and any comments, which stay."""
        comments = []
        while (token := self.next()).kind in (SPACE, DIRECTIVE):
            if token.kind == DIRECTIVE:
                comments.append(token)
        self.put_back(token)
        self.frame.pending += comments[::-1]
        return token

    def letters_ahead(self) -> str:
        """The start of the word or group that follows, which stays."""
        tokens = [self.next()]
        while tokens[-1].kind in (LETTER, SPACE, OPEN) and len(tokens) < 15:
            tokens.append(self.next())
        for token in reversed(tokens):
            self.put_back(token)
        return spelling(tokens)

    def take(self) -> Token:
        """The next token that is no space or comment."""
        while (token := self.next()).kind in (SPACE, DIRECTIVE):
            if token.kind == DIRECTIVE:
                self.passed_comments.append(token)
        return token

    def accept(self, text: str) -> bool:
        return self.peek().text == text and bool(self.take())

    def argument(self) -> list[Token]:
        """One token, or what a pair of braces holds."""
        token = self.take()
        if token.kind == OPEN:
            return self.rest_of_group(token)
        if token.kind in (CLOSE, END):
            self.put_back(token)
            raise CannotFollow("an argument is missing")
        return [token]

    def rest_of_group(self, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 1
        while (token := self.next()).kind != END:
            depth += (token.kind == OPEN) - (token.kind == CLOSE)
            if not depth:
                return tokens
            tokens.append(token)
        self.push([opening, *tokens])
        raise Broken("a brace is never closed")

    def following_groups(self, most: int = 9) -> list[list[Token]]:
        groups: list[list[Token]] = []
        while len(groups) < most and self.peek().kind == OPEN:
            groups.append(self.argument())
        return groups

    def until(self, delimiter: Sequence[Sign], *, long: bool = True) -> list[Token]:
        """All up to the first delimiter outside braces, less any braces around the whole."""
        tokens: list[Token] = []
        depth = groups = 0
        size, last = len(delimiter), delimiter[-1]
        while (token := self.next()).kind != END:
            tokens.append(token)
            if not depth and token[:2] == last and [t[:2] for t in tokens[-size:]] == [*delimiter]:
                del tokens[-size:]
                whole = groups == 1 and tokens and (tokens[0][0], tokens[-1][0]) == (OPEN, CLOSE)
                return tokens[1:-1] if whole else tokens
            groups += not depth and token.kind == OPEN
            depth += (token.kind == OPEN) - (token.kind == CLOSE)
            if depth < 0 or (token.text == r"\par" and not long):
                break
        self.push(tokens)
        raise CannotFollow(f"no {''.join(text for _, text in delimiter)} ends an argument")

    def option(self, brackets: Sequence[Sign] = SQUARE) -> list[Token] | None:
        if self.peek()[:2] != brackets[0]:
            return None
        opening = self.take()
        return self.rest_of_group(opening) if opening.kind == OPEN else self.until(brackets[1:])

    def command(self) -> str:
        """The command that is being defined, in braces or not."""
        tokens = [token for token in self.argument() if token.kind != SPACE]
        if len(tokens) != 1 or tokens[0].kind != COMMAND:
            raise CannotFollow(f"{spelling(tokens)[:30]} is not the name of a command")
        return tokens[0].text

    def body(self, environment: str) -> list[Token]:
        """All up to the `\\end` of this environment, which stays."""
        tokens: list[Token] = []
        depth, size = 1, len(environment) + 3
        while (token := self.next()).kind != END:
            tokens.append(token)
            if token.kind == CLOSE and spelling(tokens[1 - size :]) == f"{{{environment}}}":
                side = tokens[-size].text if len(tokens) >= size else ""
                depth += (side == r"\begin") - (side == r"\end")
                if not depth:
                    self.push(tokens[-size:])
                    return tokens[:-size]
        self.push(tokens)
        raise Broken(f"there is no \\end{{{environment}}}")

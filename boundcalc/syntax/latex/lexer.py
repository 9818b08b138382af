"""The tokens of LaTeX. Every character becomes a token, is known to be layout, or is refused."""

import re
from collections.abc import Callable
from difflib import get_close_matches

from lark import Token

from ...core.errors import LimitError, ParseError
from ...core.limits import MAX_NESTING
from ..grammar import Node, enclosed, token
from ..plain_tokens import unicode_script
from ..spelling import (
    BOLD,
    COMBINING_ACCENTS,
    LETTER_COMMANDS,
    OPERATORS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    VARIANTS,
    letter_name,
)
from . import commands, typography
from .columns import arranged, is_table
from .constructs import braced, cases, decorated, wrapped
from .rows import statements
from .scanner import Scanner

_NUMBER = re.compile(r"[0-9]+(?:(?:\{,\}|\\,)[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?|\.[0-9]+")
_EXPONENT = re.compile(r"[eE]([-+]?)[0-9]+(?![.^_0-9])")
_SIGN = re.compile(r"<=|>=|==|:=|=:|\|\||\.\.\.?")
_WORD = re.compile(r"[A-Za-z]+")
_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:(?:\\_|-)[A-Za-z0-9]+)*")
_MARKS = re.compile(r"\\[A-Za-z]+|\S")
_UNICODE_SCRIPT = re.compile(f"[{SUPERSCRIPTS}]+|[{SUBSCRIPTS}]+")
_ROW_OPTION = re.compile(r"\*?(?:\[\s*-?[0-9.]*\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?")
_PLACEMENT = re.compile(r"(?:\s*\[(?:[tbc]|[0-9.]+[a-z]{2}|[0-9.]*\\[a-z]+width)\])*")
_DELIMITED = re.compile(r"\s*(?:(\$\$?)(.*)\1|\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)
_ARG_EXTREMUM = re.compile(r"arg\W*m(?:in|ax)")
_BEFORE_OVER = re.compile(r"(.{0,300}?)\\over(?![A-Za-z])", re.DOTALL)
# Each fault may have cost a search to the end of the text.
_MOST_FAULTS = 200


def latex_tokens(text: str) -> list[Token]:
    start, end = 0, len(text)
    if delimited := _DELIMITED.fullmatch(text):
        start, end = delimited.span(delimited.lastindex or 0)
    return statements(Lexer(text[:end], start).whole(), text)


class Lexer(Scanner):
    depth = 0
    in_subscript = False
    environment = ""
    refuses_words = True

    def whole(self) -> list[Token]:
        tokens = self._sequence()
        if piece := self.peek():
            raise self.error(f"this {piece} closes nothing", self.position)
        return tokens

    def _sequence(self, *ends: str) -> list[Token]:
        start = self.position
        tokens: list[Token] = []
        while self.peek() not in ("", "}", r"\end", *ends):
            tokens += self._piece()
        return wrapped(tokens, start, self.position, self.text)

    def _nested(self, read: Callable[[], list[Token]]) -> list[Token]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"the formula is nested more than {MAX_NESTING} deep")
        tokens = read()
        self.depth -= 1
        return tokens

    def _token(self, kind: str, value: str, start: int) -> list[Token]:
        return [token(kind, value, start, self.position)]

    def _piece(self) -> list[Token]:
        start = self.position
        if (space := typography.pass_space(self)) is not None:
            return self._space(space, start)
        if number := self.match(_NUMBER):
            return self._number(number[0], start)
        if sign := self.match(_SIGN):
            return self._sign(sign[0], start)
        if script := self.match(_UNICODE_SCRIPT):
            return unicode_script(script[0], *script.span())
        if (word := _WORD.match(self.text, start)) and len(word[0]) > 1:
            return self._letters(word[0], start)
        return self._single()

    def _number(self, digits: str, start: int) -> list[Token]:
        digits = digits.replace("{,}", "").replace("\\,", "")
        if exponent := self.match(_EXPONENT):
            if exponent[1] and digits != "1":
                sign, size = exponent[1], exponent[0][2:]
                raise self.error(
                    f"{digits}{exponent[0]} has two readings: write {digits} \\cdot "
                    f"10^{{{sign}{size}}} or {digits} {exponent[0][0]} {sign} {size}",
                    start,
                )
            digits += exponent[0]
        return self._token("NUMBER", digits, start)

    def _letters(self, word: str, start: int) -> list[Token]:
        """Letters side by side are a product, unless they look like a lost backslash."""
        known = word in OPERATORS or word in LETTER_COMMANDS or word in ("and", "for", "or")
        if known and self.refuses_words and not self.in_subscript:
            command = f"\\{word}" if f"\\{word}" in _ALL_COMMANDS else f"\\text{{{word}}}"
            raise self.error(
                f"in LaTeX, {word} has two readings: write {command} or {' '.join(word)}", start
            )
        self.position += len(word)
        return [token("NAME", c, start + i, start + i + 1) for i, c in enumerate(word)]

    def _single(self) -> list[Token]:
        """The tokens of one character or command, with its arguments."""
        start = self.position
        piece = self.take()
        if piece == "{":
            return braced(self._group(start), start, self.position)
        if piece in ("^", "_"):
            return self._script(piece, start)
        if piece in commands.SPACING:
            return []
        if piece in commands.TOKENS:
            return self._sign(piece, start)
        if piece.isascii() and piece.isdigit():
            return self._token("NUMBER", piece, start)
        if piece.startswith("\\"):
            return self._nested(lambda: self._command(piece, start))
        if name := letter_name(piece):
            while accent := COMBINING_ACCENTS.get(self._ahead[:1]):
                name, self.position = f"{name}_{accent}", self.position + 1
            return self._token("NAME", BOLD + name[:-3] if name.endswith("_bf") else name, start)
        raise self.error(f"unexpected character {piece!r}", start)

    @property
    def _ahead(self) -> str:
        return self.text[self.position : self.position + 40]

    def _sign(self, piece: str, start: int) -> list[Token]:
        kind, value = commands.TOKENS[piece]
        if kind == "GAP" and self.environment != "cases":
            return self._gap(value, start)
        tokens = self._token(kind, value, start)
        if value in ("∑", "∏"):
            while self.peek() in ("^", "_", *commands.SPACING):
                tokens += self._nested(self._single)
            if self.peek() == "-":
                # The sign starts the term, where the grammar would see a difference.
                tokens += self._token("NUMBER", "1", start) + self._token("TIMES", "*", start)
        return tokens

    def _space(self, width: str, start: int) -> list[Token]:
        return self._gap(width, start) if width and self.environment != "cases" else []

    def _gap(self, width: str, start: int) -> list[Token]:
        gap = self._token("GAP", width, start)
        typography.pass_remark(self)
        return gap

    def _group(self, start: int) -> list[Token]:
        """What follows an opening brace, up to its partner."""
        tokens = self._nested(self._sequence)
        if not self.accept("}"):
            raise self.error("this brace is never closed", start)
        return tokens

    def _bare_argument(self) -> list[Token]:
        piece = self.peek()
        start = self.position
        if piece in ("", "}", r"\end", "&", "\\\\", "^", "_"):
            raise self.error("an argument is missing", start)
        return self._group(start) if self.accept("{") else self._single()

    def _argument(self, *, last: bool = True) -> list[Token]:
        """A command's argument, as one atom."""
        piece = self.peek()
        start = self.position
        tokens = self._bare_argument()
        if last and piece.isdigit() and (more := _NUMBER.match(self.text, self.position)):
            raise self.error(
                f"{piece}{more[0]} has two readings here, since TeX takes one digit: "
                f"write {{{piece}{more[0]}}} or {{{piece}}} \\cdot {more[0]}",
                start,
            )
        if piece != "{" and len(tokens) == 1 and tokens[0].type not in _OPERANDS:
            raise self.error(f"TeX takes only {piece} as the argument; add braces", start)
        return enclosed("brace", tokens, start, self.position)

    def _script(self, sign: str, start: int) -> list[Token]:
        before = self.position
        if sign == "^" and typography.passes_transpose(self):
            return self._token("MARK", "T", start)
        if self.peek() in ("{", *commands.MARKS):
            raw = typography.printed(self.raw_argument())
            pieces = _MARKS.findall(raw)
            signed_number = raw in "+-" and self.text[self.position - 1] != "}"
            signed_number = signed_number and self._ahead[:1].isalnum()
            if pieces and not signed_number and all(piece in commands.MARKS for piece in pieces):
                marks = [commands.MARKS[piece] for piece in pieces]
                if sign == "^":
                    return [token("MARK", mark, start, self.position) for mark in marks]
                label = self._token("NAME", "_".join(marks), before)
                return [token("SUB", "_", start, before), *label]
            self.position = before
        outer, self.in_subscript = self.in_subscript, self.in_subscript or sign == "_"
        argument = self._argument()
        self.in_subscript = outer
        return [token("SUP" if sign == "^" else "SUB", sign, start, before), *argument]

    def _command(self, command: str, start: int) -> list[Token]:
        name = VARIANTS.get(command[1:], command[1:])
        if name in LETTER_COMMANDS:
            return self._token("NAME", name, start)
        if command in commands.SIZES:
            return self._sized(commands.SIZES[command], start)
        if command in commands.TWO_ARGUMENTS:
            first = self._argument(last=False)
            return self._bracketed(commands.TWO_ARGUMENTS[command], start, first, *self._argument())
        if command in (r"\arg", r"\argmin", r"\argmax"):
            return self._optimum(command, start)
        if command in (r"\to", r"\rightarrow") and self.in_subscript:
            return self._token("RELATION", "to", start)
        if command in commands.NOTIONS:
            return self._notion(command, start)
        if command == r"\sqrt":
            return self._root(start)
        if command in commands.SWITCHES:
            return self._switch(commands.SWITCHES[command], start)
        if command in commands.DECORATIONS:
            inner = self._bare_argument()
            return decorated(commands.DECORATIONS[command], inner, start, self)
        if command in commands.UPRIGHT or command in commands.PROSE:
            self.accept("*")
            return self._words(command, start)
        if command in commands.BOXES:
            typography.pass_arguments(self, command, commands.BOXES[command])
            return braced(self._words(r"\mbox", start), start, self.position)
        if command in commands.STACKS:
            return self._stack(command, start)
        if command == r"\buildrel" and (note := self.match(_BEFORE_OVER)):
            return self._noted(self._bare_argument(), note[1], command, start)
        if command == r"\xlongequal":
            notes = (self.raw_option() or "") + self.raw_argument()
            return self._noted(self._token("RELATION", "=", start), notes, command, start)
        if command == r"\begin":
            return self._environment(start)
        if command == r"\not" and self.accept("="):
            return self._token("RELATION", "!=", start)
        return self._layout(command, start)

    def _notion(self, command: str, start: int) -> list[Token]:
        return self._token(*commands.NOTIONS[command], start)

    def _optimum(self, words: str, start: int) -> list[Token]:
        if words == r"\arg":
            while self.peek() in commands.SPACING:
                self.take()
            words += self.take() if self.peek() in (r"\min", r"\max") else ""
        if not words.endswith(("min", "max")):
            raise self.error(r"\arg is read only before \min or \max", start)
        return self._token("NAME", f"arg{words[-3:]}", start)

    def _layout(self, command: str, start: int) -> list[Token]:
        if command in ("\\\\", r"\cr", r"\crcr", r"\intertext", r"\shortintertext"):
            if command == "\\\\":
                self.match(_ROW_OPTION)
            elif command.endswith("text"):
                self.raw_argument()
            return self._token("ROW", self.environment, start)
        if command in commands.SKIPS:
            return self._space(typography.pass_skip(self, start), start)
        if typography.passes_layout(self, command):
            return self._token("GAP", "quad", start) if command == r"\hspace" else []
        if command in commands.WRAPPERS or command in commands.BRACES:
            typography.pass_arguments(self, command, commands.WRAPPERS.get(command, 0))
            tokens = braced(self._bare_argument(), start, self.position)
            if command in commands.BRACES and self.accept("_" if "under" in command else "^"):
                self.raw_argument()
            if command == r"\mathop" and [part.type for part in tokens] == ["RELATION"]:
                self.accept(r"\limits")
                while self.accept("^") or self.accept("_"):
                    tokens = self._noted(tokens, typography.pass_note(self), command, start)
            return tokens
        return self._unknown(command, start)

    def _unknown(self, command: str, start: int) -> list[Token]:
        if command in commands.UNREAD:
            raise self.error(f"{command} is not read: it {commands.UNREAD[command]}", start)
        nearest = get_close_matches(command, _ALL_COMMANDS, 1, cutoff=0.8)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        raise self.error(f"unknown command {command}{hint}", start)

    def _bracketed(self, bracket: str, start: int, first: list[Node], *second: Node) -> list[Token]:
        comma = [token("COMMA", ",", at.start_pos, at.start_pos) for at in second[:1]]
        return enclosed(bracket, [*first, *comma, *second], start, self.position)

    def _root(self, start: int) -> list[Token]:
        if not self.accept("["):
            return self._bracketed("sqrt", start, self._argument())
        degree = self._sequence("]")
        if not degree or not self.accept("]"):
            raise self.error("expected the degree of the root, as in \\sqrt[3]{x}", start)
        return self._bracketed("root", start, degree, *self._argument())

    def _sized(self, side: str | None, start: int) -> list[Token]:
        piece = self.take()
        if piece == ".":
            return []
        bracket = {"<": r"\langle", ">": r"\rangle"}.get(piece, piece)
        kind, value = commands.TOKENS.get(bracket, ("", ""))
        if kind not in ("OPEN", "CLOSE", "BAR", "OVER") and value != "|":
            raise self.error("expected a bracket after this", start)
        if kind == "BAR" and value == "abs" and side:
            # Two sized bars in a row are how some authors write a norm.
            command = re.escape(self.text[start : self.position])
            value = "norm" if self.match(re.compile(rf"{command}|(?:\\!)+{command}")) else value
        return self._token(side if kind == "BAR" and side else kind, value, start)

    def _switch(self, command: str, start: int) -> list[Token]:
        if command in commands.DECORATIONS:
            return decorated(commands.DECORATIONS[command], self._sequence(), start, self)
        self.peek()
        label = self.match(_LABEL)
        return self._label(label[0], start) if label else []

    def _label(self, word: str, start: int) -> list[Token]:
        """A word in upright type: a function, or one name."""
        if not self.in_subscript and (word in OPERATORS or word == "E"):
            return self._token("OPERATOR", OPERATORS.get(word, "Expect"), start)
        return self._token("NAME", re.sub(r"\\_|-", "_", word), start)

    def _words(self, command: str, start: int) -> list[Token]:
        before = self.position
        raw = self.raw_argument()
        if _ARG_EXTREMUM.fullmatch(raw):
            return self._optimum(raw, start)
        if raw.strip() == "E" or (_LABEL.fullmatch(raw.strip()) and self.in_subscript):
            return self._label(raw.strip(), start)
        if command == r"\textbf" and len(raw) == 1 and raw.isalpha():
            return self._token("NAME", BOLD + raw, start)
        if _LABEL.fullmatch(raw) and raw.lower() not in commands.PHRASES:
            return self._label(raw, start)
        if command in commands.UPRIGHT and _phrase(raw) not in commands.PHRASES:
            self.position = before
            return braced(self._bare_argument(), start, self.position)
        tokens: list[Token] = []
        offset = self.position - len(raw) - 1
        for position, part in enumerate(raw.split("$")):
            if position % 2:
                inner = Lexer(self.text[: offset + len(part)], offset)
                inner.depth = self.depth
                tokens += inner.whole()
            elif phrase := _phrase(part):
                if phrase not in commands.PHRASES:
                    raise self.error(f'the words "{phrase}" are not read as mathematics', start)
                tokens += self._token(*commands.PHRASES[phrase], start)
            elif "," in part:
                tokens += self._token("COMMA", ",", start)
            offset += len(part) + 1
        return tokens

    def _stack(self, command: str, start: int) -> list[Token]:
        before = self.position
        note = self.raw_argument().strip()
        base: list[Node] = self._bare_argument()
        if len(base) == 1 and base[0].type == "OPERATOR" and command == r"\underset":
            end, self.position = self.position, before
            limits = self._argument()
            self.position = end
            return [*self._token("OPERATOR", base[0], start), token("SUB", "_", end, end), *limits]
        return self._noted(base, note, command, start)

    def _noted(self, sign: list[Node], note: str, command: str, start: int) -> list[Token]:
        """A relation's sign, with a note above or below it."""
        if [part.type for part in sign] != ["RELATION"] or typography.qualifies(note):
            raise self.error(f"what {command} adds here may change the meaning", start)
        return [sign[0].update(value=":=")] if sign[0] == "=" and typography.defines(note) else sign

    def _environment(self, start: int) -> list[Token]:
        name = self.raw_argument()
        kind = "cases" if name.rstrip("*") in ("cases", "dcases") else name.rstrip("*")
        if kind != "cases" and kind not in commands.ROW_ENVIRONMENTS:
            raise self.error(f"the environment {name} is not read", start)
        self.match(_PLACEMENT)
        if kind.endswith(("at", "array")) and kind != "eqnarray":
            self.raw_argument()
        outer, self.environment = self.environment, kind
        tokens = self._sequence()
        self.environment = outer
        if not self.accept(r"\end") or self.raw_argument() != name:
            raise self.error(f"this has no \\end{{{name}}}", start)
        if kind == "cases":
            return cases(tokens, start, self.position, self.text)
        tokens = self.mended(tokens)
        if kind == "array" and is_table(tokens):
            raise self.error("an array is read only where its rows are relations", start)
        return arranged(tokens) + self._token("GAP", "loose", self.position)

    def mended(self, tokens: list[Token]) -> list[Token]:
        """The tokens of an environment, before its columns are told apart."""
        return tokens


def _phrase(words: str) -> str:
    return " ".join(re.sub(r"~|\\[ ,;]", " ", words).lower().split()).strip(" .,")


_OPERANDS = ("NAME", "NUMBER", "OPERATOR")
_ALL_COMMANDS = sorted(
    {
        *(piece for piece in commands.TOKENS if piece.startswith("\\")),
        *(f"\\{name}" for name in LETTER_COMMANDS),
        *commands.TWO_ARGUMENTS, *commands.DECORATIONS, *commands.SIZES, r"\sqrt",
    }
)  # fmt: skip


class TolerantLexer(Lexer):
    """Reads any LaTeX, with an `OTHER` for each command or character that is not read."""

    faults = 0
    refuses_words = False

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

    def _unknown(self, command: str, start: int) -> list[Token]:
        return self._token("OTHER", command, start)

    def _notion(self, command: str, start: int) -> list[Token]:
        return self._token("OTHER", command, start)

    def _optimum(self, words: str, start: int) -> list[Token]:
        return self._token("OTHER", r"\arg", start)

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

"""The tokens of plain text."""

import re
import unicodedata
from itertools import islice

from lark import Token

from ..core.errors import ParseError
from .exact_numbers import DECIMAL
from .grammar import enclosed, token
from .spelling import (
    COMBINING_ACCENTS,
    OPERATORS,
    SIGNS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    VARIANTS,
    letter_name,
)

_SIGNS = SIGNS | {
    "^": ("POWER", "^"), "**": ("POWER", "^"), "!=": ("RELATION", "!="), "||": ("BAR", "norm"),
    "~~": ("RELATION", "≍"), "==>": ("IMPLIES", "=>"), "...": ("DOTS", ".."),
    "^*": ("MARK", "star"),
}  # fmt: skip
_WORDS = {
    "and": ("AND", "and"), "or": ("OR", "or"), "implies": ("IMPLIES", "=>"),
    "for": ("FOR", "for"), "for all": ("FOR", "all"), "in": ("RELATION", "in"),
}  # fmt: skip
_SIGN = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
_LETTER = rf"[^\W\d_{SUPERSCRIPTS}{SUBSCRIPTS}]"
_TOKEN = re.compile(
    rf"(?P<space>[\s\ufeff\u200b]+)|(?P<number>{DECIMAL})|(?P<sign>{_SIGN})"
    rf"|(?P<fraction>[¼-¾⅐-⅞])|(?P<raised>[{SUPERSCRIPTS}]+)|(?P<lowered>[{SUBSCRIPTS}]+)"
    rf"|(?P<name>for\s+all\b|(?:[A-Za-z][A-Za-z0-9]*|{_LETTER}[0-9]*)"
    rf"(?:[{''.join(COMBINING_ACCENTS)}]|_(?:\*|[A-Za-z0-9]+|{_LETTER}))*)"
)
_BRACKET_AHEAD = re.compile(r"\s*\(")


def plain_tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            raise ParseError(f"unexpected character {text[position]!r}", text, position)
        found, end = match[0], match.end()
        if match.lastgroup == "number":
            tokens.append(token("NUMBER", found, position, end))
        elif match.lastgroup == "name":
            kind, value = _word(found, text, position)
            tokens.append(token(kind, value, position, end))
        elif match.lastgroup == "sign":
            follows_name = tokens and tokens[-1].end_pos == position and _takes_index(tokens[-1])
            if found == "[" and follows_name:
                tokens.append(token("SUB", "[", position, position))
            kind, value = _SIGNS[found]
            kind = "FOR" if found == "," and _lists_variables(tokens) else kind
            tokens.append(token(kind, value, position, end))
        elif match.lastgroup == "fraction":
            if tokens and tokens[-1].type in ("NUMBER", "NAME"):
                raise ParseError(f"put + or * between {tokens[-1]} and {found}", text, position)
            spelt = unicodedata.normalize("NFKC", found).replace("\u2044", "/")
            tokens += (token(t.type, t.value, position, end) for t in plain_tokens(f"({spelt})"))
        elif match.lastgroup != "space":
            tokens += unicode_script(found, position, end)
        position = end
    return tokens


def unicode_script(characters: str, start: int, end: int) -> list[Token]:
    """The tokens of a run of raised or lowered characters, such as `⁻¹`."""
    inside = plain_tokens(unicodedata.normalize("NFKC", characters))
    sign = token("SUP" if characters[0] in SUPERSCRIPTS else "SUB", "_", start, start)
    placed = [token(part.type, part.value, start, end) for part in inside]
    return [sign, *enclosed("brace", placed, start, end)]


def _lists_variables(before: list[Token]) -> bool:
    """Whether a comma here is that of `for all u, v`."""
    kinds = (part.type for part in reversed(before) if part.type != "MARK")
    return list(islice(kinds, 2)) == ["NAME", "FOR"]


def _takes_index(previous: Token) -> bool:
    return previous.type == "NAME" or (previous.type == "MARK" and previous != "!")


def _word(word: str, text: str, position: int) -> tuple[str, str]:
    if (phrase := " ".join(word.split())) in _WORDS:
        return _WORDS[phrase]
    if word in OPERATORS:
        return "OPERATOR", OPERATORS[word]
    if word == "gamma" and _BRACKET_AHEAD.match(text, position + len(word)):
        return "OPERATOR", word
    spelt = ""
    for character in unicodedata.normalize("NFD", word.replace("*", "star")):
        if character.isascii():
            spelt += character
        elif character in COMBINING_ACCENTS:
            spelt += "_" + COMBINING_ACCENTS[character]
        elif name := letter_name(character):
            spelt += name
        else:
            raise ParseError(f"{word} holds a letter that is not Latin or Greek", text, position)
    return "NAME", "_".join(VARIANTS.get(part, part) for part in spelt.split("_"))

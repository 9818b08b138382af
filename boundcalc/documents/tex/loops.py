"""Loops over a list, with which papers define a command for each letter."""

import re

from .conditionals import either
from .meanings import Builtins, CannotFollow, Macro, Unfollowed
from .tokens import COMMAND, LETTER, OPEN, OTHER, Token, braced, spelling
from .typesetter import Typesetter

LOOPS = Builtins()
_MOST_ROUNDS = 100
_RANGE = re.compile(r"([A-Za-z]),\.\.\.,([A-Za-z])|(\d{1,6}),\.\.\.,(\d{1,6})")
_DO = [(COMMAND, r"\do")]


def _values(listing: str) -> list[str] | None:
    """The words or numbers of a list; None if it holds anything else."""
    if not (ends := _RANGE.fullmatch(listing)):
        return listing.split(",") if re.fullmatch("[A-Za-z0-9,]+", listing) else None
    if ends[1]:
        return list(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))) or None
    return list(map(str, range(int(ends[3]), int(ends[4]) + 1)[: _MOST_ROUNDS + 1])) or None


def _repeat(
    tex: Typesetter, token: Token, names: list[Token], values: list[str] | None, body: list[Token]
) -> None:
    """A loop that is not followed has its body read once, in doubt."""
    if values is None or len(values) > _MOST_ROUNDS or len(names) != 1 or tex.in_picture:
        for name in (name.text for name in names if name.kind == COMMAND):
            tex.define(name, Unfollowed(f"{name} is the variable of a loop", (Macro(()),)))
        return either(tex, token, [body])
    rounds = []
    for value in values:
        spelt = [Token(LETTER if c.isalpha() else OTHER, c, token.place) for c in value]
        rounds += [token._replace(text=r"\def"), names[0], *braced(spelt, token.place), *body]
    return tex.stream.push(rounds)


@LOOPS.add("foreach")
def _for_each(tex: Typesetter, token: Token) -> None:
    tex.fault(r"\foreach is not followed in a formula")
    names = tex.stream.until([(LETTER, "i"), (LETTER, "n")], long=False)
    values = _values(spelling(tex.stream.argument()).replace(" ", ""))
    grouped = tex.stream.peek().kind == OPEN
    body = braced(tex.stream.argument(), token.place) if grouped else []
    names = [name for name in names if name.text != " "]
    tex.stream.push([token._replace(text=r"\endgroup")])
    tex.groups.begin("simple", token.place)
    _repeat(tex, token, names, values if grouped else None, body)


@LOOPS.add("@for @tfor")
def _for(tex: Typesetter, token: Token) -> None:
    name = tex.stream.take()
    listing, body = tex.stream.until(_DO, long=False), tex.stream.argument()
    try:
        spelt = spelling(tex.expanded(listing)).strip().removeprefix(":=").strip()
    except CannotFollow:
        spelt = ""
    values = _values(spelt if token.text == r"\@for" else ",".join(spelt))
    _repeat(tex, token, [name], values, body)

"""What a paper's words call its names: "let $A$ be a symmetric matrix", "for vectors $x, y$"."""

import re
from collections.abc import Iterator, Sequence

from ...syntax.outline import Piece, clauses, outline_of
from ...syntax.usage import Fact, Use, is_capital
from .items import Inline, Item, Prose

_NOUNS = {
    Use.MATRIX: "matrix|matrices|hessians?|jacobians?|laplacians?|tensors?",
    Use.LIKE_MATRIX: "operators?|(?:semi-?)?definite|psd|hermitian|invertible|symmetric|orthogonal",
    Use.VECTOR: "(?:eigen)?vectors?",
    Use.FUNCTION: "functions?|functionals?|mappings?|convex|concave|differentiable|continuous",
    Use.SET: "subsets?|sets",
    Use.BOUNDED: "constants?|scalars?|numbers?|integers?|reals|step[- ]?sizes?|learning rates?",
}
_NOUN = "|".join(f"(?P<{use.name}>{nouns})" for use, nouns in _NOUNS.items())
# An inline formula stands in the text as its number between two dollar signs.
_FORMULA = r"\$\d+\$"
_LIST = re.compile(rf"{_FORMULA}(?:(?:,|,? and|,? or)? ?{_FORMULA})*")
_LINKS = "of|in|on|for|with|to|by|from|at|such|that|which|where|whose|when|if|then|than|times|not"
_NAMED_BEFORE = re.compile(rf"\b(?:{_NOUN}),? ?$")
_NAMED_AFTER = re.compile(
    rf" ?(?:be|is|are|denotes?|as)(?:(?: and|,)?[ -](?!(?:{_LINKS}|and)\b)(?:[a-z]+|{_FORMULA}))"
    rf"{{0,8}}(?: and|,)?[ -](?:{_NOUN})\b(?![ -](?:norm|valued|space|multiple))"
)
_OBJECT = re.compile(rf"\b(?:{_LINKS.partition('|such')[0]}) $")
_REACH = 40


def called(items: Sequence[Item]) -> Iterator[Fact]:
    text = " ".join("".join(map(_as_text, enumerate(items))).split())
    for listed in _LIST.finditer(text):
        before = text[max(0, listed.start() - _REACH) : listed.start()]
        nouns = [_NAMED_BEFORE.search(before), _NAMED_AFTER.match(text, listed.end())]
        for noun in filter(None, nouns):
            use = Use[str(noun.lastgroup)]
            # In "the norm of $A$ is a constant", the noun is not said of A.
            if use is Use.BOUNDED and noun is nouns[1] and _OBJECT.search(before):
                continue
            for number in re.findall(r"\d+", listed[0]):
                item = items[int(number)]
                assert isinstance(item, Inline)
                keys = (name.key for name in _subjects(outline_of(item.passage.text, True)))
                fitting = (key for key in keys if use is not Use.SET or is_capital(key))
                yield from (Fact(use, key, "the text calls it one") for key in fitting)


def _as_text(numbered: tuple[int, Item]) -> str:
    number, item = numbered
    if isinstance(item, Prose):
        return item.words.lower().replace("$", " ").replace("~", " ")
    return f"${number}$" if isinstance(item, Inline) else " . "


def _subjects(pieces: list[Piece]) -> Iterator[Piece]:
    """The names that a formula lists, or of which it states something: `A, B`, `0 < c < 1`."""
    for clause in clauses(pieces):
        if len(clause) > 2 and clause[0].kind == "NUMBER" and clause[1].kind == "RELATION":
            clause = clause[2:]
        name, *rest = clause
        if rest and rest[0].is_argument:
            rest = rest[1:]
        if name.is_lone_name and (not rest or rest[0].kind == "RELATION"):
            yield name
        if rest:
            return

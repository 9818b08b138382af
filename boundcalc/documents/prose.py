"""What a paper's words call its names: "let $A$ be a symmetric matrix", "for vectors $x, y$"."""

import re
from collections.abc import Iterator, Sequence

from ..syntax.sorts.outline import Piece, clauses, outline_of
from ..syntax.sorts.survey import usage_of
from ..syntax.sorts.usage import SAID, Fact, Use, is_capital
from .items import Inline, Item, Prose

_NOUNS = {
    Use.MATRIX: "matrix|matrices|hessians?|jacobians?|laplacians?|tensors?",
    Use.LIKE_MATRIX: "operators?|(?:semi-?)?definite|psd|hermitian|invertible|symmetric|orthogonal",
    Use.VECTOR: "(?:eigen)?vectors?",
    Use.COMPLEX: "complex(?: numbers?)?",
    Use.FUNCTION: "functions?|functionals?|maps?|mappings?|activations?|kernels?|measures?|convex|"
    "concave|differentiable|continuous",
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
    r" ?(?:be|is|are|denotes?|as|an?)"
    rf"(?:(?: and|,)?[ -](?!(?:{_LINKS}|and)\b)[a-z]+|[ -]{_FORMULA})"
    rf"{{0,8}}(?: and|,)?[ -](?:{_NOUN})\b(?![ -](?:norm|polynomial|valued|space|multiple))"
)
_SUBJECT = re.compile(r"(?:^|[.,;:(]|\b(?:let|where|if|that|and|assume|suppose|each|here)) ?$")
# As in "let $A$ be $n \times n$" and "let $x$ be a point in $\mathbb{R}^d$".
_PLACED = re.compile(r" ?(?:be|is|are) (?:(?:[a-z]+ ){0,3}(in) )?\$(\d+)\$(?: ?[.,;]| and)")
_OTHER_BASE = re.compile(
    r"\blog(?:arithm)?s?\b[^.]{0,60}\bbase[ -](?:2|two|10|ten)\b"
    r"|\b(?:binary|base[ -](?:2|two|10|ten)) log"
)
_WORD = rf"(?: (?!(?:{_LINKS})\b)[a-z]+)"
_RANDOM_BEFORE = re.compile(rf"\b(?:random|stopping|hitting){_WORD}{{0,2}},? ?$")
_RANDOM_AFTER = re.compile(
    rf" (?:be|is|are|denotes?){_WORD}{{0,4}} "
    r"(?:random|stopping|hitting|drawn|sampled|i\.?i\.?d|\w*martingale|(?:sub-?)?gaussian)s?\b"
    r"|(?: chosen| uniformly| independently)* (?:at random|drawn|sampled)\b"
)
_COLLECTION = re.compile(r"\b(?:sequence|family|collection|pair)s? of ")
_REACH = 40


def called(items: Sequence[Item]) -> Iterator[Fact]:
    text = " ".join("".join(map(_as_text, enumerate(items))).split())
    text = _COLLECTION.sub("", text)
    if _OTHER_BASE.search(re.sub(r"\$(\d+)\$", lambda n: _source(items[int(n[1])]), text)):
        yield Fact(Use.OTHER_BASE, "log")
    for listed in _LIST.finditer(text):
        before = text[max(0, listed.start() - _REACH) : listed.start()]
        formulas = [items[int(number)] for number in re.findall(r"\d+", listed[0])]
        if noun := _NAMED_BEFORE.search(before):
            yield from _facts(noun, formulas, plainly="," not in noun[0])
        if noun := _NAMED_AFTER.match(text, listed.end()):
            # In "the norm of $A$ is a constant", the noun is not said of A.
            yield from _facts(noun, formulas, plainly=bool(_SUBJECT.search(before)))
        if _RANDOM_BEFORE.search(before) or _RANDOM_AFTER.match(text, listed.end()):
            subjects = (s for f in formulas for s in _subjects(outline_of(_source(f), True)))
            yield from (Fact(Use.RANDOM, name.key) for name, _ in subjects)
        if placed := _PLACED.match(text, listed.end()):
            space = _source(items[int(placed[2])])
            if placed[1] or r"\times" in space:
                space = space if placed[1] else rf"\mathbb{{R}}^{{{space}}}"
                said = usage_of(rf"{', '.join(map(_source, formulas))} \in {space}", True)
                yield from (fact for fact in said.facts if fact.use in SAID)


def _source(formula: Item) -> str:
    assert isinstance(formula, Inline)
    return formula.passage.text


def _facts(noun: re.Match[str], formulas: Sequence[Item], *, plainly: bool) -> Iterator[Fact]:
    """Unless the noun is `plainly` said of the formulas, it can only raise a doubt."""
    use = Use.COMPLEX if "complex n" in noun[0] else Use[str(noun.lastgroup)]
    for formula in formulas:
        for name, applied in _subjects(outline_of(_source(formula), True)):
            sure = plainly and not applied
            fits = {
                Use.MATRIX: sure or is_capital(name.key),
                Use.SET: is_capital(name.key),
                Use.FUNCTION: plainly,
                Use.COMPLEX: plainly,
            }
            if fits.get(use, sure or use is not Use.BOUNDED):
                shown = Use.LIKE_MATRIX if use is Use.MATRIX and not plainly else use
                yield Fact(shown, name.key, "the text calls it one")


def _as_text(numbered: tuple[int, Item]) -> str:
    number, item = numbered
    if isinstance(item, Prose):
        return item.words.lower().replace("$", " ").replace("~", " ")
    return f"${number}$" if isinstance(item, Inline) else " . "


def _subjects(pieces: list[Piece]) -> Iterator[tuple[Piece, bool]]:
    """The names that a formula lists or speaks of, and whether each has arguments."""
    if len(pieces) == 1 and pieces[0].is_bracket:
        pieces = pieces[0].inside  # a sequence, such as `\{A_i\}_{i=1}^n`
    for clause in clauses(pieces):
        if len(clause) > 2 and clause[0].kind == "NUMBER" and clause[1].kind == "RELATION":
            clause = clause[2:]
        name, *rest = clause
        if applied := bool(rest) and rest[0].is_argument:
            rest = rest[1:]
        if name.is_lone_name and (not rest or rest[0].kind == "RELATION"):
            yield name, applied
        if rest:
            return

"""What a paper's words say of its names.

They give a name a sort, as "let $A$ be a symmetric matrix" does, or a new meaning, as "let $a = 2$"
does. The second is rewritten as a definition that is not taken up, and so only ends an older one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..syntax.grammar import split_at
from ..syntax.sorts.survey import usage_of
from ..syntax.sorts.token_pieces import Piece, clauses, outline_of
from ..syntax.sorts.usage import SAID, Clue, Use, is_capital
from ..syntax.spelling import COUNTING
from .displays import DisplayReader
from .items import Display, Inline, Item, Prose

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
_WORD = rf"(?: (?!(?:{_LINKS}|and|let)\b)[a-z]+)"
_OF_DATA = r"(?:adaptive|data-dependent)(?= (?:step|learning))"
_RANDOM_BEFORE = re.compile(rf"\b(?:random|stopping|hitting|{_OF_DATA}){_WORD}{{0,2}},? ?$")
_COUNTED_BEFORE = re.compile(
    r"\b(?:at|to|from|of|for)(?: (?:each|any|every|choosing))?"
    r"(?: time)? (?:step|round|arm|iteration) $"
)
_COUNTED_AFTER = re.compile(r" (?:is (?:sampled|drawn) from|are)\b")
_RANDOM_AFTER = re.compile(
    rf"(?:,? (?:which|that))? (?:be|is|are|denotes?){_WORD}{{0,4}} "
    r"(?:random|stopping|hitting|drawn|sampled|i\.?i\.?d|\w*martingale|(?:sub-?)?gaussian)s?\b"
    rf"| (?:be|is|denotes?){_WORD}{{0,2}} (?:{_OF_DATA}"
    r"|(?:m(?:in|ax)imi[sz]er|solution|optimum)[^.,$]{0,60}\b(?:random|drawn|sampled)\b)"
    r"|(?: chosen| uniformly| independently)* (?:at random|drawn|sampled)\b"
)
# A count or a bounded parameter is taken to be fixed, unless one of these shows otherwise.
_SAMPLED_BEFORE = re.compile(r"\b(?:sample|draw)(?: an index)? $")
# In "draw $n$ points", n is fixed.
_SAMPLED_AFTER = re.compile(r" (?:from|with probability|according)\b")
_IS = rf"(?:, an?|(?:,? (?:which|that))? (?:be|is|denotes?|counts)(?: an?| the)?){_WORD}{{0,2}} "
_HAS_LAW = re.compile(
    rf"{_IS}(?:\(random\)|(?:stopping|hitting|exit|return|passage) time|distributed"
    r"|(?:poisson|geometric|binomial|exponential|normal|uniform)(?:[.,]| variable| on\b)"
    r"|(?:by|via|using|from|with) (?:an? |the )?(?:\w+ )?(?:line.?search|backtracking|data|sample))"
    rf"| (?:has|follows) (?:an?|the){_WORD}{{0,2}} (?:distribution|law)"
    r"| (?:be|is) \$\d+\$-measurable| uniformly (?:from|among)"
    r"|(?:,? (?:which|that))?(?: may)? depends? on the (?:data|sample|noise|history|past|iterates)"
)
# Said of a constant, these need not mean that it is random.
_VARYING_COUNT = re.compile(
    rf"{_IS}(?:(?:first|last|smallest|largest) (?:time|index|round|step|iteration|instant)"
    r"|number of (?:times|successes|heads|failures|visits|pulls|mistakes|\w+ (?:until|before))\b)"
    r"| (?:be|is) independent of \$| (?:almost surely|a\.s\.)"
)
_COLLECTION = re.compile(r"\b(?:sequence|family|collection|pair)s? of ")
_REACH = 40
_MAY_DEFINE = re.compile(r":|≔|colon|triangle|def|Delta|gets|leftarrow|equiv|doteq")
_SETS = r"let(?:ting)?|set(?:ting)?|put(?:ting)?|(?:re)?defin\w+|choos\w+|tak(?:e|ing)|pick\w*"
# After these words `a = ...` gives a name a value, as `:=` does.
_ASSIGNS = re.compile(
    rf"(?i)\b(?:{_SETS}|choice|fix\w*|us(?:e|ing)|with|w?here|suppose|assume|if|when|for|case)\b"
    r"[^.,;:]*$"
)
_ASSIGNS_DISPLAY = re.compile(rf"(?i)\b(?:{_SETS}|where|with)(?: (?:instead|now))?:?$")
# After these, the name that a formula starts with is a new variable.
_BINDS = re.compile(
    r"(?i)\b(?:let|fix|denote by|(?:for|given|take|pick|choose) (?:an?y?|all|every|each|some)"
    r"|there (?:is|exists))(?: (?:an?|any|some|arbitrary|fixed|positive|real|constant|integer))*$"
)
_RECALLS = re.compile(r"(?:be )?(?:as|(?:defined|given|chosen) (?:as )?(?:in|above|by))\b")
# Right after a display, these words say what its names stand for.
_EXPLAINS = re.compile(
    r"[ ,.]*(?:and )?(?:[Ww]here|[Hh]ere|with|in which|if|when(?:ever)?|for|provided|this time)\b"
)
_MOVES_ON = re.compile(r"[.;](?: |$)|\b(?:then|so|hence|thus|therefore)\b")
_INNER = re.compile(r"\$([^$]+)\$")
_IN_WORDS = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{(?:[^{}$]*\$[^$]+\$)+")
_LABEL = re.compile(r"\\label\s*\{[^{}]*\}")
_LISTS = re.compile(r",|,? ?and")
_EQUATION = re.compile(
    r"(?:\A(?:\\begin\{.*?\})?|,|\\\\|\\q?quad)((?:\([^()=]*\)|[^=:<>,(]){1,200})="
)
_FIRST_SIGN = re.compile(r"[<>]|\\(?:[lg]eq?(?:slant)?|in|sim)\b|$")


def called(items: Sequence[Item]) -> Iterator[Clue]:
    text = " ".join("".join(map(_as_text, enumerate(items))).split())
    text = _COLLECTION.sub("", text)
    if _OTHER_BASE.search(re.sub(r"\$(\d+)\$", lambda n: _source(items[int(n[1])]), text)):
        yield Clue(Use.OTHER_BASE, "log")
    for listed in _LIST.finditer(text):
        before = text[max(0, listed.start() - _REACH) : listed.start()]
        formulas = [items[int(number)] for number in re.findall(r"\d+", listed[0])]
        if noun := _NAMED_BEFORE.search(before):
            yield from _clues(noun, formulas, plainly="," not in noun[0])
        if noun := _NAMED_AFTER.match(text, listed.end()):
            # In "the norm of $A$ is a constant", the noun is not said of A.
            yield from _clues(noun, formulas, plainly=bool(_SUBJECT.search(before)))
        if _RANDOM_BEFORE.search(before) or _RANDOM_AFTER.match(text, listed.end()):
            # In "the cost at step $t$ is sampled from", the verb is not said of t.
            counts = _COUNTED_BEFORE.search(before) and _COUNTED_AFTER.match(text, listed.end())
            yield from (Clue(Use.RANDOM, key) for f in formulas for key in _drawn(f, bool(counts)))
        is_sampled = _SAMPLED_BEFORE.search(before) and _SAMPLED_AFTER.match(text, listed.end())
        if is_sampled or _HAS_LAW.match(text, listed.end()):
            yield from (Clue(Use.RANDOM, key) for key in _lone_name(formulas))
        elif _VARYING_COUNT.match(text, listed.end()):
            yield from (Clue(Use.RANDOM, key) for key in _lone_name(formulas) if key in COUNTING)
        if placed := _PLACED.match(text, listed.end()):
            space = _source(items[int(placed[2])])
            if placed[1] or r"\times" in space:
                space = space if placed[1] else rf"\mathbb{{R}}^{{{space}}}"
                said = usage_of(rf"{', '.join(map(_source, formulas))} \in {space}", True)
                yield from (clue for clue in said.clues if clue.use in SAID)


def _source(formula: Item) -> str:
    assert isinstance(formula, Inline)
    return formula.passage.text


def _clues(noun: re.Match[str], formulas: Sequence[Item], *, plainly: bool) -> Iterator[Clue]:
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
                yield Clue(shown, name.key, "the text calls it one")


def _as_text(numbered: tuple[int, Item]) -> str:
    number, item = numbered
    if isinstance(item, Prose):
        return item.plain.lower().replace("$", " ").replace("~", " ")
    return f"${number}$" if isinstance(item, Inline) else " . "


def _drawn(formula: Item, only_counts: bool) -> Iterator[str]:
    """Its subjects, but for those that count, as n does in `X_n, n \\ge 1`."""
    pieces = outline_of(_source(formula), True)
    subjects = [name for name, _ in _subjects(pieces)]
    indices = {piece.key for name in subjects for piece in (*name.below, *name.above)}
    has_range = any(p.kind == "RELATION" for piece in pieces for p in piece.everything())
    for key in (name.key for name in subjects):
        if not (key in COUNTING and (only_counts or (has_range and key in indices))):
            yield key


def _lone_name(formulas: Sequence[Item]) -> Iterator[str]:
    """The name that opens the only formula, if that holds no other or gives it a range."""
    pieces = outline_of(_source(formulas[0]), True) if len(formulas) == 1 else []
    others = [piece for piece in pieces[1:] if piece.kind == "NAME" and piece.value != "oo"]
    is_lone = not others or pieces[1].is_("RELATION", "in")
    return (name.key for name in pieces[:1] if is_lone and name.kind == "NAME")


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


def namings(items: Sequence[Item]) -> Iterator[Display | None]:
    """For each item, what it defines by virtue of the prose, if anything."""
    lead = ""
    for item, after in zip(items, [*items[1:], None], strict=False):
        if isinstance(item, Prose) and not _LISTS.fullmatch(words := _words(item)):
            lead = words[-60:]
        if isinstance(item, Inline | Display) and (text := _as_definition(item, lead, after)):
            yield Display(replace(item.passage, text=text), "prose")
        else:
            yield None
        if isinstance(item, Display):
            lead = ""


def named_afterwards(items: Sequence[Item], position: int) -> Iterator[int]:
    """The positions of the inline formulas in the clause that explains a display."""
    following = range(position + 1, len(items))
    if not (following and (opening := _EXPLAINS.match(_words(items[position + 1])))):
        return
    for later in following:
        words = _words(item := items[later])[opening.end() * (later == position + 1) :]
        if isinstance(item, Inline):
            yield later
        elif not isinstance(item, Prose) or _MOVES_ON.search(words):
            return


def named_in_clauses(reader: DisplayReader) -> Iterator[Display]:
    """What a display defines by a clause of its own, such as "where P = L"."""
    clauses = (clause for chain in reader.chains for clause in chain.clauses)
    runs = (run for clause in clauses for run in split_at(clause.tokens, ("FOR", "AND", "UNREAD")))
    spans = [(run[1].start_pos, run[-1].end_pos) for run in runs if len(run) > 3]
    for said in _IN_WORDS.finditer(reader.passage.text):
        if _ASSIGNS.search(said[0].partition("$")[0]):
            spans += (m.span(1) for m in _INNER.finditer(reader.passage.text, *said.span()))
    for passage in (reader.passage.part(*span) for span in spans):
        if (text := _EQUATION.sub(_assigned, passage.text)) != passage.text:
            yield Display(replace(passage, text=text), "prose")


def _words(item: Item | None) -> str:
    return " ".join(item.plain.replace("~", " ").split()) if isinstance(item, Prose) else ""


def _as_definition(formula: Inline | Display, lead: str, after: Item | None) -> str:
    text = _LABEL.sub("", formula.passage.text)
    if isinstance(formula, Display):
        assigns = _ASSIGNS_DISPLAY.search(lead) and not _MAY_DEFINE.search(text)
        return _EQUATION.sub(_assigned, text) if assigns else ""
    if "=" in text and _ASSIGNS.search(lead):
        text = _EQUATION.sub(_assigned, text)
    elif _BINDS.search(lead) and not _RECALLS.match(_words(after)):
        names = (side for side in _FIRST_SIGN.split(text) if re.search("[A-Za-z]", side))
        text = rf"{next(names, '')} := \cdots"
    return text if _MAY_DEFINE.search(text) else ""


def _assigned(equation: re.Match[str]) -> str:
    """The start of an equation with `:=` for its sign, if one name or list stands before that."""
    side = [piece for piece in outline_of(equation[1], True) if piece.kind not in ("GAP", "ROW")]
    is_subject = 0 < len(side) <= 2 and all(piece.is_argument for piece in side[1:])
    return equation[0][:-1] + ":=" if is_subject and not side[0].above else equation[0]

"""Where a paper's words give a name a new meaning: "let $a = 2$", "for any $a > 0$".

Each such place is rewritten as a definition that is not taken up, and so only ends an older one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..syntax.sorts.outline import outline_of
from .items import Display, Inline, Item, Prose

_MAY_DEFINE = re.compile(r":|≔|colon|triangle|def|Delta|gets|leftarrow|equiv|doteq")
_SETS = r"let(?:ting)?|set(?:ting)?|put(?:ting)?|(?:re)?defin\w+|choos\w+|tak(?:e|ing)|pick\w*"
# After these words `a = ...` gives a name a value, as `:=` does.
_ASSIGNS = re.compile(
    rf"(?i)\b(?:{_SETS}|choice|fix\w*|us(?:e|ing)|with|where|suppose|assume|if|when|for|case)\b"
    r"[^.,;:]*$"
)
_ASSIGNS_DISPLAY = re.compile(rf"(?i)\b(?:{_SETS}|where|with)(?: (?:instead|now))?:?$")
# After these, the name that a formula starts with is a new variable.
_BINDS = re.compile(
    r"(?i)\b(?:let|fix|denote by|(?:for|given|take|pick|choose) (?:an?y?|all|every|each|some)"
    r"|there (?:is|exists))(?: (?:an?|any|some|arbitrary|fixed|positive|real|constant|integer))*$"
)
_RECALLS = re.compile(r"(?:be )?(?:as|(?:defined|given|chosen) (?:as )?(?:in|above|by))\b")
_LABEL = re.compile(r"\\label\s*\{[^{}]*\}")
_LISTS = re.compile(r",|,? ?and")
_EQUATION = re.compile(
    r"(?:\A(?:\\begin\{.*?\})?|,|\\\\|\\q?quad)((?:\([^()=]*\)|[^=:<>,(]){1,200})="
)
_FIRST_SIGN = re.compile(r"[<>]|\\(?:[lg]eq?(?:slant)?|in|sim)\b|$")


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


def _words(item: Item | None) -> str:
    return " ".join(item.words.replace("~", " ").split()) if isinstance(item, Prose) else ""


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

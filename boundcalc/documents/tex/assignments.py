"""Groups, counters, category codes, and the loops that define a command for each letter."""

import operator
import re
from collections.abc import Callable

from .conditionals import either
from .expander import general_text
from .meanings import Builtins, CannotFollow, Count, External, Macro, Unfollowed
from .tex_numbers import accept, number, significant
from .tokens import COMMAND, COMMENT, LETTER, OPEN, OTHER, Token, braced, spelling
from .typesetter import Typesetter, is_counter

ASSIGNMENTS = Builtins()
_MOST_ROUNDS = 100
_RANGE = re.compile(r"([A-Za-z]),\.\.\.,([A-Za-z])|(\d{1,6}),\.\.\.,(\d{1,6})")
_DO = [(COMMAND, r"\do")]


@ASSIGNMENTS.add("relax")
def _relax(tex: Typesetter, _: Token) -> None:
    pass


@ASSIGNMENTS.add("par")
def _paragraph(tex: Typesetter, _: Token) -> None:
    tex.end_paragraph()


@ASSIGNMENTS.add("begingroup")
def _begin_group(tex: Typesetter, token: Token) -> None:
    tex.groups.begin("simple", token.place)


@ASSIGNMENTS.add("endgroup")
def _end_group(tex: Typesetter, token: Token) -> None:
    tex.close_group(token, "simple")


@ASSIGNMENTS.add("aftergroup")
def _after_group(tex: Typesetter, _: Token) -> None:
    tex.groups.top.after.append(tex.stream.take())


@ASSIGNMENTS.add("setbox")
def _set_box(tex: Typesetter, token: Token) -> None:
    """What is put in a box is typeset only if the box is used."""
    tex.fault(r"\setbox is not followed")
    passed = [significant(tex)]
    while len(passed) < 12 and passed[-1].text and passed[-1].text not in ("{", r"\bgroup", "}"):
        passed.append(tex.stream.next())
    if passed[-1].text in ("{", r"\bgroup") and any(t.text[2:] == "box" for t in passed):
        reason = f"it is not known whether the box of line {token.place.line} is used"
        tex.groups.begin("brace", token.place).doubt = reason
    else:
        tex.stream.push(passed[1:])


def _change_case(tex: Typesetter, change: Callable[[str], str]) -> None:
    tex.stream.put_back(significant(tex))
    tokens = general_text(tex)
    tex.stream.push([t._replace(text=change(t.text)) if t.kind == LETTER else t for t in tokens])


ASSIGNMENTS.add("uppercase")(lambda tex, _: _change_case(tex, str.upper))
ASSIGNMENTS.add("lowercase")(lambda tex, _: _change_case(tex, str.lower))


@ASSIGNMENTS.add("catcode")
def _category(tex: Typesetter, _: Token) -> None:
    character = number(tex)
    accept(tex, "=")
    code, group = number(tex), tex.groups.top
    if 32 <= character <= 0x10FFFF and 0 < code <= COMMENT + 1 and character != ord("\\"):
        group.categories = group.categories.changed(
            chr(character), OTHER if code > COMMENT else code
        )


@ASSIGNMENTS.add("chardef mathchardef")
def _constant(tex: Typesetter, token: Token) -> None:
    name = tex.stream.command()
    accept(tex, "=")
    if token.text == r"\chardef":
        tex.set_count(name, lambda: number(tex))
    else:
        tex.define(name, Unfollowed(f"{name} is a symbol that is known by its number only"))


@ASSIGNMENTS.add("newcount")
def _new_count(tex: Typesetter, _: Token) -> None:
    tex.prefixes.add(r"\global")
    tex.define(tex.stream.command(), Count(0))


def _arithmetic(tex: Typesetter, token: Token, combine: Callable[[int, int], int]) -> None:
    target = tex.stream.take()
    while target.kind == COMMAND and tex.expand(target, tex.meaning(target)):
        target = tex.stream.take()
    if not is_counter(meaning := tex.meaning(target)):
        tex.prefixes.clear()
        tex.stream.put_back(target)
        return tex.emit(token)

    def value() -> int:
        if accept(tex, "b"):
            accept(tex, "y")
        operand = number(tex)
        if not isinstance(meaning, Count) or (token.text == r"\divide" and not operand):
            raise CannotFollow("the value is not known")
        return combine(meaning.value, operand)

    return tex.set_count(target.text, value)


ASSIGNMENTS.add("advance")(lambda tex, token: _arithmetic(tex, token, operator.add))
ASSIGNMENTS.add("multiply")(lambda tex, token: _arithmetic(tex, token, operator.mul))
ASSIGNMENTS.add("divide")(lambda tex, token: _arithmetic(tex, token, lambda a, b: int(a / b)))


@ASSIGNMENTS.add("setcounter")
def _set_counter(tex: Typesetter, _: Token) -> None:
    name, tokens = r"\c@" + tex.name(), tex.stream.argument()

    def value() -> int:
        with tex.reading(tokens):
            found = number(tex)
            if significant(tex).text not in ("", r"\relax"):
                raise CannotFollow("the calc package is not followed")
            return found

    # LaTeX steps its own counters unseen, so only the paper's have a known value.
    if is_counter(tex.groups.meaning(name)):
        tex.prefixes.add(r"\global")
        tex.set_count(name, value)


@ASSIGNMENTS.add("forget@counter")
def _forget_counter(tex: Typesetter, _: Token) -> None:
    name = r"\c@" + tex.name()
    tex.groups.assign(name, External(name), everywhere=True)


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


@ASSIGNMENTS.add("foreach")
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


@ASSIGNMENTS.add("@for @tfor")
def _for(tex: Typesetter, token: Token) -> None:
    name = tex.stream.take()
    listing, body = tex.stream.until(_DO, long=False), tex.stream.argument()
    try:
        spelt = spelling(tex.expanded(listing)).strip().removeprefix(":=").strip()
    except CannotFollow:
        spelt = ""
    values = _values(spelt if token.text == r"\@for" else ",".join(spelt))
    _repeat(tex, token, [name], values, body)

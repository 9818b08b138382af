"""The whole numbers that a paper's own switches and counters hold."""

import re
from fractions import Fraction

from .expander import MacroExpander
from .meanings import Builtins, CannotFollow, Count
from .tokens import COMMAND, SPACE, Token, characters

NUMBERS = Builtins()
_LARGEST = 2**31 - 1
_DIGITS = {"'": "01234567", '"': "0123456789ABCDEF"}
_INCH = Fraction("72.27")
_POINTS = {"pt": Fraction(1), "in": _INCH, "cm": _INCH * 50 / 127, "mm": _INCH * 5 / 127}
_NUMERALS = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10,
    "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip


def significant(tex: MacroExpander) -> Token:
    while (token := tex.next_expanded()).kind == SPACE:
        pass
    return token


def accept(tex: MacroExpander, choices: str) -> str:
    """The next character, if it is one of these."""
    token = significant(tex)
    if len(token.text) == 1 and token.text in choices:
        return token.text
    tex.stream.put_back(token)
    return ""


def number(tex: MacroExpander) -> int:
    sign = 1
    while found := accept(tex, "+-"):
        sign = -sign if found == "-" else sign
    token = significant(tex)
    if isinstance(meaning := tex.meaning(token), Count):
        return sign * meaning.value
    if token.text == r"\numexpr":
        value = _sum(tex)
        if (end := significant(tex)).text != r"\relax":
            tex.stream.put_back(end)
        return sign * value
    if token.text == "`" and len(character := tex.stream.next().text) in (1, 2):
        _end_of_number(tex, tex.next_expanded())
        return sign * ord(character[-1])
    return sign * _written_number(tex, token)


def _written_number(tex: MacroExpander, first: Token) -> int:
    digits = _DIGITS.get(first.text, "0123456789")
    token, text = tex.next_expanded() if first.text in _DIGITS else first, ""
    while token.kind != COMMAND and token.text and token.text in digits and len(text) < 12:
        text, token = text + token.text, tex.next_expanded(storing=True)
    _end_of_number(tex, token)
    if not text or token.text.startswith(r"\the"):
        raise CannotFollow(f"the value of {token.text or 'a number'} is not known")
    return in_range(int(text, len(digits)))


def _end_of_number(tex: MacroExpander, token: Token) -> None:
    if token.kind != SPACE:
        tex.stream.put_back(token)


def in_range(value: int) -> int:
    if abs(value) > _LARGEST:
        raise CannotFollow("a number is too large for TeX")
    return value


def length(tex: MacroExpander) -> Fraction:
    """In points, if it is written out in a unit that no font decides."""
    text = ""
    while len(text) < 20 and (found := accept(tex, "+-.0123456789")):
        text += found
    unit = accept(tex, "pcmi") + accept(tex, "tmnc")
    if unit not in _POINTS or not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text):
        raise CannotFollow("a length is not known")
    _end_of_number(tex, tex.next_expanded(storing=True))
    return Fraction(text) * _POINTS[unit]


def _sum(tex: MacroExpander) -> int:
    with tex.awaited():
        value = _product(tex)
        while sign := accept(tex, "+-"):
            value = in_range(value + _product(tex) * (1 if sign == "+" else -1))
    return value


def _product(tex: MacroExpander) -> int:
    value = _factor(tex)
    while sign := accept(tex, "*/"):
        other = _factor(tex)
        if sign == "*":
            value = in_range(value * other)
        elif other:
            rounded = (2 * abs(value) + abs(other)) // (2 * abs(other))
            value = rounded if value * other > 0 else -rounded
        else:
            raise CannotFollow("a number is divided by 0")
    return value


def _factor(tex: MacroExpander) -> int:
    if not accept(tex, "("):
        return number(tex)
    value = _sum(tex)
    accept(tex, ")")
    return value


@NUMBERS.add("the number", "expands")
def _digits(tex: MacroExpander, token: Token) -> None:
    tex.stream.push(characters(str(number(tex)), token.place))


@NUMBERS.add("romannumeral", "expands")
def _roman(tex: MacroExpander, token: Token) -> None:
    value, text = max(number(tex), 0), ""
    if value > 100_000:
        raise CannotFollow("a number is too large for Roman numerals")
    for numeral, size in _NUMERALS.items():
        count, value = divmod(value, size)
        text += numeral * count
    tex.stream.push(characters(text, token.place))

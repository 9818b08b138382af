"""Formulas as a person writes them, for a terminal: ∑, ‖∇F(w_t)‖² and η₁. They do not read back."""

import re
import unicodedata
from functools import cache

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ...terms.extrema_over_spaces import as_supremum
from ...terms.finite_sets import as_over_set, bare_range
from ...terms.nodes import Expect, ForAll, Indicator, MaxOver, MinOver, dot, is_entry, norm
from ..spelling import COMBINING_ACCENTS, LETTER_COMMANDS
from .ordering import ordered, spelt_condition
from .to_text import TextPrinter

_ABOVE, _BELOW = (str.maketrans("0123456789", digits) for digits in ("⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"))
_MARKS = {"star": "*", "prime": "′", **{name: sign for sign, name in COMBINING_ACCENTS.items()}}
_SIGNS = {
    "==": "=", "<=": "≤", ">=": "≥", "!=": "≠", "<~": "≲",
    sp.And: " and ", sp.Or: " or ", sp.Implies: " implies ",
}  # fmt: skip
_RANGED = {sp.Sum: "∑", sp.Product: "∏", MaxOver: "max", MinOver: "min"}
_FENCES = {norm: "‖‖", dot: "⟨⟩", sp.Abs: "||", sp.floor: "⌊⌋", sp.ceiling: "⌈⌉"}
# One letter, or a number: no space is needed after it, and no brackets around it.
_TIGHT = re.compile(r"\d+|[^\W\d_][₀-₉′]*")


def unicode_text(node: Basic) -> str:
    return _printer().show(node)


def _letter(word: str) -> str:
    if word not in LETTER_COMMANDS or word.startswith("var"):
        return word
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    spelt = word.upper().replace("LAMBDA", "LAMDA")
    return "ℓ" if word == "ell" else unicodedata.lookup(f"GREEK {case} LETTER {spelt}")


def _script(sign: str, content: str) -> str:
    if content.isascii() and content.isdigit():
        return content.translate(_ABOVE if sign == "^" else _BELOW)
    content = re.sub(r"(?<=[-+,]) | (?=[-+])", "", content)
    return sign + (content if len(content) == 1 else f"{{{content}}}")


def _name(name: str) -> str:
    if name.startswith("nabla_"):
        return "∇" + _name(name.removeprefix("nabla_"))
    first, *parts = name.split("_")
    marks = "".join(_MARKS[part] for part in parts if part in _MARKS)
    below = ",".join(_letter(part) for part in parts if part not in _MARKS)
    return _letter(first) + marks + (_script("_", below) if below else "")


class _UnicodePrinter(TextPrinter):
    def _show(self, node: Basic) -> str:
        if node in (sp.pi, sp.oo, -sp.oo):
            return str(node).replace("pi", "π").replace("oo", "∞")
        return super()._show(node)

    def _power(self, base: Basic, exponent: Basic) -> str:
        if exponent == sp.S.Half:
            inside = self.show(base)
            return f"√{inside}" if _TIGHT.fullmatch(inside) else f"√({inside})"
        closed = f"({self.show(base)})" if base.func in _RANGED else self._closed(base)
        return closed + _script("^", self.show(exponent))

    def _times(self, factors: list[str]) -> str:
        shown = previous = ""
        for position, factor in enumerate(factors, 1):
            if position < len(factors) and factor.startswith(("∑", "∏", "max_", "min_")):
                factor = f"({factor})"
            is_word = re.match("[A-Za-z]{2}", factor)
            tight = not previous or (_TIGHT.fullmatch(previous) and not is_word)
            shown += ("·" if previous and factor[0].isdigit() else "" if tight else " ") + factor
            previous = factor
        return shown

    def _condition(self, node: Basic) -> str:
        if not isinstance(node, ForAll):
            return spelt_condition(node, self.show, "({})".format, _SIGNS)
        if len(node.args[1]) < 3 or not _is_plain_range(node):
            return super()._condition(node)
        return "{} for {} = {}, …, {}".format(*map(self.show, (node.args[0], *node.args[1])))

    def _call(self, node: Basic) -> str:
        if node.func in _FENCES:
            fences = _FENCES[node.func]
            return fences[0] + ", ".join(map(self.show, node.args)) + fences[1]
        if node.func in _RANGED and _is_plain_range(node):
            index, lo, hi = map(self.show, node.args[1])
            start = f"{_RANGED[node.func]}{_script('_', f'{index}={lo}')}{_script('^', hi)}"
            return f"{start} {self._term(node.args[0])}"
        if is_entry(node):
            name, below = _name(node.name), ", ".join(map(self.show, node.args))
            return f"{name}[{below}]" if "_" in name else name + _script("_", below)
        if isinstance(node, sp.Piecewise):
            return f"({', '.join(self._case(*branch) for branch in node.args)})"
        if isinstance(node, Indicator):
            return f"𝟙{{{self.show(node.args[0])}}}"
        if isinstance(node, Expect) and not isinstance(node.args[0], Indicator):
            body, *given = map(self.show, node.args)
            return f"𝔼[{body}{' | ' * bool(given)}{', '.join(given)}]"
        if isinstance(node, sp.Max | sp.Min):
            return (
                f"{node.func.__name__.lower()}{{{', '.join(map(self.show, ordered(node.args)))}}}"
            )
        return super()._call(node)

    def _case(self, value: Basic, test: Boolean) -> str:
        shown = self.show(value)
        return f"else {shown}" if test == sp.true else f"{shown} if {self.show(test)}"


def _is_plain_range(node: Basic) -> bool:
    """Whether it runs from one integer to another, and not over a set or a bare index."""
    over_all = as_supremum(node) or as_over_set(node)
    return not over_all and node.args[1] != bare_range(node.args[1][0])


@cache
def _printer() -> _UnicodePrinter:
    return _UnicodePrinter("Γ", _name)

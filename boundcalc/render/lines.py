"""Words and formulas as plain text, folded to the width of a terminal."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import sympy as sp

from ..syntax.printing.to_text import text

WIDTH = 80
_NARROWEST = 24
# Where a line may break, and how much that is disliked.
_BREAKS = re.compile(
    r"(?P<clause>(?<=[,.:;]) +| +(?=(?:for|if|otherwise)\b))|(?P<relation> (?=(?:[<>]=?|=|<~|≍) ))"
    r"|(?P<sum> (?=[-+] ))|(?P<space>(?<![-+=<>~≍ ]) +)|(?P<product>(?<=[\w)\]])(?=[*/][\w(]))"
)
_DISLIKE = {"clause": 0, "space": 0.1, "relation": 0.3, "sum": 0.4, "product": 1.2}


def plain(line: tuple[Any, ...]) -> str:
    return "".join(piece if isinstance(piece, str) else text(piece) for piece in line)


def folded(content: str, indent: str = "", hanging: str | None = None) -> Iterator[str]:
    """Lines that fit the width, broken late and where the fewest brackets are open."""
    stripped = content.lstrip(" ")
    indent += " " * (len(content) - len(stripped))
    hanging = indent + "    " if hanging is None else hanging
    content = " ".join(stripped.splitlines())
    depths = list(accumulate((c in "([") - (c in ")]") for c in content))
    start = 0
    while len(content) - start > (room := max(WIDTH - len(indent), _NARROWEST)):
        costs = {
            found: 1.5 * depths[found.start() - 1]
            + _DISLIKE[str(found.lastgroup)]
            + 9 * (1 - (found.start() - start) / room) ** 3
            for found in _BREAKS.finditer(content, start + 1, start + 2 * room)
            if found.start() <= start + room
        }
        best = min(costs, key=costs.__getitem__) if costs else _BREAKS.search(content, start + 1)
        if best is None:
            break
        yield indent + content[start : best.start()]
        start, indent = best.end(), hanging
    yield indent + content[start:]


def line_text(line: tuple[Any, ...], indent: str = "") -> Iterator[str]:
    """A folded line. A formula by cases that ends it takes a line for each case."""
    *before, last = line
    if isinstance(last, sp.Eq) and isinstance(last.rhs, sp.Piecewise):
        before, last = [*before, last.lhs, " = "], last.rhs
    if not isinstance(last, sp.Piecewise):
        yield from folded(plain(line), indent)
        return
    lead = plain(tuple(before))
    for position, (value, test) in enumerate(last.args):
        when = "otherwise" if test is sp.true else f"if {text(test)}"
        start, hanging = " " * len(lead) if position else lead, indent + " " * (len(lead) + 2)
        *rows, final = folded(start + text(value), indent, hanging)
        fits = len(final) + len(when) + 2 <= WIDTH
        yield from (*rows, f"{final}  {when}") if fits else (*rows, final, *folded(when, hanging))


def formula_text(formula: Any) -> str:
    """A command's answer: on one line, so that it can be pasted, unless it has cases."""
    return "\n".join(line_text((formula,))) if isinstance(formula, sp.Piecewise) else text(formula)

"""A theorem in words: the steps that are marked as lines, each above those that it rests on.

A mark without words hides the steps below it.
"""

from collections.abc import Iterator
from typing import NamedTuple, cast

from sympy import Basic, Expr, Symbol

from ..algebra.reasons import CONCLUSION
from ..algebra.symbolic import symbolic
from ..kernel.polynomials import Poly
from ..kernel.statements import Statement, Surely
from ..kernel.theorems import Theorem
from ..syntax.printing.to_text import text
from ..terms.build import substitute
from .writing import premises_of

_Pairs = tuple[tuple[Symbol, Expr], ...]


class _Placed(NamedTuple):
    """A theorem, with the terms that later steps put for its variables, the nearest step first."""

    theorem: Theorem
    meanings: tuple[_Pairs, ...] = ()

    def premises(self) -> list["_Placed"]:
        rule, arguments = self.theorem.rule, self.theorem.arguments
        own = {"instantiate": arguments[1:2], "abbreviate": ((arguments[1:3],),)}.get(rule, ())
        meanings = (*cast(tuple[_Pairs, ...], own), *self.meanings)
        return [_Placed(premise, meanings) for premise in premises_of(self.theorem)]

    def shown(self, item: Statement | Basic | Poly) -> str:
        formula = symbolic(item.statement if isinstance(item, Surely) else item)
        for pairs in self.meanings:
            formula = substitute(formula, dict(pairs))
        return text(formula)


def outline(conclusion: Theorem) -> list[str]:
    """The proof of a claim's goal as indented lines, without that of its being defined."""
    return lines_of(premises_of(conclusion)[-1])


def lines_of(theorem: Theorem) -> list[str]:
    seen: set[_Placed] = set()
    return [line for top in _outermost(_Placed(theorem), seen) for line in _block(top, seen)]


def _outermost(start: _Placed, seen: set[_Placed]) -> Iterator[_Placed]:
    """The remarks that have not been printed, and stand under no other."""
    pending = [start]
    while pending:
        if (placed := pending.pop()) not in seen:
            seen.add(placed)
            if placed.theorem.rule != "remark":
                pending += reversed(placed.premises())
            elif placed.theorem.arguments[1]:
                yield placed


def _block(placed: _Placed, seen: set[_Placed]) -> list[str]:
    remark = placed.theorem
    words, formulas = str(remark.arguments[1]), remark.arguments[2]
    assert isinstance(formulas, tuple)
    below = {part: _block(part, seen) for part in _outermost(placed.premises()[0], seen)}
    inner = [line for block in below.values() for line in block]
    label, conclusion, _ = words.partition(CONCLUSION)
    if conclusion and [part.theorem.statement for part in below] == [remark.statement]:
        # The one line below says the same, and gives the reason.
        return [_filled(label, map(placed.shown, formulas)) + inner[0], *inner[1:]]
    if conclusion:
        words = words.replace(CONCLUSION, placed.shown(remark.statement))
    line = _filled(words, map(placed.shown, formulas))
    return [line + (":" if inner else "."), *(f"  {line}" for line in inner)]


def _filled(words: str, formulas: Iterator[str]) -> str:
    first, *pieces = words.split("{}")
    return first + "".join(shown + piece for piece, shown in zip(pieces, formulas, strict=False))

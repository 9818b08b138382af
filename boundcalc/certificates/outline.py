"""A theorem in words: the steps that are marked as lines, each above those that it rests on."""

from collections.abc import Iterator

from sympy import Basic

from ..algebra.reasons import CONCLUSION
from ..algebra.symbolic import symbolic
from ..kernel.polynomials import Poly
from ..kernel.statements import Sign, Surely
from ..kernel.theorems import Theorem
from ..syntax.printing.to_text import text
from .writing import premises_of


def outline(conclusion: Theorem) -> list[str]:
    """The proof of a claim's goal as indented lines, without that of its being defined."""
    return lines_of(premises_of(conclusion)[-1])


def lines_of(theorem: Theorem) -> list[str]:
    return list(_lines(theorem, set()))


def _lines(theorem: Theorem, seen: set[Theorem]) -> Iterator[str]:
    for remark in _outermost(theorem, seen):
        yield from _block(remark, seen)


def _outermost(theorem: Theorem, seen: set[Theorem]) -> Iterator[Theorem]:
    """The remarks that have not been printed, and stand under no other."""
    pending = [theorem]
    while pending:
        if (theorem := pending.pop()) not in seen:
            seen.add(theorem)
            if theorem.rule == "remark":
                yield theorem
            else:
                pending += reversed(premises_of(theorem))


def _block(remark: Theorem, seen: set[Theorem]) -> list[str]:
    words, formulas = str(remark.arguments[1]), remark.arguments[2]
    assert isinstance(formulas, tuple)
    below = {part: _block(part, seen) for part in _outermost(premises_of(remark)[0], seen)}
    inner = [line for block in below.values() for line in block]
    label, conclusion, _ = words.partition(CONCLUSION)
    if conclusion and [part.statement for part in below] == [remark.statement]:
        # The one line below says the same, and gives the reason.
        return [_filled(label, formulas) + inner[0], *inner[1:]]
    statement = remark.statement
    if conclusion:
        shown = text(symbolic(statement.statement if isinstance(statement, Surely) else statement))
        words = words.replace(CONCLUSION, shown)
    return [_filled(words, formulas) + (":" if inner else "."), *(f"  {line}" for line in inner)]


def _filled(words: str, formulas: tuple[Basic | Poly | Sign, ...]) -> str:
    first, *pieces = words.split("{}")
    shown = (text(symbolic(formula)) for formula in formulas)
    return first + "".join(formula + piece for piece, formula in zip(pieces, shown, strict=False))

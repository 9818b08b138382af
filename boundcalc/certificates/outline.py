"""A theorem in words: the steps that are marked as lines, each above those that it rests on."""

from collections.abc import Iterator

from ..algebra.reasons import CONCLUSION
from ..algebra.symbolic import symbolic
from ..kernel.statements import Surely
from ..kernel.theorems import Theorem
from ..syntax.printing.to_text import text
from .writing import premises_of


def outline(conclusion: Theorem) -> list[str]:
    """The proof of a claim's goal as indented lines, without that of its being defined."""
    return lines_of(premises_of(conclusion)[-1])


def lines_of(theorem: Theorem) -> list[str]:
    return list(_lines(theorem, set()))


def _lines(theorem: Theorem, seen: set[Theorem]) -> Iterator[str]:
    pending = [theorem]
    while pending:
        if (theorem := pending.pop()) in seen:
            continue
        seen.add(theorem)
        if theorem.rule != "remark":
            pending += reversed(premises_of(theorem))
            continue
        inner = list(_lines(premises_of(theorem)[0], seen))
        yield _sentence(theorem) + (":" if inner else ".")
        yield from (f"  {line}" for line in inner)


def _sentence(remark: Theorem) -> str:
    _, words, formulas = remark.arguments
    assert isinstance(words, str)
    assert isinstance(formulas, tuple)
    statement = remark.statement
    pieces = words.split("{}")
    if CONCLUSION in words:
        shown = text(symbolic(statement.statement if isinstance(statement, Surely) else statement))
        pieces = [piece.replace(CONCLUSION, shown) for piece in pieces]
    filled = [*(text(symbolic(formula)) for formula in formulas), ""]
    return "".join(piece + formula for piece, formula in zip(pieces, filled, strict=False))

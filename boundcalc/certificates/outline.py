"""A theorem in words: the steps that are marked as lines, each above those that it rests on.

A mark without words hides the steps below it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple, cast

from sympy import Basic, Expr, Symbol

from ..algebra.reasons import CONCLUSION
from ..algebra.symbolic import symbolic
from ..kernel.polynomials import Poly
from ..kernel.sequents import Sequent
from ..kernel.statements import Statement, Surely
from ..syntax.printing.to_text import text
from ..terms.build import substitute
from ..terms.claims import Claim
from .writing import premises_of

_MADE_UP = re.compile(r"([A-Za-z]*)#[\w#]*")
_Pairs = tuple[tuple[Symbol, Expr], ...]


class _InPlace(NamedTuple):
    """A theorem, with the terms that later steps put for its variables, the nearest step first."""

    theorem: Sequent
    meanings: tuple[_Pairs, ...] = ()

    def premises(self) -> list["_InPlace"]:
        rule, arguments = self.theorem.rule, self.theorem.arguments
        own = arguments[1:2] if rule == "instantiate" else ()
        meanings = (*cast(tuple[_Pairs, ...], own), *self.meanings)
        return [_InPlace(premise, meanings) for premise in premises_of(self.theorem)]

    def shown(self, item: Statement | Basic | Poly) -> str:
        formula = symbolic(item.statement if isinstance(item, Surely) else item)
        for pairs in self.meanings:
            formula = substitute(formula, dict(pairs))
        return text(formula)


def outline(conclusion: Sequent) -> list[str]:
    """The proof of a claim's goal as indented lines, without that of its being defined."""
    claim = cast(Claim, conclusion.arguments[0])
    lines = lines_of(premises_of(conclusion)[-1])
    return _with_plain_names(lines, " ".join(map(text, (claim.goal, *claim.given))))


def lines_of(theorem: Sequent) -> list[str]:
    return _blocks(_InPlace(theorem), set(), "")


def _with_plain_names(lines: list[str], claim: str) -> list[str]:
    """A search marks the names that it makes up with #. Each becomes one that is not in use."""
    proof = "\n".join(lines)
    taken, plain = set(re.findall(r"\w+", f"{claim} {proof}")), {}
    for match in _MADE_UP.finditer(proof):
        if match[0] not in plain:
            names = (f"{match[1] or 'u'}_{number}" for number in count(1))
            plain[match[0]] = next(name for name in names if name not in taken)
            taken.add(plain[match[0]])
    return [_MADE_UP.sub(lambda match: plain[match[0]], line) for line in lines]


def _outermost(start: _InPlace, seen: set[_InPlace]) -> Iterator[_InPlace]:
    """The remarks that have not been printed, and stand under no other."""
    pending = [start]
    while pending:
        if (placed := pending.pop()) not in seen:
            seen.add(placed)
            if placed.theorem.rule != "remark":
                pending += reversed(placed.premises())
            elif placed.theorem.arguments[1]:
                yield placed


def _blocks(start: _InPlace, seen: set[_InPlace], above: str) -> list[str]:
    """The lines below one that states `above`. None is said twice over."""
    blocks = (tuple(_block(part, seen, above)) for part in _outermost(start, seen))
    return [line for block in dict.fromkeys(blocks) for line in block]


def _block(placed: _InPlace, seen: set[_InPlace], above: str) -> list[str]:
    remark, premise = placed.theorem, placed.premises()[0]
    words, formulas = str(remark.arguments[1]), remark.arguments[2]
    assert isinstance(formulas, tuple)
    label, conclusion, _ = words.partition(CONCLUSION)
    statement = placed.shown(remark.statement) if conclusion else ""
    if conclusion and _is_restated(placed, statement, seen):
        inner = _blocks(premise, seen, above if label else "")
        return [_filled(label, map(placed.shown, formulas)) + inner[0], *inner[1:]]
    # A case need not repeat the statement that it is a case of.
    subject = "it" if label and statement == above else statement
    shown = [placed.shown(formula) for formula in formulas]
    if words.endswith(f"{CONCLUSION} follows from {{}}") and shown[-1:] == [statement]:
        words, shown = f"{label}{CONCLUSION} is known", shown[:-1]
    line = _filled(words.replace(CONCLUSION, subject), shown)
    inner = _blocks(premise, seen, statement)
    if words.startswith("Let "):
        return [f"{line}.", *inner]
    if not inner and any(_outermost(premise, set())):
        return [f"{line}: see above."]
    return [line + (":" if inner else "."), *(f"  {line}" for line in inner)]


def _is_restated(placed: _InPlace, statement: str, seen: set[_InPlace]) -> bool:
    """Whether the one line below says the same, and gives the reason."""
    below = list(islice(_outermost(placed.premises()[0], set(seen)), 2))
    if len(below) != 1:
        return False
    [part] = below
    is_stated = str(part.theorem.arguments[1]).startswith(CONCLUSION)
    same = part.theorem.statement == placed.theorem.statement
    return same or (is_stated and part.shown(part.theorem.statement) == statement)


def _filled(words: str, formulas: Iterable[str]) -> str:
    first, *pieces = words.split("{}")
    return first + "".join(shown + piece for piece, shown in zip(pieces, formulas, strict=False))

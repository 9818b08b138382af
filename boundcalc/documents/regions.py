"""The parts of a paper, each of which may use a letter in its own way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from ..terms.nodes import BINDERS
from .items import Boundary, Item


def regions(items: Sequence[Item]) -> list[int]:
    """Each item's part: a lemma or its like with the proof that follows it, or a section's text."""
    numbers = count()
    enclosing = [next(numbers)]
    unproved: int | None = None
    found = []
    for item in items:
        if isinstance(item, Boundary):
            is_proof = "proof" in item.name.lower()
            if item.kind == "section":
                enclosing[-1], unproved = next(numbers), None
            elif item.kind == "begin":
                enclosing.append(unproved if is_proof and unproved else next(numbers))
                unproved = None
            elif len(enclosing) > 1:
                ended = enclosing.pop()
                unproved = None if is_proof else ended
        found.append(enclosing[-1])
    return found


def limits_in(formulas: Iterable[Any]) -> set[str]:
    """The names up to which the formulas sum, and which they therefore mean to be integers."""
    binders = (node for formula in formulas for node in formula.atoms(*BINDERS))
    ends = (end.as_coeff_Add()[1] for node in binders for end in node.args[1][1:])
    return {end.name for end in ends if end.is_Symbol}


class Limits:
    """The names that each part of a paper sums up to."""

    def __init__(self) -> None:
        self.within: dict[int, set[str]] = defaultdict(set)
        self.anywhere: set[str] = set()

    def add(self, region: int, names: set[str]) -> None:
        self.within[region] |= names
        self.anywhere |= names

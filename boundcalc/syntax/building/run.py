"""A position in a run of factors, as the grammar leaves it."""

from abc import ABC, abstractmethod
from typing import Any

from ..grammar import Node, bracket_of, kind_of, split_scripts
from .context import Context

INFIX = ("TIMES", "OVER", "POWER", "SIGN")
# Each `SUP`, `SUB` or `MARK` on an atom, with its argument.
Scripts = list[tuple[Node, Node]]


class Run(ABC):
    def __init__(self, context: Context, node: Node) -> None:
        self.context = context
        self.nodes: list[Node] = node.children if kind_of(node) == "term" else [node]
        self.position = 0
        # The indices of the sums that reach to the end of this run, each with its sign.
        self.open_indices: dict[str, Node] = {}

    @abstractmethod
    def factor(self) -> Any:
        """The value of the next factor, with its sign and its power."""

    @abstractmethod
    def factors(self) -> list[tuple[Any, Node]]:
        """The rest of the run, as factors, each with the node that it starts at."""

    @abstractmethod
    def scripted(self, value: Any, scripts: Scripts) -> Any:
        """The value under its powers and marks."""

    def ahead(self, distance: int = 0) -> Node:
        position = self.position + distance
        return self.nodes[position] if position < len(self.nodes) else None

    def peek(self) -> str | None:
        return kind_of(self.nodes[self.position]) if self.position < len(self.nodes) else None

    def take(self) -> Node:
        self.position += 1
        return self.last

    @property
    def last(self) -> Node:
        return self.nodes[self.position - 1]

    def adjacent(self) -> Node:
        """The atom of the factor that follows with no sign between, if there is one."""
        return None if self.peek() in (None, *INFIX) else split_scripts(self.ahead())[0]

    def adjacent_bracket(self) -> str | None:
        return None if (atom := self.adjacent()) is None else bracket_of(atom)

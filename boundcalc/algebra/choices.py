"""Case distinctions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .poly import Fact

Clause = Sequence[Sequence[Fact]]  # all the facts of at least one of its options hold


class Case(NamedTuple):
    conditions: tuple[Any, ...]
    value: Any = None  # what the term equals there


class Choice(NamedTuple):
    """Cases that cover the region, about one term or one disjunctive hypothesis."""

    subject: Any
    cases: tuple[Case, ...]
    # The same cases in normal form, if each is defined on the whole region.
    facts: Clause | None = None

    @property
    def is_expansion(self) -> bool:
        """Whether the one case is that a large term is multiplied out."""
        return bool(self.cases[0].value == self.subject)

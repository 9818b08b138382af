"""Recent steps of a paper, which are offered to a later one that is otherwise undecided."""

from collections import deque
from dataclasses import dataclass

from ..facts import Fact
from ..terms.nodes import is_order_claim, names_in

# How many earlier displays are looked at, and the steps of how many are offered.
_WINDOW, _MOST_OFFERED = 30, 4


@dataclass(frozen=True)
class _Hint:
    fact: Fact
    held: set[str]
    # The definitions whose domains it takes for granted.
    granted: frozenset[Fact]


class EarlierSteps:
    def __init__(self) -> None:
        self._recent: deque[list[_Hint]] = deque(maxlen=_WINDOW)
        self._current: list[_Hint] = []

    def add(self, fact: Fact, definitions: tuple[Fact, ...]) -> None:
        (relation,) = fact.statements
        if not is_order_claim(relation):
            granted = frozenset(definition for definition in definitions if definition.domain)
            self._current.append(_Hint(fact, names_in(relation), granted))

    def end_display(self) -> None:
        if self._current:
            self._recent.append(self._current)
        self._current = []

    def forget(self) -> None:
        self._recent.clear()
        self._current = []

    def offered_to(self, step: Fact) -> tuple[Fact, ...]:
        """Only what would be proved at this step too."""
        held, names = names_in(step.statements[0]), step.names

        def fits(earlier: _Hint) -> bool:
            theirs = earlier.fact.names
            return (
                earlier.held & theirs.vectors == earlier.held & names.vectors
                and theirs.integers <= names.integers
                and earlier.granted <= set(step.uses)
            )

        related = [steps for steps in self._recent if any(s.held & held for s in steps)]
        return tuple(s.fact for steps in related[-_MOST_OFFERED:] for s in steps if fits(s))

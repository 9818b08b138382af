"""What the searches for a counterexample hand to the checker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Counterexample:
    """An exact point, confirmed to meet every hypothesis and to break the goal.

    Keys are names, entries such as `r[2]` and values such as `f(1)`. A value is an exact SymPy
    number, or an `ImmutableMatrix` of them for a vector.
    """

    point: Mapping[str, Any]
    # Both sides there, as decimals with enough digits to tell them apart.
    lhs: str = ""
    rhs: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Escape:
    """A path in the region, in `s` → ∞, on which the ratio of the sides is shown unbounded."""

    point: Mapping[str, Any]
    ratio: Any = None  # the order of the ratio along it
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sampling:
    """What the user asks of a sampling run."""

    samples: int | None = None
    ranges: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Samples:
    """A run that met no counterexample: its valid points, and the least (rhs − lhs)/scale."""

    count: int
    margin: float
    # How many of them are distinct and not degenerate, counted up to the number that is `needed`.
    telling: int = 0
    needed: int = 1
    is_exhaustive: bool = False  # whether they are shown to be all the points of the region

    @property
    def suffice(self) -> bool:
        return self.is_exhaustive or self.telling >= self.needed

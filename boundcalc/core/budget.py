"""How hard, and for how long, a search may work."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from numbers import Real
from time import monotonic

from .errors import BoundcalcError

_LONGEST_TIMEOUT = 1e6


class Effort(IntEnum):
    """Searches are run at each effort in turn, so that easy claims stay cheap.

    The first two are bounded by counts of work, not by the clock, and so are repeatable.
    """

    QUICK = 0  # about 10 ms
    NORMAL = 1  # about 200 ms
    DEEP = 2  # until the deadline


class OutOfTime(Exception):
    """A budget's deadline has passed."""


class CalledOff(BaseException):
    """The answer is no longer wanted. No search catches this, so none remembers a failure."""


# Each is told the time at every look at the clock, and may raise `CalledOff`.
watchers: list[Callable[[float], None]] = []


@dataclass(frozen=True)
class Budget:
    deadline: float  # on the monotonic clock
    effort: Effort = Effort.DEEP
    seed: int = 0
    # Whether the claim is expected to hold, which decides what is sought first.
    expected: bool | None = None
    # The deadlines that cut work short, here or in a share of this budget.
    missed: set[float] = field(default_factory=set, compare=False, repr=False)

    @classmethod
    def of(cls, seconds: float, effort: Effort = Effort.DEEP, seed: int = 0) -> "Budget":
        return cls(monotonic() + seconds, effort, seed)

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - monotonic())

    def at(self, effort: Effort) -> "Budget":
        return replace(self, effort=effort)

    def share(self, fraction: float) -> "Budget":
        """A budget that ends after this fraction of the time that is left."""
        return replace(self, deadline=monotonic() + fraction * self.remaining)

    def check(self) -> None:
        now = monotonic()
        for watch in watchers:
            watch(now)
        if now > self.deadline:
            self.missed.add(self.deadline)
            raise OutOfTime


def read_timeout(seconds: float) -> float:
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= _LONGEST_TIMEOUT:
        raise BoundcalcError(
            f"timeout is a number of seconds above 0 and up to {_LONGEST_TIMEOUT:,.0f}, "
            f"not {seconds!r}"
        )
    return float(seconds)

"""What is known where a link stands, and what came of checking it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sympy.logic.boolalg import Boolean

from ...certificates.format import Certificate
from ...syntax.loose.habits import Habit, Lexeme
from ...syntax.loose.shapes import Form
from ...terms.claims import Claim
from ...terms.evidence import Counterexample


class CounterRange(NamedTuple):
    letter: str
    first: Form
    last: Form | None


@dataclass(frozen=True)
class Citable:
    """A statement that a link may use."""

    relation: Form
    # The letters for which it holds at any value, within their ranges.
    general: frozenset[str] = frozenset()
    ranges: tuple[CounterRange, ...] = ()
    # What must be shown before it is used.
    conditions: tuple[Form, ...] = ()
    # Whether it holds only on some event, and so may not be averaged.
    on_event: bool = False
    # Whether it is from elsewhere in the paper, and may be about something else.
    is_far: bool = False
    is_supposed: bool = False
    # Whether nothing ties it to the link but their likeness. It is then tried last.
    is_spare: bool = False
    # Whether draws meet it unasked, so that every proof is to be given it.
    is_built_in: bool = False


class Lexicon(NamedTuple):
    """What the paper shows of the names around a link, each by its label."""

    declared: Mapping[str, str]
    likely: Mapping[str, str]
    steady: frozenset[str]  # not random
    # For an iterate, by how many steps it lags behind the time at which it is known.
    iterates: Mapping[str, int]
    # The vectors that are neither drawn nor defined, and so are fixed in an average over a draw.
    points: frozenset[str]


def steady_entry(label: str, index: str) -> str:
    """How `Lexicon.steady` has one entry of a sequence whose others may be random."""
    return f"{label} at {index}"


class Typed(NamedTuple):
    """One side as its author typed it."""

    tokens: tuple[Lexeme, ...]
    text: str  # of its whole display


@dataclass(frozen=True, eq=False)
class LinkTask:
    relation: Form
    premises: tuple[Citable, ...]  # the nearest first
    lexicon: Lexicon
    # The rest serves the search for a slip, which is made only if there are sides.
    sides: tuple[Typed, ...] = ()
    habits: Mapping[str, Habit] = field(default_factory=dict)
    rows: tuple[Typed, ...] = ()  # sides of the links just before
    # The links before and after it in its chain.
    neighbours: tuple[Form | None, Form | None] = (None, None)
    # The labels of the names that stand nowhere else in its proof.
    strays: frozenset[str] = frozenset()
    # If it has been refuted from the comments alone, the premises that a witness must meet too.
    to_meet: frozenset[int] | None = None


class Support(NamedTuple):
    """A claim, where its hypotheses come from, and its proof if the kernel has accepted one."""

    claim: Claim
    certificate: Certificate | None
    # Each hypothesis that a premise gives, with the position of that premise.
    used: tuple[tuple[Boolean, int], ...]
    # The hypotheses that only say that the link is defined.
    domain: tuple[Boolean, ...]
    # Those that nothing gives.
    lacking: tuple[Boolean, ...]


class Slip(NamedTuple):
    change: str  # in words
    suggestion: str  # the link as corrected, in LaTeX
    support: Support | None  # of the corrected link; None if that only holds at every draw
    printed: Support
    witness: Counterexample | None  # None if the point is known in floating point only
    # Which side is corrected: 0 or 1, or None for the sign between them.
    side: int | None
    # Whether that mends the link on the other end of the side too.
    mends_neighbour: bool
    certainty: int


class LinkOutcome(NamedTuple):
    support: Support | None = None
    slip: Slip | None = None
    # The positions of the premises that bear on a link which is not proved.
    bearing: tuple[int, ...] = ()
    # The link from those of them that are `to_meet`, if any are.
    in_context: Support | None = None
    # Whether it fails at a draw that meets the definitions and the bounds on its parameters.
    fails: bool = False

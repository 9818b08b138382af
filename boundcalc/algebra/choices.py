"""Case distinctions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sympy import Basic

from ..kernel.definitions import Unfolding
from ..kernel.theorems import Theorem
from .inequalities import Inequality

Clause = Sequence[Sequence[Inequality]]  # all the facts of at least one of its options hold


class Choice(NamedTuple):
    """Cases that cover the region, about one term or one disjunctive hypothesis.

    A large term has no cases: it is to be multiplied out.
    """

    subject: Basic
    cases: tuple[Unfolding, ...]
    # From a theorem for each case, the one that holds in all.
    join: Callable[[Sequence[Theorem]], Theorem] | None = None
    # The same cases in normal form, if each is defined on the whole region.
    facts: Clause | None = None

"""The table of cited laws. A law is a function of some terms, which notes its guards.

The kernel's `cite_law` makes a theorem of the formula that it returns. That must hold for any terms
that make it well sorted and defined, wherever the guards do.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ..build import relation
from ..claims import Names
from ..randomness import exposed


class DoesNotApply(Exception):
    """The terms do not have the form that a law is about."""


class Guards:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.needed: list[Boolean] = []
        self.sure: list[Boolean] = []
        self.steady: set[str] = set()

    def need(self, *conditions: Boolean | tuple[Expr, str, Expr | int]) -> None:
        self.needed += (relation(*c) if isinstance(c, tuple) else c for c in conditions)

    def need_surely(self, *conditions: Boolean) -> None:
        self.sure += conditions

    def need_steady(self, *terms: Basic) -> None:
        """That the terms are not random."""
        self.steady.update(*map(exposed, terms))


def expect(condition: object) -> None:
    if not condition:
        raise DoesNotApply


class CitedLaw(NamedTuple):
    subject: str  # the oracle that a verdict names
    words: str
    statement: Callable[..., Boolean]


LAWS: dict[str, CitedLaw] = {}
Statement = TypeVar("Statement", bound=Callable[..., Boolean])


def cited_law(subject: str, words: str) -> Callable[[Statement], Statement]:
    def entered(statement: Statement) -> Statement:
        assert statement.__name__ not in LAWS
        LAWS[statement.__name__] = CitedLaw(subject, words, statement)
        return statement

    return entered

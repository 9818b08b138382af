"""Orders of magnitude as products of atoms, and the facts that relate them.

Think of a sequence of points in the region along which every comparison settles, with the
constants fixed. Each quantity then has a *level*: its logarithm, up to bounded terms. A product
adds levels and a sum takes the largest, so facts about orders are linear in the atoms' levels.

A quantity that is zero gets a level far below all others. Every fact must survive that.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr

from ...terms.nodes import size

# In exponents: a positive number as small as is needed, and its square, which is far smaller.
SMALL = sp.Dummy("small")
TINY = sp.Dummy("tiny")
_LARGEST_CANONICAL = 80


class Unsupported(Exception):
    """A formula is beyond a method, which therefore shows nothing."""


class Unit(sp.Dummy):
    """A quantity that may vary, but only between two positive constants."""


@lru_cache(maxsize=8192)
def canonical(constant: Expr) -> Expr:
    """One form for a constant, so that equal exponents cancel."""
    if constant.is_Atom or size(constant) > _LARGEST_CANONICAL:
        return constant
    if any(power.exp.is_negative and power.base.free_symbols for power in constant.atoms(sp.Pow)):
        return sp.cancel(constant)
    if constant.has(sp.log):
        constant = sp.expand_log(constant, factor=True)
    return sp.expand(constant, power_base=False, power_exp=False, log=False)


@lru_cache(maxsize=8192)
def _plus(first: Expr, second: Expr) -> Expr:
    return canonical(first + second)


@lru_cache(maxsize=8192)
def _times(first: Expr, second: Any) -> Expr:
    return canonical(first * second)


class Kind(Enum):
    PLAIN = auto()  # a variable, or a formula known only through its facts
    CONSTANT = auto()  # a constant that may be zero
    LOG = auto()  # 1 + |log(inner)|
    EXP = auto()  # exp of a non-negative formula whose order is `inner`
    SUM = auto()  # the largest of `terms`; `formula` is Min where its reciprocal was asked for
    NAMED = auto()  # a formula that reads better than its order, which is `inner`


@dataclass(eq=False)
class Atom:
    kind: Kind
    formula: Any = None
    inner: "Monomial | None" = None
    terms: tuple["Monomial", ...] = ()
    facts: list["Clause"] = field(default_factory=list)
    # +1 if known to be at least of order 1, -1 if at most.
    trend: int = 0
    # For a logarithm that may be near zero, the order of its argument's distance from 1.
    excess: "Monomial | None" = None
    # The orders that a difference has in parts of the region.
    likenesses: list["Monomial"] = field(default_factory=list)


class Monomial:
    """A product of powers of atoms, whose exponents are constants."""

    __slots__ = ("_key", "powers")

    def __init__(self, powers: Mapping[Atom, Expr]) -> None:
        self.powers = {atom: e for atom, e in powers.items() if e is not sp.S.Zero}
        self._key = frozenset(self.powers.items())

    @staticmethod
    def of(atom: Atom) -> "Monomial":
        return Monomial({atom: sp.S.One})

    def __mul__(self, other: "Monomial") -> "Monomial":
        powers = dict(self.powers)
        for atom, e in other.powers.items():
            powers[atom] = _plus(powers[atom], e) if atom in powers else e
        return Monomial(powers)

    def __pow__(self, exponent: Any) -> "Monomial":
        return Monomial({atom: _times(e, exponent) for atom, e in self.powers.items()})

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def without(self, atoms: Iterable[Atom]) -> "Monomial":
        dropped = set(atoms)
        return Monomial({atom: e for atom, e in self.powers.items() if atom not in dropped})


ONE = Monomial({})
# The order of the largest of some monomials; with none, zero.
Order = tuple[Monomial, ...]


class Row(NamedTuple):
    """The monomial's level is at least zero or, if `strict`, above it."""

    monomial: Monomial
    strict: bool = False

    def negated(self) -> "Row":
        return Row(self.monomial**-1, not self.strict)


class Clause(NamedTuple):
    """All the rows of at least one option hold; `reason` is the hypothesis that says so."""

    options: tuple[tuple[Row, ...], ...]
    reason: Any = None


def at_most(small: Order, large: Order, reason: Any = None) -> list[Clause]:
    """The facts that say small ≲ large."""
    return [
        Clause(tuple((Row(bound / term),) for bound in large), reason)
        for term in small
        if large and term not in large
    ]


def equivalent(first: Order, second: Order, reason: Any = None) -> list[Clause]:
    return at_most(first, second, reason) + at_most(second, first, reason)


def mention(monomial: Monomial) -> Clause:
    """A trivial fact, which brings the facts of the monomial's atoms into a search."""
    return Clause(((Row(monomial),), (Row(monomial**-1),)))


def atoms_in(monomials: Iterable[Monomial]) -> Iterator[Atom]:
    """The atoms of the monomials and those that they are made of, with repeats."""
    for monomial in monomials:
        for atom in monomial.powers:
            yield atom
            yield from atoms_in(atom.terms if atom.inner is None else [atom.inner])

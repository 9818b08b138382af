"""Orders of magnitude as products of atoms, and the facts that relate them.

Think of a sequence of points in the region along which every comparison settles, with the
constants fixed. Each quantity then has a *level*: its logarithm, up to bounded terms. A product
adds levels and a sum takes the largest, so facts about orders are linear in the atoms' levels.

A quantity that is zero gets a level far below all others. Every fact must survive that.
In the kernel zero is zero, and where a proof divides by a quantity its being zero is a case apart.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason, using
from ...kernel import magnitudes
from ...kernel.magnitudes import Base, Below, Product, alone, as_poly, below, multiplied
from ...kernel.polynomials import Poly
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import below_one, compare, split_order
from ...kernel.theorems import Theorem
from ...terms.nodes import size
from .obligations import Unchecked

# In exponents: a positive number as small as is needed, and its square, which is far smaller.
SMALL = sp.Dummy("small")
TINY = sp.Dummy("tiny")
EPSILON = sp.Symbol("(small)")  # what the kernel calls the first
_LARGEST_CANONICAL = 80
_UNITS = count(1)


class Unsupported(Exception):
    """A formula is beyond a method, which therefore shows nothing."""


def new_unit() -> Symbol:
    """A quantity that may vary, but only between two positive constants."""
    return Symbol(f"(unit {next(_UNITS)})")


def is_unit(node: Basic) -> bool:
    return isinstance(node, Symbol) and node.name.startswith("(unit ")


def units_in(*nodes: Basic) -> list[Symbol]:
    return sorted(filter(is_unit, sp.Tuple(*nodes).free_symbols), key=str)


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
def _times(first: Expr, second: Boolean) -> Expr:
    return canonical(first * second)


class Kind(Enum):
    PLAIN = auto()  # a variable, or a formula known only through its facts
    CONSTANT = auto()  # a constant that may be zero
    LOG = auto()  # 1 + |log(inner)|
    EXP = auto()  # exp of a non-negative formula whose order is `inner`
    SUM = auto()  # the largest of `terms`; `formula` is Min where its reciprocal was asked for
    NAMED = auto()  # a formula that reads better than its order, which is `inner`


@dataclass(eq=False)
class OrderAtom:
    kind: Kind
    formula: Any = None
    inner: "Monomial | None" = None
    terms: tuple["Monomial", ...] = ()
    facts: list["Clause"] = field(default_factory=list)
    # +1 if known to be at least of order 1, -1 if at most.
    trend: int = 0
    trend_fact: "Clause | None" = None
    # The formula whose absolute value it is, and why its logarithm has the order that it has.
    term: Expr | None = None
    law: Reason | None = None
    # For a logarithm that may be near zero, the order of its argument's distance from 1.
    excess: "Monomial | None" = None
    # The orders that a difference has in parts of the region.
    likenesses: list["Monomial"] = field(default_factory=list)

    @cached_property
    def base(self) -> Base:
        """The atom as the kernel has it."""
        if self.kind is Kind.SUM:
            return magnitudes.largest(as_order(self.terms))
        if self.kind is Kind.LOG and self.inner is not None:
            return magnitudes.Logarithm(as_product(self.inner))
        if self.term is None or has_remainder(self.term):
            raise Unchecked("standard orders")
        return self.term

    def learn_trend(self, fact: "Clause") -> None:
        """Note a fact which says that a rational power of the atom is at least of order 1."""
        self.trend = 1 if fact.options[0][0].monomial.powers[self] > 0 else -1
        self.trend_fact = fact


def has_remainder(formula: Expr) -> bool:
    """Whether it holds the unknown rest of an expansion."""
    return any(x.is_Dummy for x in formula.free_symbols)


class Monomial:
    """A product of powers of atoms, whose exponents are constants."""

    __slots__ = ("_key", "powers")

    def __init__(self, powers: Mapping[OrderAtom, Expr]) -> None:
        self.powers = {atom: e for atom, e in powers.items() if e is not sp.S.Zero}
        self._key = frozenset(self.powers.items())

    @staticmethod
    def of(atom: OrderAtom) -> "Monomial":
        return Monomial({atom: sp.S.One})

    def __mul__(self, other: "Monomial") -> "Monomial":
        powers = dict(self.powers)
        for atom, e in other.powers.items():
            powers[atom] = _plus(powers[atom], e) if atom in powers else e
        return Monomial(powers)

    def __pow__(self, exponent: Expr) -> "Monomial":
        return Monomial({atom: _times(e, exponent) for atom, e in self.powers.items()})

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def without(self, atoms: Iterable[OrderAtom]) -> "Monomial":
        dropped = set(atoms)
        return Monomial({atom: e for atom, e in self.powers.items() if atom not in dropped})


ONE = Monomial({})
# The order of the largest of some monomials; with none, zero.
Order = tuple[Monomial, ...]


class Measure(Order):
    """The order of a formula, with the reason for it: a theorem that the two are `Alike`."""

    term: Expr
    why: Reason


def measure(term: Expr, order: Order, why: Reason) -> Measure:
    found = Measure(order)
    found.term, found.why = term, Later(why)
    return found


@lru_cache(maxsize=4096)
def as_exponent(constant: Expr) -> Poly:
    return as_poly(constant.xreplace({SMALL: EPSILON, TINY: EPSILON**2}))


@lru_cache(maxsize=4096)
def as_product(monomial: Monomial) -> Product:
    return multiplied(*((alone(atom.base), as_exponent(e)) for atom, e in monomial.powers.items()))


def as_order(order: Order) -> magnitudes.Order:
    return tuple(map(as_product, order))


class LevelRow(NamedTuple):
    """The monomial's level is at least zero or, if `strict`, above it."""

    monomial: Monomial
    strict: bool = False

    def negated(self) -> "LevelRow":
        return LevelRow(self.monomial**-1, not self.strict)


class Grounds(NamedTuple):
    """Why a clause holds."""

    # The theorem for one of the rows of a case: an option, where the earlier options fail.
    row: Callable[[LevelRow, Sequence[LevelRow]], Theorem]
    # From a contradiction in each case, where the earlier cases fail, one without a case.
    join: Callable[[Sequence[Theorem]], Theorem] | None = None
    # For a row that holds only for a small enough SMALL, the logarithms that it compares.
    laws: Mapping[LevelRow, tuple[Reason, Reason]] = {}


class Clause(NamedTuple):
    """All the rows of at least one option hold; `source` is the hypothesis that says so."""

    options: tuple[tuple[LevelRow, ...], ...]
    grounds: Grounds | None = None
    source: Boolean | None = None


def at_most(
    small: Order, large: Order, why: Callable[[], Iterable[Theorem]], source: Boolean | None = None
) -> list[Clause]:
    """The facts that say small ≲ large, which follows from some theorems by transitivity."""
    lemmas = Later(lambda: tuple(why()))
    return [_fact(term, large, lemmas, source) for term in small if large and term not in large]


def _fact(
    term: Monomial, large: Order, lemmas: Callable[[], tuple[Theorem, ...]], source: Boolean | None
) -> Clause:
    rows = {LevelRow(bound / term): bound for bound in large}
    whole = Later(lambda: chained((term,), large, lemmas()))

    def theorem(row: LevelRow, _: Sequence[LevelRow]) -> Theorem:
        bound = rows[row.negated() if row.strict else row]
        case = below(as_product(term), as_product(bound), not row.strict)
        return whole() if len(rows) == 1 else assume(case)

    def join(branches: Sequence[Theorem]) -> Theorem:
        absurdity = using(below_one(as_product(term), as_order(large)), whole())
        for bound, branch in reversed(list(zip(rows.values(), branches, strict=True))):
            absurdity = split_order(below(as_product(term), as_product(bound)), branch, absurdity)
        return absurdity

    return Clause(tuple((row,) for row in rows), Grounds(theorem, join), source)


def chained(small: Order, large: Order, lemmas: Sequence[Theorem]) -> Theorem:
    wanted = Below(as_order(small), as_order(large), True)
    if len(lemmas) == 1 and lemmas[0].statement == wanted:
        return lemmas[0]
    return compare(wanted, frozenset(), tuple(lemmas))


def equivalent(first: Order, second: Order, why: Callable[[], Iterable[Theorem]]) -> list[Clause]:
    return at_most(first, second, why) + at_most(second, first, why)


def mention(monomial: Monomial) -> Clause:
    """A trivial fact, which brings the facts of the monomial's atoms into a search."""
    return Clause(((LevelRow(monomial),), (LevelRow(monomial**-1),)))


def atoms_in(monomials: Iterable[Monomial]) -> Iterator[OrderAtom]:
    """The atoms of the monomials and those that they are made of, with repeats."""
    for monomial in monomials:
        for atom in monomial.powers:
            yield atom
            yield from atoms_in(atom.terms if atom.inner is None else [atom.inner])

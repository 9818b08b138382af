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
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason
from ...kernel import magnitudes
from ...kernel.elementary import Algebra
from ...kernel.magnitudes import Base, Below, Product, alone, below, multiplied
from ...kernel.polynomials import Poly, Unrepresentable, variable
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import compare
from ...kernel.sequents import Sequent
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
def _times(first: Expr, second: Expr) -> Expr:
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
    formula: Expr = None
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
        self.trend = 1 if next(iter(fact.rows)).monomial.powers[self] > 0 else -1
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
        return _ratio(self, other) if other.powers else self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def without(self, atoms: Iterable[OrderAtom]) -> "Monomial":
        dropped = set(atoms)
        return Monomial({atom: e for atom, e in self.powers.items() if atom not in dropped})


@lru_cache(maxsize=1 << 14)
def _ratio(first: Monomial, second: Monomial) -> Monomial:
    return first * second**-1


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


class _Exponents(Algebra):
    def convert(self, node: Expr, values: dict[Expr, Poly]) -> Poly:
        try:
            return super().convert(node, values)
        except Unrepresentable:
            return Poly.of(variable(node))


@lru_cache(maxsize=4096)
def as_exponent(constant: Expr) -> Poly:
    """With a variable for each part that is not smooth."""
    return _Exponents().read(constant.xreplace({SMALL: EPSILON, TINY: EPSILON**2}), {})


@lru_cache(maxsize=4096)
def as_product(monomial: Monomial) -> Product:
    return multiplied(*((alone(atom.base), as_exponent(e)) for atom, e in monomial.powers.items()))


def as_order(order: Order) -> magnitudes.Order:
    return tuple(map(as_product, order))


class LevelRow(NamedTuple):
    """`large` is at least of the order of `small` or, if `strict`, is far above it."""

    large: Monomial
    small: Monomial = ONE
    strict: bool = False

    @property
    def monomial(self) -> Monomial:
        """The ratio, whose level is at least zero, or above it."""
        return self.large / self.small

    @property
    def statement(self) -> Below:
        sides = (self.large, self.small) if self.strict else (self.small, self.large)
        return below(as_product(sides[0]), as_product(sides[1]), not self.strict)

    def negated(self) -> "LevelRow":
        return LevelRow(self.small, self.large, not self.strict)


class Clause(NamedTuple):
    """Where all of the conditions hold, so do the rows, each for a reason that supposes them."""

    conditions: tuple[LevelRow, ...]
    rows: Mapping[LevelRow, Reason]
    source: Boolean | None = None  # the hypothesis that says so
    laws: tuple[Reason, ...] = ()  # of the logarithms, if a row needs SMALL to be small enough


def at_most(
    small: Order, large: Order, why: Callable[[], Iterable[Sequent]], source: Boolean | None = None
) -> list[Clause]:
    """The facts that say small ≲ large, which follows from some theorems by transitivity."""
    lemmas = Later(lambda: tuple(why()))

    def fact(term: Monomial) -> Clause:
        """The term is below the last of the others, if it is far above the rest."""
        above = tuple(LevelRow(term, bound, strict=True) for bound in large[:-1])

        def reason() -> Sequent:
            return chained((term,), large[-1:], [*lemmas(), *(assume(r.statement) for r in above)])

        return Clause(above, {LevelRow(large[-1], term): Later(reason)}, source)

    return [fact(term) for term in small if large and term not in large]


def chained(small: Order, large: Order, lemmas: Sequence[Sequent]) -> Sequent:
    wanted = Below(as_order(small), as_order(large), True)
    if len(lemmas) == 1 and lemmas[0].statement == wanted:
        return lemmas[0]
    return compare(wanted, frozenset(), tuple(lemmas))


def equivalent(first: Order, second: Order, why: Callable[[], Iterable[Sequent]]) -> list[Clause]:
    return at_most(first, second, why) + at_most(second, first, why)


def atoms_in(monomials: Iterable[Monomial]) -> Iterator[OrderAtom]:
    """The atoms of the monomials and those that they are made of, with repeats."""
    for monomial in monomials:
        for atom in monomial.powers:
            yield atom
            yield from atoms_in(atom.terms if atom.inner is None else [atom.inner])

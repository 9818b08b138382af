"""What a theorem can say about orders of magnitude.

Here a *point* is a sequence of points along which every comparison settles, with the names that
are declared constant fixed. `f <~ g` holds there if f/g is bounded above along it, and so it holds
on a region exactly if it does at all such points. Every other rule keeps its meaning.

A `Product` is that of |base|^exponent, with the exponents of equal bases added first. It is 0 if a
base is 0 and its exponent is not, whatever that exponent's sign. An `Order` is a sum of products.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from sympy import Expr

from .factoring import factor, raised
from .polynomials import ONE, ZERO, Poly, applied, digest, product, variable
from .statements import Judgement, parts_of


@dataclass(frozen=True, slots=True)
class Largest(Judgement):
    """As a base: the sum of the terms."""

    terms: "Order"


@dataclass(frozen=True, slots=True)
class Logarithm(Judgement):
    """As a base: 1 + |log(argument)|, or 1 if the argument is 0."""

    argument: "Product"


Base: TypeAlias = Expr | Largest | Logarithm
Product: TypeAlias = tuple[tuple[Base, Poly], ...]
Order: TypeAlias = tuple[Product, ...]


@dataclass(frozen=True, slots=True)
class Below(Judgement):
    """`small` is at most a constant times `large` or, unless it `holds`, is not."""

    small: Order
    large: Order
    holds: bool


@dataclass(frozen=True, slots=True)
class Alike(Judgement):
    """The term's absolute value has this order, and `sign` times the term is not negative."""

    term: Expr
    order: Order
    sign: int


@dataclass(frozen=True, slots=True)
class LogOf(Judgement):
    """The argument is not 0, and 1 + |log(argument)| has the order of 1 + `size`."""

    argument: Product
    size: Product


def below(small: Product, large: Product, holds: bool = True) -> Below:
    return Below((small,), (large,), holds)


def alone(base: Base) -> Product:
    return ((base, ONE),)


def largest(terms: Order) -> Largest:
    return Largest(tuple(sorted(set(terms), key=_rank)))


@lru_cache(maxsize=1 << 13)
def multiplied(*powers: tuple[Product, Poly]) -> Product:
    """A product of powers of products, in the one form that equal products share."""
    exponents: dict[Base, Poly] = {}
    for factors, power in powers:
        for base, exponent in factors:
            exponents[base] = exponents.get(base, ZERO) + exponent * power
    pairs = ((base, _in_lowest_terms(exponents[base])) for base in sorted(exponents, key=_rank))
    return tuple(pair for pair in pairs if pair[1])


def _in_lowest_terms(poly: Poly) -> Poly:
    if all(atom.kind != "sum" for atom in poly.atoms):
        return poly
    scale, powers = factor(poly)
    return product([Poly.number(scale), *(raised(base, count) for base, count in powers)])


@lru_cache(maxsize=4096)
def _rank(part: object) -> int:
    """A digest, by which bases sort alike in every run."""
    if isinstance(part, Expr | Poly):
        return int(applied("sum", part) if isinstance(part, Poly) else variable(part))
    return digest(*map(_rank, parts_of(part)))

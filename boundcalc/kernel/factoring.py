"""Common denominators and irreducible factors."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from .polynomials import Atom, Exponent, Poly, Rational, Unrepresentable, applied, product, total

_MAX_DEGREE = 48
_MAX_TERMS = 600


class Factors(NamedTuple):
    """`scale` times powers of polynomials. A base with a fractional exponent is not negative."""

    scale: Rational
    powers: tuple[tuple[Poly, Exponent], ...]


@lru_cache(maxsize=8192)
def together(poly: Poly) -> tuple[dict[Atom, Exponent], Poly]:
    """A monomial and a numerator, free of denominators and common atoms, with this product."""
    common: dict[Atom, Exponent] = {}
    while poly:
        rows = [dict(monomial) for monomial in poly.terms]
        least = {a: e for a in poly.atoms if (e := min(row.get(a, 0) for row in rows))}
        if not least:
            break
        for atom, exponent in least.items():
            common[atom] = common.get(atom, 0) + exponent
        poly = total(
            Poly.term(row | {a: row.get(a, 0) - e for a, e in least.items()}, c)
            for row, c in zip(rows, poly.terms.values(), strict=True)
        )
    return common, poly


def is_zero(poly: Poly) -> bool:
    return not poly or (any(a.kind == "sum" for a in poly.atoms) and not together(poly)[1])


@lru_cache(maxsize=8192)
def factor(poly: Poly) -> Factors:
    common, numerator = together(poly)
    if not numerator:
        return Factors(fmpq(0), ())
    scale, parts = _irreducible(numerator)
    powers: dict[Poly, Exponent] = {}
    for atom, exponent in common.items():
        base = atom.argument if atom.kind == "sum" else Poly.of(atom)
        powers[base] = powers.get(base, 0) + exponent
    for base, count in parts:
        if -base in powers:
            base, scale = -base, scale * (-1) ** count
        powers[base] = powers.get(base, 0) + count
    return Factors(scale, tuple((base, e) for base, e in powers.items() if e))


class _Ring:
    """FLINT's polynomials, with one generator for the least root that occurs of each atom."""

    def __init__(self, *polys: Poly) -> None:
        pairs = {pair for poly in polys for monomial in poly.terms for pair in monomial}
        self.roots = dict.fromkeys(sorted(dict(pairs)), 1)
        for atom, exponent in pairs:
            self.roots[atom] = lcm(self.roots[atom], exponent.denominator)
        self.fits = all(0 < e * self.roots[atom] <= _MAX_DEGREE for atom, e in pairs)

    def encode(self, poly: Poly) -> fmpq_mpoly:
        rows = ((dict(monomial), c) for monomial, c in poly.terms.items())
        terms = {tuple(int(row.get(a, 0) * q) for a, q in self.roots.items()): c for row, c in rows}
        return fmpq_mpoly_ctx.get(("x", len(self.roots)), "deglex").from_dict(terms)

    def decode(self, element: fmpq_mpoly) -> Poly:
        rows = ((zip(self.roots.items(), ks, strict=True), c) for ks, c in element.terms())
        return total(
            Poly.term({a: Fraction(int(k), q) for (a, q), k in r if k}, c) for r, c in rows
        )


def _irreducible(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    """A polynomial that is too large is left whole."""
    pairs = [pair for monomial in poly.terms for pair in monomial]
    uses, scale, parts = Counter(atom for atom, _ in pairs), fmpq(1), [(poly, 1)]
    # One in which some atom occurs only once, to the first power, has no factors.
    plain = not pairs or any(uses[atom] == 1 == e for atom, e in pairs)
    if not plain and len(poly) <= _MAX_TERMS and (ring := _Ring(poly)).fits:
        scale, found = ring.encode(poly).factor()
        parts = [(ring.decode(base), int(k)) for base, k in found]
    scale *= prod(base.primitive[0] ** count for base, count in parts)
    return scale, [(base.primitive[1], count) for base, count in parts if base.atoms]


def raised(base: Poly, exponent: Exponent) -> Poly:
    """A power of one factor, as it stands."""
    if exponent.denominator == 1 and (exponent >= 0 or len(base) == 1):
        return base ** int(exponent)
    return Poly.of(base.atom or applied("sum", base), exponent)


def reciprocal(poly: Poly) -> Poly:
    if len(poly) == 1:
        return poly**-1
    scale, powers = factor(poly)
    if not scale:
        raise Unrepresentable
    return product([Poly.number(1 / scale), *(raised(base, -e) for base, e in powers)])


@lru_cache(maxsize=2048)
def proper(poly: Poly) -> Poly:
    """The same value with each fraction proper, so that x/(x − 1) and 1 + 1/(x − 1) agree."""
    if all(atom.kind != "sum" for atom in poly.atoms):
        return poly
    groups = poly.collect(lambda atom: atom.kind not in ("variable", "sum"))
    return total(Poly.term(dict(key)) * _divided_out(part) for key, part in groups.items())


def _divided_out(fraction: Poly) -> Poly:
    scale, powers = factor(fraction)
    above = product(raised(base, e) for base, e in powers if e > 0) * scale
    below = product(raised(base, -e) for base, e in powers if e < 0)
    if any(e.denominator != 1 for _, e in powers) or not (ring := _Ring(above, below)).fits:
        return fraction
    quotient, remainder = map(ring.decode, divmod(ring.encode(above), ring.encode(below)))
    return quotient + remainder * product(raised(base, e) for base, e in powers if e < 0)

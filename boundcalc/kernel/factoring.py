"""Common denominators and irreducible factors."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from .polynomials import (
    ONE,
    Atom,
    Exponent,
    Poly,
    Rational,
    Unrepresentable,
    applied,
    monic,
    product,
    total,
)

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

    def __init__(self, polys: Sequence[Poly]) -> None:
        self.roots = dict.fromkeys(sorted({atom for poly in polys for atom in poly.atoms}), 1)
        pairs = {pair for poly in polys for monomial in poly.terms for pair in monomial}
        for atom, exponent in pairs:
            self.roots[atom] = lcm(self.roots[atom], exponent.denominator)
        self.degree = max((e * self.roots[atom] for atom, e in pairs), default=0)
        self.context = fmpq_mpoly_ctx.get(("x", len(self.roots)), "deglex")

    def encode(self, poly: Poly) -> Any:
        rows = ((dict(monomial), c) for monomial, c in poly.terms.items())
        return self.context.from_dict(
            {tuple(int(row.get(a, 0) * q) for a, q in self.roots.items()): c for row, c in rows}
        )

    def decode(self, element: Any) -> Poly:
        return total(
            Poly.term(
                {
                    atom: int(k) if q == 1 else Fraction(int(k), q)
                    for (atom, q), k in zip(self.roots.items(), degrees, strict=True)
                    if k
                },
                c,
            )
            for degrees, c in element.terms()
        )


def _irreducible(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    if poly.rational is not None:
        return poly.rational, []
    parts, scale = [(poly, 1)], fmpq(1)
    if not _plainly_irreducible(poly) and len(poly) <= _MAX_TERMS:
        ring = _Ring([poly])
        if ring.degree <= _MAX_DEGREE:
            content, found = ring.encode(poly).factor()
            if len(found) > 1 or found[0][1] > 1:
                scale, parts = content, [(ring.decode(base), int(k)) for base, k in found]
    for base, count in parts:
        scale *= base.primitive[0] ** count
    return scale, [(base.primitive[1], count) for base, count in parts]


def _plainly_irreducible(poly: Poly) -> bool:
    """Whether some atom occurs in one term only, to the first power."""
    only: dict[Atom, bool] = {}
    for monomial in poly.terms:
        for atom, exponent in monomial:
            only[atom] = atom not in only and exponent == 1
    return any(only.values())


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
    return total(monic(key) * _divided_out(fraction) for key, fraction in groups.items())


def _divided_out(fraction: Poly) -> Poly:
    scale, powers = factor(fraction)
    if any(exponent.denominator != 1 for _, exponent in powers):
        return fraction
    above = product([Poly.number(scale), *(base ** int(e) for base, e in powers if e > 0)])
    below = product(base ** int(-e) for base, e in powers if e < 0)
    if below is ONE:
        return above
    ring = _Ring([above, below])
    if ring.degree > _MAX_DEGREE or any(
        e < 0 for p in (above, below) for m in p.terms for _, e in m
    ):
        return fraction
    quotient, remainder = map(ring.decode, divmod(ring.encode(above), ring.encode(below)))
    return quotient + remainder * product(raised(base, e) for base, e in powers if e < 0)

"""Guess polynomials whose squares may show that another is not negative."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import chain, combinations, islice, permutations

from ..kernel.factoring import factor, together
from ..kernel.polynomials import ZERO, Atom, Poly, as_rational, monic

_MOST_TERMS = 30
_MOST_TO_COMPLETE = 100


def likely_bases(poly: Poly, roots: Mapping[Atom, int]) -> Iterator[Poly]:
    """The likeliest first. `roots` says which root of each atom counts as a variable."""
    guesses = chain(_completed(poly, roots), _factors(poly), _binomials(poly, roots))
    seen = set()
    for base in (guess.primitive[1] for guess in guesses if len(guess) > 1):
        if base not in seen:
            seen.add(base)
            yield base


def _completed(poly: Poly, roots: Mapping[Atom, int]) -> Iterator[Poly]:
    """Complete the square in one variable after another: for a quadratic form, that is LDLᵀ."""
    for atom, root in roots.items():
        groups = {dict(m).get(atom, 0) * root: c for m, c in poly.collect(atom.__eq__).items()}
        if max(groups, default=0) == 2 and 1 in groups and len(poly) <= _MOST_TO_COMPLETE:
            a, b, c = groups[2], groups[1], groups.get(0, ZERO)
            yield together(a * Poly.of(atom, Fraction(1, root)) * 2 + b)[1]
            poly = together(a * c * 4 - b * b)[1].reduced


def _factors(poly: Poly) -> Iterator[Poly]:
    """Those of the coefficients in each atom, and of the slope, which is zero at a minimum."""
    for atom in poly.atoms:
        slope = {m: c * as_rational(e) for m, c in poly.terms.items() if (e := dict(m).get(atom))}
        for part in (Poly(slope), *poly.collect(atom.__eq__).values()):
            yield from (base for base, _ in factor(part).powers)


def _binomials(poly: Poly, roots: Mapping[Atom, int]) -> Iterator[Poly]:
    """Squares that have two of the terms, or one of them as their middle term."""
    terms = list(islice(poly.terms.items(), _MOST_TERMS))
    for (m, a), (n, b) in permutations(terms, 2):
        one, other = dict(m), dict(n)
        u = {x: e - other.get(x, 0) for x, e in one.items() if e > other.get(x, 0)}
        v = {x: e - one.get(x, 0) for x, e in other.items() if e > one.get(x, 0)}
        if a > 0:
            yield Poly.term(u, 2 * a) + Poly.term(v, b)
        yield Poly.term(u) - Poly.term(v)
        if m and n and min(a, b) < 0:
            yield Poly.term(u, b) - Poly.term(v, a)  # as in Lagrange's identity
        if min(a, b) > 0 and all(e * roots[x] % 2 == 0 for x, e in (u | v).items()):
            halves = ({x: Fraction(e, 2) for x, e in each.items()} for each in (u, v))
            yield Poly.term(next(halves)) - Poly.term(next(halves))
    for monomial, c in terms:
        for part in map(frozenset, combinations(sorted(monomial), (len(monomial) + 1) // 2)):
            yield monic(part) + monic(monomial - part) * (1 if c > 0 else -1)

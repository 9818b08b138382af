"""Refute polynomial inequalities by products of them, and of squares, that add up to zero.

To show x ≤ b + r from x² ≤ b x + r², for variables that are not negative, deny it: d = x − b − r
is positive. Then d² + b d + 2 r d + b r + (b x + r² − x²) is positive too, yet it is zero.

Each product is a *core*, made of a few facts and perhaps a square, times a monomial of known sign.
Only such products are listed as cancel a term of one that is listed already, within a limit on
the degrees. Their weights come from a linear program, which has an equation for each monomial.
The monomials are in *letters*: the least root that occurs of each atom.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cache
from itertools import islice, product, tee
from math import lcm
from typing import NamedTuple

from ..kernel.factoring import together
from ..kernel.polynomials import ZERO, Atom, Exponent, Poly, Unrepresentable
from ..kernel.rules.arithmetic import Product
from ..kernel.sign_sets import NIL, orientation
from .inequalities import Inequality
from .linear import farkas
from .reasons import times
from .squares import likely_bases

_MAX_DEGREE = 60
_MOST_CORES = 300
_MOST_SQUARES = 150
# Products of facts with long coefficients, such as bounds on π, are too much for floats.
_LONG = 1 << 16
_COST_OF_INDIRECTNESS = 8


class SearchSize(NamedTuple):
    """How far a search goes."""

    factors: int  # in a core, where a square counts for two
    slack: int  # by which degrees may exceed those of the facts
    rounds: int  # of cancelling the terms that the last round brought in
    products: int


class _Core(NamedTuple):
    """A monomial is one integer, so that to multiply is to add.

    It has a byte for the degree in each letter, and one for the total degree.
    """

    terms: dict[int, int]
    degrees: int  # the highest of each kind
    factors: tuple[Poly, ...]
    strict: bool = False
    vanishes: bool = False  # and so may be multiplied by anything

    def times(self, other: "_Core") -> "_Core":
        terms: dict[int, int] = {}
        for (left, a), (right, b) in product(self.terms.items(), other.terms.items()):
            terms[left + right] = terms.get(left + right, 0) + a * b
        terms = {monomial: c for monomial, c in terms.items() if c}
        factors, strict = self.factors + other.factors, self.strict and other.strict
        return _Core(terms, self.degrees + other.degrees, factors, strict)


_UNIT = _Core({0: 1}, 0, (), strict=True)
_Column = tuple[_Core, int, int]  # a core, times a monomial, times 1 or -1


def _roots_in(polys: Iterable[Poly]) -> dict[Atom, int]:
    """For each atom, those under roots too, the root of which all its powers are whole powers."""
    roots: dict[Atom, int] = {}
    for poly in (pending := list(polys)):
        for atom, exponent in (pair for monomial in poly.terms for pair in monomial):
            if atom.kind == "sum" and atom not in roots:
                pending.append(atom.argument)
            roots[atom] = lcm(roots.get(atom, 1), exponent.denominator)
    return dict(sorted(roots.items()))


def letters_of(facts: Iterable[Inequality]) -> list[Poly]:
    return [Poly.of(a, Fraction(1, root)) for a, root in _roots_in(f.poly for f in facts).items()]


class Products:
    """The products of some facts without denominators, of which the first is the denied goal.

    `signs` are those of their `letters_of`.
    """

    def __init__(self, facts: Sequence[Inequality], signs: Sequence[int]) -> None:
        self._denial, self._roots = facts[0].poly, _roots_in(fact.poly for fact in facts)
        self._letters = letters_of(facts)
        self._signs, self._sign = signs, cache(self._sign_of)
        self._found: dict[SearchSize, list[Product] | None] = {}
        self._top_bits = _packed([128] * (len(self._roots) + 1))
        self._facts = [self._core(fact.poly, fact.strict) for fact in facts]
        self._equations = [self._root(atom) for atom in self._roots if atom.kind == "sum"]
        # Each search goes through a copy, so that no base is worked out twice.
        self._bases = tee(map(self._core, likely_bases(-self._denial, self._roots)), 1)[0]
        for fact, core in list(zip(facts, self._facts, strict=True))[1:]:
            if not fact.strict and Inequality(-fact.poly) in facts[1:]:
                self._facts.remove(core)
                self._equations.append(core._replace(vanishes=True))

    def refutation(self, reach: SearchSize) -> list[Product] | None:
        """Products that add up to zero, of which none is negative and one is positive."""
        if reach not in self._found:
            self._found[reach] = self._sought(reach)
        return self._found[reach]

    def _sought(self, reach: SearchSize) -> list[Product] | None:
        columns, rows, costs = list(islice(self._columns(reach), reach.products)), [], []
        for core, monomial, side in columns:
            terms = {monomial + own: side * c for own, c in core.terms.items()}
            rows.append((terms, core.strict and self._sign(monomial)[1]))
            indirect = core.factors.count(self._denial) * (len(core.factors) - 1 + bool(monomial))
            costs.append(1 + len(core.factors) + _COST_OF_INDIRECTNESS * indirect)
        found = []
        for position, weight in (farkas(rows, costs) or {}).items():
            core, monomial, side = columns[position]
            powers = {base: core.factors.count(base) for base in core.factors}
            letters = zip(self._letters, self._degrees(monomial), strict=False)
            found += [times(weight * side, *letters, *powers.items())] * (ZERO not in powers)
        return found or None

    def _columns(self, reach: SearchSize) -> Iterator[_Column]:
        slack = [reach.slack * root for root in self._roots.values()]
        given = [*self._facts, *self._equations]
        highest = self._degrees(self._highest(core.degrees for core in given))
        spare = zip(highest, [*slack, max(slack, default=0)], strict=True)
        limit = _packed(min(degree + more, _MAX_DEGREE) for degree, more in spare)
        cores = [*self._equations, *self._cores(reach.factors, limit)]
        new: Iterable[_Column] = [
            *((core, 0, 1) for core in given),
            *self._raised_denials() * bool(reach.slack),
        ]
        seen, met = set[tuple[int, int, int]](), set[tuple[int, bool]]()
        for _ in range(reach.rounds + 1):
            terms = []
            for core, monomial, side in new:
                if (key := (id(core), monomial, side)) not in seen:
                    seen.add(key)
                    yield core, monomial, side
                    own = [(monomial + m, c * side > 0) for m, c in core.terms.items()]
                    terms += (fresh := [term for term in own if term not in met])
                    met.update(fresh)
                    yield from self._cancelling([_UNIT], fresh, limit)
            new = self._cancelling(cores, terms, limit)

    def _raised_denials(self) -> list[_Column]:
        """Where all facts are homogeneous, nothing else leads to terms of a higher degree."""
        powers = ({atom: Fraction(k, q)} for atom, q in self._roots.items() for k in {1, 2, q})
        monomials = map(self._monomial, powers)
        return [(self._facts[0], m, side) for m in monomials if (side := self._sign(m)[0])]

    def _cancelling(
        self, cores: list[_Core], terms: list[tuple[int, bool]], limit: int
    ) -> Iterator[_Column]:
        """The multiples of cores that have one of the terms with the other sign."""
        top = self._top_bits
        for core in cores:
            room = limit + top - core.degrees
            for (own, c), (term, positive) in product(core.terms.items(), terms):
                # As in `_within`: the quotient is a monomial, and there is room for it.
                if (term + top - own) & top == top == (room - term + own) & top:
                    side = -1 if positive == (c > 0) else 1
                    if core.vanishes or self._sign(term - own)[0] == side:
                        yield core, term - own, side

    def _cores(self, factors: int, limit: int) -> Iterator[_Core]:
        """The facts, and then ever longer products."""
        yield from self._facts
        if factors < 2:
            return
        facts = [
            core for core in self._facts if max(map(abs, core.terms.values()), default=0) < _LONG
        ]
        squares = list(islice(self._squares(limit), _MOST_SQUARES))
        layer, room = list(enumerate(facts)), _MOST_CORES
        for size in range(2, factors + 1):
            longer = ((n, core) for last, core in layer for n in range(last, len(facts)))
            fitting = (p for p in longer if self._within(limit, facts[p[0]], p[1]))
            layer = [(n, core.times(facts[n])) for n, core in islice(fitting, room)]
            room -= len(layer)
            yield from (core for _, core in layer)
            pairs = product(squares, {2: [_UNIT], 3: facts}.get(size, []))
            yield from islice(
                (a.times(b) for a, b in pairs if self._within(limit, a, b)), _MOST_CORES
            )

    def _squares(self, limit: int) -> Iterator[_Core]:
        for base in copy(self._bases):
            if self._within(limit, base, base):
                yield base.times(base)

    def _within(self, limit: int, one: _Core, other: _Core) -> bool:
        """Whether the product keeps to the limit. A degree over it borrows its byte's top bit."""
        top = self._top_bits
        return (limit + top - one.degrees - other.degrees) & top == top

    def _core(self, poly: Poly, strict: bool = False) -> _Core:
        terms = {self._monomial(dict(m)): int(c.p) for m, c in poly.reduced.terms.items()}
        return _Core(terms, self._highest(terms), (poly.reduced,), strict)

    def _root(self, atom: Atom) -> _Core:
        """A root's power is what stands under it, as the normal form knows without being told."""
        common, above = together(atom.argument)
        above *= Poly.term({a: e for a, e in common.items() if e > 0})
        below = self._monomial({a: -e for a, e in common.items() if e < 0} | {atom: 1})
        scale = abs(above.primitive[0])
        terms = {m: c * int(scale.p) for m, c in self._core(above).terms.items()}
        terms[below] = -int(scale.q)
        return _Core(terms, self._highest(terms), (ZERO,), vanishes=True)

    def _monomial(self, powers: Mapping[Atom, Exponent]) -> int:
        degrees = [int(powers.get(atom, 0) * root) for atom, root in self._roots.items()]
        if sum(degrees) > _MAX_DEGREE or min(degrees, default=0) < 0:
            raise Unrepresentable
        return _packed([*degrees, sum(degrees)])

    def _degrees(self, monomial: int) -> bytes:
        return monomial.to_bytes(len(self._roots) + 1, "little")

    def _highest(self, monomials: Iterable[int]) -> int:
        return _packed(map(max, zip(*map(self._degrees, [0, *monomials]), strict=True)))

    def _sign_of(self, monomial: int) -> tuple[int, bool]:
        """Its orientation, and whether it is known not to be zero."""
        side, strict = 1, True
        for signs, degree in zip(self._signs, self._degrees(monomial), strict=False):
            side *= orientation(signs) if degree % 2 else 1
            strict &= not (degree and signs & NIL)
        return side, strict


def _packed(degrees: Iterable[int]) -> int:
    return int.from_bytes(bytes(degrees), "little")

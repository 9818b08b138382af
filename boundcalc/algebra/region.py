"""A set of hypotheses in normal form, and the signs that follow from them cheaply.

A region is the set of points at which its facts are defined and hold. What it says of a formula
is true at those of its points where the formula is defined, and never implies that it is.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from flint import fmpq

from ..terms.functions import BY_NAME
from .factoring import factor, together
from .poly import UNIT, Atom, Fact, Monomial, Poly, Rational, Unrepresentable, lazy, monic
from .propagation import Hypotheses, meets
from .ranges import (
    ANY_SIGN,
    NEGATIVE,
    NIL,
    POSITIVE,
    REALS,
    Range,
    flipped,
    orientation,
    sign_power,
    sign_product,
)

_DEFINITE = (NEGATIVE, NIL, POSITIVE)
_MAX_NESTED_QUESTIONS = 4
_MAX_CHAINED_TERMS = 12
_MAX_REMAINDERS = 8


class Region(Hypotheses):
    """It does not change once `assuming` has returned it, so its answers are remembered."""

    def __init__(
        self,
        ranges: dict[Atom, Range] | None = None,
        facts: tuple[Fact, ...] = (),
        integers: frozenset[Atom] = frozenset(),
    ) -> None:
        super().__init__(ranges or {}, facts, integers)
        self.notes: dict[Any, Any] = {}  # what other modules have worked out about it
        self._signs: dict[Poly, tuple[int, int]] = {}
        self._questions = 0

    @lazy
    def key(self) -> Any:
        return frozenset(self.ranges.items()), frozenset(self.facts), self.integers, self.empty

    @lazy
    def variables(self) -> frozenset[Atom]:
        parts: list[Poly | Atom] = [*(fact.poly for fact in self.facts), *self.ranges]
        return frozenset().union(*(part.variables for part in parts))

    @lazy
    def box(self) -> "Region":
        """The region of the ranges alone."""
        return Region(self.ranges, (), self.integers)

    def about(self, variables: frozenset[Atom]) -> "Region":
        """What the region says of these variables alone; equal answers are one object."""
        if (key := ("about", variables)) not in self.notes:
            ranges = frozenset((x, self.ranges[x]) for x in variables if x in self.ranges)
            facts = tuple(fact for fact in self.facts if fact.poly.variables <= variables)
            self.notes[key] = _shared(ranges, facts, self.integers & variables)
        region: Region = self.notes[key]
        return region

    def all_facts(self) -> Iterator[Fact]:
        for atom, bounds in self.ranges.items():
            yield from facts_of(Poly.of(atom), bounds)
        yield from self.facts

    def assuming(self, *facts: Fact, integers: Iterable[Atom] = ()) -> "Region":
        region = Region(dict(self.ranges), self.facts, self.integers.union(integers))
        region.empty, region._monomials = self.empty, dict(self._monomials)
        region._absorb(facts)
        return region

    def span(self, poly: Poly) -> Range:
        """The range, narrowed by what is known of the sign."""
        signs = self.sign(poly)
        lo, hi = (None if signs & side else fmpq(0) for side in (NEGATIVE, POSITIVE))
        is_open = not signs & NIL
        return self.range(poly).meet(Range(lo, hi, is_open or lo is None, is_open or hi is None))

    def shows(self, fact: Fact) -> bool:
        return (
            self.empty
            or meets(self.range(fact.poly).signs, fact.strict)
            or meets(self.sign(fact.poly), fact.strict)
        )

    def strict_side(self, poly: Poly) -> int:
        """+1 if the polynomial is shown positive, -1 if negative, and otherwise 0."""
        return {POSITIVE: 1, NEGATIVE: -1}.get(self.sign(poly), 0)

    def sign(self, poly: Poly) -> int:
        """The set of signs that the polynomial may have."""
        signs = self.range(poly).signs
        if signs in _DEFINITE:
            return signs
        scale, primitive = poly.primitive
        known, asked_within = self._signs.get(primitive, (ANY_SIGN, _MAX_NESTED_QUESTIONS))
        # An answer found inside other questions had less room, and may be improved.
        if self._questions < asked_within and known not in _DEFINITE:
            known = self._argued(primitive, known & (signs if scale > 0 else flipped(signs)))
        return signs & (known if scale > 0 else flipped(known)) or NIL

    def _argued(self, poly: Poly, known: int) -> int:
        self._signs[poly] = known, 0
        self._questions += 1
        try:
            with suppress(Unrepresentable):
                for found in self._arguments(poly):
                    # No sign at all is left only where there is no point to speak of.
                    if (known := known & found or NIL) in _DEFINITE:
                        break
        finally:
            self._questions -= 1
        self._signs[poly] = known, self._questions
        return known

    def _arguments(self, poly: Poly) -> Iterator[int]:
        """Sets of possible signs, by ever dearer arguments."""
        if (stated := self._stated.get(poly.varying)) is not None:
            yield stated.plus(Range.point(poly.constant_term)).signs
        scale, powers = factor(poly)
        if len(powers) != 1 or powers[0][1] != 1 or powers[0][0].primitive[1] != poly:
            signs = Range.point(scale).signs
            for base, exponent in powers:
                signs = sign_product(signs, sign_power(self.sign(base), exponent))
            yield signs
        if len(poly) > 1:
            yield self._termwise(poly)
        yield from self._by_monotonicity(poly)
        if (
            self.facts
            and len(poly) <= _MAX_CHAINED_TERMS
            and not (poly.atom and poly.atom.node is not None)
        ):
            depth = 2 if self._questions <= 2 else 1
            yield self._chained(poly, depth)
            yield flipped(self._chained(-poly, depth))

    def _termwise(self, poly: Poly) -> int:
        seen, may_vanish = 0, NIL
        for monomial, c in poly.terms.items():
            signs = self.monomial_range(monomial).signs
            if signs not in (POSITIVE, NEGATIVE) and monic(monomial) != poly:
                signs = POSITIVE
                for atom, exponent in monomial:
                    base = atom.argument if atom.kind == "sum" else Poly.of(atom)
                    signs = sign_product(signs, sign_power(self.sign(base), exponent))
            seen |= signs if c > 0 else flipped(signs)
            may_vanish &= signs
            if not orientation(seen):
                return ANY_SIGN
        return seen & ~NIL | may_vanish

    def _by_monotonicity(self, poly: Poly) -> Iterator[int]:
        """Undo an increasing function on both sides."""
        terms = sorted(poly.summands(), key=lambda term: term.primitive[0])
        atoms = [term.primitive[1].atom for term in terms if term.rational is None]
        kinds = {atom.kind if atom else "" for atom in atoms}
        if kinds == {"log"} and len(terms) <= 6:
            if all(abs(c) <= 4 for monomial, c in poly.terms.items() if monomial):
                yield self.sign(self.exp(poly) - 1)
        elif len(kinds) == 1 and (record := BY_NAME.get(min(kinds))) and record.direction:
            arguments = [atom.argument for atom in atoms if atom]
            if len(terms) == 1 and record.parity < 0:
                yield self.sign(arguments[0] * record.direction * terms[0].primitive[0])
            elif len(atoms) == len(terms) == 2 and not sum(poly.terms.values()):
                yield self.sign((arguments[1] - arguments[0]) * record.direction)
        if len(terms) == 2 and any(
            a.kind == "exp" or e.denominator > 1 for m in poly.terms for a, e in m
        ):
            small, large = -terms[0], terms[1]
            if self.sign(small) == POSITIVE == self.sign(large):
                yield self.sign(self.log(large) - self.log(small))

    def _chained(self, poly: Poly, depth: int) -> int:
        """The signs that are left once multiples of facts have cancelled the harmful terms."""
        best = ANY_SIGN
        for rest, strict in islice(self._remainders(poly), _MAX_REMAINDERS):
            signs = self.range(rest).signs
            if signs & NEGATIVE and depth > 1 and len(rest) <= len(poly):
                signs = self._chained(rest, depth - 1)
            if not signs & NEGATIVE:
                if strict or signs == POSITIVE:
                    return POSITIVE
                best = NIL | POSITIVE
        return best

    def _remainders(self, poly: Poly) -> Iterator[tuple[Poly, bool]]:
        """`poly` less a non-negative multiple of a fact, and whether that multiple is positive."""
        harmful = {
            monomial
            for monomial, c in poly.terms.items()
            if self.monomial_range(monomial).signs & (NEGATIVE if c > 0 else POSITIVE)
        }
        # A negative constant is made up for by a lower bound on a helpful term.
        for monomial in poly.terms if harmful == {UNIT} else harmful:
            c = poly.terms[monomial]
            for atom, _ in monomial:
                for fact, inner, d in self._terms_led_by.get((atom, c > 0), ()):
                    multiple = (
                        _quotient(monomial, inner) if len(fact.poly) <= len(poly) + 1 else None
                    )
                    if multiple is not None:
                        signs = self.monomial_range(multiple).signs
                        if not signs & NEGATIVE:
                            rest = poly + fact.poly * Poly({multiple: -c / d})
                            yield rest, fact.strict and signs == POSITIVE

    @lazy
    def _terms_led_by(self) -> dict[tuple[Atom, bool], list[tuple[Fact, Monomial, Rational]]]:
        """The facts' terms, by their first atom and the sign of their coefficient."""
        index: dict[tuple[Atom, bool], list[tuple[Fact, Monomial, Rational]]] = {}
        for fact in sorted(
            dict.fromkeys((*self.cleared, *self.facts)), key=lambda fact: len(fact.poly)
        ):
            for monomial, c in fact.poly.terms.items():
                if monomial:
                    index.setdefault((min(monomial)[0], c > 0), []).append((fact, monomial, c))
        return index

    @lazy
    def cleared(self) -> tuple[Fact, ...]:
        """The facts, without denominators and common factors whose sign is known."""
        facts = []
        for fact in self.facts:
            common, numerator = together(fact.poly)
            signs = POSITIVE
            for atom, exponent in common.items():
                signs = sign_product(signs, sign_power(self._atom_range(atom).signs, exponent))
            side = {POSITIVE: 1, NEGATIVE: -1}.get(signs & ~NIL if fact.strict else signs)
            facts.append(Fact(numerator.reduced * side, fact.strict) if side else fact)
        return tuple(dict.fromkeys(facts))

    @lazy
    def _stated(self) -> "_Stated":
        return _Stated((*self.facts, *self.cleared))


class _Stated:
    """The numbers between which facts put a polynomial."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._ranges: dict[Poly, Range] = {}
        for poly, strict in facts:
            scale, primitive = poly.varying.primitive
            span = Range(-poly.constant_term, None, strict).scaled(1 / scale)
            self._ranges[primitive] = span.meet(self._ranges.get(primitive, REALS))

    def get(self, poly: Poly) -> Range | None:
        scale, primitive = poly.primitive
        return self._ranges[primitive].scaled(scale) if primitive in self._ranges else None


@lru_cache(maxsize=1024)
def _shared(
    ranges: frozenset[tuple[Atom, Range]], facts: tuple[Fact, ...], integers: frozenset[Atom]
) -> Region:
    return Region(dict(sorted(ranges)), facts, integers)


def facts_of(poly: Poly, span: Range) -> Iterator[Fact]:
    """That a polynomial lies in a range."""
    if span.lo is not None:
        yield Fact(poly - span.lo, span.lo_open)
    if span.hi is not None:
        yield Fact(-poly + span.hi, span.hi_open)


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """The quotient, if each exponent only moves towards zero, so that it is as widely defined."""
    powers = dict(monomial)
    for atom, exponent in divisor:
        left = powers.get(atom, 0) - exponent
        if atom not in powers or not 0 <= left / powers[atom] <= 1:
            return None
        powers[atom] = left
    return frozenset(pair for pair in powers.items() if pair[1]) or UNIT

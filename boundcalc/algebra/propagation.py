"""Numeric ranges for the variables, narrowed by each hypothesis in turn."""

from collections.abc import Iterable
from fractions import Fraction

from flint import arb, fmpq

from ..numeric.interval import Interval
from ..terms.functions import BY_NAME
from .algebra import Algebra
from .poly import Atom, Exponent, Fact, Monomial, Poly, Rational
from .ranges import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    POSITIVE,
    REALS,
    Range,
)

_PI = Range.enclosing(Interval.around(arb.pi()))
_ONE = Range.point(fmpq(1))
_PROPAGATION_ROUNDS = 6


class Hypotheses(Algebra):
    """`ranges` bounds the variables by numbers, and `facts` holds the other hypotheses."""

    def __init__(
        self, ranges: dict[Atom, Range], facts: tuple[Fact, ...], integers: frozenset[Atom]
    ) -> None:
        self.ranges, self.facts, self.integers = ranges, facts, integers
        self.empty = False  # True once a contradiction has been met
        self._monomials: dict[Monomial, Range] = {}

    def _absorb(self, facts: Iterable[Fact]) -> None:
        changed: set[Atom] = set()
        for fact in sorted(facts, key=lambda fact: (len(fact.poly.atoms), len(fact.poly))):
            changed |= self._add(fact)
        for _ in range(_PROPAGATION_ROUNDS):
            affected = [f for f in self.facts if not changed.isdisjoint(f.poly.nested_atoms)]
            changed = {atom for fact in affected for atom in self._narrow(fact)}

    def _add(self, fact: Fact) -> set[Atom]:
        poly, strict = fact.poly.reduced, fact.strict
        if meets(self.range(poly).signs, strict):
            return set()
        if strict and self.is_integer(poly):
            poly, strict = poly - 1, False
        fact = Fact(poly, strict)
        changed = self._narrow(fact)
        single = poly.varying.primitive[1].atom
        if (single is None or single.kind != "variable") and fact not in self.facts:
            self.facts += (fact,)
        return changed

    def _narrow(self, fact: Fact) -> set[Atom]:
        """Bound each term of a fact by the others, and then each of its atoms."""
        spans = {m: self.monomial_range(m).scaled(c) for m, c in fact.poly.terms.items()}
        unbounded = [monomial for monomial, span in spans.items() if span.hi is None]
        if len(unbounded) > 1:
            return set()
        highs = [span for span in spans.values() if span.hi is not None]
        most: Rational = sum((span.hi or 0 for span in highs), fmpq(0))
        opens = sum(span.hi_open for span in highs)
        if not unbounded and (most < 0 or (most == 0 and (opens or fact.strict))):
            self.empty = True
            return set()
        changed = set()
        for monomial in unbounded or spans:
            own = spans[monomial]
            others = (most, opens) if unbounded else (most - (own.hi or 0), opens - own.hi_open)
            least = Range(-others[0], None, fact.strict or others[1] > 0)
            allowed = least.scaled(1 / fact.poly.terms[monomial])
            for atom, exponent in monomial:
                cofactor = self.monomial_range(monomial - {(atom, exponent)})
                # A product that is not zero has no factor that is.
                signs = cofactor.signs if allowed.signs & NIL else cofactor.signs & ~NIL
                if signs in (POSITIVE, NEGATIVE):
                    changed |= self._confine(atom, exponent, allowed.times(cofactor.power(-1)))
        return changed

    def _confine(self, atom: Atom, exponent: Exponent, allowed: Range) -> set[Atom]:
        """Record that a power of an atom lies in a range."""
        if atom.kind not in ("variable", "log") or not atom.variables:
            return set()
        old = self._atom_range(atom)
        if exponent == -1:
            allowed = allowed.meet(old.power(-1)).power(-1)
        elif exponent != 1:
            allowed = allowed.meet(NONNEGATIVE).power(_inverse(exponent))
            if exponent.denominator == 1 and old.signs & NEGATIVE:
                allowed = REALS if exponent % 2 else allowed.hull(allowed.scaled(-1))
        if atom.kind == "log":
            inner = atom.argument.atom
            return self._confine(inner, 1, allowed.image(BY_NAME["exp"])) if inner else set()
        new = old.meet(allowed)
        new = new.whole() if atom in self.integers else new
        if new.empty:
            self.empty = True
        if new == old or new.empty:
            return set()
        self.ranges[atom] = new
        self._monomials = {
            monomial: span
            for monomial, span in self._monomials.items()
            if all(atom not in inner.variables for inner, _ in monomial)
        }
        return {atom}

    def is_integer(self, poly: Poly) -> bool:
        return self.integers.issuperset(poly.atoms) and all(
            c.q == 1 and all(e.denominator == 1 and e > 0 for _, e in monomial)
            for monomial, c in poly.terms.items()
        )

    def range(self, poly: Poly) -> Range:
        """By interval arithmetic alone."""
        span = Range.point(poly.constant_term)
        for monomial, c in poly.terms.items():
            if monomial:
                span = span.plus(self.monomial_range(monomial).scaled(c))
                if span.lo is None and span.hi is None:
                    break
        return span

    def monomial_range(self, monomial: Monomial) -> Range:
        span = self._monomials.get(monomial)
        if span is None:
            span = _ONE
            for atom, exponent in monomial:
                if len(monomial) == 1:
                    span = self._atom_range(atom).power(exponent)
                else:
                    span = span.times(self.monomial_range(frozenset([(atom, exponent)])))
            self._monomials[monomial] = span
        return span

    def _atom_range(self, atom: Atom) -> Range:
        if atom.kind in ("variable", "pi"):
            return self.ranges.get(atom, REALS) if atom.variables else _PI
        span = self.range(atom.argument)
        if atom.kind == "sum":
            return span
        span = span.image(BY_NAME[atom.kind])
        return span.meet(Range(fmpq(0))) if atom.kind == "exp" else span


def meets(signs: int, strict: bool) -> bool:
    return signs == POSITIVE if strict else not signs & NEGATIVE


def _inverse(exponent: Exponent) -> Exponent:
    return Fraction(exponent.denominator, exponent.numerator)

"""Numeric ranges for the variables, narrowed by each hypothesis in turn.

From x·y ≥ 6 and 0 ≤ y ≤ 2 comes x ≥ 3: each term of a fact is bounded by the others, and then each
of its atoms by the others. The reason for a new bound is that, beyond it, interval arithmetic
contradicts the fact.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial

from flint import fmpq

from ..kernel.polynomials import Atom, Exponent, Poly, Rational
from ..kernel.ranges import FROM_ZERO, REALS, Box, Range, image
from ..kernel.rules.arithmetic import at_least_one, enclose
from ..kernel.rules.connectives import assume, cut
from ..kernel.sequents import Premises, Sequent
from ..kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ..kernel.statements import FALSE, Statement
from ..terms.functions import BY_NAME
from .inequalities import Inequality, stated
from .reasons import Later, Origin, Reason, by_contradiction, contradiction

_PROPAGATION_ROUNDS = 6
_SHORT_BITS = 40


class Hypotheses(Box):
    """`ranges` bounds the variables by numbers, and `facts` holds the other hypotheses."""

    def __init__(
        self,
        ranges: dict[Atom, Range],
        facts: tuple[Inequality, ...],
        integers: frozenset[Atom],
        origin: Origin | None,
    ) -> None:
        super().__init__(ranges)
        self.facts, self.integers, self.origin = facts, integers, origin
        self.empty = False  # True once a contradiction has been met

    def _absorb(self, facts: Iterable[Inequality]) -> None:
        changed: set[Atom] = set()
        for fact in sorted(facts, key=lambda fact: (len(fact.poly.atoms), len(fact.poly))):
            changed |= self._add(fact)
        for _ in range(_PROPAGATION_ROUNDS):
            affected = [f for f in self.facts if not changed.isdisjoint(f.poly.nested_atoms)]
            changed = {atom for fact in affected for atom in self._narrow(fact)}

    def _add(self, fact: Inequality) -> set[Atom]:
        poly, strict = fact.poly.reduced, fact.strict
        if meets(self.range(poly).signs, strict):
            return set()
        fact = Inequality(poly, strict)
        if strict and self.is_integer(poly):
            fact = Inequality(poly - 1)
            reasons = Later(
                lambda: {stated(Inequality(poly - 1)): Later(partial(at_least_one, poly))}
            )
            self.origin = Origin(self.origin, reasons)
        changed = self._narrow(fact)
        single = fact.poly.varying.primitive[1].atom
        if (single is None or single.kind != "variable") and fact not in self.facts:
            self.facts += (fact,)
        return changed

    def _narrow(self, fact: Inequality) -> set[Atom]:
        """Bound each term of a fact by the others, and then each of its atoms."""
        spans = {m: self.monomial_range(m).scaled(c) for m, c in fact.poly.terms.items()}
        unbounded = [monomial for monomial, span in spans.items() if span.hi is None]
        if len(unbounded) > 1:
            return set()
        highs = [span for span in spans.values() if span.hi is not None]
        most: Rational = sum((span.hi or 0 for span in highs), fmpq(0))
        opens = sum(span.hi_open for span in highs)
        if not unbounded and (most < 0 or (most == 0 and (opens or fact.strict))):
            self._contradicted(partial(_refuted, fact, self.ranges_for(fact.poly)))
            return set()
        changed = set()
        for monomial in unbounded or spans:
            own = spans[monomial]
            others = (most, opens) if unbounded else (most - (own.hi or 0), opens - own.hi_open)
            least = Range(-others[0], None, fact.strict or others[1] > 0)
            allowed = least.scaled(1 / fact.poly.terms[monomial])
            for atom, exponent in monomial:
                if atom.kind not in ("variable", "log") or not atom.variables:
                    continue
                if len(monomial) == 1:
                    changed |= self._confine(fact, atom, exponent, allowed)
                    continue
                cofactor = self.monomial_range(monomial - {(atom, exponent)})
                # A product that is not zero has no factor that is.
                signs = cofactor.signs if allowed.signs & NIL else cofactor.signs & ~NIL
                if signs in (POSITIVE, NEGATIVE):
                    powers = allowed.times(cofactor.power(-1))
                    changed |= self._confine(fact, atom, exponent, powers)
        return changed

    def _confine(
        self, fact: Inequality, atom: Atom, exponent: Exponent, allowed: Range
    ) -> set[Atom]:
        """Record that, by a fact, a power of an atom lies in a range."""
        if atom.kind not in ("variable", "log") or not atom.variables:
            return set()
        old = self.atom_range(atom)
        if exponent == -1:
            allowed = allowed.meet(old.power(-1)).power(-1)
        elif exponent != 1:
            allowed = _loosened(allowed.meet(FROM_ZERO).power(1 / Fraction(exponent)))
            if exponent.denominator == 1 and old.signs & NEGATIVE:
                allowed = REALS if exponent % 2 else allowed.hull(allowed.scaled(-1))
        if atom.kind == "log":
            inner, allowed = atom.argument.atom, _loosened(image(BY_NAME["exp"], allowed))
            return self._confine(fact, inner, 1, allowed) if inner else set()
        is_whole = atom in self.integers
        new = whole_range(old.meet(allowed)) if is_whole else old.meet(allowed)
        if new == old:
            return set()
        reasons = Later(partial(_new_bounds, fact, self.ranges_for(fact.poly), atom, new, is_whole))
        self.origin = Origin(self.origin, reasons)
        if new.empty:
            self._contradicted(partial(enclosed, Poly.of(atom), {atom: new}))
            return set()
        self.ranges[atom] = new
        self._monomials = {
            monomial: span
            for monomial, span in self._monomials.items()
            if all(atom not in inner.variables for inner, _ in monomial)
        }
        return {atom}

    def _contradicted(self, reason: Reason) -> None:
        if not self.empty:
            reasons: dict[Statement, Reason] = {FALSE: Later(reason)}
            self.empty, self.origin = True, Origin(self.origin, lambda: reasons)

    def ranges_for(self, poly: Poly) -> dict[Atom, Range]:
        return {x: self.ranges[x] for x in poly.variables if x in self.ranges}

    def is_integer(self, poly: Poly) -> bool:
        return self.integers.issuperset(poly.atoms) and poly.has_whole_form


def whole_range(span: Range) -> Range:
    """The least range with the same integers."""
    lo, hi, lo_open, hi_open = span
    if lo is not None:
        lo = fmpq(lo.floor() + 1 if lo_open else lo.ceil())
    if hi is not None:
        hi = fmpq(hi.ceil() - 1 if hi_open else hi.floor())
    return Range(lo, hi, lo is None, hi is None)


def meets(signs: int, strict: bool) -> bool:
    return signs == POSITIVE if strict else not signs & NEGATIVE


def facts_of(poly: Poly, span: Range) -> Iterator[Inequality]:
    """That a polynomial lies in a range."""
    if span.lo is not None:
        yield Inequality(poly - span.lo, span.lo_open)
    if span.hi is not None:
        yield Inequality(-poly + span.hi, span.hi_open)


def enclosed(poly: Poly, ranges: Mapping[Atom, Range], *others: Sequent) -> Sequent:
    bounds = (fact for x in sorted(ranges) for fact in facts_of(Poly.of(x), ranges[x]))
    return enclose(poly, Premises((*(assume(stated(bound)) for bound in bounds), *others)))


def _refuted(fact: Inequality, ranges: Mapping[Atom, Range], *others: Sequent) -> Sequent:
    supposed = assume(stated(fact))
    return contradiction(supposed, enclosed(fact.poly, ranges, supposed, *others))


def _new_bounds(
    fact: Inequality, ranges: Mapping[Atom, Range], x: Atom, new: Range, is_whole: bool
) -> dict[Statement, Reason]:
    def reason(bound: Inequality) -> Sequent:
        weaker = stated(Inequality(bound.poly + 1, True) if is_whole else bound)
        theorem = by_contradiction(weaker, _refuted(fact, ranges, assume(weaker.negation)))
        return cut((theorem,), at_least_one(bound.poly + 1)) if is_whole else theorem

    old = {stated(fact), *map(stated, facts_of(Poly.of(x), ranges.get(x, REALS)))}
    bounds = {stated(bound): bound for bound in facts_of(Poly.of(x), new)}
    return {sign: Later(partial(reason, b)) for sign, b in bounds.items() if sign not in old}


def _loosened(span: Range) -> Range:
    """With room at each end that was rounded, so that the way back may be rounded too."""
    lo, hi = (
        end + side * abs(end) / 2**_SHORT_BITS if end and end.height_bits() > _SHORT_BITS else end
        for end, side in ((span.lo, -1), (span.hi, 1))
    )
    return span._replace(lo=lo, hi=hi)

"""Solve a region's facts for one variable, and eliminate variables from a region."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from ..kernel.factoring import factor, reciprocal
from ..kernel.polynomials import (
    UNIT,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    Rational,
    Unrepresentable,
    monic,
)
from ..kernel.rules.arithmetic import apply_function
from ..kernel.rules.connectives import assume, deduce
from ..kernel.sequents import Sequent
from ..kernel.sign_sets import NEGATIVE, NIL, POSITIVE, orientation
from ..kernel.statements import has_sign
from ..terms.functions import BY_NAME, FunctionRecord
from .inequalities import Inequality, stated
from .reasons import Later, Origin, Reason, times, weakened
from .region import Region, origin_of

_MAX_INVERSIONS = 6
_MAX_COMPARED = 8
_FEW_TERMS = 4


class Bound(NamedTuple):
    """x ≥ `value` if `side` is +1, and x ≤ `value` if it is -1."""

    side: int
    value: Poly
    strict: bool
    reason: Reason | None = None  # None for an end of the variable's range

    def on(self, x: Atom) -> Inequality:
        return Inequality((Poly.of(x) - self.value) * self.side, self.strict)

    def theorem(self, x: Atom) -> Sequent:
        return self.reason() if self.reason else assume(stated(self.on(x)))


class Slice(NamedTuple):
    """What a region says of one variable."""

    bounds: tuple[Bound, ...]
    unsolved: tuple[Inequality, ...]

    def on_side(self, side: int) -> list[Bound]:
        return [bound for bound in self.bounds if bound.side == side]


class _Restating:
    """A fact, turned step by step into others that say the same on a region."""

    def __init__(self, fact: Inequality, region: Region) -> None:
        self.poly, self.strict, self.region = fact.poly, fact.strict, region
        self.reason: Reason = lambda: assume(stated(fact))

    def multiply(self, result: Poly, c: Rational, *powers: tuple[Poly, Exponent]) -> None:
        """By c times some powers, whose product is positive."""
        product, before = times(c, self.poly, *powers), self.reason
        self._become(result, lambda: self.region.combined(result, [product], before()))

    def apply(self, function: FunctionRecord | Fraction, a: Poly, b: Poly, side: int) -> None:
        """A monotone function or a power, to both sides of side·(a − b) ≥ 0."""
        region, before = self.region, self.reason
        if isinstance(function, Fraction):
            result = region.power(a, function) - region.power(b, function)
            side *= 1 if function > 0 else -1
        else:
            result = region.call(function, a) - region.call(function, b)
        rule = partial(apply_function, function, a, b)
        self._become(
            result * side, lambda: region.settled(rule(before(), region.premises), before())
        )

    def _become(self, poly: Poly, reason: Reason) -> None:
        fact = Inequality(poly, self.strict)
        self.poly, self.reason = poly, Later(lambda: weakened(reason(), stated(fact)))


def solve(fact: Inequality, x: Atom, region: Region) -> Bound | None:
    """A bound on x that follows from the fact, and is defined where the fact holds."""
    chain = _Restating(fact, region)
    with suppress(Unrepresentable):
        for _ in range(_MAX_INVERSIONS):
            groups = chain.poly.collect(lambda atom: x in atom.variables)
            if len(groups.keys() - {UNIT}) > 1:
                _to_two_terms(chain, x)
                groups = chain.poly.collect(lambda atom: x in atom.variables)
            rest = groups.pop(UNIT, ZERO)
            if len(groups) != 1:
                return None
            ((monomial, coefficient),) = groups.items()
            if not (side := region.strict_side(coefficient)):
                return None
            threshold = -rest * reciprocal(coefficient)
            if coefficient.rational is None:
                chain.multiply((monic(monomial) - threshold) * side, side, (coefficient, -1))
            if monic(monomial).atom == x:
                return Bound(side, threshold, fact.strict, chain.reason)
            if not _invert(chain, monomial, threshold, side):
                return None
    return None


def root(poly: Poly, x: Atom, region: Region) -> tuple[Poly, Reason] | None:
    """What x equals wherever the polynomial is zero, and why."""
    one, other = (solve(Inequality(poly * side), x, region) for side in (1, -1))
    if not (one and other and one.value == other.value and one.side != other.side):
        return None
    equation = has_sign(Poly.of(x) - one.value, NIL)
    return one.value, Later(lambda: deduce(equation, (one.theorem(x), other.theorem(x))))


def solved(fact: Inequality, x: Atom, region: Region) -> Bound | None:
    """`solve`, by the hypotheses on the fact's own variables, for which it is remembered."""
    return _remembered(fact, x, region.about(fact.poly.variables))


_remembered = lru_cache(maxsize=8192)(solve)


def _to_two_terms(chain: _Restating, x: Atom) -> None:
    """Go on to a polynomial in which x may occur in fewer terms."""
    region, groups = chain.region, chain.poly.collect(lambda atom: x in atom.variables)
    moving = [monomial for monomial in groups if monomial]
    if all((atom := monic(m).atom) and atom.kind == "log" for m in moving):
        scale = groups[moving[0]]
        side, inverse = region.strict_side(scale), reciprocal(scale)
        if side and all((groups[m] * inverse).rational is not None for m in moving):
            chain.multiply(chain.poly * inverse * side, side, (scale, -1))
            chain.apply(BY_NAME["exp"], chain.poly, ZERO, 1)
    c, powers = factor(chain.poly)
    unknown = [(base, e) for base, e in powers if not region.strict_side(base)]
    if len(unknown) == 1 and unknown[0][1] in (1, -1):
        [(core, e)] = unknown
        side = (-1) ** sum(region.strict_side(base) < 0 and k % 2 == 1 for base, k in powers)
        others = ((base, -k) for base, k in powers if base != core)
        chain.multiply(core * (c * side), side, (core, 1 - e), *others)
    groups = chain.poly.collect(lambda atom: x in atom.variables)
    if len(groups) == 2 and UNIT not in groups:
        divisor = monic(min(groups, key=len))
        if region.sign(divisor) == POSITIVE:
            chain.multiply(chain.poly * divisor**-1, 1, (divisor, -1))


def _invert(chain: _Restating, monomial: Monomial, threshold: Poly, side: int) -> bool:
    """Go on from side·(monomial − threshold) to a polynomial with one function fewer."""
    region, term = chain.region, monic(monomial)
    (atom, exponent), *others = monomial
    if others or atom.kind == "exp":
        if found := region.sign(threshold) == POSITIVE == region.sign(term):
            chain.apply(BY_NAME["log"], term, threshold, side)
        return found
    if exponent == 1:
        if atom.kind == "log":
            chain.apply(BY_NAME["exp"], term, threshold, side)
        return atom.kind == "log"
    base = atom.argument if atom.kind == "sum" else Poly.of(atom)
    direction = 1 if exponent.denominator != 1 else orientation(region.sign(base))
    if direction < 0 and exponent % 2:
        term, threshold, side = -term, -threshold, -side
    signs = region.sign(threshold)
    if not direction or signs & NEGATIVE or (exponent < 0 and signs != POSITIVE):
        return False
    chain.apply(1 / Fraction(exponent), term, threshold, side)
    return True


def slice_of(region: Region, x: Atom) -> Slice:
    """The bounds on x, without those that another is shown to imply."""
    return region.noted(("slice", x), lambda: _slice(region.cleared, x, region))


def _slice(facts: Iterable[Inequality], x: Atom, region: Region) -> Slice:
    bounds, unsolved = list(_numeric_bounds(region, x)), []
    for fact in facts:
        if x in fact.poly.variables:
            if (bound := solved(fact, x, region)) is None:
                unsolved.append(fact)
            elif len(bounds) > _MAX_COMPARED:
                bounds.append(bound)
            elif not any(_implies(other, bound, region) for other in bounds):
                bounds = [bound, *(b for b in bounds if not _implies(bound, b, region))]
    return Slice(tuple(bounds), tuple(unsolved))


def _numeric_bounds(region: Region, x: Atom) -> Iterator[Bound]:
    span = region.range(Poly.of(x))
    for side, end, is_open in ((1, span.lo, span.lo_open), (-1, span.hi, span.hi_open)):
        if end is not None:
            yield Bound(side, Poly.number(end), is_open)


def _implies(one: Bound, other: Bound, region: Region) -> bool:
    gap = Inequality((one.value - other.value) * one.side, other.strict and not one.strict)
    return one.side == other.side and region.shows(gap)


def _pairings(found: Slice, x: Atom, region: Region) -> dict[Inequality, Reason]:
    def reason(gap: Poly, *bounds: Bound) -> Sequent:
        products = [times(1, bound.on(x).poly) for bound in bounds]
        return region.combined(gap, products, *(bound.theorem(x) for bound in bounds))

    return {
        Inequality(gap.reduced, lower.strict or upper.strict): Later(
            partial(reason, gap, lower, upper)
        )
        for lower in found.on_side(1)
        for upper in found.on_side(-1)
        for gap in [upper.value - lower.value]
    }


def _restricted(
    region: Region, facts: Sequence[Inequality], variables: frozenset[Atom], origin: Origin
) -> Region:
    ranges = {atom: span for atom, span in region.ranges.items() if atom in variables}
    old = tuple(fact for fact in facts if fact in region.cleared)
    kept = Region(ranges, old, region.integers & variables, origin)
    new = [fact for fact in facts if fact not in old]
    return kept.assuming(*new) if new else kept


def without(region: Region, x: Atom) -> Region:
    """A region that holds the shadow of this one along x, and does not restrict x."""

    def shadow() -> Region:
        pairs = _pairings(slice_of(region, x), x, region)
        facts = [*(fact for fact in region.cleared if x not in fact.poly.variables), *pairs]
        origin = origin_of(pairs, origin_of(region.cleared, region.origin))
        return _restricted(region, facts, (region.variables | region.integers) - {x}, origin)

    return region.noted(("without", x), shadow)


def focused(region: Region, needed: frozenset[Atom]) -> Region:
    """A region that holds this one, without what has no bearing on the needed variables."""
    if region.variables <= needed and region.integers <= needed:
        return region
    return region.noted(("focused", needed), partial(_focused, region, needed))


def _focused(region: Region, needed: frozenset[Atom]) -> Region:
    facts = _connected(list(region.cleared), needed)
    origin = origin_of(region.cleared, region.origin)
    while (eliminated := _eliminate_one(facts, needed, region)) is not None:
        others, pairs = eliminated
        facts = _connected(list(dict.fromkeys([*others, *pairs])), needed)
        origin = origin_of({f: why for f, why in pairs.items() if f not in others}, origin)
    return _restricted(region, facts, needed.union(*(f.poly.variables for f in facts)), origin)


def _connected(facts: list[Inequality], variables: frozenset[Atom]) -> list[Inequality]:
    while True:
        # A fact without variables is a contradiction that elimination has brought out.
        near = [f for f in facts if variables & f.poly.variables or not f.poly.variables]
        reached = variables.union(*(fact.poly.variables for fact in near))
        if reached == variables:
            return near
        variables = reached


def _eliminate_one(
    facts: list[Inequality], needed: frozenset[Atom], region: Region
) -> tuple[list[Inequality], dict[Inequality, Reason]] | None:
    """Fourier–Motzkin elimination of a variable, where it loses nothing and adds no facts."""
    for x in sorted(frozenset().union(*(fact.poly.variables for fact in facts)) - needed):
        own = tuple(fact for fact in facts if x in fact.poly.variables)
        pairs = region.noted(("eliminated", x, own), partial(_shadow_facts, own, x, region))
        if pairs is not None:
            return [fact for fact in facts if fact not in own], pairs
    return None


def _shadow_facts(
    facts: Sequence[Inequality], x: Atom, region: Region
) -> dict[Inequality, Reason] | None:
    if (
        any(x in fact.poly.buried for fact in facts)
        and sum(len(f.poly) for f in facts) > _FEW_TERMS
    ):
        return None
    # What the facts themselves imply about other variables must not be used to drop one of them.
    box = region.box
    found = _slice(facts, x, box)
    every = _pairings(found, x, box)
    pairs = {pair: reason for pair, reason in every.items() if not box.shows(pair)}
    whole = x not in region.integers or all(region.is_integer(b.value) for b in found.bounds)
    if found.unsolved or len(pairs) > len(facts) or (not whole and every):
        return None
    return pairs

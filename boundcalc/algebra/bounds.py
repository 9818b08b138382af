"""Solve a region's facts for one variable, and eliminate variables from a region."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .factoring import factor, reciprocal
from .poly import UNIT, Atom, Fact, Monomial, Poly, Unrepresentable, monic
from .ranges import NEGATIVE, POSITIVE, orientation
from .region import Region

_MAX_INVERSIONS = 6
_MAX_COMPARED = 8
_FEW_TERMS = 4


class Bound(NamedTuple):
    """x ≥ `value` if `side` is +1, and x ≤ `value` if it is -1."""

    side: int
    value: Poly
    strict: bool

    def on(self, x: Atom) -> Fact:
        return Fact((Poly.of(x) - self.value) * self.side, self.strict)


class Slice(NamedTuple):
    """What a region says of one variable."""

    bounds: tuple[Bound, ...]
    unsolved: tuple[Fact, ...]

    def on_side(self, side: int) -> list[Bound]:
        return [bound for bound in self.bounds if bound.side == side]


def solve(fact: Fact, x: Atom, region: Region) -> Bound | None:
    """A bound on x that follows from the fact, and is defined where the fact holds."""
    poly = fact.poly
    try:
        for _ in range(_MAX_INVERSIONS):
            groups = poly.collect(lambda atom: x in atom.variables)
            if len(groups.keys() - {UNIT}) > 1:
                groups = _two_terms(poly, x, region).collect(lambda atom: x in atom.variables)
            rest = groups.pop(UNIT, Poly({}))
            if len(groups) != 1:
                return None
            ((monomial, coefficient),) = groups.items()
            if not (side := region.strict_side(coefficient)):
                return None
            threshold = -rest * reciprocal(coefficient)
            if monic(monomial).atom == x:
                return Bound(side, threshold, fact.strict)
            if (inverted := _invert(monomial, threshold, side, region)) is None:
                return None
            poly = inverted
    except Unrepresentable:
        pass
    return None


def root(poly: Poly, x: Atom, region: Region) -> Poly | None:
    """What x equals wherever the polynomial is zero."""
    one, other = (solve(Fact(poly * side), x, region) for side in (1, -1))
    agree = one and other and one.value == other.value and one.side != other.side
    return one.value if one and agree else None


def solved(fact: Fact, x: Atom, region: Region) -> Bound | None:
    """`solve`, by the hypotheses on the fact's own variables, for which it is remembered."""
    return _remembered(fact, x, region.about(fact.poly.variables))


_remembered = lru_cache(maxsize=8192)(solve)


def _two_terms(poly: Poly, x: Atom, region: Region) -> Poly:
    """A polynomial of the same sign in which x may occur in fewer terms."""
    groups = poly.collect(lambda atom: x in atom.variables)
    moving = [monomial for monomial in groups if monomial]
    if all((atom := monic(m).atom) and atom.kind == "log" for m in moving):
        scale = groups[moving[0]]
        side, inverse = region.strict_side(scale), reciprocal(scale)
        if side and all((groups[m] * inverse).rational is not None for m in moving):
            poly = region.exp(poly * inverse * side) - 1
    scale, powers = factor(poly)
    unknown = [(base, e) for base, e in powers if not region.strict_side(base)]
    if len(unknown) == 1 and unknown[0][1] in (1, -1):
        negatives = sum(region.strict_side(base) < 0 and e % 2 == 1 for base, e in powers)
        poly = unknown[0][0] * (scale * (-1) ** negatives)
    groups = poly.collect(lambda atom: x in atom.variables)
    if len(groups) == 2 and UNIT not in groups:
        divisor = monic(min(groups, key=len))
        if region.sign(divisor) == POSITIVE:
            return poly * divisor**-1
    return poly


def _invert(monomial: Monomial, threshold: Poly, side: int, region: Region) -> Poly | None:
    """A polynomial with the sign of side·(monomial − threshold), and one function fewer."""
    signs = region.sign(threshold)
    (atom, exponent), *others = monomial
    if others or atom.kind == "exp":
        if signs != POSITIVE or region.sign(monic(monomial)) != POSITIVE:
            return None
        return (region.log(monic(monomial)) - region.log(threshold)) * side
    if exponent == 1:
        return (atom.argument - region.exp(threshold)) * side if atom.kind == "log" else None
    base = atom.argument if atom.kind == "sum" else Poly.of(atom)
    direction = 1 if exponent.denominator != 1 else orientation(region.sign(base))
    if not direction:
        return None
    if direction < 0 and exponent % 2:
        threshold, side, signs = -threshold, -side, region.sign(-threshold)
    if signs & NEGATIVE or (exponent < 0 and signs != POSITIVE):
        return None
    edge = region.power(threshold, 1 / Fraction(exponent))
    return (base * direction - edge) * (side if exponent > 0 else -side)


def slice_of(region: Region, x: Atom) -> Slice:
    """The bounds on x, without those that another is shown to imply."""
    if ("slice", x) not in region.notes:
        region.notes["slice", x] = _slice(region.cleared, x, region)
    found: Slice = region.notes["slice", x]
    return found


def _slice(facts: Iterable[Fact], x: Atom, region: Region) -> Slice:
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
    gap = Fact((one.value - other.value) * one.side, other.strict and not one.strict)
    return one.side == other.side and region.shows(gap)


def _pairings(found: Slice) -> list[Fact]:
    return [
        Fact(upper.value - lower.value, lower.strict or upper.strict)
        for lower in found.on_side(1)
        for upper in found.on_side(-1)
    ]


def _restricted(region: Region, facts: Sequence[Fact], variables: frozenset[Atom]) -> Region:
    ranges = {atom: span for atom, span in region.ranges.items() if atom in variables}
    old = tuple(fact for fact in facts if fact in region.cleared)
    kept = Region(ranges, old, region.integers & variables)
    new = [fact for fact in facts if fact not in old]
    return kept.assuming(*new) if new else kept


def without(region: Region, x: Atom) -> Region:
    """A region that holds the shadow of this one along x, and does not restrict x."""
    if ("without", x) not in region.notes:
        facts = [fact for fact in region.cleared if x not in fact.poly.variables]
        others = (region.variables | region.integers) - {x}
        facts += _pairings(slice_of(region, x))
        region.notes["without", x] = _restricted(region, facts, others)
    shadow: Region = region.notes["without", x]
    return shadow


def focused(region: Region, needed: frozenset[Atom]) -> Region:
    """A region that holds this one, without what has no bearing on the needed variables."""
    if region.variables <= needed and region.integers <= needed:
        return region
    if ("focused", needed) not in region.notes:
        facts = _connected(list(region.cleared), needed)
        while (fewer := _eliminate_one(facts, needed, region)) is not None:
            facts = _connected(fewer, needed)
        variables = needed.union(*(fact.poly.variables for fact in facts))
        region.notes["focused", needed] = _restricted(region, facts, variables)
    narrow: Region = region.notes["focused", needed]
    return narrow


def _connected(facts: list[Fact], variables: frozenset[Atom]) -> list[Fact]:
    while True:
        # A fact without variables is a contradiction that elimination has brought out.
        near = [f for f in facts if variables & f.poly.variables or not f.poly.variables]
        reached = variables.union(*(fact.poly.variables for fact in near))
        if reached == variables:
            return near
        variables = reached


def _eliminate_one(facts: list[Fact], needed: frozenset[Atom], region: Region) -> list[Fact] | None:
    """Fourier–Motzkin elimination of a variable, where it loses nothing and adds no facts."""
    for x in sorted(frozenset().union(*(fact.poly.variables for fact in facts)) - needed):
        own = tuple(fact for fact in facts if x in fact.poly.variables)
        if (key := ("eliminated", x, own)) not in region.notes:
            region.notes[key] = _shadow_facts(own, x, region)
        if (pairs := region.notes[key]) is not None:
            return list(dict.fromkeys([*(fact for fact in facts if fact not in own), *pairs]))
    return None


def _shadow_facts(facts: Sequence[Fact], x: Atom, region: Region) -> list[Fact] | None:
    if (
        any(x in fact.poly.buried for fact in facts)
        and sum(len(f.poly) for f in facts) > _FEW_TERMS
    ):
        return None
    # What the facts themselves imply about other variables must not be used to drop one of them.
    box = region.box
    found = _slice(facts, x, box)
    pairs = [
        Fact(pair.poly.reduced, pair.strict) for pair in _pairings(found) if not box.shows(pair)
    ]
    whole = x not in region.integers or all(region.is_integer(b.value) for b in found.bounds)
    if found.unsolved or len(pairs) > len(facts) or (not whole and _pairings(found)):
        return None
    return pairs

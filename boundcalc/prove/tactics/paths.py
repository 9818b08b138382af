"""Move one variable along a segment, with the others fixed.

The segment may leave the region and the goal may be undefined there, so nothing about it is
assumed: the conditions for smoothness inside it, and for continuity at its end, become subgoals.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...algebra.bounds import Bound, without
from ...algebra.calculus import conditions
from ...algebra.limits import limit
from ...algebra.poly import Atom, Fact, Poly, Unrepresentable
from ...algebra.ranges import NEGATIVE, NIL, POSITIVE
from ...algebra.region import Region
from ...algebra.samples import samples
from ..goal import side_condition
from ..search import Part


class End(NamedTuple):
    """The value or the limit at the end of a segment, provided that `conditions` hold."""

    value: Poly
    conditions: tuple[Part, ...] = ()


def segment(region: Region, x: Atom, bounds: Iterable[Bound]) -> Region:
    """The points strictly between the bounds, over the region's shadow. There x is real."""
    facts = tuple(bound._replace(strict=True).on(x) for bound in bounds)
    if ("segment", x, facts) not in region.notes:
        region.notes["segment", x, facts] = without(region, x).assuming(*facts)
    found: Region = region.notes["segment", x, facts]
    return found


def smoothness(poly: Poly, x: Atom, path: Region) -> tuple[Part, ...]:
    """What makes the formula smooth in x at every point of the path."""
    return tuple(_of_one_sign(inner, signs & ~NIL, path) for inner, signs in conditions(poly, x))


def definedness(poly: Poly, x: Atom, region: Region) -> tuple[Part, ...]:
    return tuple(_of_one_sign(inner, signs, region) for inner, signs in conditions(poly, x))


def _of_one_sign(poly: Poly, signs: int, region: Region) -> Part:
    if signs & NEGATIVE and region.sign(poly) != POSITIVE:
        negative = region.sign(poly) == NEGATIVE or samples(region).signs(poly) & NEGATIVE
        poly = -poly if negative else poly
    return side_condition(Fact(poly, not signs & NIL), region)


def value_at(poly: Poly, x: Atom, place: Poly, shadow: Region) -> End | None:
    """The value at x = place, if the formula seems to be defined there."""
    parts = []
    try:
        for inner, signs in conditions(poly, x):
            there = shadow.substitute(inner, {x: place})
            parts.append(_of_one_sign(there, signs, shadow))
            if (not signs & NIL and samples(shadow).signs(there) & NIL) or parts[
                -1
            ].task.at_a_glance() is False:
                return None
        return End(shadow.substitute(poly, {x: place}), tuple(parts))
    except Unrepresentable:
        return None


def end_of(poly: Poly, x: Atom, side: int, place: Poly | None, shadow: Region) -> End | None:
    """The value or limit at a lower (side +1) or upper end, which is infinite if None."""
    if place is not None and (end := value_at(poly, x, place, shadow)):
        return end
    value = limit(poly, x, side, place, shadow)
    return None if value is None else End(value)

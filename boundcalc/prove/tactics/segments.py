"""Move one variable along a segment, with the others fixed.

The segment may leave the region and the goal may be undefined there, so nothing about it is
assumed: the conditions for smoothness inside it, and for continuity at its end, become subgoals.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from ...algebra.bounds import Bound, without
from ...algebra.inequalities import Inequality
from ...algebra.reasons import using, with_factors
from ...algebra.region import Asked, Region
from ...algebra.samples import samples
from ...kernel.calculus import conditions_on, derivative
from ...kernel.polynomials import Atom, Poly, Unrepresentable
from ...kernel.rules.analysis import continuous
from ...kernel.rules.series import TOO_SHORT, Expansion, by_series
from ...kernel.sequents import Rejected, Sequent
from ...kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ...kernel.statements import TRUE
from ..engine import Subtask
from ..goal import side_condition

_LENGTHS = (2, 3, 5, 9)


class End(NamedTuple):
    """The value or the limit at the end of a segment.

    `theorem` makes the statement of that from those of the `conditions`.
    """

    value: Poly
    theorem: Callable[..., Sequent]
    conditions: tuple[Subtask, ...] = ()


def segment(region: Region, x: Atom, bounds: Iterable[Bound]) -> Region:
    """The points strictly between the bounds, over the region's shadow. There x is real."""
    facts = tuple(bound._replace(strict=True).on(x) for bound in bounds)
    return region.noted(("segment", x, facts), lambda: without(region, x).assuming(*facts))


def smoothness(poly: Poly, x: Atom, path: Region, shadow: Region) -> tuple[Subtask, ...]:
    """What makes the formula smooth in x at every point of the path, and its derivative defined."""
    needs = {c[0].primitive[1]: c for c in conditions_on(poly, x)}
    for condition in conditions_on(derivative(poly, x), x):
        needs.setdefault(condition[0].primitive[1], condition)
    own = dict.fromkeys((*conditions_on(poly, x), *needs.values()))
    return tuple(_of_one_sign(inner, signs & ~NIL, path, shadow) for inner, signs in own)


def definedness(poly: Poly, x: Atom, region: Region, base: Region) -> tuple[Subtask, ...]:
    return tuple(_of_one_sign(*condition, region, base) for condition in conditions_on(poly, x))


def _of_one_sign(poly: Poly, signs: int, region: Region, base: Region) -> Subtask:
    if signs & NEGATIVE and region.sign(poly) != POSITIVE:
        negative = region.sign(poly) == NEGATIVE or samples(region).signs(poly) & NEGATIVE
        poly = -poly if negative else poly
    return side_condition(Inequality(poly, not signs & NIL), region, base)


def in_turn(theorems: Iterable[Sequent]) -> list[Sequent]:
    """Each theorem, with the earlier ones to show that its terms are defined."""
    done: list[Sequent] = []
    for theorem in theorems:
        done.append(with_factors(theorem, *done))
    return done


def along(theorems: Iterable[Sequent]) -> tuple[Sequent, ...]:
    """Theorems that rest on a shadow and on bounds for x, as the premises for a whole path."""
    return tuple(theorem for theorem in in_turn(theorems) if theorem.statement != TRUE)


def value_at(poly: Poly, x: Atom, side: int, place: Poly, shadow: Region) -> End | None:
    """The value at x = place, if the formula seems to be defined there."""
    parts = []

    def theorem(*conditions: Sequent) -> Sequent:
        return using(continuous(poly, x, side, place, shadow.premises), *in_turn(conditions))

    try:
        for inner, signs in conditions_on(poly, x):
            there = shadow.substitute(inner, {x: place})
            parts.append(_of_one_sign(there, signs, shadow, shadow))
            vanishes = not signs & NIL and samples(shadow).signs(there) & NIL
            if vanishes or parts[-1].task.seems_false():
                return None
        return End(shadow.substitute(poly, {x: place}), theorem, tuple(parts))
    except Unrepresentable:
        return None


def end_of(poly: Poly, x: Atom, side: int, place: Poly | None, shadow: Region) -> End | None:
    """The value or limit at a lower (side +1) or upper end, which is infinite if None."""
    if place is not None and (end := value_at(poly, x, side, place, shadow)):
        return end
    return limit(poly, x, side, place, shadow)


def limit(poly: Poly, x: Atom, side: int, place: Poly | None, shadow: Region) -> End | None:
    """By the shortest series that shows it."""
    for length in _LENGTHS:
        asked = Asked(shadow)
        try:
            near = Expansion(asked, x, side, place, length)
            value = near.limit(near.of(poly))
        except (Rejected, Unrepresentable) as failure:
            if TOO_SHORT in failure.args:
                continue
            break
        return End(value, partial(by_series, poly, x, side, place, length, asked.premises))
    return None

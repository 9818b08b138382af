"""A function of one variable on a bounded interval, by Taylor's theorem in ball arithmetic.

The interval is cut into pieces, on each of which a Taylor polynomial with its remainder is
positive. At an end the function may have a zero: if its first k coefficients vanish at a, it is
(x − a)^k times its k-th coefficient at some point in between, and that is enclosed instead.
"""

from itertools import chain, pairwise
from math import comb
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from ...core.precision import working_precision
from ..calculus import derivative
from ..elementary import PLAIN
from ..enclosures import ORDER, ball_of, coefficients
from ..factoring import is_zero
from ..polynomials import Atom, Poly
from ..sequents import Inference, require, rule
from ..sign_sets import above_zero
from ..statements import Statement, has_sign

BITS = 128


class Stop(NamedTuple):
    """A point at which the function's first `order` Taylor coefficients are exactly zero."""

    place: Poly
    order: int


@rule
def taylor(
    step: Inference, poly: Poly, x: Atom, lo: Poly, hi: Poly, cuts: tuple[fmpq, ...], strict: bool
) -> Statement:
    require(poly.variables == {x} and not lo.variables | hi.variables, "it has other variables")
    with working_precision(BITS):
        left, right = stop_at(poly, x, lo), stop_at(poly, x, hi)
        points = [ball_of(lo, {}).lower(), *map(arb, cuts), ball_of(hi, {}).upper()]
        for start, end in pairwise(points):
            require(is_positive(poly, x, start.union(end), left, right), "a piece is not positive")
    for stop, side in ((left, 1), (right, -1)):
        signs = above_zero(strict and stop.order > 0)
        step.need(has_sign((Poly.of(x) - stop.place) * side, signs))
    return has_sign(poly, above_zero(strict))


def stop_at(poly: Poly, x: Atom, place: Poly) -> Stop:
    order = 0
    for number in coefficients(poly, x, ball_of(place, {}), ORDER)[:-1]:
        if abs(number) > 0 or not (number.is_zero() or is_zero(PLAIN.substitute(poly, {x: place}))):
            break
        order, poly = order + 1, derivative(poly, x)
    return Stop(place, order)


def is_positive(poly: Poly, x: Atom, piece: arb, left: Stop, right: Stop) -> bool:
    """Whether the function is positive at the points of a piece that lie between two stops."""
    zeros = [(stop, side) for stop, side in ((left, 1), (right, -1)) if stop.order]
    spans = ((piece.union(ball_of(place, {})), k, side**k) for (place, k), side in zeros)
    ways = chain([(piece, 0, 1)], spans)
    return ball_of(poly, {x: piece}) > 0 or any(_has_sign(poly, x, *way) for way in ways)


def _has_sign(poly: Poly, x: Atom, ball: arb, order: int, sign: int) -> bool:
    """Of the Taylor coefficient of this order on a ball, by any of its own Taylor polynomials."""
    on_ball, at_centre = (
        [c * comb(k, order) * sign for k, c in enumerate(coefficients(poly, x, at, ORDER))][order:]
        for at in (ball, ball.mid())
    )
    models = (arb_poly([*at_centre[:n], rest]) for n, rest in enumerate(on_ball[: len(at_centre)]))
    return any(model(ball - ball.mid()) > 0 for model in models)

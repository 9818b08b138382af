"""Guess the exact point that a minimisation closes in on: a strict claim may tie there."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import sympy as sp
from flint import arb

from ...numeric.precision import working_precision
from .coordinates import Place
from .descent import Slope, descend
from .margins import Reading
from .offsets import ZERO, fractions_near

_TOLERANCE = 1e-5
_LARGEST_TERM = 60
# Each undoes a form, and then builds it again on a fraction.
_FORMS: tuple[tuple[Callable[[arb], arb], Callable[[Any], Any]], ...] = (
    (lambda x: x, lambda q: q),
    (lambda x: x * abs(x), lambda q: sp.sign(q) * sp.sqrt(abs(q))),
    (lambda x: x / arb.pi(), lambda q: q * sp.pi),
    (lambda x: x.log(), sp.exp),
    (lambda x: x.exp(), sp.log),
    (lambda x: x / arb.const_e(), lambda q: q * sp.E),
    (lambda x: x * arb.const_e(), lambda q: q / sp.E),
    (lambda x: x / arb.pi() ** 2, lambda q: q * sp.pi**2),
    (lambda x: x * abs(x) / arb.pi(), lambda q: sp.sign(q) * sp.sqrt(abs(q) * sp.pi)),
    (lambda x: x**3, lambda q: sp.sign(q) * sp.cbrt(abs(q))),
)


def snap(best: Reading, slope: Slope) -> Iterator[Reading]:
    """Fix the variables one by one, minimising again over the rest each time."""
    for n in slope.coordinates:
        places = best.places
        if not places[n].offset.sign:
            continue
        # Where the ties form a curve, any value will do.
        constant = recognised(best.positions[n].value)
        places[n] = Place(ZERO, sp.S.One if constant is None else constant)
        best = slope.read(places)
        yield best
        if not best.positions:
            return
        free = sum(abs(place.offset.sign) for place in best.places)
        for reading in islice(descend(best, slope), 70 * free):
            yield reading
            best = min(best, reading, key=slope.rank)


def recognised(value: arb) -> Any | None:
    """A short constant, such as 1/3, √2/2 or log 3, that the value is close to."""
    if abs(value) < _TOLERANCE:
        return sp.S.Zero
    with working_precision(64):
        for undo, form in _FORMS:
            for fraction in fractions_near(undone := undo(value), _LARGEST_TERM):
                if abs(fraction.ball() / undone - 1) < _TOLERANCE:
                    return form(fraction.exact())
    return None

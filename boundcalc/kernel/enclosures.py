"""Rigorous values and Taylor coefficients, in Arb's balls at its working precision."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from flint import arb, arb_series

from ..terms.functions import BY_NAME, FunctionRecord
from .polynomials import PI, Atom, Exponent, Poly, as_rational

ORDER = 10  # the length to which python-flint cuts a power series by default

Enclosure = TypeVar("Enclosure", bound=arb | arb_series)


def ball_of(poly: Poly, point: Mapping[Atom, arb]) -> arb:
    """The value; nan unless the formula is defined on the whole of the balls."""
    return _value(_evaluate(poly, {PI: arb.pi(), **point}))


def coefficients(poly: Poly, x: Atom, centre: arb, count: int) -> list[arb]:
    """f, f′, f″/2, … on a ball; none unless f is shown to be analytic there."""
    # Arb has no series for some functions. One that is cut off to zero swallows a nan.
    with suppress(ArithmeticError, AttributeError, TypeError, ValueError):
        line = arb_series([centre, 1], prec=count)
        series = _evaluate(poly, {PI: arb.pi(), x: line}) + arb_series([], prec=count)
        found = [series[k] for k in range(count)]
        if series.prec >= count and all(map(arb.is_finite, (*found, ball_of(poly, {x: centre})))):
            return found
    return []


def call_ball(record: FunctionRecord, argument: Enclosure) -> Enclosure | arb:
    value = _value(argument)
    inside = value.is_finite() and (value > 0 or not record.takes_positives)
    return record.ball(argument) if inside else arb.nan()


def power_ball(base: Enclosure, exponent: Exponent) -> Enclosure | arb:
    value = _value(base)
    if (exponent.denominator != 1 and not value > 0) or (exponent < 0 and not abs(value) > 0):
        return arb.nan()
    if isinstance(base, arb) and base.mid() == 0:
        return arb(0, base.rad() ** int(exponent))  # Arb's own power fails there.
    return base if exponent == 1 else base ** as_rational(exponent)


def _evaluate(poly: Poly, values: dict[Atom, arb | arb_series]) -> arb | arb_series:
    """The exponentials of a term are taken as one, which is narrower and overflows later."""
    result: arb | arb_series = arb(0)
    for monomial, c in poly.terms.items():
        term: arb | arb_series = arb(c)
        exponents = []
        for atom, e in monomial:
            if atom.kind == "exp":
                exponents.append(_evaluate(atom.argument, values) * arb(as_rational(e)))
                continue
            if atom not in values:
                inner = _evaluate(atom.argument, values)
                values[atom] = inner if atom.kind == "sum" else call_ball(BY_NAME[atom.kind], inner)
            term *= power_ball(values[atom], e)
        result += term * sum(exponents[1:], exponents[0]).exp() if exponents else term
    return result


def _value(number: arb | arb_series) -> arb:
    return number if isinstance(number, arb) else number[0]

"""Rigorous values and Taylor coefficients, in Arb's balls at its working precision."""

from collections.abc import Mapping
from typing import Any

from flint import arb, arb_series

from ..terms.functions import BY_NAME, FunctionRecord
from .polynomials import Atom, Exponent, Poly, as_rational

ORDER = 10  # the length to which python-flint cuts a power series by default

Enclosure = Any  # an `arb` or an `arb_series`; the stubs do not cover their mixed arithmetic


def ball_of(poly: Poly, point: Mapping[Atom, arb]) -> arb:
    """The value; nan unless the formula is defined on the whole of the balls."""
    value: arb = _evaluate(poly, dict(point))
    return value


def coefficients(poly: Poly, x: Atom, centre: arb, count: int) -> list[arb]:
    """f, f′, f″/2, … on a ball; none unless f is shown to be analytic there."""
    if not ball_of(poly, {x: centre}).is_finite():
        return []  # In Arb, a series that is cut off to zero swallows a factor with no value.
    try:
        series = _evaluate(poly, {x: arb_series([centre, 1], prec=count)})
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        # Arb has no series for some functions, and refuses to divide by one that may vanish.
        return []
    if isinstance(series, arb):
        series = arb_series([series], prec=count)
    found = [series[k] for k in range(count)]
    return found if series.prec >= count and all(c.is_finite() for c in found) else []


def call_ball(record: FunctionRecord, argument: Enclosure) -> Enclosure:
    value = _value(argument)
    inside = value.is_finite() and (value > 0 or not record.takes_positives)
    return record.ball(argument) if inside else arb.nan()


def power_ball(base: Enclosure, exponent: Exponent) -> Enclosure:
    if exponent == 1:
        return base
    value = _value(base)
    if (exponent.denominator != 1 and not value > 0) or (exponent < 0 and not abs(value) > 0):
        return arb.nan()
    if isinstance(base, arb) and abs(base) > 0:
        return base ** (as_rational(exponent).p if exponent.denominator == 1 else _ball(exponent))
    if exponent.denominator != 1:
        return (base.log() * _ball(exponent)).exp()
    # Squaring, since Arb's own power goes through a logarithm, and fails around zero.
    if exponent < 0:
        return power_ball(1 / base, -exponent)
    half = power_ball(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _evaluate(poly: Poly, values: dict[Atom, Enclosure]) -> Enclosure:
    result: Enclosure = arb(0)
    for monomial, c in poly.terms.items():
        term: Enclosure = arb(c)
        exponents = []
        for atom, e in monomial:
            if atom.kind == "exp":
                exponents.append(_evaluate(atom.argument, values) * _ball(e))
            else:
                term = term * power_ball(_atom(atom, values), e)
        result = result + (term * sum(exponents[1:], exponents[0]).exp() if exponents else term)
    return result


def _atom(atom: Atom, values: dict[Atom, Enclosure]) -> Enclosure:
    if atom.kind == "pi":
        return arb.pi()
    if atom.kind != "variable" and atom not in values:
        inner = _evaluate(atom.argument, values)
        values[atom] = inner if atom.kind == "sum" else call_ball(BY_NAME[atom.kind], inner)
    return values[atom]


def _ball(exponent: Exponent) -> arb:
    return arb(as_rational(exponent))


def _value(number: Enclosure) -> arb:
    return number if isinstance(number, arb) else number[0]

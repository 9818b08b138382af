"""Rigorous values and Taylor coefficients, at Arb's working precision."""

from collections.abc import Mapping
from typing import Any

from flint import arb, arb_series

from ..numeric import reals
from ..terms.functions import BY_NAME
from .poly import Atom, Exponent, Poly, as_rational

ORDER = 10  # the length to which python-flint cuts a power series by default


def ball_of(poly: Poly, point: Mapping[Atom, Any]) -> Any:
    """The value; nan unless the formula is defined on the whole of the balls."""
    return _evaluate(poly, dict(point))


def coefficients(poly: Poly, x: Atom, centre: Any, count: int) -> list[Any]:
    """f, f′, f″/2, … on a ball; none unless f is shown to be analytic there."""
    try:
        series = _evaluate(poly, {x: arb_series([centre, 1], prec=count)})
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        # Arb has no series for some functions, and refuses to divide by one that may vanish.
        return []
    if isinstance(series, arb):
        series = arb_series([series], prec=count)
    found = [series[k] for k in range(count)]
    return found if series.prec >= count and all(c.is_finite() for c in found) else []


def _evaluate(poly: Poly, values: dict[Atom, Any]) -> Any:
    result: Any = arb(0)
    for monomial, c in poly.terms.items():
        term: Any = arb(c)
        exponent: Any = None
        for atom, e in monomial:
            if atom.kind == "exp":
                part = _evaluate(atom.argument, values) * arb(as_rational(e))
                exponent = part if exponent is None else exponent + part
            else:
                term = term * _power(_atom(atom, values), e)
        result = result + (term if exponent is None else term * exponent.exp())
    return result


def _atom(atom: Atom, values: dict[Atom, Any]) -> Any:
    if atom not in values:
        if atom.kind == "pi":
            return arb.pi()
        inner = _evaluate(atom.argument, values)
        if atom.kind == "sum":
            values[atom] = inner
        else:
            record = BY_NAME[atom.kind]
            value = arb(reals.call(record, _value(inner)))
            values[atom] = (
                value if isinstance(inner, arb) or not value.is_finite() else record.ball(inner)
            )
    return values[atom]


def _power(base: Any, exponent: Exponent) -> Any:
    if exponent == 1:
        return base
    value = _value(base)
    if (exponent.denominator != 1 and not value > 0) or (exponent < 0 and not abs(value) > 0):
        return reals.NAN
    if isinstance(base, arb):
        return arb(reals.power(base, as_rational(exponent)))
    if exponent.denominator != 1:
        return (base.log() * arb(as_rational(exponent))).exp()
    # Squaring, since Arb's general power of a series goes through a logarithm.
    if exponent < 0:
        return _power(1 / base, -exponent)
    half = _power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _value(number: Any) -> Any:
    return number if isinstance(number, arb) else number[0]

"""The kernel's limits: against mpmath, and misused."""

from contextlib import suppress

import mpmath
import pytest
import sympy as sp

from boundcalc.algebra.symbolic import symbolic
from boundcalc.kernel.elementary import PLAIN
from boundcalc.kernel.polynomials import ONE, ZERO, Poly, applied, variable
from boundcalc.kernel.rules.connectives import assume
from boundcalc.kernel.rules.series import TOO_SHORT, by_series
from boundcalc.kernel.sequents import Premises, Rejected
from boundcalc.kernel.sign_sets import NONZERO, POSITIVE
from boundcalc.kernel.statements import has_sign
from boundcalc.terms.functions import digamma

x, a = sp.symbols("x a")
X, A = variable(x), Poly.of(variable(a))
A_POSITIVE = Premises((assume(has_sign(A, POSITIVE)),))


def limits(formula, side, place, premises=A_POSITIVE):
    """What the rule concludes for each choice that a certificate may make."""
    poly, found = PLAIN.read(sp.sympify(formula), {}), []
    for length in (1, 2, 3, 6):
        with suppress(Rejected):
            found.append(by_series(poly, X, side, place, length, premises))
    return found


@pytest.mark.parametrize(
    ("formula", "side", "place"),
    [
        ("x*log(x + 1) - x*log(x)", -1, None),
        ("sqrt(x**2 + a*x) - x", -1, None),
        ("sqrt(x**2 + x) + x", 1, None),
        ("log(1 + exp(x)) - x", -1, None),
        ("x**3*exp(-a*x)*sin(x)", -1, None),
        ("atan(x) + erf(x)", 1, None),
        ("exp(x*log(1 + a/x))", -1, None),
        ("(sin(a*x) - a*x)/x**3", 1, 0),
        ("(exp(x) - 1 - x)/x**2", -1, 0),
        ("sqrt(x)*log(x)**2", 1, 0),
        ("exp(a*log(x))*log(x)", 1, 0),
        ("exp(-1/x)/x**4", 1, 0),
        ("(x - 1)/log(x)", -1, 1),
        ("exp(x**2 - x)/(exp(x**2) + exp(x))", -1, None),
        ("exp(-x + sin(x))*x", -1, None),
        ("log(2 + exp(-a*log(x)) + 1/x)", -1, None),
        ("(loggamma(1 + x) - loggamma(1 - x))/x", 1, 0),
        ("log(1 - x)*(1 - x)", -1, 1),
    ],
)
def test_a_limit_is_near_the_values(formula, side, place):
    found = limits(formula, side, None if place is None else Poly.number(place))
    assert found
    with mpmath.workdps(120):
        near = (
            -side * mpmath.mpf(10) ** 14 if place is None else place + side * mpmath.mpf(10) ** -30
        )
        value = sp.lambdify((x, a), sp.sympify(formula), "mpmath")(near, mpmath.mpf(2))
        for theorem in found:
            limit = symbolic(theorem.statement.value).subs(a, 2).replace(digamma, sp.digamma)
            assert abs(sp.N(limit) - value) < 1e-8


@pytest.mark.parametrize(
    ("formula", "side", "place"),
    [
        ("1/x", 1, ZERO),
        ("log(x)", 1, ZERO),
        ("log(log(log(x)))", -1, None),
        ("sin(x)", -1, None),
        ("exp(sin(x) - 2)", -1, None),
        ("atan(x*sin(x))", -1, None),
        ("exp(x*sin(x) - x)", -1, None),
        ("x*sin(x) - x*cos(x)", -1, None),
        ("sin(x)/x**2", 1, ZERO),
        ("(exp(x) - 1 - x)/x**3", 1, ZERO),
        ("exp(-1/x)", -1, ZERO),
        ("exp(a*x)", -1, None),
        ("exp(-a*log(x))*x", -1, None),
        ("loggamma(x)/x", -1, None),
        ("loggamma(x)", 1, ZERO),
        ("x*(atan(x) - pi/2)*log(x)", -1, None),
        ("x**2/(exp(x) - 1 - x - x**2/2)", 1, ZERO),
    ],
)
def test_no_choice_gives_a_limit_that_does_not_exist(formula, side, place):
    assert not limits(formula, side, place)


def test_a_leading_coefficient_needs_a_sign():
    """At a = 0 these tend to 1."""
    assert limits("x/(a + x)", 1, ZERO)
    assert not limits("x/(a + x)", 1, ZERO, Premises())
    assert not limits("exp(-a*x)", -1, None, Premises())


def test_a_term_that_is_only_known_to_be_bounded_asks_for_more_terms():
    """The search lengthens the series on this complaint, and on no other."""
    poly = PLAIN.read(sp.exp(x * sp.sin(x)), {})
    with pytest.raises(Rejected, match=TOO_SHORT):
        by_series(poly, X, -1, None, 2, Premises())


def test_the_variable_and_the_side_are_proper():
    root = applied("sum", A + 1)
    with pytest.raises(Rejected):
        by_series(Poly.of(root, -1), root, 1, ONE, 2, Premises())
    with pytest.raises(Rejected):
        by_series(Poly.of(X), X, 0, None, 2, Premises())


@pytest.mark.parametrize("length", [-1, 0, 200])
def test_the_length_is_bounded(length):
    with pytest.raises(Rejected):
        by_series(Poly.of(X), X, 1, ZERO, length, Premises())


def test_the_place_and_the_coefficients_must_be_defined():
    need = has_sign(A, NONZERO)
    assert need in by_series(ONE, X, 1, A**-1, 2, Premises()).hypotheses
    assert need in by_series(Poly.of(X) * A**-1, X, 1, ZERO, 2, Premises()).hypotheses

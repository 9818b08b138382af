"""The normal form keeps values, and its ranges, derivatives and limits are right."""

import mpmath as mp
import pytest
import sympy as sp
from flint import arb

from benchmarks.strategies import comparisons, for_examples
from boundcalc.algebra.signs import Signs
from boundcalc.algebra.symbolic import symbolic
from boundcalc.algebra.terms_by_cases import translated
from boundcalc.kernel.calculus import derivative
from boundcalc.kernel.factoring import is_zero
from boundcalc.kernel.polynomials import variable
from boundcalc.prove.tactics.segments import limit
from boundcalc.syntax.reader import parse
from boundcalc.terms.claims import Names

X = sp.Symbol("x")


def reading(claim):
    return translated(claim.given, claim.names.integers).fork()


def test_random_formulas_keep_their_value_range_and_slope(scalar, rng):
    checked = 0
    for claim in for_examples(comparisons(), 150):
        formula, translator = claim.goal.lhs, reading(claim)
        poly = translator.poly(formula)
        lo, hi, *_ = translator.span(formula).range
        with mp.workdps(scalar.digits):
            for point in scalar.points(claim, rng, 8):
                try:
                    if not all(scalar.value(condition, point) for condition in claim.defined):
                        continue
                    expected, found = (scalar.value(f, point) for f in (formula, symbolic(poly)))
                except scalar.Undefined:
                    continue
                assert mp.almosteq(found, expected, 1e-20, 1e-20), (claim, point)
                ball = arb(mp.nstr(expected, 30)) + arb(0, 1e-20)
                assert not any([lo is not None and ball < lo, hi is not None and ball > hi]), (
                    claim,
                    point,
                )
                checked += 1
    assert checked > 200


@pytest.mark.parametrize(
    "formula",
    ["x^x/sqrt(1+x^2)", "gamma(2*x+1)/log(1+x)", "atan(1/x)*cos(x)^2", "erf(x)*tanh(x^(1/3))"],
)
def test_derivatives(scalar, formula):
    claim = scalar.read(f"{formula} > 0 | x > 0")
    slope = symbolic(derivative(reading(claim).poly(claim.goal.lhs), variable(X)))
    with mp.workdps(30):
        expected = mp.diff(lambda x: scalar.value(claim.goal.lhs, {X: x}), 0.75, h=1e-10)
        assert mp.almosteq(scalar.value(slope, {X: mp.mpf(0.75)}), expected, 1e-8)


@pytest.mark.parametrize(
    ("formula", "place", "expected"),
    [
        ("x*log(x)", 0, "0"),
        ("x^x", 0, "1"),
        ("x^a*log(x)", 0, "0"),
        ("(exp(a*x) - 1 - a*x)/x^2", 0, "a^2/2"),
        ("(sin(x) - x)/x^3", 0, "-1/6"),
        ("x*sin(1/x)", 0, "0"),
        ("log(1+x)*log(x)", 0, "0"),
        ("(1+a/x)^x", None, "exp(a)"),
        ("sqrt(x^2+a*x) - x", None, "a/2"),
        ("log(1+exp(x)) - x", None, "0"),
        ("log(log(x))/log(x)", None, "0"),
        ("x^5*exp(-sqrt(x))", None, "0"),
        ("atan(x)", None, "pi/2"),
        ("tanh(x)", None, "1"),
        # These have no finite limit, or one that depends on the size of a.
        ("log(x)", 0, None),
        ("sin(1/x)", 0, None),
        ("x^(a-1)", 0, None),
        ("x^a/x^(1/1000)", 0, None),
        ("x*sin(x)", None, None),
        ("exp(sqrt(log(x)))/log(x)", None, None),
        ("log(log(x))", None, None),
    ],
)
def test_limits(scalar, formula, place, expected):
    translator = reading(scalar.read("0 < 1 | a > 0; x > 0"))
    poly, others = translator.poly(parse(formula)), reading(scalar.read("0 < 1 | a > 0")).region
    side, end = (-1, None) if place is None else (1, translator.poly(sp.S(place)))
    found = limit(poly, variable(X), side, end, others)
    if expected is None:
        assert found is None
    else:
        assert is_zero(found.value - translator.poly(parse(expected)))
        assert found.theorem().statement.value == found.value


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("3*x < 1 | x < 1/3", True),
        ("3*x < 1 | x <= 1/3", False),
        ("L > 0 | 0 < mu <= h <= L", True),
        ("1 - eta*mu >= 0 | 0 < mu <= L; 0 < eta <= 1/L", True),
        ("log(2/d) >= 1 | 0 < d <= 2/e", True),
        ("log(1/d) > 0 | 0 < d <= 1", False),
        (
            "log(12/d)*log(e*n/k) + D*t*(t-1) > 0 | n >= 3*k; k >= 1; 0 < d < 1; D >= 0; t >= 1",
            True,
        ),
        ("log(n/(k + log(1/d)) + e) >= 1/2 | n >= 3*k; k >= 1; 0 < d <= 1/e", True),
        ("n/(k + log(1/d)) + e - 1025/1024 >= 0 | n >= 3*k; k >= 1; 0 < d <= 1/e", True),
        ("n - 1 >= 0 | n > 0 | n", True),
        ("n - 1 >= 0 | n > 0", False),
        ("x != 0 | x != 0", True),
        ("cases((x, x > 0), (1, otherwise)) > 0", True),
    ],
)
def test_signs(scalar, claim, shown):
    read = scalar.read(claim)
    assert Signs(read.given, read.names).holds(read.goal) is shown


def test_one_question_does_not_narrow_the_region_for_the_next():
    signs = Signs([], Names())
    assert signs.nonnegative(sp.floor(sp.sqrt(X)))
    assert not signs.nonnegative(X)

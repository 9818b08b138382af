"""Verdicts on claims about orders, and what is said with them."""

import json
from pathlib import Path

import mpmath
import pytest
import sympy as sp

from boundcalc.algebra.reasons import Later
from boundcalc.certificates.outline import lines_of
from boundcalc.core.errors import BoundcalcError
from boundcalc.terms.evidence import Escape

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"
KNOWN = [json.loads(line) for line in (CLAIMS / "rates.jsonl").read_text().splitlines()]
# The rest of this file is run by the benchmark.
KNOWN += [json.loads(line) for line in (CLAIMS / "rates_fresh.jsonl").read_text().splitlines()][::3]


# Some powers of a logarithm are overtaken only at the second scale.
SCALES = ((4, 12, 60, 3000, 10**9, 10**40), ("1e3000000", "1e30000000"))


def ratios_along(rates, claim, escape, scale):
    """The ratio of the sides far out on the path, which is checked to lie in the region."""
    ratios = []
    for s in scale:
        try:
            values = {sp.Symbol("s"): mpmath.mpf(s)}
            point = {sp.Symbol(x): rates.value(path, values) for x, path in escape.point.items()}
            inside = all(rates.holds(hypothesis, point) for hypothesis in claim.given)
            inside &= all(mpmath.isint(point[sp.Symbol(x)]) for x in claim.names.integers)
            left, right = (rates.value(side, point) for side in claim.goal.args)
        except (OverflowError, ZeroDivisionError):
            continue
        if left:  # otherwise lost to cancellation
            ratios.append((left / right if right else mpmath.inf) if inside else None)
    return ratios[-2:]


@pytest.mark.parametrize("row", KNOWN, ids=lambda row: row["id"])
def test_known_claims_are_decided_and_their_paths_escape(rates, row):
    declared = {kind: " ".join(row[kind]) for kind in ("integers", "constants")}
    found = rates.decided(row["claim"], row["given"], **declared)
    assert isinstance(found, Later if row["truth"] else Escape)
    if not row["truth"]:
        claim = rates.claim(row["claim"], row["given"], **declared)
        with mpmath.workdps(250):
            ends = (ratios_along(rates, claim, found, scale) for scale in SCALES)
            assert any(far == mpmath.inf or far > 1.05 * near > 0 for near, far in ends)


def test_a_product_of_small_numbers_is_bounded(rates):
    assert rates.status("x*y <~ 1", ["0 < x <= 1", "0 < y <= 1"]) == "proved"


def test_a_larger_number_need_not_be_of_lower_order(rates):
    assert rates.status("x <~ y", ["y > 0", "x >= y"]) == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "constants"),
    [
        ("1 <~ x", ["x >= 0", "x <= x^2"], ""),
        ("1 <~ x", ["x > 0", "c >= 0", "c <= c*x"], "c"),
        ("x <~ c*x", ["x >= 1", "c >= 0"], "c"),
        ("y <~ z", ["x >= 0", "y > 0", "z > 0", "x*y <= x*z"], ""),
        ("1 <~ (x - 2)^2", ["x >= 1"], ""),
        ("1/x <~ abs(log(x) - 1)", ["x >= 1"], ""),
        ("n <~ n*(1 + sin(n))", ["n >= 1"], ""),
        ("exp(2*x) <~ exp(y)", ["x >= 1", "y >= x"], ""),
        ("1 <~ floor(x)", ["x > 0"], ""),
        ("log(x)^a <~ x^(a - 1)", ["x >= 3", "a >= 1"], "a"),
        ("1/(1 - x) <~ 1/(1 - y)", ["0 < x < 1", "0 < y < 1", "x <= 2*y"], ""),
    ],
)
def test_zeros_poles_and_constants_in_exponents_are_not_overlooked(rates, claim, given, constants):
    assert rates.status(claim, given, constants=constants) != "proved"


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        ("T <~ 1", ["T >= 1", "T <= c"], {"constants": "c"}),
        ("1 <~ n", ["n > 0"], {"integers": "n"}),
        ("1/(n - d) <~ 1", ["n > d"], {"integers": "n d"}),
        ("-x^2 <~ 0", [], {}),
        ("c*x <~ c*x^2", ["x >= 1", "c >= 0"], {"constants": "c"}),
        ("sqrt(c)*x <~ c*x", ["x >= 1", "c >= 0"], {"constants": "c"}),
        ("log(T) ≍ log(e*T^2)", ["T >= 2"], {}),
    ],
)
def test_integers_constants_and_signs_are_used(rates, claim, given, declared):
    assert rates.status(claim, given, **declared) == "proved"


def test_a_proof_says_what_its_constant_depends_on(rates):
    given = ["T >= 1", "0 < a < 1"]
    proof = rates.decided("Sum(k^(-a), (k, 1, T)) <~ T^(1-a)", given, integers="T", constants="a")
    assert "may depend on a," in lines_of(proof())[0]
    assert "absolute" in lines_of(rates.decided("log(T) <~ T", given)())[0]


@pytest.mark.parametrize(
    ("claim", "given", "constants", "note"),
    [
        ("1 <~ log(T)", ["T >= 1"], "", "only about an edge: the right side is 0 at T = 1"),
        ("rho^T <~ 1/T", ["T >= 1", "0 < rho < 1"], "", "rho were declared constant"),
        ("T^(-a) <~ T^(-1/3)", ["T >= 1", "0 < a < 1"], "a", "holds where a >= 1/3"),
        ("x*y <~ x^p + y^2", ["x >= 1", "y >= 1", "1 < p <= 2"], "p", "holds where p = 2"),
    ],
)
def test_a_refutation_says_what_would_remove_it(rates, claim, given, constants, note):
    assert note in " ".join(rates.decided(claim, given, constants=constants).notes)


def test_a_negative_right_side_is_an_error_with_a_point(rates):
    with pytest.raises(BoundcalcError, match=r"may not be negative.* at T = "):
        rates.decided("1 <~ log(T)", ["T > 0"])


def test_ranges_of_a_constant_that_touch_are_named_as_one(rates):
    claim, given = "log(T)^(a - 1) <~ log(T)", ["T >= 3", "a >= 1/2"]
    assert rates.decided(claim, given, constants="a").notes == ("The claim holds where a <= 2.",)


@pytest.mark.parametrize(
    ("small", "steps", "holds"),
    [
        ("D*(1 - 1/sqrt(k))^T", "2*sqrt(k)*log(D/eps)", True),
        ("D*((k - 1)/(k + 1))^T", "k*log(D/eps)", True),
        ("D*(1 - 1/k)^T + 1/T", "max(k*log(D/eps), 1/eps)", True),
        ("D*(1 - 1/k)^T + 1/T", "k*log(D/eps)", False),
        ("D*(1 - 1/k)^T", "k*log(D/eps)/2", False),
    ],
)
def test_linear_convergence(rates, small, steps, holds):
    given = ["k >= 2", "D >= 1", "0 < eps <= 1/3", f"T >= {steps}"]
    assert isinstance(rates.decided(f"{small} <~ eps", given), Later if holds else Escape)

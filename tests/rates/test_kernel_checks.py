"""Claims about orders rest on the kernel: with no oracle where it can tell, and never on a lie."""

import pytest
import sympy as sp

from boundcalc.certificates.replaying import from_json, replayed
from boundcalc.checker.decide import decide
from boundcalc.core.budget import Budget
from boundcalc.core.errors import BoundcalcError
from boundcalc.rates.orders import scale
from boundcalc.rates.orders.region_signs import RegionSigns
from boundcalc.rates.solve import simplify


def verdict(rates, claim, given, **declared):
    return decide(rates.claim(claim, given.split(";"), **declared), Budget.of(600))


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        ("sqrt(V*x/n) + x/n <~ V + x/n", "V >= 0; n >= 1; x >= 1", {}),
        ("log(T)/T <~ 1/sqrt(T)", "T >= 1", {}),
        ("min(a, b) <~ sqrt(a*b)", "a >= 0; b >= 0", {}),
        ("x^a*y^(1 - a) <~ x + y", "x >= 0; y >= 0; 0 <= a <= 1", {"constants": "a"}),
        ("log(n)^a <~ n^b", "n >= 2; a > 0; b > 0", {"constants": "a b"}),
        ("rho^T <~ T^(-a)", "T >= 1; 0 < rho < 1; a > 0", {"constants": "rho a"}),
        ("log(T^2 + d) ≍ log(T*d)", "T >= 2; d >= 1", {}),
        ("log(exp(z + 2) + 1) <~ z + y", "z >= 0; y >= 1", {}),
        ("exp(-T/k) <~ eps", "k >= 1; 0 < eps <= 1/2; T >= k*log(1/eps)", {}),
        ("floor(n/B) ≍ n/B", "1 <= B <= n", {}),
        ("cases((1/T, a > 1), (T^(-a), otherwise)) <~ 1", "T >= 1; a >= 0", {"constants": "a"}),
        ("(T + 1)^2 = T^2 + O(T)", "T >= 1", {}),
        ("O(1/T) + O(1/T^2) = O(1/T)", "T >= 1", {}),
        ("X*Y = O(1/T^2)", "X = O(1/T); Y = O(1/T); T >= 1", {}),
        ("log(X) <~ log(T)", "X ≍ T; T >= 3", {}),
        ("1/T <~ 1/t for t in 1..T", "x > 0", {"integers": "T"}),
        ("ceil(log(x + 1)) ≍ log(x + 3)", "x > 0", {}),
        ("x <= 0", "x <~ 0", {}),
        ("a[T] <~ 1", "a[t] <~ 1/t for t in 1..T; T >= 1", {"integers": "T"}),
        ("norm(u)^2 <~ 1/T", "norm(u) <~ 1/T; T >= 1", {"vectors": "u"}),
        ("Expect(X^2) <~ 1/T^2", "X = O(1/T); T >= 1", {"random": "X"}),
    ],
)
def test_no_oracle_is_needed(rates, claim, given, declared):
    found = verdict(rates, claim, given, **declared)
    assert (found.status, found.oracles) == ("proved", [])
    assert list(replayed(from_json(found.certificate)))


@pytest.mark.parametrize(
    ("claim", "oracle"),
    [
        ("gamma(T + 1/a) <~ gamma(T)*T^(1/a)", "series"),
        ("Sum(k^(-a), (k, 1, T)) <~ T^(1 - a)", "order of a sum"),
        ("sqrt(O(T)) = O(T)", "hidden constants"),
    ],
)
def test_what_is_trusted_is_named(rates, claim, oracle):
    found = verdict(rates, claim, "T >= 1; 0 < a < 1", constants="a", integers="T")
    assert (found.status, found.oracles) == ("proved", [oracle])


@pytest.mark.parametrize(
    ("owner", "method", "claim", "given"),
    [
        (scale.Scale, "plainly_bounded", "x^2 <~ x", "x >= 1"),
        (scale.Scale, "shows", "1 <~ log(x)", "x > 1"),
        (RegionSigns, "nonnegative", "x <~ y", "x >= 1; y >= 1"),
    ],
)
def test_a_lie_proves_nothing(rates, monkeypatch, owner, method, claim, given):
    monkeypatch.setattr(owner, method, lambda *_: True)
    assert verdict(rates, claim, given).status != "proved"


def test_a_rate_that_is_not_confirmed_is_no_answer(rates, monkeypatch):
    monkeypatch.setattr(simplify, "formula_for", lambda *_: sp.S.One)
    monkeypatch.setattr(scale.Scale, "plainly_bounded", lambda *_: True)
    with pytest.raises(BoundcalcError, match="could not be confirmed"):
        simplify.confirmed_rate(rates.parse("T + 1"), rates.region(["T >= 1"]), rates.budget)


def test_a_rate_is_never_negative(rates):
    formula, region = rates.parse("min(z, x - 2) + 1"), rates.region(["x > 0", "z > 0"])
    rate = simplify.confirmed_rate(formula, region, rates.budget)
    assert rate.subs({"x": sp.Rational(1, 2), "z": 1}) > 0


@pytest.mark.parametrize(("power", "status"), [(2, "proved"), (1, "unknown")])
def test_an_infinite_sum_must_converge(rates, power, status):
    total = f"Sum(1/k^{power}, (k, 1, oo))"
    assert verdict(rates, f"{total} = O(T*{total})", "T >= 1").status == status

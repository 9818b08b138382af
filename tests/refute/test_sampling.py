import pytest
from sympy import S

from boundcalc import BoundcalcError
from boundcalc.core.budget import Budget, Effort
from boundcalc.refute.sampling import sample
from boundcalc.terms.evidence import Counterexample, Samples, Sampling


def sampled(claim, count=5000, seed=0, **ranges):
    exact = {name: (S(low), S(high)) for name, (low, high) in ranges.items()}
    return sample(claim, Budget.of(300, Effort.NORMAL, seed), Sampling(count, exact))


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("log(1 + x) <= x", ["x > -1"]),
        ("(x + y)^2 = x^2 + 2*x*y + y^2", []),
        ("exp(x) - 1 >= x", []),
        ("eta*L <= 1", ["L > 0", "eta = 1/L"]),
        ("factorial(n) <= n^n", ["n >= 1000"]),
        ("Sum(1/k^2, (k, 1, n)) < 2", ["n >= 1"]),
        ("norm(u + v) <= norm(u) + norm(v)", []),
        ("0 <= x^2 <= x", ["0 <= x <= 1"]),
    ],
)
def test_a_true_claim_gets_the_count_that_was_asked_for(goal, given, claim):
    outcome = sampled(claim(goal, *given, integers="n", vectors="u v"))
    assert isinstance(outcome, Samples)
    assert outcome.count == 5000
    assert 0 <= outcome.margin <= 1


@pytest.mark.parametrize("given", ["x >= 1e400", "x*exp(x) = y^2 + 1"])
def test_a_region_that_floats_cannot_reach_is_sampled_in_balls(given, claim):
    assert sampled(claim("log(1 + x) < x", given), 200).count == 200


def test_the_margin_is_the_least_one(claim):
    # (x + 1/x - 1)/(x + 1/x) is least at x = 1.
    outcome = sampled(claim("1 <= x + 1/x", "0.3 < x < 7.7"))
    assert outcome.margin == pytest.approx(0.5, abs=1e-4)


def test_the_seed_decides_the_points(claim):
    wavy = claim("sin(x) <= 2", "3 < x < 100")
    assert sampled(wavy, seed=1) == sampled(wavy, seed=1) != sampled(wavy, seed=2)


def test_ranges_confine_the_points_and_the_witness(claim):
    growth = claim("T^2 <= 10^6*T", "T >= 1", integers="T")
    assert isinstance(sampled(growth, T=(1, 10**6)), Samples)
    found = sampled(growth, T=(10**8, 10**9))
    assert isinstance(found, Counterexample)
    assert found.point == {"T": 10**8}


def test_a_failure_in_a_thousandth_of_the_region_is_found(claim):
    assert isinstance(
        sampled(claim("cos(x*y) < 0.99999", "3 < x < 4", "3 < y < 4")), Counterexample
    )


def test_an_empty_region_has_no_valid_points(claim):
    assert sampled(claim("x <= x + 1", "x^2 < 0")).count == 0


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"t": (1, 2)}, "unknown variable in ranges 't'; did you mean T"),
        ({"T": (-5, 0)}, "the range of T lies outside the region"),
        ({"T": (1, 2), "d": (3, 4)}, "the range of d lies outside the region"),
        ({"u": (0, 1)}, "u is not a number"),
    ],
)
def test_bad_ranges_are_named(ranges, message, claim):
    with pytest.raises(BoundcalcError, match=message):
        sampled(claim("d <= T + norm(u)", "1 <= d <= T", vectors="u"), **ranges)

"""`sampled` needs points that say something, and a reason tells when time ran out."""

import json

import pytest

import boundcalc as bc
from boundcalc.checker import decide
from boundcalc.core.budget import Budget, OutOfTime
from boundcalc.syntax.reader import read_claim

ALWAYS = " for t in 0..oo"


def sampled(claim, given=(), **options):
    return bc.check(claim, given, method="sample", timeout=120, **options)


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        # Each is false, and holds at the only points that the sampler reaches.
        ("max(x - 10^30, 0) <= 0", ["x >= 0"], {}),
        ("max(x - 10^30, 0) <= 1", ["x >= 0"], {}),
        ("a[k] = 0", ["k >= 0", "a[t+1] = 2*a[t]" + ALWAYS], {}),
        ("a[k] <= L", ["k >= 0", "L > 0", "a[t+1] = 2*a[t]" + ALWAYS], {}),
        ("a[k] + L <= 2*L", ["k >= 0", "L > 0", "a[t+1] = -a[t]" + ALWAYS], {}),
        ("a[k] >= a[0]", ["k >= 0", "a[t+2] = a[t+1]/2 + a[t]/2" + ALWAYS], {}),
        ("norm(g[k]) <= L", ["k >= 0", "L > 0", "g[t+1] = g[t]/2" + ALWAYS], {"vectors": "g"}),
        ("Sum(a[t], (t, 1, T)) = T*a[1]", ["T >= 1000"], {"integers": "T"}),
        ("Sum(a[t], (t, 1, T)) <= T*a[1] + 1", ["T >= 1000"], {"integers": "T"}),
    ],
)
def test_degenerate_points_are_no_evidence(claim, given, declared):
    verdict = sampled(claim, given, **declared)
    assert verdict.status in ("unknown", "refuted")
    if verdict.status == "unknown":
        assert "not degenerate" in verdict.reason or "No valid point" in verdict.reason
        assert verdict.to_json()["samples"] is None


def test_the_few_points_that_are_met_must_be_the_whole_region():
    # Pell's equation has endlessly many solutions, and the next after n = 0 is huge.
    verdict = sampled("m <= 2", ["m^2 - 61*n^2 = 1", "m >= 1", "n >= 0"], integers="m, n")
    assert verdict.status == "unknown"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("e < pi", []),
        ("x^2 <= 4", ["x = 2"]),
        ("x^2 <= 3", ["x^2 = 2"]),
        ("n^2 <= 2^n + 1", ["0 <= n <= 5"]),
        ("n*m <= 4", ["1 <= n <= 2", "1 <= m <= n"]),
        ("n*(n - 1) = 0", ["0 <= n <= 1"]),
        ("n <= 3", ["1 <= n <= 3", "x >= n"]),
        ("n <= 30", ["1 <= n <= 29"]),
    ],
)
def test_a_region_of_few_points_is_sampled_once_all_are_met(claim, given):
    assert sampled(claim, given, integers="n, m").status == "sampled"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sin(x)^2 + cos(x)^2 - 1 = 0", []),
        ("log(1 + x) < x", ["x >= 1e400"]),
        ("exp(-x) <= 1", ["x >= 1000"]),
        ("Sum(a[t], (t, 1, T))^2 <= T*Sum(a[t]^2, (t, 1, T))", ["T >= 1"]),
        ("r[T] <= r[1]", ["T >= 1", "r[t+1] <= r[t] for t in 1..oo"]),
        ("Sum(h*a[t], (t, 1, T)) >= 0", ["T >= 1", "h > 0", "a[t] >= 0" + ALWAYS]),
        ("Expect(X)^2 <= Expect(X^2)", []),
    ],
)
def test_ordinary_true_claims_are_sampled(claim, given):
    assert sampled(claim, given, integers="T", random="X").status == "sampled"


@pytest.mark.parametrize("count", [1, 5, 30])
@pytest.mark.parametrize("given", ["x >= 0", "x*exp(x) = y^2 + 1"])
def test_a_small_count_that_is_asked_for_is_enough(count, given):
    verdict = sampled("log(1 + x) <= x", given, samples=count)
    assert (verdict.status, verdict.samples, verdict.reason) == ("sampled", count, "")


def test_even_one_point_must_not_be_degenerate():
    assert sampled("max(x - 10^30, 0) <= 0", "x >= 0", samples=1).status == "unknown"


def test_sampling_that_is_cut_short_says_so():
    verdict = bc.check("log(1 + x) <= x", "x > 0", method="sample", samples=10**15, timeout=3)
    assert "Time ran out" in verdict.reason
    assert "Time ran out" in verdict.explain()


@pytest.mark.parametrize("swallowed", [False, True])
def test_a_search_that_is_cut_short_is_named(monkeypatch, swallowed):
    def prove(claim, budget):
        try:
            budget.share(-1).check()
        except OutOfTime:
            if not swallowed:
                raise

    monkeypatch.setattr(decide, "prove", prove)
    monkeypatch.setattr(decide, "find_counterexample", lambda claim, budget: None)
    verdict = decide.decide(read_claim("x^2 + 1 >= x"), Budget.of(120))
    assert verdict.status == "sampled"
    assert verdict.reason.startswith("Time ran out for the prover.")


def test_a_report_says_that_time_ran_out(tmp_path):
    path = tmp_path / "proof.bound"
    path.write_text("given x > 0\nstep a: log(1 + x) <= x\n")
    report = bc.verify(path, method="sample", samples=10**15, timeout=3)
    assert "Time ran out" in report.steps[0].explain()
    assert "Time ran out" in json.dumps(report.to_json())

"""Counterexamples with vectors, sequences, functions and random quantities."""

import pytest
import sympy as sp

from boundcalc.core.budget import Budget, Effort
from boundcalc.refute.counterexamples import find_point

KINDS = {"integers": "T c", "vectors": "u v w g", "functions": "f", "random": "X Y"}


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("f(x) <= f(y)", ["x = y"]),
        ("f(u) <= f(v)", ["norm(u - v) = 0"]),
        ("f(f(x)) = x", ["f(x) = x"]),
        ("a[T] <= 1", ["a[t] <= 1 for t in 1..oo", "T >= 1"]),
        ("a[1] <= 0", ["a[t] <= a[t+1] for t in 1..oo", "a[t] <= 1/t for t in 1..oo"]),
        ("a[1] < 0", ["a[t+1] = a[t] - 1 for t in 1..oo", "a[t] >= 0 for t in 1..oo"]),
        (
            "a[1] < 0",
            ["a[t+1] <= a[t] - 1/1000 for t in 1..T", "a[T+1] >= 0", "a[1] <= 1", "T > 2000"],
        ),
        ("c[1]^2 >= c[1]", []),
        ("Expect(X*Y | Y) = Y*Expect(X | Y)", []),
        ("Expect(X) >= 0", ["X >= 0"]),
        ("Sum(a[t], (t, 1, T)) = 0", ["T <= 0"]),
        ("norm(w[T+1] - w[1]) = 0", ["w[t+1] = w[t] for t in 1..T", "T >= 0"]),
    ],
)
def test_no_partial_model_is_taken_for_a_counterexample(goal, given, claim, witness):
    assert witness(claim(goal, *given, **KINDS), Effort.NORMAL) is None


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("f(u) <= f(v)", ["norm(u) = norm(v)"]),
        ("a[5] <= 1", ["a[t] <= 1 for t in 6..oo"]),
        ("a[3] >= 3/2", ["a[0] = 2", "a[t+1] = (a[t] + 2/a[t])/2 for t in 0..oo"]),
        ("max(a[t], (t, 1, T)) <= a[1] + a[T]", ["a[t] >= 0 for t in 1..T", "T >= 1"]),
        ("a[t] <= 2*a[1] for t in 1..T", ["a[t+1] <= a[t] + a[1]/2 for t in 1..T", "a[1] > 0"]),
        ("Expect(X | Y) = X", []),
        ("Expect(X | Y) = Expect(X)", []),
        ("Expect(Indicator(X >= 2)) <= Expect(X)/3", ["X >= 0"]),
        ("norm(Sum(g[t], (t, 1, T)))^2 <= Sum(norm(g[t])^2, (t, 1, T))", ["T >= 1"]),
    ],
)
def test_false_claims_get_a_whole_model(goal, given, claim, witness):
    assert witness(claim(goal, *given, **KINDS)).lhs


def test_vectors_have_the_least_dimension(claim, witness):
    on_a_line = witness(claim("norm(u + v)^2 <= norm(u)^2 + norm(v)^2", **KINDS))
    in_a_plane = witness(claim("norm(u)*norm(v) <= abs(dot(u, v))", **KINDS))
    assert on_a_line.point == {"u": sp.ImmutableMatrix([1]), "v": sp.ImmutableMatrix([1])}
    assert in_a_plane.point["u"].shape == (2, 1)


def test_a_short_horizon_lists_its_entries(claim, witness):
    found = witness(claim("r[T] <= r[0]/2", "r[t+1] = r[t] for t in 0..T-1", "T >= 1", **KINDS))
    assert found.point == {"T": 1, "r[0]": 1, "r[1]": 1}


def test_a_long_horizon_gives_the_recurrence(claim, witness):
    given = "r[1] = 1/2", "r[t+1] = r[t] - r[t]^2 for t in 1..T", "T >= 1"
    found = witness(claim("T*r[T] <= 0.95", *given, **KINDS))
    entry, first_failure = 0.5, 1
    while first_failure * entry <= 0.95:
        entry, first_failure = entry - entry**2, first_failure + 1
    assert found.point.keys() == {"T", "r[1]", "r[t + 1]"}
    assert found.point["T"] == first_failure


def test_an_endless_recurrence_must_keep_its_other_hypotheses(claim):
    def region(step):
        given = f"a[t+1] = {step} for t in 1..oo", "a[t] > 0 for t in 1..oo", "a[1] = 1"
        return find_point(claim("0 <= 1", *given), Budget.of(300, Effort.NORMAL))

    assert region("a[t]/2") is not None
    assert region("a[t] - 1/10^6") is None


def test_probabilities_sum_to_one(claim, witness):
    point = witness(claim("Expect(X^2) <= 50*Expect(X)^2", "X > 0", **KINDS)).point
    shares = [value for key, value in point.items() if key.startswith("P(")]
    assert sum(shares) == 1
    assert min(shares) > 0


def test_a_recurrence_is_run_before_the_long_search_for_a_proof(claim, witness):
    given = "F[0] = 1", "F[1] = 1", "F[t+2] = F[t+1] + F[t] for t in 0..T", "T >= 1"
    entry, following, first_failure = 1, 1, 0
    while entry <= 1.6**first_failure:
        entry, following, first_failure = following, entry + following, first_failure + 1
    found = witness(claim("F[T] <= 1.6^T", *given, **KINDS), Effort.NORMAL)
    assert found.point["T"] == first_failure


def test_a_sequence_may_sit_on_its_bound(claim, witness):
    given = "0 <= a[t] <= 1/t for t in 1..T", "T >= 1"
    found = witness(claim("Sum(a[t], (t, 1, T)) <= 100", *given, **KINDS))
    assert found.point["a[t]"] == 1 / sp.Symbol("t")

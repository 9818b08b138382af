"""No proof survives that mpmath can break, and no witness that it rejects."""

from collections import Counter
from random import Random

import pytest
from sympy import Rational

from benchmarks.soundness import SOURCES, attack, audit, audit_within, recheck
from benchmarks.soundness_claims import claim_of
from benchmarks.strategies import for_examples
from boundcalc.core.budget import Effort


@pytest.mark.parametrize(("source", "count"), [("laws", 40), ("comparisons", 30), ("mutants", 30)])
def test_generated_claims_get_no_wrong_verdict(source, count):
    def audited(claim):
        outcome, fault = audit(claim, 0, Effort.QUICK, points=25, seconds=300)
        assert fault is None, outcome
        return outcome

    outcomes = Counter(for_examples(SOURCES[source](), count, audited))
    assert outcomes["proved"] >= count / 20
    assert outcomes["refuted"] >= count / 5


def test_a_claim_that_overruns_is_given_up():
    endless = claim_of({"claim": "Sum(sin(k)^2/k^2, (k, 1, n)) <= 1.071", "given": ["n >= 10^9"]})
    assert audit_within(0.01, endless, 0) == ("stuck", None)
    assert audit_within(300, claim_of({"claim": "x <= 1", "given": []}), 0) == ("refuted", None)


@pytest.mark.parametrize(
    "row",
    [
        {"claim": "log(1 + x) >= x/2", "given": ["x >= 0"]},
        {"claim": "x^2 + 1 > 2*x", "given": []},
        {"claim": "dot(u, v)^2 >= norm(u)^2*norm(v)^2", "given": [], "vectors": ["u", "v"]},
        {"claim": "Expect(X^2) <= Expect(X)^2", "given": [], "random": ["X"]},
        {"claim": "a[1] <= Sum(a[t], (t, 1, n))", "given": ["n >= 1"], "integers": ["n"]},
        {"claim": "f(u) <= f(2*u)", "given": [], "vectors": ["u"], "functions": ["f"]},
    ],
)
def test_the_attack_breaks_false_claims(row):
    assert attack(claim_of(row), Random(0), 300)


@pytest.mark.parametrize("x", [Rational(1, 2), Rational(1), Rational(-3), Rational(5, 2)])
def test_the_recheck_rejects_false_witnesses(x):
    claim = claim_of({"claim": "x^2 <= 1", "given": ["x > 0"], "integers": ["x"]})
    assert recheck(claim, {"x": Rational(2)}) is True
    assert recheck(claim, {"x": x}) is False

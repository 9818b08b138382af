"""Points that show a region not to be empty."""

import subprocess
import sys

import pytest
import sympy as sp

from benchmarks.soundness import recheck
from benchmarks.soundness_claims import claim_of, rows_of
from boundcalc.core.budget import Budget, Effort
from boundcalc.refute.counterexamples import find_point
from boundcalc.terms.claims import Claim


def point_of(claim):
    point = find_point(claim, Budget.of(300, Effort.NORMAL))
    assert point is None or recheck(Claim(sp.false, claim.given, claim.names), point) is not False
    return point


def test_every_benchmark_region_has_a_point():
    assert [
        row["id"] for row in rows_of() if row["truth"] and point_of(claim_of(row)) is None
    ] == []


@pytest.mark.parametrize(
    "given",
    [
        ["x*exp(x) = 1", "y = x^2 + 1"],
        ["x + log(x) = y", "y = pi", "z > x"],
        ["x^5 + x = 3"],
        ["x^2 + y^2 = 3", "x > y", "y > 1"],
        ["x + y = 3", "x*y = 1"],
        ["x >= 1e3000", "0 < y <= 1/x"],
        ["n >= 1000*log(n)", "n >= 2"],
        ["n >= 10^9", "0 < a[t] <= 1 for t in 1..n"],
        ["n >= 10^9", "a[t] = x/sqrt(t) for t in 1..n", "x > 0", "a[t] <= 1 for t in 1..n"],
        ["n = 3*m + 1", "n > 100"],
        ["Expect(X) = 0", "Expect(X^2) = 1"],
    ],
)
def test_awkward_regions_have_a_point(given, claim):
    assert point_of(claim("0 <= 1", *given, integers="n m", random="X")) is not None


@pytest.mark.parametrize(
    "given",
    [
        ["x > 1", "x < 1"],
        ["x^2 < 0"],
        ["0 < n < 1"],
        ["n^2 = 2"],
        ["exp(x) = x"],
        ["log(x) <= 0", "x <= 0"],
        ["x > sqrt(2)", "x^2 <= 2"],
        ["1 > 2"],
        ["a[t+1] <= a[t] - 1 for t in 1..oo", "a[t] >= 0 for t in 1..oo"],
        ["Expect(X) < 0", "X >= 0"],
    ],
)
def test_empty_regions_have_none(given, claim):
    assert point_of(claim("0 <= 1", *given, integers="n", random="X")) is None


def test_the_quick_search_needs_neither_numpy_nor_z3():
    script = """
import sys
from boundcalc.core.budget import Budget, Effort
from boundcalc.terms.claims import Names
from boundcalc.refute.counterexamples import find_counterexample, find_point
from boundcalc.syntax.reader import read_claim
claim = read_claim("Sum(1/t, (t, 1, T)) <= T", ["T >= 1"], Names(integers=frozenset("T")))
assert find_point(claim, Budget.of(300, Effort.QUICK))
assert not find_counterexample(claim, Budget.of(300, Effort.QUICK))
assert not {"numpy", "z3"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)

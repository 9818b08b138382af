"""Simplify, balance, invert and compare."""

import json
import pickle
from pathlib import Path

import mpmath
import pytest
import sympy as sp

from boundcalc.core.errors import BoundcalcError
from boundcalc.rates.solve.balancing import balance
from boundcalc.rates.solve.comparison import compare
from boundcalc.rates.solve.complexity import complexity
from boundcalc.rates.solve.simplify import confirmed_rate
from boundcalc.syntax.printing.to_text import text

TRADE_OFFS = Path(__file__).parents[2] / "benchmarks" / "claims" / "balance.jsonl"
T, eta = sp.symbols("T eta")


@pytest.mark.parametrize(
    ("formula", "given", "constants", "expected"),
    [
        ("3*log(T/delta)/T + 1/T^2", "T >= 3; 0 < delta <= 1/3", "", "log(T/delta)/T"),
        ("sqrt(n+1) - sqrt(n)", "n >= 1", "", "1/sqrt(n)"),
        ("sqrt(n+d) - sqrt(n)", "n >= 1; d >= 1", "", "d/sqrt(n + d)"),
        ("factorial(2*n)/factorial(n)^2", "n >= 1", "", "4^n/sqrt(n)"),
        ("log(factorial(n))", "n >= 2", "", "n*log(n)"),
        ("gamma(theta*q + 1)^(1/q)", "q >= 1; theta > 0", "theta", "q^theta"),
        ("(1 - log(T)/T)^T", "T >= 3", "", "1/T"),
        ("T/n + d/T + sqrt(d/n)", "T >= 1; n >= 1; d >= 1", "", "T/n + d/T"),
        ("d*log(T)/n + log(T)^2/n", "T >= 3; n >= 1; d >= 1", "", "(d + log(T))*log(T)/n"),
        ("log(n^2) + log(d)", "n >= 2; d >= 2", "", "log(n*d)"),
        ("1 + log(T)", "T >= 1", "", "1 + log(T)"),
        ("1 - (1-p)^n", "0 < p < 1; n >= 1", "", "min(1, n*p)"),
        ("c*T + 1", "T >= 1; c >= 0", "c", "c*T + 1"),
        ("cases((1/T, a = 1), (T^(-a), otherwise))", "T >= 1; a > 0", "a", "T^(-a)"),
    ],
)
def test_shortest_forms(rates, formula, given, constants, expected):
    region = rates.region(given.split(";"), constants=constants)
    assert confirmed_rate(rates.parse(formula), region, rates.budget) == rates.parse(expected)


def test_cases_where_the_answer_changes(rates):
    region = rates.region(["T >= 2", "a > 0"], constants="a", integers="T")
    rate = confirmed_rate(rates.parse("Sum(k^(-a), (k, 1, T))"), region, rates.budget)
    at = [rate.subs(sp.Symbol("a"), a) for a in (sp.S.Half, 1, 2)]
    assert at == [sp.sqrt(T), sp.log(T), 1]


def test_logarithms_can_be_dropped_and_constants_kept(rates):
    region = rates.region(["T >= 3", "L > 0", "K > 0"], constants="L K")
    formula = rates.parse("K*log(T)/sqrt(T) + L/T")
    assert confirmed_rate(formula, region, rates.budget, logs=False) == 1 / sp.sqrt(T)
    kept = confirmed_rate(formula, region, rates.budget, keep=["L"])
    assert kept == rates.parse("log(T)/sqrt(T) + L/T")
    with pytest.raises(BoundcalcError, match="unknown name 'M'"):
        confirmed_rate(formula, region, rates.budget, keep=["M"])


@pytest.mark.parametrize("line", TRADE_OFFS.read_text().splitlines(), ids=lambda s: s.split('"')[3])
def test_known_trade_offs(rates, line):
    row = json.loads(line)
    constants = " ".join(row["constants"])
    region = rates.region(row["given"], constants=constants)
    found = balance(rates.parse(row["expr"]), (sp.Symbol(row["over"]),), region, rates.budget)
    for ours, known in ((found.value, row["value"]), (found.argmin, row["argmin"])):
        if known:
            claim = f"{text(ours)} ≍ {known}"
            assert rates.status(claim, row["given"], constants=constants) == "proved"


@pytest.mark.parametrize(
    "formula", ["log(T)/T + T/n", "exp(-T) + T/n", "T*n^(1/T)", "2^(-T) + 2^T/n", "1/(T+9) + T/n"]
)
def test_the_optimal_rate_tracks_a_brute_force_minimum(rates, formula):
    expr, n = rates.parse(formula), sp.Symbol("n")
    found = balance(expr, (T,), rates.region(["T >= 3", "n >= 3"]), rates.budget)
    grid = [3 * mpmath.mpf(1.02) ** k for k in range(0, 1500, 3)]
    for size in map(mpmath.mpf, (10**3, 10**8, 10**20)):
        least = min(rates.value(expr, {T: t, n: size}) for t in grid)
        assert 1 / 8 < least / rates.value(found.value, {n: size}) < 8


def test_a_range_is_reported_and_choices_are_assessed(rates):
    region = rates.region(["T >= 1", "1 <= d <= n"])
    found = pickle.loads(
        pickle.dumps(balance(rates.parse("1/T + d/n"), (T,), region, rates.budget))
    )
    assert (found.argmin, found.upper) == (rates.parse("n/d"), sp.oo)
    verdicts = [found.assess(choice) for choice in ("2*n/d", "n", "sqrt(n/d)")]
    assert [(v.attains, v.is_least) for v in verdicts] == [
        (True, True),
        (True, False),
        (False, False),
    ]


def test_several_variables(rates):
    formula = rates.parse("1/eta + eta*T/delta^2 + delta*T")
    region = rates.region(["eta > 0", "delta > 0", "T >= 1"])
    found = balance(formula, (eta, sp.Symbol("delta")), region, rates.budget)
    assert found.argmin == {"eta": rates.parse("T^(-3/4)"), "delta": rates.parse("T^(-1/4)")}
    assert found.value == rates.parse("T^(3/4)")


@pytest.mark.parametrize(
    ("formula", "given", "message"),
    [
        ("1/T", ["T >= 1"], "nothing to balance"),
        ("1/n", ["T >= 1", "n >= 1"], "does not depend on T"),
        ("T^2 + 1", [], "must be positive"),
        ("T + 1/T", ["T = 2"], "an equation fixes T"),
    ],
)
def test_what_cannot_be_balanced(rates, formula, given, message):
    with pytest.raises(BoundcalcError, match=message):
        balance(rates.parse(formula), (T,), rates.region(given), rates.budget)


@pytest.mark.parametrize(
    ("formula", "given", "expected"),
    [
        ("log(T)/sqrt(T)", ["T >= 3"], "log(1/epsilon)^2/epsilon^2"),
        ("d*log(T)/T", ["T >= 3", "d >= 1"], "d*log(d/epsilon)/epsilon"),
        ("exp(-T/kappa)", ["T >= 1", "kappa >= 1"], "kappa*log(1/epsilon)"),
        ("rho^T", ["T >= 1", "1/2 <= rho < 1"], "log(1/epsilon)/(1 - rho)"),
        ("1/log(T)", ["T >= 3"], "exp(1/epsilon)"),
        ("D*(1 + 1/k)^(-T)", ["T >= 1", "k >= 1", "D >= 1"], "k*log(D/epsilon)"),
        ("((sqrt(k) - 1)/(sqrt(k) + 1))^T", ["T >= 1", "k >= 2"], "sqrt(k)*log(1/epsilon)"),
        ("(1 - 1/k)^T + (1 - 1/n)^T", ["T >= 1", "k >= 2", "n >= 2"], "(k + n)*log(1/epsilon)"),
        ("D*q^T", ["T >= 1", "0 < q < 1", "D >= 1"], "log(D/epsilon)/log(1/q) + 1"),
    ],
)
def test_complexity(rates, formula, given, expected):
    found = complexity(rates.parse(formula), T, rates.region(given), rates.budget)
    assert found == rates.parse(expected)


def test_a_contraction_whose_constant_may_vanish_takes_the_longer_time(rates):
    region = rates.region(["T >= 1", "k >= 4", "0 <= a <= 1"], constants="a")
    found = complexity(rates.parse("(1 - a/k - 1/k^2)^T"), T, region, rates.budget)
    assert found.subs({"a": 0, "k": 100, "epsilon": 1 / sp.E}) == 100**2


def test_a_floor_is_named(rates):
    with pytest.raises(BoundcalcError, match="the term 1/n does not fall"):
        complexity(rates.parse("1/T + 1/n"), T, rates.region(["T >= 1", "n >= 1"]), rates.budget)


@pytest.mark.parametrize(
    ("first", "second", "given", "relation", "wins"),
    [
        ("d/n", "sqrt(d/n)", ["1 <= d <= n"], "smaller", "true"),
        ("log(n)", "1", ["n >= 2"], "larger", "false"),
        ("log(n)/n", "2*log(n+1)/n", ["n >= 2"], "same", "true"),
        ("d/n", "sqrt(d/n)", ["d >= 1", "n >= 1"], "mixed", "d <~ n"),
        ("T^(-a)", "1/sqrt(T)", ["T >= 1", "a > 0"], "mixed", "a > 1/2"),
    ],
)
def test_compare(rates, first, second, given, relation, wins):
    region = rates.region(given, constants="a")
    found = compare(rates.parse(first), rates.parse(second), region, rates.budget)
    assert (found.relation, text(found.first_wins)) == (relation, wins)

"""Many rates at once, any target, and choices that are fit to paste."""

import random

import numpy as np
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.render.lines import plain
from boundcalc.render.rankings import region_words
from boundcalc.terms.nodes import Lesssim

NAMES = sp.symbols("T n d m")
GIVEN = ["T >= 1", "n >= 1", "d >= 1", "m >= 1"]


def level(formula, point):
    """The exponent of s in the formula's order, where each name is a power of s."""
    if formula.is_Atom:
        return point.get(formula, 0)
    if formula.is_Pow:
        return formula.exp * level(formula.base, point)
    fold = sum if formula.is_Mul else min if isinstance(formula, sp.Min) else max
    return fold(level(part, point) for part in formula.args)


def holds(region, point):
    if isinstance(region, Lesssim):
        return level(region.args[0], point) <= level(region.args[1], point)
    fold = any if isinstance(region, sp.Or) else all
    return region != sp.false and fold(holds(part, point) for part in region.args)


@pytest.mark.parametrize(("seed", "count"), [*((seed, 5) for seed in range(6)), (6, 14), (7, 20)])
def test_the_regions_name_the_least_rates_at_far_points(seed, count):
    draw = random.Random(seed)
    terms = [
        sp.Mul(*(x ** sp.Rational(draw.randint(-3, 2), 2) for x in NAMES)) for _ in range(count)
    ]
    rates = {f"r{n}": sp.Add(*draw.sample(terms, draw.randint(1, 3))) for n in range(count)}
    found = bc.compare(rates, given=GIVEN)
    assert found.is_solved
    for _ in range(60):
        point = {x: draw.randint(1, 10 ** draw.randint(6, 8)) for x in NAMES}
        size = {name: level(rate, point) for name, rate in rates.items()}
        least = [name for name in rates if size[name] == min(size.values())]
        assert least in [winners for region, winners in found.best if holds(region, point)]
        assert least == [name for name, region in found.where_best.items() if holds(region, point)]


def test_a_list_names_each_rate_as_it_was_given():
    found = bc.compare(["d/n", "1/sqrt(n)", "1/d", "2*d/n + 1/n"], given="1 <= d <= n")
    assert {tuple(winners): bc.text(region) for region, winners in found.best} == {
        ("d/n", "2*d/n + 1/n"): "d^2 <~ n",
        ("1/d",): "n <~ d^2",
    }
    assert "1/sqrt(n) is nowhere best" in str(found)


def test_a_slower_exponential_wins_nowhere():
    found = bc.compare({"GD": "exp(-T/k)", "AGD": "exp(-T/sqrt(k))"}, given=["T >= 1", "k >= 1"])
    assert found.best == [(sp.true, ["AGD"])]


def test_the_map_colours_each_point_by_its_least_rate(tmp_path):
    rates = {"small d": "d/n", "large d": "1/d"}
    figure = bc.regime_map(rates, "n, d", given="1 <= d <= n", output=tmp_path / "map.svg")
    axes = figure.axes[0]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    filled = [each for each in axes.collections if each.filled]
    labels = [entry.get_text() for entry in figure.legends[0].get_texts()]

    def at(*point):
        inside = (each.get_paths()[0].contains_point(point) for each in filled)
        return [label for label, is_in in zip(labels, inside, strict=True) if is_in]

    assert (at(1e5, 10), at(1e5, 1e4), at(10, 1e4)) == (["small d"], ["large d"], [])
    assert (tmp_path / "map.svg").stat().st_size > 1000


@pytest.mark.parametrize(
    ("formula", "given", "accuracy", "expected"),
    [
        ("1/sqrt(T)", ["T >= 1"], "epsilon^2", "1/epsilon^4"),
        ("1/sqrt(T)", ["T >= 1", "n >= 1"], "1/n", "n^2"),
        ("1/T", ["T >= 1", "0 < mu <= 1"], "mu*epsilon", "1/(mu*epsilon)"),
        ("1/T", ["T >= 1", "mu > 0"], "mu*epsilon", "1 + 1/(mu*epsilon)"),
        ("L/T", ["T >= 1", "L >= epsilon"], "epsilon", "L/epsilon"),
        ("D*exp(-T/k)", ["T >= 1", "k >= 1", "D >= 1"], "epsilon", "k*log(D/epsilon)"),
        ("log(T)/T", ["T >= 1"], "epsilon", "log(1/epsilon)/epsilon"),
    ],
)
def test_complexity_for_any_target(formula, given, accuracy, expected):
    assert bc.complexity(formula, "T", given, accuracy=accuracy) == bc.parse(expected)


@pytest.mark.parametrize(
    ("given", "accuracy", "message"),
    [
        ("epsilon >= 1", "epsilon", "no room"),
        ("a <= 1", "a*epsilon", "positive"),
        ("T > 0", "1/T", "in use"),
    ],
)
def test_an_impossible_target_is_refused(given, accuracy, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.complexity("1/T", "T", ["T >= 1", given], accuracy=accuracy)


def test_balance_says_when_the_constant_matters():
    found = bc.balance("exp(-eta*T) + eta", "eta", ["T >= 3", "eta > 0"])
    T = 1e12
    eta = float(found.argmin.subs("T", T))
    missing = float(found.missing_multiple) * eta
    assert np.exp(-missing * T) + missing > 1000 * (np.exp(-eta * T) + eta)
    assert "the constant matters" in str(found)
    assert "matters" not in str(bc.balance("1/(eta*T) + eta", "eta", ["T >= 3", "eta > 0"]))


def test_of_an_optimal_range_the_crossing_is_preferred():
    found = bc.balance("1/(eta*T) + eta + 1/sqrt(n)", "eta", ["T >= 1", "n >= 1", "0 < eta <= 1"])
    assert found.preferred == bc.parse("1/sqrt(T)")
    assert found.argmin == bc.parse("min(sqrt(n)/T, 1/sqrt(T))")
    assert str(found).startswith("eta ≍ 1/sqrt(T) gives")


def test_a_capped_step_in_an_exponent_is_tuned_where_its_logarithm_is_large():
    given = ["T >= 1", "R > 0", "sigma > 0", "0 < mu <= L", "0 < eta <= 1/L"]
    found = bc.balance("R^2*exp(-mu*eta*T) + eta*sigma^2/mu", "eta", given, timeout=120)
    assert found.argmin == bc.parse("min(log(mu^2*R^2*T/sigma^2)/(mu*T), 1/L)")
    assert found.where == (bc.parse("mu^2*R^2*T/sigma^2 >= 3"),)


def test_alternatives_within_a_case_are_bracketed():
    region = bc.parse("a > 1 and (n <~ T or d <~ T)")
    assert bc.parse(plain(region_words(region))) == region


@pytest.mark.parametrize("mu", [1e-3, 0.5, 0.999, 1])
def test_the_complexity_of_a_contraction_that_may_vanish(mu):
    found = bc.complexity("(1 - mu/L)^T", "T", ["0 < mu <= L", "T >= 1"])
    order = float(found.subs({"mu": mu, "L": 1, "epsilon": 1e-9}))
    least = next(T for T in range(1, 10**5) if (1 - mu) ** T <= 1e-9)
    assert least / 2 <= order <= 2 * least

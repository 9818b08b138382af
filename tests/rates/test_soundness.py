"""Random claims, cross-examined by mpmath along random paths and by brute-force sums."""

import random
from itertools import product

import mpmath
import pytest
import sympy as sp

from benchmarks.strategies import for_examples, order_claims
from boundcalc.algebra.reasons import Later
from boundcalc.core.budget import Effort
from boundcalc.core.errors import BoundcalcError
from boundcalc.rates.order_claims import decide_order
from boundcalc.rates.orders.asymptotics import Limits, S, growth_formula
from boundcalc.rates.proof_or_path import Aim
from boundcalc.rates.solve.simplify import confirmed_rate
from boundcalc.terms.build import relation, substitute
from boundcalc.terms.evidence import Escape

x, y, a, s = sp.symbols("x y a s")


def random_path(draw):
    def coordinate():
        degree, logs = draw.choice([0, 0, 1, -1, 2, -2, sp.S.Half]), draw.choice([0, 0, 1, -1, 2])
        usual = draw.choice([1, 3, sp.Rational(1, 4)]) * s**degree * sp.log(s) ** logs
        return draw.choice(
            [usual] * 6 + [1 - 1 / s, sp.exp(degree * sp.log(s) ** sp.Rational(5, 4))]
        )

    return {x: coordinate(), y: coordinate(), a: sp.Rational(draw.choice([1, 2, 4, 8]), 4)}


def grows_along(rates, claim, path, sizes=(10**6, 10**16, 10**40)):
    """Whether the path lies in the region and the ratio of the sides keeps growing on it."""
    ratios = []
    with mpmath.workdps(600):
        for size in sizes:
            point = {
                name: rates.value(value, {s: mpmath.mpf(size)}) for name, value in path.items()
            }
            if not all(rates.holds(hypothesis, point) for hypothesis in claim.given):
                return False
            try:
                left, right = (rates.value(side, point) for side in claim.goal.args)
                ratios.append(left / right)
            except (OverflowError, ZeroDivisionError):  # too large, or cancelled to nothing
                return False
    return ratios[2] > 1.1 * ratios[1] > 1.21 * ratios[0]


def is_attacked(rates, claim, draw):
    """A bounded ratio grows too while one term overtakes another, so growth must last."""
    paths = (random_path(draw) for _ in range(12))
    return any(
        grows_along(rates, claim, path) and grows_along(rates, claim, path, (10**9, 10**35, 10**85))
        for path in paths
    )


def test_the_attack_finds_a_lost_logarithm(rates):
    claim = rates.claim("log(e + x)/y <~ 1/y", ["x >= 1", "y >= 1"])
    assert is_attacked(rates, claim, random.Random(0))


def test_random_claims(rates):
    for_examples(order_claims(), 30, lambda claim: cross_examine(rates, claim))


def cross_examine(rates, claim):
    draw = random.Random(str(claim.goal))
    found = decide_order(claim, rates.budget.at(Effort.QUICK), Aim.DECIDE)
    assert isinstance(found, Later | Escape)
    if isinstance(found, Later):
        assert not is_attacked(rates, claim, draw)
    else:
        assert grows_along(rates, claim, {sp.Symbol(n): v for n, v in found.point.items()})
    # A simplified rate gives two claims that are tight, and so the hardest to get right.
    try:
        rate = confirmed_rate(claim.goal.lhs, claim.with_goal(sp.true), rates.budget)
    except BoundcalcError:
        return
    for sides in ((rate, claim.goal.lhs), (claim.goal.lhs, rate)):
        assert not is_attacked(rates, claim.with_goal(relation(sides[0], "<~", sides[1])), draw)


@pytest.mark.parametrize(
    "term",
    [
        "1/(k + x)", "1/(k + x)^2", "k/(k^2 + x)", "min(1/x, 1/sqrt(k))^2", "log(k + 1)/k",
        "1/(k*log(k + 1))", "1/(k*(T - k + 1))", "k*exp(-k/x)", "exp(-(T - k)/x)/k^2",
        "exp(-k^2/x)", "exp(k/x)/k", "1/((1 + k/x)*(1 + k*x))",
    ],
)  # fmt: skip
def test_the_order_of_a_sum_tracks_its_value(rates, term):
    total, T = rates.parse(f"Sum({term}, (k, 1, T))"), sp.Symbol("T")
    rate = confirmed_rate(total, rates.region(["T >= 1", "x > 0"], integers="T"), rates.budget)
    for count, size in product((1, 2, 20, 400), (0.003, 1, 30, 10**6)):
        point = {T: mpmath.mpf(count), x: mpmath.mpf(size)}
        assert 1 / 12 < rates.value(total, point) / rates.value(rate, point) < 12


@pytest.mark.parametrize(
    "source",
    [
        "(1 + 1/x)^x - e", "2*sqrt(x + 1) - sqrt(x) - sqrt(x + 2)", "exp(x + exp(-x)) - exp(x)",
        "log(gamma(x + 1)) - (x + 1/2)*log(x) + x - log(2*pi)/2", "x^(1/log(log(x)))",
        "log(log(x) + log(log(x))) - log(log(x))", "atan(x) - pi/2", "gamma(1/x) - x",
        "exp(sqrt(x + x^(2/3)))", "1/x - sin(1/x)", "ceil(sqrt(x))", "tanh(x) - 1",
    ],
)  # fmt: skip
def test_leading_terms_agree_with_mpmath(rates, source):
    expr = rates.parse(source)
    sign, growth = Limits(rates.budget).leading(substitute(expr, {x: S}))
    with mpmath.workdps(900):
        near, far = (
            sign * rates.value(expr / growth_formula(growth, x), {x: mpmath.mpf(size)})
            for size in (300, 900)
        )
    assert near > 0
    assert 0.9 < far / near < 1.1

"""Values that are exactly 0, or exactly whole, although their balls do not show it."""

import random
import subprocess
import sys
from pathlib import Path

import mpmath
import pytest
from flint import arb, fmpq
from mpmath import log, mpf

import boundcalc as bc
from boundcalc.numeric import reals
from boundcalc.numeric.evaluator import Evaluator


def gap(t, n):
    return log(mpf(n) / t)


TERMS = {
    "(log(t) - log(n))^2": lambda t, n: gap(t, n) ** 2,
    "(log(n) - log(t))^3": lambda t, n: gap(t, n) ** 3,
    "(sqrt(t) - sqrt(n))^4": lambda t, n: (mpmath.sqrt(t) - mpmath.sqrt(n)) ** 4,
    "(log(t) - log(n))^(2*t)": lambda t, n: gap(t, n) ** (2 * t),
    "sqrt(log(n) - log(t))": lambda t, n: gap(t, n) ** 0.5,
    "sqrt(t*abs(log(t) - log(n)))": lambda t, n: (t * gap(t, n)) ** 0.5,
    "sqrt((log(t) - log(n))^2 + (log(t) - log(n))^4)": (
        lambda t, n: (gap(t, n) ** 2 + gap(t, n) ** 4) ** 0.5
    ),
    "max(log(n) - log(t), 0)^(3/2)": lambda t, n: gap(t, n) ** 1.5,
    "(log(n) - log(t))^pi": lambda t, n: gap(t, n) ** mpmath.pi,
    "sqrt(1 - log(t + 1)/log(n + 1))": lambda t, n: (gap(t + 1, n + 1) / log(n + 1)) ** 0.5,
    "sin(pi*t/n)^2": lambda t, n: mpmath.sinpi(mpf(t) / n) ** 2,
    "sqrt(sin(pi*t/n))": lambda t, n: mpmath.sinpi(mpf(t) / n) ** 0.5,
    "0^(log(n) - log(t))": lambda t, n: t == n,
    "floor(log(t)/log(2))": lambda t, n: t.bit_length() - 1,
    "ceil(log(t)/log(2))": lambda t, n: (t - 1).bit_length(),
    "cases((2, log(t) < log(n)), (1, True))": lambda t, n: 1 + (t < n),
}


@pytest.mark.parametrize("n", [8, 100])
@pytest.mark.parametrize("term", TERMS)
def test_a_sum_keeps_the_term_on_the_edge(term, n):
    expected = mpmath.fsum(TERMS[term](t, n) for t in range(1, n + 1))
    found = Evaluator(bc.parse(f"Sum({term}, (t, 1, n))"))({"n": n})
    assert mpmath.almosteq(found, expected, 1e-10)


@pytest.mark.parametrize("term", TERMS)
def test_a_false_bound_on_such_a_sum_is_refuted(term):
    verdict = bc.check(
        f"Sum({term}, (t, 1, n)) <= n/200", "70 <= n <= 100", integers="n", timeout=30
    )
    assert verdict.status == "refuted"


def test_the_witness_is_a_true_one():
    verdict = bc.check(
        "Sum((log(t) - log(n))^2, (t,1,n)) <= n", "1 <= n <= 100", integers="n", timeout=60
    )
    n = int(verdict.witness["n"])
    assert mpmath.fsum(gap(t, n) ** 2 for t in range(1, n + 1)) > n


@pytest.mark.parametrize(
    ("formula", "value"),
    [("1 + sqrt(log(a) - log(b)/3)", 1), ("floor(log(b)/log(a))", 3), ("(log(a) - log(b)/3)^3", 0)],
)
def test_a_formula_is_evaluated_on_its_edge(formula, value):
    assert Evaluator(bc.parse(formula))({"a": 2, "b": 8}) == value


@pytest.mark.parametrize("term", ["sqrt(log(n) - log(t) - 10^-9000)", "1/(log(n) - log(t))^2"])
def test_a_term_beyond_the_edge_has_no_value(term):
    with pytest.raises(bc.BoundcalcError):
        Evaluator(bc.parse(f"Sum({term}, (t, 1, n))"))({"n": 8})


def test_operations_on_a_ball_around_zero_hold_every_value():
    draw = random.Random(0)
    for _ in range(300):
        radius = draw.choice([2**-40, 0.5, 3])
        centre = draw.choice([0, 0.25, -1]) * radius
        ball, k = arb(centre, radius), draw.randint(1, 7)
        x = fmpq(*(centre + draw.choice([-1, -0.5, 0, 1]) * radius).as_integer_ratio())
        assert reals.power(ball, fmpq(k)).overlaps(arb(x**k))
        for size, exact in (
            (reals.absolute(ball), abs(x)),
            (reals.maximum(ball, fmpq(0)), max(x, 0)),
        ):
            assert reals.power(size, fmpq(k, 3)).overlaps(arb(exact) ** fmpq(k, 3))
            assert reals.is_defined(reals.power(size, arb.pi()))
        assert reals.is_defined(reals.power(ball, fmpq(k)))
        assert not reals.is_defined(reals.power(ball, fmpq(-k)))
        assert not reals.is_defined(reals.power(ball, fmpq(1, k + 1)))


def test_a_flint_that_negates_wrongly_is_refused():
    script = (
        "import flint, boundcalc.cli\n"
        "class arb(flint.arb):\n"
        "    def neg(self, exact=False): return self\n"
        "flint.arb = arb\n"
        "raise SystemExit(boundcalc.cli.main(['check', 'x^2 >= 0']))"
    )
    root = Path(__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, "")
    assert "python-flint" in run.stderr


@pytest.mark.parametrize(
    ("formula", "brute_force"),
    [
        ("Sum(floor(log(t)/log(2)), (t, 1, n))", lambda ts: sum(t.bit_length() - 1 for t in ts)),
        ("Sum(min(t, 100), (t, 1, n))", lambda ts: sum(min(t, 100) for t in ts)),
        ("Sum(sin(t)^2, (t, 1, n))", lambda ts: sum(mpmath.sin(t) ** 2 for t in ts)),
        ("max(t*(300 - t), (t, 1, n))", lambda ts: max(t * (300 - t) for t in ts)),
    ],
)
def test_an_uneven_loop_is_right_on_arrays(formula, brute_force):
    sizes = [8, 243, 1000]
    expected = [float(brute_force(range(1, n + 1))) for n in sizes]
    assert list(Evaluator(bc.parse(formula))({"n": sizes})) == pytest.approx(expected, rel=1e-10)

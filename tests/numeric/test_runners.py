"""Balls, intervals, floats and logarithms, on random formulas and on each known trap."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx

from boundcalc.core.precision import working_precision
from boundcalc.numeric.arrays import run_floats, run_logs
from boundcalc.numeric.balls import run_balls, to_ball
from boundcalc.numeric.interval import INTERVALS, Interval
from boundcalc.numeric.program import lower
from boundcalc.numeric.slopes import slope
from boundcalc.terms.build import cases, maximum, power, relation

x, y, k = sp.symbols("x y k")
ENDS = [-sp.oo, -7, -2, -1, -0.5, 0, 0.125, 1, 1.5, 2, 3, 40, sp.oo]


def near(value):
    """A ball around an mpmath value that allows for its rounding."""
    with working_precision(256):
        return arb(value) + arb(0, 1e-45) * (1 + abs(arb(value)))


def enclose(program, box, bits):
    with working_precision(bits):
        return program.run(INTERVALS.apply, box)


def generic(rng):
    return rng.uniform(-3, 6)


def test_balls_hold_the_value_and_are_nan_where_there_is_none(formulas, reference):
    compared = 0
    for formula, rng in formulas([x, y], 300, seed=1):
        point = {x: generic(rng), y: generic(rng)}
        expected = reference(formula, point)
        (ball,) = run_balls(lower([formula], [x, y]), list(point.values()), 64)
        if expected is None:
            assert ball.is_nan(), (formula, point)
        elif expected is not ... and ball.is_finite():
            assert ball.overlaps(near(expected)), (formula, point)
            compared += 1
    assert compared > 150


def test_intervals_hold_every_value_in_the_box(formulas, reference):
    compared = 0
    for formula, rng in formulas([x, y], 300, seed=2):
        sides = [sorted(rng.choices(ENDS[1:-1], k=1) + rng.choices(ENDS, k=1)) for _ in (x, y)]
        (enclosure,) = enclose(lower([formula], [x, y]), [Interval.of(*s) for s in sides], 64)
        assert enclosure.lo.is_exact()
        assert enclosure.hi.is_exact()
        for _ in range(4):
            ends = [(max(lo, -99), min(hi, 99)) for lo, hi in sides]
            inside = [rng.choice([lo, hi, rng.uniform(lo, hi)]) for lo, hi in ends]
            expected = reference(formula, dict(zip((x, y), inside, strict=True)))
            if expected not in (None, ...):
                ball = near(expected)
                assert not any([ball < enclosure.lo, ball > enclosure.hi]), (formula, inside)
                compared += 1
    assert compared > 600


def test_slopes_hold_every_difference_quotient(formulas, reference):
    compared = 0
    for formula, rng in formulas([x], 200, seed=3, depth=3):
        lo = rng.randrange(1, 20) / 4
        values = [reference(formula, {x: lo + j / 64}) for j in range(5)]
        if None in values or ... in values:
            continue
        rise = slope(lower([formula], [x]), [Interval.of(lo, lo + 1 / 16)])
        with mpmath.workdps(60):
            quotient = near((values[3] - values[1]) * 32)
        assert not any([quotient < rise.lo, quotient > rise.hi]), (formula, lo)
        compared += rise.hi.is_finite()
    assert compared > 100


def test_floats_and_logarithms_agree_with_mpmath(formulas, reference):
    for formula, rng in formulas([x, y], 200, seed=4, depth=3):
        values = [generic(rng), generic(rng)]
        expected = reference(formula, dict(zip((x, y), values, strict=True)))
        if expected is ... or (expected and not 1e-200 < abs(expected) < 1e200):
            continue
        if expected is None and formula.has(sp.Piecewise):
            continue  # on arrays an undefined condition counts as false
        program = lower([formula], [x, y])
        ((sign, log),) = run_logs(program, np.array(values))
        wanted = pytest.approx(np.nan if expected is None else float(expected), 1e-8, nan_ok=True)
        assert float(run_floats(program, values)[0]) == wanted, (formula, values)
        assert float(sign * np.exp(log)) == wanted, (formula, values)


def test_logarithms_reach_beyond_floats():
    program = lower([sp.log(1 + 1 / x) / sp.sqrt(x) + x**-2, x**2 > x], [x])
    (sign, log), larger = run_logs(program, [np.exp(500)])
    assert (sign, float(log), larger) == (1, pytest.approx(-750), True)


@pytest.mark.parametrize(
    "formula",
    [
        sp.log(x) ** y,
        (y + 1) ** sp.log(x),
        y * sp.log(x),
        maximum(sp.sqrt(x), 5),
        sp.atan(1 / y),
        sp.sin(sp.log(y)),
        y**x,
        x ** sp.Rational(1, 3),
        sp.gamma(x / 2),
        cases((1, relation(sp.log(x), "<", 0)), (2, True)),
        sp.Sum(y, (k, 1, x / 2)),
    ],
    ids=str,
)
def test_nothing_masks_an_undefined_operand(formula):
    assert run_balls(lower([formula], [x, y]), [-1, 0], 64)[0].is_nan()


def test_conventions():
    formulas = [y**y, x ** (y + 3), sp.Sum(k, (k, 5, x)), sp.Product(k, (k, 5, x))]
    assert run_balls(lower(formulas, [x, y]), [-2, 0], 64) == [1, -8, 0, 1]
    assert run_floats(lower(formulas, [x, y]), [-2, 0]) == [1, -8, 0, 1]


def test_a_case_inside_a_condition():
    nested = cases((1, relation(cases((x, x < y), (y, True)), "<", 2)), (0, True))
    program = lower([nested], [x, y])
    assert [run_balls(program, point, 64)[0] for point in ([1, 5], [5, 1], [5, 5])] == [1, 1, 0]


def test_wide_intervals_stay_useful():
    box = [Interval.of(1, 10**12), Interval.of(10**400, sp.oo)]
    logarithm, decay = enclose(lower([sp.log(x), sp.exp(-y)], [x, y]), box, 64)
    assert logarithm.lo == 0
    assert 27.63 < logarithm.hi < 27.64
    assert 0 <= decay.lo <= decay.hi < 1e-300


def test_enormous_constants_are_not_written_out():
    with working_precision(128):
        assert abs(to_ball(power(9, 9**9)).log() / arb(9).log() - 9**9) < 1e-10


def test_threads_keep_their_own_precision():
    program, before = lower([sp.exp(x)], [x]), ctx.prec

    def accuracy(bits):
        return min(run_balls(program, [j], bits)[0].rel_accuracy_bits() for j in range(1, 300))

    with ThreadPoolExecutor(2) as pool:
        low, high = pool.map(accuracy, [30, 500])
    assert (low < 40, high > 490, ctx.prec) == (True, True, before)


def test_rigorous_code_does_not_load_numpy():
    modules = "boundcalc.numeric.inversion, boundcalc.numeric.evaluator"
    code = f"import sys, {modules}, boundcalc.numeric.loops.in_balls; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

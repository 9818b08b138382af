"""Exact multipliers for linear inequalities."""

import random
import subprocess
import sys

import z3
from flint import fmpq

from boundcalc.algebra.linear import combination, farkas


def test_multipliers_exist_just_where_z3_finds_no_point():
    draw, outcomes = random.Random(0), set()
    for _ in range(60):
        rows = [
            ({x: draw.randint(-4, 4) for x in draw.sample("wxyz", 3)}, draw.random() < 0.5)
            for _ in range(draw.randint(1, 9))
        ]
        solver = z3.Solver()
        for row, strict in rows:
            form = z3.Sum([c * z3.Real(x) for x, c in row.items()])
            solver.add(form > 0 if strict else form >= 0)
        weights = farkas(rows)
        assert (weights is not None) == (solver.check() == z3.unsat)
        outcomes.add(weights is None)
        if weights:
            assert min(weights.values()) > 0
            assert any(rows[n][1] for n in weights)
            assert not any(
                sum(w * rows[n][0].get(x, 0) for n, w in weights.items()) for x in "wxyz"
            )
    assert outcomes == {True, False}


def test_weights_are_exact_and_cheap():
    vectors = [{"x": 3}, {"x": fmpq(1, 7), "y": 1}, {"y": 1}]
    assert combination(vectors, {"x": 1, "y": 2}, [1, 100, 1]) == {0: fmpq(1, 3), 2: 2}
    assert combination(vectors, {}) == {}
    assert combination([], {"x": 1}) is None


def test_what_holds_only_in_floats_is_no_answer():
    assert combination([{"x": 10**20, "y": 10**20 + 1}], {"x": 1, "y": 1}) is None


def test_coefficients_beyond_the_range_of_floats():
    assert combination([{"x": 10**400}], {"x": 1}) == {0: fmpq(1, 10**400)}


def test_a_program_that_has_run_highs_on_more_threads():
    program = """
import highspy
own = highspy.Highs()
own.setOptionValue("threads", 4)
own.addVar(0, 1)
own.run()
from boundcalc.algebra.linear import combination
assert combination([{"x": 2}], {"x": 4}) == {0: 2}
"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)

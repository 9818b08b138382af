"""Every record, and every fact in it, against mpmath."""

from inspect import signature
from itertools import pairwise

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from flint import arb

from boundcalc.numeric.floats import named
from boundcalc.terms.functions import RECORDS

X, Y = sp.symbols("x y")
SIZES = [1 / 1024, 1 / 32, 0.25, 0.5, 0.875, 1, 1.25, 1.4609375, 2, 3.5, 7, 20]


@pytest.fixture(params=RECORDS, ids=lambda record: record.name)
def record(request):
    with mp.workdps(60):
        yield request.param


@pytest.fixture
def at(scalar):
    return lambda formula, x, y=0: scalar.value(sp.S(formula), {X: mp.mpf(x), Y: mp.mpf(y)})


@pytest.fixture
def f(record, at):
    return lambda x: at(record.head(X), x)


@pytest.fixture
def xs(record, at):
    candidates = sorted(side * size for size in SIZES for side in (1, -1))
    return [mp.mpf(x) for x in candidates if not record.domain or at(record.domain(X), x)]


def close(a, b, digits=40):
    return mp.almosteq(a, b, mp.mpf(10) ** -digits, mp.mpf(10) ** -digits)


def test_numeric_forms(record, f, xs):
    for x in xs:
        assert close(float(record.ball(arb(float(x)))), f(x), 12)
        assert close(float(named(record.floats)(np.float64(x))), f(x), 12)
        if record.log_floats:
            assert close(float(named(record.log_floats)(np.float64(x))), mp.log(f(x)), 12)


def test_shape(record, f, xs):
    lowest, highest = (mp.mpf(float(end)) for end in record.image)
    assert all(lowest <= f(x) <= highest for x in xs)
    # erf(20) is 1 to 170 digits.
    moderate = [x for x in xs if abs(x) < 10]
    slopes = [(f(b) - f(a)) / (b - a) for a, b in pairwise(moderate)]
    if record.direction:
        assert all(record.direction * slope > 0 for slope in slopes)
    if record.curvature:
        assert all(record.curvature * (b - a) > 0 for a, b in pairwise(slopes))
    if record.limit is not None:
        limit = mp.mpf(sp.S(record.limit).evalf(60))
        assert all(abs(f(x) - limit) <= 1 / mp.mpf(x) for x in (10, 1000, 10**6))


def test_identities(record, f, xs, at):
    for x in xs:
        sides = []
        if record.derivative:
            step = mp.mpf(10) ** -20
            slope = (f(x + step) - f(x - step)) / (2 * step)
            assert close(slope, at(record.derivative(X), x), 25)
        if record.definition:
            sides.append((f(x), at(record.definition(X), x)))
        if record.parity:
            sides.append((f(-x), record.parity * f(x)))
        if record.increment:
            sides.append((f(x + 1) - f(x), at(record.increment(X), x)))
        for law in record.identities:
            if not law.positive or at(law.positive(X), x) > 0:
                equation = law.statement(*(X, Y)[: len(signature(law.statement).parameters)])
                sides.append([at(side, x, 0.75) for side in equation.args])
        assert all(close(left, right) for left, right in sides)


def test_lemmas(record, xs, at):
    for lemma in record.lemmas:
        statement = lemma.statement(X)
        assert statement.has(record.head)
        assert all(at(statement, x) for x in [*xs, 300]), lemma.name

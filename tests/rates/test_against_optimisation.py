"""Random trade-offs and rates, each answer set against a numerical search that knows no algebra.

For a longer run, set BOUNDCALC_SEEDS to a range such as 0:2000.
"""

import os
import random
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.terms.nodes import Asymp, Lesssim

LONG_RUN = os.environ.get("BOUNDCALC_SEEDS")
# The short run takes seeds whose problems all have an answer.
SEEDS = (
    range(*map(int, LONG_RUN.split(":"))) if LONG_RUN else (0, 1, 3, 4, 6, 8, 10, 13, 14, 16, 17)
)
# The most that a hidden constant is taken to be. The names range over 30 powers of ten.
SLACK = 60
GIVEN = ["n >= 3", "d >= 1", "s >= 0", "a >= 0", "1/2 <= p <= 2"]
CONSTANTS = "a, p"
FACTORS = ["1", "1", "2", "d", "1/n", "1/n", "d/n", "1/sqrt(n)", "log(n)/n", "s", "a", "a/n", "1/d"]
FALLING = [
    "1/X",
    "1/sqrt(X)",
    "1/X^2",
    "X^(-p)",
    "log(e + X)/X",
    "exp(-X)",
    "exp(-X/d)",
    "1/(X + d)",
]
RISING = ["X", "X", "sqrt(X)", "X^2", "X^p", "log(e + X)", "X*log(e + X)"]
LOWER = ["X > 0", "X > 0", "X >= 1", "X >= 1", "X >= 3", "X >= d", "X >= 1/n", "X > 5/2"]
UPPER = [None, None, None, "X <= n", "X <= n*d", "X*d <= n", "X <= 3", "X^2 <= n*d"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@cache
def compiled(formula):
    formula = bc.parse(formula) if isinstance(formula, str) else formula
    names = sorted(formula.free_symbols, key=str)
    return names, sp.lambdify(names, formula, "numpy")


def at(formula, point):
    names, function = compiled(formula)
    return function(*(point[x.name] for x in names))


def points(draw, count=12):
    for _ in range(count):
        n, d, s = (10.0 ** draw.choice([0, 0, 2, 7, 15, 30]) for _ in range(3))
        values = {
            "n": 3 * n,
            "d": d,
            "s": draw.choice([0, s, 1 / s]),
            "a": draw.choice([0, 1, 2]),
            "p": draw.choice([0.5, 1, 2]),
        }
        yield {name: np.float64(value) for name, value in values.items()}


def terms(draw, shapes, x, most):
    count = draw.randint(1, most)
    return [f"({draw.choice(FACTORS)})*{draw.choice(shapes)}".replace("X", x) for _ in range(count)]


def answer(function, *args, **options):
    """A refusal is never wrong, but the short run allows none."""
    try:
        return function(*args, constants=CONSTANTS, timeout=5 if LONG_RUN else 60, **options)
    except bc.BoundcalcError as error:
        if LONG_RUN:
            pytest.skip(str(error))
        raise


def within(value, reference, slack=SLACK):
    return reference / slack - 1e-280 <= value <= reference * slack + 1e-280


def allowed(hypotheses, point):
    """With room for rounding, so that a point on a boundary counts."""
    sides = [(at(h.lts, point), at(h.gts, point), h.rel_op) for h in map(bc.parse, hypotheses)]
    truths = [lo <= hi * (1 + 1e-12) if "=" in op else lo < hi for lo, hi, op in sides]
    return np.logical_and.reduce(np.broadcast_arrays(*truths))


def axis(point, whole, count):
    n, d = point["n"], point["d"]
    grid = np.append(np.geomspace(1e-130, 1e130, count), [1, 2, 3, n, d, n / d, n * d, 1 / n])
    return np.unique(np.ceil(grid) if whole else grid)


def check_balance(found, formula, hypotheses, grid, point):
    """The value is the least on the grid, and an allowed point near the choice attains it."""
    inside = allowed(hypotheses, point | grid)
    if not inside.any() or not all(at(condition, point) for condition in found.where):
        return
    grid = {x: values[inside] for x, values in grid.items()}
    values, best = at(formula, point | grid), at(found.value, point)
    assert within(best, values.min()), (str(found), point)
    ends = [found.choice]
    if found.upper is not None:
        ends = [
            {found.over[0].name: end}
            for end in (found.argmin, found.upper)
            if end not in (0, sp.oo)
        ]
    for choice in ends:
        distances = [abs(np.log(grid[x] / at(order, point))) for x, order in choice.items()]
        near = np.max(distances, axis=0) <= np.log(SLACK)
        assert near.any(), (str(found), point)
        assert values[near].min() <= SLACK * best, (str(found), point)


@pytest.mark.parametrize("seed", SEEDS)
def test_balance_in_one_variable(seed):
    draw = random.Random(seed)
    parts = terms(draw, FALLING, "T", 2) + terms(draw, RISING, "T", 2)
    formula = " + ".join(parts + draw.sample(FACTORS, draw.choice([0, 0, 1])))
    hypotheses = [h.replace("X", "T") for h in (draw.choice(LOWER), draw.choice(UPPER)) if h]
    whole = draw.random() < 0.5
    print(formula, hypotheses, whole)
    found = answer(bc.balance, formula, "T", GIVEN + hypotheses, integers=["T"] * whole)
    for point in points(draw):
        check_balance(found, formula, hypotheses, {"T": axis(point, whole, 30_000)}, point)


@pytest.mark.parametrize("seed", SEEDS)
def test_balance_in_two_variables(seed):
    draw = random.Random(seed)
    powers = FALLING[:3]
    parts = terms(draw, powers, "B", 1) + terms(draw, powers, "T", 1)
    parts += terms(draw, ["B", "T", "B*T", "B/T", "sqrt(T)/B"], "", 2)
    formula, over = " + ".join(parts), draw.choice(["B, T", "T, B"])
    tie, root = draw.choice(
        [("B*T = n", "n/T"), ("n = B*T^2", "n/T^2"), ("B = d*T", "d*T"), ("B*T <= n", None),
         ("B <= T", None), ("T*B >= d", None)]
    )  # fmt: skip
    hypotheses = [draw.choice(LOWER[1:5]).replace("X", x) for x in "BT"]
    integers = draw.choice([[], ["T"], ["T"] if root else ["B", "T"]])
    print(formula, over, hypotheses, tie, integers)
    found = answer(bc.balance, formula, over, [*GIVEN, *hypotheses, tie], integers=integers)
    for point in points(draw, 6):
        grid = {"T": axis(point, "T" in integers, 30_000 if root else 900)}
        if root:
            grid["B"] = at(root, point | grid)
        else:
            both = np.meshgrid(grid["T"], axis(point, "B" in integers, 900))
            grid = {x: values.ravel() for x, values in zip("TB", both, strict=True)}
        check_balance(found, formula, hypotheses + [tie] * (not root), grid, point)


SLOW = ["T^(-1/k)", "(2/T)^(1/k)", "T^(-2/(2 + k))", "1/log(T)", "1/sqrt(log(T))", "k/log(T + 1)"]


@pytest.mark.parametrize("seed", SEEDS)
def test_complexity(seed):
    draw = random.Random(seed)
    slow = draw.random() < 0.4
    if slow:
        parts = [f"{draw.choice(['2', '1/2', '3', 'p'])}*{draw.choice(SLOW)}"]
        parts += draw.choice([[], [], ["1/T"], ["a/T^2"]])
    else:
        shapes = [*FALLING[:5], "1/(X + d)", "(1 - 1/n)^X"]
        parts = terms(draw, shapes, "T", 3)
        parts += draw.choice([[], [], ["d*exp(-T/n)"], ["2*exp(-sqrt(T))"]])
    formula, start = " + ".join(parts), draw.choice(["3", "3", "n"])
    print(formula, start)
    found = answer(bc.complexity, formula, "T", [*GIVEN, "k >= 1", f"T >= {start}"])
    for point in points(draw):
        point["k"] = np.float64(draw.choice([1, 2, 10, 40]))
        point["epsilon"] = draw.choice([1 / 3, 0.1, 0.01] if slow else [1e-3, 1e-9, 1e-20])
        if "^T" in formula:
            point["n"] = min(point["n"], 3e7)  # or else 1 - 1/n is rounded to 1
        grid = np.geomspace(at(start, point), 1e300, 30_000)
        above = grid[at(formula, point | {"T": grid}) > point["epsilon"]]
        needed, order = above.max(initial=grid[0]), at(found, point)
        if min(needed, order) < 1e280:
            # A constant in the formula is raised to the power 2 or 4 in its inverse.
            assert needed <= 30 * SLACK * order, (bc.text(found), point)
            # It is taken that an exponential starts out above the accuracy.
            assert order <= 30 * SLACK * needed or "^T" in formula, (bc.text(found), point)


def holds(condition, point, margin):
    """With `margin` as the hidden constant of each comparison of orders."""
    if isinstance(condition, sp.And | sp.Or):
        truths = [holds(part, point, margin) for part in condition.args]
        return all(truths) if isinstance(condition, sp.And) else any(truths)
    if isinstance(condition, sp.Not):
        return not holds(condition.args[0], point, 1 / margin)
    if isinstance(condition, Asymp):
        return all(holds(Lesssim(*condition.args[::way]), point, margin) for way in (1, -1))
    if isinstance(condition, Lesssim):
        return at(condition.lhs, point) <= margin * at(condition.rhs, point)
    return bool(condition if condition in (sp.true, sp.false) else at(condition, point))


RATES = [
    "1/sqrt(n)",
    "d/n",
    "1/T",
    "s/sqrt(T)",
    "a/d",
    "T^(-p)",
    "1/d",
    "min(1/T, 1/n)",
    "1/(d + T)",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_compare(seed):
    draw = random.Random(seed)
    shared = draw.sample(RATES, draw.choice([0, 1, 1]))
    f, g = (" + ".join(shared + draw.sample(RATES, draw.randint(1, 2))) for _ in range(2))
    print(f, "|", g)
    found = answer(bc.compare, f, g, [*GIVEN, "T >= 1"])
    for point in points(draw, 60):
        point["T"] = 10.0 ** draw.choice([0, 5, 11, 23, 50])
        first, second = at(f, point), at(g, point)
        regions = found.first_wins, found.second_wins, found.tie
        assert any(holds(region, point, SLACK) for region in regions), (str(found), point)
        if holds(found.tie, point, 1):
            assert within(first, second), (str(found), point)
        for region, own, other in zip(regions, (first, second), (second, first), strict=False):
            if holds(region, point, 1):
                assert own <= SLACK * other, (str(found), point)
        if found.relation == "mixed":
            inside = [holds(region, point, 1e-4) for region in regions]
            assert sum(inside) <= 1, (str(found), point)


LARGE = [
    "n",
    "2^d",
    "n^d",
    "exp(sqrt(d))",
    "1 + 2^d",
    "n*exp(a*d)",
    "2^d + n",
    "(1 + n/d)^d",
    "factorial(d + 1)",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rate_without_logarithms_is_off_by_logarithms_only(seed, rates):
    draw = random.Random(seed)
    formula = " + ".join(
        f"({draw.choice(FACTORS)})*log(2*({draw.choice(LARGE)})*({draw.choice(LARGE)}))"
        f"^({draw.choice(['1', '1', '1/2', '-1', 'p'])})"
        for _ in range(draw.randint(1, 2))
    )
    print(formula)
    found = answer(bc.rate, formula, GIVEN, logs=False)
    for point in points(draw):
        exact = {sp.Symbol(name): mpmath.mpf(value) for name, value in point.items()}
        with mpmath.workdps(80):
            logarithms = SLACK * mpmath.log(point["n"] * point["d"]) ** 2
            order, value = rates.value(found, exact), rates.value(bc.parse(formula), exact)
            assert within(order, value, logarithms), (bc.text(found), point)

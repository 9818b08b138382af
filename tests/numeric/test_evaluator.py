import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.core.errors import ConditionError, UndefinedError
from boundcalc.numeric.evaluator import Evaluator
from boundcalc.terms.build import cases

theta, x, y = sp.symbols("theta x y")
BOUND = cases(
    (bc.parse("log(1/delta)/(eta*sqrt(T))"), sp.Eq(theta, sp.S.Half)),
    (bc.parse("G*log(2/delta)^(2*theta)/sqrt(T)"), theta <= 1),
    (bc.parse("max(G, gamma(3*theta + 1))*log(T/delta)^theta/sqrt(T) + exp(-eta*T)"), True),
)
CONDITIONS = {
    "tail": "theta >= 1/2", "level": "0 < delta < 1", "steps": "T >= 1", "range of G": "G > 0",
    "step size": "eta <= 1/(2*beta)",
}  # fmt: skip
VALUES = {"theta": 2, "delta": 0.05, "T": 1000, "G": 1.5, "eta": 0.25, "beta": 1}
evaluate = Evaluator(BOUND, {n: bc.parse(c) for n, c in CONDITIONS.items()}, frozenset("T"))


def by_hand(**changed):
    with mpmath.workdps(50):
        theta, delta, T, G, eta, _ = (mpmath.mpf(str(v)) for v in (VALUES | changed).values())
        if theta == 0.5:
            return mpmath.log(1 / delta) / (eta * mpmath.sqrt(T))
        if theta <= 1:
            return G * mpmath.log(2 / delta) ** (2 * theta) / mpmath.sqrt(T)
        scale = max(G, mpmath.gamma(3 * theta + 1))
        return scale * mpmath.log(T / delta) ** theta / mpmath.sqrt(T) + mpmath.exp(-eta * T)


@pytest.mark.parametrize(
    "changed",
    [
        {"theta": 0.5},
        {"theta": 1},
        {"theta": 1.0000001},
        {"theta": 200, "T": "1e400", "delta": "1e-400"},
        {"theta": 0.5, "delta": 0.999999999999},
        {"theta": 1234.5, "T": 1e30},
        {"theta": np.float32(0.7), "T": np.int64(5), "delta": Fraction(1, 3)},
    ],
    ids=str,
)
def test_scalars(changed):
    value, expected = evaluate(VALUES | changed), by_hand(**changed)
    assert isinstance(value, mpmath.mpf)
    assert abs(value / expected - 1) < 1e-12
    assert abs(evaluate(VALUES | changed, log=True) / mpmath.log(expected) - 1) < 1e-12


def test_scalars_follow_mpmaths_precision():
    with mpmath.workdps(40):
        assert abs(evaluate(VALUES) / by_hand() - 1) < 1e-38


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
@pytest.mark.parametrize("log", [False, True])
def test_arrays_mix_regimes_and_broadcast(shape, log):
    thetas = np.array([0.5, 3, 0.75, 1, 45, 0.5, 200 if log else 1.5]).reshape(shape)
    steps = np.array([1, 7, 10**4, 10**9, 2**62, 3, 99])
    result = evaluate(VALUES | {"theta": thetas, "T": steps}, log=log)
    expected = np.vectorize(lambda t, T: float((mpmath.log if log else abs)(by_hand(theta=t, T=T))))
    assert result.dtype == np.float64
    np.testing.assert_allclose(result, expected(thetas, steps), 1e-12)


@pytest.mark.parametrize("shapes", [[(300_000,)] * 2, [(500, 1), (700,)], [(3, 1, 200), (400, 1)]])
def test_tiles_cover_the_result(shapes):
    random = np.random.default_rng(0)
    a, b = (random.uniform(1, 2, shape) for shape in shapes)
    formula = cases((x / y, x * y < 2), (sp.sqrt(x) + y**3, x < 1.5 * y), (sp.log(x), True))
    formula = sp.nsimplify(formula, rational=True)
    expected = np.select([a * b < 2, a < 1.5 * b], [a / b, np.sqrt(a) + b**3], np.log(a))
    np.testing.assert_allclose(Evaluator(formula)({"x": a, "y": b}), expected, 1e-14)


def test_random_formulas_give_the_same_as_scalars_and_arrays(formulas, reference):
    compared = 0
    for formula, rng in formulas([x, y], 150, seed=6):
        a, b = rng.uniform(-1, 5), rng.uniform(-1, 5)
        expected, evaluator = reference(formula, {x: str(a), y: str(b)}), Evaluator(formula)
        if expected is ... or (expected and not 1e-200 < abs(expected) < 1e200):
            continue
        for values in ({"x": a, "y": b}, {"x": [a], "y": b}, {"x": [a], "y": [b]}):
            if expected is None:
                with pytest.raises(bc.BoundcalcError):
                    evaluator(values)
            else:
                value = float(np.ravel(evaluator(values))[0])
                assert value == pytest.approx(float(expected), 1e-9), (formula, values)
                compared += 1
    assert compared > 250


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("x^40/(1 + x^39)", {"x": [1e30]}, 1e30),
        ("gamma(x + 1)/gamma(x)", {"x": [300]}, 300),
        ("x*y", {"x": [1e-300], "y": "1e400"}, 1e100),
        ("y*exp(-x) + 1e-200", {"x": [800], "y": 1e200}, 3.667874584177687e-148),
        ("exp(-x) + exp(-2*x)", {"x": [500]}, 7.124576406741286e-218),
        ("exp(-x) + 1/x", {"x": [1e9]}, 1e-9),
        ("(1 - x)^y", {"x": [1e-18], "y": 1e18}, 1 / np.e),
        ("x*y", {"x": np.array([2**62]), "y": np.array([8])}, 2.0**65),
        ("x - y", {"x": np.array([1], np.uint8), "y": np.array([2], np.uint8)}, -1),
        ("log(x)", {"x": [10**400]}, 400 * np.log(10)),
        ("Sum(1/k^2, (k, 1, x))", {"x": [10**15]}, np.pi**2 / 6),
    ],
)
def test_no_intermediate_overflows_underflows_or_wraps(formula, values, expected):
    assert Evaluator(bc.parse(formula))(values)[0] == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("wrap", [float, lambda value: np.array([value])])
def test_a_float_on_a_boundary(wrap):
    for beta in (3.0, 7.0, 0.3, 49.0, 1 / 3):
        assert evaluate(VALUES | {"beta": wrap(beta), "eta": wrap(1 / (2 * beta))}) > 0
    assert Evaluator(cases((1, x <= sp.Rational(1, 10)), (2, True)))({"x": wrap(0.1)}) == 1
    with pytest.raises(ConditionError, match="step size"):
        evaluate(VALUES | {"eta": wrap(0.500000000001)})
    with pytest.raises(ConditionError, match="strict"):
        Evaluator(x, {"strict": 3 * x > y})({"x": wrap(0.1), "y": wrap(0.3)})


@pytest.mark.parametrize("T", [7.999999999999999, [8.000000000000002], "8.0"])
def test_a_float_may_miss_an_integer_by_rounding(T):
    assert evaluate(VALUES | {"T": T}) == pytest.approx(float(by_hand(T=8)))


def test_an_integer_too_large_to_write_out():
    assert abs(evaluate(VALUES | {"T": "3*10^50000"}) / by_hand(T="3e50000") - 1) < 1e-12


def test_an_exact_number_gets_no_allowance():
    with pytest.raises(ConditionError, match="step size"):
        evaluate(VALUES | {"eta": "0.50000000000000000001"})


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"delta": 1}, r"\(level\) fails at delta = 1"),
        ({"delta": [0.5, 1.0]}, r"\(level\) fails at delta = 1 \(entry \[1\]\)"),
        ({"theta": 0.5, "G": -1}, "range of G"),
        ({"T": [1, 2], "theta": 0.4}, "tail"),
        ({"T": 2.5}, "T is a whole number"),
        ({"T": [1, 2.5]}, "T is a whole number"),
        ({"G": float("nan")}, "G: nan is not a finite"),
        ({"G": [1, np.inf]}, "G: inf is not a finite"),
        ({"G": True}, "G: expected a number"),
        ({"G": [1j]}, "not of real numbers"),
        ({"G": []}, "G is an empty array"),
        ({"G": [[1], [1, 2]]}, "not a rectangular"),
        ({"G": [1, 2], "T": [1, 2, 3]}, r"G \(2,\), T \(3,\)"),
        ({"theta": [2, 200]}, "log=True"),
        ({"theta": 200, "T": [1, 2]}, "log=True"),
        ({"T": "1e900", "G": [1, 2]}, "log=True"),
    ],
    ids=str,
)
def test_bad_values_are_named(changed, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        evaluate(VALUES | changed)


def test_the_first_bad_entry_is_reported():
    delta = np.full(10**6, 0.5)
    delta[[123_456, 900_000]] = 2
    with pytest.raises(ConditionError, match=r"entry \[123456\]"):
        evaluate(VALUES | {"delta": delta})


def test_an_undefined_value_names_its_cause():
    with pytest.raises(UndefinedError, match="x - 1 > 0"):
        Evaluator(sp.log(x - 1))({"x": [2, 1]})


@pytest.mark.parametrize("T", [1000, [1000]])
def test_only_what_is_needed_is_required(T):
    def without(name, **changed):
        return {key: v for key, v in (VALUES | {"T": T} | changed).items() if key != name}

    assert evaluate(without("G", theta=0.5)) == pytest.approx(float(by_hand(theta=0.5)))
    for name in VALUES.keys() - {"T"}:
        with pytest.raises(bc.BoundcalcError, match=f"no value is given for .*{name}"):
            evaluate(without(name))


def test_broadcast_inputs_are_not_expanded():
    grid = {"T": np.arange(1, 2001)[:, None], "delta": np.broadcast_to(0.1, (2000, 4000))}
    tracemalloc.start()
    result = evaluate(VALUES | grid)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * result.nbytes
    assert result[999, -1] == pytest.approx(float(by_hand(delta=0.1)))


def last_of_many(theta):
    return evaluate(VALUES | {"theta": theta, "T": np.arange(1, 300_001)})[-1]


@pytest.mark.parametrize("workers", ["threads", "fork"])
def test_from_threads_and_forks(workers):
    if workers == "fork" and "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("this platform does not fork")
    thetas = [0.5, 1, 2, 3]
    expected = [last_of_many(theta) for theta in thetas]
    pool = ThreadPoolExecutor if workers == "threads" else multiprocessing.get_context("fork").Pool
    with pool(2) as running:
        assert list(running.map(last_of_many, thetas)) == expected


def test_pickles_after_use():
    value = evaluate(VALUES)
    assert pickle.loads(pickle.dumps(evaluate))(VALUES) == value

"""Each cited law holds wherever its guards do, by NumPy and mpmath on drawn models."""

import math
from functools import reduce
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.linalg import det, eigh, inv, norm, svd

from boundcalc.kernel.rules.citations import LAWS
from boundcalc.syntax.reader import Scope, read
from boundcalc.terms.cited.integration import AT_THE_END
from boundcalc.terms.cited.law_table import DoesNotApply, Guards
from boundcalc.terms.claims import Names
from boundcalc.terms.distributions import Normal, mean_under
from boundcalc.terms.linear_algebra import with_matrix_sorts
from boundcalc.terms.nodes import REALS
from boundcalc.terms.nodes import norm as frobenius_norm

NAMES = with_matrix_sorts(
    Names().adding(
        matrices="ABM", vectors="uvw", random=["X", "Y", "c", "x", "past"], integers="dinmk",
        sequences=["past", *"abcpqx"],
    )
)  # fmt: skip
SIZE, SYMMETRIC = "dim(u) = d", "transpose(A) = A"
TRIALS = {
    "expansion": [
        ["transpose(M*B)*(inverse(M) + outer(u, v))*(M*w)"],
        ["inverse(A)*transpose(A)*A", SYMMETRIC],
    ],
    "adjoint": [["dot(u, M*B*v)", "dot(transpose(M)*u, B*v)"]],
    "along_axes": [[term, SIZE] for term in ("pnorm(u, 3)", "maxnorm(u - v)", "dot(u, v)")],
    "along_eigenvectors": [
        [term, SIZE, "A", SYMMETRIC]
        for term in ("dot(u, inverse(A)*v)", "det(A + I)", "trace(A*A)")
    ],
    "spectrum": [[SIZE, "A", SYMMETRIC]],
    "unit_trace": [[SIZE]],
    "rayleigh": [["M", "u"], ["A", "M"]],
    "stretch": [["M", "u"], ["M", "B"]],
    "image_of_zero": [["M", "M*u - inverse(inverse(M))*u"]],
    "least_attained": [["M"]],
    "opnorm_attained": [["M"]],
    "extremes": [["M"]],
    "transposed_norm": [["M"]],
    "product_norm": [
        ["opnorm(M)", "M", "A - B", "B"],
        [frobenius_norm(sp.Symbol("M")), "I", "M", "A*B"],
    ],
    "inverse_norm": [["A", "s"]],
    "near_identity": [["s*M/9"]],
    "singular_values": [["M"]],
    "weighted_cauchy_schwarz": [["A", "u", "v"]],
    "weighted_trace": [["M", "A"]],
    "inverse_undoes": [["M", "u", "v"]],
    "monotone_inverse": [["A", "B", "u"]],
    "positive_determinant": [["A", "1"], ["A", "0"]],
    "rank_one_determinant": [["M", "u", "v"]],
    "rank_one_inverse": [["M", "u", "v"]],
    "mean_eigenvalue": [[SIZE, "A"]],
    "monotone_determinant": [["A", "B"]],
    "concave_determinant": [["A", "B"]],
    "relative_determinant": [["A", "B", "u"]],
    "tangent_trace": [["A", "B", r] for r in ("1/2", "3", "-1/3")],
    "monotone_power": [["A", "B", r] for r in ("1/2", "0", "-1/3")],
    "golden_thompson": [["A", "B", SYMMETRIC, "transpose(B) = B"]],
    "nonnegative_norm": [["pnorm(u, 3)"]],
    "norm_triangle": [["pnorm(u, 3/2)", "s", "u", "-2", "v"], ["opnorm(M)", "s", "A", "1", "M"]],
    "norm_of_average": [["maxnorm(Sum(a[i]*u + v, (i, 1, n)))"]],
    "dual_norms": [["pnorm(u, 1 + s^2)", "pnorm(v, 3)"], ["pnorm(u, 1)", "maxnorm(v)"]],
    "compared_norms": [["pnorm(u, 1 + s^2)", "norm(u)", SIZE], ["norm(u)", "maxnorm(u)", SIZE]],
    "coordinate_bound": [["pnorm(u, 3)", "n", SIZE]],
    "holder": [
        [
            "Sum(a[i]*b[i], (i, 1, n))",
            "Sum(abs(a[i])^3, (i, 1, n))",
            "Sum(abs(b[i])^(3/2), (i, 1, n))",
            "3",
            "3/2",
        ]
    ],
    "pinsker": [["Sum(p[i], (i, 1, 3))", "Sum(q[i], (i, 1, 3))"]],
    "subfamily": [["Sum(a[i] + 1, (i, 1, 4))", "Sum(n*k, (k, 1, 2))"]],
    "cantelli": [["Expect(X)", "s"]],
    "union_over_range": [["Pr(max(x[i], (i, 1, 3)) >= s)"], ["Pr(min(x[i], (i, 1, 3)) < s)"]],
    "uniform_mean": [["Expect(a[c[1]]*c[2])", "c[1]", "0", "1", "c[2]"]],
    "pythagoras": [["Sum(a[i]*(2*c[i] - 1), (i, 1, 3))"]],
    "adapted": [["x[t+1] = x[t]^2 + c[t+1] for t in 0..2", "0"]],
    "independent_factors": [["Expect(exp(s*Sum(c[i], (i, 1, 3))))", "c"]],
    "peeled_factors": [
        ["Expect(Product(exp(c[i]), (i, 1, 3)))", "Product(1 + s^2, (i, 1, 3))", "-1"]
    ],
    "maximal": [["Expect(max(x[i], (i, 1, 3)))", "s"]],
    "by_primitives": [
        ["Integral(z^2, (z, 0, s))", "1", "z^3/3", AT_THE_END, AT_THE_END, "s"],
        ["Integral(exp(-z^2), (z, 1, 2))", "0", "-exp(-s*z)/s", AT_THE_END, AT_THE_END, "2"],
    ],
    "gamma_integral": [["Integral(2*z^(1/2)*exp(-3*z^2), (z, 0, oo))", "2", "1/2", "3", "2"]],
    "beta_integral": [["Integral(z^(s^2)*(1 - z)^2, (z, 0, 1))", "1", "s^2", "2"]],
    "tail_integral": [
        [
            "abs(X)",
            "2",
            "0",
            "1",
            "Pr(abs(X) > z) <= exp(1 - z)",
            "Integral(2*z*exp(1 - z), (z, 0, oo))",
            "6",
        ]
    ],
}
COINS = list(product((0, 1), repeat=3))
GRID = (0.01, 0.3, 0.9, 1.01, 1.5, 1.99, 3, 8)


def near(a, b):
    return bool(np.all(abs(a - b) <= 1e-7 * (1 + abs(a) + abs(b))))


def on_spectrum(function, matrix):
    values, vectors = eigh(matrix)
    return vectors * function(values) @ vectors.T


def symmetric_part(matrix):
    return eigh((matrix + matrix.T) / 2)


def margin(a, b):
    return eigh(b - a)[0][0] if near(b - a, (b - a).T) else -1


OPERATIONS = {
    "Add": lambda *x: sum(x),
    "Mul": lambda *x: math.prod(x),
    "Pow": np.float_power,
    "Abs": abs,
    "exp": np.exp,
    "log": np.log,
    "gamma": math.gamma,
    "And": lambda *x: all(x),
    "Indicator": int,
    "Unequality": np.not_equal,
    "Equality": near,
    "LessThan": lambda a, b: a < b or near(a, b),
    "StrictLessThan": np.less,
    "GreaterThan": lambda a, b: a > b or near(a, b),
    "StrictGreaterThan": np.greater,
    "norm": norm,
    "dot": lambda a, b: np.sum(a * b),
    "times": lambda *x: reduce(np.matmul, x),
    "image": np.matmul,
    "outer": np.outer,
    "transpose": np.transpose,
    "inverse": inv,
    "det": det,
    "power": lambda m, r: on_spectrum(lambda x: x**r, m),
    "opnorm": lambda m: norm(m, 2),
    "linear exp": lambda m: on_spectrum(np.exp, m),
    "linear log": lambda m: on_spectrum(np.log, m),
    "lambda_min": lambda m: symmetric_part(m)[0][0],
    "lambda_max": lambda m: symmetric_part(m)[0][-1],
    "margin": margin,
    "dim": len,
    "coordinate": lambda v, i: v[i - 1],
    "pnorm": norm,
    "maxnorm": lambda v: norm(v, np.inf),
    "bottom": lambda m: symmetric_part(m)[1][:, 0],
    "top": lambda m: svd(m)[2][0],
    "eigenvalue": lambda m, i: eigh(m)[0][i - 1],
    "component": lambda m, v, i: eigh(m)[1][:, i - 1] @ v,
    "Implies": lambda a, b: not a or b,
}
OVER_RANGE = {"Sum": sum, "Product": math.prod, "MaxOver": max, "MinOver": min, "ForAll": all}


def drawn(rng):
    """Three fair coins c[t], of which the past at t knows the first t; and the rest at random."""
    d = int(rng.integers(1, 4))
    first, more = (m @ m.T for m in rng.standard_normal((2, d, d)))
    a = first - rng.choice([0, 1]) * np.eye(d)
    tables = {name: rng.standard_normal(9) for name in "ab"}
    tables |= {name: [0, *rng.dirichlet(np.ones(3))] for name in "pq"}
    fixed = {
        "A": a, "B": a + more * rng.choice([1, -0.1]), "M": rng.standard_normal((d, d)), "d": d,
        "linear I": np.eye(d), "s": 1.5 * rng.standard_normal(), "n": int(rng.integers(1, 4)),
        **{name: rng.standard_normal(d) for name in "uvw"},
        **{name: table.__getitem__ for name, table in tables.items()},
    }  # fmt: skip

    def at(coins):
        def x(t):
            return x(t - 1) ** 2 + coins[t - 1] if t else -0.5

        own = {"X": rng.standard_normal(), "c": lambda t: coins[t - 1], "past": lambda t: coins[:t]}
        return fixed | own | {"x": x}

    return list(map(at, COINS))


def value(node, outcomes, here):
    def of(part, **bound):
        return value(part, [o | bound for o in outcomes] if bound else outcomes, here | bound)

    head = type(node).__name__
    if node.is_Symbol:
        return here[node.name]
    if not node.args:
        return int(node) if node.is_Integer else float(node)
    if head == "Independent":
        return all(getattr(term, "name", "") == "c" for term in node.args)
    if head == "Expect":
        body, *given = node.args
        alike = [o for o in outcomes if all(value(c, outcomes, o) == of(c) for c in given)]
        return sum(value(body, outcomes, o) for o in alike) / len(alike)
    if head == "Implies" and not of(node.args[0]):
        return True
    if head in (*OVER_RANGE, "Integral"):
        body, (x, *ends) = node.args
        if head == "Integral":
            return float(mpmath.quad(lambda z: of(body, **{x.name: float(z)}), [*map(of, ends)]))
        points = GRID if ends[0] == REALS else range(of(ends[0]), of(ends[1]) + 1)
        return OVER_RANGE[head](of(body, **{x.name: point}) for point in points)
    operation = here.get(head) or OPERATIONS.get(head) or OPERATIONS[head.removeprefix("linear ")]
    return operation(*map(of, node.args))


def term_of(written):
    scope = Scope(NAMES, doubts="none")
    return read(written, scope).value if isinstance(written, str) else written


def test_every_law_has_a_trial():
    assert {*TRIALS, "normal_mean"} == set(LAWS)


@pytest.mark.parametrize(("name", "terms"), [(n, t) for n, each in TRIALS.items() for t in each])
def test_a_law_holds_where_its_guards_do(name, terms):
    guards, rng, met = Guards(NAMES.adding(integers="c")), np.random.default_rng(0), 0
    fact = LAWS[name].statement(guards, *map(term_of, terms))
    assert not guards.steady & NAMES.random
    for _ in range(40):
        outcomes = drawn(rng)
        tested = outcomes if fact.has(term_of("Expect(X)").func) else outcomes[:1]
        with np.errstate(all="ignore"):
            needs = (*guards.needed, *guards.sure)
            if all(value(need, outcomes, here) for need in needs for here in tested):
                met += 1
                assert all(value(fact, outcomes, here) for here in tested)
    assert met


@pytest.mark.parametrize(
    "body",
    ["z^4", "z*exp(z/3)", "exp(z^2/9 - z)", "abs(z - 1/2)^(3/2)", "Indicator(2*z > 3)",
     "Indicator(abs(z - 1/2) >= 1)", "Indicator(abs(z - 1/2) < 1)"],
)  # fmt: skip
def test_a_normal_mean_is_its_integral(body):
    z, law = sp.Symbol("z"), Normal(sp.Symbol("z"), sp.S.Half, sp.S(2))
    mean, needs = mean_under(law, term_of(body))
    assert all(value(need, [], {}) for need in needs)

    def weighted(x):
        return value(term_of(body), [], {z.name: float(x)}) * mpmath.npdf(x, 0.5, 2**0.5)

    assert near(float(mean), float(mpmath.quad(weighted, [-40, -10, -0.5, 0.5, 1.5, 10, 40])))


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("normal_mean", ["Expect(X*Y)", "X", "0", "1"]),
        ("maximal", ["Expect(max(x[i], (i, 1, c[1] + 1)))", "s"]),
        ("independent_factors", ["Expect(Product(c[i]*X, (i, 1, 3)))", "c"]),
        ("adjoint", ["dot(u, M*v)", "dot(M*u, v)"]),
        ("golden_thompson", ["A", "M", SYMMETRIC]),
        ("by_primitives", ["Integral(z, (z, 0, 1))", "1", "abs(z)", AT_THE_END, AT_THE_END, "1"]),
    ],
)
def test_a_law_is_not_had_of_other_terms(name, terms):
    guards = Guards(NAMES.adding(integers="c"))
    try:
        LAWS[name].statement(guards, *map(term_of, terms))
    except DoesNotApply:
        return
    assert guards.steady & NAMES.random

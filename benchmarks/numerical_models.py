"""Random claims about matrices, norms, classes of functions, probabilities, integrals and sets.

Each side of a claim is written twice, as text and as plain NumPy or mpmath. A claim that is proved
must then hold in every model that is drawn. One that is refuted must fail at its witness, where
that is a list of numbers, vectors and matrices.

    python -m benchmarks.numerical_models [CLAIMS OF EACH FAMILY]
"""

import sys
from collections import Counter
from collections.abc import Callable
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import mpmath
import numpy as np
from numpy.linalg import det, eigvalsh, inv, norm

import boundcalc as bc

FACTORS = {"": 1, "2*": 2, "1/2*": 0.5}


class Family(NamedTuple):
    given: list[str]
    declared: dict[str, list[str]]
    draw: Callable
    # Quantities in groups, within which two are often comparable.
    groups: list[dict[str, Callable]]
    from_witness: bool = False


def _scaled(rng, *shape):
    return rng.standard_normal(shape) * 10 ** rng.uniform(-1, 1)


def _matrices(rng):
    d = rng.integers(1, 5)
    a, b, m = (_scaled(rng, d, d) for _ in "abm")
    x, y = _scaled(rng, d), _scaled(rng, d)
    return SimpleNamespace(A=a @ a.T + 1e-3 * np.eye(d), B=b @ b.T, M=m, x=x, y=y)


def _vectors(rng):
    d = rng.integers(1, 6)
    x, y = (_scaled(rng, d) * (rng.random(d) < 0.8) for _ in "xy")
    return SimpleNamespace(x=rng.choice([x, np.sign(x)]), y=y, d=d)


def _function(rng):
    """A sum of even convex functions of single coordinates, with curvature from mu to L."""
    d, mu = rng.integers(1, 4), rng.uniform(0.01, 1)
    top = mu + rng.choice([0, rng.uniform(0, 5)])
    bend, width = rng.choice([0, 1, rng.random()], d) * (top - mu), 10 ** rng.uniform(-2, 2, d)

    def f(v):
        return mu * v @ v / 2 + bend * width @ (np.hypot(v, width) - width)

    def g(v):
        return mu * v + bend * width * v / np.hypot(v, width)

    eta, x, y = rng.choice([1, rng.random()]) / top, _scaled(rng, d), _scaled(rng, d)
    return SimpleNamespace(f=f, g=g, mu=mu, L=top, eta=eta, x=x, y=y)


def _outcomes(rng):
    """X ≥ 0 is independent of Y, and Z is anything."""
    p, q = (rng.dirichlet(np.full(3, 0.5)) for _ in "pq")
    x, y = abs(_scaled(rng, 3)) * (rng.random(3) < 0.7), _scaled(rng, 3)
    z = rng.choice([_scaled(rng, 9), np.repeat(x, 3), np.tile(y, 3)])
    s = rng.choice([max(x.max(), 0.1), rng.uniform(0.1, 3)])
    weights = np.outer(p, q).ravel()
    return SimpleNamespace(X=np.repeat(x, 3), Y=np.tile(y, 3), Z=z, s=s, E=weights.__matmul__)


def _parameters(rng):
    return SimpleNamespace(a=10 ** rng.uniform(-1, 1), T=1 + 10 ** rng.uniform(-2, 2))


def _sets(rng):
    n = rng.integers(1, 7)
    members = rng.permutation(n)[: rng.integers(1, n + 1)]
    return SimpleNamespace(a=(a := rng.choice([_scaled(rng, n), np.ones(n)])), b=a[members], n=n)


def _area(f, *ends):
    return float(mpmath.quad(f, ends))


def _variance(m, x):
    return m.E((x - m.E(x)) ** 2)


FAMILIES = {
    "matrices": Family(
        ["A ≻ 0", "B ⪰ 0"],
        {"matrices": ["A", "B", "M"], "vectors": ["x", "y"]},
        _matrices,
        [
            {
                "x^T*A*x": lambda m: m.x @ m.A @ m.x,
                "x^T*(A + B)*x": lambda m: m.x @ (m.A + m.B) @ m.x,
                "x^T*M*x": lambda m: m.x @ m.M @ m.x,
                "x^T*A*B*x": lambda m: m.x @ m.A @ m.B @ m.x,
                "x^T*inverse(A)*x": lambda m: m.x @ inv(m.A) @ m.x,
                "x^T*inverse(A + B)*x": lambda m: m.x @ inv(m.A + m.B) @ m.x,
                "lambda_max(A)*norm(x)^2": lambda m: eigvalsh(m.A)[-1] * m.x @ m.x,
                "lambda_min(A)*norm(x)^2": lambda m: eigvalsh(m.A)[0] * m.x @ m.x,
                "opnorm(M)*norm(x)^2": lambda m: norm(m.M, 2) * m.x @ m.x,
                "norm(M*x)*norm(x)": lambda m: norm(m.M @ m.x) * norm(m.x),
            },
            {
                "trace(A*B)": lambda m: np.trace(m.A @ m.B),
                "trace(A)*trace(B)": lambda m: np.trace(m.A) * np.trace(m.B),
                "trace(M*B)": lambda m: np.trace(m.M @ m.B),
                "fro(A*B)": lambda m: norm(m.A @ m.B),
                "opnorm(A*B)": lambda m: norm(m.A @ m.B, 2),
                "opnorm(A)*fro(B)": lambda m: norm(m.A, 2) * norm(m.B),
                "opnorm(M)*trace(B)": lambda m: norm(m.M, 2) * np.trace(m.B),
                "lambda_min(A)*trace(B)": lambda m: eigvalsh(m.A)[0] * np.trace(m.B),
            },
            {
                "opnorm(A*A - B*B)": lambda m: norm(m.A @ m.A - m.B @ m.B, 2),
                "fro(A*M - M*A)": lambda m: norm(m.A @ m.M - m.M @ m.A),
                "fro(A*M - B*M)": lambda m: norm((m.A - m.B) @ m.M),
                "opnorm(A)*fro(M)": lambda m: norm(m.A, 2) * norm(m.M),
                "opnorm(M)*fro(A - B)": lambda m: norm(m.M, 2) * norm(m.A - m.B),
                "opnorm(A + B)*opnorm(A - B)": lambda m: norm(m.A + m.B, 2) * norm(m.A - m.B, 2),
            },
            {
                "det(A)": lambda m: det(m.A),
                "det(A + B)": lambda m: det(m.A + m.B),
                "det(A + y*y^T)": lambda m: det(m.A + np.outer(m.y, m.y)),
                "det(A)*(1 + y^T*inverse(A)*y)": lambda m: det(m.A) * (1 + m.y @ inv(m.A) @ m.y),
            },
        ],
        from_witness=True,
    ),
    "norms": Family(
        [r"x \in \mathbb{R}^d", r"y \in \mathbb{R}^d"],
        {},
        _vectors,
        [
            {
                "pnorm(x, 1)": lambda m: norm(m.x, 1),
                "norm(x)": lambda m: norm(m.x),
                "pnorm(x, 3)": lambda m: norm(m.x, 3),
                "maxnorm(x)": lambda m: norm(m.x, np.inf),
                "sqrt(d)*maxnorm(x)": lambda m: m.d**0.5 * norm(m.x, np.inf),
                "sqrt(d)*norm(x)": lambda m: m.d**0.5 * norm(m.x),
                "(pnorm(x + y, 1) - pnorm(y, 1))": lambda m: norm(m.x + m.y, 1) - norm(m.y, 1),
            },
            {
                "dot(x, y)": lambda m: m.x @ m.y,
                "pnorm(x, 1)*maxnorm(y)": lambda m: norm(m.x, 1) * norm(m.y, np.inf),
                "pnorm(x, 3)*pnorm(y, 3/2)": lambda m: norm(m.x, 3) * norm(m.y, 1.5),
                "pnorm(x, 3)*norm(y)": lambda m: norm(m.x, 3) * norm(m.y),
            },
        ],
        from_witness=True,
    ),
    "classes": Family(
        ["smooth(f, L)", "strongly_convex(f, mu)", "minimiser(z, f)", "mu > 0", "0 < eta <= 1/L"],
        {"vectors": ["x", "y", "z"]},
        _function,
        [
            {
                "(f(x) - f(z))": lambda m: m.f(m.x),
                "(f(x - eta*nabla_f(x)) - f(z))": lambda m: m.f(m.x - m.eta * m.g(m.x)),
                "dot(nabla_f(x), x - z)": lambda m: m.g(m.x) @ m.x,
                "mu*norm(x - z)^2": lambda m: m.mu * m.x @ m.x,
                "L*norm(x - z)^2": lambda m: m.L * m.x @ m.x,
                "eta*norm(nabla_f(x))^2": lambda m: m.eta * norm(m.g(m.x)) ** 2,
                "norm(nabla_f(x))^2/mu": lambda m: norm(m.g(m.x)) ** 2 / m.mu,
            },
            {
                "bregman(f, x, y)": lambda m: m.f(m.x) - m.f(m.y) - m.g(m.y) @ (m.x - m.y),
                "bregman(f, y, x)": lambda m: m.f(m.y) - m.f(m.x) - m.g(m.x) @ (m.y - m.x),
                "norm(nabla_f(x) - nabla_f(y))^2/L": lambda m: norm(m.g(m.x) - m.g(m.y)) ** 2 / m.L,
                "mu*norm(x - y)^2": lambda m: m.mu * norm(m.x - m.y) ** 2,
            },
        ],
    ),
    "probabilities": Family(
        ["X >= 0", "s > 0", "independent(X, Y)"],
        {"random": ["X", "Y", "Z"]},
        _outcomes,
        [
            {
                "Pr(X >= s)": lambda m: m.E(m.s <= m.X),
                "Pr(Z >= s)": lambda m: m.E(m.s <= m.Z),
                "Pr(X >= s and Y >= s)": lambda m: m.E((m.s <= m.X) & (m.s <= m.Y)),
                "Pr(X + Z >= 2*s)": lambda m: m.E(2 * m.s <= m.X + m.Z),
                "Pr(X >= s)*Pr(Y >= s)": lambda m: m.E(m.s <= m.X) * m.E(m.s <= m.Y),
                "Expect(X)/s": lambda m: m.E(m.X) / m.s,
                "Expect(Z)/s": lambda m: m.E(m.Z) / m.s,
                "Expect(Z^2)/s^2": lambda m: m.E(m.Z**2) / m.s**2,
                "(Pr(X >= s) + Pr(Z >= s))": lambda m: m.E(m.s <= m.X) + m.E(m.s <= m.Z),
            },
            {
                "Var(X + Y)": lambda m: _variance(m, m.X + m.Y),
                "Var(X + Z)": lambda m: _variance(m, m.X + m.Z),
                "(Var(X) + Var(Y))": lambda m: _variance(m, m.X) + _variance(m, m.Y),
                "(Var(X) + Var(Z))": lambda m: _variance(m, m.X) + _variance(m, m.Z),
                "Cov(X, Y)": lambda m: m.E(m.X * m.Y) - m.E(m.X) * m.E(m.Y),
                "Cov(X, Z)": lambda m: m.E(m.X * m.Z) - m.E(m.X) * m.E(m.Z),
            },
        ],
    ),
    "suprema": Family(
        ["s > 0"],
        {"random": ["X", "Z"]},
        _outcomes,
        [
            {
                "Expect(max(w*Z, abs(w) <= s))": lambda m: m.s * m.E(abs(m.Z)),
                "Expect(max(w*Z, 0 <= w <= s))": lambda m: m.s * m.E(np.maximum(m.Z, 0)),
                "Expect(min(w*Z, 0 <= w <= s))": lambda m: m.s * m.E(np.minimum(m.Z, 0)),
                "Expect(max(w*(X + Z), abs(w) <= s))": lambda m: m.s * m.E(abs(m.X + m.Z)),
                "Expect(max(w*Z - w^2, w in R))": lambda m: m.E(m.Z**2) / 4,
                "max(w*Expect(Z), abs(w) <= s)": lambda m: m.s * abs(m.E(m.Z)),
                "s*Expect(abs(Z))": lambda m: m.s * m.E(abs(m.Z)),
                "s*Expect(Z)": lambda m: m.s * m.E(m.Z),
                "(Expect(Z^2) + s^2)": lambda m: m.E(m.Z**2) + m.s**2,
            }
        ],
    ),
    "integrals": Family(
        ["a > 0", "T > 1"],
        {},
        _parameters,
        [
            {
                "Integral(exp(-a*x), (x, 0, T))": lambda m: _area(
                    lambda x: mpmath.exp(-m.a * x), 0, 1, m.T
                ),
                "Integral(x*exp(-a*x^2), (x, 0, oo))": lambda m: _area(
                    lambda x: x * mpmath.exp(-m.a * x**2), 0, 3, mpmath.inf
                ),
                "Integral(1/(a + x)^2, (x, T, 0))": lambda m: _area(
                    lambda x: (m.a + x) ** -2, m.T, 1, 0
                ),
                "Integral(x^(-1 - a), (x, 1, T))": lambda m: _area(
                    lambda x: x ** (-1 - m.a), 1, m.T
                ),
                "Integral(min(1, 1/x), (x, 0, T))": lambda m: _area(
                    lambda x: min(1, 1 / x), 0, 1, m.T
                ),
                "Integral(exp(-a*x)/x, (x, 1, T))": lambda m: _area(
                    lambda x: mpmath.exp(-m.a * x) / x, 1, m.T
                ),
                "Integral(x/(T - x), (x, 0, 1))": lambda m: _area(lambda x: x / (m.T - x), 0, 1),
                "limit((a + x)/(a*x), x, oo)": lambda m: (m.a + 1e15) / (m.a * 1e15),
                "diff(log(a + T), T)": lambda m: float(
                    mpmath.diff(lambda t: mpmath.log(m.a + t), m.T)
                ),
                "T": lambda m: m.T,
            }
        ],
        from_witness=True,
    ),
    "sets": Family(
        [r"S \subseteq [n]", "card(S) >= 1"],
        {"integers": ["n"]},
        _sets,
        [
            {
                "Sum(a[i], i in S)^2": lambda m: m.b.sum() ** 2,
                "Sum(a[i]^2, i in S)": lambda m: m.b @ m.b,
                "Sum(a[i]^2, (i, 1, n))": lambda m: m.a @ m.a,
                "card(S)*Sum(a[i]^2, i in S)": lambda m: len(m.b) * m.b @ m.b,
                "max(a[i]^2, i in S)": lambda m: max(m.b**2),
                "card(S)*max(a[i]^2, (i, 1, n))": lambda m: len(m.b) * max(m.a**2),
            }
        ],
    ),
}


def _model_of(witness):
    def value(x):
        array = np.array(x.tolist() if hasattr(x, "tolist") else x, float)
        return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array

    values = {name: value(x) for name, x in witness.items()}
    squares = {name: np.atleast_2d(x) for name, x in values.items() if name in "ABM"}
    size = max((len(x) for x in (values | squares).values() if x.ndim), default=1)
    unused = {"A": np.eye(size), "B": np.eye(size), "M": np.eye(size), "y": np.zeros(size)}
    return SimpleNamespace(**unused | {k: x[()] for k, x in (values | squares).items()})


def audit(family, seed, seconds=2, models=200):
    """A random claim's status, and the claim itself if that status is wrong."""
    random = Random(seed)
    (first, left), (second, right) = random.sample(list(random.choice(family.groups).items()), 2)
    word, factor = random.choice(list(FACTORS.items()))
    claim = f"{first} <= {word}{second}"
    verdict = bc.check(claim, family.given, timeout=seconds, **family.declared)

    def excess(model):
        small, large = left(model), factor * right(model)
        return (small - large) / (abs(small) + abs(large) + 1e-3)

    wrong = False
    if verdict.status == "proved":
        rng = np.random.default_rng(seed)
        wrong = any(excess(family.draw(rng)) > 1e-6 for _ in range(models))
    elif verdict.status == "refuted" and family.from_witness:
        wrong = excess(_model_of(verdict.witness)) < -1e-9
    return verdict.status, claim if wrong else None


def main():
    print("| Family | Proved | Refuted | Undecided | Wrong |\n|---|--:|--:|--:|--:|")
    for name, family in FAMILIES.items():
        found = [audit(family, seed) for seed in range(int((*sys.argv[1:], 50)[0]))]
        counts, wrong = Counter(status for status, _ in found), [c for _, c in found if c]
        rest = counts["sampled"] + counts["unknown"]
        print(f"| {name} | {counts['proved']} | {counts['refuted']} | {rest} | {wrong or 0} |")


if __name__ == "__main__":
    main()

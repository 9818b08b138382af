"""Step sizes such as 1/t^a, whose products SymPy writes as one power or one case distinction."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.kernel.rules.rearranging import equal
from boundcalc.kernel.sequents import Rejected
from boundcalc.terms.claims import Names

CLIPPED = "cases((1, norm(g) <= c), (c/norm(g), otherwise))"
STEP = "cases((a, t <= T), (b, otherwise))"
x, y, z = sp.symbols("x y z")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (
            "norm(y - u)^2 <= norm(x - u)^2 + G^2/t^(2*a)",
            ["y = x - g/t^a", "t >= 1", "dot(g, x - u) >= 0", "norm(g) <= G"],
        ),
        (
            "norm(x - (1 - b)^t*g)^2 <= 2*norm(x)^2 + 2*(1 - b)^(2*t)*norm(g)^2",
            ["0 <= b <= 1", "t >= 1"],
        ),
        ("dot(x, y) <= T^a*norm(x)^2/2 + norm(y)^2/(2*T^a)", ["T >= 1"]),
        (
            "norm(b^t*x + (1 - b^t)*y)^2 <= b^t*norm(x)^2 + (1 - b^t)*norm(y)^2",
            ["0 < b < 1", "t >= 1"],
        ),
        ("Sum(r[t]/T^a, (t, 1, T))/T^a <= T^(1 - 2*a)", ["r[t] <= 1 for t in 1..T", "T >= 1"]),
        ("Expect((X + (1 - b)^t)^2) = Expect(X^2) + (1 - b)^(2*t)", ["Expect(X) = 0", "t >= 1"]),
        ("norm(y)^2 <= c^2", [f"y = {CLIPPED}*g", "c > 0"]),
        (f"norm(x - {STEP}*g)^2 <= 2*norm(x)^2 + 2*{STEP}^2*norm(g)^2", []),
        (f"Expect((X + {STEP})^2) = Expect(X^2) + {STEP}^2", ["Expect(X) = 0"]),
    ],
)
def test_the_kernel_accepts_the_proof(claim, given):
    names = {"vectors": "x, y, g, u", "integers": "t, T", "random": "X"}
    verdict = bc.check(claim, given, timeout=60, **names)
    assert (verdict.status, verdict.reason) == ("proved", "")
    assert bc.replay(verdict.certificate).ok


def test_powers_of_one_base_are_joined():
    assert equal((x**y + 1) ** 2, x ** (2 * y) + 2 * x**y + 1, (), Names())


@pytest.mark.parametrize(
    ("left", "right", "point"),
    [
        (sp.Abs(x ** (2 * y), evaluate=False), x ** (2 * y), {x: -1, y: sp.S.Half}),
        (sp.sqrt(x ** (2 * y)), x**y, {x: -1, y: 1}),
        (x**y * z**y, x ** (2 * y), {x: 1, y: 1, z: 2}),
        (x**y * x**z, x ** (2 * y), {x: 2, y: 1, z: 2}),
    ],
)
def test_powers_that_differ_at_a_point_are_kept_apart(left, right, point):
    assert left.subs(point) != right.subs(point)
    with pytest.raises(Rejected, match="differ"):
        equal(left, right, (), Names())

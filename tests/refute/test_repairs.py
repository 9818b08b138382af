from itertools import islice

import pytest

from boundcalc.checker.decide import repairs
from boundcalc.core.budget import Budget, Effort

DESCENT = "-eta*g^2 + L*eta^2*g^2/2 <= -eta*g^2/2"


@pytest.mark.parametrize(
    ("goal", "given", "expected"),
    [
        ("Sum(1/sqrt(t), (t, 1, n)) <= sqrt(n)/2", ["n >= 1"], "holds with 2 in place of 1/2"),
        (DESCENT, ["L > 0", "0 < eta < 2/L"], "holds for eta <= 1/L"),
        ("x^2 + 1 > 2*x", [], "holds with >= in place of >"),
        ("x + y <= 1.414*sqrt(x^2 + y^2)", [], "holds with sqrt(2) in place of 1.414"),
        ("(x + y)^2 <= x^2 + y^2", [], "holds with the right side multiplied by 2"),
        ("x^2 + y^2 >= 3*x*y", ["x > 0", "y > 0"], "holds with 2 in place of 3"),
        ("0 <= x*(1 - x) <= 1/5", ["0 <= x <= 1"], "holds with 1/4 in place of 1/5"),
        ("1/t^2 <= 1/(2*t) for t in 1..n", ["n >= 1"], "holds with 1 in place of 1/2"),
        ("2*dot(u, v) <= norm(u)*norm(v)/3", [], "holds with 2 in place of 1/3"),
        ("2^n <= n^2", ["n >= 2"], "holds for n <= 4"),
    ],
)
def test_the_first_repair(goal, given, expected, claim, witness):
    faulty = claim(goal, *given, integers="n", vectors="u v")
    [repair] = islice(repairs(faulty, witness(faulty), Budget.of(300)), 1)
    assert (repair.description, repair.status) == (expected, "proved")
    assert witness(repair.claim, Effort.NORMAL) is None


@pytest.mark.parametrize(
    ("goal", "given"),
    [("log(x) >= x", "x > 0"), ("x^2 <= 0", "x >= 0"), ("exp(x) <= 1 + x", "x >= 0")],
)
def test_a_single_point_is_no_repair(goal, given, claim, witness):
    faulty = claim(goal, given)
    assert list(repairs(faulty, witness(faulty), Budget.of(300))) == []

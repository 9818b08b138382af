import pytest

import boundcalc as bc
from boundcalc.numeric.exact import sign_at, truth_at


def point(text):
    pairs = (pair.split("=") for pair in text.split("; ") if pair)
    return {bc.parse(name): bc.parse(value) for name, value in pairs}


@pytest.mark.parametrize(
    ("condition", "at", "truth"),
    [
        ("x^2 = 2", "x=sqrt(2)", True),
        ("x^2 < 2", "x=sqrt(2)", False),
        ("log(x) = 1", "x=e", True),
        ("sqrt(3 + 2*x) = 1 + x", "x=sqrt(2)", True),
        ("1/(x - 1) = x + 1", "x=sqrt(2)", True),
        ("floor(log(x)/log(2)) = 3", "x=8", True),
        ("ceil(log(x)/log(2)) = 3", "x=8", True),
        ("log(x*y) = log(x) + log(y)", "x=6; y=1/15", True),
        ("(1 + x)^100 = (3 + 2*x)^50", "x=sqrt(2)", True),
        ("(7 + 5*x)^(1/3) = 1 + x", "x=sqrt(2)", True),
        ("(-1)^(x^2) = Sum(1/2, (k, 1, x^2))", "x=sqrt(2)", True),
        ("binomial(x, 2) = x*(x - 1)/2", "x=sqrt(2)", True),
        ("sin(x)^2 = (2 - sqrt(2))/4", "x=pi/8", True),
        ("sqrt(x^2) = x", "x=3 - pi", False),
        ("x*y = 1", "x=10^(10^30); y=10^(-10^30)", True),
        ("y = Sum(x/k^2, (k, 1, 1000))", "x=sqrt(2); y=Sum(sqrt(2)/k^2, (k, 1, 1000))", True),
        ("Sum(x/k^2, (k, 1, 99)) < Sum((x + 1e-99)/k^2, (k, 1, 99))", "x=sqrt(2)", True),
        ("gamma(x)^2 = pi", "x=1/2", True),
        ("x^(1/3) <= 2/3", "x=8/27", True),
        ("sqrt(x^2 - 2) = 0", "x=sqrt(2)", True),
        ("max(x^2, 2) = 2", "x=sqrt(2)", True),
        ("Sum(log(k), (k, 1, n)) = log(factorial(n))", "n=12", True),
        ("Sum(k^2, (k, 1, n)) = n*(n + 1)*(2*n + 1)/6", "n=10^60", True),
        ("log(1 + x) < x", "x=1e-400", True),
        ("exp(x) <= 1 + x", "x=2^(-40)", False),
        ("(1 - 1/n)^n < 1/e", "n=10^60", True),
        ("sqrt(n + 1) - sqrt(n) >= 1/(2*sqrt(n))", "n=10^3000", False),
        ("x^2 = 2 + 1e-300", "x=sqrt(2)", False),
        ("binomial(n, k) = 0", "n=3; k=5", True),
        ("1/(x^2 - 2) > 0", "x=sqrt(2)", None),
        ("log(x)^y <= 1", "x=-1; y=0", None),
        ("x^(1/3) <= 0", "x=-8", None),
        ("sqrt(x)*sqrt(y) <= 0", "x=-1; y=-1", None),
        ("x <= y", "x=1", None),
        ("x^y = exp(y*log(x))", "x=2; y=10^20", True),
        ("3^log(x) = x^log(3)", "x=2", True),
        ("log(x*y) = log(x) + log(y)", "x=1000003; y=1000033", True),
        ("x^2*Sum(1/k^2, (k, 1, oo)) = 2*Sum(1/k^2, (k, 1, oo))", "x=sqrt(2)", True),
        ("x^2*factorial(5000) = 2*factorial(5000)", "x=sqrt(2)", True),
        ("cases((log(-x), x^2 < 2), (x^2, otherwise)) = 2", "x=sqrt(2)", True),
        ("cases((log(-x), x^2 <= 2), (x^2, otherwise)) = 2", "x=sqrt(2)", None),
        ("1/(x^2 - 2) > 0 or x^2 = 2", "x=sqrt(2)", True),
        ("log(x^k) = k*log(x) for k in 1..9", "x=2", True),
        ("tan(pi*x^2/4) > 0", "x=sqrt(2)", None),
        ("Sum(1/(log(k^2) - 2*log(x)), (k, 1, 3)) >= 0", "x=2", None),
    ],
)
def test_truth(condition, at, truth):
    assert truth_at(bc.parse(condition), point(at)) is truth


@pytest.mark.parametrize(
    ("formula", "sign"),
    [("x^2 - 2", 0), ("x - 1.41421356237309504880168872421", -1), ("x", 1), ("log(1 - x)", None)],
)
def test_sign(formula, sign):
    assert sign_at(bc.parse(formula), point("x=sqrt(2)")) == sign

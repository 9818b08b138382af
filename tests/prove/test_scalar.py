"""What the scalar prover proves, and how it says so."""

import pytest

from boundcalc.certificates.outline import lines_of
from boundcalc.core.budget import Budget, Effort, OutOfTime
from boundcalc.prove.scalar import prove_scalar
from boundcalc.prove.smt import propose_point

KL = "p*log(p/q) + (1-p)*log((1-p)/(1-q))"


def outline(proof):
    return "\n".join(lines_of(proof()))


@pytest.mark.parametrize(
    ("claim", "method"),
    [
        ("eta*L*g^2 <= g^2 | L > 0; 0 < eta <= 1/L", "is g^2*(1 - L*eta), with"),
        ("(a*x+b*y)^2 <= (a^2+b^2)*(x^2+y^2) + c^2", "c^2 + (b*x - a*y)^2"),
        ("gamma(x+1) == x*gamma(x) | x > 0", "gamma(x + 1)"),
        (f"{KL} >= 2*(p-q)^2 | 0 < p < 1; 0 < q < 1", "is least at"),
        ("log(1+1/x) < 1/sqrt(x^2+x) | x > 0", "As x → oo"),
        ("gamma(x+s) <= x^s*gamma(x) | x > 0; 0 <= s <= 1", "is concave in s"),
        ("cos(x) <= exp(-x^2/2) | abs(x) <= 3/2", "zero of order 4"),
        ("exp(x) <= 1 + x + x^2 | 0 <= x <= 1.7932", "Taylor's theorem"),
        ("factorial(n) > sqrt(2*pi*n)*(n/e)^n*exp(1/(12*n+1)) | n >= 1 | n", "Stirling's series"),
        ("binomial(2*n,n) >= 4^n/(2*sqrt(n)) | n >= 1 | n", "induction on n"),
        ("gamma(x)*gamma(x+1/2) == 2^(1-2*x)*sqrt(pi)*gamma(2*x) | x > 0", "multiplication"),
        ("gamma(x)*gamma(1-x) == pi/sin(pi*x) | 0 < x < 1", "reflection"),
        ("cos(x+y)*cos(x-y) == cos(x)^2 - sin(y)^2", "addition formulas"),
        ("(1-x)^n <= exp(-n*x) | 0 <= x <= 1; n >= 1 | n", "Where 1 - x = 0"),
        ("a^3 + b^3 + c^3 + 3*a*b*c >= (a+b+c)*(a*b+b*c+c*a) - 3*a*b*c | min(a,b,c) > 0", "order"),
        ("sin(3*x*y) + cos(x+y^2) < 2 - x/20 | 0 <= x <= 2; 0 <= y <= 2", "boxes"),
        ("exp(x) != x", "one sign"),
    ],
)
def test_the_outline_names_the_method(scalar, claim, method):
    assert method in outline(scalar.prove(claim))


def test_textbook_claims(scalar):
    """A spread of them, to keep the test short."""
    claims = scalar.textbook_claims()[::11]
    unproved = [claim for claim in claims if not scalar.prove(claim)]
    assert len(unproved) <= 3, unproved


LARGE = (
    "(K^2*cases(((4*e)^(2*t), t <= 1/2), (2*(4*e*t)^(2*t), otherwise))*log(2/d)^(2*t)"
    " + max(K*gamma(2*t+1), G*log(T/d)^t)*log(1/d) + sqrt(1 + K*G*log(e*T)))"
)
PARAMETERS = "K > 0; G > 0; t >= 1/2; 0 < d < 1; T >= 1; b > 0"


@pytest.mark.parametrize(
    "claim",
    [
        f"x^2 <= b^2*{LARGE}^2*(1+{LARGE})^2 | {PARAMETERS}; 0 <= x <= b*{LARGE}*(1+{LARGE})",
        f"x <= 2*b*{LARGE}/T | {PARAMETERS}; x <= b*y + z; T*y <= {LARGE}; z <= b*{LARGE}/T",
        f"b*{LARGE} >= b*sqrt(1 + K*G*log(e*T)) | {PARAMETERS}",
        f"sqrt({LARGE}) > 0 | {PARAMETERS}",
    ],
)
def test_large_steps_need_little_effort(scalar, claim):
    assert scalar.prove(claim, Effort.QUICK)


@pytest.mark.parametrize(
    "given",
    ["x < y; y < z; z < x", "exp(x) < 1 + x", "x^2 + y^2 < 2*x*y", "0 < 2*n < 2 | n", "x != x"],
)
def test_contradictions(scalar, given):
    region = scalar.read(f"0 < 1 | {given}")
    assert scalar.prove(region.with_goal(scalar.false))


def test_a_proposed_point_meets_the_conditions(scalar):
    claim = scalar.read("0 < 1 | x^2 + n == 7; x > 1; 2*n > 5; max(x, y) >= 9 | n")
    point = propose_point(claim.given, claim.names.integers, Budget.of(60))
    assert point is not None
    assert all(
        h.func(*(side.subs(point) for side in h.args)) for h in claim.given if not h.is_Equality
    )
    assert abs(claim.given[0].lhs.subs(point) - 7) < 1e-20


def test_an_expired_budget_ends_the_search(scalar):
    with pytest.raises(OutOfTime):
        prove_scalar(scalar.read("sin(x) < x | x > 0"), Budget.of(-1))

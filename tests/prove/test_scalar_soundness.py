"""The prover proves nothing false, even when its samples do not warn it."""

import random

import pytest

from benchmarks.soundness_claims import row_of
from benchmarks.strategies import comparisons, for_examples, mutants
from boundcalc.core.budget import Effort

# Each is false, and tempts one inference to overlook a condition.
TRAPS = [
    # Strictness.
    "x^2 > 0",
    "exp(x) > 1 + x",
    "sin(x) < x | x >= 0",
    "x*y < exp(x) + y*log(y) - y | y > 0",
    "x*log(y) < x*(y-1) | x >= 0; y > 1",
    "abs(x) - x > 0 | x > -1",
    "sqrt(x^2+y^2) > x | y >= 0",
    "x*(1-x) > 0 | 0 <= x < 1",
    "cos(x) < 1 | x > 0",
    "x*y < 1 | 0 < x <= 1; 0 < y <= 1",
    # Poles and kinks between a point and the end that it is moved to.
    "1/x <= 1/y | y <= x; x != 0; y != 0",
    "atan(x) + atan(1/x) == pi/2 | x != 0",
    "tan(x) >= x | 0 <= x <= 3; cos(x) != 0",
    "1/(1-x) >= exp(x) | x >= 0; x != 1",
    "log(x^2) >= 0 | x^2 > 0; x >= -1",
    "sqrt(x^2) <= x | x >= -1/10^9",
    "sqrt(x^2-1) <= x | x^2 >= 1",
    "atan(1/(x-1)) <= -pi/4 | x >= 0; x != 1",
    # Powers of zero and of negative numbers.
    "x^y < 1 | 0 <= x < 1; y >= 0",
    "x^n <= x | 0 <= x <= 1; n >= 0 | n",
    "x^n > 0 | x >= 0; n >= 0 | n",
    "x^n >= 0 | n >= 0 | n",
    "(1-x)^n <= exp(-n*x) | x >= 0; n >= 1 | n",
    "x^(2*y) >= 0 | x == -1; 2*y == 1",
    "(x^2)^(1/2)*x >= 0",
    "x >= 0 | sqrt(x*y^2) >= 0",
    "sqrt(x*y^2) + x >= 0 | x*y^2 >= 0",
    "x > 0 | log(x*y) > 0",
    # A condition of one branch says nothing about the others.
    "cases((sqrt(x), x >= 0), (x, otherwise)) >= 0",
    "cases((log(x), x > 0), (0, otherwise)) <= x - 1",
    "x >= 0 | cases((sqrt(x), x >= 0), (1, otherwise)) >= 1; max(x, y) <= 9",
    "x != 0 | cases((1/x, x > 0), (1, otherwise)) >= 1",
    # Integers.
    "x^2 >= x | x > 0",
    "2^x >= x + 1 | x >= 0",
    "floor(x) > x - 1/2",
    "ceil(x) < x + 1/2 | 0 < x < 1",
    "n*x >= 1 | n > 0; x > 0 | n",
    "1/(n-3) <= 1 - 10^-9 | n >= 0; n != 3 | n",
    "binomial(n,k) >= 1 | n >= 0; k >= 0 | n k",
    "factorial(n) >= 2^n | n >= 0 | n",
    "(-1)^n + (-1)^m == 0 | | n m",
    # Failures that floats do not see.
    "log(1+x) >= x - x^2/2 + x^3/3 | 0 <= x <= 10^-9",
    "(1+1/n)^n <= 2.718281828 | n >= 1 | n",
    "log(T) <= T^(1/1000) + 100 | T >= 1",
    "log(x) <= x/2.718281829 | x > 0",
    "x^a*log(x) >= -10^9 | 0 < x < 1; a > 0",
    "x^a <= 1/2 + x^(a/2)/2 - 10^-30 | 0 < x < 1; a > 0",
    "log(1+exp(x)) <= x | x >= 40",
    "factorial(n) >= sqrt(2*pi*n)*(n/e)^n*exp(1/(12*n)) | n >= 10^5 | n",
    "sin(x)/x >= 0 | x >= 10^6",
    "pi <= 3.14159265358979323846264338327950288",
]


@pytest.mark.parametrize("claim", TRAPS)
def test_traps(scalar, blindfolded, claim):
    assert not scalar.prove(claim, Effort.QUICK)


def test_the_attack_finds_a_fault(scalar, rng):
    assert scalar.counterexample(scalar.read("exp(x) > 1 + x"), rng)
    assert scalar.counterexample(scalar.read("(1+x)^r >= 1 + r*x | x > 0; r > 0"), rng)


def attack(scalar, claims, count):
    """How many were proved; none of them has a counterexample."""

    def is_proved(claim):
        proof = scalar.prove(claim, Effort.QUICK)
        assert not (proof and scalar.counterexample(claim, random.Random(0), 60))
        return bool(proof)

    return sum(for_examples(claims, count, is_proved))


def test_mutations_of_true_claims(scalar, blindfolded, rng):
    rows = [row_of(scalar.read(line)) for line in rng.sample(scalar.textbook_claims(), 40)]
    assert attack(scalar, mutants(rows), 24) >= 2


def test_random_claims(scalar, blindfolded):
    assert attack(scalar, comparisons(), 60) >= 8

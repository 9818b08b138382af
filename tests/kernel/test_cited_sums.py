"""The table of classical results about sums, against brute force, and the rule that cites it."""

from itertools import product

import mpmath
import pytest
import sympy as sp

from boundcalc.kernel.rules.connectives import oracle
from boundcalc.kernel.rules.explicit_sums import cite_sum
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.terms.build import relation, substitute, sum_over
from boundcalc.terms.cited_sums import CITED, cited
from boundcalc.terms.claims import Names
from boundcalc.terms.nodes import BigO, Expect, ForAll

k, c, n = sp.symbols("k c n")
R, oo, choose, fact = sp.Rational, sp.oo, sp.binomial, sp.factorial
HALF = R(1, 2)
RATIOS = [R(-3, 2), -1, -HALF, 0, R(1, 3), 1, 2]
SIDES = [1, -1]
FINITE = [(1, 1), (1, 2), (2, 5), (0, 4), (3, 1)]
FOR_EVER = [(0, oo), (1, oo), (3, oo)]
HORIZON = 40


class Undefined(Exception):
    pass


def value(node):
    """By adding up the terms. A series has a value only if they die out."""
    if isinstance(node, sp.Sum):
        body, (index, lo, hi) = node.args
        if hi is not oo:
            return sum(value(body.subs(index, j)) for j in range(lo, hi + 1))
        value(body.subs(index, lo))
        term = sp.lambdify(index, body, "mpmath")
        if abs(term(mpmath.mpf(10**4))) > 1e-3:
            raise Undefined
        return mpmath.nsum(term, [lo, mpmath.inf])
    number = node.replace(lambda part: isinstance(part, sp.Sum), lambda s: sp.S(value(s))).evalf(25)
    if not (number.is_Number and number.is_finite):
        raise Undefined
    return mpmath.mpf(number)


def holds(condition):
    if isinstance(condition, ForAll):
        body, (index, lo, hi) = condition.args
        indices = range(lo, (lo + HORIZON if hi is oo else hi) + 1)
        return all(holds(substitute(body, {index: j})) for j in indices)
    if isinstance(condition, sp.Or):
        return any(map(holds, condition.args))
    try:
        left, right = map(value, condition.args)
    except (Undefined, ZeroDivisionError):
        return False
    scale = 1e-9 * max(abs(left), abs(right))
    gap = 0 if abs(left - right) <= scale else left - right
    return bool(condition.func(sp.S(gap), 0))


def geometric_terms(*weights):
    return [sp.Pow(r, k, evaluate=False) * w for r in RATIOS for w in weights]


def binomial_terms(m, a, b):
    return choose(m, k) * sp.Pow(a, k, evaluate=False) * sp.Pow(b, m - k, evaluate=False)


E_SQRT, LOG_2 = sp.exp(HALF), sp.log(2)
# Terms, ranges and each parameter's values, of which many break a guard.
TRIALS = {
    "zeta": (
        [k**-2, (k - HALF) ** -2, 3 / k**4],
        FOR_EVER,
        [2, 3, 4],
        [1, 3],
        [HALF, 1, R(5, 2), 3],
    ),
    "exponential": (geometric_terms(1 / fact(k)), FOR_EVER, [1, 2], [0, 1, 3]),
    "logarithmic": (geometric_terms(1 / k), FOR_EVER[1:], [1, 2], [1, 3]),
    "geometric": (geometric_terms(k + 1, k**2), FOR_EVER),
    "positive_tail": ([HALF**k, (-HALF) ** k], [(0, 1), (0, 2)], [1, 2, R(2, 3)], [0, 1]),
    "geometric_tail": ([HALF**k / fact(k)], [(0, 1), (0, 3)], [E_SQRT, 9], [0, R(1, 6), HALF, 2]),
    "power_tail": (
        [k**-2, -(k**-2)],
        FINITE[:2],
        [sp.zeta(2), -sp.zeta(2)],
        [2, 3],
        [1, -1],
        [1, 2],
        SIDES,
    ),
    "alternating_tail": ([(-1) ** (k + 1) / k, HALF**k], FINITE[:2], [LOG_2, 1], SIDES),
    "alternating": (geometric_terms(1 / k, k, -k, 2 - k), FINITE, SIDES),
    "euler_integral": (
        [sp.exp(-sp.sqrt(k)), sp.exp(-9 * k), sp.exp(-k), sp.exp(k), k**3 * sp.exp(-3 * k)],
        [*FINITE[2:4], (1, 9)],
        [1],
        [1, 4],
        [-1, 1, 3, 9],
        [HALF, 1],
    ),
    "binomial_series_by_steps": (geometric_terms(sp.sqrt(k + 1), -k - 1), FINITE, [-1, HALF, 2]),
    "binomial_series": (geometric_terms(k + 1, -k - 1), FINITE[2:4], [HALF, 2], [-1, 1, 3]),
    "chebyshev": ([k * 2**k, k / 3**k, sp.sin(3 * k) * k], FINITE, [0, 1], SIDES, SIDES),
    "binomial_theorem": (
        [binomial_terms(5, 2, b) * (1 + k**2) for b in (-2, 3)],
        FINITE,
        [4, 5],
        [2],
        [-2, 3],
        [1],
        [0, 1],
        [2],
    ),
    "vandermonde": (
        [choose(4, k) * choose(6, j) for j in (k, 4 - k)],
        FINITE,
        [5, 6],
        [1, 2],
        [0, 1],
    ),
    "chernoff": (
        [binomial_terms(6, a, 1) for a in (-1, 1)],
        [(0, 2), (4, 6)],
        [6],
        [-1, 1],
        [1],
        [1, HALF],
        [-1, HALF, 1, 2],
        [0, 1],
    ),
}


@pytest.mark.parametrize("name", CITED)
def test_a_result_is_true_where_its_guards_are(name):
    (terms, ranges, *choices), applied = TRIALS[name], 0
    for term, ends, *parameters in product(terms, ranges, *choices):
        try:
            result, guards = cited(name, sum_over(term, (k, *ends)), sp.Tuple(*parameters).args)
        except ValueError:
            continue
        guards.append(ForAll(relation(term, "=", term), (k, *ends)))
        if all(map(holds, sorted(guards, key=lambda guard: guard.has(sp.Sum, ForAll)))):
            assert holds(result), (result, parameters)
            applied += 1
    assert applied >= 2


def leibniz(body, *parameters, hi=n, head=sum_over, trusted="cited sums"):
    total = head(body, (k, 1, hi))
    return cite_sum(
        oracle(trusted, (), sp.true),
        "alternating",
        total,
        parameters or (sp.S.One,),
        Names(integers=frozenset("n")),
    )


def test_the_theorem_names_the_oracle_and_rests_on_the_guards():
    theorem = leibniz((-1) ** k / (k - c))
    assert theorem.oracles == {"cited sums"}
    assert ForAll(relation(1 / (k - c), ">=", 0), (k, 1, n)) in theorem.hypotheses
    assert ForAll(relation(k - c, "!=", 0), (k, 1, n)) in theorem.hypotheses
    assert ("c", Trait.REAL) in theorem.declared


def test_the_parameters_are_defined_and_the_limits_of_expectations_are_not_random():
    assert relation(c, "!=", 0) in leibniz((-1) ** k / k, 1 / c).hypotheses
    assert ("n", Trait.STEADY) in leibniz((-1) ** k * Expect(c**k)).declared


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: leibniz((-1) ** k / k, head=sp.Product),
        lambda: leibniz((-1) ** k * sum_over(c**k, (c, 1, oo))),
        lambda: leibniz((-1) ** k * BigO(1 / k)),
        lambda: leibniz((-1) ** k / k, k),
        lambda: leibniz((-1) ** k / k, trusted="z3"),
        lambda: leibniz((-1) ** k / k, hi=k),
        lambda: leibniz((-1) ** k / k, hi=oo),
    ],
)
def test_misuse(misuse):
    with pytest.raises((Rejected, ValueError)):
        misuse()

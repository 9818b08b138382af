"""Sums against integrals, and infinite sums: against brute force, and misused."""

from itertools import product

import pytest
import sympy as sp

from boundcalc.kernel.rules.connectives import assume, deduce, oracle
from boundcalc.kernel.rules.explicit_sums import (
    Quadrature,
    by_integral,
    by_partial_sums,
    converges,
)
from boundcalc.kernel.rules.reading import whole
from boundcalc.kernel.sequents import Rejected
from boundcalc.kernel.statements import Converges
from boundcalc.terms.build import relation, substitute, sum_over
from boundcalc.terms.claims import Names
from boundcalc.terms.nodes import BigO, Expect

x, k, m, n, c = sp.symbols("x k m n c")
INTEGERS = frozenset("mn")
HARMONIC = sum_over(1 / k, (k, m, n))
FIRST, BACKWARDS, FORWARDS = (sp.S.One, 1, True), (sp.S.One, 1, False), (sp.S.Zero, 1, False)
METHODS = [*product((sp.S.Zero, sp.S.One), (1, 2, 4, 6, 8), (False, True)), (sp.S.Half, 2, False)]


def granted(*statements, given=()):
    """A premise, which the test itself answers for."""
    return oracle("z3", tuple(given), sp.And(*statements, evaluate=False))


def compared(total, primitive, method, side, without=None, given=(), variable=x):
    found = Quadrature((total, primitive, variable, method, side), Names(integers=INTEGERS))
    shown = [need for need in (*found.inside, found.trend) if need != without]
    premise = granted(*shown, given=(*found.between, *given))
    return by_integral((total, primitive, variable, method, side), INTEGERS, (premise,))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("term", "primitive"),
    [(1 / k, sp.log(x)), (sp.sqrt(k), 2 * x ** sp.Rational(3, 2) / 3), (sp.exp(k), sp.exp(x))],
)
def test_the_side_that_the_derivative_allows_is_true(method, term, primitive):
    total, checked = sum_over(term, (k, m, n)), 0
    for side in (1, -1, 0):
        trend = Quadrature((total, primitive, x, method, side), Names(integers=INTEGERS)).trend
        if trend.func(trend.lhs.subs(x, 3), 0):
            theorem = compared(total, primitive, method, side)
            for lo, hi in ((2, 2), (2, 3), (3, 11)):
                exact = sum(term.subs(k, j) for j in range(lo, hi + 1))
                bound = theorem.statement.rhs.subs({m: lo, n: hi})
                assert theorem.statement.func(0, (bound - exact).evalf(40))
                checked += 1
    assert checked in (3, 6)


@pytest.mark.parametrize("method", [("1/2", 1, False), ("1/2", 2, True), (1, 3, False)])
def test_no_other_remainder_has_a_sign(method):
    with pytest.raises(Rejected):
        compared(HARMONIC, sp.log(x), (sp.S(method[0]), *method[1:]), 1)


def test_it_needs_the_ends_in_order_and_the_primitive_defined_there():
    needs = compared(HARMONIC, sp.log(x), BACKWARDS, 1).hypotheses
    assert {relation(m - 1, "<=", n), relation(m - 1, ">", 0)} <= needs


def test_it_needs_the_sum_defined():
    total = sum_over(1 / sp.sqrt(k), (k, 0, n))
    needs = compared(total, 2 * sp.sqrt(x), FORWARDS, -1).hypotheses
    assert any(need.has(k) for need in needs)


def test_a_power_whose_exponent_varies_needs_its_base_positive_at_the_ends():
    needs = compared(sum_over(k**k, (k, m, n)), c * x, FIRST, 1).hypotheses
    assert relation(m, ">", 0) in needs


@pytest.mark.parametrize(
    ("total", "primitive", "missing"),
    [
        (HARMONIC, sp.log(x), relation(-1 / x**2, "<=", 0)),
        (HARMONIC, 2 * sp.log(x), relation(2 / x, "=", 1 / x)),
        (sum_over(k**-2, (k, m, n)), -1 / x, relation(x, "!=", 0)),
        (sum_over(k / sp.sqrt(k**2), (k, m, n)), sp.sqrt(x**2), relation(x**2, ">", 0)),
    ],
)
def test_each_condition_inside_is_needed(total, primitive, missing):
    compared(total, primitive, FIRST, 1)
    with pytest.raises(Rejected):
        compared(total, primitive, FIRST, 1, without=missing)


@pytest.mark.parametrize(
    ("total", "primitive"),
    [
        (sp.Product(1 / k, (k, m, n)), sp.log(x)),
        (sum_over(sp.exp(-k), (k, m, sp.oo)), -sp.exp(-x)),
        (HARMONIC, sp.log(x) + sp.floor(x)),
        (HARMONIC, sp.log(x) + sp.Piecewise((1, x > 2), (0, True))),
        (HARMONIC, BigO(1) * (x - m) * (x - n)),
    ],
)
def test_only_finite_sums_and_elementary_primitives(total, primitive):
    with pytest.raises(Rejected):
        compared(total, primitive, FIRST, 1)


def test_the_variable_is_any_real():
    with pytest.raises(Rejected):
        compared(HARMONIC, sp.log(x), FIRST, 1, given=[relation(x, ">", 5)])
    with pytest.raises(Rejected):
        compared(sum_over(c / k, (k, m, n)), c * sp.log(c), FIRST, 1, variable=c)
    found = Quadrature((HARMONIC, sp.log(x), x, FIRST, 1), Names(integers=INTEGERS))
    at_integers = (granted(*found.inside, found.trend), whole(x, frozenset("x")))
    with pytest.raises(Rejected):
        by_integral((HARMONIC, sp.log(x), x, FIRST, 1), INTEGERS, at_integers)


def series(term, lo=1, hi=sp.oo, head=sum_over):
    return head(term, (k, lo, hi))


def bounded(goal, index=n, sign=True, bound=True):
    (body, (_, lo, _)), limit = goal.lhs.args, goal.rhs
    facts = [relation(substitute(body, {k: index}), ">=", 0)] * sign
    facts += [relation(sum_over(body, (k, lo, index)), "<=", limit)] * bound
    return by_partial_sums(granted(*facts), goal, index, INTEGERS)


def test_a_series_is_at_most_a_bound_on_its_partial_sums():
    goal = relation(series(k**-2), "<=", 2)
    assert bounded(goal).statement == goal
    for lacking in ("sign", "bound"):
        with pytest.raises(Rejected):
            bounded(goal, **{lacking: False})


@pytest.mark.parametrize(
    "goal",
    [
        relation(series(1 / k), "<=", n),
        relation(series(2**-k), "<", 1),
        relation(series(k**-2), ">=", 2),
        relation(series(1 + 2**-k, head=sp.Product), "<=", 2),
        relation(series(1 / k), "<=", BigO(1)),
        relation(series(k**-2, sp.oo), "<=", -1),
        relation(series(k**-2, 1, -sp.oo), "<=", 2),
    ],
)
def test_nothing_else_follows_from_partial_sums(goal):
    with pytest.raises(Rejected):
        bounded(goal)


def test_the_sums_of_a_relation_converge():
    total = series(c**k)
    fact = assume(relation(total, "<=", 2))
    theorem = converges(2 * total, (fact,))
    assert theorem.statement == Converges(2 * total)
    assert theorem.hypotheses == fact.hypotheses
    hidden = sp.Piecewise((total, c < 1), (0, True))
    option = deduce(sp.Or(fact.statement, c > 0), (fact,))
    for formula, premise in [
        (series(1 / k), fact),
        (sum_over(total, (c, 0, 5)), fact),
        (Expect(total), fact),
        (total, assume(relation(hidden, "<=", 2))),
        (total, option),
    ]:
        with pytest.raises(Rejected):
            converges(formula, (premise,))

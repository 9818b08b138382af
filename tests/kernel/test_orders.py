"""Each rule about orders leaves exactly these hypotheses, and refuses these misuses."""

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.kernel.elementary import PLAIN
from boundcalc.kernel.magnitudes import (
    Alike,
    Below,
    Largest,
    Logarithm,
    LogOf,
    alone,
    below,
    largest,
    multiplied,
)
from boundcalc.kernel.rules import orders as rules
from boundcalc.kernel.rules.connectives import assume, oracle
from boundcalc.kernel.rules.reading import read
from boundcalc.kernel.sequents import Premises, Rejected, Trait
from boundcalc.kernel.statements import FALSE
from boundcalc.terms.nodes import BigO, Lesssim

NONE = frozenset()
a, x, y, z = sp.symbols("a x y z")
X, Y, Z = map(alone, (x, y, z))
LOG_X, LOG_Y = alone(Logarithm(X)), alone(Logarithm(Y))


def power(*pairs):
    return multiplied(*((each, PLAIN.read(sp.S(exponent), {})) for each, exponent in pairs))


def given(statement, *hypotheses):
    return oracle("z3", hypotheses, statement)


def alike(term, *order, sign=0):
    return given(Alike(sp.S(term), order, sign))


def law(argument=X, size=LOG_X):
    return given(LogOf(argument, size))


def reading(exponent):
    return read(exponent, NONE, (), Premises())


def formulas(*texts):
    return set(map(parse, texts))


def constants(theorem):
    return {name for name, trait in theorem.declared if trait is Trait.CONSTANT}


def test_a_constant_is_bounded():
    theorem = rules.constant(1 / a, 0, NONE)
    assert theorem.statement == below(alone(1 / a), ())
    assert (theorem.hypotheses, constants(theorem)) == (formulas("a != 0"), {"a"})
    assert rules.constant(a, -1, NONE).hypotheses == formulas("a < 0")


def test_the_terms_of_a_sum_must_not_cancel():
    theorem = rules.order_of_sum(x + y, 1, (alike(x, X, sign=1), alike(y, Y, sign=-1)))
    assert theorem.statement == Alike(x + y, (X, Y), 1)
    assert theorem.hypotheses == formulas("y >= 0")


def test_a_term_must_be_what_its_parts_make():
    theorem = rules.order_of_sum(1 / z, 1, (alike(x, X, sign=1),))
    assert theorem.hypotheses == formulas("1/z = x")


def test_a_maximum_ignores_only_what_is_negative():
    theorem = rules.order_of_sum(parse("max(x, y)"), 1, (alike(x, X, sign=1),))
    assert theorem.hypotheses == formulas("max(x, y) = x")


def test_what_cancels_in_a_product_must_not_be_zero():
    theorem = rules.order_of_product(y * z, (alike(y, X), alike(z, power((X, -1)))))
    assert (theorem.statement.order, theorem.hypotheses) == (((),), formulas("x != 0"))
    assert not rules.order_of_product(y * z, (alike(y, X), alike(z, X))).hypotheses


def test_powers(k):
    theorem = rules.order_of_power(z**a, NONE, alike(z, X, Y), reading(a))
    assert theorem.statement.order == (power((X, a)), power((Y, a)))
    assert k.sign("a >= 0") in theorem.hypotheses
    assert constants(theorem) == {"a"}
    assert (
        parse("z >= 0")
        in rules.order_of_power(sp.sqrt(z), NONE, alike(z, X), reading(sp.S.Half)).hypotheses
    )
    assert k.sign("a > 0") in rules.order_of_power(z**a, NONE, alike(z), reading(a)).hypotheses
    theorem = rules.order_of_power(y, NONE, alike(z, X), reading(1 / a))
    assert parse("a != 0") in theorem.hypotheses
    assert k.sign("a != 0") in rules.order_of_product(y, (alike(y, power((X, 1 / a))),)).hypotheses


def test_the_least_of_some_terms():
    theorem = rules.order_of_least(parse("min(x, y)"), (alike(x, X), alike(y, Y)))
    assert theorem.statement.order == (power((X, -1)), power((Y, -1)))
    assert theorem.hypotheses == formulas("x >= 0", "y >= 0", "x != 0", "y != 0")


def test_a_logarithm_may_vanish():
    far = rules.order_of_log(alike(x, X), law(), given(below((), alone(x - 1))), NONE)
    assert (far.statement.order, far.hypotheses) == ((LOG_X,), formulas("x > 0"))
    near = rules.order_of_log(alike(x, X), law(), alike(x - 1, Y), NONE)
    assert near.statement.order == (power((LOG_X, 1), (Y, 1), (alone(largest((Y, ()))), -1)),)


def test_the_laws_of_logarithms(k):
    theorem = rules.log_of_power(LogOf(X, LOG_X), k.poly("a"))
    assert theorem.statement == LogOf(power((X, a)), LOG_X)
    assert theorem.hypotheses == {k.sign("a != 0"), parse("x != 0")}
    assert rules.log_of_power(LogOf(X, Y), k.poly("-1")).hypotheses == {LogOf(X, Y)}
    assert rules.log_of_exp(alike(sp.exp(y), X), alike(y, Y)).statement == LogOf(X, Y)
    assert rules.bounded_log(law(), 0).hypotheses == {below(X, ()), below((), X)}
    for position, statement in ((1, below(X, ())), (2, below((), X))):
        theorem = rules.bounded_log(law(), position)
        assert (theorem.statement, theorem.hypotheses) == (statement, {below(LOG_X, ())})
    theorem = rules.below_powers(law(), k.poly("a"), (law(Y, LOG_Y),))
    assert theorem.statement == Below((LOG_X, Y), (power((X, a)),), True)
    assert theorem.hypotheses == {below(X, (), False), k.sign("a > 0"), below(LOG_X, LOG_Y, False)}


def outweighed(inequality, *weights):
    parts = (alike(x, X), alike(y, Y))
    return rules.outweigh(parse(inequality), tuple(map(sp.S, weights)), 1, parts)


def test_an_inequality_bounds_the_size_only_of_what_is_positive():
    theorem = outweighed("x <= 2*y", -1, 2)
    assert (theorem.statement, theorem.hypotheses) == (below(X, Y), formulas("x <= 2*y", "x >= 0"))
    assert outweighed("2*y = x", -1, 2).hypotheses == formulas("2*y = x")


def test_transitivity():
    links = (given(Below((X,), (Y, Z), True)), given(below(Y, Z)))
    assert rules.compare(below(X, Z), NONE, links).statement == below(X, Z)
    theorem = rules.compare(Alike(1 / x, (alone(1 / x),), 1), NONE, ())
    assert theorem.hypotheses == formulas("x != 0", "1/x >= 0")


def test_weighing(k):
    rows = ((below(X, Y), k.poly("a")), (below(X, Y, False), k.poly("b")))
    theorem = rules.weigh(rows, ())
    signs = k.signs("a >= 0", "b > 0", "a = b")
    assert theorem.hypotheses == {below(X, Y), below(X, Y, False), *signs}
    assert (theorem.statement, constants(theorem)) == (FALSE, {"a", "b"})


def test_zero_does_not_cancel(k):
    """Where z = 0, x·z ≲ y·z says nothing of x and y."""
    weak = below(power((X, 1), (Z, 1)), power((Y, 1), (Z, 1)))
    rows = ((weak, k.poly("1")), (below(X, Y, False), k.poly("1")))
    for nonzero in ((), (z,)):
        assert parse("z != 0") in rules.weigh(rows, nonzero).hypotheses


def test_a_term_that_is_far_above_part_of_a_sum_is_below_the_rest():
    links = (given(Below((X,), (Y, Z), True)), given(below(X, Y, False)))
    assert rules.compare(below(X, Z), NONE, links).statement == below(X, Z)
    with pytest.raises(Rejected):
        rules.compare(below(X, Z), NONE, (links[0], given(below(LOG_X, Y, False))))


def test_cases():
    assert rules.nonzero_sum(Largest((X, Y)), 1).hypotheses == formulas("y != 0")
    whole, above = Below((X,), (Y, Z), True), (below(X, Y, False), below(X, Z, False))
    absurdity = given(FALSE, *above, *formulas("x != 0", "y != 0"))
    theorem = rules.split_order(X, (Y, Z), assume(whole), absurdity)
    assert (theorem.statement, theorem.hypotheses) == (whole, formulas("y != 0"))
    assert rules.split_order(X, (Y, Z), assume(below(X, Y)), absurdity).hypotheses > {below(X, Y)}


def test_domination():
    theorem = rules.dominate(Lesssim(z, y), alike(x, X), alike(y, Y))
    assert theorem.hypotheses == {below(X, Y), *formulas("z <= x", "y >= 0")}


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: rules.order_of_product(BigO(x), (alike(x, X),)),
        lambda: rules.constant(BigO(a), 1, NONE),
        lambda: rules.order_of_sum(x + y, 0, (alike(x, X), alike(y, Y))),
        lambda: rules.order_of_least(parse("min(x, y, z)"), (alike(x, X), alike(y, Y))),
        lambda: rules.order_of_least(parse("min(x, y)"), (alike(x, X, Z), alike(y, Y))),
        lambda: rules.order_of_log(alike(x, Y), law(), alike(x - 1, Y), NONE),
        lambda: rules.order_of_log(alike(x, X), law(X, Y), alike(x - 1, Y), NONE),
        lambda: rules.order_of_log(alike(x, X), law(), alike(x, X), NONE),
        lambda: rules.log_of_exp(alike(x, X), alike(y, Y)),
        lambda: outweighed("y <= x", -1, 1),
        lambda: outweighed("y >= 0", 0, 1),
        lambda: rules.compare(below(X, Y, False), NONE, ()),
        lambda: rules.compare(below(X, Y), NONE, (given(Below((X,), (Y, Z), True)),)),
        lambda: rules.compare(below(X, Y), NONE, (given(below(X, Y, False)),)),
        lambda: rules.compare(below((), power((LOG_X, -1))), NONE, ()),
        lambda: rules.weigh(((below(X, X), PLAIN.read(sp.S.One, {})),), ()),
        lambda: rules.split_order(X, (Y,), assume(below(X, Y)), assume(below(X, Y, False))),
        lambda: rules.dominate(Lesssim(x, z), alike(x, X), alike(y, Y)),
        lambda: rules.dominate(Lesssim(BigO(z), y), alike(x, X), alike(y, Y)),
    ],
)
def test_misuses(misuse):
    with pytest.raises(Rejected):
        misuse()

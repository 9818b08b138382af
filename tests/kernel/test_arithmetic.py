from dataclasses import replace
from fractions import Fraction

import pytest

from boundcalc import parse
from boundcalc.algebra.reasons import times
from boundcalc.kernel.elementary import PLAIN
from boundcalc.kernel.polynomials import ZERO, Unrepresentable, applied
from boundcalc.kernel.rules import arithmetic as rules
from boundcalc.kernel.rules.connectives import oracle
from boundcalc.kernel.rules.reading import equate, read
from boundcalc.kernel.sequents import Premises, Rejected
from boundcalc.kernel.sign_sets import ANY_SIGN
from boundcalc.kernel.statements import FALSE, Whole, has_sign
from boundcalc.terms.functions import BY_NAME

HALF, NO_PREMISES = Fraction(1, 2), Premises()
LOG, SIN, TAN, LOGGAMMA = (BY_NAME[name] for name in ("log", "sin", "tan", "loggamma"))


def test_a_sum_of_products(k):
    products = (times(1, (k.poly("x - y"), 2)), times(2, k.poly("x"), k.poly("y")))
    theorem = rules.combine(k.poly("x^2 + y^2"), products, k.premises("x > 0", "y > 0"))
    assert (theorem.statement, theorem.hypotheses) == (
        k.sign("x^2 + y^2 > 0"),
        k.signs("x > 0", "y > 0"),
    )
    unsigned = rules.combine(k.poly("x^2 + y^2"), products, k.premises("x > 0"))
    assert unsigned.statement == has_sign(k.poly("x^2 + y^2"), ANY_SIGN)
    with pytest.raises(Rejected):
        rules.combine(k.poly("x^2 + y^2 - 1"), products, k.premises("x > 0", "y > 0"))


@pytest.mark.parametrize(
    ("target", "factors", "need"),
    [
        ("x", [("x", HALF), ("x", HALF)], "x >= 0"),
        ("1", [("x", 1), ("x", -1)], "x != 0"),
        ("x", [("sqrt(x)", 2)], "x >= 0"),
        ("x/(x + 1) + 1/(x + 1)", [("1", 1)], "x + 1 != 0"),
    ],
)
def test_what_cancels_must_be_defined(k, target, factors, need):
    product = times(1, *((k.poly(base), e) for base, e in factors))
    assert rules.combine(k.poly(target), (product,), NO_PREMISES).hypotheses == k.signs(need)


def test_no_exponent_is_zero(k):
    x, one = k.poly("x"), times(1)[0]
    with pytest.raises(Rejected):
        rules.combine(k.poly("1"), ((one, ((x, 0),)),), k.premises("x = 0"))
    with pytest.raises(Rejected):
        rules.apply_function(0, x, k.poly("1"), k.supposed("x > 1"), NO_PREMISES)


def test_intervals(k):
    theorem = rules.enclose(k.poly("1 - 3*x + sqrt(y)"), k.premises("x < 1/3"))
    assert theorem.statement == k.sign("1 - 3*x + sqrt(y) > 0")
    assert theorem.hypotheses == k.signs("x < 1/3", "y >= 0")
    assert rules.enclose(k.poly("1 - 3*x"), k.premises("x <= 1/3")).statement == k.sign("x <= 1/3")
    assert rules.enclose(k.poly("x"), k.premises("x > 2", "x < 1")).statement == FALSE


def test_constants(k):
    assert rules.evaluate(k.poly("pi - 3"), 64).statement == k.sign("pi > 3")
    for text, bits in (("3 - pi", 64), ("pi - 3", 10**5), ("x", 64)):
        with pytest.raises(Rejected):
            rules.evaluate(k.poly(text), bits)


def test_integers(k):
    theorem = rules.at_least_one(k.poly("2*n - m"))
    assert theorem.statement == k.sign("2*n - m >= 1")
    assert theorem.hypotheses == {k.sign("2*n > m"), Whole(k.atom("n")), Whole(k.atom("m"))}
    for text in ("n/2", "1/n", "sqrt(n)"):
        with pytest.raises(Rejected):
            rules.at_least_one(k.poly(text))


def test_rewrite(k):
    theorem = rules.rewrite(k.poly("x + 1/z"), ((k.atom("x"), k.poly("y")),), NO_PREMISES)
    assert (theorem.statement, theorem.hypotheses) == (k.sign("x = y"), k.signs("x = y", "z != 0"))


def test_let(k):
    u, value = k.atom("u"), k.poly("1/x")
    theorem = oracle("z3", (k.sign("u >= 1/x"), k.sign("y > 0")), k.sign("z > 0"))
    assert rules.let(u, value, theorem).hypotheses == k.signs("x != 0", "y > 0")


@pytest.mark.parametrize(
    ("x", "value", "hypothesis", "statement"),
    [
        ("u", "u + 1", "1 = 0", "z > 0"),
        ("u", "1", "u = 1", "u > 0"),
        ("u", "1", "u > 5", "z > 0"),
        ("exp(u)", "-1", "exp(u) = -1", "z > 0"),
    ],
)
def test_only_a_new_variable_is_given_a_value(k, x, value, hypothesis, statement):
    theorem = oracle("z3", (k.sign(hypothesis),), k.sign(statement))
    with pytest.raises(Rejected):
        rules.let(k.atom(x), k.poly(value), theorem)


def test_a_variable_for_a_term_that_was_looked_into_has_no_other_value(k):
    theorem = equate(read(parse("x + 1"), frozenset(), (), NO_PREMISES))
    with pytest.raises(Rejected):
        rules.let(k.atom("u"), ZERO, theorem)


def test_monotone_functions(k):
    a, b, gap = k.poly("x"), k.poly("y"), k.supposed("x > y")
    theorem = rules.apply_function(LOG, a, b, gap, NO_PREMISES)
    assert theorem.statement == k.sign("log(x) > log(y)")
    assert theorem.hypotheses == k.signs("x > y", "x > 0", "y > 0")
    falling = rules.apply_function(BY_NAME["trigamma"], b, a, gap, NO_PREMISES)
    assert falling.statement == k.sign("trigamma(y) > trigamma(x)")
    unrelated = rules.apply_function(LOG, a, b, k.supposed("x > 0"), NO_PREMISES)
    assert unrelated.statement.signs == ANY_SIGN
    with pytest.raises(Rejected):
        rules.apply_function(SIN, a, b, gap, NO_PREMISES)


@pytest.mark.parametrize(
    ("exponent", "statement", "needs"),
    [(2, "x^2 > y^2", ["x >= 0", "y >= 0"]), (-1, "1/x < 1/y", ["x > 0", "y > 0"])],
)
def test_powers(k, exponent, statement, needs):
    theorem = rules.apply_function(
        exponent, k.poly("x"), k.poly("y"), k.supposed("x > y"), NO_PREMISES
    )
    assert (theorem.statement, theorem.hypotheses) == (k.sign(statement), k.signs("x > y", *needs))


def test_both_sides_must_be_defined(k):
    a, b = k.poly("x + 1/z"), k.poly("1/z")
    theorem = rules.apply_function(2, a, b, k.supposed("x > 0"), k.premises())
    assert k.sign("z != 0") in theorem.hypotheses


def test_the_table(k):
    x, y = k.poly("x"), k.poly("1/y")
    tangent = rules.cite(LOG, 0, (x,), NO_PREMISES)
    assert (tangent.statement, tangent.hypotheses) == (k.sign("log(x) <= x - 1"), k.signs("x > 0"))
    addition = rules.cite(SIN, len(SIN.lemmas), (x, y), NO_PREMISES)
    assert addition.statement == k.sign("sin(x + 1/y) = sin(x)*cos(1/y) + cos(x)*sin(1/y)")
    assert addition.hypotheses == k.signs("y != 0")
    reflection = rules.cite(LOGGAMMA, len(LOGGAMMA.lemmas), (x,), NO_PREMISES)
    assert reflection.hypotheses == k.signs("x > 0", "x < 1")
    with pytest.raises(Rejected):
        rules.cite(replace(TAN, lemmas=SIN.lemmas), 0, (x,), NO_PREMISES)


def test_polynomials_that_are_defined_nowhere_or_are_too_large(k):
    vanishing, wide = k.poly("x/(x + 1) + 1/(x + 1) - 1"), k.poly("(a + b + c + d + 1)^6")
    for compute in (
        lambda: PLAIN.power(vanishing, -1),
        lambda: PLAIN.log(vanishing),
        lambda: wide * wide,
        lambda: k.poly("x^y"),
        lambda: k.poly("x + 1") ** -1,
        lambda: k.poly("2*x") ** 10**6,
        lambda: applied("tan", k.poly("x")),
    ):
        with pytest.raises(Unrepresentable):
            compute()

"""SymPy rewrites what it builds. No rule may then lose a domain, a name or a sign."""

import pytest
import sympy as sp

from boundcalc import check, parse
from boundcalc.kernel.polynomials import ZERO
from boundcalc.kernel.rules.connectives import assume, deduce, defined_by, either, surely
from boundcalc.kernel.rules.quantifiers import generalise, instantiate
from boundcalc.kernel.rules.reading import unfold, whole
from boundcalc.kernel.rules.taylor import taylor
from boundcalc.kernel.sequents import Rejected
from boundcalc.kernel.statements import Surely
from boundcalc.syntax.printing.to_text import guarded_text
from boundcalc.terms.build import as_written, build, relation, substitute, sum_over
from boundcalc.terms.nodes import BigO, ForAll, Held, function

NONE = frozenset()
j, k, n, x, y = sp.symbols("j k n x y")
ENDLESS = sum_over(1, (k, 1, sp.oo))


def test_one_option_does_not_keep_the_denominator_of_another():
    options, nonzero = parse("y/x >= 1 or 1/x > 5"), parse("x != 0")
    branches = tuple(defined_by(assume(option), NONE, nonzero) for option in options.args)
    theorem = instantiate(either(assume(options), branches), ((y, x),), NONE)
    assert nonzero in theorem.hypotheses


def test_an_infinite_sum_may_not_cancel():
    theorem = assume(relation(y * ENDLESS, "=", 0))
    with pytest.raises(Rejected):
        instantiate(theorem, ((y, sp.S.Zero),), NONE)


@pytest.mark.parametrize(
    "one",
    [as_written(sp.Mul, (k, 1 / k)), as_written(sp.Add, (sp.S.One, BigO(k), -BigO(k)))],
)
def test_renaming_an_index_cancels_nothing(one):
    goal = ForAll(relation(one, "=", 1), (k, 0, 0))
    with pytest.raises(Rejected):
        generalise(deduce(relation(1, "=", 1), ()), goal, j, NONE)


def test_an_end_that_divides_by_zero_is_not_infinite():
    true, end = relation(1, "=", 1), as_written(sp.Pow, (sp.S.Zero, sp.S.NegativeOne))
    theorem = generalise(deduce(true, ()), ForAll(true, (k, end, 5)), j, NONE)
    assert relation(0, "!=", 0) in theorem.hypotheses


@pytest.mark.parametrize(
    "formula",
    [
        sp.Implies(sp.log(x) > 0, sp.log(x) > 0, evaluate=False),
        build(sp.Or, sp.log(x) > 0, sp.log(x) <= 0),
        build(sp.Not, build(sp.And, sp.log(x) > 0, sp.log(x) <= 0)),
    ],
)
def test_the_excluded_middle_needs_a_value(formula):
    with pytest.raises(Rejected):
        deduce(formula, ())


def test_a_held_name_is_replaced_too():
    theorem = instantiate(unfold(Held(x), 0, NONE), ((x, y),), NONE)
    assert theorem.statement == relation(Held(y), "=", y)


@pytest.mark.parametrize("below", [sp.Rational(-4, 3), sp.Rational(7, 3)])
def test_a_binomial_brings_in_no_gamma_of_a_negative_number(below):
    assert not substitute(sp.binomial(n, k), {n: 1, k: below}).has(sp.gamma)


def test_an_index_hides_no_function_of_its_name():
    value = function("k")(0)
    with pytest.raises(Rejected):
        whole(sum_over(value, (k, 1, 1)), NONE)
    positive = ForAll(relation(value, ">", 0), (k, 1, 1))
    assert surely(assume(positive), frozenset("k")).hypotheses == {Surely(positive)}


@pytest.mark.parametrize("text", ["1 + x^10*log(x)", "1 + x^10*sqrt(x - 1)"])
def test_a_zero_series_hides_no_undefined_factor(text, request):
    short = request.getfixturevalue("k")
    with pytest.raises(Rejected):
        taylor(short.poly(text), short.atom("x"), ZERO, ZERO, (), True)


@pytest.mark.parametrize(
    "constant",
    ["log(1 + exp(-200)) - exp(-201)", "log(1 + 2^-300) - 2^-301", "Sum(k, (k, 5, 1)) + 1"],
)
@pytest.mark.parametrize("size", ["sqrt(({})^2)", "2*exp(log(({})^2)/2)", "sqrt(1/({}))"])
def test_the_sign_of_a_constant_is_not_guessed(size, constant):
    # Each constant is positive, and SymPy may take it to be negative.
    assert check(f"{size.format(constant)} < 0").status == "refuted"


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        (y ** sp.exp(-1), "y^(1/e)"),
        (as_written(sp.Pow, (Held(Held(x + y)), sp.Integer(2))), "(x + y)^2"),
        (y / Held(1 / x), "y/(1/x)"),
        (
            ForAll(x > 0, (sp.Symbol("k in 1..9 for j"), 1, 0)),
            'x > 0 for "k in 1..9 for j" in 1..0',
        ),
    ],
)
def test_a_claim_prints_as_what_it_is(term, shown):
    assert guarded_text(term) == shown

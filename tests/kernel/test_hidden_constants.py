"""What `<~` and O(·) mean to the kernel, and what a hostile certificate might make of them."""

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.kernel.magnitudes import Logarithm, LogOf, alone, below, multiplied
from boundcalc.kernel.rules.connectives import conclude, cut, oracle
from boundcalc.kernel.rules.hidden_constants import (
    hide_constant,
    name_constant,
    replace_equal,
    small_enough,
)
from boundcalc.kernel.rules.orders import constant
from boundcalc.kernel.rules.quantifiers import instantiate, specialise
from boundcalc.kernel.rules.reading import whole
from boundcalc.kernel.sequents import Premises, Rejected, Trait
from boundcalc.kernel.statements import FALSE, Surely, has_sign
from boundcalc.rates.orders.monomials import as_exponent
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.nodes import BigO, Expect, ForAll, Lesssim

NONE = frozenset()
c, t, x, y, z = sp.symbols("c t x y z")


def read(formula):
    return parse(formula) if isinstance(formula, str) else formula


def given(statement, *hypotheses):
    return oracle("z3", tuple(map(read, hypotheses)), read(statement))


def formulas(*texts):
    return set(map(parse, texts))


def test_a_hypothesis_has_a_constant():
    theorem = given("z > 0", "x <= c*y", "-x <= c*y", "c > 0")
    assert name_constant(theorem, parse("x = O(y)"), c, (y,)).hypotheses == formulas(
        "x = O(y)", "y >= 0"
    )


def test_one_constant_serves_all_outcomes_only_if_the_hypothesis_is_sure():
    theorem = name_constant(given("z > 0", Surely(parse("x <= c*y"))), parse("x <~ y"), c, ())
    assert theorem.hypotheses == {Surely(parse("x <~ y"))}


def test_a_goal_holds_for_any_constant():
    theorem = hide_constant(parse("O(x) <= O(y) + 1/z"), c, (x, y), NONE, given("c*x - 1/z <~ y"))
    assert theorem.hypotheses == formulas("x >= 0", "y >= 0", "z != 0")
    assert theorem.declared == {(name, Trait.REAL) for name in "xyz"}


def test_a_small_constant(k):
    theorem = small_enough(given(FALSE, k.sign("x - c*y/z > 0")), c, (), k.premises("x > 0"))
    assert theorem.hypotheses == k.signs("x > 0", "z != 0")
    assert {name for name, trait in theorem.declared if trait is Trait.CONSTANT} == set("xyz")
    logs = [alone(Logarithm(alone(each))) for each in (y, x)]
    laws = tuple(given(LogOf(alone(each), log)) for each, log in zip((y, x), logs, strict=True))
    between = below(multiplied((alone(y), k.poly("c"))), alone(x))
    theorem = small_enough(given(FALSE, between), c, laws, Premises())
    assert theorem.hypotheses == {below(*logs), below(alone(x), (), False)}


def test_equal_terms():
    theorem = replace_equal(given("y <~ 1/y", "y != 0"), parse("x <~ 1/x"), ((x, y),), NONE)
    assert (theorem.statement, theorem.hypotheses) == (
        parse("x <~ 1/x"),
        formulas("x = y", "x != 0"),
    )
    formula = parse("cases((x, z > 0), (y, otherwise)) <~ 1")
    theorem = replace_equal(given(formula, "x > 1"), formula, ((parse("z > 0"), sp.false),), NONE)
    assert (theorem.statement, theorem.hypotheses) == (parse("y <~ 1"), formulas("z <= 0", "x > 1"))


def test_terms_that_are_equal_at_one_outcome_have_different_means():
    formula = Lesssim(Expect(x), z)
    theorem = replace_equal(given(formula), formula, ((x, y),), NONE)
    assert {("x", Trait.STEADY), ("y", Trait.STEADY)} <= theorem.declared


def small(hypothesis):
    sign, lead = (has_sign(as_exponent(each), 4) for each in (hypothesis, sp.Abs(c) ** 2))
    return small_enough(given(FALSE, sign), c, (), Premises((given(lead),)))


EITHER = sp.Or(Lesssim(x, y), Lesssim(y, x))
IF_BOUNDED = sp.Implies(Lesssim(x, y), parse("z > 0"), evaluate=False)
ONE_INDEX = ForAll(sp.Eq(x, BigO(t) - BigO(1), evaluate=False), (t, 1, 2))
NESTED = sp.Implies(IF_BOUNDED, parse("z > 0"), evaluate=False)
RANDOM = Names(constants=frozenset("c"), random=frozenset("c"))


@pytest.mark.parametrize(
    "misuse",
    [
        # The constant is not new, or is more than a positive number.
        lambda: name_constant(given("x <= c*y", "x <= c*y"), parse("x <~ y"), c, ()),
        lambda: name_constant(given(FALSE, "x <= c*y", "c <= 1"), parse("x <~ y"), c, ()),
        lambda: name_constant(given(FALSE, "c^2 <= c"), parse("c^2 <~ 1"), c, ()),
        lambda: name_constant(
            cut((whole(c, frozenset("c")),), given(FALSE)), parse("x <~ y"), c, ()
        ),
        lambda: name_constant(given(FALSE), ForAll(Lesssim(c**2, y), (c, 1, x)), c, ()),
        # An upper bound is no bound from below, nor is every relation a bound.
        lambda: name_constant(given(FALSE, "-x <= c*y"), parse("x <~ y"), c, ()),
        lambda: name_constant(given(FALSE), parse("x != y"), c, ()),
        lambda: name_constant(given(FALSE), parse("x + O(y) <= 1"), c, ()),
        lambda: name_constant(given(FALSE), parse("x <= O(y)*O(z)"), c, ()),
        lambda: name_constant(given(FALSE), parse("x <= sqrt(O(y))"), c, ()),
        lambda: name_constant(given(FALSE), Lesssim(x, BigO(y)), c, ()),
        lambda: hide_constant(parse("x = O(y)"), c, (y,), NONE, given("x <~ y")),
        lambda: hide_constant(parse("O(x) - x <= O(y)"), c, (x, y), NONE, given("0 <~ y")),
        lambda: small(sp.Abs(c) ** 2 - c),
        lambda: replace_equal(given("x = O(y) - O(z)"), parse("x = O(y) - O(z)"), ((y, z),), NONE),
        lambda: replace_equal(
            given("x > 0"), parse("x > 0"), ((parse("x > 0"), parse("y > 0")),), NONE
        ),
        lambda: replace_equal(given("x <~ y"), parse("y <~ x"), (), NONE),
        lambda: instantiate(given("x = O(y) - O(z)"), ((y, z),), NONE),
        lambda: specialise(given(ONE_INDEX), sp.S.One, Names()),
        # What holds at each point need not hold on the region, and a constant is not random.
        lambda: conclude(Claim(EITHER), (given(EITHER),)),
        lambda: conclude(Claim(NESTED), (given(NESTED),)),
        lambda: conclude(Claim(ForAll(EITHER, (t, 1, 2))), (given(ForAll(EITHER, (t, 1, 2))),)),
        lambda: conclude(Claim(parse("z > 0"), (IF_BOUNDED,)), (given("z > 0", IF_BOUNDED),)),
        lambda: conclude(
            Claim(Lesssim(c, sp.S.One), (), RANDOM),
            (constant(c, 0, NONE), given("c <~ 1")),
        ),
    ],
)
def test_misuses(misuse):
    with pytest.raises(Rejected):
        misuse()


def test_one_option_is_enough():
    assert conclude(Claim(EITHER), (given("x <~ y"),)).statement == EITHER

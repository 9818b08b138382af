"""Chains of rules that would prove a false claim about sums, expectations or orders."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.kernel.rules import hidden_constants, indices, orders, rearranging
from boundcalc.kernel.rules.connectives import assume, conclude, deduce
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.kernel.statements import Surely
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.build import as_written, build, relation, substitute
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.nodes import BigO, Expect, ForAll, Held, Lesssim

NAMES = Names().adding(integers="mnst", random=["X", "Y", "past"])
NONE = frozenset()
c, m, n, t, x, y, X = sp.symbols("c m n t x y X")
ZERO, ONE, HALF = sp.S.Zero, sp.S.One, sp.S.Half


def C(text):
    return read_claim(text, [], NAMES).goal


def unevaluated(head, *args):
    return as_written(head, tuple(map(sp.S, args)))


def evident(formula):
    return deduce(formula, ())


def fails_at(theorem, point):
    """Whether a hypothesis is plainly false there, once its sums are written out."""
    needs = (h.statement if isinstance(h, Surely) else h for h in theorem.hypotheses)
    return any(_is_false(substitute(need, point)) for need in needs)


def _is_false(condition):
    if isinstance(condition, ForAll):
        body, (index, lo, hi) = condition.args
        return any(_is_false(substitute(body, {index: k})) for k in range(lo, hi + 1))
    if isinstance(condition, sp.Or):
        return all(map(_is_false, condition.args))
    return condition.doit() is sp.false


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1/Sum(1, (s, 1, n)), (t, 1, n)) = 1",
        "Sum(t/Sum(s*t, (s, 1, n)), (t, 1, n))*Sum(s, (s, 1, n)) = Sum(1, (t, 1, n))",
        "Sum(1/Sum(1, (s, 1, m)), (t, 1, n))*Sum(1/Sum(1, (s, 1, n)), (t, 1, m)) = 1",
        "Sum(Sum(1/(Sum(1, (k, 1, m))*Sum(1, (k, 1, n))), (s, 1, m)), (t, 1, n)) = 1",
        "Sum(Sum(1/Sum(1, (s, 1, n + (k - 1)*t)), (t, 1, n)), (k, 1, 1)) = 1",
    ],
)
def test_an_empty_sum_is_not_cancelled_by_a_factor_that_left_it(text):
    theorem = rearranging.equal(*C(text).args, (), NAMES)
    assert fails_at(theorem, {m: 0, n: 0})
    assert not fails_at(theorem, {m: 2, n: 2})


def test_a_sum_may_be_empty_if_it_divides_by_partial_sums_or_by_no_zero():
    for text in ("t/Sum(s, (s, 1, t))", "t/(1 + Sum(s, (s, 1, n)))"):
        goal = C(f"Sum({text}, (t, 1, n)) = Sum({text}, (t, 1, n))")
        assert not fails_at(rearranging.equal(*goal.args, (), NAMES), {n: 0})


def test_a_held_term_varies_with_its_names():
    with pytest.raises(Rejected):
        rearranging.equal(Expect(Held(X)), Held(X), (), NAMES)


def test_a_sure_equation_is_not_caught_by_an_index():
    mean = build(sp.Sum, Expect(x * X), (t, 1, n))
    caught = build(sp.Sum, Expect(t * X), (t, 1, n))
    with pytest.raises(Rejected):
        rearranging.equal(mean, caught, (Surely(C("x = t")), C("x = y")), NAMES)


def inducted(body, hi):
    """The base is evident. So is the step, where there is no second index."""
    link = deduce(substitute(body, {t: t + 1}), (assume(relation(1, "<=", 0)),))
    base = evident(substitute(body, {t: 1}))
    return indices.induct(ForAll(body, (t, 1, hi)), True, (base, link), NAMES)


def test_induction_loses_no_denominator():
    assert C("x != 0") in inducted(C("(t - 1)/x <= 0"), ONE).hypotheses
    assert C("x != 0") in inducted(C("0 <= 0"), unevaluated(sp.Add, 1 / x, -1 / x)).hypotheses
    with pytest.raises(Rejected, match="no step"):
        inducted(relation(unevaluated(sp.Add, 1 / t, -1 / t), "<=", 0), n)


def test_two_hidden_terms_do_not_cancel():
    one = orders.constant(ONE, 1, NONE)
    with pytest.raises(Rejected):
        orders.outweigh(relation(1 + BigO(1), "<=", BigO(1)), (-ONE,), 1, (one,))


def test_a_hidden_term_is_defined():
    goal = relation(0, "<=", unevaluated(sp.Mul, 0, BigO(1 / x)))
    theorem = hidden_constants.hide_constant(goal, c, (), NONE, assume(Lesssim(ZERO, ZERO)))
    assert C("x != 0") in theorem.hypotheses


def test_the_past_is_random_whether_or_not_it_is_declared():
    names, positive = Names().adding(random="X"), C("Expect(X | past[1]) > 0")
    with pytest.raises(Rejected, match="past"):
        conclude(Claim(positive, (positive,), names), ())
    mean = Expect(1 / positive.lhs)
    assert ("past", Trait.STEADY) in rearranging.equal(mean, mean, (), names).declared


def test_no_term_is_infinite():
    """This sum is 0, and would be 0·∞ too, which absorbs whatever is added to it."""
    with pytest.raises(Rejected):
        indices.constant_terms(build(sp.Sum, sp.oo, (t, 1, 0)), NAMES)


@pytest.mark.parametrize("factor", ["0", "Sum(0, (s, 1, t))"])
def test_a_product_of_zeros_may_be_empty(factor):
    goal = f"exp(Product({factor}, (t, 1, n))) = 1"
    assert bc.check(goal, "n >= 0", integers="n").witness == {"n": 0}


@pytest.mark.parametrize(
    ("ending", "least", "status"),
    [("<= 1", 0, "proved"), ("= 1", 1, "proved"), ("= 1", 0, "refuted")],
)
def test_shares_add_up_to_one_unless_there_are_none(ending, least, status):
    goal = f"Sum(a[t]/Sum(a[s], (s, 1, n)), (t, 1, n)) {ending}"
    assert (
        bc.check(goal, [f"n >= {least}", "a[t] > 0 for t in 1..n"], integers="n").status == status
    )

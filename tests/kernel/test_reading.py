import itertools

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.kernel.definitions import cases_of
from boundcalc.kernel.polynomials import Poly, variable
from boundcalc.kernel.rules import reading as rules
from boundcalc.kernel.rules.connectives import assume, oracle
from boundcalc.kernel.sequents import Premises, Rejected, Trait
from boundcalc.kernel.sign_sets import ANY_SIGN, NONNEGATIVE, POSITIVE
from boundcalc.kernel.statements import FALSE, Converges, Equals, Whole, has_sign
from boundcalc.terms.build import rational_truth, relation, substitute
from boundcalc.terms.claims import Names
from boundcalc.terms.domains import domain_of
from boundcalc.terms.nodes import BigO

NONE, NO_PREMISES = frozenset(), Premises()
X, POSITIVE_X = sp.Symbol("x"), parse("x > 0")


def read(text, *kept):
    return rules.read(parse(text), NONE, tuple(map(parse, kept)), NO_PREMISES)


def named(text):
    return Poly.of(variable(parse(text)))


def test_a_term_is_read_where_it_is_defined(k):
    theorem = read("log(x) + max(x, y)", "max(x, y)")
    assert theorem.statement.poly == k.poly("log(x)") + named("max(x, y)")
    assert theorem.hypotheses == {POSITIVE_X}
    assert theorem.declared == {("x", Trait.REAL), ("y", Trait.REAL)}


def test_a_logarithm_is_split_only_by_signs_that_are_premises(k):
    assert read("log(x*y)").statement.poly != k.poly("log(x) + log(y)")
    theorem = rules.read(parse("log(x*y)"), NONE, (), k.premises("x < 0"))
    assert theorem.statement.poly == k.poly("log(-x) + log(-y)")
    assert k.sign("x < 0") in theorem.hypotheses


def test_an_integer_exponent_is_declared():
    theorem = rules.read(parse("x^n"), frozenset("n"), (parse("x^n"),), NO_PREMISES)
    assert ("n", Trait.INTEGER) in theorem.declared


def test_an_infinite_sum_must_converge():
    endless = "Sum(1/t, (t, 1, oo))"
    assert Converges(parse(endless)) in read(endless, endless).hypotheses


@pytest.mark.parametrize("term", [sp.oo, BigO(X), sp.Max(X, sp.zoo * X, evaluate=False)])
def test_what_is_no_real_number(term):
    with pytest.raises(Rejected):
        rules.read(term, NONE, (term,), NO_PREMISES)


def test_relations(k):
    formula = parse("log(x) >= y")
    inner = Premises((read("log(x)"),))
    unpacked = rules.unpack(assume(formula), NONE, (), inner)
    assert (unpacked.statement, unpacked.hypotheses) == (k.sign("log(x) >= y"), {formula})
    assert ("y", Trait.REAL) in unpacked.declared
    assert rules.pack(formula, NONE, (), NO_PREMISES).hypotheses == {unpacked.statement, POSITIVE_X}
    with pytest.raises(Rejected):
        rules.unpack(assume(parse("x <~ y")), NONE, (), NO_PREMISES)


def test_values(k):
    equation = parse("y = log(x)")
    moved = rules.transfer(assume(equation), read("log(x)"), NONE)
    assert (moved.statement, moved.hypotheses) == (Equals(parse("y"), k.poly("log(x)")), {equation})
    for wrong in ("y = x", "y <= log(x)"):
        with pytest.raises(Rejected):
            rules.transfer(assume(parse(wrong)), read("log(x)"), NONE)


def test_cases():
    term = parse("abs(log(x))")
    theorem = rules.unfold(term, 0, NONE)
    assert theorem.statement == relation(term, "=", sp.log(X))
    assert theorem.hypotheses == {parse("log(x) >= -log(x)"), POSITIVE_X}
    branches = tuple(oracle("z3", case.conditions, FALSE) for case in cases_of(term))
    assert rules.by_definition(term, NONE, branches).hypotheses == {POSITIVE_X}
    assert len(rules.by_definition(term, NONE, branches[::-1]).hypotheses) == 3
    with pytest.raises(Rejected):
        rules.by_definition(X, NONE, ())


@pytest.mark.parametrize(
    "text",
    [
        "max(x, y, 1)", "min(x, 2*y)", "abs(x - y)", "x^y", "(-1)^(x + 1)", "(-1)^x", "sqrt(x^2)",
        "(x^2)^(-3/2)", "binomial(x, y)", "binomial(x, 2)", "binomial(x + 2, x)",
        "cases((x, x > y), (2, x > 0), (y, otherwise))",
    ],
)  # fmt: skip
def test_the_cases_cover_a_terms_domain_and_give_its_value(text):
    term, grid = parse(text), [sp.Rational(n, 2) for n in (-4, -3, -2, -1, 0, 1, 2, 3, 4, 6)]
    checked = 0
    for values in itertools.product(grid, repeat=2):
        point = dict(zip(sp.symbols("x y"), values, strict=True))

        def hold(conditions, point=point):
            return all(rational_truth(substitute(c, point)) for c in conditions)

        if hold(domain_of(term, Names())):
            found = [case.value for case in cases_of(term) if hold(case.conditions)]
            assert found, point
            expected = term.subs(point).doit().evalf(30)
            assert all(
                abs(value.subs(point).doit().evalf(30) - expected) < 1e-20 for value in found
            )
            checked += 1
    assert checked > 20


def test_extrema(k):
    term, winner, beaten = map(parse, ["min(x, y, log(z))", "x", "y"])
    pruned = rules.prune(term, winner, beaten, NONE)
    assert pruned.statement == relation(term, "=", parse("min(x, log(z))"))
    assert pruned.hypotheses == {parse("x <= y"), parse("z > 0")}
    bound = rules.bracket(term, read("x"), True, NONE)
    assert bound.statement == has_sign(k.poly("x") - Poly.of(variable(term)), NONNEGATIVE)
    assert bound.hypotheses == {parse("z > 0")}
    for wrong in (beaten, parse("w")):
        with pytest.raises(Rejected):
            rules.prune(term, wrong, beaten, NONE)
    with pytest.raises(Rejected):
        rules.bracket(term, read("w"), False, NONE)


def test_rounding(k):
    gap = k.poly("x") - named("floor(x)")
    near, far = (rules.bracket(parse("floor(x)"), read("x"), far, NONE) for far in (False, True))
    assert (near.statement, far.statement) == (
        has_sign(gap, NONNEGATIVE),
        has_sign(-gap + 1, POSITIVE),
    )
    for wrong in ("floor(y)", "exp(x)"):
        with pytest.raises(Rejected):
            rules.bracket(parse(wrong), read("x"), False, NONE)


def test_integers_by_form():
    theorem = rules.whole(parse("2^n + floor(1/x)"), frozenset("n"))
    assert theorem.statement == Whole(variable(parse("2^n + floor(1/x)")))
    assert theorem.hypotheses == {parse("n >= 0"), parse("x != 0")}
    for wrong in ("n/2", "max(n, x)", "exp(n)"):
        with pytest.raises(Rejected):
            rules.whole(parse(wrong), frozenset("n"))


def test_estimates(k):
    term = parse("(x + 1)*(2 + sqrt(y))")
    gap = Poly.of(variable(term)) - 4
    theorem = rules.estimate(gap, term, NONE, k.premises("x > 1"))
    assert theorem.statement == has_sign(gap, POSITIVE)
    assert theorem.hypotheses == {k.sign("x > 1"), parse("y >= 0")}
    assert rules.estimate(gap, term, NONE, k.premises("x > 1", "x < 0")).statement == FALSE
    assert rules.estimate(gap - 1, term, NONE, k.premises("x > 1")).statement.signs == ANY_SIGN

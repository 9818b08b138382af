"""Strict order claims, O(·) terms built in Python, and rates that turn on a zero or a constant."""

import pickle

import mpmath
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.authoring import BigO, Lemma, Paper, sequence
from boundcalc.render.terminal import report_text

T, X, t = sp.symbols("T X t")
PAPER = Paper("toy", parameters={T: ("rounds", T >= 2)}, varying=[T])


def last_status(write):
    lemma = Lemma(PAPER, "L", "Toy", quantity=T, bound=T)
    lemma.proof(lambda p: (write(p), p.conclude(using=[])))
    return next(step.status for step in bc.verify(lemma).steps if step.id == "last")


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("x < O(x)", "x >= 0", "refuted"),
        ("O(x) > x", "x >= 0", "refuted"),
        ("1 < 1 + O(x)", "x >= 0", "refuted"),
        ("1 > 1 - O(x)", "x >= 0", "refuted"),
        ("x^2 < O(x)", "x > 0", "refuted"),
        ("x < O(x)", "x > 0", "proved"),
        ("x - 1 < O(x)", "x >= 0", "proved"),
        ("x + 5 < x + O(1)", "x >= 0", "proved"),
        ("2*y < O(x)", "y < O(x), x >= 0", "proved"),
    ],
)
def test_a_strict_bound_needs_room(claim, given, status):
    assert bc.check(claim, given).status == status


@pytest.mark.parametrize(
    ("chain", "status"),
    [
        ((BigO(T) - BigO(T), "<=", 1), "refuted"),
        (((T + BigO(1)) - (T + BigO(1)), "=", 0), "refuted"),
        (((BigO(X) - BigO(T)).subs(X, T).expand(), "<=", 1), "refuted"),
        ((BigO(1) * BigO(1), ">=", 0), "refuted"),
        ((T, "=", BigO(T) - BigO(T)), "proved"),
        ((BigO(T) + BigO(T), "=", BigO(T)), "proved"),
    ],
)
def test_terms_written_in_python_do_not_cancel(chain, status):
    assert last_status(lambda p: p.step("last", *chain)) == status


def test_a_term_written_in_python_prints_and_pickles():
    term = BigO(T)
    assert (str(term), bc.text(term), bc.latex(term)) == ("BigO(T)", "O(T)", bc.latex("O(T)"))
    assert bc.text(bc.parse(term)) == "O(T)"
    assert pickle.loads(pickle.dumps(term)) == term


@pytest.mark.parametrize(
    "term", ["O(T)", "T + O(T)", "Sum(O(t), (t, 1, T))", "cases((O(T), T > 2), (0, otherwise))"]
)
def test_parsed_terms_do_not_cancel(term):
    first, second = (bc.parse(term, integers="T") for _ in range(2))
    assert bc.text(first) == bc.text(second) == bc.text(bc.parse(bc.text(first)))
    assert bc.check(sp.Le(first - second, 0), "T >= 1", integers="T").status != "proved"


def test_the_entries_of_a_sequence_are_not_one_term():
    r = sequence("r")

    def write(p):
        gap = p.cite("gap", X, "=", r(1) - r(2), source="a book")
        p.step("last", X, "=", 0, using=[p.apply("moved", gap, {r: sp.Lambda(t, BigO(T))})])

    with pytest.raises(bc.BoundcalcError, match="Lambda cannot hold BigO"):
        last_status(write)


@pytest.mark.parametrize(("total", "scale", "shift"), [("1/t", 1, 0), ("1/(2*t + 2)", 2, 1)])
def test_a_harmonic_sum_is_inverted_with_its_constant(total, scale, shift):
    order = bc.complexity(f"1/Sum({total}, (t, 1, T))", "T", "T >= 1", integers="T")
    for accuracy in (sp.Rational(1, 4), sp.Rational(1, 40)):
        rounds = mpmath.mpf(order.subs("epsilon", accuracy).evalf(30))
        early, late = (scale / (mpmath.harmonic(c * rounds + shift) - shift) for c in (0.1, 10))
        assert late < accuracy < early


def test_a_rate_that_may_vanish_is_compared_with_zero():
    found = bc.compare("a*T", 0, ["T >= 1", "a >= 0"], constants="a")
    assert (found.relation, bc.text(found.tie)) == ("larger", "a = 0")


@pytest.mark.parametrize(("parity", "value"), [("even", 1), ("odd", -1)])
def test_parity_fixes_an_alternating_sign(parity, value):
    k = sp.Symbol("k", **{parity: True})
    sign = sp.Pow(-1, k, evaluate=False)
    assert bc.check(sp.Eq(sign, value, evaluate=False)).status == "proved"
    assert bc.check(sp.Eq(sign, -value, evaluate=False)).status == "refuted"


def test_the_summary_names_a_link_proved_as_an_upper_bound_alone(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text("% boundcalc: given T \\ge 2\n\\[ 1 - T = O(1) \\]\n\\[ 1/T = O(1) \\]\n")
    summary = report_text(bc.verify(str(paper)))
    assert "paper.tex:2: proved" in summary
    assert summary.count("as an upper bound alone") == 1

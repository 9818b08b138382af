import pickle

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.terms.build import build, cases, maximum, power, relation, substitute
from boundcalc.terms.claims import Names
from boundcalc.terms.domains import domain_of
from boundcalc.terms.nodes import ForAll, Held, MaxOver, function, names_in, sequence
from boundcalc.terms.sorts import IllSorted, Sort, sort_of

x, y, t, T = sp.symbols("x y t T")
r = sequence("r")


def test_a_sequence_and_a_function_of_one_name_differ_and_survive_pickling():
    assert r(t) != function("r")(t)
    assert pickle.loads(pickle.dumps(r(t))) == r(t)


@pytest.mark.parametrize("head", [sp.Sum, sp.Product, MaxOver])
def test_substitution_neither_replaces_nor_captures_an_index(head):
    node = build(head, x * r(t), (t, 1, T))
    assert substitute(node, {t: 5}) == node
    assert names_in(substitute(node, {x: t})) == {"t", "T", "r"}


def test_an_unknown_is_replaced_by_a_rule():
    total = build(sp.Sum, r(t + 1), (t, 1, 3))
    assert substitute(total, {r: sp.Lambda(t, t**2)}).doit() == 4 + 9 + 16


def test_enormous_numbers_are_held():
    assert isinstance(power(9, power(9, 9)), Held)
    assert (2 * x * power(sp.Rational(999, 1000), 10**7) + 1).has(Held)
    assert isinstance(substitute(sp.factorial(x), {x: 10**9}), Held)
    assert power(2 * x, 10**9).has(Held)
    assert isinstance(power(24, sp.Rational(999999999, 10**9)), Held)
    assert power(2, 10) == 1024


def test_cases_and_maxima_resolve_on_rationals():
    choice = cases((1, relation(x, "<=", 1)), (maximum(x, 3, y), True))
    assert substitute(choice, {x: 1}) == 1
    assert substitute(choice, {x: 5, y: 4}) == 5


def test_relations_stay_as_written():
    assert substitute(relation(x, "<=", 2), {x: 1}).args == (1, 2)


def test_conditions_under_a_sum_hold_only_in_its_range():
    total = build(sp.Sum, 1 / t, (t, 1, T))
    names = Names(integers=frozenset({"T"}))
    assert domain_of(total, names) == (ForAll(relation(t, "!=", 0), (t, 1, T)),)


def test_conditions_in_a_branch_hold_only_in_that_case():
    (condition,) = domain_of(cases((sp.log(x), relation(x, ">", 1)), (0, True)), Names())
    assert set(condition.args) == {relation(x, "<=", 1), relation(x, ">", 0)}


SORTED = Names(integers=frozenset("n"), vectors=frozenset("uv"))


@pytest.mark.parametrize(
    ("formula", "sort"),
    [
        ("n^2 + floor(x)", Sort.INTEGER),
        ("n/2", Sort.REAL),
        ("x*u + Sum(v[t], (t, 1, n))", Sort.VECTOR),
        ("Expect(norm(u) | past[n])", Sort.REAL),
        ("u = 0 or x > 1", Sort.CONDITION),
        ("past[n]", Sort.SIGMA_ALGEBRA),
    ],
)
def test_every_term_has_a_sort(formula, sort):
    assert sort_of(parse(formula, vectors=["u", "v"], integers=["n"]), SORTED) is sort


@pytest.mark.parametrize("formula", ["u + x", "u*v", "u > 0", "norm(x)", "past[n] + 1", "exp(u)"])
def test_an_ill_sorted_term_has_none(formula):
    with pytest.raises(IllSorted):
        sort_of(parse(formula), SORTED)

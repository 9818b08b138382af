"""z3 guides the search, and the kernel checks an identity in its place."""

from pathlib import Path

import pytest

from boundcalc.algebra.products import Products
from boundcalc.certificates.outline import lines_of
from boundcalc.checker.decide import decide
from boundcalc.core.budget import Budget
from boundcalc.kernel.sequents import Rejected
from boundcalc.prove.smt import Query
from boundcalc.prove.tactics import asking_z3, boxes, orderings, strategy

LINES = (Path(__file__).parent / "paper_claims.txt").read_text().splitlines()
BY_PRODUCTS = [
    "x <= b + sqrt(c) | x >= 0; b >= 0; c >= 0; x^2 <= b*x + c",
    "a^4 + b^4 + c^4 + d^4 >= 4*a*b*c*d",
    "5*x^2 + 6*y^2 + 11*z^2 + 9*w^2 >= 2*x*y + 14*x*z + 6*y*w - 4*y*z + 2*z*w",
    "x/y + y/x > 1 | x*y > 0; x != 0; y != 0",
    "sqrt(1 + x/3) <= 1 + x/6 | x >= 0",
    "sqrt(1 + 2/(3*x)) > 1 + 1/(3*x + 1) | x > 0",
    "x + 2*y + 3*z <= sqrt(14) | x^2 + y^2 + z^2 <= 1",
    "3*x - 2*y <= sqrt(13) | x^2 + y^2 == 1",
    "sin(x) + cos(x) <= sqrt(2)",
    "2*m >= n + 1 | 2*m > n; n >= 2*k | m n k",
    "x*z <= y*z | x <= u; u <= y; z >= 0; u^2 + z^2 == 1",
]


def verdict_of(scalar, claim):
    return decide(scalar.read(claim), Budget.of(120))


def only(monkeypatch, *tactics):
    monkeypatch.setattr(strategy, "_tactics", lambda goal: tactics)


@pytest.mark.parametrize("claim", [line for line in LINES if not line.startswith("#")])
def test_the_steps_of_papers_need_no_oracle(scalar, claim):
    verdict = verdict_of(scalar, claim)
    assert (verdict.status, verdict.oracles) == ("proved", [])


@pytest.mark.parametrize("claim", BY_PRODUCTS)
def test_products_prove_it(scalar, claim):
    verdict = verdict_of(scalar, claim)
    assert (verdict.status, verdict.oracles) == ("proved", [])


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("a^2 + b^2 + 2*u*(1-u*L) >= 2*a*b | u > 0; u*L <= 1", "2*u*(1 - L*u) + (b - a)^2."),
        ("x <= b + sqrt(c) | x >= 0; b >= 0; c >= 0; x^2 <= b*x + c", "(b*x - x^2 + c) + "),
        ("x^3 + 1 > 0 | x > 0", "follows from x > 0."),
        ("x <= z | x <= y; y <= z; w > 0", "follows from x <= y and y <= z."),
        ("a*b <= (a^2 + b^2)/2", "the difference of its sides is 1/2*(b - a)^2."),
    ],
)
def test_the_explanation_shows_the_identity_or_the_hypotheses(scalar, claim, words):
    assert words in verdict_of(scalar, claim).explain()


@pytest.mark.parametrize(
    "claim",
    [
        "x^2 + y^2 > 2*x*y",
        "x*y > 0 | x >= 0; y > 0",
        "x/y >= 0 | x > 0; y != 0",
        "x^3 >= x^2 | x > 0",
    ],
)
def test_no_products_are_found_for_what_is_false(scalar, monkeypatch, blindfolded, claim):
    monkeypatch.setattr(Query, "is_satisfiable", lambda *_: None)
    only(monkeypatch, asking_z3.at_length)
    assert not scalar.prove(claim)


def test_z3_stands_where_nothing_else_is_found_on_the_hypotheses_that_it_needs(scalar, monkeypatch):
    monkeypatch.setattr(Products, "refutation", lambda *_: None)
    only(monkeypatch, asking_z3.briefly)
    claim = scalar.read("x^2 + y^2 + 1 >= x*y + z | z <= x + y; x > -5; x*z < 7")
    theorem = scalar.prove(claim)()
    assert (theorem.oracles, theorem.hypotheses) == ({"z3"}, {claim.given[0]})


def test_so_it_does_for_many_cases(scalar, monkeypatch):
    only(monkeypatch)
    claim = scalar.read("abs(x*y - u) + abs(u - v) + w >= abs(x*y - v) + x^2 | w >= x^2; u*v < 9")
    monkeypatch.setattr("boundcalc.prove.engine.Search._detour", lambda *_: None)
    theorem = scalar.prove(claim)()
    assert (theorem.oracles, theorem.hypotheses) == ({"z3"}, {claim.given[0]})


def test_a_rejected_identity_is_not_made_up_for_by_z3(scalar, monkeypatch):
    honest = Products.refutation
    monkeypatch.setattr(Products, "refutation", lambda *args: (honest(*args) or [])[1:] or None)
    only(monkeypatch, asking_z3.briefly, asking_z3.at_length)
    with pytest.raises(Rejected, match="do not add up"):
        scalar.prove("p^2 + q^2 + 1 >= p*q + p + q")()


def test_each_order_of_sizes_of_either_sign(scalar, monkeypatch):
    monkeypatch.setattr(Products, "refutation", lambda *_: None)
    only(monkeypatch, orderings.by_orderings)
    theorem = scalar.prove("a^4 + b^4 + c^4 >= a*b*c*(a - b + c) | c >= 0")()
    assert not theorem.oracles
    assert "each order" in lines_of(theorem)[0]


@pytest.mark.parametrize(
    "claim",
    [
        "sin(x)*sin(y)*sin(x+y) <= 0.66 | 0 <= x <= pi; 0 <= y <= pi",
        "log(x+y) + 1/(x+y) + sqrt(1+x*y)*cos(x-y) > 1.5 | 1/3 < x < 1; 0 < y < 1",
        "sin(x*y) + z*cos(x+z) < 0.9 | 0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1; x^2 + y^2 <= 1",
    ],
)
def test_boxes_are_checked(scalar, monkeypatch, claim):
    only(monkeypatch, boxes.subdivide)
    verdict = verdict_of(scalar, claim)
    assert (verdict.status, verdict.oracles) == ("proved", [])
    assert "boxes" in verdict.explain()


def test_a_hypothesis_that_narrows_the_range_by_which_it_was_read(scalar):
    claim = "exp(1/2)*exp(y/n) <= e + z^4 | y > 0; z > 1; n >= 2; abs(exp(y/n)) <= abs(z^2) | n"
    assert verdict_of(scalar, claim).status == "proved"

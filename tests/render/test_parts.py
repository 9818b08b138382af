"""Named sub-terms, and folding at the terminal's width."""

import re

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.render.abbreviations import Abbreviated, additive_terms
from boundcalc.render.fitting import runs
from boundcalc.render.lines import folded

N = sp.Symbol("N")


@pytest.mark.parametrize(
    ("formula", "value", "expected"),
    [
        ("6*a*b*c + 1", "2*a*b", "3*N*c + 1"),
        ("4*a + 6*b + c", "2*a + 3*b", "2*N + c"),
        ("4*a + 5*b + c", "2*a + 3*b", "4*a + 5*b + c"),
        ("8*a^2*b^2*c", "2*a*b", "2*N^2*c"),
        ("log(3/(a*b))", "2*a*b", "log(6/N)"),
        ("log(e*T)", "4*e", "log(e*T)"),
        ("log(T/a)", "2*T", "log(T/a)"),
        ("a*b^2", "a*b", "a*b^2"),
        ("Sum(a*t, (t, 1, T))", "a*t", "Sum(a*t, (t, 1, T))"),
    ],
)
def test_a_name_replaces_its_value_even_where_that_was_flattened(formula, value, expected):
    short = Abbreviated(bc.parse(formula))
    short.define(N, bc.parse(value))
    assert short.formula == bc.parse(expected)
    assert short.expanded(short.formula) == bc.parse(formula)


@pytest.mark.parametrize(("formula", "count"), [("(a + b)/c", 2), ("c*(a + b)^2", 3), ("a*b", 1)])
def test_terms_add_up(formula, count):
    terms = additive_terms(Abbreviated(bc.parse(formula)))
    assert len(terms) == count
    assert sp.expand(sp.Add(*terms) - bc.parse(formula)) == 0


def test_a_folded_formula_reads_back():
    bound = bc.theorem("3.5c").bound
    lines = list(folded(bc.text(bound), "  "))
    assert max(map(len, lines)) <= 80
    assert bc.parse(" ".join(lines)) == bc.parse(bc.text(bound))


@pytest.mark.parametrize("name", ["3.1c", "3.3b", "3.7c", "3.19"])
@pytest.mark.parametrize("room", [110, 250])
def test_a_formula_that_was_opened_up_to_fit_has_the_same_value(name, room):
    bound = bc.theorem(name).bound
    pieces = runs(bc.latex(bound), room)
    assert len(pieces) > 1
    opened = bc.parse(re.sub(r"\s+", " ", " ".join(pieces)))
    point = {symbol: 2 + k / 7 for k, symbol in enumerate(sorted(bound.free_symbols, key=str))}
    point[sp.Symbol("delta")] = 0.1
    assert float(opened.xreplace(point)) == pytest.approx(float(bound.xreplace(point)), rel=1e-9)

"""`= O(g)` bounds the absolute value and `<~` one side, whether they are proved or used."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.authoring import BigO

NAMES = {"sequences": "a b", "integers": "T", "random": "R", "vectors": "u v"}
EACH = " for t in 1..T"
TOTAL = "Sum(a[t], (t, 1, T))"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("-T = O(1)", "refuted"),
        ("O(1) = -T", "refuted"),
        ("-T <~ 1", "proved"),
        ("-T <= O(1)", "proved"),
        ("O(1) >= -T", "proved"),
        ("-T = O(1) + O(1/T)", "refuted"),
        ("-T = T*O(1/T)", "refuted"),
        ("-T = O(1)*O(T)", "proved"),
        ("-T = sqrt(O(T^2))", "refuted"),
        ("-1 = O(1)^2", "refuted"),
        ("-1 = O(1)^3", "proved"),
        ("-T = sqrt(1 + O(1))", "refuted"),
        ("1/2 = sqrt(1 + O(1/T))", "refuted"),
        ("1 - 1/T = sqrt(1 + O(1/T))", "proved"),
        ("1/2 = (1 + O(1/T))*(1 + O(1/T))", "refuted"),
        ("1/T = exp(O(1))", "refuted"),
        ("-T = Sum(O(1/t), (t, 1, T))", "refuted"),
        ("-log(T) = Sum(O(1/t), (t, 1, T))", "proved"),
        ("Sum((-1)^t*O(1), (t, 1, T)) = O(1)", "refuted"),
        ("-t = O(1)" + EACH, "refuted"),
        ("(-1)^T/T = O(1/T)", "proved"),
        ("log(1 + 1/T) - 1/T = O(1/T^2)", "proved"),
        ("log(1 + 1/T) - 1/T = O(1/T^3)", "refuted"),
        ("sin(x) = O(x)", "proved"),
        ("Expect(sin(R)*O(1/T)) = O(1/T)", "proved"),
    ],
)
def test_goals(rates, claim, expected):
    assert rates.status(claim, ["T >= 3"], **NAMES) == expected


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("X^2 = O(1/T^2)", ["X = O(1/T)"], "proved"),
        ("X^2 = O(1/T^2)", ["X <~ 1/T"], "refuted"),
        ("X^2 = O(1/T^2)", ["X <= O(1/T)"], "refuted"),
        ("X = O(1/T)", ["X <~ 1/T"], "refuted"),
        ("X = O(1/T)", ["X <~ 1/T", "X >= 0"], "proved"),
        ("X = O(1/T)", ["X = Theta(1/T)"], "proved"),
        ("X = O(T)", ["X = Omega(T)"], "refuted"),
        ("X*Y = O(1)", ["X = O(1/T)", "Y = O(T)"], "proved"),
        ("X*Y = O(1)", ["X = O(1/T)", "Y <~ T"], "refuted"),
        ("exp(-X) <~ 1", ["X = O(1)"], "proved"),
        ("exp(-X) <~ 1", ["X <~ 1"], "refuted"),
        ("Y = T + O(1)", ["Y = T + X", "X = O(1)"], "proved"),
        ("Y = T + O(1)", ["Y = T + X", "X <~ 1"], "refuted"),
        ("Y <= O(1)^2", ["Y <= X^2", "X <~ 1"], "refuted"),
        ("Y <= sqrt(O(1))", ["X = O(1)", "X < 0 or Y <= 0"], "refuted"),
        ("X <~ exp(T)", ["X <~ exp(O(T))"], "refuted"),
        ("X <= 0", ["X <~ T - O(T)"], "refuted"),
        ("X = 0", ["X = O(T - O(T))"], "refuted"),
        ("x >= 0", ["X = O(x)"], "refuted"),
        ("X = O(Z)", ["X = O(Y)", "Y = O(Z)"], "proved"),
        ("X = O(B)", ["X = O(A) = O(B)"], "proved"),
        ("X = T + O(1)", ["X = T*(1 + O(1/T))"], "proved"),
        (f"{TOTAL} = O(log(T))", ["a[t] = O(1/t)" + EACH], "proved"),
        (f"{TOTAL} = O(log(T))", ["a[t] <~ 1/t" + EACH], "refuted"),
        ("Sum(a[t]^2, (t, 1, T)) = O(1)", ["a[t] = O(1/t)" + EACH], "proved"),
        ("Sum(a[t]^2, (t, 1, T)) = O(1)", ["a[t] <~ 1/t" + EACH], "refuted"),
        (
            "Sum(a[t]*b[t], (t, 1, T)) = O(log(T))",
            ["a[t] = O(1/t)" + EACH, "b[t] = O(1)" + EACH],
            "proved",
        ),
        ("Expect(R^2) = O(1/T^2)", ["R = O(1/T)"], "proved"),
        ("Expect(R) = O(1)", ["R <~ 1"], "refuted"),
        ("dot(u, v) = O(T)", ["norm(u) = O(T)", "norm(v) = O(1)"], "proved"),
    ],
)
def test_hypotheses(rates, claim, given, expected):
    assert rates.status(claim, ["T >= 3", *given], **NAMES) == expected


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("X <~ 1", "X <~ O(1)^T"),
        ("X <~ exp(T)", "X = O(exp(O(T)))"),
        ("Expect(R^2) = O(1)", "Expect(R) = O(1)"),
        ("Expect(R*O(1)) = O(1)", "Expect(R) = 0"),
    ],
)
def test_a_constant_is_not_lost_inside_a_function(rates, claim, given):
    assert rates.status(claim, ["T >= 3", given], **NAMES) != "proved"


def test_no_hidden_constant_is_random(rates):
    assert rates.status("R = O(1)", random="R", constants="R") == "refuted"


@pytest.mark.parametrize("given", [["X <~ -T"], ["X = O(0)", "X >= 1"], ["X = Theta(T)", "X < 0"]])
def test_order_hypotheses_that_no_constant_meets_are_an_error(given):
    with pytest.raises(bc.ContradictionError):
        bc.check("T <= 1", ["T >= 3", *given], timeout=60)


def test_an_order_hypothesis_can_make_a_formula_defined():
    assert bc.check("1/X <~ 1", "X = Theta(1)", timeout=60).status == "proved"


def test_a_failure_from_below_says_how_to_ask_for_an_upper_bound():
    assert "write <= in place of =" in bc.check("-T = O(1)", "T >= 1", timeout=60).explain()


def test_sympy_objects_mean_the_same():
    T = sp.Symbol("T")
    both, upper = sp.Eq(-T, BigO(1)), sp.Le(-T, BigO(1))
    statuses = [bc.check(claim, T >= 1, timeout=60).status for claim in (both, upper)]
    assert statuses == ["refuted", "proved"]


@pytest.mark.parametrize("show", [bc.text, bc.latex])
def test_the_two_forms_print_apart(show):
    forms = [bc.parse(f"x {sign} O(y)") for sign in ("=", "<=")]
    assert [bc.parse(show(form)) for form in forms] == forms
    assert forms[0] != forms[1] == bc.parse("x <~ y")

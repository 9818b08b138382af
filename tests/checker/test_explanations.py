"""What a referee reads in `explain()`."""

import pytest

import boundcalc as bc


def explained(claim, given=(), **names):
    verdict = bc.check(claim, given, timeout=60, **names)
    assert verdict.status == "proved"
    return verdict.explain()


def test_a_made_up_constant_gets_a_name_that_the_claim_does_not_use():
    words = explained("X*Y <~ C_1^2", ["X = O(C_1)", "Y = O(C_1)", "C_1 > 0"])
    assert "#" not in words
    assert "Let C_2 be the constant of" in words
    assert "Let C_1 be" not in words


def test_what_a_maximum_means_is_not_called_a_hypothesis():
    words = explained("max(0, 1 - y*z) >= Indicator(y*z <= 0)")
    assert "max(0, 1 - y*z) >= 0 holds by the definition of its terms" in words
    assert "Where y*z <= 0: y*z <= 0 is known" in words


def test_what_follows_from_hypotheses_names_them():
    words = explained("y > 0", ["x > 0 implies y > x", "x <= 0 implies y = 1"])
    assert "it follows from y = 1." in words
    assert "it follows from x > 0 and y > x." in words


def test_the_cases_of_an_absolute_value_are_the_signs_of_its_argument():
    words = explained("abs(exp(x) - 1) <= 2*abs(x)", ["abs(x) <= 1"])
    assert "Where exp(x) - 1 >= 0" in words
    assert "Where exp(x) - 1 <= 0" in words


def test_cases_do_not_repeat_their_statement():
    claim = "abs(max(a, b) - max(c, d)) <= max(abs(a - c), abs(b - d))"
    assert explained(claim).count(claim) == 2


def test_a_falling_function_is_not_said_to_have_a_positive_derivative():
    words = explained("log(T)/T^a <= 1/(a*e)", ["T >= 1", "a > 0"])
    assert "Minus the derivative, where exp(1/a) > T" in words
    assert "from." not in words


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("min(1, x) <= 2*log(1 + x)", ["x >= 0"]),
        ("abs(tanh(x)) <= min(1, abs(x))", []),
    ],
)
def test_no_statement_opens_with_a_minus_before_a_difference(claim, given):
    lines = explained(claim, given).splitlines()
    assert [line for line in lines if line.strip().startswith("-(")] == []


def test_a_condition_of_definedness_is_not_listed_as_a_hypothesis():
    given = ["r[1] = 1", "r[t+1] = (1 + sqrt(1 + 4*r[t]^2))/2 for t in 1..T"]
    words = explained("r[t] >= (t + 1)/2 for t in 1..T", given, integers="T")
    assert words.count("by a hypothesis") == 1

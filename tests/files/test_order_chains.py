"""Arguments that try to pass something false through a fact about orders."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.authoring import BigO, Lemma, Paper

FALSE = [
    "step a: -T = O(1)\nstep b using a: T^2 = O(1)",
    "step a: -T <= O(1) = O(1)\nstep b using a: T^2 = O(1)",
    "step a: -T <= O(1) + O(1/T)\nstep b using a: T^2 = O(1)",
    "step a: -O(T)^2 <= O(1)\nstep b using a: T = O(1)",
    "step a: T = O((-1)^T*T)\nstep b using a: (-1)^T >= 0",
    "step a: 0 = O(1)*(5 - T)\nstep b using a: T <= 5",
    "let f(x) = O(x) - O(1)\nassume a: X = f(1)\nstep b using a: X = 0",
    "let f(x, y) = x - y\nassume a: X = f(O(1), O(1))\nstep b using a: X = 0",
    "let f(x) = x - O(1)\nassume a: X = f(O(1))\nstep b using a: X = 0",
    "step a: O(T) - O(T) = 0",
    "step a: T + O(1) = T",
    "step a: O(1)*O(1) >= 0",
    "constant t\nstep a for t in 1..T: t = O(1)",
    "constant t\ngiven t >= 1\nstep a: Sum(O(t), (t, 1, T)) = O(T)",
    "assume r for t in 1..T: a[t] = O(1)\nstep b using r: Product(a[t], (t, 1, T)) <~ 1",
    "assume a: X = O(log(T))\nstep b using a: exp(X) = O(T)",
]
NOT_SHOWN = [
    "constant a\nsequence a\nstep b: max(a[t], (t, 1, oo)) = O(1)",
    "step a: Sum(1/k, (k, 1, oo)) = O(1)",
    "random R\nassume a: Expect(R) = 0\nstep b using a: Expect(R*O(1)) = 0",
    "random Y\nassume a: Y = exp(O(1))\nstep b using a: Expect(Y^2) = Expect(Y)^2",
    "random R, Y\nassume a: Expect(R) = 0, Y = R*exp(O(1))\nstep b using a: Expect(Y) = 0",
]


def statuses(tmp_path, text, timeout):
    path = tmp_path / "proof.bound"
    path.write_text(f"given T >= 2\ninteger T\n{text}\n")
    return {step.status for step in bc.verify(path, timeout=timeout).steps}


@pytest.mark.parametrize("text", FALSE)
def test_a_false_chain_is_refuted(tmp_path, text):
    assert "refuted" in statuses(tmp_path, text, 60)


@pytest.mark.parametrize("text", NOT_SHOWN)
def test_a_false_chain_does_not_pass(tmp_path, text):
    assert statuses(tmp_path, text, 1) & {"refuted", "unknown"}


s, r, T, X = sp.symbols("s r T X")
PAPER = Paper(
    "toy",
    parameters={s: ("scale", s > 0), r: ("radius", r > 0), T: ("steps", T >= 1)},
    varying=[T],
)


def last_status(write):
    lemma = Lemma(PAPER, "L", "Toy", quantity=s, bound=s)
    lemma.proof(lambda p: (write(p), p.conclude(using=[])))
    return next(step.status for step in bc.verify(lemma).steps if step.id == "last")


@pytest.mark.parametrize(("sign", "status"), [("=", "refuted"), ("<=", "proved")])
def test_a_python_paper_means_the_same(sign, status):
    assert last_status(lambda p: p.step("last", -T, sign, BigO(1))) == status


def test_a_constant_that_is_hidden_is_not_replaced_by_a_variable():
    def at(value):
        def write(p):
            moved = p.apply("moved", p.step("bounded", s, "=", BigO(1)), {s: value})
            p.step("last", value, "=", BigO(1), using=[moved])

        return last_status(write)

    assert at(2 * r) == "proved"
    with pytest.raises(bc.BoundcalcError, match="hidden constant"):
        at(T)


def test_two_terms_do_not_cancel_when_a_fact_is_applied():
    def write(p):
        fact = p.cite("gap", X, "=", BigO(s) - BigO(r), source="a book")
        p.step("last", X, "=", 0, using=[p.apply("equal", fact, {s: r})])

    assert last_status(write) == "refuted"

"""What the notation of papers must not be taken for."""

import pytest

import boundcalc as bc
from boundcalc.render.verdicts import verdict_json


@pytest.mark.parametrize(
    ("claim", "given", "declared", "message"),
    [
        ("A + x = x + A", [], {"matrices": "A", "vectors": "x"}, "matri"),
        ("norm(x) + x >= 0", [], {}, "vector"),
        (r"x^\top A^{-1} x \ge 0", [r"A \succeq 0"], {"vectors": "x"}, "undefined"),
        (r"\lambda_{\min}(A B) \ge 0", [r"A \succeq 0", r"B \succeq 0"], {}, "undefined"),
        (r"\int_{-1}^{1} \frac{1}{x^2}\,dx \le 0", [], {}, "undefined at x = 0"),
        (r"\lim_{n \to \infty} a_n = a_n", [], {}, "may depend on n"),
        (r"\int_0^1 X_t \,dt = X_t", [], {}, "may depend on t"),
        (r"\frac{d}{dt} (t f) = f", [], {}, "may depend on t"),
        (r"\sum_x x^2 \ge \sum_x x", [], {}, "over which values"),
        (r"\mathbb{E}[(\sup_{x} (x X - x^2))^2] \le 1", [], {"random": "X"}, "rise or fall"),
        # The supremum is infinite where a[t] is not 0, and the claim is false there.
        ("Sum(min(max(a[t]*x, x in R), -a[t]^2), (t, 1, 30)) >= 0", [], {}, "rise or fall"),
        ("Sum(t*max(x, abs(x) <= 1), (t, -30, 0)) >= 0", ["t > 0"], {}, "rise or fall"),
        ("Expect(max(w*X - Expect(w*X), abs(w) <= 1)) <= 0", [], {"random": "X"}, "of means"),
        (r"\sup_{x > 0} \frac{x}{1 + x} < 1", [], {}, "supremum"),
        (r"\max_{i \in S} a_i \le \max_{i \in S} |a_i|", [], {}, "undefined"),
        (r"\sum_{j=1, j \ne i}^n 1 = n - 1", ["n >= 1"], {"integers": ["i", "n"]}, "undefined"),
        (r"z^2 \ge 0 \quad \forall z \in \mathbb{C}", [], {}, "complex"),
        ("lambda_min(hessian_f(x/c)) >= 0", ["convex(f)"], {"vectors": "x"}, "c != 0"),
    ],
)
def test_a_formula_without_a_meaning_is_an_error(claim, given, declared, message):
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.check(claim, given, timeout=60, **declared)


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        (r"\big(\sum_i a_i\big)^2 \le n \sum_i a_i^2", ["n >= 1"], {"integers": "n"}),
        # The supremum may be infinite, and the hypothesis then says nothing.
        ("a[1] = 0", ["T >= 1", "0 <= Sum(max(a[t]*x, x in R), (t, 1, T))"], {"integers": "T"}),
        ("Expect(abs(X)) >= 2", ["Expect(max(v*X, abs(v) <= 1)) >= 2"], {"random": "X"}),
        (r"\nabla^2 f(x) \succeq 0", ["monotone(nabla_f)"], {"vectors": "x"}),
    ],
)
def test_what_turns_on_something_unsaid_is_not_refuted(claim, given, declared):
    assert bc.check(claim, given, timeout=3, **declared).status == "unknown"


@pytest.mark.parametrize(
    ("claim", "given", "declared"),
    [
        ("Expect(X*Y) = 0", ["normal(X, 0, 1)"], {"random": ["X", "Y"]}),
        (
            "Expect(exp(X)*(Y - X)) = exp(1/2)*(Expect(Y) - 1)",
            ["normal(X, 0, 1)"],
            {"random": ["X", "Y"]},
        ),
        ("Var(j) = 0", ["Sum(a[i], i in S) = 1", "j in S"], {"random": "j", "integers": "j"}),
        (r"\int_0^\infty \frac{dx}{1 + x} \le 100", [], {}),
        (r"\int_0^\infty \sin x \,dx \le 2", [], {}),
        (r"\lim_{x \to 0} \frac{|x|}{x} = 1", [], {}),
        (r"\lim_{x \to \infty} \sin x \le 1", [], {}),
        (r"\int_1^\infty x^{-p}\,dx = \frac{1}{p - 1}", ["p > 0", "p != 1"], {}),
        (r"\sup_{x > 0} \frac{x}{1 + x} \le c", ["c >= 0.999"], {}),
    ],
)
def test_a_false_claim_is_not_proved(claim, given, declared):
    assert bc.check(claim, given, timeout=2, **declared).status != "proved"


def test_a_gradient_takes_what_its_function_takes():
    claim = "Sum(norm(nabla_f(x[t]))^2, (t, 1, T)) <= G^2*T"
    assert (
        bc.check(claim, ["lipschitz(f, G)", "T >= 1"], integers="T", timeout=60).status == "proved"
    )


@pytest.mark.parametrize("job", [bc.rate, lambda f, given: bc.balance(f, over="T", given=given)])
@pytest.mark.parametrize(
    "formula",
    ["Integral(1/x, (x, 1, T)) + 1/T", "limit(T/x, x, 1) + 1/T", "Sum(a[i], i in S)/T + T"],
)
def test_a_rate_is_not_taken_of_what_only_a_check_reads(job, formula):
    with pytest.raises(bc.BoundcalcError):
        job(formula, given=["T >= 1"])


@pytest.mark.parametrize(
    ("claim", "given", "declared", "needs"),
    [
        (
            "f(x - eta*nabla_f(x)) <= f(x) - eta/2*norm(nabla_f(x))^2",
            ["smooth(f, L)", "L > 0", "eta > 0"],
            {},
            "L*eta <= 1",
        ),
        ("f(x) - f(u) <= dot(nabla_f(x), x - u)", ["smooth(f, L)"], {}, "convex(f)"),
        (
            "Sum(G[t], (t, 1, T)) <= F[1]",
            ["T >= 1", "F[t+1] <= F[t] - G[t] for t in 1..T", "F[t] >= 0 for t in 1..T"],
            {},
            "F[T + 1] >= 0",
        ),
        (
            "Expect(dot(xi[t], x[t])) = 0",
            ["Expect(xi[t] | past[t]) = 0"],
            {"random": ["xi", "x"]},
            "known(x[t], past[t])",
        ),
        ("Expect(X*Y) = Expect(X)*Expect(Y)", [], {"random": ["X", "Y"]}, "independent(X, Y)"),
        ("x^T*A*x >= 0", [], {"matrices": "A", "vectors": "x"}, "0 ⪯ A"),
    ],
)
def test_an_unproved_claim_says_what_it_needs(claim, given, declared, needs, monkeypatch):
    monkeypatch.setattr("boundcalc.checker.verdict._REPAIR_SECONDS", 60)
    verdict = bc.check(claim, given, timeout=60, **declared)
    assert verdict.status == "refuted"
    assert bc.text(verdict.needs) == needs
    assert bc.check(claim, [*given, needs], timeout=60, **declared).status == "proved"


def test_a_python_paper_states_the_notions_as_text(tmp_path):
    (path := tmp_path / "paper.py").write_text("""
from boundcalc.authoring import Lemma, Paper

paper = Paper("own", vectors=["x", "z", "nabla_f"], functions=["f", "nabla_f"], matrices=["A"])
lemma = Lemma(paper, "1", "Gradient", hypotheses=["smooth(f, L)", "minimiser(z, f)", "A ⪯ I"],
              quantity="dot(nabla_f(x), A*nabla_f(x))", bound="2*L*(f(x) - f(z))")

@lemma.proof
def _(proof):
    order = proof.step("order", "dot(nabla_f(x), A*nabla_f(x)) <= norm(nabla_f(x))^2")
    proof.conclude(using=[order, proof.step("gap", "norm(nabla_f(x))^2 <= 2*L*(f(x) - f(z))")])
""", encoding="utf-8")  # fmt: skip
    assert {step.status for step in bc.verify(str(path), timeout=60).steps} == {"proved"}


def test_the_operator_norm_may_be_labelled_in_italics():
    italic, upright = (rf"\|A\|_{{{label}}}" for label in ("op", r"\mathrm{op}"))
    assert bc.parse(italic, matrices="A") == bc.parse(upright, matrices="A")


def test_an_outer_product_needs_no_declared_matrix():
    assert bc.check(r"\|x x^\top\|_F = \|x\|^2", timeout=60).status == "proved"


def test_only_the_names_of_a_claim_are_listed_as_declared():
    verdict = bc.check("norm(A*x) <= opnorm(A)*norm(x)", matrices="A", timeout=60)
    [replayed] = bc.replay(verdict.certificate).claims
    for declared in (verdict_json(verdict)["declared"], replayed.declared):
        assert (declared["matrices"], declared["vectors"]) == (["A"], ["x"])


@pytest.mark.parametrize(
    ("typed", "meant"), [(r"P(X \ge t)", "Pr(X >= t)"), (r"\sigma_{\max}(A)", "opnorm(A)")]
)
def test_a_common_spelling_is_read(typed, meant):
    assert bc.parse(typed, matrices="A", random="X") == bc.parse(meant, matrices="A", random="X")


def test_no_factor_is_offered_that_only_few_dimensions_support():
    verdict = bc.check(r"\|x\|_1 \le \|x\|_\infty", timeout=10)
    assert verdict.status == "refuted"
    assert not [repair for repair in verdict.repairs if "multiplied" in repair.description]

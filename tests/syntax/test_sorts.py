"""No function is read as a factor, and nothing that may be a matrix or a vector as a number."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.checker.options import declared
from boundcalc.core.errors import BoundcalcError, ParseError
from boundcalc.syntax.reader import parse, read_claim


def goal(claim, *given, **kinds):
    return read_claim(claim, given, declared(**kinds)).goal


@pytest.mark.parametrize(
    "typed",
    [
        [r"\phi(a+b) = \phi(a - c) + \phi(b + c)"], ["h(a + b) = h(a - c) + h(b + c)"],
        ["h(-1) + h(+1) = 0"], [r"h\left(2x\right) \ge 0"], [r"h\big[a+b\big] \ge 0"],
        [r"h\{a+b\} \ge 0"], [r"h_t(a+b) \ge 0"], [r"\hat{h}(a+b) \ge 0", "h > 0"],
        [r"h'(a+b) \ge 0", "h > 0"], [r"h^2(a+b) \ge 0"], [r"{h}{(a+b)} \ge 0"],
        [r"{2h}(a+b) \ge 0"], [r"\sigma(\frac{x}{2}) \le 1"], [r"K(x - y) = -K(y - x)"],
        [r"\sum_{t=1}^T \ell_t(x + y) \ge 0"], ["g (a + b) >= 0"], [r"\pi(i+1) \ge 0"],
        [r"h(a+b) \le \|\nabla h\|"], [r"h(a+b) \le h^*"], [r"h(a+b) \le \|h\|"],
        [r"h(a+b) \le \|h - u\|"], [r"h(a+b) \ge 0", "h = g"], [r"h(a+b) \ge 0", "h <= g"],
        [r"h(a+b) \ge 0", r"h = f + \lambda g"], [r"u(a+b) \ge 0", "u = v"],
        [r"h(a+b) \le L_h"], [r"h(a+b) \le h_0"], [r"h(a+b) \le \mathbb{E}[h]"],
        [r"h(a+b) \le |h|"], [r"L(w + d) \le L_0 + L^*"], [r"V(x^2) \ge 0"],
        [r"(f + g)(x) \ge 0"], ["phi[t](a + b) >= 0"],
    ],
    ids=" | ".join,
)  # fmt: skip
def test_a_name_before_brackets_is_no_factor_unless_shown(typed):
    with pytest.raises(ParseError, match="two readings"):
        goal(*typed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([r"\eta(1 - L\eta/2) \ge 0"], "eta*(1 - L*eta/2) >= 0"),
        ([r"L(a+b) \le 2L"], "L*(a + b) <= 2*L"), ([r"L(a+b) \le L"], "L*(a + b) <= L"),
        (["n(n + 1) >= 0"], "n*(n + 1) >= 0"),
        ([r"h(1 - Lh/2) \ge 0"], "h*(1 - L*h/2) >= 0"), (["K (a + b) >= 0"], "K*(a + b) >= 0"),
        (["h(a + b) >= 0", "h > 0"], "h*(a + b) >= 0"),
        (["h(a + b) >= 0", "a, h, b > 0"], "h*(a + b) >= 0"),
        (["h(a + b) >= 0", "h in (0, 1]"], "h*(a + b) >= 0"),
        (["h(a + b) >= 0", "h = 1/L"], "h*(a + b) >= 0"),
        (["mu(a + b) >= 0", "mu <= L"], "mu*(a + b) >= 0"),
        (["c(a + b) >= 0", sp.Symbol("c") > 1], "c*(a + b) >= 0"),
        ([r"c[a+b] \le \sqrt{c}"], "c*(a + b) <= sqrt(c)"),
        ([r"c\{a+b\} \le \log c"], "c*(a + b) <= log(c)"),
        ([r"\bar\eta(a+b) \le \frac{1}{\bar\eta}"], "eta_bar*(a + b) <= 1/eta_bar"),
        ([r"\eta_t(a+b) \le \eta_{t+1}^2"], "eta[t]*(a + b) <= eta[t+1]^2"),
        ([r"\sum_{i=1}^n i(a+1) \ge 0"], "Sum(i*(a + 1), (i, 1, n)) >= 0"),
        ([r"\sqrt{2\pi(n+1)} \ge 1"], "sqrt(2*pi*(n + 1)) >= 1"),
        ([r"\|\eta(u+v)\| = |\eta| \|u+v\|"], "norm(eta*(u + v)) = abs(eta)*norm(u + v)"),
        ([r"e(n+1) = en + e \,"], "e*(n + 1) = e*n + e"),
        ([r"(n-1)(n)(n+1) \ge 0"], "(n - 1)*n*(n + 1) >= 0"),
    ],
)  # fmt: skip
def test_products_are_read(typed, meant):
    assert goal(*typed) == parse(meant)


@pytest.mark.parametrize("kind", ["integers", "constants"])
def test_a_declaration_shows_a_number(kind):
    assert goal("h(a + b) >= 0", **{kind: "h"}) == parse("h*(a + b) >= 0")


@pytest.mark.parametrize("kind", ["vectors", "random", "sequences"])
def test_other_declarations_do_not(kind):
    with pytest.raises(ParseError, match="two readings"):
        goal("r(t + 1) = 0", **{kind: "r"})


def test_parse_goes_by_custom():
    a, b = sp.symbols("a b")
    assert parse("h(a + b)") == sp.Function("h")(a + b)
    assert parse("C(a + b)") == sp.Symbol("C") * (a + b)
    assert parse("C(a + b) - C(a - b)") == sp.Function("C")(a + b) - sp.Function("C")(a - b)
    assert bc.latex("h*(a + b) + C*(a + b)^2 + x*(1 - x)").count(r"\cdot") == 1


def test_rates_take_their_hypotheses_as_evidence():
    assert bc.rate("d(1 + 1/n)/n", ["d >= 1", "n >= 1"]) == parse("d/n")
    with pytest.raises(ParseError, match="two readings"):
        bc.rate("h(1 + 1/n)/n", ["n >= 1"])


@pytest.mark.parametrize(
    "typed",
    [
        "C^T D = D C^T", r"(A + B)^T = A^T + B^T", r"C^\top D = D^\top C", "A^T*B = B*A^T",
        r"\mathbf{A}\mathbf{B} \le 1", r"\boldsymbol{\Sigma}^2 \ge 0", r"X'X = X \, X'",
        r"x^\top A y = y^\top A x", r"x^T A y \le 1", r"\|ABx\| = \|BAx\|",
        r"\langle Ax, y \rangle = \langle x, Ay \rangle", "dot(A*x, y) = dot(x, A*y)",
        r"\|H^{-1} \nabla f(x)\| \le 1", r"\|(I - \eta H) x\| \le \|x\|", r"AB - BA = 0 \,",
        r"(I - A)(I + A) = I - A^2 \,", r"\|A (x - y)\| \le \|Ay\|", r"\|\Sigma^{1/2} x\| \ge 0",
    ],
)  # fmt: skip
def test_what_may_be_a_matrix_is_refused(typed):
    with pytest.raises(ParseError, match="may be a matrix"):
        goal(typed, functions=["nabla_f"])


@pytest.mark.parametrize(
    ("typed", "kinds", "meant"),
    [
        ([r"\|Lx\|^2 = L^2 \|x\|^2"], {}, "norm(L*x)^2 = L^2*norm(x)^2"),
        ([r"\|L x\| \le 1", "L > 0"], {"vectors": "x"}, "norm(L*x) <= 1"),
        ([r"\|x - \frac{1}{L} g\| \le 1"], {"vectors": "x, g"}, "norm(x - g/L) <= 1"),
        ([r"C^T D \le 1", "C, D > 1"], {}, "C^T*D <= 1"), (["C^T >= 1"], {}, "C^T >= 1"),
        ([r"(1 - \mu)^T D \le \rho^T r"], {}, "(1 - mu)^T*D <= rho^T*r"),
        ([r"X^\top Y \le 1"], {"vectors": "X, Y"}, "dot(X, Y) <= 1"),
        ([r"\|\mathbf{G}\| \le 1"], {"vectors": r"\mathbf{G}"}, "norm(G) <= 1"),
        ([r"\mathbf{x}^T \mathbf{y} \le 1"], {}, "dot(x, y) <= 1"),
        ([r"\nabla f(x)^T y \le 1"], {}, "dot(nabla_f(x), y) <= 1"),
        ([r"\lambda_i^k \le \lambda_i"], {}, "lambda_i^k <= lambda_i"),
        ([r"I \le I_1 + 2 I_2"], {}, "I <= I_1 + 2*I_2"),
        ([r"KL \le \Delta x", r"K, L, \Delta > 0"], {}, "K*L <= Delta*x"),
        ([r"L \Delta \sigma^2 \le 1"], {}, "Delta*L*sigma^2 <= 1"),
        ([r"\frac{\Delta L}{\sqrt{d t}} \le abcd"], {}, "Delta*L/sqrt(d*t) <= a*b*c*d"),
    ],
)  # fmt: skip
def test_numbers_and_vectors_stay_so(typed, kinds, meant):
    assert goal(*typed, **kinds) == parse(meant)


@pytest.mark.parametrize("claim", ["A[t] >= 0", "A_1 >= 0", r"A_{ij} \ge 0", sp.Symbol("A") >= 0])
def test_a_declared_matrix_is_no_number(claim):
    with pytest.raises(BoundcalcError, match="is a matrix"):
        bc.check(claim, matrices=["A"])


def test_a_matrix_that_a_claim_does_not_hold_changes_nothing():
    assert bc.check("A_max + x^2 >= A_max", matrices=["A"]).status == "proved"


@pytest.mark.parametrize(
    "typed",
    [
        r"(x^T y)^2 \le (x^T x)(y^T y)", r"(a - b)^T c \le 1", r"\theta^T x \le 1",
        r"(\mathbf{x} \cdot \mathbf{y})^2 = 1", r"\mathbf{x}^2 \ge 0", r"|\mathbf{x}| \ge 0",
        r"KL \ge 0 \,", r"Regret_T \le \sqrt{T}", r"Var(X + Y) \ge 0 \,", r"I + II \le 1",
        r"\Delta x \cdot y = x \Delta y", r"dX = \mu dt + \sigma dW", r"\mathrm{d} x = 0",
        r"V^\pi \ge 0", r"x^{\mathrm{opt}} \ge 0", r"x^{k+1} = x^k - \eta g^k",
        r"|e^{i\theta}| = 1", r"|\mathcal{A} + \mathcal{B}| \ge 0", r"\pi = \alpha p",
        r"\{x\} \le x", r"[x] \ge x \,", r"(f + g)(a + b) \ge 0", r"\frac{\delta F}{\delta x} = 1",
        r"\epsilon \le \varepsilon", r"x_+ \le x^+ \,", r"\mathrm{C} \le C", r"|x + iy| \ge 0",
        r"\mathbb{E}_P[X] \ge 0", r"|\vec{x} \cdot \vec{y}| \ge 0", r"\sum_{t=1}^T w^t \le w^1",
        r"|\nabla f(x) \cdot \nabla f(y)| \ge 0", r"|u \cdot v| \le \|u\| \|v\|",
        r"x_i^{t+1} \le x_i^t", r"Q^e \le 1 \,", r"((a - b) - (c - d))^T u \ge 0",
    ],
)  # fmt: skip
def test_other_senses_are_refused(typed):
    with pytest.raises(ParseError):
        goal(typed)

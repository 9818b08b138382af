"""Reading and printing LaTeX."""

import json
from pathlib import Path

import pytest
import sympy as sp

from boundcalc.core.errors import ParseError
from boundcalc.syntax.building.state import Scope
from boundcalc.syntax.printing.to_latex import latex
from boundcalc.syntax.reader import parse, read, read_claim
from boundcalc.terms.claims import Names

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"
FORMULAS = [
    json.loads(line)
    for name in ("latex.jsonl", "latex_notation.jsonl")
    for line in (CLAIMS / name).read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("formula", FORMULAS, ids=lambda formula: formula["id"])
def test_latex_reads_as_its_plain_text(formula):
    assert parse(formula["latex"]) == parse(formula["plain"])


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        (r"1/2\beta", [r"(1/2) \beta", r"1/(2\beta)"]),
        (r"\sigma^2/\mu T", [r"(\sigma^2/\mu) T", r"\sigma^2/(\mu T)"]),
        (r"\log T/\delta", [r"\log(T)/\delta", r"\log(T/\delta)"]),
        (r"\log^{-1} T", [r"1/\log T", r"\exp T"]),
        (r"\log^{(2)} T", ["power", "repeated"]),
        (r"\log 2T", [r"\log(2)T", r"\log(2T)"]),
        (r"\exp(x)^p", [r"(\exp(x))^p", r"\exp[(x)^p]"]),
        (r"\mathbb{E}(X-m)^2", [r"(\mathbb{E}(X-m))^2", r"\mathbb{E}[(X-m)^2]"]),
        (r"\mathbb{E} X \log X", [r"\mathbb{E}(X) \log", r"\mathbb{E}(X \log"]),
        (r"\prod_{t=1}^T a_t x", [r"(\prod_{t=1}^T a_t) x", r"\prod_{t=1}^T (a_t x)"]),
        (r"\sum_{t=1}^T a_t + b_t", [r"\sum_{t=1}^T (a_t + b_t)", "another letter"]),
        (r"2\frac12", [r"2 + \frac12", r"2 \cdot \frac12"]),
        (r"\eta^10", ["{10}", r"{1} \cdot 0"]),
        (r"2{a+b}", ["(a+b)", "without braces"]),
        (r"log(T)^{2}", [r"\log", "l o g"]),
        (r"x^{(k)}", ["sequence x", "power"]),
        (r"\operatorname{sgn} a", [r"\operatorname{sgn}(a)", r"\cdot a"]),
    ],
)
def test_two_readings_are_refused_with_both(typed, readings):
    with pytest.raises(ParseError, match="two readings") as refusal:
        parse(typed)
    assert all(reading in refusal.value.reason for reading in readings)


@pytest.mark.parametrize(
    "typed",
    [
        r"\sum_t^T \eta_t", r"\max_{0 \le x \le 1} x(1 - x)", r"\|x\|_S", r"\nabla^3 f(x)",
        r"\frac{d}{dx} f(x)", r"x \le y \quad \text{a.s.}", r"x \le y \quad \text{(if } x > 0)",
        r"x \overset{d}{=} y", r"a \pm b", r"x = \tilde{O}(1)", r"x = o(1) \,", r"\mathbb{P}(A)",
        r"1 + \dots + n", r"\overline{a + b}", r"\sum_{i=1}^n \sum_{j=1}^n a_{ij}",
        r"a \le b \\ c", r"a - \\ - b", r"x \le y \qquad (x > 0)", r"\frac{a}", r"\alpha^-1",
        r"\begin{pmatrix} 1 \end{pmatrix}", r"a_t \le 1, \quad t = 1, 3, \dots, T", r"\unknown x",
        r"x \le y \quad \text{($x > 0$)}", r"x \le y \quad \text{(only where it is defined)}",
    ],
)  # fmt: skip
def test_nothing_is_dropped_or_guessed(typed):
    with pytest.raises(ParseError):
        parse(typed)


@pytest.mark.parametrize(
    "reason",
    [r"\text{Young's inequality}", r"\text{(Jensen)}", r"(\text{since $x > 0$})", r"\eqref{eq:a}"],
)
def test_a_reason_at_the_end_of_a_row_is_no_condition(reason):
    assert parse(rf"x &\le y && {reason} \\ &\le z") == parse("x <= y <= z")


def test_declarations_change_the_reading():
    formula = r"K(\beta R + b')"
    assert parse(formula) == parse("K*(beta*R + b_prime)")
    assert parse(formula, functions="K") == sp.Function("K")(parse("beta*R + b_prime"))
    assert parse(r"\eta_1 x^{(k)}", sequences=["eta", "x"]) == parse("eta[1]*x[k]")
    assert parse(r"u^T v + u \cdot v", vectors=["u", "v"]) == parse("2*dot(u, v)")


def test_what_is_declared_of_a_letter_holds_of_its_entries():
    names = Names(vectors=frozenset({"g_t"}), random=frozenset({"g_t", "z"}))
    claim = read_claim(r"\mathbb{E}[z_k] \le \left\| \sum_{t=1}^T \eta g_t \right\|", names=names)
    assert "g" in claim.names.vectors
    assert {"g", "z_k"} <= claim.names.random


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [
        ("log(T/delta)^theta", r"\log^{\theta}(T/\delta)"),
        ("log(T)*log(1/delta)^(2*theta)/sqrt(T)",
         r"\frac{\log^{2\theta}(1/\delta) \log T}{\sqrt{T}}"),
        ("O(sqrt(d/n))", r"\mathcal{O}(\sqrt{d/n})"),
        ("eta^2*L/2*norm(g)^2", r"\frac{L \eta^2}{2} \|g\|^2"),
        ("Sum(eta[t], (t, 1, T))/T", r"\frac{1}{T} \sum_{t=1}^T \eta_t"),
        ("max(a, b_prime)", r"\max\{a, b'\}"),
        ("-eta*mu + 1", r"1 - \eta \mu"),
        ("1/sqrt(2*pi*n)", r"\frac{1}{\sqrt{2\pi n}}"),
        ("0 < delta <= 1/e", r"0 < \delta \le \frac{1}{e}"),
        ("sigma_dif*L_bar", r"\bar{L} \sigma_{\mathrm{dif}}"),
    ],
)  # fmt: skip
def test_typesetting(plain, typeset):
    assert latex(parse(plain)) == typeset


def test_roots_that_sympy_split_are_gathered():
    d, n = sp.symbols("d n", positive=True)
    assert latex(sp.sqrt(d / n)) == r"\sqrt{d/n}"


def test_a_symbols_name_cannot_bring_in_commands():
    assert "\\input" not in latex(sp.Symbol(r"\input{secret}%"))


def test_an_expectation_over_a_random_name_is_not_read_as_given_it():
    alone = read(r"\mathbb{E}_{X}[X]", Scope(Names(random=frozenset("X"))))
    assert alone.value == parse("Expect(X)")
    with pytest.raises(ParseError, match="two readings"):
        read(r"\mathbb{E}_{X}[X Y]", Scope(Names(random=frozenset("XY"))))


def test_a_superscript_on_a_vector_is_its_index():
    read = parse(r"\|x^{k+1} - x^0\|^2 + x^T x^k", vectors=["x"])
    assert read == parse("norm(x[k+1] - x[0])^2 + dot(x, x[k])", vectors=["x"])


def test_a_superscript_on_a_declared_sequence_of_numbers_has_two_readings():
    with pytest.raises(ParseError, match=r"write r\^\{\(k\+1\)\} or \(r\)\^\{k\+1\}"):
        parse(r"r^{k+1} \le r^k/2", sequences=["r"])
    assert parse(r"(r)^{k} r^2", sequences=["r"]) == parse("r^k*r^2")
    assert parse(r"\sum_{k=1}^n r_k r^k") == parse("Sum(r[k]*r^k, (k, 1, n))")


@pytest.mark.parametrize("formula", [r"\|x^s - x_s\|", r"\|x_t - x^{(t)}\|"])
def test_indices_above_and_below_may_be_two_sequences(formula):
    with pytest.raises(ParseError, match="above in one place and below in another"):
        parse(formula, vectors=["x"], sequences=["x"])

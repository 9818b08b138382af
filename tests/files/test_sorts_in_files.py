"""What one part of a file shows of a name decides how another part is read."""

import pytest

import boundcalc as bc
from boundcalc.checker.decide import decide
from boundcalc.core.budget import Budget
from boundcalc.core.errors import BoundcalcError
from boundcalc.results.link_claims import link_claim
from boundcalc.syntax.reader import parse

SQUARE = r"\[ (A + B)^2 = A^2 + 2AB + B^2 \]"
LINEAR = r"\[ h(a + b) = h(a - c) + h(b + c) \]"


def last(tex, text):
    return max(tex(text), key=lambda fact: fact.line)


@pytest.mark.parametrize(
    "before",
    [
        r"$A, B \in \mathbb{R}^{d\times d}$", r"$A \in \mathbb{S}^n_+$", r"$A \succeq 0$",
        r"$\mu I \preceq A \preceq L I$", r"$\lambda_{\max}(A) \le 1$", r"$\operatorname{tr}(A)$",
        r"$\det A > 0$", r"$\mathrm{rank}(A) = r$", r"$\|A\|_F \le 1$", r"$\|A\|_{\mathrm{op}}$",
        r"$A = \nabla^2 f(x)$", r"$A = xx^\top$", r"$A = (a_{ij})$", r"$x^\top A^{-1} x$",
        r"$A_1, \dots, A_n \in \mathbb{C}^{n \times m}$", r"$A \in \{0,1\}^{n \times n}$",
        r"\[ A = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \]", r"\[ \|Ax - b\| \le 1 \]",
        r"$A \in \mathrm{GL}_n(\mathbb{R})$", r"$A = \operatorname{diag}(a_1, a_2)$",
        r"$\{A \in \mathbb{R}^{d \times d} : A \succ 0\}$", r"$A^T A$", r"$A + \lambda I$",
        r"$M \in \mathbb{R}^{d \times d}$ and $A = 2M$", r"$x \in \mathbb{R}^d$, $y = Ax$",
        r"$A \succeq 0$ \section{Later} $B > 0$", "Let $A$ and $B$ be matrices.",
        r"Let $A$ be a real, symmetric $n \times n$ matrix.", "For any two matrices~$A, B$,",
        "Suppose that $A$ is\npositive \\emph{definite}.", "The Hessian, $A$, has",
        r"Let \(B\) denote the adjacency matrix of $G$.", "the linear operators $A$, $B$",
        "The norm of the matrix $A$ is a constant.",
    ],
)  # fmt: skip
def test_a_paper_shows_a_matrix(tex, before):
    fact = last(tex, f"{before}\n{SQUARE}")
    assert fact.kind == "skipped"
    assert "may be a matrix" in fact.note


def test_it_may_be_shown_after_the_display(tex):
    assert tex(SQUARE + r" where $A \in \mathbb{R}^{2 \times 2}$.")[0].kind == "skipped"


@pytest.mark.parametrize(
    "before",
    [
        "", "$A, B > 0$", "Let $A$ be the norm of a matrix.",
        "The matrix $M$ has entries $A$, $B$.",
        r"The matrix $A$. \section{Later} Let $A$ be a constant. \section{Last}",
        r"$\mu I \preceq H \preceq A I$",
        r"$A \succeq 0$ \begin{lemma} Let $A > 0$. \end{lemma}",
        "$A \\succeq 0$\n% boundcalc: constant A", "$\\|Ax\\|$\n% boundcalc: given A > 0",
    ],
)  # fmt: skip
def test_a_capital_stays_a_number(tex, before):
    assert last(tex, f"{before}\n{SQUARE}").kind == "step"


def test_the_declaration(tex, bound):
    square = last(tex, f"% boundcalc: matrix A, B\n{SQUARE}")
    assert decide(link_claim(square, *square.links, ()), Budget.of(60)).status == "refuted"
    with pytest.raises(BoundcalcError, match=r"(?s):2.*is a matrix"):
        bound("matrices A, B\nstep s: A*B >= 1")


def test_a_bound_file_with_a_likely_matrix_opens(write):
    text = """
        vector x
        step own: norm(A*B*x) = norm(B*A*x)
        assume first: norm(A*B*x) = a
        assume second: norm(B*A*x) = b
        step through using first, second: a = b
        step apart: a <= a + 1
        """
    steps = bc.verify(write("proof.bound", text)).steps
    assert [step.status for step in steps] == ["unknown", "assumed", "assumed", "unknown", "proved"]
    assert "may be a matrix" in steps[3].note


@pytest.mark.parametrize(
    "display",
    [
        r"(x \cdot y)^2 = (x \cdot x)(y \cdot y)",
        "xy = yx",
        "|x| |y| = |x + y|",
        "x^2 = 1",
        "x'y = 1",
    ],
)
@pytest.mark.parametrize("said", [r"$x, y \in \mathbb{R}^d$", "Let $x$ and $y$ be unit vectors."])
def test_vectors_of_the_prose_are_no_numbers(tex, said, display):
    assert last(tex, rf"{said} \[ {display} \]").kind == "skipped"


def test_vectors_of_the_prose_are_transposed(tex):
    fact = last(tex, r"$x, y \in \mathbb{R}^d$ \[ x^T y \le \|x\| \|y\| \]")
    assert fact.statements == (parse("dot(x, y) <= norm(x)*norm(y)"),)


@pytest.mark.parametrize(
    "before",
    [
        "$h$", r"$\nabla h$", r"$h \in \mathcal{H}$", "$h^* = 1$", r"$\|h\| \le 1$", "$h = g$",
        r"$h \ge 0$ and $h(x)$", r"$h \colon X \to [0, 1]$, $h \le 1$", r"$\sup h \le 1$",
        r"\[ \int h \, d\mu \le 2h \]", r"$R(h) \le 1$",
        r"Let $h \ge 0$ be a function.", r"For convex $h$ with $2h \le 1$,",
        r"$h > 0$, $h'(x) > 0$",
    ],
)  # fmt: skip
def test_evidence_that_is_none(tex, before):
    fact = last(tex, f"{before}\n{LINEAR}")
    assert fact.kind == "skipped"
    assert "two readings" in fact.note


@pytest.mark.parametrize(
    "text",
    [
        f"$h > 0$ {LINEAR}", f"% boundcalc: given h > 0\n{LINEAR}", rf"{LINEAR} \[ 2h \le 1 \]",
        rf"$h \in \mathbb{{R}}$ {LINEAR}", f"% boundcalc: constant h\n{LINEAR}",
        f"Let $h$ be the step size. {LINEAR}",
    ],
)  # fmt: skip
def test_evidence_anywhere_in_a_paper(tex, text):
    assert tex(text)[0].statements == (parse("h*(a + b) = h*(a - c) + h*(b + c)"),)


@pytest.mark.parametrize(
    "before",
    [
        "The Hessian at a point $x$ is the matrix of second derivatives.",
        r"The matrix $x$. \section{Later} Let $x \in \mathbb{R}^d$.",
    ],
)
def test_a_vector_is_not_taken_for_a_matrix(tex, before):
    assert last(tex, before + r"\[ \|2x\| = 2\|x\| \]").kind == "step"


def test_a_set_is_read_only_for_its_size(tex):
    assert last(tex, r"$A \subseteq \mathbb{R}$ \[ A + A = 2A \]").kind == "skipped"
    assert last(tex, r"$A \subseteq V$ \[ |A| \le 2|A| \]").kind == "step"


@pytest.mark.parametrize(
    ("said", "display"),
    [
        (r"Let $z \in \mathbb{C}$.", "|z|^2 = z^2"), ("Let $z$ be a complex number.", r"z^2 \ge 0"),
        ("All logarithms are to base $2$.", r"\log 2 < 1"),
        (r"Here $\log = \log_2$.", r"\log 2 < 1"),
        (r"Let $x, y$ be points in $\mathbb{R}^d$.", "|xy| = |x| |y|"),
        (r"Let $D \subseteq \mathbb{R}^d$ and $x, y \in D$.", "|xy| = |x| |y|"),
        (r"Draw $x \sim \mathcal{N}(0, I_d)$.", r"x^2 \ge 0"),
        (r"Let $A$ and $B$ be $n \times n$.", "(AB)^2 = A^2 B^2"),
        (r"Let $A \in M_n$.", "(AB)^2 = A^2 B^2"),
        (r"Let $A \colon V \to V$ be linear.", "(AB)^2 = A^2 B^2"),
    ],
)  # fmt: skip
def test_the_text_takes_a_reading_away(tex, said, display):
    assert last(tex, rf"\[ {display} \]").kind == "step"
    assert last(tex, rf"{said} \[ {display} \]").kind == "skipped"


@pytest.mark.parametrize(
    ("equation", "status"),
    [
        (r"\sqrt{2} = 1.414", "unknown"), (r"\sqrt{2} = 1.424", "refuted"),
        ("0.25 = 1/4", "proved"),
        (r"2^{30} = 1.07 \times 10^9", "unknown"), (r"2^{30} = 1.07 \times 10^8", "refuted"),
    ],
)  # fmt: skip
def test_a_rounded_decimal_is_no_error(write, equation, status):
    report = bc.verify(write("paper.tex", rf"\[ {equation} \]"))
    assert [step.status for step in report.steps] == [status]


def test_a_comment_outweighs_the_prose(tex):
    text = "% boundcalc: given x > 0\n\\section{Later} $x \\in \\mathbb{R}^d$ \\[ x^2 \\ge 0 \\]"
    assert last(tex, text).kind == "step"


def test_a_policy_is_not_the_constant(tex):
    assert last(tex, r"$\pi \in \Pi$ \[ \pi \le 1 \]").kind == "skipped"
    assert last(tex, r"$\pi \in \Pi$ \[ \sqrt{2\pi} \le 3 \]").kind == "step"


def test_a_bound_file_has_a_function_where_nothing_shows_a_number(write):
    steps = "step same: h(a + b) = h(b + a)\nstep linear: h(a + b) = h(a - c) + h(b + c)\n"
    report = bc.verify(write("proof.bound", steps))
    assert [step.status for step in report.steps] == ["proved", "unknown"]
    report = bc.verify(write("proof.bound", steps + "step later: h^2 >= 0"))
    assert [step.status for step in report.steps] == ["proved"] * 3


def test_braces_group_in_a_statement(bound):
    (step,) = bound(r"step s: 1/{2L} \le \log{1+x} + {2x}^2").values()
    assert step.statements == (parse("1/(2*L) <= log(1 + x) + 2*x^2"),)


def test_a_comment_is_never_refused_for_a_doubt(tex):
    fact = last(tex, "% boundcalc: given c(a + b) > 0, C^T D = KL\n\\[ a \\le b \\]")
    assert fact.kind == "step"

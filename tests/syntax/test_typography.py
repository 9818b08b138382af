"""What changes only how a formula looks changes no reading, and braces group as in print."""

import pytest

from boundcalc.core.errors import ParseError
from boundcalc.syntax.reader import parse, read


@pytest.mark.parametrize(
    "typed",
    [
        r"u \buildrel (a) \over \le u + 1", r"u \buildrel{\rm Jensen}\over{\le} u + 1",
        r"u \mathop{\le}\limits^{(i)} u + 1", r"u \mathop\le^\text{Young}_{(2)} u + 1",
        r"u \hiderel{\le} u + 1", r"u \le u + 1 \qed", r"u \le u + 1. \qquad \blacksquare",
        r"u \le u + 1 \eqno(3.1)", r"u \le u + 1 \leqno{(*)}", r"u \le u + 1 \tag*{$\Box$}",
        r"u \le u + 1 \displaybreak[0]", r"\allowdisplaybreaks[2] u \le u + 1 \cr",
        r"u \le \mkern-3mu u \kern 1.5pt + \hskip 1pt plus 1fil 1",
        r"u \mkern-\thickmuskip \le u + \mskip 2mu 1", r"u \le u + 1 \footnotemark[2]",
        r"u \le u + 1\footnote{Here $u > 0$.}", r"\large u \le {\tiny u} + 1",
        r"u \le \smash[b]{u} + \textcolor[rgb]{1,0,0}{1}", r"u \le {\color[gray]{0.5} u} + 1",
        r"\resizebox{.9\hsize}{!}{$u \le u + 1$}", r"u \le \colorbox{red}{$u$} + \cancel{1}",
        r"u \le \underbracket[1pt]{u}_{\ge 0} + 1 \IEEEyesnumber", r"u \le u \penalty0 + 1",
    ],
)  # fmt: skip
def test_decorations_are_passed_over(typed):
    assert parse(typed) == parse("u <= u + 1")


@pytest.mark.parametrize(
    "mark",
    [
        r"{\mathsf{\scriptscriptstyle T}}", r"\mathsf{T}", r"\mathrm{T}", r"\text{T}", r"{\rm T}",
        r"{\!\top}", r"{{\top}}", r"{\mkern-1.5mu\mathsf{T}}", r"{\textsf{\tiny T}}",
        r"{\scriptscriptstyle\intercal}",
    ],
)  # fmt: skip
def test_transposes(mark):
    assert parse(f"u^{mark} v") == parse("dot(u, v)")


def test_a_wide_skip_parts_two_relations():
    assert parse(r"a \le b \hskip 2em c \le d") == parse("a <= b, c <= d")


@pytest.mark.parametrize(
    ("sign", "defines"),
    [
        (r"\buildrel \text{def}\over =", True), (r"\stackrel{\mbox{\tiny $\Delta$}}{=}", True),
        (r"\overset{\text{def. of } y}{=}", False), (r"\xlongequal{\text{by def}}", False),
    ],
)  # fmt: skip
def test_a_reason_that_cites_a_definition_is_none(sign, defines):
    assert [link.defines for link in read(f"x {sign} y + 1").links] == [defines]


@pytest.mark.parametrize(
    "note", [r"\mathcal{D}", r"\text{\rm\tiny law}", "!", r"\text{w.h.p.}", r"n \to \infty"]
)
def test_a_note_that_makes_another_relation_is_refused(note):
    for sign in (rf"\overset{{{note}}}{{=}}", rf"\buildrel {note} \over ="):
        with pytest.raises(ParseError, match="may change the meaning"):
            parse(f"x {sign} y")


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("{2x}^2", "2*x^2"), ("{{xy}}^{3}", "x*y^3"), ("{2n}!", "2*factorial(n)"),
        ("{2x_1}^2", "2*x_1^2"), (r"{\log x}^2", "log(x^2)"), ("{x^2}^3", "x^6"),
        (r"{\sum_{i=1}^n a_i} b_i", "Sum(a[i]*b[i], (i, 1, n))"), (r"\exp{-x}", "exp(-x)"),
        (r"{\|2u\|}^2", "norm(2*u)^2"), (r"\textcolor{red}{3y}^2", "3*y^2"),
    ],
)  # fmt: skip
def test_braces_group_as_in_print(typed, printed):
    assert parse(typed) == parse(printed)


@pytest.mark.parametrize(
    "typed", ["a/{2b}", "{a/b}c", r"{\log a}b", r"\log{1+x}", "{2x^a}^b", "{a+b}^2", "2{3x}"]
)
def test_braces_settle_no_ambiguity(typed):
    with pytest.raises(ParseError, match="two readings"):
        parse(typed)

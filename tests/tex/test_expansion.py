"""What a paper typesets, beyond what the random documents hold."""

import pytest

from boundcalc.documents.items import Boundary, Inline
from boundcalc.documents.notation import Directive


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\let\nc\newcommand \nc\be{\[}\nc\ee{\]} \be a \ee", "a"),
        (r"\def\[#1\]{\begin{align}#1\end{align}} \[ a \]", r"\begin{align}a\end{align}"),
        (r"\renewcommand{\[}{\left[}\renewcommand{\]}{\right]} $$\[a\]$$", r"\left[a\right]"),
        (r"\NewEnviron{m}[1]{\[#1\BODY\]} \begin{m}{a} b \end{m}", "ab"),
        (r"\begin{IEEEeqnarray*}[\x]{rCl} a \IEEEnonumber \end{IEEEeqnarray*}",
         r"\begin{eqnarray}a\end{eqnarray}"),
        (r"\begin{empheq}[left=\empheqlbrace]{alignat=2} a \end{empheq}",
         r"\begin{alignat}{2}a\end{alignat}"),
        (r"\begin{dmath}[label=x] a \end{dmath}", r"\begin{dmath}a\end{dmath}"),
        (r"$$\eqalign{a\cr b}$$", r"\begin{aligned}a\\b\end{aligned}"),
        (r"\footnote{\todo{\[ a \]}}", "a"),
        (r"\href{a%b$$}{\[ a \]}", "a"),
        (r"\newcolumntype{C}{>{$}c<{$}} \begin{tabular}{>{$}c<{$}} x \end{tabular} $$a$$", "a"),
        (r"\newcommand{\comment}[1]{} \comment{\[ b \]} \[ a \]", "a"),
        (r"\begin{proof}\comment{words} \[ a \] \end{proof}", "a"),
        (r"\excludecomment{x} \begin{x} \[ b \] \end{x} \includecomment{x}\begin{x}\[a\]\end{x}",
         "a"),
        (r"\lstinline{$$} \mintinline{tex}|\[| \[ a \]", "a"),
        (r"\iffalse \newif\ifnew \ifpackage x\fi \iff \ifmine{x} \fi \[ a \]", "a"),
        (r"\iffalse \ifnoconditional x \fi \[ a \]", "a"),
        (r"\ifcase 2 \[b\]\or\[c\]\or\[a\]\else\[d\]\fi", "a"),
        (r"\ifdefined\arxiv \[ b \] \else \[ a \] \fi", "a"),
        (r"\def\e{\ensuremath{a}} \[ \e \text{\e} \]", r"a\text{$a$}"),
        (r"\def\d{2L} \[ \frac1\d x^\d \hat\d \]", r"\frac1{2L}x^2L\hat{2L}"),
        (r"\newcommand\C{a}\newcommand\C{b} \[ \C \]", "a"),
        (r"\providecommand\C{a}\providecommand\lg{b} \[ \C\lg \]", r"a\lg"),
        (r"\let\ln\relax\DeclareMathOperator{\ln}{ln} \[ \ln \]", r"\operatorname{ln}"),
        (r"\let\old\log \def\log{\old_2} \[ \log \]", r"\log_2"),
        (r"\let\l\left \renewcommand\left{\mathopen{}\mathclose\bgroup\l} \[ \left( \]", r"\left("),
        (r"\catcode`\!=\active \def!{a} \[ ! \]", "a"),
        (r"\documentclass{x}\def\C{b}\AtBeginDocument{\def\C{a}}\def\C{c}\begin{document}$$\C$$",
         "a"),
        (r"\AtBeginEnvironment{proof}{\def\C{a}} \begin{proof}\[\C\]\end{proof}", "a"),
        (r"\ifdim 1in<2.5cm \[ b \]\else\[ a \]\fi", "a"),
        (r"\newtheorem{comment}{Comment} \begin{comment}\[ a \]\end{comment}", "a"),
        (r"\usepackage[disable]{todonotes} \todo[inline]{\[ b \]} \[ a \]", "a"),
        (r"\newcount\n \loop\advance\n1 \ifnum\n<3 \repeat \[ \the\n \]", "3"),
        (r"\def\x{a}\foreach \x in {A,...,Z} {\expandafter\xdef\csname c\x\endcsname{\hat\x}}"
         r"\[ \cB\x \]", r"\hatBa"),
        (r"\makeatletter\@tfor\x:=AB\do{\expandafter\edef\csname c\x\endcsname{\x}}\[\cB\]", "B"),
        (r"\def\l#1{\ifx\l#1\else\expandafter\def\csname c#1\endcsname{#1}\expandafter\l\fi}\l AB\l"
         r"\[ \cB \]", "B"),
        (r"\makeatletter\g@addto@macro\normalsize{\parskip=0pt} \normalsize \[ a \]", "a"),
        (r"\expandafter\def\expandafter\log\expandafter{\log_2} \[ \log \]", r"\log_2"),
        (r"\makeatletter\newenvironment{m}{\collect@body\x}{}\def\x#1{\[#1\]}\begin{m}ab\end{m}",
         "ab"),
        (r"\if@twocolumn \def\C{a} \else \def\C{a} \fi \[ \C \]", "a"),
        (r"\begin{tikzpicture}\draw plot (\x, \x^2); \end{tikzpicture} \[ a \]", "a"),
    ],
)  # fmt: skip
def test_one_display(shown, text, expected):
    assert shown(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        r"\ifdraft \[ b \] \fi",
        r"\ifnum\value{page}>1 \[ b \] \fi",
        r"\iftoggle{unset}{\[ b \]}{}",
        r"\IfSubStr{a}{b}{\[ b \]}{}",
        r"\ifdim\x>1pt \def\C{1}\else\def\C{2}\fi \[ \C \]",
        r"\def\C{1}\IfSubStr{a}{b}{\def\C{2}}{} \[ \C \]",
        r"\newif\iflong \ifdraft\longtrue\fi \iflong \[ b \]\fi",
        r"\ifdraft\def\x#1{}\else\def\x#1{#1}\fi \x{\[ b \]}",
        r"\makeatletter\ifdraft\expandafter\@gobble\else\expandafter\@firstofone\fi{\[ b \]}",
        r"\ifdraft\def\be{\[}\else\def\be{$$}\fi \be b",
        r"\ifdraft\excludecomment{x}\else\includecomment{x}\fi \begin{x}\[ b \]\end{x}",
        r"\[ b \ifdraft + 1 \fi \]",
        r"\def\C{1}\pgfmathsetmacro\C{2} \[ \C \]",
        r"\def\C{1}\apptocmd\C{0}{}{} \[ \C \]",
        r"\newcommandx{\eq}[1]{\[ #1 \]} \eq{b}",
        r"\foreach \x/\y in {1/2} {\[ b \]}",
        "\\ifdraft % boundcalc: given b > 0\n\\fi",
        r"\setbox0=\vbox{\[ b \]}",
        r"\begin{empheq}[left={x=}]{align} b \end{empheq}",
        r"\beq x \le 1 \eeq",
        r"\begin{mymath} x = 2y \end{mymath}",
        r"\input{missing}",
        r"\def\x#1;{#1} \[ \x b \]" + "\n\n",
        r"\begin{align} b",
        r"\begin{proof} \[ b \end{proof}",
        "$$ b\n\n",
        "$ b $$ c $$\n\n",
        r"\newcommand\x{",
        r"\iffalse",
        r"\def\x{\x} \[ \x \]",
        r"\def\x{\x\x} \x",
        r"\def\y#1{\y{#1#1}} \[ \y b \]",
        r"\def\x{\csname\x} \[ \x \]",
        r"\def\x{\begingroup\x} \x",
    ],
)
def test_what_cannot_be_told_is_an_entry_and_the_rest_goes_on(shown, text):
    assert shown(text + "\n\\[ a \\]") == ["?", "a"]


def test_a_file_that_may_end_leaves_the_rest_in_doubt(shown):
    assert shown(r"\[ a \] \ifdraft\end{document}\fi \[ b \]") == ["a", "?"]


def test_each_token_keeps_its_line(displays):
    text = "\\NewEnviron{m}{\\[\\BODY\\]}\\def\\x{\n\\[ c \\]}\n\\begin{m}a\n\n= b\\end{m}\n\\x"
    first, second = (display.passage for display in displays(text))
    assert (first.line, first.line_at(first.text.index("=")), second.line) == (3, 5, 6)


def test_a_restated_theorem_is_typeset_again(displays):
    text = (
        "\\begin{restatable}[N]{lemma}{main}\n% boundcalc: skip\n\\[a\\]\\end{restatable}\n\\main*"
    )
    assert [(d.passage.line, d.mode) for d in displays(text)] == [(3, "skip"), (4, "skip")]


def statements(items):
    return [i.body.text.strip() for i in items if isinstance(i, Directive)]


def test_comments_count_only_where_tex_reads(items):
    said = "% boundcalc: given {}\n".format
    text = (
        f"\\def\\no#1{{}}\\def\\yes#1{{#1}}\\iffalse{said('a')}\\else{said('b')}\\fi"
        f"\\no{{{said('c')}}}\\yes{{{said('d')}}}\\begin{{comment}}{said('e')}\\end{{comment}}"
        f"\\yes{said('f')}{{}}\\[ x {said('g')} \\]"
    )
    assert statements(items(text)) == list("bdfg")


def test_a_comment_has_the_macros_of_its_place(items):
    text = (
        "% boundcalc: given \\C\n\\def\\C{a}\\begin{proof}\\def\\C{b}\n"
        "% boundcalc: given \\C\n\\end{proof}\\[ x \\]"
    )
    assert statements(items(text)) == ["a", "b"]


def test_a_mark_goes_to_the_next_display_that_is_typeset(displays):
    text = (
        "\\newcommand\\x[1][a]{\\[#1\\]} \\x\n% boundcalc: assume\n\\iffalse\\[b\\]\\fi \\x[c] \\x"
    )
    assert [display.mode for display in displays(text)] == ["", "assume", ""]


def test_scopes_and_inline_mathematics(items):
    found = items(r"\newtheorem{lem}{L}\def\e{x}\section*{A}\begin{lem}$\e$\end{lem}\begin{center}")
    assert [(i.kind, i.name) for i in found if isinstance(i, Boundary)] == [
        ("section", "section"), ("begin", "lem"), ("end", "lem"),
    ]  # fmt: skip
    assert [i.passage.text for i in found if isinstance(i, Inline)] == ["x"]

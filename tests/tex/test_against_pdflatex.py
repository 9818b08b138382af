"""Random documents, whose displays must hold the digits that pdflatex typesets in them."""

import os
import random
import re
import shutil
import subprocess

import pytest

from boundcalc.documents.tex.meanings import standard_commands

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
# Set this for a longer run.
DOCUMENTS = int(os.environ.get("BOUNDCALC_TEX_DOCUMENTS", "6"))

# Each digit or `<` in a formula writes itself to a file, once it reaches a page.
RECORDER = r"\newwrite\seen \immediate\openout\seen=seen.txt" + "".join(
    rf"""
\begingroup\lccode`\~=`\{c} \lowercase{{\endgroup\def~}}{{\write\seen{{{c}}}x}}\mathcode`\{c}="8000
"""
    for c in "<0123456789"
)
PREAMBLE = r"""
\usepackage{amsmath,amsthm,ifthen,verbatim,etoolbox,mathtools,empheq,url}
\newcommand{\va}{1}\def\vb{2}\let\vc=3\newcommand*\vd{4}
\newif\ifone \newif\iftwo \twotrue \newtoggle{long}\newboolean{short}\newcounter{n}\newcount\m
\newtheorem{lemma}{Lemma}
\newcommand{\pair}[2][7]{#2#1}
\def\swap#1,#2;{#2#1}
\def\twice(#1){#1#1}
\def\maker#1{\def\made##1{#1##1}}\maker5
\NewDocumentCommand{\many}{s o m D||{8}}{\IfBooleanTF{#1}{0}{1}\IfValueT{#2}{#2}#3#4}
\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}
\makeatletter \def\starred{\@ifstar{6}{\@ifnextchar[{\@with}{9}}}\def\@with[#1]{#1#1}\makeatother
\newcommand{\eq}[1]{\begin{align}#1\end{align}}
\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}
\def\ba#1\ea{\begin{align*}#1\end{align*}}
\newenvironment{calc}[1][0]{\equation<#1}{\endequation}
\newenvironment{local}[1]{\def\va{#1}}{}
\newenvironment{hide}{\comment}{\endcomment}
\NewDocumentEnvironment{whole}{+b}{#1#1}{}
\newcommand{\ignore}[1]{}\newcommand{\keep}[1]{#1}
"""
TERMS = [
    "D", "D", r"\V ", r"\V ", r"\V ", r"\pair{T}", r"\pair[D]{T}", r"\pair\V ", r"\swap D,{T};",
    r"\twice(D\V)", r"\made{T}", r"\many*{T}{}", r"\many[D]{D}|D|", r"\abs*{T}", r"\abs[\big]{T}",
    r"\starred*", r"\starred[D]", r"\starred{}", r"{\def\V{D}T}", r"\csname va\endcsname ",
    r"I T\else T\fi ", r"\ensuremath{T}", r"\arabic{n}", r"\the\m\relax ",
    r"\the\numexpr(D+\m)*D/2\relax ", r"\iftoggle{long}{T}{T}",
    r"\expandafter\pair\expandafter{\V}",
    r"\ifthenelse{C}{T}{T}", r"\mathchoice{D}{x}{x}{x}", "%D\nD",
    r"\relax\ifmmode D\else D\fi ",
]  # fmt: skip
TESTS = [
    r"\iftrue", r"\iffalse", r"\ifone", r"\iftwo", r"\unless\ifone", r"\ifx\V\V",
    r"\ifx\U\undefined",
    r"\ifdefined\U", r"\ifnum\m>D", r"\ifodd\value{n}", r"\if0D", r"\ifcsname va\endcsname",
    r"\expandafter\ifx\csname none\endcsname\relax", r"\ifcase\m\relax\or", r"\ifnum\va=\vd\relax",
]  # fmt: skip
CONDITIONS = [
    r"\boolean{short}", r"\equal{\va}{D}", r"\value{n}<D", r"\not\boolean{short}\and D>D",
    r"\isundefined{\U}\OR\(D=D\and\isodd{D}\)",
]  # fmt: skip
DISPLAYS = [
    r"\[<TT\]", r"$$<T$$", r"\eq{<T&T\\ T}", r"\be<T\ee ", r"\ba<T\ea ", r"\begin{calc}T\end{calc}",
    r"\begin{calc}[D]T\end{calc}", r"\begin{gather*}<T\\ T\end{gather*}",
    r"\begin{align}<\def\V{D}T&T\end{align}", r"\begin{empheq}[box=\fbox]{align}<T\end{empheq}",
]  # fmt: skip
STATEMENTS = [
    r"\def\V{D}", r"\gdef\V{D}", r"\edef\va{\vb D}", r"\xdef\vd{\va}", r"\let\V=\V ", r"\def\U{}",
    r"\global\let\V\V ", r"\renewcommand{\V}{D}", r"\providecommand{\V}{D}", r"\let\U\undefined ",
    r"\onetrue ", r"\onefalse ", r"\global\twofalse ", r"\toggletrue{long}", r"\togglefalse{long}",
    r"\setboolean{short}{true}", r"\stepcounter{n}", r"\setcounter{n}{D}", r"\m=D ", r"\maker{D}",
    r"\advance\m by -D ", "Words $x$$y$ and \\$ and \\%. ", "\n\n", "% \\[<D\\]\n", r"\url{a/b}",
]  # fmt: skip
BLOCKS = [
    r"{B}", r"\begingroup B\endgroup ", r"\begin{lemma}B\end{lemma}", r"\begin{proof}B\end{proof}",
    r"\begin{local}{D}B\end{local}", r"I B\fi ", r"I B\else B\fi ", r"\ignore{B}", r"\keep{B}",
    r"\iftoggle{long}{B}{B}", r"\ifthenelse{C}{B}{B}", r"\begin{whole}B\end{whole}", "F",
]  # fmt: skip
# These change how characters are read, so they cannot stand in an argument.
RAW = [
    "\\begin{comment}\nB\n\\end{comment}\n", "\\begin{hide}\nB\n\\end{hide}\n", r"\url{a%b}",
    r"\verb|$$ \[ %|", "\\begin{verbatim}\n\\iffalse $$ {\n\\end{verbatim}\n",
]  # fmt: skip


class Document:
    """In a template, each capital that is no part of a command stands for something random."""

    def __init__(self, seed):
        self.rng, self.files = random.Random(seed), {}

    def filled(self, template, depth):
        return re.sub(r"\\[UV]|\\[a-zA-Z]+|[BCDFIT]", lambda m: self._part(m[0], depth), template)

    def _part(self, letter, depth):
        rng = self.rng
        if letter == "F":
            name = f"part{rng.randrange(10**9)}"
            self.files[f"{name}.tex"] = self.filled("B\\endinput\n\\[<D\\]", depth)
            return rf"\input{{{name}}}"
        if letter == "B":
            kinds = [DISPLAYS, STATEMENTS, STATEMENTS, *[BLOCKS] * (depth < 3)]
            return "".join(self.filled(rng.choice(rng.choice(kinds)), depth + 1) for _ in range(3))
        if letter in "CIT":
            choices = {"C": CONDITIONS, "I": TESTS, "T": TERMS[: 5 if depth > 3 else None]}[letter]
            return self.filled(rng.choice(choices), depth + 1)
        fixed = {
            "D": "0123456789",
            r"\V": (r"\va", r"\vb", r"\vc", r"\vd"),
            r"\U": (r"\ua", r"\ub"),
        }
        return rng.choice(fixed.get(letter, [letter]))

    def text(self):
        blocks = [self.rng.choice(RAW) if self.rng.random() < 0.2 else "B" for _ in range(40)]
        body = "\n".join(self.filled(r"\def\vc{D}" * (n == 0) + b, 0) for n, b in enumerate(blocks))
        return (
            rf"\documentclass{{article}}{PREAMBLE}\begin{{document}}RECORDER{body}\end{{document}}"
        )


def compiled(folder, text):
    (folder / "oracle.tex").write_text(text)
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "oracle"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    return (folder / "seen.txt").read_text().split()


@pytest.mark.parametrize("seed", range(DOCUMENTS))
def test_a_random_document(seed, tmp_path, displays):
    document = Document(seed)
    text = document.text()
    found = displays(text.replace("RECORDER", ""), document.files)
    typeset = "".join(compiled(tmp_path, text.replace("RECORDER", RECORDER))).split("<")[1:]
    assert [display.fault for display in found if display.fault] == []
    assert [re.sub(r"\D", "", display.passage.text) for display in found] == typeset
    assert len(typeset) > 10


def test_each_standard_command_is_one(tmp_path):
    tests = "\n".join(
        rf"\ifcsname {name[1:]}\endcsname\else\immediate\write\seen{{{name[1:]}}}\fi"
        for name in [*standard_commands(), r"\norm"]
    )
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert compiled(tmp_path, rf"{preamble}{RECORDER}{tests}\end{{document}}") == ["norm"]

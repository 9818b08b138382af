"""The files that a paper reads."""

import pytest

import boundcalc as bc

REPOSITORY = {".git/HEAD": "", "shared/proof.tex": r"\[ 1 \le 2 \]"}


def test_inputs_are_followed_up_to_the_repositorys_root(shown):
    assert shown(r"\input{../shared/proof}", REPOSITORY, "paper/main.tex") == [r"1\le2"]


def test_nothing_beyond_the_root_is_read(displays, tmp_path):
    files = {"secret.tex": r"\[ a \]", "secret.sty": r"\def\C{a}", "repository/.git": ""}
    (tmp_path / "repository").mkdir()
    (tmp_path / "repository/link.tex").symlink_to(tmp_path / "secret.tex")
    lines = [
        r"\input{../secret}", rf"\input{{{tmp_path}/secret}}", r"\input{link}",
        r"\input{../absent}", r"\import{../}{secret}", r"\usepackage{../secret}",
    ]  # fmt: skip
    found = displays("\n".join(lines), files, "repository/main.tex")
    assert ["outside the root" in display.fault for display in found] == [True] * 6


def test_the_root_can_be_given(items, tmp_path):
    items(r"\input{../shared/proof}", REPOSITORY, "paper/main.tex")
    main = tmp_path / "paper/main.tex"
    assert [step.status for step in bc.verify(main, root=main.parent).steps] == ["skipped"]
    assert [step.status for step in bc.verify(main, root=tmp_path).steps] == ["proved"]
    with pytest.raises(bc.BoundcalcError, match="not inside the root"):
        bc.verify(main, root=tmp_path / "shared")


def test_missing_figures_and_system_files_change_nothing(shown):
    text = r"\input glyphtounicode \input{plot.pdf_tex}\input{a.tikz}\InputIfFileExists{b}{}{\[a\]}"
    assert shown(text) == ["a"]


def test_a_damaged_input_is_an_entry(shown):
    assert shown(r"\input{b}" + "\n\\[a\\]", {"b.tex": b"\0"}) == ["?", "a"]


def test_a_byte_that_is_not_utf_8_in_prose_or_a_comment(shown):
    assert shown("% é\nDéjà vu\\[ a % é\n\\] é}".encode("latin-1")) == ["a"]


def test_imports_look_in_their_own_folder_first(shown):
    files = {
        "a/one.tex": r"\input{two}\subimport{b/}{three}\input{four}", "a/two.tex": "$$a$$",
        "two.tex": "$$x$$", "a/b/three.tex": "$$b$$", "four.tex": "$$c$$",
    }  # fmt: skip
    assert shown(r"\import{a/}{one}\input{two}", files) == ["a", "b", "c", "x"]


def test_include_only(shown):
    files = {"a.tex": "$$a$$", "b.tex": "$$b$$"}
    assert shown(r"\includeonly{ b.tex,c }\include{a}\include{b}", files) == ["b"]


def test_a_subfile_within_its_paper_and_by_itself(shown):
    main = r"\documentclass{x}\def\C{a}\begin{document}\subfile{parts/one}$$c$$\end{document}"
    part = "\\documentclass[../main]{subfiles}\n\\begin{document}$$\\C$$\\end{document}$$b$$"
    assert shown(main, {"parts/one.tex": part, ".git": ""}) == ["a", "c"]
    assert shown(part, main="parts/one.tex") == ["a"]


def test_a_style_file_takes_its_options(shown):
    style = r"""
        \newif\if@long \DeclareOption{long}{\@longtrue}\ProcessOptions\relax
        \if@long \def\C{a}\else\def\C{b}\fi \[ x \] \begingroup"""
    for options, expected in (("[long]", "a"), ("", "b")):
        assert shown(rf"\usepackage{options}{{mine}}\[ \C \]", {"mine.sty": style}) == [expected]


def test_a_class_changes_only_the_looks_of_displays(shown):
    files = {"venue.cls": r"\def\equation{\@start$$}\def\endequation{\@number$$}\def\C{a}"}
    text = r"\documentclass{venue}\begin{document}\begin{equation}\C\end{equation}"
    assert shown(text, files) == [r"\begin{equation}a\end{equation}"]


def test_skip_leaves_out_an_input(shown):
    assert shown("% boundcalc: skip\n\\input{b}\\[a\\]", {"b.tex": "$$b$$"}) == ["a"]


def test_a_file_may_input_itself_behind_a_conditional(shown):
    assert shown(r"\ifx\seen\undefined\def\seen{}\input{main}\fi $$a$$") == ["a", "a"]

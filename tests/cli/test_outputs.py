"""No output destroys a user's work."""

import os
import re
import shutil
from pathlib import Path

import pytest

from boundcalc.render.bibliography import Bibliography

PAPER = "\\documentclass{article}\n\\begin{document}\n\\[ x^2 \\ge 0 \\]\n\\end{document}\n"
OWN_ENTRY = "@book{mine,\n  author = {Müller, A.},\n  title = {Mine}\n}"
CITED = "@misc{small_2020,"


def folder():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def prior(run, small_paper):
    return lambda options: run("table --kind prior", [small_paper], options)


@pytest.mark.parametrize(
    "name", ["paper.tex", "PAPER.TEX", "proof.bound", "paper.py", "macros.sty", "link.md"]
)
def test_a_source_is_replaced_only_by_force(prior, name):
    Path("refs.bib").write_text(OWN_ENTRY, encoding="utf-8")
    if name == "link.md":
        Path(name).symlink_to("paper.tex")
    Path(name).write_text(PAPER)
    before = folder()
    for options in (f"--bib refs.bib -o {name}", f"--bib {name} -o new.tex"):
        found = prior(options)
        assert (found.status, folder()) == (2, before)
        assert "--force" in found.err
    assert prior(f"--bib refs.bib -o {name} --force").status == 0
    assert "documentclass" not in Path(name).read_text(encoding="utf-8")
    assert Path("refs.bib").read_text(encoding="utf-8").startswith(OWN_ENTRY)


def test_a_table_does_not_replace_a_bibliography(prior):
    Path("refs.bib").write_text(OWN_ENTRY, encoding="utf-8")
    assert prior("--format latex -o refs.bib").status == 2
    assert prior("-o refs.bib").status == 0
    text = Path("refs.bib").read_text(encoding="utf-8")
    assert text.startswith(OWN_ENTRY)
    assert CITED in text


@pytest.mark.parametrize("first", ["", "--standalone"])
def test_our_own_table_is_replaced_until_it_is_edited(prior, first):
    table = Path("table.tex")
    table.touch()
    assert prior(f"-o table.tex {first}").status == 0
    assert table.read_text(encoding="utf-8") == prior(first).out
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    assert prior("-o table.tex --caption Second").status == 0
    ours = table.read_text(encoding="utf-8")
    assert "Second" in ours
    for edited in (ours + "As the table shows", PAPER + ours, ours.replace("Second", "Mine")):
        table.write_text(edited, encoding="utf-8")
        assert "was edited" in prior("-o table.tex").err
        assert table.read_text(encoding="utf-8") == edited


def test_a_table_without_a_checksum_is_replaced_only_by_itself(prior):
    Path("table.tex").write_text(re.sub("% Written by.*\n", "", prior("").out), encoding="utf-8")
    assert prior("-o table.tex --caption Second").status == 2
    assert prior("-o table.tex").status == 0
    assert prior("-o table.tex --caption Second").status == 0


@pytest.mark.parametrize("other", ["out", "./out", "link"])
def test_two_outputs_do_not_share_a_file(prior, other):
    Path("link").symlink_to("out")
    assert "both name" in prior(f"-o out --bib {other}").err
    assert not folder()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_a_bibliography_gains_only_what_it_lacks(prior, encoding, line_end):
    path = Path("refs.bib")
    old = (OWN_ENTRY + "\n% no line end").replace("\n", line_end).encode(encoding)
    path.write_bytes(old)
    assert prior("--bib refs.bib").status == 0
    new = path.read_bytes()
    assert new.startswith(old)
    assert line_end + CITED in new.decode(encoding)
    assert set(re.findall(r"\r\n?|\n", new.decode(encoding))) == {line_end}
    again = prior("--bib refs.bib")
    assert (again.status, again.err, path.read_bytes()) == (0, "", new)


@pytest.mark.parametrize(
    ("held", "is_added"),
    [
        ("@Article { key ,\n title = {A}}", False),
        ("@misc(KEY, title = {A})", False),
        ("@misc{key2, crossref = {key}}", True),
        ("% @misc{key,\n% title = {A}}", True),
        ("@comment{key, to do}", True),
    ],
)
def test_keys_are_found_as_bibtex_finds_them(held, is_added):
    added = Bibliography(held.encode()).adding({"key": "@misc{key, title = {É}}"})
    assert added.decode("ascii") == held + "\n\n@misc{key, title = {\\'E}}\n" * is_added


def test_a_key_that_names_another_work_is_pointed_out(prior):
    Path("refs.bib").write_text("@misc{small_2020, title = {Something else}}")
    assert "keeps its own small_2020" in prior("--bib refs.bib").err


@pytest.mark.parametrize("page", ["steps.txt", "symbolic.html", "hard.html", "main.html"])
def test_the_audit_page_replaces_no_input(run, page):
    Path("paper.tex").write_text("\\input{steps.txt}\n")
    Path("steps.txt").write_text("\\[ x^2 \\ge 0 \\]\n")
    Path("symbolic.html").symlink_to("steps.txt")
    Path("main.html").symlink_to("paper.tex")
    os.link("paper.tex", "hard.html")
    before = folder()
    assert run("verify paper.tex --html", page).status == 2
    assert folder() == before
    assert run("verify paper.tex --force --html", page).status == 0
    assert "<html" in Path(page).read_text(encoding="utf-8")


def test_the_audit_page_replaces_an_earlier_one(run):
    Path("paper.tex").write_text(PAPER)
    assert [run("verify paper.tex --html audit.html").status for _ in range(2)] == [0, 0]


def test_what_a_paper_in_python_reads_is_an_input(run, small_paper):
    shutil.copy(small_paper, "paper.py")
    with open("paper.py", "a") as paper:
        paper.write("\nfor name in ('data.csv', 'data.svg'):\n    open(name).close()\n")
    for name in ("data.csv", "data.svg"):
        Path(name).write_text("measured")
    assert "is an input" in run("table paper.py -o data.csv").err
    assert "is an input" in run("plot paper.py:4.1 --over T -o data.svg").err
    assert Path("data.csv").read_text() == Path("data.svg").read_text() == "measured"


def test_a_plot_is_not_written_through_a_link_to_a_source(run):
    Path("paper.tex").write_text(PAPER)
    Path("plot.svg").symlink_to("paper.tex")
    assert run("plot 1/T --over T -o plot.svg").status == 2
    assert Path("paper.tex").read_text() == PAPER

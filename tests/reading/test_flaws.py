"""Findings that come with no proved correction."""

import boundcalc as bc
from boundcalc.checker.links import slips
from boundcalc.checker.links.settling import settle
from boundcalc.core.budget import Budget
from boundcalc.documents.proof_files import read_proof_file
from boundcalc.results.catalogue import shelved_conclusion

KNOWN = "".join(rf"We use $u_{{{n}}} = a + b x + y$. " for n in range(60))
STEP = r"\begin{proof} We have \[ h(a + b) = a x + %s \] \end{proof}"


def entry(paper, source):
    paper.write_text(source)
    return bc.verify(paper).steps[-1]


def test_a_symbol_is_stray_only_if_a_long_paper_has_it_nowhere_else(paper):
    found = entry(paper, f"$h$ {KNOWN}" + STEP % r"\chi")
    assert (found.status, found.suggestion) == ("suspect", None)
    assert r"\chi stands nowhere else" in found.note
    assert entry(paper, rf"$h$ and $\chi$ {KNOWN}" + STEP % r"\chi").status == "unknown"
    assert entry(paper, STEP % r"\chi").status == "unknown"


def test_a_flaw_comes_after_a_proved_correction_and_survives_the_cache(paper):
    paper.write_text(
        "\\begin{proof} We have\n\\[ R \\le \\sum_{i=1}^K u_k v_k . \\]\nAlso\n"
        "\\[ \\|x - g\\|^2 = \\|x\\|^2 + 2 \\langle g, x \\rangle + \\|g\\|^2 . \\]\n\\end{proof}"
    )
    for _ in range(2):
        assert [step.line for step in bc.verify(paper).failures] == [4, 2]


def test_a_comment_accepts_a_flawed_link(paper):
    source = "% boundcalc: accept\n\\[ R \\le \\sum_{i=1}^K u_k v_k . \\]"
    assert entry(paper, source).status == "assumed"


def test_an_exact_fit_is_named_but_not_suggested_if_it_is_not_proved(paper, monkeypatch):
    paper.write_text(
        r"\[ \|x - \eta g\|^2 = \|x\|^2 + 2 \eta \langle g, x \rangle + \eta^2 \|g\|^2 \]"
    )
    (place,) = read_proof_file(paper, None, shelved_conclusion).in_text.values()
    monkeypatch.setattr(slips, "supported", lambda *_: None)
    *_, outcome = settle(place.placed.task, Budget.of(10))
    assert (outcome.slip.change, outcome.slip.support) == ("on the right, + should be -", None)

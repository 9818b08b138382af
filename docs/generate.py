"""Write catalogue.md and errata.md from the theorems, and run the notebooks again.

From the repository's root, with the `dev` extra installed: `python docs/generate.py`.
"""

import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import boundcalc as bc
from boundcalc.render.findings import caveat, evidence, in_short
from boundcalc.render.markdown import escaped, markdown, result_markdown
from boundcalc.render.output_files import write_file
from boundcalc.results.report import CheckedErratum

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
NOTICE = "<!-- Written by `python docs/generate.py` from theorems/. Do not edit. -->"

CATALOGUE = """\
# Catalogue

Every result that `boundcalc list` names. `boundcalc show` adds the tree of what one rests on.
Bounds are the repaired ones (see the [errata](errata.md)). A *stated* rate is what the paper
prints, and a *derived* rate is computed from the explicit bound. Both hold on the region shown
with them."""

ERRATA = """\
# Errata

Each step of the papers is entered as printed and checked. These are the places where that did not
go through, each with a repair. The papers were read as extracted text, so a lost sign or bracket
may not be the authors'. `boundcalc errata` checks this list afresh.

A step is **refuted** when an exact point, or for an order of magnitude a path, meets its
hypotheses and breaks it. That is a finding about the one inference, not about the theorem. A
**gap** is an inference without a reason, or a slip of notation, that no number refutes.

| Effect | What the repair changes |
|---|---|
| typo | Nothing but the line itself |
| constant | A constant of the bound, but not its rate |
| gap | The argument or its hypotheses, but not the rate |
| rate | The rate |"""


def _heading(result: bc.Result) -> str:
    paper = result.paper
    return f"## `{paper.id}`\n\n*{escaped(paper.title)}*. {escaped(paper.citation)}."


def catalogue_page() -> str:
    blocks = [NOTICE, CATALOGUE]
    for paper, found in groupby(bc.catalogue(), lambda result: result.paper.id):
        results = list(found)
        blocks += [_heading(results[0]), bc.table(paper, format="markdown").strip()]
        blocks += [result_markdown(result, tree=False) for result in results]
    return "\n\n".join(blocks) + "\n"


def errata_page() -> str:
    blocks = [NOTICE, ERRATA]
    for paper, errata in groupby(bc.errata(), lambda erratum: erratum.paper):
        results = bc.catalogue(paper)
        blocks.append(_heading(results[0]))
        for owner, own in groupby(errata, lambda erratum: erratum.record.owner):
            blocks.append(f"### {escaped(bc.theorem(f'{paper}:{owner}').label)}")
            blocks += ["\n".join(_erratum(erratum, results)) for erratum in own]
    return "\n\n".join(blocks) + "\n"


def _erratum(erratum: CheckedErratum, results: list[bc.Result]) -> Iterator[str]:
    record, step = erratum.record, erratum.step
    yield f"**{escaped(record.equation)}**: {erratum.status}; effect: {record.effect}."
    yield f"{escaped(record.note)}\n"
    yield f"- Printed: {markdown(in_short(step, results) if step else (record.printed,))}"
    if step:
        yield f"- Evidence: {' '.join(map(markdown, evidence(step)))}"
    for repair in erratum.repair_steps:
        status = "; ".join(filter(None, (repair.status, caveat(repair))))
        yield f"- Repair ({status}): {markdown(in_short(repair, results))}"
    if isinstance(record.repair, str):
        yield f"- Repair: {escaped(record.repair)}"


PAGES = {"catalogue.md": catalogue_page, "errata.md": errata_page}


def executed(notebook: Path) -> str:
    """The notebook with fresh outputs, from this checkout. Raises if a cell does."""
    import nbformat
    from nbclient import NotebookClient

    content = nbformat.read(notebook, as_version=4)
    client = NotebookClient(content, timeout=1200, record_timing=False, coalesce_streams=True)
    client.execute(cwd=str(notebook.parent), env={**os.environ, "PYTHONPATH": str(ROOT)})
    content.metadata.language_info = {"name": "python"}
    return f"{nbformat.writes(content)}\n"


if __name__ == "__main__":
    for name, page in PAGES.items():
        write_file(ROOT / "docs" / name, page())
    for path in NOTEBOOKS:
        write_file(path, executed(path))

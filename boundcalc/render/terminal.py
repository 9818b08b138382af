"""Results in the terminal."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from threading import Thread

from ..checker.worker import start_workers
from ..results.foundations import listing_problems, listing_remarks
from ..results.results import Result
from ..results.sheet import Section, has_rate, sheet, tree_lines
from .lines import folded, line_text


def listing(results: Sequence[Result]) -> str:
    """One line for each result, under its paper."""
    labels = {result: result.label + _case_names(result) for result in results}
    width = max(map(len, labels.values()), default=0)
    blocks = []
    for paper, own in groupby(results, lambda result: result.paper):
        lines = list(folded(": ".join(filter(None, (paper.id, paper.title)))))
        for result in own:
            lines += folded(f"{labels[result]:<{width}}  {result.title}", "  ", " " * (width + 4))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _case_names(result: Result) -> str:
    return f" ({', '.join(case.name for case in result.cases)})" * (len(result.cases) > 1)


def _sheet_and_proof(result: Result) -> list[Section]:
    """The sections. While a worker derives their rates, this process enters the proof."""

    def enter_proof() -> None:
        with suppress(Exception):  # it is raised again where the proof is used
            _ = result.argument

    if not has_rate(result):
        return sheet(result)
    start_workers(1)
    entering = Thread(target=enter_proof, daemon=True)
    entering.start()
    sections = sheet(result)
    entering.join()
    return sections


def result_text(result: Result) -> str:
    lines = [*folded(f"{result.label}: {result.title}"), *folded(result.paper.citation)]
    for section in _sheet_and_proof(result):
        lines += ["", section.title]
        lines += [row for line in section.lines for row in line_text(line, "  ")]
    if tree := list(tree_text(result, "  ")):
        lines += ["", "Rests on (`boundcalc verify` checks the steps between)", *tree]
    if findings := [*listing_problems(result), *listing_remarks(result)]:
        lines += ["", "Remarks", *(row for finding in findings for row in folded(finding, "  "))]
    return "\n".join(lines)


def tree_text(result: Result, indent: str) -> Iterator[str]:
    """What a result rests on, with long labels folded inside the tree's lines."""
    for line in tree_lines(result):
        branch, label = re.split(r"(?<=[└├] )", line, maxsplit=1)
        below = branch.replace("└", " ").replace("├", "│")
        yield from folded(label, indent + branch, f"{indent}{below}  ")

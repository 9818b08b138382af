"""An audit and its errata in the terminal. What is wrong comes first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..results.findings import (
    MOST_REPAIRED,
    caveat,
    counted,
    in_short,
    is_excused,
    outcome,
    place,
    repair_standing,
    standings,
    wanted_declarations,
)
from ..results.report import UPPER_BOUND_ALONE, CheckedErratum, Report, Step
from ..results.results import Result
from ..results.sheet import joined
from ..syntax.printing.to_text import text
from .lines import WIDTH, folded, plain
from .terminal import tree_text
from .witnesses import in_brief

# Of steps that are not themselves wrong, the summary lists this many of each kind.
_MOST_LISTED = 10


def report_text(report: Report, *, strict: bool = False, verbose: bool = False) -> str:
    blocks = [
        _wrong(report),
        _every_step(report) if verbose else _unsettled(report),
        _headed("Declarations needed", _paragraphs(wanted_declarations(report))),
        _errata_in_brief(report.errata),
        _results(report, verbose),
        _headed("Remarks", _paragraphs(report.remarks)),
        _tally(report, strict),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _headed(title: str, rows: Iterable[str]) -> list[str]:
    return [title, *listed] if (listed := list(rows)) else []


def _paragraphs(sentences: Iterable[str]) -> Iterator[str]:
    return (row for sentence in sentences for row in folded(sentence, "  "))


def _entry(step: Step, details: Iterable[str] = (), *, given: bool = False) -> Iterator[str]:
    """A line that editors follow, then the step as it was read."""
    recorded = " (a recorded erratum)" if step.erratum else ""
    yield f"{place(step)}: {step.status}{recorded}: {step.title}"
    lines = [step.statement]
    if given and step.given and step.claim is not None:
        lines.append(f"given {', '.join(map(text, step.given))}")
    if given and step.uses:
        lines.append(f"using {', '.join(step.uses)}")
    if given and step.failure is not None:
        lines.append(f"failing with probability at most {text(step.failure)}")
    lines += [*details, *([f"It {caveat(step)}."] if step.rests_on else [])]
    yield from _paragraphs(lines)


def _wrong(report: Report) -> Iterator[str]:
    for position, step in enumerate(report.failures):
        yield from _entry(step, step.details(repairs=position < MOST_REPAIRED), given=True)
    for problem in report.problems:
        yield from folded(f"problem: {problem}")


def _unsettled(report: Report) -> Iterator[str]:
    for step in report.open_steps():
        if not is_excused(step):
            yield from _entry(step, step.details())
    # A result's own line says what it rests on; a proof file has only its steps.
    in_files = [step for step in report.steps if not step.result]
    proved = [step for step in in_files if step.status == "proved"]
    kinds = {
        "unknown": list(filter(is_excused, report.steps)),
        "skipped": [step for step in report.steps if step.status == "skipped"],
        "sampled": [step for step in report.steps if step.status == "sampled"],
        "proved as upper bounds alone": [s for s in proved if UPPER_BOUND_ALONE in s.note],
        "proved from unsettled steps": [
            s for s in proved if {*s.rests_on} - {"assumed"} and UPPER_BOUND_ALONE not in s.note
        ],
        "assumed": [step for step in in_files if step.status == "assumed"],
    }
    for kind, steps in kinds.items():
        for step in steps[:_MOST_LISTED]:
            details = [step.note] if step.status == "proved" else step.details()
            yield from _entry(step, filter(None, details))
        if len(steps) > _MOST_LISTED:
            yield f"... and {len(steps) - _MOST_LISTED:,} more {kind}; --verbose lists them"


def _every_step(report: Report) -> Iterator[str]:
    for step in report.steps:
        details = [step.note] if step.status == "proved" else step.details(repairs=False)
        yield from _entry(step, filter(None, details), given=True)


def _errata_in_brief(errata: Sequence[CheckedErratum]) -> list[str]:
    """Two lines for each false step, and one for all the gaps."""
    rows = []
    for erratum in errata:
        if step := erratum.step:
            record, repair = erratum.record, erratum.repair_status
            verdict = " ".join(filter(None, (step.status, in_brief(step))))
            doubt = "" if repair == "proved" else f" (repair {repair})"
            head = f"{record.owner} {record.equation} [{record.effect}]{doubt}: {verdict}"
            rows += [_cut(f"  {head}"), _cut(f"    {step.statement}")]
    if gaps := sum(erratum.step is None for erratum in errata):
        rows.append(f"  {counted(gaps, 'gap')}, which no number refutes")
    return _headed("Recorded errata (`boundcalc errata` gives each in full, with its repair)", rows)


def _cut(line: str) -> str:
    return line if len(line) <= WIDTH else line[: WIDTH - 4].rsplit(" ", 1)[0] + " ..."


def _results(report: Report, verbose: bool) -> list[str]:
    found = list(standings(report))
    width = max((len(standing.result.label) for standing in found), default=0)
    rows: list[str] = []
    for standing in found:
        line = f"{standing.result.label:<{width}}  {standing.conclusion.status}"
        if standing.conclusion.status == "assumed":
            line += f" ({standing.conclusion.note})"
        if standing.conclusion.status != "assumed" or standing.doubtful:
            line += f"; {standing.caveat}"
        rows += folded(line, "  ", " " * (width + 6))
        if verbose or len(found) == 1:
            rows += tree_text(standing.result, "    ")
    trees = "" if verbose or len(found) == 1 else " (`boundcalc show` names what each rests on)"
    return _headed(f"Results{trees}", rows)


def _tally(report: Report, strict: bool) -> Iterator[str]:
    for file, checked, skipped in report.displays:
        yield f"{file}: {counted(checked, 'display')} checked, {skipped:,} skipped"
    trusting = sum(step.status == "proved" and "assumed" in step.rests_on for step in report.steps)
    aside = f"; {trusting:,} of the proved rest on assumed steps" if trusting else ""
    yield from folded(f"{outcome(report, strict=strict).capitalize()}: {report.summary}{aside}.")


def errata_text(errata: Sequence[CheckedErratum], results: Sequence[Result]) -> str:
    blocks = []
    for paper, own in groupby(errata, lambda erratum: erratum.paper):
        entries = ["\n".join(_erratum(erratum, results)) for erratum in own]
        blocks += [f"{paper}: {len(entries)} {'erratum' if len(entries) == 1 else 'errata'}"]
        blocks += entries
    return "\n\n".join(blocks) or "No errata are recorded."


def _erratum(erratum: CheckedErratum, results: Sequence[Result]) -> Iterator[str]:
    record, step = erratum.record, erratum.step
    repairs = joined(in_short(repair, results) for repair in erratum.repair_steps)
    yield from folded(
        f"{record.owner} {record.equation}: {erratum.status}; effect: {record.effect}"
    )
    checked = repair_standing(erratum)
    rows = [
        ("printed", plain((record.printed,) if step is None else in_short(step, results))),
        *(("", line) for line in (step.details(repairs=False) if step else ())),
        ("repair", plain(repairs or (record.repair,))),
        *([("", f"({checked})")] if checked else []),
        ("note", record.note),
    ]
    for label, line in rows:
        yield from folded(line, f"  {label:<9}", " " * 13)

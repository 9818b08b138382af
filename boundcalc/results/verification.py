"""`verify` and `errata`: audit papers, results and proof files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..checker.options import Ranges, as_list, read_sampling, read_seed
from ..core.budget import read_timeout
from ..facts import CONCLUSION, Erratum, Fact, ancestry
from ..syntax.printing.to_text import text
from .audit import Audit
from .catalogue import Targets, authors_fault, paper_ids, select, shelved_conclusion
from .listed_assumptions import listing_problems, listing_remarks
from .parallel_checker import ParallelChecker, Progress
from .report import CheckedErratum, Report, Step
from .result import Result

_TEXT_SUFFIXES = (".bound", ".tex")
STEP_TIMEOUT = 10


def verify(
    target: Targets = None,
    *,
    method: str = "auto",
    samples: int | None = None,
    ranges: Ranges | None = None,
    seed: int = 0,
    timeout: float = STEP_TIMEOUT,
    root: str | Path | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check every step of a paper, a result, a file or a list of them; by default the catalogue.

    A result brings all that it rests on. `timeout` is for each step. A `.tex` file's inputs are
    followed under `root`, by default that of its repository. `progress` is called with the number
    of checks done and known.
    """
    sampling = read_sampling(method, samples, ranges)
    checker = ParallelChecker(read_timeout(timeout), read_seed(seed), sampling, progress)
    results: list[Result] = []
    facts: list[Fact] = []
    displays: list[tuple[str, int, int]] = []
    folder = None if root is None else Path(root)
    for item in as_list(target) or paper_ids():
        if not isinstance(item, Result) and Path(str(item)).suffix.lower() in _TEXT_SUFFIXES:
            from ..documents.proof_files import read_proof_file

            document = read_proof_file(Path(item), folder, shelved_conclusion)
            facts += document.facts
            displays += [(str(item), *document.displays)] if document.displays else []
        else:
            chosen = [result.general for result in select(item)]
            results += chosen
            facts += [fact for result in chosen for fact in _facts_of(result)]
    unique = tuple(dict.fromkeys(results))
    records = [erratum for result in unique for erratum in result.argument.errata]
    entries = Audit(facts, records, checker).steps()
    checked = _checked_errata(unique, entries)
    problems = [problem for result in unique for problem in listing_problems(result)]
    problems += _errata_problems(unique, checked, entries)
    # What was asked for comes in its own order, after what it borrows.
    asked = dict.fromkeys(facts)
    order = [*(fact for fact in entries if fact not in asked), *asked]
    steps = tuple(step for fact in order for step in entries[fact])
    remarks = tuple(remark for result in unique for remark in listing_remarks(result))
    remarks += tuple(_unstated_probabilities(entries))
    return Report(steps, checked, tuple(problems), remarks, unique, tuple(displays))


def errata(paper: Targets = None, *, progress: Progress | None = None) -> list[CheckedErratum]:
    """The recorded faults of a paper or result, each refuted or repaired afresh."""
    results = [r.general for item in as_list(paper) or paper_ids() for r in select(item)]
    for result in results:
        _facts_of(result)
    records = [erratum for result in results for erratum in result.argument.errata]
    facts = [f for e in records for f in (e.printed, e.repair) if isinstance(f, Fact)]
    entries = Audit(facts, records, ParallelChecker(STEP_TIMEOUT, 0, None, progress)).steps()
    return list(_checked_errata(results, entries))


def _unstated_probabilities(entries: Mapping[Fact, list[Step]]) -> Iterator[str]:
    """The last steps of a file that read as sure, but rest on an event."""
    used = {support for fact in entries for support in fact.supports}
    for fact, steps in entries.items():
        if fact.chancy and fact.failure is None and not fact.owner and fact not in used:
            chance = f"may fail with probability {text(steps[-1].failure)}"
            yield f"{fact.file}:{fact.line}: {fact.name} states no probability, but {chance}"


def _facts_of(result: Result) -> list[Fact]:
    try:
        return list(result.argument.facts.values())
    except Exception as error:
        raise authors_fault(error, Path(result.location[0])) from error


def _checked_errata(
    results: Sequence[Result], entries: Mapping[Fact, list[Step]]
) -> tuple[CheckedErratum, ...]:
    def checked(result: Result, record: Erratum) -> CheckedErratum:
        step = entries[record.printed][0] if isinstance(record.printed, Fact) else None
        repair = entries[record.repair] if isinstance(record.repair, Fact) else []
        return CheckedErratum(result.paper.id, record, step, tuple(repair))

    return tuple(checked(r, record) for r in results for record in r.argument.errata)


def _errata_problems(
    results: Sequence[Result], checked: Sequence[CheckedErratum], entries: Mapping[Fact, list[Step]]
) -> Iterator[str]:
    for erratum in checked:
        if erratum.status == "proved":
            yield f"{erratum.title} is recorded as false, but it holds"
        if any("refuted" in step.rests_on for step in erratum.repair_steps):
            yield f"the repair of {erratum.title} rests on a refuted step"
    for result in results:
        if conclusion := result.argument.facts.get(CONCLUSION):
            for fact in ancestry([conclusion]):
                if any(step.erratum for step in entries[fact]):
                    yield f"{result.label} rests on {fact.owner} {fact.name}, which is an erratum"

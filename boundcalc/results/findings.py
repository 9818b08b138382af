"""What a report comes to: its outcome, and the standing of each result in it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..facts import CONCLUSION, Fact, ancestry
from ..terms.nodes import is_order_claim, size
from .parts import LONG, with_constants
from .report import STATUSES, CheckedErratum, Report, Step
from .results import Assumption, Result
from .sheet import Line, joined

# Each search for a repair may take seconds, so only the first refuted steps get one.
MOST_REPAIRED = 12
_UNMENTIONED = re.compile(r"No declaration or hypothesis mentions (.+?); ")
_OUTCOMES = {0: "passed", 1: "failed", 3: "not settled"}


@dataclass(frozen=True)
class Standing:
    """A result's conclusion, and the steps beneath it that are not proved."""

    result: Result
    conclusion: Step
    doubtful: tuple[Step, ...]
    assumed: tuple[Fact, ...]

    @property
    def caveat(self) -> str:
        """Such as `rests on 1 sampled step and 9 assumed statements`."""
        found = Counter(step.status for step in self.doubtful)
        parts = [counted(found[status], f"{status} step") for status in STATUSES if found[status]]
        parts += [counted(len(self.assumed), "assumed statement")] if self.assumed else []
        return f"rests on {in_words(parts)}" if parts else "rests on nothing unproved"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def in_words(items: list[str] | tuple[str, ...]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def outcome(report: Report, *, strict: bool = False) -> str:
    status = report.exit_status(strict=strict)
    return "incomplete" if status == 0 and not report.is_complete else _OUTCOMES[status]


def caveat(step: Step) -> str:
    """What must be said wherever a step is shown, if it rests on anything that is not proved."""
    return f"rests on {in_words(step.rests_on)} steps" if step.rests_on else ""


def repair_standing(erratum: CheckedErratum) -> str:
    """Such as `proved; rests on assumed steps`; nothing for a repair in words."""
    caveats = dict.fromkeys(map(caveat, erratum.repair_steps))
    return "; ".join(filter(None, (erratum.repair_status, *caveats)))


def standings(report: Report) -> Iterator[Standing]:
    """One for each result that was asked for and concludes something."""
    steps: dict[Fact, list[Step]] = {}
    for step in report.steps:
        steps.setdefault(step.fact, []).append(step)
    for result in report.results:
        conclusion = result.argument.facts.get(CONCLUSION)
        if conclusion in steps and not isinstance(result, Assumption):
            beneath = ancestry([conclusion])[:-1]
            entries = (step for fact in beneath for step in steps.get(fact, ()))
            yield Standing(
                result,
                min(steps[conclusion], key=lambda step: STATUSES.index(step.status)),
                tuple(step for step in entries if step.status not in ("proved", "assumed")),
                tuple(fact for fact in beneath if fact.kind == "assumed"),
            )


def is_excused(step: Step) -> bool:
    """Whether it is unknown only because the file may keep a hypothesis in its prose."""
    excuses = (link.excuse for link in step.fact.links if link.excuse)
    return step.status == "unknown" and any(step.note.startswith(excuse) for excuse in excuses)


def wanted_declarations(report: Report) -> list[str]:
    """What a LaTeX file would have to declare for its excused steps to be settled."""
    excused = list(filter(is_excused, report.steps))
    listings = (_UNMENTIONED.match(step.note) for step in excused)
    names = Counter(name for found in listings if found for name in found[1].split(", "))
    orders = sum(is_order_claim(s.claim) and not s.fact.names.constants for s in excused)
    advice = []
    if names:
        listing = ", ".join(f"{n} ({counted(count, 'step')})" for n, count in names.most_common())
        advice += [
            f"Nothing is declared about {listing}.",
            "Say what each is in a comment, such as `% boundcalc: given x > 0`, or with "
            "`integer`, `vector`, `sequence`, `function` or `random` in place of `given`.",
        ]
    if orders:
        advice.append(
            f"For {counted(orders, 'O(.) step')}, name what the hidden constant may depend on: "
            "`% boundcalc: constant NAMES`."
        )
    return advice


def in_short(step: Step, results: Iterable[Result]) -> Line:
    """What a step claims; if that is long, in terms of the named constants of its result."""
    if step.claim is None:
        return (step.statement,)
    folder = Path(step.file).parent
    for result in results if size(step.claim) > LONG else ():
        if result.label == step.fact.owner_label and Path(result.location[0]).parent == folder:
            short = with_constants(step.claim, result)
            names = sorted(short.free_symbols - step.claim.free_symbols, key=str)
            if names and not any(hypothesis.has(*names) for hypothesis in step.given):
                return (short, ", with ", *joined(names), f" as in the bound of {result.label}")
    return (step.claim,)


def place(step: Step, *, portable: bool = False) -> str:
    """`file:line`, from the current folder. A `portable` one names no folder far outside it."""
    path = Path(step.file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    elif portable and path.is_absolute():
        path = Path(*path.parts[1:][-2:])
    return f"{path}:{step.line}"

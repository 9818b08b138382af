"""The outcome of an audit: an entry for each link, the errata, and what is wrong."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, Literal

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..certificates.format import Certificate, merged
from ..checker.verdict import Verdict, witness_as_json
from ..core.presenters import presenter
from ..documents.shorthands import Shorthand, with_shorthands
from ..facts import CONCLUSION, Erratum, Fact
from ..syntax.printing.to_text import text
from .result import Result

StepStatus = Literal["proved", "refuted", "suspect", "sampled", "unknown", "assumed", "skipped"]
# Worst first.
STATUSES: tuple[StepStatus, ...] = (
    "refuted", "suspect", "unknown", "skipped", "sampled", "assumed", "proved",
)  # fmt: skip
FINDINGS = STATUSES[:2]
UPPER_BOUND_ALONE = "Proved as an upper bound alone, not for the absolute value."


@dataclass(frozen=True)
class ReadHypothesis:
    """A hypothesis, and where a paper's text gives it."""

    formula: Boolean | None  # as it was used, if it was
    written: str  # in the author's LaTeX
    words: str  # the phrase that it is read from, such as "is smooth"
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{Path(self.file).name}:{self.line}"

    def __str__(self) -> str:
        said, place = f"{self.written} {self.words}".strip(), self.place
        if self.formula is None:
            return f"{said} ({place})"
        return f"{text(self.formula)} ({place}{f': {said}' if self.words else ''})"


@dataclass(frozen=True)
class PaperPart:
    """A theorem with its proofs, or a run of text."""

    title: str
    file: str
    line: int
    is_theorem: bool


@dataclass(frozen=True)
class Correction:
    """The small edit that makes a proved link of one that fails."""

    written: str  # the whole link, in the author's LaTeX
    verdict: Verdict
    certainty: int


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """One link of a chain. Its status is about this inference alone."""

    id: str
    fact: Fact
    line: int
    claim: Boolean | None  # None for a statement in words or a display that was not read
    status: StepStatus
    verdict: Verdict | None = None  # that of the link or, where it is worse, of the ledger
    note: str = ""
    uses: tuple[str, ...] = ()
    # Which statuses but proved occur among all that it rests on.
    beneath: tuple[StepStatus, ...] = ()
    # The assumptions and cited theorems among those, by name.
    trusted: tuple[str, ...] = ()
    failure: Expr | None = None  # the union bound over the events that it rests on
    erratum: Erratum | None = None
    chance: Verdict | None = None  # of a proved step, that on the probability that it states
    # The rest is known of a link in a `.tex` file only.
    written: str = ""  # in the author's LaTeX, with macros expanded
    shorthands: tuple[Shorthand, ...] = ()
    part: PaperPart | None = None
    display: int = 0  # one number for all the links of a display
    # The words before its display in a theorem or proof, with LaTeX at each odd position.
    lead: tuple[str, ...] = ()
    read_role: str = ""
    read: tuple[ReadHypothesis, ...] = ()
    # Its hypotheses, if it was checked as it is read by use.
    read_given: tuple[Boolean, ...] | None = None
    correction: Correction | None = None
    lacking: tuple[Boolean, ...] = ()

    @property
    def rests_on(self) -> tuple[str, ...]:
        return (*self.beneath, *self.trusted)

    @property
    def role(self) -> str:
        """`step`, `definition`, `assumption`, `statement` or `cited`."""
        if self.read_role:
            return self.read_role
        if self.status == "assumed":
            return "cited" if self.fact.owner and not self.fact.pins else "assumption"
        return "statement" if self.fact.name == CONCLUSION else "step"

    @property
    def suggestion(self) -> str | None:
        """For a finding, the corrected link in the author's notation, which is proved."""
        mended = self.correction
        return with_shorthands(mended.written, self.shorthands) if mended else None

    @property
    def typed(self) -> str:
        """A link of a `.tex` file in the author's notation."""
        return with_shorthands(self.written, self.shorthands)

    @property
    def needs(self) -> Boolean | None:
        """For an unknown step, a short condition under which it is proved, if one is found."""
        if self.status != "unknown":
            return None
        if self.lacking:
            return sp.And(*self.lacking, evaluate=False) if self.lacking[1:] else self.lacking[0]
        return None if self.verdict is None or self.part else self.verdict.needs

    @property
    def hypotheses(self) -> list[str]:
        """In plain text. Each that was read from a paper's text says where."""
        placed = {hypothesis.formula for hypothesis in self.read}
        return [*map(str, self.read), *(text(h) for h in self.given if h not in placed)]

    @property
    def result(self) -> str:
        return self.fact.owner

    @property
    def file(self) -> str:
        return self.fact.file

    @property
    def given(self) -> tuple[Boolean, ...]:
        return self.fact.given if self.read_given is None else self.read_given

    @property
    def witness(self) -> dict[str, Expr] | None:
        return None if self.verdict is None else self.verdict.witness

    @property
    def proofs(self) -> list[tuple[str, Certificate]]:
        """If it is proved, the certificate of its link and that of its probability, with titles."""
        title = self.title if self.result else f"{Path(self.file).name}:{self.line}: {self.id}"
        verdicts = {title: self.verdict, f"{title}, its probability": self.chance}
        return [
            (name, verdict.evidence)
            for name, verdict in verdicts.items()
            if self.status == "proved" and verdict is not None
            if isinstance(verdict.evidence, Certificate)
        ]

    @cached_property
    def oracles(self) -> list[str]:
        """What the kernel took on trust for this step, apart from what the step uses."""
        return sorted({name for _, certificate in self.proofs for name in certificate.oracles})

    @property
    def statement(self) -> str:
        if self.claim is not None:
            return text(self.claim)
        return self.typed if self.written and self.status != "skipped" else self.fact.note

    @property
    def title(self) -> str:
        is_unnamed = self.part is not None and self.part.is_theorem and self.id.startswith("line ")
        owner = self.part.title if self.part and is_unnamed else self.result
        return f"{owner} {self.id}".strip()

    def details(self, *, repairs: bool = True) -> list[str]:
        """The lines that support the status."""
        lines = [self.note] if self.note and self.note != self.statement else []
        if self.correction is not None:
            lines.append(f"It is proved as: {self.suggestion}")
        if self.lacking:
            lines.append(f"It holds if {text(self.needs)}.")
        if self.verdict is not None:
            lines += self.verdict.details(repairs=repairs and self.correction is None)
        return lines

    explain = presenter("verdicts:step_explanation")

    def to_json(self) -> dict[str, Any]:
        unproved = (self.verdict is not None or self.lacking) and self.status != "proved"
        return {
            "id": self.id,
            "result": self.result or None,
            "file": self.file,
            "line": self.line,
            "claim": self.statement,
            "status": self.status,
            "witness": witness_as_json(self.witness),
            "uses": list(self.uses),
            "given": self.hypotheses,
            "role": self.role,
            "suggestion": self.suggestion,
            "needs": None if self.needs is None else text(self.needs),
            "written": self.typed or None,
            "part": None if self.part is None else self.part.title,
            "finite": [] if self.verdict is None else list(map(text, self.verdict.finite)),
            "oracles": self.oracles,
            "rests_on": list(self.rests_on),
            "failure": None if self.failure is None else text(self.failure),
            "printed": self.fact.printed,
            "erratum": self.erratum is not None,
            "reason": " ".join(self.details(repairs=False)) if unproved else self.note or None,
        }

    def __repr__(self) -> str:
        return f"<Step {self.title}: {self.status}>"


@dataclass(frozen=True)
class CheckedErratum:
    """A recorded fault, with this run's verdicts on the printed step and on its repair."""

    paper: str
    record: Erratum
    step: Step | None  # None for a gap
    repair_steps: tuple[Step, ...]

    @property
    def title(self) -> str:
        return f"{self.record.owner} {self.record.equation}"

    @property
    def status(self) -> str:
        return "gap" if self.step is None else self.step.status

    @property
    def witness(self) -> dict[str, Expr] | None:
        return None if self.step is None else self.step.witness

    @property
    def repair_status(self) -> StepStatus | None:
        found = {step.status for step in self.repair_steps}
        return next((status for status in STATUSES if status in found), None)

    def to_json(self) -> dict[str, Any]:
        record = self.record
        repairs = [step.statement for step in self.repair_steps]
        return {
            "paper": self.paper,
            "result": record.owner,
            "equation": record.equation,
            "printed": record.printed if self.step is None else self.step.statement,
            "status": self.status,
            "witness": None if self.step is None else self.step.to_json()["witness"],
            "repair": record.repair if isinstance(record.repair, str) else " and ".join(repairs),
            "repair_status": self.repair_status,
            "effect": record.effect,
            "note": record.note,
            "remedy": record.remedy or None,
            "extraction": record.extraction,
        }


@dataclass(frozen=True, repr=False)
class Report:
    steps: tuple[Step, ...]
    errata: tuple[CheckedErratum, ...] = ()
    # Faults of the argument as a whole, such as an assumption that is used but not listed.
    problems: tuple[str, ...] = ()
    # Harmless findings, such as an assumption that is listed but not used.
    remarks: tuple[str, ...] = ()
    results: tuple[Result, ...] = ()
    # For each LaTeX file, the displays that were read in full and those that were not.
    displays: tuple[tuple[str, int, int], ...] = ()

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(step.status for step in self.steps)

    @property
    def oracles(self) -> Counter[str]:
        """How many of the proved steps take each oracle on trust."""
        return Counter(name for step in self.steps for name in step.oracles)

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proofs of all the proved steps, as JSON data that `boundcalc replay` checks."""
        proofs = [proof for step in self.steps for proof in step.proofs]
        return merged(proofs).to_json() if proofs else None

    @property
    def failures(self) -> list[Step]:
        """The findings: refuted or suspect steps, other than errata, the most certain first."""
        found = [step for step in self.steps if step.status in FINDINGS and not step.erratum]

        def certainty(step: Step) -> float:
            return (
                inf
                if step.status != "suspect"
                else step.correction.certainty
                if step.correction
                else 0
            )

        return sorted(found, key=certainty, reverse=True)

    def open_steps(self, *, strict: bool = False) -> list[Step]:
        """The unknown steps; if `strict`, also those that were only sampled or were skipped."""
        doubtful = ("unknown", "sampled", "skipped") if strict else ("unknown",)
        return [step for step in self.steps if step.status in doubtful]

    def exit_status(self, *, strict: bool = False) -> int:
        """0 if all is well, 1 if something is wrong, 3 if something is open or nothing checked."""
        if self.failures or self.problems:
            return 1
        checked = sum(self.counts[status] for status in ("proved", "refuted", "sampled"))
        return 3 if not checked or self.open_steps(strict=strict) else 0

    @property
    def ok(self) -> bool:
        """Whether something was checked and nothing is unknown or, errata apart, a finding."""
        return self.exit_status() == 0

    @property
    def is_complete(self) -> bool:
        """Whether no step is unknown, only sampled or skipped, and no display was left out."""
        left_out = any(skipped for _, _, skipped in self.displays)
        return not left_out and not self.open_steps(strict=True)

    @property
    def summary(self) -> str:
        known = [step.erratum for step in self.steps if step.status == "refuted" and step.erratum]
        recorded = sum(not erratum.extraction for erratum in known)
        counts = {**self.counts, "refuted": self.counts["refuted"] - len(known)}
        parts = [f"{counts[status]} {status}" for status in STATUSES if counts.get(status)]
        if recorded:
            parts.append(f"{recorded} refuted as recorded in the errata")
        if damaged := len(known) - recorded:
            parts.append(f"{damaged} false only in the extracted text")
        left_out = sum(skipped for _, _, skipped in self.displays)
        if left_out and not self.counts["skipped"]:
            parts.append(f"{left_out} display{'s' * (left_out > 1)} skipped on request")
        return ", ".join(parts) or "nothing to check"

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "repaired": {
                f"{r.paper.id}:{r.id}": list(r.repaired) for r in self.results if r.repaired
            },
            "steps": [step.to_json() for step in self.steps],
            "problems": list(self.problems),
            "remarks": list(self.remarks),
            "errata": [erratum.to_json() for erratum in self.errata],
            "displays": [{"file": f, "checked": c, "skipped": s} for f, c, s in self.displays],
        }

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    _repr_markdown_ = presenter("markdown:report_markdown")

"""One verdict, or one step, as plain text."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from ..checker.verdict import Verdict
from ..syntax.printing.to_text import text
from ..terms.linear_algebra import as_declared
from .lines import folded
from .reading_style import shown

if TYPE_CHECKING:
    from ..results.report import Step


def explanation(verdict: Verdict) -> str:
    """The claim as it was read, with the proof's outline or the counterexample."""
    return _headed(str(verdict), verdict.details())


def step_explanation(step: "Step") -> str:
    head = f"{step.file}:{step.line}: {step.status}: {step.title}: {step.statement}"
    rest = [f"It rests on steps that are {', '.join(step.beneath)}."] if step.beneath else []
    return _headed(head, step.details() + rest)


def _headed(head: str, lines: list[str]) -> str:
    return "\n".join([head, *(f"  {line}" for line in lines)])


def _declared(verdict: Verdict) -> dict[str, list[str]]:
    names = verdict.claim.names
    return as_declared(names, (field.name for field in fields(names) if field.name != "numbers"))


def verdict_text(verdict: Verdict) -> str:
    """The claim and its hypotheses as they were read, then the evidence."""
    given = ", ".join(map(shown, verdict.claim.given))
    reading = [f"given {given}"] if given else []
    reading += [
        f"{kind.replace('_', ' ')} {', '.join(names)}" for kind, names in _declared(verdict).items()
    ]
    lines = [*(["; ".join(reading)] if reading else []), *verdict.details()]
    head = str(verdict).replace(text(verdict.claim.goal), shown(verdict.claim.goal))
    return "\n".join([*folded(head), *(row for line in lines for row in folded(line, "  "))])


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        **verdict.to_json(),
        "given": [text(hypothesis) for hypothesis in verdict.claim.given],
        "declared": _declared(verdict),
        "explanation": verdict.details(repairs=False),
        "repairs": [{"repair": r.description, "status": r.status} for r in verdict.repairs],
    }

"""One verdict in the terminal."""

from dataclasses import fields
from typing import Any

from ..checker.verdict import Verdict
from ..syntax.printing.to_text import text
from .lines import folded


def _declared(verdict: Verdict) -> dict[str, list[str]]:
    names = verdict.claim.names
    kinds = (field.name for field in fields(names) if field.name != "numbers")
    return {kind: sorted(found) for kind in kinds if (found := getattr(names, kind))}


def verdict_text(verdict: Verdict) -> str:
    """The claim and its hypotheses as they were read, then the evidence."""
    given = ", ".join(map(text, verdict.claim.given))
    reading = [f"given {given}"] if given else []
    reading += [
        f"{kind.replace('_', ' ')} {', '.join(names)}" for kind, names in _declared(verdict).items()
    ]
    lines = [*(["; ".join(reading)] if reading else []), *verdict.details()]
    return "\n".join(
        [*folded(str(verdict)), *(row for line in lines for row in folded(line, "  "))]
    )


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        **verdict.to_json(),
        "given": [text(hypothesis) for hypothesis in verdict.claim.given],
        "declared": _declared(verdict),
        "explanation": verdict.details(repairs=False),
        "repairs": [{"repair": r.description, "status": r.status} for r in verdict.repairs],
    }

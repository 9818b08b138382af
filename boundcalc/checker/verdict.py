"""The answer to a check, and how it reads."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..certificates.format import Certificate
from ..core.budget import Budget, OutOfTime
from ..core.errors import BoundcalcError
from ..core.presenters import presenter
from ..kernel.oracles import ORACLES
from ..syntax.printing.to_text import text
from ..terms.claims import Claim
from ..terms.evidence import Counterexample, Escape, Samples
from ..terms.nodes import Indicator, names_in
from ..terms.randomness import expectations, taken_as_constant
from .worker import stream

Status = Literal["proved", "refuted", "sampled", "unknown"]
_REPAIR_SECONDS = 3.0
_FEW_VALUES = 3


class AmbiguousTruthError(BoundcalcError, TypeError):
    """A verdict was used as a truth value."""


def value_as_json(value: sp.Basic) -> str | list[Any]:
    """A witness's value as plain text; a vector as a list, and a matrix as a list of rows."""
    if isinstance(value, sp.MatrixBase) and value.cols > 1:
        return [list(map(text, row)) for row in value.tolist()]
    return [text(entry) for entry in value] if isinstance(value, sp.MatrixBase) else text(value)


def witness_as_json(witness: Mapping[str, sp.Basic] | None) -> dict[str, Any] | None:
    return None if witness is None else {k: value_as_json(v) for k, v in witness.items()}


def describe_point(point: Mapping[str, sp.Basic]) -> str:
    return ", ".join(f"{name} = {text(value)}" for name, value in point.items())


@dataclass(frozen=True)
class Repair:
    description: str
    claim: Claim
    status: Literal["proved", "sampled"]
    condition: Boolean | None = None  # the hypothesis that it adds, if that is all


@dataclass(frozen=True, repr=False)
class Verdict:
    """What is known of a claim. The evidence decides the status; nothing else can set it."""

    claim: Claim
    evidence: Certificate | Counterexample | Escape | Samples | None = None
    reason: str = ""  # why it is not more than sampled or unknown, or what its new names mean
    # Short of a proof: the search for repairs, which runs when they are asked for.
    seek_repairs: Callable[[Budget], Iterator[Repair]] | None = field(default=None, compare=False)

    @property
    def status(self) -> Status:
        match self.evidence:
            case Certificate():
                return "proved"
            case Counterexample() | Escape():
                return "refuted"
            case Samples(suffice=True):
                return "sampled"
        return "unknown"

    @property
    def oracles(self) -> list[str]:
        """The names of what the kernel took on trust for the proof."""
        return self.evidence.oracles if isinstance(self.evidence, Certificate) else []

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proof, as JSON data that `boundcalc replay` checks."""
        return self.evidence.to_json() if isinstance(self.evidence, Certificate) else None

    @property
    def witness(self) -> dict[str, sp.Basic] | None:
        """The exact counterexample; for `<~`, a path in `s` → ∞."""
        found = self.evidence
        return dict(found.point) if isinstance(found, Counterexample | Escape) else None

    @property
    def samples(self) -> int | None:
        """For `sampled`, the number of valid points tried."""
        found = self.evidence
        return found.count if isinstance(found, Samples) and found.suffice else None

    @property
    def margin(self) -> float | None:
        """For `sampled`, the smallest relative margin met."""
        found = self.evidence
        return found.margin if isinstance(found, Samples) and found.suffice else None

    @property
    def finite(self) -> list[sp.Expr]:
        """The expectations that the claim writes. That each is finite is one of its hypotheses."""
        formulas = (self.claim.goal, *self.claim.given)
        means = dict.fromkeys(mean.node for f in formulas for mean in expectations(f))
        return [mean for mean in means if not isinstance(mean.args[0], Indicator)]

    @property
    def deterministic(self) -> list[str]:
        """The names under an expectation that were read as constants."""
        return taken_as_constant((self.claim.goal, *self.claim.given), self.claim.names)

    @cached_property
    def repairs(self) -> tuple[Repair, ...]:
        """Changes that make the claim hold, each with its own status; sought on first use."""
        if self.seek_repairs is None:
            return ()
        budget = Budget.of(_REPAIR_SECONDS)
        found: list[Repair] = []
        try:
            for repair in stream(self.seek_repairs, budget, deadline=budget.deadline):
                found.append(repair)
        except OutOfTime:
            pass  # The verdict stands, with the repairs found so far.
        return tuple(found)

    @property
    def needs(self) -> Boolean | None:
        """A short condition under which the claim is proved, if one is found."""
        proved = (fix.condition for fix in self.repairs if fix.status == "proved")
        return next((condition for condition in proved if condition is not None), None)

    def details(self, *, repairs: bool = True) -> list[str]:
        """The lines that support the status."""
        found = self.evidence
        lines = []
        if isinstance(found, Certificate):
            lines = [*self._provisos(), *_proof_lines(found)]
        elif isinstance(found, Counterexample):
            lines = [*_describe_counterexample(found, self.claim), *found.notes]
        elif isinstance(found, Escape):
            lines = [_describe_escape(found), *found.notes]
        elif isinstance(found, Samples) and found.suffice:
            lines = [_describe_samples(found)]
        if self.reason:
            lines.append(self.reason)
        if repairs:
            lines += [f"Repair ({fix.status}): {fix.description}" for fix in self.repairs]
        return lines

    def _provisos(self) -> Iterator[str]:
        if finite := self.finite:
            yield f"By hypothesis, these are finite: {'; '.join(map(text, finite))}."
        if constants := self.deterministic:
            yield f"Not declared random, and so constant: {', '.join(constants)}."

    explain = presenter("verdicts:explanation")
    _repr_markdown_ = presenter("markdown:verdict_markdown")

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "witness": witness_as_json(self.witness),
            "claim": text(self.claim.goal),
            "oracles": self.oracles,
            "samples": self.samples,
            "margin": self.margin,
            "reason": self.reason or None,
            "needs": None if self.status == "refuted" or self.needs is None else text(self.needs),
            "finite": [text(mean) for mean in self.finite],
            "deterministic": self.deterministic,
        }

    def __str__(self) -> str:
        return f"{self.status}: {text(self.claim.goal)}"

    def __repr__(self) -> str:
        place = f" at {describe_point(self.witness)}" if self.witness else ""
        return f"<Verdict {self.status}{place}>"

    def __bool__(self) -> bool:
        raise AmbiguousTruthError(
            "a verdict has more than two values; compare its .status with 'proved' or 'refuted'"
        )


def _proof_lines(certificate: Certificate) -> list[str]:
    from ..certificates.outline import outline
    from ..certificates.replaying import replayed

    *_, (_, theorem) = replayed(certificate)
    trusted = (f"Taken on trust ({name}): {ORACLES[name]}." for name in certificate.oracles)
    return [*outline(theorem), *trusted]


def _describe_counterexample(found: Counterexample, claim: Claim) -> list[str]:
    """The values that the goal holds, and apart from them those that only hypotheses need."""
    held = names_in(claim.goal)
    others = {k: v for k, v in found.point.items() if re.split(r"[\[(]", k)[0] not in held}
    if len(others) <= _FEW_VALUES:
        others = {}
    own = {key: value for key, value in found.point.items() if key not in others}
    place = f"at {describe_point(own)}" if own else "as it stands"
    sides = f": the left side is {found.lhs}, the right {found.rhs}" if found.lhs else ""
    rest = [f"The hypotheses are met there with {describe_point(others)}."] if others else []
    return [f"Fails {place}{sides}.", *rest]


def _describe_samples(found: Samples) -> str:
    few = ", which repeat the few that the region holds" if found.is_exhaustive else ""
    points = f"{found.count:,} valid point" + ("" if found.count == 1 else f"s{few}")
    return f"No counterexample among {points}; the smallest relative margin was {found.margin:.3g}."


def _describe_escape(escape: Escape) -> str:
    growth = "is unbounded" if escape.ratio is None else f"grows like {text(escape.ratio)}"
    return f"Along {describe_point(escape.point)}, as s -> oo, the ratio of the sides {growth}."

"""The outcome of a check as JSON data, and back. A proof is replayed by the kernel on the way back.

A finding is never kept: its witness is found and confirmed anew in each run.
"""

from dataclasses import astuple
from typing import Any

from ..certificates.format import Certificate
from ..certificates.replaying import from_json, replayed
from ..checker.links.tasks import LinkOutcome, Support
from ..checker.verdict import Verdict
from ..terms.claims import Claim
from ..terms.evidence import Samples


def as_kept(outcome: Verdict | LinkOutcome) -> dict[str, Any] | None:
    """None if it is not to be kept."""
    if isinstance(outcome, Verdict):
        found = outcome.evidence
        samples = astuple(found) if isinstance(found, Samples) else None
        kept: dict[str, Any] = {
            "certificate": outcome.certificate,
            "samples": samples,
            "reason": outcome.reason,
        }
        return None if outcome.status == "refuted" else kept
    if outcome.slip or outcome.in_context:
        return None
    kept = {"bearing": outcome.bearing, "fails": outcome.fails, "certificate": None}
    if (support := outcome.support) and support.certificate:
        place = {hypothesis: n for n, hypothesis in enumerate(support.claim.given)}
        if not place.keys() >= {*support.lacking}:
            return None
        kept |= {
            "certificate": support.certificate.to_json(),
            "used": [(place.get(hypothesis), source) for hypothesis, source in support.used],
            "domain": [place[need] for need in support.domain if need in place],
            "lacking": [place[need] for need in support.lacking],
        }
    return kept


def _proved(data: Any) -> tuple[Claim, Certificate]:
    certificate = from_json(data)
    *_, (_, theorem) = replayed(certificate)
    claim = theorem.arguments[0]
    assert isinstance(claim, Claim)
    return claim, certificate


def kept_verdict(claim: Claim, kept: dict[str, Any]) -> Verdict:
    if kept["certificate"]:
        return Verdict(claim, _proved(kept["certificate"])[1], kept["reason"])
    return Verdict(claim, kept["samples"] and Samples(*kept["samples"]), kept["reason"])


def kept_settled(kept: dict[str, Any]) -> LinkOutcome:
    """What is reported as proved is the claim that the certificate concludes."""
    if not kept["certificate"]:
        return LinkOutcome(bearing=tuple(kept["bearing"]), fails=kept["fails"])
    claim, certificate = _proved(kept["certificate"])
    used = tuple((None if n is None else claim.given[n], source) for n, source in kept["used"])
    domain, lacking = (tuple(claim.given[n] for n in kept[key]) for key in ("domain", "lacking"))
    return LinkOutcome(
        Support(claim, certificate, used, domain, lacking),
        bearing=tuple(kept["bearing"]),
        fails=kept["fails"],
    )

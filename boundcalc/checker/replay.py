"""`replay`: check a certificate again, with no search, and say what it proves from what."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from sympy import Basic

from ..certificates.replaying import CertificateError, from_json, replayed, share_of
from ..core.budget import Budget, OutOfTime, read_timeout
from ..core.cores import usable_cores
from ..core.errors import BoundcalcError
from ..core.limits import MAX_CERTIFICATE_BYTES
from ..kernel.rules.events import Event
from ..kernel.sequents import Sequent
from ..syntax.printing.to_text import guarded_name, guarded_text
from ..syntax.sorts.vector_types import check_types
from ..terms.build import fresh_symbol, substitute
from ..terms.claims import Claim
from ..terms.linear_algebra import as_declared
from ..terms.nodes import names_in
from .worker import WorkerLost, call, kill_busy_workers, start_workers

# A smaller file is not worth another process.
_BYTES_PER_WORKER = 200_000
_MOST_WORKERS = 4
_LONGEST_TITLE = 200
_DECLARATIONS = ("integers", "vectors", "matrices", "random", "constants")


@dataclass(frozen=True)
class ReplayedClaim:
    """What the kernel concluded, in plain text."""

    title: str  # the writer's own words, which nothing checks
    claim: str
    failure: str | None  # the claim holds except with this probability
    given: list[str]
    declared: dict[str, list[str]]
    oracles: list[str]


@dataclass(frozen=True)
class Replay:
    claims: tuple[ReplayedClaim, ...] = ()
    reason: str = ""  # why the certificate does not stand

    @property
    def ok(self) -> bool:
        return bool(self.claims)

    @property
    def oracles(self) -> list[str]:
        """What the claims take on trust. None of these was run again."""
        return sorted({name for claim in self.claims for name in claim.oracles})

    def __bool__(self) -> bool:
        return self.ok

    def to_json(self) -> dict[str, Any]:
        claims, reason = list(map(asdict, self.claims)), self.reason or None
        return {"ok": self.ok, "claims": claims, "oracles": self.oracles, "reason": reason}


def replay(certificate: str | PathLike[str] | dict[str, Any], *, timeout: float = 60) -> Replay:
    """Check a certificate, given as a path or as `Verdict.certificate`, within so many seconds."""
    deadline = Budget.of(read_timeout(timeout)).deadline
    try:
        source = _source(certificate)
        shares = min(1 + len(source) // _BYTES_PER_WORKER, usable_cores(), _MOST_WORKERS)
        start_workers(shares)
        with ThreadPoolExecutor(shares) as threads:
            jobs = [
                threads.submit(call, _share, source, share, shares, deadline=deadline)
                for share in range(shares)
            ]
            try:
                return Replay(tuple(claim for job in jobs for claim in job.result()))
            except KeyboardInterrupt:
                kill_busy_workers()
                raise
    except CertificateError as error:
        return Replay(reason=_printable(str(error)))
    except WorkerLost:
        return Replay(reason="the check ended abruptly, perhaps for memory")
    except OutOfTime:
        return Replay(reason=f"the check did not end within {timeout:g} s")


def _source(certificate: object) -> bytes:
    if isinstance(certificate, str | PathLike):
        try:
            with Path(certificate).expanduser().open("rb") as file:
                source = file.read(MAX_CERTIFICATE_BYTES + 1)
        except OSError as error:
            raise BoundcalcError(f"{certificate}: cannot be read: {error.strerror}") from None
    else:
        try:
            source = json.dumps(certificate).encode()
        except (TypeError, ValueError, RecursionError):
            raise CertificateError("this is not JSON data, or it holds itself") from None
    if len(source) > MAX_CERTIFICATE_BYTES:
        raise CertificateError(f"a certificate has at most {MAX_CERTIFICATE_BYTES:,} bytes")
    return source


def _share(source: bytes, share: int, shares: int) -> list[ReplayedClaim]:
    try:
        data = json.loads(source)
    except (ValueError, RecursionError) as error:
        cause: object = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise CertificateError(f"this is not a certificate in JSON: {cause}") from None
    certificate = from_json(data)
    concluded = list(replayed(certificate, share_of(certificate, share, shares)))
    try:
        return [_in_words(title, theorem) for title, theorem in concluded]
    except Exception as fault:
        cause = fault if isinstance(fault, BoundcalcError) else "it cannot be written out"
        raise CertificateError(f"a claim is ill-formed: {cause!s:.300}") from None


def _in_words(title: str, theorem: Sequent) -> ReplayedClaim:
    arguments: tuple[Any, ...] = theorem.arguments
    claim: Claim = arguments[0]
    failure, offers = arguments[1:3] if theorem.rule == "union_bound" else (None, ())
    formulas: list[Basic] = [] if failure is None else [failure]
    given = list(map(guarded_text, claim.given))
    events = list(dict.fromkeys(event for offer in offers for event in offer.events))
    for offer in offers:
        formulas += offer.statements
        where = " and ".join(f"event {events.index(event) + 1}" for event in offer.events)
        given += [f"({guarded_text(s)}) on {where or 'all outcomes'}" for s in offer.statements]
    for number, event in enumerate(events, 1):
        formulas += [event.failure, *event.limits]
        given.append(f"event {number} {_event_in_words(event)}")
    for formula in formulas:
        check_types(formula, claim.names)
    held = set[str]().union(*map(names_in, (claim.goal, *claim.given, *formulas)))
    declared = as_declared(claim.names, _DECLARATIONS)
    kinds = {kind: sorted(held.intersection(names)) for kind, names in declared.items()}
    return ReplayedClaim(
        _printable(title[:_LONGEST_TITLE]),
        guarded_text(claim.goal),
        None if failure is None else guarded_text(failure),
        given,
        {kind: list(map(guarded_name, names)) for kind, names in kinds.items() if names},
        sorted(theorem.oracles),
    )


def _event_in_words(event: Event) -> str:
    indices: dict[Basic, Basic] = {}
    for index, _, _ in event.limits:
        indices[index] = fresh_symbol("i", event.failure, *event.limits, *indices.values())
    words = f"{json.dumps(event.name[:_LONGEST_TITLE])} fails with probability at most "
    words += guarded_text(substitute(event.failure, indices))
    for limit in event.limits:
        index, lo, hi = (guarded_text(substitute(part, indices)) for part in limit)
        words += f" for each {index} in {lo}..{hi}"
    return words


def _printable(words: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in words)

"""Check the links of many steps, on all cores."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from itertools import cycle
from threading import get_ident
from typing import TypeVar

from ..checker.checking import check_claim
from ..checker.verdict import Verdict
from ..checker.worker import kill_busy_workers, start_workers
from ..core.budget import Budget
from ..core.cores import usable_cores
from ..core.errors import BoundcalcError
from ..terms.claims import Claim
from ..terms.evidence import Sampling
from ..terms.nodes import names_in
from .link_claims import (
    Provisional,
)
from .union_bounds import UnionBound

Key = TypeVar("Key")
Job = Claim | UnionBound
Outcome = Verdict | BoundcalcError
Progress = Callable[[int, int], None]
_MOST_WORKERS = 8


def claim_names(claim: Claim) -> set[str]:
    return set().union(*map(names_in, (claim.goal, *claim.given)))


@dataclass
class ParallelChecker:
    """Runs batches of claims, each under its own deadline, and counts them for a progress bar."""

    timeout: float
    seed: int
    sampling: Sampling | None
    progress: Progress | None
    _done: int = 0
    _total: int = 0

    def _check(self, claim: Job, suspicious: bool) -> Outcome:
        try:
            if isinstance(claim, UnionBound):
                return claim.verdict(lambda count: self._verdict(count, False), self.timeout)
            if isinstance(claim, Provisional):
                return claim.verdict(lambda reading: self._verdict(reading, suspicious))
            return self._verdict(claim, suspicious)
        except BoundcalcError as error:
            return error
        except Exception as fault:
            return BoundcalcError(f"its check failed with {fault!r:.200}")

    def _verdict(self, claim: Claim, suspicious: bool) -> Verdict:
        sampling = self.sampling
        if sampling and sampling.ranges:
            held = claim_names(claim)
            ranges = {name: ends for name, ends in sampling.ranges.items() if name in held}
            sampling = replace(sampling, ranges=ranges)
        budget = replace(Budget.of(self.timeout, seed=self.seed), suspicious=suspicious)
        return check_claim(claim, budget, sampling)

    def run(self, claims: Mapping[Key, Job], suspects: Container[Job] = ()) -> dict[Key, Outcome]:
        """The outcome under each key. Equal claims are checked once."""
        distinct = list(dict.fromkeys(claims.values()))
        if not distinct:
            return {}
        self._total += len(distinct)
        workers = min(len(distinct), usable_cores(), _MOST_WORKERS)
        start_workers(workers)
        outcomes: dict[Job, Outcome] = {}
        # Neighbouring steps share formulas, so a thread that keeps to one end finds them cached.
        waiting = deque(distinct)
        ends = cycle((waiting.popleft, waiting.pop))
        end_of: dict[int, Callable[[], Job]] = defaultdict(ends.__next__)

        def check_next() -> tuple[Job, Outcome]:
            claim = end_of[get_ident()]()
            return claim, self._check(claim, claim in suspects)

        with ThreadPoolExecutor(workers) as threads:
            try:
                for job in as_completed([threads.submit(check_next) for _ in distinct]):
                    claim, outcomes[claim] = job.result()
                    self._done += 1
                    if self.progress:
                        self.progress(self._done, self._total)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                kill_busy_workers()
                raise
        return {key: outcomes[claim] for key, claim in claims.items()}

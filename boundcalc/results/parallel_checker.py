"""Check the links of many steps, on all cores."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from threading import get_ident
from typing import Any, TypeVar

from ..checker.checking import check_claim
from ..checker.links.tasks import LinkOutcome, LinkTask
from ..checker.verdict import Verdict
from ..checker.worker import call, kill_busy_workers, start_workers, stream
from ..core.budget import Budget, OutOfTime
from ..core.cores import usable_cores
from ..core.errors import BoundcalcError
from ..terms.claims import Claim
from ..terms.evidence import Sampling
from ..terms.nodes import names_in
from .kept_files import KeptFiles
from .kept_outcomes import as_kept, kept_settled, kept_verdict
from .link_claims import InPaper, Provisional
from .union_bounds import UnionBound

Key = TypeVar("Key")
Answer = TypeVar("Answer")
Found = TypeVar("Found", Verdict, LinkOutcome)
Job = Claim | UnionBound
Outcome = Verdict | BoundcalcError
Progress = Callable[[int, int], None]
_MOST_WORKERS = 8
# Of the timeout. A paper has hundreds of links, and what is found by use is found early.
_SHARE_BY_USE = 0.7


def claim_names(claim: Claim) -> set[str]:
    return set().union(*map(names_in, (claim.goal, *claim.given)))


@dataclass
class ParallelChecker:
    """Runs batches of claims, each under its own deadline, and counts them for a progress bar."""

    timeout: float
    seed: int
    sampling: Sampling | None
    progress: Progress | None
    kept: KeptFiles | None = None
    _is_interrupted: bool = False
    _done: int = 0
    _total: int = 0

    def _check(self, claim: Job, expected: bool) -> Outcome:
        if isinstance(claim, UnionBound):
            return _guarded(claim.verdict, lambda count: self._verdict(count, True), self.timeout)
        if isinstance(claim, Provisional):
            return _guarded(claim.verdict, lambda reading: self._verdict(reading, expected))
        if isinstance(claim, InPaper):
            return _guarded(claim.verdict, lambda share: self._verdict(claim.plain, None, share))
        return _guarded(self._verdict, claim, expected)

    def _verdict(self, claim: Claim, expected: bool | None, share: float = 1) -> Verdict:
        sampling = self.sampling
        if sampling and sampling.ranges:
            held = claim_names(claim)
            ranges = {name: ends for name, ends in sampling.ranges.items() if name in held}
            sampling = replace(sampling, ranges=ranges)
        budget = replace(Budget.of(share * self.timeout, seed=self.seed), expected=expected)
        return check_claim(claim, budget, sampling)

    def _settle(self, task: LinkTask) -> LinkOutcome:
        from ..checker.links.settling import settle

        found, budget = LinkOutcome(), Budget.of(self.timeout * _SHARE_BY_USE, seed=self.seed)
        with suppress(OutOfTime):
            for found in stream(settle, task, budget, deadline=budget.deadline):  # noqa: B007
                pass
        return found

    def run(self, claims: Mapping[Key, Job], suspects: Container[Job] = ()) -> dict[Key, Outcome]:
        """The outcome under each key. Equal claims are checked once."""

        def check(claim: Job) -> Outcome:
            if self.kept is None or not isinstance(claim, InPaper):
                return self._check(claim, claim not in suspects)
            return self._through_cache(
                claim, partial(self._check, claim, True), partial(kept_verdict, claim)
            )

        outcomes = self._all(list(dict.fromkeys(claims.values())), check)
        return {key: outcomes[claim] for key, claim in claims.items()}

    def settle(self, tasks: Mapping[Key, LinkTask]) -> dict[Key, LinkOutcome | BoundcalcError]:
        """What comes of each link as it is read by use."""

        def check(task: LinkTask) -> LinkOutcome | BoundcalcError:
            return self._through_cache(task, partial(_guarded, self._settle, task), kept_settled)

        outcomes = self._all(list(tasks.values()), check)
        return {key: outcomes[task] for key, task in tasks.items()}

    def _through_cache(
        self,
        job: object,
        check: Callable[[], Found | BoundcalcError],
        recall: Callable[[Any], Found],
    ) -> Found | BoundcalcError:
        if self.kept is None:
            return check()
        key = self.kept.key(job, self.timeout, self.seed)
        if (kept := self.kept.get(key)) is not None:
            with suppress(BoundcalcError, OutOfTime, LookupError, TypeError):
                if not kept["certificate"]:
                    return recall(kept)
                return call(recall, kept, deadline=Budget.of(self.timeout).deadline)
        outcome = check()
        # A check that was cut short looks like one that found nothing.
        if not (isinstance(outcome, BoundcalcError) or self._is_interrupted) and (
            kept := as_kept(outcome)
        ):
            self.kept.put(key, kept)
        return outcome

    def _all(self, jobs: Sequence[Key], check: Callable[[Key], Answer]) -> dict[Key, Answer]:
        if not jobs:
            return {}
        self._total += len(jobs)
        workers = min(len(jobs), usable_cores(), _MOST_WORKERS)
        start_workers(workers)
        outcomes: dict[Key, Answer] = {}
        # Neighbouring steps share formulas, so a thread that keeps to one end finds them cached.
        waiting = deque(jobs)
        ends = cycle((waiting.popleft, waiting.pop))
        end_of: dict[int, Callable[[], Key]] = defaultdict(ends.__next__)

        def check_next() -> tuple[Key, Answer]:
            job = end_of[get_ident()]()
            return job, check(job)

        with ThreadPoolExecutor(workers) as threads:
            try:
                for done in as_completed([threads.submit(check_next) for _ in jobs]):
                    job, outcomes[job] = done.result()
                    self._done += 1
                    if self.progress:
                        self.progress(self._done, self._total)
            except BaseException:
                self._is_interrupted = True
                threads.shutdown(wait=False, cancel_futures=True)
                kill_busy_workers()
                raise
        return outcomes


def _guarded(check: Callable[..., Answer], *args: object) -> Answer | BoundcalcError:
    try:
        return check(*args)
    except BoundcalcError as error:
        return error
    except Exception as fault:
        return BoundcalcError(f"its check failed with {fault!r:.200}")

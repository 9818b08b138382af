"""Check the links of many steps, on all cores."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, cycle
from threading import get_ident
from typing import Any

import sympy as sp
from sympy import Basic

from ..checker.claims import check_claim
from ..checker.verdict import Verdict
from ..checker.worker import kill_busy_workers, start_workers
from ..core.budget import Budget
from ..core.cores import usable_cores
from ..core.errors import BoundcalcError
from ..facts import Fact, Link
from ..terms.build import substitute
from ..terms.claims import Claim
from ..terms.domains import in_range
from ..terms.evidence import Sampling
from ..terms.nodes import ForAll, names_in
from .events import on_event
from .indices import matching, renamed, unshadowing
from .provisos import Provisional, provided

Outcome = Verdict | BoundcalcError
Progress = Callable[[int, int], None]
_MOST_WORKERS = 8


def link_claim(fact: Fact, link: Link, uses: Iterable[Fact]) -> Claim:
    """That a link follows from its step's hypotheses and the facts that it uses."""
    defined = tuple(map(fact.quantified, link.defined))
    claim = Claim(fact.quantified(link.relation), fact.given, fact.names, defined)
    claim = _using(claim, {used: (*used.statements, *used.domain) for used in uses})
    return provided(claim.with_goal(sp.true), fact.objection) if fact.objection else claim


def pointwise_claim(fact: Fact, link: Link, per_index: Sequence[Fact]) -> Claim:
    """The same at one t, where the facts in `per_index` are known at that t alone."""
    own = unshadowing(fact, (f for used in fact.uses for f in (*used.statements, *used.domain)))
    offered = {}
    for used in fact.uses:
        pairs = matching(fact, used) if used in per_index else {}
        rest = [limit for limit in reversed(used.limits) if limit[0] not in pairs]
        formulas = (f for other in used.links for f in (other.relation, *other.defined))
        here = {theirs: own[ours] for theirs, ours in pairs.items()}
        offered[used] = tuple(substitute(reduce(ForAll, rest, f), here) for f in formulas)
    goal, *defined = (substitute(formula, own) for formula in (link.relation, *link.defined))
    ranges = (end for limit in renamed(fact.limits, own) for end in in_range(limit))
    names = fact.names.adding(integers=[index.name for index in own.values()])
    return _using(Claim(goal, (*fact.given, *ranges), names, tuple(defined)), offered)


def _using(claim: Claim, offered: Mapping[Fact, tuple[Basic, ...]]) -> Claim:
    """The claim with what each fact offers as further hypotheses."""
    sure = {*claim.given, *(f for used in offered if not used.chancy for f in offered[used])}
    given = tuple(dict.fromkeys(chain(claim.given, *offered.values())))
    sources = ", ".join(used.name for used in offered if used.chancy)
    return on_event(replace(claim, given=given), [h for h in given if h not in sure], sources)


def claim_names(claim: Claim) -> set[str]:
    return set().union(*map(names_in, (claim.goal, *claim.given)))


@dataclass
class Checker:
    """Runs batches of claims, each under its own deadline, and counts them for a progress bar."""

    timeout: float
    seed: int
    sampling: Sampling | None
    progress: Progress | None
    _done: int = 0
    _total: int = 0

    def _check(self, claim: Claim, suspicious: bool) -> Outcome:
        try:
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

    def run(self, claims: dict[Any, Claim], suspects: Container[Claim] = ()) -> dict[Any, Outcome]:
        """The outcome under each key. Equal claims are checked once."""
        distinct = list(dict.fromkeys(claims.values()))
        if not distinct:
            return {}
        self._total += len(distinct)
        workers = min(len(distinct), usable_cores(), _MOST_WORKERS)
        start_workers(workers)
        outcomes: dict[Claim, Outcome] = {}
        # Neighbouring steps share formulas, so a thread that keeps to one end finds them cached.
        waiting = deque(distinct)
        ends = cycle((waiting.popleft, waiting.pop))
        end_of: dict[int, Callable[[], Claim]] = defaultdict(ends.__next__)

        def check_next() -> tuple[Claim, Outcome]:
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

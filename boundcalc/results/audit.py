"""Turn facts into report entries: check each link, then each stated probability."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy as sp

from ..checker.verdict import Verdict
from ..core.errors import BoundcalcError, ContradictionError, unknown_name
from ..facts import CONCLUSION, Erratum, Fact, Link, ancestry
from ..syntax.printing.to_text import text
from ..terms.nodes import is_order_claim
from .ledger import Ledger
from .link_claims import link_claim, pointwise_claim
from .other_readings import Place, UpperBounds, claimed_conditions, narrowed, still_fails
from .parallel_checker import Outcome, ParallelChecker, claim_names
from .report import STATUSES, Step, StepStatus


def _status(outcome: Outcome) -> StepStatus:
    return "unknown" if isinstance(outcome, BoundcalcError) else outcome.status


def _proved(outcome: Outcome | None) -> Verdict | None:
    return outcome if isinstance(outcome, Verdict) and outcome.status == "proved" else None


def _ends_the_run(fact: Fact, error: BoundcalcError) -> bool:
    """In LaTeX, only `given` comments that contradict each other do."""
    if not any(link.display for link in fact.links):
        return True
    return isinstance(error, ContradictionError) and not fact.uses


def reference(fact: Fact, reader: Fact) -> str:
    """How a step names a fact that it uses."""
    if fact.owner == reader.owner:
        return fact.name
    return fact.owner if fact.name == CONCLUSION else f"{fact.owner} {fact.name}"


class Audit:
    """One run over some facts and all that they rest on."""

    def __init__(
        self, facts: Sequence[Fact], errata: Sequence[Erratum], checker: ParallelChecker
    ) -> None:
        self.facts = ancestry(facts)
        self.checker = checker
        self.faulty = {e.printed: e for e in errata if isinstance(e.printed, Fact)}
        self.uses = {fact: fact.uses for fact in self.facts}
        self.outcomes: dict[Place, Outcome] = {}
        self.at_one_index: dict[Place, Outcome] = {}
        # Why a refutation does not count, where that was found only by checking.
        self.excuses: dict[Place, str] = {}
        self.upper_bounds = UpperBounds()
        self.errors: list[str] = []

    def steps(self) -> dict[Fact, list[Step]]:
        """Each fact's entries. Outside LaTeX, an undefined formula or a clash is an error."""
        self._check_links()
        self.upper_bounds.settle(self.outcomes, self.uses, self.checker)
        self._retry_with_hints()
        self.upper_bounds.settle(self.outcomes, self.uses, self.checker)
        self._retry_with_hedges()
        ledger = Ledger(self.facts, self._pointwise_steps())
        sums = self._probabilities(ledger)
        entries: dict[Fact, list[Step]] = {}
        beneath: dict[Fact, set[StepStatus]] = {}
        trusted: dict[Fact, set[str]] = {}
        for fact in self.facts:
            supports = dict.fromkeys((*fact.supports, *self.uses[fact]))
            beneath[fact] = set().union(
                *(beneath[s] | {step.status for step in entries[s]} for s in supports)
            ) - {"proved"}
            own = (s.title for s in supports if s.kind == "assumed" and s.owner)
            trusted[fact] = set(own).union(*(trusted[s] for s in supports))
            blank = Step(
                fact.name, fact, fact.line, None,
                "skipped" if fact.kind == "skipped" else "assumed",
                note=fact.note,
                uses=tuple(reference(support, fact) for support in supports),
                beneath=tuple(status for status in STATUSES if status in beneath[fact]),
                trusted=tuple(sorted(trusted[fact])),
                failure=ledger.total(fact) if ledger.events(fact) else None,
                erratum=self.faulty.get(fact),
            )  # fmt: skip
            entries[fact] = list(self._entries(blank, sums))
        if self.errors:
            raise BoundcalcError("\n".join(dict.fromkeys(self.errors)))
        return entries

    def _places(self) -> Iterator[tuple[Place, Link]]:
        for fact in self.facts:
            if fact.kind == "step":
                yield from (((fact, position), link) for position, link in enumerate(fact.links))

    def _check_links(self) -> None:
        claims = {
            place: link_claim(place[0], link, place[0].uses) for place, link in self._places()
        }
        if sampling := self.checker.sampling:
            held = set().union(*map(claim_names, claims.values()))
            for name in sampling.ranges.keys() - held:
                raise unknown_name("variable", name, sorted(held))
            claims = {
                place: claim
                for place, claim in claims.items()
                if not any(map(is_order_claim, (claim.goal, *claim.given)))
            }
        suspects = {claim for (fact, _), claim in claims.items() if fact in self.faulty}
        self.outcomes = self.checker.run(claims, suspects)

    def _is_proved(self, fact: Fact, *, deep: bool = True) -> bool:
        outcomes = [self.outcomes.get((fact, position)) for position in range(len(fact.links))]
        premises = (other for other in fact.uses if other.kind == "step")
        proved = all(o is not None and _status(o) == "proved" for o in outcomes)
        # A premise has every earlier one among its own, so one level is all.
        return proved and (not deep or all(self._is_proved(p, deep=False) for p in premises))

    def _retry_with_hints(self) -> None:
        """A proved hint follows from the hypotheses, so it helps a search but changes no truth."""
        offered = {
            fact: (*fact.uses, *hints)
            for fact in self.facts
            if (hints := [hint for hint in fact.hints if self._is_proved(hint)])
            and not any(link.excuse for link in fact.links)
        }
        retried = self.checker.run(
            {
                place: self.upper_bounds.claim(place, offered[place[0]])
                for place, _ in self._places()
                if place[0] in offered
                and isinstance(outcome := self.outcomes.get(place), Verdict)
                and outcome.status in ("sampled", "unknown")
                and not self.checker.sampling
            }
        )
        for place, outcome in retried.items():
            if _status(outcome) == "proved":
                self.outcomes[place], self.uses[place[0]] = outcome, offered[place[0]]

    def _retry_with_hedges(self) -> None:
        doubtful = {
            place: link
            for place, link in self._places()
            if link.hedges and not link.excuse
            if place in self.outcomes and _status(self.outcomes[place]) == "refuted"
        }
        claims = {
            place: narrowed(self.upper_bounds.claim(place, place[0].uses), link.hedges)
            for place, link in doubtful.items()
        }
        needed: list[Link] = []
        for place, outcome in self.checker.run(claims).items():
            link = doubtful[place]
            if not still_fails(outcome, link.hedges):
                self.excuses[place] = " ".join(dict.fromkeys(h.reason for h in link.hedges))
                needed.append(link)
            elif isinstance(outcome, Verdict):
                self.outcomes[place] = outcome
        conditions = dict(claimed_conditions(needed))
        for place, other in self._places():
            if (other.display, other.relation) in conditions:
                self.excuses[place] = conditions[other.display, other.relation]

    def _pointwise_steps(self) -> set[Fact]:
        """The steps that need their supports' per-index events at one index only."""
        if not any(fact.kind == "step" and fact.per_index for fact in self.facts):
            return set()
        ledger = Ledger(self.facts)
        claims = {
            (fact, position): pointwise_claim(fact, link, per_index, ledger.own_indices(fact))
            for (fact, position), link in self._places()
            if fact.limit is not None and (per_index := ledger.per_index(fact))
        }
        self.at_one_index = outcomes = self.checker.run(claims)
        enough = ("proved", "sampled") if self.checker.sampling else ("proved",)
        failed = {fact for (fact, _), outcome in outcomes.items() if _status(outcome) not in enough}
        return {fact for fact, _ in outcomes} - failed

    def _probabilities(self, ledger: Ledger) -> dict[Fact, Outcome]:
        """The outcome of each stated probability. Only the kernel's union bound proves one."""
        sums = self.checker.run({f: claim for f in self.facts if (claim := ledger.claim(f))})
        sums |= self._above_one(ledger)
        unions = {}
        for fact in self.facts:
            if fact.failure is not None and ledger.events(fact):
                last = (fact, len(fact.links) - 1)
                link, fits = _proved(self.outcomes.get(last)), _proved(sums.get(fact))
                if link is not None and (fits is not None or fact not in sums):
                    pointwise = _proved(self.at_one_index.get(last))
                    unions[fact] = ledger.union_bound(fact, link, pointwise, fits)
        return sums | self.checker.run(unions)

    def _above_one(self, ledger: Ledger) -> dict[Fact, Outcome]:
        """The steps that count on an event whose probability exceeds 1 at some index."""
        claims = {
            (fact, event): claim
            for fact in self.facts
            if fact.kind == "step" and fact.failure is not None
            for event in ledger.events(fact)
            if (claim := event.sign_claim(fact))
        }
        reason = "The probability of {} is more than 1 at some index."
        return {
            fact: Verdict(claims[fact, event], None, reason.format(event.origin.name))
            for (fact, event), outcome in self.checker.run(claims).items()
            if _status(outcome) == "refuted"
        }

    def _entries(self, blank: Step, sums: Mapping[Fact, Outcome]) -> Iterator[Step]:
        fact = blank.fact
        if fact.kind in ("instance", "event"):  # neither is an inference
            return
        if fact.kind == "assumed" and fact.owner and fact.links[1:]:
            yield replace(blank, claim=sp.And(*fact.statements, evaluate=False))
            return
        if not fact.links:
            yield blank
        for position, link in enumerate(fact.links):
            name = f"{fact.name}.{position + 1}" if len(fact.links) > 1 else fact.name
            step = replace(
                blank,
                id=link.label or name,
                line=link.line or fact.line,
                claim=fact.quantified(link.relation),
            )
            if fact.kind == "step" and link.misreading:
                step = replace(step, status="unknown", note=link.misreading)
            elif fact.kind == "step":
                excuse = link.excuse or self.excuses.get((fact, position), "")
                step = self._judged(step, self.outcomes.get((fact, position)), excuse)
                if fact in sums and position == len(fact.links) - 1:
                    step = self._with_ledger(step, sums[fact])
            reading = self.upper_bounds.note((fact, position), step.status)
            yield replace(step, note=f"{reading} {step.note}".strip()) if reading else step

    def _judged(self, step: Step, outcome: Outcome | None, excuse: str) -> Step:
        if outcome is None:
            note = "Sampling cannot test a claim that hides a constant."
            return replace(step, status="skipped", note=note)
        if isinstance(outcome, Verdict):
            if excuse and outcome.status == "refuted":
                found = outcome.details(repairs=False)[0]
                return replace(step, status="unknown", note=f"{excuse} {found}")
            if excuse and outcome.status == "unknown":
                return replace(step, status="unknown", note=f"{excuse} {outcome.reason}".strip())
            return replace(step, status=outcome.status, verdict=outcome)
        if isinstance(outcome, ContradictionError):
            excuse = "It uses a refuted step." if "refuted" in step.beneath else ""
        if self.checker.sampling and self.checker.sampling.ranges and not excuse:
            return replace(step, status="skipped", note=str(outcome))
        if not excuse and _ends_the_run(step.fact, outcome):
            self.errors.append(f"{step.file}:{step.line}: {step.title}: {outcome}")
        return replace(step, status="unknown", note=f"{excuse} As it stands, {outcome}.".strip())

    def _with_ledger(self, step: Step, outcome: Outcome) -> Step:
        judged = self._judged(step, outcome, "")
        if step.status == judged.status == "proved":
            return replace(step, chance=judged.verdict)
        if STATUSES.index(judged.status) >= STATUSES.index(step.status):
            return step
        total = text(step.failure if step.failure is not None else sp.S.Zero)
        note = f"The union bound gives a failure probability of {total}, "
        return replace(judged, note=f"{note}and the step states {text(step.fact.failure)}.")

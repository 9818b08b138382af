"""Run the searches on one claim, cheapest first, and let only sufficient evidence decide.

A proof counts once the goal is shown to be defined on the region and the region is shown to
hold a point. Each search is imported when first needed, so that easy claims start quickly.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Later, Reason, using
from ..algebra.signs import Signs
from ..certificates.writing import certificate_of
from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError, ContradictionError, UndefinedError
from ..kernel.rules.connectives import surely
from ..kernel.sequents import Rejected, Sequent
from ..prove.conclusion import concluded
from ..prove.prover import prove, with_calculus
from ..prove.quantified import by_introduction, is_scalar
from ..refute.counterexamples import find_counterexample, find_point, focus
from ..syntax.printing.to_text import text
from ..terms.claims import Claim
from ..terms.domains import domain_of_claim
from ..terms.evidence import Counterexample, Escape, Samples, Sampling
from ..terms.implications import implied, why_not_refutable
from ..terms.nodes import has_space, is_order_claim
from ..terms.randomness import expectations
from .definedness import plain_reason
from .premises import narrower
from .verdict import Repair, Verdict, describe_point
from .worker import WorkerLost

Found = TypeVar("Found")

# The part of the remaining time that one search may take, where others must follow it.
_SHARE = 0.4
_TIME_RAN_OUT = "Time ran out"
_NO_SAMPLES = (
    "Sampling cannot test calculus, a bare index, or a hypothesis for all reals or vectors."
)
_NO_ORDERS = (
    "Orders are compared from instances of the hypotheses for all reals or vectors, which must "
    "hide no constant. State those at the points that are needed."
)
_SEARCHES = {
    "prove": "the prover",
    "decide_order": "the comparison of orders",
    "find_counterexample": "the search for a counterexample",
    "find_point": "the search for a point of the region",
    "sample": "sampling",
}


class _Inquiry:
    """What has been established about one claim's region and goal."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        self.claim, self.budget = claim, budget
        pointwise = tuple(h for h in claim.given if not is_order_claim(h))
        self.region = Claim(sp.true, pointwise, claim.names)
        # Each condition of definedness, with its reason once there is one.
        self.conditions = {need: plain_reason(need, self.region) for need in domain_of_claim(claim)}
        self._concealed: Callable[[Sequent], Sequent] = lambda theorem: theorem
        if len(pointwise) < len(claim.given):
            from ..rates.prove.named_constants import points_of

            self.region, revealer = points_of(claim)
            self._concealed = lambda theorem: revealer.concealed(theorem, claim, self.region)
        self.inhabited = not self.region.given
        self._parts = narrower(claim)
        self.faults: list[str] = []
        # For each kind of search, whether its latest run was cut short.
        self.cut_short: dict[str, bool] = {}

    @property
    def undefined_unless(self) -> list[Boolean]:
        return [need for need, reason in self.conditions.items() if not reason]

    def attempt(
        self, search: Callable[..., Found], claim: Claim, effort: Effort, share: float, *args: Any
    ) -> Found | None:
        self.budget.check()
        budget = replace(self.budget.at(effort).share(share), missed=set())
        try:
            return search(claim, budget, *args)
        except OutOfTime:
            budget.missed.add(budget.deadline)
            return None
        except BoundcalcError:
            raise
        except Exception as fault:
            # A search that breaks has found nothing; the verdict's reason reports it.
            self.faults.append(f"{search.__name__} failed with {fault!r:.200}.")
            return None
        finally:
            self.cut_short[search.__name__] = bool(budget.missed) or not budget.remaining

    def from_fewer(self, effort: Effort) -> Reason | None:
        """A proof from a part of the hypotheses. A part that is shown too weak is given up."""
        for part in list(self._parts) if effort < Effort.DEEP else ():
            if self.attempt(find_counterexample, part, effort, _SHARE / 4):
                self._parts.remove(part)
            elif proof := self.attempt(prove, part, effort, _SHARE / 2):
                return proof
        return None

    def settle_definedness(self, effort: Effort) -> None:
        for condition in self.undefined_unless:
            needed = self.region.with_goal(condition)
            if proof := self.attempt(prove, needed, effort, _SHARE):
                self.conditions[condition] = proof
            elif why_not_refutable(needed):
                continue
            elif found := self.attempt(find_counterexample, needed, effort, _SHARE):
                point = {x: value for x, value in found.point.items() if "#" not in x}
                place = f" at {describe_point(point)}" if point else ""
                raise UndefinedError(
                    f"the formula is undefined{place}: it needs {text(condition)}", point
                )

    def settle_region(self, effort: Effort) -> None:
        if self.inhabited or self.attempt(find_point, self.region, effort, _SHARE) is not None:
            self.inhabited = True
        elif self.attempt(prove, self.region.with_goal(sp.false), effort, _SHARE):
            clash = ", ".join(map(text, self._clashing_hypotheses(effort)))
            raise ContradictionError(f"the hypotheses contradict each other: {clash}")

    def _clashing_hypotheses(self, effort: Effort) -> tuple[Boolean, ...]:
        kept = self.region.given
        for hypothesis in reversed(self.region.given):
            others = tuple(h for h in kept if h != hypothesis)
            trial = Claim(sp.false, others, self.region.names)
            if self.budget.remaining <= 0.2:
                break
            if self.attempt(prove, trial, effort, 0.1):
                kept = others
        return kept

    def prepare(self, last: Effort, *, region: bool) -> None:
        for effort in Effort:
            if effort <= last:
                self.settle_definedness(effort)
                if region:
                    self.settle_region(effort)

    def doubt(self) -> str:
        """What keeps a proof of the goal from counting."""
        if not self.inhabited:
            return "No point was found that meets all the hypotheses; they may be contradictory."
        if self.undefined_unless:
            return f"The formula needs {text(self.undefined_unless[0])}, which was not shown."
        return ""

    def undecided(self, samples: Samples | None = None) -> Verdict:
        neither = why_not_refutable(self.claim) or "Neither a proof nor a counterexample was found."
        reason = self.doubt() or neither
        return self.unsettled(samples, reason)

    def unsettled(self, samples: Samples | None, reason: str = "") -> Verdict:
        """The verdict short of a decision, with all that kept the searches from more."""
        late = [what for search, what in _SEARCHES.items() if self.cut_short.get(search)]
        listed = " and ".join(filter(None, [", ".join(late[:-1]), *late[-1:]]))
        reasons = [
            f"{_TIME_RAN_OUT} for {listed}." if late else "",
            reason,
            _shortfall(samples) if samples and not samples.suffice else "",
            *dict.fromkeys(self.faults),
        ]
        return Verdict(self.claim, samples, " ".join(filter(None, reasons)))

    def conclude(self, proof: Reason) -> Verdict | None:
        self.prepare(Effort.DEEP, region=True)
        if self.doubt():
            return None
        try:
            return Verdict(self.claim, certificate_of(concluded(self.claim, proof, self.show)))
        except (OutOfTime, BoundcalcError):
            raise
        except Exception as fault:
            cause = fault if isinstance(fault, Rejected) else f"{fault!r:.200}"
            self.faults.append(f"A proof was proposed, but the kernel did not accept it: {cause}.")
            return None

    def show(self, need: Boolean) -> Sequent:
        """The theorem for a condition of definedness."""
        return self._concealed(self._shown_on_region(need))

    def _shown_on_region(self, need: Boolean) -> Sequent:
        if reason := self.conditions.get(need) or plain_reason(need, self.region):
            # Its own terms may be defined only by the other hypotheses.
            with suppress(Rejected):
                return reason()
        if proof := self.attempt(prove, self.region.with_goal(need), Effort.NORMAL, _SHARE):
            return proof()
        raise Rejected("a term is not shown to be defined")

    def sample(self, sampling: Sampling, share: float) -> Counterexample | Samples | None:
        from ..refute.sampling import sample

        return self.attempt(sample, self.claim, Effort.NORMAL, share, sampling)


def _rests_on_all_reals(claim: Claim) -> bool:
    """Whether a hypothesis for all reals or vectors is linked to the goal by shared names."""
    return any(map(has_space, claim.given)) and any(map(has_space, focus(claim)[0].given))


def _can_be_sampled(claim: Claim) -> bool:
    """A few families of functions are no sample of all that meet a hypothesis."""
    return not (_rests_on_all_reals(claim) or claim.has_calculus or why_not_refutable(claim))


def _refuted(claim: Claim, found: Counterexample) -> Verdict:
    return Verdict(claim, found, seek_repairs=partial(repairs, claim, found))


def repairs(claim: Claim, found: Counterexample | None, budget: Budget) -> Iterator[Repair]:
    """Changes that make a claim hold, which was refuted or else left undecided."""
    from .repair import suggest, under_conditions

    is_narrowed, has_unknowns = False, not is_scalar(claim.goal, claim.names)
    with suppress(OutOfTime):
        for repair in suggest(claim, found, budget.share(2 / 3), verdicts) if found else ():
            is_narrowed |= repair.condition is not None
            yield repair
    if not is_narrowed and (has_unknowns or not found):
        yield from under_conditions(claim, budget, verdicts)


def _shortfall(samples: Samples) -> str:
    """Why the points that were drawn do not make the claim `sampled`."""
    if not samples.count:
        return "No valid point was drawn."
    return (
        f"Sampling says too little: it needs {samples.needed} distinct points that are not "
        f"degenerate, and found {samples.telling} among {samples.count:,} valid. The others "
        "repeat, or have the terms of the claim at 0 or its sequences at 0 or constant."
    )


# A failed search for a proof costs far more than one for a counterexample, so it comes second.
_ROUNDS = (
    ("refute", Effort.QUICK), ("prove", Effort.QUICK),
    ("refute", Effort.NORMAL), ("prove", Effort.NORMAL), ("sample", Effort.NORMAL),
    ("refute", Effort.DEEP), ("prove", Effort.DEEP),
)  # fmt: skip


def _first_rounds(claim: Claim, budget: Budget) -> list[tuple[str, Effort]]:
    if budget.expected is False:
        return [("refute", Effort.NORMAL)]
    # Building a model of a function, a matrix or an integral costs more than a short proof.
    is_dear = claim.names.matrices or claim.has_calculus or any(map(has_space, claim.given))
    first = [("prove", Effort.QUICK)] if budget.expected or is_dear else []
    if any(has_space(h) and expectations(h) for h in claim.given):
        # Here each likely witness needs a proof of its own, which is dearer than the claim's.
        first += (*_ROUNDS[:2], ("prove", Effort.NORMAL))
    return first


def _pointwise(inquiry: _Inquiry, seeks_proof: bool = True) -> Iterator[Verdict]:
    claim, samples = inquiry.claim, None
    for search, effort in dict.fromkeys((*_first_rounds(claim, inquiry.budget), *_ROUNDS)):
        found: Reason | Counterexample | Samples | None = None
        if search == "sample":
            inquiry.prepare(effort, region=True)
            found = inquiry.sample(Sampling(), _SHARE) if _can_be_sampled(claim) else None
        elif search == "refute":
            found = inquiry.attempt(find_counterexample, claim, effort, _SHARE)
        elif seeks_proof:
            share = 1 if effort is Effort.DEEP else _SHARE
            found = inquiry.from_fewer(effort) or inquiry.attempt(prove, claim, effort, share)
        if isinstance(found, Counterexample) and why_not_refutable(claim):
            inquiry.inhabited = True
            break
        if isinstance(found, Counterexample):
            yield _refuted(claim, found)
            return
        if callable(found):
            if (verdict := inquiry.conclude(found)) is not None:
                yield verdict
                return
            seeks_proof = not inquiry.doubt()
        if isinstance(found, Samples):
            samples = found
            yield inquiry.undecided(samples)
    yield inquiry.undecided(samples)


def _by_sampling(inquiry: _Inquiry, sampling: Sampling) -> Verdict:
    outcome = inquiry.sample(sampling, 0.95)
    if isinstance(outcome, Counterexample):
        return _refuted(inquiry.claim, outcome)
    verdict = inquiry.unsettled(outcome or Samples(0, math.inf))
    if not (outcome and outcome.count):
        inquiry.settle_region(Effort.NORMAL)
    return verdict


def _from_instances(inquiry: _Inquiry, search: Callable[..., object], claim: Claim) -> object:
    """What a search finds with instances in the place of the hypotheses for all reals."""
    if claim.has_calculus:
        return _with_integrals_out(inquiry, search, claim)
    if not any(map(has_space, (claim.goal, *claim.given))):
        return inquiry.attempt(search, claim, Effort.DEEP, 1)
    from ..prove.matching import instances

    plain = tuple(h for h in claim.given if not has_space(h))
    holds = Signs(tuple(h for h in plain if is_scalar(h, claim.names)), claim.names).holds
    laws = filter(has_space, claim.given)
    facts = dict(pair for h in laws for pair in instances(h, [claim.goal], claim.names, holds))
    narrow = replace(claim, given=(*plain, *facts))
    found = None if has_space(claim.goal) else inquiry.attempt(search, narrow, Effort.DEEP, 1)
    if not callable(found):
        return found
    lemmas = (surely(reason(), claim.names.random) for reason in facts.values())
    return Later(lambda: using(found(), *lemmas))


def _with_integrals_out(inquiry: _Inquiry, search: Callable[..., object], claim: Claim) -> object:
    def proof(part: Claim) -> Reason | None:
        return found if callable(found := _from_instances(inquiry, search, part)) else None

    return inquiry.attempt(with_calculus, claim, Effort.DEEP, 1, proof)


def _of_orders(inquiry: _Inquiry) -> Verdict:
    from ..rates.order_claims import decide_order

    inquiry.prepare(Effort.NORMAL, region=True)
    found = by_introduction(inquiry.claim, partial(_from_instances, inquiry, decide_order))
    if isinstance(found, Escape | Counterexample):
        # The path meets only some instances of such a hypothesis.
        general = any(map(has_space, inquiry.claim.given))
        if why_not_refutable(inquiry.claim):
            return inquiry.undecided()
        if general and (_rests_on_all_reals(inquiry.claim) or not inquiry.inhabited):
            return Verdict(inquiry.claim, None, _NO_ORDERS)
        return Verdict(inquiry.claim, found)
    if callable(found) and (verdict := inquiry.conclude(found)) is not None:
        return verdict
    return inquiry.undecided()


def verdicts(claim: Claim, budget: Budget, sampling: Sampling | None = None) -> Iterator[Verdict]:
    """Ever better verdicts, the last being final. With `sampling`, by that alone."""
    claim = implied(claim)
    if any(has_space(h) and is_order_claim(h) for h in claim.given) or (
        sampling and not _can_be_sampled(claim)
    ):
        yield Verdict(claim, None, _NO_SAMPLES if sampling else _NO_ORDERS)
        return
    inquiry = _Inquiry(claim, budget)
    inquiry.prepare(Effort.NORMAL, region=False)
    if not any(map(is_order_claim, (claim.goal, *claim.given))):
        yield from [_by_sampling(inquiry, sampling)] if sampling else _pointwise(inquiry)
    elif sampling:
        yield Verdict(claim, None, "Sampling cannot test a claim that hides a constant.")
    else:
        yield _of_orders(inquiry)


def refutations(claim: Claim, budget: Budget, sampling: None = None) -> Iterator[Verdict]:
    """The refutation that `verdicts` would reach, without its searches for a proof."""
    claim = implied(claim)
    if not (any(map(is_order_claim, (claim.goal, *claim.given))) or why_not_refutable(claim)):
        inquiry = _Inquiry(claim, budget)
        inquiry.prepare(Effort.NORMAL, region=False)
        found = _pointwise(inquiry, seeks_proof=False)
        yield from (verdict for verdict in found if verdict.status == "refuted")


def last_verdict(claim: Claim, stream: Iterator[Verdict]) -> Verdict:
    """The best verdict that was reached before time ran out."""
    verdict = Verdict(claim)
    try:
        for verdict in stream:  # noqa: B007
            pass
    except OutOfTime as end:
        if verdict.status in ("sampled", "unknown"):
            if isinstance(end, WorkerLost):
                cause = "The search ended abruptly, perhaps for memory."
            else:
                cause = "" if _TIME_RAN_OUT in verdict.reason else f"{_TIME_RAN_OUT}."
            verdict = replace(verdict, reason=f"{cause} {verdict.reason}".strip())
    if verdict.status in ("sampled", "unknown"):
        return replace(verdict, seek_repairs=partial(repairs, verdict.claim, None))
    return verdict


def decide(claim: Claim, budget: Budget, sampling: Sampling | None = None) -> Verdict:
    """The verdict, reached in this process: z3, Arb and SymPy may overrun the budget."""
    return last_verdict(claim, verdicts(claim, budget, sampling))


def require_sound(claim: Claim, budget: Budget) -> None:
    """Raise unless the region holds a point and the goal, a formula here, is defined on it."""
    inquiry = _Inquiry(claim, budget)
    inquiry.prepare(Effort.DEEP, region=True)
    if doubt := inquiry.doubt():
        raise BoundcalcError(doubt)

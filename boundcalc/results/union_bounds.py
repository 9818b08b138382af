"""Have the kernel check a step's probability: the ledger proposes, and `union_bound` decides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..certificates.format import Certificate
from ..certificates.replaying import replayed
from ..certificates.writing import certificate_of, premises_of
from ..checker.verdict import Verdict
from ..checker.worker import call
from ..core.budget import Budget, OutOfTime
from ..kernel.rules.connectives import assume, detach, oracle
from ..kernel.rules.events import OnEvents, union_bound
from ..kernel.sequents import Rejected, Sequent
from ..kernel.statements import free_names
from ..terms.claims import Claim, Names
from ..terms.nodes import ForAll
from ..terms.randomness import expectations, exposed


@dataclass(frozen=True, eq=False)
class UnionBound:
    """That a link, which was proved from what its step uses, has the stated probability."""

    link: Verdict
    sure: tuple[Boolean, ...]  # those of its hypotheses that need no event
    offers: tuple[OnEvents, ...]
    failure: Expr
    bounds: tuple[Verdict, ...]  # that the events cost no more than that
    counts: tuple[Claim, ...]  # that each number of events is not negative
    # The ranges, innermost first, that the link was proved in at one index but is stated for whole.
    whole: tuple[sp.Tuple, ...] = ()

    def verdict(self, check: Callable[[Claim], Verdict], timeout: float) -> Verdict:
        bounds = (*self.bounds, *map(check, self.counts))
        if any(bound.status != "proved" for bound in bounds):
            return Verdict(self.link.claim, None, "The number of events was not shown.")
        try:
            deadline = Budget.of(timeout).deadline
            found = call(_certified, replace(self, bounds=bounds), deadline=deadline)
        except OutOfTime:
            return Verdict(self.link.claim, None, "Time ran out for the union bound.")
        except Rejected as cause:
            reason = f"The kernel did not accept the union bound: {cause}."
            return Verdict(self.link.claim, None, reason)
        return Verdict(self.link.claim, found)


def _certified(union: UnionBound) -> Certificate:
    stated, proof = union.link.claim, _conclusion(union.link)
    claim, theorems = proof.arguments[0], premises_of(proof)
    assert isinstance(claim, Claim)
    # Beside an expectation, the link was proved in one of the two forms of `on_event`.
    spelt: Mapping[Boolean, Boolean] = {}
    if len(claim.given) == len(stated.given):
        spelt = dict(zip(stated.given, claim.given, strict=True))
    elif claim.goal != stated.goal:
        theorems.append(detach(assume(claim.goal)))
        claim = replace(claim, goal=stated.goal, names=stated.names)
    offers = tuple(
        replace(offer, statements=tuple(spelt.get(s, s) for s in offer.statements))
        for offer in union.offers
    )
    goal = claim.goal
    for limit in union.whole:
        theorems.append(oracle("events", (goal,), goal := ForAll(goal, limit)))
    given = [
        *(spelt.get(h, h) for h in union.sure),
        *(h for b in union.bounds for h in b.claim.given),
    ]
    names = claim.names.adding(integers=(n for b in union.bounds for n in b.claim.names.integers))
    if not any(map(expectations, (claim.goal, *claim.given))):
        names = names.adding(random=_drawn(offers, union.failure, names))
    claim = Claim(goal, tuple(dict.fromkeys(given)), names)
    bounds = tuple(map(_conclusion, union.bounds))
    return certificate_of(union_bound(claim, union.failure, offers, tuple(theorems), bounds))


def _conclusion(proved: Verdict) -> Sequent:
    assert isinstance(proved.evidence, Certificate)
    return list(replayed(proved.evidence))[-1][1]


def _drawn(offers: tuple[OnEvents, ...], failure: Expr, names: Names) -> set[str]:
    """What may be random, where an event speaks of no name that is declared so."""
    steady = free_names((failure, *(event for offer in offers for event in offer.events)))
    held = (exposed(statement) for offer in offers for statement in offer.statements)
    drawn = set[str]().union(*(own for own in held if not own & names.random))
    return drawn - steady - names.integers - names.constants

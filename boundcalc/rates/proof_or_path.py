"""Decide one comparison of orders, by turns at a proof and at a path, with rising effort."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from functools import partial
from itertools import takewhile

import sympy as sp
from sympy import Expr, Symbol

from ..algebra.reasons import Later, Reason, using
from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..kernel.sequents import Sequent
from ..syntax.printing.to_text import text
from ..terms.build import relation, substitute
from ..terms.claims import Claim
from ..terms.domains import domain_of_claim
from ..terms.evidence import Counterexample, Escape
from ..terms.nodes import BINDERS, Lesssim
from .escape.path_search import Escaped, Hunt
from .escape.remedies import notes_on
from .orders.asymptotics import S, growth_formula
from .orders.monomials import Unsupported, units_in
from .orders.obligations import closed
from .orders.region_signs import signs_on
from .prove.contractions import contractions
from .prove.domination import Domination, plainly
from .prove.guessed_constants import by_terms, with_a_number
from .prove.named_constants import (
    Target,
    is_hidden,
)
from .prove.unknown_terms import abstracted, is_opaque, realised

Outcome = Later[Sequent] | Escape | Counterexample | None
_PATHS = {Effort.QUICK: 12, Effort.NORMAL: 120, Effort.DEEP: 1500}
# The hidden constants with which the ordinary prover is tried, at each effort.
_FACTORS = {Effort.QUICK: (), Effort.NORMAL: (1, 4, 100), Effort.DEEP: (1, 4, 100)}
_FROM_BELOW = (
    "An equation with O(·) bounds both sides, and this one fails from below; "
    "for an upper bound alone, write <= in place of =."
)


class Aim(IntEnum):
    CONFIRM = -1  # with whatever oracles the first proof has
    PROVE = 0
    DECIDE = 1
    EXPLAIN = 2  # and say what would remove a refutation


def then(outcome: Outcome, step: Callable[[Sequent], Sequent]) -> Outcome:
    """With one more step, if it is a proof."""
    return Later(lambda: step(outcome())) if isinstance(outcome, Later) else outcome


def reached(target: Target, region: Claim, budget: Budget, aim: Aim) -> Outcome:
    claim = region.with_goal(relation(target.small, "<=", 0))

    def not_positive(*theorems: Sequent) -> Sequent:
        goal = region.with_goal(Lesssim(target.small, target.large))
        return closed(using(plainly(goal), *theorems), region, domain_of_claim(goal))

    if target.from_below and signs_on(region.given, region.names).nonnegative(-target.small):
        return Later(not_positive)
    if target.large != 0:
        # The lower half of an equation often holds by a sign that takes the prover to see.
        by_sign = target.from_below and is_opaque(region, (target.small,))
        found = ordinary(claim, budget.at(Effort.QUICK), refute=False) if by_sign else None
        return then(found, not_positive) or _Contest(target, region, budget, aim).decide()
    found = ordinary(claim, budget, refute=aim > Aim.PROVE and target.exact)
    if isinstance(found, Counterexample):
        # The sides that it shows would be those of the target, not of the claim.
        return Counterexample(found.point, notes=(_FROM_BELOW,) * target.from_below)
    return then(found, not_positive)


def ordinary(claim: Claim, budget: Budget, refute: bool) -> Outcome:
    from ..prove.prover import prove
    from ..refute.counterexamples import find_counterexample

    for effort in (effort for effort in Effort if effort <= budget.effort):
        with suppress(OutOfTime):
            if proof := prove(claim, budget.at(effort).share(0.5)):
                return Later(proof)
        if refute and (found := find_counterexample(claim, budget.at(effort))):
            point = {name: value for name, value in found.point.items() if not is_hidden(name)}
            note = "The hidden constants are taken large enough there."
            return replace(found, point=point, notes=(*found.notes, note))
    return None


def _adds_powers(total: Expr) -> bool:
    body, (index, _, _) = total.args
    base, exponent = body.as_independent(index, as_Add=False)[1].as_base_exp()
    return isinstance(total, sp.Sum) and base == index and bool(exponent.is_Rational)


class _Contest:
    """small ≲ large, on a region with ordinary hypotheses."""

    def __init__(self, target: Target, region: Claim, budget: Budget, aim: Aim) -> None:
        self.target, self.region, self.budget = target, region, budget
        self.aim, self.refute = aim, aim > Aim.PROVE and target.exact
        self.formulas = formulas = target.small, target.large
        # What an unknown was taken to be, in the instance that a refutation is sought in.
        self.chosen: dict[str, Expr] = {}
        self.hunt: Hunt | None = None
        self.signed = False
        self.claim = region.with_goal(Lesssim(*formulas))
        self.opaque = is_opaque(region, formulas)
        self.scalar = abstracted(
            formulas, region, budget.at(Effort.QUICK) if self.opaque else budget
        )
        if self.refute and not self.opaque and not self.scalar.meanings:
            self.hunt = Hunt(self.scalar.piece, budget)

    def decide(self) -> Outcome:
        try:
            for effort in (effort for effort in Effort if effort <= self.budget.effort):
                if reason := self._round(self.budget.at(effort)):
                    later = (e for e in Effort if effort <= e <= self.budget.effort)
                    signed = any(map(self._right_side_is_signed, later))
                    return Later(partial(self._theorem, reason)) if signed else None
        except Escaped as escape:
            return self._escape(escape)
        return None

    def _theorem(self, reason: Reason) -> Sequent:
        """A proof that takes something on trust gives way to a quick one that does not."""
        theorem = closed(reason(), self.region, domain_of_claim(self.claim))
        if not theorem.oracles or self.opaque or self.aim is Aim.CONFIRM:
            return theorem
        with suppress(OutOfTime):
            for other in filter(None, self._other_proofs(theorem.oracles)):
                if not (found := closed(other(), self.region, domain_of_claim(self.claim))).oracles:
                    return found
        return theorem

    def _other_proofs(self, oracles: frozenset[str]) -> Iterator[Reason | None]:
        budget, sums = self.budget.at(Effort.QUICK), self.claim.goal.atoms(*BINDERS)
        # A failed search about any other sum takes ten times as long as the proof in hand.
        if not sums or (len(sums) == 1 and sums <= set(self.formulas) and _adds_powers(*sums)):
            yield with_a_number(self.claim, (100,), budget)
        if oracles == {"series"}:
            reason = Domination(budget, series=False).prove(self.scalar.piece)
            yield reason and partial(self.scalar.restored, reason, self.claim)

    def _round(self, budget: Budget) -> Reason | None:
        """One try at a proof and one at a path, which raises `Escaped` if it succeeds."""
        if budget.effort < Effort.DEEP:
            self._right_side_is_signed(budget.effort)
        if self.opaque and budget.effort is Effort.NORMAL:
            self.scalar = abstracted(self.formulas, self.region, budget)
        if budget.effort is Effort.QUICK and (reason := self._contracting(budget)):
            return reason
        observer = self.hunt.follow if self.hunt and not self.opaque else None
        if reason := Domination(budget, observer).prove(self.scalar.piece):
            return partial(self.scalar.restored, reason, self.claim)
        if self.opaque and self.refute and budget.effort is Effort.NORMAL:
            self._hunt_among_negatives(budget)
        if self.opaque and self.refute and budget.effort > Effort.QUICK:
            self.hunt = self.hunt or self._hunt_in_an_instance()
            if self.hunt:
                Domination(budget.at(Effort.QUICK), self.hunt.follow).prove(self.hunt.whole)
        if hunt := self.hunt:
            hunt.wander(_PATHS[budget.effort])
            if edge := hunt.at_an_edge or (budget.effort is Effort.NORMAL and self._zero(hunt)):
                raise edge
        return with_a_number(self.claim, _FACTORS[budget.effort], budget)

    def _contracting(self, budget: Budget) -> Reason | None:
        """Terms such as (1 − 1/κ)^T go to the ordinary prover, and the others stay here."""
        small, large = self.formulas
        hard = [term for term in sp.Add.make_args(small) if contractions(term, self.region)]
        if not hard:
            return None
        claims = (self.region.with_goal(Lesssim(term, large)) for term in hard)
        reasons = list(takewhile(bool, (with_a_number(claim, (1,), budget) for claim in claims)))
        if len(reasons) < len(hard):
            return None
        if (rest := small - sp.Add(*hard)) != 0:
            found = reached(Target(rest, large), self.region, budget, min(self.aim, Aim.PROVE))
            if not isinstance(found, Later):
                return None
            reasons.append(found)
        return lambda: by_terms(self.claim, [reason() for reason in reasons if reason])

    def _hunt_in_an_instance(self) -> Hunt | None:
        try:
            instance, self.chosen = realised(self.formulas, self.region, self.budget)
        except Unsupported:
            self.refute = False
            return None
        return Hunt(instance, self.budget)

    def _hunt_among_negatives(self, budget: Budget) -> None:
        """An upper bound on a sequence says nothing of its size."""
        with suppress(Unsupported):
            instance, self.chosen = realised(self.formulas, self.region, budget, negative=True)
            self.hunt = Hunt(instance, budget)
            Domination(budget.at(Effort.QUICK), self.hunt.follow).prove(instance)
            self.hunt.wander(_PATHS[Effort.QUICK])
        self.hunt = None

    def _right_side_is_signed(self, effort: Effort) -> bool:
        """Whether it is shown never to be negative; a point where it is negative is an error."""
        large, region = self.target.large, self.region
        self.signed = (
            self.signed
            or signs_on(region.given, region.names).nonnegative(large)
            or signs_on(self.scalar.piece.given, self.scalar.piece.names).nonnegative(
                self.scalar.piece.formulas[1]
            )
        )
        if self.signed:
            return True
        from ..prove.prover import prove
        from ..refute.counterexamples import find_counterexample

        claim = region.with_goal(relation(large, ">=", 0))
        with suppress(OutOfTime):
            self.signed = prove(claim, self.budget.at(effort).share(0.5)) is not None
        if self.signed or not self.refute:
            return self.signed
        with suppress(OutOfTime):
            if found := find_counterexample(claim, self.budget.at(effort).share(0.3)):
                values = (f"{x} = {text(v)}" for x, v in found.point.items() if not is_hidden(x))
                place = f" at {', '.join(values)}" if found.point else ""
                raise BoundcalcError(
                    f"the right side of <~ may not be negative, but {text(large)} is{place}; "
                    "narrow the region, or take its absolute value"
                )
        return False

    def _zero(self, hunt: Hunt) -> Escaped | None:
        """A point where the right side is zero and the left is positive."""
        from ..refute.counterexamples import find_counterexample

        small, large = hunt.whole.formulas
        region = hunt.whole.region
        if signs_on(region.given, region.names).positive(large):
            return None
        if units_in(small, large, *region.given):
            return None
        claim = region.with_goal(relation(small, "<=", 0)).assuming(relation(large, "=", 0))
        with suppress(OutOfTime):
            if found := find_counterexample(claim, self.budget.at(Effort.NORMAL).share(0.3)):
                return Escaped({Symbol(x): value for x, value in found.point.items()}, None)
        return None

    def _escape(self, escape: Escaped) -> Escape:
        assert self.hunt is not None
        s = Symbol("s")
        path = {x.name: substitute(value, {S: s}) for x, value in escape.path.items()}
        fixed = {x: path[x.name] for x in escape.path}
        point = {name: value for name, value in path.items() if not is_hidden(name)}
        point |= {entry: substitute(value, fixed) for entry, value in self.chosen.items()}
        notes = [_FROM_BELOW] if self.target.from_below else []
        if s.name in point and point[s.name] != s:
            notes.append("The s that grows is the path's parameter, not the claim's own s.")
        if any(x in self.region.names.integers and v.has(s) for x, v in point.items()):
            notes.append("s runs over the integers.")
        if self.opaque and self.region.names.vectors:
            notes.append("The vectors have one dimension.")
        if self.aim is Aim.EXPLAIN:
            notes += notes_on(escape, self.hunt.whole, self.budget.share(0.5))
        ratio = None if escape.ratio is None else growth_formula(escape.ratio, s)
        if ratio is not None and ratio.free_symbols != {s}:
            ratio = None
        return Escape(point, ratio, tuple(notes))

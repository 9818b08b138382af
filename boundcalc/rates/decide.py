"""Decide claims about orders of magnitude: `<~`, `≍` and O(·)."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ..algebra.reasons import Later, Reason, using, weakened
from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..kernel.rules.connectives import conclude, cut, deduce, imply, oracle, remark
from ..kernel.rules.hidden_constants import excesses, hide_constant
from ..kernel.statements import Converges
from ..kernel.theorems import Rejected, Theorem
from ..prove.quantified import for_every_index
from ..syntax.printing.to_text import text
from ..terms.build import build, fresh_symbol, relation, substitute
from ..terms.claims import Claim
from ..terms.domains import domain_of, domain_of_claim, in_range
from ..terms.evidence import Counterexample, Escape
from ..terms.nodes import BINDERS, Asymp, BigO, ForAll, Lesssim, is_order_claim, names_in
from ..terms.randomness import expectations, has_random_limits
from .escape.hunt import Escaped, Hunt
from .escape.notes import notes_on
from .orders.expansion import S
from .orders.grounds import closed, on_trust
from .orders.monomials import Unsupported, units_in
from .orders.region_signs import RegionSigns, signs_on
from .orders.transseries import formula_of
from .prove.big_o import spread
from .prove.contractions import contractions
from .prove.domination import Domination, plainly
from .prove.explicit_constants import by_terms, with_a_number
from .prove.hidden_constants import (
    Revealer,
    Target,
    is_hidden,
    revealed,
    signed_sizes,
    with_given_terms,
)
from .prove.opaque import abstracted, is_opaque, realised

Outcome = Later[Theorem] | Escape | Counterexample | None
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


def decide_order(claim: Claim, budget: Budget, aim: Aim = Aim.EXPLAIN) -> Outcome:
    """A reason, a path on which the claim fails, or None. An ordinary goal fails at a point."""
    # A hidden constant is one number for all outcomes, or no expectation could be taken of it.
    steady = claim.names.constants - (claim.names.random - claim.names.maybe_random)
    claim = replace(claim, names=replace(claim.names, constants=steady))
    found = _decide(claim, budget, aim)
    if isinstance(found, Later) and _may_average_a_case(claim):
        return None
    if not is_order_claim(claim.goal):
        return found
    present = set().union(*map(names_in, (claim.goal, *claim.given)))
    if constants := tuple(map(Symbol, sorted(claim.names.constants & present))):
        listed = ", ".join("{}" for _ in constants)
        scope = f"The hidden constant may depend on {listed}, and on nothing else"
    else:
        scope = "The hidden constant is absolute, and depends on no name"
    return _then(found, lambda theorem: remark(theorem, scope, constants))


def _then(outcome: Outcome, step: Callable[[Theorem], Theorem]) -> Outcome:
    return Later(lambda: step(outcome())) if isinstance(outcome, Later) else outcome


def _may_average_a_case(claim: Claim) -> bool:
    """A premise or a range becomes a hypothesis. If it is random, it must not be averaged."""
    formulas, names = (claim.goal, *claim.given), claim.names
    if not any(map(expectations, formulas)):
        return False
    premises = (names_in(part.args[0]) for part in claim.goal.atoms(sp.Implies))
    drawn = names.random & set[str]().union(*premises)
    return bool(drawn) or any(has_random_limits(formula, names) for formula in formulas)


def shown(small: Expr, large: Expr, region: Claim, budget: Budget) -> bool:
    """Whether small ≲ large is proved."""
    claim = region.with_goal(relation(small, "<~", large))
    return isinstance(_decide(claim, budget, Aim.PROVE), Later)


def confirmed(small: Expr, large: Expr, region: Claim, budget: Budget) -> bool:
    """The same, once the kernel has accepted the proof."""
    claim = region.with_goal(relation(small, "<~", large))
    return is_accepted(_decide(claim, budget, Aim.CONFIRM), claim)


def is_accepted(outcome: Outcome, claim: Claim) -> bool:
    """Whether it is a proof of the goal from the hypotheses, wherever the goal is defined."""
    if not isinstance(outcome, Later):
        return False
    with suppress(Rejected):
        conclude(claim.assuming(*domain_of_claim(claim)), (outcome(),))
        return True
    return False


def _decide(claim: Claim, budget: Budget, aim: Aim) -> Outcome:
    goal, names = claim.goal, claim.names
    if isinstance(goal, ForAll):
        inner, index = _at_any_index(claim)
        granted = [need for need in domain_of(inner.goal, inner.names) if not need.has(BigO)]
        return _then(
            _decide(inner, budget, aim),
            lambda found: for_every_index(closed(found, inner, granted), goal, index, names),
        )
    if isinstance(goal, sp.Implies):
        inner = claim.with_goal(goal.args[1]).assuming(goal.args[0])
        return _then(
            _decide(inner, budget, aim),
            lambda found: imply(
                goal.args[0], names.integers, closed(weakened(found, inner.goal), inner)
            ),
        )
    if isinstance(goal, sp.And):
        return _all(_decide(claim.with_goal(part), budget, aim) for part in goal.args)
    if isinstance(goal, sp.Or) and is_order_claim(goal):
        attempts = (
            _decide(claim.with_goal(part), budget, min(aim, Aim.PROVE)) for part in goal.args
        )
        return next(filter(None, attempts), None)
    explicit, revealer, complete = revealed(claim)
    found = _with_plain_hypotheses(
        claim, explicit, revealer, budget, aim if complete else min(aim, Aim.PROVE)
    )
    found = _then(found, partial(_with_finite_sums, explicit))
    if not revealer.constants and not revealer.weakened:
        return found
    return _then(found, lambda theorem: revealer.concealed(theorem, claim, explicit))


def _with_plain_hypotheses(
    claim: Claim, explicit: Claim, revealer: Revealer, budget: Budget, aim: Aim
) -> Outcome:
    goal = claim.goal
    if not is_order_claim(goal):
        return _ordinary(explicit, budget, refute=aim > Aim.PROVE)
    if isinstance(goal, sp.Lt | sp.Gt) and (parts := _without_strictness(goal, revealer.signs)):
        found = _all(_decide(claim.with_goal(part), budget, aim) for part in parts)
        return _then(found, partial(_read_on_trust, claim))
    is_slip = (
        goal.is_Equality
        and isinstance(goal.rhs, BigO)
        and revealer.signs.positive(-goal.rhs.args[0])
    )
    only_left = not (isinstance(goal, Lesssim | Asymp) or is_order_claim(goal.rhs))
    plain = None if is_slip or only_left else signed_sizes(goal, revealer.signs)
    if plain is not None and isinstance(found := _by_excesses(explicit, plain, budget, aim), Later):
        return found
    if not is_order_claim(chosen := with_given_terms(claim, revealer.signs)):
        reason = _ordinary(explicit.with_goal(chosen), budget.at(Effort.QUICK), refute=False)
        if reason:
            return _then(reason, partial(_read_on_trust, claim))
    if plain is not None:
        return found
    known = len(revealer.conditions)
    try:
        if only_left:
            goal = build(goal.func, revealer.arbitrary(goal.lhs), goal.rhs)
        targets = [] if only_left else revealer.targets(goal)
    except Unsupported:
        return None
    given = (*explicit.given, *revealer.conditions[known:])
    region = Claim(sp.true, given, revealer.names(claim.names))
    if only_left:
        found = _ordinary(region.with_goal(goal), budget, refute=aim > Aim.PROVE)
    else:
        found = _all(_reached(target, region, budget, aim) for target in targets)
    return _then(found, partial(_read_on_trust, claim))


def _by_excesses(claim: Claim, plain: tuple[Expr, ...], budget: Budget, aim: Aim) -> Outcome:
    """For a goal that the kernel reads."""
    goal, region, c = claim.goal, claim, Symbol("C#")
    if goal.lhs.has(BigO):
        region = Claim(
            sp.true, (relation(c, ">", 0), *claim.given), claim.names.adding(constants=[c.name])
        )
    targets: dict[tuple[Expr, Expr], Target] = {}
    for n, (small, main, large) in enumerate(excesses(goal, c, plain)):
        from_below = goal.is_Equality and n > 0
        targets.setdefault((small - main, large), Target(small - main, large, True, from_below))
    found = _all(_reached(target, region, budget, aim) for target in targets.values())
    if isinstance(goal, Lesssim) and not goal.has(BigO):
        return found

    def hidden(theorem: Theorem) -> Theorem:
        granted = domain_of_claim(claim)
        theorem = hide_constant(
            goal, c, plain, claim.names.integers, closed(theorem, region, granted)
        )
        return closed(theorem, claim, granted)

    return _then(found, hidden)


def _with_finite_sums(claim: Claim, theorem: Theorem) -> Theorem:
    needs = sorted((h for h in theorem.hypotheses if isinstance(h, Converges)), key=str)
    return using(theorem, *(on_trust("order of a sum", claim, need) for need in needs))


def _read_on_trust(claim: Claim, theorem: Theorem) -> Theorem:
    """For a goal that the kernel cannot read: an oracle says what it comes to."""
    supposed = (h for h in theorem.hypotheses if h not in claim.given)
    lemmas = [on_trust("hidden constants", claim, h) for h in sorted(supposed, key=str)]
    goal = oracle("hidden constants", (*claim.given, theorem.statement), claim.goal)
    return cut((*lemmas, theorem), goal)


def _without_strictness(goal: Any, signs: RegionSigns) -> list[Any]:
    """f < m + O(g) says that f ≤ m + O(g), and that f < m where g is 0."""
    if not (is_order_claim(goal.rhs) and (values := spread(goal.rhs, signs))):
        return []
    weak = relation(goal.lhs, f"{goal.rel_op}=", goal.rhs)
    room = values.up if isinstance(goal, sp.Lt) else values.down
    if signs.positive(room):
        return [weak]
    tight = relation(goal.lhs, goal.rel_op, values.main)
    return [weak, build(sp.Or, relation(room, ">", 0), tight)]


def _reached(target: Target, region: Claim, budget: Budget, aim: Aim) -> Outcome:
    claim = region.with_goal(relation(target.small, "<=", 0))

    def not_positive(*theorems: Theorem) -> Theorem:
        goal = region.with_goal(Lesssim(target.small, target.large))
        return closed(using(plainly(goal), *theorems), region, domain_of_claim(goal))

    if target.from_below and signs_on(region.given, region.names).nonnegative(-target.small):
        return Later(not_positive)
    if target.large != 0:
        # The lower half of an equation often holds by a sign that takes the prover to see.
        by_sign = target.from_below and is_opaque(region, (target.small,))
        found = _ordinary(claim, budget.at(Effort.QUICK), refute=False) if by_sign else None
        return _then(found, not_positive) or _Comparison(target, region, budget, aim).decide()
    found = _ordinary(claim, budget, refute=aim > Aim.PROVE and target.exact)
    if isinstance(found, Counterexample):
        # The sides that it shows would be those of the target, not of the claim.
        return Counterexample(found.point, notes=(_FROM_BELOW,) * target.from_below)
    return _then(found, not_positive)


def _all(outcomes: Iterable[Outcome]) -> Outcome:
    """A reason for all of the statements together."""
    found = []
    for outcome in outcomes:
        if isinstance(outcome, Escape | Counterexample):
            return outcome
        found.append(outcome)

    def theorem() -> Theorem:
        parts = tuple(reason() for reason in filter(None, found))
        if len(parts) == 1:
            return parts[0]
        return deduce(build(sp.And, *(part.formula for part in parts)), parts)

    return Later(theorem) if all(found) else None


def _at_any_index(claim: Claim) -> tuple[Claim, Symbol]:
    """The index of a goal's range is a variable, so no hidden constant depends on it."""
    body, (index, lo, hi) = claim.goal.args
    taken = any(index in node.free_symbols for node in (lo, hi, *claim.given))
    t = fresh_symbol(index.name, claim.goal, *claim.given) if taken else index
    names = claim.names.adding(integers=[t.name]) if taken else claim.names.under(claim.goal)
    names = replace(names, constants=names.constants - {t.name})
    return Claim(substitute(body, {index: t}), (*claim.given, *in_range((t, lo, hi))), names), t


def _ordinary(claim: Claim, budget: Budget, refute: bool) -> Outcome:
    from ..prove.prover import prove
    from ..refute.search import find_counterexample

    for effort in (effort for effort in Effort if effort <= budget.effort):
        with suppress(OutOfTime):
            if proof := prove(claim, budget.at(effort).share(0.5)):
                return Later(proof.reason)
        if refute and (found := find_counterexample(claim, budget.at(effort))):
            point = {name: value for name, value in found.point.items() if not is_hidden(name)}
            note = "The hidden constants are taken large enough there."
            return replace(found, point=point, notes=(*found.notes, note))
    return None


def _adds_powers(total: Expr) -> bool:
    body, (index, _, _) = total.args
    base, exponent = body.as_independent(index, as_Add=False)[1].as_base_exp()
    return isinstance(total, sp.Sum) and base == index and bool(exponent.is_Rational)


class _Comparison:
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

    def _theorem(self, reason: Reason) -> Theorem:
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
        if not sums or (len(sums) == 1 and _adds_powers(*sums)):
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
        reasons: dict[Expr, Reason] = {}
        for term in hard:
            if not (
                reason := with_a_number(self.region.with_goal(Lesssim(term, large)), (1,), budget)
            ):
                return None
            reasons[term] = reason
        if (rest := small - sp.Add(*hard)) != 0:
            found = _decide(
                self.region.with_goal(Lesssim(rest, large)), budget, min(self.aim, Aim.PROVE)
            )
            if not isinstance(found, Later):
                return None
            reasons[rest] = found
        return lambda: by_terms(self.claim, [reason() for reason in reasons.values()])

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
        from ..refute.search import find_counterexample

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
        from ..refute.search import find_counterexample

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
        ratio = None if escape.ratio is None else formula_of(escape.ratio, s)
        if ratio is not None and ratio.free_symbols != {s}:
            ratio = None
        return Escape(point, ratio, tuple(notes))

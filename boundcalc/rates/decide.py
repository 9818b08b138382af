"""Decide claims about orders of magnitude: `<~`, `≍` and O(·)."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ..core.budget import Budget, Effort, OutOfTime
from ..core.errors import BoundcalcError
from ..syntax.printing.to_text import text
from ..terms.build import build, fresh_symbol, relation, substitute
from ..terms.claims import Claim
from ..terms.evidence import Counterexample, Escape, Proof
from ..terms.nodes import Asymp, ForAll, Lesssim, is_order_claim, names_in
from ..terms.randomness import expectations, has_random_limits
from .escape.hunt import Escaped, Hunt
from .escape.notes import notes_on
from .orders.expansion import S
from .orders.monomials import Unit, Unsupported
from .orders.region_signs import RegionSigns, signs_on, within_range
from .orders.transseries import formula_of
from .prove.big_o import spread
from .prove.contractions import contractions
from .prove.domination import Domination
from .prove.hidden_constants import Target, is_hidden, revealed, with_given_terms
from .prove.opaque import abstracted, closed, is_opaque, named, realised

Outcome = Proof | Escape | Counterexample | None
_PATHS = {Effort.QUICK: 12, Effort.NORMAL: 120, Effort.DEEP: 1500}
# The hidden constants with which the ordinary prover is tried, at each effort.
_FACTORS = {Effort.QUICK: (), Effort.NORMAL: (1, 4, 100), Effort.DEEP: (1, 4, 100)}
_FROM_BELOW = (
    "An equation with O(·) bounds both sides, and this one fails from below; "
    "for an upper bound alone, write <= in place of =."
)


class Aim(IntEnum):
    PROVE = 0
    DECIDE = 1
    EXPLAIN = 2  # and say what would remove a refutation


def decide_order(claim: Claim, budget: Budget, aim: Aim = Aim.EXPLAIN) -> Outcome:
    """A proof, a path on which the claim fails, or None. An ordinary goal fails at a point."""
    # A hidden constant is one number for all outcomes, or no expectation could be taken of it.
    steady = claim.names.constants - (claim.names.random - claim.names.maybe_random)
    claim = replace(claim, names=replace(claim.names, constants=steady))
    found = _decide(claim, budget, aim)
    if isinstance(found, Proof) and _may_average_a_case(claim):
        return None
    if not (isinstance(found, Proof) and is_order_claim(claim.goal)):
        return found
    present = set().union(*map(names_in, (claim.goal, *claim.given)))
    if constants := sorted(claim.names.constants & present):
        scope = f"The hidden constant may depend on {', '.join(constants)}, and on nothing else."
    else:
        scope = "The hidden constant is absolute: it depends on no name."
    return Proof(scope, parts=(found,))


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
    return isinstance(_decide(claim, budget, Aim.PROVE), Proof)


def _decide(claim: Claim, budget: Budget, aim: Aim) -> Outcome:
    goal = claim.goal
    if isinstance(goal, ForAll):
        return _decide(_at_any_index(claim), budget, aim)
    if isinstance(goal, sp.Implies):
        return _decide(claim.with_goal(goal.args[1]).assuming(goal.args[0]), budget, aim)
    if isinstance(goal, sp.And):
        return _all(_decide(claim.with_goal(part), budget, aim) for part in goal.args)
    if isinstance(goal, sp.Or) and is_order_claim(goal):
        attempts = (_decide(claim.with_goal(part), budget, Aim.PROVE) for part in goal.args)
        return next(filter(None, attempts), None)
    explicit, revealer, complete = revealed(claim)
    aim = aim if complete else Aim.PROVE
    if not is_order_claim(goal):
        return _ordinary(explicit, budget, refute=aim > Aim.PROVE)
    if isinstance(goal, sp.Lt | sp.Gt) and (parts := _without_strictness(goal, revealer.signs)):
        return _all(_decide(claim.with_goal(part), budget, aim) for part in parts)
    if not is_order_claim(chosen := with_given_terms(claim, revealer.signs)):
        proof = _ordinary(explicit.with_goal(chosen), budget.at(Effort.QUICK), refute=False)
        if isinstance(proof, Proof):
            return Proof("Take each O(·) to be the term that is given that order.", parts=(proof,))
    known = len(revealer.conditions)
    only_left = not (isinstance(goal, Lesssim | Asymp) or is_order_claim(goal.rhs))
    try:
        if only_left:
            goal = build(goal.func, revealer.arbitrary(goal.lhs), goal.rhs)
        targets = [] if only_left else revealer.targets(goal)
    except Unsupported:
        return None
    given = (*explicit.given, *revealer.conditions[known:])
    region = Claim(sp.true, given, revealer.names(claim.names))
    if only_left:
        return _ordinary(region.with_goal(goal), budget, refute=aim > Aim.PROVE)
    return _all(_reached(target, region, budget, aim) for target in targets)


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
    if target.large != 0:
        # The lower half of an equation often holds by a sign that takes the prover to see.
        by_sign = target.from_below and is_opaque(region, (target.small,))
        proof = _ordinary(claim, budget.at(Effort.QUICK), refute=False) if by_sign else None
        return proof or _Comparison(target, region, budget, aim).decide()
    found = _ordinary(claim, budget, refute=aim > Aim.PROVE and target.exact)
    if isinstance(found, Counterexample):
        # The sides that it shows would be those of the target, not of the claim.
        return Counterexample(found.point, notes=(_FROM_BELOW,) * target.from_below)
    return found


def _all(outcomes: Iterator[Outcome]) -> Outcome:
    proofs = []
    for outcome in outcomes:
        if isinstance(outcome, Escape | Counterexample):
            return outcome
        proofs.append(outcome)
    parts = tuple(filter(None, proofs))
    if len(parts) < len(proofs):
        return None
    return parts[0] if len(parts) == 1 else Proof("Each part holds.", parts=parts)


def _at_any_index(claim: Claim) -> Claim:
    """The index of a goal's range is a variable, so no hidden constant depends on it."""
    body, (index, lo, hi) = claim.goal.args
    taken = any(index in node.free_symbols for node in (lo, hi, *claim.given))
    t = fresh_symbol(index.name, claim.goal, *claim.given) if taken else index
    names = claim.names.adding(integers=[t.name]) if taken else claim.names.under(claim.goal)
    names = replace(names, constants=names.constants - {t.name})
    return Claim(substitute(body, {index: t}), (*claim.given, *within_range(t, lo, hi)), names)


def _ordinary(claim: Claim, budget: Budget, refute: bool) -> Outcome:
    from ..prove.prover import prove
    from ..refute.search import find_counterexample

    for effort in (effort for effort in Effort if effort <= budget.effort):
        with suppress(OutOfTime):
            if proof := prove(claim, budget.at(effort).share(0.5)):
                return Proof("For any hidden constants C#1, ...:", parts=(proof,))
        if refute and (found := find_counterexample(claim, budget.at(effort))):
            point = {name: value for name, value in found.point.items() if not is_hidden(name)}
            note = "The hidden constants are taken large enough there."
            return replace(found, point=point, notes=(*found.notes, note))
    return None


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
        self.opaque = is_opaque(region, formulas)
        if self.opaque:
            self._abstract(Effort.QUICK)
        else:
            exact, self.forms = closed(formulas, region, budget)
            self.piece, self.meanings = named(exact)
            if self.refute and not self.meanings:
                self.hunt = Hunt(self.piece, budget)

    def _abstract(self, effort: Effort) -> None:
        found = abstracted(self.formulas, self.region, self.budget.at(effort))
        self.piece, self.forms, self.meanings = found

    def decide(self) -> Outcome:
        try:
            for effort in (effort for effort in Effort if effort <= self.budget.effort):
                if proof := self._round(self.budget.at(effort)):
                    later = (e for e in Effort if effort <= e <= self.budget.effort)
                    return proof if any(map(self._right_side_is_signed, later)) else None
        except Escaped as escape:
            return self._escape(escape)
        return None

    def _round(self, budget: Budget) -> Proof | None:
        """One try at a proof and one at a path, which raises `Escaped` if it succeeds."""
        if budget.effort < Effort.DEEP:
            self._right_side_is_signed(budget.effort)
        if self.opaque and budget.effort is Effort.NORMAL:
            self._abstract(budget.effort)
        if budget.effort is Effort.QUICK and (proof := self._contracting(budget)):
            return proof
        observer = self.hunt.follow if self.hunt and not self.opaque else None
        if proof := Domination(budget, observer).prove(self.piece):
            return self._explained(proof)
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
        return self._with_a_number(self.target.small, _FACTORS[budget.effort], budget)

    def _contracting(self, budget: Budget) -> Proof | None:
        """Terms such as (1 − 1/κ)^T go to the ordinary prover, and the others stay here."""
        small, large = self.formulas
        hard = [term for term in sp.Add.make_args(small) if contractions(term, self.region)]
        if not hard:
            return None
        outcomes: list[Outcome] = []
        for term in hard:
            if not (proof := self._with_a_number(term, (1,), budget)):
                return None
            outcomes.append(proof)
        if (rest := small - sp.Add(*hard)) != 0:
            claim = self.region.with_goal(relation(rest, "<~", large))
            outcomes.append(_decide(claim, budget, Aim.PROVE))
        found = _all(iter(outcomes))
        return found if isinstance(found, Proof) else None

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
            or signs_on(self.piece.given, self.piece.names).nonnegative(self.piece.formulas[1])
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

    def _with_a_number(self, small: Expr, factors: tuple[int, ...], budget: Budget) -> Proof | None:
        """By the ordinary prover, with a guess at the hidden constant."""
        from ..prove.prover import prove

        hidden = sorted((Symbol(x) for x in self.region.names.constants if is_hidden(x)), key=str)
        allowance = 1 + sp.Add(*hidden)
        for factor in factors:
            goal = relation(small, "<=", factor * allowance * self.target.large)
            with suppress(OutOfTime):
                if proof := prove(self.region.with_goal(goal), budget.share(0.2)):
                    return Proof("It holds with an explicit constant: {}.", (goal,), (proof,))
        return None

    def _zero(self, hunt: Hunt) -> Escaped | None:
        """A point where the right side is zero and the left is positive."""
        from ..refute.search import find_counterexample

        small, large = hunt.whole.formulas
        region = hunt.whole.region
        if signs_on(region.given, region.names).positive(large):
            return None
        if sp.Tuple(small, large, *region.given).has(Unit):
            return None
        claim = region.with_goal(relation(small, "<=", 0)).assuming(relation(large, "=", 0))
        with suppress(OutOfTime):
            if found := find_counterexample(claim, self.budget.at(Effort.NORMAL).share(0.3)):
                return Escaped({Symbol(x): value for x, value in found.point.items()}, None)
        return None

    def _explained(self, proof: Proof) -> Proof:
        sums = tuple(
            Proof("{} has the order of {}, by comparison with its integral.", (total, _plain(form)))
            if form.has(Unit)
            else Proof("{} equals {}.", (total, form))
            for total, form in self.forms.used.items()
        )
        proof = _with_meanings(proof, self.meanings)
        return Proof("{} <~ {}:", self.formulas, (*sums, proof))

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


def _plain(formula: Any) -> Any:
    return substitute(formula, dict.fromkeys(formula.atoms(Unit), 1))


def _with_meanings(proof: Proof, meanings: dict[Symbol, Expr]) -> Proof:
    formulas = tuple(
        f if isinstance(f, str) else _plain(substitute(f, meanings)) for f in proof.formulas
    )
    return Proof(proof.template, formulas, tuple(_with_meanings(p, meanings) for p in proof.parts))

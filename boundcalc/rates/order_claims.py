"""Decide claims about orders of magnitude: `<~`, `≍` and O(·).

The hypotheses' hidden constants get names, and the goal becomes comparisons small ≲ large. So
X = O(1/T) gives |X| ≤ C/T, and the goal X² + 1/T ≤ O(1/T) is X² + 1/T ≲ 1/T. `rounds` decides each
comparison. Its theorem is then carried back through those steps, by the kernel's rules for them.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Later, using, weakened
from ..core.budget import Budget, Effort
from ..kernel.rules.connectives import assume, conclude, cut, deduce, imply, oracle, remark
from ..kernel.rules.hidden_constants import excesses, hide_constant
from ..kernel.sequents import Rejected, Sequent
from ..kernel.statements import Converges
from ..prove.quantified import for_every_index
from ..prove.scalar import UNHURRIED, prove_scalar
from ..terms.build import build, fresh_symbol, relation, substitute
from ..terms.claims import Claim
from ..terms.domains import domain_of_claim, in_range
from ..terms.evidence import Counterexample, Escape
from ..terms.nodes import Asymp, BigO, ForAll, Lesssim, endless_parts, is_order_claim, names_in
from ..terms.randomness import expectations, has_random_limits
from .orders.monomials import Unsupported
from .orders.obligations import closed, on_trust
from .orders.region_signs import RegionSigns, signs_on
from .proof_or_path import Aim, Outcome, ordinary, reached, then
from .prove.big_o import spread
from .prove.named_constants import (
    Revealer,
    Target,
    revealed,
    signed_sizes,
    with_given_terms,
)
from .prove.unknown_terms import with_closed_forms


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
    return then(found, lambda theorem: remark(theorem, scope, constants))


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


def holds(condition: Boolean, region: Claim, budget: Budget, effort: Effort = Effort.QUICK) -> bool:
    """The same for an ordinary condition."""
    claim, signs = region.with_goal(condition), signs_on(region.given, region.names)
    if not (reason := signs.why(condition)):
        proof = prove_scalar(claim, budget.at(effort))
        if not (proof or signs.holds(condition)):
            return False
        reason = proof or partial(assume, condition)
    return is_accepted(Later(lambda: closed(reason(), region, domain_of_claim(claim))), claim)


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
        # What the body needs may hold only because the range is not empty.
        granted = [need for need in domain_of_claim(inner) if index.name in names_in(need)]
        return then(
            _decide(inner, budget, aim),
            lambda found: for_every_index(closed(found, inner, granted), goal, index, names),
        )
    if isinstance(goal, sp.Implies):
        inner = claim.with_goal(goal.args[1]).assuming(goal.args[0])
        return then(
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
    found = then(found, partial(_with_finite_sums, explicit))
    if not revealer.constants and not revealer.weakened:
        return found
    return then(found, lambda theorem: revealer.concealed(theorem, claim, explicit))


def _with_plain_hypotheses(
    claim: Claim, explicit: Claim, revealer: Revealer, budget: Budget, aim: Aim
) -> Outcome:
    goal = claim.goal
    if not is_order_claim(goal):
        return ordinary(explicit, budget, refute=aim > Aim.PROVE)
    if isinstance(goal, sp.Lt | sp.Gt) and (parts := _without_strictness(goal, revealer.signs)):
        found = _all(_decide(claim.with_goal(part), budget, aim) for part in parts)
        return then(found, partial(_read_on_trust, claim))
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
        reason = ordinary(explicit.with_goal(chosen), budget.at(Effort.QUICK), refute=False)
        if reason:
            return then(reason, partial(_read_on_trust, claim))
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
        found = ordinary(region.with_goal(goal), budget, refute=aim > Aim.PROVE)
    else:
        found = _all(reached(target, region, budget, aim) for target in targets)
    return then(found, partial(_read_on_trust, claim))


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
    found = _all(reached(target, region, budget, aim) for target in targets.values())
    if isinstance(goal, Lesssim) and not goal.has(BigO):
        return found

    def hidden(theorem: Sequent) -> Sequent:
        granted = domain_of_claim(claim)
        theorem = hide_constant(
            goal, c, plain, claim.names.integers, closed(theorem, region, granted)
        )
        return closed(theorem, claim, granted)

    return then(found, hidden)


def _with_finite_sums(claim: Claim, theorem: Sequent) -> Sequent:
    """An infinite sum converges if a hypothesis holds it, or if its order was found."""
    for need in sorted((h for h in theorem.hypotheses if isinstance(h, Converges)), key=str):
        piece, _ = with_closed_forms((need.formula,), claim, UNHURRIED)
        if endless_parts(piece.formulas[0]) <= endless_parts(sp.Tuple(*claim.given)):
            theorem = using(theorem, on_trust("order of a sum", claim, need))
    return theorem


def _read_on_trust(claim: Claim, theorem: Sequent) -> Sequent:
    """For a goal that the kernel cannot read: an oracle says what it comes to."""
    supposed = (h for h in theorem.hypotheses if h not in claim.given)
    lemmas = [on_trust("hidden constants", claim, h) for h in sorted(supposed, key=str)]
    goal = oracle("hidden constants", (*claim.given, theorem.statement), claim.goal)
    return cut((*lemmas, theorem), goal)


def _without_strictness(goal: Boolean, signs: RegionSigns) -> list[Boolean]:
    """f < m + O(g) says that f ≤ m + O(g), and that f < m where g is 0."""
    if not (is_order_claim(goal.rhs) and (values := spread(goal.rhs, signs))):
        return []
    weak = relation(goal.lhs, f"{goal.rel_op}=", goal.rhs)
    room = values.up if isinstance(goal, sp.Lt) else values.down
    if signs.positive(room):
        return [weak]
    tight = relation(goal.lhs, goal.rel_op, values.main)
    return [weak, build(sp.Or, relation(room, ">", 0), tight)]


def _all(outcomes: Iterable[Outcome]) -> Outcome:
    """A reason for all of the statements together."""
    found = []
    for outcome in outcomes:
        if isinstance(outcome, Escape | Counterexample):
            return outcome
        found.append(outcome)

    def theorem() -> Sequent:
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

"""Prove a claim about real and integer variables.

The claim is put in a normal form (`algebra/`), in which signs often settle it. Otherwise `engine`
applies the inferences of `problem` and `tactics/`, steered by float samples that discard the
subgoals that are false.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..algebra.discharging import conditions_of, discharged
from ..algebra.reasons import Later, Reason, weakened
from ..algebra.signs import Signs
from ..algebra.terms_by_cases import short_hypotheses, translated
from ..algebra.trees import INEQUALITIES
from ..core.budget import Budget, Effort
from ..kernel.polynomials import Unrepresentable
from ..kernel.sequents import Rejected, Sequent
from ..terms.claims import Claim, Names
from ..terms.logic import is_scalar_condition, operands, plain_logic
from ..terms.nodes import size
from .engine import UNHURRIED as UNHURRIED
from .engine import Search
from .wording import of_signs, said

_SHORT_GOAL = 24


def prove_scalar(claim: Claim, budget: Budget) -> Reason | None:
    """A proof of the goal, which is taken to be defined on the region, or None.

    Its theorem rests on the claim's hypotheses, and on the `conditions_of` the goal.
    """
    short = size(claim.goal) <= _SHORT_GOAL or any(side.is_Number for side in claim.goal.args)
    if (short or claim.goal in claim.given) and (reason := by_signs(claim)):
        return Later(lambda: _explained(claim, reason()))
    return _by_search(claim, budget)


def remembered(
    search: Callable[[Claim, Budget], Reason | None], claim: Claim, budget: Budget
) -> Reason | None:
    """At a bounded effort, a search's answer depends on the claim alone."""
    if not (kept := _answer(search, claim, budget.effort)):
        kept.append(search(claim, budget))
    return kept[0]


@lru_cache(maxsize=2048)
def _answer(search: object, claim: Claim, effort: Effort) -> list[Reason | None]:
    return []


def _explained(claim: Claim, theorem: Sequent) -> Sequent:
    reader, gap = translated(short_hypotheses(claim.given), claim.names.integers).fork(), None
    if isinstance(claim.goal, INEQUALITIES) and size(claim.goal) <= _SHORT_GOAL:
        with suppress(Unrepresentable):
            gap = reader.poly(claim.goal.gts) - reader.poly(claim.goal.lts)
    given = (part for h in claim.given for part in (h, *operands(sp.And, plain_logic(h))))
    words, formulas = of_signs(theorem, dict.fromkeys(given), gap, reader.region)
    return said(theorem, words, *formulas)


def by_signs(claim: Claim) -> Reason | None:
    """The same, where it takes no search. It has no line in an explanation."""
    if not (reason := Signs(claim.given, claim.names).why(claim.goal)):
        return None

    def theorem() -> Sequent:
        integers = claim.names.integers
        show = partial(_shown, integers, claim.given)
        try:
            return discharged(
                reason(), claim.given, integers, conditions_of(claim.goal, integers), show
            )
        except Rejected:
            # An option of a disjunction, say, holds wherever it is defined, but may not be.
            if searched := _by_search(claim, UNHURRIED):
                return searched()
            raise

    return Later(theorem)


def _shown(integers: frozenset[str], given: tuple[Boolean, ...], need: Boolean) -> Reason | None:
    claim = Claim(need, given, Names(integers=integers))
    reason = Signs(given, claim.names).why(need) if need.is_Relational else by_signs(claim)
    return reason or _by_search(claim, UNHURRIED)


def _by_search(claim: Claim, budget: Budget) -> Reason | None:
    if not is_scalar_condition(claim.goal):
        return None
    # Domain conditions seldom come this far, and so do not wait for NumPy to be imported.
    from .problem import ScalarProblem
    from .tactics.strategy import expand

    goal, integers = plain_logic(claim.goal), claim.names.integers
    given = tuple(map(plain_logic, filter(is_scalar_condition, claim.given)))
    show = partial(_shown, integers)
    with suppress(Unrepresentable):
        root = ScalarProblem(goal, given, integers, conditions_of(goal, integers), show)
        if reason := Search(expand, budget).prove(root):
            return Later(lambda: weakened(reason(), claim.goal))
    return None

"""Whether a result rests on the assumptions that it lists, and concludes its bound."""

from collections.abc import Iterator

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..facts import CONCLUSION, Fact, ancestry
from ..terms.claims import Names
from ..terms.logic import negation
from .proof import as_fact
from .result import Assumption, Result, Theorem
from .statement import Case


def listing_problems(result: Result) -> Iterator[str]:
    """A bound that is not concluded, and each assumption that is used but not listed."""
    conclusion = result.argument.facts.get(CONCLUSION)
    if conclusion is None and None not in (result.quantity, result.bound):
        yield f"{result.label}: its proof does not conclude its bound"
    # A lemma may keep a premise, for whoever applies it.
    if conclusion and conclusion.premise and isinstance(result, Theorem):
        yield f"{result.label} gives no reason that {conclusion.premise}"
    usage = _usage(result)
    unlisted = [
        (case, f) for case, (listed, used) in usage.items() for f in used if f not in listed
    ]
    for fact in dict.fromkeys(fact for _, fact in unlisted):
        cases = [case for case, other in unlisted if other is fact]
        where = "" if len(cases) == len(usage) else f" ({', '.join(cases)})"
        yield f"{result.label}{where} uses {fact.owner_label} but does not list it"


def listing_remarks(result: Result) -> Iterator[str]:
    """Each assumption that is listed but used in no case, which does no harm to the proof."""
    usage = _usage(result).values()
    for fact in dict.fromkeys(fact for listed, _ in usage for fact in listed):
        if not any(fact in used for _, used in usage):
            yield f"{result.label} lists {fact.owner_label} but does not use it"


def _usage(result: Result) -> dict[str, tuple[list[Fact], list[Fact]]]:
    """For each case, the assumptions that it lists and those that the conclusion uses there."""
    conclusion = result.argument.facts.get(CONCLUSION)
    if conclusion is None or isinstance(result, Assumption):
        return {}
    beneath = ancestry([conclusion])
    return {
        case.name: (
            list(map(as_fact, (*result.shared_assumptions, *case.assumptions))),
            _assumptions_used(beneath, case.condition),
        )
        for case in result.cases or [Case("", sp.true)]
    }


def _assumptions_used(beneath: list[Fact], case: Boolean) -> list[Fact]:
    from ..algebra.signs import Signs

    signs = Signs(tuple(part for part in sp.And.make_args(case) if part is not sp.true), Names())
    reached = {beneath[-1]}
    for fact in reversed(beneath):
        if fact in reached and (fact.guard is None or not signs.holds(negation(fact.guard))):
            reached.update(fact.supports)
    return [f for f in beneath if f in reached and f.name == CONCLUSION and f.pins]

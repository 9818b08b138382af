"""Which names are random in each fact of a Python paper.

A file is read whole, but these facts come one by one. So a name may turn out to be random after
a step has taken it for a constant, and whatever uses that step from then on is unknown.
"""

from dataclasses import replace

from ..facts import Fact
from ..terms.nodes import names_in
from ..terms.randomness import expectations, with_random


def with_random_names(fact: Fact) -> Fact:
    """The fact with the names that its hypotheses, and the facts that it uses, make random."""
    names = fact.names
    for used in fact.uses:
        names = names.adding(random=used.names.random, maybe_random=used.names.maybe_random)
    hypotheses = [*fact.given, *(statement for used in fact.uses for statement in used.statements)]
    stated = (used for used in fact.uses if used.kind != "step" and used.chancy)
    events = [statement for used in stated for statement in used.statements]
    names = with_random(names, fact.statements, hypotheses, events=events, whole=False)
    return replace(fact, names=names)


def with_steady_names(fact: Fact) -> Fact:
    """The fact with the names that it needs to be constant, and an objection if one is not."""
    steady = set[str]().union(*(used.steady for used in fact.uses))
    if origin := fact.origin:
        steady |= origin.steady - {key.name for key in fact.values}
        for key, value in fact.values.items():
            fixed = origin.chancy and key.name not in origin.names.random
            if key not in origin.for_any and (fixed or key.name in origin.steady):
                steady |= names_in(value) - {limit[0].name for limit in fact.limits}
    objection = fact.objection
    if fact.kind == "step" and (drawn := ", ".join(sorted(steady & fact.names.random))):
        objection = (
            f"It uses a step that takes {drawn} for a constant; list what is random in the Paper."
        )
    formulas = (*fact.statements, *fact.given, *(s for used in fact.uses for s in used.statements))
    if fact.kind == "step" and any(map(expectations, formulas)):
        steady |= set[str]().union(*map(names_in, formulas)) - fact.names.random
    if fact.kind == "step" and fact.failure is not None:
        steady |= names_in(fact.failure) - {limit[0].name for limit in fact.separate}
    return replace(fact, steady=frozenset(steady), objection=objection)

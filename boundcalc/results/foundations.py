"""What a result rests on, and whether that is what it lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..facts import CONCLUSION, Fact, ancestry
from ..terms.claims import Names
from ..terms.domains import negation
from .results import Assumption, Case, Result, Theorem


@dataclass(frozen=True)
class Foundation:
    """A node of the tree of what a result rests on."""

    fact: Fact
    parts: tuple["Foundation", ...] = ()
    repeated: bool = False  # its parts are shown where it first occurs

    @property
    def label(self) -> str:
        fact = self.fact
        name = fact.owner_label if fact.name == CONCLUSION else f"{fact.owner_label}, {fact.name}"
        return f"{name} (assumed: {fact.note})" if fact.kind == "assumed" else name

    def lines(self, indent: str = "") -> Iterator[str]:
        """The tree below this node, as text."""
        for part in self.parts:
            last = part is self.parts[-1]
            yield f"{indent}{'└' if last else '├'} {part.label}{' (above)' * part.repeated}"
            yield from part.lines(indent + ("  " if last else "│ "))


def foundations(result: Result) -> Foundation | None:
    """The tree under a result's conclusion: other results, and all that is taken on trust."""
    conclusion = result.argument.facts.get(CONCLUSION)
    return _node(conclusion, set()) if conclusion else None


def _node(fact: Fact, shown: set[Fact]) -> Foundation:
    below = list(_landmarks(fact))
    if fact in shown:
        return Foundation(fact, repeated=bool(below))
    shown.add(fact)
    return Foundation(fact, tuple(_node(part, shown) for part in below))


def _landmarks(top: Fact) -> Iterator[Fact]:
    """The nearest facts beneath that are trusted or belong to another result."""
    seen, pending = set(), list(reversed(top.supports))
    while pending:
        fact = pending.pop()
        if fact not in seen:
            seen.add(fact)
            if fact.kind == "assumed" or fact.owner != top.owner:
                yield fact
            else:
                pending += reversed(fact.supports)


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
            [assumed[CONCLUSION] for assumed in (*result.shared_assumptions, *case.assumptions)],
            _assumptions_used(beneath, case.condition),
        )
        for case in result.cases or [Case("", sp.true)]
    }


def _assumptions_used(beneath: list[Fact], case: Any) -> list[Fact]:
    from ..algebra.signs import Signs

    signs = Signs(tuple(part for part in sp.And.make_args(case) if part is not sp.true), Names())
    reached = {beneath[-1]}
    for fact in reversed(beneath):
        if fact in reached and (fact.guard is None or not signs.holds(negation(fact.guard))):
            reached.update(fact.supports)
    return [f for f in beneath if f in reached and f.name == CONCLUSION and f.pins]

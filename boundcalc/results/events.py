"""Steps that use an event of high probability, and also speak of expectations.

The checker takes every hypothesis to hold at all outcomes, and may average it. What holds on an
event may not be averaged: X ≤ w with probability 1 − δ says nothing of E X. So such a step is
proved in one of two forms, neither of which lets the event under an expectation.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Basic, Symbol

from ..terms.build import build, cases
from ..terms.claims import Claim
from ..terms.nodes import Expect, is_entry, is_order_claim, names_in, sequence, subterms
from ..terms.randomness import expectations, exposed
from .provisos import provided

_REASON = (
    "It would follow if {} held surely, but what holds only with some probability cannot be used "
    "inside an expectation."
)


def on_event(claim: Claim, chancy: Sequence[Basic], source: str) -> Claim:
    """The claim, of whose hypotheses those in `chancy`, from `source`, hold only on an event."""
    if not chancy or not any(map(expectations, (claim.goal, *claim.given))):
        return claim
    sure = replace(claim, given=tuple(h for h in claim.given if h not in chancy))
    orders = any(map(is_order_claim, (claim.goal, *chancy)))
    second = sure if orders else _as_implication(sure, chancy)
    return provided(claim, _REASON.format(source), _without_averaging(claim), second)


def _as_implication(sure: Claim, chancy: Sequence[Basic]) -> Claim:
    """At each outcome where the event's statements hold, so does the goal."""
    plain = (exposed(h) for h in chancy if not exposed(h) & sure.names.random)
    names = sure.names.adding(random=frozenset[str]().union(*plain) - sure.names.integers)
    premise = build(sp.And, *chancy) if len(chancy) > 1 else chancy[0]
    goal, *defined = (build(sp.Implies, premise, part) for part in (sure.goal, *sure.defined))
    return Claim(goal, sure.given, names, tuple(defined))


def _without_averaging(claim: Claim) -> Claim:
    """The claim with an unknown for each expectation: `Expect(X[t+1])` becomes `E_1[t+1]`."""
    formulas = (claim.goal, *claim.given, *claim.defined)
    taken = set[str]().union(*map(names_in, formulas))
    patterns: dict[Basic, str] = {}
    vectors: set[str] = set()

    def unknown(mean: Expect, bound: frozenset[Symbol]) -> Basic:
        inner = {s for part in subterms(mean) for s in getattr(part, "bound_symbols", ())}
        picks = (arg for part in subterms(mean) if is_entry(part) for arg in part.args)
        fixed = (p for p in picks if not (names_in(p) & claim.names.random or p.has(*inner)))
        places = {pick: Symbol(f"#{n}") for n, pick in enumerate(dict.fromkeys(fixed))}
        # A number is replaced where it picks an entry, and nowhere else.
        pattern = mean.replace(is_entry, lambda e: e.func(*(places.get(a, a) for a in e.args)))
        others = sorted(pattern.free_symbols & bound, key=str)
        name = f"E_{len(patterns) + 1}"
        while name in taken:
            name += "_"
        name = patterns.setdefault(pattern, name)
        if claim.names.is_vector(mean):
            vectors.add(name)
        return sequence(name)(*places, *others) if places or others else Symbol(name)

    def rewritten(node: Basic, bound: frozenset[Symbol] = frozenset()) -> Basic:
        if isinstance(node, Expect):
            return unknown(node, bound)
        if not expectations(node):
            return node
        inside = bound.union(getattr(node, "bound_symbols", ()))
        if isinstance(node, sp.Piecewise):
            return cases(*((rewritten(v, bound), rewritten(test, bound)) for v, test in node.args))
        return build(node.func, *(rewritten(arg, inside) for arg in node.args))

    goal, *rest = map(rewritten, formulas)
    given, defined = rest[: len(claim.given)], rest[len(claim.given) :]
    return Claim(goal, tuple(given), claim.names.adding(vectors=vectors), tuple(defined))

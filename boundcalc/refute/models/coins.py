"""Probability spaces in which some hypotheses hold by construction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Basic

from ...terms.build import relation, substitute
from ...terms.claims import Claim
from ...terms.distributions import as_normal, mean_under, sources
from ...terms.nodes import PAST, Expect, ForAll, Independent, has_space, names_in
from ...terms.randomness import expectations
from .unrolling import NoInstance, Shape, Slot, drawn_at, instance

_MOST_COINS = 3


def with_coins(claim: Claim, shape: Shape) -> Iterator[Shape]:
    """A shape of one outcome, with a coin for each independent quantity or one for all."""
    is_centred = any(map(_centres, claim.given))
    statements = [part for h in claim.given for part in h.atoms(Independent)]
    drawn = {term.name for each in statements for term, _ in sources(each, claim.names.random)}
    if drawn - {PAST}:
        with suppress(NoInstance):
            slots = instance(claim, shape).slots
            own = (s._replace(component=None) for s in slots if s.name in drawn - {PAST})
            coins = tuple(dict.fromkeys(own))
            plain = all(getattr(arg, "is_Integer", False) for c in coins for arg in c.args or ())
            if plain and 0 < len(coins) <= _MOST_COINS:
                tossed = replace(shape, outcomes=2 ** len(coins), coins=coins)
                yield from [replace(tossed, mirrored=True)] * is_centred + [tossed]
    elif is_centred:
        yield replace(shape, outcomes=2, mirrored=True)


def _centres(hypothesis: Basic) -> bool:
    means = (e.lhs for e in hypothesis.atoms(sp.Eq) if isinstance(e.lhs, Expect) and e.rhs == 0)
    is_zero = any(len(mean.args) == 1 for mean in means)
    return is_zero or (has_space(hypothesis) and hypothesis.has(Expect))


def same_draws(shape: Shape, slot: Slot) -> Iterator[tuple[int, int]]:
    """The other outcomes at which a quantity has this slot's value, each with a sign."""
    if slot.outcome is None:
        return
    for n in range(shape.outcomes):
        outcome, sign = drawn_at(shape, slot._replace(outcome=None), n)
        yield from [(n, sign)] * (outcome == slot.outcome != n)


def without_normals(claim: Claim) -> Claim:
    """With the means of a normal quantity worked out, if nothing else then speaks of it."""
    for law in filter(has_space, claim.given):
        inner = law
        while not (found := as_normal(inner)) and isinstance(inner, ForAll):
            inner = inner.args[0]
        if not (found and (name := getattr(found.quantity, "name", "")) in claim.names.random):
            continue
        others = [h for h in claim.given if h != law]
        formulas, guards = sp.Tuple(claim.goal, *others, *claim.defined), list[Basic]()
        while inner == law and (mean := _innermost(formulas, found.quantity)) is not None:
            if not (value := mean_under(found, mean.args[0])):
                break
            if names_in(value[0]) & claim.names.random:
                break
            formulas, guards = substitute(formulas, {mean: value[0]}), [*guards, *value[1]]
        goal, *rest = formulas
        kept = [h for h in rest[: len(others)] if not _is_free_of(h, name)]
        parameters = names_in(sp.Tuple(*found[1:]))
        if name not in names_in(sp.Tuple(goal, *kept)) and not parameters & claim.names.random:
            sign = substitute(law, {inner: relation(found.variance, ">=", 0)})
            given = (*kept, *guards, sign)
            return without_normals(Claim(goal, given, claim.names, tuple(rest[len(others) :])))
    return claim


def _innermost(formulas: Basic, quantity: Basic) -> Basic | None:
    means = (m for m in reversed(expectations(formulas)) if m.node.has(quantity))
    found = next(means, None)
    return found.node if found and not found.bound and len(found.node.args) == 1 else None


def _is_free_of(hypothesis: Basic, name: str) -> bool:
    """Whether it says no more than that the quantity is drawn afresh."""
    if not isinstance(hypothesis, Independent) or len(hypothesis.args) > 2:
        return False
    holding = [term for term in hypothesis.args if name in names_in(term)]
    return len(holding) == 1

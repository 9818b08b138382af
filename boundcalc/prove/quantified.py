"""Quantified goals: the body is proved at a new variable, and then holds for every value."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeVar

import sympy as sp
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Later, Reason, using, weakened
from ..kernel.rules.connectives import assume, deduce, detach, imply, remark, surely
from ..kernel.rules.quantifiers import generalise, specialise
from ..kernel.sequents import Sequent
from ..kernel.statements import Known, Surely
from ..terms.build import build, fresh_symbol, substitute
from ..terms.claims import Claim, Names
from ..terms.domains import in_range
from ..terms.nodes import (
    BINDERS,
    REALS,
    VECTORS,
    Expect,
    ForAll,
    Independent,
    dot,
    has_space,
    names_in,
    norm,
)

Found = TypeVar("Found")
ANY_INDEX = "Take any {} from {} to {}"
_STRUCTURE = (AppliedUndef, norm, dot, Expect, Independent, *BINDERS)


def is_scalar(formula: Basic, names: Names) -> bool:
    return _is_scalar(formula, names.vectors)


@lru_cache(1 << 14)
def _is_scalar(node: Basic, vectors: frozenset[str]) -> bool:
    if isinstance(node, Symbol):
        return node.name not in vectors
    return not isinstance(node, _STRUCTURE) and all(_is_scalar(arg, vectors) for arg in node.args)


def at_any_value(claim: Claim) -> tuple[Claim, Symbol]:
    """The body of a `ForAll` goal, at a new variable of which only its limit is known."""
    goal, names = claim.goal, claim.names
    body, (bound, *ends) = goal.args
    declared = frozenset() if has_space(goal) else names.vectors | names.random | names.constants
    taken = declared.union(*map(names_in, (goal, *claim.given)))
    x = fresh_symbol(bound.name, goal, *map(Symbol, taken)) if bound.name in taken else bound
    each = ForAll(body if x == bound else substitute(body, {bound: x}), (x, *ends))
    return Claim(each.args[0], (*claim.given, *in_range(each.args[1])), names.under(each)), x


def under_quantifiers(claim: Claim, prove: Callable[[Claim], Reason | None]) -> Reason | None:
    """By a prover of scalar claims, from the scalar hypotheses."""
    goal, names = claim.goal, claim.names
    claim = Claim(goal, tuple(h for h in claim.given if is_scalar(h, names)), names)
    if not isinstance(goal, ForAll):
        return prove(claim) if is_scalar(goal, names) else None
    if not is_scalar(sp.Tuple(*goal.args[1][1:]), names):
        return None
    inside, x = at_any_value(claim)
    reason = under_quantifiers(inside, prove)
    return reason and Later(lambda: for_every_index(reason(), goal, x, names))


def by_introduction(claim: Claim, decide: Callable[[Claim], Reason | Found]) -> Reason | Found:
    """Take a goal apart until it speaks of no `for all` over reals or vectors, and decide that.

    What is found in place of a reason, for any part, is passed on.
    """
    goal = claim.goal
    if not has_space(goal) or not isinstance(goal, ForAll | sp.Implies | sp.And):
        return decide(claim)
    return _by_parts(claim, decide)


def _by_parts(claim: Claim, decide: Callable[[Claim], Reason | Found]) -> Reason | Found:
    parts, close = _parts(claim)
    reasons = []
    for part in parts:
        # The guard of an identity is supposed, since nothing comes of denying the identity.
        is_guarded = isinstance(part.goal, sp.Implies) and isinstance(part.goal.args[1], sp.Eq)
        if not callable(found := (_by_parts if is_guarded else by_introduction)(part, decide)):
            return found
        reasons.append(found)
    return Later(lambda: close(*(reason() for reason in reasons)))


def _parts(claim: Claim) -> tuple[list[Claim], Callable[..., Sequent]]:
    """What a goal comes to, and how the theorems for that give it."""
    goal = claim.goal
    if isinstance(goal, ForAll):
        inside, x = at_any_value(claim)
        return [inside], partial(introduced, claim, x)
    if isinstance(goal, sp.And):
        return list(map(claim.with_goal, goal.args)), lambda *theorems: deduce(goal, theorems)
    return [claim.assuming(goal.args[0]).with_goal(goal.args[1])], partial(_supposing, claim)


def _supposing(claim: Claim, theorem: Sequent) -> Sequent:
    """`imply`. What the theorem still needs is then needed only where the premise holds."""
    premise, names = claim.goal.args[0], claim.names
    known = Known(premise, *claim.given)

    def conditionally(need: Boolean) -> Sequent | None:
        return None if known.shows(need) else detach(assume(build(sp.Implies, premise, need)))

    theorem = weakened(_needing(theorem, conditionally, names), claim.goal.args[1])
    return remark(imply(premise, names.integers, theorem), "Suppose that {}", (premise,))


def introduced(claim: Claim, x: Symbol, theorem: Sequent) -> Sequent:
    """A `ForAll` goal from the theorem `at_any_value`, as a line of the explanation."""
    ends = claim.goal.args[1][1:]
    words = {REALS: "Take any number {}", VECTORS: "Take any vector {}"}.get(ends[0])
    theorem = for_every_index(theorem, claim.goal, x, claim.names)
    return remark(theorem, words, (x,)) if words else remark(theorem, ANY_INDEX, (x, *ends))


def for_every_index(theorem: Sequent, goal: ForAll, index: Symbol, names: Names) -> Sequent:
    """`generalise`. What the theorem still needs at its index is then needed at every index."""
    own, *ends = goal.args[1]
    within, inside = in_range((index, *ends)), names.under(ForAll(sp.true, (index, *ends)))

    def everywhere(need: Boolean) -> Sequent | None:
        if index.name not in names_in(need) or need in within:
            return None
        bound = index if own.name in names_in(need) else own
        each = ForAll(substitute(need, {index: bound}), (bound, *ends))
        return specialise(assume(each), index, inside)

    return generalise(_needing(theorem, everywhere, inside), goal, index, names.integers)


def _needing(
    theorem: Sequent, instead: Callable[[Boolean], Sequent | None], names: Names
) -> Sequent:
    """The theorem, with each hypothesis for which there is a lemma resting on that `instead`."""
    lemmas = []
    for need in theorem.hypotheses:
        formula = need.statement if isinstance(need, Surely) else need
        if isinstance(formula, Boolean) and (lemma := instead(formula)):
            lemmas.append(lemma if need is formula else surely(lemma, names.random))
    return using(theorem, *lemmas)

"""From a claim to the context in which the search starts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Symbol
from sympy.core.function import AppliedUndef

from ...core.budget import Budget
from ...terms.build import build, fresh_symbol, substitute
from ...terms.claims import Claim
from ...terms.domains import domain_of, in_range
from ...terms.evidence import Proof
from ...terms.logic import negation
from ...terms.nodes import Expect, ForAll, is_entry, is_order_claim
from ...terms.randomness import expectations, has_random_limits
from ..quantified import is_scalar
from .context import Context, Work
from .normal import normal
from .terms import (
    atoms,
    body_at,
    conjuncts,
    free,
    free_names,
    has_atoms,
    is_infinite,
    limits,
    unknowns,
)


def root_context(
    claim: Claim, budget: Budget, solver: Callable[[Context, Any, int], Proof | None]
) -> tuple[Context, Any] | None:
    """The context and the goal, or None for a claim beyond what the methods are sound for."""
    given = [part for h in claim.given if not is_order_claim(h) for part in conjuncts(h)]
    # This is how a limit that was not declared an integer is required to be one.
    whole = [h for h in given if isinstance(h, sp.Eq) and h.rhs.is_Symbol]
    whole = [h for h in whole if isinstance(h.lhs, sp.floor) and h.lhs.args[0] == h.rhs]
    given = [h for h in given if h not in whole]
    names = claim.names.adding(integers=[h.rhs.name for h in whole])
    claim = replace(claim, names=names)
    given = [h for h in given if not is_infinite(h)]
    # The last term of a sum of E X[t] up to a random N is not E X[N].
    if any(formula.has(Expect) for formula in (claim.goal, *given)):
        given = [h for h in given if not has_random_limits(h, claim.names)]
        if has_random_limits(claim.goal, claim.names):
            return None
    if not claim.goal.has(sp.Or):
        given += [c for c in domain_of(claim.goal, names) if has_atoms(c) and not is_infinite(c)]
    goal, *given = _without_aliases(claim, [claim.goal, *dict.fromkeys(given)])
    used = (names.vectors | names.random).union(*map(free_names, (goal, *given)))
    bound = {s.name for formula in (goal, *given) for s in formula.atoms(Symbol)}
    work = Work(budget, solver, used | bound, written=(goal, *given), own_names=used)
    ctx = Context(work, names, used)
    structured = [h for h in given if not is_scalar(h, names)]
    ctx = ctx.assuming(*(h for h in given if h not in structured), surely=True)
    definitions = _definitions(structured)
    structured = [h for h in structured if h not in definitions.values()]
    ctx = replace(ctx, definitions=definitions, parent=None, _memory={})
    # Signs of entries come first, since the normal form of the others depends on them.
    for plain in (True, False):
        batch = [h for h in structured if _is_plain(claim, h) == plain]
        ctx = ctx.assuming(*(_usable(ctx, h) for h in batch), surely=True)
    return ctx, goal


def at_any_index(claim: Claim) -> Claim:
    """A claim about conditional expectations at each index, as one about an index left free.

    The tower rule can then pass freely through the conditioning at that index.
    """
    means = (mean for formula in (claim.goal, *claim.given) for mean in expectations(formula))
    if not any(mean.node.args[1:] for mean in means):
        return claim
    while isinstance(claim.goal, ForAll) and not has_random_limits(claim.goal, claim.names):
        (index, lo, hi), names = claim.goal.args[1], claim.names
        taken = (names.random | names.vectors).union(*map(free_names, (claim.goal, *claim.given)))
        if index.name in taken:
            index = fresh_symbol(index.name, claim.goal, *claim.given, *map(Symbol, taken))
        given = (*claim.given, *in_range((index, lo, hi)))
        claim = Claim(body_at(claim.goal, index), given, names.adding(integers=[index.name]))
    return claim


def for_signs_only(claim: Claim) -> Claim | None:
    """A goal that asks for a sign, as domain conditions do, without the costly hypotheses."""
    goal = claim.goal
    while isinstance(goal, ForAll):
        goal = goal.args[0]
    if not isinstance(goal, sp.Or) and sp.S.Zero not in goal.args:
        return None
    light = tuple(h for h in claim.given if _is_plain(claim, h))
    return Claim(claim.goal, light, claim.names) if len(light) < len(claim.given) else None


def _is_plain(claim: Claim, formula: Any) -> bool:
    entries_only = all(isinstance(atom, AppliedUndef) for atom in atoms(formula))
    return entries_only and not free_names(formula) & claim.names.vectors


def _usable(ctx: Context, hypothesis: Any) -> Any:
    """The hypothesis in normal form, with any quantifier brought to the front or given up."""
    if isinstance(hypothesis, sp.Implies) and not hypothesis.args[0].has(ForAll):
        hypothesis = build(sp.Or, negation(hypothesis.args[0]), hypothesis.args[1])
    if isinstance(hypothesis, sp.Or):
        live = [p for p in hypothesis.args if p.has(ForAll) or not ctx.obvious(negation(p))]
        hypothesis = live[0] if len(live) == 1 else hypothesis
    if hypothesis.has(ForAll) and not isinstance(hypothesis, ForAll | sp.And):
        return sp.true
    if isinstance(hypothesis, ForAll) and is_scalar(hypothesis.args[0], ctx.names):
        # Most of these are the other hypotheses' domain conditions, and say nothing new.
        inner, index = ctx.enter(*limits(hypothesis))
        if inner.obvious(body_at(hypothesis, index)):
            return sp.true
    return normal(ctx, hypothesis)


def _without_aliases(claim: Claim, formulas: list[Any]) -> list[Any]:
    """Write out each integer that an equation defines, so that limits and indices compare."""
    names = claim.names
    for position, equation in enumerate(formulas[1:], 1):
        if not isinstance(equation, sp.Eq) or free_names(equation) & names.random:
            continue
        for alias, value in (equation.args, equation.args[::-1]):
            whole = alias.is_Symbol and names.is_integer(alias) and names.is_integer(value)
            if whole and alias not in free(value) and not has_atoms(value):
                rest = formulas[:position] + formulas[position + 1 :]
                return _without_aliases(claim, [substitute(f, {alias: value}) for f in rest])
    return formulas


def _definitions(hypotheses: list[Any]) -> dict[str, ForAll]:
    """The rules `a[t] = ...` that can be written out without ever coming back to `a`."""
    found: dict[str, ForAll] = {}
    for rule in hypotheses:
        if isinstance(rule, ForAll) and isinstance(rule.args[0], sp.Eq):
            entry, value = rule.args[0].args
            plain = is_entry(entry) and entry.args == (rule.args[1][0],)
            needs = _reachable(unknowns(value) | unknowns(rule.args[1]), found)
            if plain and entry.name not in needs:
                found.setdefault(entry.name, rule)
    return found


def _reachable(names: frozenset[str], definitions: dict[str, ForAll]) -> frozenset[str]:
    more = names.union(*(unknowns(definitions[name]) for name in names if name in definitions))
    return names if more == names else _reachable(more, definitions)

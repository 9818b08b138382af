"""Goals with quantifiers, connectives or cases, broken into plainer ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp

from ...terms.build import build, relation, substitute
from ...terms.evidence import Proof
from ...terms.logic import negation
from ...terms.nodes import BINDERS, Expect, ForAll, Indicator
from .context import Context
from .instances import is_recurrence, positions, triggers
from .normal import normal
from .pool import Pool
from .terms import atoms, body_at, free, has_atoms, is_infinite, limits, rebuild


def is_compound(goal: Any) -> bool:
    return isinstance(goal, sp.And | sp.Implies) or bool(goal.has(ForAll))


def take_apart(ctx: Context, goal: Any, depth: int) -> Proof | None:
    if isinstance(goal, ForAll):
        inner, index = ctx.enter(*limits(goal))
        proof = inner.prove(normal(inner, body_at(goal, index)), depth)
        return proof and Proof("Take any {} from {} to {}.", (index, *limits(goal)), (proof,))
    if isinstance(goal, sp.And):
        return each(ctx, goal.args, depth)
    if isinstance(goal, sp.Implies):
        if is_infinite(goal.args[0]):
            return None
        proof = ctx.assuming(goal.args[0]).prove(goal.args[1], depth)
        return proof and Proof("Suppose that {}.", (goal.args[0],), (proof,))
    return by_alternatives(ctx, goal, depth)


def each(ctx: Context, goals: tuple[Any, ...], depth: int) -> Proof | None:
    proofs = []
    for goal in goals:
        if not (proof := ctx.prove(goal, depth)):
            return None
        proofs.append(proof)
    return Proof("Each part holds.", parts=tuple(proofs))


def by_alternatives(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """Prove one alternative, supposing that the others fail."""
    if not isinstance(goal, sp.Or):
        return None
    for chosen in sorted(goal.args, key=lambda part: not has_atoms(part)):
        others = [part for part in goal.args if part != chosen and not part.has(ForAll)]
        others = [part for part in others if not is_infinite(part)]
        rest = ctx.assuming(*(negation(part) for part in others if ctx.defined(part)))
        if rest.defined(chosen) and (proof := rest.prove(chosen, depth)):
            return Proof("{}: the other alternatives failing, this one holds.", (goal,), (proof,))
    return None


def both_ways(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """An equation from two inequalities, and a disequation from either strict one."""
    if isinstance(goal, sp.Eq):
        return each(ctx, tuple(relation(goal.lhs, sign, goal.rhs) for sign in ("<=", ">=")), depth)
    if isinstance(goal, sp.Ne):
        strict = (relation(goal.lhs, sign, goal.rhs) for sign in "><")
        return next(filter(None, (ctx.prove(part, depth) for part in strict)), None)
    return None


def by_edges(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """Take apart the one value of an integer at which a hypothesis just fails to apply."""
    pool = Pool(ctx, goal)
    for rule in (rule for rule in ctx.rules if triggers(rule) and not is_recurrence(rule)):
        for position in positions(pool, rule):
            offset, variable = position.as_coeff_Add()
            if not variable.is_Symbol or ctx.is_random(variable):
                continue
            for end, way in zip(limits(rule), (1, -1), strict=True):
                edge, inside = end - way - offset, (end, position)[::way]
                just_out = not ctx.ordered(*inside) and ctx.ordered(inside[0] - 1, inside[1])
                if just_out and variable not in free(edge):
                    return _at_and_beyond(ctx, goal, variable, edge, inside, depth)
    return None


def _at_and_beyond(
    ctx: Context, goal: Any, variable: Any, edge: Any, inside: tuple[Any, ...], depth: int
) -> Proof | None:
    at, beyond = relation(variable, "=", edge), relation(inside[0], "<=", inside[1])
    there = ctx.assuming(at)
    first = there.prove(normal(there, substitute(goal, {variable: edge})), depth - 1)
    second = first and ctx.assuming(beyond).prove(goal, depth)
    if not first or not second:
        return None
    cases = (Proof("If {}:", (at,), (first,)), Proof("If {}:", (beyond,), (second,)))
    return Proof("{} by cases.", (goal,), cases)


def _conditions(ctx: Context, node: Any, hidden: bool = False) -> Iterator[Any]:
    """The conditions of those cases that hide an atom from the facts, or that an atom hides."""
    if isinstance(node, sp.Piecewise | Indicator):
        condition = node.args[0] if isinstance(node, Indicator) else node.args[0][1]
        if hidden or (isinstance(node, sp.Piecewise) and any(atoms(v) for v, _ in node.args)):
            yield condition
    for arg in node.args:
        for condition in _conditions(ctx, arg, hidden or atoms(node) == (node,)):
            if not _is_shielded(ctx, node, condition):
                yield condition


def _is_shielded(ctx: Context, node: Any, condition: Any) -> bool:
    """Whether the condition means something else inside the node than outside it."""
    if isinstance(node, BINDERS):
        return node.args[1][0] in free(condition)
    return isinstance(node, Expect) and ctx.is_random(condition)


def _settled(ctx: Context, node: Any, condition: Any, truth: Any) -> Any:
    if isinstance(node, Indicator) and node.args[0] == condition:
        return sp.Integer(bool(truth))
    if not node.has(sp.Piecewise, Indicator) or _is_shielded(ctx, node, condition):
        return node
    if isinstance(node, sp.Piecewise):
        branches = ((v, truth if test == condition else test) for v, test in node.args)
        node = build(sp.Piecewise, *branches)
    return rebuild(node, lambda arg: _settled(ctx, arg, condition, truth))


def by_cases(ctx: Context, goal: Any, depth: int) -> Proof | None:
    cased = [f for f in (goal, *ctx.facts) if f.has(sp.Piecewise, Indicator)]
    conditions = (c for formula in cased for c in _conditions(ctx, formula))
    return _split_on_first(ctx, goal, conditions, depth)


def by_indicators(ctx: Context, goal: Any, depth: int) -> Proof | None:
    """The cases that the scalar prover could see for itself, where it has not."""
    return _split_on_first(ctx, goal, _conditions(ctx, goal, hidden=True), depth)


def _split_on_first(ctx: Context, goal: Any, conditions: Iterator[Any], depth: int) -> Proof | None:
    condition = next((c for c in conditions if ctx.defined(c)), None)
    if condition is None:
        return None
    changed = [h for h in (*ctx.facts, *ctx.rules) if _settled(ctx, h, condition, sp.true) != h]
    others = replace(
        ctx,
        facts=tuple(h for h in ctx.facts if h not in changed),
        rules=tuple(h for h in ctx.rules if h not in changed),
        parent=ctx,
        _memory={},
    )
    proofs = []
    for truth, case in ((sp.true, condition), (sp.false, negation(condition))):
        if ctx.obvious(negation(case)):
            continue
        inner = others.assuming(case)
        inner = inner.assuming(
            *(normal(inner, _settled(ctx, h, condition, truth)) for h in changed)
        )
        if not (proof := inner.prove(normal(inner, _settled(ctx, goal, condition, truth)), depth)):
            return None
        proofs.append(Proof("If {}:", (case,), (proof,)))
    return Proof("{} by cases.", (goal,), tuple(proofs))

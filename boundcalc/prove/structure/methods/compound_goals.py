"""Goals with quantifiers, connectives or cases, broken into plainer ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, weakened
from ....kernel.rules.connectives import assume, deduce, imply
from ....kernel.rules.reading import unfold
from ....kernel.theorems import Theorem
from ....terms.build import relation
from ....terms.logic import negation
from ....terms.nodes import BINDERS, Expect, ForAll, Indicator
from ..contexts.atoms import atoms, body_at, free, has_atoms, is_infinite, limits
from ..contexts.context import Context
from ..contexts.normal_form import for_all, normal
from ..contexts.remarks import said
from ..contexts.restating import Rewriting, in_cases, rephrased, restated
from ..contexts.to_scalar import derived
from ..gathering.gathered_facts import Pool
from ..gathering.instances import is_recurrence, positions, triggers

ANY_INDEX = "Take any {} from {} to {}"


def is_compound(goal: Boolean) -> bool:
    return isinstance(goal, sp.And | sp.Implies) or bool(goal.has(ForAll))


def take_apart(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    if isinstance(goal, ForAll):
        inner, index = ctx.enter(*limits(goal))
        if not (proof := inner.prove(normal(inner, body_at(goal, index)), depth)):
            return None

        def reason() -> Theorem:
            theorem = for_all(ctx, *limits(goal), restated(inner, proof(), body_at(goal, index)))
            return said(rephrased(ctx, theorem, goal), ANY_INDEX, index, *limits(goal))

        return reason
    if isinstance(goal, sp.And):
        if not (parts := _each(ctx, goal.args, depth)):
            return None
        return lambda: said(deduce(goal, tuple(why() for why in parts)), "part by part")
    if isinstance(goal, sp.Implies):
        premise, integers = goal.args[0], ctx.names.integers
        if is_infinite(premise) or not (rest := ctx.assuming(premise).prove(goal.args[1], depth)):
            return None
        return lambda: said(imply(premise, integers, rest()), "Suppose that {}", premise)
    return by_alternatives(ctx, goal, depth)


def _each(ctx: Context, goals: tuple[Boolean, ...], depth: int) -> list[Reason] | None:
    proofs = list(takewhile(bool, (ctx.prove(goal, depth) for goal in goals)))
    return list(filter(None, proofs)) if len(proofs) == len(goals) else None


def by_alternatives(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """Prove one alternative, supposing that the others fail."""
    if not isinstance(goal, sp.Or):
        return None

    def reason(proof: Reason, denied: list[Boolean]) -> Theorem:
        theorem = weakened(proof(), goal)
        for part in denied:
            theorem = in_cases(ctx, part, weakened(assume(part), goal), theorem)
        return said(theorem, ": where the other alternatives fail, this one holds")

    for chosen in sorted(goal.args, key=lambda part: not has_atoms(part)):
        others = [part for part in goal.args if part != chosen and not part.has(ForAll)]
        others = [part for part in others if not is_infinite(part) and ctx.defined(part)]
        rest = ctx.assuming(*map(negation, others))
        if rest.defined(chosen) and (proof := rest.prove(chosen, depth)):
            return partial(reason, proof, others)
    return None


def both_ways(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """An equation from two inequalities, and a disequation from either strict one."""
    options = {sp.Eq: [["<=", ">="]], sp.Ne: [[">"], ["<"]]}
    for signs in options.get(goal.func, []):
        if parts := _each(ctx, tuple(relation(goal.lhs, sign, goal.rhs) for sign in signs), depth):
            return lambda: derived(ctx, goal, *(why() for why in parts))
    return None


def by_edges(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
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
    ctx: Context, goal: Boolean, variable: Symbol, edge: Expr, inside: tuple[Expr, ...], depth: int
) -> Reason | None:
    at, beyond = relation(variable, "=", edge), relation(inside[0], "<=", inside[1])
    step = Rewriting(ctx.assuming(at), {at: None}, sure=True)
    first = step.ctx.prove(normal(step.ctx, step.of(goal)), depth - 1)
    second = first and ctx.assuming(beyond).prove(goal, depth)
    if not first or not second:
        return None

    def reason() -> Theorem:
        edge = said(step.ctx.closed(step.back(first(), goal)), "If {}", at)
        edge = ctx.assuming(negation(beyond)).closed(edge)
        return said(in_cases(ctx, beyond, said(second(), "If {}", beyond), edge), "by cases")

    return reason


def _conditions(ctx: Context, node: Basic, hidden: bool = False) -> Iterator[Basic]:
    """The conditions of those cases that hide an atom from the facts, or that an atom hides."""
    if isinstance(node, sp.Piecewise | Indicator):
        condition = node.args[0] if isinstance(node, Indicator) else node.args[0][1]
        if hidden or (isinstance(node, sp.Piecewise) and any(atoms(v) for v, _ in node.args)):
            yield condition
    for arg in node.args:
        for condition in _conditions(ctx, arg, hidden or atoms(node) == (node,)):
            if not _is_shielded(ctx, node, condition):
                yield condition


def _is_shielded(ctx: Context, node: Basic, condition: Boolean) -> bool:
    """Whether the condition means something else inside the node than outside it."""
    if isinstance(node, BINDERS):
        return node.args[1][0] in free(condition)
    return isinstance(node, Expect) and ctx.is_random(condition)


def by_cases(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    cased = [f for f in (goal, *ctx.facts) if f.has(sp.Piecewise, Indicator)]
    conditions = (c for formula in cased for c in _conditions(ctx, formula))
    return _split_on_first(ctx, goal, conditions, depth)


def by_indicators(ctx: Context, goal: Boolean, depth: int) -> Reason | None:
    """The cases that the scalar prover could see for itself, where it has not."""
    return _split_on_first(ctx, goal, _conditions(ctx, goal, hidden=True), depth)


def _split_on_first(
    ctx: Context, goal: Boolean, conditions: Iterator[Any], depth: int
) -> Reason | None:
    condition = next((c for c in conditions if ctx.defined(c)), None)
    if condition is None:
        return None

    def settling(scope: Context, truth: int) -> Rewriting:
        fact = relation(Indicator(condition), "=", truth)
        why = partial(unfold, fact.lhs, 1 - truth, ctx.names.integers)
        return Rewriting(scope, {fact: why}, sure=not ctx.is_random(condition))

    cased = (h for h in (*ctx.facts, *ctx.rules) if h.has(sp.Piecewise, Indicator))
    changed = [h for h in cased if settling(ctx, 1).of(h) != h]
    others = replace(
        ctx,
        facts=tuple(h for h in ctx.facts if h not in changed),
        rules=tuple(h for h in ctx.rules if h not in changed),
        parent=ctx,
        _memory={},
    )

    def in_case(case: Boolean, truth: int) -> Reason | None:
        step = settling(others.assuming(case), truth)

        def settled(h: Boolean, fact: Boolean) -> Theorem:
            return restated(step.ctx, step.forth(ctx.established(h)), fact)

        facts = ((h, normal(step.ctx, step.of(h))) for h in changed)
        inner = step.ctx.knowing({fact: partial(settled, h, fact) for h, fact in facts})
        proof = inner.prove(normal(inner, step.of(goal)), depth)
        back = partial(settling(inner, truth).back, goal=goal)
        return proof and (lambda: said(inner.closed(back(proof())), "If {}", case))

    cases = []
    for truth, case in ((1, condition), (0, negation(condition))):
        if not ctx.obvious(negation(case)):
            if not (proof := in_case(case, truth)):
                return None
            cases.append(proof)
    if len(cases) < 2:
        return cases[0] if cases else lambda: derived(ctx, goal)
    return lambda: said(in_cases(ctx, condition, *(why() for why in cases)), "by cases")

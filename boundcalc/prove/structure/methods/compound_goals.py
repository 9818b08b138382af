"""Goals with quantifiers, connectives or cases, broken into plainer ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import weakened
from ....kernel.rules.connectives import assume, deduce, imply
from ....kernel.rules.reading import unfold
from ....kernel.sequents import Sequent
from ....terms.build import relation
from ....terms.logic import negation
from ....terms.nodes import BINDERS, Expect, ForAll, Indicator, free
from ...engine import Offers, Subtask
from ...quantified import ANY_INDEX
from ..contexts.atoms import atoms, body_at, has_atoms, is_infinite, limits
from ..contexts.context import Context
from ..contexts.normal_form import for_all, normal
from ..contexts.restating import Rewriting, in_cases, rephrased, restated
from ..contexts.to_scalar import derived
from ..structured_goal import StructuredGoal, reduced


def is_compound(goal: Boolean) -> bool:
    return isinstance(goal, sp.And | sp.Implies) or bool(goal.has(ForAll))


def take_apart(goal: StructuredGoal) -> Offers:
    ctx, formula = goal.ctx, goal.formula
    if isinstance(formula, ForAll):
        inner, index = ctx.enter(*(ends := limits(formula)))
        each = goal.as_written(body_at(formula, index), inner)
        yield reduced(
            [each],
            ANY_INDEX,
            index,
            *ends,
            by=lambda theorem: rephrased(ctx, for_all(ctx, *ends, theorem), formula),
        )
    elif isinstance(formula, sp.And):
        parts = list(map(goal.part, formula.args))
        yield reduced(parts, "part by part", by=lambda *each: deduce(formula, each))
    elif not isinstance(formula, sp.Implies):
        yield from by_alternatives(goal)
    elif not is_infinite(premise := formula.args[0]):
        rest = goal.part(formula.args[1], ctx.assuming(premise))
        yield reduced(
            [rest], "Suppose that {}", premise, by=partial(imply, premise, ctx.names.integers)
        )


def by_alternatives(goal: StructuredGoal) -> Offers:
    """Prove one alternative, supposing that the others fail."""
    ctx, formula = goal.ctx, goal.formula
    options = formula.args if isinstance(formula, sp.Or) else ()

    def justify(denied: list[Boolean], theorem: Sequent) -> Sequent:
        theorem = weakened(theorem, formula)
        for part in denied:
            theorem = in_cases(ctx, part, weakened(assume(part), formula), theorem)
        return theorem

    for chosen in sorted(options, key=lambda part: not has_atoms(part)):
        others = [part for part in options if part != chosen and not part.has(ForAll)]
        others = [part for part in others if not is_infinite(part) and ctx.defined(part)]
        if (rest := ctx.assuming(*map(negation, others))).defined(chosen):
            words = ": where the other alternatives fail, this one holds"
            yield reduced([goal.part(chosen, rest)], words, by=partial(justify, others))


def both_ways(goal: StructuredGoal) -> Offers:
    """An equation from two inequalities, and a disequation from either strict one."""
    formula = goal.formula
    for signs in {sp.Eq: [["<=", ">="]], sp.Ne: [[">"], ["<"]]}.get(formula.func, []):
        parts = [goal.part(relation(formula.lhs, sign, formula.rhs)) for sign in signs]
        yield reduced(parts, by=partial(derived, goal.ctx, formula))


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


def by_cases(goal: StructuredGoal) -> Offers:
    cased = [f for f in (goal.formula, *goal.ctx.facts) if f.has(sp.Piecewise, Indicator)]
    return _split_on_first(goal, (c for formula in cased for c in _conditions(goal.ctx, formula)))


def by_indicators(goal: StructuredGoal) -> Offers:
    """The cases that the scalar prover could see for itself, where it has not."""
    return _split_on_first(goal, _conditions(goal.ctx, goal.formula, hidden=True))


def _split_on_first(goal: StructuredGoal, conditions: Iterator[Boolean]) -> Offers:
    ctx = goal.ctx
    if (condition := next(filter(ctx.defined, conditions), None)) is None:
        return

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

    def in_case(case: Boolean, truth: int) -> Subtask:
        step = settling(others.assuming(case), truth)

        def settled(h: Boolean, fact: Boolean) -> Sequent:
            return restated(step.ctx, step.forth(ctx.established(h)), fact)

        facts = ((h, normal(step.ctx, step.of(h))) for h in changed)
        inner = step.ctx.knowing({fact: partial(settled, h, fact) for h, fact in facts})
        return goal.rewritten(settling(inner, truth)).under("If {}", case)

    cases = ((condition, 1), (negation(condition), 0))
    parts = [in_case(case, truth) for case, truth in cases if not ctx.obvious(negation(case))]
    if len(parts) == 2:
        yield reduced(parts, "by cases", by=partial(in_cases, ctx, condition))
    else:
        yield reduced(parts) if parts else reduced([], by=partial(derived, ctx, goal.formula))

"""Induction on an integer variable n.

The goal is generalised to P(k), and shown for k running from a start to n itself. The hypotheses
go on speaking of n, so those that mention it need no special care.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....core.budget import Effort
from ....kernel.rules.connectives import assume
from ....kernel.rules.indices import induct
from ....kernel.rules.quantifiers import specialise
from ....kernel.sequents import Sequent
from ....terms.build import power, relation, substitute
from ....terms.domains import domain_of
from ....terms.nodes import Expect, ForAll, free, is_entry, subterms, unknowns
from ...engine import Offers, Subtask
from ..contexts.atoms import (
    COMPARISONS,
    INEQUALITIES,
    RANGED,
    atoms,
    collect,
    gap,
    has_atoms,
    height,
    is_strict,
    limits,
    nested_atoms,
    rebuild,
    unique,
    with_limits,
)
from ..contexts.context import SIDE, Context
from ..contexts.lowest_terms import tidy
from ..contexts.normal_form import normal
from ..contexts.restating import Rewriting, restated
from ..gathering.gathered_facts import Pool
from ..gathering.instances import is_recurrence, links, positions, recurring, slots, triggers
from ..gathering.subranges import aligned, peeling
from ..structured_goal import StructuredGoal, reduced

_PLACE = Symbol("#k")


@dataclass(frozen=True)
class Plan:
    variable: Symbol
    # The goal with `_PLACE` where the variable is to run.
    statement: Boolean
    start: Expr
    # +1 upwards from the start, −1 downwards.
    direction: int

    def written(self, position: Expr) -> Boolean:
        return substitute(self.statement, {_PLACE: position})

    def at(self, ctx: Context, position: Expr) -> Boolean:
        return normal(ctx, self.written(position))

    def up_to(self, ctx: Context, position: Expr) -> Basic:
        """The statement at every k from the start to the position."""
        _, k = ctx.enter(self.start, position)
        return normal(ctx, ForAll(self.written(k), (k, self.start, position)))

    def span(self, skipped: int = 0, short: int = 0) -> tuple[Expr, Expr]:
        """The range of k, less some values at the start and some at the variable's end."""
        first, last = self.start + self.direction * skipped, self.variable - self.direction * short
        return (first, last) if self.direction > 0 else (last, first)


def by_induction(goal: StructuredGoal) -> Offers:
    ctx = goal.ctx
    plans = () if "estimate" in goal.inside else _plans(ctx, goal.formula)
    for plan in filter(partial(_is_defined, ctx), plans):
        bases = []
        for skipped in range(1 if ctx.work.budget.effort == Effort.QUICK else 3):
            first, last = plan.span(skipped)
            reached = ctx.assuming(relation(first, "<=", last)) if skipped else ctx
            position = plan.start + plan.direction * skipped
            base = goal.as_written(plan.written(position), reached, goal.depth - 1)
            if not goal.proof_of(base):
                break
            bases.append(base.under("At {}", position))
            parts, justify = [*bases, _link(goal, plan, skipped)], partial(_by_rule, ctx, plan)
            yield reduced(parts, "by induction on {}", plan.variable, by=justify)


def calls_for_induction(ctx: Context, goal: Boolean) -> bool:
    """Whether the goal speaks of a recurrent sequence, but of no sum and of no single step."""
    pool = Pool(ctx, goal)
    recurrences = [rule for rule in ctx.rules if recurring(rule) and positions(pool, rule)]
    return _has_full_history(ctx, goal) or (
        bool(recurrences) and not goal.has(sp.Sum) and not any(links(pool, r) for r in recurrences)
    )


def _plans(ctx: Context, goal: Boolean) -> Iterator[Plan]:
    held = [slot for atom in nested_atoms(goal) for slot in slots(atom)]
    growing = [n for _, value in held for n in sorted(free(value), key=str)]
    # An index may also pick entries inside a sum over another, as t does in Σᵢ N[t, i].
    inside = (x for term in subterms(goal) if is_entry(term) for x in term.free_symbols)
    growing[:0] = sorted((set(inside) & free(goal)) - set(growing), key=str)
    for variable in unique(reversed(growing)):
        random = ctx.is_random(variable) and goal.has(Expect)
        if variable.name not in ctx.names.integers or random:
            continue
        ranged = [atom for atom in nested_atoms(goal) if isinstance(atom, RANGED)]
        only_lower = ranged and not any(variable in free(limits(atom)[1]) for atom in ranged)
        direction = -1 if only_lower and any(variable in free(limits(a)[0]) for a in ranged) else 1
        statements = [substitute(goal, {variable: _PLACE})]
        if unknowns(goal):
            # Held fixed in an exponent, the variable would not follow the recurrence.
            late = any(variable in free(node.exp) for node in goal.atoms(sp.Pow))
            statements.insert(late, _in_positions(goal, variable))
        for statement in unique(statements):
            if statement != goal:
                for start in _starts(ctx, goal, variable, direction):
                    yield Plan(variable, statement, start, direction)


def _in_positions(node: Basic, variable: Symbol) -> Basic:
    """The formula with the variable running only in outer limits and entries' indices."""
    if is_entry(node):
        return substitute(node, {variable: _PLACE})
    if isinstance(node, RANGED):
        return with_limits(node, *(substitute(end, {variable: _PLACE}) for end in limits(node)))
    return rebuild(node, lambda arg: _in_positions(arg, variable)) if has_atoms(node) else node


def _starts(ctx: Context, goal: Boolean, variable: Symbol, direction: int) -> list[Expr]:
    """The bounds on the variable from which to set out, the nearest first."""
    found = []
    for fact in ctx.facts:
        if isinstance(fact, INEQUALITIES):
            bound = variable - direction * gap(fact)
            if bound.is_Rational and not bound.is_Integer:
                found.append(direction * sp.ceiling(direction * bound))
            else:
                found.append(bound + direction * is_strict(fact))
    if direction > 0:
        for rule in filter(is_recurrence, ctx.rules):
            if unknowns(rule) & unknowns(goal):
                lo = limits(rule)[0]
                found += [lo + min(_offsets(rule), default=0), lo]
    starts = [
        start
        for start in unique(found)
        if variable not in free(start) and ctx.names.is_integer(start)
        if ctx.ordered(*(start, variable)[::direction])
    ]
    if not unknowns(goal):
        starts = [
            s
            for s in starts
            if not any(t != s and ctx.ordered(*(s, t)[::direction]) for t in starts)
        ] or starts
    return starts[:3]


def _is_defined(ctx: Context, plan: Plan) -> bool:
    inner, index = ctx.enter(*plan.span())
    needed = domain_of(plan.written(index), inner.names)
    return all(inner.prove(condition, SIDE) for condition in needed if index in free(condition))


def _by_rule(ctx: Context, plan: Plan, *cases: Sequent) -> Sequent:
    _, k = ctx.enter(*plan.span())
    each = ForAll(plan.written(k), (k, *plan.span()))
    return specialise(induct(each, plan.direction > 0, cases, ctx.names), plan.variable, ctx.names)


def _link(goal: StructuredGoal, plan: Plan, skipped: int) -> Subtask:
    ctx = goal.ctx
    inner, k = ctx.enter(*plan.span(skipped, short=1))
    way, history = plan.direction, ForAll(plan.written(k), (k, *(plan.start, k)[:: plan.direction]))
    after = plan.at(inner, k + way)
    peel = (
        peeling(inner, after, k)
        if way > 0 and _has_changing_terms(after, k)
        else Rewriting(inner, {})
    )
    (before, last), splits = aligned(inner, plan.at(inner, k), normal(inner, peel.of(after)))
    powers = _in_powers_of(inner, before, last)

    def earlier(n: int, fact: Boolean, steps: list[Rewriting]) -> Sequent:
        theorem = specialise(assume(history), k - way * n, inner.names)
        for step in steps:
            theorem = step.forth(restated(inner, theorem, normal(inner, theorem.formula)))
        return restated(inner, theorem, fact)

    known = {before: partial(earlier, 0, before, splits)}
    for n in range(1, min(skipped + 1, _order(ctx))):
        fact = plan.at(inner, k - way * n)
        known[fact] = partial(earlier, n, fact, [])
    if way > 0 and _has_full_history(ctx, goal.formula):
        whole = plan.up_to(inner, k)
        known[whole] = partial(restated, inner, assume(history), whole)
    assumed = inner.resting_on(history).knowing(known)

    def undone(theorem: Sequent, formula: Boolean, steps: list[Rewriting]) -> Sequent:
        if not steps:
            return powers.back(theorem, formula)
        changed = normal(inner, steps[0].of(formula))
        return steps[0].back(undone(theorem, changed, steps[1:]), formula)

    def lift(theorem: Sequent) -> Sequent:
        theorem = undone(theorem, after, [peel, *splits])
        return assumed.closed(restated(inner, theorem, plan.written(k + way)))

    part = goal.part(powers.of(last), assumed, goal.depth - 1)._replace(lift=lift)
    return part.under("From {} to {}, assuming {}", k, k + way, before)


def _has_changing_terms(statement: Boolean, index: Symbol) -> bool:
    """Whether a step changes the earlier terms of a sum of unknowns, as in Σ q^(k − t) a_t."""
    sums = (atom for atom in nested_atoms(statement) if isinstance(atom, sp.Sum))
    return any(unknowns(atom) and index in free(atom.args[0]) for atom in sums)


def _has_full_history(ctx: Context, goal: Boolean) -> bool:
    """Whether a rule bounds an entry by a sum of those before it, as in Grönwall's lemma."""
    return any(
        isinstance(atom, sp.Sum) and rule.args[1][0] in free(limits(atom)[1])
        for rule in ctx.rules
        for atom in atoms(rule.args[0])
        if unknowns(atom) & unknowns(goal) and not goal.has(sp.Sum)
    )


def _order(ctx: Context) -> int:
    """How many earlier entries the longest recurrence uses."""
    return max([1, *(max(found) - min(found) for found in map(_offsets, ctx.rules) if found)])


def _offsets(rule: ForAll) -> list[int]:
    return [int(offset) for _, _, offset in triggers(rule) if offset.is_Integer]


def _in_powers_of(ctx: Context, before: Boolean, after: Boolean) -> Rewriting:
    """What puts b·b^k for b^(k + 1) in the later statement, so that b = 0 needs no case."""
    earlier = (node for node in before.atoms(sp.Pow) if not node.exp.is_Rational)
    raised = (relation(power(node.base, node.exp + 1), "=", node.base * node) for node in earlier)
    return Rewriting(
        ctx, dict.fromkeys(raised) if unknowns(after) and not height(after) else {}, True
    )


def with_invariants(goal: StructuredGoal) -> Offers:
    """First show, each by an induction of its own, how recurrent sequences are bounded."""
    ctx = stronger = goal.ctx
    for alternatives in () if "invariants" in goal.inside else _conjectures(ctx, goal.formula):
        for conjecture in alternatives:
            if proof := goal.proof_of(goal.part(conjecture, stronger, None, "invariants")):
                stronger = stronger.knowing({conjecture: proof}, surely=not ctx.local)
                break
    if stronger is not ctx:
        yield reduced([goal.part(goal.formula, stronger, None, "invariants")])


def _conjectures(ctx: Context, goal: Boolean) -> Iterator[list[ForAll]]:
    """For each real sequence that has a recurrence, lists of bounds, each the stronger first."""
    seen = set()
    for rule in filter(is_recurrence, ctx.rules):
        body, (index, lo, hi) = rule.args
        if not isinstance(body, COMPARISONS) or not unknowns(rule) & unknowns(goal):
            continue
        for head in unique(a.func for a in nested_atoms(body) if isinstance(a, AppliedUndef)):
            offsets = [n for place, _, n in triggers(rule) if place == (head, 0) and n.is_Integer]
            if len(offsets) < 2 or head in seen or head.name in ctx.names.vectors:
                continue
            seen.add(head)
            first, last = lo + min(offsets), hi + max(offsets)
            for signs, level in (((">", ">="), 0), (("<=", ">="), head(first))):
                yield [ForAll(relation(head(index), s, level), (index, first, last)) for s in signs]
            solution = _solution(ctx, body, head(index + min(offsets)), index, first)
            if solution is not None:
                yield [ForAll(relation(head(index), "<=", solution), (index, first, last))]


def _solution(ctx: Context, step: Boolean, entry: Expr, index: Symbol, first: Expr) -> Expr | None:
    """The entry at the step's index, where each is ρ times the one before and a constant."""
    terms = collect(step.gts, has_atoms) if isinstance(step, sp.Le | sp.Ge) else {}
    rho, constant = terms.pop(entry, None), terms.pop(sp.S.One, sp.S.Zero)
    if rho is None or terms or not is_entry(step.lts) or index in free(sp.Tuple(rho, constant)):
        return None
    level = tidy(constant / (1 - rho))
    value = power(rho, index - first) * (entry.func(first) - level) + level
    return value if ctx.defined(level) and ctx.shows(rho, ">", 0) else None

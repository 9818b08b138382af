"""From a claim to the context in which the search starts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf

import sympy as sp
from sympy import Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason, weakened
from ...core.budget import Effort
from ...kernel.rules.connectives import assume, clash, either
from ...kernel.rules.quantifiers import specialise
from ...kernel.rules.rearranging import as_integer
from ...kernel.sequents import Sequent, Trait
from ...kernel.statements import Surely
from ...terms.build import build, relation
from ...terms.claims import Claim, Names
from ...terms.distributions import as_known
from ...terms.domains import domain_of, is_whole
from ...terms.finite_sets import is_element
from ...terms.linear_algebra import IDENTITY, is_matrix
from ...terms.logic import negation, operands, plain_logic
from ...terms.nodes import (
    CALCULUS,
    Expect,
    ForAll,
    Independent,
    free,
    has_space,
    is_entry,
    is_order_claim,
    unknowns,
)
from ...terms.randomness import expectations, exposed, has_random_limits
from ..engine import UNHURRIED, Search
from ..quantified import at_any_value, introduced, is_scalar
from .adaptedness import with_adapted_iterates
from .contexts.atoms import atoms, body_at, conjuncts, free_names, has_atoms, is_infinite, limits
from .contexts.context import Context, Work
from .contexts.measurability import known_value
from .contexts.normal_form import normal
from .contexts.restating import Rewriting, rephrased, restated
from .contexts.side_conditions import supply
from .structured_goal import StructuredGoal

# From a theorem of a changed goal to one of the goal as it was.
Undo = Callable[[Sequent], Sequent]


@dataclass
class Start:
    """A claim on its way to the first context. Each hypothesis keeps its reason."""

    ctx: Context
    goal: Boolean
    given: dict[Boolean, Reason]
    undoing: list[Undo]

    @property
    def claim(self) -> Claim:
        return Claim(self.goal, tuple(self.given), self.ctx.names)

    def rewrite(self, equations: Mapping[Boolean, Reason | None]) -> None:
        step, goal = Rewriting(self.scalar_context(), equations, sure=True), self.goal
        self.undoing.append(lambda theorem: step.ctx.closed(step.back(theorem, goal)))
        self.goal = step.of(goal)
        changed = {
            step.of(h): Later(partial(_changed, step, why)) for h, why in self.ctx.given.items()
        }
        self.ctx = replace(self.ctx, given=changed, _memory={})
        self.given = {step.of(h): changed[step.of(h)] for h in self.given}

    def scalar_context(self) -> Context:
        plain = {h: why for h, why in self.given.items() if is_scalar(h, self.ctx.names)}
        return self.ctx.knowing(plain, surely=True)

    def concluded(self, reason: Reason) -> Sequent:
        work = self.ctx.work
        # Side conditions are proved again, long after the deadline of the search.
        work.search.budget = UNHURRIED.at(min(work.budget.effort, Effort.NORMAL))
        work.search.work_left, work.effort = inf, min(work.effort, Effort.NORMAL)
        theorem = self.ctx.closed(restated(self.ctx, reason(), self.goal))
        for undo in reversed(self.undoing):
            theorem = undo(theorem)
        return theorem


def _changed(step: Rewriting, reason: Reason) -> Sequent:
    theorem = reason()
    return (
        theorem
        if step.of(theorem.formula) == theorem.formula
        else step.ctx.closed(step.forth(theorem))
    )


def start_of(claim: Claim, search: Search) -> Start | None:
    """None for a claim beyond what the methods are sound for."""
    undoing: list[Undo] = []
    inside, freed = _at_any_index(claim, undoing)
    given = [part for h in inside.given if not is_order_claim(h) for part in conjuncts(h)]
    # This is how a limit that was not declared an integer is required to be one.
    whole = [h for h in given if isinstance(h, sp.Eq) and h.rhs.is_Symbol and h == is_whole(h.rhs)]
    undoing += [partial(_if_whole, h.rhs) for h in whole if h.rhs.name not in inside.names.integers]
    goal, names = inside.goal, inside.names.adding(integers=[h.rhs.name for h in whole])
    given = [h for h in given if h not in whole and not is_infinite(h)]
    if goal.has(Independent, *CALCULUS):
        return None
    # The last term of a sum of E X[t] up to a random N is not E X[N].
    if any(formula.has(Expect) for formula in (goal, *given)):
        given = [h for h in given if not has_random_limits(h, names)]
        if has_random_limits(goal, names):
            return None
    # The checker shows that the goal is defined.
    granted = () if goal.has(sp.Or) else domain_of(goal, names)
    written = (*given, *(c for c in granted if has_atoms(c) and not is_infinite(c)))
    used = (names.vectors | names.random).union(*map(free_names, (goal, *written)))
    bound = {s.name for formula in (goal, *written) for s in formula.atoms(Symbol)}
    work = Work(search, StructuredGoal, supply, known_value, used | bound, own_names=used)
    work.freed = used.difference(names.random, *map(free_names, (claim.goal, *claim.given)))
    base = (Surely(h) if exposed(h) & names.random else h for h in (*given, *granted))
    ctx = Context(
        work,
        names,
        used,
        base=tuple(base),
        given={h: partial(assume, h) for h in (*given, *granted)},
    )
    # Some hypotheses have no normal form, and are looked for in `given`.
    plain = (h for h in written if not (has_space(h) or h.has(Independent) or _says_known(h)))
    start = Start(ctx, goal, {h: partial(assume, h) for h in plain}, undoing)
    start.given |= _inner_rules(start.given, freed, names)
    while alias := _alias(start.claim):
        start.rewrite({alias[1]: partial(_turned, start.ctx, alias[1], start.given.pop(alias[0]))})
    work.written = (start.goal, *start.given)
    start.ctx = _root(start)
    return start


def _says_known(hypothesis: Boolean) -> bool:
    while isinstance(hypothesis, ForAll):
        hypothesis = hypothesis.args[0]
    return bool((found := as_known(hypothesis)) and isinstance(found[0], Symbol | AppliedUndef))


def _turned(ctx: Context, fact: Boolean, reason: Reason) -> Sequent:
    return rephrased(ctx, reason(), fact)


def _if_whole(x: Symbol, theorem: Sequent) -> Sequent:
    return as_integer(theorem, x) if (x.name, Trait.INTEGER) in theorem.declared else theorem


def _root(start: Start) -> Context:
    claim, ctx = start.claim, start.scalar_context()
    structured = {h: why for h, why in start.given.items() if not is_scalar(h, ctx.names)}
    definitions = _definitions(list(structured))
    reasons = {rule: ctx.later(structured.pop(rule), rule) for rule in definitions.values()}
    ctx = replace(
        ctx, definitions=definitions, reasons={**ctx.reasons, **reasons}, parent=None, _memory={}
    )
    ctx = with_adapted_iterates(ctx)
    needs = {need for h in (claim.goal, *structured) for need in domain_of(h, ctx.names)}
    # Signs of entries come first, since the normal form of the others depends on them.
    for plain in (True, False):
        batch = {
            h: _usable(ctx, h, why) for h, why in structured.items() if _is_plain(claim, h) == plain
        }
        ctx.work.routine.update(fact for h, (fact, _) in batch.items() if h in needs)
        ctx = ctx.knowing(dict(batch.values()), surely=True)
    return ctx


def _inner_rules(
    given: Mapping[Boolean, Reason], freed: Mapping[Symbol, sp.Tuple], names: Names
) -> dict[Boolean, Reason]:
    """A rule for each m at each t, at the t that was left free, if that has the same range."""
    return {
        body_at(rule, index): partial(specialise, assume(rule), index, names)
        for rule in given
        if isinstance(rule, ForAll) and isinstance(rule.args[0], ForAll)
        for index, limit in freed.items()
        if rule.args[1][1:] == limit[1:]
    }


def _at_any_index(claim: Claim, undoing: list[Undo]) -> tuple[Claim, dict[Symbol, sp.Tuple]]:
    """A claim about conditional expectations at each index, as one about an index left free.

    The tower rule can then pass freely through the conditioning at that index.
    """
    means = (mean for formula in (claim.goal, *claim.given) for mean in expectations(formula))
    freed: dict[Symbol, sp.Tuple] = {}
    if not any(mean.node.args[1:] for mean in means):
        return claim, freed
    while isinstance(claim.goal, ForAll) and not has_random_limits(claim.goal, claim.names):
        inside, index = at_any_value(claim)
        undoing.append(partial(introduced, claim, index))
        freed[index], claim = claim.goal.args[1], inside
    return claim, freed


def for_signs_only(claim: Claim) -> Claim | None:
    """A goal that asks for a sign, as domain conditions do, without the costly hypotheses."""
    goal = claim.goal
    if claim.names.matrices:
        return None
    while isinstance(goal, ForAll):
        goal = goal.args[0]
    if not isinstance(goal, sp.Or) and sp.S.Zero not in goal.args:
        return None
    light = tuple(h for h in claim.given if _is_plain(claim, h))
    return Claim(claim.goal, light, claim.names) if len(light) < len(claim.given) else None


def _is_plain(claim: Claim, formula: Boolean) -> bool:
    entries_only = all(isinstance(atom, AppliedUndef) for atom in atoms(formula))
    return entries_only and not free_names(formula) & claim.names.vectors


def _usable(ctx: Context, hypothesis: Boolean, reason: Reason) -> tuple[Boolean, Reason]:
    """The hypothesis in normal form, with any quantifier brought to the front or given up."""
    if isinstance(hypothesis, sp.Implies) and not hypothesis.args[0].has(ForAll):
        hypothesis = build(sp.Or, negation(hypothesis.args[0]), hypothesis.args[1])
    if isinstance(hypothesis, sp.Or):
        live = [p for p in hypothesis.args if p.has(ForAll) or not ctx.obvious(negation(p))]
        if len(live) == 1:
            hypothesis, reason = live[0], partial(_only_option, reason, live[0])
    if hypothesis.has(ForAll) and not isinstance(hypothesis, ForAll | sp.And):
        return sp.true, reason
    if isinstance(hypothesis, ForAll) and is_scalar(hypothesis.args[0], ctx.names):
        # Most of these are the other hypotheses' domain conditions, and say nothing new.
        inner, index = ctx.enter(*limits(hypothesis))
        if inner.obvious(body_at(hypothesis, index)):
            return sp.true, reason
    fact = normal(ctx, hypothesis)
    return fact, Later(lambda: restated(ctx, weakened(reason(), hypothesis), fact))


def _only_option(reason: Reason, live: Boolean) -> Sequent:
    branches = (
        weakened(assume(option), live)
        if option in operands(sp.Or, plain_logic(live))
        else clash(assume(option), assume(negation(option)))
        for option in operands(sp.Or, plain_logic(reason().formula))
    )
    return either(reason(), tuple(branches))


def _alias(claim: Claim) -> tuple[Boolean, Boolean] | None:
    """An equation that defines an integer, a matrix or a step size, and the same turned to do so.

    It is written out, so that limits, indices and points compare, and products are multiplied out.
    """
    names = claim.names
    for fact in claim.given:
        if not isinstance(fact, sp.Eq) or free_names(fact) & names.random:
            continue
        for alias, value in (fact.args, fact.args[::-1]):
            whole = alias.is_Symbol and names.is_integer(alias) and names.is_integer(value)
            plain = whole and (not has_atoms(value) or is_element(value, names))
            plain = plain or (not has_atoms(value) and _moves_a_point(claim, alias, fact))
            if plain and alias not in free(value):
                return fact, relation(alias, "=", value)
            named = (alias.is_Symbol or is_entry(alias)) and alias != IDENTITY
            if named and is_matrix(alias, names) and not value.has(alias):
                return fact, relation(alias, "=", value)
    return None


def _moves_a_point(claim: Claim, number: sp.Basic, own: Boolean) -> bool:
    """Whether another equation makes of a number the argument of some function in the goal."""
    if not number.is_Symbol or claim.names.is_vector(number) or own.args[0] != number:
        return False
    calls = (call for call in claim.goal.atoms(AppliedUndef) if call.name in claim.names.functions)
    points = {point for call in calls for point in call.args}
    others = (h for h in claim.given if isinstance(h, sp.Eq) and h != own)
    return any(h.lhs in points and number in free(h.rhs) for h in others)


def _definitions(hypotheses: list[Boolean]) -> dict[str, ForAll]:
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

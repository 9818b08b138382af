"""The logic of a claim: connectives, equations, and the cases of its non-smooth terms."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ..algebra.discharging import discharged
from ..algebra.inequalities import ABSURD, Inequality
from ..algebra.reasons import Later, Reason, summed, traced, using, weakened
from ..algebra.region import Region
from ..algebra.samples import finds_counterexample
from ..algebra.terms_by_cases import translated
from ..algebra.translation import Choice, Translator
from ..algebra.trees import INEQUALITIES, alternatives, holds_term, variables_of
from ..core.budget import Budget
from ..kernel.definitions import Unfolding
from ..kernel.factoring import is_zero
from ..kernel.rules.connectives import assume, deduce, either, oracle, split
from ..kernel.rules.reading import pack, unpack
from ..kernel.sequents import Premises, Sequent
from ..kernel.statements import FALSE
from ..terms.build import relation
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.logic import negation, operands, plain_logic
from ..terms.nodes import size
from .engine import Offers, Reduction, Subtask, Task
from .goal import Goal
from .tactics.asking_z3 import BRIEF, BY_Z3, by_arithmetic, needed
from .wording import of_signs

# How much dearer than the goal itself its steps may grow before cases are tried.
_PATIENCE = 3.0


@dataclass(frozen=True)
class ScalarProblem(Task):
    """The statement holds at each point where it is defined and all of `given` hold.

    A disjunction is defined where all its options are, or one of them holds.
    """

    statement: Boolean
    given: tuple[Boolean, ...]
    integers: frozenset[str]
    # The conditions of definedness that the proof may take for granted, and how to show others.
    granted: frozenset[Boolean] = field(compare=False)
    show: Callable[[tuple[Boolean, ...], Boolean], Reason | None] = field(compare=False)
    resolved: tuple[tuple[Expr, Expr], ...] = ()  # terms, each with what it equals in this case
    is_case: bool = False  # of a distinction, and so perhaps impossible

    @property
    def key(self) -> Hashable:
        return self

    def translator(self) -> Translator:
        return translated(self.given, self.integers, self.resolved)

    def evident(self) -> Reduction | None:
        translator = self.translator()
        reason: Reason | None
        if translator.region.empty:
            reason = Later(lambda: translator.closed(assume(FALSE)))
        elif isinstance(self.statement, INEQUALITIES):
            # Its goal in normal form will be looked at next.
            reason = translator.why_by_form(self.statement)
        else:
            reason = translator.why(self.statement)
        return reason and Reduction(
            reason, lambda theorem: of_signs(theorem, self.hypotheses, None, translator.region)
        )

    def received(self, part: Task, theorem: Sequent) -> Sequent:
        return traced(theorem, part.region.origin) if isinstance(part, Goal) else theorem

    def finished(self, theorem: Sequent) -> Sequent:
        return weakened(self.discharged(theorem), self.statement)

    def discharged(self, theorem: Sequent) -> Sequent:
        why = partial(self.show, self.given)
        return discharged(theorem, self.hypotheses, self.integers, self.granted, why)

    @property
    def hypotheses(self) -> tuple[Boolean, ...]:
        equations = (relation(term, "=", value) for term, value in self.resolved if term != value)
        return (*self.given, *equations)

    def about(self, statement: Boolean, *assumed: Boolean) -> "ScalarProblem":
        return replace(self, statement=statement, given=(*self.given, *assumed))


def offers(problem: ScalarProblem, budget: Budget) -> Offers:
    statement = problem.statement
    if isinstance(statement, sp.And):
        parts = tuple(Subtask(problem.about(part)) for part in statement.args)
        yield Reduction(
            lambda *each: deduce(statement, each), "holds part by part", (), parts, cost=0
        )
    elif (options := operands(sp.Or, statement)) != [statement]:
        options.sort(key=lambda option: (not isinstance(option, INEQUALITIES), -size(option)))
        for rank, chosen in enumerate(options[:3]):
            denied = [negation(option) for option in options if option != chosen]
            rest = Subtask(problem.about(chosen, *denied)).where(*denied)
            justify = partial(_by_one_option, problem, chosen)
            yield Reduction(
                justify, "holds by one of its options", (), (rest,), cost=8 * bool(rank)
            )
            yield 2 * _PATIENCE
    elif isinstance(statement, sp.Ne):
        for option in alternatives(statement):
            justify = partial(_restated, statement, problem.integers)
            yield Reduction(
                justify, "holds with one sign", (), (Subtask(problem.about(option)),), cost=0
            )
        denial = Subtask(problem.about(sp.false, negation(statement))).where(negation(statement))
        justify = partial(_by_contradiction, problem)
        yield Reduction(justify, "holds by contradiction", (), (denial,))
    elif isinstance(statement, (*INEQUALITIES, sp.Eq)) or statement is sp.false:
        yield from _of_facts(problem, budget)


def _by_contradiction(problem: ScalarProblem, absurdity: Sequent) -> Sequent:
    statement = problem.statement
    return split(statement, problem.integers, assume(statement), weakened(absurdity, FALSE))


def _by_one_option(problem: ScalarProblem, chosen: Boolean, theorem: Sequent) -> Sequent:
    """Go through the options. One that needs much may be defined only where the others fail."""
    statement, names = problem.statement, Names(integers=problem.integers)
    options = sorted(operands(sp.Or, statement), key=lambda option: len(domain_of(option, names)))
    theorem = weakened(theorem, statement)
    while options:
        option = options.pop()
        if option != chosen or any(negation(option) == h for h in theorem.hypotheses):
            theorem = split(option, problem.integers, weakened(assume(option), statement), theorem)
            theorem = problem.about(statement, *map(negation, options)).discharged(theorem)
    return theorem


def _restated(statement: Boolean, integers: frozenset[str], *theorems: Sequent) -> Sequent:
    """A relation from others between the same two terms."""
    kept = tuple(side for side in statement.args if not side.is_Rational)
    signs = tuple(unpack(theorem, integers, kept, Premises()) for theorem in theorems)
    return pack(statement, integers, kept, Premises(signs))


def _of_facts(problem: ScalarProblem, budget: Budget) -> Offers:
    """First with stand-ins as free variables, and only then by their cases."""
    translator = problem.translator().fork()
    facts = translator.facts(problem.statement) or []
    conclude = partial(translator.concluded, problem.statement)
    if not facts[0].strict and is_zero(facts[0].poly):
        yield Reduction(lambda: conclude(summed(facts[0].poly, ())), "is an identity")
        return
    goals = [Goal(fact, translator.region) for fact in facts]
    reason = "holds in both directions" if len(goals) > 1 else ""
    yield Reduction(conclude, reason, (), tuple(map(Subtask, goals)), cost=0)
    if plausible := not any(goal.seems_false() for goal in goals):
        yield _PATIENCE + goals[0].weight
    if choices := list(_choices(problem, translator, goals[0])):
        region = translator.region
        stated = Region(region.ranges, tuple(translator.stated), region.integers)
        if not finds_counterexample(stated, list(translator.disjunctions), facts):
            yield from _refine(problem, translator, facts, choices, budget)
    elif facts != [ABSURD] and (plausible or problem.is_case):
        # Hypotheses that have no bearing on the goal may still contradict each other.
        nowhere = Subtask(Goal(ABSURD, translator.region))
        yield Reduction(translator.closed, "holds for lack of points", (), (nowhere,))


def _refine(
    problem: ScalarProblem,
    translator: Translator,
    facts: list[Inequality],
    choices: list[Choice],
    budget: Budget,
) -> Offers:
    if large := [choice.subject for choice in choices if not choice.join]:
        opened = tuple((term, term) for term in _unmatched(large, problem) or large)
        expanded = Subtask(replace(problem, resolved=problem.resolved + opened))
        yield Reduction(lambda theorem: theorem, "", (), (expanded,), cost=0)
        return
    yield from _with_clauses(problem, translator, facts, budget)
    subject, cases, join, _ = choices[0]
    assert join
    parts = tuple(_in_case(problem, subject, case) for case in cases)
    yield Reduction(
        lambda *each: join(each), "holds in each case of {}", (subject,), parts, cost=0.3
    )


def _unmatched(terms: list[Basic], problem: ScalarProblem) -> list[Basic]:
    """The terms that occur on one side of one relation only, and so cannot cancel."""
    sides = [side for relation in (problem.statement, *problem.given) for side in relation.args]
    return [term for term in terms if sum(holds_term(side, term) for side in sides) == 1]


def _with_clauses(
    problem: ScalarProblem, translator: Translator, facts: list[Inequality], budget: Budget
) -> Offers:
    """z3 goes through many cases faster than they can be read one by one."""
    names, translator = Names(integers=problem.integers), translator.fork()

    def is_total(condition: Boolean) -> bool:
        return all(translator.why(plain_logic(need)) for need in domain_of(condition, names))

    def suffice(given: list[Boolean], budget: Budget) -> bool:
        inside = (fewer := replace(problem, given=tuple(given))).translator().fork()
        offered = _with_clauses(fewer, inside, inside.facts(problem.statement) or [], budget)
        return any(isinstance(offer, Reduction) for offer in offered)

    def justify() -> Sequent:
        fewer = replace(problem, given=tuple(needed(list(problem.given), suffice)))
        needs = domain_of(problem.statement, names)
        return oracle("z3", (*fewer.hypotheses, *needs), problem.statement)

    clauses = translator.clauses(is_total)
    if len(clauses) > 1:
        clauses = [[[fact.negation] for fact in facts], *clauses]
        # Nothing checks this step, so a proof that needs it goes through the cases after all.
        step = Reduction(justify, BY_Z3, checked=lambda _: None)
        yield from by_arithmetic(translator.region, clauses, [BRIEF], budget, lambda _: step)


def _choices(problem: ScalarProblem, translator: Translator, goal: Goal) -> Iterator[Choice]:
    """The case distinctions that may bear on the goal, the likeliest first."""
    waiting = dict(reversed(translator.choices.items()))
    for nearest in (goal.poly.variables, goal.region.variables):
        yield from [waiting.pop(atom) for atom in list(waiting) if atom in nearest]
    stated = frozenset().union(*(fact.poly.variables for fact in translator.stated))
    others = [choice for atom, choice in waiting.items() if atom in stated]
    for condition, reason in translator.disjunctions.items():
        cases = tuple(Unfolding((option,), None) for option in alternatives(condition))
        others.append(Choice(condition, cases, partial(_in_each_option, reason, problem.integers)))
    near = variables_of(problem.statement)
    if not near:
        yield from others
    while near and others:
        linked = [h for h in problem.given if near & variables_of(h)]
        for choice in list(others):
            if near & variables_of(choice.subject) or any(
                holds_term(h, choice.subject) for h in linked
            ):
                others.remove(choice)
                yield choice
        wider = near.union(*map(variables_of, linked))
        near = wider if wider != near else frozenset()


def _in_each_option(
    reason: Reason, integers: frozenset[str], theorems: Sequence[Sequent]
) -> Sequent:
    rest, branches = iter(theorems), []
    for option in operands(sp.Or, reason().formula):
        branches.append(next(rest))
        if isinstance(option, sp.Ne):
            above, below = alternatives(option)
            lesser = _restated(below, integers, assume(option), assume(negation(above)))
            branches[-1] = split(above, integers, branches[-1], using(next(rest), lesser))
    return either(reason(), tuple(branches))


def _in_case(problem: ScalarProblem, subject: Basic, case: Unfolding) -> Subtask:
    given = (*(h for h in problem.given if h != subject), *case.conditions)
    resolved = problem.resolved
    if case.value is not None:
        resolved += ((subject, case.value),)
    where = case.conditions or (relation(subject, "=", case.value),)
    if isinstance(subject, sp.Abs):
        where = (relation(subject.args[0], ">=" if case.value == subject.args[0] else "<=", 0),)
    return Subtask(replace(problem, given=given, resolved=resolved, is_case=True)).where(*where)

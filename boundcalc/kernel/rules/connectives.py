"""Hypotheses, lemmas, cases, and what is taken on trust."""

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ...terms.claims import Claim, Names
from ...terms.conditioning import are_nested
from ...terms.domains import domain_of, domain_of_claim
from ...terms.logic import is_scalar_condition, negation, operands, plain_logic
from ...terms.nodes import PAST, endless_parts, is_order_claim, is_past, subterms
from ...terms.randomness import expectations, exposed
from ...terms.sorts import is_condition
from ..oracles import ORACLES
from ..polynomials import Poly
from ..sequents import Inference, Sequent, Trait, require, rule
from ..statements import FALSE, Chained, Known, Sign, Statement, Surely, free_names, has_sign


@rule
def assume(step: Inference, statement: Statement) -> Statement:
    step.need(statement)
    return statement


@rule
def cut(step: Inference, lemmas: tuple[Sequent, ...], theorem: Sequent) -> Statement:
    """Each of the lemmas, and then the theorem, may draw on those before it."""
    for each in (*lemmas, theorem):
        step.inherit(each, (h for h in each.hypotheses if not step.known.shows(h)))
        step.known.add(each.statement)
    return theorem.statement


@rule
def deduce(step: Inference, statement: Statement, theorems: tuple[Sequent, ...]) -> Statement:
    """What the theorems show at a glance: a weaker sign, a part of `And`, or anything if absurd."""
    for theorem in theorems:
        step.use(theorem)
    require(step.known.shows(statement), "the statement does not follow")
    return statement


@rule
def remark(
    step: Inference, theorem: Sequent, words: str, formulas: tuple[Basic | Poly | Sign, ...]
) -> Statement:
    """The same theorem, marked as a line of the explanation."""
    step.inherit(theorem, theorem.hypotheses)
    return theorem.statement


def in_each_case(step: Inference, cases: list[tuple[Sequent, tuple[Statement, ...]]]) -> Statement:
    """What holds if one of the cases does, each being a theorem with what it may suppose."""
    found = {step.suppose(theorem, *supposed) for theorem, supposed in cases} - {FALSE}
    if len(found) <= 1:
        return found.pop() if found else FALSE
    signs = [sign for sign in found if isinstance(sign, Sign)]
    require(len(found) == len(signs) and len({s.poly for s in signs}) == 1, "the cases end apart")
    return has_sign(signs[0].poly, sum({s.signs & bit for s in signs for bit in (1, 2, 4)}))


@rule
def split_sign(step: Inference, sign: Sign, yes: Sequent, no: Sequent) -> Statement:
    step.need_defined(sign.poly)
    return in_each_case(step, [(yes, (sign,)), (no, (sign.negation,))])


@rule
def split(
    step: Inference, condition: Boolean, integers: frozenset[str], yes: Sequent, no: Sequent
) -> Statement:
    require(is_scalar_condition(condition), "the condition has a quantifier or an order symbol")
    step.admit(condition, integers)
    return in_each_case(step, [(yes, (condition,)), (no, (negation(plain_logic(condition)),))])


@rule
def either(step: Inference, disjunction: Sequent, branches: tuple[Sequent, ...]) -> Statement:
    options = operands(sp.Or, plain_logic(step.use_as(Boolean, disjunction)))
    cases = zip(branches, options, strict=True)
    return in_each_case(step, [(branch, (option,)) for branch, option in cases])


@rule
def clash(step: Inference, theorem: Sequent, denial: Sequent) -> Statement:
    condition = plain_logic(step.use_as(Boolean, theorem))
    require(is_scalar_condition(condition), "the condition has a quantifier or an order symbol")
    step.use(denial)
    require(step.known.shows(negation(condition)), "the premises do not clash")
    return FALSE


@rule
def imply(
    step: Inference, premise: Boolean, integers: frozenset[str], theorem: Sequent
) -> Statement:
    conclusion = step.suppose(theorem, premise)
    require(isinstance(conclusion, Boolean), "the conclusion is no formula")
    step.need(*step.domain(premise, integers))
    return sp.Implies(premise, conclusion, evaluate=False)


@rule
def detach(step: Inference, implication: Sequent) -> Statement:
    premise, conclusion = step.use_as(sp.Implies, implication).args
    step.need(premise)
    return conclusion


@rule
def defined_by(
    step: Inference, theorem: Sequent, integers: frozenset[str], condition: Statement
) -> Statement:
    """A condition without which a formula that holds would not be defined."""
    formula = step.use_as(Boolean, theorem)
    require(formula.is_Relational, "only a relation shows all of its terms to be defined")
    require(condition in step.domain(formula, integers), "the formula does not need that")
    return condition


@rule
def surely(step: Inference, theorem: Sequent, random: frozenset[str]) -> Statement:
    """What follows from sure hypotheses is sure. One that does not vary is sure as it is."""
    hypotheses: list[Statement] = []
    for hypothesis in theorem.hypotheses:
        held = free_names(hypothesis)
        averages = isinstance(hypothesis, Basic) and expectations(hypothesis)
        if averages and not is_order_claim(hypothesis) and not endless_parts(hypothesis):
            # An expectation does not vary, but its body may be defined at some outcomes only.
            held = exposed(sp.Tuple(hypothesis, *domain_of(hypothesis, Names())))
        if isinstance(hypothesis, Surely | Chained):
            hypotheses.append(hypothesis)
        elif held & random:
            hypotheses.append(Surely(hypothesis))
        else:
            step.declare(held, Trait.STEADY)
            hypotheses.append(hypothesis)
    step.inherit(theorem, hypotheses)
    return Surely(theorem.statement)


@rule
def oracle(
    step: Inference, name: str, hypotheses: tuple[Statement, ...], statement: Statement
) -> Statement:
    """Nothing is checked, and every theorem that rests on this one says so."""
    require(name in ORACLES, "no oracle has that name")
    step.oracles.add(name)
    step.need(*hypotheses)
    return statement


def supposing(step: Inference, claim: Claim) -> Known:
    """The hypotheses of a claim, which hold surely."""
    formulas = (claim.goal, *claim.given)
    require(all(is_condition(f, claim.names) for f in formulas), "the claim is ill-sorted")
    pasts = (is_past(part) for formula in formulas for part in subterms(formula))
    require(PAST in claim.names.random or not any(pasts), "the past is not declared random")
    step.need(*map(Surely, claim.given))
    parts = (part for h in claim.given for part in (h, *operands(sp.And, plain_logic(h))))
    return Known(*(Surely(part) for part in parts if not _denies_an_order(part)))


def _denies_an_order(formula: Basic) -> bool:
    """That an order fails on a region does not say that it fails at each point."""
    denials = formula.atoms(sp.Not, sp.Implies, sp.ITE) if is_order_claim(formula) else ()
    return any(is_order_claim(denial.args[0]) for denial in denials)


def reaches(known: Known, goal: Basic) -> bool:
    """One of two orders holds at each point, as x <~ y or y <~ x, but neither on the region."""
    if not is_order_claim(goal):
        return known.shows(goal)
    premises, choices = (node.args[0] for node in goal.atoms(sp.Implies)), goal.atoms(sp.Or)
    require(not any(map(_denies_an_order, premises)), "a premise denies an order")
    if not any(sum(map(is_order_claim, operands(sp.Or, choice))) > 1 for choice in choices):
        return known.shows(goal)
    if not isinstance(goal, sp.And | sp.Or):
        return False
    return (all if isinstance(goal, sp.And) else any)(reaches(known, part) for part in goal.args)


def follow(step: Inference, known: Known, claim: Claim, theorems: tuple[Sequent, ...]) -> None:
    """Add each theorem to what is known, under the claim's declarations."""
    for theorem in theorems:
        chain = {h for h in (*theorem.hypotheses, *step.needed) if isinstance(h, Chained)}
        nested = all(are_nested(a.conditions, b.conditions) for a in chain for b in chain)
        require(nested, "the tower rule is used along two chains")
        step.need(*chain)
        require(all(map(known.shows, theorem.hypotheses - chain)), "it rests on more than is given")
        for name, trait in theorem.declared:
            require(trait.is_of(name, claim.names), f"it takes {name} to be {trait}")
        step.inherit(theorem, ())
        known.add(theorem.statement)


@rule
def conclude(step: Inference, claim: Claim, theorems: tuple[Sequent, ...]) -> Statement:
    """The claim: its goal is defined, and holds, wherever its hypotheses hold surely."""
    known = supposing(step, claim)
    follow(step, known, claim, theorems)
    require(reaches(known, claim.goal), "it does not reach the goal")
    require(all(map(known.shows, domain_of_claim(claim))), "the goal is not shown to be defined")
    return claim.goal

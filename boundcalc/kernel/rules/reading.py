"""Between SymPy's formulas and polynomials.

The terms in `kept` are not looked into: each becomes a variable. A premise that says what a term
equals is used in its place.
"""

from functools import reduce

import sympy as sp
from flint import fmpq
from sympy import Expr
from sympy.core.relational import Relational

from ...terms.build import relation
from ...terms.claims import Names
from ...terms.functions import BY_HEAD
from ..definitions import beats, candidates, cases_of, whole_if, without
from ..polynomials import Atom, Poly, as_exponent, variable
from ..ranges import REALS, Range, image
from ..sequents import Inference, Premises, Sequent, require, rule
from ..sign_sets import NIL, NONNEGATIVE, POSITIVE, SIGNS_OF_RELATION
from ..statements import Equals, Statement, Whole, has_sign
from .arithmetic import bounds_in, enclosure
from .connectives import in_each_case

Integers = frozenset[str]
Kept = tuple[Expr, ...]


def _values(step: Inference, kept: Kept, premises: Premises) -> dict[Expr, Poly]:
    known = {s.term: s.poly for s in step.draw_on(premises) if isinstance(s, Equals)}
    return known | {term: Poly.of(variable(term)) for term in kept}


def _compared(step: Inference, formula: Relational, kept: Kept, premises: Premises) -> Statement:
    signs = SIGNS_OF_RELATION[formula.rel_op]
    return has_sign(step.read(formula, _values(step, kept, premises)), signs)


def _use_relation(step: Inference, theorem: Sequent, integers: Integers) -> None:
    """A relation that holds is defined, for the sake of the premises taken so far too."""
    step.admit(theorem.formula, integers)
    for needs in (step.needed, step.hypotheses):
        needs.difference_update(step.domain(theorem.formula, integers))
    step.use(theorem)


@rule
def read(
    step: Inference, term: Expr, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    step.admit(term, integers)
    return Equals(term, step.read(term, _values(step, kept, premises)))


@rule
def unpack(
    step: Inference, theorem: Sequent, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    """A relation, as the sign of the difference of its sides."""
    require(isinstance(theorem.statement, Relational), "the premise is no relation")
    sign = _compared(step, theorem.statement, kept, premises)
    _use_relation(step, theorem, integers)
    return sign


@rule
def pack(
    step: Inference, formula: Relational, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    """A relation, given the sign of the difference of its sides."""
    step.admit(formula, integers)
    step.need(_compared(step, formula, kept, premises))
    return formula


@rule
def equate(step: Inference, theorem: Sequent) -> Statement:
    """What a term equals, as an equation for the variable that stands for it."""
    value = step.use_as(Equals, theorem)
    return has_sign(Poly.of(variable(value.term)) - value.poly, NIL)


@rule
def transfer(step: Inference, equation: Sequent, theorem: Sequent, integers: Integers) -> Statement:
    """The left side of an equation has the value of the right."""
    formula, value = equation.formula, step.use_as(Equals, theorem)
    require(isinstance(formula, sp.Eq) and formula.rhs == value.term, "the terms do not match")
    _use_relation(step, equation, integers)
    return Equals(formula.lhs, value.poly)


@rule
def unfold(step: Inference, term: Expr, position: int, integers: Integers) -> Statement:
    """A term's value in one of its cases."""
    conditions, value = cases_of(term)[position]
    step.admit(term, integers)
    step.need(*conditions)
    return relation(term, "=", value)


@rule
def by_definition(
    step: Inference, term: Expr, integers: Integers, branches: tuple[Sequent, ...]
) -> Statement:
    """What holds in each of a term's cases."""
    require(cases_of(term), "the term has no cases")
    step.admit(term, integers)
    supposed = [(*case.conditions, relation(term, "=", case.value)) for case in cases_of(term)]
    return in_each_case(step, list(zip(branches, supposed, strict=True)))


@rule
def prune(step: Inference, term: Expr, winner: Expr, beaten: Expr, integers: Integers) -> Statement:
    """An extremum without a candidate that another beats."""
    require(winner != beaten and winner in candidates(term), "the winner is no other candidate")
    step.admit(term, integers)
    step.need(beats(term, winner, beaten))
    return relation(term, "=", without(term, beaten))


@rule
def bracket(step: Inference, term: Expr, part: Sequent, far: bool, integers: Integers) -> Statement:
    """An extremum is beyond each candidate; and a rounding beyond its argument, by less than 1."""
    value, rounds = step.use_as(Equals, part), isinstance(term, sp.floor | sp.ceiling)
    require(value.term in (term.args if rounds else candidates(term)), "that is not its part")
    step.admit(term, integers)
    gap = Poly.of(variable(term)) - value.poly
    gap = -gap if isinstance(term, sp.Min | sp.floor) else gap
    return has_sign(-gap + 1, POSITIVE) if far and rounds else has_sign(gap, NONNEGATIVE)


@rule
def whole(step: Inference, term: Expr, integers: Integers) -> Statement:
    conditions = whole_if(term, Names(integers=integers))
    require(conditions is not None, "the term is not an integer by its form")
    step.admit(term, integers)
    step.need(*conditions or ())
    return Whole(variable(term))


@rule
def estimate(
    step: Inference, target: Poly, term: Expr, integers: Integers, premises: Premises
) -> Statement:
    """`enclose`, with the range that a term has as it is written for its variable."""
    step.admit(term, integers)
    ranges = bounds_in(step, premises)
    _by_form(term, ranges)
    return enclosure(step, target, ranges)


def form_range(term: Expr, parts: list[Range]) -> Range:
    """The range of an arithmetic operation or a function, from those of its `form_parts`."""
    if term.func in BY_HEAD:
        return image(BY_HEAD[term.func], parts[0])
    if term.is_Pow:
        return parts[0].power(as_exponent(fmpq(term.exp.p, term.exp.q)))
    return reduce(Range.plus if term.is_Add else Range.times, parts)


def form_parts(term: Expr) -> tuple[Expr, ...]:
    if term.is_Pow:
        return (term.base,) if term.exp.is_Rational and term.exp != 0 else ()
    return term.args if term.is_Add or term.is_Mul or term.func in BY_HEAD else ()


def _by_form(term: Expr, ranges: dict[Atom, Range]) -> Range:
    if term.is_Rational:
        return Range.point(fmpq(term.p, term.q))
    parts, x = [_by_form(part, ranges) for part in form_parts(term)], variable(term)
    ranges[x] = (form_range(term, parts) if parts else REALS).meet(ranges.get(x, REALS))
    return ranges[x]

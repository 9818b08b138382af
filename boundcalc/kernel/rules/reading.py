"""Between SymPy's formulas and polynomials.

The terms in `kept` are not looked into: each becomes a variable. A premise that says what a term
equals is used in its place.
"""

from functools import reduce

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr
from sympy.core.relational import Relational

from ...terms.build import relation
from ...terms.claims import Names
from ...terms.functions import BY_HEAD
from ..definitions import beats, candidates, cases_of, whole_if, without
from ..polynomials import Atom, Poly, as_exponent, variable
from ..ranges import REALS, Range, image
from ..sign_sets import NIL, NONNEGATIVE, POSITIVE, SIGNS_OF_RELATION, above_zero
from ..statements import FALSE, Equals, Statement, Whole, has_sign
from ..theorems import Inference, Premises, Theorem, require, rule
from .arithmetic import bounds_in
from .connectives import in_each_case

Integers = frozenset[str]
Kept = tuple[Expr, ...]


def _values(step: Inference, kept: Kept, premises: Premises) -> dict[Expr, Poly]:
    known = {s.term: s.poly for s in step.draw_on(premises) if isinstance(s, Equals)}
    return known | {term: Poly.of(variable(term)) for term in kept}


def _compared(step: Inference, formula: Relational, values: dict[Expr, Poly]) -> Statement:
    gap = step.read(formula.lhs, values) - step.read(formula.rhs, values)
    return has_sign(gap, SIGNS_OF_RELATION[formula.rel_op])


def _is_defined(step: Inference, formula: Basic, integers: Integers) -> None:
    """Take in a formula that is known to be defined, for the premises' sake too."""
    step.admit(formula, integers)
    for condition in step.domain(formula, integers):
        step.needed.discard(condition)
        step.hypotheses.discard(condition)


@rule
def read(
    step: Inference, term: Expr, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    step.admit(term, integers)
    return Equals(term, step.read(term, _values(step, kept, premises)))


@rule
def unpack(
    step: Inference, theorem: Theorem, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    """A relation, as the sign of the difference of its sides."""
    formula = theorem.statement
    require(isinstance(formula, Relational), "the premise is no relation")
    sign = _compared(step, formula, _values(step, kept, premises))
    _is_defined(step, formula, integers)
    step.use(theorem)
    return sign


@rule
def pack(
    step: Inference, formula: Relational, integers: Integers, kept: Kept, premises: Premises
) -> Statement:
    """A relation, given the sign of the difference of its sides."""
    step.admit(formula, integers)
    step.need(_compared(step, formula, _values(step, kept, premises)))
    return formula


@rule
def equate(step: Inference, theorem: Theorem) -> Statement:
    """What a term equals, as an equation for the variable that stands for it."""
    value = step.use_as(Equals, theorem)
    return has_sign(Poly.of(variable(value.term)) - value.poly, NIL)


@rule
def restate(step: Inference, theorem: Theorem, poly: Poly) -> Statement:
    value = step.use_as(Equals, theorem)
    step.need_defined(poly)
    step.need(has_sign(value.poly - poly, NIL))
    return Equals(value.term, poly)


@rule
def transfer(step: Inference, equation: Theorem, theorem: Theorem, integers: Integers) -> Statement:
    """The left side of an equation has the value of the right."""
    formula, value = equation.formula, step.use_as(Equals, theorem)
    require(isinstance(formula, sp.Eq) and formula.rhs == value.term, "the terms do not match")
    _is_defined(step, formula, integers)
    step.use(equation)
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
    step: Inference, term: Expr, integers: Integers, branches: tuple[Theorem, ...]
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
def extremal(step: Inference, term: Expr, theorem: Theorem, integers: Integers) -> Statement:
    """An extremum bounds each of its candidates."""
    value = step.use_as(Equals, theorem)
    require(value.term in candidates(term), "that is no candidate")
    step.admit(term, integers)
    gap = Poly.of(variable(term)) - value.poly
    return has_sign(-gap if isinstance(term, sp.Min) else gap, NONNEGATIVE)


@rule
def rounded(step: Inference, term: Expr, theorem: Theorem, far: bool) -> Statement:
    """Rounding moves a number one way or, for the `far` side, by less than 1."""
    value = step.use_as(Equals, theorem)
    is_rounding = isinstance(term, sp.floor | sp.ceiling) and term.args == (value.term,)
    require(is_rounding, "the term does not round that value")
    change = (Poly.of(variable(term)) - value.poly) * (-1 if isinstance(term, sp.floor) else 1)
    return has_sign(-change + 1, POSITIVE) if far else has_sign(change, NONNEGATIVE)


@rule
def whole(step: Inference, term: Expr, integers: Integers) -> Statement:
    conditions = whole_if(term, Names(integers=integers))
    require(conditions is not None, "the term is not an integer by its form")
    step.admit(term, integers)
    step.need(*conditions or ())
    return Whole(variable(term))


@rule
def estimate(
    step: Inference, term: Expr, side: int, integers: Integers, premises: Premises
) -> Statement:
    """A lower (`side` +1) or upper bound, by interval arithmetic on the term as it is written."""
    step.draw_on(premises)
    step.admit(term, integers)
    ranges = bounds_in(step.known)
    try:
        span = _by_form(term, ranges).scaled(1 if side > 0 else -1)
    except _NoValue:
        return FALSE
    require(span.lo is not None, "the term has no bound on that side")
    value = Poly.of(variable(term)) * (1 if side > 0 else -1)
    return has_sign(value - span.lo, above_zero(span.lo_open))


class _NoValue(Exception):
    pass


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
    parts = [_by_form(part, ranges) for part in form_parts(term)]
    span = (form_range(term, parts) if parts else REALS).meet(ranges.get(variable(term), REALS))
    if span.empty:
        raise _NoValue
    return span

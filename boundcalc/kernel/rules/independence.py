"""What is known may be conditioned on, and what is independent is averaged by itself."""

import sympy as sp
from sympy import Expr

from ...terms.build import relation
from ...terms.claims import Names
from ...terms.distributions import apart, known
from ...terms.nodes import Expect, Independent, dot, is_past
from ..admission import admit, form_of, need_defined, sorts_of
from ..canonical import conditions_of, is_known
from ..sequents import Inference, Sequent, require, rule
from ..statements import Statement, Surely

Terms = tuple[Expr, ...]


def _is_given(step: Inference, term: Expr, given: Terms, names: Names) -> bool:
    admit(step, mean := Expect(term, *given), names)
    return is_known(form_of(term, names), conditions_of(mean, sorts_of(names)))


@rule
def take_as_known(step: Inference, mean: Expr, term: Expr, value: Expr, names: Names) -> Statement:
    """A term that surely equals a known one tells nothing more."""
    require(isinstance(mean, Expect), "that is no expectation")
    require(_is_given(step, value, mean.args[1:], names), "the value is not known")
    goal = relation(mean, "=", Expect(*mean.args, term))
    need_defined(step, goal, names)
    step.need(Surely(relation(term, "=", value)))
    return goal


def _need_independent(
    step: Inference, theorem: Sequent, own: Terms, first: Expr, others: Terms, names: Names
) -> None:
    """The first is a function of the statement's `own` terms, and the others of the rest."""
    terms = step.use_as(Independent, theorem).args
    if len(terms) == 1:
        needs = apart(terms[0].name, first, sp.Tuple(*others), names.random)
        require(needs is not None, "more is random than the sequence")
        step.need(*needs or ())
        return
    rest = list(terms)
    for term in own:
        rest.remove(term)
    for term, given in ((first, own), *((other, tuple(rest)) for other in others)):
        if not (term in given or (not is_past(term) and _is_given(step, term, given, names))):
            need_defined(step, Expect(term, *given), names)
            step.need(Surely(known(term, *given)))


@rule
def forget(step: Inference, theorem: Sequent, own: Terms, mean: Expr, names: Names) -> Statement:
    """E[X | Y] = E[X], if X and Y are independent."""
    require(isinstance(mean, Expect), "that is no expectation")
    _need_independent(step, theorem, own, mean.args[0], mean.args[1:], names)
    goal = relation(mean, "=", Expect(mean.args[0]))
    need_defined(step, goal, names)
    return goal


@rule
def factorise(
    step: Inference, theorem: Sequent, own: Terms, a: Expr, b: Expr, names: Names
) -> Statement:
    """E[XY] = E[X]·E[Y], if they are independent. Of two vectors, it is the inner product."""
    _need_independent(step, theorem, own, a, (b,), names)
    times = dot if names.is_vector(a) and names.is_vector(b) else sp.Mul
    goal = relation(Expect(times(a, b)), "=", times(Expect(a), Expect(b)))
    need_defined(step, goal, names)
    return goal

"""Remove from a theorem the conditions under which its terms are defined."""

from collections.abc import Callable, Container, Sequence

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..kernel.rules.connectives import assume, cut, defined_by
from ..kernel.sequents import Rejected, Sequent
from ..kernel.statements import Known, Statement
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.logic import operands, plain_logic
from ..terms.nodes import names_in, size
from .reasons import Reason


def conditions_of(goal: Boolean, integers: frozenset[str]) -> frozenset[Boolean]:
    """What a goal needs in order to hold at all. An option of a disjunction may be undefined."""
    relations = (part for part in operands(sp.And, goal) if part.is_Relational)
    return frozenset().union(*(domain_of(part, Names(integers=integers)) for part in relations))


def discharged(
    theorem: Sequent,
    given: Sequence[Boolean],
    integers: frozenset[str],
    left: Container[Statement],
    why: Callable[[Boolean], Reason | None],
) -> Sequent:
    """The theorem with no formula among its hypotheses but those that are `given` or `left`."""
    known, lemmas, seen = Known(*given), list[Sequent](), set[Statement]()
    names = Names(integers=integers)

    def lemma_for(need: Boolean) -> Sequent:
        held = names_in(need)
        for hypothesis in (part for h in given for part in operands(sp.And, plain_logic(h))):
            related = hypothesis.is_Relational and held <= names_in(hypothesis)
            if related and need in domain_of(hypothesis, names):
                return defined_by(assume(hypothesis), integers, need)
        if reason := why(need):
            return reason()
        raise Rejected("a term is not shown to be defined")

    def visit(needing: Sequent) -> None:
        formulas = [h for h in needing.hypotheses if isinstance(h, Boolean) and h not in left]
        for need in sorted(formulas, key=size):
            if need not in seen and not known.shows(need):
                seen.add(need)
                visit(lemma := lemma_for(need))
                lemmas.append(lemma)

    visit(theorem)
    return cut(tuple(lemmas), theorem) if lemmas else theorem

"""The laws of `terms/cited/`, which are taken on trust under their guards."""

from sympy import Basic, oo
from sympy.logic.boolalg import Boolean

from ...terms.cited import averages_of_products, integration, matrix_laws, probability  # noqa: F401
from ...terms.cited.law_table import LAWS, Guards
from ...terms.claims import Names
from ...terms.nodes import is_past
from ..admission import admit, need_defined
from ..sequents import Inference, Sequent, Trait, require, rule
from ..statements import Statement, Surely


@rule
def cite_law(
    step: Inference, trust: Sequent, name: str, terms: tuple[Basic, ...], names: Names
) -> Statement:
    """A law at some terms. The premise puts its oracle in the verdict."""
    require(LAWS[name].subject in trust.oracles, "the table is not named as an oracle")
    step.use(trust)
    fact = LAWS[name].statement(guards := Guards(names), *terms)
    # A term may cancel from the formula.
    parts = (term for term in terms if not (is_past(term) or term in (oo, -oo)))
    if LAWS[name].subject == "calculus":
        # These show an integral to converge, and guard the formulas that hold its variable.
        admit(step, fact, names)
        step.need(*(c for c in step.domain(fact, names.integers) if isinstance(c, Boolean)))
    else:
        for part in (fact, *parts):
            need_defined(step, part, names)
    step.need(*guards.needed, *map(Surely, guards.sure))
    step.declare(guards.steady, Trait.STEADY)
    return fact

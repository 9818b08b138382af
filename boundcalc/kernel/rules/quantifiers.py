"""Statements about every value of a name."""

from collections.abc import Mapping

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean, BooleanFunction

from ...terms.build import substitute
from ...terms.claims import Names
from ...terms.domains import domain_of, in_range, is_whole
from ...terms.linear_algebra import is_matrix
from ...terms.nodes import (
    REALS,
    SPACES,
    VECTORS,
    BigO,
    ForAll,
    Independent,
    endless_parts,
    names_in,
    unknowns,
)
from ...terms.randomness import expectations, exposed
from ..admission import need_defined
from ..sequents import Inference, Sequent, Trait, require, rule
from ..statements import Known, Statement, free_names

_SORTS = {REALS: {Trait.REAL}, VECTORS: {Trait.VECTOR}}


def for_any_index(
    step: Inference, theorem: Sequent, limit: Basic, integers: frozenset[str], *supposed: Statement
) -> Statement:
    """The statement of a theorem that knows of a variable only its limit, and `supposed`."""
    index, *ends = limit
    known = Known(*in_range(limit), *supposed)
    others = [h for h in theorem.hypotheses if not known.shows(h)]
    require(index.name not in free_names((*others, *ends)), "the index is not free to vary")
    traits = {trait for name, trait in theorem.declared if name == index.name}
    sort = _SORTS.get(ends[0], {Trait.REAL, Trait.INTEGER})
    require(traits <= {*sort, Trait.STEADY}, "the variable is taken to be more than of its sort")
    outer = set(step.declared)
    step.inherit(theorem, others)
    step.declared -= {(index.name, trait) for trait in traits} - outer
    for end in (end for end in ends if end not in (sp.oo, -sp.oo, *SPACES)):
        need_index(step, end, integers)
    return theorem.statement


def need_index(step: Inference, position: Expr, integers: frozenset[str]) -> None:
    step.admit(position, integers)
    if not Names(integers=integers).is_integer(position):
        step.need(is_whole(position))


def instance(
    step: Inference, formula: Boolean, values: Mapping[Symbol, Expr], names: Names
) -> list[Statement]:
    """All that makes a formula hold at some values. SymPy may cancel a denominator there.

    The caller shows that the value of each variable that `names` has as an integer is one.
    """
    require(not endless_parts(formula), "an infinite sum may cancel")
    require(not formula.has(BigO), "two O(·) terms may become one")
    step.declare((names.integers & names_in(formula)) - {x.name for x in values}, Trait.INTEGER)
    needs = [substitute(formula, values)]
    for before in _comparisons(formula):
        kept = domain_of(substitute(before, values), names)
        needs += [c for n in domain_of(before, names) if (c := substitute(n, values)) not in kept]
    return needs


def _comparisons(formula: Boolean) -> list[Boolean]:
    """Each under its quantifiers. One option of `Or` does not show another to be defined."""
    if isinstance(formula, ForAll):
        return [ForAll(part, formula.args[1]) for part in _comparisons(formula.args[0])]
    if isinstance(formula, BooleanFunction):
        return [part for arg in formula.args for part in _comparisons(arg)]
    return [formula]


@rule
def generalise(
    step: Inference, theorem: Sequent, goal: ForAll, index: Symbol, integers: frozenset[str]
) -> Statement:
    """From its body at a new variable, of which nothing is known but its sort and its range."""
    body, (bound, *ends) = goal.args
    require(index.name not in names_in(goal), "the index is not new")
    proved = for_any_index(step, theorem, (index, *ends), integers)
    needs = [substitute(body, {bound: index})]
    if substitute(needs[0], {index: bound}) != body:  # SymPy has rewritten it
        needs = instance(step, body, {bound: index}, Names(integers=integers).under(goal))
    require(all(map(Known(proved).shows, needs)), "that is not the body")
    return goal


@rule
def specialise(step: Inference, theorem: Sequent, position: Expr, names: Names) -> Statement:
    """The body at a term of the variable's sort. Its guard stays, as a premise."""
    body, (index, *ends) = step.use_as(ForAll, theorem).args
    require(not body.has(BigO), "two O(·) terms may become one")
    if ends[0] in SPACES:
        fits = position == 0 or names.is_vector(position) == (ends[0] == VECTORS)
        require(fits and not is_matrix(position, names), "the term is of another sort")
        need_defined(step, position, names)
    else:
        need_index(step, position, names.integers)
    step.need(*in_range((position, *ends)))
    means = (mean for mean in expectations(body) if ends[0] not in SPACES or mean.node.has(index))
    if any(means) or body.has(Independent):
        # E X[t] at a random t is not the expectation of X at that t.
        step.declare(exposed(position), Trait.STEADY)
    return substitute(body, {index: position})


@rule
def instantiate(
    step: Inference,
    theorem: Sequent,
    pairs: tuple[tuple[Symbol, Expr], ...],
    integers: frozenset[str],
) -> Statement:
    """A theorem about real variables, with terms in their place."""
    values, formulas = dict(pairs), (theorem.statement, *theorem.hypotheses)
    plain = all(isinstance(formula, Boolean) and not expectations(formula) for formula in formulas)
    plain = plain and not sp.Tuple(*formulas).has(Independent)
    require(plain, "the theorem is not about formulas without expectations")
    require(not theorem.formula.has(BigO), "two O(·) terms may become one")
    replaced = {x.name for x in values}
    require(not any(unknowns(formula) & replaced for formula in formulas), "a name has two uses")
    whole = {name for name in replaced if (name, Trait.INTEGER) in theorem.declared}
    step.inherit(theorem, ())
    step.declared -= {(x.name, trait) for x in values for trait in Trait}
    for x, value in values.items():
        step.admit(value, integers)
        for trait in (trait for trait in Trait if (x.name, trait) in theorem.declared):
            require(trait not in (Trait.VECTOR, Trait.MATRIX), "the variable is a vector")
            if trait is Trait.INTEGER:
                need_index(step, value, integers)
            elif trait is not Trait.REAL:
                step.declare(names_in(value), trait)
    for hypothesis in theorem.hypotheses:
        step.need(*instance(step, hypothesis, values, Names(integers=integers - replaced | whole)))
    return substitute(theorem.statement, values)

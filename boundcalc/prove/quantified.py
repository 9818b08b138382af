"""Goals that are scalar under their quantifiers, as most conditions of definedness are."""

from collections.abc import Callable
from functools import lru_cache

from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..algebra.reasons import Later, Reason, using
from ..kernel.rules.connectives import assume, surely
from ..kernel.rules.quantifiers import generalise, specialise
from ..kernel.statements import Surely
from ..kernel.theorems import Theorem
from ..terms.build import fresh_symbol, substitute
from ..terms.claims import Claim, Names
from ..terms.domains import in_range
from ..terms.nodes import BINDERS, Expect, ForAll, dot, names_in, norm

_STRUCTURE = (AppliedUndef, norm, dot, Expect, *BINDERS)


def is_scalar(formula: Basic, names: Names) -> bool:
    return _is_scalar(formula, names.vectors)


@lru_cache(1 << 14)
def _is_scalar(node: Basic, vectors: frozenset[str]) -> bool:
    if isinstance(node, Symbol):
        return node.name not in vectors
    return not isinstance(node, _STRUCTURE) and all(_is_scalar(arg, vectors) for arg in node.args)


def under_quantifiers(claim: Claim, prove: Callable[[Claim], Reason | None]) -> Reason | None:
    """By a prover of scalar claims, from the scalar hypotheses."""
    goal, names = claim.goal, claim.names
    given = tuple(hypothesis for hypothesis in claim.given if is_scalar(hypothesis, names))
    if not isinstance(goal, ForAll):
        return prove(Claim(goal, given, names)) if is_scalar(goal, names) else None
    body, (index, lo, hi) = goal.args
    taken = (names.vectors | names.random | names.constants).union(*map(names_in, (goal, *given)))
    if index.name in taken:
        index = fresh_symbol(index.name, goal, *given, *map(Symbol, taken))
        body = substitute(body, {goal.args[1][0]: index})
    ends = in_range((index, lo, hi))
    inside = Claim(body, (*given, *ends), names.adding(integers=[index.name]))
    if not all(is_scalar(end, names) for end in ends):
        return None
    reason = under_quantifiers(inside, prove)
    return reason and Later(lambda: for_every_index(reason(), goal, index, names))


def for_every_index(theorem: Theorem, goal: ForAll, index: Symbol, names: Names) -> Theorem:
    """`generalise`. What the theorem still needs at its index is then needed at every index."""
    limit = goal.args[1]
    ends, instances = in_range((index, *limit[1:])), []
    for need in theorem.hypotheses:
        formula = need.statement if isinstance(need, Surely) else need
        if isinstance(formula, Boolean) and index.name in names_in(formula) and need not in ends:
            bound = index if limit[0].name in names_in(formula) else limit[0]
            each = ForAll(substitute(formula, {index: bound}), (bound, *limit[1:]))
            instance = specialise(assume(each), index, names.adding(integers=[index.name]))
            instances.append(instance if need is formula else surely(instance, names.random))
    return generalise(using(theorem, *instances), goal, index, names.integers)

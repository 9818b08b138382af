"""What the scalar prover can take as it stands."""

from functools import lru_cache

from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from ...terms.build import fresh_symbol, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.nodes import BINDERS, Expect, ForAll, dot, norm

_STRUCTURE = (AppliedUndef, norm, dot, Expect, *BINDERS)


def is_scalar(formula: Basic, names: Names) -> bool:
    return _is_scalar(formula, names.vectors)


@lru_cache(1 << 14)
def _is_scalar(node: Basic, vectors: frozenset[str]) -> bool:
    if isinstance(node, Symbol):
        return node.name not in vectors
    return not isinstance(node, _STRUCTURE) and all(_is_scalar(arg, vectors) for arg in node.args)


def scalar_part(claim: Claim) -> Claim | None:
    """A scalar claim that implies this one, if the goal is scalar under its quantifiers."""
    goal, names = claim.goal, claim.names
    given = [hypothesis for hypothesis in claim.given if is_scalar(hypothesis, names)]
    while isinstance(goal, ForAll):
        body, (index, lo, hi) = goal.args
        if any(index in formula.free_symbols for formula in given) or index.name in names.vectors:
            renamed = fresh_symbol(index.name, goal, *given, *map(Symbol, names.vectors))
            body, index = substitute(body, {index: renamed}), renamed
        ends = (relation(a, "<=", b) for a, b in ((lo, index), (index, hi)))
        given += [end for end in ends if not any(side.is_infinite for side in end.args)]
        goal, names = body, names.adding(integers=[index.name])
    plain = all(is_scalar(formula, names) for formula in (goal, *given))
    return Claim(goal, tuple(given), names) if plain else None

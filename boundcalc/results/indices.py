"""The indices for which a fact is stated: kept apart from free names, and paired with another's."""

from collections.abc import Iterable, Mapping, Sequence

import sympy as sp
from sympy import Basic, Symbol

from ..algebra.signs import Signs
from ..facts import Fact
from ..terms.build import fresh_symbol, substitute
from ..terms.domains import in_range
from ..terms.nodes import names_in


def unshadowing(fact: Fact, beside: Iterable[Basic] = ()) -> dict[Symbol, Symbol]:
    """For each index of the fact, a name that is free in no hypothesis or formula beside it."""
    if not fact.limits:
        return {}
    formulas = (*fact.given, *fact.statements, *beside)
    taken = (fact.names.random | fact.names.vectors).union(*map(names_in, formulas))
    indices: dict[Symbol, Symbol] = {}
    for index, _, _ in fact.limits:
        others = (*formulas, *map(Symbol, taken), *indices.values())
        indices[index] = fresh_symbol(index.name, *others) if index.name in taken else index
    return indices


def renamed(limits: Sequence[sp.Tuple], indices: Mapping[Symbol, Symbol]) -> list[sp.Tuple]:
    """Nested ranges, the outermost first, under new names for their indices."""
    found, outer = [], dict[Symbol, Symbol]()
    for index, *ends in limits:
        found.append(sp.Tuple(indices[index], *(substitute(end, outer) for end in ends)))
        outer[index] = indices[index]
    return found


def matching(fact: Fact, used: Fact) -> dict[Symbol, Symbol]:
    """The indices of a support that can be set to the fact's own, which stay inside their ranges.

    Indices of one name are paired, and the others in their order.
    """
    own = unshadowing(fact, used.statements)
    ranges = (end for limit in renamed(fact.limits, own) for end in in_range(limit))
    whole = fact.names.adding(integers=[index.name for index in own.values()])
    signs = Signs((*fact.given, *ranges), whole)
    theirs = [limit[0] for limit in used.limits]
    spare = [index for index in own if index not in theirs]
    pairs: dict[Symbol, Symbol] = {}
    for position, limit in enumerate(used.limits):
        index, unpaired = limit[0], set(theirs[:position]) - pairs.keys()
        if not unpaired.isdisjoint(sp.Tuple(*limit[1:]).free_symbols):
            continue
        ends = substitute(sp.Tuple(*limit[1:]), {a: own[b] for a, b in pairs.items()})
        for candidate in [index] if index in own else spare:
            inside = in_range((own[candidate], *ends))
            if candidate not in pairs.values() and all(map(signs.holds, inside)):
                pairs[index] = candidate
                break
    return pairs

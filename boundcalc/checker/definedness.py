"""What a goal needs in order to be defined, less what plainly holds."""

from functools import lru_cache
from typing import Any

from sympy import Lambda, Symbol
from sympy.core.function import AppliedUndef

from ..algebra.signs import Signs
from ..terms.build import substitute
from ..terms.claims import Claim, Names
from ..terms.domains import domain_of, in_range
from ..terms.nodes import (
    BINDERS,
    BigO,
    Expect,
    ForAll,
    dot,
    is_order_claim,
    names_in,
    norm,
    subterms,
)

_STRUCTURE = (*BINDERS, AppliedUndef, Expect, dot, norm)
_ITSELF = Lambda(Symbol("g"), Symbol("g"))


def open_conditions(claim: Claim, hypotheses: tuple[Any, ...]) -> list[Any]:
    """The conditions that the ranges of their own variables do not settle, inner ones first."""
    ranges = [h for h in hypotheses if _is_scalar(h)]
    needs = map(_without_orders, (*claim.defined, *domain_of(claim.goal, claim.names)))
    integers = claim.names.integers
    return [need for need in dict.fromkeys(needs) if not _settled(need, ranges, integers)]


def _settled(condition: Any, ranges: list[Any], integers: frozenset[str]) -> bool:
    if isinstance(condition, ForAll):
        body, limit = condition.args
        index = limit[0].name
        if index in names_in(limit[1]) | names_in(limit[2]):
            return False
        outside = [h for h in ranges if index not in names_in(h)]
        return _settled(body, [*outside, *in_range(limit)], integers | {index})
    held = names_in(condition)
    known = tuple(h for h in ranges if names_in(h) <= held)
    return _is_scalar(condition) and _evident(condition, known, integers & held)


# The steps of one proof ask the same few questions about the same logarithms and roots.
@lru_cache(maxsize=4096)
def _evident(condition: Any, given: tuple[Any, ...], integers: frozenset[str]) -> bool:
    return Signs(given, Names(integers=integers)).holds(condition)


@lru_cache(maxsize=4096)
def _is_scalar(formula: Any) -> bool:
    return not any(isinstance(node, _STRUCTURE) for node in subterms(formula))


def _without_orders(condition: Any) -> Any:
    """A term O(g) under a root or in a logarithm stands where g would."""
    return substitute(condition, {BigO: _ITSELF}) if is_order_claim(condition) else condition

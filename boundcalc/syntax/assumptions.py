"""What SymPy's assumptions on a symbol, an `IndexedBase` or a `Function` say, as hypotheses."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Basic, Expr
from sympy.core.facts import InconsistentAssumptions
from sympy.core.function import AppliedUndef

from ..core.errors import BoundcalcError
from ..terms.build import build, fresh_symbol, relation
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.nodes import BINDERS, ForAll, names_in

# An assumption's name and truth, such as ("positive", True).
Fact = tuple[str, bool]
INTEGER: Fact = ("integer", True)


def _whole(sign: str, number: Expr) -> Basic:
    return relation(build(sp.floor, number), sign, number)


def _has_no_divisor(number: Expr) -> Basic:
    k = fresh_symbol("k", number)
    return ForAll(_whole("!=", number / k), (k, sp.Integer(2), number - 1))


# The strongest first, since one that the earlier ones imply is left out.
_MEANINGS: dict[Fact, Callable[[Expr], list[Basic]]] = {
    ("zero", True): lambda x: [relation(x, "=", 0)],
    ("prime", True): lambda x: [relation(x, ">=", 2), _has_no_divisor(x)],
    ("positive", True): lambda x: [relation(x, ">", 0)],
    ("negative", True): lambda x: [relation(x, "<", 0)],
    ("nonnegative", True): lambda x: [relation(x, ">=", 0)],
    ("nonpositive", True): lambda x: [relation(x, "<=", 0)],
    ("even", True): lambda x: [_whole("=", x / 2)],
    ("odd", True): lambda x: [_whole("=", (x + 1) / 2)],
    INTEGER: lambda x: [],
    ("integer", False): lambda x: [_whole("!=", x)],
    ("nonzero", True): lambda x: [relation(x, "!=", 0)],
}


@lru_cache(maxsize=1024)
def kept_facts(name: str, assumptions: frozenset[Fact]) -> tuple[Fact, ...]:
    """Facts with a meaning here that, of a real number, say all that the assumptions do."""
    said = dict(assumptions)
    try:
        if said.get("complex") and not said.get("real"):
            raise InconsistentAssumptions
        whole = _about_a_real(said)
    except InconsistentAssumptions:
        raise BoundcalcError(
            f"by its SymPy assumptions {name} need not be a real number; give it real=True alone"
        ) from None
    kept: dict[str, bool] = {}
    for kind, truth in _MEANINGS:
        if whole.get(kind) is truth and _about_a_real(kept).get(kind) is not truth:
            kept[kind] = truth
    if lost := whole.items() - _about_a_real(kept).items():
        listed = ", ".join(f"{kind}={truth}" for kind, truth in sorted(lost))
        raise BoundcalcError(
            f"SymPy assumes {listed} of {name}, which cannot be stated here; create it without"
        )
    return tuple((kept | dict([INTEGER] if whole.get("integer") else [])).items())


def _about_a_real(facts: Mapping[str, bool]) -> dict[str, bool]:
    if facts.get("real") is False or facts.get("commutative") is False:
        raise InconsistentAssumptions
    return dict(sp.Symbol("x", **{**facts, "real": True}).assumptions0)


def conditions_on(term: Expr, facts: tuple[Fact, ...]) -> list[Basic]:
    return [condition for fact in facts for condition in _MEANINGS[fact](term)]


def at_each_use(node: Any, facts: Mapping[str, tuple[Fact, ...]], names: Names) -> Iterator[Basic]:
    """The facts about sequences and functions, at every argument that the formula gives them."""
    if not names_in(node) & facts.keys():
        return
    if isinstance(node, BINDERS):
        body, limit = node.args
        yield from at_each_use(limit, facts, names)
        for condition in at_each_use(body, facts, names.under(node)):
            yield ForAll(condition, limit) if limit[0] in condition.free_symbols else condition
        return
    for arg in node.args:
        yield from at_each_use(arg, facts, names)
    if isinstance(node, AppliedUndef):
        # Stated outright, f(1/x) > 0 would take x = 0 out of the region.
        needs = domain_of(node, names)
        for condition in conditions_on(node, facts.get(node.name, ())):
            yield build(sp.Implies, build(sp.And, *needs), condition) if needs else condition

"""The formulas that are printed by a name, such as `smooth(f, L)` and `prox(h, eta, x)`."""

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ...terms.distributions import as_known, as_normal
from ...terms.finite_sets import as_contained
from ...terms.function_classes import (
    OUTSIDE,
    PROJECTION,
    PROX,
    Family,
    class_of,
    convex_region,
    minimised,
)
from ...terms.nodes import ForAll, Independent, sequence


def _name_of(f: Family) -> Expr:
    return sequence(f.name)(*f.indices) if f.indices else Symbol(f.name)


def as_call(node: Basic) -> tuple[str, tuple[Basic, ...]] | None:
    """A word and its arguments, which read back as the formula."""
    if isinstance(node, AppliedUndef) and " " in node.name:
        name, (*others, point) = node.name.partition(" ")[2], node.args
        if node.name.startswith(PROX) and others:
            return "prox", (_name_of(Family(name, tuple(others[:-1]))), others[-1], point)
        if node.name.startswith(PROJECTION) and not others:
            return "proj", (Symbol(name), point)
        if node.name.startswith(OUTSIDE) and not others:
            return "outside", (point, Symbol(name))
    if isinstance(node, Independent):
        return "independent", node.args
    if terms := as_known(node):
        return "known", terms
    if not isinstance(node, ForAll):
        return None
    if law := as_normal(node):
        return "normal", law
    if found := class_of(node):
        return found.record.name, (_name_of(found.function), *found.constant)
    if least := minimised(node):
        return "minimiser", (least[0], _name_of(least[1]))
    return ("convex_set", (Symbol(region),)) if (region := convex_region(node)) else None


def as_membership(node: Basic) -> tuple[Basic, ...] | None:
    """The point and the set of `z in C`."""
    if isinstance(node, sp.Le) and node.rhs == 0 and (call := as_call(node.lhs)):
        return call[1] if call[0] == "outside" else None
    return as_contained(node)

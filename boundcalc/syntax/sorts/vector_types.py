"""Which names are vectors, and whether a formula uses them as vectors."""

from collections.abc import Iterable

import sympy as sp
from sympy import Basic
from sympy.core.function import AppliedUndef

from ...core.errors import BoundcalcError
from ...terms.claims import Names
from ...terms.nodes import Expect, dot, norm
from ...terms.sorts import IllSorted, sort_of
from ..printing.to_text import text


def infer_vectors(formulas: Iterable[Basic], names: Names) -> Names:
    """Declare each name that can only be a vector, such as `u` in `norm(2*u)`."""
    formulas = list(formulas)
    places = [arg for f in formulas for node in f.atoms(norm, dot) for arg in node.args]
    if not places and not names.vectors:
        return names
    linked = [node.args for f in formulas for node in f.atoms(sp.Eq, sp.Add)]
    while True:
        beside = [part for parts in linked if any(map(names.is_vector, parts)) for part in parts]
        found = {name for place in places + beside for name in _forced(place, names)}
        if not found:
            return names
        names = names.adding(vectors=found)


def _forced(node: Basic, names: Names) -> set[str]:
    """The undeclared names that must be vectors if this is one."""
    if isinstance(node, sp.Symbol | AppliedUndef):
        return {node.name} - names.vectors - names.integers
    if isinstance(node, sp.Sum | Expect):
        return _forced(node.args[0], names.under(node) if isinstance(node, sp.Sum) else names)
    if node.is_Add:
        return {name for term in node.args for name in _forced(term, names)}
    if node.is_Mul:
        declared = [factor for factor in node.args if names.is_vector(factor)]
        possible = [factor for factor in node.args if _may_be_vector(factor, names)]
        candidates = declared or [f for f in possible if _looks_like_vector(f, names)] or possible
        return _forced(candidates[0], names) if len(candidates) == 1 else set()
    return set()


def _looks_like_vector(node: Basic, names: Names) -> bool:
    """Whether this is a gradient, `x_t` for a vector `x`, or a sum with one of them in it."""
    if node.is_Add or node.is_Mul:
        return any(_looks_like_vector(arg, names) for arg in node.args)
    named = isinstance(node, sp.Symbol | AppliedUndef)
    return named and node.name.split("_")[0] in ("nabla", *names.vectors)


def _may_be_vector(node: Basic, names: Names) -> bool:
    if isinstance(node, sp.Symbol | AppliedUndef):
        return node.name not in names.integers
    if isinstance(node, sp.Sum | Expect):
        return _may_be_vector(node.args[0], names)
    if node.is_Add or node.is_Mul:
        return (all if node.is_Add else any)(_may_be_vector(arg, names) for arg in node.args)
    return isinstance(node, sp.Piecewise)


def check_types(formula: Basic, names: Names) -> None:
    """Refuse a formula that uses a term of one sort as another, such as a vector as a number."""
    try:
        sort_of(formula, names)
    except IllSorted as fault:
        words, *terms = fault.args
        raise BoundcalcError(words.format(*map(text, terms))) from None

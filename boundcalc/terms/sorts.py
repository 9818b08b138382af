"""The sort of each term, which follows from the declarations of its names.

Whether a term is random is apart from its sort: a condition about random names is an event.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from functools import lru_cache

import sympy as sp
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean, BooleanFunction

from .claims import Names
from .linear_algebra import SIGNATURES, Signature
from .nodes import (
    BINDERS,
    SPACES,
    Expect,
    ForAll,
    Independent,
    Indicator,
    bound_by,
    dot,
    is_past,
    names_in,
    norm,
    unknowns,
)


class Sort(Enum):
    INTEGER = "an integer"
    REAL = "a number"
    VECTOR = "a vector"
    MATRIX = "a matrix"
    CONDITION = "a condition"
    SIGMA_ALGEBRA = "what is known at some time"


_LINEAR = (Sort.MATRIX, Sort.VECTOR)
_KINDS = {"m": _LINEAR[:1], "v": _LINEAR[1:], "x": _LINEAR[::-1], "n": (Sort.REAL,)}


class IllSorted(Exception):
    """Each `{}` in the first argument stands for one of the others, which are terms."""


def sort_of(node: Basic, names: Names) -> Sort:
    """The narrowest sort that the form of a term shows. 0 serves as a vector too."""
    held = names_in(node)
    sort = _sort(node, Names(vectors=names.vectors & held, matrices=names.matrices & held))
    if both := sorted(names.vectors & names.integers & names_in(node)):
        raise IllSorted("{} is declared both a vector and an integer", Symbol(both[0]))
    return Sort.INTEGER if sort is Sort.REAL and names.is_integer(node) else sort


def is_condition(node: Basic, names: Names) -> bool:
    try:
        return sort_of(node, names) is Sort.CONDITION
    except IllSorted:
        return False


@lru_cache(maxsize=1 << 14)
def _sort(node: Basic, names: Names) -> Sort:
    if is_past(node):
        _require(Sort.REAL, node, node.args, names)
        return Sort.SIGMA_ALGEBRA
    if isinstance(node, BINDERS):
        return _of_binder(node, names)
    if isinstance(node, Symbol | AppliedUndef | Expect):
        sorts = [_sort(arg, names) for arg in node.args]
        if isinstance(node, Expect):
            return _alike(node, node.args[:1], names)
        if Sort.CONDITION in sorts:
            raise IllSorted("{} takes no condition", node)
        if node.args and (signature := SIGNATURES.get(node.name)):
            return _of_operation(node, signature, sorts, names)
        return _declared(node.name, names)
    if isinstance(node, Independent):
        if Sort.CONDITION in (_sort(arg, names) for arg in node.args):
            raise IllSorted("{} takes no condition", node)
        return Sort.CONDITION
    if isinstance(node, norm | dot):
        for arg in node.args:
            if arg != 0 and _sort(arg, names) not in _LINEAR:
                raise IllSorted("{} in {} is no vector; declare the vectors", arg, node)
        _alike(node, node.args, names)
        return Sort.REAL
    if node.is_Mul:
        factors = [arg for arg in node.args if _sort(arg, names) in _LINEAR]
        if len(factors) > 1:
            raise IllSorted("{} multiplies vectors; write dot(u, v)", node)
        _require(Sort.REAL, node, (arg for arg in node.args if arg not in factors), names)
        return _sort(factors[0], names) if factors else Sort.REAL
    if isinstance(node, sp.Piecewise):
        _require(Sort.CONDITION, node, (test for _, test in node.args), names)
        return _alike(node, [value for value, _ in node.args], names)
    if node.is_Add or isinstance(node, sp.Eq):
        sort = _alike(node, node.args, names)
        return sort if node.is_Add else Sort.CONDITION
    logical = isinstance(node, BooleanFunction | Indicator)
    _require(Sort.CONDITION if logical else Sort.REAL, node, node.args, names)
    return Sort.CONDITION if isinstance(node, Boolean) else Sort.REAL


def _declared(name: str, names: Names) -> Sort:
    if name not in names.vectors:
        return Sort.REAL
    return Sort.MATRIX if name in names.matrices else Sort.VECTOR


def _of_operation(node: Basic, signature: Signature, sorts: list[Sort], names: Names) -> Sort:
    kinds = signature.arguments.replace("+", "m" * (len(sorts) - 2))
    if len(kinds) != len(sorts) or _declared(node.name, names) not in _KINDS[signature.value]:
        raise IllSorted("{} is not the operation of that name", node)
    for kind, sort, arg in zip(kinds, sorts, node.args, strict=True):
        if sort not in _KINDS[kind] and arg != 0:
            needed = _KINDS[kind][0].value
            raise IllSorted(f"{{}} is {sort.value}, but {{}} needs {needed}", arg, node)
    return _KINDS[signature.value][0]


def _of_binder(node: Basic, names: Names) -> Sort:
    body, (index, *ends) = node.args
    if index.name in unknowns(body):
        raise IllSorted("{} is both an index and a sequence or a function in {}", index, node)
    _require(Sort.REAL, node, (end for end in ends if end not in SPACES), names)
    inside = replace(names.under(node), integers=frozenset())
    if isinstance(node, sp.Sum):
        return _alike(node, [body], inside)
    sort = Sort.CONDITION if isinstance(node, ForAll) else Sort.REAL
    _require(sort, node, [body], inside)
    return sort


def _alike(node: Basic, parts: Iterable[Basic], names: Names) -> Sort:
    """All numbers, all vectors or all matrices."""
    sorts = {_sort(part, names): part for part in parts if part != 0}
    sort = next((sort for sort in _LINEAR if sort in sorts), Sort.REAL)
    for other in {Sort.VECTOR, Sort.REAL} & sorts.keys() - {sort}:
        advice = "write I for 1" if sort is Sort.MATRIX else "declare the vectors"
        words = f"in {{}}, {{}} is {sort.value} but {{}} is not; {advice}"
        raise IllSorted(words, node, sorts[sort], sorts[other])
    _require(sort, node, sorts.values(), names)
    return sort


def _require(sort: Sort, node: Basic, parts: Iterable[Basic], names: Names) -> None:
    for part in parts:
        if (found := _sort(part, names)) is not sort:
            advice = "; use norm or dot" if found is Sort.VECTOR else ""
            raise IllSorted(
                f"{{}} is {found.value}, but {{}} needs {sort.value}{advice}", part, node
            )


@lru_cache(maxsize=1 << 14)
def real_names(formula: Basic) -> frozenset[str] | None:
    """The names that must be real for a term to be so, or for a condition to compare reals.

    None if it holds a number that is not real.
    """
    if isinstance(formula, Symbol | AppliedUndef):
        return frozenset([formula.name])
    if not formula.args:
        is_real = formula.is_Rational or formula in (sp.pi, sp.E, sp.true, sp.false)
        return frozenset() if is_real else None
    if isinstance(formula, norm | dot):
        return frozenset()
    parts = formula.args[:1] if isinstance(formula, (Expect, *BINDERS)) else formula.args
    found = [real_names(part) for part in parts]
    if None in found:
        return None
    bound = bound_by(formula) if isinstance(formula, BINDERS) else frozenset()
    return frozenset().union(*filter(None, found)) - bound

"""The sort of each term, which follows from the declarations of its names.

Whether a term is random is apart from its sort: a condition about random names is an event.
"""

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

import sympy as sp
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean, BooleanFunction

from .claims import Names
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
    CONDITION = "a condition"
    SIGMA_ALGEBRA = "what is known at some time"


class IllSorted(Exception):
    """Each `{}` in the first argument stands for one of the others, which are terms."""


def sort_of(node: Basic, names: Names) -> Sort:
    """The narrowest sort that the form of a term shows. 0 serves as a vector too."""
    sort = _sort(node, names.vectors.intersection(names_in(node)))
    if both := sorted(names.vectors & names.integers & names_in(node)):
        raise IllSorted("{} is declared both a vector and an integer", Symbol(both[0]))
    return Sort.INTEGER if sort is Sort.REAL and names.is_integer(node) else sort


def is_condition(node: Basic, names: Names) -> bool:
    try:
        return sort_of(node, names) is Sort.CONDITION
    except IllSorted:
        return False


@lru_cache(maxsize=1 << 14)
def _sort(node: Basic, vectors: frozenset[str]) -> Sort:
    if is_past(node):
        _require(Sort.REAL, node, node.args, vectors)
        return Sort.SIGMA_ALGEBRA
    if isinstance(node, BINDERS):
        return _of_binder(node, vectors)
    if isinstance(node, Symbol | AppliedUndef | Expect):
        sorts = [_sort(arg, vectors) for arg in node.args]
        if isinstance(node, Expect):
            return _alike(node, node.args[:1], vectors)
        if Sort.CONDITION in sorts:
            raise IllSorted("{} takes no condition", node)
        return Sort.VECTOR if node.name in vectors else Sort.REAL
    if isinstance(node, Independent):
        if Sort.CONDITION in (_sort(arg, vectors) for arg in node.args):
            raise IllSorted("{} takes no condition", node)
        return Sort.CONDITION
    if isinstance(node, norm | dot):
        for arg in node.args:
            if arg != 0 and _sort(arg, vectors) is not Sort.VECTOR:
                raise IllSorted("{} in {} is no vector; declare the vectors", arg, node)
        return Sort.REAL
    if node.is_Mul:
        factors = [arg for arg in node.args if _sort(arg, vectors) is Sort.VECTOR]
        if len(factors) > 1:
            raise IllSorted("{} multiplies vectors; write dot(u, v)", node)
        _require(Sort.REAL, node, (arg for arg in node.args if arg not in factors), vectors)
        return Sort.VECTOR if factors else Sort.REAL
    if isinstance(node, sp.Piecewise):
        _require(Sort.CONDITION, node, (test for _, test in node.args), vectors)
        return _alike(node, [value for value, _ in node.args], vectors)
    if node.is_Add or isinstance(node, sp.Eq):
        sort = _alike(node, node.args, vectors)
        return sort if node.is_Add else Sort.CONDITION
    logical = isinstance(node, BooleanFunction | Indicator)
    _require(Sort.CONDITION if logical else Sort.REAL, node, node.args, vectors)
    return Sort.CONDITION if isinstance(node, Boolean) else Sort.REAL


def _of_binder(node: Basic, vectors: frozenset[str]) -> Sort:
    body, (index, *ends) = node.args
    if index.name in unknowns(body):
        raise IllSorted("{} is both an index and a sequence or a function in {}", index, node)
    _require(Sort.REAL, node, (end for end in ends if end not in SPACES), vectors)
    inside = Names(vectors=vectors).under(node).vectors
    if isinstance(node, sp.Sum):
        return _alike(node, [body], inside)
    sort = Sort.CONDITION if isinstance(node, ForAll) else Sort.REAL
    _require(sort, node, [body], inside)
    return sort


def _alike(node: Basic, parts: Iterable[Basic], vectors: frozenset[str]) -> Sort:
    """Numbers, or else vectors."""
    sorts = {_sort(part, vectors): part for part in parts if part != 0}
    if {Sort.VECTOR, Sort.REAL} <= sorts.keys():
        words = "in {}, {} is a vector but {} is not; declare the vectors"
        raise IllSorted(words, node, sorts[Sort.VECTOR], sorts[Sort.REAL])
    sort = Sort.VECTOR if Sort.VECTOR in sorts else Sort.REAL
    _require(sort, node, sorts.values(), vectors)
    return sort


def _require(sort: Sort, node: Basic, parts: Iterable[Basic], vectors: frozenset[str]) -> None:
    for part in parts:
        if (found := _sort(part, vectors)) is not sort:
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

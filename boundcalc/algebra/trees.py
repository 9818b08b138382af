"""Remembered properties of SymPy trees, and the shape of conditions."""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy import Basic
from sympy.logic.boolalg import Boolean

from ..kernel.polynomials import Atom, variable
from ..terms.build import relation
from ..terms.logic import operands
from ..terms.nodes import size

INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
_REMEMBERED = 16384


@lru_cache(maxsize=_REMEMBERED)
def variables_of(node: Basic) -> frozenset[Atom]:
    if node.is_Symbol:
        return frozenset([variable(node)])
    return frozenset().union(*map(variables_of, node.args))


@lru_cache(maxsize=_REMEMBERED)
def is_rational_function(node: Basic) -> bool:
    """Whether the formula or relation can be read without knowing any sign."""
    plain = node.is_Add or node.is_Mul or node.is_Atom or (node.is_Pow and node.exp.is_Integer)
    return (plain or node.is_Relational) and all(map(is_rational_function, node.args))


@lru_cache(maxsize=_REMEMBERED)
def holds_term(node: Basic, term: Basic) -> bool:
    return node == term or (size(node) > size(term) and any(holds_term(a, term) for a in node.args))


def alternatives(condition: Boolean) -> Iterator[Boolean]:
    """Conditions of which one holds exactly if this one does, with `≠` taken apart too."""
    for option in operands(sp.Or, condition):
        if isinstance(option, sp.Ne):
            yield from (relation(option.lhs, sign, option.rhs) for sign in "><")
        else:
            yield option

"""Remembered properties of SymPy trees, and the shape of conditions."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.logic.boolalg import BooleanFunction

from ..terms.build import build, relation
from ..terms.domains import negation
from ..terms.nodes import size
from .algebra import variable
from .poly import Atom, digest

INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
_REMEMBERED = 16384


@lru_cache(maxsize=_REMEMBERED)
def fingerprint(node: Any) -> int:
    """A digest of the tree that, unlike its hash, is the same in every run."""
    if node.is_Symbol:
        return variable(node)
    if node.is_Rational:
        return digest(fmpq(node.p, node.q))
    if not node.args:
        return digest(sp.srepr(node))
    return digest(node.func.__name__, *(f"{fingerprint(arg):x}" for arg in node.args))


@lru_cache(maxsize=_REMEMBERED)
def variables_of(node: Any) -> frozenset[Atom]:
    if node.is_Symbol:
        return frozenset([variable(node)])
    return frozenset().union(*map(variables_of, node.args))


@lru_cache(maxsize=_REMEMBERED)
def is_rational_function(node: Any) -> bool:
    """Whether the formula or relation can be read without knowing any sign."""
    plain = node.is_Add or node.is_Mul or node.is_Atom or (node.is_Pow and node.exp.is_Integer)
    return (plain or node.is_Relational) and all(map(is_rational_function, node.args))


@lru_cache(maxsize=_REMEMBERED)
def holds_term(node: Any, term: Any) -> bool:
    return node == term or (size(node) > size(term) and any(holds_term(a, term) for a in node.args))


def is_scalar_condition(condition: Any) -> bool:
    """Whether a condition is made of comparisons alone, with no quantifier or order symbol."""
    if isinstance(condition, BooleanFunction):
        return all(map(is_scalar_condition, condition.args))
    return bool(condition.is_Relational or condition in (sp.true, sp.false))


def plain_logic(condition: Any) -> Any:
    """The condition with only `And` and `Or` as connectives."""
    if isinstance(condition, sp.Not):
        return negation(plain_logic(condition.args[0]))
    if not isinstance(condition, sp.And | sp.Or | sp.Implies | sp.ITE):
        return condition
    first, *rest = map(plain_logic, condition.args)
    if isinstance(condition, sp.Implies):
        return build(sp.Or, negation(first), *rest)
    if isinstance(condition, sp.ITE):
        return build(sp.Or, build(sp.And, first, rest[0]), build(sp.And, negation(first), rest[1]))
    return condition if (first, *rest) == condition.args else build(condition.func, first, *rest)


def operands(connective: Any, condition: Any) -> list[Any]:
    """The parts of a nested `And` or `Or`; of any other condition, itself."""
    if isinstance(condition, connective):
        return [part for arg in condition.args for part in operands(connective, arg)]
    return [condition]


def alternatives(condition: Any) -> Iterator[Any]:
    """Conditions of which one holds exactly if this one does, with `≠` taken apart too."""
    for option in operands(sp.Or, condition):
        if isinstance(option, sp.Ne):
            yield from (relation(option.lhs, sign, option.rhs) for sign in "><")
        else:
            yield option

"""The connectives.

A relation holds where its sides are defined and compare as it says. `And` holds where all of its
parts do, and `Or` where one does, whether or not the others are defined there.
"""

from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean, BooleanAtom, BooleanFunction

from .build import build
from .nodes import is_order_claim


@lru_cache(maxsize=1 << 13)
def negation(condition: Boolean) -> Boolean:
    """The opposite of a condition without quantifiers, with no `Not` in it."""
    if isinstance(condition, sp.And | sp.Or):
        dual = sp.Or if isinstance(condition, sp.And) else sp.And
        return build(dual, *map(negation, condition.args))
    if isinstance(condition, sp.Implies):
        return build(sp.And, condition.args[0], negation(condition.args[1]))
    return condition.args[0] if isinstance(condition, sp.Not) else condition.negated


def is_scalar_condition(condition: Boolean) -> bool:
    """Whether a condition is made of comparisons alone, with no quantifier or order symbol."""
    if isinstance(condition, BooleanFunction):
        return all(map(is_scalar_condition, condition.args))
    if condition.is_Relational:
        return not is_order_claim(condition)
    return isinstance(condition, BooleanAtom)


@lru_cache(maxsize=1 << 13)
def plain_logic(condition: Boolean) -> Boolean:
    """With `And` and `Or` for the other connectives, where no quantifier is denied."""
    if not isinstance(condition, BooleanFunction):
        return condition
    first, *rest = map(plain_logic, condition.args)
    if isinstance(condition, sp.And | sp.Or):
        same = (first, *rest) == condition.args
        return condition if same else build(condition.func, first, *rest)
    if isinstance(condition, sp.Not | sp.Implies) and is_scalar_condition(first):
        return build(sp.Or, negation(first), *rest) if rest else negation(first)
    if isinstance(condition, sp.ITE) and is_scalar_condition(first):
        return build(sp.Or, build(sp.And, first, rest[0]), build(sp.And, negation(first), rest[1]))
    return condition


def operands(connective: type[BooleanFunction], condition: Boolean) -> list[Boolean]:
    """The parts of a nested `And` or `Or`; of any other condition, itself."""
    if isinstance(condition, connective):
        return [part for arg in condition.args for part in operands(connective, arg)]
    return [condition]

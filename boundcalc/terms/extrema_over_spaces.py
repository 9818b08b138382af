"""The node for a supremum or an infimum over reals or vectors. No prover sees one."""

from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from .nodes import Indicator, MaxOver, MinOver, function, has_head, subterms

# Pairs the body with its guard. No formula can spell a name with a space.
_WHERE = function("supremum where")


class Supremum(NamedTuple):
    body: Expr
    variable: Symbol
    space: Basic
    guard: Boolean
    side: int  # −1 for an infimum

    @property
    def node(self) -> Expr:
        held = _WHERE(self.body, *[Indicator(self.guard)] * (self.guard != sp.true))
        return (MaxOver if self.side > 0 else MinOver)(held, (self.variable, self.space))


def as_supremum(node: Basic) -> Supremum | None:
    if not (isinstance(node, MaxOver | MinOver) and node.args[0].func == _WHERE):
        return None
    body, *guard = node.args[0].args
    side = 1 if isinstance(node, MaxOver) else -1
    variable, space = node.args[1]
    return Supremum(body, variable, space, guard[0].args[0] if guard else sp.true, side)


def has_suprema(node: Basic) -> bool:
    return has_head(node, _WHERE)


def suprema_in(node: Basic) -> list[Expr]:
    return list(filter(as_supremum, subterms(node))) if has_suprema(node) else []

"""Ranges of an index, such as `t in 1..T`."""

import sympy as sp
from lark import Token

from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from .state import ReadingState

_EXPECTED = "expected an index and its range, such as t in 1..T"


def index_range(context: ReadingState, clause: Node, top: Node = None) -> sp.Tuple:
    """`Tuple(index, lo, hi)`. `top` is the upper limit that stands on a summation sign."""
    clause = unwrapped(clause)
    if bracket_of(clause) == "paren" and len(items := items_of(clause)) == 3:
        return _limit(context, *items)
    if kind_of(clause) != "chain":
        raise context.error(_EXPECTED, clause)
    parts = clause.children
    signs = [sign.value for sign in parts[1::2]]
    if top is not None:
        if signs not in (["="], [">="]):
            raise context.error("expected a lower limit, such as t=1", clause)
        return _limit(context, parts[0], parts[2], top)
    if signs in (["in"], ["="]):
        members = unwrapped(parts[2], ("brace", "set", "square"))
        if kind_of(members) == "span":
            return _limit(context, parts[0], *members.children[::2])
        if bracket_of(parts[2]) == "square" and len(items_of(parts[2])) == 1:
            return _limit(context, parts[0], None, members)
    elif signs in ([">="], [">"]):
        return _limit(context, parts[0], parts[2], None, above=signs == [">"])
    elif len(signs) == 2 and set(signs) <= {"<", "<="}:
        above, below = (sign == "<" for sign in signs)
        return _limit(context, parts[2], parts[0], parts[4], above=above, below=below)
    raise context.error(_EXPECTED, clause)


def _limit(
    context: ReadingState,
    index: Node,
    lo: Node,
    hi: Node,
    *,
    above: bool = False,
    below: bool = False,
) -> sp.Tuple:
    if kind_of(index) != "NAME" or index in ("e", "pi", "oo"):
        raise context.error("an index is a single name, and not e or pi", index)
    if lo is not None and list(leaves(lo)) == ["-", "oo"]:
        first = -sp.oo
    else:
        first = sp.S.One if lo is None else context.expression(lo) + int(above)
    endless = hi is None or unwrapped(hi) in ("oo", "inf", "infinity")
    last = sp.oo if endless else context.expression(hi) - int(below)
    symbol = sp.Symbol(index.value)
    if symbol in first.free_symbols | last.free_symbols and index not in context.indices:
        raise context.error(f"the index {index} stands in its own limits", index)
    return sp.Tuple(symbol, first, last)


def index_of(clause: Node) -> Node:
    """The name that a range is about, if it has the form of one."""
    if kind_of(clause) != "chain" or len(clause.children) not in (3, 5):
        return None
    index = clause.children[len(clause.children) - 3]
    return index if kind_of(index) == "NAME" else None


def counts_integers(context: ReadingState, clause: Node, *body: Node) -> bool:
    """Whether `1 <= t <= T` means integers: by its form, a declaration, or a subscript `t`."""
    if (index := index_of(clause)) is None:
        return False
    sign, members = clause.children[1:3]
    if sign in ("in", "="):
        listed = kind_of(unwrapped(members, ("brace", "set", "square"))) == "span"
        return listed or (
            sign == "in" and bracket_of(members) == "square" and len(members.children) == 3
        )
    if sign in ("<", "<=") and len(clause.children) == 3:
        return False
    return index in context.names.integers or any(is_subscript(index, node) for node in body)


def is_subscript(index: Node, node: Node) -> bool:
    if isinstance(node, Token):
        return node.type == "NAME" and index in node.split("_")[1:]
    below = (script for sign, script in split_scripts(node)[1] if sign.type == "SUB")
    return any(index in leaves(script) for script in below) or any(
        is_subscript(index, child) for child in node.children
    )

"""Ranges of an index, such as `t in 1..T`, and the clauses that put a relation under one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sympy as sp
from lark import Token, Tree

from ...terms.build import build
from ...terms.domains import for_each_index, own_conditions
from ...terms.logic import negation
from ...terms.nodes import ForAll, is_order_claim
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from .names import named
from .state import ReadingState, WrittenLink

_EXPECTED = "expected an index and its range, such as t in 1..T"
ReadLinks = Callable[[], list[WrittenLink]]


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


def counts_integers(context: ReadingState, clause: Node, body: list[Node]) -> bool:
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
    return index in context.names.integers or any(_is_subscript(index, node) for node in body)


def _is_subscript(index: Node, node: Node) -> bool:
    if isinstance(node, Token):
        return node.type == "NAME" and index in node.split("_")[1:]
    below = (script for sign, script in split_scripts(node)[1] if sign.type == "SUB")
    return any(index in leaves(script) for script in below) or any(
        _is_subscript(index, child) for child in node.children
    )


def quantified(
    context: ReadingState, node: Node, links_of: Callable[[Node], list[WrittenLink]]
) -> list[WrittenLink]:
    """The links of a relation under its clauses. The last clause is outermost, if it can be."""
    clauses: list[tuple[Node, Node]] = []
    while kind_of(node) == "forall":
        node, word, clause = node.children
        shares = clauses and clauses[0][0] == "," and kind_of(clauses[0][1]) == "chain"
        if shares and kind_of(split_scripts(clause)[0]) == "NAME":
            clause = Tree("chain", [clause, *clauses[0][1].children[1:]])
        clauses.insert(0, (word, clause))
    first_index = index_of(clauses[0][1])
    if any(first_index in leaves(clause) for _, clause in clauses[1:]):
        clauses.reverse()
    read: ReadLinks = partial(links_of, node)
    for word, clause in clauses:
        if word != "if" and counts_integers(context, clause, [node]):
            read = partial(_over_integers, context, clause, read)
        else:
            read = partial(_over_reals, context, word, clause, read)
    return read()


def _over_integers(context: ReadingState, clause: Node, read: ReadLinks) -> list[WrittenLink]:
    limit, needs = context.recording(partial(index_range, context, clause))
    needs += own_conditions(ForAll, (sp.true, limit), context.inner_names)
    with context.nested():
        links = context.under(limit, read)
    return [
        replace(
            link,
            relation=ForAll(link.relation, limit),
            defined=(*needs, *(for_each_index(condition, limit) for condition in link.defined)),
        )
        for link in links
    ]


def _over_reals(
    context: ReadingState, word: Node, clause: Node, read: ReadLinks
) -> list[WrittenLink]:
    """A variable is free anyway, so the clause is at most a premise."""
    subject, space = clause, None
    if kind_of(clause) == "chain" and clause.children[1] == "in":
        subject, _, space = clause.children[:3]
    atom, scripts = split_scripts(subject)
    if word != "if":
        context.quantifies_reals = True
    if space is None and kind_of(atom) == "NAME":
        return read()
    if space is not None and kind_of(atom) == "NAME" and split_scripts(space)[0] == "R_bb":
        signs = [sign.type for sign, _ in split_scripts(space)[1]]
        if signs == ["SUP"]:
            context.declare(vectors=[named(context, atom, scripts).name])
        if signs in ([], ["SUP"]):
            return read()
    return implied(context, clause, read)


def implied(context: ReadingState, premise: Node, read: ReadLinks) -> list[WrittenLink]:
    """Each link, claimed only where the premise holds."""
    condition, needs = context.recording(partial(context.condition, premise))
    if condition.has(ForAll, sp.Implies) or is_order_claim(condition) or not condition.has(sp.Rel):
        raise context.error("a premise holds only ordinary relations", premise)
    with context.nested():
        links = read()
    return [
        replace(
            link,
            relation=build(sp.Implies, condition, link.relation),
            defined=(*needs, *(build(sp.Or, negation(condition), c) for c in link.defined)),
        )
        for link in links
    ]

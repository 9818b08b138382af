"""Clauses such as `for t in 1..T`, `\\forall x > 0` and `\\text{if } x > 0` after a relation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sympy as sp
from lark import Tree

from ...terms.build import build
from ...terms.domains import for_each_index, negation, own_conditions
from ...terms.nodes import ForAll, is_order_claim
from ..grammar import Node, kind_of, leaves, split_scripts
from .context import Context, Link
from .naming import named
from .ranges import counts_integers, index_of, index_range

ReadLinks = Callable[[], list[Link]]


def quantified(context: Context, node: Node, links_of: Callable[[Node], list[Link]]) -> list[Link]:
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


def _over_integers(context: Context, clause: Node, read: ReadLinks) -> list[Link]:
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


def _over_reals(context: Context, word: Node, clause: Node, read: ReadLinks) -> list[Link]:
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


def implied(context: Context, premise: Node, read: ReadLinks) -> list[Link]:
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

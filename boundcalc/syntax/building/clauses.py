"""The clauses after a relation: `for t in 1..T`, `for all u, v`, `for all s > 0` and `if x > 0`.

A range of integers always binds its index. Any other variable is bound only by `for all`, and only
if it is plainly one number or vector. Otherwise it stays free, and the clause is at most a premise.
A claim means the same either way, but a hypothesis would say too little, so the reason is noted.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import sympy as sp
from lark import Tree
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from ...terms.build import build, substitute
from ...terms.domains import own_conditions
from ...terms.function_classes import OUTSIDE
from ...terms.logic import negation
from ...terms.nodes import (
    REALS,
    VECTORS,
    ForAll,
    has_space,
    is_entry,
    is_order_claim,
    names_in,
    unknowns,
)
from ...terms.randomness import expectations
from ..grammar import Node, kind_of, leaves, split_scripts
from ..sorts.token_pieces import key_of
from ..sorts.vector_types import infer_vectors
from .index_ranges import counts_integers, is_subscript
from .names import named
from .sets import is_over_finite_set, placing, read_under, set_name_in, span_of
from .state import ReadingState, WrittenLink

ReadLinks = Callable[[], list[WrittenLink]]
_COORDINATES = ("i", "j")
# The tokens after R in R^d, R^{2n} and R^{d_1 + 1}, and not in R^{m × n} or R^d_+.
_DIMENSION = re.compile(r"(SUP|POWER) (NAME|NUMBER)(( SIGN| SUB)? (NAME|NUMBER))*")


class _Qualification(NamedTuple):
    word: str  # "all", "for" or "if"
    node: Node
    # Whether it only follows a comma, and so may be a statement of its own.
    listed: bool = False

    @property
    def subject(self) -> Node | None:
        """The name that it is about, as `s` in `0 < s <= 1` and `u` in `norm(u) <= 1`."""
        sides = self.node.children[::2] if kind_of(self.node) == "chain" else [self.node]
        if self.word == "if" or len(sides) > 3:
            return None
        side = sides[len(sides) == 3 or (len(sides) == 2 and kind_of(sides[0]) == "NUMBER")]
        if is_name(side):
            return side
        names = [leaf for leaf in leaves(side) if leaf.type == "NAME"]
        return names[0] if len(names) == 1 else None

    @property
    def space(self) -> Basic | None:
        return space_of(self.node)


def space_of(node: Node) -> Basic | None:
    """What `in R` or `in R^d` says."""
    if kind_of(node) != "chain" or node.children[1] != "in":
        return None
    member, _, space, *more = node.children
    letter, *above = (leaf for leaf in leaves(space) if leaf.value != "brace")
    if letter not in ("R_bb", "R") or not is_name(member) or more:
        return None
    kinds = " ".join(leaf.type for leaf in above)
    return VECTORS if _DIMENSION.fullmatch(kinds) else None if kinds else REALS


def is_name(node: Node) -> bool:
    atom, scripts = split_scripts(node)
    return kind_of(atom) == "NAME" and all(sign.type != "SUP" for sign, _ in scripts)


def quantified(
    context: ReadingState, node: Node, links_of: Callable[[Node], list[WrittenLink]]
) -> list[WrittenLink]:
    """The links of a relation under its clauses. The last clause is outermost, if it can be."""
    body, clauses = _clauses(context, node)
    read: ReadLinks = partial(links_of, body)
    while clauses:
        inner = next((c for c in clauses if not _is_needed_by(c, clauses)), clauses[-1])
        clauses = [clause for clause in clauses if clause is not inner]
        ways = (counts_integers, is_over_finite_set) if inner.word != "if" else ()
        if any(is_discrete(context, inner.node, body) for is_discrete in ways):
            read = partial(_over_integers, context, inner.node, body, read)
        else:
            read = partial(_over_values, context, inner, body, read)
    return read()


def _clauses(context: ReadingState, node: Node) -> tuple[Node, list[_Qualification]]:
    """The body and its clauses. In `x, y > 0` the bound is for both names."""
    written: list[tuple[Node, Node]] = []
    while kind_of(node) == "forall":
        node, word, clause = node.children
        if written and written[0][0] == "," and is_name(clause):
            later = _Qualification("for", written[0][1])
            fits = later.space or not is_vector(context, str(split_scripts(clause)[0]))
            if kind_of(later.node) == "chain" and is_name(later.node.children[0]) and fits:
                clause = Tree("chain", [clause, *later.node.children[1:]])
        written.insert(0, (word, clause))
    clauses: list[_Qualification] = []
    for word, clause in written:
        goes_on = word == "," and bool(clauses) and clauses[-1].word == "all"
        clauses.append(_Qualification("all" if goes_on else str(word), clause, goes_on))
    return node, clauses


def _is_needed_by(clause: _Qualification, others: list[_Qualification]) -> bool:
    if (subject := clause.subject) is None:
        return False
    letter = split_scripts(subject)[0]
    return any(letter in leaves(other.node) for other in others if other is not clause)


def is_vector(context: ReadingState, name: str) -> bool:
    """By a declaration, or by how the text uses the name or its sequence."""
    names = context.names
    used = (context.usage.is_vector(key_of(each), names) for each in (name, f"{name}_t"))
    return name in names.vectors or any(used)


def _over_integers(
    context: ReadingState, clause: Node, body: Node, read: ReadLinks
) -> list[WrittenLink]:
    span, needs = context.recording(partial(span_of, context, clause, None, body))
    needs += own_conditions(ForAll, (sp.true, span.limit), context.inner_names)
    with context.nested():
        links = read_under(context, span, read)
    return [_changed(link, lambda f: ForAll(placing(span)(f), span.limit), needs) for link in links]


def _changed(
    link: WrittenLink, change: Callable[[Basic], Basic], needs: Iterable[Basic] = ()
) -> WrittenLink:
    defined = (*needs, *map(change, link.defined))
    return replace(link, relation=change(link.relation), defined=defined)


def _over_values(
    context: ReadingState, clause: _Qualification, body: Node, read: ReadLinks
) -> list[WrittenLink]:
    subject, space = clause.subject, clause.space
    if space == VECTORS:
        context.declare(vectors=[named(context, *split_scripts(clause.node.children[0])).name])
    guarded = not (space or is_name(clause.node))
    if clause.word == "all" and not space and (region := set_name_in(context, clause.node)):
        context.declare(functions=[OUTSIDE + region])
    links = implied(context, clause.node, read) if guarded else read()
    if clause.word == "if":
        return links
    whole = sp.Tuple(*(part for link in links for part in (link.relation, *link.defined)))
    if clause.word != "all" or subject is None:
        advice = "as in `for all s > 0` or `for t in 1..T`"
        context.left_free = f"say for which values of which names it holds, {advice}"
    elif reason := _why_free(context, clause, body, whole):
        context.left_free = reason
    else:
        bind = binding(context, named(context, *split_scripts(subject)).name, space, whole)
        return [_changed(link, bind) for link in links]
    return links


def binding(
    context: ReadingState, name: str, space: Basic | None, whole: Basic
) -> Callable[[Basic], Basic]:
    """What puts a part of the `whole` under the quantifier, with the variable's sort."""
    over = [space or REALS]
    if not space and name in context.names.integers:
        over = [-sp.oo, sp.oo]
    elif not space and (
        is_vector(context, name) or name in infer_vectors([whole], context.names).vectors
    ):
        over = [VECTORS]
    # Papers write f(x_t) ≤ f(x) for all x, where the sequence is another thing than the variable.
    own = name
    while own in unknowns(whole) or (own != name and whole.has(Symbol(own))):
        own += "_prime"

    def bind(part: Basic) -> Basic:
        if Symbol(name) not in part.free_symbols:
            return part
        return ForAll(substitute(part, {Symbol(name): Symbol(own)}), (Symbol(own), *over))

    return bind


def _why_free(context: ReadingState, clause: _Qualification, body: Node, whole: Basic) -> str:
    """Why `for all` cannot be taken to bind its subject, or ""."""
    atom, scripts = split_scripts(clause.subject)
    found, names, written = named(context, atom, scripts), context.names, clause.node
    name, counts = found.name, found.name in names.integers or is_subscript(atom, body)
    # An index starts somewhere, so only one that was declared an integer runs over them all.
    declared = name in names.integers and (name, "counter") not in context.forms
    if counts and (context.scope.latex or not declared):
        return f"give {name} a range of integers, as in `for {name} in 1..T`"
    taken = {"e", "pi", *context.scope.abbreviations, *names.matrices, *names.functions}
    entries = [entry for entry in whole.atoms(AppliedUndef) if entry.name == name]
    if Symbol(name) not in whole.free_symbols:
        taken.update(other.partition("_")[0] for other in names_in(whole))
    if found.indices or found.rest or name in taken or not all(map(is_entry, entries)):
        return f"{context.source(clause.subject)} is not a variable here; use a new letter"
    picks = {str(index) for entry in entries for index in entry.args}
    if any(i in picks or f"{name}_{i}" in names_in(whole) for i in _COORDINATES):
        return f"the entries of {name} may be its coordinates, which are not read"
    means = [mean.names() for mean in expectations(whole) if name in mean.names()]
    if name in names.random or not all(held & names.random for held in means):
        return f"{name} may stand for any random quantity; declare the random names without it"
    if name in names.constants and is_order_claim(whole):
        return f"the hidden constant may depend on {name}"
    if kind_of(written) == "chain":
        _, sign, other, *_ = written.children
        if sign == "!=" and is_name(other):
            return f"{context.source(written)} may be about both names; put `implies` after it"
        if clause.listed and not clause.space and not may_be_bound(name, whole):
            return f"{context.source(written)} may be a statement of its own; repeat `for all`"
    return ""


def may_be_bound(name: str, formula: Basic) -> bool:
    """Whether a name looks like the formula's variable, and not like one of its parameters."""
    values = [value for value in formula.atoms(AppliedUndef) if not is_entry(value)]
    return name in names_in(formula) and (not values or name in names_in(sp.Tuple(*values)))


def _only_where(premise: Basic, need: Basic) -> Basic:
    if has_space(need) or has_space(premise):
        return build(sp.Implies, premise, need)
    return build(sp.Or, negation(premise), need)


def implied(context: ReadingState, premise: Node, read: ReadLinks) -> list[WrittenLink]:
    """Each link, claimed only where the premise holds."""
    condition, needs = context.recording(partial(context.condition, premise))
    nested = condition.has(ForAll, sp.Implies) and not has_space(condition)
    if nested or is_order_claim(condition) or not condition.has(sp.Rel):
        raise context.error("a premise holds only ordinary relations", premise)
    with context.nested():
        links = read()
    return [
        replace(
            link,
            relation=build(sp.Implies, condition, link.relation),
            defined=(*needs, *(_only_where(condition, c) for c in link.defined)),
        )
        for link in links
    ]

"""Indices that run over a finite set, over all but one value, or over a range left unsaid."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...terms import finite_sets as sets
from ...terms.build import fresh_symbol, relation, substitute
from ...terms.nodes import ForAll, sequence
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from ..spelling import COUNTING
from .index_ranges import index_range, is_subscript
from .names import Named, named
from .state import FactorRun, ReadingState, Value

_NUMBER_SETS = ("R", "N", "Z")


class IndexValues(NamedTuple):
    """The values of an index: those of the limit, or the elements of a set at these places."""

    limit: sp.Tuple
    members: Named | None = None
    left_out: Expr | None = None


def _set_name(context: ReadingState, node: Node) -> Named | None:
    atom, scripts = split_scripts(unwrapped(node))
    if kind_of(atom) != "NAME" or atom in _NUMBER_SETS or "bb" in atom.split("_"):
        return None
    if any(sign.type == "SUP" for sign, _ in scripts):
        return None
    found = named(context, atom, scripts)
    return None if found.rest or found.name in context.scope.abbreviations else found


def finite_set(context: ReadingState, node: Node) -> Named | None:
    """The set that a node names, if it is known to be a finite one."""
    known = any(name.startswith(sets.SIZE) for name in context.names.integers)
    found = _set_name(context, node) if known else None
    return found if found and sets.SIZE + found.name in context.names.integers else None


def set_name_in(context: ReadingState, clause: Node) -> str:
    """The C of `x in C`, or ""."""
    is_in = kind_of(clause) == "chain" and clause.children[1:-1] == ["in"]
    found = _set_name(context, clause.children[2]) if is_in else None
    return found.name if found and not found.indices else ""


def is_over_finite_set(context: ReadingState, clause: Node, *body: Node) -> bool:
    """Whether it is `i in S`, where S is known to be finite or i counts."""
    if kind_of(clause) != "chain" or clause.children[1:-1] != ["in"]:
        return False
    index, _, members = clause.children
    if kind_of(index) != "NAME" or not _set_name(context, members):
        return False
    return bool(finite_set(context, members)) or any(is_subscript(index, part) for part in body)


def span_of(context: ReadingState, below: Node, top: Node, *body: Node) -> IndexValues:
    """Of what stands under a summation sign or after `for`, and of what stands on the sign."""
    items = items_of(below) if bracket_of(below) == "brace" else [below]
    last, left_out = items[-1] if items else below, None
    if kind_of(last) == "chain" and last.children[1:-1] == ["!="] and len(items) <= 2:
        left_out, items = last.children[2], items[:-1] or [last.children[0]]
    clause = unwrapped(items[0]) if len(items) == 1 else below
    span = _whole_span(context, clause, top, body)
    if left_out is None:
        return span
    if span.members or last.children[0] != span.limit[0].name:
        raise context.error("only a range can leave a value out, as in j=1, j \\ne i", last)
    return span._replace(left_out=context.expression(left_out))


def _whole_span(
    context: ReadingState, clause: Node, top: Node, body: tuple[Node, ...]
) -> IndexValues:
    if kind_of(clause) == "NAME" and clause not in ("e", "pi", "oo"):
        if top is not None:
            raise context.error("this needs its lower limit, as in \\sum_{t=1}^T", clause)
        counts = clause in (*COUNTING, *context.names.integers)
        if not (counts or any(is_subscript(clause, part) for part in body)):
            raise context.error(f"say over which values {clause} runs, as in {clause} in S", clause)
        limit = sets.bare_range(Symbol(clause.value))
        context.declare(integers=[end.name for end in limit[1:]])
        return IndexValues(limit)
    is_set = kind_of(clause) == "chain" and clause.children[1:-1] == ["in"] and top is None
    if not (is_set and (members := _set_name(context, clause.children[2]))):
        return IndexValues(index_range(context, clause, top))
    if kind_of(index := clause.children[0]) != "NAME" or index in ("e", "pi", "oo"):
        raise context.error("an index is a single name, and not e or pi", index)
    counts = index in context.names.integers or any(is_subscript(index, part) for part in body)
    _declare(context, members, counts)
    if index in context.names.vectors:
        context.declare(vectors=[members.name])
    size = sets.size_of(members.name, members.indices)
    return IndexValues(sp.Tuple(Symbol(index.value), 1, size), members)


def _declare(context: ReadingState, members: Named, of_integers: bool) -> None:
    name, size = members.name, sets.SIZE + members.name
    context.declare(integers=[size, *[name] * of_integers])
    context.declare(sequences=[name, *[size] * bool(members.indices)])
    context.declare(random=[size] * (name in context.names.random))


def placing(span: IndexValues) -> Callable[[Basic], Basic]:
    """What turns a formula in the variable into one in its place."""
    index, members = span.limit[0], span.members
    values = {index: sequence(members.name)(*members.indices, index)} if members else {}
    return lambda formula: substitute(formula, values)


def read_under(context: ReadingState, span: IndexValues, read: Callable[[], Value]) -> Value:
    """What `read` returns with the index bound, and its needs at each value of that."""
    index, outer = span.limit[0], context.indices
    if span.members and span.members.name not in context.names.integers:
        value, needs = context.recording(read)
    else:
        context.indices = outer | {index.name}
        value, needs = context.recording(read)
        context.indices = outer
    context.needs += [ForAll(placing(span)(need), part) for part in parts(span) for need in needs]
    if span.left_out is not None:
        _, lo, hi = span.limit
        context.needs += [relation(lo, "<=", span.left_out), relation(span.left_out, "<=", hi)]
    return value


def parts(span: IndexValues) -> list[sp.Tuple]:
    """The ranges on either side of a value that is left out."""
    (index, lo, hi), gap = span.limit, span.left_out
    return (
        [span.limit]
        if gap is None
        else [sp.Tuple(index, lo, gap - 1), sp.Tuple(index, gap + 1, hi)]
    )


def over_span(
    context: ReadingState, at: Node, head: type[Basic], body: Expr, span: IndexValues
) -> Expr:
    join = {sp.Sum: sp.Add, sp.Product: sp.Mul}.get(head)
    if span.left_out is not None and (join is None or span.limit[0] in span.left_out.free_symbols):
        raise context.error("only a sum or a product can leave out the value of another index", at)
    pieces = [context.make(at, head, placing(span)(body), limit) for limit in parts(span)]
    return join(*pieces) if join and pieces[1:] else pieces[0]


def size_value(context: ReadingState, group: Node) -> Expr | None:
    """|S|, if the brackets hold a finite set."""
    found = finite_set(context, items[0]) if len(items := items_of(group)) == 1 else None
    return found and sets.size_of(found.name, found.indices)


def card_value(run: FactorRun, node: Node) -> Expr | None:
    """`card(S)`, which also says that S is a finite set."""
    context = run.context
    if node != "card" or "card" in context.names.functions or run.adjacent_bracket() != "paren":
        return None
    group, scripts = split_scripts(run.take())
    if len(items := items_of(group)) != 1 or not (found := _set_name(context, items[0])):
        raise context.error("write card(S)", node)
    _declare(context, found, False)
    return run.scripted(sets.size_of(found.name, found.indices), scripts)


def contained(context: ReadingState, member: Node, members: Node) -> list[Boolean] | None:
    found = finite_set(context, members)
    return [sets.contains(found.name, found.indices, context.expression(member))] if found else None


def subset(context: ReadingState, members: Node, sign: Node, whole: Node) -> list[Boolean]:
    """`S ⊆ [n]`, or `S ⊆ {1, ..., n}`."""
    if not (found := _set_name(context, members)) or kind_of(whole) != "group":
        raise context.error("write S \\subseteq [n], or S \\subseteq \\{1, \\dots, n\\}", sign)
    clause = type(whole)("chain", [sign.update("NAME", "#k"), sign.update(value="in"), whole])
    _, lo, hi = index_range(context, clause)
    _declare(context, found, True)
    size = sets.size_of(found.name, found.indices)
    k = fresh_symbol("k", size)
    each = sequence(found.name)(*found.indices, k)
    return [ForAll(relation(a, "<=", b), (k, 1, size)) for a, b in ((lo, each), (each, hi))]


def declare_sets(context: ReadingState, tree: Node) -> None:
    """Those under a summation sign or inside a range, before `|S|` is read as an absolute value."""
    for chain in tree.find_data("chain") if "subset" in leaves(tree) else ():
        is_counted = chain.children[1] == "subset" and kind_of(chain.children[2]) == "group"
        if is_counted and (found := _set_name(context, chain.children[0])):
            _declare(context, found, True)
    for scripted in tree.find_data("scripted") if "in" in leaves(tree) else ():
        atom, scripts = split_scripts(scripted)
        clauses = (unwrapped(script) for sign, script in scripts if sign.type == "SUB")
        for clause in clauses if atom in ("∑", "∏") else ():
            is_in = kind_of(clause) == "chain" and clause.children[1:-1] == ["in"]
            if is_in and (found := _set_name(context, clause.children[2])):
                _declare(context, found, False)

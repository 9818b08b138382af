"""Integrals, limits and derivatives of explicit formulas."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import sympy as sp
from lark import Tree
from sympy import Expr, Symbol

from ...terms.build import relation
from ...terms.cited.integration import smoothness
from ...terms.cited.law_table import DoesNotApply
from ...terms.domains import under_limit
from ...terms.nodes import Expect, LimitOf, unknowns
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from ..sorts.token_pieces import key_of, letter_of
from ..sorts.usage import Use, is_declared_number
from ..spelling import USUAL_FUNCTIONS
from .clauses import is_name
from .convex_analysis import is_free
from .names import named
from .state import INFIX, FactorRun, ReadingState

_SIDES = {"Limit": 0, "limit": 0, "right_limit": 1, "left_limit": -1}
_HIGHEST_ORDER = 8
_DIFFERENTIALS = ("d", "partial")


def calculus_value(run: FactorRun, node: Node) -> Expr | None:
    """The value of an integral, a limit or a derivative, if the name starts one."""
    context, (atom, scripts) = run.context, split_scripts(node)
    if atom in ("∫", "\\lim"):
        return (_typeset_integral if atom == "∫" else _typeset_limit)(run, node, scripts)
    known = atom in (*_SIDES, "Integral", "diff", "Derivative") and is_free(atom, context)
    if not known or scripts or run.adjacent_bracket() != "paren":
        return None
    group, outer = split_scripts(run.take())
    body, *rest = items_of(group) or [group]
    if atom == "Integral" and len(rest) == 1 and len(limit := _items(rest[0])) == 3:
        value = _integral(context, body, *limit)
    elif atom in _SIDES and len(rest) == 2:
        value = _limit(context, body, rest[0], rest[1], _SIDES[atom])
    elif atom in ("diff", "Derivative") and len(rest) in (1, 2):
        order = context.expression(rest[1]) if rest[1:] else sp.S.One
        value = _derivative(context, body, rest[0], order)
    else:
        forms = (
            "(f, (x, a, b))" if atom == "Integral" else "(f, x, a)" if atom in _SIDES else "(f, x)"
        )
        raise context.error(f"write {atom}{forms}", node)
    return run.scripted(value, outer)


def _items(node: Node) -> list[Node]:
    return items_of(node) if bracket_of(node) == "paren" else []


def _term(nodes: Sequence[Node]) -> Node:
    return Tree("term", list(nodes)) if nodes[1:] else nodes[0]


def _variable(context: ReadingState, node: Node) -> Symbol:
    found = named(context, *split_scripts(node)) if is_name(node) else None
    names = context.names
    taken = ("e", "pi", "oo", *context.scope.abbreviations, *names.vectors, *names.random)
    if not found or found.indices or found.rest or found.name in (*taken, *context.indices):
        raise context.error("expected a real variable here; use a new letter", node)
    return Symbol(found.name)


def _end(context: ReadingState, node: Node) -> Expr:
    words = [str(leaf) for leaf in leaves(node) if leaf.value not in ("brace", "+")]
    return {"oo": sp.oo, "-oo": -sp.oo}.get("".join(words)) or context.expression(node)


def _explicit(context: ReadingState, body: Node, x: Symbol) -> Expr:
    """A formula whose every dependence on x can be seen."""
    if unknowns(value := context.expression(body)) or value.has(Expect):
        raise context.error("calculus is read only of a formula that is written out", body)
    for name in sorted(symbol.name for symbol in value.free_symbols - {x}):
        key = key_of(name)
        is_fixed = context.usage.shows(key, Use.BOUNDED) or is_declared_number(key, context.names)
        # A paper often leaves the argument out, as in dE/dt.
        is_doubtful = context.scope.latex or letter_of(key) in USUAL_FUNCTIONS
        if x.name in name.split("_")[1:] or (is_doubtful and not is_fixed):
            raise context.error(f"{name} may depend on {x}; write it out, or state a bound", body)
    return value


def _integral(context: ReadingState, body: Node, variable: Node, *ends: Node) -> Expr:
    limit = sp.Tuple(x := _variable(context, variable), *(_end(context, end) for end in ends))
    if sp.Tuple(*limit[1:]).has(x) or x.name in context.names.integers:
        raise context.error(f"{x} has another use here; integrate over a new letter", variable)
    value, needs = context.recording(partial(_explicit, context, body, x))
    context.needs += [under_limit(sp.Integral, need, limit) for need in needs]
    return context.make(variable, sp.Integral, value, limit)


def _typeset_integral(run: FactorRun, node: Node, scripts: list[tuple[Node, Node]]) -> Expr:
    context, ends = run.context, {sign.type: script for sign, script in scripts}
    if len(scripts) != 2 or ends.keys() != {"SUB", "SUP"}:
        raise context.error("an integral needs its two ends, as in \\int_0^1", node)
    rest = run.nodes[run.position :]
    for n, (first, second) in enumerate(pairwise(rest)):
        after = rest[n + 2] if rest[n + 2 :] else None
        closes = after is None or kind_of(after) in INFIX or split_scripts(after)[0] == "∫"
        if first == "d" and is_name(second) and closes:
            run.position += n + 2
            body = _term(rest[:n] or [first.update("NUMBER", "1")])
            return _integral(context, body, second, ends["SUB"], ends["SUP"])
    if rest and bracket_of(rest[-1]) == "frac":
        top = unwrapped(items_of(rest[-1])[0])
        *factors, first, second = top.children if kind_of(top) == "term" else (top, top)
        if first == "d" and is_name(second):
            above = _term(factors or [first.update("NUMBER", "1")])
            opening, _, *others = rest[-1].children
            run.position = len(run.nodes)
            body = _term([*rest[:-1], Tree("group", [opening, above, *others])])
            return _integral(context, body, second, ends["SUB"], ends["SUP"])
    raise context.error("expected one term and then dx; put a sum in brackets", node)


def _limit(context: ReadingState, body: Node, variable: Node, place: Node, side: int) -> Expr:
    x, end = _variable(context, variable), _end(context, place)
    value, needs = context.recording(partial(_explicit, context, body, x))
    if end.has(x):
        raise context.error(f"{x} tends to a place that holds it", place)
    context.needs += [need for need in needs if not need.has(x)]
    return context.make(variable, LimitOf, value, sp.Tuple(x, end, side * (not end.is_infinite)))


def _typeset_limit(run: FactorRun, node: Node, scripts: list[tuple[Node, Node]]) -> Expr:
    below = unwrapped(scripts[0][1]) if [sign.type for sign, _ in scripts] == ["SUB"] else node
    if kind_of(below) != "chain" or below.children[1:-1] != ["to"] or run.adjacent() is None:
        raise run.context.error("write \\lim_{x \\to a}, and then a term", node)
    variable, _, place = below.children
    atom, marks = split_scripts(place)
    side = {"plus": 1, "minus": -1}.get(str(marks[0][0]), 0) if len(marks) == 1 else 0
    body, run.position = _term(run.nodes[run.position :]), len(run.nodes)
    run.open_indices[str(variable)] = node
    return _limit(run.context, body, variable, atom if side else place, side)


def _derivative(context: ReadingState, body: Node, variable: Node, order: Expr) -> Expr:
    value = _explicit(context, body, x := _variable(context, variable))
    if order not in range(1, _HIGHEST_ORDER + 1) or x.name in context.names.integers:
        raise context.error(
            f"a derivative is in a real variable, {_HIGHEST_ORDER} times at most", variable
        )
    try:
        context.needs += [relation(root.base, ">", 0) for root in smoothness(value, x)]
        list(smoothness(found := value.diff(x, int(order)), x))
    except DoesNotApply:
        raise context.error(
            "only a smooth formula that is written out has a derivative", body
        ) from None
    if not value.has(x):
        raise context.error(f"this does not hold {x}; if it depends on {x}, write it out", body)
    return found


def typeset_derivative(run: FactorRun, fraction: Node) -> Expr | None:
    """`\\frac{d}{dx}` or `\\frac{d^2}{dx^2}`, of the rest of the term."""
    if len(parts := list(map(unwrapped, items_of(fraction)))) != 2 or kind_of(parts[1]) != "term":
        return None
    (top, above), (first, *others) = split_scripts(parts[0]), parts[1].children
    if top not in _DIFFERENTIALS or first != top or len(others) != 1 or run.adjacent() is None:
        return None
    variable, below = split_scripts(others[0])
    orders = [[run.context.expression(n) for _, n in s if n] for s in (above, below)]
    if orders[0] != orders[1]:
        return None
    body, run.position = _term(run.nodes[run.position :]), len(run.nodes)
    run.open_indices[str(variable)] = fraction
    return _derivative(run.context, body, variable, (*orders[0], sp.S.One)[0])

"""The built-in functions, applied to the nodes of their arguments."""

from functools import partial
from typing import Any

import sympy as sp

from ...terms.domains import in_branch
from ...terms.functions import BY_NAME
from ...terms.nodes import (
    PAST,
    BigO,
    Expect,
    ForAll,
    Indicator,
    MaxOver,
    MinOver,
    dot,
    is_entry,
    is_order_claim,
    norm,
    sequence,
)
from ..grammar import Node, bracket_of, items_of, kind_of, unwrapped
from ..spelling import is_letter
from .context import Context
from .order_terms import combined
from .ranges import index_range

_UNARY = {name: record.head for name, record in BY_NAME.items()} | {
    "abs": sp.Abs, "floor": sp.floor, "ceil": sp.ceiling, "factorial": sp.factorial,
    "norm": norm, "O": BigO,
}  # fmt: skip
_BINARY = {"binomial": sp.binomial, "dot": dot}
_ROOTS = {"sqrt": 2, "√": 2, "cbrt": 3}
_LOG_BASES = {"log2": 2, "log10": 10}
_FILTRATIONS = ("F_cal", "F_scr")
OVER_INDEX = {
    "Sum": sp.Sum, "∑": sp.Sum, "Product": sp.Product, "∏": sp.Product, "max": MaxOver,
    "min": MinOver,
}  # fmt: skip


def call(context: Context, name: str, group: Node) -> Any:
    """A built-in function of what stands in a pair of brackets."""
    items = items_of(group)
    separators = [separator.value for separator in group.children[2:-1:2]]
    if not items:
        raise context.error("these brackets are empty", group)
    if name == "Expect":
        if separators[:1] not in ([], ["|"]) or "|" in separators[1:]:
            raise context.error("write an expectation as Expect(X) or Expect(X | Y)", group)
        body, *conditions = map(context.expression, items)
        return Expect(body, *(_as_past(context, condition) for condition in conditions))
    if set(separators) - {",", ";"}:
        raise context.error("only commas separate arguments", group)
    if name == "frac" and len(items) == 2:
        above, below = map(context.factors, items)
        return combined(sp.Mul, [*above, *reciprocals(context, group, below)])
    if name == "cases":
        return _cases(context, group, items)
    if name == "Indicator" and len(items) == 1:
        return Indicator(_test(context, items[0]))
    if name in OVER_INDEX and len(items) > 1 and all(map(_is_range, items[1:])):
        return _over_ranges(context, OVER_INDEX[name], items[0], items[1:])
    if name in ("max", "min"):
        if len(items) == 1:
            raise context.error(f"{name} needs two terms, or a range such as (t, 1, T)", group)
        return context.make(
            group, sp.Max if name == "max" else sp.Min, *map(context.expression, items)
        )
    if name in OVER_INDEX:
        raise context.error(f"write {name}(f, (k, lo, hi))", group)
    return applied(context, name, group, *map(context.expression, items))


def _as_past(context: Context, condition: Any) -> Any:
    """`\\mathcal{F}_t` is `past[t]`, and any other condition is itself."""
    stem, _, label = str(condition).rpartition("_")
    if is_entry(condition) and condition.name in _FILTRATIONS and len(condition.args) == 1:
        time = condition.args[0]
    elif condition.is_Symbol and stem in _FILTRATIONS and (label.isdigit() or is_letter(label)):
        time = sp.Integer(label) if label.isdigit() else sp.Symbol(label)
    else:
        return condition
    context.declare(sequences=[PAST], random=[PAST])
    return sequence(PAST)(time)


def applied(context: Context, name: str, at: Node, *args: Any) -> Any:
    """A built-in function of values."""
    if name == "log" and len(args) == 2:
        return quotient(context, at, *(context.make(at, sp.log, arg) for arg in args))
    if name == "root" and len(args) == 2:
        return context.make(at, sp.Pow, args[1], quotient(context, at, sp.S.One, args[0]))
    count = 2 if name in (*_BINARY, "frac", "root") else 1
    if len(args) != count or name in ("Indicator", "frac"):
        expected = "two arguments" if count == 2 else "one argument"
        raise context.error(f"{name} takes {expected}", at)
    if name in _ROOTS:
        return context.make(at, sp.Pow, args[0], sp.Rational(1, _ROOTS[name]))
    if name in _LOG_BASES:
        return applied(context, "log", at, args[0], sp.Integer(_LOG_BASES[name]))
    if name == "tan":
        return quotient(context, at, sp.sin(args[0]), sp.cos(args[0]))
    if name == "Expect":
        return Expect(*args)
    return context.make(at, _UNARY.get(name) or _BINARY[name], *args)


def quotient(context: Context, at: Node, numerator: Any, denominator: Any) -> Any:
    return combined(sp.Mul, [numerator, *reciprocals(context, at, [denominator])])


def reciprocals(context: Context, at: Node, factors: list[Any]) -> list[Any]:
    return [context.make(at, sp.Pow, factor, sp.S.NegativeOne) for factor in factors]


def _is_range(node: Node) -> bool:
    if kind_of(node) == "chain":
        return kind_of(node.children[-1]) == "span"
    return bracket_of(node) == "paren" and len(items_of(node)) == 3


def _over_ranges(context: Context, head: Any, body: Node, ranges: list[Node]) -> Any:
    """As in SymPy, the last range is the outermost."""
    if not ranges:
        return context.expression(body)
    with context.nested():
        limit = index_range(context, ranges[-1])
        inner = context.under(limit, partial(_over_ranges, context, head, body, ranges[:-1]))
    return context.make(ranges[-1], head, inner, limit)


def _test(context: Context, node: Node) -> Any:
    condition = context.condition(unwrapped(node, ("brace", "set", "square")))
    if condition.has(ForAll, sp.Implies) or is_order_claim(condition):
        raise context.error("a case is made of ordinary relations, with and and or", node)
    return condition


def _cases(context: Context, group: Node, items: list[Node]) -> Any:
    branches: list[tuple[Any, Any]] = []
    for item in items:
        if bracket_of(item) != "paren" or len(pair := items_of(item)) != 2:
            raise context.error("write cases((a, x > 0), (b, otherwise))", item)
        if branches and branches[-1][1] == sp.true:
            raise context.error("no case can follow otherwise", item)
        test = sp.true if pair[1] == "otherwise" else _test(context, pair[1])
        if test.has(sp.Piecewise):
            raise context.error("the condition of a case cannot itself hold cases", pair[1])
        value, needs = context.recording(partial(context.expression, pair[0]))
        branches.append((value, test))
        context.needs += [in_branch(need, branches, len(branches) - 1) for need in needs]
    return context.make(group, sp.Piecewise, *branches)

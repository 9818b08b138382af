"""How far a built-in function, an expectation or a summation sign reaches."""

from typing import Any

import sympy as sp

from ...terms.nodes import PAST, Expect, names_in, sequence
from ..grammar import Node, bracket_of, items_of, kind_of, split_scripts, unwrapped
from .ambiguity import (
    refuse_inverse,
    refuse_invisible_brackets,
    refuse_iterate,
    refuse_open_argument,
    refuse_open_expectation,
)
from .calls import OVER_INDEX, applied, call, quotient
from .order_terms import combined
from .ranges import counts_integers, index_range
from .run import Run, Scripts

_NEEDS_BRACKETS = {"max", "min", "Sum", "Product", "cases", "Indicator", "dot", "binomial", "O"}


def operator(run: Run, node: Node, name: str, scripts: Scripts) -> Any:
    """The value of a function that the run has just passed, on what follows it."""
    context = run.context
    below = next((script for sign, script in scripts if sign.type == "SUB"), None)
    scripts = [(sign, script) for sign, script in scripts if script is None or script is not below]
    if name in ("∑", "∏") or (name in ("max", "min") and below is not None):
        return _over_index(run, node, name, below, scripts)
    if below is not None and name == "Indicator":
        return run.scripted(call(context, name, below), scripts)
    if below is not None and name not in ("log", "Expect"):
        raise context.error("a subscript has no known meaning here", below)
    if name == "gamma" and context.source(node).startswith("gamma"):
        context.forms.add(("gamma", "function"))
    if run.peek() == "POWER" and run.ahead(2) is not None and kind_of(run.ahead(1)) != "SIGN":
        scripts = [*scripts, (run.take().update(type="SUP"), run.take())]
    value, outer = _argument(run, node, name)
    if below is not None and name == "log":
        base = applied(context, "log", node, context.expression(below))
        value = quotient(context, node, value, base)
    elif below is not None:
        if names_in(time := context.expression(below)) & context.names.random:
            reason = "a random subscript has two readings: write \\mathbb{E}[X], or [X \\mid Y]"
            raise context.error(reason, below)
        context.declare(sequences=[PAST], random=[PAST])
        value = Expect(*value.args, sequence(PAST)(time))
    return run.scripted(raised(run, value, node, scripts), outer)


def raised(run: Run, value: Any, function: Node, scripts: Scripts) -> Any:
    """Apply the power that stands on a function's name, as in `log^2(x)`."""
    for sign, script in scripts:
        if sign.type == "SUP":
            refuse_inverse(run, function, sign, script)
            refuse_iterate(run, function, script)
    return run.scripted(value, scripts)


def _argument(run: Run, node: Node, name: str) -> tuple[Any, Scripts]:
    """A function's value on what follows it, and the scripts that stand on that value."""
    context, bracket = run.context, run.adjacent_bracket()
    if run.adjacent() is None:
        raise context.error(f"{context.source(node)} needs an argument", node)
    if bracket in ("paren", "square", "set", "brace"):
        group, scripts = split_scripts(run.take())
        if _holds_terms(unwrapped(group)) and context.scope.doubts == "all":
            refuse_invisible_brackets(context, group)
        # Authors write `\exp(x)^p` for exp(x^p), `\mathbb{E}(X - m)^2` for a variance, and
        # `\log (2n)!` for the logarithm of a factorial.
        reaches = name == "exp" or bracket == "brace" or (name, bracket) == ("Expect", "paren")
        if any(s == "!" or (s.type == "SUP" and context.latex and reaches) for s, _ in scripts):
            head, whole = context.source(node), context.source(run.last)
            power = whole.removeprefix(context.source(group))
            narrow = f"({head}{context.source(group)}){power}"
            raise context.two_readings(node, run.last, narrow, f"{head}[{whole}]")
        if context.latex and (name, bracket, run.adjacent_bracket()) == (
            "Expect",
            "paren",
            "paren",
        ):
            refuse_open_expectation(run, node, group)
        return call(context, name, group), scripts
    if name in _NEEDS_BRACKETS:
        raise context.error(f"{context.source(node)} needs brackets", node)
    first = run.ahead()
    argument = run.factor()
    if name == "Expect":
        refuse_open_expectation(run, node, first)
    else:
        refuse_open_argument(run, node, first, divides=name != "√")
    return applied(context, name, node, argument), []


def _holds_terms(node: Node) -> bool:
    """Whether this is a sum of several terms, and not one term with a sign."""
    return kind_of(node) == "sum" and sum(kind_of(part) != "SIGN" for part in node.children) > 1


def _over_index(run: Run, node: Node, name: str, below: Node, scripts: Scripts) -> Any:
    context = run.context
    if below is None or [sign.type for sign, _ in scripts] not in ([], ["SUP"]):
        raise context.error("this needs its limits, as in \\sum_{t=1}^T", node)
    limit = index_range(context, below, scripts[0][1] if scripts else None)
    rest = run.nodes[run.position :]
    if run.adjacent() is None:
        raise context.error(f"{context.source(node)} needs a term after it", node)
    if name in ("max", "min"):
        if not scripts and not counts_integers(context, unwrapped(below), rest):
            reason = f"{name} is read over integers only, as in \\{name}_{{t=1,\\dots,T}}"
            raise context.error(reason, node)
        if bracket_of(rest[0]) == "set" and len(items_of(rest[0])) > 1:
            raise context.error(f"{name} over an index takes one term", rest[0])
    factors = context.under(limit, run.factors)
    inside = [limit[0] in factor.free_symbols for factor, _ in factors]
    if name != "∑" and any(inside) and not inside[-1]:
        outside = factors[len(inside) - inside[::-1].index(True)][1]
        head, body = context.source(node), context.source(rest[0], run.last)
        tail = context.source(outside, run.last)
        narrow = f"({head} {body.removesuffix(tail).strip()}) {tail}"
        raise context.two_readings(node, run.last, narrow, f"{head} ({body})")
    run.open_indices[limit[0].name] = node
    body = combined(sp.Mul, (factor for factor, _ in factors))
    return context.make(node, OVER_INDEX[name], body, limit)

"""Built-in functions, expectations and summation signs: how far each reaches, and its value."""

from functools import partial

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ...terms.domains import in_branch
from ...terms.functions import BY_NAME
from ...terms.linear_algebra import is_matrix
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
    names_in,
    norm,
    sequence,
)
from ..grammar import Node, bracket_of, items_of, kind_of, split_scripts, unwrapped
from ..spelling import is_letter, without_index
from .ambiguity import (
    refuse_inverse,
    refuse_invisible_brackets,
    refuse_iterate,
    refuse_open_argument,
    refuse_open_expectation,
)
from .index_ranges import counts_integers, is_subscript
from .order_terms import combined
from .sets import is_over_finite_set, over_span, read_under, size_value, span_of
from .state import FactorRun, ReadingState, Scripts
from .suprema import supremum

_NEEDS_BRACKETS = {"max", "min", "Sum", "Product", "cases", "Indicator", "dot", "binomial", "O"}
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


def operator(run: FactorRun, node: Node, name: str, scripts: Scripts) -> Expr:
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
        time = context.expression(below)
        if _is_drawn(context, time):
            return run.scripted(
                raised(run, _over_draw(context, value, time, below), node, scripts), outer
            )
        if names_in(time) & context.names.random:
            reason = "a random subscript has two readings: write \\mathbb{E}[X], or [X \\mid Y]"
            raise context.error(reason, below)
        context.declare(sequences=[PAST], random=[PAST])
        value = Expect(*value.args, sequence(PAST)(time))
    return run.scripted(raised(run, value, node, scripts), outer)


def _is_drawn(context: ReadingState, subscript: Expr) -> bool:
    return getattr(subscript, "name", "") in context.names.random and not context.scope.latex


def _over_draw(context: ReadingState, mean: Expr, draw: Expr, at: Node) -> Expr:
    """The mean over `xi[t]` is that given the past. The mean over `xi` is the plain one."""
    stem, index = without_index(draw.name)
    if time := draw.args[-1] if is_entry(draw) else index and sp.Symbol(index):
        context.declare(sequences=[PAST], random=[PAST])
        return Expect(*mean.args, sequence(PAST)(time))
    if draw.name in (held := names_in(mean) & context.names.random) and held - {stem}:
        raise context.error(f"the mean over {stem} alone has two readings: say what is given", at)
    return mean


def raised(run: FactorRun, value: Expr, function: Node, scripts: Scripts) -> Expr:
    """Apply the power that stands on a function's name, as in `log^2(x)`."""
    for sign, script in scripts:
        if sign.type == "SUP":
            refuse_inverse(run, function, sign, script)
            refuse_iterate(run, function, script)
    return run.scripted(value, scripts)


def _argument(run: FactorRun, node: Node, name: str) -> tuple[Expr, Scripts]:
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
        if context.latex and name == "Expect" and bracket == run.adjacent_bracket() == "paren":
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


def _over_index(run: FactorRun, node: Node, name: str, below: Node, scripts: Scripts) -> Expr:
    context = run.context
    if below is None or [sign.type for sign, _ in scripts] not in ([], ["SUP"]):
        raise context.error("this needs its limits, as in \\sum_{t=1}^T", node)
    rest, top = run.nodes[run.position :], scripts[0][1] if scripts else None
    if run.adjacent() is None:
        raise context.error(f"{context.source(node)} needs a term after it", node)
    if name in ("max", "min"):
        if bracket_of(rest[0]) == "set" and len(items_of(rest[0])) > 1:
            raise context.error(f"{name} over an index takes one term", rest[0])
        if not scripts and not _is_discrete(context, unwrapped(below), *rest):
            return _over_space(run, node, name, below)
    span = span_of(context, below, top, *rest)
    limit, factors = span.limit, read_under(context, span, run.factors)
    inside = [limit[0] in factor.free_symbols for factor, _ in factors]
    if name != "∑" and any(inside) and not inside[-1]:
        outside = factors[len(inside) - inside[::-1].index(True)][1]
        head, body = context.source(node), context.source(rest[0], run.last)
        tail = context.source(outside, run.last)
        narrow = f"({head} {body.removesuffix(tail).strip()}) {tail}"
        raise context.two_readings(node, run.last, narrow, f"{head} ({body})")
    run.open_indices[limit[0].name] = node
    body = combined(sp.Mul, (factor for factor, _ in factors))
    return over_span(context, node, OVER_INDEX[name], body, span)


def _is_discrete(context: ReadingState, clause: Node, *body: Node) -> bool:
    """Whether the variable of a maximum runs over integers or a finite set."""
    if kind_of(clause) == "NAME":
        return any(is_subscript(clause, part) for part in body)
    return counts_integers(context, clause, *body) or is_over_finite_set(context, clause, *body)


def _over_space(run: FactorRun, node: Node, name: str, below: Node) -> Expr:
    value = supremum(
        run.context, name, below, lambda: combined(sp.Mul, (f for f, _ in run.factors()))
    )
    run.open_indices[value.args[1][0].name] = node
    return value


def call(context: ReadingState, name: str, group: Node) -> Expr:
    """A built-in function of what stands in a pair of brackets."""
    items = items_of(group)
    separators = [separator.value for separator in group.children[2:-1:2]]
    if not items:
        raise context.error("these brackets are empty", group)
    if name == "Expect":
        if separators[:1] not in ([], ["|"]) or "|" in separators[1:]:
            raise context.error("write an expectation as Expect(X) or Expect(X | Y)", group)
        body, *conditions = map(context.expression, items)
        return Expect(body, *(as_past(context, condition) for condition in conditions))
    if set(separators) - {",", ";"}:
        raise context.error("only commas separate arguments", group)
    if name == "frac" and len(items) == 2:
        above, below = map(context.factors, items)
        return combined(sp.Mul, [*above, *reciprocals(context, group, below)])
    if name == "cases":
        return _cases(context, group, items)
    if name == "Indicator" and len(items) == 1:
        return Indicator(event_of(context, items[0]))
    if name == "abs" and (size := size_value(context, group)) is not None:
        return size
    has_clause = name in ("max", "min") and len(items) == 2 and kind_of(items[1]) == "chain"
    if has_clause and not _is_discrete(context, items[1], items[0]):
        return supremum(context, name, items[1], partial(context.expression, items[0]))
    bare = name in ("Sum", "Product") and len(items) == 2 and kind_of(items[1]) == "NAME"
    if bare or (name in OVER_INDEX and len(items) > 1 and all(map(_is_range, items[1:]))):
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


def as_past(context: ReadingState, condition: Boolean) -> Expr:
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


def applied(context: ReadingState, name: str, at: Node, *args: Expr) -> Expr:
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
    if name == "norm" and is_matrix(args[0], context.names):
        raise context.error("the norm of a matrix has two readings: write opnorm or fro", at)
    return context.make(at, _UNARY.get(name) or _BINARY[name], *args)


def quotient(context: ReadingState, at: Node, numerator: Expr, denominator: Expr) -> Expr:
    return combined(sp.Mul, [numerator, *reciprocals(context, at, [denominator])])


def reciprocals(context: ReadingState, at: Node, factors: list[Expr]) -> list[Expr]:
    if any(is_matrix(factor, context.names) for factor in factors):
        raise context.error("one cannot divide by a matrix; multiply by its inverse", at)
    return [context.make(at, sp.Pow, factor, sp.S.NegativeOne) for factor in factors]


def _is_range(node: Node) -> bool:
    if kind_of(node) == "chain":
        return kind_of(node.children[-1]) == "span" or node.children[1] in ("in", "!=")
    return bracket_of(node) == "paren" and len(items_of(node)) == 3


def _over_ranges(context: ReadingState, head: type[Basic], body: Node, ranges: list[Node]) -> Expr:
    """As in SymPy, the last range is the outermost."""
    if not ranges:
        return context.expression(body)
    with context.nested():
        span = span_of(context, ranges[-1], None, body, *ranges[:-1])
        inner = read_under(context, span, partial(_over_ranges, context, head, body, ranges[:-1]))
    return over_span(context, ranges[-1], head, inner, span)


def event_of(context: ReadingState, node: Node) -> Boolean:
    condition = context.condition(unwrapped(node, ("brace", "set", "square")))
    if condition.has(ForAll, sp.Implies) or is_order_claim(condition):
        raise context.error("a case is made of ordinary relations, with and and or", node)
    return condition


def _cases(context: ReadingState, group: Node, items: list[Node]) -> Expr:
    branches: list[tuple[Expr, Boolean]] = []
    for item in items:
        if bracket_of(item) != "paren" or len(pair := items_of(item)) != 2:
            raise context.error("write cases((a, x > 0), (b, otherwise))", item)
        if branches and branches[-1][1] == sp.true:
            raise context.error("no case can follow otherwise", item)
        test = sp.true if pair[1] == "otherwise" else event_of(context, pair[1])
        if test.has(sp.Piecewise):
            raise context.error("the condition of a case cannot itself hold cases", pair[1])
        value, needs = context.recording(partial(context.expression, pair[0]))
        branches.append((value, test))
        context.needs += [in_branch(need, branches, len(branches) - 1) for need in needs]
    return context.make(group, sp.Piecewise, *branches)

"""Notation that custom reads in two ways. Each check refuses it, and shows how to write both."""

from ..grammar import (
    Node,
    bracket_of,
    end_of,
    items_of,
    kind_of,
    leaves,
    split_scripts,
    start_of,
    unwrapped,
)
from ..spelling import BOLD
from .state import FactorRun, ReadingState


def refuse_adjacent_numbers(run: FactorRun) -> None:
    """`2 3`, and the mixed number `2\\frac12`."""
    before, after = run.last, run.adjacent()
    if kind_of(before) != "NUMBER":
        return
    mixed = bracket_of(after) == "frac" and all(
        kind_of(unwrapped(part)) == "NUMBER" for part in items_of(after)
    )
    if mixed or kind_of(after) == "NUMBER":
        left, right = run.context.source(before), run.context.source(after)
        joined = f"{left} + {right}" if mixed else left + right
        raise run.context.two_readings(before, after, joined, f"{left} {run.context.times} {right}")


def refuse_open_denominator(run: FactorRun, first: Node, slash: Node) -> None:
    """`1/2 L`, once the run has passed the `2`."""
    if run.adjacent() is None:
        return
    source, end, following = run.context.source, run.last, run.ahead()
    while run.adjacent() is not None:
        run.take()
    narrow = f"({source(first, end)}) {source(following, run.last)}"
    bottom = run.context.text[end_of(slash) : end_of(run.last)].strip()
    raise run.context.two_readings(first, run.last, narrow, f"{source(first, slash)}({bottom})")


def refuse_open_exponent(run: FactorRun, base: Node, caret: Node) -> None:
    """`T^1/2` and `e^2x` in plain text, once the run has passed the number."""
    end, last = run.last, run.adjacent()
    if kind_of(end) != "NUMBER":
        return
    if run.peek() == "OVER" and end == "1":
        last = run.ahead(1)
    elif last is None or kind_of(last) != "NAME" or start_of(last) > end_of(end):
        return
    source, text = run.context.source, run.context.text
    narrow = f"({source(base, end)}){text[end_of(end) : end_of(last)]}"
    wide = f"{source(base, caret)}({text[end_of(caret) : end_of(last)]})"
    raise run.context.two_readings(base, last, narrow, wide)


def refuse_open_argument(run: FactorRun, function: Node, first: Node, *, divides: bool) -> None:
    """`log 2T`, and `log T/delta` if `divides`, once the run has passed the first factor."""
    after = run.adjacent()
    if divides and run.peek() == "OVER":
        last = run.ahead(1)
    elif after is not None and (kind_of(after) != "OPERATOR" or after in ("√", "nabla")):
        last = run.ahead()
    else:
        return
    _refuse_reach(run, function, first, last)


def refuse_open_expectation(run: FactorRun, sign: Node, first: Node) -> None:
    """`E X Y`, and `E X/Y` for a random Y, once the run has passed the `X`."""
    signed = run.peek() in ("TIMES", "OVER")
    last = run.ahead(1) if signed else run.ahead()
    if last is None or split_scripts(last)[0] == "Expect":
        return
    random = {name.split("_")[0] for name in run.context.names.random}
    if not signed or any(leaf.lstrip(BOLD).split("_")[0] in random for leaf in leaves(last)):
        _refuse_reach(run, sign, first, last)


def _refuse_reach(run: FactorRun, function: Node, first: Node, last: Node) -> None:
    source = run.context.source
    rest = run.context.text[end_of(run.last) : end_of(last)]
    narrow = f"{source(function)}({source(first, run.last)}){rest}"
    raise run.context.two_readings(
        function, last, narrow, f"{source(function)}({source(first, last)})"
    )


def refuse_inverse(run: FactorRun, function: Node, sign: Node, exponent: Node) -> None:
    """`log^-1(T)`, once the run has passed the argument."""
    context = run.context
    if context.expression(exponent) == -1:
        whole = context.source(function, run.last)
        plain = whole.replace(context.source(sign, exponent), "", 1)
        inverse = whole.replace(context.source(function), r"\exp" if context.latex else "exp", 1)
        other = inverse if context.latex and "log" in plain[:4] else "out the inverse function"
        raise context.two_readings(function, run.last, f"1/{plain}", other)


def refuse_iterate(run: FactorRun, function: Node, exponent: Node) -> None:
    """`\\log^{(2)} n`, which is often log log n."""
    inside = unwrapped(exponent, ("brace",))
    is_one_symbol = kind_of(unwrapped(inside, ("brace", "paren"))) in ("NUMBER", "NAME")
    if run.context.latex and bracket_of(inside) == "paren" and is_one_symbol:
        raise run.context.two_readings(
            function, run.last, "the power without brackets", "out the repeated function"
        )


def refuse_derivative(context: ReadingState, fraction: Node) -> None:
    """`\\frac{d}{dx}`, in which the two letters d would cancel."""
    parts = [unwrapped(part) for part in items_of(fraction)]
    first = {str(next(leaves(part))) if kind_of(part) != "sum" else "" for part in parts}
    differentials = first in ({"d"}, {"partial"}) or (
        first == {"delta"} and kind_of(parts[0]) == "term"
    )
    if differentials and kind_of(parts[-1]) == "term" and len(parts[-1].children) == 2:
        raise context.error(
            r"a derivative is read as \frac{d}{dx} before an explicit formula", fraction
        )


def refuse_invisible_brackets(context: ReadingState, node: Node) -> None:
    """`2{a+b}`, which is typed as one thing and printed as another."""
    inner = unwrapped(node)
    if inner is not node and kind_of(inner) == "sum":
        printed = context.source(inner)
        raise context.two_readings(node, node, f"({printed})", f"{printed} without braces")

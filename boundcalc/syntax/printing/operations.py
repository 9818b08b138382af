"""Matrices and the other norms, in plain text and in LaTeX."""

from collections.abc import Callable

import sympy as sp
from sympy import Basic, Expr

from ...terms import linear_algebra as la

Show = Callable[[Basic], str]
_SUBSCRIPTS = {
    la.maxnorm: r"\infty", la.opnorm: r"{\mathrm{op}}", la.frobenius: "F", la.dualnorm: "*",
}  # fmt: skip
_COMMANDS = {
    la.det: r"\det", la.least: r"\lambda_{\min}", la.greatest: r"\lambda_{\max}",
    la.matrix_exp: r"\exp", la.matrix_log: r"\log",
}  # fmt: skip


def _word(node: Expr) -> str:
    return str(node.name).removeprefix(la.PREFIX)


def _order(node: Basic) -> tuple[Expr, Expr, bool] | None:
    if not (isinstance(node, sp.Ge | sp.Gt) and node.rhs == 0 and node.lhs.func == la.margin):
        return None
    return node.lhs.args[0], node.lhs.args[1], isinstance(node, sp.Gt)


def _is_closed(node: Basic) -> bool:
    """Whether it can stand under a power, or in a product, with no brackets."""
    is_product = node.func in (la.times, la.image, la.matrix_power)
    return not (node.is_Add or node.is_Mul or is_product or isinstance(node, sp.Sum))


def _factor(node: Basic, show: Show, bracketed: Callable[[str], str]) -> str:
    is_open = not _is_closed(node) and node.func != la.matrix_power
    return bracketed(show(node)) if is_open else show(node)


def operation_text(node: Basic, show: Show) -> str | None:
    if node == la.IDENTITY:
        return "I"
    if order := _order(node):
        return f"{show(order[0])} {'≺' if order[2] else '⪯'} {show(order[1])}"
    if (matrix := la.traced(node)) is not None:
        return f"trace({show(matrix)})"
    if not la.is_operation(node):
        return None
    if node.func in (la.times, la.image):
        return "*".join(_factor(arg, show, "({})".format) for arg in node.args)
    if node.func == la.matrix_power:
        base, exponent = node.args
        shown = (
            show(exponent) if exponent.is_Symbol or exponent in range(99) else f"({show(exponent)})"
        )
        return f"{show(base) if _is_closed(base) else f'({show(base)})'}^{shown}"
    return f"{_word(node)}({', '.join(map(show, node.args))})"


def operation_latex(node: Basic, show: Show, bracketed: Callable[[str], str]) -> str | None:
    def raised(base: Basic, script: str) -> str:
        plain = _is_closed(base) and "^" not in show(base)
        return f"{show(base) if plain else bracketed(show(base))}^{script}"

    if node == la.IDENTITY:
        return "I"
    if order := _order(node):
        return f"{show(order[0])} \\prec{'' if order[2] else 'eq'} {show(order[1])}"
    if (matrix := la.traced(node)) is not None:
        return r"\operatorname{tr}" + bracketed(show(matrix))
    if not la.is_operation(node):
        return None
    head, (first, *rest) = node.func, node.args
    if head in (la.times, la.image):
        return " ".join(_factor(arg, show, bracketed) for arg in node.args)
    if head == la.outer:
        return f"{_factor(first, show, bracketed)} " + raised(rest[0], r"\top")
    if head in (la.transpose, la.inverse, la.matrix_power):
        script = r"\top" if head == la.transpose else f"{{{show(*rest) if rest else -1}}}"
        return raised(first, script)
    if head in (*_SUBSCRIPTS, la.pnorm):
        return rf"\lVert {show(first)} \rVert_" + (_SUBSCRIPTS.get(head) or f"{{{show(*rest)}}}")
    name = _COMMANDS.get(head) or rf"\operatorname{{{_word(node)}}}"
    return name + bracketed(", ".join(map(show, node.args)))

"""TeX's braces are not printed, so they group no factors: `{2x}^2` is 2x²."""

from lark import Tree

from ..grammar import Node, kind_of, split_scripts, unwrapped
from .context import Context
from .run import Scripts


def as_printed(context: Context, nodes: list[Node]) -> list[Node]:
    """A run of factors without its braces, apart from those that hold a function's argument."""
    if not context.latex:
        return nodes
    # A file's statement is never typeset, so its author's `1/{2L}` is not refused.
    is_typeset = context.scope.doubts == "all"
    printed: list[Node] = []
    for node in nodes:
        group, scripts = split_scripts(node)
        inner = unwrapped(group)
        is_argument = bool(printed) and _takes_argument(printed[-1])
        stays = is_argument or not (is_typeset or scripts)
        if inner is group or stays or kind_of(inner) not in ("term", "scripted"):
            printed.append(node)
            continue
        *factors, last = as_printed(context, inner.children if inner.data == "term" else [inner])
        own = {sign.type for sign, _ in split_scripts(last)[1]} - {"MARK"}
        if not own & {sign.type for sign, _ in scripts}:
            printed += [*factors, _with_scripts(last, scripts)]
        elif factors and is_typeset:
            # `{2x^a}^b` has two exponents side by side.
            shown = context.source(inner)
            raise context.two_readings(node, node, f"({shown})", "brackets around the last factor")
        else:
            printed.append(node)
    return printed


def _takes_argument(node: Node) -> bool:
    atom, scripts = split_scripts(node)
    if kind_of(atom) != "OPERATOR" or atom in ("∑", "∏", "nabla"):
        return False
    return atom not in ("max", "min") or not scripts


def _with_scripts(node: Node, scripts: Scripts) -> Node:
    if not scripts:
        return node
    atom, own = split_scripts(node)
    parts = [part for script in own + scripts for part in script if part is not None]
    return Tree("scripted", [atom, *parts])

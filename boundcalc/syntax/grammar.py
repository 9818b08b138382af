"""The one grammar behind plain text and LaTeX, which differ only in their tokens.

It settles brackets, sums, relations and logic. A `term` stays a flat run of factors, because what
`log T/delta` or `K(x + y)` means depends on declarations, and may have to be refused.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer

from ..core.errors import LimitError, ParseError
from ..core.limits import MAX_NESTING

# A lark `Tree` or `Token`.
Node = Any

_GRAMMAR = """
start: clause (COMMA clause)*
?clause: implication | clause FOR disjunction -> forall
?implication: disjunction (IMPLIES disjunction)?
?disjunction: conjunction (OR conjunction)*
?conjunction: chain (AND chain)*
?chain: span (RELATION span)*
?span: extremum (DOTS extremum)?
?extremum: sum (LATTICE sum)*
?sum: SIGN* term (SIGN+ term)*
?term: scripted (scripted | (TIMES | OVER | POWER) SIGN? scripted)*
?scripted: atom ((SUP | SUB) atom | MARK)*
?atom: NUMBER | NAME | OPERATOR | group
group: OPEN (clause (COMMA clause)*)? CLOSE
%declare COMMA FOR IMPLIES OR AND RELATION DOTS SIGN TIMES OVER POWER SUP SUB MARK
%declare LATTICE NUMBER NAME OPERATOR OPEN CLOSE
"""
ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "MARK")
_HALF_OPEN = {("paren", "square"): "(]", ("square", "paren"): "[)"}


class _ReadyTokens(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer=_ReadyTokens, maybe_placeholders=False)


def token(kind: str, value: str, start: int, end: int) -> Token:
    """A token. Both `OPEN` and `CLOSE` have the name of their kind of bracket as value."""
    return Token(kind, value, start_pos=start, end_pos=end)


def tree_of(tokens: list[Token], text: str) -> Node:
    if not tokens:
        raise ParseError("the formula is empty")
    try:
        return _parser().parse(_paired(tokens, text))
    except UnexpectedToken as error:
        found: Node = error.token
        if found.type == "$END":
            raise ParseError("the formula ends too early", text, len(text.rstrip())) from None
        shown = text[found.start_pos : found.end_pos]
        reason = f"unexpected {shown}" if shown else "something is missing here"
        raise ParseError(reason, text, found.start_pos) from None


def _paired(tokens: list[Node], text: str) -> list[Token]:
    """Check the brackets, and settle whether each `BAR` opens, closes or means "given"."""
    paired: list[Node] = []
    unclosed: list[Node] = []
    for position, current in enumerate(tokens):
        if current.type == "BAR":
            kind = "OPEN"
            if paired and paired[-1].type in ENDS_OPERAND:
                if unclosed and unclosed[-1].value == current.value:
                    kind = "CLOSE"
                elif unclosed and current == "abs" and not _has_partner(tokens, position):
                    kind = "COMMA"
            value = "|" if kind == "COMMA" else current.value
            current = token(kind, value, current.start_pos, current.end_pos)
        if current.type == "OPEN":
            unclosed.append(current)
            if len(unclosed) > MAX_NESTING:
                raise LimitError(f"brackets are nested more than {MAX_NESTING} deep")
        elif current.type == "CLOSE":
            if not unclosed:
                raise ParseError("this bracket closes nothing", text, current.start_pos)
            opening = unclosed.pop()
            if half_open := _HALF_OPEN.get((opening.value, current.value)):
                opening.value = half_open
            elif opening.value != current.value:
                reason = "this bracket is not closed by one of its kind"
                raise ParseError(reason, text, opening.start_pos)
        paired.append(current)
    if unclosed:
        raise ParseError("this bracket is never closed", text, unclosed[-1].start_pos)
    return paired


def _has_partner(tokens: list[Node], position: int) -> bool:
    depth = 0
    for later in range(position + 1, len(tokens)):
        kind = tokens[later].type
        depth += (kind == "OPEN") - (kind == "CLOSE")
        if depth < 0:
            break
        if depth == 0 and kind == "BAR" and tokens[later] == tokens[position]:
            return True
    return False


def depths(tokens: list[Node]) -> list[int]:
    """How many brackets each token stands inside; a bracket is not inside itself."""
    levels, depth = [], 0
    for part in tokens:
        depth -= part.type == "CLOSE"
        levels.append(depth)
        depth += part.type == "OPEN"
    return levels


def kind_of(node: Node) -> str:
    """A token's type, or the name of a tree's rule."""
    return str(node.data if isinstance(node, Tree) else node.type)


def bracket_of(node: Node) -> str | None:
    is_group = isinstance(node, Tree) and node.data == "group"
    return str(node.children[0].value) if is_group else None


def items_of(group: Node) -> list[Node]:
    """What stands between a group's commas."""
    return list(group.children[1:-1:2])


def unwrapped(node: Node, brackets: tuple[str, ...] = ("brace",)) -> Node:
    """The node without the brackets that merely surround it."""
    while bracket_of(node) in brackets and len(node.children) == 3:
        node = node.children[1]
    return node


def split_scripts(node: Node) -> tuple[Node, list[tuple[Node, Node]]]:
    """An atom, and each `SUP`, `SUB` or `MARK` on it with its argument (None for a mark)."""
    if kind_of(node) != "scripted":
        return node, []
    rest = iter(node.children[1:])
    return node.children[0], [(sign, None if sign.type == "MARK" else next(rest)) for sign in rest]


def leaves(node: Node) -> Iterator[Node]:
    if isinstance(node, Tree):
        for child in node.children:
            yield from leaves(child)
    else:
        yield node


def start_of(node: Node) -> int:
    while isinstance(node, Tree):
        node = node.children[0]
    return int(node.start_pos)


def end_of(node: Node) -> int:
    while isinstance(node, Tree):
        node = node.children[-1]
    return int(node.end_pos)


def source(node: Node, text: str, last: Node = None) -> str:
    """The text of a node, or from it to `last`."""
    return " ".join(text[start_of(node) : end_of(node if last is None else last)].split())


def outermost(tokens: list[Node]) -> list[Node]:
    return [part for part, depth in zip(tokens, depths(tokens), strict=True) if depth == 0]


def relation_signs(tokens: list[Node]) -> list[Node]:
    return [part for part in outermost(tokens) if part.type == "RELATION"]


def split_at(tokens: list[Node], kinds: tuple[str, ...]) -> list[list[Node]]:
    """The runs of tokens, each but the first with the separator that starts it."""
    runs: list[list[Node]] = [[]]
    for part, depth in zip(tokens, depths(tokens), strict=True):
        if depth == 0 and part.type in kinds:
            runs.append([])
        runs[-1].append(part)
    return runs


def enclosed(bracket: str, tokens: list[Node], start: int, end: int) -> list[Node]:
    return [token("OPEN", bracket, start, start), *tokens, token("CLOSE", bracket, end, end)]

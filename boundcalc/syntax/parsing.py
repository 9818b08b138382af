"""From text to the grammar's tree, within the stated limits."""

from functools import lru_cache

from sympy import Basic

from ..core.errors import LimitError, ParseError
from ..core.limits import MAX_FORMULA_LENGTH, MAX_NESTING
from .grammar import Node, source, token, tree_of
from .plain_tokens import plain_tokens

# Each level of brackets is at most a sum, a product and a power.
_DEEPEST = 3 * MAX_NESTING


class Excerpt(str):
    """The text of a display, of which only some tokens are to be read."""

    tree: Node

    def __new__(cls, text: str, tokens: list[Node]) -> "Excerpt":
        excerpt = super().__new__(cls, text)
        excerpt.tree = _tree([part.update() for part in tokens], text)
        return excerpt


def parsed(formula: str, latex: bool) -> Node:
    return formula.tree if isinstance(formula, Excerpt) else _parsed(formula, latex)


@lru_cache(maxsize=256)
def _parsed(formula: str, latex: bool) -> Node:
    if len(formula) > MAX_FORMULA_LENGTH:
        raise LimitError(f"a formula has more than {MAX_FORMULA_LENGTH:,} characters")
    if latex:
        from .latex.lexer import latex_tokens  # plain text does not pay for its tables

    return _tree(latex_tokens(formula) if latex else plain_tokens(formula), formula)


def _tree(tokens: list[Node], formula: str) -> Node:
    try:
        return tree_of(tokens, formula)
    except ParseError:
        if "||" not in formula:
            raise
    # What does not pair up as a norm may be two absolute values, as in `||x| - |y||`.
    return tree_of([part for whole in tokens for part in _single_bars(whole, formula)], formula)


def _single_bars(whole: Node, formula: str) -> list[Node]:
    if whole.type != "BAR" or source(whole, formula) != "||":
        return [whole]
    return [token("BAR", "abs", at, at + 1) for at in range(whole.start_pos, whole.end_pos)]


def checked_size(formula: Basic) -> int:
    """The number of nodes. Shared parts can make that vast for an object that is small."""
    measured: dict[int, tuple[int, int]] = {}

    def measure(node: Basic, depth: int) -> tuple[int, int]:
        if id(node) not in measured:
            parts = [measure(arg, depth + 1) for arg in node.args] if depth <= _DEEPEST else []
            size = 1 + sum(size for size, _ in parts)
            measured[id(node)] = size, 1 + max((height for _, height in parts), default=0)
        return measured[id(node)]

    size, height = measure(formula, 0)
    if height > _DEEPEST:
        raise LimitError(f"the formula is nested more than {MAX_NESTING} deep")
    if size > MAX_FORMULA_LENGTH:
        raise LimitError(f"written out, the formula has more than {MAX_FORMULA_LENGTH:,} parts")
    return size

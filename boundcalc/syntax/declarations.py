"""Names as they are declared or defined, and ranges as they head a step."""

from dataclasses import dataclass, replace

import sympy as sp

from ..core.errors import BoundcalcError
from ..terms.nodes import ForAll
from .building.index_ranges import index_range
from .building.names import declare_counters, named
from .building.relations import FormulaReader
from .building.state import Scope
from .grammar import Node, items_of, kind_of, leaves, split_scripts
from .parsing import parsed
from .spelling import BOLD


@dataclass(frozen=True)
class Head:
    """A name, as in `eta`, `eta[t]` or `\\nabla f(x_t)`."""

    name: str
    # What stands in its brackets, if each is a single name.
    parameters: tuple[str, ...] | None
    applied: bool
    # Every letter in it.
    letters: frozenset[str]


def read_heads(text: str, scope: Scope) -> list[Head]:
    """The names of a list with commas between them."""
    builder = FormulaReader(text, scope)
    return [_head(builder, item) for item in parsed(text, builder.latex).children[::2]]


def _head(builder: FormulaReader, item: Node) -> Head:
    factors = list(item.children) if kind_of(item) == "term" else [item]
    prefix = "nabla_" if factors[0] == "nabla" and len(factors) > 1 else ""
    first, *after = factors[bool(prefix) :]
    atom, scripts = split_scripts(first)
    if kind_of(atom) == "NAME" and [kind_of(node) for node in after] in ([], ["group"]):
        found = named(builder, atom, scripts, prefix)
        if not found.rest:
            arguments = [argument for group in after for argument in items_of(group)]
            simple = all(index.is_Symbol for index in found.indices) and all(
                kind_of(split_scripts(argument)[0]) == "NAME" for argument in arguments
            )
            parameters = (
                *(str(index) for index in found.indices),
                *(named(builder, *split_scripts(a)).name for a in arguments if simple),
            )
            letters = (leaf.lstrip(BOLD) for leaf in leaves(item) if leaf.type == "NAME")
            return Head(found.name, parameters if simple else None, bool(after), frozenset(letters))
    raise builder.error(f"{builder.source(item)} is not a name that a variable can have", item)


def canonical_name(name: object) -> str:
    """The one name of `θ`, `\\theta` and `theta`. Of `f(x)` or `r[t]`, it is `f` or `r`."""
    first, *others = read_heads(str(name), Scope())
    if others:
        raise BoundcalcError(f"{name} is more than one name")
    return first.name


def read_range(text: str, scope: Scope) -> tuple[sp.Tuple, Scope]:
    """`Tuple(t, lo, hi)` of `t in lo..hi`, and the scope in which those limits are integers."""
    builder = FormulaReader(text, scope)
    first, *others = parsed(text, builder.latex).children
    if others:
        raise builder.error("a step has one range; write another after its relation", others[0])
    limit = index_range(builder, first)
    declare_counters(builder, limit[1:], first)
    builder.make(first, ForAll, sp.true, limit)
    if builder.needs:
        raise builder.error("the ends of a range are integers; use floor or ceil", first)
    return limit, replace(scope, names=builder.names)

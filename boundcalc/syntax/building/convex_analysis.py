"""Statements such as `smooth(f, L)`, `z in C` and `z = argmin(...)`, and the steps of methods."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from lark import Tree
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...terms import function_classes as classes
from ...terms.build import relation, substitute
from ...terms.function_classes import CLASSES, GRADIENT, OUTSIDE, PROJECTION, PROX, Family
from ...terms.hessians import HESSIAN
from ...terms.nodes import VECTORS, function
from ..grammar import Node, bracket_of, items_of, kind_of, leaves, split_scripts, unwrapped
from ..spelling import BOLD
from .clauses import binding, is_name, is_vector, space_of
from .names import named
from .state import FactorRun, ReadingState

_MINIMISERS = ("minimiser", "minimizer")
STATEMENTS = {*(record.name for record in CLASSES), *_MINIMISERS, "convex_set"}
_FORMS = {
    "prox": "prox(h, eta, x)", "proj": "proj(C, x)", "bregman": "bregman(f, x, y)",
    "outside": "outside(x, C)",
}  # fmt: skip
# For each word, what its arguments are: a function (f), a set (s), a number (n), or anything.
_KINDS = dict.fromkeys((*STATEMENTS, "prox", "bregman"), "f") | dict.fromkeys(_MINIMISERS, ".fs")
_KINDS |= {record.name: "fn" for record in CLASSES if record.has_constant}
_KINDS |= {"convex_set": "s", "proj": "s", "outside": ".s", "bernoulli": "n", "normal": "n"}
WORDS = frozenset(_KINDS)


def is_free(word: str, context: ReadingState) -> bool:
    """A name that the user declared wins over a built-in one."""
    return word not in context.names.functions and word not in context.scope.abbreviations


def declare_arguments(context: ReadingState, tree: Node) -> None:
    """Declare the functions and sets that the words of a formula take, before any is used."""
    _declare_hessians(context, tree)
    for word, items in _calls(tree):
        for kind, item in zip(_KINDS[word] if is_free(word, context) else "", items, strict=False):
            if kind == "n" and is_name(item):
                context.declare(numbers=[named(context, *split_scripts(item)).name])
            elif kind != "." and is_name(_without_nabla(item)[0] if kind == "f" else item):
                (_family if kind == "f" else _region)(context, item)


def _declare_hessians(context: ReadingState, tree: Node) -> None:
    """The f of ∇²f is a function. In a paper, only a comment brings matrices in."""
    has_matrices = context.names.matrices or not context.scope.latex
    for term in tree.find_data("term") if has_matrices and "nabla" in leaves(tree) else ():
        for sign, following in pairwise(term.children):
            if is_hessian_sign(sign) and is_name(following):
                f = _family(context, following).name
                context.declare(functions=[HESSIAN + f], matrices=[HESSIAN + f])


def is_hessian_sign(node: Node) -> bool:
    atom, scripts = split_scripts(node)
    powers = [(sign.type, unwrapped(script or sign)) for sign, script in scripts]
    return kind_of(atom) == "OPERATOR" and atom == "nabla" and powers == [("SUP", "2")]


def _calls(tree: Node) -> Iterator[tuple[str, list[Node]]]:
    for term in tree.find_data("term") if not WORDS.isdisjoint(leaves(tree)) else ():
        for word, following in pairwise(term.children):
            (atom, scripts), group = split_scripts(word), split_scripts(following)[0]
            if kind_of(atom) == "NAME" and atom in WORDS and bracket_of(group) == "paren":
                below = _factors_below(scripts)
                yield str(atom), below[-1:] or items_of(group)


def _factors_below(scripts: list[tuple[Node, Node]]) -> list[Node]:
    below = [unwrapped(script) for sign, script in scripts if sign.type == "SUB"]
    return list(below[0].children) if below and kind_of(below[0]) == "term" else below


def _without_nabla(node: Node) -> tuple[Node, str]:
    """The f of ∇f, and what the sign puts before its name."""
    is_gradient = kind_of(node) == "term" and node.children[:-1] == ["nabla"]
    return (node.children[-1], GRADIENT) if is_gradient else (node, "")


def _family(context: ReadingState, node: Node) -> Family:
    node, prefix = _without_nabla(unwrapped(node))
    if not is_name(node):
        raise context.error("expected the name of a function", node)
    found = named(context, *split_scripts(node), prefix=prefix)
    if found.name in context.scope.abbreviations or found.rest:
        raise context.error("expected the name of a function that has no formula", node)
    both = [found.name, GRADIENT + found.name]
    context.declare(functions=[found.name.removeprefix(GRADIENT)])
    context.declare(functions=both, vectors=both[1:], sequences=both * bool(found.indices))
    return Family(found.name, found.indices)


def _region(context: ReadingState, node: Node) -> str:
    found = named(context, *split_scripts(node)) if is_name(node := unwrapped(node)) else None
    if not found or found.indices or found.rest:
        raise context.error("expected the name of a set", node)
    context.declare(functions=[OUTSIDE + found.name])
    return found.name


def is_region(context: ReadingState, node: Node) -> bool:
    """Whether some statement or projection has shown the name to be a set's."""
    known = any(name.startswith(OUTSIDE) for name in context.names.functions)
    if not (known and is_name(node := unwrapped(node))):
        return False
    return OUTSIDE + named(context, *split_scripts(node)).name in context.names.functions


def membership(context: ReadingState, point: Node, region: Node) -> Boolean:
    return classes.member(context.expression(point), _region(context, region))


def class_statement(context: ReadingState, word: str, group: Node) -> list[Boolean]:
    items = items_of(group)
    if word == "convex_set" and len(items) == 1:
        return [classes.convex_set(_region(context, items[0]))]
    if word in _MINIMISERS and len(items) in (2, 3):
        point, regions = context.expression(items[0]), [_region(context, i) for i in items[2:]]
        inside = (classes.member(point, region) for region in regions)
        return [*inside, classes.minimiser(point, _family(context, items[1]), *regions)]
    records = [record for record in CLASSES if record.name == word]
    if not records or len(items) != 1 + records[0].has_constant:
        form = "C" if word == "convex_set" else "z, f" if word in _MINIMISERS else "f"
        constant = ", c" * any(record.has_constant for record in records)
        raise context.error(f"write {word}({form}{constant})", group)
    f = _family(context, items[0])
    if (record := records[-is_vector(context, f.name)]).of_operators:
        context.declare(vectors=[f.name])
    return [classes.in_class(record, f, *map(context.expression, items[1:]))]


def step_value(run: FactorRun, node: Node) -> Expr | None:
    """A proximal point, a projection or a Bregman divergence, if the name starts one."""
    context, (atom, scripts) = run.context, split_scripts(node)
    if atom in ("argmin", "argmax") and is_free(atom, context) and run.adjacent() is not None:
        raise context.error(f"{atom} is read only as a whole side, as in z = {atom}(...)", node)
    if run.adjacent_bracket() != "paren" or not (found := _step_word(context, atom, scripts)):
        return None
    (word, below), (group, outer) = found, split_scripts(run.take())
    items = [*below, *items_of(group)]
    if len(items) != _FORMS[word].count(",") + 1:
        raise context.error(f"write {_FORMS[word]}", node)
    if word == "outside":
        return run.scripted(membership(context, *items).lhs, outer)
    values = [context.expression(item) for item in items[1:]]
    if word == "bregman":
        return run.scripted(classes.bregman(_family(context, items[0]), *values), outer)
    if word == "proj":
        name, indices = PROJECTION + _region(context, items[0]), ()
    else:
        h = _family(context, items[0])
        name, indices = PROX + h.name, h.indices
        context.needs.append(relation(values[0], ">", 0))
    context.declare(vectors=[name])
    return run.scripted(function(name)(*indices, *values), outer)


def _step_word(
    context: ReadingState, atom: Node, scripts: list[tuple[Node, Node]]
) -> tuple[str, list[Node]] | None:
    """The word that a name stands for, and the arguments that are written below it."""
    if atom not in (*_FORMS, "Pi", "P_cal", "D", "B") or not is_free(atom, context):
        return None
    below = _factors_below(scripts)
    if len(scripts) > bool(below):
        return None
    if atom == "prox" and below:
        *step, h = (factor for factor in below if kind_of(factor) != "COMMA")
        one = atom.update("NUMBER", "1")
        return "prox", [h, Tree("term", step) if len(step) > 1 else (*step, one)[0]]
    if atom in _FORMS:
        return str(atom), below
    if len(below) != 1 or kind_of(below[0]) != "NAME":
        return None
    name = below[0].removeprefix(BOLD)
    if not is_free(f"{atom}_{name}", context):
        return None
    word, sign = ("bregman", GRADIENT) if atom in ("D", "B") else ("proj", OUTSIDE)
    return (word, below) if sign + name in context.names.functions else None


def optimum(context: ReadingState, point: Node, side: Node) -> list[Boolean] | None:
    """What `point = argmin ...` says, if the side is such. The objective reaches to its end."""
    first = side.children[0] if kind_of(side) == "sum" else side
    if kind_of(first) != "term":
        return None
    (word, scripts), rest = split_scripts(first.children[0]), first.children[1:]
    if word not in ("argmin", "argmax") or not is_free(word, context):
        return None
    items = items_of(rest[0]) if bracket_of(rest[0]) == "paren" else []
    if [sign.type for sign, _ in scripts] == ["SUB"]:
        body, over = Tree("term", rest) if rest[1:] else rest[0], unwrapped(scripts[0][1])
        body = body if side is first else Tree("sum", [body, *side.children[1:]])
    elif len(items) == 2 and side is first and not (scripts or rest[1:]):
        body, over = items
    else:
        raise context.error(f"write {word}(objective, u), or {word}(objective, u in C)", side)
    return _optimal(context, context.expression(point), body, over, word == "argmin")


def _optimal(
    context: ReadingState, point: Expr, body: Node, over: Node, least: bool
) -> list[Boolean]:
    variable, *within = over.children if kind_of(over) == "chain" else [over]
    space = space_of(over)
    if not is_name(variable) or (within and not space and (within[0] != "in" or within[2:])):
        raise context.error("expected a variable, and perhaps its set, as in u in C", over)
    region = _region(context, within[1]) if within and not space else ""
    found = named(context, *split_scripts(variable))
    if found.indices or found.name in (*context.scope.abbreviations, *context.names.integers):
        raise context.error("this is not a variable here; use a new letter", variable)
    u = Symbol(found.name)
    objective, needs = context.recording(lambda: context.expression(body))
    if u not in objective.free_symbols or any(u in need.free_symbols for need in needs):
        raise context.error(f"the objective must hold {u}, and be defined for every {u}", body)
    context.needs += needs
    own = Symbol("#point")
    best = relation(substitute(objective, {u: own}), "<=" if least else ">=", objective)
    best = sp.Implies(classes.member(u, region), best, evaluate=False) if region else best
    space = VECTORS if region or context.names.is_vector(point) else space
    law = binding(context, u.name, space, best)(best)
    return [*[classes.member(point, region)] * bool(region), substitute(law, {own: point})]

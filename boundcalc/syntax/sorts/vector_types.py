"""Which names are vectors, and whether a formula uses them as vectors."""

from collections.abc import Iterable, Iterator, Sequence

import sympy as sp
from sympy import Basic
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...core.errors import BoundcalcError
from ...terms.build import substitute
from ...terms.claims import Names
from ...terms.function_classes import GRADIENT, class_of, is_step
from ...terms.hessians import HESSIAN
from ...terms.linear_algebra import SIGNATURES, is_operation
from ...terms.nodes import (
    REALS,
    VECTORS,
    Expect,
    ForAll,
    dot,
    has_space,
    is_entry,
    norm,
    subterms,
    unknowns,
)
from ...terms.sorts import IllSorted, sort_of
from ..printing.to_text import text

# No formula can spell these, so a bound variable stays apart from its namesakes.
_MARKS = {REALS: "#number", VECTORS: "#vector"}


def infer_vectors(formulas: Iterable[Basic], names: Names) -> Names:
    """Declare each name that can only be a vector, such as `u` in `norm(2*u)`."""
    found = _inferred(list(formulas), names).vectors
    return names.adding(vectors=(name for name in found if "#" not in name))


def vector_variables(formulas: Sequence[Basic], names: Names) -> set[str]:
    """What a `for all` took for numbers, but can only be vectors: variables, and functions."""
    found = _inferred(formulas, names).vectors if any(map(has_space, formulas)) else frozenset()
    bound = {name.removesuffix(_MARKS[REALS]) for name in found if name.endswith(_MARKS[REALS])}
    return bound | found & {law.function.name for law in map(class_of, formulas) if law}


def _unbound(formula: Basic) -> Iterator[Basic]:
    """The relations, in which the variable of each `for all` is marked with its sort."""
    if not (has_space(formula) and isinstance(formula, Boolean) and not formula.is_Relational):
        yield formula
    elif isinstance(formula, ForAll):
        body, (x, over, *_) = formula.args
        yield from _unbound(substitute(body, {x: sp.Symbol(x.name + _MARKS.get(over, ""))}))
    else:
        yield from (part for arg in formula.args for part in _unbound(arg))


def _arguments(formulas: Sequence[Basic]) -> list[list[tuple[Basic, Basic]]]:
    """For each place of each function that a `for all` speaks of, its arguments and values."""
    general = {_stem(name) for f in formulas if has_space(f) for name in unknowns(f)}
    places: dict[tuple[str, int], list[tuple[Basic, Basic]]] = {}
    for formula in formulas if general else ():
        for value in (node for part in _unbound(formula) for node in subterms(part)):
            is_value = isinstance(value, AppliedUndef) and not is_entry(value)
            if is_value and _stem(value.name) in general:
                for position, arg in enumerate(value.args):
                    places.setdefault((_stem(value.name), position), []).append((arg, value))
    return list(places.values())


def _stem(name: str) -> str:
    """A gradient and a Hessian take what their function takes."""
    return name.removeprefix(GRADIENT).removeprefix(HESSIAN)


def _with_marked(formulas: Sequence[Basic], names: Names) -> Names:
    limits = (node.args[1] for f in formulas if has_space(f) for node in f.atoms(ForAll))
    return names.adding(
        vectors=(x.name + _MARKS[over] for x, over, *_ in limits if over == VECTORS)
    )


def _inferred(formulas: Sequence[Basic], names: Names) -> Names:
    linked = [tuple(arg for arg, _ in place) for place in _arguments(formulas)]
    names, formulas = _with_marked(formulas, names), [p for f in formulas for p in _unbound(f)]
    places = [arg for f in formulas for node in f.atoms(norm, dot) for arg in node.args]
    for node in (node for f in formulas for node in f.atoms(AppliedUndef) if " " in node.name):
        kinds = SIGNATURES[node.name].arguments if is_operation(node) else "v".rjust(len(node.args))
        places += [node] * is_step(node)
        places += (arg for arg, kind in zip(node.args, kinds, strict=False) if kind == "v")
    if not places and not names.vectors:
        return names
    linked += [node.args for f in formulas for node in f.atoms(sp.Eq, sp.Add)]
    while True:
        beside = [part for parts in linked if any(map(names.is_vector, parts)) for part in parts]
        found = {name for place in places + beside for name in _forced(place, names)}
        if not found:
            return names
        names = names.adding(vectors=found)


def _forced(node: Basic, names: Names) -> set[str]:
    """The undeclared names that must be vectors if this is one."""
    if isinstance(node, sp.Symbol | AppliedUndef):
        return {node.name} - names.vectors - names.integers - SIGNATURES.keys()
    if isinstance(node, sp.Sum | Expect):
        return _forced(node.args[0], names.under(node) if isinstance(node, sp.Sum) else names)
    if node.is_Add:
        return {name for term in node.args for name in _forced(term, names)}
    if node.is_Mul:
        declared = [factor for factor in node.args if names.is_vector(factor)]
        possible = [factor for factor in node.args if _may_be_vector(factor, names)]
        candidates = declared or [f for f in possible if _looks_like_vector(f, names)] or possible
        return _forced(candidates[0], names) if len(candidates) == 1 else set()
    return set()


def _looks_like_vector(node: Basic, names: Names) -> bool:
    """Whether this is a gradient, `x_t` for a vector `x`, or a sum with one of them in it."""
    if node.is_Add or node.is_Mul:
        return any(_looks_like_vector(arg, names) for arg in node.args)
    named = isinstance(node, sp.Symbol | AppliedUndef)
    return named and node.name.split("_")[0] in ("nabla", *names.vectors)


def _may_be_vector(node: Basic, names: Names) -> bool:
    if isinstance(node, sp.Symbol | AppliedUndef):
        return node.name not in names.integers and node.name not in SIGNATURES
    if isinstance(node, sp.Sum | Expect):
        return _may_be_vector(node.args[0], names)
    if node.is_Add or node.is_Mul:
        return (all if node.is_Add else any)(_may_be_vector(arg, names) for arg in node.args)
    return isinstance(node, sp.Piecewise)


def check_arguments(formulas: Sequence[Basic], names: Names) -> None:
    """Refuse a function of vectors in one place and of numbers in another.

    What is said of it for all of the one sort would say nothing about the other.
    """
    inside = _with_marked(formulas, names)
    for place in _arguments(formulas):
        uses = {inside.is_vector(arg): value for arg, value in place if arg != 0}
        if len(uses) > 1:
            marked = sp.Tuple(*uses.values()).free_symbols
            plain = {x: sp.Symbol(x.name.partition("#")[0]) for x in marked}
            vector, number = (text(substitute(uses[kind], plain)) for kind in (True, False))
            raise BoundcalcError(
                f"{vector} takes a vector, but {number} takes a number; declare the vectors"
            )


def check_types(formula: Basic, names: Names) -> None:
    """Refuse a formula that uses a term of one sort as another, such as a vector as a number."""
    try:
        sort_of(formula, names)
    except IllSorted as fault:
        words, *terms = fault.args
        raise BoundcalcError(words.format(*map(text, terms))) from None

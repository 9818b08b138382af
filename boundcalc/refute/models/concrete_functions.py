"""Formulas for the functions of which a hypothesis speaks for all reals or vectors.

A table of values would meet such a hypothesis only at its own arguments. So each of these functions
gets a formula for every argument, with some parameters for the search to choose.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ...core.budget import Effort
from ...terms.build import absolute, build, cases, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.nodes import BINDERS, SPACES, Expect, ForAll, dot, has_space, names_in, norm, unknowns
from .unrolling import ARGUMENT, DIRECTION, Shape

# How many families of formulas are tried, in how many shapes, and up to which dimension.
_LIMITS = {Effort.QUICK: (3, 1, 1), Effort.NORMAL: (None, 3, 1), Effort.DEEP: (None, None, 2)}
Rules = dict[str, sp.Lambda]


class _Function(NamedTuple):
    name: str
    variables: tuple[Symbol, ...]
    u: Symbol  # the one among them for which the hypothesis puts every value
    takes_vector: bool
    is_vector: bool

    @property
    def square(self) -> Expr:
        return (norm(self.u) if self.takes_vector else self.u) ** 2

    @property
    def curves(self) -> tuple[Expr, ...]:
        """One with a corner and then, of a number, one with a jump and one that grows quickly."""
        if self.takes_vector:
            return (norm(self.u),)
        step = cases((1, relation(self.u, ">", 0)), (0, sp.true))
        return absolute(self.u), step, sp.exp(self.own("rate") * self.u)

    @property
    def coordinate(self) -> Expr:
        return dot(DIRECTION, self.u) if self.takes_vector else self.u

    def own(self, letter: str) -> Symbol:
        return _parameter(f"{letter} {self.name}")


def _parameter(name: str) -> Symbol:
    """A leading space keeps the name apart from the user's."""
    return Symbol(f" {name}")


def with_functions(claim: Claim, shapes: Iterator[Shape], effort: Effort) -> Iterator[Shape]:
    """Each of the shapes with each family of formulas, if the claim needs any."""
    laws = list(filter(has_space, (*claim.given, *claim.defined)))
    functions = {f.name: f for law in laws for f in _functions(law, claim.names, frozenset())}
    if not functions:
        yield from shapes
        return
    most_families, most_shapes, most_dimensions = _LIMITS[effort]
    # Whole values are sure only if they are constant.
    defined = dict.fromkeys(claim.names.integers & functions.keys(), sp.S.Zero)
    defined = _on_bounds(laws, (sp.Eq,), claim.names, defined)
    bounds = _on_bounds(laws, (sp.Rel,), claim.names, defined)
    found = _families(list(functions.values()), defined, bounds)
    families = list(islice(dict.fromkeys(tuple(f.items()) for f in found), most_families))
    for shape in islice((s for s in shapes if s.dimension <= most_dimensions), most_shapes):
        for family in families:
            yield replace(shape, rules=tuple((dict(shape.rules) | dict(family)).items()))


def _functions(node: Basic, names: Names, bound: frozenset[Symbol]) -> Iterator[_Function]:
    if isinstance(node, BINDERS):
        x, over, *_ = node.args[1]
        names, bound = names.under(node), bound | {x} if over in SPACES else bound - {x}
    if isinstance(node, AppliedUndef):
        variables = _variables(node)
        for u, arg in reversed(list(zip(variables, node.args, strict=True))):
            if arg.free_symbols & bound:
                yield _Function(
                    node.name, variables, u, names.is_vector(arg), names.is_vector(node)
                )
    for arg in node.args:
        yield from _functions(arg, names, bound)


def _variables(value: Expr) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"{ARGUMENT} {n}") for n in range(len(value.args)))


def _on_bounds(
    laws: Sequence[Basic], signs: tuple[type, ...], names: Names, known: Mapping[str, Expr]
) -> dict[str, Expr]:
    """The functions that sit on their bounds, as 1/s does for f(s) ≤ 1/s for all s > 0."""
    found = dict(known)
    for name, formula in (pair for law in laws for pair in _bounds_in(law, signs, names)):
        reached = unknowns(formula)
        for _ in found:
            reached = reached.union(*(unknowns(found[n]) for n in reached & found.keys()))
        if name not in reached:
            found.setdefault(name, formula)
    return found


def _bounds_in(law: Basic, signs: tuple[type, ...], names: Names) -> Iterator[tuple[str, Expr]]:
    bound, guards = set[Symbol](), list[Basic]()
    while isinstance(law, ForAll | sp.Implies):
        if isinstance(law, ForAll):
            bound.add(law.args[1][0])
            law, names = law.args[0], names.under(law)
        else:
            guard, law = law.args
            guards.append(guard)
    sides = law.args
    for value, formula in (sides, sides[::-1]) if isinstance(law, signs) else ():
        if not isinstance(value, AppliedUndef) or not set(value.args) <= bound:
            continue
        if domain_of(formula, names):
            formula = cases((formula, build(sp.And, *guards)), (0, sp.true))
        formula = substitute(formula, dict(zip(value.args, _variables(value), strict=True)))
        plain = not (formula.has(Expect) or formula.free_symbols & bound)
        if plain and not names_in(formula) & names.random:
            yield value.name, formula


def _families(
    functions: list[_Function], defined: Mapping[str, Expr], bounds: Mapping[str, Expr]
) -> Iterator[Rules]:
    """The likeliest first. In most of them the vectors are the gradients of the numbers."""
    a, b = _parameter("curvature"), _parameter("slope")

    def family(formulas: Mapping[_Function, Expr], fixed: Mapping[str, Expr]) -> Rules:
        chosen = {f: {f.name: formulas[f], **fixed, **defined}[f.name] for f in functions}
        return {f.name: sp.Lambda(f.variables, formula) for f, formula in chosen.items()}

    def quadratic(f: _Function, a: Expr, b: Expr, derivative: _Function | None = None) -> Expr:
        if f.is_vector:
            return a * f.u + b * DIRECTION if f.takes_vector else (a * f.u + b) * DIRECTION
        if f == derivative:
            return a * f.coordinate + b
        return a * f.square / 2 + b * f.coordinate + f.own("level")

    zero = sp.S.Zero
    constant = {f: quadratic(f, zero, zero) for f in functions}
    numbers = [f for f in functions if not f.is_vector]
    derivatives = [f for f in numbers if not f.takes_vector][:3] if len(numbers) > 1 else []
    yield family(constant, bounds)
    for slope in (zero, b):
        for derivative in (None, *derivatives):
            yield family({f: quadratic(f, a, slope, derivative) for f in functions}, {})
        yield family(constant, {})
    yield family({f: quadratic(f, zero, b) for f in functions}, {})
    yield family({f: quadratic(f, f.own("curvature"), f.own("slope")) for f in functions}, {})
    yield family({f: quadratic(f, f.own("curvature"), f.own("slope")) for f in functions}, bounds)
    if bounds != defined:
        shifted = {f.name: bounds[f.name] + f.own("level") for f in numbers if f.name in bounds}
        yield family(constant, {**bounds, **shifted})
    for curves in zip(*(f.curves for f in numbers if numbers == functions), strict=False):
        pairs = zip(numbers, curves, strict=True)
        yield family({f: f.own("scale") * curve + f.own("level") for f, curve in pairs}, {})

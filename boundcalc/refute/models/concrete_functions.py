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
from ...terms.function_classes import GRADIENT, OUTSIDE, PROJECTION, PROX
from ...terms.hessians import HESSIAN, ties_hessian
from ...terms.linear_algebra import IDENTITY, is_operation
from ...terms.nodes import BINDERS, SPACES, Expect, ForAll, dot, has_space, names_in, norm, unknowns
from .class_members import Rules, gradient_of, in_closed_form, plain_sets, proximal_map
from .interpolation import as_tables
from .unrolling import ARGUMENT, DIRECTION, Shape, turned

# How many families of formulas are tried, in how many shapes, and up to which dimension.
_LIMITS = {Effort.QUICK: (3, 1, 1), Effort.NORMAL: (None, 3, 2), Effort.DEEP: (None, None, 2)}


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


def with_functions(
    claim: Claim, shapes: Iterator[Shape], effort: Effort
) -> Iterator[tuple[Claim, Shape]]:
    """Each of the shapes with each family of formulas, if the claim needs any."""
    laws = list(filter(has_space, (*claim.given, *claim.defined)))
    functions = {f.name: f for law in laws for f in _functions(law, claim.names, frozenset())}
    if not functions:
        yield from ((claim, shape) for shape in shapes)
        return
    held = frozenset[str]().union(*map(unknowns, (claim.goal, *claim.given)))
    for name, f in list(functions.items()):
        own = name.removeprefix(GRADIENT).removeprefix(HESSIAN)
        if own != name and (own in held or HESSIAN + own in held):
            functions.setdefault(own, f._replace(name=own, is_vector=False))
    most_families, most_shapes, most_dimensions = _LIMITS[effort]
    # Whole values are sure only if they are constant.
    defined = dict.fromkeys(claim.names.integers & functions.keys(), sp.S.Zero)
    defined = _on_bounds(laws, (sp.Eq,), claim.names, defined)
    bounds = _on_bounds(laws, (sp.Rel,), claim.names, defined)
    free = [f for name, f in functions.items() if " " not in name and not name.startswith(HESSIAN)]
    found = (_consistent(family, functions, held) for family in _families(free, defined, bounds))
    found = (
        each for family in found if family is not None for each in _with_sets(family, functions)
    )
    families = list(islice(dict.fromkeys(tuple(f.items()) for f in found), most_families))
    # Values and gradients at a few points say nothing of a Hessian.
    tabulated = effort > Effort.QUICK and claim.goal is not sp.false and not ties_hessian(claim)
    tables = as_tables(claim) if tabulated else None
    chosen = islice((s for s in shapes if s.dimension <= most_dimensions), most_shapes)
    turning = [family for family in families if any(rule.has(turned) for _, rule in family)]
    for shape in chosen:
        # What is left to find in the plane is mostly a rotation.
        plain = [family for family in families if family not in turning]
        for family in (*turning, *plain) if shape.dimension == 2 else plain:
            rules = dict(shape.rules) | dict(family)
            yield in_closed_form(claim, rules), replace(shape, rules=tuple(rules.items()))
        if tables and not shape.uniform:
            yield tables[0], replace(shape, pairwise=tables[1])


def _consistent(
    family: Rules, functions: Mapping[str, _Function], held: frozenset[str]
) -> Rules | None:
    """With the true gradient, proximal map and Hessian of each function."""
    found = dict(family)
    for name, rule in family.items():
        f, takers = functions[name], (GRADIENT + name, PROX + name, HESSIAN + name)
        if name.startswith(GRADIENT) and rule.has(turned):
            return None
        if f.is_vector or held.isdisjoint(takers):
            continue
        if (gradient := gradient_of(rule, f.u, f.takes_vector)) is None:
            return None
        found[takers[0]] = sp.Lambda(f.variables, gradient.stretch * f.u + gradient.shift)
        found[takers[2]] = sp.Lambda(f.variables, gradient.stretch * IDENTITY)
        variables = _variables(len(f.variables) + 1)
        found[takers[1]] = sp.Lambda(variables, proximal_map(gradient, *variables[-2:]))
    return {name: rule for name, rule in found.items() if name in held or name in family}


def _with_sets(family: Rules, functions: Mapping[str, _Function]) -> Iterator[Rules]:
    """Every set is the whole space, or the origin, or a half-space."""
    regions = [name.removeprefix(OUTSIDE) for name in functions if name.startswith(OUTSIDE)]
    [u] = _variables(1)
    for kind in plain_sets(u)[: None if regions else 1]:
        pairs = (zip((OUTSIDE + name, PROJECTION + name), kind, strict=True) for name in regions)
        rules = {name: sp.Lambda((u,), formula) for pair in pairs for name, formula in pair}
        yield family | {name: rule for name, rule in rules.items() if name in functions}


def _functions(node: Basic, names: Names, bound: frozenset[Symbol]) -> Iterator[_Function]:
    if isinstance(node, BINDERS):
        x, over, *_ = node.args[1]
        names, bound = names.under(node), bound | {x} if over in SPACES else bound - {x}
    if isinstance(node, AppliedUndef) and not is_operation(node):
        variables = _variables(len(node.args))
        for u, arg in reversed(list(zip(variables, node.args, strict=True))):
            if arg.free_symbols & bound:
                yield _Function(
                    node.name, variables, u, names.is_vector(arg), names.is_vector(node)
                )
    for arg in node.args:
        yield from _functions(arg, names, bound)


def _variables(count: int) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"{ARGUMENT} {n}") for n in range(count))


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
        variables = _variables(len(value.args))
        formula = substitute(formula, dict(zip(value.args, variables, strict=True)))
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
    if operators := [f for f in functions if f.is_vector and f.takes_vector]:
        spirals = {f: a * f.u + f.own("turn") * turned(f.u) for f in operators}
        yield family(constant | spirals, {})
    if operators and numbers:
        cones = {f: b * norm(f.u) for f in numbers if f.takes_vector}
        for f in operators:
            size = norm(f.u)
            cones[f] = cases((b * f.u / size, relation(size, ">", 0)), (b * DIRECTION, sp.true))
        yield family(constant | cones, {})
    if bounds != defined:
        shifted = {f.name: bounds[f.name] + f.own("level") for f in numbers if f.name in bounds}
        yield family(constant, {**bounds, **shifted})
    for curves in zip(*(f.curves for f in numbers if numbers == functions), strict=False):
        pairs = zip(numbers, curves, strict=True)
        yield family({f: f.own("scale") * curve + f.own("level") for f, curve in pairs}, {})

"""Classes of functions, operators and sets. Each is a name for one inequality at all vectors.

So the kernel knows nothing of them, and a hypothesis that is written out serves as well. A proximal
point, a projection and the test for membership are unknown functions, of which `with_class_laws`
states what their names say.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from .build import absolute, build, fresh_symbol, relation
from .claims import Claim
from .nodes import (
    REALS,
    VECTORS,
    ForAll,
    dot,
    function,
    has_space,
    is_entry,
    norm,
    subterms,
    unknowns,
)

GRADIENT = "nabla_"
# No formula can spell a name with a space. A set is where its `OUTSIDE` is not positive.
PROX, PROJECTION, OUTSIDE = "prox ", "proj ", "outside "
Map = Callable[[Expr], Expr]


class Family(NamedTuple):
    """A function of one vector, such as f, or the member f_i of several."""

    name: str
    indices: tuple[Expr, ...] = ()

    def __call__(self, point: Expr) -> Expr:
        return function(self.name)(*self.indices, point)

    @property
    def gradient(self) -> "Family":
        return Family(GRADIENT + self.name, self.indices)


def bregman(f: Family, v: Expr, u: Expr) -> Expr:
    """How far f at v is above its tangent at u."""
    return f(v) - f(u) - dot(f.gradient(u), v - u)


class ClassRecord(NamedTuple):
    name: str
    law: Callable[..., tuple[Expr, str, Expr]]  # of the function, u, v and any constant
    has_constant: bool = True
    of_operators: bool = False  # whether the values are vectors


def _pairing(f: Family, u: Expr, v: Expr) -> Expr:
    return dot(f(u) - f(v), u - v)


_operators = partial(ClassRecord, of_operators=True)
CLASSES = (
    ClassRecord(
        "smooth", lambda f, u, v, c: (absolute(bregman(f, v, u)), "<=", c / 2 * norm(v - u) ** 2)
    ),
    ClassRecord("convex", lambda f, u, v: (f(v), ">=", f(v) - bregman(f, v, u)), False),
    ClassRecord(
        "strongly_convex", lambda f, u, v, c: (bregman(f, v, u), ">=", c / 2 * norm(v - u) ** 2)
    ),
    ClassRecord("lipschitz", lambda f, u, v, c: (absolute(f(u) - f(v)), "<=", c * norm(u - v))),
    ClassRecord("PL", lambda f, u, v, c: (2 * c * (f(u) - f(v)), "<=", norm(f.gradient(u)) ** 2)),
    _operators("lipschitz", lambda f, u, v, c: (norm(f(u) - f(v)), "<=", c * norm(u - v))),
    _operators("nonexpansive", lambda f, u, v: (norm(f(u) - f(v)), "<=", norm(u - v)), False),
    _operators("monotone", lambda f, u, v: (_pairing(f, u, v), ">=", 0), False),
    _operators(
        "strongly_monotone", lambda f, u, v, c: (_pairing(f, u, v), ">=", c * norm(u - v) ** 2)
    ),
    _operators(
        "cocoercive", lambda f, u, v, c: (_pairing(f, u, v), ">=", c * norm(f(u) - f(v)) ** 2)
    ),
)
SMOOTH, CONVEX, STRONGLY_CONVEX, LIPSCHITZ, _PL, LIPSCHITZ_OPERATOR = CLASSES[:6]


def _variables(letters: str, *taken: Expr) -> list[Symbol]:
    return [fresh_symbol(letter, *taken) for letter in letters]


def in_class(record: ClassRecord, f: Family, *constant: Expr) -> Boolean:
    """A class's constant is not negative."""
    u, v = _variables("uv", *f.indices, *constant)
    body = relation(*record.law(f, u, v, *constant))
    body = build(sp.And, body, relation(constant[0], ">=", 0)) if constant else body
    return ForAll(ForAll(body, (v, VECTORS)), (u, VECTORS))


def gradient_bound(f: Family, bound: Expr) -> Boolean:
    [u] = _variables("u", *f.indices, bound)
    return ForAll(relation(norm(f.gradient(u)), "<=", bound), (u, VECTORS))


def member(point: Expr, region: str) -> Boolean:
    return relation(function(OUTSIDE + region)(point), "<=", 0)


def convex_set(region: str) -> Boolean:
    u, v, t = _variables("uvt")
    guards = (member(u, region), member(v, region), relation(t, ">=", 0), relation(t, "<=", 1))
    between = ForAll(member(u + t * (v - u), region), (t, REALS), build(sp.And, *guards))
    return ForAll(ForAll(between, (v, VECTORS)), (u, VECTORS))


def minimises(point: Expr, objective: Map, u: Symbol, region: str = "") -> Boolean:
    """That no point of the region, or no vector at all, is better."""
    best = relation(objective(point), "<=", objective(u))
    return ForAll(best, (u, VECTORS), member(u, region) if region else None)


def minimiser(point: Expr, f: Family, region: str = "") -> Boolean:
    return minimises(point, f.__call__, fresh_symbol("u", point, *f.indices), region)


class Membership(NamedTuple):
    """That a function is in a class."""

    record: ClassRecord
    function: Family
    constant: tuple[Expr, ...]


@lru_cache(1 << 10)
def class_of(law: Basic) -> Membership | None:
    """What `in_class` made the formula from."""
    if not (isinstance(law, ForAll) and isinstance(inner := law.args[0], ForAll)):
        return None
    u, body = law.args[1][0], inner.args[0]
    signs = [part.lhs for part in body.args if isinstance(part, sp.Ge) and not part.has(u)]
    values = (value for value in body.atoms(AppliedUndef) if value.args[-1:] == (u,))
    for f in (Family(value.name, value.args[:-1]) for value in values):
        for record in (record for record in CLASSES if record.has_constant == len(signs)):
            if in_class(record, f, *signs) == law:
                return Membership(record, f, tuple(signs))
    return None


def minimised(law: Basic) -> tuple[Expr, Family] | None:
    """What `minimiser` made the formula from, with no region."""
    least = law.args[0].lhs if isinstance(law, ForAll) and isinstance(law.args[0], sp.Le) else None
    if not (isinstance(least, AppliedUndef) and least.args) or is_entry(least):
        return None
    found = least.args[-1], Family(least.name, least.args[:-1])
    return found if minimiser(*found) == law else None


def convex_region(law: Basic) -> str | None:
    """What `convex_set` made the formula from."""
    regions = (name.removeprefix(OUTSIDE) for name in unknowns(law) if name.startswith(OUTSIDE))
    return next((region for region in regions if convex_set(region) == law), None)


def is_step(node: Basic) -> bool:
    """Whether it is a proximal point or a projection."""
    return isinstance(node, AppliedUndef) and node.name.startswith((PROX, PROJECTION))


def step_laws(name: str, arguments: int) -> list[Boolean]:
    """What defines the proximal map or the projection of this name."""
    x, u, eta = *_variables("xu"), Symbol("eta")
    if name.startswith(PROJECTION):
        region, point = name.removeprefix(PROJECTION), function(name)(x)
        laws = member(point, region), minimises(point, lambda w: norm(w - x) ** 2, u, region)
        return [ForAll(law, (x, VECTORS)) for law in laws]
    indices = tuple(Symbol(f"i_{n}") for n in range(arguments - 2))
    h, point = Family(name.removeprefix(PROX), indices), function(name)(*indices, eta, x)
    law = ForAll(minimises(point, lambda w: h(w) + norm(w - x) ** 2 / (2 * eta), u), (x, VECTORS))
    law = ForAll(law, (eta, REALS), relation(eta, ">", 0))
    for index in indices:
        law = ForAll(law, (index, -sp.oo, sp.oo))
    return [law]


def _consequences(law: Basic, given: Iterable[Basic], held: frozenset[str]) -> Iterator[Boolean]:
    """What a hypothesis means beyond its inequality, in a space that is more than a point."""
    if isinstance(law, ForAll) and law.args[1][1] not in (REALS, VECTORS):
        yield from (ForAll(c, law.args[1]) for c in _consequences(law.args[0], (), held))
    elif found := class_of(law):
        record, f, constant = found
        yield from (relation(c, ">=", 0) for c in constant)
        if record is LIPSCHITZ and f.gradient.name in held:
            yield gradient_bound(f, *constant)
        for other in filter(None, map(class_of, given)) if record is SMOOTH else ():
            if other[:2] == (STRONGLY_CONVEX, f):
                yield relation(other.constant[0], "<=", constant[0])
    if (bound := _lipschitz_gradient(law)) and bound[0].name in held:
        yield from (in_class(SMOOTH, *bound), relation(bound[1], ">=", 0))


def _lipschitz_gradient(law: Basic) -> tuple[Family, Expr] | None:
    """The f and L of ‖∇f(u) − ∇f(v)‖ ≤ L‖u − v‖ for all u, v, which says that f is smooth."""
    if not (isinstance(law, ForAll) and isinstance(inner := law.args[0], ForAll)):
        return None
    (u, first, *_), (v, second, *_), body = law.args[1], inner.args[1], inner.args[0]
    if (found := class_of(law)) and found.record is LIPSCHITZ_OPERATOR:
        [body] = (part for part in body.args if part.has(u))
    if not (first == second == VECTORS and isinstance(body, sp.Le | sp.Ge)):
        return None
    for value in body.lts.atoms(AppliedUndef):
        f = Family(value.name.removeprefix(GRADIENT), value.args[:-1])
        gaps = norm(f.gradient(u) - f.gradient(v)), norm(f.gradient(v) - f.gradient(u))
        for constant in (body.gts / norm(u - v), body.gts / norm(v - u)):
            if body.lts in gaps and not sp.Tuple(constant, *f.indices).has(u, v):
                return f, constant
    return None


def with_class_laws(claim: Claim) -> Claim:
    """The claim with all that its classes, projections and proximal points say."""
    formulas = (claim.goal, *claim.given)
    held, laws = frozenset[str]().union(*map(unknowns, formulas)), filter(has_space, claim.given)
    found = [c for law in laws for c in _consequences(law, claim.given, held)]
    if any(name.startswith((PROX, PROJECTION)) for name in held):
        steps = {(s.name, len(s.args)) for f in formulas for s in subterms(f) if is_step(s)}
        found += (law for step in sorted(steps) for law in step_laws(*step))
    new = [each for each in dict.fromkeys(found) if each not in claim.given]
    return claim.assuming(*new) if new else claim

"""What follows if a function lies above or below parabolas that touch it.

Let f be convex and L-smooth, with gradient g. At any w, f(w) is above the tangent at x and below
the parabola at y. The gap between those two is least at w = y − (g(y) − g(x))/L, which gives

    ‖g(y) − g(x)‖² ≤ 2L·(f(y) − f(x) − ⟨g(x), y − x⟩).

The same works for any curvature below L in the place of 0. These are the interpolation inequalities
of Taylor, Hendrickx and Glineur (2017). Each is two instances of the hypotheses, so none is cited.
A hypothesis is recognised by its terms, however it is written and whatever the gradient is called.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import permutations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, weakened
from ....kernel.rules.vectors import semidefinite
from ....kernel.sequents import Sequent
from ....terms.build import relation, substitute
from ....terms.claims import Names
from ....terms.nodes import dot, free, norm
from ....terms.sorts import Sort
from ...matching import instance_at, opened
from ...wording import said
from ..contexts.atoms import INEQUALITIES, collect, conjuncts, gap, nested_atoms, unique
from ..contexts.context import Context
from ..contexts.linear_forms import linear_form
from ..contexts.lowest_terms import tidy
from ..contexts.restating import added
from ..contexts.to_scalar import derived
from .laws import Derived, is_met, laws_of, one_side, without_bars

_POINT = Symbol("?")


class Parabola(NamedTuple):
    """f(v) is above (`side` +1) or below the tangent at u plus curvature/2·‖v − u‖²."""

    side: int
    curvature: Expr
    why: Callable[[Expr, Expr], tuple[Expr, Sequent]]  # a multiplier, and the instance at u, v


class Floor(NamedTuple):
    level: Expr
    why: Callable[[Expr], tuple[Expr, Sequent]]


@dataclass
class Curved:
    """One function, whose value and gradient are written at `_POINT`."""

    ctx: Context
    written: tuple[Expr, Expr]
    parabolas: list[Parabola] = field(default_factory=list)
    floors: list[Floor] = field(default_factory=list)
    points: dict[Expr, None] = field(default_factory=dict)

    def value(self, x: Expr) -> Expr:
        return substitute(self.written[0], {_POINT: x})

    def gradient(self, x: Expr) -> Expr:
        return substitute(self.written[1], {_POINT: x})

    def excess(self, curvature: Expr, x: Expr, y: Expr) -> Expr:
        """How far f(y) is above a parabola that touches f at x."""
        tangent = self.value(x) + dot(self.gradient(x), y - x)
        return self.value(y) - tangent - curvature / 2 * norm(y - x) ** 2

    def drift(self, curvature: Expr, x: Expr, y: Expr) -> Expr:
        """How far the gradient at y is from that of the parabola."""
        return self.gradient(y) - self.gradient(x) - curvature * (y - x)

    def on(self, side: int) -> list[Parabola]:
        return [parabola for parabola in self.parabolas if parabola.side == side]

    def touching(self, parabola: Parabola, x: Expr, y: Expr) -> Derived:
        fact = relation(parabola.side * self.excess(parabola.curvature, x, y), ">=", 0)
        return fact, lambda: added(self.ctx, fact, parabola.why(x, y))

    def pairs(self) -> Iterator[tuple[Parabola, Parabola, Expr]]:
        """An upper and a lower parabola, and a curvature that is at most the lower one's."""
        for upper in self.on(-1):
            found: dict[Expr, Parabola] = {}
            for lower in self.on(1):
                found.setdefault(lower.curvature, lower)
            for least in (sp.S.Zero, -upper.curvature):
                enough = (p for p in self.on(1) if self.ctx.shows(p.curvature, ">=", least))
                if least not in found and (flatter := next(enough, None)):
                    found[least] = flatter
            yield from ((upper, lower, least) for least, lower in found.items())

    def squeezed(
        self, upper: Parabola, lower: Parabola, least: Expr, x: Expr, y: Expr, step: Expr
    ) -> list[tuple[Expr, Sequent]]:
        """The two parabolas at one step from y, along the drift."""
        w = y - step * self.drift(least, x, y)
        spare = (lower.curvature - least) / 2
        squares = [(spare, square(self.ctx, w - x))] if spare != 0 else []
        return [upper.why(y, w), lower.why(x, w), *squares]

    def interpolation(
        self, upper: Parabola, lower: Parabola, least: Expr, x: Expr, y: Expr
    ) -> Derived:
        """For a curvature that is less than the upper one."""
        room = upper.curvature - least
        fact = relation(
            norm(self.drift(least, x, y)) ** 2, "<=", 2 * room * self.excess(least, x, y)
        )

        def reason() -> Sequent:
            parts = self.squeezed(upper, lower, least, x, y, 1 / room)
            theorem = added(self.ctx, fact, *((2 * room * c, each) for c, each in parts))
            return said(theorem, "by these two instances")

        return fact, Later(reason)

    def parallel(self, upper: Parabola, lower: Parabola, least: Expr, x: Expr, y: Expr) -> Derived:
        """For a curvature that is not less than the upper one, there is no drift."""
        ctx, size, spare = self.ctx, norm(self.drift(least, x, y)), (least - upper.curvature) / 2
        fact = relation(size, "=", 0)

        def reason() -> Sequent:
            parts = [*self.squeezed(upper, lower, least, x, y, sp.S.One), upper.why(x, y)]
            parts += [(spare, square(ctx, v)) for v in (y - x, *size.args)]
            return vanishing_norm(ctx, size, parts)

        return fact, reason

    def above_floor(self, upper: Parabola, floor: Floor, x: Expr) -> Derived:
        """A step of 1/L gains ‖g‖²/2L, and ends above the floor."""
        size, twice = norm(self.gradient(x)), 2 * upper.curvature
        bound = relation(size**2, "<=", twice * (self.value(x) - floor.level))

        def reason() -> Sequent:
            w = x - self.gradient(x) / upper.curvature
            parts = [(twice * c, each) for c, each in (upper.why(x, w), floor.why(w))]
            return said(added(self.ctx, bound, *parts), "by these two instances")

        return bound, Later(reason)


def square(ctx: Context, vector: Expr) -> Sequent:
    return semidefinite((vector,), ((sp.S.One,),), ctx.names)


def vanishing_norm(ctx: Context, size: Expr, parts: list[tuple[Expr, Sequent]]) -> Sequent:
    theorem = added(ctx, relation(size**2, "<=", 0), *parts)
    return said(derived(ctx, relation(size, "=", 0), theorem), "by these instances")


class _LawShape(NamedTuple):
    """One inequality of a hypothesis, as `scale` times that of a parabola or a floor."""

    place: tuple[int, int]  # of the inequality among the conjuncts, and the side of its bars
    scale: Expr
    points: tuple[Symbol, ...]  # where the parabola touches, and where it is compared
    value: Expr
    gradient: Expr | None
    constant: Expr  # the curvature, or the floor's level


@lru_cache(256)
def _shapes(law: Boolean, vectors: frozenset[str]) -> tuple[_LawShape, ...]:
    sorts, body, guards = opened(law)
    points = [x for x, sort in sorts.items() if Sort.VECTOR in sort and x not in free(guards)]
    names = Names(vectors=vectors | {x.name for x, sort in sorts.items() if Sort.VECTOR in sort})
    found: list[_LawShape] = []
    for n, part in enumerate(conjuncts(body)):
        for side, plain in without_bars(part) if isinstance(part, INEQUALITIES) else ():
            found += _matching(gap(plain), (n, side), points, names)
    return tuple(found)


def _matching(
    difference: Expr, place: tuple[int, int], points: list[Symbol], names: Names
) -> Iterator[_LawShape]:
    applied = [term for term in nested_atoms(difference) if isinstance(term, AppliedUndef)]
    moves = partial(_holds_any, frozenset(points))

    def form(term: Expr) -> dict[Expr, Expr]:
        return linear_form(term, moves, partial(collect, varies=names.is_vector))

    terms = form(difference)
    for value in (term for term in applied if terms.get(term, sp.S.Zero).is_Rational):
        if (scale := terms.get(value, 0)) == 0 or len(own := set(value.args) & {*points}) != 1:
            continue
        [v] = own
        if scale > 0 and not moves(level := value - difference / scale):
            yield _LawShape(place, scale, (v,), _pattern(v, value), None, level)
        curvature = tidy(-2 * terms.get(norm(v) ** 2, sp.S.Zero) / scale)
        for gradient in filter(names.is_vector, applied):
            for u in (u for u in points if u != v and u in gradient.args):
                tangent = substitute(value, {v: u}) + dot(gradient, v - u)
                rest = difference - scale * (value - tangent - curvature / 2 * norm(v - u) ** 2)
                if not any(map(tidy, form(rest).values())):
                    written = _pattern(v, value), _pattern(u, gradient)
                    yield _LawShape(place, scale, (u, v), *written, curvature)


def _holds_any(variables: frozenset[Symbol], node: Expr) -> bool:
    return not variables.isdisjoint(free(node))


def _pattern(x: Symbol, term: Expr) -> Expr:
    return substitute(term, {x: _POINT})


def is_parabolic(law: Boolean, names: Names) -> bool:
    return any(shape.gradient is not None for shape in _shapes(law, names.vectors))


def curved_functions(ctx: Context, terms: Iterable[Expr]) -> list[Curved]:
    """The functions among the terms that a hypothesis puts above or below parabolas."""
    laws = laws_of(ctx)
    shapes = [(law, shape) for law in laws for shape in _shapes(law, ctx.names.vectors)]
    levels = (term for _, s in shapes if s.gradient is None for term in nested_atoms(s.constant))
    applied = [term for term in unique((*terms, *levels)) if isinstance(term, AppliedUndef)]
    found: dict[tuple[Expr, Expr], Curved] = {}
    for law, shape in sorted(shapes, key=lambda pair: pair[1].gradient is None):
        for values, points in _members(law, shape, applied).items():
            fixed, why = dict(values), partial(_instance, ctx, law, shape, dict(values))
            value, constant = (substitute(term, fixed) for term in (shape.value, shape.constant))
            if not _is_available(ctx, law, shape, fixed):
                continue
            if shape.gradient is None:
                for curved in (each for each in found.values() if each.written[0] == value):
                    curved.floors.append(Floor(constant, why))
                continue
            written = value, substitute(shape.gradient, fixed)
            curved = found.setdefault(written, Curved(ctx, written))
            curved.parabolas.append(Parabola(1 if shape.scale > 0 else -1, constant, why))
            curved.points.update(dict.fromkeys(x for x in points if ctx.defined(x)))
    return list(found.values())


def _members(
    law: Boolean, shape: _LawShape, applied: list[Expr]
) -> dict[tuple[tuple[Symbol, Expr], ...], list[Expr]]:
    """The values of the other variables, such as the i of f_i, each with its points."""
    others = [x for x in opened(law).sorts if x not in shape.points]
    found: dict[tuple[tuple[Symbol, Expr], ...], list[Expr]] = {}
    for pattern in filter(None, (shape.value, shape.gradient)):
        for term in (t for t in applied if t.func == pattern.func):
            values = dict(zip(pattern.args, term.args, strict=False))
            chosen = {x: values[x] for x in (*others, _POINT) if x in values}
            if len(chosen) > len(others) and substitute(pattern, chosen) == term:
                found.setdefault(tuple(chosen.items())[:-1], []).append(values[_POINT])
    return found


def _is_available(ctx: Context, law: Boolean, shape: _LawShape, fixed: dict[Symbol, Expr]) -> bool:
    if len(shape.points) == len(opened(law).sorts) and not opened(law).guards:
        return True
    values = [fixed.get(x, _POINT) for x in opened(law).sorts]
    found = instance_at(law, values, laws_of(ctx)[law], ctx.names, partial(is_met, ctx))
    return bool(found) and not isinstance(found and found.fact, sp.Implies)


def _instance(
    ctx: Context, law: Boolean, shape: _LawShape, fixed: dict[Symbol, Expr], *points: Expr
) -> tuple[Expr, Sequent]:
    values = fixed | dict(zip(shape.points, points, strict=True))
    ordered = [values[x] for x in opened(law).sorts]
    found = instance_at(law, ordered, laws_of(ctx)[law], ctx.names, partial(is_met, ctx))
    assert found
    wanted = list(conjuncts(opened(law).body))[shape.place[0]]
    # The conjuncts of an instance come in an order of their own.
    parts = (part for part in conjuncts(found.fact) if part.func == wanted.func)
    part = max(parts, key=lambda each: each == substitute(wanted, values) or each.has(dot))
    theorem = one_side(ctx, weakened(found.reason(), part), shape.place[1])
    return 1 / abs(shape.scale), said(theorem, found.words, *found.shown)


def equations(curved: Curved) -> Iterator[Derived]:
    """The gradients that the hypotheses determine, where the function is a parabola."""
    ctx, points = curved.ctx, list(curved.points)
    for upper in curved.on(-1):
        for lower in curved.on(1):
            if ctx.obvious(relation(upper.curvature, "<=", lower.curvature)):
                tight = partial(curved.parallel, upper, lower, lower.curvature, points[0])
                yield from map(tight, points[1:])


def inequalities(curved: Curved) -> Iterator[Derived]:
    """All that the hypotheses say of the points, the plainest first."""
    ctx, pairs = curved.ctx, list(permutations(curved.points, 2))
    yield from (curved.touching(p, x, y) for p in curved.parabolas for x, y in pairs)
    for upper in (p for p in curved.on(-1) if curved.floors and ctx.shows(p.curvature, ">", 0)):
        for floor in curved.floors:
            higher = (x for x in curved.points if curved.value(x) != floor.level)
            yield from (curved.above_floor(upper, floor, x) for x in higher)
    for upper, lower, least in curved.pairs():
        if ctx.shows(upper.curvature, ">", least):
            yield from (curved.interpolation(upper, lower, least, x, y) for x, y in pairs)


def bearing(curved: Curved, terms: Iterable[Expr]) -> list[Derived]:
    """The inequalities that bring in no new gradient, or else the parabolas."""
    known = {*terms, *(curved.gradient(x) for x in curved.points if _is_lowest(curved, x))}
    gradients = {curved.gradient(x) for x in curved.points}
    every = list(inequalities(curved))
    found = [each for each in every if gradients.intersection(nested_atoms(each[0])) <= known]
    return found or every[: len(curved.parabolas) * len(gradients) * (len(gradients) - 1)]


def along_gradients(curved: Curved, terms: Iterable[Expr]) -> Iterator[Derived]:
    """A step along a subgradient gains its square, which a hypothesis on the values may bound."""
    others = (law for law in laws_of(curved.ctx) if not _shapes(law, curved.ctx.names.vectors))
    if not curved.on(-1) and any(law.has(curved.written[0].func) for law in others):
        for x in (x for x in curved.points if norm(curved.gradient(x)) in terms):
            yield from (curved.touching(p, x, x + curved.gradient(x)) for p in curved.on(1))


def _is_lowest(curved: Curved, x: Expr) -> bool:
    return any(curved.value(x) == floor.level for floor in curved.floors)


def undecided(curved: Curved) -> Iterator[Boolean]:
    """The conditions on which it turns whether an interpolation inequality applies."""
    for upper, _, least in curved.pairs():
        room = relation(upper.curvature, ">", least)
        if not (curved.ctx.shows(upper.curvature, ">", least) or curved.ctx.obvious(room.negated)):
            yield room

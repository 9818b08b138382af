"""Random places: small numbers, faces, diagonals, many scales, and towers."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.function import AppliedUndef

from ...algebra.solving import solutions
from ...terms.nodes import BINDERS
from .coordinates import Edge, Placement
from .margins import SearchTarget
from .offsets import HALF, ONE, SMALL, ZERO, Offset

# How many decades a draw may span. A tower's decade is itself drawn across scales.
_SPANS = (1, 1, 2, 4, 8, 14, 30, 80)
_MOST_LANDMARKS = 12
_COSTLY = (AppliedUndef, *BINDERS)
_FROM_EDGES = (ZERO, ZERO, ZERO, HALF, ONE, Offset.of(1, 10), Offset.of(1, 1, -12),
               Offset.of(1, 1, 12))  # fmt: skip


def plain_places(count: int) -> Iterator[list[Placement]]:
    """The points that anyone would try first."""
    plain = (Placement(ONE), Placement(ZERO), Placement(ZERO, Edge.HIGH), Placement(ZERO, Edge.LOW))
    for place in (*plain, Placement(Offset.of(2)), Placement(HALF)):
        yield [place] * count


class Draws:
    def __init__(self, target: SearchTarget, random: Random) -> None:
        self.target, self.random = target, random
        self.axes = target.coordinates.axes

    def small(self) -> list[Placement]:
        """Few-digit numbers and the faces of the region."""
        zeros, faces = self.random.choice(((0, 0.4), (0, 0.4), (0.5, 0.4), (0, 0.95)))
        return [
            Placement(ZERO) if self.random.random() < zeros else self._small(n, faces)
            for n in range(len(self.axes))
        ]

    def any(self) -> list[Placement]:
        """Most coordinates of one draw share a span, so that no one term drowns the others."""
        span, plain = self.random.choice(_SPANS), self.random.choice((0, 0.3, 0.6))
        places = [
            self._small(n) if self.random.random() < plain else self._scaled(n, span)
            for n in range(len(self.axes))
        ]
        if places and self.random.random() < 0.15:
            n = self.random.randrange(len(places))
            places[n] = self._scaled(n, self._tower_span())
        return places

    def varied(self, places: Sequence[Placement], coordinates: Sequence[int]) -> list[Placement]:
        """A neighbour of the point: a coordinate or two is redrawn, or some are scaled alike."""
        places, random = list(places), self.random
        move = random.random()
        if move < 0.5:
            for n in random.choices(coordinates, k=random.choice((1, 1, 2))):
                span = random.choice(_SPANS)
                places[n] = self._small(n) if move < 0.2 else self._scaled(n, span)
            return places
        step = random.choice((-1, 1)) * 10 ** random.uniform(-4, 1.7)
        for n in random.choices(coordinates, k=random.choice((1, 1, 2, 3))):
            offset, anchor = places[n]
            if offset.sign:
                logarithm = offset.logarithm + step * random.choice((1, 1, -1, 2, 0.5))
                places[n] = Placement(Offset.from_log(logarithm, offset.sign), anchor)
            else:
                places[n] = Placement(self._magnitude(-random.choice(_SPANS), 0), anchor)
        return places

    def _tower_span(self) -> int:
        return int(10 ** self.random.choice((2.7, 3.5, 4, 6, 12, 50, 100)))

    def _small(self, n: int, faces: float = 0.4) -> Placement:
        random = self.random
        if self.axes[n].bounds and random.random() < faces:
            return Placement(random.choice(_FROM_EDGES), random.choice(list(Edge)))
        return Placement(SMALL[int(len(SMALL) * random.random() ** 1.7)])

    def _scaled(self, n: int, span: int) -> Placement:
        random, axis = self.random, self.axes[n]
        kind = random.random()
        if axis.symbol in self.target.horizons and (
            self.target.recurrences or random.random() < 0.3
        ):
            return Placement(self._magnitude(0, 4))
        if kind < 0.2 and (landmarks := self._landmarks[n]):
            offset = ZERO if kind < 0.08 else self._magnitude(-span, 0)
            return Placement(self._signed(offset), random.choice(landmarks))
        sides = {bound.side for bound in axis.bounds}
        if not sides or (kind > 0.8 and len(sides) > 1):
            offset = self._magnitude(-span, span)
            return Placement(offset if sides and kind > 0.85 else self._signed(offset))
        if len(sides) > 1:
            offset = self._magnitude(-span, 0) if kind < 0.6 else self._uniform()
            return Placement(offset, random.choice(list(Edge)))
        edge = Edge.HIGH if sides == {-1} else Edge.LOW if sides == {1} else None
        offset = self._magnitude(0 if axis.is_integer else -span, span)
        return Placement(offset, edge or random.choice(list(Edge)))

    def _magnitude(self, least: int, most: int) -> Offset:
        unit = self.random.choice((10, 10**8))
        digits = self.random.randrange(unit, 10 * unit)
        return Offset.of(digits, unit, self.random.randrange(least, most))

    def _uniform(self) -> Offset:
        return Offset.of(self.random.randrange(1, 1000), 1000)

    def _signed(self, offset: Offset) -> Offset:
        return offset.negated() if self.random.random() < 0.5 else offset

    @cached_property
    def _landmarks(self) -> list[list[Expr]]:
        """For each variable: the others, the claim's constants, and where its parts vanish."""
        goal = self.target.goal
        formulas = [*([] if goal is None else [goal]), *self.target.conditions[:30]]
        nodes = list(dict.fromkeys(n for f in formulas for n in _outside_loops(f)))
        constants = [
            n for n in nodes if isinstance(n, Expr) and _is_constant(n) and not n.is_Integer
        ]
        constants += [n for n in nodes if n.is_Integer and abs(n) > 10]
        constants += [S.Exp1, 1 / S.Exp1] if any(isinstance(n, sp.log) for n in nodes) else []
        gaps = [gap for node in nodes for gap in _critical_gaps(node) if not gap.has(*_COSTLY)]
        symbols = self.target.coordinates.symbols
        found: list[list[Expr]] = [
            [S.One, *constants[:4], *symbols[max(0, n - 4) : n] * 2] for n in range(len(symbols))
        ]
        for gap in gaps[:_MOST_LANDMARKS]:
            if last := max((n + 1 for n, x in enumerate(symbols) if gap.has(x)), default=0):
                zeros = solutions(symbols[last - 1], gap, lambda _: False)
                found[last - 1] += [zero for zero in zeros if zero != 0] * 2
        return found


def _is_constant(node: Expr) -> bool:
    return not (node.free_symbols or node.has(*_COSTLY, sp.oo, sp.nan))


def _outside_loops(node: Basic) -> Iterator[Basic]:
    yield node
    if not isinstance(node, BINDERS):
        for arg in node.args:
            yield from _outside_loops(arg)


def _critical_gaps(node: Basic) -> list[Expr]:
    """Formulas that vanish where the node has a zero, a kink or a change of truth."""
    if node.is_Relational or (isinstance(node, sp.Max | sp.Min) and len(node.args) == 2):
        return [node.args[0] - node.args[1]]
    return [node] if node.is_Add else []

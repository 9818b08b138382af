"""Coordinates on a region, in which its faces, corners and diagonals are hit exactly.

A variable's place is an offset from an anchor: its lower or upper bound, or any formula in the
variables before it. So `1/L`, `1 - 1e-400` and `p·(1 + 1e-9)` are all short to write.
"""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx
from sympy import Basic, Expr, S, Symbol

from ...algebra.solving import SolvedBound
from ...numeric.balls import run_balls, to_ball
from ...numeric.program import Program, lower
from ...terms.build import build, substitute
from ...terms.claims import Names
from ...terms.nodes import BINDERS, Held, Indicator
from ..confirm.roots import Root, root_near
from .axes import DrawAxis, order_axes
from .offsets import HALF, ONE, ZERO, Offset, fractions_near

_ROOT_DIGITS = 16


class Edge(Enum):
    LOW = 1
    HIGH = -1


class Placement(NamedTuple):
    """From an edge the offset points inwards, in units of the width where there is one.

    Otherwise its unit is the anchor's magnitude, or 1.
    """

    offset: Offset
    anchor: Edge | Expr = S.Zero


class _Border(NamedTuple):
    value: arb
    bound: SolvedBound
    strict: bool


class Position(NamedTuple):
    """Where a variable came to lie: a place outside its bounds is moved to them."""

    place: Placement
    value: arb
    low: _Border | None = None
    high: _Border | None = None


class Coordinates:
    def __init__(self, variables: Sequence[Symbol], conditions: Sequence[Basic], names: Names):
        self.axes = order_axes(variables, conditions, names)
        self.symbols = [axis.symbol for axis in self.axes]
        self._index = {x: n for n, x in enumerate(self.symbols)}
        self._programs: dict[tuple[Expr, ...], tuple[Program, list[int]]] = {}
        self._fixed_ends: dict[tuple[int, int], tuple[_Border | None, _Border | None]] = {}

    def locate(self, places: Sequence[Placement]) -> list[Position] | None:
        """The point, in balls at the working precision; None where a value is undefined."""
        values: list[arb] = []
        positions = []
        for n, (axis, place) in enumerate(zip(self.axes, places, strict=True)):
            if axis.solutions:
                position = self._solved(axis, place, values)
            else:
                position = self._placed(axis, place, values, *self._ends(n, values))
            if axis.implicit is not None:
                position = self._on_root(axis, position, values)
            if not position.value.is_finite():
                return None
            values.append(position.value)
            positions.append(position)
        return positions

    def exact(self, positions: Sequence[Position]) -> dict[Symbol, Expr]:
        """The same point in exact numbers."""
        point: dict[Symbol, Expr] = {}
        for axis, position in zip(self.axes, positions, strict=True):
            if axis.implicit is not None:
                point[axis.symbol] = _exact_root(axis, position.value, point)
            elif axis.is_integer and (whole := _short_integer(position.value)) is not None:
                point[axis.symbol] = sp.Integer(whole)
            else:
                point[axis.symbol] = _resolved(_exact_value(axis, position, point))
        return point

    def _evaluate(self, formulas: tuple[Expr, ...], values: Sequence[arb]) -> list[arb]:
        if formulas not in self._programs:
            inputs = sorted({self._index[x] for formula in formulas for x in formula.free_symbols})
            self._programs[formulas] = lower(formulas, [self.symbols[n] for n in inputs]), inputs
        program, inputs = self._programs[formulas]
        return run_balls(program, [values[n] for n in inputs], ctx.prec)

    def _ends(self, n: int, values: list[arb]) -> tuple[_Border | None, _Border | None]:
        axis, formulas = self.axes[n], self.axes[n].formulas
        if not formulas:
            return None, None
        if (n, ctx.prec) in self._fixed_ends:
            return self._fixed_ends[n, ctx.prec]
        results = self._evaluate(formulas, values)
        ends: dict[int, _Border] = {}
        for bound, value, side in zip(axis.bounds, results[::2], results[1::2], strict=True):
            inward = (side > 0) - (side < 0)
            if not inward or not value.is_finite():
                continue
            end = _Border(value, bound, bound.strict)
            if axis.is_integer:
                end = _Border(inward * _ceiling(inward * value, bound.strict), bound, False)
            gain = inward * (end.value - ends[inward].value) if inward in ends else arb(1)
            if gain > 0 or (end.strict and not gain < 0):
                ends[inward] = end
        if not self._programs[formulas][1]:
            self._fixed_ends[n, ctx.prec] = ends.get(1), ends.get(-1)
        return ends.get(1), ends.get(-1)

    def _solved(self, axis: DrawAxis, place: Placement, values: list[arb]) -> Position:
        options = list(zip(axis.solutions, self._evaluate(axis.solutions, values), strict=True))
        defined = [option for option in options if option[1].is_finite()]
        if not defined:
            # As in 0·x = 0, the equation may leave the variable free.
            return self._placed(axis, place, values, None, None)
        other = place.anchor is Edge.HIGH or place.offset.sign < 0
        solution, value = defined[-1 if other else 0]
        if axis.is_integer and not value.contains_integer():
            value = arb.nan()
        return Position(Placement(ZERO, Edge.HIGH if other else Edge.LOW), value, *[
            _Border(value, SolvedBound(solution, S.Zero), False)] * 2)  # fmt: skip

    def _placed(
        self,
        axis: DrawAxis,
        place: Placement,
        values: list[arb],
        low: _Border | None,
        high: _Border | None,
    ) -> Position:
        offset, anchor = place
        if isinstance(anchor, Edge):
            end = low if anchor is Edge.LOW else high
            if end is None:
                free = Placement(offset if anchor is Edge.LOW else offset.negated())
                return self._placed(axis, free, values, low, high)
            if offset.sign <= 0:
                return self._at_edge(axis, anchor, low, high)
            value = _inwards(anchor, offset, low, high)
        elif anchor is S.Zero:
            value = offset.ball()
        else:
            [base] = self._evaluate((anchor,), values)
            value = base + offset.ball() * _unit(base) if offset.sign else base
        if axis.is_integer:
            value = _ceiling(value - 0.5, strict=True)
        for edge, end in ((Edge.LOW, low), (Edge.HIGH, high)):
            if end and edge is not anchor:
                room = (value - end.value) * edge.value
                if room < 0 or (end.strict and room <= 0):
                    return self._at_edge(axis, edge, low, high)
        return Position(place, value, low, high)

    @staticmethod
    def _at_edge(axis: DrawAxis, edge: Edge, low: _Border | None, high: _Border | None) -> Position:
        end = low if edge is Edge.LOW else high
        assert end is not None
        if not end.strict:
            return Position(Placement(ZERO, edge), end.value, low, high)
        offset = HALF if low and high else ONE
        return Position(Placement(offset, edge), _inwards(edge, offset, low, high), low, high)

    def _on_root(self, axis: DrawAxis, start: Position, values: list[arb]) -> Position:
        def gap(value: arb) -> arb:
            return self._evaluate((axis.implicit,), [*values, value])[0]

        ends = [end.value for end in (start.low, start.high) if end]
        root = root_near(gap, start.value, ends)
        return start._replace(value=arb.nan() if root is None else root)


def _unit(anchor: arb) -> arb:
    return arb(1) if anchor.contains(0) else abs(anchor)


def _inwards(edge: Edge, offset: Offset, low: _Border | None, high: _Border | None) -> arb:
    end = low if edge is Edge.LOW else high
    assert end is not None
    unit = high.value - low.value if low and high else _unit(end.value)
    return end.value + edge.value * offset.ball() * unit


def _ceiling(value: arb, strict: bool) -> arb:
    """The least integer above the value, or at it; a tie is taken to be exact."""
    if not value.rad() < 0.25:
        return value
    return value.upper().floor() + 1 if strict else value.lower().ceil()


def _short_integer(value: arb) -> int | None:
    whole = value.unique_fmpz() if abs(value) < 1e300 else None
    return None if whole is None else int(whole)


def _exact_value(axis: DrawAxis, position: Position, point: dict[Symbol, Expr]) -> Expr:
    (offset, anchor), _, low, high = position
    end = {Edge.LOW: low, Edge.HIGH: high}.get(anchor)
    if anchor is S.Zero:
        value = offset.exact()
    else:
        value = substitute(end.bound.value if end else anchor, point)
        if offset.sign:
            if end and low and high:
                unit = substitute(high.bound.value, point) - substitute(low.bound.value, point)
            else:
                ball = to_ball(value)
                unit = S.One if ball.contains(0) else value if ball > 0 else -value
            value += (anchor.value if end else 1) * offset.exact() * unit
    if not axis.is_integer or (anchor is S.Zero and offset.decade > 0 and offset.mantissa.q == 1):
        return value
    if end and end.bound.strict:
        value += anchor.value
    return build(sp.floor if anchor is Edge.HIGH else sp.ceiling, value)


def _resolved(value: Expr) -> Expr:
    """The same number, without the extrema, cases and roundings that balls can settle."""
    if not value.has(sp.Min, sp.Max, sp.Abs, sp.Piecewise, sp.floor, sp.ceiling, Indicator):
        return value
    ball = to_ball(value)
    if ball.is_exact() and (whole := _short_integer(ball)) is not None:
        return sp.Integer(whole)
    if isinstance(value, sp.Min | sp.Max | sp.Abs | sp.Piecewise):
        options = [arg[0] if isinstance(arg, sp.Tuple) else arg for arg in value.args]
        options += [-value.args[0]] if isinstance(value, sp.Abs) else []
        return next((_resolved(o) for o in options if to_ball(o).overlaps(ball)), value)
    if isinstance(value, (*BINDERS, Held, Indicator, Root)):
        return value
    return build(value.func, *map(_resolved, value.args))


def _exact_root(axis: DrawAxis, value: arb, point: dict[Symbol, Expr]) -> Expr:
    if value.is_zero():
        return S.Zero
    for fraction in fractions_near(value, 10**6):
        if fraction.ball().overlaps(value):
            return fraction.exact()
    middle = Offset.rounding(value, _ROOT_DIGITS)
    lo, hi = (Offset(middle.mantissa + step, middle.decade).exact() for step in (-1, 1))
    return Root(substitute(axis.implicit, point), axis.symbol, lo, hi)

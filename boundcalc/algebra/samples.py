"""Float samples of a region. They steer the search for a proof, and are never part of one."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import BoundcalcError
from ..kernel.polynomials import Atom, Poly, Rational, as_rational, variable
from ..kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ..numeric import floats
from ..numeric.arrays import run_floats
from ..numeric.program import Program, lower
from ..terms.functions import BY_NAME
from .bounds import Slice, solved
from .inequalities import Inequality
from .region import Region
from .trees import variables_of

Array = Any

_DRAWS = (96, 1536)
_ENOUGH = 16
_JITTER = 1e-13
_TOLERANCE = 1e-10


def _to_float(number: Rational) -> float:
    try:
        return int(number.p) / int(number.q)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


class _Fractions(NamedTuple):
    fraction: Array  # of the way along a finite interval
    distance: Array  # from the end of a half-line
    side: Array
    jitter: Array


@cache
def _draws(
    stream: int, count: int, open_below: bool = False, open_above: bool = False
) -> _Fractions:
    """Many points lie on or near the boundary, where inequalities are tight."""
    rng = np.random.default_rng(stream)
    kind, uniform, side = rng.random(count), rng.random(count), rng.choice([-1.0, 1.0], count)
    small = 10 ** (-0.3 - 3.7 * rng.random(count))
    ends = [small * open_below, 1 - small * open_above, small, 1 - small]
    fraction = np.select([kind < 0.2, kind < 0.4, kind < 0.5, kind < 0.6], ends, uniform)
    spread = [small * (open_below or open_above), 10 ** rng.uniform(-3, 4, count)]
    distance = np.select([kind < 0.2, kind < 0.55], spread, 10 ** rng.uniform(-1, 1, count))
    jitter = np.stack([np.zeros(count), _JITTER * side * (1 + uniform)])
    return _Fractions(fraction, distance, side, jitter)


class SampleTable:
    """Each value has two rows. The second is jittered, to show how much of it is rounding.

    A stand-in is drawn like any variable unless the samples are `faithful`, when it is computed.
    """

    def __init__(self, region: Region, count: int, faithful: bool = False) -> None:
        self._region, self._count, self._faithful = region, count, faithful
        self._values: dict[Atom, Array] = {}
        self._signs: dict[Poly, Array] = {}
        self.inside = np.ones(count, bool)
        with np.errstate(all="ignore"):
            for x, found in _drawing_order(region, _symbols if faithful else _variables):
                self._draw(x, found)
            for fact in region.facts:
                self.inside &= self.pointwise(fact.poly) >= fact.strict
        self.size = 0 if region.empty else int(self.inside.sum())

    def signs(self, poly: Poly) -> int:
        """The signs that were seen; `NIL` stands for any value that is lost in rounding."""
        seen = self.pointwise(poly)[self.inside]
        return int(
            NEGATIVE * (seen < 0).any() | NIL * (seen == 0).any() | POSITIVE * (seen > 0).any()
        )

    def signs_at_points(self, poly: Poly) -> Array:
        return self.pointwise(poly)[self.inside]

    def coordinates(self, x: Atom) -> Array:
        with np.errstate(all="ignore"):
            return self._atom(x)[0][self.inside]

    def pointwise(self, poly: Poly) -> Array:
        """+1, -1 or 0 at each point drawn, and nan where the value could not be computed."""
        if poly not in self._signs:
            with np.errstate(all="ignore"):
                value, size = self._evaluate(poly)
                error = 100 * abs(value[0] - value[1]) + _TOLERANCE * size[0] + 1e-250
                signs = np.sign(value[0]) * (abs(value[0]) > error)
                self._signs[poly] = np.where(np.isfinite(size[0] + value[0]), signs, np.nan)
        return self._signs[poly]

    def value_of(self, node: Any) -> Array:
        """The value of a SymPy formula or condition."""
        program = _program(node)
        value = run_floats(program, [self._atom(variable(symbol)) for symbol in program.inputs])[0]
        return np.broadcast_to(value, (2, self._count))

    def _evaluate(self, poly: Poly) -> tuple[Array, Array]:
        value, size = np.zeros((2, self._count)), np.zeros((2, self._count))
        for monomial, c in poly.terms.items():
            term: Array = _to_float(c)
            exponentials = 0
            for atom, exponent in monomial:
                if atom.kind == "exp":
                    exponentials = exponentials + _to_float(as_rational(exponent)) * self._atom(
                        atom
                    )
                elif exponent == 1:
                    term = term * self._atom(atom)
                else:
                    term = term * self._atom(atom) ** _to_float(as_rational(exponent))
            if not isinstance(exponentials, int):
                term = term * np.exp(exponentials)
            value += term
            size += abs(term)
        return value, size

    def _atom(self, atom: Atom) -> Array:
        """The value of an atom, but the argument of an exponential, which may overflow alone."""
        if atom not in self._values:
            if atom.kind == "variable" and self._faithful and not atom.node.is_Symbol:
                self._values[atom] = self.value_of(atom.node)
            elif atom.kind == "variable":
                self._draw(atom, Slice((), ()))
            elif atom.kind == "pi":
                self._values[atom] = np.float64(np.pi)
            else:
                value, size = self._evaluate(atom.argument)
                value += size * _draws(atom % 31, self._count).jitter
                if atom.kind not in ("sum", "exp"):
                    value = floats.call(BY_NAME[atom.kind], value)
                self._values[atom] = value
        return self._values[atom]

    def _draw(self, x: Atom, found: Slice) -> None:
        span = self._region.range(Poly.of(x))
        lo = np.full(self._count, -np.inf if span.lo is None else _to_float(span.lo))
        hi = np.full(self._count, np.inf if span.hi is None else _to_float(span.hi))
        for bound in found.bounds:
            value = self._evaluate(bound.value)[0][0]
            lo, hi = (np.maximum(lo, value), hi) if bound.side > 0 else (lo, np.minimum(hi, value))
        strict = {bound.side for bound in found.bounds if bound.strict}
        open_below = 1 in strict or (span.lo is not None and span.lo_open)
        open_above = -1 in strict or (span.hi is not None and span.hi_open)
        stream = len(self._values) % 64
        fraction, distance, side, jitter = _draws(stream, self._count, open_below, open_above)
        below, above = np.isfinite(lo), np.isfinite(hi)
        one_sided = np.where(
            below,
            lo + distance * np.maximum(1, abs(lo) / 8),
            hi - distance * np.maximum(1, abs(hi) / 8),
        )
        value = np.where(below | above, one_sided, side * distance)
        value = np.where(below & above, lo * (1 - fraction) + hi * fraction, value)
        if x in self._region.integers:
            value = np.where(np.floor(value) >= lo, np.floor(value), np.ceil(value))
        slack = 1e-12 * abs(value)
        self.inside &= (lo <= value + (-slack if open_below else slack)) & np.isfinite(value)
        self.inside &= value + (slack if open_above else -slack) <= hi
        self._values[x] = value * (1 + jitter)


@lru_cache(maxsize=512)
def _program(node: Any) -> Program:
    return lower([node], [atom.node for atom in sorted(variables_of(node))])


def _variables(poly: Poly) -> frozenset[Atom]:
    return poly.variables


def _symbols(poly: Poly) -> frozenset[Atom]:
    """The variables, with those inside each stand-in in its place."""
    return frozenset().union(*(variables_of(atom.node) for atom in poly.variables))


def _drawing_order(
    region: Region, drawn_in: Callable[[Poly], frozenset[Atom]]
) -> list[tuple[Atom, Slice]]:
    """Variables, each with its bounds in terms of earlier ones, so that few draws are wasted."""
    holding: dict[Atom, list[Inequality]] = {}
    for fact in region.cleared:
        for x in sorted(drawn_in(fact.poly)):
            holding.setdefault(x, []).append(fact)
    order, rated = [], {}

    def rating(x: Atom) -> tuple[int, Slice]:
        if x not in rated:
            found = (solved(fact, x, region.box) for fact in holding[x] if x in fact.poly.variables)
            bounds = tuple(b for b in found if b and x not in drawn_in(b.value))
            risk = 4 * (len(holding[x]) - len(bounds)) + _risk_of_no_room(x, bounds, region)
            rated[x] = risk, Slice(bounds, ())
        return rated[x]

    while holding:
        buried = frozenset().union(*(fact.poly.buried for own in holding.values() for fact in own))
        candidates = sorted(holding, key=lambda x: (x in buried, len(holding[x])))
        last = next((x for x in candidates if not rating(x)[0]), None) or min(
            candidates, key=lambda x: rating(x)[0]
        )
        order.append((last, rating(last)[1]))
        for fact in holding.pop(last):
            for other in drawn_in(fact.poly) - {last}:
                holding[other].remove(fact)
                rated.pop(other, None)
                if not holding[other]:
                    del holding[other]
    return order[::-1]


def _risk_of_no_room(x: Atom, bounds: Any, region: Region) -> int:
    span = region.range(Poly.of(x))
    lows = [b.value for b in bounds if b.side > 0] + (
        [] if span.lo is None else [Poly.number(span.lo)]
    )
    highs = [b.value for b in bounds if b.side < 0] + (
        [] if span.hi is None else [Poly.number(span.hi)]
    )
    gaps = [high - low for low in lows for high in highs]
    pinned = x in region.integers and not all(gaps)
    return 3 * pinned + sum(bool(region.range(gap).signs & NEGATIVE) for gap in gaps)


def finds_counterexample(
    region: Region, conditions: Sequence[Any], goals: Sequence[Inequality]
) -> bool:
    """Whether a point seems to meet the facts and conditions as written, and to break a goal."""
    try:
        drawn = SampleTable(region, _DRAWS[0], faithful=True)
        met = drawn.inside.copy()
        for condition in conditions:
            with np.errstate(all="ignore"):
                met &= drawn.value_of(condition)[0] == 1
        return any((drawn.pointwise(goal.poly)[met] < 0).any() for goal in goals)
    except BoundcalcError:
        return False


def samples(region: Region) -> SampleTable:
    if "samples" not in region.notes:
        for count in _DRAWS:
            region.notes["samples"] = drawn = SampleTable(region, count)
            if drawn.size >= _ENOUGH:
                break
    found: SampleTable = region.notes["samples"]
    return found

"""Float samples of a region. They steer the search for a proof, and are never part of one.

The facts are solved for one variable at a time, and `numeric.sampler` draws between those bounds.
A polynomial that is clearly negative at one of the points is not worth trying to prove.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice

import numpy as np
import sympy as sp
from sympy import Basic, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError
from ..kernel.polynomials import Atom, Poly, Rational, as_rational, variable
from ..kernel.sign_sets import NEGATIVE, NIL, POSITIVE
from ..numeric import floats
from ..numeric.arrays import run_floats
from ..numeric.drawing_order import drawing_order
from ..numeric.exact import truth_at
from ..numeric.floats import Array
from ..numeric.program import Program, lower
from ..numeric.sampler import Limit, RandomNumbers, draw
from ..terms.claims import Names
from ..terms.functions import BY_NAME
from ..terms.logic import is_scalar_condition
from ..terms.nodes import BINDERS, names_in, unknowns
from .bounds import Bound, solved
from .inequalities import Inequality
from .region import Region
from .terms_by_cases import translated
from .trees import variables_of

_DRAWS = (96, 1536)
_ENOUGH = 16
_JITTER = 1e-13
_TOLERANCE = 1e-10
_ON_FACE, _DECADES = 0.2, 4
_EXACT_POINTS, _LARGEST_WHOLE = 16, 300

_Axis = tuple[Atom, tuple[Bound, ...]]


def _to_float(number: Rational) -> float:
    try:
        return int(number.p) / int(number.q)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


@cache
def _jitter(stream: int, count: int) -> Array:
    noise = np.random.default_rng(stream).uniform(-1, 1, count)
    return np.stack([np.zeros(count), _JITTER * (noise + np.sign(noise))])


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
            for x, bounds in _axes(region, _symbols if faithful else _variables):
                self._draw(x, bounds)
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

    def value_of(self, node: Basic) -> Array:
        """The value of a SymPy formula or condition."""
        program = _program(node)
        value = run_floats(program, [self._atom(variable(symbol)) for symbol in program.inputs])[0]
        return np.broadcast_to(value, (2, self._count))

    def is_tied(self, left: Basic, right: Basic) -> Array:
        """Where rounding or overflow decides how two formulas compare."""
        with np.errstate(all="ignore"):
            a, b = self.value_of(left)[0], self.value_of(right)[0]
            close = np.isclose(a, b, _TOLERANCE, _JITTER) | ~np.isfinite(a - b)
        return close & bool(left.args or right.args)

    def _evaluate(self, poly: Poly) -> tuple[Array, Array]:
        value, size = np.zeros((2, self._count)), np.zeros((2, self._count))
        for monomial, c in poly.terms.items():
            term: Array = _to_float(c)
            exponentials = []
            for atom, exponent in monomial:
                if atom.kind == "exp":
                    exponentials.append(_to_float(as_rational(exponent)) * self._atom(atom))
                elif exponent == 1:
                    term = term * self._atom(atom)
                else:
                    term = term * self._atom(atom) ** _to_float(as_rational(exponent))
            if exponentials:
                term = term * np.exp(sum(exponentials))
            value += term
            size += abs(term)
        return value, size

    def _atom(self, atom: Atom) -> Array:
        """The value of an atom, but the argument of an exponential, which may overflow alone."""
        if atom not in self._values:
            if atom.kind == "variable" and self._faithful and not atom.node.is_Symbol:
                self._values[atom] = self.value_of(atom.node)
            elif atom.kind == "variable":
                self._draw(atom, ())
            elif atom.kind == "pi":
                self._values[atom] = np.float64(np.pi)
            else:
                value, size = self._evaluate(atom.argument)
                value += size * _jitter(atom % 31, self._count)
                if atom.kind not in ("sum", "exp"):
                    value = floats.call(BY_NAME[atom.kind], value)
                self._values[atom] = value
        return self._values[atom]

    def _draw(self, x: Atom, bounds: Sequence[Bound]) -> None:
        span = self._region.range(Poly.of(x))
        ends = ((span.lo, 1, span.lo_open), (span.hi, -1, span.hi_open))
        limits = [Limit(_to_float(v), side, strict) for v, side, strict in ends if v is not None]
        limits += [Limit(self._evaluate(b.value)[0][0], b.side, b.strict) for b in bounds]
        seed = len(self._values) % 64
        numbers = RandomNumbers(seed, self._count, _ON_FACE, _DECADES)
        values = draw(limits, x in self._region.integers, numbers).values
        self.inside &= np.isfinite(values)
        self._values[x] = values * (1 + _jitter(seed + 31, self._count))


@lru_cache(maxsize=512)
def _program(node: Basic) -> Program:
    return lower([node], [atom.node for atom in sorted(variables_of(node))])


def _variables(poly: Poly) -> frozenset[Atom]:
    return poly.variables


def _symbols(poly: Poly) -> frozenset[Atom]:
    """The variables, with those inside each stand-in in its place."""
    return frozenset().union(*(variables_of(atom.node) for atom in poly.variables))


def _axes(region: Region, drawn_in: Callable[[Poly], frozenset[Atom]]) -> list[_Axis]:
    """Variables, each with its bounds in terms of earlier ones, so that few draws are wasted."""

    @cache
    def rated(x: Atom, facts: tuple[Inequality, ...]) -> tuple[int, tuple[Bound, ...]]:
        found = (solved(fact, x, region.box) for fact in facts if x in fact.poly.variables)
        bounds = tuple(b for b in found if b and x not in drawn_in(b.value))
        return 4 * (len(facts) - len(bounds)) + _risk_of_no_room(x, bounds, region), bounds

    def choose(holding: Mapping[Atom, tuple[Inequality, ...]]) -> Atom:
        buried = frozenset().union(*(fact.poly.buried for own in holding.values() for fact in own))
        held = sorted(holding, key=lambda x: (bool(holding[x]), x in buried, len(holding[x])))
        safe = (x for x in held if not rated(x, holding[x])[0])
        return next(safe, None) or min(held, key=lambda x: rated(x, holding[x])[0])

    def solve(x: Atom, facts: tuple[Inequality, ...]) -> tuple[_Axis, tuple[()]]:
        return (x, rated(x, facts)[1]), ()

    return drawing_order((), region.cleared, lambda f: sorted(drawn_in(f.poly)), choose, solve)


def _risk_of_no_room(x: Atom, bounds: Sequence[Bound], region: Region) -> int:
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
    region: Region, conditions: Sequence[Boolean], goals: Sequence[Inequality]
) -> bool:
    """Whether a point seems to meet the facts and conditions as written, and to break a goal."""
    try:
        drawn = SampleTable(region, _DRAWS[0], faithful=True)
        met = drawn.inside.copy()
        for condition in conditions:
            with np.errstate(all="ignore"):
                met &= drawn.value_of(condition)[0] == 1
        terms = (atom.node for goal in goals for atom in goal.poly.variables)
        for test in (test for term in terms for test in term.atoms(Relational)):
            met &= ~drawn.is_tied(*test.args)
        return any((drawn.pointwise(goal.poly)[met] < 0).any() for goal in goals)
    except BoundcalcError:
        return False


def fails_at_a_point(goal: Boolean, facts: Sequence[Boolean], names: Names) -> bool:
    """Whether a goal about explicit sums is false at a point that meets the explicit facts."""
    special = names.vectors | names.random
    explicit = [c for c in (goal, *facts) if not (unknowns(c) or names_in(c) & special)]
    if explicit[:1] != [goal]:
        return False
    symbols = frozenset().union(*(c.free_symbols for c in explicit))
    points = _exact_points(tuple(explicit[1:]), symbols, names.integers)
    return any(truth_at(goal, point) is False for point in points)


@lru_cache(maxsize=64)
def _exact_points(
    given: tuple[Boolean, ...], symbols: frozenset[Symbol], integers: frozenset[str]
) -> list[dict[Basic, Basic]]:
    """A few samples, rounded to short fractions, at which no sum is long."""
    plain = tuple(c for c in given if is_scalar_condition(c) and not c.has(*BINDERS))
    xs = sorted(map(variable, symbols))
    whole = [x for x in xs if x.node.name in integers]
    region = translated(plain, integers).region.assuming(integers=whole)
    table = SampleTable(region, _DRAWS[0], faithful=True)
    rows = zip(*map(table.coordinates, xs), strict=True)
    rounded = (
        {x.node: sp.Rational(f"{value:.3g}") for x, value in zip(xs, row, strict=True)}
        for row in dict.fromkeys(rows)
        if np.isfinite(row).all()
    )
    short = (p for p in rounded if all(abs(p[x.node]) <= _LARGEST_WHOLE for x in whole))
    return list(islice((p for p in short if all(truth_at(c, p) for c in given)), _EXACT_POINTS))


def samples(region: Region) -> SampleTable:
    def drawn() -> SampleTable:
        for count in _DRAWS:
            if (table := SampleTable(region, count)).size >= _ENOUGH:
                break
        return table

    return region.noted("samples", drawn)

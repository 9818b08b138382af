"""Interval arithmetic, with ends that are exact rationals and may be open.

Signs need both: `3x < 1` has to follow from `x < 1/3`. Roots and functions are evaluated at each
end in Arb, and rounded outwards. A range holds the values of a formula where it is defined.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from flint import arb, fmpq
from sympy import Expr, S, Symbol, oo, pi

from ..core.precision import working_precision
from ..terms.functions import BY_NAME, FunctionRecord
from .elementary import PLAIN
from .enclosures import ball_of, call_ball, power_ball
from .polynomials import PI, Atom, Exponent, Monomial, Poly, Rational, variable
from .sign_sets import ANY_SIGN, NEGATIVE, NIL, POSITIVE

_BITS = 64
_EXACT_BITS = 4000
_LARGE = fmpq(2) ** _EXACT_BITS
_MODERATE = fmpq(2) ** 50  # Arb can take exp of this at any precision
_ZERO, _X = fmpq(0), variable(Symbol("x"))


class Range(NamedTuple):
    """An end that is None is infinite."""

    lo: Rational | None = None
    hi: Rational | None = None
    lo_open: bool = True
    hi_open: bool = True

    @staticmethod
    def point(value: Rational) -> "Range":
        return Range(value, value, False, False)

    @property
    def empty(self) -> bool:
        lo, hi, lo_open, hi_open = self
        return lo is not None and hi is not None and (lo >= hi if lo_open or hi_open else lo > hi)

    @property
    def signs(self) -> int:
        lo, hi, lo_open, hi_open = self
        if lo is not None and lo >= 0:
            return POSITIVE if lo or lo_open else NIL if hi == 0 else NIL | POSITIVE
        if hi is not None and hi <= 0:
            return NEGATIVE if hi or hi_open else NIL | NEGATIVE
        return ANY_SIGN

    def plus(self, other: "Range") -> "Range":
        return Range(
            None if self.lo is None or other.lo is None else self.lo + other.lo,
            None if self.hi is None or other.hi is None else self.hi + other.hi,
            self.lo_open or other.lo_open,
            self.hi_open or other.hi_open,
        )

    def scaled(self, c: Rational) -> "Range":
        """The range times a non-zero rational."""
        if c == 1:
            return self
        lo, hi, lo_open, hi_open = self
        lo, hi = None if lo is None else lo * c, None if hi is None else hi * c
        return Range(lo, hi, lo_open, hi_open) if c > 0 else Range(hi, lo, hi_open, lo_open)

    def meet(self, other: "Range") -> "Range":
        lo, hi, lo_open, hi_open = self
        if other.lo is not None and (lo is None or (other.lo, other.lo_open) > (lo, lo_open)):
            lo, lo_open = other.lo, other.lo_open
        if other.hi is not None and (hi is None or (other.hi, hi_open) < (hi, other.hi_open)):
            hi, hi_open = other.hi, other.hi_open
        return Range(lo, hi, lo_open, hi_open)

    def hull(self, other: "Range") -> "Range":
        """Its ends are those that `meet` leaves out."""
        both = self.meet(other)
        low = other if (both.lo, both.lo_open) == (self.lo, self.lo_open) else self
        high = other if (both.hi, both.hi_open) == (self.hi, self.hi_open) else self
        return Range(low.lo, high.hi, low.lo_open, high.hi_open)

    def times(self, other: "Range") -> "Range":
        if NIL in (signs := self.signs, other_signs := other.signs):
            return Range.point(_ZERO)
        if not signs & POSITIVE:
            return self.scaled(-1).times(other).scaled(-1)
        if signs & NEGATIVE:
            above, below = self.meet(FROM_ZERO), self.meet(FROM_ZERO.scaled(-1))
            return above.times(other).hull(below.times(other))
        if other_signs & NEGATIVE:
            return other.times(self)
        return Range(
            self.lo * other.lo,  # type: ignore[operator]
            None if self.hi is None or other.hi is None else self.hi * other.hi,
            (self.lo_open or other.lo_open) and not (signs | other_signs) & NIL,
            self.hi_open or other.hi_open,
        )

    def mapped(self, function: Callable[[Rational], "Range"], direction: int) -> "Range":
        """The image under a strictly monotone function, which encloses its value at each end."""
        low, high = [REALS if end is None else function(end) for end in self[:2]][::direction]
        lo_open, hi_open = self[2:][::direction]
        return Range(low.lo, high.hi, lo_open or low.lo_open, hi_open or high.hi_open)

    def power(self, exponent: Exponent) -> "Range":
        if exponent == 1 or (self in (ABOVE_ZERO, FROM_ZERO) and exponent > 0):
            return self
        parts, direction = [], 1 if exponent > 0 else -1
        for side in (1, -1) if exponent.denominator == 1 else (1,):
            part = self.scaled(side).meet(FROM_ZERO if exponent > 0 else ABOVE_ZERO)
            if not part.empty:
                size = part.mapped(lambda end: _raised(end, exponent), direction)
                size = size.meet(FROM_ZERO if part.signs & NIL else ABOVE_ZERO)
                parts.append(size.scaled(side if exponent % 2 else 1))
        return parts[0].hull(parts[-1]) if parts else REALS


REALS = Range()
FROM_ZERO = Range(_ZERO, None, False)
ABOVE_ZERO = Range(_ZERO)


def range_of_signs(signs: int) -> Range:
    lo, hi = (None if signs & side else _ZERO for side in (NEGATIVE, POSITIVE))
    return Range(lo, hi, lo is None or not signs & NIL, hi is None or not signs & NIL)


class Box:
    """A range for each of some variables, and the ranges of formulas that follow."""

    def __init__(self, ranges: dict[Atom, Range]) -> None:
        self.ranges = ranges
        self._monomials: dict[Monomial, Range] = {}

    def range(self, poly: Poly) -> Range:
        span = None
        for monomial, c in poly.terms.items():
            term = (self._monomials.get(monomial) or self.monomial_range(monomial)).scaled(c)
            span = span.plus(term) if span else term
            if span.lo is None and span.hi is None:
                break
        return span or Range.point(_ZERO)

    def monomial_range(self, monomial: Monomial) -> Range:
        if (span := self._monomials.get(monomial)) is None:
            if len(monomial) == 1:
                [span] = (self.atom_range(atom).power(exponent) for atom, exponent in monomial)
            else:
                factors = (self.monomial_range(frozenset([pair])) for pair in monomial)
                span = reduce(Range.times, factors) if monomial else Range.point(fmpq(1))
            self._monomials[monomial] = span
        return span

    def atom_range(self, atom: Atom) -> Range:
        if atom.kind in ("variable", "pi"):
            return _constant(pi) if atom == PI else self.ranges.get(atom, REALS)
        span = self.range(atom.argument)
        return span if atom.kind == "sum" else image(BY_NAME[atom.kind], span)


@lru_cache(maxsize=2048)
def image(record: FunctionRecord, argument: Range) -> Range:
    """The values of a function of the table."""
    argument = argument.meet(ABOVE_ZERO) if record.takes_positives else argument
    widest = Range(*record.image, False, False).mapped(_constant, 1)
    if record.name == "exp":
        # It does not attain its infimum, and Arb gives up on an enormous argument.
        widest, lo = ABOVE_ZERO, argument.lo
        argument = argument._replace(lo=lo and min(lo, _MODERATE))
    with working_precision(_BITS):
        a, b = (arb.nan() if end is None else arb(end) for end in argument[:2])
        if direction := record.direction or _direction(record, a, b):
            span = argument.mapped(lambda end: _around(call_ball(record, arb(end))), direction)
        else:
            span, *ends = (_around(call_ball(record, ball)) for ball in (a.union(b), a, b))
            top = ends[0].hull(ends[1]) if record.curvature > 0 else span
            span = span._replace(hi=top.hi, hi_open=top.hi_open)
    return widest if argument.empty else span.meet(widest)


def _direction(record: FunctionRecord, lo: arb, hi: arb) -> int:
    """+1 or -1 if the function is shown to rise or fall on the whole interval, and otherwise 0."""
    assert record.derivative
    slope = PLAIN.instance(record.derivative, Poly.of(_X))
    least, most = (lo, hi)[:: record.curvature] if record.curvature else [lo.union(hi)] * 2
    return 1 if ball_of(slope, {_X: least}) >= 0 else -1 if ball_of(slope, {_X: most}) <= 0 else 0


@cache
def _constant(number: Expr | int) -> Range:
    with working_precision(_BITS):
        return REALS if number in (oo, -oo) else _around(ball_of(PLAIN.read(S(number), {}), {}))


def _raised(base: Rational, exponent: Exponent) -> Range:
    """A power of a rational that is not negative."""
    if not base or base == 1:
        return Range.point(base) if base or exponent > 0 else REALS
    if max(base.height_bits() * max(exponent, -exponent), exponent.denominator) <= _EXACT_BITS:
        root = fmpq(base.p.root(exponent.denominator), base.q.root(exponent.denominator))
        if root**exponent.denominator == base:
            return Range.point(root**exponent.numerator)
    with working_precision(_BITS):
        return _around(power_ball(arb(base), exponent))


def _around(ball: arb) -> Range:
    """With ends of moderate size."""
    if not ball.is_finite():
        return REALS
    lo, hi = _outward(ball.lower(), -1), _outward(ball.upper(), 1)
    return Range(lo, hi, lo is None, hi is None)


def _outward(end: arb, side: int) -> Rational | None:
    mantissa, exponent = end.man_exp()
    if exponent > _EXACT_BITS:
        return None if mantissa * side > 0 else -side * _LARGE
    if exponent + mantissa.bit_length() < -_EXACT_BITS:
        return side / _LARGE if mantissa * side > 0 else _ZERO
    return end.fmpq()

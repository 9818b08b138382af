"""Interval arithmetic, with ends that are exact rationals and may be open.

Signs need both: `3x < 1` has to follow from `x < 1/3`. Roots and functions are evaluated at each
end in Arb, and rounded outwards. A range holds the values of a formula where it is defined.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from flint import arb, fmpq
from sympy import S, Symbol

from ..core.precision import working_precision
from ..terms.functions import BY_NAME, FunctionRecord
from .elementary import PLAIN
from .enclosures import ball_of, call_ball, power_ball
from .polynomials import Atom, Exponent, Monomial, Poly, Rational, variable
from .sign_sets import ANY_SIGN, NEGATIVE, NIL, POSITIVE

_BITS = 64
_EXACT_BITS = 4000
_LARGE = fmpq(2) ** _EXACT_BITS
_MODERATE = fmpq(2) ** 50  # Arb can take exp of this at any precision
_ZERO = fmpq(0)


class Range(NamedTuple):
    """An end that is None is infinite."""

    lo: Rational | None = None
    hi: Rational | None = None
    lo_open: bool = True
    hi_open: bool = True

    @staticmethod
    def point(value: Rational) -> "Range":
        return Range(value, value, False, False)

    @staticmethod
    def around(ball: arb) -> "Range":
        if not ball.is_finite():
            return REALS
        lo, hi = _outward(ball.lower(), -1), _outward(ball.upper(), 1)
        return Range(lo, hi, lo is None, hi is None)

    @property
    def empty(self) -> bool:
        lo, hi, lo_open, hi_open = self
        return (
            lo is not None and hi is not None and (lo > hi or (lo == hi and (lo_open or hi_open)))
        )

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
        lo, hi, lo_open, hi_open = self
        if lo is not None and (other.lo is None or (other.lo, other.lo_open) < (lo, lo_open)):
            lo, lo_open = other.lo, other.lo_open
        if hi is not None and (other.hi is None or (other.hi, hi_open) > (hi, other.hi_open)):
            hi, hi_open = other.hi, other.hi_open
        return Range(lo, hi, lo_open, hi_open)

    def whole(self) -> "Range":
        """The least range with the same integers."""
        lo, hi, lo_open, hi_open = self
        if lo is not None:
            lo = fmpq(lo.floor() + 1 if lo_open else lo.ceil())
        if hi is not None:
            hi = fmpq(hi.ceil() - 1 if hi_open else hi.floor())
        return Range(lo, hi, lo is None, hi is None)

    def times(self, other: "Range") -> "Range":
        if NIL in (signs := self.signs, other.signs):
            return Range.point(_ZERO)
        if not signs & POSITIVE:
            return self.scaled(-1).times(other).scaled(-1)
        if signs & NEGATIVE:
            return self.meet(FROM_ZERO).times(other).hull(self.meet(_UP_TO_ZERO).times(other))
        if other.signs & NEGATIVE:
            return other.times(self)
        attains_zero = (signs | other.signs) & NIL
        return Range(
            self.lo * other.lo,  # type: ignore[operator]
            None if self.hi is None or other.hi is None else self.hi * other.hi,
            (self.lo_open or other.lo_open) and not attains_zero,
            self.hi_open or other.hi_open,
        )

    def power(self, exponent: Exponent) -> "Range":
        if exponent == 1:
            return self
        parts = []
        for side in (1, -1) if exponent.denominator == 1 else (1,):
            part = self.scaled(side).meet(FROM_ZERO if exponent > 0 else ABOVE_ZERO)
            if not part.empty:
                parts.append(part._nonnegative_power(exponent).scaled(side if exponent % 2 else 1))
        return parts[0].hull(parts[-1]) if parts else REALS

    def _nonnegative_power(self, exponent: Exponent) -> "Range":
        lo, hi, lo_open, hi_open = self
        if exponent < 0:
            lo, hi = _ZERO if hi is None else 1 / hi, 1 / lo if lo else None
            lo_open, hi_open, exponent = hi_open, lo_open, -exponent
        if lo:
            lo = max(_ZERO, _raised(lo, exponent).lo or _ZERO)
            lo_open = lo_open or not lo
        if hi:
            hi = _raised(hi, exponent).hi
        return Range(lo, hi, lo_open, hi_open or hi is None)


REALS = Range()
FROM_ZERO = Range(_ZERO, None, False)
ABOVE_ZERO = Range(_ZERO)
_UP_TO_ZERO = FROM_ZERO.scaled(-1)
_ONE = Range.point(fmpq(1))


def range_of_signs(signs: int) -> Range:
    lo, hi = (None if signs & side else _ZERO for side in (NEGATIVE, POSITIVE))
    return Range(lo, hi, lo is None or not signs & NIL, hi is None or not signs & NIL)


class Box:
    """A range for each of some variables, and the ranges of formulas that follow."""

    def __init__(self, ranges: dict[Atom, Range]) -> None:
        self.ranges = ranges
        self._monomials: dict[Monomial, Range] = {}

    def range(self, poly: Poly) -> Range:
        span = Range.point(poly.constant_term)
        for monomial, c in poly.terms.items():
            if monomial:
                span = span.plus(self.monomial_range(monomial).scaled(c))
                if span.lo is None and span.hi is None:
                    break
        return span

    def monomial_range(self, monomial: Monomial) -> Range:
        span = self._monomials.get(monomial)
        if span is None:
            span = _ONE
            for atom, exponent in monomial:
                if len(monomial) == 1:
                    span = self.atom_range(atom).power(exponent)
                else:
                    span = span.times(self.monomial_range(frozenset([(atom, exponent)])))
            self._monomials[monomial] = span
        return span

    def atom_range(self, atom: Atom) -> Range:
        if atom.kind in ("variable", "pi"):
            return self.ranges.get(atom, REALS) if atom.variables else _constant(Poly.of(atom))
        span = self.range(atom.argument)
        return span if atom.kind == "sum" else image(BY_NAME[atom.kind], span)


@lru_cache(maxsize=2048)
def image(record: FunctionRecord, argument: Range) -> Range:
    """The values of a function of the table."""
    argument = argument.meet(ABOVE_ZERO) if record.takes_positives else argument
    widest = _widest(record)
    if argument.empty:
        return widest
    with working_precision(_BITS):
        lo, hi = (arb.nan() if end is None else arb(end) for end in argument[:2])
        if not (direction := record.direction or _direction(record, lo, hi)):
            whole = Range.around(call_ball(record, lo.union(hi)))
            if record.curvature > 0:
                ends = Range.around(call_ball(record, lo)).hull(Range.around(call_ball(record, hi)))
                whole = whole._replace(hi=ends.hi, hi_open=ends.hi_open)
            return whole.meet(widest)
        first, last = _at_end(record, argument.lo, 1), _at_end(record, argument.hi, -1)
    # A strictly monotone function attains no bound at an open end of its argument's range.
    ends_open = [bool(record.direction) and is_open for is_open in argument[2:]]
    (least, lo_open), (most, hi_open) = [*zip((first, last), ends_open, strict=True)][::direction]
    return Range(least.lo, most.hi, lo_open or least.lo_open, hi_open or most.hi_open).meet(widest)


def _at_end(record: FunctionRecord, end: Rational | None, side: int) -> Range:
    if end is None:
        return REALS
    value = call_ball(record, arb(end))
    if record.direction and not value.is_finite() and end * side > _MODERATE:
        # Arb gives up on an enormous argument, but a smaller one still bounds the value.
        value = call_ball(record, arb(_MODERATE * side))
    return Range.around(value)


def _direction(record: FunctionRecord, lo: arb, hi: arb) -> int:
    """+1 or -1 if the function is shown to rise or fall on the whole interval, and otherwise 0."""
    x, slope = _slope(record)
    least, most = (lo, hi)[:: record.curvature] if record.curvature else [lo.union(hi)] * 2
    return 1 if ball_of(slope, {x: least}) >= 0 else -1 if ball_of(slope, {x: most}) <= 0 else 0


@cache
def _slope(record: FunctionRecord) -> tuple[Atom, Poly]:
    assert record.derivative
    x = variable(Symbol("x"))
    return x, PLAIN.instance(record.derivative, Poly.of(x))


@cache
def _widest(record: FunctionRecord) -> Range:
    lo, hi = (
        REALS if end.is_infinite else _constant(PLAIN.read(end, {})) for end in map(S, record.image)
    )
    # The exponential does not attain its infimum.
    return Range(lo.lo, hi.hi, lo.lo_open or record.name == "exp", hi.hi_open)


@cache
def _constant(poly: Poly) -> Range:
    if poly.rational is not None:
        return Range.point(poly.rational)
    with working_precision(_BITS):
        return Range.around(ball_of(poly, {}))


def _raised(base: Rational, exponent: Exponent) -> Range:
    """A positive power of a positive rational."""
    if max(base.height_bits() * exponent, exponent.denominator) <= _EXACT_BITS:
        root = fmpq(base.p.root(exponent.denominator), base.q.root(exponent.denominator))
        if root**exponent.denominator == base:
            return Range.point(root**exponent.numerator)
    with working_precision(_BITS):
        return Range.point(base) if base == 1 else Range.around(power_ball(arb(base), exponent))


def _outward(end: arb, side: int) -> Rational | None:
    """A rational of moderate size that is on this side of an exact ball, or equal to it."""
    mantissa, exponent = end.man_exp()
    if exponent > _EXACT_BITS:
        return None if mantissa * side > 0 else -side * _LARGE
    if exponent + mantissa.bit_length() < -_EXACT_BITS:
        return side / _LARGE if mantissa * side > 0 else _ZERO
    return mantissa * fmpq(2) ** int(exponent)

"""Closed intervals of reals, kept as two endpoints, and the operations on them.

Arb's own balls are useless when wide: the logarithm of [1, 1e12] is nan. So each endpoint is
computed as a narrow ball, at the working precision, and rounded outwards.

An enclosure holds the values at the points of a box where the formula is defined, and says nothing
about whether it is. A condition is True or False if it is so at all those points.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq

from ..core.errors import BoundcalcError
from ..terms.functions import BY_HEAD, FunctionRecord
from . import reals
from .program import Body, NumberTable, Program, lower
from .reals import INFINITY, WITHOUT_LOOPS, Number, Real, Truth

LOG, EXP = BY_HEAD[sp.log], BY_HEAD[sp.exp]
_MINUS_INFINITY, _ZERO, _ONE = arb.neg_inf(), arb(0), arb(1)
_SINGLE_TERMS, _BLOCKS = 16, 48  # into which the range of a loop is cut
_MODERATE = arb(2**50)  # Arb can take exp of this at any precision


class Interval(NamedTuple):
    """The reals from `lo` to `hi`, which are exact `arb`s and may be infinite."""

    lo: Real
    hi: Real

    @staticmethod
    def of(lo: Number, hi: Number) -> "Interval":
        """The interval between two constants without a sum, or `±oo`, rounded outwards."""
        return _outward(*(arb(reals.read(end, WITHOUT_LOOPS)) for end in (lo, hi)))

    @staticmethod
    def around(value: Real) -> "Interval":
        """The interval that holds a ball, an `fmpq` or an int."""
        ball = arb(value)
        return (
            Interval(ball, ball) if ball.is_exact() and not ball.is_nan() else _outward(ball, ball)
        )

    @staticmethod
    def hull(*parts: "Interval") -> "Interval":
        return Interval(min(part.lo for part in parts), max(part.hi for part in parts))

    def ball(self) -> Real:
        """A ball that holds the interval; nan if that is unbounded."""
        bounded = self.lo.is_finite() and self.hi.is_finite()
        return self.lo.union(self.hi) if bounded else reals.NAN


ANY = Interval(_MINUS_INFINITY, INFINITY)


def _down(ball: Real) -> Real:
    return ball.lower() if ball.is_finite() else _MINUS_INFINITY


def _up(ball: Real) -> Real:
    return ball.upper() if ball.is_finite() else INFINITY


def _outward(lo: Real, hi: Real) -> Interval:
    return Interval(_down(lo), _up(hi))


def negate(x: Interval) -> Interval:
    return Interval(x.hi.neg(exact=True), x.lo.neg(exact=True))


def add(*terms: Interval) -> Interval:
    lo, hi = terms[0]
    for term in terms[1:]:
        lo, hi = lo + term.lo, hi + term.hi
    return _outward(lo, hi)


def multiply(*factors: Interval) -> Interval:
    return reduce(_times, factors)


def _times(x: Interval, y: Interval) -> Interval:
    if x.lo >= _ZERO and y.lo >= _ZERO:
        return _outward(_product(x.lo, y.lo), _product(x.hi, y.hi))
    if x.hi <= _ZERO and x.lo < _ZERO:
        return negate(_times(negate(x), y))
    if y.hi <= _ZERO and y.lo < _ZERO:
        return negate(_times(x, negate(y)))
    # One factor straddles zero, and neither is negative throughout.
    lows = [_down(_product(a, b)) for a, b in ((x.lo, y.hi), (x.hi, y.lo)) if a < 0 or b < 0]
    high = _up(_product(x.hi, y.hi))
    if x.lo < _ZERO and y.lo < _ZERO:
        high = max(high, _up(_product(x.lo, y.lo)))
    return Interval(min(lows), high)


def _product(a: Real, b: Real) -> Real:
    """The product of two endpoints. An infinite one stands for finite numbers, so 0·∞ is 0."""
    return _ZERO if a.is_zero() or b.is_zero() else a * b


def absolute(x: Interval) -> Interval:
    if x.lo >= _ZERO:
        return x
    flipped = negate(x)
    return flipped if x.hi <= _ZERO else Interval(_ZERO, max(x.hi, flipped.hi))


def rational_power(x: Interval, exponent: Real) -> Interval:
    if exponent == 0:
        return Interval(_ONE, _ONE)
    if x.lo >= _ZERO or exponent.q != 1:
        return _power_of_nonnegative(x, exponent) if x.hi >= _ZERO else ANY
    if exponent.p % 2 == 0:
        return _power_of_nonnegative(absolute(x), exponent)
    below = negate(_power_of_nonnegative(negate(x), exponent))
    return Interval.hull(below, _power_of_nonnegative(x, exponent)) if x.hi > _ZERO else below


def _power_of_nonnegative(x: Interval, exponent: Real) -> Interval:
    ends = (max(x.lo, _ZERO), x.hi)
    low, high = ends if exponent > 0 else ends[::-1]
    raised = exponent.p if exponent.q == 1 else arb(exponent)
    lo, hi = (
        end**raised if end.is_finite() and not end.is_zero() else limit
        for end, limit in (
            (low, _ZERO),
            (high, _ZERO if exponent > 0 and high.is_zero() else INFINITY),
        )
    )
    return Interval(max(_down(lo), _ZERO), _up(hi))


def power(base: Interval, exponent: Interval) -> Interval:
    if exponent.lo == exponent.hi and type(exact := reals.settle(exponent.lo)) is fmpq:
        return rational_power(base, exact)
    # A negative base has only integer powers, of either sign.
    signed = base.lo < _ZERO and not exponent.lo.ceil() > exponent.hi
    size = absolute(base) if signed else base
    value = call(EXP, _times(exponent, call(LOG, size)))
    if size.lo <= _ZERO:
        value = Interval(_ZERO if exponent.hi > _ZERO else value.lo, value.hi)
        if exponent.lo <= _ZERO <= exponent.hi:
            value = Interval.hull(value, Interval(_ONE, _ONE))
    return Interval.hull(value, negate(value)) if signed else value


def call(record: FunctionRecord, x: Interval) -> Interval:
    lo, hi = x
    for holds, edge in reals.domain_tests(record):
        if holds in (operator.gt, operator.ge):
            lo = max(lo, _down(arb(edge)))
        else:
            hi = min(hi, _up(arb(edge)))
    image = _image(record)
    if lo > hi:
        return image
    value = _range(record, lo, hi)
    return Interval(max(value.lo, image.lo), min(value.hi, image.hi))


def _range(record: FunctionRecord, lo: Real, hi: Real) -> Interval:
    at_lo, at_hi = _at(record, lo), _at(record, hi)
    direction = record.direction or _direction(record, lo, hi)
    if direction:
        # Where Arb gives up on an enormous argument, a smaller one still bounds the value.
        if record.direction and lo > _MODERATE and not at_lo.is_finite():
            at_lo = _at(record, _MODERATE)
        if record.direction and hi < -_MODERATE and not at_hi.is_finite():
            at_hi = _at(record, -_MODERATE)
        return _outward(at_lo, at_hi) if direction > 0 else _outward(at_hi, at_lo)
    whole = Interval.around(_at(record, Interval(lo, hi).ball()))
    if record.curvature > 0:
        return Interval(whole.lo, max(_up(at_lo), _up(at_hi)))
    if record.curvature < 0:
        return Interval(min(_down(at_lo), _down(at_hi)), whole.hi)
    return whole


def _at(record: FunctionRecord, x: Real) -> Real:
    inside = x.is_finite() and all(holds(x, edge) for holds, edge in reals.domain_tests(record))
    return record.ball(x) if inside else reals.NAN


def _direction(record: FunctionRecord, lo: Real, hi: Real) -> int:
    """+1 or -1 if the function is shown to rise or fall on the whole interval, else 0."""
    derivative = derivative_of(record)
    if derivative is None:
        return 0
    if record.curvature:
        least, greatest = (lo, hi) if record.curvature > 0 else (hi, lo)
    else:
        least = greatest = Interval(lo, hi).ball()
    if derivative.run(WITHOUT_LOOPS.apply, [reals.settle(least)])[0] >= 0:
        return 1
    return -1 if derivative.run(WITHOUT_LOOPS.apply, [reals.settle(greatest)])[0] <= 0 else 0


@cache
def derivative_of(record: FunctionRecord) -> Program | None:
    x = sp.Dummy()
    try:
        return lower([record.derivative(x)], [x]) if record.derivative else None
    except BoundcalcError:
        return None


@cache
def _image(record: FunctionRecord) -> Interval:
    return Interval.of(*record.image)


def factorial(x: Interval) -> Interval:
    return call(BY_HEAD[sp.gamma], add(x, Interval(_ONE, _ONE)))


def binomial(n: Interval, k: Interval) -> Interval:
    rest = add(n, negate(k))
    if n.lo == n.hi and k.lo == k.hi:
        return Interval.around(reals.binomial(reals.settle(n.lo), reals.settle(k.lo)))
    if not (k.lo > -1 and rest.lo > -1):
        return ANY
    return _times(factorial(n), rational_power(_times(factorial(k), factorial(rest)), fmpq(-1)))


def cases(*branches: Interval | Truth) -> Interval:
    possible = []
    for value, truth in zip(branches[::2], branches[1::2], strict=True):
        if truth is not False and isinstance(value, Interval):
            possible.append(value)
        if truth:
            break
    return Interval.hull(*possible) if possible else ANY


def at_most(x: Interval, y: Interval) -> Truth:
    return True if x.hi <= y.lo else False if x.lo > y.hi else None


def equal(x: Interval, y: Interval) -> Truth:
    return reals.conjunction(at_most(x, y), at_most(y, x))


def _constant(number: sp.Basic) -> Interval | bool:
    value = reals.constant(number)
    return value if isinstance(value, bool) else Interval.around(value)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "const": _constant, "call": call, "powq": lambda q, x: rational_power(x, reals.constant(q)),
    "add": add, "mul": multiply, "pow": power, "abs": absolute, "factorial": factorial,
    "binomial": binomial, "cases": cases, "le": at_most, "eq": equal,
    "max": lambda *terms: Interval(max(x.lo for x in terms), max(x.hi for x in terms)),
    "min": lambda *terms: Interval(min(x.lo for x in terms), min(x.hi for x in terms)),
    "floor": lambda x: _outward(x.lo.floor(), x.hi.floor()),
    "ceil": lambda x: _outward(x.lo.ceil(), x.hi.ceil()),
    "ge": lambda x, y: at_most(y, x),
    "lt": lambda x, y: reals.opposite(at_most(y, x)),
    "gt": lambda x, y: reals.opposite(at_most(x, y)),
    "ne": lambda x, y: reals.opposite(equal(x, y)),
    "indicator": lambda truth: Interval(arb(int(truth is True)), arb(int(truth is not False))),
    **reals.LOGIC,
}  # fmt: skip


def _loop(table: NumberTable, op: str, body: Body, operands: list[Interval]) -> Interval | Truth:
    """The range is cut into blocks, on each of which the body is enclosed once."""
    lo, hi, *outer = operands
    first, last = _integer(lo.lo.ceil(), -1), _integer(hi.hi.floor(), 1)
    if first is None:
        return None if op == "forall" else ANY
    surely_from, surely_to = _integer(lo.hi.floor(), 1), _integer(hi.lo.ceil(), -1)
    cuts = [] if surely_from is None else [surely_from]
    cuts += [] if surely_to is None else [surely_to + 1]
    sure: list[Any] = []
    possible: list[Any] = []
    for start, end in _blocks(first, last, cuts):
        indices = Interval(arb(start), INFINITY if end is None else arb(end))
        (value,) = body.run(table.apply, [indices, *outer])
        certain = lo.hi <= indices.lo and indices.hi <= hi.lo and end is not None
        most = INFINITY if end is None else arb(end - start + 1)
        count = Interval(most if certain else arb(0), most)
        if op == "sum":
            value = multiply(value, count)
        elif op == "product":
            value = power(value, count)
        (sure if certain else possible).append(value)
    if op == "sum":
        return add(Interval.around(0), *sure, *possible)
    if op == "product":
        return multiply(Interval.around(1), *sure, *possible)
    if op == "forall":
        return reals.conjunction(*sure, *(True if truth else None for truth in possible))
    if not sure:
        return Interval.hull(*possible) if possible else ANY
    return Interval.hull(*(OPERATIONS[op[:3]](*parts) for parts in (sure, sure + possible)))


def _integer(ball: Real, side: int) -> int | None:
    """An integer on the given side of a ball; None if the ball is unbounded or enormous."""
    return reals.as_integer((ball.upper() if side > 0 else ball.lower()).floor())


def _blocks(first: int, last: int | None, cuts: list[int]) -> Iterator[tuple[int, int | None]]:
    """Single terms at first, then blocks that grow geometrically and also end at each cut."""
    reach = max(first, *cuts, first + 2**20) if last is None else last + 1
    span = reach - first
    bits = max(span, 1).bit_length()
    offsets = {*range(_SINGLE_TERMS), *(2 ** (bits * j // _BLOCKS) for j in range(_BLOCKS))}
    inner = {first + offset for offset in offsets} | set(cuts)
    edges = [*sorted(edge for edge in inner if first <= edge < reach), reach]
    for start, following in pairwise(edges):
        yield start, following - 1
    if last is None:
        yield reach, None


INTERVALS = NumberTable(OPERATIONS, _loop)

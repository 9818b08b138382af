"""Make a witness as simple as it can be: small integers, short fractions, few digits."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from flint import arb
from sympy import S

from ...core.precision import working_precision
from .axes import DrawAxis
from .coordinates import Edge, Placement
from .margins import Trial
from .offsets import SMALL, ZERO, Offset, fractions_near, roundings, whole_part

# Returns the reading at these places if they are still a witness.
Attempt = Callable[[list[Placement]], Trial | None]
_PASSES = 3
_MOST_DIGITS = 60
# Up to here the least failing integer says more than a round one.
_LARGEST_BISECTED = 1000


def simplest(reading: Trial, axes: Sequence[DrawAxis], attempt: Attempt) -> Trial:
    """Each variable in turn moves to a simpler value; those placed relative to it follow."""
    with working_precision(256):
        reading = attempt(_relative_to_bounds(reading, axes)) or reading
        for _ in range(_PASSES):
            before = reading.places
            for n, axis in enumerate(axes):
                if not axis.solutions:
                    reading = _Coordinate(reading, n, attempt).simplified(axis.is_integer)
            if reading.places == before:
                break
    return reading


def _relative_to_bounds(reading: Trial, axes: Sequence[DrawAxis]) -> list[Placement]:
    """The same point, placed so that a variable moves along with the bounds on it."""
    places = reading.places
    for n, (axis, (place, value, low, high)) in enumerate(
        zip(axes, reading.positions, strict=True)
    ):
        moving = any(end and end.bound.value.free_symbols for end in (low, high))
        if moving and low and high and place.anchor is S.Zero and not axis.is_integer:
            share = (value - low.value) / (high.value - low.value)
            if share.is_finite():
                places[n] = Placement(Offset.rounding(share, 17), Edge.LOW)
    return places


class _Coordinate:
    def __init__(self, reading: Trial, n: int, attempt: Attempt) -> None:
        self.reading, self.n, self.attempt = reading, n, attempt

    def simplified(self, is_integer: bool) -> Trial:
        small = (offset for offset in SMALL if offset.mantissa.q == 1 or not is_integer)
        if not (self._take_first(small) or self._rescale() or self._shorten_value(2)):
            _ = self._shorten_offset() or self._shorten_value(_MOST_DIGITS)
        if is_integer and 5 < abs(self._value) <= _LARGEST_BISECTED:
            self._least_integer()
        return self.reading

    def _rescale(self) -> bool:
        """In a homogeneous claim, all the variables can shrink together until this one is 1."""
        positions, size = self.reading.positions, abs(self._value)
        if size.contains(0) or any(abs(p.value) == 1 for p in positions):
            return False
        found = self.attempt([Placement(Offset.rounding(p.value / size, 17)) for p in positions])
        self.reading = found or self.reading
        return found is not None and self._take_first(SMALL)

    def _least_integer(self) -> None:
        good, bad = whole_part(self._value + 0.5), 0
        while abs(good - bad) > 1:
            middle = (good + bad) // 2
            good, bad = (
                (middle, bad) if self._take(Placement(Offset.of(middle))) else (good, middle)
            )

    @property
    def _place(self) -> Placement:
        return self.reading.positions[self.n].place

    @property
    def _value(self) -> arb:
        return self.reading.positions[self.n].value

    def _take(self, place: Placement) -> bool:
        if place == self._place:
            return True
        _, _, low, high = self.reading.positions[self.n]
        if place.anchor is S.Zero:
            value = place.offset.ball()
            if (low and value < low.value) or (high and value > high.value):
                return False
        places = self.reading.places
        places[self.n] = place
        found = self.attempt(places)
        if found is None or found.positions[self.n].place != place:
            return False
        self.reading = found
        return True

    def _take_first(self, offsets: Iterable[Offset], anchor: object = S.Zero) -> bool:
        return any(self._take(Placement(offset, anchor)) for offset in dict.fromkeys(offsets))

    def _shorten_value(self, digits: int) -> bool:
        if self._value.contains(0):
            return False
        self._towards_one(self._value, S.Zero)
        return self._take_first(_short_numbers(self._value, digits))

    def _shorten_offset(self) -> bool:
        """True if that leaves a bound or a landmark itself, or a short step away from one."""
        offset, anchor = self._place
        if anchor is S.Zero:
            edges = (Placement(ZERO, edge) for edge in Edge)
            return self._take_first(_short_numbers(self._value, 5)) or any(map(self._take, edges))
        if not offset.sign or self._take(Placement(ZERO, anchor)):
            return self._take_first(_short_numbers(self._value, 3)) or True
        self._towards_one(offset.ball(), anchor)
        self._take_first(_short_numbers(self._place.offset.ball(), 12), anchor)
        return False

    def _towards_one(self, number: arb, anchor: object) -> None:
        """Bisect for the power of ten nearest to 1 that still serves."""
        leading = Offset.rounding(number, 1)
        good, bad = leading.decade + (leading.decade > 0), 0
        while abs(good - bad) > max(1, abs(good) // 1000 * (abs(good) > 10**5)):
            far = abs(good) > 16 * (abs(bad) + 1)
            size = 1 << (abs(good).bit_length() + abs(bad).bit_length()) // 2
            middle = (size if good > 0 else -size) if far else (good + bad) // 2
            if self._take(Placement(Offset.of(leading.sign, 1, middle), anchor)):
                good = middle
            else:
                bad = middle


def _short_numbers(value: arb, digits: int) -> Iterator[Offset]:
    """Numbers near the value, those with fewer digits first."""
    if value.contains(0):
        return
    leading = Offset.rounding(value, 1)
    yield Offset.of(leading.sign, 1, leading.decade)
    if leading.decade == 0:
        yield from (Offset.of(leading.sign * k) for k in range(6, abs(int(leading.mantissa.p))))
    elif abs(leading.decade) > 1:
        yield Offset.of(leading.sign, 1, leading.decade + 1)
    yield from roundings(value, 1, 1)
    yield from fractions_near(value, 20)
    yield from roundings(value, 2, min(digits, 3))
    yield from fractions_near(value, 10 ** min(digits, 3))
    yield from roundings(value, 4, digits)

"""Move one variable along a path, with the others fixed: the mean value theorem, and induction.

To show f ≥ 0 for x ≥ a, say, one shows `Throughout` the path from a to x that f is smooth and that
its derivative is not negative, and that f `Tends` to something that is not negative at a. Every
function of the table is analytic on its domain.
"""

from ..calculus import conditions_on, derivative
from ..elementary import PLAIN, Algebra
from ..polynomials import Atom, Poly
from ..sign_sets import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    above_zero,
    flipped,
    orientation,
)
from ..statements import (
    Known,
    Path,
    Sign,
    Statement,
    Tends,
    Throughout,
    Whole,
    has_sign,
    needs_of,
    variables_in,
)
from ..theorems import Inference, Premises, Theorem, require, rule


@rule
def throughout(step: Inference, path: Path, theorem: Theorem) -> Statement:
    """A theorem that knows only bounds on x holds on a path whose ends meet those bounds."""
    x, sign = path.x, theorem.statement
    require(theorem.pure and x.kind == "variable", "the variable is not free to vary")
    assert isinstance(sign, Sign)
    moving = {h for h in theorem.hypotheses if x in variables_in(h)}
    step.inherit(theorem, theorem.hypotheses - moving)
    step.need_defined(path.lo, path.hi)
    for bound in moving - ({Whole(x)} if path.whole else set()):
        require(isinstance(bound, Sign) and orientation(bound.signs), "a hypothesis is no bound")
        assert isinstance(bound, Sign)
        side = orientation(bound.signs)
        gap, signs = bound.poly * side, bound.signs if side > 0 else flipped(bound.signs)
        slope = gap.terms.get(frozenset([(x, 1)]), 0)
        rest = gap - Poly.of(x) * slope
        require(x not in rest.variables and signs & POSITIVE, "a hypothesis is no bound")
        end = path.lo if slope > 0 else path.hi
        require(end is not None, "the path does not keep within a bound")
        assert end is not None
        step.need_defined(rest)
        step.need(has_sign(rest + end * slope, signs if path.whole else NONNEGATIVE))
    return Throughout(path, sign)


@rule
def continuous(
    step: Inference, poly: Poly, x: Atom, side: int, place: Poly, premises: Premises
) -> Statement:
    """Where a formula is defined, its limit is its value."""
    step.draw_on(premises)
    require(x.kind == "variable", "that is no variable")
    step.need_defined(place)
    step.need(*(need for need in needs_of(poly) if x not in need.poly.variables))
    for inner, signs in conditions_on(poly, x):
        step.need(has_sign(step.substitute(inner, {x: place}), signs))
    return Tends(poly, x, side, place, step.substitute(poly, {x: place}))


class _Along(Algebra):
    """What the premises say of every point of one path."""

    def __init__(self, path: Path, statements: list[Statement]) -> None:
        signs = [s.sign for s in statements if isinstance(s, Throughout) and s.path == path]
        self.path, self.known = path, Known(*signs)
        self.primitive_signs = self.known.signs

    def shows(self, poly: Poly, signs: int) -> bool:
        return self.known.shows(has_sign(poly, signs))

    def is_defined(self, poly: Poly, excluded: int) -> bool:
        """Or, where zero is excluded from each condition, smooth."""
        return all(
            self.shows(c.poly, c.signs & ~excluded) for c in conditions_on(poly, self.path.x)
        )


def _on_path(step: Inference, poly: Poly, path: Path, premises: Premises) -> _Along:
    """The formula is smooth on a real path, and x lies on it or at an end."""
    along = _Along(path, step.draw_on(premises))
    require(not path.whole and along.is_defined(poly, NIL), "the formula is not shown to be smooth")
    step.need_defined(poly, path.lo, path.hi)
    for side in (1, -1):
        _need_within(step, path, side, Poly.of(path.x), NONNEGATIVE)
    return along


def _need_within(step: Inference, path: Path, side: int, point: Poly, signs: int) -> None:
    if (end := path.lo if side > 0 else path.hi) is not None:
        step.need(has_sign((point - end) * side, signs))


def _end_is_positive(step: Inference, poly: Poly, path: Path, side: int, end: Theorem) -> bool:
    """The value at an end is needed not to be negative; whether a premise shows it positive."""
    limit = step.use_as(Tends, end)
    wanted = Tends(poly, path.x, side, path.lo if side > 0 else path.hi, limit.value)
    require(limit == wanted and side in (1, -1), "the limit is not that at the end of the path")
    step.need(has_sign(limit.value, NONNEGATIVE))
    return step.known.shows(has_sign(limit.value, POSITIVE))


@rule
def monotone(
    step: Inference,
    poly: Poly,
    path: Path,
    side: int,
    end: Theorem,
    strict: bool,
    probe: Poly | None,
    premises: Premises,
) -> Statement:
    """A formula that does not fall on the way from one end is at least its value there.

    It is positive if that value is, or if x is off that end and the formula rises: because its
    derivative is positive or, being analytic, because that is not zero at the `probe`.
    """
    along = _on_path(step, poly, path, premises)
    slope = derivative(poly, path.x) * side
    require(along.shows(slope, NONNEGATIVE), "the derivative is not shown to have that sign")
    if _end_is_positive(step, poly, path, side, end) or not strict:
        return has_sign(poly, POSITIVE if strict else NONNEGATIVE)
    _need_within(step, path, side, Poly.of(path.x), POSITIVE)
    if not along.shows(slope, POSITIVE):
        require(probe is not None, "the formula is not shown to rise")
        assert probe is not None
        step.need_defined(probe)
        for way in (1, -1):
            _need_within(step, path, way, probe, POSITIVE)
        step.need(has_sign(PLAIN.substitute(slope, {path.x: probe}), NONZERO))
    return has_sign(poly, POSITIVE)


@rule
def concave(
    step: Inference,
    poly: Poly,
    path: Path,
    ends: tuple[Theorem, Theorem],
    strict: bool,
    premises: Premises,
) -> Statement:
    """A concave formula is at least the lesser of its values at the ends."""
    along = _on_path(step, poly, path, premises)
    bend = derivative(derivative(poly, path.x), path.x)
    require(along.shows(bend, NEGATIVE | NIL), "the formula is not shown to be concave")
    sides = zip((1, -1), ends, strict=True)
    tight = [side for side, end in sides if not _end_is_positive(step, poly, path, side, end)]
    if not strict:
        return has_sign(poly, NONNEGATIVE)
    require(path.lo is not None and path.hi is not None, "the path is endless")
    require(len(tight) < 2 or along.shows(bend, NEGATIVE), "the formula is not strictly concave")
    for side in tight:
        _need_within(step, path, side, Poly.of(path.x), POSITIVE)
    return has_sign(poly, POSITIVE)


@rule
def stepwise(
    step: Inference, poly: Poly, path: Path, side: int, end: Theorem, premises: Premises
) -> Statement:
    """Induction: a formula that no step lowers is at least its value at the start.

    The path runs from the start to x. The steps are taken from all of its points but x.
    """
    statements, x = step.draw_on(premises), Poly.of(path.x)
    start, last = (path.lo, path.hi)[::side]
    require(path.whole and last == x and start is not None, "the path does not lead to x")
    assert start is not None
    require(_Along(path, statements).is_defined(poly, 0), "the formula is not shown to be defined")
    along = _Along(Path.leading(path.x, side, start, x - side, whole=True), statements)
    change = along.substitute(poly, {path.x: x + side}) - along.substitute(poly, {path.x: x})
    require(along.shows(change, NONNEGATIVE), "a step may lower the formula")
    step.need_defined(poly)
    step.need_whole(x)
    step.need_whole(start)
    _need_within(step, path, side, x, NONNEGATIVE)
    return has_sign(poly, above_zero(_end_is_positive(step, poly, path, side, end)))

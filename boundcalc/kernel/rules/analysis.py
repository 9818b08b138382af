"""Move one variable along a path, with the others fixed: the mean value theorem, and induction.

To show f ≥ 0 for x ≥ a, say, one shows that f `Tends` at a to something that is not negative, and
that `along` the path from a to x it is smooth and its derivative is not negative. An x in an end
of the path keeps its value at the point. Every function of the table is analytic on its domain.
"""

from ..calculus import conditions_on, derivative
from ..elementary import PLAIN, Algebra
from ..polynomials import Atom, Poly
from ..sequents import Inference, Premises, Sequent, require, rule
from ..sign_sets import NIL, NONNEGATIVE, NONZERO, POSITIVE, above_zero, orientation
from ..statements import Known, Sign, Statement, Tends, Whole, has_sign, needs_of, variables_in

Theorems = tuple[Sequent, ...]
Place = Poly | None  # None is infinite
Ends = dict[int, Place]  # a path's lower end at +1, and its upper end at −1


@rule
def continuous(
    step: Inference, poly: Poly, x: Atom, side: int, place: Poly, premises: Premises
) -> Statement:
    """Where a formula is defined, its limit is its value."""
    step.draw_on(premises)
    require(x.kind == "variable" and side in (1, -1), "that is no way to approach a place")
    step.need_defined(place)
    step.need(*(need for need in needs_of(poly) if x not in need.poly.variables))
    for inner, signs in conditions_on(poly, x):
        step.need(has_sign(step.substitute(inner, {x: place}), signs))
    return Tends(poly, x, side, place, step.substitute(poly, {x: place}))


def _along(step: Inference, limit: Tends, ends: Ends, whole: bool, theorems: Theorems) -> Known:
    """What holds of each real strictly between the ends or, if `whole`, each integer up to them.

    That is any theorem that knows only bounds on x, which the ends then need to meet. The formula
    must be smooth at those reals, or defined at those integers.
    """
    x, known = limit.x, Known()
    step.need_defined(limit.poly, *ends.values())
    for theorem in theorems:
        require(theorem.pure and isinstance(theorem.statement, Sign), "x is not free to vary")
        moving = {h for h in theorem.hypotheses if x in variables_in(h)}
        step.inherit(theorem, theorem.hypotheses - moving)
        for bound in moving - ({Whole(x)} if whole else set()):
            _need_met(step, bound, x, ends, whole)
        known.add(theorem.statement)
    needs = (has_sign(c, s if whole else s & ~NIL) for c, s in conditions_on(limit.poly, x))
    require(all(map(known.shows, needs)), "the formula is not shown to be smooth")
    return known


def _need_met(step: Inference, bound: Statement, x: Atom, ends: Ends, whole: bool) -> None:
    assert isinstance(bound, Sign)
    side = orientation(bound.signs)
    require(side and bound.signs != NIL, "a hypothesis is no bound")
    slope = bound.poly.terms.get(frozenset([(x, 1)]), 0)
    rest, end = bound.poly - Poly.of(x) * slope, ends[1 if slope * side > 0 else -1]
    require(x not in rest.variables, "a bound is not linear")
    assert end is not None
    step.need_defined(rest)
    step.need(has_sign(rest + end * slope, bound.signs if whole else bound.signs | NIL))


def _need_within(step: Inference, ends: Ends, point: Poly, signs: int) -> None:
    gaps = ((point - end) * side for side, end in ends.items() if end is not None)
    step.need(*(has_sign(gap, signs) for gap in gaps))


def _starts(step: Inference, ends: Theorems) -> tuple[list[Tends], Ends]:
    """The limits among some theorems, which need to be at least 0; and where one may be 0."""
    limits = [limit for limit in map(step.use, ends) if isinstance(limit, Tends)]
    step.need(*(has_sign(limit.value, NONNEGATIVE) for limit in limits))
    tight = (limit for limit in limits if not step.known.shows(has_sign(limit.value, POSITIVE)))
    return limits, {limit.side: limit.place for limit in tight}


@rule
def monotone(
    step: Inference, ends: Theorems, far: Place, along: Theorems, strict: bool, probe: Place
) -> Statement:
    """A formula is at least its limit at one end if it does not fall on the way to `far`.

    It is at least the lesser of its limits at both ends if its derivative does not rise. Where
    they may be zero, it is positive off those ends if the trend is strict or, since the formula
    is analytic, is so at the `probe`.
    """
    (first, *others), tight = _starts(step, ends)
    poly, x, path = first.poly, first.x, {first.side: first.place, -first.side: far}
    fitting = all(t == Tends(poly, x, -first.side, far, t.value) for t in others)
    require(fitting and len(others) <= 1, "the limits are not those at the ends of one path")
    known, slope = _along(step, first, path, False, along), derivative(poly, x)
    trend = -derivative(slope, x) if others else slope * first.side
    require(known.shows(has_sign(trend, NONNEGATIVE)), "the derivative may have another sign")
    _need_within(step, path, Poly.of(x), NONNEGATIVE)
    _need_within(step, tight, Poly.of(x), above_zero(strict))
    if strict and len(tight) > len(others) and not known.shows(has_sign(trend, POSITIVE)):
        assert probe is not None
        step.need_defined(probe)
        _need_within(step, path, probe, POSITIVE)
        step.need(has_sign(PLAIN.substitute(trend, {x: probe}), NONZERO))
    return has_sign(poly, above_zero(strict))


@rule
def stepwise(step: Inference, ends: Theorems, along: Theorems) -> Statement:
    """Induction: a formula that no step towards x lowers is at least its value at the start."""
    [start], tight = _starts(step, ends)
    poly, x, side = start.poly, Poly.of(start.x), start.side
    assert start.place is not None
    step.need_whole(x)
    step.need_whole(start.place)
    _need_within(step, {side: start.place}, x, NONNEGATIVE)
    known = _along(step, start, {side: start.place, -side: x - side}, True, along)
    after, before = (Algebra(known.signs).substitute(poly, {start.x: at}) for at in (x + side, x))
    require(known.shows(has_sign(after - before, NONNEGATIVE)), "a step may lower the formula")
    return has_sign(poly, above_zero(not tight))

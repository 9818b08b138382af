"""Branch and bound in ball arithmetic, for a goal with room to spare on a bounded box."""

from flint import arb

from ...core.budget import Budget
from ...core.precision import working_precision
from ...kernel.calculus import derivative
from ...kernel.enclosures import ball_of
from ...kernel.polynomials import Atom, Poly
from ...kernel.sign_sets import POSITIVE
from ..goal import Goal
from ..search import Offers, Step

_BITS = 64
_MAX_VARIABLES = 4
_BOXES_PER_OFFER = 60
_MAX_BOXES = 20_000
_MAX_HALVINGS = 24  # of each side

_Box = dict[Atom, tuple[arb, arb]]


def subdivide(goal: Goal, budget: Budget) -> Offers:
    spans = {x: goal.region.range(Poly.of(x)) for x in goal.variables}
    bounded = all(span.lo is not None and span.hi is not None for span in spans.values())
    if not (bounded and 1 < len(spans) <= _MAX_VARIABLES):
        return
    if goal.samples.signs(goal.poly) != POSITIVE:
        return
    gradient = {x: derivative(goal.poly, x) for x in spans}
    walls = [fact.poly for fact in goal.region.facts if fact.poly.variables <= goal.poly.variables]
    pending: list[tuple[_Box, int]] = [
        ({x: (arb(span.lo).lower(), arb(span.hi).upper()) for x, span in spans.items()}, 0)
    ]
    for count in range(1, _MAX_BOXES):
        budget.check()
        box, depth = pending.pop()
        with working_precision(_BITS):
            halves = _unsettled_halves(goal.poly, gradient, walls, box)
        if halves is None or depth > _MAX_HALVINGS * len(box):
            return
        pending += [(half, depth + 1) for half in halves]
        if not pending:
            words = f"holds in ball arithmetic on each of {count} boxes that cover the region"
            yield Step(lambda: goal.on_trust("boxes"), words)
            return
        if count % _BOXES_PER_OFFER == 0:
            yield 0.2


def _unsettled_halves(
    poly: Poly, gradient: dict[Atom, Poly], walls: list[Poly], box: _Box
) -> list[_Box] | None:
    """Nothing if the goal holds on the box, and None if it seems not to."""
    balls = {x: lo.union(hi) for x, (lo, hi) in box.items()}
    centre = {x: ball.mid() for x, ball in balls.items()}
    value = ball_of(poly, balls)
    if value > 0 or any(ball_of(wall, balls) < 0 for wall in walls):
        return []
    changes = {x: ball_of(gradient[x], balls) * (balls[x] - centre[x]) for x in box}
    at_centre = ball_of(poly, centre)
    smooth = value.is_finite() and all(change.is_finite() for change in changes.values())
    if smooth and sum(changes.values(), at_centre) > 0:
        return []
    if not at_centre > 0 and not any(ball_of(wall, centre) < 0 for wall in walls):
        return None
    x = max(box, key=lambda x: float((changes if smooth else balls)[x].rad()))
    lo, hi = box[x]
    return [box | {x: (lo, centre[x])}, box | {x: (centre[x], hi)}]

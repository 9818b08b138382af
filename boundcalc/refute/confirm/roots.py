"""Solutions of an equation that has no formula for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import sympy as sp
from flint import arb, ctx
from sympy import Basic, Expr, Symbol

from ...core.precision import working_precision
from ...numeric.balls import run_balls, to_ball
from ...numeric.exact import sign_at
from ...numeric.program import lower
from ...numeric.reals import Real
from ...terms.build import substitute
from ...terms.nodes import BINDERS, Indicator

_MOST_STEPS = 80
_BITS = 256
_JUMPS = (sp.floor, sp.ceiling, sp.Piecewise, Indicator, *BINDERS)


class Root(Expr):
    """`Root(formula, x, lo, hi)`: a zero of the formula for x between two close rationals."""

    is_commutative = True
    is_number = True

    @property
    def free_symbols(self) -> set[Symbol]:
        return set()

    def enclosure(self) -> arb:
        """A ball that is shown to hold a zero, by the intermediate value theorem; else nan."""
        formula, x, lo, hi = self.args
        ball = to_ball(lo).union(to_ball(hi))
        if formula.has(Root) or any(node.has(x) for node in formula.atoms(*_JUMPS)):
            return arb.nan()
        [throughout] = run_balls(lower([formula], [x]), [ball], _BITS)
        signs = {sign_at(formula, {x: end}) for end in (lo, hi)}
        return ball if throughout.is_finite() and signs == {-1, 1} else arb.nan()

    def _eval_evalf(self, prec: int) -> sp.Float | None:
        formula, x, lo, hi = self.args
        program, bits = lower([formula], [x]), 2 * prec + 64

        def gap(value: arb) -> Real:
            return run_balls(program, [value], bits)[0]

        with working_precision(bits):
            a, b = to_ball(lo).mid(), to_ball(hi).mid()
            zero = _narrow(gap, a, gap(a), b, gap(b)) if gap(a) * gap(b) < 0 else None
        return None if zero is None else sp.Float(zero.str(bits // 4, radius=False), precision=prec)


def has_roots(point: Mapping[Symbol, Expr]) -> bool:
    return any(value.args and value.has(Root) for value in point.values())


def balls_at_roots(formulas: Sequence[Basic], point: Mapping[Symbol, Expr]) -> list[Real]:
    """The formulas or conditions, in balls, at a point whose values may hold roots."""
    roots = list({root for value in point.values() for root in value.atoms(Root)})
    with working_precision(_BITS):
        enclosures = [root.enclosure() for root in roots]
    values = run_balls(lower(list(point.values()), roots), enclosures, _BITS)
    return run_balls(lower(formulas, list(point)), values, _BITS)


def truth_at_roots(condition: Basic, point: Mapping[Symbol, Expr]) -> bool | None:
    """As `truth_at`. The only ties that it settles are those that define the point."""
    [verdict] = balls_at_roots([condition], point)
    if verdict is not None:
        return bool(verdict)
    if not condition.is_Relational:
        return None
    defined = all(side.is_finite() for side in balls_at_roots(condition.args, point))
    if defined and _vanishes(substitute(condition.lhs - condition.rhs, point)):
        return isinstance(condition, sp.Eq | sp.Le | sp.Ge)
    return None


def _vanishes(number: Expr) -> bool:
    """Whether it is 0, or the very formula whose zero one of its roots is."""
    for root in number.atoms(Root):
        formula, x, _, _ = root.args
        in_x = substitute(number, {root: x})
        if not in_x.has(Root) and 0 in (in_x - formula, in_x + formula):
            return True
    return bool(number == 0)


def root_near(function: Callable[[arb], arb], start: arb, ends: list[arb]) -> arb | None:
    """A narrow ball on which the function changes sign, looked for outwards from `start`."""
    start = start.mid()
    at_start = function(start)
    if at_start.is_finite() and at_start.contains(0):
        return start
    for other in _outwards(start, ends):
        at_other = function(other)
        if at_start * at_other < 0:
            return _narrow(function, start, at_start, other, at_other)
        if not at_start.is_finite():
            start, at_start = other, at_other
    return None


def _outwards(start: arb, ends: list[arb]) -> Iterator[arb]:
    for factor in (2, 4, 16, 1 << 10, 1 << 40):
        for end in ends:
            yield (end + (start - end) / factor).mid()
        if len(ends) < 2:
            reach = (abs(start) + 1) * factor / 2
            for other in (start + reach, start - reach):
                if all((other - end) * (start - end) >= 0 for end in ends):
                    yield other.mid()


def _narrow(function: Callable[[arb], arb], a: arb, at_a: arb, b: arb, at_b: arb) -> arb | None:
    """Ridders' method, which keeps the zero between its two ends."""
    tolerance = arb(2) ** (-ctx.prec * 3 // 4)
    for _ in range(_MOST_STEPS):
        middle = ((a + b) / 2).mid()
        at_middle = function(middle)
        step = (middle - a) * at_middle / (at_middle * at_middle - at_a * at_b).mid().sqrt()
        guess = (middle + step if at_a > 0 else middle - step).mid()
        at_guess = function(guess)
        if not at_guess.is_finite():
            return None
        margin = abs(guess) * tolerance
        if at_guess.contains(0) or min(abs(guess - a), abs(guess - b)) < margin:
            return (guess - margin).union(guess + margin)
        if at_middle * at_guess < 0:
            a, at_a = middle, at_middle
        elif not at_a * at_guess < 0:
            a, at_a = b, at_b
        b, at_b = guess, at_guess
    return None

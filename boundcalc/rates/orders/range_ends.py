"""Facts about a formula in one quantity, from its series at the ends of that quantity's range."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import solutions
from ...core.budget import Effort
from ...prove.scalar import prove_scalar
from ...terms.build import relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.nodes import Indicator, size
from .asymptotics import Growth, Limits, S, exponents_in, growth_formula
from .monomials import (
    ONE,
    Clause,
    Kind,
    LevelRow,
    Monomial,
    Unsupported,
    canonical,
    units_in,
)
from .obligations import unchecked
from .region_signs import signs_on
from .scale import Fork, Scale, sign_cases
from .term_orders import order_of

_JUMPS = (sp.floor, sp.ceiling, sp.Piecewise, Indicator)
_LARGEST = 150  # of the formulas whose series are sought with the constants symbolic
_RATIO = Symbol("(r)")


def _by_series(conditions: Iterable[LevelRow], *rows: LevelRow) -> list[Clause]:
    return [Clause(tuple(conditions), dict.fromkeys(rows, unchecked("series")))]


class _Ends:
    """A formula in the positive quantity `x`, whose value is `meaning`."""

    def __init__(self, x: Symbol, meaning: Expr, scale: Scale) -> None:
        self.x, self.meaning, self.scale = x, meaning, scale
        self.ratios: list[Monomial] = []  # of the formula's order at an end to its own
        self.level = scale.single(order_of(meaning, scale))
        self.units, constants = units_in(*scale.region.given), scale.names.constants
        self.limits = {
            end: Limits(scale.budget, self.units, whole, constants, self._sign, scale.cell.given)
            for end, whole in ((S, scale.names.is_integer(meaning)), (1 / S, False))
        }

    def _sign(self, value: Expr) -> int | None:
        if (sign := self.scale.cell.sign(value)) is None:
            self.scale.questions.setdefault(value, sign_cases(value))
        return sign

    def reachable(self) -> list[tuple[Expr, Monomial]]:
        """Each of x → ∞ and x → 0 that the region allows, with what is then unbounded."""
        ends = [(S, self.level), (1 / S, self.level**-1)]
        return [(end, large) for end, large in ends if not self.scale.shows((large,), (ONE,))]

    def monomial(self, growth: Growth, large: Monomial) -> Monomial:
        """The growth, with s of the order `large`."""
        order = ONE
        for depth, weight in exponents_in(growth):
            if not self.scale.is_constant(weight):
                raise Unsupported
            base = large
            for _ in range(depth):
                base = self.scale.log(base)
            order *= base ** canonical(weight)
        return order

    def learn_size(self, formula: Expr, own: Monomial, end: Expr, large: Monomial) -> None:
        """While `large` is unbounded, `own` is the order of the formula at x = end."""
        limits = self.limits.get(end, self.limits[1 / S])
        sign, growth = limits.leading(substitute(formula, {self.x: end}))
        if sign == 0:
            return
        ratio = self.monomial(growth, large) / own
        rows = [LevelRow(ratio), LevelRow(ratio**-1)][: 2 if sign else 1]
        self.ratios += [ratio] if sign else []
        self.scale.learn(_by_series([LevelRow(large, strict=True)], *rows))

    def learn_middle(self, formula: Expr, own: Monomial) -> None:
        """A continuous formula is of order 1 on a closed range, away from its zeros."""
        scale = self.scale
        points = self._special_points(formula)
        gaps = [scale.single(order_of(self.meaning - point, scale)) for point in points]
        for point, gap in zip(points, gaps, strict=True):
            for side in (1, -1):
                if not scale.nonnegative(side * (point - self.meaning)):
                    with suppress(Unsupported):
                        self._learn_near(formula, own, point, side, gap)
        if scale.thorough and any(self.is_regular(formula, s * formula, points) for s in (1, -1)):
            inside = map(LevelRow, (self.level, self.level**-1, *gaps))
            scale.learn(_by_series(inside, LevelRow(own), LevelRow(own**-1)))

    def is_regular(self, formula: Expr, positive: Expr, except_at: Sequence[Expr] = ()) -> bool:
        """Whether both are continuous, and the second positive, on the range with its edges."""
        scale, x, both = self.scale, self.x, sp.Tuple(formula, positive)
        if both.has(*_JUMPS):
            return False
        given = [*scale.cell.given, *(relation(y, ">", 0) for y in (*self.units, x))]
        given += self._closed_range()
        given += [relation(x, "!=", point) for point in except_at]
        region = Claim(sp.true, tuple(given), Names(constants=scale.names.constants))
        signs = signs_on(region.given, region.names)
        bases = (p.base for p in both.atoms(sp.Pow) if not scale.is_constant(p.exp))
        needed = [relation(base, ">", 0) for base in (*bases, positive)]
        effort = Effort.NORMAL if scale.thorough else Effort.QUICK
        return all(
            signs.holds(c) or prove_scalar(region.with_goal(c), scale.budget.at(effort))
            for c in (*domain_of(both, region.names), *needed)
        )

    def _learn_near(
        self, formula: Expr, own: Monomial, point: Expr, side: int, gap: Monomial
    ) -> None:
        if self.scale.sign(self.meaning - point) is None:
            self.scale.ask_sign(self.meaning - point)
        elif self.scale.positive(side * (self.meaning - point)):
            self.learn_size(formula, own, point + side / S, gap**-1)
        else:
            self.scale.ask_sign(self.meaning - point)

    def _closed_range(self) -> list[Boolean]:
        return [
            relation(side * self.x, ">=", side * edge)
            for edge in self._edges()
            for side in (1, -1)
            if self.scale.signs.nonnegative(side * (self.meaning - edge))
        ]

    def _edges(self) -> list[Expr]:
        sides = (s for h in self.scale.region.given if h.is_Relational for s in h.args)
        edges = dict.fromkeys([sp.S.One, *filter(self.scale.is_constant, sides)])
        return [edge for edge in edges if self.scale.signs.positive(edge)]

    def _special_points(self, formula: Expr) -> list[Expr]:
        """The places that the region comes near, at which the formula vanishes or is undefined."""
        points = []
        for point in self._edges():
            value = substitute(formula, {self.x: point})
            if value == 0 or value.has(sp.nan, sp.zoo):
                gap = order_of(self.meaning - point, self.scale)
                points += [] if self.scale.shows((ONE,), gap) else [point]
        return points


def _in_one_quantity(expr: Expr, scale: Scale) -> tuple[Expr, Expr, _Ends] | None:
    """(factor, formula, ends), with expr = factor·formula and the formula in one quantity."""
    variables = scale.variables(expr)
    if not variables or any(x.is_Dummy for x in variables):
        return None
    if not all(map(scale.positive, variables)):
        for x in variables:
            scale.ask_sign(x)
        return None
    if len(variables) == 1:
        return sp.S.One, expr, _Ends(variables[0], variables[0], scale)
    positives = {x: Symbol(x.name, positive=True) for x in (*variables, _RATIO)}
    for ratio in _ratios(expr, scale):
        x = scale.variables(ratio)[0]
        for value in solutions(x, ratio - _RATIO, lambda _: True)[:1]:
            changed = substitute(substitute(expr, {x: value}), positives)
            changed = sp.factor_terms(sp.expand_log(sp.expand_power_base(sp.factor_terms(changed))))
            for form in (changed, sp.factor_terms(sp.expand_mul(changed))):
                plain = substitute(form, {new: old for old, new in positives.items()})
                factor, formula = plain.as_independent(_RATIO, as_Add=False)
                if scale.variables(formula) == [_RATIO]:
                    return factor, formula, _Ends(_RATIO, ratio, scale)
    return None


def _ratios(expr: Expr, scale: Scale) -> list[Expr]:
    """Products of powers of variables that the formula may depend on alone."""
    found = [a.args[0] for a in expr.atoms(sp.Function) if len(a.args) == 1]
    found += [b / a for s in expr.atoms(sp.Add) for a in s.args[:1] for b in s.args[1:]]
    ratios = {r.as_independent(*scale.variables(expr), as_Add=False)[1] for r in found}

    def is_monomial(ratio: Expr) -> bool:
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(ratio)]
        return len(powers) > 1 and all(b.is_Symbol and e.is_Rational for b, e in powers)

    return sorted(filter(is_monomial, ratios), key=sp.default_sort_key)[:4]


def learn_cancellations(scale: Scale) -> None:
    """Add what the series say of each formula that the rules left as a plain atom."""
    for expr, atom in list(scale.atoms.items()):
        if atom.kind is not Kind.PLAIN or not isinstance(expr, Expr) or expr.is_Atom:
            continue
        if expr.is_Add and all(term.as_coeff_Mul()[1].is_Atom for term in expr.args):
            continue
        with suppress(Unsupported, Fork):
            if found := _in_one_quantity(expr, scale):
                factor, formula, ends = found
                own = Monomial.of(atom) / scale.single(order_of(factor, scale))
                for end, large in ends.reachable():
                    with suppress(Unsupported):
                        ends.learn_size(formula, own, end, large)
                ends.learn_middle(formula, own)
                atom.likenesses += (Monomial.of(atom) * ratio for ratio in ends.ratios)


def is_delicate(formula: Any, scale: Scale) -> bool:
    """Whether terms may cancel in it, or it holds more than powers, logarithms and extremes."""
    if not scale.variables(formula):
        return False
    if formula.is_Add and any(term.could_extract_minus_sign() for term in formula.args):
        return True
    if formula.is_Pow and not scale.is_constant(formula.exp):
        return True
    if formula.is_Function and not isinstance(formula, sp.log):
        return True
    return any(is_delicate(arg, scale) for arg in formula.args)


def _in_one_variable(formula: Any, scale: Scale) -> _Ends | None:
    variables = scale.variables(formula)
    if len(variables) != 1 or size(formula) > _LARGEST or not scale.positive(variables[0]):
        return None
    return _Ends(variables[0], variables[0], scale)


def leading_terms(expr: Expr, scale: Scale) -> Iterator[Expr]:
    """For a formula in one variable, its order at each end of the range."""
    ends = _in_one_variable(expr, scale)
    for end, _ in ends.reachable() if ends else ():
        assert ends is not None
        with suppress(Unsupported):
            sign, growth = ends.limits[end].leading(substitute(expr, {ends.x: end}))
            if sign == 1:
                yield growth_formula(growth, ends.x if end == S else 1 / ends.x)


def by_continuity(small: Expr, large: Expr, scale: Scale) -> bool:
    """For one variable: the ratio is bounded at each end of its range, and continuous between.

    Where that falls short, the scale is narrowed to the ends at which the ratio may be unbounded.
    """
    if (ends := _in_one_variable(sp.Tuple(small, large), scale)) is None:
        return False
    x, settled = ends.x, 0
    for end, unbounded in (reachable := ends.reachable()):
        limits = ends.limits[end]
        with suppress(Unsupported):
            side, top = limits.leading(substitute(small, {x: end}))
            sign, bottom = limits.leading(substitute(large, {x: end}))
            if side == 0 or (sign == 1 and limits.trend(top - bottom) <= 0):
                scale.learn(_by_series((), LevelRow(unbounded**-1)))
                settled += 1
    return settled == len(reachable) and ends.is_regular(small, large)

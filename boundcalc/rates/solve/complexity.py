"""Invert a rate: the order of a variable from which the formula is at most a given accuracy.

An answer is confirmed on the formula as it was given, with its constants: the formula is above the
accuracy only where the variable is at most of that order, and below it only where the variable is
at least of that order.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.solving import solutions
from ...core.budget import Budget, Effort
from ...core.errors import BoundcalcError
from ...syntax.printing.to_text import text
from ...terms.build import cases, maximum, power, rational_truth, relation, substitute
from ...terms.claims import Claim
from ...terms.domains import domain_of
from ...terms.nodes import ForAll, is_order_claim
from ..order_claims import confirmed, holds
from ..orders.monomials import Monomial, Order, Unsupported, units_in
from ..orders.region_pieces import RegionPiece
from ..orders.region_signs import signs_on
from ..orders.scale import Fork, Scale, sign_cases
from ..orders.term_orders import order_of
from ..orders.writing_out import factored
from ..prove.contractions import as_exponentials
from .balancing import check_variable
from .crossings import Axis
from .equations import untied
from .log_factors import has_exponential
from .shortening import shortened
from .simplify import (
    formula_for,
    in_each_case,
    logs_can_go,
    merged,
    rate_of,
    scalar_piece,
    simplify_rate,
    split_at_zero,
    without_big_o,
)

_EPSILON = Symbol("epsilon")
_STRETCHES = (1, 2, 4)
# The share of the accuracy that the terms which do not fall must leave to the others.
_ROOM = sp.Rational(1, 1000)


def complexity(
    expr: Expr,
    over: Symbol,
    region: Claim,
    budget: Budget,
    accuracy: Expr = _EPSILON,
    logs: bool = True,
) -> Expr:
    """An order that is shown to be both enough and needed.

    The accuracy's own names, such as ε, lie in (0, 1/3].
    """
    check_variable(over, expr, region)
    small = small_names(accuracy, expr, region)
    if accuracy.has(over) or (accuracy.is_Symbol and not small):
        name = over if accuracy.has(over) else accuracy
        raise BoundcalcError(f"{name} is already in use; give the accuracy another name")
    if not signs_on(region.given, region.names).positive(over):
        raise BoundcalcError(f"{over} must be positive; add a hypothesis such as {over} >= 1")
    region = with_small(small, region)
    if RegionPiece((), region.given, region.names).is_empty(budget.at(Effort.QUICK)):
        raise BoundcalcError(f"the hypotheses leave no room for 0 < {text(accuracy)} <= 1/3")
    if not holds(relation(accuracy, ">", 0), region, budget):
        raise BoundcalcError(f"the accuracy {text(accuracy)} is not shown to be positive")
    if (plain := without_big_o(expr, region, budget)) != expr:
        # An O(·) hides a factor, which the answer must not depend on.
        hidden = Symbol("C#0")
        names = region.names.adding(constants=[hidden.name])
        region = Claim(sp.true, (*region.given, relation(hidden, ">", 0)), names)
        expr = hidden * plain
    expr, region, _ = untied(expr, (over,), region, budget)

    def invert(formula: Expr, up_to_factors: bool = False) -> Expr:
        def inverse(part: Expr, where: Claim) -> Expr:
            return _inverse(part, over, accuracy, where, budget, up_to_factors)

        return _lasting_inverse(formula, region, over, budget, inverse)

    try:
        if logs:
            return invert(expr)
        found = None
        if logs_can_go(expr, (over,), region, budget):
            with suppress(Unsupported):
                found = invert(simplify_rate(expr, region, budget, logs=False), up_to_factors=True)
        # In an exponential answer, the factors that were dropped are raised to a power.
        if found is None or has_exponential(found, region.names):
            found = invert(expr)
        return simplify_rate(found, region, budget, logs=False) if found.has(sp.log) else found
    except Unsupported:
        raise BoundcalcError(
            f"the order of {over} that reaches accuracy {text(accuracy)} could not be shown"
        ) from None


def small_names(accuracy: Expr, expr: Expr, region: Claim) -> list[Symbol]:
    """In a formula such as mu·ε or 1/n, a name that a hypothesis holds keeps its own range."""
    own = (
        x for x in accuracy.free_symbols - expr.free_symbols if x.name not in region.names.constants
    )
    placed = sp.Tuple(*region.given).free_symbols - {accuracy, _EPSILON}
    return sorted(set(own) - placed, key=str)


def with_small(names: list[Symbol], region: Claim) -> Claim:
    ends = ((">", 0), ("<=", sp.Rational(1, 3)))
    return region.assuming(*(relation(name, *end) for name in names for end in ends))


def _lasting_inverse(
    expr: Expr, region: Claim, x: Symbol, budget: Budget, inverse: Callable[[Expr, Claim], Expr]
) -> Expr:
    """log(T)/T is 0 at T = 1, but does not stay there: the answer is that of T >= 3."""
    try:
        return inverse(expr, region)
    except Unsupported:
        starts = [h for h in region.given if h.has(x)]
        if starts == [relation(x, ">=", 1)] and (found := _vanishing(expr, x, region, budget)):
            moves, rest = relation(found[0].base, ">", 0), substitute(expr, {found[0]: 0})
            edge = region.assuming(relation(found[0].base, "=", 0))
            at_once = inverse(rest, edge) if rest != 0 else sp.S.One
            return cases((inverse(expr, region.assuming(moves)), moves), (at_once, sp.true))
        is_early = all(
            h.free_symbols == {x} and rational_truth(substitute(h, {x: 3})) for h in starts
        )
        if not (is_early and any(part.has(x) for part in expr.atoms(sp.log))):
            raise
        if not holds(relation(x, ">=", 1), region, budget):
            raise
    return inverse(expr, region.assuming(relation(x, ">=", 3)))


def _vanishing(expr: Expr, x: Symbol, region: Claim, budget: Budget) -> list[Expr]:
    """The powers such as (1 − μ/L)^T, whose base may be 0."""
    powers = (p for p in sp.ordered(expr.atoms(sp.Pow)) if p.exp == x and not p.base.has(x))
    return [
        p
        for p in powers
        if holds(relation(p.base, ">=", 0), region, budget)
        and not holds(relation(p.base, ">", 0), region, budget)
    ]


def _inverse(
    expr: Expr,
    x: Symbol,
    accuracy: Expr,
    region: Claim,
    budget: Budget,
    up_to_factors: bool = False,
) -> Expr:
    with suppress(BoundcalcError, Unsupported):
        order = partial(simplify_rate, region=region, budget=budget)
        plain, wider, speeds = as_exponentials(expr, x, region, budget, order)
        if plain != expr:
            found = substitute(_inverse(plain, x, accuracy, wider, budget, up_to_factors), speeds)
            if found.free_symbols <= sp.Tuple(expr, accuracy, *region.given).free_symbols:
                return found
    piece, meanings = scalar_piece((expr, accuracy), region, budget)
    if piece.formulas[0].free_symbols & meanings.keys():
        raise Unsupported
    if any(isinstance(h, ForAll) and h.has(x) for h in region.given):
        raise Unsupported
    # A hypothesis that gives the accuracy only up to a factor lets no more be reached.
    loose = up_to_factors or any(
        is_order_claim(h) and h.has(*accuracy.free_symbols) for h in region.given
    )

    def invert(part: RegionPiece, scale: Scale) -> Expr:
        if x in part.solved or any(c.has(x) for c in part.conditions):
            raise Unsupported
        target = substitute(accuracy, part.solved)
        try:
            return _Inversion(part.formulas[0], x, target, scale, budget, loose).solve()
        except BoundcalcError as error:
            case = " and ".join(map(text, part.conditions))
            raise BoundcalcError(f"where {case}, {error}" if case else str(error)) from None

    try:
        return substitute(merged(in_each_case(piece.choosing(x), budget, invert), budget), meanings)
    except Unsupported:
        plain, wider = _with_integrals(expr, x, region, budget)
    found = simplify_rate(_inverse(plain, x, accuracy, wider, budget, up_to_factors), wider, budget)
    if found.free_symbols - sp.Tuple(expr, accuracy, *region.given).free_symbols:
        raise Unsupported
    return found


def _with_integrals(expr: Expr, x: Symbol, region: Claim, budget: Budget) -> tuple[Expr, Claim]:
    """Where its order is too coarse, a sum of falling terms is its integral plus a bounded rest."""
    from ...prove.prover import prove
    from ...prove.structure.explicit.primitives import primitive

    for total in sorted(expr.atoms(sp.Sum), key=sp.default_sort_key):
        term, (k, lo, hi) = total.args
        if hi.has(x) and not (term.has(x) or lo.has(x)) and (area := primitive(term, k)):
            integral = substitute(area, {k: hi + 1}) - substitute(area, {k: lo})
            excess = Symbol(f"({text(total - integral)})")
            ends = relation(excess, ">=", 0), relation(excess, "<=", substitute(term, {k: lo}))
            goals = (substitute(end, {excess: total - integral}) for end in ends)
            if all(prove(region.with_goal(goal), budget.at(Effort.NORMAL)) for goal in goals):
                return expr.xreplace({total: integral + excess}), region.assuming(*ends)
    raise Unsupported


class _Inversion:
    def __init__(
        self, expr: Expr, x: Symbol, accuracy: Expr, scale: Scale, budget: Budget, loose: bool
    ) -> None:
        self.expr, self.x, self.accuracy, self.scale, self.loose = expr, x, accuracy, scale, loose
        self.budget = budget.at(Effort.NORMAL)
        self.axis = Axis(x, scale)
        self.order = rate_of(expr, scale)
        self.target = scale.single(order_of(accuracy, scale))
        self.small = accuracy.free_symbols - expr.free_symbols
        self.floor, self.moving = expr.as_independent(x, as_Add=True)

    def _shown(self, small: Expr, large: Expr, *given: Boolean) -> bool:
        return confirmed(small, large, self.scale.region.assuming(*given), self.budget)

    def _holds(self, goal: Boolean, *given: Boolean) -> bool:
        return holds(goal, self.scale.region.assuming(*given), self.budget, Effort.NORMAL)

    def solve(self) -> Expr:
        if self.axis.upper:
            top = text(self.axis.upper[0])
            raise BoundcalcError(f"{self.x} is at most {top}, so it cannot grow freely")
        with suppress(Unsupported):
            return self._by_orders()
        with suppress(Unsupported):
            return self._exactly()
        split_at_zero(self.order)
        raise Unsupported

    def _by_orders(self) -> Expr:
        scale, axis, x = self.scale, self.axis, self.x
        order = shortened(scale.least(self._candidates()), scale)
        enough = formula_for(order, scale)
        self._require_defined(enough)
        # The accuracy is taken to be so small that every exponential has to start decaying.
        growths = filter(None, map(axis.exponential, self.order))
        decaying = [relation(factored((g.knee,), scale), "<~", x) for g in growths]
        within = relation(self.expr, "<=", self.accuracy)
        if self._reaches(enough) and self._shown(enough, x, within, *decaying):
            return enough
        raise Unsupported

    def _candidates(self) -> list[Order]:
        """Where the rate is the least of several, it is enough that one of them falls."""
        found, floors = [], []
        for order in self.axis.alternatives(self.order):
            try:
                found.append(self._enough(order))
            except BoundcalcError as floor:
                floors.append(floor)
        if not found:
            raise floors[0]
        return found

    def _enough(self, order: Order) -> Order:
        places: list[Monomial] = list(self.axis.bottom)
        for term in order:
            if self.axis.direction(term) < 0:
                places.append(self.axis.crossing(term / self.target))
            elif not self.scale.shows((term,), (self.target,)):
                raise self._out_of_reach(factored((term,), self.scale))
        return tuple(places)

    def _out_of_reach(self, term: Expr) -> BoundcalcError:
        advice = f"; add the hypothesis {text(term)} <~ {text(self.accuracy)}, or balance first"
        return BoundcalcError(
            f"the term {text(term)} does not fall as {self.x} grows, so not every accuracy is "
            f"reached{advice if term.free_symbols else ''}"
        )

    def _require_defined(self, answer: Expr) -> None:
        """Where an answer divides by zero the formula may not fall, so that is a case apart."""
        for need in domain_of(answer, self.scale.names):
            if not (self.scale.signs.holds(need) or self._holds(need)):
                test = need.args[0] if isinstance(need, sp.Or) else need
                if not isinstance(test, sp.Ne | sp.Gt) or test.lhs.has(*self.small):
                    raise Unsupported
                raise Fork(sign_cases(test.lhs))

    def _reaches(self, answer: Expr) -> bool:
        """Whether the formula is at most the accuracy from some multiple of the answer on."""
        x, accuracy = self.x, self.accuracy
        if self.floor == 0 and self._shown(x, answer, relation(self.expr, ">", accuracy)):
            return True
        if self.loose:
            starts = (c * self.axis.stretch(self.order) * answer for c in _STRETCHES)
            return any(self._shown(self.expr, accuracy, relation(x, ">=", s)) for s in starts)
        if self.floor == 0:
            return False
        if not self._holds(relation(self.floor, "<=", (1 - _ROOM) * accuracy)):
            raise BoundcalcError(
                f"the term {text(self.floor)} does not fall as {x} grows, and may leave no room "
                f"for the others; add the hypothesis {text(self.floor)} <= {text(accuracy / 2)}"
            )
        return self._shown(x, answer, relation(self.moving, ">", _ROOM * accuracy))

    def _exactly(self) -> Expr:
        """A term that falls more slowly than a power has an inverse in which constants matter."""
        x, accuracy = self.x, self.accuracy
        bottom = factored(self.axis.bottom, self.scale)
        for main, rest in self._leading_terms():
            for root in solutions(x, main + self.floor - accuracy, self.scale.nonnegative):
                if units_in(root) or any("#" in y.name for y in root.free_symbols):
                    continue
                self._require_defined(root)
                within = relation(main + self.floor, "<=", accuracy)
                if self._shown(root, x, within) and self._reaches_past(root, main, rest):
                    if not self.scale.nonnegative(root):
                        return maximum(root, bottom)
                    return self._shortest(root if self._shown(bottom, root) else root + bottom)
        raise Unsupported

    def _leading_terms(self) -> Iterator[tuple[Expr, Expr]]:
        """Ways to write what moves as a term and a rest that is never negative."""
        yield self.moving, sp.S.Zero
        terms = sp.Add.make_args(sp.expand_mul(self.moving, deep=False))
        if len(terms) > 1 and all(map(self.scale.nonnegative, terms)):
            yield from ((term, sp.Add(*terms) - term) for term in terms)

    def _reaches_past(self, root: Expr, main: Expr, rest: Expr) -> bool:
        """From twice the root on, the main term leaves some slack, which the rest soon fits in."""
        x, room = self.x, self.accuracy - self.floor
        if rest == 0:
            return self._shown(x, root, relation(main, ">", room))
        beyond, start = relation(x, ">=", 2 * root), self._tidy(substitute(main, {x: 2 * root}))
        return self._holds(relation(main, "<=", start), beyond) and self._shown(
            x, root, beyond, relation(rest, ">", sp.factor(room - start))
        )

    def _tidy(self, expr: Expr) -> Expr:
        """With powers and logarithms of positive products taken apart."""
        known = {y: sp.Dummy(positive=True) for y in expr.free_symbols if self.scale.positive(y)}
        return substitute(sp.expand(expr.xreplace(known)), {new: y for y, new in known.items()})

    def _shortest(self, answer: Expr) -> Expr:
        if answer.is_Add:
            with suppress(BoundcalcError):
                return simplify_rate(answer, self.scale.region, self.budget)
        # (2/ε)^d reads better than (ε/2)^(−d).
        if answer.is_Pow and answer.base.is_Mul and answer.exp.could_extract_minus_sign():
            return power(1 / answer.base, -answer.exp)
        return answer

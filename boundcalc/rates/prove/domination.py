"""Show that one scalar formula is of no higher order than another."""

from collections.abc import Callable
from functools import partial
from itertools import islice, takewhile

import sympy as sp

from ...algebra.reasons import CONCLUSION, Reason, using, weakened
from ...core.budget import Budget, Effort
from ...kernel.magnitudes import Alike, Below, alone
from ...kernel.rules.connectives import remark
from ...kernel.rules.connectives import split as split_on
from ...kernel.rules.orders import compare, constant, dominate
from ...kernel.sequents import Rejected, Sequent
from ...prove.scalar import UNHURRIED
from ...terms.build import relation, substitute
from ...terms.claims import Claim
from ...terms.domains import domain_of
from ..orders.exponentials import learn_exponents, learn_some_exponent
from ..orders.level_search import LevelSearch, Solution
from ..orders.monomials import Measure, Monomial, Order, Unsupported, chained
from ..orders.obligations import Unchecked, closed, covered, on_trust, unchecked
from ..orders.range_ends import by_continuity, is_delicate, learn_cancellations
from ..orders.region_pieces import RegionPiece, scale_of, split, unbranched
from ..orders.scale import Fork, RegionCase, Scale, below_some
from ..orders.term_orders import gain_of, gains_of, order_of
from ..orders.writing_out import written

# Is told of each sketch of a failure, and may end the search by raising.
Observer = Callable[[RegionPiece, Scale, Solution], None]
_PIECES = {Effort.QUICK: 24, Effort.NORMAL: 80, Effort.DEEP: 400}
_SKETCHES = {Effort.QUICK: 2, Effort.NORMAL: 6, Effort.DEEP: 20}


class Domination:
    """The attempt on formulas[0] ≲ formulas[1] at one effort; the second is never negative."""

    def __init__(
        self, budget: Budget, observer: Observer | None = None, series: bool = True
    ) -> None:
        self.budget, self.observer, self.series = budget, observer, series
        self.pieces_left = _PIECES[budget.effort]

    def prove(self, piece: RegionPiece) -> Reason | None:
        """The reason for the piece's `claim`."""
        return self._each(unbranched(piece.tidied(), self.budget), piece)

    def _each(self, parts: list[RegionPiece], whole: RegionPiece) -> Reason | None:
        reasons = list(takewhile(bool, map(self._one, parts)))
        if len(reasons) < len(parts):
            return None

        def theorem() -> Sequent:
            cases = []
            for part, reason in zip(parts, reasons, strict=True):
                if reason is None or reason is _is_empty:
                    continue
                own, found = part.conditions[len(whole.conditions) :], part.lifted(reason(), whole)
                where = "Where " + " and ".join("{}" for _ in own)
                cases.append((own, remark(found, where, own) if own and len(parts) > 1 else found))
            return whole.closed(weakened(covered(whole.region, cases), whole.claim.goal))

        return theorem

    def _one(self, piece: RegionPiece) -> Reason | None:
        self.pieces_left -= 1
        if self.pieces_left < 0:
            return None
        scale = scale_of(piece, self.budget)
        small, large = piece.formulas
        if piece.claim.goal.has(sp.nan, sp.zoo):
            return _is_empty if piece.is_empty(self.budget.at(Effort.NORMAL)) else None
        if small == large or scale.signs.nonnegative(-small):
            return lambda: piece.closed(plainly(piece.claim))
        questions: list[list[RegionCase]] = []
        try:
            if reason := self._compare(piece, scale):
                return partial(self._finished, reason, piece, scale)
        except Fork as fork:
            questions = [fork.cases]
        except Unsupported:
            pass
        for cases in questions or _by_relevance(scale, piece):
            parts = split(piece, cases, self.budget)
            if all(part.given != piece.given or part.formulas != piece.formulas for part in parts):
                return self._each(
                    [p for part in parts for p in unbranched(part, self.budget)], piece
                )
        if piece.conditions and piece.is_empty(self.budget.at(Effort.NORMAL)):
            return _is_empty
        return None

    def _finished(self, reason: Reason, piece: RegionPiece, scale: Scale) -> Sequent:
        """What the proof divides by may be zero, and then the claim is proved afresh."""
        scale.budget = scale.cell.budget = UNHURRIED
        try:
            theorem = scale.without_zero_sums(reason())
        except Unchecked as method:
            return _trusted(str(method), piece.claim)
        granted = {*piece.given, *domain_of(piece.claim.goal, piece.names)}
        needs = (h for h in theorem.hypotheses - granted if isinstance(h, sp.Ne) and h.rhs == 0)
        doubts = sorted((h for h in needs if not scale.is_nonzero(h.lhs)), key=sp.default_sort_key)
        theorem = closed(theorem, piece.claim, {*granted, *doubts})
        for need in doubts:
            if substitute(piece.claim.goal, {need.lhs: 0}).has(sp.nan, sp.zoo):
                continue  # the sides are defined, so it is not zero
            again = Domination(UNHURRIED)
            zero = piece.within(RegionCase((need.negated,), {need.lhs: sp.S.Zero}))
            found = again._each([], zero) if zero.is_empty(again.budget) else again.prove(zero)
            if not found:
                raise Rejected("a quantity may be zero")
            apart = remark(zero.lifted(found(), piece), "Where {}", (need.negated,))
            theorem = split_on(need, scale.integers, theorem, apart)
        return piece.closed(theorem)

    def _compare(self, piece: RegionPiece, scale: Scale) -> Reason | None:
        small, large = piece.formulas
        # In one variable, series settle what would otherwise need many facts.
        delicate = is_delicate(sp.Tuple(small, large), scale)
        if delicate and self.series and by_continuity(small, large, scale):
            return unchecked("series")
        bound = order_of(large, scale)
        # What is taken away can only help, so the gains are tried alone first.
        if gains_of(small, scale) != small and (
            reason := _termwise(gain_of(small, scale), bound, piece, scale)
        ):
            return reason
        if not scale.signs.nonnegative(small):
            scale.questions[small] = [
                RegionCase((relation(small, ">", 0),), {}),
                RegionCase((relation(small, "<=", 0),), {}),
            ]
        order = order_of(small, scale)
        if reason := _termwise(order, bound, piece, scale):
            return reason
        self._observe(piece, scale, order, bound, 1)
        known = len(scale.facts)
        if delicate or any(h.has(sp.log) for h in piece.given):
            learn_exponents(scale)
            for term in order if scale.thorough else ():
                learn_some_exponent([other / term for other in bound], scale)
        if self.series:
            learn_cancellations(scale)
        if len(scale.facts) > known and (reason := _termwise(order, bound, piece, scale)):
            return reason
        self._observe(piece, scale, order, bound, _SKETCHES[self.budget.effort])
        return None

    def _observe(
        self, piece: RegionPiece, scale: Scale, order: Order, bound: Order, most: int
    ) -> None:
        if self.observer is None:
            return
        for term in order:
            for solution in islice(scale.exceptions((term,), bound), most):
                self.observer(piece, scale, solution)


def _by_relevance(scale: Scale, piece: RegionPiece) -> list[list[RegionCase]]:
    """The open questions, those about the formulas themselves first."""
    own = sp.Tuple(*piece.formulas).free_symbols
    asked = sorted(
        scale.questions,
        key=lambda q: (q != piece.formulas[0], not q.free_symbols & own, scale.is_constant(q)),
    )
    return [scale.questions[question] for question in asked]


def _is_empty() -> Sequent:
    """Stands for the reason of a case that holds no point, which `covered` shows by itself."""
    raise Rejected("a case is empty")


def plainly(claim: Claim) -> Sequent:
    """For a left side that is the right, or is not positive."""
    (small, large), integers = claim.goal.args, claim.names.integers
    right = compare(Alike(large, (alone(large),), 0), integers, ())
    left = right if small == large else constant(sp.S.Zero, 0, integers)
    orders = Below((alone(large),) * (small == large), (alone(large),), True)
    theorem = using(dominate(claim.goal, left, right), compare(orders, integers, ()))
    return remark(theorem, "{} is plainly at most {}", (small, large))


def _trusted(name: str, claim: Claim) -> Sequent:
    words = {
        "series": "by the series of its terms at the ends of a range, and continuity between",
        "standard orders": "by the standard expansions of factorials, logarithms and powers",
    }
    return remark(on_trust(name, claim, claim.goal), f"{CONCLUSION}, {words[name]}", ())


def _termwise(order: Measure, bound: Measure, piece: RegionPiece, scale: Scale) -> Reason | None:
    steps: list[Reason] = []
    for term in order:
        plain = next((other for other in bound if scale.plainly_bounded(term / other)), None)
        if plain is None:
            search = scale.exceeding(term, bound)
            if next(search.solutions(), None) is not None:
                return None
            steps.append(partial(_by_exponents, term, bound, search, scale))
        elif plain != term:
            steps.append(partial(_by_factors, term, plain, scale))

    def theorem() -> Sequent:
        lemma = chained(order, bound, [step() for step in steps])
        found = using(dominate(piece.claim.goal, order.why(), bound.why()), lemma)
        sides = (written(order, scale), written(bound, scale))
        return remark(found, "Up to constant factors, the sides are {} and {}", sides)

    return theorem


def _by_factors(term: Monomial, bound: Monomial, scale: Scale) -> Sequent:
    sides = (written((term,), scale), written((bound,), scale))
    return remark(scale.factor_by_factor(term, bound), "{} <~ {}, factor by factor", sides)


def _by_exponents(term: Monomial, bound: Order, search: LevelSearch, scale: Scale) -> Sequent:
    words = "{} cannot outgrow every term on the right, by linear arithmetic on the exponents"
    if search.sources:
        words += ", using " + ", ".join("{}" for _ in search.sources)
    if search.used_logarithms:
        words += "; a logarithm grows more slowly than any power"
    if search.ranges:
        words += "; separately where " + ", ".join("{}" for _ in search.ranges)
    formulas = (written((term,), scale), *search.sources, *search.ranges)
    return remark(below_some(term, bound, search.absurdity), words, formulas)

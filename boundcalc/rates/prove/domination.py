"""Show that one scalar formula is of no higher order than another."""

from collections.abc import Callable
from itertools import islice

import sympy as sp

from ...core.budget import Budget, Effort
from ...terms.build import relation
from ...terms.evidence import Proof
from ..orders.exponentials import learn_exponents, learn_some_exponent
from ..orders.levels import Search, Solution
from ..orders.magnitudes import gains_of, order_of
from ..orders.monomials import Order, Unsupported
from ..orders.pieces import Piece, scale_of, split, unbranched
from ..orders.range_ends import by_continuity, is_delicate, learn_cancellations
from ..orders.scale import Case, Fork, Scale
from ..orders.writing_out import written

# Is told of each sketch of a failure, and may end the search by raising.
Observer = Callable[[Piece, Scale, Solution], None]
_PIECES = {Effort.QUICK: 24, Effort.NORMAL: 80, Effort.DEEP: 400}
_SKETCHES = {Effort.QUICK: 2, Effort.NORMAL: 6, Effort.DEEP: 20}


class Domination:
    """The attempt on formulas[0] ≲ formulas[1] at one effort; the second is never negative."""

    def __init__(self, budget: Budget, observer: Observer | None = None) -> None:
        self.budget, self.observer = budget, observer
        self.pieces_left = _PIECES[budget.effort]

    def prove(self, piece: Piece) -> Proof | None:
        return self._each(unbranched(piece.tidied(), self.budget), piece)

    def _each(self, parts: list[Piece], whole: Piece) -> Proof | None:
        proofs = []
        for part in parts:
            if (proof := self._one(part)) is None:
                return None
            own = part.conditions[len(whole.conditions) :]
            where = "Where " + " and ".join("{}" for _ in own) + ":"
            proofs.append(Proof(where, own, (proof,)) if own and len(parts) > 1 else proof)
        return proofs[0] if len(proofs) == 1 else Proof("By cases.", parts=tuple(proofs))

    def _one(self, piece: Piece) -> Proof | None:
        self.pieces_left -= 1
        if self.pieces_left < 0:
            return None
        scale = scale_of(piece, self.budget)
        small, large = piece.formulas
        if small == large or scale.signs.nonnegative(-small):
            return Proof("{} is plainly at most {}.", piece.formulas)
        questions: list[list[Case]] = []
        try:
            if proof := self._compare(piece, scale):
                return proof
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
            return Proof("No point is in this case.")
        return None

    def _compare(self, piece: Piece, scale: Scale) -> Proof | None:
        small, large = piece.formulas
        # In one variable, series settle what would otherwise need many facts.
        delicate = is_delicate(sp.Tuple(small, large), scale)
        if delicate and (proof := by_continuity(small, large, scale)):
            return proof
        bound = order_of(large, scale)
        # What is taken away can only help, so the gains are tried alone first.
        gains = gains_of(small, scale)
        if gains != small and (proof := _termwise(order_of(gains, scale), bound, scale)):
            return proof
        if not scale.signs.nonnegative(small):
            scale.questions[small] = [Case((relation(small, ">", 0),), {})]
        order = order_of(small, scale)
        if proof := _termwise(order, bound, scale):
            return proof
        self._observe(piece, scale, order, bound, 1)
        known = len(scale.facts)
        if delicate or any(h.has(sp.log) for h in piece.given):
            learn_exponents(scale)
            for term in order if scale.thorough else ():
                learn_some_exponent([other / term for other in bound], scale)
        learn_cancellations(scale)
        if len(scale.facts) > known and (proof := _termwise(order, bound, scale)):
            return proof
        self._observe(piece, scale, order, bound, _SKETCHES[self.budget.effort])
        return None

    def _observe(self, piece: Piece, scale: Scale, order: Order, bound: Order, most: int) -> None:
        if self.observer is None:
            return
        for term in order:
            for solution in islice(scale.exceptions((term,), bound), most):
                self.observer(piece, scale, solution)


def _by_relevance(scale: Scale, piece: Piece) -> list[list[Case]]:
    """The open questions, those about the formulas themselves first."""
    own = sp.Tuple(*piece.formulas).free_symbols
    asked = sorted(
        scale.questions,
        key=lambda q: (q != piece.formulas[0], not q.free_symbols & own, scale.is_constant(q)),
    )
    return [scale.questions[question] for question in asked]


def _termwise(order: Order, bound: Order, scale: Scale) -> Proof | None:
    steps = []
    for term in order:
        plain = next((other for other in bound if scale.plainly_bounded(term / other)), None)
        if plain is None:
            search = scale.exceeding(term, bound)
            if next(search.solutions(), None) is not None:
                return None
            steps.append(_explained(written((term,), scale), search))
        elif plain != term:
            pair = (written((term,), scale), written((plain,), scale))
            steps.append(Proof("{} <~ {}, factor by factor.", pair))
    sides = (written(order, scale), written(bound, scale))
    return Proof("Up to constant factors, the sides are {} and {}.", sides, tuple(steps))


def _explained(term: sp.Expr, search: Search) -> Proof:
    template = "{} cannot outgrow every term on the right, by linear arithmetic on the exponents"
    if search.reasons:
        template += ", using " + ", ".join("{}" for _ in search.reasons)
    if search.used_logarithms:
        template += "; a logarithm grows more slowly than any power"
    if search.ranges:
        template += "; separately where " + ", ".join("{}" for _ in search.ranges)
    return Proof(template + ".", (term, *search.reasons, *search.ranges))

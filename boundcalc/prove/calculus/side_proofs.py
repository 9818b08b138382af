"""The proofs of a law's guards on a region, and the limits that they ask for."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason, using
from ...algebra.symbolic import symbolic
from ...kernel.elementary import PLAIN, Algebra
from ...kernel.polynomials import Poly, Unrepresentable, variable
from ...kernel.rules.citations import cite_law
from ...kernel.rules.connectives import oracle
from ...kernel.rules.series import TOO_SHORT, Expansion
from ...kernel.sequents import Rejected, Sequent
from ...kernel.sign_sets import NEGATIVE, POSITIVE
from ...kernel.statements import needs_of
from ...terms.build import as_written, build, rational_truth, relation
from ...terms.cited.integration import smoothness
from ...terms.cited.law_table import LAWS, DoesNotApply, Guards
from ...terms.claims import Claim
from ...terms.nodes import LimitOf
from ..wording import said, unsaid

Prover = Callable[[Claim], Reason | None]
Valued = tuple[Boolean, Reason]
_LENGTHS = (2, 4, 7)


class SideProofs:
    def __init__(self, region: Claim, prove: Prover) -> None:
        self.region, self._prove = region, prove
        self.known: dict[Boolean, Reason | None] = {}

    def shown(self, goal: Boolean) -> Reason | None:
        if goal not in self.known:
            absurd = rational_truth(goal) is False or goal.has(sp.nan, sp.zoo)
            self.known[goal] = None if absurd else self._prove(self.region.with_goal(goal))
        return self.known[goal]

    def _resting_on(self, make: Reason, needs: list[Boolean]) -> Reason | None:
        proofs = []
        for need in needs:
            if not (proof := self.shown(need)):
                return None
            proofs.append(proof)
        return Later(lambda: using(make(), *(unsaid(proof()) for proof in proofs)))

    def by_law(self, name: str, *terms: Basic) -> Valued | None:
        try:
            fact = LAWS[name].statement(guards := Guards(self.region.names), *terms)
        except DoesNotApply:
            return None
        if fact.has(sp.nan, sp.zoo):
            return None
        reason = self._resting_on(partial(self._cited, name, terms), guards.needed)
        return reason and (fact, reason)

    def _cited(self, name: str, terms: tuple[Basic, ...]) -> Sequent:
        theorem = cite_law(oracle(LAWS[name].subject, (), sp.true), name, terms, self.region.names)
        return said(theorem, LAWS[name].words)

    def limit(self, term: LimitOf) -> Valued | None:
        """By the shortest series that shows it, from each side that is asked for."""
        body, (x, place, side) = term.args
        signs, sides = _AskedSigns(self), [int(side)] if side and not place.is_infinite else [1, -1]
        sides = [-1 if place == sp.oo else 1] if place.is_infinite else sides
        with suppress(Rejected, Unrepresentable, DoesNotApply):
            list(smoothness(body, x))
            poly = PLAIN.read(_with_exponentials(body), {})
            at = None if place.is_infinite else PLAIN.read(_with_exponentials(place), {})
            fixed = [symbolic(n) for n in needs_of(poly) if variable(x) not in n.poly.variables]
            [value, *others] = {_limit(signs, poly, x, each, at) for each in sides}
            if not others:
                fact, needs = relation(term, "=", _evaluated(value)), [*fixed, *signs.used]
                trusted = partial(oracle, "limits", tuple(needs), fact)
                reason = self._resting_on(lambda: said(trusted(), "by its series"), needs)
                self.known[fact] = reason
                return reason and (fact, reason)
        return None


def _with_exponentials(node: Basic) -> Basic:
    """Each power whose exponent is no number as exp(e·log b), which needs b > 0."""
    args = tuple(map(_with_exponentials, node.args))
    if node.is_Pow and not node.exp.is_Rational:
        return sp.exp(args[1] * sp.log(args[0], evaluate=False), evaluate=False)
    return node if args == node.args else as_written(node.func, args)


class _WithParameters(Expansion):
    exact = True


def _limit(signs: Algebra, poly: Poly, x: Expr, side: int, place: Poly | None) -> Poly:
    for length in _LENGTHS:
        try:
            near = _WithParameters(signs, variable(x), side, place, length)
            return near.limit(near.of(poly))
        except Rejected as failure:
            if TOO_SHORT not in failure.args:
                break
    raise Rejected("no limit was found")


def _evaluated(poly: Poly) -> Expr:
    """With its sums and products as SymPy keeps them."""

    def rebuilt(node: Basic) -> Basic:
        return build(node.func, *map(rebuilt, node.args)) if node.args else node

    return rebuilt(symbolic(poly))


class _AskedSigns(Algebra):
    def __init__(self, proofs: SideProofs) -> None:
        self._proofs, self.used = proofs, list[Boolean]()

    def sign(self, poly: Poly) -> int:
        if (plain := PLAIN.sign(poly)) in (POSITIVE, NEGATIVE) or poly.rational is not None:
            return plain
        for signs, word in ((POSITIVE, ">"), (NEGATIVE, "<")):
            if self._proofs.shown(fact := relation(_evaluated(poly), word, 0)):
                self.used.append(fact)
                return signs
        return plain

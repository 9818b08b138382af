"""Write a goal as a sum of products of squares and hypotheses, for the kernel to check."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

from ...algebra.inequalities import Inequality, stated
from ...algebra.products import Products, SearchSize, letters_of
from ...algebra.propagation import facts_of
from ...algebra.reasons import Later, Reason, by_contradiction, summed, times, using, weakened
from ...algebra.region import Region
from ...core.budget import Budget
from ...kernel.factoring import together
from ...kernel.polynomials import ZERO, Poly, Unrepresentable
from ...kernel.rules.arithmetic import Product, at_least_one
from ...kernel.rules.connectives import assume
from ...kernel.sequents import Sequent
from ...kernel.sign_sets import NONZERO, orientation
from ...kernel.statements import has_sign
from ..engine import Reduction
from ..goal import Goal
from ..smt import coarse
from ..wording import of_products
from .function_bounds import Instance

NEAR = (SearchSize(1, 0, 1, 300), SearchSize(2, 0, 2, 600), SearchSize(3, 1, 2, 1200))
FAR = (*NEAR, SearchSize(6, 2, 3, 3000))
# Each effort comes to the goals of the one before.
_products = lru_cache(maxsize=64)(Products)


def by_products(
    goal: Goal, lemmas: Sequence[Instance], reaches: Sequence[SearchSize], budget: Budget
) -> Reduction | None:
    with suppress(Unrepresentable):
        facts = _facts(goal, lemmas)
        products = _products(tuple(facts), tuple(map(goal.region.sign, letters_of(facts))))
        for reach in reaches:
            budget.check()
            if found := products.refutation(reach):
                words = of_products(goal.poly, next(iter(facts)).poly, found)
                return Reduction(partial(_refuted, goal, facts, found), *words)
    return None


def _facts(goal: Goal, lemmas: Sequence[Instance]) -> dict[Inequality, Reason]:
    """The denied goal, and all else that is known but the signs of single atoms."""
    region, denial = goal.region, Inequality(-goal.poly, not goal.strict)
    given = {denial: partial(assume, stated(denial))} | region.cleared
    given |= {lemma.fact: lemma.cited for lemma in lemmas if lemma.fact.poly}
    facts = dict(_cleared(fact, Later(reason), region) for fact, reason in given.items())
    for fact, reason in list(facts.items()):
        if fact.strict and fact.poly.variables and region.is_integer(fact.poly):
            facts.setdefault(
                Inequality((fact.poly - 1).reduced), partial(_at_least_one, fact, reason)
            )
    for letter in letters_of(facts):
        [atom] = letter.atoms
        spans = {letter: coarse(region.range(letter))}
        spans |= {Poly.of(atom): region.ranges[atom]} if atom in region.ranges else {}
        for bound in (fact for poly, span in spans.items() for fact in facts_of(poly, span)):
            if len(bound.poly) > 1:
                fact = Inequality(bound.poly.reduced, bound.strict)
                facts.setdefault(fact, partial(region.theorem, fact))
    return facts


def _at_least_one(fact: Inequality, reason: Reason) -> Sequent:
    return using(at_least_one(fact.poly), reason())


def _cleared(fact: Inequality, reason: Reason, region: Region) -> tuple[Inequality, Reason]:
    """The fact without denominators, and without the common factors whose sign is known."""
    (common, poly), powers, scale = together(fact.poly), [], 1
    for atom, exponent in common.items():
        base = atom.argument if atom.kind == "sum" else Poly.of(atom)
        side = orientation(region.sign(base)) if exponent % 2 == 1 else 1
        if exponent > 0 and not region.strict_side(base):
            poly *= Poly.of(atom, exponent)
        else:
            # A denominator of unknown sign is cleared by an even power.
            powers.append((base, -exponent + (not side)))
            poly, scale = poly * (side or base), scale * (side or 1)
    new = Inequality(poly.reduced, fact.strict)

    def multiplied() -> Sequent:
        signs = [assume(has_sign(base, NONZERO)) for base, _ in powers]
        signs += filter(None, (region.ask(base) for base, e in powers if e % 2 == 1))
        theorem = summed(poly, [times(scale, fact.poly, *powers)], reason(), *signs)
        return weakened(using(theorem, reason()), stated(new))

    return new, Later(multiplied) if powers else reason


def _refuted(goal: Goal, facts: dict[Inequality, Reason], products: list[Product]) -> Sequent:
    bases = dict.fromkeys(base for _, powers in products for base, _ in powers)
    equations = {-base for base in bases if Inequality(base) in facts}
    used = [why() for fact, why in facts.items() if fact.poly in bases or fact.poly in equations]
    signs = filter(None, (goal.region.ask(base) for base in bases if len(base) == 1))
    return by_contradiction(goal.sign, using(summed(ZERO, products, *used, *signs), *used))

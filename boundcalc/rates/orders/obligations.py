"""What the theorems about orders leave to be shown: signs, equations, and that cases cover."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import NoReturn

import sympy as sp
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.discharging import discharged
from ...algebra.reasons import Reason, summed, times, using, weakened
from ...algebra.symbolic import symbolic
from ...kernel.factoring import factor
from ...kernel.polynomials import Poly
from ...kernel.rules.connectives import assume, oracle, split, surely
from ...kernel.rules.reading import unpack
from ...kernel.sequents import Premises, Rejected, Sequent
from ...kernel.sign_sets import SIGNS_OF_RELATION
from ...kernel.statements import FALSE, Known, Sign, Statement, Surely
from ...prove.scalar import UNHURRIED
from ...terms.build import relation
from ...terms.claims import Claim
from ...terms.domains import domain_of_claim
from ...terms.logic import negation, plain_logic
from ...terms.nodes import endless_parts, is_order_claim
from .region_signs import short_ones, signs_on

_SYMBOLS = {signs: symbol for symbol, signs in SIGNS_OF_RELATION.items()}
_MOST_ROUNDS = 3
_LONGEST = 70  # of the hypotheses that the prover is given first


class Unchecked(Exception):
    """The proof uses a method that gives no reasons, and so rests on the oracle of this name."""


def unchecked(name: str) -> Callable[..., NoReturn]:
    def reason(*_: object) -> NoReturn:
        raise Unchecked(name)

    return reason


def on_trust(name: str, claim: Claim, statement: Statement) -> Sequent:
    """By an oracle, from the claim's hypotheses, and that its goal is defined."""
    return oracle(name, (*claim.given, *domain_of_claim(claim)), statement)


def why(condition: Boolean, region: Claim) -> Reason | None:
    """An ordinary condition, wherever it is defined."""
    from ...prove.prover import prove

    signs = signs_on(region.given, region.names)
    if reason := signs.why(condition):
        return reason
    if endless_parts(condition) and signs.holds(condition):
        # The prover takes the sign of an infinite sum from its terms only once it has a bound.
        return partial(on_trust, "order of a sum", region.with_goal(condition), condition)
    ordinary = tuple(h for h in region.given if not is_order_claim(h))
    for given in dict.fromkeys((short_ones(ordinary, _LONGEST), ordinary)):
        if proof := prove(Claim(condition, given, region.names), UNHURRIED):
            return proof
    return None


def closed(theorem: Sequent, region: Claim, granted: Container[Statement] = ()) -> Sequent:
    """The theorem with no formula or sign among its hypotheses but the region's, and `granted`."""
    show = partial(why, region=region)
    for _ in range(_MOST_ROUNDS):
        theorem = with_signs(theorem, region)
        theorem = discharged(theorem, region.given, region.names.integers, granted, show)
        if not any(isinstance(h, Sign) for h in theorem.hypotheses):
            break
    known = Known(*region.given)
    sure = (h.statement for h in theorem.hypotheses if isinstance(h, Surely))
    needs = (h for h in sure if isinstance(h, Boolean) and not (known.shows(h) or h in granted))
    lemmas = (closed(assume(need), region, granted) for need in sorted(needs, key=str))
    return using(theorem, *(surely(lemma, region.names.random) for lemma in lemmas))


def with_signs(theorem: Sequent, region: Claim) -> Sequent:
    """With formulas in the place of the hypotheses about the signs of exponents."""
    needs = [h for h in theorem.hypotheses if isinstance(h, Sign)]
    needs.sort(key=lambda need: (len(need.poly.nested_atoms), hash(need.poly), need.signs))
    return using(theorem, *(sign_shown(need, region) for need in needs))


def formula_of(poly: Poly) -> sp.Expr:
    """In SymPy's own order, in which equal formulas are alike."""
    return symbolic(poly).doit()


def sign_shown(sign: Sign, region: Claim) -> Sequent:
    condition = (
        sp.false if sign == FALSE else relation(formula_of(sign.poly), _SYMBOLS[sign.signs], 0)
    )
    if not (reason := why(condition, region)):
        raise Rejected("the sign of an exponent is not shown")
    theorem = reason()
    if sign != FALSE:
        kept = tuple(x.node for x in sorted(sign.poly.variables) if not isinstance(x.node, Symbol))
        theorem = unpack(theorem, region.names.integers, kept, Premises())
    if isinstance(read := theorem.statement, Sign) and not Known(read).shows(sign):
        ratio = factor(sign.poly).scale / factor(read.poly).scale
        theorem = summed(sign.poly, [times(ratio, read.poly)], theorem)
    return weakened(theorem, sign)


def covered(region: Claim, cases: Sequence[tuple[Sequence[Boolean], Sequent]]) -> Sequent:
    """From a theorem for each case that may hold a point, each with its conditions."""
    if not cases:
        return closed(weakened(assume(sp.false), FALSE), region)
    (conditions, theorem), *others = cases
    if not conditions:
        return theorem
    first, signs = conditions[0], signs_on(region.given, region.names)
    denial = negation(plain_logic(first))
    if signs.holds(denial):
        return covered(region, others)
    within = [([c for c in own if c != first], each) for own, each in cases]
    if signs.holds(first) or (not others and why(first, region)):
        return using(covered(region, within), closed(assume(first), region))
    yes = covered(region.assuming(first), within)
    no = covered(region.assuming(denial), [case for case in others if first not in case[0]])
    return split(first, region.names.integers, yes, no)

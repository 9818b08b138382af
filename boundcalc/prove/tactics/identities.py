"""The function table's identities, applied where they bring different arguments together."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, permutations
from typing import NamedTuple

from flint import fmpq

from ...algebra.reasons import Reason, summed, times, using
from ...algebra.region import Region
from ...core.budget import Budget
from ...kernel.factoring import together
from ...kernel.polynomials import ZERO, Atom, Poly, monic
from ...kernel.rules.arithmetic import cite, rewrite
from ...kernel.sequents import Premises, Sequent
from ...kernel.sign_sets import POSITIVE
from ...terms.functions import BY_NAME, Law
from ..engine import Offers, Reduction
from ..goal import Goal

_MAX_MULTIPLE = 6
_MAX_REWRITES = 24
_TRIGONOMETRIC = ("sin", "cos")


class _Rule(NamedTuple):
    """What an atom equals, and why."""

    name: str
    atom: Atom
    value: Poly
    reason: Reason


def use_identities(goal: Goal, budget: Budget) -> Offers:
    region, poly = goal.region, goal.poly
    for rule in _gamma_like_rules(goal):
        step = _to_equal(goal, [_applied(rule, poly, region)])
        if step.parts[0].task.weight < goal.weight:
            words = f"holds by the {rule.name} formula for {{}}"
            yield step._replace(template=words, formulas=(rule.atom,), cost=0.3)
    angles = {atom.argument for atom in goal.functions if atom.kind in _TRIGONOMETRIC}
    if len(angles) > 1 or (angles and not goal.seen_side(poly)):
        chain: list[_Rewrite] = []
        while len(chain) < _MAX_REWRITES and (found := next(_additions(poly, region), None)):
            chain.append(_applied(found, poly, region))
            poly = chain[-1].result
        chain.append(_without_squared_cosines(poly, region))
        if (poly := chain[-1].result) != goal.poly:
            words = "holds by the addition formulas"
            yield _to_equal(goal, chain)._replace(template=words, cost=2 * bool(poly))


class _Rewrite(NamedTuple):
    """A polynomial that equals the one before it, and why."""

    result: Poly
    reason: Reason


def _applied(rule: _Rule, poly: Poly, region: Region) -> _Rewrite:
    def reason() -> Sequent:
        return using(rewrite(poly, ((rule.atom, rule.value),), region.premises), rule.reason())

    return _Rewrite(region.substitute(poly, {rule.atom: rule.value}), reason)


def _to_equal(goal: Goal, chain: list[_Rewrite]) -> Reduction:
    polys = [goal.poly, *(link.result for link in chain)]
    products = [*(times(1, old - new) for old, new in pairwise(polys)), times(1, polys[-1])]

    def justify(theorem: Sequent) -> Sequent:
        return goal.as_sum(products, *(link.reason() for link in chain), theorem)

    return Reduction(justify, "", (), (goal.becoming(polys[-1]),))


def _solved(atom: Atom, law: Law, region: Region, *at: Poly) -> _Rule:
    """An identity of the table, whose left side holds the atom once."""
    record = BY_NAME[atom.kind]
    reason = partial(cite, record, record.laws.index(law), at, region.premises)
    return _Rule(law.name, atom, Poly.of(atom) - region.instance(law.statement, *at), reason)


def _gamma_like_rules(goal: Goal) -> Iterator[_Rule]:
    region, (reflection, *multiplications) = goal.region, BY_NAME["loggamma"].identities
    for one, other in permutations((a for a in goal.functions if a.kind == "loggamma"), 2):
        for m, multiplication in enumerate(multiplications, 2):
            if ((x := one.argument * fmpq(1, m)) - other.argument).rational is not None:
                yield _solved(one, multiplication, region, x)
        if (one.argument + other.argument).rational is not None:
            # The normal form may have raised the argument by one.
            for x in (one.argument, one.argument - 1):
                if region.sign(x) == POSITIVE == region.sign(-x + 1):
                    yield _solved(one, reflection, region, x)


def _additions(poly: Poly, region: Region) -> Iterator[_Rule]:
    """Towards angles that are each the least multiple of a monomial that occurs."""
    atoms = [atom for atom in poly.nested_atoms if atom.kind in _TRIGONOMETRIC]
    angles = [atom.argument for atom in atoms]
    for atom in atoms:
        first, *others = atom.argument.summands()
        if not others:
            ((monomial, c),) = first.terms.items()
            unit = min(abs(angle.terms.get(monomial) or c) for angle in angles)
            if (c / unit).q != 1 or not 1 < abs(c / unit) <= _MAX_MULTIPLE:
                continue
            first = monic(monomial) * (unit if c > 0 else -unit)
        [addition] = BY_NAME[atom.kind].identities
        yield _solved(atom, addition, region, first, atom.argument - first)


def _without_squared_cosines(poly: Poly, region: Region) -> _Rewrite:
    common, numerator = together(poly)
    removed: dict[Poly, tuple[Poly, Poly]] = {}
    for atom in numerator.atoms:
        if atom.kind == "cos":
            cosine, sine = Poly.of(atom), region.call(BY_NAME["sin"], atom.argument)
            zero, multiple = cosine**2 + sine**2 - 1, ZERO
            while high := {m: c for m, c in numerator.terms.items() if dict(m).get(atom, 0) >= 2}:
                multiple += Poly(high) * cosine**-2
                numerator -= Poly(high) * cosine**-2 * zero
            removed[atom.argument] = multiple * Poly.term(common), zero
    result = numerator * Poly.term(common)

    def reason() -> Sequent:
        sine = BY_NAME["sin"]
        positions = [n for n, lemma in enumerate(sine.lemmas) if lemma.name == "Pythagoras"]
        theorems = (cite(sine, n, (angle,), Premises()) for angle in removed for n in positions)
        return summed(poly - result, (times(1, *pair) for pair in removed.values()), *theorems)

    return _Rewrite(result, reason)

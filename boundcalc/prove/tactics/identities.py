"""The function table's identities, applied where they bring different arguments together."""

from collections.abc import Iterator
from itertools import permutations

from flint import fmpq

from ...algebra.factoring import together
from ...algebra.poly import Atom, Poly, monic, total
from ...algebra.ranges import POSITIVE
from ...algebra.region import Region
from ...core.budget import Budget
from ...terms.functions import BY_NAME
from ..goal import Goal
from ..search import Offers, Step

_MAX_MULTIPLE = 6
_MAX_REWRITES = 24


def use_identities(goal: Goal, budget: Budget) -> Offers:
    region, poly = goal.region, goal.poly
    for name, atom, value in _gamma_like_rules(goal):
        result = goal.becoming(region.substitute(poly, {atom: value}))
        if result.task.weight < goal.weight:
            yield Step(f"holds by the {name} formula for {{}}", (atom,), (result,), cost=0.3)
    angles = {atom.argument for atom in goal.functions if BY_NAME[atom.kind].addition}
    if len(angles) > 1 or (angles and not goal.seen_side(poly)):
        expanded = _without_squared_cosines(_with_simple_angles(poly, region), region)
        if expanded != poly:
            parts = (goal.becoming(expanded),)
            yield Step("holds by the addition formulas", (), parts, cost=2 * bool(expanded))


def _gamma_like_rules(goal: Goal) -> Iterator[tuple[str, Atom, Poly]]:
    """A formula's name, an atom, and what the atom equals by it."""
    region = goal.region
    for one, other in permutations(goal.functions, 2):
        record = BY_NAME[one.kind]
        if one.kind != other.kind:
            continue
        for m in range(2, _MAX_MULTIPLE + 1) if record.multiplication else ():
            fraction = one.argument * fmpq(1, m)
            if record.multiplication and (fraction - other.argument).rational is not None:
                yield "multiplication", one, region.instance(record.multiplication(m), fraction)
        if record.reflection and (one.argument + other.argument).rational is not None:
            # The normal form may have raised the argument by one.
            for x in (one.argument, one.argument - 1):
                if region.sign(x) == POSITIVE == region.sign(-x + 1):
                    excess = Poly.of(one) - region.call(record, x)
                    value = region.instance(record.reflection, x) - region.call(record, -x + 1)
                    yield "reflection", one, value + excess


def _with_simple_angles(poly: Poly, region: Region) -> Poly:
    """The same value, with each angle the least multiple of a monomial that occurs."""
    for _ in range(_MAX_REWRITES):
        if not (rewrite := next(_additions(poly, region), None)):
            break
        poly = region.substitute(poly, rewrite)
    return poly


def _additions(poly: Poly, region: Region) -> Iterator[dict[Atom, Poly]]:
    rules = {a: BY_NAME[a.kind].addition for a in poly.nested_atoms if a.kind in BY_NAME}
    for atom, rule in rules.items():
        if rule is None:
            continue
        first, *others = atom.argument.summands()
        if not others:
            ((monomial, c),) = first.terms.items()
            unit = min(abs(a.argument.terms.get(monomial) or c) for a in rules if rules[a])
            if (c / unit).q != 1 or not 1 < abs(c / unit) <= _MAX_MULTIPLE:
                continue
            first = monic(monomial) * (unit if c > 0 else -unit)
        yield {atom: region.instance(rule, first, atom.argument - first)}


def _without_squared_cosines(poly: Poly, region: Region) -> Poly:
    common, numerator = together(poly)
    for atom in numerator.atoms:
        if atom.kind == "cos":
            square = -(region.call(BY_NAME["sin"], atom.argument) ** 2) + 1
            terms = []
            for monomial, rest in numerator.collect(atom.__eq__).items():
                pairs, odd = divmod(dict(monomial).get(atom, 0), 2)
                terms.append(rest * square ** int(pairs) * Poly.of(atom, odd))
            numerator = total(terms)
    return numerator * Poly.term(common)

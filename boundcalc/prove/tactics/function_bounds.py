"""The function table's inequalities, at the arguments that occur in a goal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from ...algebra.inequalities import Inequality
from ...algebra.reasons import CONCLUSION, Later, Reason, times
from ...algebra.region import Region
from ...core.budget import Budget
from ...kernel.elementary import exponent_of, template
from ...kernel.polynomials import UNIT, Atom, Poly, monic
from ...kernel.rules.arithmetic import apply_function, cite
from ...kernel.rules.connectives import remark
from ...kernel.sequents import Sequent
from ...kernel.sign_sets import NIL, POSITIVE, SIGNS_OF_RELATION, orientation
from ...kernel.statements import has_sign
from ...terms.functions import BY_NAME, FunctionRecord
from ..engine import Offers, Reduction
from ..goal import Goal, part, side_condition

_MAX_ARGUMENTS = 5
_MAX_LEMMAS = 3
_MAX_LEMMA_TERMS = 12


class Instance(NamedTuple):
    """An inequality of the table, at some argument."""

    name: str
    fact: Inequality
    reason: Reason

    def cited(self) -> Sequent:
        """Its theorem, as a line of the explanation."""
        return remark(self.reason(), f"{CONCLUSION} by {self.name}", ())


def _instance(region: Region, record: FunctionRecord, position: int, x: Poly) -> Instance:
    name, statement, _ = record.lemmas[position]
    signs = SIGNS_OF_RELATION[template(statement, 1).rel_op]
    fact = Inequality(region.instance(statement, x) * orientation(signs), not signs & NIL)
    return Instance(name, fact, Later(lambda: cite(record, position, (x,), region.premises)))


def _monotonicity(region: Region, record: FunctionRecord, a: Poly, b: Poly) -> Sequent:
    gap = region.theorem(has_sign(a - b, region.sign(a - b)))
    return apply_function(record, a, b, gap, region.premises)


def _arguments(polys: Iterable[Poly]) -> dict[str, list[Poly]]:
    """The arguments of each function. A product of exponentials counts as one."""
    found: dict[str, dict[Poly, None]] = {}
    for poly in polys:
        for atom in poly.nested_atoms:
            if atom.variables and atom.kind in BY_NAME and atom.kind != "exp":
                found.setdefault(atom.kind, {})[atom.argument] = None
        for inner in (poly, *(atom.argument for atom in poly.nested_atoms)):
            for exponent in map(exponent_of, inner.terms):
                if exponent.variables:
                    found.setdefault("exp", {})[exponent] = None
    return {kind: list(arguments)[:_MAX_ARGUMENTS] for kind, arguments in found.items()}


def known_facts(region: Region, polys: list[Poly]) -> list[Instance]:
    """Inequalities between the functions in the polynomials, which bring in no other function."""
    present = _linking_atoms(polys)
    found = []
    for kind, arguments in _arguments(polys).items():
        record = BY_NAME[kind]
        # Stirling's series is too much for z3 unless it is rational and there is one of it.
        manageable = not record.increment or (len(arguments) == 1 and kind != "loggamma")
        found += [
            _instance(region, record, position, argument)
            for argument in arguments
            for position in range(len(record.lemmas[:_MAX_LEMMAS]))
            if manageable
        ]
        for one, other in combinations(arguments, 2) if record.direction else ():
            signs = region.sign(one - other)
            if side := orientation(signs) * record.direction:
                gap = region.call(record, one) - region.call(record, other)
                fact = Inequality(gap * side, not signs & NIL)
                reason = Later(partial(_monotonicity, region, record, one, other))
                found.append(Instance(f"the monotonicity of {kind}", fact, reason))
    return [known for known in found if _is_relevant(known.fact.poly, present)]


def _is_relevant(poly: Poly, present: set[Atom]) -> bool:
    atoms = (
        a for atom in poly.atoms for a in (atom.argument.atoms if atom.kind == "sum" else [atom])
    )
    return len(poly) <= _MAX_LEMMA_TERMS and all(a in present or not a.variables for a in atoms)


def _linking_atoms(polys: list[Poly]) -> set[Atom]:
    """The atoms through which a lemma can bear on the polynomials or on another lemma."""
    nested = {atom for poly in polys for atom in poly.nested_atoms}
    arguments = {atom.argument for atom in nested}
    uses = Counter(atom for argument in arguments for atom in argument.atoms)
    return {
        *(atom for poly in polys for atom in poly.atoms),
        *(inner for atom in nested if atom.kind == "sum" for inner in atom.argument.atoms),
        *(atom for atom in nested if atom.kind != "variable" or uses[atom] > 1),
    }


def replace_function(goal: Goal, budget: Budget) -> Offers:
    """Put the table's bounds in place of the functions that occur linearly."""
    atoms = [a for a in goal.poly.atoms if a in goal.functions and a.kind != "exp"]
    special = [atom for atom in atoms if BY_NAME[atom.kind].increment]
    if special:
        for order, shifted in ((0, True), (0, False), (1, True), (1, False)):
            yield from _replacing(goal, special, order, shifted)
    for atom in atoms:
        yield from _replacing(goal, [atom], 0, False)


def _replacing(goal: Goal, atoms: list[Atom], order: int, shifted: bool) -> Offers:
    poly, region, strict = goal.poly, goal.region, goal.strict
    used, factors = list[Instance](), list[Poly]()
    for atom in atoms:
        coefficient = _coefficient(poly, atom)
        if coefficient is None or not (side := goal.seen_side(coefficient)):
            return
        bounds = list(_bounds(atom, side, region, shifted))
        if order >= len(bounds):
            return
        used.append(bounds[order])
        poly -= bounds[order].fact.poly * coefficient * side
        factors.append(coefficient * side)
        strict &= not (bounds[order].fact.strict and region.sign(coefficient * side) == POSITIVE)
    names = " and ".join(dict.fromkeys(known.name for known in used))
    template = f"follows by {names} ({'; '.join(['{}'] * len(used))}) from"
    signs = [side_condition(Inequality(multiple), region) for multiple in factors]

    def justify(*theorems: Sequent) -> Sequent:
        products = [times(1, c, known.fact.poly) for c, known in zip(factors, used, strict=True)]
        sharp = filter(None, map(region.ask, factors if goal.strict else ()))
        lemmas = (known.reason() for known in used)
        return goal.as_sum([*products, times(1, poly)], *lemmas, *sharp, *theorems)

    parts = (*signs, part(Inequality(poly, strict), region))
    yield Reduction(justify, template, tuple(known.fact for known in used), parts)


def _coefficient(poly: Poly, atom: Atom) -> Poly | None:
    groups = poly.collect(atom.__eq__)
    groups.pop(UNIT, None)
    return next(iter(groups.values())) if [monic(m).atom for m in groups] == [atom] else None


def _bounds(atom: Atom, side: int, region: Region, shifted: bool) -> Iterator[Instance]:
    """Facts `side·atom + … ≥ 0`. By its recurrence, a function is also bounded one step lower."""
    argument = atom.argument
    if shifted and region.sign(argument - 1) == POSITIVE:
        argument -= 1
    record = BY_NAME[atom.kind]
    for position in range(len(record.lemmas)):
        known = _instance(region, record, position, argument)
        if _coefficient(known.fact.poly, atom) == Poly.number(side):
            yield known

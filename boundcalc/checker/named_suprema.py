"""A claim with suprema under sums and expectations, as claims with none.

E[sup f] ≤ b says that E[f(W)] ≤ b for every random choice W from the set. And a ≤ E[sup f] says
that a ≤ E[S] for every random S above f on the set. So each supremum gives way to a new name, with
a hypothesis on it. Under a sum the name is a sequence. Suprema are taken to be measurable.

A hypothesis names its supremum by such an S, if it shows the supremum to be finite. S need not be
the least bound, so a witness counts only where a larger one makes the hypothesis harder to meet.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ..algebra.signs import Signs
from ..certificates.format import Certificate, merged
from ..core.errors import BoundcalcError
from ..prove.quantified import at_any_value
from ..prove.structure.contexts.atoms import rebuild
from ..syntax.printing.to_text import text
from ..terms.build import fresh_symbol, relation, substitute
from ..terms.claims import Claim, Names
from ..terms.domains import in_range
from ..terms.extrema_over_spaces import Supremum, as_supremum, has_suprema
from ..terms.nodes import (
    BINDERS,
    CALCULUS,
    SPACES,
    VECTORS,
    Expect,
    ForAll,
    free,
    names_in,
    sequence,
)
from ..terms.randomness import expectations, exposed
from .verdict import Verdict

_INEXACT = "A hypothesis says more of a supremum than was used, so a failure would show nothing."


class _Place(NamedTuple):
    """Where a term stands in a relation."""

    helps: int = 1  # +1 if the relation gains as the term grows, −1 if it loses, 0 if neither
    limits: tuple[sp.Tuple, ...] = ()  # of the binders around it, the outermost first
    is_averaged: bool = False


def by_naming_suprema(claim: Claim, judge: Callable[[Claim], Verdict]) -> Verdict:
    if not any(map(has_suprema, (claim.goal, *claim.given))):
        return judge(claim)
    proofs: list[tuple[str, Certificate]] = []
    reasons, notes = [], dict[str, None]()
    for part in _relations(claim):
        naming = _Naming(part)
        verdict = judge(naming.claim())
        notes |= dict.fromkeys(naming.notes)
        if isinstance(verdict.evidence, Certificate):
            proofs.append((text(part.goal), verdict.evidence))
        elif verdict.status == "refuted" and naming.is_exact:
            return replace(verdict, reason=" ".join(naming.notes))
        else:
            reasons.append(_INEXACT if verdict.status == "refuted" else verdict.reason)
    if reasons:
        return Verdict(claim, None, reasons[0])
    notes |= dict.fromkeys(["The certificate holds the other parts."] * (len(proofs) > 1))
    return Verdict(claim, merged(proofs) if proofs[1:] else verdict.evidence, " ".join(notes))


def _relations(claim: Claim) -> Iterator[Claim]:
    """One claim for each relation, since a new name's hypothesis must bear on no other."""
    goal = claim.goal
    if not has_suprema(goal):
        yield claim
    elif isinstance(goal, sp.And):
        yield from (c for part in goal.args for c in _relations(replace(claim, goal=part)))
    elif isinstance(goal, ForAll):
        yield from _relations(replace(at_any_value(claim)[0], defined=claim.defined))
    elif isinstance(goal, sp.Implies) and not exposed(goal.args[0]) & claim.names.random:
        yield from _relations(replace(claim.assuming(goal.args[0]), goal=goal.args[1]))
    elif isinstance(goal, sp.Le | sp.Ge) and isinstance(goal.lts, sp.Abs):
        sides = (relation(sign * goal.lts.args[0], "<=", goal.gts) for sign in (1, -1))
        yield from (replace(claim, goal=side) for side in sides)
    else:
        yield claim


class _Naming:
    def __init__(self, claim: Claim) -> None:
        self._source, self._names, self.is_exact = claim, claim.names, True
        self._bounds: dict[Expr, Symbol] = {}
        self._taken = [*map(Symbol, set().union(*map(names_in, (claim.goal, *claim.given))))]
        self._laws: list[Boolean] = []
        self.notes: list[str] = []

    def claim(self) -> Claim:
        source = self._source
        goal = self._changed(source.goal, _Place(), self._in_goal)
        # One that shows its suprema to be finite lets the others speak of them too.
        ordered = sorted(source.given, key=lambda h: not self._shows_finite(h))
        named = {h: self._hypothesis(h) for h in ordered}
        given = [new for h in source.given if (new := named[h]) is not None]
        defined = tuple(need for need in source.defined if not has_suprema(need))
        return Claim(goal, tuple(dict.fromkeys((*given, *self._laws))), self._names, defined)

    def _changed(self, node: Basic, place: _Place, name: Callable[[Expr, _Place], Expr]) -> Basic:
        if not has_suprema(node):
            return node
        if as_supremum(node):
            return name(node, place)
        if isinstance(node, CALCULUS):
            raise BoundcalcError(f"no supremum is read in calculus: {text(node)}")
        if isinstance(node, BINDERS):
            place = place._replace(limits=(*place.limits, node.args[1]))
        place = place._replace(is_averaged=place.is_averaged or isinstance(node, Expect))

        def inside(arg: Basic) -> Basic:
            helps = place.helps * self._direction(node, arg, place) if has_suprema(arg) else 0
            return self._changed(arg, place._replace(helps=helps), name)

        return rebuild(node, inside)

    def _direction(self, node: Basic, arg: Basic, place: _Place) -> int:
        """+1 if the node rises with its argument, −1 if it falls, and 0 if that is not known.

        It must do so without bound, as a minimum does not, since a supremum may be infinite.
        """
        if isinstance(node, sp.Le | sp.Ge) and node.lhs != node.rhs:
            return 1 if arg == node.gts else -1
        if node.is_Mul and not has_suprema(weight := node / arg):
            signs = self._signs_at(place)
            return 1 if signs.positive(weight) else -signs.positive(-weight)
        if isinstance(node, sp.Sum | Expect | ForAll):
            return int(arg == node.args[0] and arg not in node.args[1:])
        return int(isinstance(node, sp.Add | sp.And))

    def _signs_at(self, place: _Place) -> Signs:
        known = [h for h in self._source.given if not has_suprema(h)]
        for limit in place.limits:
            known = [h for h in known if limit[0] not in free(h)]
            known += in_range(limit) if limit[0] not in free(sp.Tuple(*limit[1:])) else ()
        return Signs(known, Names())

    def _in_goal(self, node: Expr, place: _Place) -> Expr:
        sup = _opened(node, place)
        if not place.helps:
            raise BoundcalcError(f"the claim must rise or fall with {text(node)}")
        if place.helps * sup.side > 0:
            return self._bound(node, place)
        # A random choice that is put under a mean would be averaged with it.
        if any(sup.variable in free(mean.node) for mean in expectations(node.args[0])):
            raise BoundcalcError(f"no bound is read on a supremum of means here: {text(node)}")
        choice = _entry(self._new(sup.variable.name, node, place, sup.space == VECTORS), place)
        self.notes.append(f"{text(choice)} is any choice of {sup.variable} in {text(node)}.")
        guard, body = (substitute(part, {sup.variable: choice}) for part in (sup.guard, sup.body))
        self._state(guard, place)
        return self._changed(body, place, self._in_goal)

    def _places(self, hypothesis: Boolean) -> list[tuple[Expr, _Place]]:
        found = []

        def note(node: Expr, place: _Place) -> Expr:
            found.append((node, place))
            return node

        self._changed(hypothesis, _Place(), note)
        return found

    def _is_bounded(self, hypothesis: Boolean) -> bool:
        """Whether it bounds each supremum from above, and each infimum from below."""
        return all(at.helps * _opened(n, at).side < 0 for n, at in self._places(hypothesis))

    def _shows_finite(self, hypothesis: Boolean) -> bool:
        means = all(at.is_averaged and at.helps for _, at in self._places(hypothesis))
        return means or self._is_bounded(hypothesis)

    def _hypothesis(self, hypothesis: Boolean) -> Boolean | None:
        self.is_exact &= self._is_bounded(hypothesis)
        is_named = all(_key(*each) in self._bounds for each in self._places(hypothesis))
        if self._shows_finite(hypothesis) or (is_named and not self._is_indexed(hypothesis)):
            return self._changed(hypothesis, _Place(), self._bound)
        return None

    def _is_indexed(self, hypothesis: Boolean) -> bool:
        """Whether it may speak of a supremum at other indices than the goal does."""
        return any(place.limits for _, place in self._places(hypothesis))

    def _bound(self, node: Expr, place: _Place) -> Expr:
        sup, key = _opened(node, place), _key(node, place)
        if has_suprema(sup.body):
            raise BoundcalcError(f"one supremum within another is not read here: {text(node)}")
        if key not in self._bounds:
            self._bounds[key] = self._new("sup" if sup.side > 0 else "inf", node, place, False)
        bound = _entry(self._bounds[key], place)
        self.notes.append(f"{text(bound)} is any bound on {text(node)}.")
        above = relation(sup.body, "<=" if sup.side > 0 else ">=", bound)
        self._state(ForAll(above, (sup.variable, sup.space), sup.guard), place)
        return bound

    def _new(self, stem: str, node: Expr, place: _Place, is_vector: bool) -> Symbol:
        self._taken.append(name := fresh_symbol(stem, Symbol(stem), node, *self._taken))
        kinds = {
            "vectors": is_vector, "sequences": bool(place.limits),
            "random": bool(names_in(node) & self._names.random),
        }  # fmt: skip
        self._names = self._names.adding(**{kind: [name.name] for kind in kinds if kinds[kind]})
        return name

    def _state(self, law: Boolean, place: _Place) -> None:
        if law != sp.true:
            for limit in reversed(place.limits):
                law = ForAll(law, limit)
            self._laws.append(law)


def _opened(node: Expr, place: _Place) -> Supremum:
    sup = as_supremum(node)
    assert sup
    if has_suprema(sup.guard) or any(limit[1] in SPACES for limit in place.limits):
        raise BoundcalcError(f"{text(node)} is not read within `for all`, or with one in its set")
    return sup


def _entry(name: Symbol, place: _Place) -> Expr:
    return sequence(name.name)(*(limit[0] for limit in place.limits)) if place.limits else name


def _key(node: Expr, place: _Place) -> Expr:
    """The same for two suprema that differ only in the names of what is bound."""
    sup = _opened(node, place)
    bound = (sup.variable, *(limit[0] for limit in place.limits))
    marks = {x: Symbol(f"#{n}") for n, x in enumerate(bound)}
    return substitute(sp.Tuple(sup.body, sup.guard, sup.side, sup.space, len(bound)), marks)

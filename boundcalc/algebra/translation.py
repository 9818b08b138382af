"""From SymPy's formulas and conditions to the normal form.

A term that is not smooth is resolved if the hypotheses decide it (`nonsmooth`). Otherwise it
becomes a *stand-in*: a variable of which some facts are known, with a `Choice` of cases that a
proof may go through. A large subterm gets a stand-in too, since it is usually shared by goal and
hypotheses and matters only by its sign; its one case is to be multiplied out after all.
"""

from collections.abc import Callable, Container, Iterable, Mapping
from copy import copy
from functools import lru_cache, reduce
from typing import Any, TypeVar

import sympy as sp
from flint import fmpq

from ..terms.build import build
from ..terms.domains import negation
from ..terms.functions import BY_HEAD
from ..terms.nodes import size
from .algebra import Algebra, variable
from .choices import Case, Choice, Clause
from .nonsmooth import reader_for
from .poly import FALSE, Atom, Fact, Poly, Unrepresentable, as_exponent, leaf, product
from .ranges import NEGATIVE, NIL, POSITIVE, Range, orientation
from .region import Region, facts_of
from .trees import (
    INEQUALITIES,
    alternatives,
    fingerprint,
    is_rational_function,
    is_scalar_condition,
    operands,
    plain_logic,
    variables_of,
)

T = TypeVar("T")

_LARGE = 45
_SMALL = 12


class Translator(Algebra):
    """Holds the region of the hypotheses read so far. Reading a term may add facts about it.

    `resolved` says what some terms equal; one that is mapped to itself is multiplied out.
    """

    def __init__(
        self, region: Region, integers: frozenset[str], resolved: Mapping[Any, Any]
    ) -> None:
        self.region = region
        self.stated: list[Fact] = []  # the hypotheses, without what is known of stand-ins
        self.disjunctions: list[Any] = []  # the hypotheses that are not in the region
        self.choices: dict[Atom, Choice] = {}
        self.resolved = resolved
        self._integers = integers
        self._values: dict[Any, Poly] = {}

    def sign(self, poly: Poly) -> int:
        return self.region.sign(poly)

    def fork(self) -> "Translator":
        """A copy, for formulas that may be defined on only a part of the region."""
        other = copy(self)
        other.stated, other.disjunctions = list(self.stated), list(self.disjunctions)
        other.choices, other._values = dict(self.choices), dict(self._values)
        return other

    def poly(self, node: Any) -> Poly:
        return self.read(node, self._values)

    def facts(self, condition: Any) -> list[Fact] | None:
        """Facts that together say the same as a condition; None if it is a disjunction."""
        if isinstance(condition, INEQUALITIES):
            return [self.fact(condition, self._values)]
        if isinstance(condition, sp.And):
            parts = [self.facts(part) for part in condition.args]
            return None if None in parts else [fact for part in parts for fact in part or ()]
        if isinstance(condition, sp.Eq | sp.Ne):
            gap = self.poly(condition.lhs) - self.poly(condition.rhs)
            if isinstance(condition, sp.Eq):
                return [Fact(gap), Fact(-gap)]
            side = orientation(self.sign(gap))
            return [Fact(gap * side, True)] if side else None
        return [] if condition is sp.true else [FALSE] if condition is sp.false else None

    def assume(self, conditions: Iterable[Any]) -> None:
        """Read hypotheses, the plain ones first, since they give the signs for the rest."""
        usable = (p for c in conditions for p in operands(sp.And, c) if is_scalar_condition(p))
        flat = dict.fromkeys(part for c in usable for part in operands(sp.And, plain_logic(c)))
        batch: list[Fact] = []
        for condition in sorted(flat, key=lambda c: (not is_rational_function(c), size(c))):
            if batch and (not is_rational_function(condition) or size(condition) > _LARGE):
                self.learn(batch)
                batch = []
            if (facts := self.facts(condition)) is not None:
                batch += facts
                self.stated += facts
            elif not any(_is_among(option, flat) for option in alternatives(condition)):
                self.disjunctions.append(condition)
        self.learn(batch)
        self._settle_disjunctions()

    def learn(self, facts: Iterable[Fact]) -> None:
        if new := tuple(facts):
            self.region = self.region.assuming(*new)

    def _settle_disjunctions(self) -> None:
        """Drop those that hold anyway, and assume the last option of those that have one left."""
        waiting, self.disjunctions = self.disjunctions, []
        forced: list[Any] = []
        for condition in waiting:
            if isinstance(condition, sp.Ne):
                decided = self.facts(condition) is not None
                (forced if decided else self.disjunctions).append(condition)
            elif not self.holds(condition):
                live = [c for c in operands(sp.Or, condition) if not self.holds(negation(c))]
                (self.disjunctions if len(live) > 1 else forced).append(build(sp.Or, *live))
        if forced:
            self.assume(forced)

    def holds(self, condition: Any) -> bool:
        """Whether signs show that a condition holds wherever it is defined."""
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, condition.args))
        if self.holds_by_form(condition):
            return True
        inside = self.fork()
        if isinstance(condition, sp.Ne):
            gap = inside.poly(condition.lhs) - inside.poly(condition.rhs)
            return not inside.sign(gap) & NIL or condition in self.disjunctions
        facts = inside.facts(condition)
        return facts is not None and all(map(inside.region.shows, facts))

    def holds_by_form(self, condition: Any) -> bool:
        """Whether a term's range shows how it compares with a number."""
        plain = size(condition) <= _SMALL and is_rational_function(condition)
        if plain or not isinstance(condition, (*INEQUALITIES, sp.Ne)):
            return False
        if not any(side.is_Rational for side in condition.args):
            return False
        signs = self.span(condition.lhs).plus(self.span(condition.rhs).scaled(-1)).signs
        return not signs & _EXCLUDED[condition.rel_op]

    def span(self, node: Any) -> Range:
        """A range for a term, by its form: a product of sums is not multiplied out."""
        if node.is_Rational:
            return Range.point(fmpq(node.p, node.q))
        if node.is_Symbol:
            return self.region.range(Poly.of(variable(node)))
        return self.alone(Translator._span, node)

    def _span(self, node: Any) -> Range:
        if not (_is_arithmetic(node) or node.func in BY_HEAD):
            poly = self._expanded(node)
            return self.region.span(poly)
        span = self._by_form(node)
        if size(node) > _LARGE or span.signs in (POSITIVE, NEGATIVE):
            return span
        poly = self.poly(node)
        return span.meet(self.region.span(poly))

    def _by_form(self, node: Any) -> Range:
        if node.func in BY_HEAD:
            return self.span(node.args[0]).image(BY_HEAD[node.func])
        if node.is_Pow:
            return self.span(node.base).power(as_exponent(fmpq(node.exp.p, node.exp.q)))
        return reduce(Range.plus if node.is_Add else Range.times, map(self.span, node.args))

    def alone(self, question: Callable[["Translator", Any], T], node: Any) -> T:
        """Ask about a term under the hypotheses on its own variables, and remember the answer."""
        answer: T = _remembered(
            question, node, self.region.about(variables_of(node)), self._integers
        )
        return answer

    def clauses(self, is_total: Callable[[Any], bool]) -> list[Clause]:
        """The disjunctions that are defined on the whole region, and the choices of extrema."""
        found: list[Clause] = []
        for condition in filter(is_total, self.disjunctions):
            options = [self.facts(case) for case in alternatives(condition)]
            if None not in options:
                found.append([option or [] for option in options])
        return found + [choice.facts for choice in self.choices.values() if choice.facts]

    def stand_in(
        self,
        node: Any,
        *,
        whole: bool = False,
        cases: Iterable[Case] = (),
        facts: Callable[[Poly], Clause] | None = None,
    ) -> Poly:
        atom = leaf("variable", fingerprint(node), node)
        if whole:
            self.region = self.region.assuming(integers=[atom])
        if listed := tuple(cases):
            self.choices[atom] = Choice(node, listed, facts and facts(Poly.of(atom)))
        return Poly.of(atom)

    def convert(self, node: Any, values: dict[Any, Poly]) -> Poly:
        if values is not self._values:
            return super().convert(node, values)
        if (value := self.resolved.get(node, node)) != node:
            return self.poly(value)
        named = not _is_arithmetic(node) and self._is_large(node)
        return self._named(node) if named else self._expanded(node)

    def _is_large(self, node: Any) -> bool:
        return size(node) > _LARGE and node not in self.resolved and not is_rational_function(node)

    def _named(self, node: Any) -> Poly:
        value = self.stand_in(node, cases=[Case((), node)])
        self.learn(facts_of(value, self.span(node)))
        return value

    def _expanded(self, node: Any) -> Poly:
        if node.is_Symbol and node.name in self._integers:
            self.region = self.region.assuming(integers=[variable(node)])
        try:
            if reader := reader_for(node):
                return reader(self, node)
            if node.is_Mul and sum(not arg.is_Number for arg in node.args) > 1:
                return product([self._factor(arg) for arg in node.args])
            if node.is_Pow:
                exponent = as_exponent(fmpq(node.exp.p, node.exp.q))
                return self.power(self._factor(node.base), exponent)
            return super().convert(node, self._values)
        except Unrepresentable:
            value = self.stand_in(node)
            if _is_arithmetic(node):
                self.learn(facts_of(value, self._by_form(node)))
            return value

    def _factor(self, node: Any) -> Poly:
        return self._named(node) if node.is_Add and self._is_large(node) else self.poly(node)


def _is_among(condition: Any, hypotheses: Container[Any]) -> bool:
    return all(part in hypotheses for part in operands(sp.And, condition))


def _is_arithmetic(node: Any) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Rational))


_EXCLUDED = {
    "<": NIL | POSITIVE, "<=": POSITIVE, ">": NEGATIVE | NIL, ">=": NEGATIVE, "!=": NIL,
}  # fmt: skip


@lru_cache(maxsize=4096)
def _remembered(
    question: Callable[..., Any], node: Any, region: Region, integers: frozenset[str]
) -> Any:
    return question(Translator(region, integers, {}), node)


def short_hypotheses(given: tuple[Any, ...]) -> tuple[Any, ...]:
    """Those that answer most questions about signs, and that many claims share."""
    return tuple(h for h in given if size(h) <= _SMALL and h.is_Relational)


def translated(
    given: tuple[Any, ...], integers: frozenset[str], resolved: tuple[tuple[Any, Any], ...] = ()
) -> Translator:
    """The hypotheses, read once for all the questions about them. Callers `fork` it."""
    return _translated(given, integers, resolved)


@lru_cache(maxsize=128)
def _translated(
    given: tuple[Any, ...], integers: frozenset[str], resolved: tuple[tuple[Any, Any], ...]
) -> Translator:
    first = tuple(filter(is_rational_function, short_hypotheses(given)))
    if first == given:
        translator = Translator(Region(), integers, {})
        translator.assume(given)
    else:
        translator = _translated(first, integers, ()).fork()
    translator.resolved = dict(resolved)
    translator.assume(h for h in given if h not in first)
    return translator

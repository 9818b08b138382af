"""From SymPy's formulas and conditions to polynomials and facts.

A term that is not smooth is resolved if the hypotheses decide it (`nonsmooth`). Otherwise it
becomes a *stand-in*: a variable of which some facts are known, with a `Choice` of cases that a
proof may go through. Given x ≥ 0, say, max(|x|, y) is a stand-in m with m ≥ x and m ≥ y. A large
subterm gets a stand-in too, since it is usually shared by goal and hypotheses and matters only by
its sign; its one case is to be multiplied out after all.

The theorems that a translator gives rest on the hypotheses as they were written, and on the
conditions under which the terms that it read are defined.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from typing import NamedTuple, Self

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ..kernel.definitions import Unfolding, whole_if
from ..kernel.elementary import PLAIN
from ..kernel.polynomials import Atom, Poly, Unrepresentable, variable
from ..kernel.ranges import Range
from ..kernel.rules import reading
from ..kernel.rules.connectives import assume, clash, deduce, either
from ..kernel.sequents import Premises, Sequent
from ..kernel.sign_sets import NEGATIVE, NIL, POSITIVE, SIGNS_OF_RELATION, orientation
from ..kernel.statements import Known, Sign, Whole, has_sign, needs_of
from ..terms.build import build, relation
from ..terms.claims import Names
from ..terms.logic import is_scalar_condition, negation, operands, plain_logic
from ..terms.nodes import size
from .inequalities import ABSURD, Clause, Inequality, stated
from .propagation import facts_of
from .reasons import Later, Reason, summed, times, traced, using, weakened
from .region import Asked, Region
from .trees import INEQUALITIES, alternatives, is_rational_function, variables_of

_LARGE = 45
SMALL = 12
_MOST_ROUNDS = 8


class Choice(NamedTuple):
    """Cases that cover the region, about one term or one disjunctive hypothesis.

    A large term has no cases: it is to be multiplied out.
    """

    subject: Basic
    cases: tuple[Unfolding, ...]
    # From a theorem for each case, the one that holds in all.
    join: Callable[[Sequence[Sequent]], Sequent] | None = None
    # The same cases in normal form, if each is defined on the whole region.
    facts: Clause | None = None


class Span(NamedTuple):
    """A range for a term, with the theorems from which `estimate` finds it."""

    range: Range
    premises: Callable[[], Iterable[Sequent]]


class Translator:
    """Holds the region of the hypotheses read so far. Reading a term may add facts about it.

    `resolved` says what some terms equal; one that is mapped to itself is multiplied out.
    """

    def __init__(self, region: Region, integers: frozenset[str]) -> None:
        self.region, self.integers, self._base = region, integers, region.content.keys()
        self.stated: list[Inequality] = []  # the hypotheses, without what is known of stand-ins
        self.disjunctions: dict[Boolean, Reason] = {}  # the hypotheses that are not in the region
        self.choices: dict[Atom, Choice] = {}
        self.resolved: Mapping[Expr, Expr] = {}
        self._values: dict[Expr, Poly] = {}
        # For each term that the kernel would not read alike unaided; None for a stand-in.
        self._reasons: dict[Expr, Reason | None] = {}

    def fork(self) -> Self:
        """A copy, for formulas that may be defined on only a part of the region."""
        other = copy(self)
        other.stated, other.disjunctions = list(self.stated), dict(self.disjunctions)
        other.choices, other._values = dict(self.choices), dict(self._values)
        other._reasons = dict(self._reasons)
        return other

    # Terms

    def poly(self, node: Expr) -> Poly:
        if node not in self._values:
            if (value := self.resolved.get(node, node)) != node:
                found = self.rewritten(node, value, lambda: assume(relation(node, "=", value)))
            elif not _is_arithmetic(node) and self._is_large(node):
                self._reasons[node], found = None, self._named(node)
            else:
                found = self._expanded(node)
            self._values[node] = found
        return self._values[node]

    def _is_large(self, node: Expr) -> bool:
        return size(node) > _LARGE and node not in self.resolved and not is_rational_function(node)

    def _named(self, node: Expr) -> Poly:
        self.choices[variable(node)] = Choice(node, ())
        self.learn_span(node, self.span(node))
        return Poly.of(variable(node))

    def _expanded(self, node: Expr) -> Poly:
        if node.is_Symbol and node.name in self.integers:
            self.region = self.region.assuming(integers=[variable(node)])
        try:
            return self.converted(node)
        except Unrepresentable:
            if _is_arithmetic(node):
                self.learn_span(node, self._by_form(node))
            return self.stand_in(node)

    def converted(self, node: Expr) -> Poly:
        """A smooth term."""
        if not node.args:
            return PLAIN.convert(node, {})
        if not (reading.form_parts(node) or node.is_Pow or isinstance(node, sp.factorial)):
            raise Unrepresentable
        multiplies = _is_arithmetic(node) and not node.is_Add
        apart = multiplies and (node.is_Pow or sum(not a.is_Number for a in node.args) > 1)
        kept = tuple(a for a in node.args if apart and a.is_Add and self._is_large(a))
        parts = {a: self._named(a) if a in kept else self.poly(a) for a in node.args}
        asked = Asked(self.region)
        value = asked.convert(node, parts)
        if kept or asked.answers:
            self._reasons[node] = Later(partial(self._read, node, kept, asked))
        return value

    def _read(self, node: Expr, kept: tuple[Expr, ...], asked: Asked) -> Sequent:
        inner, premises = self._grounds(*(arg for arg in node.args if arg not in kept))
        premises = premises._replace(ask=asked.theorem)
        theorem = reading.read(node, self.integers, (*kept, *inner), premises)
        return self.closed(theorem, asked.region)

    def rewritten(self, node: Expr, value: Expr, equation: Reason) -> Poly:
        """The term, as another that it equals."""
        found = self.poly(value)
        self.explain(node, lambda: reading.transfer(equation(), self.value(value), self.integers))
        return found

    def explain(self, node: Expr, reason: Reason) -> None:
        """Give the reason for which a term equals the polynomial that it is read as."""
        region = self.region
        self._reasons[node] = Later(lambda: self.closed(reason(), region))

    def stand_in(self, node: Expr, choice: Choice | None = None) -> Poly:
        self._reasons[node], atom = None, variable(node)
        if self.is_whole(node):
            self.region = self.region.assuming(integers=[atom])
        if choice:
            self.choices[atom] = choice
        return Poly.of(atom)

    def is_whole(self, node: Expr) -> bool:
        conditions = whole_if(node, Names(integers=self.integers))
        return conditions is not None and all(map(self.why, conditions))

    def _grounds(self, *nodes: Expr) -> tuple[tuple[Expr, ...], Premises]:
        """What the kernel must be told in order to read some terms as they were read here."""
        kept, theorems, found, seen = [], [], list(nodes), set(nodes)
        for node in found:
            if node not in self._reasons:
                found += [arg for arg in node.args if arg.args and arg not in seen]
                seen.update(node.args)
            elif reason := self._reasons[node]:
                theorems.append(reason())
            else:
                kept.append(node)
        return tuple(kept), Premises(tuple(theorems))

    def value(self, node: Expr) -> Sequent:
        """That a term which has been read equals its polynomial."""
        reason = self._reasons.get(node)
        return reason() if reason else reading.read(node, self.integers, *self._grounds(node))

    def closed(self, theorem: Sequent, region: Region | None = None) -> Sequent:
        """A theorem of the region, or of an earlier one, from the hypotheses as written."""
        region = region or self.region
        for _ in range(_MOST_ROUNDS):
            theorem = traced(theorem, region.origin)
            needs = [h for h in theorem.hypotheses - self._base if isinstance(h, Sign | Whole)]
            if not needs:
                break
            lemmas = ((isinstance(h, Sign) and region.lemma(h)) or self._lemma(h) for h in needs)
            theorem = using(theorem, *filter(None, lemmas))
        return theorem

    def _lemma(self, need: Sign | Whole) -> Sequent | None:
        if isinstance(need, Whole):
            theorem = reading.whole(need.atom.node, self.integers)
            conditions = whole_if(need.atom.node, Names(integers=self.integers)) or ()
            return using(theorem, *(why() for why in map(self.why, conditions) if why))
        for node, poly in self._values.items():
            if any(n.poly == need.poly for n in needs_of(poly)) and Known(*needs_of(poly)).shows(
                need
            ):
                return self.value(node)
        return None

    # Conditions

    def gap(self, comparison: Relational) -> Poly:
        return self.poly(comparison.lhs) - self.poly(comparison.rhs)

    def facts(self, condition: Boolean) -> list[Inequality] | None:
        """Facts that together say the same as a condition; None if it is a disjunction."""
        if isinstance(condition, INEQUALITIES):
            gap = self.poly(condition.gts) - self.poly(condition.lts)
            return [Inequality(gap, isinstance(condition, sp.Lt | sp.Gt))]
        if isinstance(condition, sp.And):
            parts = [self.facts(part) for part in condition.args]
            return None if None in parts else [fact for part in parts for fact in part or ()]
        if isinstance(condition, sp.Eq | sp.Ne):
            gap = self.gap(condition)
            if isinstance(condition, sp.Eq):
                return [Inequality(gap), Inequality(-gap)]
            side = orientation(self.region.sign(gap))
            return [Inequality(gap * side, True)] if side else None
        return [] if condition is sp.true else [ABSURD] if condition is sp.false else None

    def unpacked(self, theorem: Sequent) -> Sequent:
        """A relation that has been read, as a sign."""
        return reading.unpack(theorem, self.integers, *self._grounds(*theorem.formula.args))

    def packed(
        self, comparison: Relational, *signs: Sequent, region: Region | None = None
    ) -> Sequent:
        """A relation that has been read, from the signs of the difference of its sides."""
        kept, premises = self._grounds(*comparison.args)
        theorem = reading.pack(comparison, self.integers, kept, premises)
        wanted = has_sign(self.gap(comparison), SIGNS_OF_RELATION[comparison.rel_op])
        sign = weakened(signs[0], wanted) if len(signs) == 1 else deduce(wanted, signs)
        return self.closed(using(theorem, sign), region)

    def assume(self, conditions: Iterable[Boolean]) -> None:
        usable = (p for c in conditions for p in operands(sp.And, c) if is_scalar_condition(p))
        self._take({part: partial(assume, part) for part in map(plain_logic, usable)})

    def _take(self, conditions: Mapping[Boolean, Reason]) -> None:
        """Read hypotheses, the plain ones first, since they give the signs for the rest."""
        flat = {part: (c, conditions[c]) for c in conditions for part in operands(sp.And, c)}
        batch: dict[Inequality, Reason] = {}
        for condition in sorted(flat, key=lambda c: (not is_rational_function(c), size(c))):
            if batch and (not is_rational_function(condition) or size(condition) > _LARGE):
                self.learn(batch)
                batch = {}
            reason = Later(partial(_part_of, flat[condition][1], condition))
            if (facts := self.facts(condition)) is not None:
                batch |= {f: partial(self._why_stated, f, reason, self.region) for f in facts}
                self.stated += facts
            elif not any(_is_among(option, flat) for option in alternatives(condition)):
                self.disjunctions[condition] = reason
        self.learn(batch)
        self._settle_disjunctions()

    def _why_stated(self, fact: Inequality, reason: Reason, region: Region) -> Sequent:
        condition = reason().formula
        theorem = self.unpacked(reason()) if condition.is_Relational else reason()
        if isinstance(condition, sp.Ne):
            return deduce(stated(fact), (theorem, region.theorem(Inequality(fact.poly))))
        return weakened(theorem, stated(fact))

    def learn(self, facts: Mapping[Inequality, Reason]) -> None:
        if facts:
            self.region = self.region.knowing({f: Later(reason) for f, reason in facts.items()})

    def _settle_disjunctions(self) -> None:
        """Drop those that hold anyway, and assume the last option of those that have one left."""
        waiting, self.disjunctions = self.disjunctions, {}
        forced: dict[Boolean, Reason] = {}
        for condition, reason in waiting.items():
            if isinstance(condition, sp.Ne):
                decided = self.facts(condition) is not None
                (forced if decided else self.disjunctions)[condition] = reason
            elif not self.why(condition):
                denials = {c: self.why(negation(c)) for c in operands(sp.Or, condition)}
                live = [option for option, denial in denials.items() if not denial]
                left = build(sp.Or, *live)
                narrowed = Later(partial(options_left, reason, denials, left))
                (self.disjunctions if len(live) > 1 else forced)[left] = narrowed
        if forced:
            self._take(forced)

    def why(self, condition: Boolean) -> Reason | None:
        """The reason, if signs show that a condition holds wherever it is defined."""
        if isinstance(condition, sp.And | sp.Or):
            reasons = []
            for reason in map(self.why, condition.args):
                if reason and isinstance(condition, sp.Or):
                    return partial(_part_of, reason, condition)
                if not reason and isinstance(condition, sp.And):
                    return None
                reasons += [reason] if reason else []
            return (
                Later(lambda: deduce(condition, tuple(r() for r in reasons))) if reasons else None
            )
        if reason := self.why_by_form(condition):
            return reason
        inside = self.fork()
        if isinstance(condition, sp.Ne):
            gap = inside.gap(condition)
            if inside.region.sign(gap) & NIL:
                return self.disjunctions.get(condition)
            sign = has_sign(gap, NEGATIVE | POSITIVE)
            return Later(lambda: inside.packed(condition, inside.region.theorem(sign)))
        facts = inside.facts(condition)
        if facts is None or not all(map(inside.region.shows, facts)):
            return None
        return Later(lambda: inside.concluded(condition, *map(inside.region.theorem, facts)))

    def concluded(self, condition: Boolean, *facts: Sequent) -> Sequent:
        """A relation or a truth value, from its `facts`."""
        if condition.is_Relational:
            return self.packed(condition, *facts)
        return self.closed(deduce(condition, facts))

    def clauses(self, is_total: Callable[[Boolean], bool]) -> list[Clause]:
        """The disjunctions that are defined on the whole region, and the choices of extrema."""
        found: list[Clause] = []
        for condition in filter(is_total, self.disjunctions):
            options = [self.facts(case) for case in alternatives(condition)]
            if None not in options:
                found.append([option or [] for option in options])
        return found + [choice.facts for choice in self.choices.values() if choice.facts]

    # Ranges, by the form of a term

    def why_by_form(self, condition: Boolean) -> Reason | None:
        """The reason, if a term's range shows how it compares with a number."""
        plain = size(condition) <= SMALL and is_rational_function(condition)
        if plain or not isinstance(condition, (*INEQUALITIES, sp.Ne)):
            return None
        if not any(side.is_Rational for side in condition.args):
            return None
        spans = {side: self.span(side) for side in condition.args}
        signs = spans[condition.lhs].range.plus(spans[condition.rhs].range.scaled(-1)).signs
        if signs & ~SIGNS_OF_RELATION[condition.rel_op]:
            return None
        region, [term, *_] = self.region, sorted(spans, key=lambda side: side.is_Rational)

        def reason() -> Sequent:
            kept = () if term.is_Rational else (term,)
            gap = PLAIN.read(condition, {side: Poly.of(variable(side)) for side in kept})
            premises = Premises(tuple(spans[term].premises()))
            sign = reading.estimate(gap, term, self.integers, premises)
            theorem = reading.pack(condition, self.integers, kept, Premises((sign,)))
            return self.closed(theorem, region)

        return Later(reason)

    def span(self, node: Expr) -> Span:
        """A range for a term, by its form: a product of sums is not multiplied out."""
        if node.is_Rational:
            return Span(Range.point(fmpq(node.p, node.q)), tuple)
        if node.is_Symbol:
            value = Poly.of(variable(node))
            span = self.region.range(value)
            return Span(span, lambda: [assume(stated(fact)) for fact in facts_of(value, span)])
        return self.alone(Translator._span, node)

    def _span(self, node: Expr) -> Span:
        if not reading.form_parts(node):
            self._values[node] = self._expanded(node)
            return self._as_polynomial(node, Span(Range(), tuple))
        span = self._by_form(node)
        if size(node) > _LARGE or span.range.signs in (POSITIVE, NEGATIVE):
            return self.closed_span(span.range, span.premises)
        return self._as_polynomial(node, span)

    def _by_form(self, node: Expr) -> Span:
        parts = [self.span(part) for part in reading.form_parts(node)]
        span = reading.form_range(node, [part.range for part in parts])
        return Span(span, lambda: dict.fromkeys(t for part in parts for t in part.premises()))

    def _as_polynomial(self, node: Expr, known: Span) -> Span:
        poly = self.poly(node)
        region, value = self.region, Poly.of(variable(node))
        span = known.range.meet(region.span(poly))

        def premises() -> Iterable[Sequent]:
            new = [f for f in facts_of(value, span) if f not in facts_of(value, known.range)]
            equation = reading.equate(self.value(node)) if new else None
            bounds = (carried(f, value, poly, equation, region.theorem) for f in new if equation)
            return (*known.premises(), *bounds)

        return self.closed_span(span, premises)

    def closed_span(self, span: Range, premises: Callable[[], Iterable[Sequent]]) -> Span:
        return Span(span, Later(lambda: [self.closed(theorem) for theorem in premises()]))

    def ends(self, node: Expr, span: Span) -> dict[Inequality, Reason]:
        """The bounds of a span, as facts about the variable that stands for its term."""

        def reason(fact: Inequality) -> Sequent:
            premises = tuple(span.premises())
            if direct := [theorem for theorem in premises if theorem.statement == stated(fact)]:
                return direct[0]
            bound = reading.estimate(fact.poly, node, self.integers, Premises(premises))
            return weakened(bound, stated(fact))

        atom = variable(node)
        return {fact: partial(reason, fact) for fact in facts_of(Poly.of(atom), span.range)}

    def learn_span(self, node: Expr, span: Span) -> None:
        self.learn(self.ends(node, span))

    def alone(self, question: Callable[..., Span], node: Expr) -> Span:
        """Ask about a term under the hypotheses on its own variables, and remember the answer."""
        region = self.region.about(variables_of(node))
        return _remembered(type(self), question, node, region, self.integers)  # type: ignore[arg-type]


def carried(
    fact: Inequality,
    value: Poly,
    poly: Poly,
    equation: Sequent,
    prove: Callable[[Inequality], Sequent],
) -> Sequent:
    """A fact that is linear in a stand-in, from the same of the polynomial that it equals."""
    slope = fact.poly.terms[next(iter(value.terms))]
    moved = Inequality(fact.poly - (value - poly) * slope, fact.strict)
    products = [times(1, moved.poly), times(slope, value - poly)]
    return weakened(
        using(summed(fact.poly, products, equation, prove(moved)), equation), stated(fact)
    )


def _part_of(reason: Reason, statement: Boolean) -> Sequent:
    return weakened(reason(), statement)


def options_left(
    reason: Reason, denials: Mapping[Boolean, Reason | None], left: Boolean
) -> Sequent:
    """What is left of a disjunction, some of whose options are denied."""
    if not any(denials.values()):
        return weakened(reason(), left)
    branches = (
        clash(assume(option), denial())
        if (denial := denials.get(option))
        else weakened(assume(option), left)
        for option in operands(sp.Or, plain_logic(reason().formula))
    )
    return weakened(either(reason(), tuple(branches)), left)


def _is_among(condition: Boolean, hypotheses: Container[Boolean]) -> bool:
    return all(part in hypotheses for part in operands(sp.And, condition))


def _is_arithmetic(node: Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Rational))


@lru_cache(maxsize=4096)
def _remembered(
    kind: Callable[[Region, frozenset[str]], Translator],
    question: Callable[..., Span],
    node: Expr,
    region: Region,
    integers: frozenset[str],
) -> Span:
    return question(kind(region, integers), node)

"""Read the terms whose meaning goes by cases: extrema, roundings, general powers and binomials."""

from collections.abc import Sequence
from functools import lru_cache, partial, reduce

import sympy as sp
from flint import fmpq
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..kernel.definitions import Unfolding, beats, candidates, cases_of, without
from ..kernel.polynomials import MAX_EXPANDED_POWER, Poly, variable
from ..kernel.ranges import REALS, Range
from ..kernel.rules import reading
from ..kernel.rules.arithmetic import at_least_one, enclose
from ..kernel.rules.connectives import assume, clash, deduce
from ..kernel.sequents import Premises, Sequent
from ..kernel.sign_sets import NIL, POSITIVE
from ..kernel.statements import FALSE, has_sign
from ..terms.build import relation
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.logic import negation
from ..terms.nodes import size
from .discharging import discharged
from .inequalities import Inequality, stated
from .propagation import facts_of, whole_range
from .reasons import Later, Reason, summed, times, using, weakened
from .region import Region
from .translation import SMALL, Choice, Span, Translator, carried
from .trees import is_rational_function


class CaseTranslator(Translator):
    def converted(self, node: Expr) -> Poly:
        if candidates(node):
            return self._extremum(node)
        if isinstance(node, sp.floor | sp.ceiling):
            return self._rounded(node)
        if not node.args or self._is_smooth_power(node) or not cases_of(node):
            return super().converted(node)
        return self._by_cases(node)

    def _is_smooth_power(self, node: Expr) -> bool:
        if not node.is_Pow:
            return False
        base, exponent = node.args
        if exponent.is_Rational:
            large = exponent.is_Integer and abs(exponent) > MAX_EXPANDED_POWER and base.is_Add
            if not large:
                return bool(exponent.is_Integer or not (base.is_Pow and base.exp.is_even))
        poly, number = self.poly(base), self.poly(exponent).rational
        small = number is not None and (abs(number) <= MAX_EXPANDED_POWER or poly.atom is not None)
        return small or self.region.sign(poly) == POSITIVE

    def _by_cases(self, node: Expr) -> Poly:
        cases, denials = cases_of(node), dict[int, Reason]()
        answers: dict[Boolean, Reason | None] = {}

        def why(condition: Boolean) -> Reason | None:
            if condition not in answers:
                answers[condition] = self.why(condition)
            return answers[condition]

        for position, (conditions, value) in enumerate(cases):
            if value != node and all(map(why, conditions)):
                reasons = [reason for reason in map(why, conditions) if reason]
                return self.rewritten(node, value, partial(self._unfolded, node, position, reasons))
            for condition in reversed(conditions):
                if denial := why(negation(condition)):
                    denials[position] = partial(_ruled_out, condition, denial)
                    break
        live = [case for position, case in enumerate(cases) if position not in denials]
        if not live or any(case.value == node for case in live):
            return self.stand_in(node)

        def join(theorems: Sequence[Sequent]) -> Sequent:
            rest = iter(theorems)
            branches = (denials[n]() if n in denials else next(rest) for n in range(len(cases)))
            return reading.by_definition(node, self.integers, tuple(branches))

        if len(live) == 1:
            only = live[0].value
            return self.rewritten(node, only, lambda: join([assume(relation(node, "=", only))]))
        # What is known anyway is not worth saying of a case.
        shown = (
            Unfolding(tuple(c for c in case[0] if not answers.get(c)), case.value) for case in live
        )
        value = self.stand_in(node, Choice(node, tuple(shown), join))
        self.learn_span(node, self.alone(CaseTranslator._hull, node))
        return value

    def _unfolded(self, node: Expr, position: int, reasons: Sequence[Reason]) -> Sequent:
        return using(reading.unfold(node, position, self.integers), *(r() for r in reasons))

    def _hull(self, node: Expr) -> Span:
        """The least range that holds the values of all the cases."""
        insides = [self.fork() for _ in cases_of(node)]
        spans: dict[int, Span] = {}
        for position, (inside, case) in enumerate(zip(insides, cases_of(node), strict=True)):
            inside.assume(case.conditions)
            if not inside.region.empty:
                spans[position] = (
                    Span(REALS, tuple) if case.value == node else inside.span(case.value)
                )
        hull = reduce(Range.hull, (span.range for span in spans.values())) if spans else REALS

        def in_case(fact: Inequality, position: int) -> Sequent:
            inside, (conditions, value) = insides[position], cases_of(node)[position]
            equation = relation(node, "=", value)
            if position in spans:
                theorem = inside._bound_by(fact, assume(equation), spans[position])
            else:
                theorem = assume(FALSE)
            left = domain_of(node, Names(integers=self.integers))
            given = (*conditions, equation)
            return discharged(inside.closed(theorem), given, self.integers, left, inside.why)

        def bound(fact: Inequality) -> Sequent:
            branches = tuple(in_case(fact, position) for position in range(len(insides)))
            return weakened(reading.by_definition(node, self.integers, branches), stated(fact))

        return self.closed_span(hull, lambda: map(bound, facts_of(Poly.of(variable(node)), hull)))

    def _bound_by(self, fact: Inequality, equation: Sequent, span: Span) -> Sequent:
        """A bound on the left side of an equation, from the span of the right."""
        node, value = equation.formula.args
        kept = (node,) if value.is_Rational else (node, value)
        poly = self.poly(value) if value.is_Rational else Poly.of(variable(value))
        ends = () if value.is_Rational else tuple(why() for why in self.ends(value, span).values())
        sign = reading.unpack(equation, self.integers, kept, Premises())
        own = Poly.of(variable(node))
        return carried(fact, own, poly, sign, lambda moved: enclose(moved.poly, Premises(ends)))

    def _extremum(self, node: Expr) -> Poly:
        side, terms = -1 if isinstance(node, sp.Min) else 1, candidates(node)
        polys = {term: self.poly(term) for term in terms}
        region = self.region
        for position, new in enumerate(terms):
            pairs = [pair for old in terms[:position] for pair in ((old, new), (new, old))]
            for winner, beaten in pairs:
                if region.shows(gap := Inequality((polys[winner] - polys[beaten]) * side)):
                    reason = partial(self._pruned, node, winner, beaten, gap, region)
                    return self.rewritten(node, without(node, beaten), reason)
        own = Poly.of(variable(node))
        attained = [[Inequality((poly - own) * side)] for poly in polys.values()]
        join = partial(self._in_each_candidate, node)
        self.stand_in(node, Choice(node, cases_of(node), join, attained))
        self.learn(self._bounds_on_extremum(node, polys, side, region))
        return own

    def _pruned(
        self, node: Expr, winner: Expr, beaten: Expr, gap: Inequality, region: Region
    ) -> Sequent:
        # What was learnt after this region may rest on the term's value.
        condition = self.packed(beats(node, winner, beaten), region.theorem(gap), region=region)
        return using(reading.prune(node, winner, beaten, self.integers), condition)

    def _in_each_candidate(self, node: Expr, theorems: Sequence[Sequent]) -> Sequent:
        return reading.by_definition(node, self.integers, tuple(theorems))

    def _bounds_on_extremum(
        self, node: Expr, polys: dict[Expr, Poly], side: int, region: Region
    ) -> dict[Inequality, Reason]:
        own = Poly.of(variable(node))
        gaps = {term: (own - poly) * side for term, poly in polys.items()}

        def extremal(term: Expr) -> Sequent:
            return reading.bracket(node, self.value(term), False, self.integers)

        beyond = {term: Later(partial(extremal, term)) for term in polys}
        spans = {term: region.span(poly * side) for term, poly in polys.items()}

        def through(term: Expr, fact: Inequality) -> Sequent:
            rest = Inequality(fact.poly - gaps[term], fact.strict)
            products = [times(1, gaps[term]), times(1, rest.poly)]
            return summed(fact.poly, products, beyond[term](), region.theorem(rest))

        def attained(fact: Inequality) -> Sequent:
            equations = (assume(relation(node, "=", term)) for term in polys)
            branches = [
                carried(fact, own, poly, self.unpacked(equation), region.theorem)
                for equation, poly in zip(equations, polys.values(), strict=True)
            ]
            return self._in_each_candidate(node, branches)

        facts: dict[Inequality, Reason] = {
            Inequality(gap): beyond[term] for term, gap in gaps.items()
        }
        for term, span in spans.items():
            for fact in facts_of(own * side, Range(span.lo, None, span.lo_open)):
                facts.setdefault(fact, partial(through, term, fact))
        hull = reduce(Range.hull, spans.values())
        for fact in facts_of(own * side, Range(None, hull.hi, True, hull.hi_open)):
            facts[fact] = partial(attained, fact)
        if isinstance(node, sp.Abs):
            halves = [times(1 / fmpq(2), gap) for gap in gaps.values()]
            facts[Inequality(own)] = lambda: summed(
                own, halves, *(why() for why in beyond.values())
            )
        return facts

    def _rounded(self, node: Expr) -> Poly:
        side, [argument] = 1 if isinstance(node, sp.floor) else -1, node.args
        inner, own = self.poly(argument), Poly.of(variable(node))
        region, span = self.region, self.region.range(inner * side)
        near = Inequality((inner - own) * side)

        def moved(far: bool) -> Sequent:
            return reading.bracket(node, self.value(argument), far, self.integers)

        facts: dict[Inequality, Reason] = {
            near: partial(moved, False),
            Inequality(-near.poly + 1, True): partial(moved, True),
        }
        if region.is_integer(inner) or self.is_whole(argument):
            result, value = argument, inner
        elif span.lo is not None and span.lo.floor() == (top := whole_range(span).hi):
            result, value = sp.Integer(int(top * side)), Poly.number(top * side)
        else:
            self.stand_in(node)
            self.learn(facts)
            return own

        def equal(way: int) -> Sequent:
            """Two integers that are less than 1 apart."""
            by_form = not value.has_whole_form or not region.is_integer(value)
            whole = Poly.of(variable(argument)) if by_form else value
            fact = list(facts)[way * side > 0]
            gap = (own - whole) * way + 1
            products = [times(1, fact.poly), times(1, gap - fact.poly)]
            theorems = [facts[fact]()]
            if by_form:
                theorems.append(reading.equate(self.value(argument)))
                products[1:] = [times(way, inner - whole), times(int(not fact.strict))]
            step = using(at_least_one(gap), region.combined(gap, products, *theorems))
            products = [times(1, gap - 1), times(way, whole - value)]
            return summed((own - value) * way, products, step, *theorems[1:])

        def reason() -> Sequent:
            equation, inside = relation(node, "=", result), Premises((self.value(argument),))
            same = deduce(has_sign(own - value, NIL), (equal(1), equal(-1)))
            return using(reading.pack(equation, self.integers, (node,), inside), same)

        return self.rewritten(node, result, reason)


def _ruled_out(condition: Boolean, denial: Reason) -> Sequent:
    return clash(assume(condition), denial())


def short_hypotheses(given: tuple[Boolean, ...]) -> tuple[Boolean, ...]:
    """Those that answer most questions about signs, and that many claims share."""
    return tuple(h for h in given if size(h) <= SMALL and h.is_Relational)


def translated(
    given: tuple[Boolean, ...],
    integers: frozenset[str],
    resolved: tuple[tuple[Expr, Expr], ...] = (),
) -> Translator:
    """The hypotheses, read once for all the questions about them. Callers `fork` it."""
    return _translated(given, integers, resolved)


@lru_cache(maxsize=128)
def _translated(
    given: tuple[Boolean, ...], integers: frozenset[str], resolved: tuple[tuple[Expr, Expr], ...]
) -> Translator:
    first = tuple(filter(is_rational_function, short_hypotheses(given)))
    if first == given:
        translator: Translator = CaseTranslator(Region(), integers)
        translator.assume(given)
    else:
        translator = _translated(first, integers, ()).fork()
    translator.resolved = dict(resolved)
    read = set(first)
    translator.assume(h for h in given if h not in read)
    return translator

"""Turn hypotheses into facts, and split a region into the cases that a formula needs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import using
from ...algebra.trees import INEQUALITIES
from ...core.budget import Budget, Effort
from ...kernel.rules.connectives import assume
from ...kernel.rules.hidden_constants import replace_equal
from ...kernel.sequents import Sequent
from ...kernel.statements import Known
from ...prove.scalar import prove_scalar
from ...terms.build import build, cases, rational_truth, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.derivatives import differentiated
from ...terms.domains import domain_of
from ...terms.nodes import Indicator, Lesssim, names_in, size, subterms
from .constant_cells import linear_root
from .monomials import Unsupported
from .obligations import closed
from .order_rules import facts_of, no_larger, outweighed
from .region_signs import short_ones, signs_on
from .scale import Fork, RegionCase, Scale
from .term_orders import gain_of, new_scale, order_of

_SHORT = 30


class _Derivation(NamedTuple):
    """How a piece was made from another: by replacements that hold under its conditions."""

    before: "RegionPiece"
    replacements: dict[Basic, dict[Basic, Basic]]  # for the goal, and for each hypothesis


@dataclass(frozen=True)
class RegionPiece:
    """Formulas on one part of a region, with its equations used to remove variables."""

    formulas: tuple[Expr, ...]
    given: tuple[Boolean, ...]
    names: Names
    conditions: tuple[Boolean, ...] = ()  # those that set this part apart
    solved: dict[Symbol, Expr] = field(default_factory=dict)
    chosen: Symbol | None = None  # is removed by an equation only if nothing else can be
    changes: tuple[_Derivation, ...] = field(default=(), compare=False, repr=False)

    def choosing(self, x: Symbol) -> "RegionPiece":
        return replace(self, chosen=x)

    @property
    def region(self) -> Claim:
        return Claim(sp.true, self.given, self.names)

    @property
    def claim(self) -> Claim:
        """That the first formula is below the second, which is given not to be negative."""
        return Claim(Lesssim(*self.formulas), (*self.given, self.sign), self.names)

    @property
    def sign(self) -> Boolean:
        return relation(self.formulas[1], ">=", 0)

    def closed(self, theorem: Sequent, *conditions: Boolean) -> Sequent:
        """The theorem from the hypotheses of the `claim`, and that its goal is defined."""
        claim = self.claim.assuming(*conditions)
        return closed(theorem, claim, domain_of(claim.goal, self.names))

    def lifted(self, theorem: Sequent, whole: "RegionPiece") -> Sequent:
        """From a theorem for its `claim`, one for that of the whole under its conditions."""
        for before, replacements in reversed(self.changes[len(whole.changes) :]):
            claim, integers = before.claim, before.names.integers
            wanted = theorem.hypotheses.difference(claim.given)
            for old in claim.given:
                values = replacements[sp.Tuple(*before.formulas) if old is claim.given[-1] else old]
                if values and any(map(Known(substitute(old, values)).shows, wanted)):
                    lemma = replace_equal(assume(old), old, _pairs(values, old), integers)
                    theorem = using(theorem, lemma)
            if theorem.statement != claim.goal:
                pairs = _pairs(replacements[sp.Tuple(*before.formulas)], claim.goal)
                theorem = replace_equal(theorem, claim.goal, pairs, integers)
            theorem = before.closed(theorem, *self.conditions[len(before.conditions) :])
        return theorem

    def _changed(
        self, replacing: Callable[[Basic], dict[Basic, Basic]], conditions: tuple[Boolean, ...] = ()
    ) -> "RegionPiece":
        values = {node: replacing(node) for node in (sp.Tuple(*self.formulas), *self.given)}
        formulas, *given = (substitute(node, own) for node, own in values.items())
        return replace(
            self,
            formulas=tuple(formulas),
            given=(*given, *conditions),
            conditions=(*self.conditions, *conditions),
            changes=(*self.changes, _Derivation(self, values)),
        )

    def within(self, case: RegionCase) -> "RegionPiece":
        """The part that lies in a case; one that replaces a variable keeps it as an equation."""
        terms = {old: new for old, new in case.replacements.items() if not old.is_Symbol}
        branching = {k: v for k, v in terms.items() if v != 0 or isinstance(k, _BRANCHING)}
        return self._changed(
            lambda node: terms if isinstance(node, sp.Tuple) else branching, case.conditions
        ).tidied()

    def settling(self, test: Boolean, truth: Boolean, *conditions: Boolean) -> "RegionPiece":
        """With the test's truth put into each case distinction."""
        known = {test: truth, test.negated: ~truth}

        def replacing(node: Basic) -> dict[Basic, Basic]:
            tested = (each for each in node.atoms(Indicator) if each.has(*known))
            values = {i: cases((1, substitute(i.args[0], known)), (0, True)) for i in tested}
            return known | values if node.has(sp.Piecewise, Indicator) and node not in known else {}

        return self._changed(replacing, conditions)

    def tidied(self) -> "RegionPiece":
        given = tuple(dict.fromkeys(c for h in self.given for c in sp.And.make_args(h)))
        piece = replace(self, given=tuple(h for h in given if rational_truth(h) is not True))
        for equation in piece.given:
            if isinstance(equation, sp.Eq) and (solution := piece._solution(equation)):
                return piece._eliminating(equation, *solution).tidied()
        return piece

    def _solution(self, equation: Boolean) -> tuple[Symbol, Expr] | None:
        gap, constants = equation.lhs - equation.rhs, self.names.constants
        symbols = sorted(
            gap.free_symbols, key=lambda x: (x == self.chosen, x != equation.lhs, x.name)
        )
        # A constant is never replaced by a formula in variables.
        for x in [x for x in symbols if x.name not in constants] or symbols:
            if (root := linear_root(gap, x)) is not None:
                slope, signs = differentiated(gap, x), signs_on(self.given, self.names)
                if slope.is_Rational or signs.positive(slope) or signs.positive(-slope):
                    return x, root
        return None

    def _eliminating(self, equation: Boolean, x: Symbol, value: Expr) -> "RegionPiece":
        piece = self._changed(lambda node: {} if node == equation else {x: value})
        given = [h for h in piece.given if h != equation]
        if x.name in self.names.integers and not self.names.is_integer(value):
            given.append(relation(build(sp.floor, value), ">=", value))
        solved = {y: substitute(old, {x: value}) for y, old in self.solved.items()} | {x: value}
        return replace(piece, given=tuple(given), solved=solved)

    def is_empty(self, budget: Budget) -> bool:
        """Whether the piece is shown to hold no point."""
        if any(rational_truth(h) is False for h in self.given):
            return True
        short = Claim(sp.false, short_ones(self.given), self.names)
        if budget.effort > Effort.QUICK:
            return prove_scalar(short, budget.at(Effort.QUICK)) is not None
        signs = signs_on(self.given, self.names)
        return any(h.is_Relational and signs.holds(h.negated) for h in short.given)


_BRANCHING = (sp.Piecewise, Indicator, sp.Max, sp.Min, sp.Abs, sp.floor, sp.ceiling)


def split(piece: RegionPiece, choices: list[RegionCase], budget: Budget) -> list[RegionPiece]:
    """The parts of the piece that may hold a point."""
    parts = [piece.within(case) for case in choices]
    return [part for part in parts if not part.is_empty(budget)]


def unbranched(piece: RegionPiece, budget: Budget) -> list[RegionPiece]:
    """Parts with no case distinction in their formulas, and none on constants in hypotheses."""
    signs = signs_on(piece.given, piece.names)
    for node in (*piece.formulas, *piece.given):
        for test in _tests(node):
            if signs.holds(test) or signs.holds(test.negated):
                truth = sp.true if signs.holds(test) else sp.false
                return unbranched(piece.settling(test, truth), budget)
            if node in piece.formulas or names_in(test) <= piece.names.constants:
                parts = [
                    piece.settling(test, truth, condition).tidied()
                    for condition, truth in _outcomes(test)
                ]
                kept = [part for part in parts if not part.is_empty(budget)]
                return [found for part in kept for found in unbranched(part, budget)]
    return [piece]


def _tests(node: Basic) -> Iterator[Boolean]:
    """The first comparison of each outermost case distinction."""
    if isinstance(node, sp.Piecewise | Indicator):
        test = node.args[0] if isinstance(node, Indicator) else node.args[0][1]
        yield from (part for part in sp.preorder_traversal(test) if part.is_Relational)
    elif node.has(sp.Piecewise, Indicator):
        for arg in node.args:
            yield from _tests(arg)


def _outcomes(test: Boolean) -> list[tuple[Boolean, Boolean]]:
    if not isinstance(test, sp.Eq | sp.Ne):
        return [(test, sp.true), (test.negated, sp.false)]
    equal, apart = (sp.true, sp.false) if isinstance(test, sp.Eq) else (sp.false, sp.true)
    return [(relation(test.lhs, s, test.rhs), equal if s == "=" else apart) for s in "=><"]


def _pairs(values: dict[Basic, Basic], formula: Basic) -> tuple[tuple[Basic, Basic], ...]:
    return tuple((old, new) for old, new in values.items() if old in subterms(formula))


def scale_of(piece: RegionPiece, budget: Budget) -> Scale:
    """The scale of a piece, with what its hypotheses say about orders."""
    scale = new_scale(piece.region, budget)
    for hypothesis in sorted(_relevant(piece, scale), key=size):
        if isinstance(hypothesis, sp.Or) and not scale.signs.holds(hypothesis):
            scale.questions[hypothesis] = [RegionCase((part,), {}) for part in hypothesis.args]
        if scale.is_constant(hypothesis):
            continue
        gaps = []
        if isinstance(hypothesis, INEQUALITIES):
            gaps = [hypothesis.gts - hypothesis.lts]
        elif isinstance(hypothesis, sp.Eq):
            gaps = [hypothesis.lhs - hypothesis.rhs, hypothesis.rhs - hypothesis.lhs]
        for gap in gaps:
            try:
                with suppress(Unsupported):
                    _learn(gap, hypothesis, scale)
            except Fork as fork:
                scale.questions[hypothesis] = fork.cases
    return scale


def _relevant(piece: RegionPiece, scale: Scale) -> list[Boolean]:
    """The hypotheses on constants, and those that some chain of variables ties to the formulas."""
    tied = set(scale.variables(sp.Tuple(*piece.formulas)))
    owns = {h: set(scale.variables(h)) for h in piece.given}
    while more := set().union(*(own for own in owns.values() if own & tied)) - tied:
        tied |= more
    return [h for h, own in owns.items() if own <= tied or not piece.formulas]


def _learn(gap: Expr, hypothesis: Boolean, scale: Scale) -> None:
    """From gap ≥ 0: what it takes away is of no higher order than what it adds."""
    if not gap.is_Add:
        return
    signs = {term: scale.sign(term) for term in gap.args}
    losses = [term for term, sign in signs.items() if sign == -1]
    gains = [term for term, sign in signs.items() if sign != -1]
    for term, sign in signs.items():
        if sign is None:
            scale.ask_sign(term)
    if not (losses and gains):
        return
    # Between two zeros the hypothesis says nothing about levels.
    strict = isinstance(hypothesis, sp.Lt | sp.Gt)
    if strict or any(scale.positive(signs[term] * term) for term in gap.args if signs[term]):
        small = [scale.order_of(term) for term in losses]
        large = [gain_of(term, scale) for term in gains]
        why = outweighed([(1, p) for p in small], [(1, p) for p in large], given=hypothesis)
        scale.learn(facts_of(small, large, why, scale, hypothesis))
    else:
        scale.ask_sign(gains[0])
    # A sum that is taken away from nothing else bounds the difference that it leaves.
    if len(gap.args) > 2:
        _learn_of_sides(hypothesis, scale)


def _learn_of_sides(hypothesis: Boolean, scale: Scale) -> None:
    """A side that is itself a difference, as in x ≤ 1 − y, is bounded as a whole."""
    if isinstance(hypothesis, INEQUALITIES):
        small, large = hypothesis.lts, hypothesis.gts
        if size(hypothesis) <= _SHORT and scale.positive(small):
            scale.learn(
                no_larger(order_of(small, scale), order_of(large, scale), scale, hypothesis)
            )

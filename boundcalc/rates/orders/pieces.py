"""Turn hypotheses into facts, and split a region into the cases that a formula needs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from ...core.budget import Budget, Effort
from ...prove.scalar import prove_scalar
from ...terms.build import build, cases, rational_truth, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.nodes import Indicator, names_in, size
from .constant_cells import linear_root
from .magnitudes import gains_of, new_scale, order_of
from .monomials import Unsupported, at_most
from .region_signs import INEQUALITIES, short_ones, signs_on
from .scale import Case, Fork, Scale

_SHORT = 30


@dataclass(frozen=True)
class Piece:
    """Formulas on one part of a region, with its equations used to remove variables."""

    formulas: tuple[Expr, ...]
    given: tuple[Any, ...]
    names: Names
    conditions: tuple[Any, ...] = ()  # those that set this part apart
    solved: dict[Symbol, Expr] = field(default_factory=dict)
    chosen: Symbol | None = None  # is removed by an equation only if nothing else can be

    def choosing(self, x: Symbol) -> "Piece":
        return replace(self, chosen=x)

    @property
    def region(self) -> Claim:
        return Claim(sp.true, self.given, self.names)

    def within(self, case: Case) -> "Piece":
        """The part that lies in a case; one that replaces a variable keeps it as an equation."""
        terms = {old: new for old, new in case.replacements.items() if not old.is_Symbol}
        branching = {k: v for k, v in terms.items() if v != 0 or isinstance(k, _BRANCHING)}
        return replace(
            self,
            formulas=tuple(substitute(formula, terms) for formula in self.formulas),
            given=(*(substitute(h, branching) for h in self.given), *case.conditions),
            conditions=(*self.conditions, *case.conditions),
        ).tidied()

    def settling(self, test: Any, truth: Any) -> "Piece":
        formulas = tuple(_settled(formula, test, truth) for formula in self.formulas)
        return replace(
            self, formulas=formulas, given=tuple(_settled(h, test, truth) for h in self.given)
        )

    def tidied(self) -> "Piece":
        given = tuple(dict.fromkeys(c for h in self.given for c in sp.And.make_args(h)))
        piece = replace(self, given=tuple(h for h in given if rational_truth(h) is not True))
        for equation in piece.given:
            if isinstance(equation, sp.Eq) and (solution := piece._solution(equation)):
                return piece._eliminating(equation, *solution).tidied()
        return piece

    def _solution(self, equation: Any) -> tuple[Symbol, Expr] | None:
        gap, constants = equation.lhs - equation.rhs, self.names.constants
        symbols = sorted(
            gap.free_symbols, key=lambda x: (x == self.chosen, x != equation.lhs, x.name)
        )
        # A constant is never replaced by a formula in variables.
        for x in [x for x in symbols if x.name not in constants] or symbols:
            if (root := linear_root(gap, x)) is not None:
                slope, signs = gap.diff(x), signs_on(self.given, self.names)
                if slope.is_Rational or signs.positive(slope) or signs.positive(-slope):
                    return x, root
        return None

    def _eliminating(self, equation: Any, x: Symbol, value: Expr) -> "Piece":
        given = [substitute(h, {x: value}) for h in self.given if h is not equation]
        if x.name in self.names.integers and not self.names.is_integer(value):
            given.append(relation(build(sp.floor, value), ">=", value))
        solved = {y: substitute(old, {x: value}) for y, old in self.solved.items()} | {x: value}
        formulas = tuple(substitute(formula, {x: value}) for formula in self.formulas)
        return replace(self, formulas=formulas, given=tuple(given), solved=solved)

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


def split(piece: Piece, choices: list[Case], budget: Budget) -> list[Piece]:
    """The parts of the piece that may hold a point."""
    parts = [piece.within(case) for case in choices]
    return [part for part in parts if not part.is_empty(budget)]


def unbranched(piece: Piece, budget: Budget) -> list[Piece]:
    """Parts with no case distinction in their formulas, and none on constants in hypotheses."""
    signs = signs_on(piece.given, piece.names)
    for node in (*piece.formulas, *piece.given):
        for test in _tests(node):
            if signs.holds(test) or signs.holds(test.negated):
                truth = sp.true if signs.holds(test) else sp.false
                return unbranched(piece.settling(test, truth), budget)
            if node in piece.formulas or names_in(test) <= piece.names.constants:
                parts = [
                    piece.settling(test, truth).within(Case((condition,), {}))
                    for condition, truth in _outcomes(test)
                ]
                kept = [part for part in parts if not part.is_empty(budget)]
                return [found for part in kept for found in unbranched(part, budget)]
    return [piece]


def _tests(node: Any) -> Iterator[Any]:
    """The first comparison of each outermost case distinction."""
    if isinstance(node, sp.Piecewise | Indicator):
        test = node.args[0] if isinstance(node, Indicator) else node.args[0][1]
        yield from (part for part in sp.preorder_traversal(test) if part.is_Relational)
    elif node.has(sp.Piecewise, Indicator):
        for arg in node.args:
            yield from _tests(arg)


def _outcomes(test: Any) -> list[tuple[Any, Any]]:
    if not isinstance(test, sp.Eq | sp.Ne):
        return [(test, sp.true), (test.negated, sp.false)]
    equal, apart = (sp.true, sp.false) if isinstance(test, sp.Eq) else (sp.false, sp.true)
    return [(relation(test.lhs, s, test.rhs), equal if s == "=" else apart) for s in "=><"]


def _settled(node: Any, test: Any, truth: Any) -> Any:
    """With the test's truth put into each case distinction."""
    if not node.has(sp.Piecewise, Indicator):
        return node
    known = {test: truth, test.negated: ~truth}
    if isinstance(node, sp.Piecewise):
        return cases(*((_settled(v, test, truth), substitute(c, known)) for v, c in node.args))
    if isinstance(node, Indicator):
        return cases((1, substitute(node.args[0], known)), (0, True))
    return build(node.func, *(_settled(arg, test, truth) for arg in node.args))


def scale_of(piece: Piece, budget: Budget) -> Scale:
    """The scale of a piece, with what its hypotheses say about orders."""
    scale = new_scale(piece.region, budget)
    for hypothesis in sorted(_relevant(piece, scale), key=size):
        if isinstance(hypothesis, sp.Or) and not scale.signs.holds(hypothesis):
            scale.questions[hypothesis] = [Case((part,), {}) for part in hypothesis.args]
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


def _relevant(piece: Piece, scale: Scale) -> list[Any]:
    """The hypotheses on constants, and those that some chain of variables ties to the formulas."""
    tied = set(scale.variables(sp.Tuple(*piece.formulas)))
    owns = {h: set(scale.variables(h)) for h in piece.given}
    while more := set().union(*(own for own in owns.values() if own & tied)) - tied:
        tied |= more
    return [h for h, own in owns.items() if own <= tied or not piece.formulas]


def _learn(gap: Expr, hypothesis: Any, scale: Scale) -> None:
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
        small = scale.order_of_sum(losses)
        large = scale.order_of_sum(gains_of(term, scale) for term in gains)
        scale.learn(at_most(small, large, hypothesis))
    else:
        scale.ask_sign(gains[0])
    # A sum that is taken away from nothing else bounds the difference that it leaves.
    if len(gap.args) > 2:
        _learn_of_sides(hypothesis, scale)


def _learn_of_sides(hypothesis: Any, scale: Scale) -> None:
    """A side that is itself a difference, as in x ≤ 1 − y, is bounded as a whole."""
    if isinstance(hypothesis, INEQUALITIES):
        small, large = hypothesis.lts, hypothesis.gts
        if size(hypothesis) <= _SHORT and scale.positive(small):
            scale.learn(at_most(order_of(small, scale), order_of(large, scale), hypothesis))

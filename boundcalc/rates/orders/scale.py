"""The orders of magnitude of formulas on one region."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Later, Reason, using
from ...core.budget import Budget, Effort
from ...kernel.definitions import cases_of
from ...kernel.magnitudes import Below, Largest, LogOf, alone
from ...kernel.rules.connectives import assume
from ...kernel.rules.orders import log_of_power, nonzero_sum, split_order
from ...kernel.sequents import Sequent, require
from ...prove.scalar import prove_scalar
from ...terms.build import relation
from ...terms.claims import Claim
from ...terms.nodes import free, size
from .constant_cells import Cell, readable
from .contradictions import weighed
from .level_search import LevelSearch, Memory, Solution
from .log_laws import LogOrder
from .monomials import (
    ONE,
    Clause,
    Kind,
    LevelRow,
    Measure,
    Monomial,
    Order,
    OrderAtom,
    Unsupported,
    as_exponent,
    as_order,
    as_product,
    at_most,
    is_unit,
)
from .monomials import equivalent as equivalence
from .region_signs import short_ones, signs_on

_STEPS = {Effort.QUICK: 400, Effort.NORMAL: 3000, Effort.DEEP: 30000}
# |log q| and |q - 1| are bounded away from zero where q is this far from 1.
MARGIN = sp.Rational(1025, 1024)
_SHORT_SEARCH = 120
_LONGEST = 70  # of the formulas that the prover is asked about


class RegionCase(NamedTuple):
    """Where the conditions hold, the replacements change no value."""

    conditions: tuple[Boolean, ...]
    replacements: dict[Basic, Basic]


class Fork(Exception):
    """The region must be split into these cases, which cover it."""

    def __init__(self, cases: list[RegionCase]) -> None:
        super().__init__()
        self.cases = cases


def sign_cases(expr: Expr) -> list[RegionCase]:
    solved = expr.args and all(t.as_coeff_Mul()[1].is_Atom for t in sp.Add.make_args(expr))
    above, zero, below = (readable(expr, s) if solved else relation(expr, s, 0) for s in ">=<")
    return [
        RegionCase((above,), {}),
        RegionCase((zero,), {expr: sp.S.Zero}),
        RegionCase((below,), {}),
    ]


def branch_cases(expr: Expr) -> list[RegionCase]:
    """The cases in which a piecewise formula takes each of its forms."""
    if isinstance(expr, sp.Abs):
        x = expr.args[0]
        return [
            RegionCase((relation(x, ">=", 0),), {expr: x}),
            RegionCase((relation(x, "<", 0),), {expr: -x}),
        ]
    return [RegionCase(conditions, {expr: value}) for conditions, value in cases_of(expr)]


class Scale:
    """The atoms and facts of a region, with the algebra of orders over them.

    Above `Effort.QUICK` it calls the prover for signs, and derives dearer facts.
    """

    def __init__(
        self, region: Claim, budget: Budget, order_of: Callable[[Expr, "Scale"], Measure]
    ) -> None:
        self._order_of = order_of
        self.region, self.names, self.budget = region, region.names, budget
        self.integers = region.names.integers
        self.thorough = budget.effort > Effort.QUICK
        self.signs = signs_on(region.given, region.names)
        self.cell = Cell(tuple(filter(self.is_constant, region.given)), region.names, budget)
        self.facts: list[Clause] = []
        self.logarithms: list[LogOrder] = []
        self.atoms: dict[object, OrderAtom] = {}
        self.orders: dict[Expr, Measure | None] = {}  # None while it is being worked out
        # Splits of the region that may help, should a search fail.
        self.questions: dict[Basic, list[RegionCase]] = {}
        self._memory = Memory(self._is_nonzero)
        self._shown: dict[tuple[Expr, str], bool] = {}

    def is_constant(self, node: Basic) -> bool:
        return all(symbol.name in self.names.constants for symbol in free(node))

    def variables(self, node: Basic) -> list[Symbol]:
        moving = (x for x in free(node) if not (is_unit(x) or self.is_constant(x)))
        return sorted(moving, key=lambda x: x.name)

    def positive(self, expr: Expr) -> bool:
        return self._compares(expr, ">")

    def nonnegative(self, expr: Expr) -> bool:
        return self._compares(expr, ">=")

    def _compares(self, expr: Expr, symbol: str) -> bool:
        if expr.is_Rational:
            return bool(expr.p > 0 or (expr.p == 0 and symbol == ">="))
        if (expr, symbol) not in self._shown:
            quick = self.signs.positive if symbol == ">" else self.signs.nonnegative
            self._shown[expr, symbol] = quick(expr) or (
                self.thorough and not self.signs.positive(-expr) and self.proves(expr, symbol)
            )
        return self._shown[expr, symbol]

    def proves(self, expr: Expr, symbol: str) -> bool:
        claim = Claim(
            relation(expr, symbol, 0), short_ones(self.region.given, _LONGEST), self.names
        )
        return size(expr) <= _LONGEST and bool(prove_scalar(claim, self.budget.at(Effort.QUICK)))

    def sign(self, expr: Expr) -> int | None:
        """1 if the formula is never negative, -1 if it is never positive."""
        for shows in (self.signs.nonnegative, self.nonnegative):
            for sign in (1, -1):
                if shows(sign * expr):
                    return sign
        return None

    def ask_sign(self, expr: Expr) -> None:
        """Note that the sign of a product's doubtful factors may matter."""
        for factor in sp.Mul.make_args(expr):
            base = factor.base if factor.is_Pow else factor
            base = base.args[0] - 1 if isinstance(base, sp.log) else base
            if not (self.signs.positive(base) or self.signs.positive(-base)):
                self.questions.setdefault(base, sign_cases(base))

    def required_sign(self, expr: Expr) -> int:
        """As `sign`, but the prover is asked, and then the region split, rather than not know."""
        if (sign := self.sign(expr)) is not None:
            return sign
        for sign in (1, -1):
            if self.proves(sign * expr, ">"):
                self._shown |= {(sign * expr, ">"): True, (sign * expr, ">="): True}
                return sign
        raise Fork(sign_cases(expr))

    def order_of(self, expr: Expr) -> Measure:
        """The order of the absolute value, by the rules that the scale was given."""
        return self._order_of(expr, self)

    def largest(self, terms: Iterable[Monomial]) -> Order:
        """The order of a sum, without the terms that are plainly no larger than another."""
        kept: list[Monomial] = []
        for term in dict.fromkeys(terms):
            if not any(self.plainly_bounded(term / other) for other in kept):
                kept = [other for other in kept if not self.plainly_bounded(other / term)]
                kept.append(term)
        return tuple(kept)

    def plainly_bounded(self, monomial: Monomial) -> bool:
        powers = monomial.powers.items()
        if not all(atom.trend for atom, _ in powers):
            return False
        rational = all(atom.trend * e.p < 0 for atom, e in powers if e.is_Rational)
        symbolic = (-atom.trend * e for atom, e in powers if not e.is_Rational)
        return rational and all(map(self.signs.nonnegative, symbolic))

    def product(self, first: Order, second: Order) -> Order:
        terms = tuple(a * b for a in first for b in second)
        return terms if len(first) == 1 or len(second) == 1 else self.largest(terms)

    def power(self, base: Order, exponent: Expr) -> Order:
        if not base:
            if not self.positive(exponent):
                raise Unsupported
            return ()
        if len(base) > 1 and not self.nonnegative(exponent):
            base = (self.single(base),)
        return tuple(dict.fromkeys(term**exponent for term in base))

    def least(self, orders: Iterable[Order]) -> Order:
        orders = list(orders)
        if not all(orders):
            return ()
        reciprocals = self.largest(self.single(order) ** -1 for order in orders)
        return (self.single(reciprocals, sp.Min) ** -1,)

    def single(self, order: Order, style: type[Expr] | None = None) -> Monomial:
        """The order as one monomial."""
        if not order:
            raise Unsupported
        if len(order) == 1:
            return order[0]
        key = frozenset(order)
        if key not in self.atoms:
            atom = self.atoms[key] = OrderAtom(Kind.SUM, style, terms=order)
            own = (Monomial.of(atom),)
            atom.facts = equivalence(own, order, tuple)
            if large := tuple(term for term in order if self.plainly_bounded(term**-1)):
                atom.learn_trend(*at_most((ONE,), own, self.lemmas((ONE,), large)))
            elif all(map(self.plainly_bounded, order)):
                atom.learn_trend(*at_most(own, (ONE,), self.lemmas(order, (ONE,))))
        return Monomial.of(self.atoms[key])

    def log(self, argument: Monomial) -> Monomial:
        """The order of 1 + |log(argument)|."""
        if argument == ONE:
            return ONE
        (first, exponent), *others = argument.powers.items()
        if not others and exponent != 1 and self.positive(sp.Abs(exponent, evaluate=False)):
            argument = Monomial.of(first)
        key = Kind.LOG, frozenset((argument, argument**-1))
        if key not in self.atoms:
            atom = self.atoms[key] = OrderAtom(Kind.LOG, inner=argument)
            atom.facts = at_most((ONE,), (Monomial.of(atom),), tuple)
            atom.learn_trend(atom.facts[0])
            atom.law = Later(lambda: log_law(argument, Monomial.of(atom), sp.S.One))
        return Monomial.of(self.atoms[key])

    def learn(self, clauses: list[Clause]) -> None:
        self.facts += clauses
        for clause in clauses:
            if (
                not clause.conditions
                and len(powers := next(iter(clause.rows)).monomial.powers) == 1
            ):
                ((atom, exponent),) = powers.items()
                if exponent.is_Rational and not atom.trend:
                    atom.learn_trend(clause)

    def search(
        self, rows: Iterable[LevelRow], steps: int = 0, also: Sequence[Clause] = ()
    ) -> LevelSearch:
        # What clashes with further clauses need not clash with the facts alone.
        memory = replace(self._memory, clashes={}) if also else self._memory
        facts, steps = [*also, *self.facts], steps or _STEPS[self.budget.effort]
        return LevelSearch(list(rows), facts, self.logarithms, self.cell, steps, memory)

    def exceeding(self, term: Monomial, bound: Order, steps: int = 0) -> LevelSearch:
        """The search for levels at which the term is of higher order than the bound."""
        return self.search(_exceeding(term, bound), steps)

    def exceptions(self, small: Order, large: Order, steps: int = 0) -> Iterator[Solution]:
        for term in small:
            if not any(self.plainly_bounded(term / other) for other in large):
                yield from self.exceeding(term, large, steps).solutions()

    def shows(self, small: Order, large: Order) -> bool:
        """Whether a short search shows that small ≲ large."""
        try:
            return next(self.exceptions(small, large, _SHORT_SEARCH), None) is None
        except Unsupported:
            return False

    def shows_alike(self, first: Order, second: Order) -> bool:
        return self.shows(first, second) and self.shows(second, first)

    # The kernel's theorems for the above

    def lemmas(self, small: Order, large: Order) -> Callable[[], list[Sequent]]:
        """That each term of `small` is below `large`, by the facts so far."""
        known = len(self.facts), len(self.logarithms)
        return lambda: [self._lemma(term, large, *known) for term in small if term not in large]

    def _lemma(self, term: Monomial, large: Order, facts: int, logarithms: int) -> Sequent:
        later = {id(fact) for fact in self.facts[facts:]}
        for other in large:
            is_early = all(id(atom.trend_fact) not in later for atom in (term / other).powers)
            if is_early and self.plainly_bounded(term / other):
                return self.factor_by_factor(term, other)
        memory = replace(self._memory, clashes={}) if later else self._memory
        known = _exceeding(term, large), self.facts[:facts], self.logarithms[:logarithms]
        search = LevelSearch(*known, self.cell, _STEPS[Effort.NORMAL], memory)
        next(search.solutions(), None)
        return below_some(term, large, search.absurdity)

    def factor_by_factor(self, term: Monomial, bound: Monomial) -> Sequent:
        """For a ratio that is `plainly_bounded`."""
        (supposed,) = _exceeding(term, (bound,))
        weights, core = {supposed: as_exponent(sp.S.One)}, dict[LevelRow, Clause | None]()
        for atom, exponent in (bound / term).powers.items():
            assert atom.trend_fact
            (row,) = atom.trend_fact.rows
            weights[row] = as_exponent(exponent / row.monomial.powers[atom])
            core[row] = atom.trend_fact
        absurdity = partial(weighed, weights, core | {supposed: None}, self._is_nonzero)
        return below_some(term, (bound,), absurdity)

    def _is_nonzero(self, atom: OrderAtom) -> bool:
        if atom.kind is Kind.SUM:
            return any(all(map(self._is_nonzero, term.powers)) for term in atom.terms)
        return atom.kind in (Kind.LOG, Kind.EXP) or self.is_nonzero(atom.base)

    def is_nonzero(self, expr: Expr) -> bool:
        strictly = any(self._shown.get((sign * expr, ">")) for sign in (1, -1))
        return strictly or self.signs.nonzero(expr)

    def without_zero_sums(self, theorem: Sequent) -> Sequent:
        """With the hypothesis that a sum is not zero replaced by the same of one of its terms."""
        for atom in reversed([atom for atom in self.atoms.values() if "base" in vars(atom)]):
            whole = atom.base
            if (
                isinstance(whole, Largest)
                and Below((alone(whole),), (), False) in theorem.hypotheses
            ):
                term = min(atom.terms, key=lambda t: sum(not self._is_nonzero(a) for a in t.powers))
                theorem = using(theorem, nonzero_sum(whole, whole.terms.index(as_product(term))))
        return theorem


def _exceeding(term: Monomial, large: Order) -> list[LevelRow]:
    return [LevelRow(term, bound, strict=True) for bound in large]


def below_some(term: Monomial, large: Order, absurdity: Reason | None) -> Sequent:
    """term ≲ large, since it is absurd that the term is far above each of those."""
    require(absurdity, "the orders can be met")
    assert absurdity
    sides = as_product(term), as_order(large)
    return split_order(*sides, assume(Below((sides[0],), sides[1], True)), absurdity())


def log_law(root: Monomial, size: Monomial, exponent: Expr) -> Sequent:
    """For a power of the root, whose own logarithm is `size`."""
    return log_of_power(LogOf(as_product(root), as_product(size)), as_exponent(exponent))

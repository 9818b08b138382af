"""Each row of a related-work table: its tuned rate, its complexity, and where it is best."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from ..algebra.signs import Signs
from ..checker.options import read_names
from ..checker.rate_queries import DEFAULT_TIMEOUT, compute, one_symbol, read_rate, region_of
from ..core.errors import BoundcalcError, unknown_name
from ..rates.solve.log_factors import has_exponential
from ..syntax.printing.to_text import text
from ..syntax.reader import GivenFormula, read, scope_of
from ..terms.build import relation
from ..terms.claims import Claim
from ..terms.nodes import BigO
from .comparing import common_region, rank
from .related_work import CitedWork, TableSettings, blamed
from .result import Result

if TYPE_CHECKING:
    from ..rates.solve.ranking import Ranking

_COUNTS, _PERHAPS_COUNTS = {"T", "n", "d"}, {*"RKMNBHSmb"}
_USUAL_STEPS = ("eta", "gamma", "alpha")


@dataclass(frozen=True, eq=False)
class RatedWork:
    work: CitedWork
    rate: Expr
    region: Claim  # with the visible constants as variables
    choice: dict[Symbol, Expr] = field(default_factory=dict)
    # What the row needs beyond the table's hypotheses.
    conditions: tuple[Boolean, ...] = ()
    regime: Result | None = None
    is_point: bool = False  # whether the choice is confirmed only with its constant


class RelatedRates:
    """Where no hypothesis gives a name's sign, it is positive, or at least 1 if it is a count."""

    def __init__(
        self, works: Sequence[CitedWork], settings: TableSettings, *, logs: bool = True
    ) -> None:
        self.settings, self.logs = settings, logs
        self.over = one_symbol(settings.over) if settings.over else None
        typed = [work.subject for work in works if not isinstance(work.subject, Result)]
        self._kept = set(read_names(settings.keep))
        with blamed("given"):
            self._stated = region_of(settings.given, settings.constants, settings.integers, *typed)
        self.assumed: dict[Boolean, None] = {}
        self._inverses: dict[RatedWork, tuple[Expr, Claim]] = {}
        self.rows = [row for work in works for row in self._rated(work)]
        names = {x.name for row in self.rows for x in row.rate.free_symbols | row.choice.keys()}
        for name in self._kept.union(read_names([*settings.over, *settings.tune])) - names:
            raise unknown_name("name", name, sorted(names))
        if self.over is None and all(row.rate.has(Symbol("T")) for row in self.rows):
            self.over = Symbol("T")

    @property
    def hypotheses(self) -> list[Boolean]:
        return list(dict.fromkeys((*_as_typed(self.settings.given, self._stated), *self.assumed)))

    @property
    def hidden(self) -> frozenset[str]:
        return self._stated.names.constants - self._kept

    def _visible(self, region: Claim) -> Claim:
        return replace(
            region, names=replace(region.names, constants=region.names.constants - self._kept)
        )

    def _rated(self, work: CitedWork) -> Iterator[RatedWork]:
        with blamed(work.place):
            if not isinstance(work.subject, Result):
                yield self._of_formula(work)
                return
            if work.tune or work.given:
                raise BoundcalcError("a result brings its own step size and conditions")
            for regime in work.subject.regimes:
                keep = sorted(self._kept & set(regime.parameters))
                is_plain = self.logs and not keep
                rate = regime.rate if is_plain else regime.simplified(logs=self.logs, keep=keep)
                region = self._visible(regime.region_at(regime.choice))
                yield RatedWork(work, rate, region, dict(regime.choice), regime=regime)

    def _of_formula(self, work: CitedWork) -> RatedWork:
        settings = self.settings
        stated = region_of(
            (*settings.given, *work.given), settings.constants, settings.integers, work.subject
        )
        claim = read_rate(work.subject, self._visible(stated))
        formula = claim.goal.args[0] if isinstance(claim.goal, BigO) else claim.goal
        tuned = self._tuned(work, formula)
        own = _as_typed(work.given, claim)
        # A hypothesis on another row's step size says nothing of this row.
        foreign = (
            set(map(Symbol, read_names(settings.tune) or _USUAL_STEPS[:1])) - formula.free_symbols
        )
        claim = replace(claim, given=tuple(h for h in claim.given if not h.has(*foreign)))
        claim = claim.assuming(*self._signs(claim, tuned))
        region = Claim(sp.true, claim.given, claim.names)
        if not tuned:
            rate = compute(
                "simplify:confirmed_rate", formula, region, checked=[claim], logs=self.logs
            )
            return RatedWork(work, rate, region, conditions=own)
        best = compute("balancing:balance", formula, tuned, region, checked=[claim], logs=self.logs)
        choice = best.choice if len(tuned) > 1 else {tuned[0].name: best.preferred}
        if choice[tuned[0].name] == 0:
            choice[tuned[0].name] = sp.S.One if best.upper is sp.oo else best.upper
        rest = (*(h for h in region.given if not h.has(*tuned)), *best.where)
        return RatedWork(
            work, best.value, Claim(sp.true, rest, region.names),
            {Symbol(name): value for name, value in choice.items()}, (*own, *best.where),
            is_point=best.is_point,
        )  # fmt: skip

    def _tuned(self, work: CitedWork, formula: Expr) -> tuple[Symbol, ...]:
        if work.tune:
            return tuple(map(Symbol, read_names(work.tune)))
        usual = read_names(self.settings.tune) or _USUAL_STEPS * work.is_untuned
        held = tuple(x for x in map(Symbol, usual) if formula.has(x))
        if not self.settings.tune and len(held) > 1:
            raise BoundcalcError(f"say with tune which of {' and '.join(map(str, held))} to choose")
        return held

    def _signs(self, claim: Claim, tuned: tuple[Symbol, ...]) -> list[Boolean]:
        """What a bound on the step size implies of other names is lost with the step size."""
        everything = Signs(claim.given, claim.names)
        lasting = Signs((h for h in claim.given if not h.has(*tuned)), claim.names)
        added = []
        for x in sorted(sp.Tuple(claim.goal, *claim.given).free_symbols, key=str):
            signs = everything if x in tuned else lasting
            has_floor = any(
                h.free_symbols == {x} and h.is_Relational and h.rel_op[0] in "<>" and h.gts == x
                for h in claim.given
            )
            if not (has_floor or signs.nonnegative(x) or signs.nonnegative(-x)):
                is_count = x == self.over or _is_count(x, claim.goal)
                added.append(relation(x, ">=", 1) if is_count else relation(x, ">", 0))
        unsigned = sp.Tuple(*added).free_symbols - set(tuned)
        signs = Signs((*claim.given, *added), claim.names)
        for argument in sorted((log.args[0] for log in claim.goal.atoms(sp.log)), key=str):
            is_large = relation(argument, ">=", 2)
            if argument.has(*unsigned) and not (argument.has(*tuned) or signs.holds(is_large)):
                added.append(is_large)
        self.assumed |= dict.fromkeys(added)
        return added

    @cached_property
    def accuracy(self) -> Expr:
        if self.settings.accuracy:
            return read_rate(self.settings.accuracy[0], self._stated).goal
        is_taken = any(row.rate.has(Symbol("epsilon")) for row in self.rows)
        return Symbol("accuracy" if is_taken else "epsilon")

    def complexity(self, row: RatedWork) -> tuple[Expr, Claim]:
        """Of the rate with some constant in front; and the region of small accuracies."""
        if self.over is None:
            raise BoundcalcError("name the variable of the complexity with over, such as T")
        if row not in self._inverses:
            self._inverses[row] = compute(
                "small_accuracy:for_small_accuracy", BigO(row.rate), self.over, row.region,
                accuracy=self.accuracy, logs=self.logs,
            )  # fmt: skip
        return self._inverses[row]

    def ranks_complexities(self, rows: Sequence[RatedWork]) -> bool:
        """The constant in an exponent changes the order of a rate, but not of its inverse."""
        return self.over is not None and any(has_exponential(r.rate, r.region.names) for r in rows)

    def ranking(self, rows: Sequence[RatedWork]) -> "Ranking":
        """Where all their hypotheses hold."""
        logs = self.logs and not any(row.work.hides_logs for row in rows)
        by_complexity = self.ranks_complexities(rows)
        pairs = [self.complexity(row) if by_complexity else (row.rate, row.region) for row in rows]
        orders, regions = zip(*pairs, strict=True)
        rates = dict(zip(rows, orders, strict=True))
        return rank(rates, common_region(regions), DEFAULT_TIMEOUT, logs=logs)


def _as_typed(hypotheses: Iterable[GivenFormula], region: Claim) -> tuple[Boolean, ...]:
    """With their chains whole, and without what they need in order to be defined."""
    typed = (read(hypothesis, scope_of(region)).value for hypothesis in hypotheses)
    return tuple(p for h in typed for p in (sp.And.make_args(h) if " and " in text(h) else (h,)))


def _is_count(name: Symbol, formula: Expr) -> bool:
    """R, K and the like also stand for radii and constants, with which a rate rises."""
    return name.name in _COUNTS or (name.name in _PERHAPS_COUNTS and _trends(formula, name) == {-1})


def _trends(formula: Expr, name: Symbol) -> set[int]:
    """The sign of the power to which each occurrence is raised; 0 inside a function."""
    if not formula.has(name):
        return set()
    if formula.is_Pow and formula.exp.is_Rational:
        return {trend * sp.sign(formula.exp) for trend in _trends(formula.base, name)}
    if formula.is_Add or formula.is_Mul or isinstance(formula, BigO):
        return set().union(*(_trends(part, name) for part in formula.args))
    return {int(formula == name)}

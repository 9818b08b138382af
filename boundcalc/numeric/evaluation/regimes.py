"""A bound in each of its regimes, prepared for a choice of which parameters are arrays."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from sympy import Basic, Expr, Symbol

from ...terms.claims import Names
from ...terms.domains import domain_of
from .. import logs
from ..arrays import run_wide
from ..floats import Array
from ..logs import SignedLog, Wide
from ..program import lower
from ..reals import NAN, Real
from .buffered import BufferedProgram, BufferPool
from .conditions import ConditionedBound, Point, accurately, in_regime, lenient

Truths = tuple[bool, ...]  # of the bound's tests; they name a regime
_LOG_OF_LEAST, _LOG_OF_LARGEST = np.log(np.finfo(float).tiny), np.log(np.finfo(float).max)


class _Split:
    """A program whose inputs are the arrays and then the largest parts that hold no array."""

    def __init__(self, outputs: Sequence[Basic], arrays: tuple[Symbol, ...]) -> None:
        scalars = sorted(set().union(*(node.free_symbols for node in outputs)) - {*arrays}, key=str)
        whole = lower(outputs, [*arrays, *scalars])
        varying = set(whole.depending_on(*range(len(arrays))))
        used = {arg for position in varying for arg in whole.instructions[position].args}
        parts = [whole.instructions[r].node for r in sorted((used | {*whole.outputs}) - varying)]
        # The buffered program must still see the 1 in log(1 + x).
        self._fixed = list(dict.fromkeys([*scalars, *(part for part in parts if part != 1)]))
        self.program = lower(outputs, [*arrays, *self._fixed])

    def scalars(self, point: Point) -> list[Wide]:
        """Those parts' values, computed in Arb; nan where they need a missing parameter."""
        known = [part for part in self._fixed if part.free_symbols <= point.values.keys()]
        values = dict(zip(known, accurately(known, point.values, 53), strict=True))
        for part in set(self._fixed) - values.keys():
            values[part] = NAN if isinstance(part, Expr) else point.truth_of(part)
        return [from_ball(values[part]) for part in self._fixed]


class Plans:
    """The programs of one bound for one choice of arrays. They are kept between calls."""

    def __init__(
        self, bound: ConditionedBound, arrays: tuple[Symbol, ...], absent: frozenset[Symbol]
    ) -> None:
        self._bound, self._arrays = bound, arrays
        # The rest were settled exactly, or only limit a parameter that was left out.
        self._conditions = [
            condition
            for condition in bound.conditions.values()
            if (held := condition.free_symbols) & {*arrays} or (len(held) > 1 and held & absent)
        ]
        self.tests = _Split(bound.tests, arrays)
        self.regime = lru_cache(maxsize=256)(self._regime)

    def _regime(self, truths: Truths) -> tuple[_Split, BufferedProgram]:
        outcomes = dict(zip(self._bound.tests, truths, strict=True))
        defined: dict[Basic, None] = {}  # on arrays a test that is undefined merely seems false

        def truth_of(test: Basic) -> bool | None:
            defined.update(dict.fromkeys(domain_of(test, Names())))
            return outcomes.get(test)

        conditions = [lenient(in_regime(condition, truth_of)) for condition in self._conditions]
        formula = in_regime(self._bound.formula, truth_of)
        split = _Split([formula, *conditions, *defined], self._arrays)
        return split, BufferedProgram(split.program, len(self._arrays))


class Regimes:
    """The plans at the scalars of one call."""

    def __init__(self, plans: Plans, point: Point, log: bool) -> None:
        self._plans, self._point, self._log = plans, point, log
        self._test_scalars = plans.tests.scalars(point)
        self._folded: dict[Truths, tuple[list[Wide], list[Wide] | None]] = {}

    def occurring(self, inputs: list[Array]) -> list[tuple[Truths, Array | None]]:
        """Each regime that some point is in, and where; None for everywhere."""
        groups: list[tuple[Truths, Array | None]] = [((), None)]
        tests = run_wide(self._plans.tests.program, [*inputs, *self._test_scalars])
        for truth in map(np.asarray, tests):
            if truth.size == 1 or not truth.any() or truth.all():
                groups = [((*truths, bool(truth.flat[0])), at) for truths, at in groups]
                continue
            groups = [
                ((*truths, outcome), members)
                for truths, at in groups
                for outcome, mask in ((True, truth), (False, ~truth))
                if (members := mask if at is None else mask & at).any()
            ]
        return groups

    def values(self, truths: Truths, inputs: list[Array], pool: BufferPool) -> tuple[Array, bool]:
        """The results in one regime, and whether any is nan: refused, or beyond this path."""
        split, buffered = self._plans.regime(truths)
        if truths not in self._folded:
            scalars = split.scalars(self._point)
            self._folded[truths] = scalars, _fold(buffered, scalars)
        scalars, folded = self._folded[truths]
        if folded is not None:
            with suppress(FloatingPointError), np.errstate(all="raise"):
                value = buffered.run(folded, inputs, pool)
                return np.log(value) if self._log else value, False
        value, *conditions = run_wide(split.program, [*inputs, *scalars])
        value = as_result(value, self._log)
        for holds in conditions:
            value = np.where(holds, value, np.nan)
        return value, bool(np.isnan(value).any())


def _fold(buffered: BufferedProgram, scalars: list[Wide]) -> list[Wide] | None:
    if all(not isinstance(x, SignedLog) and np.isfinite(x) for x in scalars):
        with suppress(FloatingPointError), np.errstate(all="raise"):
            return buffered.fold(scalars)
    return None


def from_ball(ball: Real) -> Wide:
    """A scalar as a float if it fits in one, else as a signed logarithm."""
    if ball is None or isinstance(ball, bool):
        return np.bool_(bool(ball))
    wide = logs.from_ball(ball)
    return np.float64(float(ball)) if logs.fits_floats(wide) else wide


def as_result(value: Wide, log: bool) -> Array:
    """The value or its logarithm as float64, with nan where that does not exist."""
    if not (log or isinstance(value, SignedLog)):
        return value
    with np.errstate(all="ignore"):
        sign, logarithm = logs.as_logs(value)
        if log:
            return np.where((sign == 0) | ((sign > 0) & np.isfinite(logarithm)), logarithm, np.nan)
        fits = (sign == 0) | ((logarithm > _LOG_OF_LEAST) & (logarithm < _LOG_OF_LARGEST))
        return np.where(fits, sign * np.exp(logarithm), np.nan)

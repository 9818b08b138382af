"""Forms at many random draws at once, in floating point. They only propose.

A value has the axes (draw, outcome, row, column). An unknown function is a wave in its arguments,
so equal arguments give equal values however they are written.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...syntax.loose.reaching import IDEAL
from ...syntax.loose.shapes import BINDING, MATRIX, NUMBER, ROW, VECTOR, Form
from ...syntax.sorts.token_pieces import letter_of
from ...syntax.spelling import USUAL_RATES
from .tasks import steady_entry

Values = NDArray[np.float64]
Indices = tuple[tuple[str, int], ...]
# Parameters are drawn so many times, and a trial takes those draws that meet the hypotheses.
POOL = 1024
_DIMENSION, _OUTCOMES, _LONGEST_SUM, _MOST_STEPS = 3, 4, 8, 40_000
_SHAPES = {NUMBER: (1, 1), VECTOR: (_DIMENSION, 1), ROW: (1, _DIMENSION), MATRIX: (_DIMENSION,) * 2}
_SIZES = {"T": 5, "K": 5, "N": 5, "M": 3, "n": 4, "m": 3, "d": 3, "t": 3, "k": 3, "i": 2, "j": 2}
_MULTIPLIERS = (*USUAL_RATES, "tau", "h", "L", "c", "C")
_IN_NUMPY = ("exp", "log", "sin", "cos", "tanh", "sinh", "cosh", "abs", "floor", "ceil")
_SMALL = ("eta", "gamma", "alpha", "beta", "lambda", "mu", "h", "delta", "epsilon", "p", "s")
_VARIABLES = (*"xyzuvwWXYZ", "theta", "xi")
_TOLERANCE, _STRICTLY = 1e-9, 1e-6


class NoValue(Exception):
    """A form is too large to evaluate."""


class Clamp(NamedTuple):
    """A part is kept on one side of a value, or at it. With the sign `norm`, its length is."""

    part: Form
    sign: str
    value: Form


def _gamma(x: Values) -> Values:
    from scipy.special import gamma

    return np.asarray(gamma(x))


def _eigenvalues(m: Values) -> Values:
    finite = np.nan_to_num(m + m.swapaxes(-1, -2), posinf=0, neginf=0)
    return np.asarray(np.linalg.eigvalsh(finite / 2))[..., None]


def _total(x: Values) -> Values:
    return np.asarray(x.sum(axis=(-1, -2), keepdims=True))


def _agree(left: Values, right: Values) -> NDArray[np.bool_]:
    """Two draws are never equal, so an event that they are is taken to happen half the time."""
    return np.asarray(np.cos(37 * (left - right)) > 0)


def _constant(value: float) -> Values:
    return np.full((1, 1, 1, 1), float(value))


_CALLS: dict[str, Callable[..., Values]] = {
    **{name: getattr(np, name) for name in _IN_NUMPY},
    "max": lambda *terms: reduce(np.maximum, terms),
    "min": lambda *terms: reduce(np.minimum, terms),
    "factorial": lambda n: _gamma(n + 1),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "pi": lambda: _constant(np.pi),
    "e": lambda: _constant(np.e),
    "identity": lambda: np.eye(_DIMENSION)[None, None],
    "trace": lambda m: _total(m * np.eye(_DIMENSION)),
    "det": lambda m: np.linalg.det(m)[..., None, None],
    "least": lambda m: _eigenvalues(m)[..., :1, :],
    "greatest": lambda m: _eigenvalues(m)[..., -1:, :],
}
_JOINS: dict[str, Callable[..., Values]] = {
    "sum": np.add,
    "product": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}
_TESTS: dict[str, Callable[..., NDArray[np.bool_]]] = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "=": _agree, "!=": lambda a, b: ~_agree(a, b),
}  # fmt: skip


@lru_cache(maxsize=1 << 11)
def _noise(label: str, sort: str, outcomes: int) -> Values:
    random = np.random.default_rng(crc32(label.encode()))
    draws = POOL if sort == NUMBER else POOL // 4
    scale = np.exp(0.6 * random.standard_normal((draws, 1, 1, 1))) if sort != NUMBER else 1
    return scale * random.standard_normal((draws, outcomes, *_SHAPES[sort]))


def is_parameter(name: Form, steady: frozenset[str]) -> bool:
    """Whether a name is such as a step size, by which a statement may be multiplied."""
    if name.sort != NUMBER or name.is_opaque or "(" in name.label:
        return False
    stem = letter_of(name.label)
    return (
        name.label in steady or stem in _MULTIPLIERS or (not name.args and stem not in _VARIABLES)
    )


def limits_of(forms: Iterable[Form]) -> frozenset[str]:
    """The names that end a range, which a trial must fix."""
    binders = (part for form in forms for part in form.parts if part.op in BINDING)
    ends = (part for binder in binders for end in binder.args[1:] for part in end.parts)
    return frozenset(end.label for end in ends if end.op == "name")


class RandomTrial:
    def __init__(
        self,
        draws: NDArray[np.intp],
        steady: frozenset[str],
        forms: Iterable[Form],
        rules: Mapping[Form, Form],
        grow: int = 0,
        is_typical: bool = False,
        clamps: Sequence[Clamp] = (),
    ) -> None:
        """`draws` picks the parameters. A part that has a rule is evaluated as the rule says.

        In a typical trial the rates are small and the usual constants large, as papers have them.
        """
        self._is_typical, self._clamps = is_typical, clamps
        self._clamped = {clamp.part for clamp in clamps}
        forms = list(forms)
        self.draws, self.rules, self._steady, self._grow = draws, rules, steady, grow
        means = [part for form in forms for part in form.parts if part.op == "mean"]
        self._outcomes = _OUTCOMES if means else 1
        self._known = {given for mean in means for given in mean.args[1:]}
        self._drawn = {name for mean in means for name in mean.label.split()}
        self.limits = limits_of(forms)
        self._values: dict[tuple[Form, Indices], Values] = {}
        self._centred = {mean.args[0]: mean for mean in rules if mean.op == "mean"}
        self.steps = 0

    def value(self, form: Form, at: Indices = ()) -> Values:
        key = form, tuple(pair for pair in at if pair[0] in form.names) if at else at
        if (found := self._values.get(key)) is None:
            self.steps += 1
            if self.steps > _MOST_STEPS:
                raise NoValue
            if form in self.rules:
                found = self.value(self.rules[form], at)
            else:
                found = self._computed(form, at)
                if mean := self._centred.get(form):
                    found = found - self.averaged(found, mean) + self.value(self.rules[mean], at)
            for clamp in self._clamps if form in self._clamped else ():
                if clamp.part == form:
                    found = _clamped(found, clamp, self.value(clamp.value, at))
            self._values[key] = found
        return found

    def gap(self, relation: Form, at: Indices = ()) -> tuple[Values, Values]:
        """The greater side less the smaller, and the rounding error that it may hold."""
        left, right = (self.value(side, at) for side in relation.args)
        gap = left - right if relation.label in (">", ">=") else right - left
        return gap, _TOLERANCE * (np.abs(left) + np.abs(right) + 1e-3)

    def holds(
        self, relation: Form, at: Indices = ()
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The draws at which it holds at all outcomes, and those at which it has a value."""
        gap, error = self.gap(relation, at)
        tests = {"=": np.abs(gap) <= error, "!=": np.abs(gap) > error, "<": gap > 0, ">": gap > 0}
        met = tests.get(relation.label, gap >= -error).all(axis=(1, 2, 3))
        valued = np.isfinite(gap).all(axis=(1, 2, 3))
        return np.broadcast_to(met & valued, self.draws.shape), np.broadcast_to(
            valued, self.draws.shape
        )

    def meets_rules(self) -> NDArray[np.bool_]:
        """The draws that are real points. A rule for `‖x‖` holds only by leaving x as it is."""
        met = np.ones(len(self.draws), dtype=bool)
        for part, value in self.rules.items():
            if part.op != "name":
                agrees = np.isclose(self._computed(part, ()), self.value(value))
                met &= agrees.all(axis=(1, 2, 3))
        return met

    def averaged(self, values: Values, mean: Form) -> Values:
        if values.shape[1] == 1 or not mean.args[1:]:
            return np.asarray(values.mean(axis=1, keepdims=True))
        return np.repeat((values[:, ::2] + values[:, 1::2]) / 2, 2, axis=1)

    def range_of(self, binder: Form, at: Indices) -> list[Indices]:
        first, last = (self.value(end, at).flat[0] for end in binder.args[1:])
        if not abs(last - first) < _LONGEST_SUM:
            raise NoValue
        outer = tuple(pair for pair in at if pair[0] != binder.label)
        return [(*outer, (binder.label, n)) for n in range(round(first), round(last) + 1)]

    def _computed(self, form: Form, at: Indices) -> Values:
        op = form.op
        if op == "name":
            return self._name(form, at)
        if op == "number":
            return _constant(float(Fraction(form.label))) * np.ones(_SHAPES[form.sort])
        if op in BINDING:
            terms = [self.value(form.args[0], each) for each in self.range_of(form, at)]
            empty = {"sum": 0.0, "product": 1.0}.get(op, np.nan) * np.ones(
                (1, 1, *_SHAPES[form.sort])
            )
            return np.asarray(reduce(_JOINS[op], terms) if terms else empty)
        if op == "mean":
            return self.averaged(self.value(form.args[0], at), form)
        args = [self.value(arg, at) for arg in form.args]
        if op == "times":
            return reduce(_product, args)
        if op == "call":
            return _CALLS[form.label](*args)
        if op == "norm":
            return _norm(form, *args)
        if op == "relation":
            met = _TESTS[form.label](*args).all(axis=(2, 3), keepdims=True)
            return np.asarray(met, dtype=float)
        if op == "power" and form.sort == MATRIX:
            return _matrix_power(*args)
        return _OPERATIONS[op](*args)

    def _is_start(self, label: str, index: Values) -> bool:
        return index.size == 1 and steady_entry(label, f"{index.item():g}") in self._steady

    def _name(self, name: Form, at: Indices) -> Values:
        label = name.label
        if not name.args and (index := dict(at).get(label)) is not None:
            return _constant(index)
        if label in self.limits and name.sort == NUMBER:
            size = 6 if label == f"{IDEAL}oo" else _SIZES.get(label, 2 + crc32(label.encode()) % 2)
            return _constant(size + self._grow * (label in "TKNnm"))
        is_fixed = label in self._steady and label not in self._drawn
        noise = _noise(label, name.sort, 1 if is_fixed else self._outcomes)
        is_set = is_parameter(name, self._steady)
        noise = noise[self.draws] if is_set else noise[: len(self.draws)]
        if len(name.args) == 1 and self._is_start(label, self.value(name.args[0], at)):
            noise = noise[:, :1]
        if name in self._known:
            noise = noise[:, :1] if noise.shape[1] == 1 else np.repeat(noise[:, ::2], 2, axis=1)
        if name.is_counter and name.sort == NUMBER and label not in ("r", "s", "tau"):
            return np.asarray(np.ceil(np.exp(1 + noise)))
        for place, arg in enumerate(name.args):
            weights = _noise(f"{label} {place}", arg.sort, 1)[:1]
            noise = 1.6 * np.sin(7 * noise + _total(self.value(arg, at) * (weights + 0.3)))
        if self._is_typical and is_set and "star" not in label:
            stem = letter_of(label)
            return np.asarray((0.04 if stem in _SMALL else 3) * np.exp(0.2 * noise))
        has_any_sign = name.sort != NUMBER or "(" in label or name.is_opaque
        return noise if has_any_sign else np.exp(1.2 * noise)


def _clamped(values: Values, clamp: Clamp, limit: Values) -> Values:
    """Not a number where a part that is never negative would have to be, or to vanish."""
    if clamp.sign == "=":
        return limit
    if clamp.sign == "norm":
        share = np.minimum(1, limit / np.sqrt(_total(values**2)))
        return np.where(share <= 0, np.nan, share) * values
    side = 1 if "<" in clamp.sign else -1
    limit = side * limit - _STRICTLY * np.abs(limit) * ("=" not in clamp.sign)
    limit = limit.min(axis=1, keepdims=True) if values.shape[1] == 1 else limit
    kept = side * np.minimum(side * values, limit)
    has_sign = clamp.part.op != "name" and not (values < 0).any()
    return np.where(has_sign & (kept <= 0) & (kept < values), np.nan, kept)


def _product(left: Values, right: Values) -> Values:
    return left * right if (1, 1) in (left.shape[2:], right.shape[2:]) else left @ right


def _matrix_power(base: Values, exponent: Values) -> Values:
    if (count := exponent.flat[0]) != round(count) or abs(count) > _LONGEST_SUM:
        raise NoValue
    try:
        return np.asarray(np.linalg.matrix_power(base, int(count)))
    except np.linalg.LinAlgError:
        raise NoValue from None


def _norm(form: Form, measured: Values, script: Values | None = None) -> Values:
    if form.label == "weighted" and script is not None:
        return np.asarray(np.sqrt(np.abs(_total(measured * (script @ measured)))))
    if form.args[0].sort == MATRIX and form.label != "F":
        return np.asarray(np.sqrt(_CALLS["greatest"](measured.swapaxes(-1, -2) @ measured)))
    if form.label == "oo":
        return np.asarray(np.abs(measured).max(axis=(-1, -2), keepdims=True))
    order = 3 if script is None or form.label != "p" else np.maximum(script, 1)
    order = 2 if form.label in ("", "2", "F", "star") else order
    return np.asarray(_total(np.abs(measured) ** order) ** (1 / order))


_OPERATIONS: dict[str, Callable[..., Values]] = {
    "add": lambda *terms: reduce(np.add, terms),
    "neg": np.negative,
    "over": np.divide,
    "power": np.power,
    "transpose": lambda value: value.swapaxes(-1, -2),
    "dot": lambda left, right: _total(left * right),
    "indicator": lambda truth: truth,
    "and": lambda *truths: reduce(np.minimum, truths),
    "or": lambda *truths: reduce(np.maximum, truths),
}

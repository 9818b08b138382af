"""The operations on float64 arrays. A value is nan where it is undefined."""

from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from ..terms.functions import BY_HEAD, FunctionRecord
from .reals import domain_tests

Array = NDArray[Any] | Any  # or a scalar, which broadcasts as one


@cache
def named(dotted: str) -> Callable[..., Array]:
    """The function with a dotted name, such as `scipy.special.gamma`."""
    module, _, name = dotted.rpartition(".")
    function: Callable[..., Array] = getattr(import_module(module), name)
    return function


def aligned(size: int) -> Array:
    """An empty array that starts a cache line, on which vector instructions are faster."""
    memory = np.empty(size + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][:size]


def constant(number: sp.Basic) -> Array:
    if number is sp.true or number is sp.false:
        return np.bool_(bool(number))
    try:
        return np.float64(number.p / number.q if number.is_Rational else float(number))
    except OverflowError:
        return np.float64(np.inf if number.p > 0 else -np.inf)


def rational_power(exponent: sp.Rational, base: Array) -> Array:
    if exponent == sp.S.Half:
        return np.sqrt(base)
    if exponent.p < 0:
        base = np.where(base == 0, np.nan, base)
    if exponent.q == 1 and exponent.p % 2 and abs(exponent.p) > 2**53:
        return np.sign(base) * np.abs(base) ** constant(exponent)
    return base ** constant(exponent)


def power(base: Array, exponent: Array) -> Array:
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
    return np.where(undefined, np.nan, base**exponent)


def call(record: FunctionRecord, x: Array) -> Array:
    for holds, edge in domain_tests(record):
        x = np.where(holds(x, float(edge)), x, np.nan)
    return named(record.floats)(x)


def binomial(n: Array, k: Array) -> Array:
    return named("scipy.special.binom")(np.where(n > -1, n, np.nan), k)


def cases(*branches: Array) -> Array:
    result: Array = np.nan
    for value, truth in reversed(list(zip(branches[::2], branches[1::2], strict=True))):
        result = np.where(truth, value, result)
    return result


def _folding(binary: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda *operands: reduce(binary, operands)


LOGIC: dict[str, Callable[..., Array]] = {
    "and": _folding(np.logical_and),
    "or": _folding(np.logical_or),
    "not": np.logical_not,
    "implies": lambda premise, conclusion: np.logical_not(premise) | conclusion,
}
OPERATIONS: dict[str, Callable[..., Array]] = {
    "const": constant, "powq": rational_power, "call": call,
    "add": _folding(np.add), "mul": _folding(np.multiply), "pow": power,
    "max": _folding(np.maximum), "min": _folding(np.minimum), "abs": np.abs,
    "floor": np.floor, "ceil": np.ceil, "binomial": binomial, "cases": cases,
    "factorial": lambda x: call(BY_HEAD[sp.gamma], x + 1),
    "le": np.less_equal, "lt": np.less, "ge": np.greater_equal, "gt": np.greater, "eq": np.equal,
    "ne": lambda a, b: (a < b) | (a > b),
    "indicator": lambda truth: np.where(truth, 1.0, 0.0),
    **LOGIC,
}  # fmt: skip

"""Rigorous operations on one real number, at Arb's working precision.

A number is an exact `fmpq` for as long as that stays small, and an `arb` from then on. A finite
ball says that the value is defined and lies in it; `NAN` says that it is undefined or could not be
computed, and no operation masks it. A condition is True, False, or None for the same two reasons.
"""

import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, TypeAlias

import sympy as sp
from flint import arb, ctx, fmpq, fmpz
from sympy import Basic, Expr

from ..core.errors import BoundcalcError
from ..terms.functions import FunctionRecord
from .program import NumberTable, lower

# An environment may hold an older version than the package asks for.
if not arb(1).neg(exact=True) < 0:
    raise BoundcalcError(
        "this python-flint negates wrongly, so that false claims would be proved; "
        "install version 0.9 or later"
    )

Real = Any  # fmpq | arb; their stubs do not cover mixed arithmetic
Truth = bool | None
Number: TypeAlias = Expr | int | float | fmpz | fmpq | arb  # as callers give one

NAN: Real = arb.nan()
INFINITY: Real = arb.pos_inf()
ZERO: Real = fmpq(0)
ONE: Real = fmpq(1)

# A rational stays exact while it needs at most this many times the working precision.
_EXACTNESS = 64
_SHORT_PRODUCT = 1000


def settle(x: Real) -> Real:
    """The number in its proper form: a small rational, a finite ball or `NAN`."""
    if type(x) is fmpq:
        return x if x.height_bits() <= _EXACTNESS * ctx.prec else arb(x)
    if not x.is_finite():
        return NAN
    if x.is_exact():
        mantissa, exponent = x.man_exp()
        if abs(exponent) + mantissa.bit_length() <= _EXACTNESS * ctx.prec:
            return mantissa * fmpq(2) ** int(exponent)
    return x


def is_defined(x: Real) -> bool:
    return type(x) is fmpq or bool(x.is_finite())


def as_integer(x: Real) -> int | None:
    """The number as an int, if it is known to be exactly one."""
    x = x if type(x) is fmpq else settle(x)
    return int(x.p) if type(x) is fmpq and x.q == 1 else None


def constant(number: Basic) -> Real:
    """The value of a `const` instruction."""
    if number.is_Rational:
        return fmpq(number.p, number.q)
    if number is sp.E:
        return arb.const_e()
    if number is sp.pi:
        return arb.pi()
    return _OTHER_CONSTANTS[number]


_OTHER_CONSTANTS = {
    sp.true: True, sp.false: False, sp.nan: NAN, sp.oo: INFINITY, -sp.oo: arb.neg_inf(),
}  # fmt: skip


def read(number: Number, table: NumberTable) -> Real:
    """A constant as an exact rational or a ball; nan if it has no real value."""
    if isinstance(number, int | fmpz | fmpq):
        return fmpq(number)
    if isinstance(number, arb | float):
        return settle(arb(number))
    if number.is_Rational:
        return fmpq(number.p, number.q)
    try:
        return lower([number], []).run(table.apply, [])[0]
    except BoundcalcError:
        return NAN


def add(*terms: Real) -> Real:
    return settle(reduce(operator.add, terms))


def multiply(*factors: Real) -> Real:
    return settle(reduce(operator.mul, factors))


def power(base: Real, exponent: Real) -> Real:
    if not (is_defined(base) and is_defined(exponent)):
        return NAN
    if type(exponent) is not fmpq:
        exponent = settle(exponent)
    if exponent == 0 or base == 1:
        return ONE
    if base == 0:
        return ZERO if exponent > 0 else NAN
    if type(base) is not fmpq and base.contains(0):
        return _power_near_zero(base, exponent)
    if type(exponent) is not fmpq:
        return settle(arb(base) ** exponent) if base > 0 else NAN
    if exponent.q != 1:
        if not base >= 0:
            return NAN
        root = _exact_root(base, exponent.q)
        if root is None:
            return settle(
                arb(base).sqrt() ** exponent.p if exponent.q == 2 else arb(base) ** exponent
            )
        base = root
    return _integer_power(base, exponent.p)


def _power_near_zero(base: Real, exponent: Real) -> Real:
    """Arb's own power is nan on a ball that is centred at 0."""
    whole = as_integer(exponent)
    if not exponent > 0 or (whole is None and not base >= 0):
        return NAN
    most = arb(power(settle(base.abs_upper()), exponent))
    signed = whole is not None and whole % 2 and not base >= 0
    return settle(most.union(-most) if signed else most.union(arb(0)).nonnegative_part())


def _exact_root(base: Real, degree: fmpz) -> Real | None:
    if type(base) is not fmpq or degree > base.height_bits():
        return None
    top, bottom = base.p.root(int(degree)), base.q.root(int(degree))
    return fmpq(top, bottom) if top**degree == base.p and bottom**degree == base.q else None


def _integer_power(base: Real, exponent: fmpz) -> Real:
    if type(base) is fmpq and base.height_bits() * abs(exponent) <= _EXACTNESS * ctx.prec:
        return base ** int(exponent)
    if exponent.bit_length() < 60:
        return settle(arb(base) ** exponent)
    # The error of the base is multiplied by the exponent, unless the logarithm is taken near 1.
    size = abs(base)
    logarithm = arb(size - 1).log1p() if 0.5 < arb(size) < 2 else arb(size).log()
    value = settle((logarithm * exponent).exp())
    return -value if exponent % 2 and base < 0 else value


def call(record: FunctionRecord, x: Real) -> Real:
    if not is_defined(x) or not all(holds(x, edge) for holds, edge in domain_tests(record)):
        return NAN
    return settle(record.ball(arb(x)))


@cache
def domain_tests(record: FunctionRecord) -> tuple[tuple[Callable[[Real, Real], bool], Real], ...]:
    """A function's domain as comparisons with rationals, such as `(operator.gt, 0)`.

    Poles, written with ≠, are left out: Arb's value is not finite on a ball that holds one.
    """
    if record.domain is None:
        return ()
    x = sp.Dummy()
    ends = (test for test in sp.And.make_args(record.domain(x)) if not isinstance(test, sp.Ne))
    tests = (test if test.lhs == x else test.reversed for test in ends)
    return tuple((_COMPARISONS[test.rel_op], constant(test.rhs)) for test in tests)


_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def absolute(x: Real) -> Real:
    """Arb's own leaves a ball around 0 as it is, which then has no square root."""
    size: Real = abs(x)
    return size.nonnegative_part() if is_defined(size) and not size >= 0 else size


def maximum(*terms: Real) -> Real:
    if not all(map(is_defined, terms)):
        return NAN
    return reduce(lambda a, b: a if a >= b else b if b >= a else _either_larger(a, b), terms)


def _either_larger(a: Real, b: Real) -> Real:
    larger = arb(a).max(arb(b))
    return larger.nonnegative_part() if a >= 0 or b >= 0 else larger


def minimum(*terms: Real) -> Real:
    if not all(map(is_defined, terms)):
        return NAN
    return reduce(lambda a, b: a if a <= b else b if b <= a else arb(a).min(arb(b)), terms)


def floor(x: Real) -> Real:
    return fmpq(x.floor()) if type(x) is fmpq else settle(x.floor())


def ceiling(x: Real) -> Real:
    return fmpq(x.ceil()) if type(x) is fmpq else settle(x.ceil())


def factorial(x: Real) -> Real:
    n = as_integer(x)
    if n is not None and n >= 0 and n * n.bit_length() <= _EXACTNESS * ctx.prec:
        return fmpq(math.factorial(n))
    return settle(arb(x + 1).gamma()) if is_defined(x) and x > -1 else NAN


def binomial(n: Real, k: Real) -> Real:
    if not (is_defined(n) and is_defined(k) and n > -1):
        return NAN
    whole = [count for count in (as_integer(k), as_integer(n - k)) if count is not None]
    if whole and min(whole) < 0:
        return ZERO
    if whole and (count := min(whole)) <= _SHORT_PRODUCT:
        top = as_integer(n)
        if top is not None and count * top.bit_length() <= _EXACTNESS * ctx.prec:
            return fmpq(math.comb(top, count))
        if type(n) is fmpq and count * n.height_bits() <= ctx.prec:
            return multiply(ONE, *((n - j) / (j + 1) for j in range(count)))
        return settle(arb(n - count + 1).rising(count) / arb.fac_ui(count))
    return settle(arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma())


def cases(*branches: Real | Truth) -> Real:
    for value, truth in zip(branches[::2], branches[1::2], strict=True):
        if truth is not False:
            return value if truth else NAN
    return NAN


def at_most(a: Real, b: Real) -> Truth:
    return True if a <= b else False if a > b else None


def less(a: Real, b: Real) -> Truth:
    return True if a < b else False if a >= b else None


def equal(a: Real, b: Real) -> Truth:
    return True if a == b else False if a < b or a > b else None


def indicator(truth: Truth) -> Real:
    return NAN if truth is None else fmpq(int(truth))


def opposite(truth: Truth) -> Truth:
    return None if truth is None else not truth


def conjunction(*truths: Truth) -> Truth:
    return False if False in truths else None if None in truths else True


def disjunction(*truths: Truth) -> Truth:
    return True if True in truths else None if None in truths else False


LOGIC: dict[str, Callable[..., Truth]] = {
    "and": conjunction,
    "or": disjunction,
    "not": opposite,
    "implies": lambda premise, conclusion: disjunction(opposite(premise), conclusion),
}
OPERATIONS: dict[str, Callable[..., Real]] = {
    "const": constant, "call": call, "powq": lambda q, base: power(base, fmpq(q.p, q.q)),
    "add": add, "mul": multiply, "pow": power, "max": maximum, "min": minimum, "abs": absolute,
    "floor": floor, "ceil": ceiling, "factorial": factorial, "binomial": binomial, "cases": cases,
    "le": at_most, "lt": less, "eq": equal, "ne": lambda a, b: opposite(equal(a, b)),
    "ge": lambda a, b: at_most(b, a), "gt": lambda a, b: less(b, a),
    "indicator": indicator, **LOGIC,
}  # fmt: skip
# For formulas without a sum; `balls.BALLS` has the loops too.
WITHOUT_LOOPS = NumberTable(
    OPERATIONS, lambda table, op, body, operands: None if op == "forall" else NAN
)

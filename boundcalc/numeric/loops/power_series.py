"""Sum a smooth term over a block of indices from its Taylor polynomial.

The term is its polynomial about the block's centre plus ξ·t^N, where ξ lies in the N-th
coefficient taken over the whole block. Sums of powers of t are Bernoulli polynomials.
"""

from functools import partial, reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from .. import reals
from ..program import COMPARISONS, Instruction, NumberTable
from ..reals import NAN, Real
from .index_range import IndexRange

# A register is a series if it varies with the index, and nan if it is not shown to be analytic.
_Series = Any  # arb_series | Real; the stubs do not cover mixed arithmetic


def series_sum(span: IndexRange, order: int) -> Real:
    """A ball around the sum, or nan. `order` is even."""
    first, last = span.first, span.last
    assert last is not None
    outer_cap, ctx.cap = ctx.cap, order + 1
    try:
        remainder = _expand(span, arb(first).union(arb(last)), order + 1)[order]
        if not remainder.is_finite():
            return NAN
        polynomial = _expand(span, arb(fmpq(first + last, 2)), order)
    finally:
        ctx.cap = outer_cap
    edge = arb(fmpq(last - first, 2) + 1)
    coefficients = [*polynomial[::2], remainder]
    return sum(
        2 * c * edge.bernoulli_poly(2 * j + 1) / (2 * j + 1) for j, c in enumerate(coefficients)
    )


def _expand(span: IndexRange, centre: arb, length: int) -> list[Real]:
    index = arb_series([centre, 1], prec=length)
    (term,) = span.body.run(partial(_step, span.balls), [index, *span.outer])
    if isinstance(term, arb_series):
        return [term[j] for j in range(length)]
    return [arb(term), *[arb(0) if reals.is_defined(term) else NAN] * (length - 1)]


def _value(x: _Series) -> Real:
    return x[0] if isinstance(x, arb_series) else x


def _step(balls: NumberTable, instruction: Instruction, operands: list[_Series]) -> _Series:
    op = instruction.op
    if op == "cases" or not any(isinstance(x, arb_series) for x in operands):
        return balls.apply(instruction, operands)
    values = [_value(x) for x in operands]
    if op in COMPARISONS or op in ("floor", "ceil"):
        result = balls.apply(instruction, values)
        return NAN if isinstance(result, arb) else result
    if not all(map(reals.is_defined, values)):
        return NAN
    series = _smooth_step(instruction, operands, values)
    broken = isinstance(series, arb_series) and not all(c.is_finite() for c in series.coeffs())
    return NAN if broken else series


def _smooth_step(instruction: Instruction, operands: list[_Series], values: list[Real]) -> _Series:
    (op, _, data, _), x = instruction, operands[0]
    if op in ("add", "mul"):
        return reduce(
            add if op == "add" else mul, (arb(v) if type(v) is fmpq else v for v in operands)
        )
    if op in ("pow", "powq"):
        return _power(x, operands[1] if op == "pow" else reals.constant(data))
    if op == "call" and reals.is_defined(reals.call(data, values[0])):
        try:
            return data.ball(x)
        except (AttributeError, TypeError):  # Arb has no power series for this function
            return NAN
    if op == "abs" and (values[0] >= 0 or values[0] <= 0):
        return x if values[0] >= 0 else -x
    if op in ("max", "min"):
        for position, value in enumerate(values):
            others = values[:position] + values[position + 1 :]
            if all(value >= v if op == "max" else value <= v for v in others):
                return operands[position]
    if op == "factorial" and values[0] > -1:
        return (x + 1).gamma()
    if op == "binomial" and values[0] > -1:
        n, k = (v if isinstance(v, arb_series) else arb(v) for v in operands)
        return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()
    return NAN


def _power(base: _Series, exponent: _Series) -> _Series:
    if isinstance(exponent, arb_series):
        if not _value(base) > 0:
            return NAN
        return (exponent * (base if isinstance(base, arb_series) else arb(base)).log()).exp()
    whole = reals.as_integer(exponent)
    if not (base[0] > 0 or (whole is not None and (whole > 0 or base[0] < 0))):
        return NAN
    return base ** arb(exponent)

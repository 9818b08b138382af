"""The signs of polynomials: by identities, by intervals, and by the function table."""

from flint import fmpq

from ...core.precision import working_precision
from ...terms.functions import FunctionRecord
from ..enclosures import ball_of
from ..factoring import is_zero, raised
from ..polynomials import Atom, Exponent, Poly, total
from ..ranges import REALS, Box, Range, range_of_signs
from ..sign_sets import (
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    above_zero,
    flipped,
    sign_of_number,
    sign_power,
    sign_product,
    sign_sum,
)
from ..statements import FALSE, Known, Sign, Statement, has_sign, variables_in
from ..theorems import Inference, Premises, Theorem, require, rule

# A rational times powers of polynomials.
Product = tuple[fmpq, tuple[tuple[Poly, Exponent], ...]]
_MOST_BITS = 4096
_LARGEST_MULTIPLE = 12


@rule
def combine(
    step: Inference, target: Poly, products: tuple[Product, ...], premises: Premises
) -> Statement:
    """The sign of a polynomial that is a sum of products of powers, from the signs of the bases.

    This is Farkas' lemma and the Positivstellensatz at once: a square needs no premise, and an
    equation may be multiplied by anything.
    """
    step.draw_on(premises)
    step.need_defined(target)
    values, signs = [], NIL
    for coefficient, powers in products:
        value, own = Poly.number(coefficient), sign_of_number(coefficient)
        for base, exponent in powers:
            require(exponent != 0, "an exponent is zero")
            step.need_defined(base)
            if exponent < 0:
                step.need(has_sign(base, NONZERO))
            if exponent.denominator != 1:
                step.need(has_sign(base, NONNEGATIVE))
            own = sign_product(own, sign_power(step.sign(base), exponent))
            value *= raised(base, exponent)
        values.append(value)
        signs = sign_sum(signs, own)
    require(is_zero(total([-target, *values])), "the products do not add up to the target")
    return FALSE if step.known.absurd else has_sign(target, signs)


def bounds_in(known: Known) -> dict[Atom, Range]:
    """The numbers between which the known signs put single variables."""
    ranges: dict[Atom, Range] = {}
    for poly, signs in known.signs.items():
        scale, primitive = poly.varying.primitive
        if (atom := primitive.atom) is not None:
            span = range_of_signs(signs).plus(Range.point(-poly.constant_term)).scaled(1 / scale)
            ranges[atom] = span.meet(ranges.get(atom, REALS))
    return ranges


@rule
def enclose(step: Inference, target: Poly, premises: Premises) -> Statement:
    """By interval arithmetic, from bounds on the variables."""
    step.draw_on(premises)
    step.need_defined(target)
    ranges = bounds_in(step.known)
    if any(span.empty for span in ranges.values()):
        return FALSE
    return has_sign(target, Box(ranges).range(target).signs)


@rule
def evaluate(step: Inference, constant: Poly, bits: int) -> Statement:
    require(not constant.variables and 2 <= bits <= _MOST_BITS, "that cannot be evaluated")
    with working_precision(bits):
        require(ball_of(constant, {}) > 0, "the constant is not shown to be positive")
    return has_sign(constant, POSITIVE)


@rule
def at_least_one(step: Inference, poly: Poly) -> Statement:
    """A positive integer is at least 1."""
    step.need_whole(poly)
    step.need(has_sign(poly, POSITIVE))
    return has_sign(poly - 1, NONNEGATIVE)


@rule
def rewrite(
    step: Inference, poly: Poly, pairs: tuple[tuple[Atom, Poly], ...], premises: Premises
) -> Statement:
    """Equal arguments give equal values."""
    step.draw_on(premises)
    step.need_defined(poly, *(value for _, value in pairs))
    step.need(*(has_sign(Poly.of(atom) - value, NIL) for atom, value in pairs))
    return has_sign(poly - step.substitute(poly, dict(pairs)), NIL)


@rule
def let(step: Inference, x: Atom, value: Poly, theorem: Theorem) -> Statement:
    """A new variable may be given any value."""
    known = Known(has_sign(Poly.of(x) - value, NIL))
    others = [h for h in theorem.hypotheses if not known.shows(h)]
    require(theorem.pure and x.kind == "variable", "the variable is not free to vary")
    require(x not in variables_in((value, theorem.statement, *others)), "the variable is not new")
    step.inherit(theorem, others)
    step.need_defined(value)
    return theorem.statement


@rule
def apply_function(
    step: Inference, record: FunctionRecord, a: Poly, b: Poly, gap: Theorem, premises: Premises
) -> Statement:
    """From the sign of a − b, that of f(a) − f(b) for a strictly monotone f."""
    require(record.direction, "the function is not monotone")
    signs = _signs_of_gap(step, a, b, gap, premises)
    _need_in_domain(step, record, a, b)
    return has_sign((step.call(record, a) - step.call(record, b)) * record.direction, signs)


@rule
def apply_power(
    step: Inference, exponent: Exponent, a: Poly, b: Poly, gap: Theorem, premises: Premises
) -> Statement:
    """The same for a power of numbers that are not negative."""
    require(exponent != 0, "an exponent is zero")
    signs = _signs_of_gap(step, a, b, gap, premises)
    step.need(*(has_sign(base, NONNEGATIVE if exponent > 0 else POSITIVE) for base in (a, b)))
    difference = step.power(a, exponent) - step.power(b, exponent)
    return has_sign(difference, signs if exponent > 0 else flipped(signs))


def _signs_of_gap(step: Inference, a: Poly, b: Poly, gap: Theorem, premises: Premises) -> int:
    step.draw_on(premises)
    step.need_defined(a, b)
    sign = step.use_as(Sign, gap)
    if (number := (a - b).rational) is not None:
        return sign_of_number(number)
    scale, primitive = (a - b).primitive
    require(sign.poly == primitive, "the premise is about another difference")
    return sign.signs if scale > 0 else flipped(sign.signs)


def _need_in_domain(step: Inference, record: FunctionRecord, *arguments: Poly) -> None:
    step.need_defined(*arguments)
    if record.domain:
        require(record.takes_positives, "the function's domain is not an interval")
        step.need(*(has_sign(argument, POSITIVE) for argument in arguments))


@rule
def cite(
    step: Inference, record: FunctionRecord, position: int, x: Poly, premises: Premises
) -> Statement:
    """One of the table's inequalities."""
    step.draw_on(premises)
    _need_in_domain(step, record, x)
    gap, strict = step.excess(record.lemmas[position].statement, x)
    return has_sign(gap, above_zero(strict))


@rule
def addition_formula(
    step: Inference, record: FunctionRecord, x: Poly, y: Poly, premises: Premises
) -> Statement:
    assert record.addition
    step.draw_on(premises)
    _need_in_domain(step, record, x, y, x + y)
    return has_sign(step.call(record, x + y) - step.instance(record.addition, x, y), NIL)


@rule
def multiplication_formula(
    step: Inference, record: FunctionRecord, m: int, x: Poly, premises: Premises
) -> Statement:
    assert record.multiplication
    require(2 <= m <= _LARGEST_MULTIPLE, "the multiple is out of range")
    step.draw_on(premises)
    _need_in_domain(step, record, x)
    return has_sign(step.call(record, x * m) - step.instance(record.multiplication(m), x), NIL)


@rule
def reflection_formula(
    step: Inference, record: FunctionRecord, x: Poly, premises: Premises
) -> Statement:
    assert record.reflection
    step.draw_on(premises)
    _need_in_domain(step, record, x, -x + 1)
    both = step.call(record, x) + step.call(record, -x + 1)
    return has_sign(both - step.instance(record.reflection, x), NIL)

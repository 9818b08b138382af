"""The signs of polynomials: by identities, by intervals, and by the function table."""

from flint import fmpq

from ...core.precision import working_precision
from ...terms.functions import FunctionRecord
from .. import sign_sets
from ..elementary import Algebra, template
from ..enclosures import ball_of
from ..factoring import is_zero, raised
from ..polynomials import Atom, Exponent, Poly, total
from ..ranges import REALS, Box, Range, range_of_signs
from ..sequents import Inference, Premises, Sequent, require, rule
from ..sign_sets import NIL, NONNEGATIVE, POSITIVE, SIGNS_OF_RELATION, above_zero
from ..statements import FALSE, Known, Sign, Statement, has_sign, variables_in

# A rational times powers of polynomials.
Product = tuple[fmpq, tuple[tuple[Poly, Exponent], ...]]
_MOST_BITS = 4096


@rule
def combine(
    step: Inference, target: Poly, products: tuple[Product, ...], premises: Premises
) -> Statement:
    """The sign of a polynomial that is a sum of products of powers, from the signs of the bases.

    This is Farkas' lemma and the Positivstellensatz at once: a square needs no premise, and an
    equation may be multiplied by anything.
    """
    step.draw_on(premises)
    step.need_defined(target, *(base for _, powers in products for base, _ in powers))
    values, signs = [], NIL
    for coefficient, powers in products:
        value, own = Poly.number(coefficient), sign_sets.sign_of_number(coefficient)
        for base, exponent in powers:
            require(exponent != 0, "an exponent is zero")
            value *= (power := raised(base, exponent))
            step.need_defined(power if exponent < 0 or exponent.denominator != 1 else None)
            own = sign_sets.sign_product(own, sign_sets.sign_power(step.sign(base), exponent))
        values.append(value)
        signs = sign_sets.sign_sum(signs, own)
    require(is_zero(total([-target, *values])), "the products do not add up to the target")
    return FALSE if step.known.absurd else has_sign(target, signs)


def bounds_in(step: Inference, premises: Premises) -> dict[Atom, Range]:
    """The numbers between which the premises put single atoms."""
    step.draw_on(premises)
    ranges: dict[Atom, Range] = {}
    for poly, signs in step.known.signs.items():
        scale, primitive = poly.varying.primitive
        if (atom := primitive.atom) is not None:
            span = range_of_signs(signs).plus(Range.point(-poly.constant_term)).scaled(1 / scale)
            ranges[atom] = span.meet(ranges.get(atom, REALS))
    return ranges


def enclosure(step: Inference, target: Poly, ranges: dict[Atom, Range]) -> Sign:
    step.need_defined(target)
    empty = any(span.empty for span in ranges.values())
    return FALSE if empty else has_sign(target, Box(ranges).range(target).signs)


@rule
def enclose(step: Inference, target: Poly, premises: Premises) -> Statement:
    """By interval arithmetic, from bounds on the variables."""
    return enclosure(step, target, bounds_in(step, premises))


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
def let(step: Inference, x: Atom, value: Poly, theorem: Sequent) -> Statement:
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
    step: Inference, f: FunctionRecord | Exponent, a: Poly, b: Poly, gap: Sequent, signs: Premises
) -> Statement:
    """From the sign of a − b, that of f(a) − f(b) for a strictly monotone function or a power."""
    step.draw_on(signs)
    step.need_defined(a, b)
    if isinstance(f, FunctionRecord):
        _need_in_domain(step, f, a, b)
        direction, change = f.direction, step.call(f, a) - step.call(f, b)
    else:
        step.need(*(has_sign(base, above_zero(f < 0)) for base in (a, b)))
        direction, change = (f > 0) - (f < 0), step.power(a, f) - step.power(b, f)
    require(direction, "the function is not monotone")
    known = Algebra({(sign := step.use_as(Sign, gap)).poly: sign.signs})
    return has_sign(change * direction, known.sign(a - b))


def _need_in_domain(step: Inference, record: FunctionRecord, *arguments: Poly) -> None:
    require(record.takes_positives or not record.domain, "the function's domain is no interval")
    step.need(*(has_sign(argument, POSITIVE) for argument in arguments if record.domain))


@rule
def cite(
    step: Inference, record: FunctionRecord, position: int, at: tuple[Poly, ...], signs: Premises
) -> Statement:
    """One of the table's laws, at some arguments."""
    _, law, positive = record.laws[position]
    step.draw_on(signs)
    step.need_defined(*at)
    _need_in_domain(step, record, *at, *([step.instance(positive, *at)] if positive else []))
    return has_sign(step.instance(law, *at), SIGNS_OF_RELATION[template(law, len(at)).rel_op])

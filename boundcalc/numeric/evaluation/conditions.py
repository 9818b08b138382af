"""A formula with its conditions, and the exact judgement of one point.

The faster paths hand every point that they cannot settle to `value_at`, so that a value is
accepted or refused for the same reason, and in the same words, however it was passed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from numbers import Rational, Real
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq
from mpmath import mp, mpf
from mpmath.libmp import from_man_exp
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational

from ...core.errors import BoundcalcError, ConditionError, UndefinedError
from ...core.precision import working_precision
from ...syntax.printing.to_text import text
from ...syntax.reader import read_number
from ...terms.build import build, relation, substitute
from ...terms.claims import Names
from ...terms.domains import domain_of
from ...terms.logic import negation
from ...terms.nodes import BINDERS, Held, Indicator, MaxOver, MinOver, subterms
from .. import reals
from ..balls import BALLS, to_real
from ..exact import sign_at, truth_at
from ..exact_algebra import ExactArithmetic
from ..program import program_of

# By this much of its size, a float may miss a boundary or an integer: 1/(2*beta) is rounded.
ROUNDING = sp.Rational(1, 10**14)
_EXTRA_BITS = (40, 200, 2000, 20_000)
_LEAST_BITS = 42  # of accuracy, where no precision gives more
_UNEVEN = (sp.floor, sp.ceiling, sp.Abs, sp.Max, sp.Min, sp.Piecewise, Indicator, sp.sin, sp.cos)


class Point(NamedTuple):
    values: dict[Symbol, Expr]  # exact
    rounded: frozenset[Symbol]  # those that were given as floats

    def truth_of(self, condition: Basic) -> bool | None:
        """A parameter that is missing counts as undefined."""
        held = sorted(condition.free_symbols, key=lambda symbol: symbol.name)
        return truth_at(condition, {symbol: self.values.get(symbol, sp.nan) for symbol in held})


class ConditionedBound:
    def __init__(
        self, formula: Expr, conditions: Mapping[str, Basic], integers: Iterable[str] = ()
    ) -> None:
        self.formula = sp.sympify(formula, strict=True)
        self.conditions = {name: sp.sympify(c, strict=True) for name, c in conditions.items()}
        self.integers = frozenset(integers)
        held = [self.formula, *self.conditions.values()]
        self.symbols: tuple[Symbol, ...] = tuple(
            sorted(set().union(*(node.free_symbols for node in held)), key=str)
        )
        self.names = tuple(symbol.name for symbol in self.symbols)

    @cached_property
    def tests(self) -> tuple[Basic, ...]:
        """The conditions that choose between cases."""
        found = _choices(self.formula, *self.conditions.values(), nested=True)
        return tuple(dict.fromkeys(t for c in found for _, t in c.args if t is not sp.true))

    @cached_property
    def has_uneven_loop(self) -> bool:
        """Whether a long loop is more than a sample of its indices can show."""
        parts = (part for f in (self.formula, *self.conditions.values()) for part in subterms(f))
        return any(map(_is_uneven_loop, parts))

    def read(self, values: Mapping[str, Any]) -> Point:
        """The exact point that scalars stand for."""
        exact, rounded = {}, set()
        for symbol in self.symbols:
            if symbol.name not in values:
                continue
            value = values[symbol.name]
            value = value[()] if getattr(value, "ndim", None) == 0 else value
            number = read_named(symbol.name, value)
            if isinstance(value, Real) and not isinstance(value, Rational):
                rounded.add(symbol)
            if symbol.name in self.integers and not is_whole(number):
                whole = sp.Integer(round(number)) if symbol in rounded else None
                if whole is None or abs(number - whole) > ROUNDING * abs(number):
                    raise ConditionError(f"{symbol} is a whole number, not {shown(number)}")
                number = whole
            exact[symbol] = number
        return Point(exact, frozenset(rounded))

    def value_at(self, point: Point, log: bool, bits: int) -> reals.Real:
        """A ball of this relative accuracy around the value or its logarithm, or an error."""
        self.check(point)
        formula = active(self.formula, point)
        self.require(point, formula.free_symbols)
        self.check(point, complete=True)
        (value,) = accurately([formula], point.values, bits)
        if not value.is_finite():
            raise _undefined(formula, point)
        if not log:
            return value
        if not value >= 0:
            raise BoundcalcError("the value is negative, so log=True has no answer")
        if value == 0:
            return arb.neg_inf()
        return accurately([sp.log(formula, evaluate=False)], point.values, bits)[0]

    def check(self, point: Point, complete: bool = False) -> None:
        """Refuse the point if it breaks a condition; if `complete`, also if one is left open."""
        for name, condition in self.conditions.items():
            held = condition.free_symbols
            if len(held) == 1 and not held <= point.values.keys():
                continue  # the range of a parameter that may not be needed
            judged = lenient(condition) if held & point.rounded else condition
            truth = point.truth_of(judged)
            if truth or (truth is None and not complete and not held <= point.values.keys()):
                continue
            if truth is None:
                self.require(point, active(condition, point).free_symbols)
            at = describe({s: point.values[s] for s in self.symbols if s in held & {*point.values}})
            raise ConditionError(f"the condition {text(condition)} ({name}) fails{at}")

    def require(self, point: Point, needed: set[Symbol]) -> None:
        """Refuse a point that lacks one of these, naming all that it lacks."""
        if missing := needed - point.values.keys():
            for condition in self.conditions.values():
                held = active(condition, point).free_symbols
                if len(held) > 1 and not point.truth_of(condition):
                    missing |= held - point.values.keys()
            listed = ", ".join(sorted(symbol.name for symbol in missing))
            raise BoundcalcError(f"no value is given for {listed}")


def _is_uneven_loop(node: Basic) -> bool:
    if not isinstance(node, sp.Sum | sp.Product):
        return isinstance(node, MaxOver | MinOver)
    body, (index, *_) = node.args
    return any(isinstance(part, _UNEVEN) and index in part.free_symbols for part in subterms(body))


def is_array(value: object) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def read_named(name: str, value: object) -> Expr:
    try:
        number = read_number(value)
    except BoundcalcError as error:
        raise BoundcalcError(f"{name}: {error}") from None
    if not number.is_Rational and sign_at(number, {}) is None:
        raise BoundcalcError(f"{name}: {text(number)} is not real, or is too large to work with")
    return number


def is_whole(number: Expr) -> bool:
    if number.is_Rational:
        return bool(number.is_Integer)
    names = Names(integers=frozenset("N"))
    enormous = {held: Symbol("N") for held in number.atoms(Held) if names.is_integer(held.args[0])}
    if names.is_integer(substitute(number, enormous)):
        return True
    return bool(truth_at(relation(build(sp.floor, number), "=", number), {}))


def shown(number: Expr) -> str:
    """A value as the user is likely to have typed it."""
    if number.is_Rational and not number.is_Integer and 10**20 % number.q == 0:
        return repr(float(number)) if abs(number) < 10**15 else text(number)
    return text(number)


def describe(values: Mapping[Symbol, Expr]) -> str:
    return " at " + ", ".join(f"{s} = {shown(v)}" for s, v in values.items()) if values else ""


def _undefined(formula: Expr, point: Point) -> BoundcalcError:
    for needed in domain_of(formula, Names()):
        if truth_at(needed, point.values) is False:
            at = {s: v for s, v in point.values.items() if s in needed.free_symbols}
            message = f"the formula is undefined{describe(at)}: it needs {text(needed)}"
            return UndefinedError(message, {symbol.name: value for symbol, value in at.items()})
    return BoundcalcError(f"no value could be computed{describe(point.values)}")


@lru_cache(maxsize=1024)
def lenient(condition: Basic) -> Basic:
    """The condition with values that differ only by rounding counted as equal."""
    if isinstance(condition, sp.And | sp.Or):
        return build(condition.func, *map(lenient, condition.args))
    if isinstance(condition, sp.Implies):
        return build(sp.Or, lenient(negation(condition.args[0])), lenient(condition.args[1]))
    if isinstance(condition, sp.Not):
        return lenient(negation(condition.args[0]))
    if not isinstance(condition, Relational) or isinstance(condition, sp.Ne):
        return condition
    if isinstance(condition, sp.Eq):
        sides = condition.args
        return lenient(build(sp.And, build(sp.Le, *sides), build(sp.Ge, *sides)))
    strict = isinstance(condition, sp.Lt | sp.Gt)
    if 0 in condition.args or (strict and all(side.is_Atom for side in condition.args)):
        return condition
    # The simpler side is moved, since for arrays it is more often a scalar.
    if len(condition.lhs.free_symbols) < len(condition.rhs.free_symbols):
        condition = build(condition.reversed.func, condition.rhs, condition.lhs)
    upwards = isinstance(condition, sp.Le | sp.Gt)
    slack = (ROUNDING if upwards else -ROUNDING) * build(sp.Abs, condition.rhs)
    return build(condition.func, condition.lhs, sp.Add(condition.rhs, slack, evaluate=False))


def _choices(*nodes: Basic, nested: bool) -> Iterator[sp.Piecewise]:
    """The case distinctions that are not under a sum, and if `nested` those inside them."""
    seen, pending = set(), list(nodes)
    while pending:
        node = pending.pop()
        if node not in seen and not isinstance(node, BINDERS):
            seen.add(node)
            if isinstance(node, sp.Piecewise):
                yield node
            if nested or not isinstance(node, sp.Piecewise):
                pending += node.args


def active(node: Basic, point: Point) -> Basic:
    """The formula with each case that the point decides replaced by its value."""
    return in_regime(node, point.truth_of)


def in_regime(node: Basic, truth_of: Callable[[Basic], bool | None]) -> Basic:
    while True:
        chosen = {}
        for choice in _choices(node, nested=False):
            truths = ((v, True if t is sp.true else truth_of(t)) for v, t in choice.args)
            value, truth = next(((v, t) for v, t in truths if t is not False), (None, None))
            if truth:
                chosen[choice] = value
        if not chosen:
            return node
        node = substitute(node, chosen)


def accurately(
    nodes: Sequence[Basic], values: Mapping[Symbol, Expr], bits: int
) -> list[reals.Real]:
    """Balls of this relative accuracy, or nan; for a condition, its truth."""
    program = program_of(tuple(nodes), tuple(values))
    for extra in _EXTRA_BITS:
        with working_precision(bits + extra):
            if extra == _EXTRA_BITS[0]:
                outputs = program.run(BALLS.apply, map(to_real, values.values()))
            else:
                outputs = ExactArithmetic(BALLS).run(program, values.values())
            results = [arb(x) if type(x) is fmpq else x for x in outputs]
        if all(_is_accurate(x, bits) for x in results):
            break
    return [x if x is None or _is_accurate(x, _LEAST_BITS) else reals.NAN for x in results]


def _is_accurate(x: reals.Real, bits: int) -> bool:
    return isinstance(x, bool) or (
        x is not None and x.is_finite() and x.rel_accuracy_bits() >= bits
    )


def to_mpf(ball: arb) -> mpf:
    """The midpoint, at mpmath's working precision."""
    if not ball.is_finite():
        return mp.ninf
    mantissa, exponent = ball.mid().man_exp()
    return mp.make_mpf(from_man_exp(int(mantissa), int(exponent), mp.prec, "n"))

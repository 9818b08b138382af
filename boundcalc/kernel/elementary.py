"""Powers, logarithms and the table's functions in normal form.

Logarithms of products are expanded, exponentials of sums are split, x^y is exp(y log x), and
Γ(x + 1) is x Γ(x). Those rules need signs, so a result equals its formula wherever the
signs were right and the formula is defined.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import sympy as sp
from flint import fmpq, fmpz
from sympy import Basic, Expr

from ..terms.build import build
from ..terms.functions import BY_HEAD, BY_NAME, FunctionRecord
from .factoring import factor, is_zero, proper, raised, reciprocal
from .polynomials import (
    ONE,
    PI,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    Rational,
    Unrepresentable,
    applied,
    as_exponent,
    as_rational,
    monic,
    product,
    total,
    variable,
)
from .sign_sets import ANY_SIGN, POSITIVE, flipped, orientation, sign_of_number

_PLACEHOLDERS = sp.symbols("u v", cls=sp.Dummy)
_MAX_SHIFT = 16
_MODEST_POWER = 24


@cache
def template(formula: Callable[..., Basic], arity: int) -> Basic:
    return formula(*_PLACEHOLDERS[:arity])


def _prime_powers(number: Rational) -> Iterator[tuple[Poly, int]]:
    """The factors of a positive rational; a large one may be left composite."""
    for part, side in ((number.p, 1), (number.q, -1)):
        for prime, count in fmpz(part).factor_smooth(12):
            yield Poly.number(prime), side * int(count)


def exponent_of(monomial: Monomial) -> Poly:
    """The one argument of a monomial's exponentials."""
    return total(atom.argument * as_rational(e) for atom, e in monomial if atom.kind == "exp")


class Algebra:
    """It knows the signs of some primitive polynomials; a subclass may find more."""

    primitive_signs: Mapping[Poly, int] = {}

    def __init__(self, primitive_signs: Mapping[Poly, int] = primitive_signs) -> None:
        self.primitive_signs = primitive_signs

    def sign(self, poly: Poly) -> int:
        if poly.rational is not None:
            return sign_of_number(poly.rational)
        scale, primitive = poly.primitive
        signs = self.primitive_signs.get(primitive, ANY_SIGN)
        return signs if scale > 0 else flipped(signs)

    def power(self, base: Poly, exponent: Exponent) -> Poly:
        large = max(exponent, -exponent) > _MODEST_POWER and not base.has_small_power(exponent)
        if large and self.sign(base) == POSITIVE:
            return self.exp(self.log(base) * as_rational(exponent))
        if exponent.denominator == 1:
            return base ** int(exponent) if exponent >= 0 else reciprocal(base) ** int(-exponent)
        if is_zero(base):
            return ZERO if exponent > 0 else reciprocal(ZERO)
        parts = self._nonnegative_factors(base, may_vanish=exponent > 0)
        return product(raised(part, count * exponent) for part, count in parts)

    def general_power(self, base: Poly, exponent: Poly) -> Poly:
        if exponent.rational is not None:
            return self.power(base, as_exponent(exponent.rational))
        if self.sign(base) != POSITIVE:
            raise Unrepresentable
        return self.exp(exponent * self.log(base))

    def _nonnegative_factors(self, poly: Poly, may_vanish: bool) -> list[tuple[Poly, Exponent]]:
        """A non-negative polynomial as a product of powers of such."""
        scale, powers = factor(poly)
        side = 1 if scale > 0 else -1
        known: list[tuple[Poly, Exponent]] = []
        unknown: list[tuple[Poly, Exponent]] = []
        for base, count in powers:
            if direction := 1 if count.denominator != 1 else orientation(self.sign(base)):
                known.append((base * direction, count))
                side *= direction if count % 2 else 1
            else:
                unknown.append((base, count))
        if unknown and may_vanish:
            # Where one factor is zero, the others may have any sign.
            weak = [(b, k) for b, k in known if k > 0 and self.sign(b) != POSITIVE]
            known, unknown = [pair for pair in known if pair not in weak], unknown + weak
        if len(unknown) == 1 and unknown[0][1] % 2 == 1:
            known.append((unknown[0][0] * side, unknown[0][1]))
        elif unknown:
            known.append((product(raised(base, count) for base, count in unknown) * side, 1))
        elif side < 0:
            if may_vanish:
                return [(poly, 1)]
            raise Unrepresentable
        return [*_prime_powers(abs(scale)), *known]

    def log(self, argument: Poly) -> Poly:
        return total(
            _logarithm(base) * as_rational(count)
            for base, count in self._nonnegative_factors(argument, may_vanish=False)
        )

    def exp(self, argument: Poly) -> Poly:
        factors = []
        for monomial, c in proper(argument).terms.items():
            inner, exponent = monic(monomial), as_exponent(c)
            atom = inner.atom
            if atom is not None and atom.kind == "log" and _is_modest(atom.argument, exponent):
                factors.append(raised(atom.argument, exponent))
            else:
                factors.append(Poly.of(applied("exp", inner), exponent))
        return product(factors)

    def call(self, record: FunctionRecord, argument: Poly) -> Poly:
        if record.name in ("exp", "log"):
            return self.exp(argument) if record.name == "exp" else self.log(argument)
        if record.definition:
            return self.instance(record.definition, argument)
        argument = ZERO if is_zero(argument) else proper(argument)
        if record.parity and argument.primitive[0] < 0:
            return self.call(record, -argument) * record.parity
        if not argument.variables and (value := self._special_value(record, argument)) is not None:
            return value
        shift = []
        # Arguments that differ by an integer meet in the one whose constant term is in (0, 1].
        while record.increment and abs(offset := argument.constant_term) <= _MAX_SHIFT:
            if offset <= 0:
                shift.append(-self.instance(record.increment, argument))
                argument += 1
            elif offset > 1 and self.sign(argument - 1) == POSITIVE:
                argument -= 1
                shift.append(self.instance(record.increment, argument))
            else:
                break
        return total([Poly.of(applied(record.name, argument)), *shift])

    def _special_value(self, record: FunctionRecord, argument: Poly) -> Poly | None:
        """The value in closed form, at a rational or a rational multiple of π."""
        for unit, symbolic in ((ONE, 1), (Poly.of(PI), sp.pi)):
            if (c := (argument * unit**-1).rational) is not None and c.q <= 6 and abs(c) < 1000:
                value = build(record.head, sp.Rational(int(c.p), int(c.q)) * symbolic)
                return None if value.has(record.head) else self.read(value, {})
        return None

    def instance(self, formula: Callable[..., Basic], *arguments: Poly) -> Poly:
        """A formula of the function table, at these arguments."""
        values = dict(zip(_PLACEHOLDERS, arguments, strict=False))
        return self.read(template(formula, len(arguments)), values)

    def read(self, node: Expr, values: dict[Expr, Poly]) -> Poly:
        """A smooth formula, or a relation's left side less its right. `values` has known parts."""
        if node not in values:
            values[node] = self.convert(node, values)
        return values[node]

    def convert(self, node: Expr, values: dict[Expr, Poly]) -> Poly:
        if node.is_Rational:
            return Poly.number(fmpq(node.p, node.q))
        if node.is_Symbol:
            return Poly.of(variable(node))
        if node is sp.pi or node is sp.E:
            return Poly.of(PI) if node is sp.pi else self.exp(ONE)
        if node.is_Add or node.is_Mul:
            return (total if node.is_Add else product)([self.read(a, values) for a in node.args])
        if node.is_Relational:
            return self.read(node.lhs, values) - self.read(node.rhs, values)
        if node.is_Pow:
            return self.general_power(*(self.read(part, values) for part in node.args))
        if isinstance(node, sp.factorial):
            return self.call(BY_NAME["gamma"], self.read(node.args[0], values) + 1)
        if node.func in BY_HEAD:
            return self.call(BY_HEAD[node.func], self.read(node.args[0], values))
        raise Unrepresentable

    def substitute(self, poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
        """Replace variables, or other atoms, all at once."""
        done = dict(values)

        def of_atom(atom: Atom) -> Poly:
            if atom not in done:
                inner = of_poly(atom.argument)
                done[atom] = inner if atom.kind == "sum" else self.call(BY_NAME[atom.kind], inner)
            return done[atom]

        def changes(atom: Atom) -> bool:
            return atom in values or any(a in values for a in atom.argument.nested_atoms)

        def of_poly(part: Poly) -> Poly:
            changed = set(filter(changes, part.atoms))
            terms = []
            for monomial, rest in part.collect(changed.__contains__).items():
                merged = frozenset(p for p in monomial if p[0].kind == "exp" and p[0] not in values)
                powers = [self.power(of_atom(atom), e) for atom, e in monomial - merged]
                if merged:
                    powers.append(self.exp(of_poly(exponent_of(merged))))
                terms.append(product([*powers, rest]))
            return total(terms)

        return of_poly(poly)


def _logarithm(base: Poly) -> Poly:
    atom = base.atom
    return atom.argument if atom and atom.kind == "exp" else Poly.of(applied("log", base))


def _is_modest(base: Poly, exponent: Exponent) -> bool:
    limit = 1000 if len(base) == 1 else _MODEST_POWER
    return base.atom is not None or -limit <= exponent <= limit


PLAIN = Algebra()

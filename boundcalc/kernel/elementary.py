"""Powers, logarithms and the table's functions in normal form.

Logarithms of products are expanded, exponentials of sums are split, x^y is exp(y log x), and
Γ(x + 1) is x Γ(x). Those rules need signs, so a result equals its formula wherever the
signs were right and the formula is defined.
"""

from collections.abc import Callable, Mapping
from functools import cache

import sympy as sp
from flint import fmpq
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
        # A large number may be left composite.
        sides = ((abs(scale.p), 1), (scale.q, -1))
        return [(Poly.number(p), e * k) for n, e in sides for p, k in n.factor_smooth(12)] + known

    def log(self, argument: Poly) -> Poly:
        terms = []
        for base, count in self._nonnegative_factors(argument, may_vanish=False):
            atom = base.atom
            value = atom.argument if atom and atom.kind == "exp" else Poly.of(applied("log", base))
            terms.append(value * as_rational(count))
        return total(terms)

    def exp(self, argument: Poly) -> Poly:
        factors = []
        for monomial, c in proper(argument).terms.items():
            inner, exponent = monic(monomial), as_exponent(c)
            base = inner.atom.argument if inner.atom and inner.atom.kind == "log" else ZERO
            # exp(c log b) is a power of b, unless that would be large to write out.
            undone = base and (base.atom or abs(c) <= (1000 if len(base) == 1 else _MODEST_POWER))
            factors.append(raised(base if undone else Poly.of(applied("exp", inner)), exponent))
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
            base, exponent = (self.read(part, values) for part in node.args)
            if exponent.rational is not None:
                return self.power(base, as_exponent(exponent.rational))
            if self.sign(base) == POSITIVE:
                return self.exp(exponent * self.log(base))
        if isinstance(node, sp.factorial):
            return self.call(BY_NAME["gamma"], self.read(node.args[0], values) + 1)
        if node.func in BY_HEAD:
            return self.call(BY_HEAD[node.func], self.read(node.args[0], values))
        raise Unrepresentable

    def substitute(self, poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
        """Replace variables, or other atoms, all at once."""
        changed = {a for a in poly.atoms if a in values or values.keys() & a.argument.nested_atoms}
        images, terms = {}, []
        for atom in (a for a in changed if a.kind != "exp" or a in values):
            inner = values[atom] if atom in values else self.substitute(atom.argument, values)
            bare = atom in values or atom.kind == "sum"
            images[atom] = inner if bare else self.call(BY_NAME[atom.kind], inner)
        for monomial, rest in poly.collect(changed.__contains__).items():
            powers = [self.power(images[atom], e) for atom, e in monomial if atom in images]
            if merged := frozenset(pair for pair in monomial if pair[0] not in images):
                powers.append(self.exp(self.substitute(exponent_of(merged), values)))
            terms.append(product([*powers, rest]))
        return total(terms)


PLAIN = Algebra()

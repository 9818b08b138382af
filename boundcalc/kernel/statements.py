"""What a theorem can say, and what follows from a statement at a glance.

A statement holds or fails at a *point*: a value for each free name, and an outcome for the random
ones. Whatever holds is also defined. A variable that stands for a term is that term's value where
it has one, and some real number elsewhere.
"""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import TypeAlias

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean, BooleanFunction

from ..terms.build import rational_truth
from ..terms.logic import operands, plain_logic
from ..terms.nodes import names_in
from .calculus import conditions
from .polynomials import ONE, Atom, Poly
from .sign_sets import ANY_SIGN, POSITIVE, flipped, sign_of_number


class Judgement:
    """A statement that is not one of SymPy's formulas."""

    __slots__ = ()


Statement: TypeAlias = Judgement | Boolean


@dataclass(frozen=True, slots=True)
class Sign(Judgement):
    """The polynomial has one of these signs. `has_sign` writes equal statements alike."""

    poly: Poly
    signs: int

    @property
    def negation(self) -> "Sign":
        return has_sign(self.poly, ANY_SIGN & ~self.signs)


TRUE, FALSE = Sign(ONE, POSITIVE), Sign(ONE, 0)


@lru_cache(maxsize=1 << 15)
def has_sign(poly: Poly, signs: int) -> Sign:
    if poly.rational is not None or not signs:
        return TRUE if signs and sign_of_number(poly.rational) & signs else FALSE
    scale, primitive = poly.primitive
    return Sign(primitive, signs if scale > 0 else flipped(signs))


@dataclass(frozen=True, slots=True)
class Equals(Judgement):
    term: Expr
    poly: Poly


@dataclass(frozen=True, slots=True)
class Whole(Judgement):
    """The variable is an integer."""

    atom: Atom


@dataclass(frozen=True, slots=True)
class Converges(Judgement):
    """Each sum, product or extremum of infinitely many terms that the formula needs is finite."""

    formula: Basic


@dataclass(frozen=True, slots=True)
class Tends(Judgement):
    """The formula tends to `value` as x falls (`side` +1) or rises (-1) to `place`.

    That is within the formula's domain. Where it is defined at `place`, it equals `value` there.
    """

    poly: Poly
    x: Atom
    side: int
    place: Poly | None
    value: Poly


@dataclass(frozen=True, slots=True)
class Surely(Judgement):
    """The statement holds at almost every outcome."""

    statement: Statement


@dataclass(frozen=True, slots=True)
class Chained(Judgement):
    """The proof may go through the expectations given these, as if they all existed.

    Finitely many finite means are also those of some law on finitely many outcomes (Richter's
    theorem), where every expectation exists. Fibre by fibre, that keeps the tower rule along one
    increasing chain of conditionings, but not along two: in the paradox of the two envelopes,
    E[X | Y] > Y and E[Y | X] > X. So this is granted to a whole proof, for one chain.
    """

    conditions: tuple[Expr, ...]


def parts_of(item: object) -> list[object]:
    if isinstance(item, Judgement):
        return [getattr(item, field.name) for field in fields(item)]  # type: ignore[arg-type]
    return list(item) if isinstance(item, tuple) else []


@lru_cache(maxsize=1 << 14, typed=True)
def free_names(item: object) -> frozenset[str]:
    """All the names on which a statement may depend."""
    if isinstance(item, Atom | Poly):
        return frozenset().union(*(names_in(atom.node) for atom in item.variables))
    if isinstance(item, Basic):
        return frozenset(names_in(item))
    return frozenset().union(*map(free_names, parts_of(item)))


def variables_in(item: object) -> frozenset[Atom]:
    if isinstance(item, Atom | Poly):
        return item.variables
    return frozenset().union(*map(variables_in, parts_of(item)))


@lru_cache(maxsize=1 << 13)
def needs_of(poly: Poly) -> frozenset[Sign]:
    """The polynomial is defined exactly where all of these hold."""
    return frozenset(has_sign(*condition) for condition in conditions(poly)) - {TRUE}


class Known:
    """Some statements that hold."""

    def __init__(self, *statements: Statement) -> None:
        self.signs: dict[Poly, int] = {ONE: POSITIVE}
        self.others: set[Statement] = set()
        self.absurd = False
        for statement in statements:
            self.add(statement)

    def add(self, statement: Statement) -> None:
        if isinstance(statement, Sign):
            self._narrow(statement, *needs_of(statement.poly))
        elif isinstance(statement, Judgement):
            self.others.add(statement)
            if isinstance(statement, Equals):
                self._narrow(*needs_of(statement.poly))
            if isinstance(statement, Tends):
                self._narrow(*needs_of(statement.value))
            if isinstance(statement, Surely):
                self.add(statement.statement)
        else:
            self.others.add(statement)
            self.absurd |= rational_truth(statement) is False
            if isinstance(statement, BooleanFunction):
                self.others.update(operands(sp.And, plain_logic(statement)))

    def _narrow(self, *signs: Sign) -> None:
        for sign in signs:
            self.signs[sign.poly] = left = self.signs.get(sign.poly, ANY_SIGN) & sign.signs
            self.absurd |= not left

    def shows(self, statement: Statement) -> bool:
        if self.absurd:
            return True
        if isinstance(statement, Sign):
            signs = self.signs.get(statement.poly)
            return signs is not None and not signs & ~statement.signs
        if statement in self.others:
            return True
        if not isinstance(statement, BooleanFunction):
            return not isinstance(statement, Judgement) and rational_truth(statement) is True
        plain = plain_logic(statement)
        if isinstance(plain, sp.And | sp.Or) and plain not in self.others:
            return (all if isinstance(plain, sp.And) else any)(map(self.shows, plain.args))
        return plain in self.others or rational_truth(plain) is True

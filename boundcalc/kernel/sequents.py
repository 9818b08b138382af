"""Theorems, and the one way to make them.

A theorem of the kernel is a `Sequent`. It says that its statement holds at every point at which its
hypotheses do, provided that its names are as it `declared` them. Nothing but a function marked
`@rule` returns one.

A rule checks its arguments with `require`. Whatever else it needs, such as that a denominator is
not zero, it adds to the new theorem's hypotheses, for a later `cut` to remove.
"""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import lru_cache, wraps
from typing import Concatenate, NamedTuple, NoReturn, ParamSpec, TypeVar, cast

from sympy import Basic
from sympy.logic.boolalg import Boolean

from ..terms.cited.law_table import DoesNotApply
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.nodes import endless_parts, is_order_claim, names_in
from ..terms.sorts import real_names
from .elementary import Algebra
from .polynomials import Poly, Unrepresentable
from .sign_sets import ANY_SIGN
from .statements import (
    Converges,
    Known,
    Sign,
    Statement,
    Tends,
    Whole,
    needs_of,
)

Arguments = ParamSpec("Arguments")
Kind = TypeVar("Kind")


class Rejected(Exception):
    """A rule does not apply to what it was given."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


class Trait(StrEnum):
    """What a theorem may take a name to be."""

    REAL = "real"
    INTEGER = "an integer"
    VECTOR = "a vector"
    MATRIX = "a matrix"
    STEADY = "not random"
    CONSTANT = "a constant"

    def is_of(self, name: str, names: Names) -> bool:
        return {
            Trait.REAL: name not in names.vectors and name not in names.matrices,
            Trait.INTEGER: name in names.integers,
            Trait.VECTOR: name in names.vectors - names.matrices,
            Trait.MATRIX: name in names.vectors & names.matrices,
            Trait.STEADY: name not in names.random,
            Trait.CONSTANT: name in names.constants - (names.random - names.maybe_random),
        }[self]


class Sequent:
    """`hypotheses ⊢ statement`, with the rule and the arguments that made it."""

    __slots__ = ("arguments", "declared", "hypotheses", "oracles", "pure", "rule", "statement")
    statement: Statement
    hypotheses: frozenset[Statement]
    declared: frozenset[tuple[str, Trait]]
    oracles: frozenset[str]
    # Whether it holds for any values of its variables, whatever terms they stand for.
    pure: bool
    rule: str
    arguments: tuple[object, ...]

    @property
    def formula(self) -> Boolean:
        """The statement, where it is one of SymPy's formulas."""
        require(isinstance(self.statement, Boolean), "the statement is no formula")
        return self.statement

    def __init__(self) -> None:
        raise TypeError("only a rule of the kernel makes a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise TypeError("a theorem cannot be changed")


class Premises(NamedTuple):
    """Theorems that a rule may draw on, and a way to ask for the signs that it needs."""

    theorems: tuple[Sequent, ...] = ()
    ask: Callable[[Poly], Sequent | None] | None = None


_ABOUT_POLYNOMIALS = (Sign, Whole, Tends)


class Inference(Algebra):
    """One use of a rule, which gathers what its conclusion will rest on."""

    def __init__(self) -> None:
        self.hypotheses: set[Statement] = set()
        self.declared: set[tuple[str, Trait]] = set()
        self.oracles: set[str] = set()
        self.pure = True
        self.known = Known()
        self.needed: set[Statement] = set()
        self.premises: list[Sequent] = []
        self._ask: Callable[[Poly], Sequent | None] | None = None
        self._asked: set[Poly] = set()
        self.primitive_signs: dict[Poly, int] = {}

    def inherit(self, theorem: Sequent, hypotheses: Iterable[Statement]) -> None:
        """Rest on a theorem, with these in the place of its hypotheses."""
        self.hypotheses.update(hypotheses)
        self.declared |= theorem.declared
        self.oracles |= theorem.oracles
        self.pure &= theorem.pure

    def use(self, theorem: Sequent) -> Statement:
        self.inherit(theorem, theorem.hypotheses)
        self.known.add(theorem.statement)
        return theorem.statement

    def use_as(self, kind: type[Kind], theorem: Sequent) -> Kind:
        statement = self.use(theorem)
        require(isinstance(statement, kind), f"the premise is no {kind.__name__}")
        assert isinstance(statement, kind)
        return statement

    def suppose(self, theorem: Sequent, *supposed: Statement) -> Statement:
        """The statement, which holds only where the supposed ones do."""
        known = Known(*supposed)
        self.inherit(theorem, (h for h in theorem.hypotheses if not known.shows(h)))
        return theorem.statement

    def draw_on(self, premises: Premises) -> list[Statement]:
        self._ask = premises.ask
        return [self._take(theorem) for theorem in premises.theorems]

    def _take(self, theorem: Sequent) -> Statement:
        self.premises.append(theorem)
        if isinstance(statement := self.use(theorem), Sign):
            signs = self.primitive_signs.get(statement.poly, ANY_SIGN)
            self.primitive_signs[statement.poly] = signs & statement.signs
        return statement

    def sign(self, poly: Poly) -> int:
        """What the premises say of this very polynomial, so that a replay finds the same."""
        primitive = poly.primitive[1]
        if self._ask and poly.rational is None and primitive not in self._asked:
            self._asked.add(primitive)
            if answer := self._ask(primitive):
                self._take(answer)
        return super().sign(poly)

    def need(self, *statements: Statement) -> None:
        self.needed.update(statements)

    def need_defined(self, *polys: Poly | None) -> None:
        for poly in filter(None, polys):
            self.needed |= needs_of(poly)

    def need_whole(self, poly: Poly) -> None:
        require(poly.has_whole_form, "the polynomial is not plainly an integer")
        self.need(*map(Whole, poly.atoms))

    def declare(self, names: Iterable[str], trait: Trait) -> None:
        self.declared.update([(name, trait) for name in names])

    def admit(self, formula: Basic, integers: frozenset[str]) -> None:
        """Take in a term or a condition about real numbers, which is then needed to be defined."""
        names = real_names(formula)
        require(names is not None and not is_order_claim(formula), "that is not a real formula")
        self.declare(names or (), Trait.REAL)
        self.need(*self.domain(formula, integers))

    def domain(self, formula: Basic, integers: frozenset[str]) -> tuple[Statement, ...]:
        self.pure = False
        self.declare(integers.intersection(names_in(formula)), Trait.INTEGER)
        return _domain(formula, integers)


@lru_cache(maxsize=1 << 13)
def _domain(formula: Basic, integers: frozenset[str]) -> tuple[Statement, ...]:
    endless = [Converges(formula)] if endless_parts(formula) else []
    return (*domain_of(formula, Names(integers=integers)), *endless)


RULES: dict[str, Callable[..., Sequent]] = {}
_FIELDS = [getattr(Sequent, name).__set__ for name in Sequent.__slots__]


def rule(
    conclusion_of: Callable[Concatenate[Inference, Arguments], Statement],
) -> Callable[Arguments, Sequent]:
    """Turn a function that returns a conclusion into one that returns the theorem."""
    name = conclusion_of.__name__
    require(conclusion_of.__module__.startswith(__package__), "a rule belongs in the kernel")

    @wraps(conclusion_of)
    def apply(*args: object) -> Sequent:
        step = Inference()
        try:
            statement = conclusion_of(step, *args)  # type: ignore[call-arg, arg-type]
        except Unrepresentable:
            raise Rejected("a formula is too large, or is defined nowhere") from None
        except DoesNotApply:
            raise Rejected("a term does not have the form that the rule is about") from None
        needed = [need for need in step.needed if not step.known.shows(need)]
        pure = step.pure and all(isinstance(s, _ABOUT_POLYNOMIALS) for s in (statement, *needed))
        used = Premises(tuple(step.premises))
        arguments = tuple(used if isinstance(arg, Premises) else arg for arg in args)
        hypotheses = frozenset(step.hypotheses.union(needed))
        declared, oracles = frozenset(step.declared), frozenset(step.oracles)
        theorem = object.__new__(Sequent)
        values = (arguments, declared, hypotheses, oracles, pure, name, statement)
        for store, value in zip(_FIELDS, values, strict=True):
            store(theorem, value)
        return theorem

    RULES[name] = apply
    return cast(Callable[Arguments, Sequent], apply)

"""A claim: a goal, its hypotheses, and what kind of thing each name is."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from .nodes import (
    BINDERS,
    CALCULUS,
    SPACES,
    VECTORS,
    Expect,
    Indicator,
    MaxOver,
    MinOver,
    bound_by,
    dot,
    has_head,
    norm,
)


@dataclass(frozen=True)
class Names:
    """Declarations. A name that is in none of these is a real variable."""

    integers: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    sequences: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    # Those of `random` that were not declared so, and may be meant as constants.
    maybe_random: frozenset[str] = frozenset()
    # What a hidden constant may depend on.
    constants: frozenset[str] = frozenset()
    # Once a formula is read, these are among the vectors too.
    matrices: frozenset[str] = frozenset()
    # Real variables that are known from outside a formula to be no functions or matrices.
    numbers: frozenset[str] = frozenset()

    def adding(self, **kinds: Iterable[str]) -> "Names":
        new = {k: own for k, v in kinds.items() if (own := frozenset(v) - getattr(self, k))}
        return replace(self, **{k: getattr(self, k) | v for k, v in new.items()}) if new else self

    def __or__(self, other: "Names") -> "Names":
        return self.adding(**{kind.name: getattr(other, kind.name) for kind in fields(other)})

    def is_vector(self, node: Basic) -> bool:
        """Whether a well-typed formula is a vector."""
        if isinstance(node, Symbol | AppliedUndef):
            return node.name in self.vectors
        if not self.vectors or isinstance(node, norm | dot):
            return False
        if isinstance(node, sp.Sum | Expect):
            return self.is_vector(node.args[0])
        if isinstance(node, sp.Piecewise):
            return any(self.is_vector(value) for value, _ in node.args)
        return isinstance(node, sp.Add | sp.Mul) and any(map(self.is_vector, node.args))

    def is_integer(self, node: Expr) -> bool:
        """Whether the form of a formula shows it to be an integer."""
        if isinstance(node, Symbol | AppliedUndef):
            return node.name in self.integers
        if node.is_Integer or isinstance(node, sp.floor | sp.ceiling | Indicator):
            return True
        if isinstance(node, sp.Sum | sp.Product | MaxOver | MinOver):
            return self.under(node).is_integer(node.args[0])
        if node.is_Pow:
            return bool(node.exp.is_Integer and node.exp >= 0 and self.is_integer(node.base))
        closed = sp.Add | sp.Mul | sp.Max | sp.Min | sp.Abs | sp.factorial | sp.binomial
        return isinstance(node, closed) and all(map(self.is_integer, node.args))

    def under(self, binder: Basic) -> "Names":
        """The declarations inside a binder, whose variable has the sort that its limit gives."""
        assert isinstance(binder, BINDERS)
        index, (variable, over, *_) = bound_by(binder), binder.args[1]
        real = over in SPACES or isinstance(binder, CALCULUS)
        return replace(
            self,
            integers=self.integers - {variable.name} if real else self.integers | index,
            vectors=self.vectors | index if over == VECTORS else self.vectors - index,
            matrices=self.matrices - index,
            random=self.random - index,
            maybe_random=self.maybe_random - index,
            constants=self.constants - index,
        )


@dataclass(frozen=True)
class Claim:
    """`goal` holds wherever all of `given` are defined and hold; that set is the region.

    A goal or hypothesis is a relation, or `ForAll`, `And`, `Or` or `Implies` of them.
    """

    goal: Boolean
    given: tuple[Boolean, ...] = ()
    names: Names = field(default_factory=Names)
    # What the goal, as typed, needs in order to be defined; `x/x` has lost it on construction.
    defined: tuple[Boolean, ...] = ()

    @property
    def has_calculus(self) -> bool:
        return any(has_head(formula, *CALCULUS) for formula in (self.goal, *self.given))

    def with_goal(self, goal: Boolean) -> "Claim":
        return Claim(goal, self.given, self.names)

    def assuming(self, *hypotheses: Boolean) -> "Claim":
        return replace(self, given=(*self.given, *hypotheses))

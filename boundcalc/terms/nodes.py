"""The SymPy nodes that formulas use beyond SymPy's own.

Variables are plain `Symbol`s with no assumptions, so that one name is always one symbol; what is
an integer, a vector or random is said by `Names`. A sequence entry `r[t]` and a function value
`f(x)` are both applications of an undefined function, an *unknown*.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from sympy import (
    Atom,
    Basic,
    Expr,
    Function,
    Integral,
    Lambda,
    Product,
    Sum,
    Symbol,
    Tuple,
    oo,
    true,
)
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.logic.boolalg import Boolean, Implies


class norm(Function):
    """The Euclidean norm of a vector of any dimension."""

    nargs = 1


class dot(Function):
    """The inner product of two vectors."""

    nargs = 2


class Expect(Function):
    """`Expect(X)` over the random names; `Expect(X, Y, ...)` is conditional on `Y, ...`."""


# `Expect(X, past[t])` conditions on what is known at time t, which grows with t.
PAST = "past"


class BigO(Function):
    """Some term that is at most a constant times the argument."""

    nargs = 1


class Indicator(Expr):
    """1 where the relation `args[0]` holds and 0 elsewhere."""

    is_commutative = True


class Held(Expr):
    """A number too large to write out, such as `factorial(10^9)`; `args[0]` is its formula."""

    is_commutative = True
    is_number = False


class Reals(Atom):
    """All the real numbers, as what a variable runs over."""


class Vectors(Atom):
    """All the vectors, in the dimension that the others have."""


REALS, VECTORS = SPACES = Reals(), Vectors()


class _Binder(Basic):
    """A node `(body, limit)`. The limit is a variable, and then what it runs over."""

    def __new__(cls, body: Basic, limit: Iterable[Basic | int]) -> Self:
        node: Self = Basic.__new__(cls, body, Tuple(*limit))
        return node

    @property
    def bound_symbols(self) -> list[Symbol]:
        return [self.args[1][0]]

    @property
    def free_symbols(self) -> set[Symbol]:
        body, (variable, *ends) = self.args
        return set(body.free_symbols - {variable}).union(*(end.free_symbols for end in ends))


class MaxOver(_Binder, Expr):
    """The largest value of the body over a range, which must not be empty."""

    is_commutative = True


class MinOver(_Binder, Expr):
    """The least value of the body over a range, which must not be empty."""

    is_commutative = True


class LimitOf(_Binder, Expr):
    """The limit is `(x, place, side)`: from above (1), from below (−1), or from both sides (0)."""

    is_commutative = True


class ForAll(_Binder, Boolean):
    """The body holds for every value of a variable, whose sort the limit gives.

    | Limit | The variable is |
    |---|---|
    | `(t, lo, hi)` | An integer from `lo` to `hi`, either of which may be infinite |
    | `(s, REALS)`, or just `s` | A real number |
    | `(u, VECTORS)` | A vector |

    Any further guard is a premise of the body, which need be defined only where that holds.
    """

    def __new__(
        cls, body: Boolean, limit: Symbol | Iterable[Basic | int], guard: Boolean | None = None
    ) -> Self:
        body = body if guard is None or guard is true else Implies(guard, body, evaluate=False)
        return super().__new__(cls, body, (limit, REALS) if isinstance(limit, Atom) else limit)


class Independent(Boolean):
    """Its terms are mutually independent; or, if it has only a name, that sequence's entries."""


class _OrderRelation(Boolean):
    rel_op: str

    @property
    def lhs(self) -> Expr:
        return self.args[0]

    @property
    def rhs(self) -> Expr:
        return self.args[1]


class Lesssim(_OrderRelation):
    """lhs ≤ C·rhs on the whole region, for a C that depends only on the declared constants."""

    rel_op = "<~"


class Asymp(_OrderRelation):
    """`Lesssim` in both directions."""

    rel_op = "≍"


# Each has the arguments `(body, (index, lo, hi))`, but for `ForAll` over one of the `SPACES`.
# An empty sum is 0 and an empty product 1.
# The variable of an integral or a limit is real.
CALCULUS = (Integral, LimitOf)
BINDERS = (Sum, Product, MaxOver, MinOver, ForAll, *CALCULUS)


@lru_cache(maxsize=1 << 12)
def sequence(name: str) -> UndefinedFunction:
    """The unknown whose entries are written `name[t]`."""
    return _with_kept_key(Function(name, is_sequence_entry=True))


@lru_cache(maxsize=1 << 12)
def function(name: str) -> UndefinedFunction:
    """The unknown whose values are written `name(x)`."""
    return _with_kept_key(Function(name))


def _with_kept_key(head: UndefinedFunction) -> UndefinedFunction:
    """SymPy works a head's key out anew each time that it hashes or compares one."""
    key = head.class_key()
    head.class_key = staticmethod(lambda: key)
    return head


def is_entry(node: Basic) -> bool:
    """Whether the node is an entry of a sequence."""
    return isinstance(node, AppliedUndef) and getattr(node, "is_sequence_entry", False)


def is_past(node: Basic) -> bool:
    """Whether the node is `past[t]`, a member of the filtration."""
    return is_entry(node) and node.name == PAST and len(node.args) == 1


def subterms(node: Basic) -> list[Basic]:
    """Each distinct subterm once. A bound repeats its parts, and SymPy's `atoms` revisits them."""
    found, seen = [node], {node}
    for parent in found:
        for arg in parent.args:
            if arg not in seen:
                seen.add(arg)
                found.append(arg)
    return found


@lru_cache(maxsize=1 << 14)
def size(node: Basic) -> int:
    """The number of nodes, counting a repeated part each time."""
    return 1 + sum(map(size, node.args))


@lru_cache(maxsize=1 << 16)
def heads(node: Basic) -> frozenset[type]:
    """The classes of the node and of all its parts."""
    return frozenset([type(node)]).union(*map(heads, node.args))


def has_head(node: Basic, *wanted: type) -> bool:
    """`node.has` for classes without subclasses, which walks no tree twice."""
    return not heads(node).isdisjoint(wanted)


def is_order_claim(relation: Basic) -> bool:
    """Whether the relation speaks of orders of magnitude."""
    return has_head(relation, Lesssim, Asymp, BigO)


@lru_cache(maxsize=1 << 14)
def endless_parts(node: Basic) -> frozenset[Basic]:
    """The sums, products and extrema of infinitely many terms, integrals and limits."""
    own = isinstance(node, Sum | Product | MaxOver | MinOver) and node.args[1].has(oo, -oo)
    return frozenset([node] if own or isinstance(node, CALCULUS) else []).union(
        *map(endless_parts, node.args)
    )


@lru_cache(maxsize=1 << 14)
def unknowns(node: Basic) -> frozenset[str]:
    """The names of the sequences and functions."""
    own = (node.name,) if isinstance(node, AppliedUndef) else ()
    return frozenset(own).union(*map(unknowns, node.args))


def has_space(node: Basic) -> bool:
    """Whether it speaks, at any depth, of all reals or all vectors."""
    return has_head(node, Reals, Vectors)


def bound_over_spaces(node: Basic) -> set[Symbol]:
    """The variables that run over all reals or all vectors."""
    limits = (each.args[1] for each in (node.atoms(ForAll) if has_space(node) else ()))
    return {variable for variable, over, *_ in limits if over in SPACES}


def bound_by(binder: Basic) -> frozenset[str]:
    """The name of the index. A sequence or a function of that name stays free, as does the name."""
    body, (index, *_) = binder.args
    return frozenset([index.name]) - unknowns(body)


@lru_cache(maxsize=1 << 14)
def free(node: Basic) -> frozenset[Symbol]:
    """`free_symbols`, remembered."""
    if isinstance(node, Symbol):
        return frozenset((node,))
    if isinstance(node, BINDERS):
        body, (index, *ends) = node.args
        return (free(body) - {index}).union(*map(free, ends))
    return frozenset().union(*map(free, node.args))


def names_in(node: Basic) -> set[str]:
    """The names of the free variables, sequences and functions."""
    return set(_names_in(node))


@lru_cache(maxsize=65536)
def _names_in(node: Basic) -> frozenset[str]:
    if isinstance(node, Symbol):
        return frozenset({node.name})
    if isinstance(node, BINDERS) and len(node.args) == 2:
        body, (_, *ends) = node.args
        return (_names_in(body) - bound_by(node)).union(*map(_names_in, ends))
    if isinstance(node, Lambda):
        return _names_in(node.expr) - {variable.name for variable in node.variables}
    own = {node.name} if isinstance(node, AppliedUndef) else set()
    return frozenset(own.union(*map(_names_in, node.args)))

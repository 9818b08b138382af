"""What is known and learnt while one formula is built, and a position among its factors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ...core.errors import LimitError, ParseError
from ...core.limits import MAX_NESTING, MAX_TOTAL_BITS
from ...terms import linear_algebra as la
from ...terms.build import rational_truth, relation
from ...terms.claims import Names
from ...terms.domains import keeping_endless, own_conditions
from ...terms.linear_algebra import is_matrix
from ..exact_numbers import built
from ..grammar import Node, bracket_of, kind_of, source, split_scripts, start_of
from ..sorts.token_pieces import INDEX, key_of, letter_of
from ..sorts.usage import Usage, Use, is_declared, is_declared_number
from ..spelling import USUAL_FUNCTIONS, is_latex

Value = TypeVar("Value")
NOT_REAL = (sp.I, sp.zoo, sp.nan)
INFIX = ("TIMES", "OVER", "POWER", "SIGN")
# Each `SUP`, `SUB` or `MARK` on an atom, with its argument.
Scripts = list[tuple[Node, Node]]


@dataclass(frozen=True)
class Abbreviation:
    formula: Basic
    parameters: tuple[Symbol, ...] = ()
    # What the formula as typed needs in order to be defined.
    defined: tuple[Boolean, ...] = ()


@dataclass(frozen=True)
class Scope:
    """The declarations under which a formula is read."""

    names: Names = field(default_factory=Names)
    abbreviations: Mapping[str, Abbreviation] = field(default_factory=dict)
    # The indices of enclosing `for` clauses.
    indices: frozenset[str] = frozenset()
    # Whether text is LaTeX even without a backslash or a brace.
    latex: bool = False
    # The forms in which names were met: a LaTeX letter "bold" or "light"; `gamma` as "variable"
    # or, spelt so, as "function"; an undeclared sequence "bracketed" or "subscripted"; in LaTeX,
    # a sequence with its index "above" or "below"; a function that may be a factor as "guessed";
    # an undeclared integer as "counter".
    forms: frozenset[tuple[str, str]] = frozenset()
    # Whether an undeclared `f(x)` is taken as a function, where no verdict depends on it.
    infers_functions: bool = False
    # How the names are used in all that is read together.
    usage: Usage = field(default_factory=Usage)
    # Which names are refused for what they may be. A file's statement cannot be skipped as a
    # display can, so it has fewer doubts, and takes `h(a + b)` for a function if it must.
    doubts: Literal["all", "matrices", "none"] = "all"

    @cached_property
    def two_weights(self) -> frozenset[str]:
        """The letters met both bold and light, so that the bold one needs a name of its own."""
        return frozenset(
            n for n, form in self.forms if form == "bold" and (n, "light") in self.forms
        )

    def reads_like(self, other: "Scope") -> bool:
        """Whether what was learnt between two scopes leaves every reading as it was."""
        first, second = (
            (
                s.names.sequences,
                s.names.functions,
                s.names.integers,
                s.names.matrices,
                s.two_weights,
            )
            for s in (self, other)
        )
        return first == second


@dataclass(frozen=True)
class WrittenLink:
    """One relation of a chain, what it needs in order to be defined, and where its sign is."""

    relation: Boolean
    defined: tuple[Boolean, ...]
    offset: int
    # Whether the sign was `:=`.
    defines: bool = False


def _of_matrix(head: type[Basic], args: tuple[Basic, ...]) -> tuple[type[Basic], tuple[Basic, ...]]:
    """The operation that a function of numbers is for a matrix."""
    if head is sp.Pow and args[0] is sp.E:
        return la.matrix_exp, args[1:]
    if head is sp.Pow and args[1] == -1:
        return la.inverse, args[:1]
    heads = {sp.Pow: la.matrix_power, sp.exp: la.matrix_exp, sp.log: la.matrix_log}
    return heads.get(head, head), args


class ReadingState(ABC):
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope
        self.latex = scope.latex or is_latex(text)
        self.times = r"\cdot" if self.latex else "*"
        self.names = la.with_matrix_sorts(scope.names)
        # How this formula alone uses its names, and how all do.
        self.own_usage, self.usage = Usage(), scope.usage
        self.indices = scope.indices
        self.needs: list[Boolean] = []
        self.forms = set(scope.forms)
        # Why the variable of a clause was not bound.
        self.left_free = ""
        self.variables: set[str] = set()
        self.expanded_size = 0
        self._bits = 0
        self._depth = 0

    @abstractmethod
    def expression(self, node: Node) -> Expr: ...

    @abstractmethod
    def factors(self, node: Node) -> list[Expr]:
        """The factors of a product, kept apart: SymPy would multiply `2(x + y)` out."""

    @abstractmethod
    def condition(self, node: Node) -> Boolean: ...

    def error(self, reason: str, node: Node) -> ParseError:
        return ParseError(reason, self.text, start_of(node))

    def source(self, node: Node, last: Node = None) -> str:
        return source(node, self.text, last)

    def two_readings(self, first: Node, last: Node, one: str, other: str) -> ParseError:
        return self.error(
            f"{self.source(first, last)} has two readings: write {one} or {other}", first
        )

    def make(self, at: Node, head: type[Basic], *args: Basic) -> Basic:
        """`head(*args)`, with what it needs in order to be defined put on record."""
        if self.names.matrices and any(is_matrix(arg, self.names) for arg in args):
            head, args = _of_matrix(head, args)
        needs = own_conditions(head, args, self.inner_names)
        if any(rational_truth(condition) is False for condition in needs):
            raise self.error("this has no real value", at)
        self.needs += needs
        value = keeping_endless(built(head, *args), args)
        if not any(getattr(a, "free_symbols", True) for a in args) and value.has(*NOT_REAL):
            raise self.error("this has no real value", at)
        return self.counted(value)

    def coordinate(self, vector: Expr, i: Expr) -> Expr:
        self.declare(integers=[x.name for x in i.free_symbols if x.name not in self.indices])
        self.needs += [relation(i, ">=", 1), relation(i, "<=", la.dimension(vector))]
        return la.coordinate(vector, i)

    def is_exponent(self, subscript: Expr) -> bool:
        """Whether the subscript of a norm is a p, and not a matrix, a point or a label."""
        return all(
            x.name in ("p", "q") or self.usage.shows(key_of(x.name), Use.COMPARED)
            for x in subscript.free_symbols
        ) and not (self.scope.latex and subscript.free_symbols - set(sp.symbols("p q")))

    def counted(self, value: Expr) -> Expr:
        """Keep the exact numbers of a formula small enough, together, to multiply quickly."""
        if isinstance(value, sp.Expr) and (number := value.as_coeff_Mul()[0]).is_Rational:
            self._bits += number.p.bit_length() + number.q.bit_length()
            if self._bits > MAX_TOTAL_BITS:
                raise LimitError(f"the formula's numbers need more than {MAX_TOTAL_BITS:,} bits")
        return value

    def declare(self, **kinds: list[str]) -> None:
        if not all(getattr(self.names, kind).issuperset(names) for kind, names in kinds.items()):
            self.names = self.names.adding(**kinds)

    def is_number(self, key: str) -> bool:
        """Whether a name before brackets is known to be a number, so that it multiplies them."""
        names, letter = self.names, letter_of(key)
        if key in self.indices or is_declared_number(key, names):
            return True
        if is_declared(key, names.vectors) or self.usage.is_vector(key, names):
            return False
        if letter not in USUAL_FUNCTIONS:
            inferred = self.forms & {(letter, "subscripted"), (letter, "bracketed")}
            if INDEX in key and is_declared(key, names.sequences) and not inferred:
                return True
            # The letter may be a function's in another part of a paper.
            own = self.own_usage
            if own.shows(key, Use.OPERAND) and not own.shows(key, Use.FUNCTION):
                return True
        return self.usage.shows_number(key, by_custom=self.scope.infers_functions)

    @property
    def inner_names(self) -> Names:
        """The declarations here, where the enclosing indices are integers."""
        if not self.indices:
            return self.names
        return replace(self.names, integers=self.names.integers | self.indices)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"the formula is nested more than {MAX_NESTING} deep")
        yield
        self._depth -= 1

    def recording(self, read: Callable[[], Value]) -> tuple[Value, list[Boolean]]:
        """What `read` returns, and its domain conditions, which are not yet put on record."""
        outer, self.needs = self.needs, []
        value = read()
        inner, self.needs = self.needs, outer
        return value, list(dict.fromkeys(inner))


class FactorRun(ABC):
    def __init__(self, context: ReadingState, node: Node) -> None:
        self.context = context
        self.nodes: list[Node] = node.children if kind_of(node) == "term" else [node]
        self.position = 0
        # The indices of the sums that reach to the end of this run, each with its sign.
        self.open_indices: dict[str, Node] = {}

    @abstractmethod
    def factor(self) -> Expr:
        """The value of the next factor, with its sign and its power."""

    @abstractmethod
    def factors(self) -> list[tuple[Expr, Node]]:
        """The rest of the run, as factors, each with the node that it starts at."""

    @abstractmethod
    def scripted(self, value: Expr, scripts: Scripts) -> Expr:
        """The value under its powers and marks."""

    def ahead(self, distance: int = 0) -> Node:
        position = self.position + distance
        return self.nodes[position] if position < len(self.nodes) else None

    def peek(self) -> str | None:
        return kind_of(self.nodes[self.position]) if self.position < len(self.nodes) else None

    def take(self) -> Node:
        self.position += 1
        return self.last

    @property
    def last(self) -> Node:
        return self.nodes[self.position - 1]

    def adjacent(self) -> Node:
        """The atom of the factor that follows with no sign between, if there is one."""
        return None if self.peek() in (None, *INFIX) else split_scripts(self.ahead())[0]

    def adjacent_bracket(self) -> str | None:
        return None if (atom := self.adjacent()) is None else bracket_of(atom)

"""What is known, and what is learnt, while one formula is built."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import sympy as sp

from ...core.errors import LimitError, ParseError
from ...core.limits import MAX_NESTING, MAX_TOTAL_BITS
from ...terms.build import rational_truth
from ...terms.claims import Names
from ...terms.domains import for_each_index, keeping_endless, own_conditions
from ..grammar import Node, source, start_of
from ..sorts.usage import Usage
from ..spelling import is_latex
from .holding import built

NOT_REAL = (sp.I, sp.zoo, sp.nan)


@dataclass(frozen=True)
class Abbreviation:
    formula: Any
    parameters: tuple[Any, ...] = ()
    # What the formula as typed needs in order to be defined.
    defined: tuple[Any, ...] = ()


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
    # a sequence with its index "above" or "below"; a function that may be a factor as "guessed".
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
            (s.names.sequences, s.names.functions, s.names.integers, s.two_weights)
            for s in (self, other)
        )
        return first == second


@dataclass(frozen=True)
class Link:
    """One relation of a chain, what it needs in order to be defined, and where its sign is."""

    relation: Any
    defined: tuple[Any, ...]
    offset: int
    # Whether the sign was `:=`.
    defines: bool = False


class Context(ABC):
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope
        self.latex = scope.latex or is_latex(text)
        self.times = r"\cdot" if self.latex else "*"
        self.names = scope.names
        # How this formula alone uses its names, and how all do.
        self.own_usage, self.usage = Usage(), scope.usage
        self.indices = scope.indices
        self.needs: list[Any] = []
        self.forms = set(scope.forms)
        # Whether a clause said "for all" of a variable that is no index.
        self.quantifies_reals = False
        self.variables: set[str] = set()
        self.expanded_size = 0
        self._bits = 0
        self._depth = 0

    @abstractmethod
    def expression(self, node: Node) -> Any: ...

    @abstractmethod
    def factors(self, node: Node) -> list[Any]:
        """The factors of a product, kept apart: SymPy would multiply `2(x + y)` out."""

    @abstractmethod
    def condition(self, node: Node) -> Any: ...

    def error(self, reason: str, node: Node) -> ParseError:
        return ParseError(reason, self.text, start_of(node))

    def source(self, node: Node, last: Node = None) -> str:
        return source(node, self.text, last)

    def two_readings(self, first: Node, last: Node, one: str, other: str) -> ParseError:
        return self.error(
            f"{self.source(first, last)} has two readings: write {one} or {other}", first
        )

    def make(self, at: Node, head: Any, *args: Any) -> Any:
        """`head(*args)`, with what it needs in order to be defined put on record."""
        needs = own_conditions(head, args, self.inner_names)
        if any(rational_truth(condition) is False for condition in needs):
            raise self.error("this has no real value", at)
        self.needs += needs
        value = keeping_endless(built(head, *args), args)
        if not any(getattr(a, "free_symbols", True) for a in args) and value.has(*NOT_REAL):
            raise self.error("this has no real value", at)
        return self.counted(value)

    def counted(self, value: Any) -> Any:
        """Keep the exact numbers of a formula small enough, together, to multiply quickly."""
        if isinstance(value, sp.Expr) and (number := value.as_coeff_Mul()[0]).is_Rational:
            self._bits += number.p.bit_length() + number.q.bit_length()
            if self._bits > MAX_TOTAL_BITS:
                raise LimitError(f"the formula's numbers need more than {MAX_TOTAL_BITS:,} bits")
        return value

    def declare(self, **kinds: list[str]) -> None:
        if not all(getattr(self.names, kind).issuperset(names) for kind, names in kinds.items()):
            self.names = self.names.adding(**kinds)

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

    def recording(self, read: Callable[[], Any]) -> tuple[Any, list[Any]]:
        """What `read` returns, and its domain conditions, which are not yet put on record."""
        outer, self.needs = self.needs, []
        value = read()
        inner, self.needs = self.needs, outer
        return value, list(dict.fromkeys(inner))

    def under(self, limit: Any, read: Callable[[], Any]) -> Any:
        """What `read` returns with the index of `limit` bound."""
        outer = self.indices
        self.indices = outer | {limit[0].name}
        value, needs = self.recording(read)
        self.indices = outer
        self.needs += [for_each_index(condition, limit) for condition in needs]
        return value

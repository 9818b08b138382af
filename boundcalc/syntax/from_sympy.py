"""A user's SymPy object as a formula of ours: plain symbols, exact numbers, known nodes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ..core.errors import BoundcalcError
from ..terms import nodes
from ..terms.build import build, fresh_symbol, relation
from ..terms.claims import Names
from ..terms.functions import BY_HEAD, digamma, trigamma
from .assumptions import INTEGER, Fact, at_each_use, conditions_on, kept_facts
from .building.order_terms import WrittenO, combined, compared
from .declarations import canonical_name
from .numbers import exact
from .size import checked_size
from .spelling import VARIANTS

_HEADS = {
    *BY_HEAD, trigamma, sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min, sp.Abs, sp.floor, sp.ceiling,
    sp.factorial, sp.binomial, sp.And, sp.Or, sp.Not, sp.Implies, sp.Ne, nodes.norm, nodes.dot,
    nodes.Expect, nodes.BigO, nodes.Indicator, nodes.Asymp,
}  # fmt: skip
_NOTHING_ASSUMED = frozenset({("commutative", True)})


class Import:
    """Converts objects that are read together, and gathers what their assumptions said."""

    def __init__(self, names: Names, together: Sequence[Any] = ()) -> None:
        self.names = names
        # The names of which more than integrality is assumed, and the free `Dummy`s.
        self.restricted: set[str] = set()
        self.dummies: list[sp.Dummy] = []
        self._facts: dict[str, tuple[Fact, ...]] = {}
        self._together = together
        self._on_symbols: list[Any] = []
        self._owners: dict[str, dict[str, tuple[Any, ...]]] = {}
        self._seen: dict[Any, Any] = {}
        self._indices: dict[Any, Any] = {}

    def hypotheses(self, formula: Any) -> tuple[Any, ...]:
        """What the assumptions met so far say of the symbols, and of a formula's unknowns."""
        uses = at_each_use(formula, self._facts, self.names) if self._facts else ()
        return tuple(dict.fromkeys((*self._on_symbols, *uses)))

    def formula(self, node: Any) -> Any:
        if node not in self._seen:
            self._seen[node] = self._converted(node)
        return self._seen[node]

    def _converted(self, node: Any) -> Any:
        if node.is_Rational or isinstance(node, nodes.Held):
            return node
        if node in (sp.E, sp.pi, sp.true, sp.false):
            return node
        if node.is_Float:
            return exact(
                float(node) if node._prec <= 53 and sp.Float(float(node)) == node else node
            )
        if isinstance(node, sp.Symbol | sp.Idx):
            return self._symbol(node)
        if isinstance(node, sp.Indexed):
            name = self._declare("sequence", node.base.label, node.base.assumptions0)
            self.names = self.names.adding(sequences=[name])
            return nodes.sequence(name)(*map(self.formula, node.indices))
        if isinstance(node, AppliedUndef):
            kind = "sequence" if nodes.is_entry(node) else "function"
            name = self._declare(kind, node.func, node.func.default_assumptions)
            self.names = self.names.adding(**{f"{kind}s": [name]})
            unknown = nodes.sequence if kind == "sequence" else nodes.function
            return unknown(name)(*map(self.formula, node.args))
        if isinstance(node, nodes.BINDERS):
            return self._binder(node.func, *node.args)
        if isinstance(node, sp.Piecewise):
            return build(sp.Piecewise, *(tuple(map(self.formula, pair)) for pair in node.args))
        if isinstance(node, WrittenO):
            return nodes.BigO(self.formula(node.args[0]))
        if node.func in _HEADS:
            args = tuple(map(self.formula, node.args))
            if args == node.args:
                return node
            if node.func in (sp.Add, sp.Mul) and any(map(nodes.is_order_claim, args)):
                return combined(node.func, args)
            return build(node.func, *args)
        if isinstance(node, sp.Rel | nodes.Lesssim):
            return compared(self.formula(node.lhs), node.rel_op, self.formula(node.rhs))
        if isinstance(node, sp.tan):
            argument = self.formula(node.args[0])
            return sp.sin(argument) / sp.cos(argument)
        if isinstance(node, sp.polygamma) and node.args[0] == 0:
            return digamma(self.formula(node.args[1]))
        if not node.args:
            raise BoundcalcError(f"{node} is not a real number")
        raise BoundcalcError(f"SymPy's {type(node).__name__} is not part of the formula language")

    def _symbol(self, symbol: Any) -> Any:
        label = symbol.label if isinstance(symbol, sp.Idx) else symbol
        if not isinstance(label, sp.Symbol):
            return self.formula(label)
        ends = (symbol.lower, symbol.upper) if isinstance(symbol, sp.Idx) else (None, None)
        plain = sp.Symbol(self._declare("variable", label, label.assumptions0))
        if plain.name in self._facts:
            self._on_symbols += conditions_on(plain, self._facts[plain.name])
        for sign, end in zip((">=", "<="), ends, strict=True):
            if end is not None and not end.is_infinite:
                self.restricted.add(plain.name)
                self._on_symbols.append(relation(plain, sign, self.formula(end)))
        return plain

    def _declare(self, kind: str, label: Any, assumptions: Mapping[str, bool | None]) -> str:
        """The name of a free variable, sequence or function, which no other may have."""
        name = _name(label.name)
        if isinstance(label, sp.Dummy):
            name = self.name_of(label)
            self.dummies.append(label)
        said = frozenset((k, truth) for k, truth in assumptions.items() if truth is not None)
        facts = () if said <= _NOTHING_ASSUMED else kept_facts(name, said)
        owners = self._owners.setdefault(name, {})
        spelling, _ = owners.setdefault(kind, (label.name, facts))
        if spelling != label.name:
            raise BoundcalcError(f"{spelling} and {label.name} would be one name here; rename one")
        if any(other != facts for _, other in owners.values()):
            raise BoundcalcError(
                f"two SymPy objects with different assumptions are both called {name}; "
                "use one of them throughout, or rename the other"
            )
        if set(facts) - {INTEGER}:
            self._facts[name] = facts
            self.restricted.add(name)
        if INTEGER in facts:
            self.names = self.names.adding(integers=[name])
        return name

    def name_of(self, dummy: Any) -> str:
        """A `Dummy`'s name, with a number if other symbols share it."""
        name = _name(dummy.name)
        symbols = set().union(*(formula.atoms(sp.Symbol) for formula in self._together))
        namesakes = [s for s in symbols | {dummy} if _name(s.name) == name]
        if len(namesakes) == 1:
            return name
        order = sorted(s.dummy_index for s in namesakes if isinstance(s, sp.Dummy))
        return f"{name}_dummy{order.index(dummy.dummy_index) + 1}"

    def _binder(self, head: Any, body: Any, *limits: Any) -> Any:
        if not limits:
            return self.formula(body)
        index, *ends = limits[-1]
        if len(ends) != 2:
            raise BoundcalcError(f"the index {index} has no limits")
        lo, hi = (end if end == sp.oo else self.formula(end) for end in ends)
        plain = self._index(index, [body, *limits[:-1]])
        # What is assumed of an index is no hypothesis.
        outside = self._seen, self._indices
        self._indices = self._indices | {index: plain}
        self._seen = dict(self._indices)
        value = self._binder(head, body, *limits[:-1])
        self._seen, self._indices = outside
        return build(head, value, (plain, lo, hi))

    def _index(self, index: Any, scope: Sequence[Any]) -> Any:
        """A plain symbol for an index, which captures no namesake within its scope."""
        label = index.label if isinstance(index, sp.Idx) else index
        others = {s for node in scope for s in nodes.subterms(node) if isinstance(s, sp.Symbol)}
        taken = [sp.Symbol(_name(symbol.name)) for symbol in others - {label}]
        outer = [plain for bound, plain in self._indices.items() if bound != index]
        return fresh_symbol(_name(label.name), *taken, *outer)


def assumed_of(objects: Sequence[Any], names: Names) -> tuple[list[Any], Names]:
    """The hypotheses and declarations of objects that will then be read one at a time."""
    together = Import(names, objects)
    for node in objects:
        checked_size(node)
    values = [together.formula(node) for node in objects]
    if any(together.name_of(dummy) != _name(dummy.name) for dummy in together.dummies):
        raise BoundcalcError("a Dummy shares its name with another symbol; rename one")
    return [h for value in values for h in together.hypotheses(value)], together.names


@lru_cache(maxsize=4096)
def _name(name: str) -> str:
    """Our name for a symbol called `θ` or `\\hat\\sigma`; any other keeps its own."""
    if name.isascii() and name.isidentifier():
        return VARIANTS.get(name, name)
    try:
        return canonical_name(name)
    except BoundcalcError:
        return name

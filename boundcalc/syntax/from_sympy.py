"""A user's SymPy object as a formula of ours: plain symbols, exact numbers, known nodes.

What SymPy assumes of a symbol, an `IndexedBase` or a `Function` becomes a hypothesis.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.facts import InconsistentAssumptions
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError
from ..terms import nodes
from ..terms.build import build, fresh_symbol, relation
from ..terms.claims import Names
from ..terms.domains import domain_of
from ..terms.extrema_over_spaces import as_supremum
from ..terms.functions import BY_HEAD, digamma, trigamma
from ..terms.nodes import BINDERS, REALS, VECTORS, ForAll, names_in
from .building.order_terms import WrittenO, combined, compared
from .declarations import canonical_name
from .exact_numbers import exact
from .parsing import checked_size
from .spelling import VARIANTS

_HEADS = {
    *BY_HEAD, trigamma, sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min, sp.Abs, sp.floor, sp.ceiling,
    sp.factorial, sp.binomial, sp.And, sp.Or, sp.Not, sp.Implies, sp.Ne, nodes.norm, nodes.dot,
    nodes.Expect, nodes.BigO, nodes.Indicator, nodes.Asymp, nodes.Independent,
}  # fmt: skip
_NOTHING_ASSUMED = frozenset({("commutative", True)})
# An assumption's name and truth, such as ("positive", True).
Property = tuple[str, bool]
INTEGER: Property = ("integer", True)


class Import:
    """Converts objects that are read together, and gathers what their assumptions said."""

    def __init__(self, names: Names, together: Sequence[Basic] = ()) -> None:
        self.names = names
        # The names of which more than integrality is assumed, and the free `Dummy`s.
        self.restricted: set[str] = set()
        self.dummies: list[sp.Dummy] = []
        self._facts: dict[str, tuple[Property, ...]] = {}
        self._together = together
        self._on_symbols: list[Boolean] = []
        self._owners: dict[str, dict[str, tuple[object, ...]]] = {}
        self._seen: dict[Basic, Basic] = {}
        self._indices: dict[Basic, Basic] = {}

    def hypotheses(self, formula: Basic) -> tuple[Boolean, ...]:
        """What the assumptions met so far say of the symbols, and of a formula's unknowns."""
        uses = at_each_use(formula, self._facts, self.names) if self._facts else ()
        return tuple(dict.fromkeys((*self._on_symbols, *uses)))

    def formula(self, node: Basic) -> Basic:
        if node not in self._seen:
            self._seen[node] = self._converted(node)
        return self._seen[node]

    def _converted(self, node: Basic) -> Basic:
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
        if isinstance(node, sp.Limit):
            body, x, place, way = node.args
            side = 0 if place.is_infinite else {"+": 1, "-": -1}.get(str(way), 0)
            return self._binder(nodes.LimitOf, body, sp.Tuple(x, place, side))
        if sup := as_supremum(node):
            plain = self._index(sup.variable, [sup.body])
            with self._binding(sup.variable, plain):
                body, guard = self.formula(sup.body), self.formula(sup.guard)
            return sup._replace(body=body, variable=plain, guard=guard).node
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

    def _symbol(self, symbol: Expr) -> Basic:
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

    def _declare(self, kind: str, label: Basic, assumptions: Mapping[str, bool | None]) -> str:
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

    def name_of(self, dummy: Symbol) -> str:
        """A `Dummy`'s name, with a number if other symbols share it."""
        name = _name(dummy.name)
        symbols = set().union(*(formula.atoms(sp.Symbol) for formula in self._together))
        namesakes = [s for s in symbols | {dummy} if _name(s.name) == name]
        if len(namesakes) == 1:
            return name
        order = sorted(s.dummy_index for s in namesakes if isinstance(s, sp.Dummy))
        return f"{name}_dummy{order.index(dummy.dummy_index) + 1}"

    def _binder(self, head: type[Basic], body: Basic, *limits: sp.Tuple) -> Basic:
        if not limits:
            return self.formula(body)
        index, *ends = limits[-1]
        if head is ForAll and ends in ([REALS], [VECTORS]):
            return self._for_all(body, index, *ends)
        if len(ends) != 2:
            raise BoundcalcError(f"the index {index} has no limits")
        endless = (sp.oo, -sp.oo) if head in (ForAll, *nodes.CALCULUS) else (sp.oo,)
        lo, hi = (end if end in endless else self.formula(end) for end in ends)
        plain = self._index(index, [body, *limits[:-1]])
        with self._binding(index, plain):
            return build(head, self._binder(head, body, *limits[:-1]), (plain, lo, hi))

    def _for_all(self, body: Basic, variable: Symbol, space: Basic) -> Basic:
        """The variable has its declared sort, and what SymPy assumes of it is a guard."""
        plain, name = self._index(variable, [body]), _name(variable.name)
        if name in self.names.random:
            raise BoundcalcError(f"ForAll cannot run over the random {name}; use a new letter")
        facts = kept_facts(name, frozenset(variable.assumptions0.items()))
        over = [VECTORS if name in self.names.vectors else space]
        if over == [REALS] and (INTEGER in facts or name in self.names.integers):
            over = [-sp.oo, sp.oo]
        guard = conditions_on(plain, facts)
        with self._binding(variable, plain):
            return ForAll(
                self.formula(body), (plain, *over), build(sp.And, *guard) if guard else None
            )

    @contextmanager
    def _binding(self, index: Basic, plain: Symbol) -> Iterator[None]:
        """What is assumed of a bound variable is no hypothesis."""
        outside = self._seen, self._indices
        self._indices = self._indices | {index: plain}
        self._seen = dict(self._indices)
        yield
        self._seen, self._indices = outside

    def _index(self, index: Basic, scope: Sequence[Basic]) -> Symbol:
        """A plain symbol for an index, which captures no namesake within its scope."""
        label = index.label if isinstance(index, sp.Idx) else index
        others = {s for node in scope for s in nodes.subterms(node) if isinstance(s, sp.Symbol)}
        taken = [sp.Symbol(_name(symbol.name)) for symbol in others - {label}]
        outer = [plain for bound, plain in self._indices.items() if bound != index]
        return fresh_symbol(_name(label.name), *taken, *outer)


def assumed_of(objects: Sequence[Basic], names: Names) -> tuple[list[Boolean], Names]:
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


def _whole(sign: str, number: Expr) -> Basic:
    return relation(build(sp.floor, number), sign, number)


def _has_no_divisor(number: Expr) -> Basic:
    k = fresh_symbol("k", number)
    return ForAll(_whole("!=", number / k), (k, sp.Integer(2), number - 1))


# The strongest first, since one that the earlier ones imply is left out.
_MEANINGS: dict[Property, Callable[[Expr], list[Basic]]] = {
    ("zero", True): lambda x: [relation(x, "=", 0)],
    ("prime", True): lambda x: [relation(x, ">=", 2), _has_no_divisor(x)],
    ("positive", True): lambda x: [relation(x, ">", 0)],
    ("negative", True): lambda x: [relation(x, "<", 0)],
    ("nonnegative", True): lambda x: [relation(x, ">=", 0)],
    ("nonpositive", True): lambda x: [relation(x, "<=", 0)],
    ("even", True): lambda x: [_whole("=", x / 2)],
    ("odd", True): lambda x: [_whole("=", (x + 1) / 2)],
    INTEGER: lambda x: [],
    ("integer", False): lambda x: [_whole("!=", x)],
    ("nonzero", True): lambda x: [relation(x, "!=", 0)],
}


@lru_cache(maxsize=1024)
def kept_facts(name: str, assumptions: frozenset[Property]) -> tuple[Property, ...]:
    """Facts with a meaning here that, of a real number, say all that the assumptions do."""
    said = dict(assumptions)
    try:
        if said.get("complex") and not said.get("real"):
            raise InconsistentAssumptions
        whole = _about_a_real(said)
    except InconsistentAssumptions:
        raise BoundcalcError(
            f"by its SymPy assumptions {name} need not be a real number; give it real=True alone"
        ) from None
    kept: dict[str, bool] = {}
    for kind, truth in _MEANINGS:
        if whole.get(kind) is truth and _about_a_real(kept).get(kind) is not truth:
            kept[kind] = truth
    if lost := whole.items() - _about_a_real(kept).items():
        listed = ", ".join(f"{kind}={truth}" for kind, truth in sorted(lost))
        raise BoundcalcError(
            f"SymPy assumes {listed} of {name}, which cannot be stated here; create it without"
        )
    return tuple((kept | dict([INTEGER] if whole.get("integer") else [])).items())


def _about_a_real(facts: Mapping[str, bool]) -> dict[str, bool]:
    if facts.get("real") is False or facts.get("commutative") is False:
        raise InconsistentAssumptions
    return dict(sp.Symbol("x", **{**facts, "real": True}).assumptions0)


def conditions_on(term: Expr, facts: tuple[Property, ...]) -> list[Basic]:
    return [condition for fact in facts for condition in _MEANINGS[fact](term)]


def at_each_use(
    node: Basic, facts: Mapping[str, tuple[Property, ...]], names: Names
) -> Iterator[Basic]:
    """The facts about sequences and functions, at every argument that the formula gives them."""
    if not names_in(node) & facts.keys():
        return
    if isinstance(node, BINDERS):
        body, limit = node.args
        yield from at_each_use(limit, facts, names)
        for condition in at_each_use(body, facts, names.under(node)):
            yield ForAll(condition, limit) if limit[0] in condition.free_symbols else condition
        return
    for arg in node.args:
        yield from at_each_use(arg, facts, names)
    if isinstance(node, AppliedUndef):
        # Stated outright, f(1/x) > 0 would take x = 0 out of the region.
        needs = domain_of(node, names)
        for condition in conditions_on(node, facts.get(node.name, ())):
            yield build(sp.Implies, build(sp.And, *needs), condition) if needs else condition

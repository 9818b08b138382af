"""Turn a claim about vectors, sequences, functions and random quantities into one about numbers.

A `Shape` picks a dimension, a finite probability space, and the horizons. Each component of each
unknown at each outcome then becomes one variable. Every point of the scalar claim describes a
complete model of the original one, with the same truth values; that is why its witnesses count.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from ...terms.build import build, cases, maximum, power, rational_truth, relation
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.linear_algebra import IDENTITY, is_operation, margin
from ...terms.nodes import (
    BINDERS,
    PAST,
    REALS,
    SPACES,
    VECTORS,
    Expect,
    ForAll,
    Held,
    Independent,
    Indicator,
    MaxOver,
    MinOver,
    dot,
    is_entry,
    is_past,
    names_in,
    norm,
)
from ..linked_hypotheses import declared_in
from .explicit_matrices import NORM_SCALE, NoFormula, Space

_MOST_TERMS = 130
_MOST_POINTS = 6
# The one vector among the parameters of the rules, and how a function's rule calls its arguments.
DIRECTION = Symbol(" direction")
ARGUMENT = " argument"
_FOLDS = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: sp.Max, MinOver: sp.Min, ForAll: sp.And}

# A number, a condition, or the components of a vector.
Value = Any  # Basic | tuple[Expr, ...]; the sorts decide which
# Some functions of one vector, and a condition on each `PAIR` of the points in their tables.
PAIR = Symbol(" first"), Symbol(" second")
Pairwise = tuple[tuple[str, ...], Basic]


class turned(sp.Function):
    """A vector of the plane, turned by a right angle."""


class NoInstance(Exception):
    """The claim has no instance of this shape."""


@dataclass(frozen=True)
class Shape:
    # The variables that are fixed beforehand; a random one may have a `Tuple`, by outcome.
    horizons: tuple[tuple[Symbol, Expr], ...] = ()
    dimension: int = 1
    outcomes: int = 1
    # Unknowns given by a formula, for every argument.
    rules: tuple[tuple[str, sp.Lambda], ...] = ()
    # Whether each other unknown has one value for all arguments.
    uniform: bool = False
    # If set, all entries of a sequence beyond this index are equal.
    reach: int | None = None
    # Random quantities that take one value at every outcome.
    certain: frozenset["Slot"] = frozenset()
    # Sequences that are left as they are, for `orbits` to run; vectors have one dimension.
    driven: frozenset[str] = frozenset()
    pairwise: tuple[Pairwise, ...] = ()
    # Independent quantities. Each has two values, and reads one binary digit of the outcome.
    coins: tuple["Slot", ...] = ()
    # Whether the outcomes are equally likely, and a coin, or else any random quantity, is ±v.
    mirrored: bool = False
    # Whether each random quantity is 0.
    still: bool = False


class Slot(NamedTuple):
    """One number of a model."""

    name: str
    args: tuple[Value, ...] | None = None  # () for a plain name; None for all (other) arguments
    is_entry: bool = False
    component: int | None = None
    outcome: int | None = None


@lru_cache(maxsize=1 << 12)
def symbol_of(slot: Slot) -> Symbol:
    if slot == Slot(slot.name, ()):
        return Symbol(slot.name)
    return Symbol(" ".join(map(str, slot)))


def weights(shape: Shape) -> list[Expr]:
    """The probabilities of the outcomes."""
    if shape.mirrored:
        return [sp.Rational(1, shape.outcomes)] * shape.outcomes
    free = [Symbol(f" probability {n + 1}") for n in range(len(shape.coins) or shape.outcomes - 1)]
    if not shape.coins:
        return [*free, 1 - sp.Add(*free)]
    sides = (((1 - p, p)[n >> k & 1] for k, p in enumerate(free)) for n in range(shape.outcomes))
    return [sp.Mul(*factors) for factors in sides]


def drawn_at(shape: Shape, slot: Slot, outcome: int) -> tuple[int, int]:
    """The outcome whose value a random quantity has at this one, and the sign that it has."""
    read = _digits_read(shape, slot)
    if shape.mirrored and slot.name != PAST and (slot in shape.coins or not shape.coins):
        return 0, -1 if outcome & read else 1
    return outcome & read, 1


def _digits_read(shape: Shape, slot: Slot) -> int:
    """Those of the outcome that a quantity reads. The past reads the earlier coins."""
    coins = shape.coins
    if any(coin.name == slot.name for coin in coins):
        if slot not in coins:
            raise NoInstance
        return 1 << coins.index(slot)
    if not (coins and slot.name == PAST and slot.args and slot.args[0].is_Integer):
        return -1
    return sum(1 << k for k, coin in enumerate(coins) if coin.args and coin.args < slot.args)


@dataclass(frozen=True)
class UnrolledClaim:
    claim: Claim
    variables: tuple[Symbol, ...]
    shape: Shape
    slots: tuple[Slot, ...]


def instance(claim: Claim, shape: Shape) -> UnrolledClaim:
    """The scalar claim. Raises `NoInstance` where the shape does not fit."""
    formulas = (claim.goal, *claim.given, *claim.defined)
    names, rules = claim.names.adding(vectors=[DIRECTION.name]), [rule for _, rule in shape.rules]
    parts = [_surely(f, declared_in([f, *rules], names), shape) for f in formulas]
    goal, *conditions = (condition for condition, _, _ in parts)
    tabulated = [slot for _, used, _ in parts for slot in used]
    parts += (_at_pairs(*each, tabulated, names, shape) for each in shape.pairwise)
    slots = tuple(dict.fromkeys(slot for _, used, _ in parts for slot in used))
    probabilities = weights(shape)
    given = (
        *conditions[: len(claim.given)],
        *(needed for _, _, side in parts for needed in side),
        *_congruence(slots),
        *_filtration(slots),
        *(relation(p, ">", 0) for weight in probabilities for p in sp.Mul.make_args(weight)),
    )
    variables = (*sorted(sp.Tuple(*probabilities).free_symbols, key=str), *map(symbol_of, slots))
    integers = (symbol_of(slot).name for slot in slots if slot.name in claim.names.integers)
    given, defined = (_unsettled(c) for c in (given, conditions[len(claim.given) :]))
    counts = (value for x, value in shape.horizons if x.name in claim.names.integers)
    whole = all(number.is_Integer for value in counts for number in value.atoms())
    if not whole or sp.false in (*given, *defined):
        raise NoInstance
    scalar = Claim(goal, given, Names(integers=frozenset(integers)), defined)
    return UnrolledClaim(scalar, tuple(dict.fromkeys(variables)), shape, slots)


def _unsettled(conditions: Sequence[Basic]) -> tuple[Basic, ...]:
    parts = (_unsettled(c.args) if isinstance(c, sp.And) else [_all([c])] for c in conditions)
    return tuple(dict.fromkeys(c for part in parts for c in part if c is not sp.true))


def _congruence(slots: tuple[Slot, ...]) -> Iterator[Basic]:
    """Equal arguments give equal values."""
    tables: dict[Slot, list[Slot]] = {}
    for slot in slots:
        if slot.args:
            tables.setdefault(slot._replace(args=None, outcome=None), []).append(slot)
    for table in tables.values():
        if all(getattr(arg, "is_Rational", False) for slot in table for arg in slot.args or ()):
            continue
        for a, b in combinations(table, 2):
            together = a.outcome == b.outcome or None in (a.outcome, b.outcome)
            if together and a.args and b.args and len(a.args) == len(b.args):
                apart = [_compare(sp.Ne, x, y) for x, y in zip(a.args, b.args, strict=True)]
                yield _any([*apart, relation(symbol_of(a), "=", symbol_of(b))])


def _filtration(slots: tuple[Slot, ...]) -> Iterator[Basic]:
    """Outcomes that the past does not tell apart at one time, it did not tell apart before."""
    times: dict[Expr, dict[int | None, Symbol]] = {}
    for slot in slots:
        if slot.name == PAST and slot.is_entry and len(slot.args or "") < 2:
            time = slot.args[0] if slot.args else sp.oo
            times.setdefault(time, {})[slot.outcome] = symbol_of(slot)
    for (s, early), (t, late) in permutations(times.items(), 2):
        if s is sp.oo or None in early:
            continue
        for m, n in combinations(early, 2):
            later = [] if t is sp.oo else [_compare(sp.Gt, s, t)]
            apart = [_compare(sp.Ne, late[m], late[n])] if {m, n} <= late.keys() else []
            yield _any([*later, *apart, _compare(sp.Eq, early[m], early[n])])


@lru_cache(maxsize=1 << 12)
def _surely(
    condition: Basic, names: Names, shape: Shape
) -> tuple[Basic, tuple[Slot, ...], tuple[Basic, ...]]:
    """The condition at every outcome, the slots that it uses, and what its rules need."""
    model = _Model(names, shape)
    outcomes = range(shape.outcomes if names_in(condition) & names.random else 1)
    scalar = _all([model.value(condition, _Where(dict(shape.horizons), n)) for n in outcomes])
    if scalar.has(sp.zoo, sp.nan, sp.I):
        raise NoInstance
    return scalar, tuple(model.slots), tuple(model.needed)


def _at_pairs(
    functions: tuple[str, ...], condition: Basic, slots: list[Slot], names: Names, shape: Shape
) -> tuple[Basic, tuple[Slot, ...], tuple[Basic, ...]]:
    """As `_surely`, with the conditions as what the model needs."""
    model, tables = _Model(names, shape), (s.args for s in slots if s.name in functions)
    zero, points = (S.Zero,) * shape.dimension, list(dict.fromkeys(tables))
    if any(args is None or len(args) != 1 for args in points) or len(points) > _MOST_POINTS:
        raise NoInstance
    for pair in product([args[0] for args in points if args] or [zero], repeat=2):
        at = {**dict(shape.horizons), **dict(zip(PAIR, pair, strict=True))}
        model.needed.append(model.value(condition, _Where(at, 0)))
    return sp.true, tuple(model.slots), tuple(model.needed)


class _Where(NamedTuple):
    values: Mapping[Symbol, Value]  # of horizons and indices
    outcome: int
    open_loops: tuple[Basic, ...] = ()  # the limits of the loops around, that are not unrolled

    def at(self, index: Symbol, value: Value) -> "_Where":
        return self._replace(values={**self.values, index: value})


class _Model:
    def __init__(self, names: Names, shape: Shape) -> None:
        self.names, self.shape, self.rules = names, shape, dict(shape.rules)
        self.space = Space(shape.dimension)
        self.slots: dict[Slot, None] = {}
        self.needed: list[Basic] = []

    def value(self, node: Basic, where: _Where) -> Value:
        if node == IDENTITY:
            return self.space.identity
        if isinstance(node, sp.Ge | sp.Gt) and node.lhs.func == margin and node.rhs == 0:
            a, b = self.space.widened(margin, [self.value(arg, where) for arg in node.lhs.args])
            return _all([_compare(c.func, *c.args) for c in self.space.order(a, b, node.rel_op)])
        if node.is_Symbol:
            known = where.values.get(node)
            if isinstance(known, sp.Tuple):
                return known[where.outcome]
            return self._unknown(Slot(node.name, ()), where) if known is None else known
        if not node.args or isinstance(node, Held):
            return node
        if isinstance(node, BINDERS):
            return self._loop(node, where)
        if isinstance(node, Expect):
            return self._expectation(node, where)
        if isinstance(node, Independent):
            return self._independent(node.args, where)
        if isinstance(node, sp.Piecewise):
            tests = [self.value(test, where) for _, test in node.args]
            values = [self.value(value, where) for value, _ in node.args]
            return _each(lambda *parts: cases(*zip(parts, tests, strict=True)), *values)
        args = [self.value(arg, where) for arg in node.args]
        if is_operation(node):
            return self._linear(node.func, self.space.widened(node.func, args), where)
        if isinstance(node, AppliedUndef):
            return self._application(node, tuple(args), where)
        return _operation(node.func, args)

    def _unknown(self, slot: Slot, where: _Where) -> Value:
        random = slot.name in self.names.random and slot not in self.shape.certain
        if random and self.shape.still:
            return S.Zero
        if random and self.shape.outcomes > 1 and slot.outcome is None:
            outcome, sign = drawn_at(self.shape, slot, where.outcome)
            value = self._unknown(slot._replace(outcome=outcome), where)
            return value if sign > 0 else _each(lambda part: -part, value)
        if slot.name not in self.names.vectors:
            self.slots[slot] = None
            return symbol_of(slot)
        size = self.shape.dimension ** (2 if slot.name in self.names.matrices else 1)
        slots = [slot._replace(component=n) for n in range(size)]
        self.slots.update(dict.fromkeys(slots))
        return tuple(map(symbol_of, slots))

    def _linear(self, head: type, args: list[Value], where: _Where) -> Value:
        needs = [_compare(need.func, *need.args) for need in self.space.needs(head, args)]
        if where.open_loops and _all(needs).has(*(limit[0] for limit in where.open_loops)):
            raise NoInstance
        self.needed += needs
        if _all(needs).has(NORM_SCALE):
            self.slots[Slot(NORM_SCALE.name, ())] = None
        try:
            return self.space.value(head, *args)
        except NoFormula:
            raise NoInstance from None

    def _independent(self, terms: tuple[Expr, ...], where: _Where) -> Basic:
        """True if no two of the terms read one digit. That they are dependent is never shown."""
        count, coins = self.shape.outcomes, self.shape.coins
        if len(terms) == 1:
            if count > 1 and all(coin.name != terms[0].name for coin in coins):
                raise NoInstance
            return sp.true
        tables = [[self.value(t, where._replace(outcome=n)) for n in range(count)] for t in terms]
        digits = [1 << k for k in range(len(coins))]
        for readers in (
            (
                [any(table[n] != table[n ^ digit] for n in range(count)) for table in tables]
                for digit in digits
            )
            if coins
            else [[len(set(table)) > 1 for table in tables]]
        ):
            if sum(readers) > 1:
                raise NoInstance
        return sp.true

    def _application(self, node: Basic, args: tuple[Value, ...], where: _Where) -> Value:
        if node.name in self.shape.driven:
            if len(args) != 1 or isinstance(args[0], tuple) or not is_entry(node):
                raise NoInstance
            return (node.func(*args),) if node.name in self.names.vectors else node.func(*args)
        if node.name in self.rules:
            value = self._by_rule(self.rules[node.name], args, where)
            if value != 0 and isinstance(value, tuple) != (node.name in self.names.vectors):
                raise NoInstance
            return value
        slot = Slot(node.name, args, is_entry(node))
        if self.shape.uniform or self._in_tail(slot, where):
            return self._unknown(slot._replace(args=None), where)
        numbers = [part for arg in args for part in (arg if isinstance(arg, tuple) else (arg,))]
        if any(number.has(limit[0]) for number in numbers for limit in where.open_loops):
            raise NoInstance
        return self._unknown(slot, where)

    def _by_rule(self, rule: sp.Lambda, args: tuple[Value, ...], where: _Where) -> Value:
        if len(args) != len(rule.variables):
            raise NoInstance
        values = {**dict(self.shape.horizons), **dict(zip(rule.variables, args, strict=True))}
        inside = where._replace(values=values)
        for condition in domain_of(rule.expr, Names()):
            needed = self.value(condition, inside)
            for limit in reversed(where.open_loops):
                needed = _open_loop(ForAll, needed, limit)
            self.needed.append(needed)
        return self.value(rule.expr, inside)

    def _in_tail(self, slot: Slot, where: _Where) -> bool:
        """Whether the entry lies beyond the reach, at every index of the loops around it."""
        if self.shape.reach is None or not slot.is_entry or not slot.args:
            return False
        if len(slot.args) != 1 or isinstance(slot.args[0], tuple):
            raise NoInstance
        least = slot.args[0]
        for index, lo, *_ in reversed(where.open_loops):
            rest, moving = least.as_independent(index, as_Add=True)
            slope = moving / index
            if not (slope.is_Integer and slope >= 0) or (slope and lo == REALS):
                raise NoInstance
            least = rest + slope * lo if slope else rest
        if not least.is_Integer:
            raise NoInstance
        return bool(least > self.shape.reach)

    def _everywhere(self, node: Basic, where: _Where) -> Basic:
        """A quantifier over vectors becomes one over the reals for each component."""
        body, (x, space) = node.args
        depth, size = len(where.open_loops), self.shape.dimension if space == VECTORS else 1
        parts = tuple(Symbol(f" index {depth + n}") for n in range(size))
        limits = [sp.Tuple(part, REALS) for part in parts]
        inside = where.at(x, parts if space == VECTORS else parts[0])
        condition = self.value(body, inside._replace(open_loops=(*where.open_loops, *limits)))
        return reduce(partial(_open_loop, ForAll), reversed(limits), condition)

    def _loop(self, node: Basic, where: _Where) -> Value:
        if node.args[1][1] in SPACES:
            return self._everywhere(node, where)
        body, (index, lo, hi) = node.args
        lo, hi = self.value(lo, where), self.value(hi, where)
        if self.shape.uniform or not is_tabulated(node):
            return self._kept(node, lo, hi, where)
        if hi is sp.oo and isinstance(node, ForAll) and self.shape.reach is not None:
            # Two indices more cover the entries that look back; `_in_tail` checks that they do.
            hi = maximum(S(self.shape.reach + 2), lo - 1)
            rest = [self._kept(node, hi + 1, sp.oo, where)]
        else:
            rest = []
        if not (lo.is_Integer and hi.is_Integer and hi - lo < _MOST_TERMS):
            raise NoInstance
        terms = [self.value(body, where.at(index, S(n))) for n in range(lo, hi + 1)]
        if not terms and isinstance(node, MaxOver | MinOver):
            return S.NaN
        return _operation(_FOLDS[node.func], terms + rest)

    def _kept(self, node: Basic, lo: Expr, hi: Expr, where: _Where) -> Value:
        # The name cannot be a user's, so the index captures nothing.
        limit = sp.Tuple(Symbol(f" index {len(where.open_loops)}"), lo, hi)
        inside = where.at(node.args[1][0], limit[0])._replace(open_loops=(*where.open_loops, limit))
        body = self.value(node.args[0], inside)
        return _each(lambda part: _open_loop(node.func, part, limit), body)

    def _expectation(self, node: Basic, where: _Where) -> Value:
        outcomes = range(self.shape.outcomes)
        for time in (condition.args[0] for condition in node.args[1:] if is_past(condition)):
            # The past at a random time is more than the value of one entry.
            if len({self.value(time, where._replace(outcome=n)) for n in outcomes}) > 1:
                raise NoInstance
        rows = [[self.value(a, where._replace(outcome=n)) for a in node.args] for n in outcomes]
        shares = weights(self.shape)
        for n, row in enumerate(rows):
            pairs = zip(row[1:], rows[where.outcome][1:], strict=True)
            shares[n] *= _operation(Indicator, [_all([_compare(sp.Eq, *pair) for pair in pairs])])
        total = sp.Add(*shares)
        return _each(
            lambda *parts: (
                sp.Add(*(p * x for p, x in zip(shares, parts, strict=True))) / total
                if len(set(parts)) > 1
                else parts[0]
            ),
            *(row[0] for row in rows),
        )


@lru_cache(maxsize=1 << 12)
def is_tabulated(loop: Basic) -> bool:
    """Whether the loop's index reaches the argument of an unknown, so that it must be unrolled."""
    body, (index, over, *_) = loop.args
    if over in SPACES:
        return False
    inner = (n for n in body.atoms(*BINDERS) if n.args[1].has(index))
    return any(u.has(index) for u in body.atoms(AppliedUndef)) or any(map(is_tabulated, inner))


def _open_loop(head: type[Basic], body: Basic, limit: Basic) -> Basic:
    if head is ForAll and isinstance(body, sp.And):
        return _all([_open_loop(head, part, limit) for part in body.args])
    if body.has(limit[0]):
        return build(head, body, limit)
    if limit[1] == REALS:
        return body
    _, lo, hi = limit
    if head is ForAll:
        return body if hi is sp.oo else _any([_compare(sp.Lt, hi, lo), body])
    if head in (MaxOver, MinOver) or body == _FOLDS[head].identity:
        return body
    if hi is sp.oo:
        raise NoInstance
    count = maximum(hi - lo + 1, 0)
    return count * body if head is sp.Sum else power(body, count)


def _operation(head: type[Basic], args: list[Value]) -> Value:
    if head is norm:
        [vector] = _components(*args)
        if len(vector) == 1:
            return build(sp.Abs, vector[0])
        return power(sp.Add(*(power(part, 2) for part in vector)), S.Half)
    if head is dot:
        return sp.Add(*(a * b for a, b in zip(*_components(*args), strict=True)))
    if head is sp.Add:
        return _each(sp.Add, *args)
    if head is turned and isinstance(args[0], tuple) and len(args[0]) == 2:
        return -args[0][1], args[0][0]
    if head is turned and args[0] == 0:
        return S.Zero
    if head is sp.Mul and (vectors := [arg for arg in args if isinstance(arg, tuple)]):
        if len(vectors) > 1:
            raise NoInstance
        factor = sp.Mul(*(arg for arg in args if not isinstance(arg, tuple)))
        return tuple(factor * part for part in vectors[0])
    if head in (sp.Eq, sp.Ne):
        return _compare(head, *args)
    if any(isinstance(arg, tuple) or arg in (sp.zoo, sp.nan) for arg in args):
        raise NoInstance
    if head in (sp.Le, sp.Lt, sp.Ge, sp.Gt):
        return _compare(head, *args)
    if head in (sp.And, sp.Or):
        return (_all if head is sp.And else _any)(args)
    if head is Indicator and args[0] in (sp.true, sp.false):
        return S(int(bool(args[0])))
    if head is sp.Pow and isinstance(args[0], sp.Abs) and args[1].is_Integer and args[1].is_even:
        return power(args[0].args[0], args[1])
    return build(head, *args)


def _components(*values: Value) -> list[tuple[Expr, ...]]:
    """The values as vectors of one length; the number 0 stands for the zero vector."""
    size = max((len(value) for value in values if isinstance(value, tuple)), default=1)
    if any(not isinstance(value, tuple) and value != 0 for value in values):
        raise NoInstance
    return [value if isinstance(value, tuple) else (value,) * size for value in values]


def _each(operation: Callable[..., Basic], *values: Value) -> Value:
    if not any(isinstance(value, tuple) for value in values):
        return operation(*values)
    return tuple(operation(*parts) for parts in zip(*_components(*values), strict=True))


def _compare(head: type[Basic], a: Value, b: Value) -> Basic:
    if isinstance(a, tuple) or isinstance(b, tuple):
        parts = [_compare(head, *pair) for pair in zip(*_components(a, b), strict=True)]
        return (_all if head is sp.Eq else _any)(parts)
    if a.has(sp.zoo, sp.nan) or b.has(sp.zoo, sp.nan):
        raise NoInstance
    comparison = build(head, a, b)
    truth = head in (sp.Eq, sp.Le, sp.Ge) if a == b else rational_truth(comparison)
    return comparison if truth is None else S(truth)


def _all(conditions: list[Basic]) -> Basic:
    return _joined(sp.And, sp.false, conditions)


def _any(conditions: list[Basic]) -> Basic:
    return _joined(sp.Or, sp.true, conditions)


def _joined(head: type[Basic], decisive: Basic, conditions: list[Basic]) -> Basic:
    truths = (c if (truth := rational_truth(c)) is None else S(truth) for c in conditions)
    live = list(dict.fromkeys(c for c in truths if c is not ~decisive))
    if decisive in live:
        return decisive
    return ~decisive if not live else live[0] if len(live) == 1 else build(head, *live)

"""A region, with what may be asked about it and the theorems behind the answers.

Every formula handled in a context is defined on its whole region, since the scalar prover takes
that for granted. A method that invents a formula first shows it to be `defined`.

Random names are read at one fixed outcome. A hypothesis added along the way, such as the case of
a case split, holds at that outcome only, and is dropped on going under an expectation.

A method asks about its side conditions with `shows`, `evident` and `ordered`, and keeps no proofs
of them. If its step is used, the kernel's rule needs them again, and `closed` supplies them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial, reduce
from itertools import count
from typing import Any, TypeVar

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, once, weakened
from ....algebra.signs import Signs
from ....core.budget import Budget, Effort
from ....kernel.polynomials import variable
from ....kernel.rules.connectives import assume, cut
from ....kernel.rules.indices import attained
from ....kernel.sequents import Sequent
from ....kernel.statements import Known, Statement, Surely
from ....kernel.statements import free_names as names_of
from ....terms.build import rational_truth, relation
from ....terms.claims import Names
from ....terms.domains import domain_of
from ....terms.logic import plain_logic
from ....terms.nodes import Expect, ForAll, Indicator, free, is_past, norm
from ...engine import Search, Task
from .atoms import (
    ATOMS,
    COMPARISONS,
    atoms,
    body_at,
    conjuncts,
    free_names,
    gap,
    has_atoms,
    is_strict,
    limits,
    rebuild,
    unique,
)
from .combinations import Row, combination, row_of

# Those that the claim itself binds come first, so that an explanation keeps the author's letter.
_INDEX_STEMS = "ijkl"
T = TypeVar("T")

# The depths of a search. Each further level allows one more nested induction or estimate.
EVIDENT = -1  # by signs alone
SIDE = 0  # by one small scalar claim
DIRECT = 1  # by all that is known of the atoms, and term by term


@dataclass
class Work:
    """What all the contexts of one search share."""

    search: Search
    task: Callable[["Context", Boolean, int], Task]
    # The proof of something that a rule needs.
    supplier: Callable[["Context", Statement], Sequent | None]
    # What a random name surely equals, if that is known given some quantities.
    valuer: Callable[["Context", Expr, tuple[Expr, ...]], tuple[Expr, Reason] | None]
    # Every name of the claim, bound or free.
    reserved: frozenset[str]
    # The effort for the scalar claims that matter; side conditions always get the least.
    effort: Effort = Effort.QUICK
    variables: dict[Any, Symbol] = field(default_factory=dict)
    # Whether the sign of an atom is being sought among its terms.
    in_signs: bool = False
    # Whether the guard of an instance is being shown.
    in_guard: bool = False
    in_average: bool = False
    # How many equations are being followed, to see whether a term is known.
    in_values: int = 0
    # The laws whose guards are being shown.
    citing: list[str] = field(default_factory=list)
    # The indices of the goal that were left free.
    freed: frozenset[str] = frozenset()
    # The hypotheses that only say that a term is defined, and have no line in an explanation.
    routine: set[Boolean] = field(default_factory=set)
    # For `tower`: the claim's formulas and free names, and the conditionings that it has passed.
    written: tuple[Any, ...] = ()
    own_names: frozenset[str] = frozenset()
    chain: list[tuple[Any, ...]] = field(default_factory=list)
    _computed: dict[Any, Any] = field(default_factory=dict)
    _abstracted: dict[Any, Any] = field(default_factory=dict)

    @property
    def budget(self) -> Budget:
        return self.search.budget

    def once(self, key: Any, compute: Callable[[], T]) -> T:
        """`compute()`, once, for what depends on no hypothesis."""
        return once(self._computed, key, compute)

    @contextmanager
    def showing_guards(self, law: str) -> Iterator[None]:
        self.citing.append(law)
        try:
            yield
        finally:
            self.citing.pop()

    def bound_index(self, height: int) -> Symbol:
        """The index of each binder in normal form that has this many levels of binders inside."""
        stems = sorted(_INDEX_STEMS, key=lambda stem: stem not in self.reserved)
        names = (stem + (f"_{n}" if n else "") for n in count() for stem in stems)
        unused = (name for name in names if name not in self.own_names)
        return next(Symbol(name) for level, name in enumerate(unused) if level == height)

    def variable(self, term: Expr) -> Symbol:
        if term not in self.variables:
            self.variables[term] = Symbol(f"#{len(self.variables)}")
        return self.variables[term]

    def abstract(self, node: Basic) -> Any:
        """The formula with a variable in place of each atom."""
        if isinstance(node, ATOMS):
            return self.variable(node)
        if not node.args:
            return node
        if node not in self._abstracted:
            self._abstracted[node] = rebuild(node, self.abstract)
        return self._abstracted[node]


def _fixed_order(need: Statement) -> int:
    formula = need.statement if isinstance(need, Surely) else need
    return int(variable(formula)) if isinstance(formula, Basic) else 0


@lru_cache(1 << 12)
def _in_order(lo: Expr, hi: Expr) -> Boolean | bool:
    if lo == -sp.oo or hi == sp.oo:
        return True
    if lo == sp.oo or hi == -sp.oo:
        return False
    difference = sp.S(hi - lo)
    return bool(difference >= 0) if difference.is_Number else relation(0, "<=", difference)


@lru_cache(1 << 12)
def _is_linear(fact: Boolean) -> bool:
    """In plain variables, with whole coefficients."""
    if not isinstance(fact, COMPARISONS) or has_atoms(fact):
        return False
    row = row_of(fact)
    whole = all(c.denominator == 1 for c in (row.constant, *row.terms.values()))
    return whole and all(term.is_Symbol for term in row.terms)


def _unused(stem: str, taken: frozenset[str]) -> Symbol:
    names = (f"{stem}_{n}" if n else stem for n in count())
    return Symbol(next(name for name in names if name not in taken))


@dataclass(frozen=True, eq=False)
class Context:
    work: Work
    names: Names
    # The names that are free somewhere, and so cannot be a new index.
    used: frozenset[str]
    facts: tuple[Boolean, ...] = ()
    rules: tuple[ForAll, ...] = ()
    # For a sequence's name, the rule `a[t] = ...` by which its entries are written out.
    definitions: dict[str, ForAll] = field(default_factory=dict)
    local: frozenset[Any] = frozenset()
    # What a theorem may rest on, and the reasons for the facts and rules that are not among that.
    base: tuple[Statement, ...] = ()
    reasons: Mapping[Boolean, Reason] = field(default_factory=dict)
    # The hypotheses and the goal's conditions of definedness, before they were put in normal form.
    given: Mapping[Boolean, Reason] = field(default_factory=dict)
    # The limits of each index that was brought in.
    indices: tuple[tuple[Symbol, Expr, Expr], ...] = ()
    parent: "Context | None" = None
    _memory: dict[Any, Any] = field(default_factory=dict)

    def remember(self, key: Any, compute: Callable[[], T], meanwhile: Any = None) -> T:
        return once(self._memory, key, compute, meanwhile)

    def inherited(self, key: Any) -> Any:
        """What this context, or one with fewer hypotheses, has found under the key."""
        ctx = self
        while (found := ctx._memory.get(key)) is None and ctx.parent:
            ctx = ctx.parent
        return found

    def assuming(self, *hypotheses: Boolean, surely: bool = False) -> "Context":
        """The context with further hypotheses, which are in normal form."""
        return self._with(hypotheses, surely, hypotheses, self.reasons)

    def knowing(self, facts: Mapping[Boolean, Reason], surely: bool = False) -> "Context":
        """The same for facts that follow from the hypotheses, each with its reason."""
        parts = {
            p: self.later(why, p)
            for fact, why in facts.items()
            for p in conjuncts(plain_logic(fact))
        }
        return self._with(facts, surely, (), {**parts, **self.reasons})

    def resting_on(self, *statements: Statement) -> "Context":
        """The context in which a theorem may suppose more, though the search does not see it."""
        return replace(self, base=(*self.base, *statements), parent=self, _memory={})

    def _with(
        self,
        formulas: Iterable[Boolean],
        surely: bool,
        supposed: tuple[Boolean, ...],
        reasons: Mapping[Boolean, Reason],
    ) -> "Context":
        new = [part for h in formulas for part in conjuncts(plain_logic(h)) if part != sp.true]
        if not new:
            return self
        return replace(
            self,
            facts=(*self.facts, *(h for h in new if not isinstance(h, ForAll))),
            rules=(*self.rules, *(h for h in new if isinstance(h, ForAll))),
            local=self.local | {h for h in new if not surely and self.is_random(h)},
            base=(*self.base, *supposed),
            reasons=reasons,
            parent=self,
            _memory={},
        )

    def later(self, reason: Reason, statement: Statement) -> Reason:
        """The reason for a part of what another gives, `closed` and remembered."""
        return Later(lambda: self.closed(weakened(reason(), statement)))

    @cached_property
    def _granted(self) -> Known:
        return Known(*self.base)

    def rests_on(self, statement: Statement) -> bool:
        # One option would do, but the others may hold an index that is about to be bound.
        if isinstance(statement, sp.Or):
            return statement in self._granted.others
        return self._granted.shows(statement)

    def closed(self, theorem: Sequent) -> Sequent:
        """With a proof for each hypothesis that the context does not rest on, if one is found."""
        needs = [h for h in theorem.hypotheses if not self.rests_on(h)]
        lemmas = tuple(filter(None, map(self.lemma, sorted(needs, key=_fixed_order))))
        return cut(lemmas, theorem) if lemmas else theorem

    def established(self, statement: Statement) -> Sequent:
        """The theorem for a fact, a rule, or a side condition that need not be in normal form."""
        found = None if self.rests_on(statement) else self.lemma(statement)
        return found or assume(statement)

    def lemma(self, need: Statement) -> Sequent | None:
        if need in self.reasons:
            return self.reasons[need]()
        known: Sequent | None = self.inherited(("lemma", need))
        return known or self.remember(("lemma", need), partial(self.work.supplier, self, need))

    def with_index(self, index: Symbol, lo: Expr, hi: Expr) -> "Context":
        """The context in which a new integer lies in a range."""
        ends = [relation(lo, "<=", index), relation(index, "<=", hi)]
        names = self.names.adding(integers=[index.name])
        indices = (*self.indices, (index, lo, hi))
        declared = replace(self, names=names, used=self.used | {index.name}, indices=indices)
        return declared.assuming(*(end for end in ends if not end.has(sp.oo, -sp.oo)))

    def enter(self, lo: Expr, hi: Expr) -> tuple["Context", Symbol]:
        """A new index that is anywhere in a range, and the context that says so."""
        stems = (name for name in "tsmp" if name not in self.used)
        index = _unused(next(stems, "t"), self.used)
        return self.remember(("range", lo, hi), lambda: self.with_index(index, lo, hi)), index

    def real_variable(self) -> Symbol:
        return _unused("x", self.used | self.work.reserved | self.names.integers)

    def witness(self, lo: Expr, hi: Expr) -> tuple["Context", Symbol]:
        """A new name for one particular index of a range, such as that of the largest term."""
        index = _unused("t_star", self.used | self.work.reserved)
        return self.with_index(index, lo, hi), index

    def attaining(self, extremum: Expr) -> tuple["Context", Boolean, Symbol]:
        """A `witness` at which an extremum is attained, and the equation that says so."""
        inner, index = self.witness(*limits(extremum))
        there = relation(extremum, "=", body_at(extremum, index))
        return inner.resting_on(there), there, index

    def without_witness(self, theorem: Sequent, extremum: Expr, index: Symbol) -> Sequent:
        if index.name not in names_of(tuple(theorem.hypotheses)).union(*theorem.declared):
            return theorem
        return self.closed(attained(theorem, extremum, index, self.names))

    @cached_property
    def surely(self) -> "Context":
        """The context whose hypotheses hold at every outcome."""
        if not self.local:
            return self
        facts, rules = (
            tuple(h for h in hs if h not in self.local) for hs in (self.facts, self.rules)
        )
        steady = (h for h in self.base if not (isinstance(h, Basic) and self.is_random(h)))
        return replace(
            self,
            facts=facts,
            rules=rules,
            local=frozenset(),
            # A steady fact is sure, even if its reason rests on this outcome.
            base=(*steady, *facts, *rules, *self.definitions.values()),
            reasons={},
            parent=None,
            _memory={},
        )

    def reveals(self, known: tuple[Expr, ...], node: Basic) -> bool:
        """Whether the node is among the `known` quantities, or is an earlier past than one."""
        if node in known or not is_past(node):
            return node in known
        pairs = ((node.args[0], later.args[0]) for later in known if is_past(later))
        return any(
            ((t - s).is_Integer or not self.is_random(sp.Tuple(s, t))) and self.surely.ordered(s, t)
            for s, t in pairs
        )

    def is_random(self, node: Basic, known: tuple[Expr, ...] = ()) -> bool:
        """Whether the formula can vary between outcomes that agree on the `known` quantities."""
        if not self.names.random & free_names(node) or self.reveals(known, node):
            return False
        if getattr(node, "name", None) in self.names.random:
            return not (known and self.known_value(node, known))
        if isinstance(node, Expect):
            # What is conditioned on counts as random even if it was not declared so.
            others = [
                condition for condition in node.args[1:] if not self.reveals(known, condition)
            ]
            return any(not self.is_random(c) or self.is_random(c, known) for c in others)
        return any(self.is_random(part, known) for part in node.args)

    def known_value(self, term: Expr, known: tuple[Expr, ...]) -> tuple[Expr, Reason] | None:
        if is_past(term):
            return None
        key = ("known", term, known, self.work.in_values)
        return self.remember(key, partial(self.work.valuer, self, term, known))

    @cached_property
    def signs(self) -> Signs:
        given, names = self.abstracted(fact for fact in self.facts if len(atoms(fact)) <= 1)
        return Signs(given, names)

    def abstracted(self, formulas: Iterable[Boolean]) -> tuple[tuple[Any, ...], Names]:
        """The formulas in scalar variables, and the declarations of those."""
        formulas = tuple(formulas)
        found = unique(atom for formula in formulas for atom in atoms(formula))
        whole = [self.work.abstract(atom).name for atom in found if self.names.is_integer(atom)]
        return tuple(map(self.work.abstract, formulas)), self.names.adding(integers=whole)

    def obvious(self, goal: Boolean) -> bool:
        """Whether the signs of its terms show the goal, with no quantified hypothesis used."""
        key = ("obvious", goal)
        if key not in self._memory:
            found = self._was_obvious(key) or self.signs.holds(self.work.abstract(goal))
            self._memory[key] = found
        return bool(self._memory[key])

    def _was_obvious(self, key: Any) -> bool:
        return bool(self._memory.get(key) or (self.parent and self.parent._was_obvious(key)))

    def prove(self, goal: Boolean, depth: int) -> Reason | None:
        """A proof of a goal in normal form by a search of this depth."""
        known: Reason | None = self.inherited(("proof", goal))
        if not known and (known := self.work.search.prove(self.work.task(self, goal, depth))):
            self._memory["proof", goal] = known
        return known

    def evident(self, lhs: Expr, sign: str, rhs: Expr) -> bool:
        """Whether the signs of the factors, under all the hypotheses, show an inequality."""
        difference = sp.S(lhs - rhs if ">" in sign else rhs - lhs)
        return (difference == 0 and "=" in sign) or self._sign(difference, "=" not in sign) > 0

    def _sign(self, expr: Expr, strict: bool) -> int:
        """+1 or −1 if the formula is shown to keep to that side of 0, and otherwise 0."""
        if expr.is_Rational:
            return int(sp.sign(expr))
        if expr.is_Mul:
            return reduce(lambda s, factor: s and s * self._sign(factor, strict), expr.args, 1)
        even = expr.is_Pow and expr.exp.is_Rational and (expr.exp % 2 != 1)
        if isinstance(expr, sp.exp) or (even and expr.exp < 0):
            return 1
        if not strict and (even or isinstance(expr, norm | sp.Abs | Indicator)):
            return 1
        if expr.is_Pow and expr.exp.is_Rational:
            side = self._sign(expr.base, strict and bool(expr.exp > 0))
            return abs(side) if even else side
        for side, sign in ((1, ">"), (-1, "<")):
            goal = relation(expr, sign if strict else f"{sign}=", 0)
            if self.prove(goal, EVIDENT) if has_atoms(expr) else self.obvious(goal):
                return side
        return 0

    def shows(self, lhs: Expr, sign: str, rhs: Expr) -> bool:
        """Whether a side condition follows without a search."""
        goal = relation(lhs, sign, rhs)
        if (truth := rational_truth(goal)) is not None:
            return truth
        return self.obvious(goal) or bool(self.prove(goal, SIDE))

    def ordered(self, lo: Expr, hi: Expr) -> bool:
        """Whether lo ≤ hi, for indices and limits."""
        if isinstance(goal := _in_order(lo, hi), bool):
            return goal
        return self.remember(("ordered", goal), lambda: self._follows_in_integers(goal))

    def _follows_in_integers(self, goal: Boolean) -> bool:
        """Sums of the hypotheses that are linear in integers settle nearly all such questions."""
        rows, entangled = self.integer_rows
        if self.is_linear_in_integers(goal) and entangled.isdisjoint(free(goal)):
            return combination(row_of(goal), rows) is not None
        return combination(row_of(goal), rows) is not None or self.obvious(goal)

    def is_linear_in_integers(self, fact: Boolean) -> bool:
        return _is_linear(fact) and free_names(fact) <= self.names.integers

    @cached_property
    def integer_rows(self) -> tuple[list[Row], frozenset[Symbol]]:
        """Those hypotheses, and the integers of which other scalar hypotheses speak."""
        linear = [fact for fact in self.facts if self.is_linear_in_integers(fact)]
        rows = [row_of(relation(1, "<=", gap(f)) if is_strict(f) else f) for f in linear]
        others = [f for f in self.facts if not (has_atoms(f) or self.is_linear_in_integers(f))]
        return rows, frozenset().union(*(free(f) for f in others if not isinstance(f, sp.Ne)))

    def defined(self, node: Basic) -> bool:
        """Whether a formula in normal form is shown to have a value on the whole region."""
        return all(self.obvious(c) or self.prove(c, SIDE) for c in domain_of(node, self.names))

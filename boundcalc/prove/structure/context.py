"""A region, and the one door from it to the scalar prover.

Every formula handled in a context is defined on its whole region, since the scalar prover takes
that for granted. A method that invents a formula first shows it to be `defined`.

Random names are read at one fixed outcome. A hypothesis added along the way, such as the case of
a case split, holds at that outcome only, and is dropped on going under an expectation.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import count
from typing import Any, TypeVar

import sympy as sp
from sympy import Expr, Symbol

from ...algebra.signs import Signs
from ...core.budget import Budget, Effort, OutOfTime
from ...terms.build import build, rational_truth, relation, substitute
from ...terms.claims import Claim, Names
from ...terms.domains import domain_of
from ...terms.evidence import Proof
from ...terms.nodes import Expect, ForAll, Indicator, is_past, norm
from ..scalar import prove_scalar
from .chaining import Row, combination, row_of
from .condensing import condensed
from .terms import (
    ATOMS,
    COMPARISONS,
    atoms,
    conjuncts,
    free,
    free_names,
    gap,
    has_atoms,
    is_strict,
    rebuild,
    unique,
    unsquared_in,
)

_INDEX_STEMS = "ijkl"
# The part of the time left that one hard scalar claim may take.
_DEEP_SHARE = 0.4
_MOST_ANSWERS = 2000
T = TypeVar("T")

# The depths of a search. Each further level allows one more nested induction or estimate.
EVIDENT = -1  # by signs alone
SIDE = 0  # by one small scalar claim
DIRECT = 1  # by all that is known of the atoms, and term by term


class Exhausted(Exception):
    """The search has done as much work as its effort allows."""


@dataclass
class Work:
    """What all the contexts of one search share."""

    budget: Budget
    solver: Callable[["Context", Any, int], Proof | None]
    # Every name of the claim, bound or free.
    reserved: frozenset[str]
    # The effort for the scalar claims that matter; side conditions always get the least.
    effort: Effort = Effort.QUICK
    claims_left: float = float("inf")
    nodes_left: float = float("inf")
    variables: dict[Any, Symbol] = field(default_factory=dict)
    # What each abbreviation stands for.
    meanings: dict[Symbol, Expr] = field(default_factory=dict)
    pending: list[Any] = field(default_factory=list)
    # For `tower`: the claim's formulas and free names, and the conditionings that it has passed.
    written: tuple[Any, ...] = ()
    own_names: frozenset[str] = frozenset()
    chain: list[tuple[Any, ...]] = field(default_factory=list)
    _computed: dict[Any, Any] = field(default_factory=dict)
    _abstracted: dict[Any, Any] = field(default_factory=dict)

    @contextmanager
    def busy_with(self, task: Any) -> Iterator[None]:
        self.pending.append(task)
        try:
            yield
        finally:
            self.pending.pop()

    def once(self, key: Any, compute: Callable[[], T]) -> T:
        """`compute()`, once, for what depends on no hypothesis."""
        if key not in self._computed:
            self._computed[key] = compute()
        result: T = self._computed[key]
        return result

    def attempt(self, claim: Claim, effort: Effort) -> Proof | None:
        return self.once((claim, effort), lambda: self._attempt(claim, effort))

    def _attempt(self, claim: Claim, effort: Effort) -> Proof | None:
        self.claims_left -= 1
        if self.claims_left < 0:
            raise Exhausted
        if effort is not Effort.DEEP:
            return _settled(claim, effort, self.budget)
        with suppress(OutOfTime):
            return prove_scalar(claim, self.budget.share(_DEEP_SHARE))
        return None

    def bound_index(self, height: int) -> Symbol:
        """The index of each binder in normal form that has this many levels of binders inside."""
        names = (stem + (f"_{n}" if n else "") for n in count() for stem in _INDEX_STEMS)
        unused = (name for name in names if name not in self.reserved)
        return next(Symbol(name) for level, name in enumerate(unused) if level == height)

    def variable(self, term: Any) -> Symbol:
        if term not in self.variables:
            self.variables[term] = Symbol(f"#{len(self.variables)}")
        return self.variables[term]

    def abstract(self, node: Any) -> Any:
        """The formula with a variable in place of each atom."""
        if isinstance(node, ATOMS):
            return self.variable(node)
        if not node.args:
            return node
        if node not in self._abstracted:
            self._abstracted[node] = rebuild(node, self.abstract)
        return self._abstracted[node]


_answers: dict[tuple[Claim, Effort], Proof | None] = {}


def _settled(claim: Claim, effort: Effort, budget: Budget) -> Proof | None:
    """The scalar prover's answer, which at a bounded effort depends on the claim alone."""
    key = (claim, effort)
    if key not in _answers:
        if len(_answers) >= _MOST_ANSWERS:
            _answers.clear()
        _answers[key] = prove_scalar(claim, budget.at(effort))
    return _answers[key]


def _in_squares(formula: Any, roots: dict[Symbol, Expr]) -> Any:
    if not free(formula) & roots.keys():
        return formula
    if isinstance(formula, sp.Ge | sp.Eq) and formula.lhs in roots and formula.rhs == 0:
        return build(formula.func, roots[formula.lhs] ** 2, formula.rhs)
    return substitute(formula, roots)


def _mentions(claim: Claim, symbols: dict[Symbol, Expr]) -> bool:
    """Whether one of the symbols is in the goal, or in a hypothesis beside the goal’s own."""
    telling = (h for h in claim.given if len(free(h)) > 1 and free(h) & free(claim.goal))
    return any(free(formula) & symbols.keys() for formula in (claim.goal, *telling))


def _unused(stem: str, taken: frozenset[str]) -> Symbol:
    names = (f"{stem}_{n}" if n else stem for n in count())
    return Symbol(next(name for name in names if name not in taken))


@dataclass(frozen=True, eq=False)
class Context:
    work: Work
    names: Names
    # The names that are free somewhere, and so cannot be a new index.
    used: frozenset[str]
    facts: tuple[Any, ...] = ()
    rules: tuple[ForAll, ...] = ()
    # For a sequence's name, the rule `a[t] = ...` by which its entries are written out.
    definitions: dict[str, ForAll] = field(default_factory=dict)
    local: frozenset[Any] = frozenset()
    parent: "Context | None" = None
    _memory: dict[Any, Any] = field(default_factory=dict)

    def remember(self, key: Any, compute: Callable[[], T], meanwhile: Any = None) -> T:
        """`compute()`, once; a call for the same key from inside it gets `meanwhile`."""
        if key not in self._memory:
            self._memory[key] = meanwhile
            try:
                self._memory[key] = compute()
            except BaseException:
                del self._memory[key]
                raise
        result: T = self._memory[key]
        return result

    def inherited(self, key: Any) -> Any:
        """What this context, or one with fewer hypotheses, has found under the key."""
        found = self._memory.get(key)
        return self.parent.inherited(key) if found is None and self.parent else found

    def assuming(self, *hypotheses: Any, surely: bool = False) -> "Context":
        """The context with further hypotheses, which are in normal form."""
        new = [part for h in hypotheses for part in conjuncts(h) if part != sp.true]
        if not new:
            return self
        return replace(
            self,
            facts=(*self.facts, *(h for h in new if not isinstance(h, ForAll))),
            rules=(*self.rules, *(h for h in new if isinstance(h, ForAll))),
            local=self.local | {h for h in new if not surely and self.is_random(h)},
            parent=self,
            _memory={},
        )

    def with_index(self, index: Symbol, lo: Expr, hi: Expr) -> "Context":
        """The context in which a new integer lies in a range."""
        ends = [relation(lo, "<=", index), relation(index, "<=", hi)]
        names = self.names.adding(integers=[index.name])
        declared = replace(self, names=names, used=self.used | {index.name})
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

    @cached_property
    def surely(self) -> "Context":
        """The context whose hypotheses hold at every outcome."""
        if not self.local:
            return self
        return replace(
            self,
            facts=tuple(h for h in self.facts if h not in self.local),
            rules=tuple(h for h in self.rules if h not in self.local),
            local=frozenset(),
            parent=None,
            _memory={},
        )

    def reveals(self, known: tuple[Any, ...], node: Any) -> bool:
        """Whether the node is among the `known` quantities, or is an earlier past than one."""
        if node in known or not is_past(node):
            return node in known
        pairs = ((node.args[0], later.args[0]) for later in known if is_past(later))
        return any(
            ((t - s).is_Integer or not self.is_random(sp.Tuple(s, t))) and self.surely.ordered(s, t)
            for s, t in pairs
        )

    def is_random(self, node: Any, known: tuple[Any, ...] = ()) -> bool:
        """Whether the formula can vary between outcomes that agree on the `known` quantities."""
        if not self.names.random & free_names(node) or self.reveals(known, node):
            return False
        if getattr(node, "name", None) in self.names.random:
            return True
        if isinstance(node, Expect):
            # What is conditioned on counts as random even if it was not declared so.
            others = [
                condition for condition in node.args[1:] if not self.reveals(known, condition)
            ]
            return any(not self.is_random(c) or self.is_random(c, known) for c in others)
        return any(self.is_random(part, known) for part in node.args)

    @cached_property
    def signs(self) -> Signs:
        given, names = self.abstracted(fact for fact in self.facts if len(atoms(fact)) <= 1)
        return Signs(given, names)

    def abstracted(self, formulas: Iterable[Any]) -> tuple[tuple[Any, ...], Names]:
        """The formulas in scalar variables, and the declarations of those."""
        formulas = tuple(formulas)
        found = unique(atom for formula in formulas for atom in atoms(formula))
        whole = [self.work.abstract(atom).name for atom in found if self.names.is_integer(atom)]
        return tuple(map(self.work.abstract, formulas)), self.names.adding(integers=whole)

    def obvious(self, goal: Any) -> bool:
        """Whether the signs of its terms show the goal, with no quantified hypothesis used."""
        key = ("obvious", goal)
        if key not in self._memory:
            found = self._was_obvious(key) or self.signs.holds(self.work.abstract(goal))
            self._memory[key] = found
        return bool(self._memory[key])

    def _was_obvious(self, key: Any) -> bool:
        return bool(self._memory.get(key) or (self.parent and self.parent._was_obvious(key)))

    def prove(self, goal: Any, depth: int) -> Proof | None:
        """A proof of a goal in normal form by a search of this depth."""
        return self.work.solver(self, goal, depth)

    def evident(self, lhs: Any, sign: str, rhs: Any) -> bool:
        """Whether the signs of the factors, under all the hypotheses, show an inequality."""
        difference = sp.S(lhs - rhs if ">" in sign else rhs - lhs)
        return (difference == 0 and "=" in sign) or self._sign(difference, "=" not in sign) > 0

    def _sign(self, expr: Any, strict: bool) -> int:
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

    def shows(self, lhs: Any, sign: str, rhs: Any) -> bool:
        """Whether a side condition follows without a search."""
        goal = relation(lhs, sign, rhs)
        if (truth := rational_truth(goal)) is not None:
            return truth
        return self.obvious(goal) or bool(self.prove(goal, SIDE))

    def ordered(self, lo: Any, hi: Any) -> bool:
        """Whether lo ≤ hi, for indices and limits."""
        if lo == -sp.oo or hi == sp.oo:
            return True
        if lo == sp.oo or hi == -sp.oo:
            return False
        if (difference := sp.S(hi - lo)).is_Number:
            return bool(difference >= 0)
        goal = relation(0, "<=", difference)
        return self.remember(("ordered", difference), lambda: self._follows_in_integers(goal))

    def _follows_in_integers(self, goal: Any) -> bool:
        """Sums of the hypotheses that are linear in integers settle nearly all such questions."""
        rows, entangled = self._integer_rows
        if self._is_linear_in_integers(goal) and entangled.isdisjoint(free(goal)):
            return combination(row_of(goal), rows) is not None
        return combination(row_of(goal), rows) is not None or self.obvious(goal)

    def _is_linear_in_integers(self, fact: Any) -> bool:
        if not isinstance(fact, COMPARISONS) or has_atoms(fact):
            return False
        row = row_of(fact)
        whole = all(c.denominator == 1 for c in (row.constant, *row.terms.values()))
        return whole and all(t.is_Symbol and t.name in self.names.integers for t in row.terms)

    @cached_property
    def _integer_rows(self) -> tuple[list[Row], frozenset[Symbol]]:
        """Those hypotheses, and the integers of which other scalar hypotheses speak."""
        linear = [fact for fact in self.facts if self._is_linear_in_integers(fact)]
        rows = [row_of(relation(1, "<=", gap(f)) if is_strict(f) else f) for f in linear]
        others = [f for f in self.facts if f not in linear and not has_atoms(f)]
        return rows, frozenset().union(*(free(f) for f in others if not isinstance(f, sp.Ne)))

    def defined(self, node: Any) -> bool:
        """Whether a formula in normal form is shown to have a value on the whole region."""
        return all(self.obvious(c) or self.prove(c, SIDE) for c in domain_of(node, self.names))

    def scalar(self, goal: Any, given: Iterable[Any], effort: Effort) -> Proof | None:
        """The scalar prover's proof, with each atom as a variable."""
        work = self.work
        formulas = (goal, *given)
        plain, names = self.abstracted(formulas)
        found = unique(atom for formula in formulas for atom in atoms(formula))
        bare = unsquared_in(formulas)
        squares = {n: work.variable(n**2) for n in found if isinstance(n, norm) and n not in bare}
        roots = {work.abstract(n): sp.sqrt(square) for n, square in squares.items()}
        goal, *facts = (_in_squares(formula, roots) for formula in plain)
        stand_ins = (*map(work.abstract, found), *squares.values())
        beside = (f for f in (goal, *facts) if not free(f).isdisjoint(stand_ins))
        defined = [f.lhs for f in facts if isinstance(f, sp.Eq) and f.lhs.is_Symbol]
        near = frozenset().union(*map(free, beside))
        reals = [x for x in unique((*stand_ins, *defined)) if x in near]
        goal, facts = condensed(goal, facts, [x for x in reals if x.name not in names.integers])
        claim = Claim(goal, tuple(facts), names)
        proof = work.attempt(claim, effort)
        spell_out = effort > Effort.QUICK or not has_atoms(formulas[0])
        if not proof and spell_out and _mentions(claim, work.meanings):
            goal, *facts = (substitute(formula, work.meanings) for formula in (goal, *facts))
            return work.attempt(Claim(goal, tuple(facts), names), effort)
        return proof

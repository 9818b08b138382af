"""The facts gathered for one scalar claim."""

from collections.abc import Iterator
from functools import lru_cache, partial
from math import inf
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, using
from ....kernel.sequents import Sequent
from ....terms.build import rational_truth
from ....terms.logic import plain_logic
from ....terms.nodes import ForAll, has_head, unknowns
from ...wording import said
from ..contexts.atoms import RANGED, atoms, conjuncts, free_names, nested_atoms
from ..contexts.context import Context
from ..contexts.restating import restated


def subject(atom: Expr) -> Basic:
    """What two atoms have in common if a fact about one may bear on the other."""
    if isinstance(atom, AppliedUndef):
        return atom.func
    return (atom.func, unknowns(atom)) if isinstance(atom, RANGED) else atom


def subjects(ctx: Context, formula: Boolean) -> frozenset[Any]:
    return _subjects(formula) | (free_names(formula) & (ctx.names.vectors | ctx.names.random))


@lru_cache(1 << 13)
def _subjects(formula: Boolean) -> frozenset[Any]:
    return frozenset(map(subject, nested_atoms(formula)))


class Pool:
    """Facts that hold on a context's region, each with its reason, and the atoms in them."""

    def __init__(self, ctx: Context, goal: Boolean, most_atoms: float = inf) -> None:
        self.ctx, self.goal = ctx, goal
        # Hypotheses that speak of more atoms than this are left out.
        self.most_atoms = most_atoms
        self.facts: dict[Boolean, Reason] = {}
        # Outer atoms that are defined on the whole region, and terms that select instances.
        self.atoms: dict[Any, None] = {}
        self.terms: dict[Any, None] = {}
        # Quantified facts that are worth instantiating, but not summing.
        self.rules: dict[ForAll, Reason] = {}
        self.subjects: set[Any] = set()
        # The facts that have a line in an explanation.
        self.worded: set[Boolean] = set()
        self._seen: set[Any] = set()
        self._witnesses: list[tuple[Context, Expr, Symbol]] = []
        self.mention(goal)

    def add(
        self, fact: Boolean, reason: Reason | None = None, words: str = "", *shown: Basic
    ) -> None:
        """Record a fact in normal form, which its reason may spell otherwise."""
        ctx = self.ctx

        def justify(part: Boolean) -> Sequent:
            if reason is None:
                return ctx.established(part)
            theorem = ctx.closed(restated(ctx, reason(), part))
            return said(theorem, words, *shown) if words else theorem

        for part in conjuncts(plain_logic(fact)):
            if isinstance(part, ForAll):
                if self.first("rule", part):
                    self.ctx = self.ctx.knowing({part: partial(justify, part)})
            elif part not in self.facts and rational_truth(part) is not True:
                self.facts[part] = Later(partial(justify, part))
                self.worded.update([part] if words else [])
                self.mention(part)

    def witness(self, extremum: Expr) -> Boolean:
        """That the extremum is its term at a new index, which the pool's context then knows."""
        outer = self.ctx
        self.ctx, there, index = outer.attaining(extremum)
        self._witnesses.append((outer, extremum, index))
        return there

    def concluded(self, theorem: Sequent) -> Sequent:
        """From a theorem that rests on the facts, one for the context that the pool began with."""
        used = (why() for fact, why in self.facts.items() if fact in theorem.hypotheses)
        theorem = self.ctx.closed(using(theorem, *(each for each in used if each.rule != "assume")))
        for outer, extremum, index in reversed(self._witnesses):
            theorem = outer.without_witness(theorem, extremum, index)
        return theorem

    def mention(self, formula: Boolean) -> None:
        # An atom in one case or alternative may be undefined in the others.
        guarded = has_head(formula, sp.Piecewise, sp.Or, sp.Implies)
        for atom in atoms(formula):
            if atom not in self.atoms and (not guarded or self.ctx.defined(atom)):
                self.atoms[atom] = None
        self.terms.update(dict.fromkeys(nested_atoms(formula)))
        self.subjects |= subjects(self.ctx, formula)

    def first(self, *task: Any) -> bool:
        """Whether this is the first time that the task comes up."""
        new = task not in self._seen
        self._seen.add(task)
        return new

    def of_kind(self, *kinds: Any) -> list[Basic]:
        return [atom for atom in self.atoms if isinstance(atom, kinds)]

    def unseen(self, task: str, *kinds: Any) -> Iterator[Basic]:
        """The atoms that the task has not met, including those that come up as it runs."""
        while waiting := [atom for atom in self.of_kind(*kinds) if self.first(task, atom)]:
            yield from waiting

"""The facts gathered for one scalar claim."""

from collections.abc import Iterator
from math import inf
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...terms.build import rational_truth
from ...terms.evidence import Proof
from ...terms.nodes import ForAll
from .context import Context
from .terms import RANGED, atoms, conjuncts, free_names, nested_atoms, unknowns

# How many facts of one kind an outline lists.
_LISTED = 6


def subject(atom: Any) -> Any:
    """What two atoms have in common if a fact about one may bear on the other."""
    if isinstance(atom, AppliedUndef):
        return atom.func
    return (atom.func, unknowns(atom)) if isinstance(atom, RANGED) else atom


def subjects(ctx: Context, formula: Any) -> set[Any]:
    special = free_names(formula) & (ctx.names.vectors | ctx.names.random)
    return {*special, *map(subject, nested_atoms(formula))}


class Pool:
    """Facts that hold on a context's region, each with its reason, and the atoms in them."""

    def __init__(self, ctx: Context, goal: Any, most_atoms: float = inf) -> None:
        self.ctx, self.goal = ctx, goal
        # Hypotheses that speak of more atoms than this are left out.
        self.most_atoms = most_atoms
        self.facts: dict[Any, str | Proof] = {}
        # Outer atoms that are defined on the whole region, and terms that select instances.
        self.atoms: dict[Any, None] = {}
        self.terms: dict[Any, None] = {}
        # Quantified facts that are worth instantiating, but not summing.
        self.rules: list[ForAll] = []
        self.subjects: set[Any] = set()
        self._seen: set[Any] = set()
        self.mention(goal)

    def add(self, fact: Any, reason: str | Proof = "") -> None:
        """Record a fact in normal form. A hypothesis needs no reason."""
        for part in conjuncts(fact):
            if isinstance(part, ForAll):
                if self.first("rule", part):
                    self.ctx = self.ctx.assuming(part)
            elif part not in self.facts and rational_truth(part) is not True:
                self.facts[part] = reason
                self.mention(part)

    def mention(self, formula: Any) -> None:
        # An atom in one case or alternative may be undefined in the others.
        guarded = formula.has(sp.Piecewise, sp.Or, sp.Implies)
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

    def of_kind(self, *kinds: Any) -> list[Any]:
        return [atom for atom in self.atoms if isinstance(atom, kinds)]

    def unseen(self, task: str, *kinds: Any) -> Iterator[Any]:
        """The atoms that the task has not met, including those that come up as it runs."""
        while waiting := [atom for atom in self.of_kind(*kinds) if self.first(task, atom)]:
            yield from waiting

    def outline(self) -> list[Proof]:
        lines, grouped = [], dict[str, list[Any]]()
        for fact, reason in self.facts.items():
            if isinstance(reason, Proof):
                lines.append(reason)
            elif reason:
                grouped.setdefault(reason, []).append(fact)
        for reason, facts in grouped.items():
            shown = tuple(facts[:_LISTED])
            more = f"; and {len(facts) - _LISTED} more" if len(facts) > _LISTED else ""
            lines.append(Proof(f"{reason}: {'; '.join(['{}'] * len(shown))}{more}", shown))
        return lines

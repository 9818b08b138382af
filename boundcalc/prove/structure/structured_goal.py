"""A formula about sums, vectors or expectations, as a task of the search."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial

from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Reason
from ...kernel.rules.connectives import deduce
from ...kernel.sequents import Sequent
from ...terms.build import rational_truth
from ...terms.nodes import size
from ..engine import Reduction, Subtask, Task
from ..wording import Shown
from .contexts.context import DIRECT, EVIDENT, Context
from .contexts.normal_form import normal
from .contexts.restating import Rewriting, restated

# The facts for an offer are dear to gather, so a step is followed up before the next is made.
_HEAD_START = 1000.0
_NODES_FOR_AN_OFFER = 100


@dataclass(frozen=True, eq=False)
class StructuredGoal(Task):
    """The formula is in normal form, and defined on the context's region."""

    ctx: Context
    formula: Boolean
    depth: int
    # The methods that led to it, of those that are not to be nested in themselves.
    inside: tuple[Hashable, ...] = ()

    @cached_property
    def key(self) -> Hashable:
        return self.ctx, self.formula, self.depth, self.depth >= DIRECT and self.ctx.work.effort

    @property
    def work(self) -> float:
        return (self.depth > EVIDENT) + size(self.formula) / _NODES_FOR_AN_OFFER

    def evident(self) -> Reduction | None:
        return (
            Reduction(partial(deduce, self.formula, ())) if rational_truth(self.formula) else None
        )

    def finished(self, theorem: Sequent) -> Sequent:
        return self.ctx.closed(restated(self.ctx, theorem, self.formula))

    def part(
        self,
        formula: Boolean,
        ctx: Context | None = None,
        depth: int | None = None,
        *inside: Hashable,
    ) -> Subtask:
        """Another formula in normal form, by default in the same context and at the same depth."""
        depth = self.depth if depth is None else depth
        return Subtask(StructuredGoal(ctx or self.ctx, formula, depth, (*self.inside, *inside)))

    def as_written(self, formula: Boolean, ctx: Context, depth: int | None = None) -> Subtask:
        """A part that need not be in normal form."""
        part = self.part(normal(ctx, formula), ctx, depth)
        return part._replace(lift=lambda theorem: ctx.closed(restated(ctx, theorem, formula)))

    def rewritten(self, step: Rewriting, *inside: Hashable) -> Subtask:
        """The goal after a rewriting, as a part whose theorem is that of the goal itself."""
        part = self.part(normal(step.ctx, step.of(self.formula)), step.ctx, None, *inside)
        return part._replace(lift=lambda theorem: step.ctx.closed(step.back(theorem, self.formula)))

    def proof_of(self, part: Subtask) -> Reason | None:
        """Settle a part at once, where the next offers depend on it."""
        return self.ctx.work.search.prove(part.task)


def reduced(
    parts: list[Subtask],
    words: str = "",
    *formulas: Shown,
    by: Callable[..., Sequent] = lambda theorem: theorem,
) -> Reduction:
    return Reduction(by, words, formulas, tuple(parts), -_HEAD_START)


def settled(reason: Reason | None) -> Reduction | float:
    """The offer of a method that leaves no parts. It counts as work even if it has failed."""
    return Reduction(reason) if reason else 0.0

"""A link and its premises with the sort of each name, and with what each expectation knows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...syntax.loose.reaching import PAST_AT
from ...syntax.loose.shapes import (
    ILL_SORTED,
    MATRIX,
    NUMBER,
    VECTOR,
    Form,
    letter,
    rebuilt,
    shifted,
)
from ...syntax.loose.sorting import SortTable
from .tasks import Citable, LinkTask
from .trials import NoValue

# The average over one draw, such as `\mathbb{E}_{\xi_t}` or `\mathbb{E}_{t, P}`.
_ONE_DRAW = re.compile(r"\?Expect _\{(?:(?:\S+ |#)_\{#\}(?:~ .*|\\sim .*)?|#, \S+ )\}")
_MOST_DOUBTED = 6


class SortedLink:
    def __init__(self, task: LinkTask) -> None:
        self.lexicon = task.lexicon
        blank = SortTable(task.lexicon.declared, task.lexicon.likely)
        is_linear = any(blank.holds_identity(p) for p in task.relation.parts if p.op == "add")
        self._table = _best_sorts(task)
        names = [part for part in self._table.sorted(task.relation).parts if part.op == "name"]
        self._points = sorted((n for n in names if n.label in task.lexicon.points), key=repr)
        self._iterates = {n.label: n for n in names if n.label in task.lexicon.iterates}
        self.goal = self.relation(task.relation)
        if is_linear and not any(part.sort == MATRIX for part in self.goal.parts):
            raise NoValue  # What may be a matrix is never read as a number.
        self.premises = [self._premise(premise) for premise in task.premises]
        self.steady = task.lexicon.steady - set(_averaged_alone(self.goal, task.lexicon.steady))

    def relation(self, form: Form) -> Form:
        return self._knowing(self._table.sorted(form))

    def _premise(self, premise: Citable) -> Citable:
        conditions = tuple(map(self.relation, premise.conditions))
        return replace(premise, relation=self.relation(premise.relation), conditions=conditions)

    def _knowing(self, form: Form) -> Form:
        """An iterate is known at its own time, since its update rule draws only after that."""
        if "mean" not in form.ops:
            return form
        form = rebuilt(form, self._knowing)
        return (
            form.with_args(dict.fromkeys([*form.args, *self._known(form)]))
            if form.op == "mean"
            else form
        )

    def _known(self, mean: Form) -> Iterator[Form]:
        if drawn := mean.label.split():
            yield from (
                point
                for point in self._points
                if point.label not in drawn and mean.args[0].names - {point.label}
            )
        for given in mean.args[1:2]:
            if given.label == PAST_AT or _ONE_DRAW.fullmatch(given.label):
                for label, entry in sorted(self._iterates.items()):
                    known = entry.with_args(
                        [shifted(given.args[-1], -self.lexicon.iterates[label])]
                    )
                    if label.partition("_")[0] not in mean.label.split() and known != mean.args[0]:
                        yield known


def _best_sorts(task: LinkTask) -> SortTable:
    """What the paper only suggests of a name gives way where it would make the link ill-formed."""

    def learnt(likely: Mapping[str, str], held: Mapping[str, str] | None = None) -> SortTable:
        table = SortTable({**(held or {}), **task.lexicon.declared}, likely)
        table.learn([task.relation])
        for is_spare in (False, True):
            table.learn(p.relation for p in task.premises if p.is_spare == is_spare)
        table.learn([task.relation])
        return table

    def misfits(table: SortTable) -> list[Form]:
        return [p for p in table.sorted(task.relation).parts if p.label.startswith(ILL_SORTED)]

    likely = task.lexicon.likely
    if not misfits(first := learnt(likely)):
        return first
    # A statement from elsewhere may use one of its letters for something else.
    own = {name: likely[name] for name in task.relation.names if name in likely}
    if not misfits(pinned := learnt(likely, own)):
        return pinned
    # `H^2 >= 0` is a claim about matrices, unless a norm or the like shows that its sides are not.
    is_scalar = not task.relation.ops.isdisjoint(("norm", "dot"))
    sorts = (VECTOR, MATRIX) if is_scalar else (VECTOR,)
    doubted = [name for name in sorted(task.relation.names) if likely.get(name) in sorts]
    doubted = [name for name in doubted if is_scalar or "_#" in name]  # It may be a coordinate.
    if sum(likely[name] == MATRIX for name in doubted) > 1:
        return first  # As numbers they would commute.
    others = [{name: NUMBER} for name in doubted[:_MOST_DOUBTED]]
    others.append({name: NUMBER for name in doubted if likely[name] == VECTOR and "_#" in name})
    tables = (learnt({**likely, **other}) for other in others)
    return next((table for table in tables if not misfits(table)), first)


def _averaged_alone(goal: Form, steady: frozenset[str]) -> Iterator[str]:
    """An expectation is of something random, so not all of its names are constants."""
    for mean in (part for part in goal.parts if part.op == "mean"):
        names = {p.label for p in mean.args[0].parts if p.op == "name"}
        if names <= steady and names.isdisjoint(mean.label.split()):
            yield from {name for name in names if not letter(name).is_counter} or mean.args[0].names

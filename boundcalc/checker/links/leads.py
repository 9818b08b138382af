"""The edits of a failing link after which it looks right at random draws."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ...core.budget import Budget
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import NUMBER, TURNED, Form, compared_forms
from .edit_reader import EditReader
from .edits import Edits
from .least_squares import LinearSpan, by_group, cone
from .matching_premises import Usable
from .narrowing import Narrowing
from .settings import Setting, always, is_identity
from .sorted_links import SortedLink
from .source_text import Edit
from .tasks import LinkTask
from .trials import NoValue, RandomTrial, Values

_MOST_COLUMNS, _MOST_NEAR = 32, 4


class Fit(Enum):
    IDENTITY = auto()
    # It is one statement at hand, scaled and with its terms moved.
    REWRITTEN = auto()
    # Its gap is a sum of multiples of those of several.
    RESTATED = auto()
    # It is an identity once a part is replaced by the bound that a statement gives it.
    SUBSTITUTED = auto()
    # It only holds at every draw.
    HOLDS = auto()


EXACT_FITS = (Fit.IDENTITY, Fit.REWRITTEN, Fit.RESTATED)


class Lead(NamedTuple):
    relation: Form
    fit: Fit
    # None for both if the sign between the sides is changed.
    side: int | None = None
    edit: Edit | None = None
    edited: Form | None = None  # that side, without sorts


class Leads:
    def __init__(self, task: LinkTask, link: SortedLink, setting: Setting) -> None:
        self._task, self._link, self._setting, self._goal = task, link, setting, link.goal
        self._whole = ReachReader(task.habits).side

    def within(self, budget: Budget) -> Iterator[Lead]:
        task, goal, setting = self._task, self._goal, self._setting
        if goal.label in ("<", ">") and is_identity(setting.loose, goal):
            yield Lead(compared_forms(goal.args[0], f"{goal.label}=", goal.args[1]), Fit.IDENTITY)
            return
        if goal.label != "=":
            turned = compared_forms(goal.args[0], TURNED[goal.label], goal.args[1])
            if always(setting.loose, turned):
                yield Lead(turned, Fit.HOLDS)
            elif self._offered and (fit := self._restated(turned)):
                yield Lead(turned, fit)
        elif goal.args[0].sort == NUMBER and self._row_above:
            for weaker in (compared_forms(goal.args[0], s, goal.args[1]) for s in ("<=", ">=")):
                if cone(setting.grouped.gap(weaker)[0], self._row_above, []):
                    yield Lead(weaker, Fit.REWRITTEN)
        seen = {goal}
        for side in (1, 0):
            for edit, edited, relation in self._edited(side, budget):
                if relation not in seen:
                    seen.add(relation)
                    setting.loose.steps = setting.grouped.steps = 0
                    for trial in (*self._unruled, *self._at_bounds):
                        trial.steps = 0
                    with suppress(NoValue):
                        fit = self._fit(relation, edit)
                        if fit and self._whole(edit.applied(task.sides[side].tokens)) == edited:
                            yield Lead(relation, fit, side, edit, edited)

    def _edited(self, side: int, budget: Budget) -> Iterator[tuple[Edit, Form, Form]]:
        """Each edit that leaves no less to be read, with that side and the link after it."""
        tokens, sides = self._task.sides[side].tokens, list(self._task.relation.args)
        reader = EditReader(self._task.habits, tokens)
        opaque = sum(part.is_opaque for part in self._goal.parts)
        for edit in Edits(self._task, side):
            budget.check()
            sides[side] = reader.after(edit)
            relation = self._link.relation(compared_forms(sides[0], self._goal.label, sides[1]))
            if not sides[side].is_opaque and sum(p.is_opaque for p in relation.parts) <= opaque:
                yield edit, sides[side], relation

    def _fit(self, relation: Form, edit: Edit) -> Fit | None:
        setting = self._setting
        if any(is_identity(trial, relation) for trial in (setting.loose, *self._unruled)):
            return Fit.IDENTITY
        is_rewritten = self._row_before.holds(setting.loose.gap(relation)[0].reshape(1, -1))
        if is_rewritten and always(setting.loose, relation):
            return Fit.REWRITTEN
        if self._offered and not setting.is_light(relation):
            is_spanned = self._facts.holds(by_group(setting.grouped.gap(relation)[0]))
            if is_spanned and (fit := self._restated(relation)):
                return fit
        if any(is_identity(trial, relation) for trial in self._at_bounds):
            return Fit.SUBSTITUTED
        is_loose = edit.kind == "number" and relation.label != "="
        return Fit.HOLDS if is_loose and always(setting.loose, relation) else None

    def _restated(self, relation: Form) -> Fit | None:
        """Its gap is in the span of the statements, but may need some of them turned round."""
        gap = self._setting.grouped.gap(relation)[0]
        if (used := cone(gap, self._offered, [])) is None:
            return None
        alone = ([pair for pair in self._offered if pair[0] == usable] for usable in used)
        is_single = len(used) == 1 or any(cone(gap, each, []) for each in alone)
        return Fit.REWRITTEN if is_single else Fit.RESTATED

    @cached_property
    def _unruled(self) -> list[RandomTrial]:
        """A rule for a whole part, such as ‖x‖, would hide an identity that looks inside it."""
        setting = self._setting
        ruled = (part for rule in setting.rules for part in (rule.part, *rule.part.args[:1]))
        hides = any(part.op != "name" and part in self._goal.parts for part in ruled)
        return [setting.trial(())] if hides else []

    @cached_property
    def _at_bounds(self) -> list[RandomTrial]:
        """Trials in which one of the nearest inequalities is an equation."""
        setting = self._setting
        near = (u for u in setting.plain if u.source < _MOST_NEAR and u.relation.label != "=")
        facts = list(dict.fromkeys(u._replace(around=u.binders) for u in near))[:_MOST_NEAR]
        trials = Narrowing(setting, ()).at_bounds(facts if self._goal.label != "=" else [])
        return [trial for trial in trials if not is_identity(trial, self._goal)]

    @cached_property
    def _offered(self) -> list[tuple[Usable, Values]]:
        setting = self._setting
        facts = [u for u in setting.offered if u.relation.label == "=" or self._goal.label != "="]
        return setting.columns(setting.grouped, facts)[:_MOST_COLUMNS]

    @cached_property
    def _row_above(self) -> list[tuple[Usable, Values]]:
        """The nearest statement, if it is an inequality with the link's left side."""
        setting, left = self._setting, self._goal.args[0]
        rows = [u for u in setting.offered if u.source == 0 and u.relation.args[0] == left]
        return setting.columns(setting.grouped, [u for u in rows if u.relation.label != "="][:1])

    @cached_property
    def _row_before(self) -> LinearSpan:
        """Of a link between parameters, the gap of the nearest such statement."""
        setting = self._setting
        rows = [
            b
            for b in setting.bounds[:1]
            if b.source < 2 and setting.is_light(self._goal) and not b.binders
        ]
        return LinearSpan([setting.loose.gap(row.relation)[0].reshape(1, -1) for row in rows])

    @cached_property
    def _facts(self) -> LinearSpan:
        return LinearSpan([by_group(gap) for _, gap in self._offered])

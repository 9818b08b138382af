"""How strongly a lead says that a link is a slip.

That a link fails shows little, for the paper may know something that was not read. But if one small
edit makes an identity of it, or exactly what a statement at hand gives, chance is a poor account.
The danger is an edit that only undoes the step: a term that the paper knows to be zero is put back,
or a stronger fact is weakened to one that was read. Such an edit takes a name out of the link, or
makes it weaker in a way that small step sizes would excuse, and counts for nothing.
"""

from contextlib import suppress
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...syntax.loose.shapes import BINDING, ILL_SORTED, NOUGHT, UNIT, Form, letter, placed_parts
from .leads import EXACT_FITS, Fit, Lead
from .least_squares import by_group
from .plans import plan_for, tight_plan
from .settings import Setting, is_identity
from .sorted_links import SortedLink
from .source_text import EditKind
from .tasks import LinkTask
from .trials import NoValue, RandomTrial

# In distinct parts: below the first a link may be an equation to be solved.
LEAST_SIZE, _TELLING_SIZE = 8, 13
_ARITHMETIC = ("sign", "number", "exponent", "bracket")
_SCALING = ("number", "exponent", "factor")
# Papers let these stand for another number in each line.
_GENERIC = {"c", "C", "C_prime", "c_prime"}


class Certainty(IntEnum):
    NONE = 0
    LIKELY = 2
    STRONG = 3
    # Plain algebra, or a link that is ill-formed as it stands.
    PLAIN = 4
    # The same edit mends the link before or after it.
    TWICE = 5


class Scales:
    def __init__(self, task: LinkTask, link: SortedLink, setting: Setting, failing: float) -> None:
        """`failing` is the share of the draws at which the link fails."""
        self._task, self._link, self._setting, self._goal = task, link, setting, link.goal
        self._failing, self._size = failing, len(link.goal.parts)

    @cached_property
    def _bare(self) -> RandomTrial:
        return self._setting.trial(())

    @property
    def highest(self) -> Certainty:
        """That which no other edit can pass."""
        return Certainty.TWICE if any(self._are_open) else Certainty.PLAIN

    def weight(self, lead: Lead) -> Certainty:
        with suppress(NoValue):
            self._bare.steps = self._setting.loose.steps = 0
            if lead.edit is None:
                return Certainty.LIKELY if self._has_wrong_sign(lead.fit) else Certainty.NONE
            if self._is_substantial(lead.relation) and self._is_mended_by(lead.relation):
                return self._of_edit(lead, lead.edit.kind)
        return Certainty.NONE

    def _has_wrong_sign(self, fit: Fit) -> bool:
        if fit is Fit.IDENTITY:
            return is_identity(self._bare, self._goal)
        if fit is Fit.HOLDS:
            return self._is_backwards
        # Outside a chain it may be the condition of another case.
        is_bare = self._setting.is_light(self._goal) or all(s.op != "add" for s in self._goal.args)
        is_step = any(self._task.neighbours) or not (is_bare or self._is_converse)
        is_telling = is_step and self._size >= _TELLING_SIZE
        return fit is Fit.REWRITTEN and is_telling and not self._has_generic

    @cached_property
    def _is_converse(self) -> bool:
        """Whether a statement at hand has its two sides, as in a proof that they are equal."""
        sides = {*self._goal.args}
        return any({*premise.relation.args} == sides for premise in self._link.premises)

    def _is_mended_by(self, new: Form) -> bool:
        """Whether the edit changes what the link says, and leaves it as well formed as it was."""
        (before, error), (after, _) = self._bare.gap(self._goal), self._bare.gap(new)
        return _flaws(new) <= _flaws(self._goal) and not (np.abs(before - after) <= error).all()

    def _of_edit(self, lead: Lead, kind: EditKind) -> Certainty:
        goal, new = self._goal, lead.relation
        is_arithmetic = kind in _ARITHMETIC
        if self._mends_neighbour(lead):
            return Certainty.TWICE
        if self._restores_subject(lead):
            return Certainty.STRONG
        is_plain = lead.fit is Fit.IDENTITY and is_identity(self._bare, new)
        if is_plain and _flaws(new) < _flaws(goal) and kind in ("variable", "index", "exponent"):
            return Certainty.PLAIN
        if self._undoes_step(lead, kind) or (self._has_generic and kind in _SCALING):
            return Certainty.NONE
        if lead.fit is Fit.SUBSTITUTED and not is_arithmetic:
            return Certainty.NONE
        if lead.fit is Fit.REWRITTEN and self._setting.is_light(goal):
            return Certainty.STRONG if is_arithmetic else Certainty.NONE
        if lead.fit is Fit.HOLDS:
            is_telling = self._claims_more(new) and (self._is_fenced or self._is_backwards)
            return Certainty.LIKELY if is_telling else Certainty.NONE
        if self._size < _TELLING_SIZE and not (is_plain and kind in ("sign", "number")):
            return Certainty.NONE
        if goal.label != "=" and not self._tightens(lead, kind):
            return Certainty.NONE
        usual = Certainty.STRONG if is_arithmetic else Certainty.LIKELY
        return Certainty(usual + (is_plain and goal.label == "="))

    def _restores_subject(self, lead: Lead) -> bool:
        """Whether the edit gives it the left side of the row before."""
        if lead.side != 0 or lead.fit not in EXACT_FITS or self._task.neighbours[0]:
            return False
        row = next((p.relation for p in self._link.premises[:1] if not p.is_supposed), None)
        is_same = row is not None and row.args[0] == lead.relation.args[0]
        return is_same and self._size >= _TELLING_SIZE and self._failing > 0.2

    def _undoes_step(self, lead: Lead, kind: EditKind) -> bool:
        """Whether it takes a name out, or puts back a term that may be left out on purpose."""
        lost = self._goal.names - lead.relation.names
        lost = frozenset(x for x in lost if kind != "index" or not letter(x).is_counter)
        is_stray = kind == "variable" and lost <= self._task.strays and {*map(len, lost)} == {1}
        is_stray |= kind == "variable" and self._is_odd_one_out(lead)
        return bool(lost and not is_stray) or (kind == "term" and not self._is_carried(lead))

    def _is_odd_one_out(self, lead: Lead) -> bool:
        """Whether the right name stands on that side too. A substitution would not have left it."""
        if lead.side is None or lead.edit is None or lead.fit is not Fit.IDENTITY:
            return False
        tokens = self._task.sides[lead.side].tokens
        old, new = tokens[lead.edit.start].value, lead.edit.tokens[0].value
        spelt = [token.value for token in tokens]
        return self._goal.label == "=" and spelt.count(new) > 1 == spelt.count(old)

    def _tightens(self, lead: Lead, kind: EditKind) -> bool:
        """Whether an exact fit says anything against an inequality."""
        if lead.fit is Fit.IDENTITY and kind in ("variable", "index"):
            return False  # Putting one thing for a smaller is what an inequality is for.
        if lead.fit is not Fit.IDENTITY and NOUGHT in self._goal.args:
            return False  # A sign does not change with any positive factor.
        # A length and its square are not bounds of one another.
        is_measure = kind == "exponent" and lead.fit in EXACT_FITS and self._squares_norm(lead)
        return is_measure or self._claims_more(lead.relation)

    def _squares_norm(self, lead: Lead) -> bool:
        before, after = (
            sum(p.op == "power" and p.args[0].op == "norm" for p, _ in placed_parts(relation))
            for relation in (self._goal, lead.relation)
        )
        return before != after

    @cached_property
    def _has_generic(self) -> bool:
        left, right = (side.names for side in self._goal.args)
        return not _GENERIC.isdisjoint(left & right if self._goal.label == "=" else left | right)

    @cached_property
    def _is_backwards(self) -> bool:
        """Whether it fails at every draw, so that no further hypothesis could well save it."""
        is_telling = self._size >= _TELLING_SIZE or self._is_fenced
        is_open = self._has_generic or self._setting.holds_heavy_on_one_side()
        return self._failing > 0.99 and is_telling and not is_open

    def _is_carried(self, lead: Lead) -> bool:
        """Whether a term that comes or goes is one that the step leaves alone."""
        assert lead.side is not None
        before, after = self._goal.args[lead.side], lead.relation.args[lead.side]
        other = self._goal.args[1 - lead.side]
        added = {*_terms(after)} - {*_terms(before)}
        gone = {*_terms(before)} - {*_terms(after)}
        if before.op == "name" and lead.side == 0 and not self._task.neighbours[0]:
            return False  # It is what the link is about.
        if gone:
            return lead.fit is Fit.REWRITTEN and added.isdisjoint(other.parts)
        is_copied = added <= {*_terms(other)} and bool(_terms(other)[1:])
        is_bound = self._goal.label != "=" and lead.fit is Fit.REWRITTEN
        is_copied &= any(self._task.neighbours)
        if not (lead.fit is Fit.IDENTITY or is_copied or is_bound):
            return False
        # What has one sign is not left out for being zero, or for lying on the right side of it.
        return other not in added and all(map(self._has_one_sign, added))

    def _has_one_sign(self, term: Form) -> bool:
        if term.op in ("neg", "over", "times", "sum", "mean"):
            return all(
                map(self._has_one_sign, term.args[: None if term.op in ("over", "times") else 1])
            )
        return (
            term.op == "norm"
            or (term.op == "power" and term.args[1].label == "2")
            or (self._setting.is_light(term) and term.op != "add")
        )

    def _claims_more(self, corrected: Form) -> bool:
        """Whether it claims more than its correction even where the parameters are as usual."""
        typical = self._typical
        typical.steps = 0
        (printed, error), (mended, _) = typical.gap(self._goal), typical.gap(corrected)
        is_more = mended - printed > error
        return bool(
            is_more.mean() > 0.2 or (is_more & (mended >= 0)).sum() > 0.5 * (mended >= 0).sum()
        )

    @cached_property
    def _typical(self) -> RandomTrial:
        return self._setting.trial(self._setting.rules, typical=True)

    @cached_property
    def _is_fenced(self) -> bool:
        """Whether its parameters alone decide it, and no unread bound is likely to save it."""
        setting = self._setting
        gaps = np.sign(by_group(setting.grouped.gap(self._goal)[0]))
        if (gaps != gaps[:, :1]).any() or setting.holds_heavy_on_one_side():
            return False
        bounds = (b.relation for b in setting.bounds if NOUGHT not in b.relation.args)
        fenced = {name for bound in bounds for name in bound.names}
        light = {
            p.label
            for p in self._goal.parts
            if p.op == "name" and setting.is_light(p) and not p.is_counter
        }
        left, right = self._goal.args
        if not all(letter(name).is_counter or name in fenced for name in left.names ^ right.names):
            return False
        return self._failing > 0.99 or light <= fenced

    def _mends_neighbour(self, lead: Lead) -> bool:
        if lead.side is None or lead.edited is None or lead.fit is Fit.HOLDS:
            return False
        if (neighbour := self._task.neighbours[lead.side]) is None:
            return False
        if not self._are_open[lead.side]:
            return False
        sides = list(neighbour.args)
        sides[1 - lead.side] = lead.edited
        after = self._link.relation(neighbour.with_args(sides))
        with suppress(NoValue):
            return self._is_substantial(after) and tight_plan(self._set(after)) is not None
        return False

    @cached_property
    def _are_open(self) -> list[bool]:
        """Of the links before and after, whether no plan is found for them."""
        return [each is not None and self._is_open(each) for each in self._task.neighbours]

    def _is_open(self, neighbour: Form) -> bool:
        with suppress(NoValue):
            return plan_for(self._set(self._link.relation(neighbour))) is None
        return False

    def _set(self, relation: Form) -> Setting:
        return Setting(relation, self._link.premises, self._setting.steady)

    def _is_substantial(self, relation: Form) -> bool:
        """Whether it still does something: its sides differ, and no part has come to be zero."""
        left, right = (_in_order(side) for side in relation.args)
        new = [
            p
            for p in relation.parts
            if p not in self._goal.parts
            and p.op in ("norm", "dot", "add", "mean", "times")
            and p.names <= relation.names
        ]
        parts = [*new, *(side for side in relation.args if side.names)]
        sizes = (
            np.abs(trial.value(part))
            for part in parts
            for trial in (self._bare, self._setting.loose)
        )
        compared = (p for p in relation.parts[1:] if p.op == "relation")
        if any(event.args[0] == event.args[1] for event in compared):
            return False  # An event such as y = y drops a condition.
        return left != right and all(np.mean(size > 1e-9) > 0.2 for size in sizes)


def _terms(side: Form) -> tuple[Form, ...]:
    return side.args if side.op == "add" else (side,)


def _flaws(relation: Form) -> int:
    """How many sums lack their index, parts have the wrong sort, and indices escape."""
    sums = [part for part in relation.parts if part.op in BINDING]
    idle = sum(part.label not in part.args[0].names for part in sums)
    escaped = {part.label for part in sums} & relation.names
    return idle + len(escaped) + sum(part.label.startswith(ILL_SORTED) for part in relation.parts)


def _in_order(form: Form) -> Form:
    """With its terms and factors sorted, and without the factors 1."""
    args = [_in_order(arg) for arg in form.args]
    if form.op in ("add", "times"):
        args = sorted((arg for arg in args if form.op == "add" or arg != UNIT), key=hash)
        return args[0] if len(args) == 1 else Form(form.op, tuple(args))
    return form.with_args(args)

"""Confirm the most telling edit of a link that fails, and put it in words."""

from contextlib import suppress

from sympy.logic.boolalg import Boolean

from ...core.budget import Budget, Effort, OutOfTime
from ...refute.counterexamples import find_counterexample
from ...syntax.loose.reaching import ReachReader
from ...syntax.loose.shapes import BINDING, NOUGHT, Form, compared_forms, letter
from ...terms.nodes import ForAll
from .leads import EXACT_FITS, Fit, Lead, Leads
from .plans import LinkPlan, plan_for, tight_plan
from .settings import Setting, is_identity
from .sorted_links import SortedLink
from .source_text import edited_source, link_source, source_of, tidied
from .supporting import drafted, supported
from .tasks import LinkTask, Slip
from .trials import NoValue
from .weighing import LEAST_SIZE, Certainty, Scales

_LONGEST_SIDE, _MOST_TRIED, _FEWEST_DRAWS, _MOST_FACTS = 600, 3, 8, 2
_MISSING = {
    "-": "a minus sign", "^2": "a square", "2": "a factor 2", r"\frac{1}{2}": "a factor 1/2",
    "+1": "a +1 in an index", "-1": "a -1 in an index",
}  # fmt: skip


class SlipSearch:
    def __init__(self, task: LinkTask, link: SortedLink, setting: Setting) -> None:
        self._task, self._link, self._setting, self._goal = task, link, setting, link.goal

    def found(self, budget: Budget) -> Slip | None:
        task, setting, goal = self._task, self._setting, self._goal
        met, valued = setting.loose.holds(goal)
        is_long = max(len(side.tokens) for side in task.sides) > _LONGEST_SIDE
        if (
            goal.label == "!="
            or len(goal.parts) < LEAST_SIZE
            or valued.sum() < _FEWEST_DRAWS
            or is_long
        ):
            return None
        if met[valued].all() or not self._is_near():
            return None
        scales = Scales(task, self._link, setting, 1 - met[valued].mean())
        weighed = []
        with suppress(OutOfTime, NoValue):
            for lead in Leads(task, self._link, setting).within(budget.share(0.6)):
                weighed.append((weight := scales.weight(lead), lead))
                if weight >= scales.highest:
                    break
        ranked = sorted(
            (pair for pair in weighed if pair[0]),
            key=lambda pair: (-pair[0], *_plainness(pair[1])),
        )
        if not ranked or self._holds_otherwise():
            return None
        slips = (self._confirmed(lead, weight, budget) for weight, lead in ranked[:_MOST_TRIED])
        return next(filter(None, slips), None)

    def _is_near(self) -> bool:
        """Whether few names stand on one side alone, or some statement has nearly the link's."""
        left, right = self._goal.args
        ruled = {name for rule in self._setting.rules for name in rule.source.relation.names}
        apart = (left.names ^ right.names) - ruled
        return len(apart) <= 3 or any(
            len(apart - usable.relation.names) <= 1 for usable in self._setting.offered
        )

    def _holds_otherwise(self) -> bool:
        """Whether it holds if names before brackets multiply them, or no parameter is random."""
        reader, link, setting = (
            ReachReader(self._task.habits, narrow=True),
            self._link,
            self._setting,
        )
        left, right = (reader.side(side.tokens) for side in self._task.sides)
        other = link.relation(compared_forms(left, self._goal.label, right))
        light = (p for p in other.parts if p.op == "name" and setting.is_light(p))
        steady = setting.steady.union(p.label for p in light if p.label[0].islower())
        differs = other != self._goal or ("mean" in other.ops and steady != setting.steady)
        return differs and plan_for(Setting(other, link.premises, steady)) is not None

    def _is_fair(self, lead: Lead, plan: LinkPlan, certainty: Certainty) -> bool:
        """Whether the author plainly had in mind all that the corrected link uses."""
        is_exact = lead.edit is not None and lead.fit in EXACT_FITS
        if (is_exact and not plan.is_tight) or len(plan.facts) > _MOST_FACTS:
            return False
        if lead.fit is Fit.RESTATED and all(NOUGHT in u.relation.args for u in plan.facts):
            return False  # Enough changes of sign leave only terms that are positive.
        rules, facts = (
            [self._link.premises[usable.source] for usable in part] for part in plan[:2]
        )
        # Another algorithm may have another step size or gradient, but hardly another square.
        is_square = lead.edit is not None and lead.edit.kind == "exponent"
        is_sure = certainty is Certainty.TWICE or is_square
        if any(premise.is_far for premise in (facts if is_sure else rules + facts)):
            return False
        is_law = any(not letter(name).is_counter for fact in facts for name in fact.general)
        if lead.edit is None and not is_law and any(fact.is_supposed for fact in facts):
            return False  # It is the other case.
        is_free = lead.edit is not None and lead.edit.kind in ("variable", "term")
        if is_law and is_free and (lead.side or certainty < Certainty.STRONG):
            return False  # Some instance of a law for all points, or of a weaker one, is like it.
        left, right = lead.relation.args
        return not any(_is_on_both_sides(rule.relation.args[0], left, right) for rule in plan.rules)

    def _confirmed(self, lead: Lead, certainty: Certainty, budget: Budget) -> Slip | None:
        """The printed link must fail at a point, and the corrected one be proved or fit exactly."""
        steady, relation = self._setting.steady, lead.relation
        setting = Setting(relation, self._link.premises, steady)
        plan = tight_plan(setting) or plan_for(setting)
        if plan is None or not self._is_fair(lead, plan, certainty):
            return None
        support = None
        with suppress(OutOfTime):
            support = supported(relation, drafted(relation, plan, steady), budget.share(0.6))
        if support is None:
            if certainty < Certainty.STRONG or not (plan.is_tight and self._is_no_accident(lead)):
                return None
        elif not all(_is_usual(need, relation) for need in support.lacking):
            return None
        whole = self._with_all_near(plan)
        draft = drafted(self._goal, whole, steady)
        printed = draft.unproved(*draft.signs)
        is_seen = self._setting.fails_within(whole.bounds, whole.facts, whole.rules) and all(
            usable.relation.label != "=" for usable in plan.facts
        )
        witness = None
        for effort in (Effort.QUICK, Effort.NORMAL)[: 2 - is_seen]:
            with suppress(OutOfTime):
                witness = witness or find_counterexample(
                    printed.claim, budget.at(effort).share(0.5)
                )
        if witness is None and not is_seen:
            return None
        return Slip(
            self._change(lead),
            self._suggestion(lead),
            support,
            printed,
            witness,
            lead.side,
            certainty is Certainty.TWICE,
            int(certainty),
        )

    def _is_no_accident(self, lead: Lead) -> bool:
        """Whether an exact fit at every draw speaks for an edit that is not proved.

        An indicator has few values. The end of a sum has one in a trial, which a numeral may hit,
        and one such as T/2 is rounded. And a trial takes all means with a subscript to be one.
        """
        setting, relation = self._setting, lead.relation
        ends = (end for part in relation.parts if part.op in BINDING for end in part.args[1:])
        if lead.edit is None or lead.edit.kind == "variable" or any("over" in e.ops for e in ends):
            return False
        if len({p.args[1] for p in relation.parts if p.op == "mean" and p.args[1:]}) > 1:
            return False
        is_coarse, is_numeral = "indicator" in relation.ops, lead.edit.kind == "number"
        if lead.fit is Fit.IDENTITY and not (is_coarse and is_numeral):
            resized = (setting.grouped, setting.trial((), grouped=True))
            return any(is_identity(trial, relation) for trial in resized)
        may_hit = is_numeral and setting.loose.limits & relation.names
        return lead.fit in EXACT_FITS and not (is_coarse or may_hit)

    def _with_all_near(self, plan: LinkPlan) -> LinkPlan:
        """A point must also meet the other rules and bounds on what the link holds."""
        setting, held = self._setting, set(self._goal.parts)
        rules = dict.fromkeys(plan.rules)
        for part, value, source in setting.rules:
            is_near = not (source.binders or self._link.premises[source.source].is_far)
            if is_near and (part in held or ("mean" in self._goal.ops and part.op == "mean")):
                rules[source] = None
                held.update(value.parts)
        bounds = (bound for bound in setting.bounds if bound.relation.names <= self._goal.names)
        return LinkPlan((*rules,), plan.facts, (*dict.fromkeys([*plan.bounds, *bounds]),), False)

    def _suggestion(self, lead: Lead) -> str:
        sources = [source_of(side) for side in self._task.sides]
        if lead.edit and lead.side is not None:
            sources[lead.side] = edited_source(self._task.sides[lead.side], lead.edit)
        return link_source(sources[0], lead.relation.label, sources[1])

    def _change(self, lead: Lead) -> str:
        edit = lead.edit
        if edit is None or lead.side is None:
            if self._goal.label == "=":
                return "the row before gives only an inequality"
            is_equal = lead.fit is Fit.IDENTITY
            return f"the inequality {'is not strict' if is_equal else 'points the wrong way'}"
        side, place = self._task.sides[lead.side], ("on the left", "on the right")[lead.side]
        old, new = tidied(source_of(side, edit.start, edit.end)), tidied(edit.source)
        if not old and new in _MISSING:
            return f"{place}, {_MISSING[new]} is missing"
        if old and new:
            return f"{place}, {old} should be {new}"
        return f"{place}, {old} should go" if old else f"{place}, {new} is missing"


def _is_usual(need: Boolean, corrected: Form) -> bool:
    """Whether a paper may well leave it unsaid, as it does that a constant is positive."""
    if corrected.label == "=" and "mean" in corrected.ops:
        return False  # A sign would make a wrong law of probability look right.
    return bool(need.has(ForAll) or (need.is_Relational and need.rhs == 0))


def _plainness(lead: Lead) -> tuple[bool, int, bool]:
    """Of edits that weigh the same, a change of a sign or a numeral is the likeliest."""
    is_plain = lead.edit is not None and lead.edit.kind in ("sign", "number")
    return lead.edit is None, lead.fit.value, not is_plain


def _is_on_both_sides(subject: Form, left: Form, right: Form) -> bool:
    """A step that puts in a letter's value does not leave the letter on both sides."""
    return (
        subject.is_letter
        and subject.sort != "n"
        and subject in left.parts
        and subject in right.parts
    )

"""Carry a plan out: make its claim, and have the kernel accept a proof of it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from ...certificates.format import Certificate
from ...certificates.writing import certificate_of
from ...core.budget import Budget, Effort, OutOfTime
from ...kernel.sequents import Rejected, Sequent
from ...kernel.statements import Known
from ...prove.conclusion import concluded
from ...prove.prover import prove
from ...syntax.loose.reaching import IDEAL
from ...syntax.loose.shapes import (
    BINDING,
    NOUGHT,
    NUMBER,
    Form,
    compared_forms,
    offset_of,
    placed_parts,
)
from ...syntax.sorts.vector_types import check_types
from ...terms.build import rational_truth, relation
from ...terms.claims import Claim
from ...terms.domains import domain_of
from ...terms.implications import implied
from .as_claims import TermMaker
from .matching_premises import Usable, emptied
from .plans import LinkPlan
from .tasks import Support
from .trials import is_parameter

_NO_SOURCE = -1
_EFFORTS = (Effort.QUICK, Effort.NORMAL)


class Drafted(NamedTuple):
    """A claim's parts, before it is known which of the last are needed."""

    claim: Claim  # without `signs`
    used: tuple[tuple[Boolean, int], ...]
    domain: tuple[Boolean, ...]
    # That each parameter is positive, which the paper may mean and does not say.
    signs: tuple[Boolean, ...]
    # The premises' own conditions.
    conditions: tuple[Boolean, ...]
    supposed: tuple[Boolean, ...]

    def unproved(self, *more: Boolean) -> Support:
        return Support(self.claim.assuming(*more), None, self.used, self.domain, more)


def drafted(
    goal: Form, plan: LinkPlan, steady: frozenset[str], supposed: Sequence[Usable] = ()
) -> Drafted:
    premises = [*plan.rules, *plan.facts, *plan.bounds]
    conditions = list(
        dict.fromkeys(c for usable in (*plan.rules, *plan.facts) for c in usable.conditions)
    )
    forms = [goal, *(u.relation for u in (*premises, *supposed)), *conditions]
    maker = TermMaker([*forms, *(b for u in (*premises, *supposed) for b in u.binders)], steady)
    claimed = maker.term(goal)
    used = tuple(dict.fromkeys((maker.hypothesis(usable), usable.source) for usable in premises))
    needed, extra = tuple(map(maker.term, conditions)), tuple(map(maker.hypothesis, supposed))
    ranges = [maker.hypothesis(usable) for usable in _ranges(goal, premises)]
    signed = [goal, *(usable.relation for usable in plan.facts if not usable.binders)]
    positive = {name for usable in plan.bounds if (name := _made_positive(usable.relation))}
    unsaid = (u for u in _signs(signed, steady) if u.binders or u.relation.args[0] not in positive)
    signs = dict.fromkeys(map(maker.hypothesis, unsaid))
    stated = (*(hypothesis for hypothesis, _ in used), *extra)
    names = maker.declarations([claimed, *stated])
    for formula in (claimed, *stated):
        check_types(formula, names)
    domain = (*ranges, *(need for f in (claimed, *stated) for need in domain_of(f, names)))
    domain = tuple(
        c for c in dict.fromkeys(domain) if rational_truth(c) is not True and c not in stated
    )
    claim = implied(Claim(claimed, tuple(dict.fromkeys((*stated, *domain))), names))
    known = Known(*claim.given)
    open_signs = tuple(sign for sign in signs if not known.shows(sign))
    return Drafted(claim, used, domain, open_signs, needed, extra)


def _ranges(goal: Form, premises: Iterable[Usable]) -> Iterator[Usable]:
    """A range holds an index, and an index that stands free is not negative."""
    for part, around in placed_parts(goal):
        if part.op in BINDING and not any(
            each.label in end.names for each in around for end in part.args[1:]
        ):
            yield Usable(
                compared_forms(part.args[1], "<=", part.args[2]), _NO_SOURCE, emptied(around)
            )
    arithmetic = {
        arg for part in goal.parts if part.op not in ("name", "mean", *BINDING) for arg in part.args
    }
    indexed = (
        part
        for part in goal.parts
        if part.op == "name" and "(" not in part.label and not part.is_opaque
    )
    for base in dict.fromkeys(offset_of(arg)[0] for name in indexed for arg in name.args):
        is_free = base is not None and base.is_counter and base.label in goal.names
        matters = goal.label != "=" or any(usable.binders for usable in premises)
        if base and is_free and matters and base in arithmetic:
            yield Usable(compared_forms(base, ">=", NOUGHT), _NO_SOURCE)


def _made_positive(bound: Form) -> Form | None:
    small, large = bound.args[:: -1 if ">" in bound.label else 1]
    is_above = bound.label in ("<", ">") or (bound.label in ("<=", ">=") and small != NOUGHT)
    return large if is_above and small.op == "number" else None


def _signs(forms: Iterable[Form], steady: frozenset[str]) -> Iterator[Usable]:
    for form in forms:
        operands = {
            arg
            for part in form.parts
            if part.op not in ("name", "indicator")
            for arg in part.args[: 1 if part.op == "mean" else None]
        }
        for part, around in placed_parts(form):
            is_bound = part.is_letter and any(each.label == part.label for each in around)
            is_number = (
                part.op == "name"
                and part.sort == "n"
                and "(" not in part.label
                and not part.is_opaque
            )
            if is_number and not is_bound and " " not in part.label and part in operands:
                sign = ">" if is_parameter(part, steady) else ">="
                yield Usable(compared_forms(part, sign, NOUGHT), _NO_SOURCE, emptied(around))


def _proposal(claim: Claim, budget: Budget, efforts: Iterable[Effort]) -> Sequent | None:
    for effort in efforts:
        with suppress(OutOfTime, Rejected):
            if reason := prove(claim, budget.at(effort).share(0.8)):
                return reason()
    return None


def _accepted(claim: Claim, theorem: Sequent, budget: Budget) -> Certificate | None:
    def show(need: Boolean) -> Sequent:
        if lemma := _proposal(claim.with_goal(need), budget, [Effort.QUICK]):
            return lemma
        raise Rejected("a term is not shown to be defined")

    try:
        return certificate_of(concluded(claim, lambda: theorem, show))
    except Rejected:
        return None


def supported(goal: Form, draft: Drafted, budget: Budget) -> Support | None:
    """A proof, from as few as can be of the conditions that nothing gives."""
    if goal.label in ("<", ">") and any(name.startswith(IDEAL) for name in goal.names):
        return None  # a limit may make it an equation
    claim = draft.claim
    unmet = tuple(
        c for c in draft.conditions if c not in claim.given and not _follows(claim, c, budget)
    )
    claim = claim.assuming(*unmet)
    signs = draft.signs if goal.label != "=" or _turns_on_signs(goal) else ()
    if goal.label == "=" and signs and (theorem := _proposal(claim, budget, [Effort.QUICK])):
        signs = ()
    elif not (theorem := _proposal(claim.assuming(*signs), budget, _EFFORTS)):
        return None
    kept, stated = (*draft.domain, *draft.supposed, *unmet), [h for h, _ in draft.used[::-1]]

    def accepted(theorem: Sequent, signs: Sequence[Boolean], *, in_full: bool) -> Support | None:
        """From the hypotheses that the theorem shows itself to need; or else from them all."""
        whole = claim.assuming(*signs).given
        needed = _needed(theorem, whole, kept, (*signs, *stated))
        if not (in_full or {*signs}.isdisjoint(needed)):
            return None
        if len(draft.used) > 1 and _is_absurd(goal, replace(claim, given=needed), budget):
            raise _Absurd
        for given in dict.fromkeys((needed, claim.given, whole if in_full else needed)):
            if certificate := _accepted(final := replace(claim, given=given), theorem, budget):
                lacking = tuple(h for h in (*draft.supposed, *unmet, *signs) if h in given)
                used = tuple(pair for pair in draft.used if pair[0] in given)
                return Support(final, certificate, used, draft.domain, lacking)
        return None

    with suppress(_Absurd):
        if (support := accepted(theorem, signs, in_full=False)) or not signs:
            return support
        bare = _proposal(claim, budget.share(0.5), _EFFORTS)
        return (bare and accepted(bare, (), in_full=True)) or accepted(theorem, signs, in_full=True)
    return None


class _Absurd(Exception):
    """The hypotheses contradict each other."""


def _is_absurd(goal: Form, claim: Claim, budget: Budget) -> bool:
    """Whether the hypotheses give the opposite too. Statements of two cases may have met."""
    if goal.args[0].sort != NUMBER or not isinstance(claim.goal, sp.Rel):
        return False
    small, large = claim.goal.args[:: -1 if claim.goal.rel_op in (">", ">=") else 1]
    opposite = claim.with_goal(relation(small, ">=", large + 1))
    return _proposal(opposite, budget.share(0.05), [Effort.QUICK]) is not None


def _needed(
    theorem: Sequent, given: Sequence[Boolean], kept: Sequence[Boolean], doubtful: Iterable[Boolean]
) -> tuple[Boolean, ...]:
    """Without those of the `doubtful` hypotheses that the proof does not use."""
    known, needed = Known(*given), tuple(given)
    wanted = [need for need in theorem.hypotheses if known.shows(need)]
    for hypothesis in (each for each in doubtful if each not in kept):
        others = tuple(each for each in needed if each != hypothesis)
        if all(map(Known(*others).shows, wanted)):
            needed = others
    return needed


def _turns_on_signs(equation: Form) -> bool:
    roots = (
        part for part in equation.parts if part.op == "power" and not part.args[1].label.isdigit()
    )
    return not equation.ops.isdisjoint(("call", "norm", "max", "min")) or any(roots)


def _follows(claim: Claim, condition: Boolean, budget: Budget) -> bool:
    plain = tuple(h for h in claim.given if isinstance(h, sp.Rel))
    question = replace(claim, goal=condition, given=plain).assuming(
        *domain_of(condition, claim.names)
    )
    theorem = _proposal(question, budget.share(0.3), [Effort.QUICK])
    return bool(theorem and _accepted(question, theorem, budget))

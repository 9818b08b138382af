"""Choose the statements from which one link is checked, and put them in order."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from ...checker.links.tasks import Citable
from ...syntax.loose.shapes import NOUGHT, Form, compared_forms, letter
from .assertions import (
    Assertion,
    PaperLink,
    bearing_names,
    counts_only,
    is_of_parameters,
    is_one_value,
    shows_each_use,
    speaks_of,
    usual_points,
)
from .block_records import BlockRecord
from .customs import sign_in
from .far_statements import FarStatements
from .meanings_over_time import Meanings
from .named_laws import named_laws
from .nearby import Nearby
from .paper_outline import Block
from .running_text import RunningText

_MOST_PREMISES, _MOST_SHORT, _BEFORE_CITED = 70, 40, 10
# In items: how far the words after a display may go that say what its names are.
_MOST_AFTER = 6
_OVER_ALL_POINTS = re.compile(r"min.*\\mathbb", re.S)


class LinkPremises:
    def __init__(
        self,
        records: Mapping[Block, BlockRecord],
        nearby: Nearby,
        text: RunningText,
        meanings: Meanings,
        commented: Sequence[Assertion],
    ) -> None:
        self._records, self._nearby, self._text = records, nearby, text
        self._meanings, self._commented = meanings, commented
        self._far = FarStatements(records.values())

    def of(self, link: PaperLink, relation: Form) -> dict[Assertion, Citable]:
        """The nearest first, and those with conditions last."""
        own, cited = _own_conditions(link), list(self._nearby.cited(link))
        local = [*self._nearby.said_before(link), *self._comments(link.position)]
        ordered = [*own, *link.reasons, *local[:_BEFORE_CITED], *cited, *local[_BEFORE_CITED:]]
        rank = {assertion: n for n, assertion in enumerate(dict.fromkeys(ordered))}
        bearing = self._bearing(link, relation, list(rank), {*cited, *[*own, *local][:4]})
        bearing.sort(key=lambda assertion: rank.get(assertion, len(rank)))
        sections = {block.section for block in (link.block, *link.block.enclosing)}
        current = _without_older_meanings(bearing, sections)
        kept = [a for a in current if a in cited or _is_at_hand(a, link, relation)]
        kept = [a for a in _without_listed_values(kept) if not self._may_be_constrained(a, link)]
        signed = {sign_in(a) for a in kept if not (_is_bare_sign(a) or a.citable.conditions)} - {
            None
        }
        kept = [a for a in kept if not (_is_bare_sign(a) and sign_in(a) in signed)]
        short = [a for a in kept if len(a.relation.parts) <= 6]
        chosen = {*kept[:_MOST_PREMISES], *short[:_MOST_SHORT]}
        kept = [a for a in kept if a in chosen]
        holding = {
            a.relation for a in (*rank, *kept) if not a.citable.conditions and a.kind != "row"
        }
        found = {}
        for assertion in kept:
            premise = self._as_premise(assertion, link, holding)
            if all(is_of_parameters(c) or c.names <= premise.general for c in premise.conditions):
                is_far = assertion not in rank and self._text.is_doubtful(assertion, link)
                # A number given to a letter elsewhere is most often that of an example.
                if not (is_far and is_one_value(assertion.relation)):
                    is_supposed = not assertion.is_claim
                    found[assertion] = replace(premise, is_far=is_far, is_supposed=is_supposed)
        found |= {each: each.citable for each in named_laws(link, relation)}
        found = dict(sorted(found.items(), key=lambda pair: bool(pair[1].conditions)))
        return found | self._spare(link, relation, holding, found)

    def _spare(
        self, link: PaperLink, relation: Form, holding: set[Form], taken: Container[Assertion]
    ) -> dict[Assertion, Citable]:
        """What has a letter that has changed its meaning since is about something else."""
        found = {}
        for assertion in self._far.like(link, relation, link.words):
            is_changed = (
                self._meanings.has_changed(assertion, link.position)
                or self._meanings.may_be_replaced(assertion, link.position + _MOST_AFTER)
                or any(f"={name}" in link.introduced for name in assertion.relation.names)
            )
            is_open = assertion not in taken and not is_changed
            if (
                is_open
                and _is_at_hand(assertion, link, relation)
                and self._applies(assertion, link, holding)
            ):
                premise = self._as_premise(assertion, link, holding)
                if all(map(is_of_parameters, premise.conditions)):
                    found[assertion] = replace(premise, is_far=True, is_spare=True)
        return found

    def _applies(self, assertion: Assertion, link: PaperLink, holding: set[Form]) -> bool:
        """A lemma that the link does not cite must suppose nothing that the link may not."""
        if not (assertion.block.kind == "theorem" and assertion.is_claim):
            return True
        record = self._records[assertion.block]
        named = {name for block in link.block.enclosing for name in self._records[block].references}
        supposed = (a.relation for a in record.assertions if a.kind == "supposition")
        return named.issuperset(record.references) and all(
            each in holding or is_of_parameters(each) or counts_only(each) for each in supposed
        )

    def _may_be_constrained(self, assertion: Assertion, link: PaperLink) -> bool:
        """On a set, a minimiser has a gradient, and may be no least point of the whole space."""
        is_far = assertion.block not in link.block.enclosing
        if not assertion.is_optimum or not (is_far or assertion.relation.label == "="):
            return False
        if assertion.relation.label == "=" and not _OVER_ALL_POINTS.search(assertion.written):
            return True
        # A formula shows its own range, but a theorem may be about another problem.
        said = [] if "min" in assertion.written or "inf" in assertion.written else [assertion.block]
        return self._nearby.speaks_of_constraints([*link.block.with_kin, *said])

    def _comments(self, position: int) -> list[Assertion]:
        earlier = (a for a in reversed(self._commented) if a.position < position)
        return [a for a in earlier if not self._meanings.ends_comment(a, position)]

    def _bearing(
        self, link: PaperLink, relation: Form, near: list[Assertion], leading: set[Assertion]
    ) -> list[Assertion]:
        """What shares a name with the link, or with an equation or short statement that does."""
        outer = (self._records[b].introduced for b in link.block.enclosing if b is not link.block)
        hidden = frozenset(link.introduced if link.block.enclosing else ()).union(*outer)
        labels, chosen = set(relation.names), dict[Assertion, None]()
        for is_first in (True, False, False):
            offered = (*near, *self._text.about(labels, link, hidden))
            found = [a for a in offered if not labels.isdisjoint(bearing_names(a))]
            chosen |= dict.fromkeys(found)
            if is_first:
                widening = (a for a in found if a.relation.label == "=" or a in leading)
            else:
                widening = (a for a in found if len(a.relation.parts) < 12)
            labels.update(*map(bearing_names, widening))
        return list(chosen)

    def _as_premise(self, assertion: Assertion, link: PaperLink, holding: set[Form]) -> Citable:
        """What another theorem says holds under the conditions that it puts on its parameters."""
        citable, names = assertion.citable, assertion.relation.names
        held = {name for name in names if not letter(name).is_counter}
        conditions = [*citable.conditions, *(f for f in assertion.frames if held & f.names)]
        theorem, general = assertion.block.statement or assertion.block, citable.general
        is_other = theorem.kind == "theorem" and theorem not in link.block.enclosing
        if is_other and not assertion.is_custom:
            record = self._records[theorem]
            stated = (a for a in record.live if a.kind in ("supposition", "choice") and not a.words)
            others = (a.relation for a in stated if a is not assertion)
            conditions += (r for r in others if is_of_parameters(r) and r.names & names)
            if assertion.block is theorem:
                tied = {x for a in record.assertions if not a.is_claim for x in a.relation.names}
                own = (record.introduced & names) | (usual_points(assertion.relation) - tied)
                general |= {
                    name for name in own - record.tied if shows_each_use(assertion.relation, name)
                }
        unmet = (c for c in dict.fromkeys(conditions) if c not in holding or c.names & general)
        return replace(citable, general=general, conditions=tuple(unmet))


def _own_conditions(link: PaperLink) -> list[Assertion]:
    clauses = link.written.clauses
    place = link.block, link.position, link.file, link.line, "its own condition"
    # What only stands beside the link may be a claim of its own.
    return [
        Assertion(Citable(each), "remark" if each in clauses.beside else "supposition", *place)
        for each in (*clauses.conditions, *clauses.bounds)
    ]


def _is_bare_sign(assertion: Assertion) -> bool:
    is_weak = assertion.relation.label in ("<=", ">=") and NOUGHT in assertion.relation.args
    return assertion.is_custom and is_weak


def _is_at_hand(assertion: Assertion, link: PaperLink, relation: Form) -> bool:
    form = link.written
    set_here = (c.args[0].label for c in form.clauses.conditions if c.label == "=")
    if assertion.is_special or assertion.subject in form.clauses.general.union(set_here):
        return False
    # "For all η > 0" claims more than the η of which other things were said.
    ranged = form.clauses.general & {name for c in form.clauses.conditions for name in c.names}
    if assertion.position != link.position and any(speaks_of(assertion, name) for name in ranged):
        return False
    if assertion.is_custom:
        return not all(letter(name).is_counter for name in relation.names)
    if not assertion.is_claim:
        return True
    if assertion.position != link.position:
        is_bound = NOUGHT not in assertion.relation.args and is_of_parameters(assertion.relation)
        if is_bound and (form.is_logical or form.follows):
            return False  # An arrow says what it follows from. A sign may be needed to divide.
        return link.has_lead  # Displays with no word between them may be separate claims.
    return not (form.is_listed and assertion.rows) or assertion.rows[0].written.chain == form.chain


def _rising(relation: Form) -> Form:
    """With the smaller side first."""
    if ">" not in relation.label:
        return relation
    return compared_forms(relation.args[1], relation.label.replace(">", "<"), relation.args[0])


def _without_listed_values(assertions: list[Assertion]) -> list[Assertion]:
    """A letter that is remarked to have two values has each in one case only."""
    values = [a for a in assertions if a.kind == "remark" and is_one_value(a.relation)]
    counts = Counter(relation.args[0] for relation in {a.relation for a in values})
    return [a for a in assertions if not (a in values and counts[a.relation.args[0]] > 1)]


def _without_older_meanings(assertions: list[Assertion], sections: set[int]) -> list[Assertion]:
    """Of several definitions of one name the nearest, and each relation once.

    If the nearest update rule is in another section, it is not known which algorithm is meant.
    """
    nearest: dict[str, Assertion] = {}
    kept: dict[Citable, Assertion] = {}
    for assertion in assertions:
        first = nearest.setdefault(assertion.subject, assertion)
        is_open = "#" in assertion.subject and first.block.section not in sections
        if not assertion.subject or first.position == assertion.position or is_open:
            kept.setdefault(
                replace(assertion.citable, relation=_rising(assertion.relation)), assertion
            )
    return list(kept.values())

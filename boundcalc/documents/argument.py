"""A paper's items as facts. It is read until nothing more is learnt of its names, then argued.

Each link is a step, unless it is assumed, a definition or not read.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..facts import Fact, Hedge, Link
from ..syntax.building.state import Scope
from ..syntax.printing.to_text import text
from ..syntax.sorts.usage import Usage
from ..terms.build import build
from .defined_names import APPLIED, Definition, buried_definitions
from .discourse.contexts import Discourse
from .discourse.placing import InText, in_text
from .displays import DisplayReader, ReadLink, fault_of, link_labels
from .earlier_steps import EarlierSteps
from .in_force import Bearing, InForce
from .items import Display, Item
from .missing_hypotheses import MissingHypotheses, for_each_index
from .notation import Directive, Notation, settled
from .prose import named_afterwards, named_in_clauses, namings
from .roles import SIDE_CONDITION, UNREAD_PREMISE, Role, roles
from .scopes import NameKinds, SummedTo, limits_in, regions, usages
from .source import Passage


@dataclass(frozen=True)
class Stated:
    conditions: tuple[Boolean, ...]
    passage: Passage


@dataclass(frozen=True)
class ReadDisplay:
    """A display as it was read."""

    reader: DisplayReader
    roles: list[Role]
    region: int

    @property
    def relations(self) -> list[Boolean]:
        return [role.link.relation for role in self.roles if not role.link.fault]


Part = Stated | ReadDisplay


def tex_facts(items: Sequence[Item]) -> tuple[dict[Fact, InText], int]:
    """The facts, each with what the text says of it, and the number of displays."""
    statements = [item for item in items if isinstance(item, Directive)]
    readers = list(map(_readers, items, namings(items)))
    used, limits = usages(items), SummedTo()
    read_all = partial(_read_all, items, list(_in_order_of_effect(items, readers)), used, limits)
    read, notation = settled(statements, read_all, latex=True)
    notation.infer_integers(set())
    paper = Argument(read, notation, limits, used[0].outer if used else None)
    for part in read:
        paper.add(part)
    displays = {n: readers[n][-1] for n, item in enumerate(items) if isinstance(item, Display)}
    discourse = Discourse(items, used, readers, Notation(statements, Scope(latex=True)).scope.names)
    return in_text(paper.facts, items, displays, discourse), len(displays)


def _readers(item: Item, naming: Display | None) -> list[DisplayReader]:
    own = [DisplayReader(item)] if isinstance(item, Display) else []
    named = (naming, *(shown for reader in own for shown in named_in_clauses(reader)))
    return [*map(DisplayReader, filter(None, named)), *own]


def _in_order_of_effect(
    items: Sequence[Item], readers: Sequence[list[DisplayReader]]
) -> Iterator[list[DisplayReader]]:
    """A name has the meaning that "where ..." gives it in the display before those words too."""
    for position, item in enumerate(items):
        later = named_afterwards(items, position) if isinstance(item, Display) else ()
        yield [*(reader for n in later for reader in readers[n]), *readers[position]]


def _read_all(
    items: Sequence[Item],
    readers: Sequence[list[DisplayReader]],
    used: Sequence[Usage],
    limits: SummedTo,
    notation: Notation,
) -> list[Part]:
    read: list[Part] = []
    for item, own, region, usage in zip(items, readers, regions(items), used, strict=True):
        notation.expect(item, usage)
        if isinstance(item, Directive):
            notation.infer_integers(limits.anywhere)
            read.append(Stated(notation.apply(item), item.body))
        for reader in own:
            notation.infer_integers(limits.within[region])
            shown = ReadDisplay(reader, roles(reader, notation), region)
            limits.add(region, limits_in(shown.relations) - notation.scope.names.vectors)
            read.append(shown)
    notation.infer_integers(limits.anywhere)
    return read


class Argument:
    def __init__(
        self, parts: Sequence[Part], notation: Notation, limits: SummedTo, usage: Usage | None
    ) -> None:
        self.facts: dict[Fact, tuple[DisplayReader, ReadLink]] = {}
        self._limits, self._notation = limits, notation
        self._hypotheses, self._hints = InForce(), EarlierSteps()
        self._excuses = MissingHypotheses(notation.declared, notation.scope.names)
        self._displays = 0
        displayed = [r for part in parts if isinstance(part, ReadDisplay) for r in part.relations]
        self._kinds = NameKinds(notation.scope.names, displayed, notation.given, usage or Usage())

    def add(self, part: Part) -> None:
        if isinstance(part, Stated):
            for condition in part.conditions:
                with part.passage.blamed():
                    self._kinds.typed([condition], set(), {})
                self._hypotheses.assume(condition)
                self._excuses.note_hypothesis(condition, part.passage.line)
            return
        self._displays += 1
        mode = part.reader.display.mode
        # What a comment states outweighs the prose.
        is_defined = partial(self._hypotheses.is_defined, or_assumed=mode != "prose")
        self._end_meanings(filter(is_defined, buried_definitions(part.reader)), part.roles[0], part)
        if mode in ("skip", "prose"):
            for role in part.roles:
                self._end_meanings(filter(is_defined, role.defines), role, part)
            return
        facts = self._display(part)
        self._hints.end_display()
        self.facts |= {fact: (part.reader, link) for fact, link in facts.items()}
        skipped = [fact for fact in facts if fact.kind == "skipped"]
        if skipped and mode == "assume":
            self._excuses.note_unread_assumption(skipped[0].line)

    def _display(self, shown: ReadDisplay) -> dict[Fact, ReadLink]:
        passage, roles = shown.reader.passage, shown.roles
        if shown.reader.fault:
            for role in roles:
                self._end_meanings(role.defines, role, shown)
            roles = [replace(roles[0], defines=())]
        offsets = [role.link.offset for role in roles]
        labels = link_labels(passage, shown.reader.lexed, offsets)
        made: dict[int, Fact] = {}
        for position in self._in_logical_order(roles):
            role, line = roles[position], passage.line_at(offsets[position])
            if not (role.link.fault or role.defines or shown.reader.display.mode == "assume"):
                role = replace(role, link=self._excuses.as_meant(role.link))
            read, label, display = role.link, labels[position], (passage.file, passage.line)
            link = Link(read.relation, read.defined, line, label=label, display=display)
            blank = Fact(label, "step", (link,), file=passage.file, line=line)
            above = [f for p, f in made.items() if roles[p].link.chain < role.follows]
            try:
                made[position] = self._fact(blank, role, shown, above)
            except Exception as error:
                made[position] = self._skipped(blank, role, shown, fault_of(error))
        return {made[p]: roles[p].link for p in sorted(made, key=lambda p: (offsets[p], p))}

    def _in_logical_order(self, roles: list[Role]) -> list[int]:
        """A name's first definition holds in its whole display, and another from its row on."""
        seen: set[Expr] = set()
        ranks = []
        for role in roles:
            fresh = role.defines and not any(
                self._hypotheses.is_defined(d) or d.subject in seen for d in role.defines
            )
            seen.update(definition.subject for definition in role.defines)
            ranks.append(
                (-1, False)
                if fresh or (role.defines and role.explains)
                else (role.group, not role.defines)
            )
        return sorted(range(len(roles)), key=ranks.__getitem__)

    def _fact(self, blank: Fact, role: Role, shown: ReadDisplay, above: list[Fact]) -> Fact:
        is_assumed = shown.reader.display.mode == "assume"
        if role.link.fault or (role.doubt and (is_assumed or role.defines)):
            return self._skipped(blank, role, shown, role.link.fault or role.doubt)
        if role.defines and role.defines[0].relation is not None:
            return self._definition(blank, role, shown)
        if role.defines and not is_assumed:
            return self._skipped(blank, role, shown, "what it defines is no single name or entry")
        if not is_assumed:
            return self._step(blank, role, shown, above)
        fact = self._placed(blank, "assumed", role, shown)[0]
        self._hypotheses.assume(role.link.relation, fact)
        self._excuses.note_hypothesis(role.link.relation, fact.line, left_free=role.link.left_free)
        return fact

    def _skipped(self, blank: Fact, role: Role, shown: ReadDisplay, reason: str) -> Fact:
        self._end_meanings(role.defines, role, shown)
        return replace(blank, kind="skipped", links=(), note=reason)

    def _end_meanings(
        self, definitions: Iterable[Definition], role: Role, shown: ReadDisplay
    ) -> None:
        """A definition that is not taken up still ends the one before it."""
        line = shown.reader.passage.line_at(role.link.offset)
        for definition in list(definitions):
            ended = self._make_way(definition, line)
            self._hypotheses.leave_undefined(definition, ended, self._displays, line)

    def _make_way(self, definition: Definition, line: int) -> set[str]:
        if ended := self._hypotheses.make_way(definition, self._displays, line):
            self._hints.forget()
            self._excuses.forget({key.removesuffix(APPLIED) for key in ended})
        return ended

    def _definition(self, blank: Fact, role: Role, shown: ReadDisplay) -> Fact:
        (definition,) = role.defines
        if definition.assigns:
            reason = "it is an assignment, with the same name on both sides"
            return self._skipped(blank, role, shown, reason)
        subjects = Counter(d.subject for other in shown.roles for d in other.defines)
        if role.conditions and subjects[definition.subject] > 1:
            # It is one of several cases, as in `a := 1, x > 0 \\ a := -1, x ≤ 0`.
            case = build(sp.Implies, sp.And(*role.conditions), definition.relation)
            definition = replace(definition, relation=case, premises=role.conditions)
            blank = replace(blank, links=(replace(blank.links[0], relation=case),))
        self._make_way(definition, blank.line)
        fact = self._placed(blank, "assumed", role, shown)[0]
        self._hypotheses.define(definition, fact, self._displays)
        self._excuses.note_definition(definition, fact.line)
        return fact

    def _placed(
        self,
        blank: Fact,
        kind: Literal["step", "assumed"],
        role: Role,
        shown: ReadDisplay,
        premises: Sequence[Fact] = (),
    ) -> tuple[Fact, Bearing]:
        """The fact with the hypotheses and the declarations of its place."""
        (link,) = blank.links
        own = [link.relation, *link.defined, *(s for fact in premises for s in fact.statements)]
        bearing = self._hypotheses.bearing_on(own, role.link.variables)
        assumed = [s for used in (*bearing.uses, *premises) for s in used.statements]
        integers = self._limits.within[shown.region] | limits_in(assumed)
        names = self._kinds.typed([*own, *bearing.given, *assumed], integers, bearing.aliases)
        names = self._kinds.with_random(names, link.relation, [*bearing.given, *assumed])
        return replace(blank, kind=kind, given=bearing.given, names=names), bearing

    def _step(self, blank: Fact, role: Role, shown: ReadDisplay, above: list[Fact]) -> Fact:
        premises = [fact for fact in above if fact.kind == "step"]
        step, bearing = self._placed(blank, "step", role, shown, premises)
        link = role.link
        defining = [fact.statements[0] for fact in bearing.definitions]
        unread = any(fact.kind == "skipped" for fact in above)
        excuse = (
            self._excuses.of_paper()
            or role.doubt
            or role.excuse
            or (UNREAD_PREMISE if unread else "")
            or bearing.excuse
            or self._excuses.of_link(link.relation, link.defined, bearing)
        )
        hedges = tuple(self._hedges(step, role, bearing))
        if not excuse and (narrow := self._excuses.of_indices([link.relation, *defining])):
            assumed = (statement for fact in bearing.uses for statement in fact.statements)
            if widened := for_each_index(link.relation, [*bearing.given, *assumed]):
                hedges += (Hedge(narrow, widened, may_clash=True),)
            else:
                excuse = narrow
        checked = replace(step.links[0], excuse=excuse, hedges=hedges)
        step = replace(
            step, links=(checked,), uses=(*bearing.uses, *premises), note=_granted(bearing)
        )
        if link.variables:
            return step
        step = replace(step, hints=self._hints.offered_to(step))
        self._hints.add(step, bearing.definitions)
        return step

    def _hedges(self, step: Fact, role: Role, bearing: Bearing) -> Iterator[Hedge]:
        relation = role.link.relation
        if role.conditions:
            yield Hedge(SIDE_CONDITION, role.conditions, may_clash=True)
        if role.neighbours:
            yield Hedge(SIDE_CONDITION, role.neighbours, claimed=True)
        if role.supposed:
            yield Hedge("It may be supposed here, and not claimed.", (relation,))
        if bearing.unsure:
            listing = ", ".join(map(text, bearing.unsure[:3]))
            yield Hedge(f"It is not checked from {listing}, which may hold.", bearing.unsure)
        names = {key.removesuffix(APPLIED) for key in bearing.keys}
        if counts := (names & self._limits.anywhere) - step.names.integers - step.names.vectors:
            reason = f"Elsewhere {min(counts)} is an integer; declare it so if it is one here."
            yield Hedge(reason, integers=frozenset(counts))


def _granted(bearing: Bearing) -> str:
    needs = dict.fromkeys(need for fact in bearing.definitions for need in fact.domain)
    return (
        f"Its definitions are taken to make sense: {', '.join(map(text, needs))}." if needs else ""
    )

"""The `.bound` format: a whole argument, as named steps and lemmas.

A lemma is read as a file of its own, which begins with the file's declarations and with what is
given, abbreviated or assumed above it. Names are resolved last, since a step may use a later one.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

import sympy as sp

from ..core.errors import BoundcalcError, unknown_name
from ..facts import CONCLUSION, Fact, ancestry
from ..instantiation import refuse_other_sorts, variables_of
from ..syntax.sorts.vector_types import check_types, infer_vectors, vector_variables
from ..terms.claims import Names
from ..terms.randomness import with_random
from .bound_applications import application, applied_fact, read_application, stated_by
from .bound_steps import CONCLUDING, KINDS, Draft, doubted, read_step
from .notation import DECLARATIONS, Directive, Notation, directive, settled
from .source import Passage

_BLOCKS = ("lemma", "theorem")
_HEADING = re.compile(r"[ \t]+([^\s:,]+)[ \t]*:([^\n]*)\n")
# The conclusion of a result in another file or in the catalogue, by its name.
Library = Callable[[str], Fact]


@dataclass(eq=False)
class BoundSection:
    """A lemma or a theorem; or, with no id, the rest of the file."""

    place: Passage
    kind: str = "Theorem"
    id: str = ""
    title: str = ""
    drafts: dict[str, Draft] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)


def bound_sections(source: Passage, library: Library) -> list[BoundSection]:
    """The lemmas and theorems in their order, and then the rest of the file."""
    statements = [directive(passage, [*KINDS, *_BLOCKS]) for passage in _passages(source)]
    if not statements:
        raise source.error("the file is empty, apart from comments")
    lemmas: dict[str, BoundSection] = {}
    outer: list[Directive] = []
    find = partial(_lemma, lemmas, library)
    declarations = [said for said in statements if said.keyword in DECLARATIONS]
    for said in statements:
        if said.keyword not in _BLOCKS:
            outer.append(said)
            continue
        section, own = _opened(said)
        if section.id in lemmas:
            raise said.body.error(
                f"{section.id} already names line {lemmas[section.id].place.line}"
            )
        above = [s for s in _with_preamble_sorted(outer) if s.keyword in ("given", "let", "assume")]
        _read(section, [*declarations, *above], own, find)
        lemmas[section.id] = section
    _read(rest := BoundSection(source), [], outer, find)
    _resolve(lemmas, rest)
    return [*lemmas.values(), rest]


def _passages(source: Passage) -> Iterator[Passage]:
    """The statements, without comments. An indented line continues the one above."""
    lines = [line.partition("#")[0].rstrip() for line in source.text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    margin = min((_indent(lines[number]) for number in filled), default=0)
    starts = [n for n in filled if n == filled[0] or _indent(lines[n]) == margin]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield Passage("\n".join(lines[start:end]).rstrip(), source.file, source.line + start)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _opened(said: Directive) -> tuple[BoundSection, list[Directive]]:
    if not (heading := _HEADING.match(said.body.text)):
        raise said.body.error(f"write {said.keyword} NAME: [TITLE], and indent its lines below")
    own = [directive(line, list(KINDS)) for line in _passages(said.body.part(heading.end()))]
    if not any(line.keyword in CONCLUDING for line in own):
        raise said.body.error(f"{heading[1]} has no conclusion; end it with claim: RELATION")
    return BoundSection(said.body, said.keyword.title(), heading[1], heading[2].strip()), own


def _lemma(lemmas: dict[str, BoundSection], library: Library, name: str) -> Draft | Fact:
    if name in lemmas:
        return lemmas[name].drafts[CONCLUSION]
    if ":" not in name and not name.lower().endswith(".bound"):
        raise unknown_name("lemma", name, lemmas)
    return library(name)


def _with_preamble_sorted(statements: list[Directive]) -> list[Directive]:
    """In the preamble, a hypothesis may come before the abbreviation that it speaks of."""
    first = next((n for n, s in enumerate(statements) if s.keyword in KINDS), len(statements))
    return [*sorted(statements[:first], key=lambda s: s.keyword != "let"), *statements[first:]]


def _read(
    section: BoundSection,
    above: list[Directive],
    own: list[Directive],
    find: Callable[[str], Draft | Fact],
) -> None:
    statements = [*above, *_with_preamble_sorted(own)]
    read = partial(settled, statements, partial(_drafts, statements, find), latex=False)
    drafts, notation = read()
    formulas = [formula for _, formula in _formulas(drafts, notation)]
    names = notation.scope.names
    late = vector_variables(formulas, names)
    if names.matrices:  # a product with a matrix is read by the sorts of its factors
        late |= {n for n in infer_vectors(formulas, names).vectors - names.vectors if " " not in n}
    if late:
        listing = replace(section.place, text=", ".join(sorted(late)))
        statements.insert(0, Directive("vector", listing))
        drafts, notation = read()
    label = f"{section.kind} {section.id}" if section.id else ""
    shared = {"names": _checked_names(drafts, notation), "owner": section.id, "owner_label": label}
    inherited = {said.body for said in above}
    for name, draft in drafts.items():
        if draft.passage not in inherited:
            section.drafts[name] = replace(draft, fact=replace(draft.fact, **shared))  # type: ignore[arg-type]


def _drafts(
    statements: list[Directive], find: Callable[[str], Draft | Fact], notation: Notation
) -> dict[str, Draft]:
    drafts: dict[str, Draft] = {}
    for said in statements:
        if said.keyword not in KINDS:
            notation.apply(said)
            continue
        # A doubt about a hypothesis lasts, but one about a step is its own.
        lasting = notation.misreading
        is_application = said.keyword == "apply"
        draft = (
            read_application(said, notation, find) if is_application else read_step(said, notation)
        )
        notation.misreading = lasting
        earlier = drafts.setdefault(draft.fact.name, draft)
        if earlier is not draft:
            raise said.body.error(f"{draft.fact.name} already names line {earlier.fact.line}")
    return drafts


def _formulas(drafts: dict[str, Draft], notation: Notation) -> list[tuple[Passage, sp.Basic]]:
    return [(passage, condition) for condition, passage in notation.places.items()] + [
        (replace(draft.passage, line=link.line), formula)
        for draft in drafts.values()
        for link in draft.fact.links
        for formula in (draft.fact.quantified(link.relation), *link.defined)
    ]


def _checked_names(drafts: dict[str, Draft], notation: Notation) -> Names:
    """The file's names, with the vectors and random names that follow from their use."""
    formulas = _formulas(drafts, notation)
    names = infer_vectors((formula for _, formula in formulas), notation.scope.names)
    for passage, formula in formulas:
        with passage.blamed():
            check_types(formula, names)
    facts = [draft.fact for draft in drafts.values()]
    claimed = [s for fact in facts if fact.kind == "step" for s in fact.statements]
    assumed = [s for fact in facts if fact.kind != "step" for s in fact.statements]
    chancy = (
        d for d in drafts.values() if d.fact.chancy or (d.lemma and stated_by(d.lemma).failure)
    )
    events = [s for draft in chancy for s in draft.fact.statements]
    return with_random(names, claimed, [*notation.given, *assumed], events=events)


def _supports(
    draft: Draft, section: BoundSection, lemmas: dict[str, BoundSection], rest: BoundSection
) -> Iterator[Draft]:
    """What `using` names. A lemma is applied as it stands, with the help of the steps."""
    steps = {**rest.drafts, **section.drafts}
    for name in draft.using:
        if name in steps:
            yield steps[name]
        elif name in lemmas:
            blank = Fact(f"{name} in {draft.fact.name}", "instance", (), draft.fact.given)
            kept = ("names", "owner", "owner_label", "file", "line")
            frame = replace(blank, **{key: getattr(draft.fact, key) for key in kept})
            helpers = tuple(other for other in draft.using if other in steps)
            yield application(Draft(frame, helpers, draft.passage, lemmas[name].drafts[CONCLUSION]))
        else:
            raise draft.passage.error(str(unknown_name("step", name, [*steps, *lemmas])))


def _resolve(lemmas: dict[str, BoundSection], rest: BoundSection) -> None:
    sections = {**lemmas, "": rest}
    uses: dict[Draft, tuple[Draft, ...]] = {}
    pending = [draft for section in sections.values() for draft in section.drafts.values()]
    for draft in pending:
        uses[draft] = tuple(_supports(draft, sections[draft.fact.owner], lemmas, rest))
        pending += (used for used in uses[draft] if " " in used.fact.name)
    needs = {
        d: (*used, d.lemma) if isinstance(d.lemma, Draft) else used for d, used in uses.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = [f"{d.fact.owner} {d.fact.name}".strip() for d in error.args[1][::-1]]
        shown = " uses ".join(cycle if len(cycle) < 12 else [*cycle[:5], "...", *cycle[-2:]])
        raise error.args[1][-1].passage.error(f"the steps are circular: {shown}") from None
    facts: dict[object, Fact] = {}
    for draft in order:
        with draft.passage.blamed():
            facts[draft] = _joined(draft.fact, tuple(facts[used] for used in uses[draft]))
            if draft.lemma:
                origin = facts.get(draft.lemma) or stated_by(draft.lemma)
                facts[draft] = applied_fact(draft, facts[draft], origin)
    for section in sections.values():
        section.facts = {name: facts[draft] for name, draft in section.drafts.items()}


def _joined(fact: Fact, uses: tuple[Fact, ...]) -> Fact:
    for used in uses:
        if not set(used.given) <= set(fact.given):
            raise BoundcalcError(
                f"{fact.name} uses {used.name} (line {used.line}), which is stated under a "
                f"later given; move {fact.name} below that line"
            )
        if used.owner != fact.owner:
            pinned = (beneath.pins for beneath in ancestry([used]))
            refuse_other_sorts(used, fact.names, variables_of(used).union(*pinned))
    reason = max((link.misreading for used in uses for link in used.links), default="")
    return replace(fact, links=doubted(fact.links, reason), uses=uses)

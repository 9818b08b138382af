"""The `.bound` format: a whole argument, as named steps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

import sympy as sp
from sympy import Expr

from ..core.errors import BoundcalcError, unknown_name
from ..facts import Fact, Link
from ..syntax.reader import region_of
from ..syntax.sorts.vector_types import check_types, infer_vectors, vector_variables
from ..terms.claims import Names
from ..terms.nodes import SPACES, ForAll, bound_over_spaces
from ..terms.randomness import with_random
from .notation import Directive, Notation, directive, settled
from .source import Passage

_KINDS: dict[str, Literal["step", "assumed"]] = {"step": "step", "assume": "assumed"}
_NAME = re.compile(r"\s+([^\s:,]+)")
_COLON = re.compile(r":(?!=)")
_CLAUSE = re.compile(r"(?<!\S)(for\s+all|for|using|with\s+probability(?:\s+at\s+least)?)(?!\w)")
_FORM = "NAME [for t in LO..HI] [using A, B] [with probability P]: RELATION"
_BARE_FOR = re.compile(r"\bfor\b(?!\s+all\b)")
_Nest = tuple[sp.Tuple, ...]


class _ForClause(NamedTuple):
    passage: Passage
    separate: bool  # `for`, rather than `for all`


@dataclass(frozen=True)
class _Draft:
    """A fact whose `uses` are still names."""

    fact: Fact
    using: tuple[str, ...]
    passage: Passage


def bound_facts(source: Passage) -> list[Fact]:
    statements = [directive(passage, list(_KINDS)) for passage in _passages(source)]
    if not statements:
        raise source.error("the file is empty, apart from comments")
    # In the preamble, a hypothesis may come before the abbreviation that it speaks of.
    first = next((n for n, s in enumerate(statements) if s.keyword in _KINDS), len(statements))
    statements[:first] = sorted(statements[:first], key=lambda s: s.keyword != "let")
    drafts, notation = settled(statements, partial(_drafts, statements), latex=False)
    formulas = [formula for _, formula in _formulas(drafts, notation)]
    if late := vector_variables(formulas, notation.scope.names):
        statements.insert(0, Directive("vector", replace(source, text=", ".join(sorted(late)))))
        drafts, notation = settled(statements, partial(_drafts, statements), latex=False)
    return _resolved(drafts, _checked_names(drafts, notation))


def _passages(source: Passage) -> Iterator[Passage]:
    """The statements, without comments. An indented line continues the one above."""
    lines = [line.partition("#")[0].rstrip() for line in source.text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    margin = min((_indent(lines[number]) for number in filled), default=0)
    starts = [n for n in filled if n == filled[0] or _indent(lines[n]) == margin]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield Passage("\n".join(lines[start:end]).rstrip(), source.file, start + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _drafts(statements: list[Directive], notation: Notation) -> dict[str, _Draft]:
    drafts: dict[str, _Draft] = {}
    for said in statements:
        if said.keyword not in _KINDS:
            notation.apply(said)
            continue
        # A doubt about a hypothesis lasts, but one about a step is its own.
        lasting = notation.misreading
        draft = _draft(said, notation)
        notation.misreading = lasting
        earlier = drafts.setdefault(draft.fact.name, draft)
        if earlier is not draft:
            raise said.body.error(f"{draft.fact.name} already names line {earlier.fact.line}")
    return drafts


def _draft(said: Directive, notation: Notation) -> _Draft:
    body, kind = said.body, _KINDS[said.keyword]
    name, colon = _NAME.match(body.text), _COLON.search(body.text)
    if not name or not colon or _CLAUSE.fullmatch(name[1]):
        raise body.error(f"write {said.keyword} {_FORM}")
    clauses, spans = _clauses(body.part(name.end(), colon.start()))
    limits, separate = _ranges(spans, notation)
    indices = [limit[0].name for limit in limits]
    failure = None
    if chance := clauses.get("with"):
        failure = _failure(chance, notation, indices)
        for limit in limits:
            if limit not in separate and limit[0] in failure.free_symbols:
                raise chance.error(f"the probability of one event cannot depend on {limit[0]}")
    chain = body.part(colon.end())
    with chain.blamed():
        reading = notation.read(chain, indices)
        if kind == "assumed" or not reading.links:
            region_of([reading])
    links = tuple(
        Link(k.relation, k.defined, chain.line_at(k.offset), notation.guess_in(k.relation))
        for k in reading.links
    )
    if chance and (shared := bound_over_spaces(reading.value) & sp.S(failure).free_symbols):
        first = min(map(str, shared))
        raise chance.error(f"`for all` makes one event, whose probability cannot depend on {first}")
    links = _doubted(links, notation.misreading)
    trails = kind == "assumed" and failure is not None and _BARE_FOR.search(chain.text)
    nests = dict.fromkeys(nest for link in links for nest in _nests(link.relation) if trails)
    fact = Fact(
        name[1], kind, links, notation.given, limit=next(iter(limits), None), inner=limits[1:],
        failure=failure, separate=separate, trailing=tuple(nests), file=body.file, line=body.line,
    )  # fmt: skip
    return _Draft(fact, _used_names(clauses.get("using"), kind), body)


def _doubted(links: tuple[Link, ...], reason: str) -> tuple[Link, ...]:
    return tuple(replace(link, misreading=link.misreading or reason) for link in links)


def _clauses(header: Passage) -> tuple[dict[str, Passage], list[_ForClause]]:
    """The text of the clauses `using` and `with`, and of each `for`."""
    found = list(_CLAUSE.finditer(header.text))
    ends = [match.start() for match in found] + [len(header.text)]
    if stray := header.text[: ends[0]].strip():
        raise header.error(f"unexpected {stray!r} before the colon; the form is {_FORM}")
    clauses: dict[str, Passage] = {}
    spans = []
    for match, end in zip(found, ends[1:], strict=True):
        (first, *rest), said = match[1].split(), header.part(match.end(), end)
        if first == "for":
            spans.append(_ForClause(said, separate=not rest))
        elif clauses.setdefault(first, said) is not said:
            raise header.error(f"there are two {first} clauses", match.start())
    return clauses, spans


def _ranges(spans: list[_ForClause], notation: Notation) -> tuple[_Nest, _Nest]:
    """The ranges, each inside those whose index it holds, and those with an event at each index."""
    read = [(notation.read_range(span.passage), span) for span in spans]
    limits: list[sp.Tuple] = []
    separate: list[sp.Tuple] = []
    while read:
        for limit, span in read:
            ends = sp.Tuple(*limit[1:]).free_symbols
            if not any(other[0] in ends for other, place in read if place is not span):
                break
        else:
            raise span.passage.error("these ranges depend on each other")
        if any(outer[0] == limit[0] for outer in limits):
            raise span.passage.error(f"there are two for clauses for {limit[0]}")
        if span.separate and any(outer[0] in ends for outer in limits if outer not in separate):
            raise span.passage.error("the range of a `for` cannot hold the index of a `for all`")
        read.remove((limit, span))
        limits.append(limit)
        separate += [limit] * span.separate
    return tuple(limits), tuple(separate)


def _nests(relation: sp.Basic) -> Iterator[_Nest]:
    """The ranges of each run of quantifiers in a relation, the outermost first."""
    if isinstance(relation, ForAll):
        body, limit = relation.args
        own = () if limit[1] in SPACES else (limit,)
        yield from filter(None, ((*own, *nest) for nest in list(_nests(body)) or [()]))
    elif isinstance(relation, sp.And | sp.Or | sp.Implies):
        for part in relation.args:
            yield from _nests(part)


def _failure(chance: Passage, notation: Notation, indices: list[str]) -> Expr:
    with chance.blamed():
        reading = notation.read(chance, indices)
        if reading.links or (reading.value.is_Rational and not 0 <= reading.value <= 1):
            raise BoundcalcError("a probability is a quantity from 0 to 1, such as 1 - delta")
    return 1 - reading.value


def _used_names(using: Passage | None, kind: str) -> tuple[str, ...]:
    if using is None:
        return ()
    if kind == "assumed":
        raise using.error("an assumption is taken on trust, and uses nothing")
    names = [name.strip() for name in using.text.split(",")]
    if any(len(name.split()) != 1 for name in names):
        raise using.error("using takes the names of steps, with commas between them")
    return tuple(dict.fromkeys(names))


def _formulas(drafts: dict[str, _Draft], notation: Notation) -> list[tuple[Passage, sp.Basic]]:
    return [(passage, condition) for condition, passage in notation.places.items()] + [
        (replace(draft.passage, line=link.line), formula)
        for draft in drafts.values()
        for link in draft.fact.links
        for formula in (draft.fact.quantified(link.relation), *link.defined)
    ]


def _checked_names(drafts: dict[str, _Draft], notation: Notation) -> Names:
    """The file's names, with the vectors and random names that follow from their use."""
    formulas = _formulas(drafts, notation)
    names = infer_vectors((formula for _, formula in formulas), notation.scope.names)
    for passage, formula in formulas:
        with passage.blamed():
            check_types(formula, names)
    facts = [draft.fact for draft in drafts.values()]
    claimed = [s for fact in facts if fact.kind == "step" for s in fact.statements]
    assumed = [s for fact in facts if fact.kind == "assumed" for s in fact.statements]
    events = [s for fact in facts if fact.chancy for s in fact.statements]
    return with_random(names, claimed, [*notation.given, *assumed], events=events)


def _resolved(drafts: dict[str, _Draft], names: Names) -> list[Fact]:
    for draft in drafts.values():
        for name in draft.using:
            if name not in drafts:
                raise draft.passage.error(str(unknown_name("step", name, drafts)))
    try:
        order = list(TopologicalSorter({n: d.using for n, d in drafts.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        shown = " uses ".join(cycle if len(cycle) < 12 else [*cycle[:5], "...", *cycle[-2:]])
        raise drafts[cycle[0]].passage.error(f"the steps are circular: {shown}") from None
    facts: dict[str, Fact] = {}
    for name in order:
        draft = drafts[name]
        uses = tuple(facts[used] for used in draft.using)
        for used in uses:
            if len(used.given) > len(draft.fact.given):
                raise draft.passage.error(
                    f"{name} uses {used.name} (line {used.line}), which is stated under a "
                    f"later given; move {name} below that line"
                )
        reason = max((link.misreading for used in uses for link in used.links), default="")
        links = _doubted(draft.fact.links, reason)
        facts[name] = replace(draft.fact, links=links, uses=uses, names=names)
    return [facts[name] for name in drafts]

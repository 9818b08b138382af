"""One step of a `.bound` file: its header and its chain."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import sympy as sp
from sympy import Basic, Expr

from ..core.errors import BoundcalcError
from ..facts import CONCLUSION, Fact, Link
from ..syntax.reader import region_of
from ..terms.nodes import SPACES, ForAll, bound_over_spaces, names_in
from .notation import Directive, Notation
from .source import Passage

KINDS: dict[str, Literal["step", "assumed", "instance"]] = {
    "step": "step", "assume": "assumed", "apply": "instance", "claim": "step", "cite": "assumed",
}  # fmt: skip
# These have no name, since each is the one conclusion of its lemma or file.
CONCLUDING = ("claim", "cite")
NAME = re.compile(r"\s+([^\s:,]+)")
_COLON = re.compile(r":(?!=)")
_CLAUSE = re.compile(r"(?<!\S)(for\s+all|for|using|with\s+probability(?:\s+at\s+least)?)(?!\w)")
_FORM = "[for t in LO..HI] [using A, B] [with probability P]: RELATION"
_BARE_FOR = re.compile(r"\bfor\b(?!\s+all\b)")
_Nest = tuple[sp.Tuple, ...]


class _ForClause(NamedTuple):
    passage: Passage
    separate: bool  # `for`, rather than `for all`


@dataclass(frozen=True, eq=False)
class Draft:
    """A fact whose `uses` are still names."""

    fact: Fact
    using: tuple[str, ...]
    passage: Passage
    # Of an application: what it applies, and at which values.
    lemma: "Draft | Fact | None" = None
    values: Mapping[Basic, Expr] = field(default_factory=dict)


def headed(said: Directive, notation: Notation) -> tuple[Draft, Passage, Passage | None]:
    """All that stands before the colon; then the text after it, and that of any probability."""
    body, kind, nameless = said.body, KINDS[said.keyword], said.keyword in CONCLUDING
    name, colon = None if nameless else NAME.match(body.text), _COLON.search(body.text)
    form = _FORM if nameless else f"NAME {_FORM}"
    if not colon or not (nameless or (name and not _CLAUSE.fullmatch(name[1]))):
        raise body.error(f"write {said.keyword} {form}")
    clauses, spans = _clauses(body.part(name.end() if name else 0, colon.start()), form)
    limits, separate = _ranges(spans, notation)
    fact = Fact(
        name[1] if name else CONCLUSION, kind, (), notation.given, limit=next(iter(limits), None),
        inner=limits[1:], separate=separate, file=body.file, line=body.line,
    )  # fmt: skip
    draft = Draft(fact, _used_names(clauses.get("using"), kind), body)
    return draft, body.part(colon.end()), clauses.get("with")


def read_step(said: Directive, notation: Notation) -> Draft:
    draft, chain, chance = headed(said, notation)
    fact, indices = draft.fact, [limit[0].name for limit in draft.fact.limits]
    # A claim that states no probability says that it is sure.
    failure = sp.S.Zero if said.keyword == "claim" else None
    if chance:
        failure = _failure(chance, notation, indices)
        for limit in fact.limits:
            if limit not in fact.separate and limit[0] in failure.free_symbols:
                raise chance.error(f"the probability of one event cannot depend on {limit[0]}")
    with chain.blamed():
        reading = notation.read(chain, indices)
        if fact.kind == "assumed" or not reading.links:
            region_of([reading])
    links = tuple(
        Link(k.relation, k.defined, chain.line_at(k.offset), notation.guess_in(k.relation))
        for k in reading.links
    )
    if chance and (shared := bound_over_spaces(reading.value) & sp.S(failure).free_symbols):
        first = min(map(str, shared))
        raise chance.error(f"`for all` makes one event, whose probability cannot depend on {first}")
    links = doubted(links, notation.misreading)
    trails = fact.kind == "assumed" and chance and _BARE_FOR.search(chain.text)
    nests = dict.fromkeys(nest for link in links for nest in _nests(link.relation) if trails)
    fact = replace(fact, links=links, failure=failure, trailing=tuple(nests))
    if said.keyword == "assume":
        held = (*fact.statements, *[failure] * (failure is not None))
        fact = replace(fact, pins=frozenset().union(*map(names_in, held)))
    return replace(draft, fact=fact)


def doubted(links: tuple[Link, ...], reason: str) -> tuple[Link, ...]:
    return tuple(replace(link, misreading=link.misreading or reason) for link in links)


def _clauses(header: Passage, form: str) -> tuple[dict[str, Passage], list[_ForClause]]:
    """The text of the clauses `using` and `with`, and of each `for`."""
    found = list(_CLAUSE.finditer(header.text))
    ends = [match.start() for match in found] + [len(header.text)]
    if stray := header.text[: ends[0]].strip():
        raise header.error(f"unexpected {stray!r} before the colon; the form is {form}")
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

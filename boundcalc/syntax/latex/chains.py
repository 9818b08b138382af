"""The statements of a display, as chains of tokens that can be read link by link."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...core.errors import ParseError
from ..grammar import Node, outermost, relation_signs, split_at, token
from .rows import Unread, unread


@dataclass
class Qualifier:
    """A condition, a quantifier or a remark, from its first word on."""

    tokens: list[Node]
    # How many of the chain's signs stand before it.
    after: int

    @property
    def is_words(self) -> bool:
        return isinstance(self.tokens[0], Unread)

    @property
    def quantifies(self) -> bool:
        return self.tokens[0] in ("for", "all", "every", ",")

    @property
    def variables(self) -> set[str]:
        """The letters to which it may give a meaning of its own."""
        found = set()
        parts = outermost(self.tokens)
        for before, part, after in zip(parts, parts[1:], [*parts[2:], None], strict=False):
            ranged = self.quantifies or (after is not None and after in ("=", "in"))
            alone = after is None or after.type in ("RELATION", "FOR", "AND")
            first = before.type in ("FOR", "AND", "UNREAD") or (
                after is not None and self.quantifies
            )
            if part.type == "NAME" and ranged and alone and first:
                found.add(str(part))
        return found


@dataclass(frozen=True)
class Sides:
    """The tokens of one link."""

    left: list[Node]
    sign: Node
    right: list[Node]
    number: int  # from 1
    opening: bool  # whether no other link ends with its left side

    @property
    def defines(self) -> bool:
        return self.sign in (":=", "assignment")


@dataclass
class Chain:
    # What parts it from the one before: see `rows`. An arrow between rows is "=>" or "<=>".
    joint: Node = None
    body: list[Node] = field(default_factory=list)
    clauses: list[Qualifier] = field(default_factory=list)
    # Whether it is one side of an implication that stands on one row.
    logical: bool = False
    # Whether it stands under "where", and so comes before what it follows.
    explains: bool = False
    # For the way back of an equivalence, the offset at which it is reported.
    shown_at: int = 0

    def spans(self) -> list[Sides]:
        found: list[Sides] = []
        for conjunct in split_at(self.body, ("AND",)):
            sides = split_at(conjunct[conjunct[:1] == ["and"] :], ("RELATION",))
            for position, (sign, *right) in enumerate(sides[1:]):
                left = sides[position][position > 0 :]
                found.append(Sides(left, sign, right, len(found) + 1, position == 0))
        return found

    def clauses_on(self, span: Sides, last: int) -> list[Qualifier]:
        """Those of the link's own row; else of the row above; else those that end the chain."""
        places = sorted({c.after for c in self.clauses if c.tokens[0] != "remark" and c.after})
        above = [place for place in places if place <= span.number]
        place = above[-1] if above else last if places == [last] else None
        return [
            clause
            for clause in self.clauses
            if clause.after == (span.number if clause.tokens[0] == "remark" else place)
            or not clause.after
        ]


def chains(tokens: list[Node], *, derives: bool) -> list[Chain]:
    """Unless the display `derives`, an arrow between rows is an implication like any other."""
    found: list[Chain] = []
    premises: list[Chain] = []
    for joint, run in _statements(tokens):
        chain, *explanations = _chains(joint, run)
        arrow = joint is not None and joint.type in ("IMPLIES", "THEN")
        before = next((c for c in reversed(found) if not c.explains and not c.shown_at), None)
        if not (arrow and before and before.body):
            found.append(chain)
            premises = []
        elif joint.type == "THEN" and derives and not premises:
            found += [chain, *_way_back(before, joint, chain)]
            premises = []
        else:
            if not premises:
                premises = [before]
                found = [c for c in found if c is not premises[0]]
            found.append(_implication(premises, joint, chain, chain.clauses))
            found += _way_back(premises[-1], joint, chain)
            premises.append(chain)
        found += explanations
    return [chain for chain in found if chain.body or chain.clauses]


def _implication(premises: list[Chain], arrow: Node, claimed: Chain, own: list[Qualifier]) -> Chain:
    start, end = arrow.start_pos, arrow.end_pos
    clauses = [Qualifier([token("FOR", "if", start, end), *chain.body], 0) for chain in premises]
    if any(chain.clauses for chain in premises):
        error = ParseError("a premise holds only ordinary relations")
        clauses[-1].tokens.append(unread("UNREAD", "?", error, start, end))
    return Chain(premises[0].joint, claimed.body, clauses + own, logical=True)


def _way_back(before: Chain, arrow: Node, after: Chain) -> Iterator[Chain]:
    if arrow == "<=>":
        own = [Qualifier(clause.tokens, 0) for clause in after.clauses or before.clauses]
        back = _implication([Chain(body=after.body)], arrow, before, own)
        yield replace(back, shown_at=(relation_signs(after.body) or [arrow])[0].start_pos)


def _statements(tokens: list[Node]) -> list[tuple[Node, list[Node]]]:
    """Each with its joint. `a, b > 0`, `x \\le 1,5` and `0 < a, b < 1` are one statement."""
    found: list[tuple[Node, list[Node]]] = []
    for number, run in enumerate(split_at(tokens, ("COMMA", "IMPLIES", "THEN"))):
        joint, rest = (run[0], run[1:]) if number else (None, run)
        beside = joint in (",", ":") and not isinstance(joint, Unread)
        if beside and (not relation_signs(found[-1][1]) or _shares_bounds(found[-1][1], rest)):
            found[-1][1].extend(run)
        else:
            found.append((joint, rest))
    merged: list[tuple[Node, list[Node]]] = []
    for joint, run in found:
        if joint in (",", ":") and not any(part.type == "RELATION" for part in run):
            merged[-1][1].extend([joint, *run])
        else:
            merged.append((joint, run))
    return merged


def _shares_bounds(before: list[Node], after: list[Node]) -> bool:
    starts = [part.type for part in (*before[:3], *after[:1])]
    single = len(relation_signs(before)) == len(relation_signs(after)) == 1
    return single and starts == ["NUMBER", "RELATION", "NAME", "NAME"]


def _chains(joint: Node, tokens: list[Node]) -> list[Chain]:
    """A statement, and then the definitions that follow it under "where"."""
    found = [chain := Chain(joint)]
    for run in split_at(tokens, ("FOR", "RESUME")):
        kind = run[0].type if run else ""
        if kind != "FOR":
            chain = found[0]
            chain.body += run[kind == "RESUME" :]
        elif (
            not isinstance(run[0], Unread) and run[0] in ("if", ",") and ":=" in relation_signs(run)
        ):
            found.append(chain := Chain(body=run[1:], explains=True))
        elif run[0] == "," and chain.clauses:
            chain.clauses[-1].tokens += run
        else:
            chain.clauses.append(Qualifier(run, len(relation_signs(chain.body))))
    return found

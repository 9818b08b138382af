"""What each link of a display is to the others: a claim, a condition or a consequence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..syntax.grammar import Node
from ..syntax.latex.chains import Chain
from ..syntax.spelling import free_letters
from ..terms.nodes import ForAll, bound_over_spaces, is_order_claim, names_in
from .defined_names import Definition, definitions_in
from .displays import DisplayReader, ReadLink, fault_of
from .notation import Notation

SIDE_CONDITION = "What follows the comma may be a condition; write \\text{if} before one."
UNREAD_PREMISE = "It is said to follow from something that was not read."
# Papers write `\sqrt{2} = 1.414`, and mean it to the digits that they show.
_ROUNDED = "The two sides agree to the decimals that are shown."


@dataclass
class Role:
    link: ReadLink
    # Statements that stand side by side on one row have one group.
    group: int
    # What it defines; several names only if it could not be read.
    defines: Sequence[Definition] = ()
    # Whether it defines a name for what stands before it, under "where".
    explains: bool = False
    doubt: str = ""  # see `ReadLink`
    excuse: str = ""  # why a failure proves nothing
    # Relations beside it, under which alone it may be meant.
    conditions: tuple[Boolean, ...] = ()
    # Inequalities beside it that look like claims, but are conditions if it needs them.
    neighbours: tuple[Boolean, ...] = ()
    # Whether it may be supposed rather than claimed.
    supposed: bool = False
    # How many statements, from the display's first, it is said to follow from.
    follows: int = 0


def roles(reader: DisplayReader, notation: Notation) -> list[Role]:
    """The links of a display; one unread link, whatever goes wrong with it."""
    try:
        return _roles(reader, notation)
    except Exception as error:
        return [Role(ReadLink(0, fault=fault_of(error)), 0)]


def _roles(reader: DisplayReader, notation: Notation) -> list[Role]:
    chains, groups = reader.chains, [0]
    for chain in chains[1:]:
        groups.append(groups[-1] + (chain.joint not in (",", ":") and not chain.explains))
    found = [
        Role(link, groups[link.chain], definitions_in(link, reader, notation), doubt=link.doubt)
        for link in reader.links(notation)
    ]
    if not reader.is_read:
        return found
    by_chain: list[list[Role]] = [[] for _ in chains]
    by_group: list[list[int]] = [[] for _ in range(groups[-1] + 1)]
    for role in found:
        role.explains = chains[role.link.chain].explains
        role.excuse = _ROUNDED if _is_rounded(role.link) else ""
        by_chain[role.link.chain].append(role)
    for number, group in enumerate(groups):
        by_group[group].append(number)
    for numbers in by_group:
        _side_by_side(reader, [(chains[n], by_chain[n]) for n in numbers])
    _derivation(chains, by_chain)
    _shared_clauses(reader, by_chain)
    for statement in by_chain:
        if any(role.defines for role in statement):
            # As in `κ := L/μ ≥ 1`, which is often a demand on the names in it.
            for role in statement:
                role.supposed |= _is_bound(role.link.relation) and _restricts(role.link.relation)
    return found


def _side_by_side(reader: DisplayReader, group: list[tuple[Chain, list[Role]]]) -> None:
    earlier: set[str] = set()
    listing = False  # whether the conditions have begun
    everyone = [role for _, statement in group for role in statement]
    for position, (chain, statement) in enumerate(group):
        relations = [role.link.relation for role in statement if not role.link.fault]
        others = [role for role in everyone if role.link.chain != statement[0].link.chain]
        introduces = position + 1 < len(group) and group[position + 1][0].joint == ":"
        if any(role.defines for role in statement):
            pass
        elif len(relations) < len(statement) and (position or introduces):
            for role in others:
                role.doubt = role.doubt or reader.unread_condition(_first_token(chain))
        elif not chain.logical and any(other.logical for other, _ in group):
            for role in everyone:
                role.doubt = role.doubt or "It is not clear how far the implication reaches."
        elif introduces or (
            position and any(_is_condition(r, earlier, listing) for r in relations)
        ):
            listing = not introduces
            for role in statement:
                role.excuse = SIDE_CONDITION
            for role in others:
                role.conditions += tuple(relations)
        elif position and all(_is_bound(r) and names_in(r) & earlier for r in relations):
            for role in others:
                role.neighbours += tuple(relations) * (role.link.chain < statement[0].link.chain)
        earlier = earlier.union(*map(names_in, relations))


def _derivation(chains: list[Chain], by_chain: list[list[Role]]) -> None:
    """What follows an arrow between rows is checked from all that stands above it."""
    follows, excuse = 0, ""
    for number, chain in enumerate(chains):
        if chain.joint is not None and chain.joint.type in ("THEN", "IMPLIES"):
            above = [role for statement in by_chain[:number] for role in statement]
            for role in above if not follows else ():
                either_way = chain.joint == "<=>" and _is_bound(role.link.relation)
                role.supposed |= either_way or _restricts(role.link.relation)
            follows = number
            excuse = excuse if above else UNREAD_PREMISE
        for role in by_chain[number]:
            role.follows = 0 if chain.shown_at else follows
            role.excuse = role.excuse or excuse


def _shared_clauses(reader: DisplayReader, by_chain: list[list[Role]]) -> None:
    """A condition or quantifier on one link may be meant for others too."""
    everyone = [role for statement in by_chain for role in statement]
    loose = [] if reader.lexed.condition is None else [reader.lexed.condition]
    loose += [
        r.link.span.sign
        for r in everyone
        if r.link.fault and r.link.span and r.link.span.sign == "in"
    ]
    indices = {index for role in everyone for index in _indices(role.link.relation)}
    read = (role for role in everyone if not role.link.fault)
    variables = {x.name for role in read for x in bound_over_spaces(role.link.relation)}
    last = reader.chains[-1]
    closing = not last.logical and any(c.tokens[0] != "remark" for c in last.clauses)
    for chain, statement in zip(reader.chains, by_chain, strict=True):
        spans = chain.spans()
        unread_ranges = (
            c.variables for other in reader.chains for c in other.clauses if c.quantifies
        )
        letters = set[str]().union(*unread_ranges) if any(r.link.fault for r in everyone) else set()
        for role in statement:
            if role.link.fault:
                continue
            if loose:
                role.doubt = role.doubt or reader.unread_condition(loose[0])
            if reader.lexed.has_aside:
                role.excuse = role.excuse or "Words in this display may state a condition."
            span = role.link.span
            if chain.clauses_on(span, len(spans)) if span else chain.clauses:
                continue
            if variables & free_letters(role.link.relation):
                role.link = replace(role.link, left_free=True)
            if shared := (indices - variables | letters) & free_letters(role.link.relation):
                doubt = f"The range of {min(shared)} in this display may cover this link too."
                role.doubt = role.doubt or doubt
            elif any(c.tokens[0] != "remark" for c in chain.clauses) or closing:
                role.excuse = role.excuse or "A condition in this display may cover this link too."


def _first_token(chain: Chain) -> Node:
    return (chain.body or chain.clauses[0].tokens)[0]


def _indices(relation: Boolean) -> Iterator[str]:
    while isinstance(relation, ForAll):
        yield relation.args[1][0].name
        relation = relation.args[0]


def _is_bound(relation: Boolean) -> bool:
    return isinstance(relation, sp.Rel) and not isinstance(relation, sp.Eq)


def _restricts(relation: Boolean) -> bool:
    """Whether the sides have no name in common, so that algebra alone would not relate them."""
    if not isinstance(relation, sp.Rel) or is_order_claim(relation) or not names_in(relation):
        return False
    return not names_in(relation.lhs) & names_in(relation.rhs)


def _is_condition(relation: Boolean, earlier: set[str], listing: bool) -> bool:
    """Whether it is like `η ≤ 1/L` after a relation with η in it, or like `t ≥ 1` after any."""
    if not _restricts(relation):
        return False
    left, right = map(names_in, relation.args)
    if listing:
        return True
    return bool(
        not left or not right or left & earlier or (right & earlier and not relation.lhs.is_Symbol)
    )


def _is_rounded(link: ReadLink) -> bool:
    """Whether an equation of constants fails by less than a unit of a decimal's last digit."""
    relation, span = link.relation, link.span
    if not (span and isinstance(relation, sp.Eq)):
        return False
    for tokens, shown, other in (
        (span.left, relation.lhs, relation.rhs),
        (span.right, relation.rhs, relation.lhs),
    ):
        decimals = [part for part in tokens if part.type == "NUMBER" and "." in part]
        if len(decimals) != 1 or not (shown.is_Rational and other.is_number):
            continue
        # The side may be the decimal times a power of ten.
        digits = Fraction(decimals[0].lower().partition("e")[0].replace(".", ""))
        unit = abs(shown) / int(digits) if digits else 0
        if abs((other - shown).evalf(15)) < unit:
            return True
    return False

"""What is in force at each place of a paper, and which of it bears on a link.

When a name is defined again, all that was said of it is kept under a new name, such as `a_old1`.
So `b := a + 1` keeps the a of its time, and nothing that was said of the old a holds of the new.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

import sympy as sp
from sympy import Basic
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..facts import Fact
from ..terms.build import build, cases, substitute
from ..terms.nodes import BINDERS, function, is_entry, sequence
from .defined_names import APPLIED, Definition, family_of, key_of, keys_in, stated

# Stands for the names of a hypothesis that has none, which bears on every link.
_NAMELESS = ""
# How many statements about old meanings one link is checked from.
_MOST_PAST = 12


@dataclass(eq=False)
class _Said:
    """A `given` condition, an assumed link or a definition."""

    number: int
    formula: Boolean
    fact: Fact | None = None
    subject: str = ""  # the key that it defines
    past: bool = False  # whether it is about an old meaning

    @property
    def keys(self) -> frozenset[str]:
        domain = self.fact.domain if self.fact else ()
        return keys_in(self.formula).union(*map(keys_in, domain)) or frozenset([_NAMELESS])

    @property
    def restricts(self) -> bool:
        """Whether it is a definition that makes sense only for some values, as a root does."""
        if not (self.subject and self.fact):
            return False
        return self.formula.has(*BINDERS) or not all(isinstance(c, sp.Ne) for c in self.fact.domain)


@dataclass
class Bearing:
    """What one link is checked from."""

    given: tuple[Boolean, ...]
    uses: tuple[Fact, ...]
    definitions: tuple[Fact, ...]  # those among `uses`
    keys: set[str]
    # What may hold too, though no proof may use it.
    unsure: tuple[Boolean, ...] = ()
    excuse: str = ""
    # The paper's name for each old meaning among the keys.
    aliases: dict[str, str] = field(default_factory=dict)


class InForce:
    def __init__(self) -> None:
        self._numbers = count()
        self._given: dict[Basic, _Said] = {}
        self._mentions: dict[str, list[_Said]] = defaultdict(list)
        # What is reached from a key: its definitions, and the hypotheses that bear on it.
        self._reached: dict[str, dict[_Said, None]] = defaultdict(dict)
        # The keys of which a hypothesis speaks, if only through definitions.
        self._bound: set[str] = set()
        self._definitions: dict[str, list[tuple[Definition, int]]] = defaultdict(list)
        self._first_defined: dict[str, int] = {}
        # Conditions from before a name's first definition, which may be meant for each.
        self._declared: dict[str, list[Basic]] = defaultdict(list)
        self._excuses: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._retirements: dict[str, int] = defaultdict(int)

    def assume(self, formula: Boolean, fact: Fact | None = None) -> None:
        """Put an assumed link in force or, without a fact, a `given` condition."""
        if fact is None and formula in self._given:
            return
        known = self._recorded(_Said(next(self._numbers), formula, fact))
        if fact is None:
            self._given[formula] = known
        self._tie(known)
        if (equation := stated(formula)) and not equation.assigns:
            self._definitions[family_of(equation.key)].append((equation, -1))
            self._excuses.pop(equation.key, None)

    def is_defined(self, definition: Definition, *, or_assumed: bool = True) -> bool:
        return any(or_assumed or display >= 0 for _, display in self._earlier(definition))

    def _earlier(self, definition: Definition) -> Iterator[tuple[Definition, int]]:
        if definition.subject is not None:
            yield from self._definitions.get(family_of(definition.key), ())
            return
        for family, earlier in self._definitions.items():
            if f"{family.removesuffix(APPLIED)}_".startswith(f"{definition.letter}_"):
                yield from earlier

    def make_way(self, new: Definition, display: int, line: int) -> set[str]:
        """End the meanings that a definition replaces, and return their keys."""
        earlier = list(self._earlier(new))
        if any(self._repeats(new, old) for old, _ in earlier):
            return set()
        ended = {old.key for old, where in earlier if _replaces(new, old, where == display)}
        if new.assigns or (not earlier and self._is_circular(new)):
            ended.add(new.key)
        for key in sorted(ended):
            self._retire(key)
            if not all(old.has_extent_of(new) for old, _ in earlier if old.key == key):
                name = key.removesuffix(APPLIED)
                self._excuses[key] = f"Line {line} may define only a part of {name} anew."
        return ended

    def _repeats(self, new: Definition, old: Definition) -> bool:
        """Whether the two read alike, and no name in them has changed its meaning between."""
        same = (
            new.spelling == old.spelling if new.relation is None else new.relation == old.relation
        )
        if new.assigns or old.relation is None or not same:
            return False
        return any(known.formula == old.relation for known in self._reached[old.key])

    def _is_circular(self, new: Definition) -> bool:
        """Whether a number is defined from what was defined from it, and so had a meaning."""
        is_number = isinstance(new.subject, sp.Symbol)
        if new.relation is None or not is_number or new.key not in self._mentions:
            return False
        seen = set(pending := list(keys_in(new.relation) - {new.key}))
        while pending and new.key not in seen:
            key = pending.pop()
            used = {k for known in self._reached[key] if known.subject == key for k in known.keys}
            pending += used - seen
            seen |= used
        return new.key in seen

    def define(self, new: Definition, fact: Fact, display: int) -> None:
        if any(k.subject and k.formula == new.relation for k in self._reached[new.key]):
            return
        self._note(new, display)
        known = _Said(next(self._numbers), fact.statements[0], fact, new.key)
        self._reached[new.key][self._recorded(known)] = None
        if new.key in self._bound:
            self._tie(known)

    def leave_undefined(self, new: Definition, ended: set[str], display: int, line: int) -> None:
        """Record a definition that is not taken up."""
        if any(self._repeats(new, old) for old, _ in self._earlier(new)):
            return
        if new.subject is not None:
            self._note(replace(new, relation=None), display)
        for key in ended if new.subject is None else {*ended, new.key}:
            name = key.removesuffix(APPLIED)
            self._excuses[key] = f"The definition of {name} on line {line} was not read."

    def _note(self, new: Definition, display: int) -> None:
        self._definitions[family_of(new.key)].append((new, display))
        self._first_defined.setdefault(new.key, next(self._numbers))

    def _recorded(self, known: _Said) -> _Said:
        for key in known.keys:
            self._mentions[key].append(known)
        return known

    def _tie(self, hypothesis: _Said) -> None:
        """A hypothesis bears on all its names, and on those from which they are defined."""
        pending = [hypothesis]
        while pending:
            known = pending.pop()
            for key in known.keys:
                if key not in self._bound:
                    self._bound.add(key)
                    pending += [other for other in self._reached[key] if other.subject == key]
                self._reached[key][known] = None

    def _retire(self, key: str) -> None:
        name = key.removesuffix(APPLIED)
        self._retirements[name] += 1
        alias = f"{name}_old{self._retirements[name]}"
        new_key, self._aliases[alias] = alias + key[len(name) :], name
        for known in self._mentions.get(key, ()):
            if self._given.get(known.formula) is known:
                del self._given[known.formula]
                if known.number < self._first_defined.get(key, known.number + 1):
                    self._declared[key].append(known.formula)
            known.formula = _renamed(known.formula, key, alias)
            known.fact = known.fact and _restated(known.fact, key, alias)
            known.past |= known.subject in ("", key)
            known.subject = new_key if known.subject == key else known.subject
        self._mentions[new_key] = self._mentions.pop(key, [])
        self._reached[new_key] = self._reached.pop(key, {})
        if key in self._bound:
            self._bound ^= {key, new_key}
        if key in self._excuses:
            self._excuses[new_key] = self._excuses.pop(key)
        family = self._definitions[family_of(key)]
        family[:] = [(old, where) for old, where in family if old.key != key]
        if key.endswith(APPLIED) and f"nabla_{key}" in self._mentions:
            self._retire(f"nabla_{key}")

    def bearing_on(self, formulas: Iterable[Basic], variables: frozenset[str]) -> Bearing:
        """`variables` are letters that the link may use in a sense of its own."""
        own = set[str]().union(*map(keys_in, formulas))
        shadowed = {key for key in variables if any(k.subject == key for k in self._reached[key])}
        keys, found, excuse = self._search(own, shadowed)
        needed = self._needed(own, found)
        kept = sorted((k for k in found if not k.restricts or k in needed), key=lambda k: k.number)
        if shadowed:
            excuse = f"Here {min(shadowed)} may not have the meaning that was defined."
        excuses = (self._excuses[key] for key in sorted(keys & self._excuses.keys()))
        unsure = [known.formula for known in found if known.restricts and known not in needed]
        unsure += [c for key in sorted(keys & self._declared.keys()) for c in self._declared[key]]
        names = {key.removesuffix(APPLIED) for key in keys}
        return Bearing(
            (*self._given, *(known.formula for known in kept if known.past and not known.fact)),
            tuple(known.fact for known in kept if known.fact),
            tuple(known.fact for known in kept if known.fact and known.subject),
            keys,
            tuple(dict.fromkeys(unsure)),
            excuse or next(excuses, ""),
            {name: self._aliases[name] for name in names & self._aliases.keys()},
        )

    def _search(self, own: set[str], shadowed: set[str]) -> tuple[set[str], list[_Said], str]:
        """All that the keys reach, nearest first."""
        keys, pending = {*own, _NAMELESS}, deque([*sorted(own), _NAMELESS])
        found: dict[_Said, None] = {}
        past, excuse = 0, ""
        while pending:
            for known in reversed(self._reached.get(pending.popleft(), {})):
                if known in found or (known.subject and shadowed and known.keys & shadowed):
                    continue
                if known.past and (past := past + 1) > _MOST_PAST:
                    excuse = "It may rest on earlier meanings of its names than were looked at."
                    continue
                found[known] = None
                pending += sorted(known.keys - keys)
                keys |= known.keys
        return keys, list(found), excuse

    def _needed(self, own: set[str], found: list[_Said]) -> set[_Said]:
        """The definitions that the link uses, or that a later hypothesis does."""
        definitions: dict[str, list[_Said]] = defaultdict(list)
        for known in found:
            definitions[known.subject].append(known)
        pending = [known for key in own for known in definitions.get(key, ())]
        for hypothesis in definitions.pop("", ()):
            used = (known for key in hypothesis.keys for known in definitions.get(key, ()))
            pending += [k for k in used if hypothesis.fact or k.number < hypothesis.number]
        needed: set[_Said] = set()
        while pending:
            if (known := pending.pop()) not in needed:
                needed.add(known)
                pending += [other for key in known.keys for other in definitions.get(key, ())]
        return needed


def _replaces(new: Definition, old: Definition, together: bool) -> bool:
    """One display may define a thing in parts, as by cases."""
    if new.subject is None:
        return not together
    if together:
        return new.has_extent_of(old) and new.subject == old.subject
    return new.overlaps(old)


def _renamed(formula: Basic, key: str, alias: str) -> Basic:
    if not key.endswith(APPLIED):
        return substitute(formula, {sp.Symbol(key): sp.Symbol(alias)})
    while found := [u for u in formula.atoms(AppliedUndef) if key_of(u) == key]:
        head = (sequence if is_entry(found[0]) else function)(alias)
        formula = _with_head(formula, found[0].func, head)
    return formula


def _with_head(node: Basic, old: type[Basic], new: type[Basic]) -> Basic:
    if not node.has(old):
        return node
    if isinstance(node, sp.Piecewise):
        return cases(*(tuple(_with_head(part, old, new) for part in pair) for pair in node.args))
    arguments = [_with_head(argument, old, new) for argument in node.args]
    return build(new if node.func == old else node.func, *arguments)


def _restated(fact: Fact, key: str, alias: str) -> Fact:
    links = tuple(
        replace(
            link,
            relation=_renamed(link.relation, key, alias),
            defined=tuple(_renamed(need, key, alias) for need in link.defined),
        )
        for link in fact.links
    )
    return replace(fact, kind="instance", links=links, origin=fact.origin or fact)

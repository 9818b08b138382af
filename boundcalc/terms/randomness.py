"""Which names are random, beyond those that were declared so.

A name that is taken for a constant leaves an expectation, so a wrong guess proves false claims.

| Sign | Example, with `xi` declared | Reading |
|---|---|---|
| It is defined from a random name | `w = v - eta*xi` | `w` is random |
| An expectation conditions on it | `Expect(xi | Y)` | `Y` is random |
| An expectation holds nothing random | `Expect(a*Z)` | `a` and `Z` may be random |
| A hypothesis ties it to a random name | `w + xi = 0`, `xi <= w <= xi + 1` | `w` may be random |
| An event holds nothing random | `Z <= 1` with probability 1/2 | `Z` may be random |
| It is the subscript of an expectation | `\\mathbb{E}_i[a_i xi]` | `i` may be random |
| It looks like a declared name that is not used | `Xi` | `Xi` may be random |

A proof must hold whether or not a name that may be random is so; a witness must keep it constant.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from .claims import Names
from .finite_sets import SIZE
from .linear_algebra import IDENTITY
from .nodes import BINDERS, PAST, BigO, Expect, ForAll, is_entry, is_past, names_in, norm, subterms

_TIMES = frozenset("kmnrstKNT")


class Placed(NamedTuple):
    """A part of a formula, with the indices that are bound around it."""

    node: Basic
    bound: frozenset[str]

    def names(self, part: Basic | None = None) -> set[str]:
        return names_in(self.node if part is None else part) - self.bound


def with_random(
    names: Names,
    claims: Iterable[Basic],
    hypotheses: Iterable[Basic] = (),
    *,
    nearby: Sequence[Basic] = (),
    events: Iterable[Basic] = (),
    whole: bool = True,
) -> Names:
    """The declarations, with every name that the claims and their hypotheses may make random.

    `nearby` holds relations that are not in force, but may be update rules, and `events` the
    hypotheses that hold with some probability. If the formulas are not `whole`, but part of a
    paper, no name is called random merely for want of another.
    """
    hypotheses = tuple(hypotheses)
    formulas = (*claims, *hypotheses)
    means = [mean for formula in formulas for mean in expectations(formula)]
    if not means and not names.random:
        return names
    held = set[str]().union(*map(names_in, formulas))
    declared = (names.random - {PAST}) & held
    relations = [part for hypothesis in hypotheses for part in _relations(hypothesis)]
    sure = set(names.random - names.maybe_random) | set(_conditioned_on(means, names))
    if whole and not declared:
        sure.update(_only_candidates(means, names))
    sure = _closure(sure, relations, names)
    if not means:
        return names.adding(random=sure)

    averaged = set[str]().union(*(mean.names() for mean in means)) - names.constants
    unaveraged = set(_in_plain_means(means, sure, keep_indices=not declared)) - names.constants
    sure = _closure(sure | (unaveraged & set(_tied(relations, sure))), relations, names)
    possible = sure | unaveraged | names.maybe_random
    if whole or nearby:
        possible.update(_mistyped(names, held.union(*map(names_in, nearby)), averaged))
    possible |= set(_averaged_subscripts(means)) - names.constants
    for event in events:
        if not exposed(event) & sure:
            possible |= (exposed(event) - _indices(event)) & averaged or _subjects(event, names)
    rules = [*relations, *(part for formula in nearby for part in _relations(formula))]
    while True:
        suspects = {*_tied(relations, possible), *_squeezed(relations, possible, averaged)}
        suspects.update(_set_by_cases(hypotheses, possible))
        wider = _closure(possible | (suspects - names.constants), rules, names)
        if wider == possible:
            possible = {name for name in possible if " " not in name}  # the built-in operations
            possible |= {SIZE + name for name in possible} & held
            return replace(
                names, random=frozenset(possible), maybe_random=frozenset(possible - sure)
            )
        possible = wider


def as_constants(names: Names) -> Names:
    """The reading in which no name is random that only may be."""
    return replace(names, random=names.random - names.maybe_random, maybe_random=frozenset())


@lru_cache(maxsize=1 << 14)
def expectations(node: Basic) -> tuple[Placed, ...]:
    """The expectations in a formula, outer ones first."""
    found = [Placed(node, frozenset())] if isinstance(node, Expect) else []
    for position, arg in enumerate(node.args):
        inside = expectations(arg)
        if inside and not position and isinstance(node, BINDERS):
            index = node.args[1][0].name
            inside = tuple(Placed(mean, bound | {index}) for mean, bound in inside)
        found += inside
    return tuple(dict.fromkeys(found))


def taken_as_constant(formulas: Iterable[Basic], names: Names) -> list[str]:
    """The variables and sequences under an expectation that are not random."""
    means = [mean for formula in formulas for mean in expectations(formula)]
    found = set[str]().union(*(mean.names() for mean in means))
    applied = (part for mean in means for part in mean.node.atoms(AppliedUndef))
    return sorted(
        found
        - names.random
        - {part.name for part in applied if not is_entry(part)}
        - {IDENTITY.name}
    )


def has_random_limits(formula: Basic, names: Names) -> bool:
    """Whether a sum, an extremum or a quantifier in it runs over a range that is random."""
    binders = formula.atoms(*BINDERS) if names.random else ()
    return any(names_in(end) & names.random for binder in binders for end in binder.args[1][1:])


def _relations(node: Basic, bound: frozenset[str] = frozenset()) -> Iterator[Placed]:
    """The relations that a hypothesis asserts, in some case or at some index."""
    if isinstance(node, ForAll):
        yield from _relations(node.args[0], bound | {node.args[1][0].name})
    elif isinstance(node, sp.And | sp.Or | sp.Implies):
        for part in node.args[isinstance(node, sp.Implies) :]:
            yield from _relations(part, bound)
    elif isinstance(node, sp.Rel):
        yield Placed(node, bound)


@lru_cache(maxsize=1 << 14)
def exposed(node: Basic) -> frozenset[str]:
    """The names through which a formula can vary between outcomes."""
    if isinstance(node, Symbol):
        return frozenset({node.name})
    # The size of a term O(g) is a bound, and does not say what the term is made of.
    parts = node.args[1:] if isinstance(node, Expect | BigO) else node.args
    found = frozenset({node.name} if isinstance(node, AppliedUndef) else ())
    return found.union(*map(exposed, parts)) & names_in(node)


def _conditioned_on(means: Sequence[Placed], names: Names) -> Iterator[str]:
    for mean in means:
        for condition in mean.node.args[1:]:
            named = isinstance(condition, Symbol) or is_entry(condition)
            if named and not mean.names(condition) & (names.random - {PAST}):
                yield from {condition.name} - mean.bound - names.constants
            if is_past(condition):
                yield PAST


def _indices(node: Basic) -> set[str]:
    """The names that pick entries or end a range."""
    places = (part.args[1] if isinstance(part, BINDERS) else part for part in subterms(node))
    picks = (arg for p in places if is_entry(p) or isinstance(p, sp.Tuple) for arg in p.args)
    return {symbol.name for arg in picks for symbol in arg.free_symbols}


def _only_candidates(means: Sequence[Placed], names: Names) -> Iterator[str]:
    """The one name that an expectation can be about, as `X` in `Expect(X[t]^2)`."""
    for mean in means:
        body = mean.node.args[0]
        candidates = {name for name in mean.names(body) - names.constants if " " not in name}
        candidates = (candidates - _indices(body)) or candidates
        if len(candidates) == 1:
            yield from candidates


def _in_plain_means(means: Sequence[Placed], random: set[str], keep_indices: bool) -> Iterator[str]:
    """The names under expectations that would otherwise average nothing."""
    for mean in means:
        for part in mean.node.args:
            found = mean.names(part)
            if keep_indices and not is_past(part):
                yield from found
            elif not found & random:
                yield from (found - _indices(part)) or found


def _averaged_subscripts(means: Sequence[Placed]) -> Iterator[str]:
    """The `i` of `\\mathbb{E}_i[a_i X]`, which is more likely drawn than it is a time."""
    for mean in means:
        body, *conditions = mean.node.args
        for time in (condition.args[0] for condition in conditions if is_past(condition)):
            if isinstance(time, Symbol | AppliedUndef) and time.name not in _TIMES:
                held = mean.names(body)
                yield from (name for name in held if name.rpartition("_")[2] == time.name)
                yield from {time.name} & held


def _mistyped(names: Names, held: set[str], averaged: set[str]) -> Iterator[str]:
    for unused in names.random - held - {PAST}:
        for name in averaged:
            if get_close_matches(unused.lower(), [name.lower()], cutoff=0.65):
                yield name


def _closure(random: set[str], relations: Sequence[Placed], names: Names) -> set[str]:
    """With each name that an equation defines from the others, as in `w[t+1] = v - eta*xi[t]`."""
    definitions = [
        (equation.lhs.name, exposed(equation.rhs) - exposed(equation.lhs) - bound)
        for equation, bound in relations
        if isinstance(equation, sp.Eq)
        and isinstance(equation.lhs, Symbol | AppliedUndef)
        and equation.lhs.name not in bound | names.constants
        # `G(w) = Expect(g | past[t])` says what the mean is, and does not define G.
        and not (isinstance(equation.rhs, Expect) and exposed(equation.lhs) & random)
    ]
    while new := {name for name, sources in definitions if sources & random} - random:
        random = random | new
    return random


def _tied(relations: Sequence[Placed], random: set[str]) -> Iterator[str]:
    """The names that an equation would give in random terms, were it solved for them."""
    for placed in relations:
        if (sides := _equated(placed.node)) is None:
            continue
        left, right = sides
        terms = [term for side in sides for term in sp.Add.make_args(side)]
        varying = [term for term in terms if (exposed(term) - placed.bound) & random]
        if not varying or isinstance(left, Expect) or isinstance(right, Expect):
            continue
        if isinstance(left, Symbol | AppliedUndef) and (len(varying) > 1 or _is_start(left)):
            continue
        steady = [term for term in terms if term not in varying and placed.names(term)]
        for term in steady or (varying if len(varying) == 1 else ()):
            plain = sp.Mul(*(f for f in sp.Mul.make_args(term) if not exposed(f) & random))
            yield from exposed(plain) - placed.bound - _indices(plain)


def _subjects(event: Basic, names: Names) -> set[str]:
    """What an event bounds, such as `Z` in `Z <= w` and in `0 <= Z`."""
    found: set[str] = set()
    for relation, bound in _relations(event):
        left, right = (exposed(side) - _indices(event) - bound for side in relation.args)
        found |= left - names.constants or right - names.constants
    return found


def _set_by_cases(hypotheses: Sequence[Basic], random: set[str]) -> Iterator[str]:
    """The names whose value turns on a random case, as in `X > 0 implies s = 1`."""
    choices = (part for h in hypotheses for part in h.atoms(sp.Or, sp.Implies))
    for choice in (choice for choice in choices if exposed(choice) & random):
        for relation, _ in _relations(choice):
            is_value = isinstance(relation, sp.Eq) and not isinstance(relation.lhs, sp.floor)
            if is_value and not exposed(relation) & random:
                yield from _subjects(relation, Names())


def _is_start(entry: Expr) -> bool:
    """Whether it is like `w[0]`, whose value a constant may give."""
    return is_entry(entry) and all(index.is_Integer for index in entry.args)


def _equated(relation: sp.Rel) -> tuple[Expr, Expr] | None:
    """The sides of an equation, also where it is written as `norm(w - X) <= 0`."""
    if isinstance(relation, sp.Eq | sp.Le | sp.Ge):
        size, zero = relation.args[::-1] if isinstance(relation, sp.Ge) else relation.args
        inside = size
        while isinstance(inside, norm | sp.Abs) or (inside.is_Pow and inside.exp == 2):
            inside = inside.args[0]
        if zero == 0 and inside != size:
            return zero, inside
    return relation.args if isinstance(relation, sp.Eq) else None


def _squeezed(relations: Sequence[Placed], random: set[str], averaged: set[str]) -> Iterator[str]:
    """The names with a random bound on each side, if they are averaged or the bounds agree."""
    below: dict[Expr, set[Expr]] = {}
    above: dict[Expr, set[Expr]] = {}
    for relation, _ in relations:
        if isinstance(relation, sp.Le | sp.Lt | sp.Ge | sp.Gt):
            small, large = relation.lts, relation.gts
            if exposed(small) & random:
                below.setdefault(large, set()).add(small)
            if exposed(large) & random:
                above.setdefault(small, set()).add(large)
    for middle in below.keys() & above.keys():
        if not exposed(middle) & random:
            found = exposed(middle) - _indices(middle)
            yield from found if below[middle] & above[middle] else found & averaged

"""Finite sets, and ranges that are left unsaid.

A set S is the sequence of its elements, S[1] to S[card_S], so a sum over it is an ordinary sum.
The index of a bare Σᵢ runs from firstOfi to lastOfi, which are known only from its other ranges.
"""

from collections.abc import Iterator
from functools import reduce

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from .build import build, fresh_symbol, relation, substitute
from .claims import Claim, Names
from .nodes import BINDERS, ForAll, Indicator, is_entry, names_in, norm, sequence, subterms

SIZE, FIRST, LAST = "card_", "firstOf", "lastOf"


def size_of(name: str, indices: tuple[Expr, ...] = ()) -> Expr:
    return sequence(SIZE + name)(*indices) if indices else Symbol(SIZE + name)


def set_of(size: Basic) -> Expr | None:
    """The S or S[t] whose size this is."""
    if not (isinstance(size, Symbol | AppliedUndef) and size.name.startswith(SIZE)):
        return None
    name = size.name.removeprefix(SIZE)
    return sequence(name)(*size.args) if size.args else Symbol(name)


def element(whole: Expr, place: Expr) -> Expr:
    return sequence(whole.name)(*whole.args, place)


def is_element(node: Basic, names: Names) -> bool:
    return is_entry(node) and SIZE + node.name in names.integers


def as_over_set(binder: Basic) -> tuple[Basic, Symbol, Expr] | None:
    """The body, the variable and the set, if a binder runs over the elements of one."""
    body, (k, first, *last) = binder.args
    if first != 1 or (whole := set_of(last[0])) is None or whole.has(k):
        return None
    mark = Symbol("#element")
    marked = substitute(body, {element(whole, k): mark})
    return None if k in marked.free_symbols else (substitute(marked, {mark: k}), k, whole)


def contains(name: str, indices: tuple[Expr, ...], member: Expr) -> Boolean:
    size = size_of(name, indices)
    k = fresh_symbol("k", member, size)
    same = Indicator(relation(sequence(name)(*indices, k), "=", member))
    return relation(build(sp.Sum, same, (k, 1, size)), ">=", 1)


def as_contained(formula: Basic) -> tuple[Expr, Expr] | None:
    """The member and the set that `contains` made the formula from."""
    total = formula.lhs if isinstance(formula, sp.Ge) else None
    if not (isinstance(total, sp.Sum) and isinstance(test := total.args[0], Indicator)):
        return None
    if (whole := set_of(total.args[1][2])) is None or not isinstance(test.args[0], sp.Eq):
        return None
    member = test.args[0].rhs
    return (member, whole) if contains(whole.name, whole.args, member) == formula else None


def bare_range(index: Symbol) -> sp.Tuple:
    return sp.Tuple(index, Symbol(FIRST + index.name), Symbol(LAST + index.name))


def has_bare_index(formula: Basic) -> bool:
    return any(name.startswith(LAST) for name in names_in(formula))


def _limits(claim: Claim) -> list[sp.Tuple]:
    parts = (part for formula in (claim.goal, *claim.given) for part in subterms(formula))
    return list(dict.fromkeys(part.args[1] for part in parts if isinstance(part, BINDERS)))


def _bare_indices(claim: Claim) -> dict[Symbol, list[sp.Tuple]]:
    """Each bare index, with the ends that its letter has elsewhere."""
    held = set[str]().union(*map(names_in, (claim.goal, *claim.given)))
    bare = [Symbol(name.removeprefix(LAST)) for name in sorted(held) if name.startswith(LAST)]
    limits = _limits(claim) if bare else []
    return {i: [r[1:] for r in limits if r[0] == i and not r.has(*bare_range(i)[1:])] for i in bare}


def unranged(claim: Claim) -> str:
    """A bare index whose last value no hypothesis gives, or ""."""
    known = {h.lhs for h in claim.given if isinstance(h, sp.Eq)}
    return next((i.name for i in _bare_indices(claim) if bare_range(i)[2] not in known), "")


def with_set_laws(claim: Claim) -> Claim:
    held = set[str]().union(*map(names_in, (claim.goal, *claim.given)))
    if not any(name.startswith((SIZE, LAST)) for name in held):
        return claim
    whole = sp.Tuple(claim.goal, *claim.given)
    found = [*_ranges(claim), *(c for size in _sizes(whole) for c in _of_set(size, claim, held))]
    places: list[Symbol] = []
    for member, members in filter(None, map(as_contained, claim.given)):
        places.append(place := fresh_symbol("place", whole, *places))
        size = size_of(members.name, members.args)
        found += (relation(member, "=", element(members, place)), relation(place, "<=", size))
        found.append(relation(place, ">=", 1))
    given = (h for h in claim.given if not as_contained(h))
    own = [place.name for place in places]
    names = claim.names.adding(integers=own, random=own * bool(claim.names.random))
    return Claim(claim.goal, tuple(dict.fromkeys((*given, *found))), names, claim.defined)


def _ranges(claim: Claim) -> Iterator[Boolean]:
    free = set[Symbol]().union(*(formula.free_symbols for formula in (claim.goal, *claim.given)))
    for index, others in _bare_indices(claim).items():
        _, first, last = bare_range(index)
        ends = sp.Tuple(*others[0]) if len(others) == 1 else sp.Tuple()
        if len(ends) == 2 and ends.free_symbols <= free and not ends.has(sp.oo, -sp.oo):
            yield from (relation(first, "=", ends[0]), relation(last, "=", ends[1]))
        else:
            yield relation(first, "<=", last)


def _sizes(node: Basic, around: tuple[sp.Tuple, ...] = ()) -> dict[tuple[Basic, ...], None]:
    """Each size of a set, with the limits of the indices that it holds, the innermost first."""
    found: dict[tuple[Basic, ...], None] = {}
    if set_of(node) is not None:
        found[node, *(around if is_entry(node) else ())] = None
    for position, arg in enumerate(node.args):
        binds = isinstance(node, BINDERS) and not position
        found |= _sizes(arg, (node.args[1], *around) if binds else around)
    return found


def _of_set(placed: tuple[Basic, ...], claim: Claim, held: set[str]) -> Iterator[Boolean]:
    """Its elements differ; numbers are put in rising order."""
    size, *around = placed
    whole = set_of(size)
    assert whole is not None
    limits, needed = [], set(size.free_symbols)
    for limit in around:
        if limit[0] in needed:
            limits.append(limit)
            needed |= limit.free_symbols
    j, k = (fresh_symbol(letter, size, *limits) for letter in "jk")
    laws = [relation(size, ">=", 0)]
    if whole.name in claim.names.vectors:
        apart = relation(norm(element(whole, j) - element(whole, k)), ">", 0)
        laws.append(ForAll(ForAll(apart, (j, 1, k - 1)), (k, 1, size)))
    elif whole.name in held:
        laws.append(rising(whole))
    return (reduce(ForAll, limits, law) for law in laws)


def rising(whole: Expr) -> Boolean:
    k = fresh_symbol("k", whole)
    last = size_of(whole.name, whole.args) - 1
    return ForAll(relation(element(whole, k), "<", element(whole, k + 1)), (k, 1, last))

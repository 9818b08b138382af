"""Formulas about sums, vectors and expectations as polynomials, with no use of any hypothesis.

Sums and expectations are split by linearity, and lose each factor that is the same for all their
terms. Inner products are multiplied out, ‖v‖ is √⟨v, v⟩, and a condition is its indicator. What
is left is a `Part`. Thus Σₜ ‖c·gₜ − u‖² becomes c²·Σᵢ⟨gᵢ, gᵢ⟩ − 2c·⟨u, Σᵢ gᵢ⟩ + ⟨u, u⟩·Σᵢ 1.

Two formulas with one form have one value wherever both are defined, and `admit`'s needs hold.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeGuard

import sympy as sp
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from ..terms.build import as_written, build, fresh_symbol, substitute
from ..terms.claims import Names
from ..terms.functions import BY_HEAD
from ..terms.nodes import (
    BINDERS,
    SPACES,
    VECTORS,
    Expect,
    ForAll,
    Indicator,
    MaxOver,
    MinOver,
    dot,
    is_entry,
    is_past,
    norm,
)
from .elementary import PLAIN
from .factoring import factor, raised, together
from .polynomials import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Unrepresentable,
    applied,
    digest,
    monic,
    product,
    total,
    variable,
)
from .sequents import require
from .sign_sets import NIL
from .statements import needs_of

# A range of at most this many terms is written out.
UNROLLED = 24
JOINS = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: sp.Max, MinOver: sp.Min, ForAll: sp.And}
# For the heads whose parts may come in any order, how many come first in a fixed one.
_SYMMETRIC = {dot: 0, sp.Max: 0, sp.Min: 0, sp.Eq: 0, Expect: 1}
_PLACES = sp.symbols("x y")
Polys = tuple[Poly, ...]


class Part(Atom):
    """A head applied to some forms. A binder's are its body, its index and its limits."""

    head: object
    parts: Polys
    is_vector: bool
    is_drawn: bool  # whether the head itself is random
    leaves: frozenset["Part"]  # the variables in it, free or bound
    height: int  # how deeply binders are nested


def _parts_in(*polys: Poly) -> list[Part]:
    return [atom for poly in polys for atom in poly.variables if isinstance(atom, Part)]


@lru_cache(maxsize=1 << 14)
def _part(head: object, parts: Polys = (), vector: bool = False, drawn: bool = False) -> Poly:
    first = _SYMMETRIC.get(head, len(parts))
    parts = (*parts[:first], *sorted(parts[first:], key=lambda p: applied("sum", p)))
    atom = Part(digest(repr(head), vector, drawn, *(int(applied("sum", p)) for p in parts)))
    atom.kind, atom.argument, atom.node, atom.variables = "variable", ZERO, head, frozenset([atom])
    atom.head, atom.parts, atom.is_vector, atom.is_drawn = head, parts, vector, drawn
    inner = _parts_in(*parts)
    atom.leaves = frozenset([] if parts else [atom]).union(*(each.leaves for each in inner))
    atom.height = (head in BINDERS) + max((each.height for each in inner), default=0)
    return Poly.of(atom)


_INFINITIES = {end: _part(str(end)) for end in (sp.oo, -sp.oo, *SPACES)}


def _is_finite_sum(atom: Atom | None) -> TypeGuard[Part]:
    endless = set(_INFINITIES.values())
    return isinstance(atom, Part) and atom.head is sp.Sum and endless.isdisjoint(atom.parts)


def is_vector(poly: Poly) -> bool:
    return any(isinstance(atom, Part) and atom.is_vector for atom in poly.atoms)


def multiplied(*polys: Poly) -> Poly:
    return _joined_powers(_plain_indicators(product(polys)))


def _joined_powers(poly: Poly) -> Poly:
    """xᵃʸ·xᵇʸ is x⁽ᵃ⁺ᵇ⁾ʸ where both are defined. None is split: (−1)²ʸ need not be a square."""

    def joined(monomial: Monomial) -> Poly:
        exponents: dict[Polys, Poly] = {}
        for atom, times in monomial:
            if isinstance(atom, Part) and times.denominator == 1:
                base, exponent = atom.parts
                key = base, exponent.primitive[1]
                exponents[key] = exponents.get(key, ZERO) + exponent * int(times)
        roots = monic(frozenset(pair for pair in monomial if pair[1].denominator != 1))
        return roots * product(_part(sp.Pow, (x, y)) for (x, _), y in exponents.items() if y)

    if not (powers := {atom for atom in _parts_in(poly) if atom.head is sp.Pow}):
        return poly
    return total(c * joined(m) for m, c in poly.collect(powers.__contains__).items())


def _plain_indicators(poly: Poly) -> Poly:
    """A positive power of 0 or 1 is itself."""
    truths = {a for a in _parts_in(poly) if a.head in (sp.Eq, sp.Ge, ForAll)}
    if not truths:
        return poly
    groups = poly.collect(truths.__contains__).items()
    return total(c * Poly.term({a: 1 if e > 0 else e for a, e in m}) for m, c in groups)


@lru_cache(maxsize=1 << 14)
def form(node: Basic, sorts: Names) -> Poly:
    """Of a well-sorted formula. Of `sorts`, the vectors and the random names count."""
    if isinstance(node, BINDERS):
        return _over_range(node, sorts)
    if isinstance(node, Expect):
        return _of_mean(node.args[0], node, sorts)
    if node.is_Pow and isinstance(node.base, norm) and node.exp.is_even:
        return _scalar(sp.Pow, form(dot(*node.base.args * 2), sorts), form(node.exp / 2, sorts))
    if isinstance(node, sp.Piecewise):
        return _cases([(form(value, sorts), form(test, sorts)) for value, test in node.args])
    parts = tuple(form(arg, sorts) for arg in node.args)
    if isinstance(node, Symbol | AppliedUndef):
        require(not is_past(node), "the past is no quantity")
        head = int(variable(node)) if node.is_Symbol else (node.name, is_entry(node))
        return _part(head, parts, node.name in sorts.vectors, node.name in sorts.random)
    if node.is_Add or node.is_Mul:
        return total(parts) if node.is_Add else multiplied(*parts)
    if isinstance(node, dot | norm):
        return _dot(*parts) if isinstance(node, dot) else _length(*parts)
    if node.is_Relational:
        return _comparison(node.rel_op, parts[0] - parts[1])
    if node in (sp.true, sp.false):
        return ONE if node else ZERO
    return _scalar(node.func, *parts) if parts else PLAIN.convert(node, {})


def _comparison(sign: str, gap: Poly) -> Poly:
    if sign in ("!=", "<", ">"):
        return ONE - _comparison({"!=": "==", "<": ">=", ">": "<="}[sign], gap)
    gap = (_length(gap) if is_vector(gap) else -gap if sign == "<=" else gap).reduced
    if gap.rational is not None:
        return ONE if not gap or (sign != "==" and gap.rational > 0) else ZERO
    return _part(sp.Eq, (gap, -gap)) if sign == "==" else _part(sp.Ge, (gap,))


def _cases(branches: list[tuple[Poly, Poly]]) -> Poly:
    vector = any(is_vector(value) for value, _ in branches)
    live = [part for value, test in branches if test for part in (value, test)]
    return live[0] if live[1:2] == [ONE] else _part(sp.Piecewise, tuple(live), vector)


def _scalar(head: type, *parts: Poly) -> Poly:
    if head in (sp.And, Indicator):
        return multiplied(*parts)
    if head in (sp.Or, sp.Not, sp.Implies):
        premises = () if head is sp.Or else parts[:1]
        return ONE - multiplied(*premises, *(ONE - option for option in parts[len(premises) :]))
    if head is sp.Abs:
        return _length(*parts)
    if head is sp.Pow or head is sp.factorial or head in BY_HEAD:
        count = parts[1].rational if head is sp.Pow else None
        multiplies = count is not None and count.q == 1 and count > 0
        values = dict(zip(_PLACES, parts if multiplies else map(_sealed, parts), strict=False))
        with suppress(Unrepresentable):
            return multiplied(PLAIN.convert(as_written(head, tuple(values)), values))
    return _part(head, parts)


def _sealed(poly: Poly) -> Poly:
    """A form that may be factored.

    A factor that left an empty sum may be undefined. So in x + √x·Σ…, the root does not show that
    x ≥ 0, and such a form is not looked into, but for what its terms share.
    """
    if len(poly) <= 1:
        return poly
    shared = monic(frozenset.intersection(*poly.terms))
    shared = ONE if shared.buried else shared
    scale, rest = (poly * shared**-1).primitive
    partial = (term for term in map(monic, rest.terms) if not term.has_whole_form)
    if not any(part.height for part in _parts_in(*partial)):
        return poly
    return product([Poly.number(scale), shared, _part("value", (rest,), is_vector(rest))])


def _dot(left: Poly, right: Poly) -> Poly:
    rows, columns = (side.collect(lambda a: is_vector(Poly.of(a))) for side in (left, right))
    pairs = ((a, b, monic(u), monic(v)) for u, a in rows.items() for v, b in columns.items())
    return total(multiplied(a, b, _part(dot, (u, v))) for a, b, u, v in pairs)


def _length(poly: Poly) -> Poly:
    """The norm of a vector, or the absolute value of a number, factor by factor."""
    scale, powers = factor(_sealed(poly))
    lengths = [
        PLAIN.power(_dot(base, base) if is_vector(base) else base * base, Fraction(e, 2))
        if e.denominator == 1
        else raised(base, e)
        for base, e in powers
    ]
    return product([Poly.number(abs(scale)), *lengths])


def written_out(node: Basic, sorts: Names) -> Basic | None:
    """The terms of a short range, joined."""
    body, (index, *ends) = node.args
    if node.func not in JOINS or not _INFINITIES.keys().isdisjoint(ends):
        return None
    lo, hi = (form(end, sorts) for end in ends)
    count = (hi - lo + 1).rational
    if count is None or count.q != 1 or count > UNROLLED:
        return None
    if count < 1 and isinstance(node, MaxOver | MinOver):
        return None
    each = (substitute(body, {index: ends[0] + n}) for n in range(int(count)))
    return build(JOINS[node.func], *each)


def _over_range(node: Basic, sorts: Names) -> Poly:
    if (short := written_out(node, sorts)) is not None:
        return form(short, sorts)
    ends = [_INFINITIES.get(end) or form(end, sorts) for end in node.args[1][1:]]
    terms, x = _inside(node, sorts)
    if isinstance(node, sp.Sum) and _INFINITIES.keys().isdisjoint(node.args[1]):
        return _summed(terms, x, *ends)
    return _bound(node.func, terms, x, *ends)


def _inside(node: Basic, sorts: Names) -> tuple[Poly, Part]:
    """A binder's body and its index."""
    body, (index, over, *_) = node.args
    vectors = sorts.vectors | {index.name} if over == VECTORS else sorts.vectors - {index.name}
    inside = Names(vectors=vectors, random=sorts.random - {index.name})
    return form(body, inside), _parts_in(form(index, inside))[0]


def divides_by_sum(node: sp.Sum, sorts: Names) -> bool:
    """Whether a factor that leaves the sum may cancel it even if it is empty: Σₜ 1/(Σᵢ 1)."""
    terms, x = _inside(node, sorts)
    poles = (need.poly for need in needs_of(terms) if not need.signs & NIL)
    return any(part.height and x not in part.leaves for part in _parts_in(*poles))


def _bound(head: type, body: Poly, x: Part, *ends: Poly) -> Poly:
    """The index is named after the depth of the binders inside, none of which can then catch it."""
    height = max((part.height for part in _parts_in(body)), default=0)
    index = _part(("index", height), (), x.is_vector)
    return _part(head, (_renamed(body, x, index), index, *ends), is_vector(body))


@lru_cache(maxsize=1 << 13)
def _renamed(poly: Poly, x: Part, new: Poly) -> Poly:
    def moved(atom: Part) -> Poly:
        parts = tuple(_renamed(part, x, new) for part in atom.parts)
        return _part(atom.head, parts, atom.is_vector, atom.is_drawn) if parts else new

    values: dict[Atom, Poly] = {a: moved(a) for a in _parts_in(poly) if x in a.leaves}
    return PLAIN.substitute(poly, values) if values else poly


def _linear(body: Poly, is_fixed: Callable[[Poly], bool], of: Callable[[Poly], Poly]) -> Poly:
    """A linear operation, given what it makes `of` a product of factors that vary."""

    def of_product(monomial: Monomial) -> Poly:
        dots = [a for a, e in monomial if e == 1 and isinstance(a, Part) and a.head is dot]
        pairs = [(a, a.parts[n], a.parts[1 - n]) for a in dots for n in (0, 1)]
        ways = [(atom, fixed, moving) for atom, fixed, moving in pairs if is_fixed(fixed)]
        if len(ways) != 1 or is_vector(monic(monomial)):
            return of(monic(monomial))
        [(atom, fixed, moving)] = ways
        return _dot(fixed, _linear(monic(monomial - {(atom, 1)}) * moving, is_fixed, of))

    groups = body.collect(lambda atom: not is_fixed(_alone(atom)))
    return total(multiplied(c, of_product(monomial)) for monomial, c in groups.items())


def _alone(atom: Atom) -> Poly:
    return monic(frozenset([(atom, 1)]))


def _summed(body: Poly, x: Part, lo: Poly, hi: Poly) -> Poly:
    def is_fixed(poly: Poly) -> bool:
        return all(x not in part.leaves for part in _parts_in(poly))

    return _linear(body, is_fixed, lambda term: _bound(sp.Sum, term, x, lo, hi))


def conditions_of(mean: Expect, sorts: Names) -> Polys:
    found = (
        _part("past", (form(c.args[0], sorts),), False, True) if is_past(c) else form(c, sorts)
        for c in mean.args[1:]
    )
    return tuple(dict.fromkeys(found))


def is_known(poly: Poly, given: Polys) -> bool:
    """Whether it is the same at any two outcomes that agree on what is given."""

    def is_settled(atom: Part) -> bool:
        if _alone(atom) in given:
            return True
        if atom.head == "past" and is_known(atom.parts[0], ()):
            times = (past.parts[0] for past in _parts_in(*given) if past.head == "past")
            lags = ((time - atom.parts[0]).rational for time in times)
            return any(lag is not None and lag >= 0 for lag in lags)
        parts = atom.parts[1:] if atom.head is Expect else atom.parts
        return not atom.is_drawn and all(is_known(part, given) for part in parts)

    return poly in given or all(map(is_settled, _parts_in(poly)))


def _opened(atom: Part, like: Part) -> tuple[Poly, Part]:
    """The body of a sum at an index that is named after a sum, and so stands in no form yet."""
    index = _part(("index of", int(like)))
    return _renamed(atom.parts[0], _parts_in(atom.parts[1])[0], index), _parts_in(index)[0]


def _of_mean(body: Basic, mean: Expect, sorts: Names) -> Poly:
    """A condition such as X + Y would be multiplied out, and so is a constant for the while."""
    for condition in () if body.has(Expect) else mean.args[1:]:
        plain = (
            body.has(condition) and not condition.has(*BINDERS) and not sorts.is_vector(condition)
        )
        if plain and not (value := form(condition, sorts)).atom and value.variables:
            name = fresh_symbol("#", body, mean, *map(Symbol, sorts.vectors | sorts.random))
            if (simpler := substitute(body, {condition: name})) != body:
                [x] = _parts_in(form(name, sorts))
                return _renamed(_of_mean(simpler, mean, sorts), x, value)
    return _expected(form(body, sorts), conditions_of(mean, sorts))


def _expected(body: Poly, given: Polys) -> Poly:
    def of(term: Poly) -> Poly:
        if _is_finite_sum(inner := term.atom) and all(is_known(e, ()) for e in inner.parts[2:]):
            terms, index = _opened(inner, inner)
            return _summed(_expected(terms, given), index, *inner.parts[2:])
        return term if term == ONE else _part(Expect, (term, *given), is_vector(term))

    return _linear(body, lambda poly: is_known(poly, given), of)


def vanishes(poly: Poly) -> bool:
    """Whether it is zero, if need be once the sums over one range are brought under one sign."""
    if not _joined_powers(together(poly)[1]):
        return True
    if not (sums := list(filter(_is_finite_sum, poly.atoms))):
        return False
    highest, inside, outside = max(sums, key=lambda atom: atom.height), [], []
    family = {_alone(atom): atom for atom in sums if atom.parts[2:] == highest.parts[2:]}
    for monomial, c in poly.collect(set(family.values()).__contains__).items():
        if atom := family.get(monic(monomial)):
            inside.append(c * _opened(atom, highest)[0])
        else:
            outside.append(c * monic(monomial))
    return bool(inside) and vanishes(total(inside)) and vanishes(total(outside))

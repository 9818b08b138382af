"""Make an order shorter, by changes that are each shown to keep it the same."""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

import sympy as sp

from ..orders.monomials import ONE, Kind, Monomial, Order, OrderAtom, atoms_in, canonical
from ..orders.scale import Scale
from ..orders.writing_out import factored, reading_length, written

Rule = Callable[[OrderAtom], Monomial | None]


def mapped(monomial: Monomial, rule: Rule, scale: Scale) -> Monomial:
    """The monomial with each atom that the rule covers replaced, inside logarithms and sums too."""
    result = ONE
    for atom, exponent in monomial.powers.items():
        new = rule(atom)
        if new is None and atom.kind is Kind.SUM:
            terms = scale.largest(mapped(term, rule, scale) for term in atom.terms)
            new = scale.single(terms, atom.formula)
        elif new is None and atom.inner is not None and atom.kind is not Kind.EXP:
            inner = mapped(atom.inner, rule, scale)
            if inner != atom.inner:
                new = scale.log(inner) if atom.kind is Kind.LOG else inner
        result *= (new or Monomial.of(atom)) ** exponent
    return result


def spread(order: Order, scale: Scale) -> Order:
    """With each positive power of a sum multiplied out."""
    terms: list[Monomial] = []
    for term in order:
        sums = (a for a, e in term.powers.items() if a.kind is Kind.SUM and scale.positive(e))
        if (atom := next(sums, None)) is None:
            terms.append(term)
        else:
            parts = (term.without([atom]) * part ** term.powers[atom] for part in atom.terms)
            terms += spread(tuple(parts), scale)
    return scale.largest(terms)


def pruned(order: Order, scale: Scale) -> Order:
    """Without the terms that the others dominate; the longest go first."""
    kept = list(scale.largest(order))
    for term in sorted(kept, key=lambda t: -reading_length(written((t,), scale))):
        others = tuple(other for other in kept if other != term)
        if others and scale.shows((term,), others):
            kept = list(others)
    return tuple(kept)


def shortened(order: Order, scale: Scale) -> Order:
    order = pruned(spread(order, scale), scale)
    tried: set[tuple[OrderAtom, Monomial]] = set()
    while True:
        for atom, simpler in _replacements(order, scale):
            if (atom, simpler) in tried:
                continue
            tried.add((atom, simpler))
            changed = tuple(mapped(term, {atom: simpler}.get, scale) for term in order)
            if _length(changed, scale) <= _length(order, scale) and (
                scale.shows_alike((Monomial.of(atom),), (simpler,))
                or (atom in _in_context(order) and scale.shows_alike(order, changed))
            ):
                order = pruned(spread(changed, scale), scale)
                break
        else:
            return _regrouped(order, scale)


def _length(order: Order, scale: Scale) -> float:
    return sum(reading_length(written((term,), scale)) for term in order)


def _in_context(order: Order) -> list[OrderAtom]:
    """The atoms that may matter only in part of the region: sums, and what is inside them."""
    return list(atoms_in(Monomial.of(atom) for atom in atoms_in(order) if atom.kind is Kind.SUM))


def _replacements(order: Order, scale: Scale) -> Iterator[tuple[OrderAtom, Monomial]]:
    for atom in dict.fromkeys(atoms_in(order)):
        if atom.kind is Kind.SUM:
            for term in sorted(atom.terms, key=lambda t: -reading_length(written((t,), scale))):
                yield atom, scale.single(tuple(t for t in atom.terms if t != term), atom.formula)
        elif atom.kind is not Kind.CONSTANT:
            yield atom, ONE
        if atom.kind is Kind.LOG and atom.inner is not None:
            yield from ((atom, scale.log(argument)) for argument in _plainer(atom.inner))
            for inner in (
                a.inner for a in atoms_in([atom.inner]) if a.kind is Kind.EXP and a.inner
            ):
                yield atom, scale.single(scale.largest((inner, ONE)))
        if atom.kind is Kind.NAMED and atom.inner is not None:
            (inner, *others) = shortened((atom.inner,), scale)
            if not others and reading_length(written((inner,), scale)) <= reading_length(
                atom.formula
            ):
                yield atom, inner
        yield from ((atom, likeness) for likeness in _likenesses(atom, scale))


def _plainer(argument: Monomial) -> Iterator[Monomial]:
    powers = argument.powers
    if len(powers) > 1:
        yield from (
            argument.without([a]) for a in sorted(powers, key=lambda a: a.kind is Kind.PLAIN)
        )
    signs = {a: sp.sign(e) for a, e in powers.items() if e.is_Rational}
    if len(signs) == len(powers) and signs != powers:
        yield Monomial(signs)
    for atom in powers:
        if atom.kind is Kind.SUM:
            yield from (argument.without([atom]) * term ** powers[atom] for term in atom.terms)


def _likenesses(atom: OrderAtom, scale: Scale) -> Iterator[Monomial]:
    """What a difference may be like: its order at one end of the range, or at each."""
    yield from atom.likenesses
    for first, second in permutations(atom.likenesses[:4], 2):
        yield scale.single((first, second))
        yield scale.least([(first,), (second,)])[0]


def _regrouped(order: Order, scale: Scale) -> Order:
    """With two terms made one: (√a + √b)/(a + b) is 1/√(a + b), and log a + log b is log(ab)."""
    for first, second in combinations(order, 2):
        for parts, whole in _joinings(first, second, scale):
            ratio, own = first / second, parts[0] / parts[1]
            pivot = next(iter(own.powers))
            exponent = canonical(ratio.powers.get(pivot, sp.S.Zero) / own.powers[pivot])
            if own**exponent != ratio:
                continue
            leading = parts[0] if scale.nonnegative(exponent) else parts[1]
            exponent *= 1 if leading is parts[0] else -1
            joined = first * (whole / leading) ** exponent
            lengths = [reading_length(factored(o, scale)) for o in ((joined,), (first, second))]
            if lengths[0] <= lengths[1] and scale.shows_alike((joined,), (first, second)):
                rest = tuple(term for term in order if term not in (first, second))
                return _regrouped((joined, *rest), scale)
    return order


def _joinings(first: Monomial, second: Monomial, scale: Scale) -> Iterator[tuple[Order, Monomial]]:
    """Pairs of parts in which the terms may differ, each with the order of its sum."""
    for atom in first.powers:
        if len(atom.terms) == 2 and atom in second.powers:
            yield atom.terms, Monomial.of(atom)
    atoms = list((first / second).powers)
    arguments = [atom.inner for atom in atoms if atom.kind is Kind.LOG and atom.inner]
    if len(atoms) == len(arguments) == 2:
        a, b = (x if scale.shows((ONE,), (x,)) else x**-1 for x in arguments)
        yield tuple(map(Monomial.of, atoms)), scale.log(a * b)

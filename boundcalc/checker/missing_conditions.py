"""Short conditions that may be what a claim lacks. Each is only a guess until it gives a proof.

They are, in this order: a hypothesis at one more index; what is known when, or independent; a
matrix's sign; a comparison of parameters; the class of a function; any other sign.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import chain, combinations, permutations

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ..terms import function_classes as classes
from ..terms import linear_algebra as la
from ..terms.build import relation, substitute
from ..terms.claims import Claim
from ..terms.distributions import known, sources
from ..terms.finite_sets import bare_range, unranged
from ..terms.nodes import (
    BINDERS,
    PAST,
    SPACES,
    Expect,
    ForAll,
    Independent,
    has_space,
    is_entry,
    names_in,
    subterms,
)

_MOST_PARAMETERS = 6
_LOOSEST_FIRST = (2, 1, sp.S.Half, sp.Rational(1, 4))


def guesses(claim: Claim) -> Iterator[Boolean]:
    kinds = (
        _ranges,
        _further_instances,
        _of_randomness,
        _of_matrices,
        _comparisons,
        _classes,
        _signs,
    )
    seen = {claim.goal, *claim.given}
    for guess in chain.from_iterable(kind(claim) for kind in kinds):
        if guess not in seen:
            seen.add(guess)
            yield guess


def _parameters(claim: Claim) -> list[Symbol]:
    """The numbers of the goal, and then those of the hypotheses."""
    each = (sorted(formula.free_symbols, key=str) for formula in (claim.goal, *claim.given))
    others = claim.names.vectors | claim.names.random
    return [x for x in dict.fromkeys(chain(*each)) if x.name not in others][:_MOST_PARAMETERS]


def _placed(node: Basic) -> Iterator[tuple[Basic, tuple[sp.Tuple, ...]]]:
    """Each part, with the ranges of the indices that it holds, the innermost first."""
    yield node, ()
    for position, arg in enumerate(node.args if not has_space(node) else ()):
        for part, limits in _placed(arg):
            binds = isinstance(node, BINDERS) and not position and node.args[1][1] not in SPACES
            held = binds and sp.Tuple(part, *limits).has(node.args[1][0])
            yield part, (*limits, node.args[1]) if held else limits


def _parts(claim: Claim) -> list[tuple[Basic, tuple[sp.Tuple, ...]]]:
    return list(dict.fromkeys(each for f in (claim.goal, *claim.given) for each in _placed(f)))


def _ranges(claim: Claim) -> Iterator[Boolean]:
    if index := unranged(claim):
        _, first, last = bare_range(Symbol(index))
        counts = (n for n in _parameters(claim) if n not in (first, last))
        yield from (relation(last - first + 1, "<=", n) for n in counts)


def _further_instances(claim: Claim) -> Iterator[Boolean]:
    for rule in claim.given:
        if isinstance(rule, ForAll) and not has_space(rule):
            body, (index, lo, hi) = rule.args
            ends = (end for end in (hi + 1, lo - 1) if not end.is_infinite)
            yield from (substitute(body, {index: end}) for end in ends)


def _of_randomness(claim: Claim) -> Iterator[Boolean]:
    random, parts = claim.names.random - {PAST}, _parts(claim)
    means = claim.goal.atoms(Expect)
    inside = dict.fromkeys(s for mean in sp.ordered(means) for s in sources(mean.args[0], random))
    for mean, limits in parts:
        for term, _ in inside if isinstance(mean, Expect) and mean.args[1:] else ():
            if term.free_symbols <= mean.free_symbols | {term} and term != mean.args[0]:
                yield reduce(ForAll, limits, known(term, *mean.args[1:]))
    plain = [term for term, limits in inside if not limits]
    yield from (Independent(*pair) for pair in combinations(plain, 2))
    yield from (Independent(Symbol(term.name)) for term, limits in inside if limits and term.args)
    for term, limits in inside:
        yield reduce(ForAll, limits, relation(Expect(term), "=", 0))


def _classes(claim: Claim) -> Iterator[Boolean]:
    names = claim.names
    applied = (part for part in subterms(claim.goal) if isinstance(part, AppliedUndef))
    values = [value for value in applied if len(value.args) == 1 and names.is_vector(value.args[0])]
    functions = (value.name.removeprefix(classes.GRADIENT) for value in values)
    for name in dict.fromkeys(f for f in functions if " " not in f and f not in names.vectors):
        f = classes.Family(name)
        for record in (r for r in classes.CLASSES if not r.of_operators):
            constants = [(c,) for c in _parameters(claim) if c.name not in names.integers]
            yield from (
                classes.in_class(record, f, *c)
                for c in (constants if record.has_constant else [()])
            )
        points = (
            v.args[0]
            for v in values
            if v.args[0].is_Symbol and not claim.goal.has(f.gradient(v.args[0]))
        )
        yield from (classes.minimiser(point, f) for point in points)


def _of_matrices(claim: Claim) -> Iterator[Boolean]:
    held = names_in(claim.goal) & claim.names.matrices
    for matrix in (x for x in sorted(claim.goal.free_symbols, key=str) if x.name in held):
        if matrix != la.IDENTITY:
            yield from (la.is_symmetric(matrix), la.precedes(sp.S.Zero, matrix))


def _comparisons(claim: Claim) -> Iterator[Boolean]:
    numbers = _parameters(claim)
    products = (a * b for a, b in combinations(numbers, 2) if not claim.names.is_integer(a * b))
    for size in (*products, *(x for x in numbers if x.name not in claim.names.integers)):
        yield from (relation(size, "<=", limit) for limit in _LOOSEST_FIRST)
    yield from (relation(a, "<=", b) for a, b in permutations(numbers, 2))


def _signs(claim: Claim) -> Iterator[Boolean]:
    yield from (relation(x, ">=", least) for x in _parameters(claim) for least in (0, 1))
    for part, limits in _parts(claim):
        if is_entry(part) and part.name != PAST and not claim.names.is_vector(part):
            yield reduce(ForAll, limits, relation(part, ">=", 0))
            for index, lo, hi in limits[:1] if len(limits) == 1 else ():
                later: Expr = substitute(part, {index: index + 1})
                yield from (
                    ForAll(relation(later, s, part), (index, lo, hi - 1)) for s in ("<=", ">=")
                )

"""Which shapes of a structured claim to try, smallest first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from random import Random

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ...algebra.trees import INEQUALITIES
from ...core.budget import Effort
from ...core.errors import BoundcalcError
from ...core.precision import working_precision
from ...terms import linear_algebra
from ...terms.claims import Claim
from ...terms.linear_algebra import coordinate, matrix_power
from ...terms.nodes import (
    BINDERS,
    PAST,
    VECTORS,
    Expect,
    ForAll,
    Independent,
    Indicator,
    dot,
    has_space,
    is_entry,
    names_in,
    norm,
)
from ..linked_hypotheses import tied_to
from ..points.coordinates import Edge, Placement
from ..points.draws import Draws
from ..points.margins import CARE, Finding, SearchTarget
from ..points.offsets import ONE, ZERO, Offset
from .recurrences import recurrences
from .unrolling import Shape, UnrolledClaim, is_tabulated, symbol_of

_Horizons = tuple[tuple[Symbol, Expr], ...]
_SIZES_OF = (linear_algebra.dimension, linear_algebra.rows, linear_algebra.columns)
_MOST_TIMES = 3
_LENGTHS = (1, 2, 3, 0, 4, 6, 10, 16, 32)
# (rank of the horizons, dimension, outcomes), roughly by the size of the instance.
_SIZES = ((0, 1, 1), (1, 1, 1), (0, 1, 2), (0, 2, 1), (2, 1, 1), (1, 1, 2), (1, 2, 1), (3, 1, 1),
          (4, 1, 1), (0, 1, 3), (0, 2, 2), (5, 1, 1), (2, 2, 1), (0, 3, 1), (6, 1, 1), (2, 1, 2),
          (7, 1, 1), (0, 1, 4), (4, 2, 1), (2, 3, 1), (0, 4, 1),
          *((rank, 1, 1) for rank in range(8, 16)))  # fmt: skip


def is_structured(node: Basic, claim: Claim) -> bool:
    special = claim.names.vectors | claim.names.random
    heads = (AppliedUndef, Expect, Independent, norm, dot, VECTORS)
    return bool(node.has(*heads) or (special and names_in(node) & special))


def uniform_shape(claim: Claim) -> Shape:
    """Each unknown is constant, unless a hypothesis gives its formula. Horizons stay variables."""
    return Shape(rules=tuple(dict(_definitions(claim)).items()), uniform=True)


def driven_shapes(claim: Claim) -> Iterator[Shape]:
    """As the uniform shape, with the recurrences run from their first values."""
    uniform = uniform_shape(claim)
    driven = recurrences(claim.given).keys() - dict(uniform.rules) - claim.names.integers
    if driven:
        yield replace(uniform, driven=frozenset(driven))


def patterned_shapes(claim: Claim) -> Iterator[Shape]:
    """Sequences of numbers that sit on their bounds, or are powers of the index, or geometric."""
    formulas = (claim.goal, *claim.given)
    entries = {u.name for f in formulas for u in f.atoms(AppliedUndef) if is_entry(u)}
    defined = dict(_definitions(claim))
    if (on_bounds := dict(_definitions(claim, INEQUALITIES))).keys() - defined.keys():
        yield Shape(rules=tuple((on_bounds | defined).items()), uniform=True)
    free = sorted(entries - defined.keys() - claim.names.integers - claim.names.vectors)
    t = Symbol(" index")
    for base in (t, t + 1, sp.exp(t)):
        # A leading space keeps these names apart from the user's.
        rules = {
            name: sp.Lambda(t, Symbol(f" scale {name}") * base ** Symbol(f" rate {name}"))
            for name in free
        }
        if rules:
            yield Shape(rules=tuple((defined | rules).items()), uniform=True)


def _definitions(
    claim: Claim, signs: tuple[type, ...] = (sp.Eq,)
) -> Iterator[tuple[str, sp.Lambda]]:
    for hypothesis in (h for h in claim.given if not has_space(h)):
        if isinstance(hypothesis, ForAll) and isinstance(hypothesis.args[0], signs):
            equation, (index, _, _) = hypothesis.args
            for entry, formula in (equation.args, equation.args[::-1]):
                plain = not is_structured(formula, claim) and formula.has(index)
                whole = isinstance(entry, AppliedUndef) and entry.args == (index,)
                if plain and whole and entry.name not in claim.names.integers | claim.names.vectors:
                    yield entry.name, sp.Lambda(index, formula)


def table_shapes(claim: Claim, random: Random) -> Iterator[Shape]:
    """Short horizons, in which every entry and function value is a variable of its own."""
    formulas = (claim.goal, *claim.given, *claim.defined)
    used = {name for formula in formulas for name in names_in(formula)}
    loops = {loop for formula in formulas for loop in formula.atoms(*BINDERS) if is_tabulated(loop)}
    endless = any(loop.args[1][2] is sp.oo for loop in loops)
    indices = [a for f in formulas for u in f.atoms(AppliedUndef) if is_entry(u) for a in u.args]
    ends = {x for loop in loops for end in loop.args[1][1:] for x in end.free_symbols}
    counters = {x for i in indices for x in i.free_symbols if x.name in claim.names.integers}
    free = {x for formula in formulas for x in formula.free_symbols}
    sizes = {h.rhs for h in claim.given if isinstance(h, sp.Eq) and h.lhs.func in _SIZES_OF} & free
    counters |= {x for f in formulas for p in f.atoms(matrix_power) for x in p.args[1].free_symbols}
    counters = {x for x in counters if x.name in claim.names.integers}
    places = (c.args[1] for f in formulas for c in f.atoms(coordinate))
    counters |= {x for place in places for x in place.free_symbols}
    choices = _horizons(claim, sorted((ends | counters) & free - sizes, key=str), random)
    known: list[_Horizons] = []
    has_vectors = used & claim.names.vectors or any(f.has(VECTORS) for f in formulas)
    for rank, dimension, outcomes in _SIZES:
        if (dimension > 1 and not has_vectors) or (outcomes > 1 and not used & claim.names.random):
            continue
        known += islice(choices, max(0, rank + 1 - len(known)))
        if rank < len(known):
            numbers = [*(value for _, value in known[rank]), *indices]
            reach = 1 + max((int(n) for n in numbers if n.is_Integer), default=1)
            horizons = (*known[rank], *((x, sp.S(dimension)) for x in sorted(sizes, key=str)))
            shape = Shape(horizons, dimension, outcomes, reach=reach if endless else None)
            if outcomes > 1:
                yield from _with_random_horizons(shape, claim.names.random)
            yield shape


def _with_random_horizons(shape: Shape, random: frozenset[str]) -> Iterator[Shape]:
    """The shape in which each random integer is one more, or one less, at every other outcome."""
    if any(x.name in random for x, _ in shape.horizons):
        for step in (1, -1):
            horizons = tuple(
                (x, sp.Tuple(*(value + step * (n % 2) for n in range(shape.outcomes))))
                if x.name in random
                else (x, value)
                for x, value in shape.horizons
            )
            yield replace(shape, horizons=horizons, reach=shape.reach and shape.reach + 1)


def with_certain_past(model: UnrolledClaim) -> list[Shape]:
    """The shapes in which all that is conditioned on, or the past up to a time, tells nothing.

    Otherwise nearly every point tells the outcomes apart, and E[X | Y] is just X.
    """
    formulas = (model.claim.goal, *model.claim.given)
    tests = {test for f in formulas for one in f.atoms(Indicator) for test in one.atoms(sp.Eq)}
    compared = {x for test in tests for x in test.free_symbols}
    certain = {
        slot._replace(outcome=None, component=None)
        for slot in model.slots
        if slot.outcome is not None and symbol_of(slot) in compared
    }
    dated = {slot: slot.args[0] for slot in certain if slot.name == PAST and slot.args}
    times = sorted({time for time in dated.values() if time.is_Integer})[1:_MOST_TIMES]
    later = [{slot for slot, at in dated.items() if at.is_Integer and at >= time} for time in times]
    kept = [certain - slots for slots in (set(), *later)] if certain else []
    return [replace(model.shape, certain=frozenset(slots)) for slots in kept]


def _horizons(claim: Claim, horizons: list[Symbol], random: Random) -> Iterator[_Horizons]:
    """Distinct small values that the hypotheses about numbers allow."""
    if not horizons:
        yield ()
        return
    fixed = replace(claim, names=replace(claim.names, random=frozenset()))
    plain = [h for h in claim.given if not (is_structured(h, fixed) or has_space(h))]
    variables, given = tied_to({x.name for x in horizons}, plain, fixed.names)
    symbols = [Symbol(name) for name in sorted(variables)]
    with suppress(BoundcalcError):
        target = SearchTarget(symbols, given, None, claim.names)
        seen = set()
        for places in islice(_short_places(target, horizons, random), 120):
            reading = target.read(places, CARE[Effort.QUICK])
            if reading.finding is Finding.FAILS:
                with working_precision(96):
                    point = target.coordinates.exact(reading.positions)
                values = tuple((x, point[x]) for x in horizons)
                if values not in seen and all(value.is_Rational for _, value in values):
                    seen.add(values)
                    yield values


def _short_places(
    target: SearchTarget, horizons: list[Symbol], random: Random
) -> Iterator[list[Placement]]:
    symbols, draws = target.coordinates.symbols, Draws(target, random)
    for turn in count():
        length = _LENGTHS[turn // 3 % len(_LENGTHS)]
        others = [Placement(ONE)] * len(symbols) if turn % 3 == 0 else draws.small()
        mixed = [Placement(ZERO, Edge.LOW), Placement(ZERO, Edge.HIGH)] * (turn % 3 > 0)
        options = [
            Placement(Offset.of(length)),
            *mixed,
            *[Placement(Offset.of(length // 2))] * (turn % 3),
        ]
        yield [
            random.choice(options) if x in horizons else other
            for x, other in zip(symbols, others, strict=True)
        ]

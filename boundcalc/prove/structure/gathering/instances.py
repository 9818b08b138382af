"""Which hypotheses bear on a goal, and at which values the quantified ones are needed."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, weakened
from ....kernel.rules.connectives import assume
from ....kernel.rules.quantifiers import specialise
from ....kernel.rules.rearranging import equal
from ....kernel.sequents import Sequent
from ....terms.build import build, relation
from ....terms.derivatives import differentiated
from ....terms.function_classes import convex_region
from ....terms.logic import negation
from ....terms.nodes import Expect, ForAll, Indicator, MaxOver, free, has_head, unknowns
from ...matching import instance_at, matches, opened
from ..contexts.atoms import (
    INEQUALITIES,
    RANGED,
    atoms,
    body_at,
    conjuncts,
    free_names,
    gap,
    has_atoms,
    limits,
    nested_atoms,
    unique,
)
from ..contexts.context import Context
from ..contexts.normal_form import normal
from ..contexts.restating import in_cases, restated
from ..explicit.meeting_points import crossings
from .curvature import along_gradients, bearing, curved_functions, is_parabolic
from .gathered_facts import Pool, subject, subjects
from .laws import Derived, is_met, laws_of
from .optimality import first_order_conditions, segments

_MOST_CONGRUENCES = 30
_MOST_INSTANCES = 16
EQUAL_ARGUMENTS = "since the arguments are equal"


class Reach(Enum):
    """Where recurrences are instantiated. Each instance may bring in entries that lead further."""

    NONE = auto()
    LINKS = auto()  # only between entries that occur already
    NEAR = auto()  # the same or, failing that, at any entry that occurs
    ALL = auto()  # at every entry, on a condition if its index is not shown to be in range


def recall(pool: Pool, everything: bool = False) -> None:
    """Add the scalar hypotheses, and the others that share an unknown or a vector with the pool."""
    ctx = pool.ctx
    waiting = [f for f in ctx.facts if f not in pool.facts and len(atoms(f)) <= pool.most_atoms]
    while wanted := [
        fact
        for fact in waiting
        if everything or not has_atoms(fact) or not pool.subjects.isdisjoint(subjects(ctx, fact))
    ]:
        for fact in wanted:
            pool.add(fact)
        taken = set(wanted)
        waiting = [fact for fact in waiting if fact not in taken]


@lru_cache(1 << 13)
def slots(atom: Expr) -> tuple[tuple[Any, Expr], ...]:
    """Each place of an atom that may hold an index, with what it holds."""
    unknown = isinstance(atom, AppliedUndef)
    held = atom.args if unknown else limits(atom) if isinstance(atom, RANGED) else ()
    return tuple(((subject(atom), n), value) for n, value in enumerate(held))


@lru_cache(1 << 12)
def triggers(rule: ForAll) -> tuple[tuple[Any, Expr, Expr], ...]:
    """The places in which the rule has slope·index + offset, with the slope and the offset."""
    body, (index, _, _) = rule.args
    found = []
    for atom in nested_atoms(body):
        for place, held in slots(atom):
            offset, moving = held.as_independent(index, as_Add=True)
            slope, rest = moving.as_coeff_Mul()
            if rest == index:
                found.append((place, slope, offset))
    return tuple(dict.fromkeys(found))


def is_recurrence(rule: ForAll) -> bool:
    """Whether an instance leads on to further instances."""
    return len({(slope, offset) for _, slope, offset in triggers(rule)}) > 1


def recurring(rule: ForAll) -> list[Basic]:
    """The places that the rule fills with more than one index."""
    places = [place for place, _, _ in triggers(rule)]
    return [place for place in dict.fromkeys(places) if places.count(place) > 1]


def positions(pool: Pool, rule: ForAll) -> list[Expr]:
    """The indices at which the rule speaks of a term that occurs."""
    held = defaultdict[Any, dict[Expr, None]](dict)
    for term in pool.terms:
        for place, value in slots(term):
            held[place][value] = None
    found = [
        _solved(value, slope, offset)
        for place, slope, offset in triggers(rule)
        for value in held[place]
    ]
    if not triggers(rule):
        # Its index may pick entries under a further binder, as in m[i, s] for each s.
        related = (free(term) for term in pool.terms if unknowns(term) & unknowns(rule))
        found = [*limits(rule), *sorted(free(pool.goal).union(*related), key=str)]
    ctx, averaged = pool.ctx, has_head(rule, Expect)
    # E X[t] at a random t is not the expectation of X at that t.
    return [
        p
        for p in dict.fromkeys(found)
        if ctx.names.is_integer(p) and not (averaged and ctx.is_random(p))
    ]


@lru_cache(1 << 12)
def _solved(value: Expr, slope: Expr, offset: Expr) -> Expr:
    return (value - offset) / slope


def links(pool: Pool, rule: ForAll) -> list[Expr]:
    """The indices at which a recurrence ties together entries that all occur already."""
    held = {slot for term in pool.terms for slot in slots(term)}
    needed = [trigger for trigger in triggers(rule) if trigger[0] in recurring(rule)]
    return [
        position
        for position in positions(pool, rule)
        if all((place, slope * position + offset) in held for place, slope, offset in needed)
    ]


def instantiate(pool: Pool, reach: Reach = Reach.NONE) -> None:
    """Add the quantified hypotheses at the indices and the points that occur."""
    instantiate_rules(pool, reach)
    for law, reason in laws_of(pool.ctx).items():
        shaped = is_parabolic(law, pool.ctx.names) and reach != Reach.ALL
        if len(atoms(law)) <= pool.most_atoms and not (shaped or convex_region(law)):
            _instantiate_law(pool, law, reason, reach)
    if laws_of(pool.ctx) and reach == Reach.NEAR and not pool.ctx.work.in_guard:
        for fact, why in consequences(pool.ctx, list(pool.terms)):
            pool.add(normal(pool.ctx, fact), why)


def consequences(ctx: Context, terms: list[Expr]) -> Iterator[Derived]:
    """What smoothness, convexity and optimality say of some terms."""
    functions = curved_functions(ctx, terms)
    yield from (each for curved in functions for each in bearing(curved, terms))
    yield from (each for curved in functions for each in along_gradients(curved, terms))
    yield from first_order_conditions(ctx, terms)
    yield from segments(ctx, terms)


def instantiate_rules(pool: Pool, reach: Reach) -> None:
    wanted = []
    for rule in (*pool.ctx.rules, *pool.rules):
        if all(len(atoms(part)) > pool.most_atoms for part in conjuncts(rule.args[0])):
            continue
        if reach == Reach.ALL or not is_recurrence(rule):
            wanted.append((rule, positions(pool, rule)))
        elif reach != Reach.NONE:
            found = [p for p in links(pool, rule) if not _unshown_ends(pool, rule, p)]
            wanted.append((rule, found if found or reach == Reach.LINKS else positions(pool, rule)))
    for rule, found in wanted:
        for position in found:
            if pool.first("instance", rule, position, reach == Reach.ALL):
                _add_instance(pool, rule, position, guarded=reach == Reach.ALL)


def _instantiate_law(pool: Pool, law: Boolean, reason: Reason, reach: Reach) -> None:
    """Like a recurrence, a law may lead on to new values for ever, and so needs a `reach`."""
    if not pool.first("matched", law, len(pool.terms), reach):
        return
    ctx, further = pool.ctx, reach in (Reach.NEAR, Reach.ALL)
    found = matches(law, pool.terms, ctx.names)
    # The best exponent in a bound on a tail is worked out, and not guessed.
    guessing = not (law.has(Expect) and pool.goal.has(Indicator, MaxOver))
    if guessing and (reach == Reach.ALL or (further and not found and _bears_on(pool, law))):
        found += matches(law, pool.terms, ctx.names, (*_turning_points(law), *_points(pool)))
    if reach != Reach.ALL and not (further and all(match.new for match in found)):
        found = [match for match in found if not match.new]
    for values, _ in found[:_MOST_INSTANCES]:
        if pool.first("instance", law, values, reach == Reach.ALL) and ctx.defined(
            sp.Tuple(*values)
        ):
            _add_values(pool, law, reason, values, guarded=reach == Reach.ALL)


def _bears_on(pool: Pool, law: Boolean) -> bool:
    held = free_names(pool.goal)
    return not held or bool(free_names(law) & held.union(*map(free_names, pool.facts)))


def _turning_points(law: Boolean) -> Iterator[Expr]:
    """Where a hypothesis about an explicit formula in one number says the most."""
    (x, *others), body, _ = opened(law)
    if not others and isinstance(body, INEQUALITIES) and not has_atoms(body):
        yield from crossings(differentiated(gap(body), x), sp.S.Zero, x)


def _points(pool: Pool) -> tuple[Expr, ...]:
    """The arguments and the names that occur, and the simplest numbers."""
    arguments = (arg for term in pool.terms if isinstance(term, AppliedUndef) for arg in term.args)
    vectors = filter(pool.ctx.names.is_vector, pool.terms)
    return unique((*arguments, *sorted(free(pool.goal), key=str), *vectors, sp.S.One, sp.S.Zero))


def _add_values(
    pool: Pool, law: Boolean, reason: Reason, values: tuple[Expr, ...], guarded: bool
) -> None:
    """If `guarded`, the instance may keep a guard that is not shown."""
    ctx = pool.ctx
    if not (found := instance_at(law, values, reason, ctx.names, partial(is_met, ctx))):
        return
    fact, why, words, shown = found
    if isinstance(fact, sp.Implies) and not (guarded and ctx.defined(fact)):
        return
    if not _is_idle(fact := normal(ctx, fact)):
        pool.add(fact, why, words, *shown)


def _is_idle(fact: Boolean) -> bool:
    """As f(x) ≤ f(x) is, which an instance with two equal values often comes to."""
    return isinstance(fact, sp.Le | sp.Ge | sp.Eq) and fact.lhs == fact.rhs


def _unshown_ends(pool: Pool, rule: ForAll, position: Expr) -> list[tuple[Expr, Expr]]:
    lo, hi = limits(rule)
    return [(a, b) for a, b in ((lo, position), (position, hi)) if not pool.ctx.ordered(a, b)]


def _add_instance(pool: Pool, rule: ForAll, position: Expr, guarded: bool) -> None:
    ctx = pool.ctx
    if not ctx.defined(position):
        return

    def reason() -> Sequent:
        general = pool.rules[rule]() if rule in pool.rules else ctx.established(rule)
        return specialise(general, position, ctx.names)

    def unless_outside(fact: Boolean) -> Sequent:
        inside = ctx.assuming(*(relation(a, "<=", b) for a, b in ends))
        theorem = weakened(inside.closed(restated(ctx, reason(), normal(ctx, instance))), fact)
        for a, b in ends:
            outside = weakened(assume(relation(a, ">", b)), fact)
            theorem = in_cases(ctx, relation(a, "<=", b), theorem, outside)
        return theorem

    words = "since no term is negative" if rule in pool.rules else "by a hypothesis"
    words = "" if rule in ctx.work.routine else words
    if not (ends := _unshown_ends(pool, rule, position)):
        instance = body_at(rule, position)
        pool.add(instance if position.is_Symbol else normal(ctx, instance), reason, words)
    elif guarded and not any(ctx.ordered(b + 1, a) for a, b in ends):
        instance = body_at(rule, position)
        if not instance.has(ForAll, sp.zoo, sp.nan) and ctx.defined(instance):
            outside = (relation(a, ">", b) for a, b in ends)
            fact = build(sp.Or, *outside, normal(ctx, instance))
            pool.add(fact, partial(unless_outside, fact), words)


def congruence(pool: Pool) -> None:
    """Equal arguments give equal values."""
    ctx = pool.ctx
    values = [
        term
        for term in pool.terms
        if isinstance(term, AppliedUndef) and not ctx.names.is_vector(term) and term in pool.atoms
    ]
    left = _MOST_CONGRUENCES
    for a, b in combinations(values, 2):
        if a.func != b.func or len(a.args) != len(b.args):
            continue
        pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x != y]
        if any((x - y).is_number or ctx.names.is_vector(x - y) for x, y in pairs):
            continue
        differ = [relation(x, "!=", y) for x, y in pairs]
        if left and not any(map(ctx.obvious, differ)):
            left -= 1
            either = build(sp.Or, *differ, relation(a, "=", b))
            pool.add(either, partial(_equal_unless, ctx, either, a, b), EQUAL_ARGUMENTS)


def _equal_unless(ctx: Context, either: Boolean, a: Expr, b: Expr) -> Sequent:
    pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x != y]
    equations = tuple(relation(x, "=", y) for x, y in pairs)
    theorem = weakened(equal(a, b, equations, ctx.names), either)
    for same in equations:
        theorem = in_cases(ctx, same, theorem, weakened(assume(negation(same)), either))
    return theorem

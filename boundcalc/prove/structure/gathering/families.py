"""Inequalities between the sums over one range, or the means under one conditioning."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import combinations, permutations

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, weakened
from ....kernel.rules import averages as laws
from ....kernel.sequents import Sequent
from ....terms.build import build, power, relation
from ....terms.functions import BY_HEAD
from ....terms.logic import operands
from ....terms.nodes import Expect, Indicator, dot, norm
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    collect,
    has_atoms,
    limits,
    over,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.measurability import said_of
from ..contexts.normal_form import are_alike, normal
from ..contexts.restating import added, equation, expanded, in_cases
from .gathered_facts import Pool
from .gram import CAUCHY_SCHWARZ
from .sums_and_means import Average

_MOST_COMPARED = 8


def families_in(pool: Pool) -> Iterator[tuple[Average, dict[Expr, Expr]]]:
    """Each range or conditioning, with the atoms that share it under their bodies."""
    groups: dict[Hashable, list[Expr]] = {}
    for atom in pool.of_kind(sp.Sum, Expect):
        scope = limits(atom) if isinstance(atom, sp.Sum) else atom.args[1:]
        groups.setdefault((atom.func, scope), []).append(atom)
    for group in groups.values():
        average = Average.of(pool.ctx, group[0])
        yield average, {average.body(atom): atom for atom in group[:_MOST_COMPARED]}


def equal_terms(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """Compare the averages of two functions of the same unknowns."""
    for first, second in combinations(members, 2):
        curved = any(
            f.func in BY_HEAD or (f.is_Pow and not f.exp.is_Integer) for f in (first, second)
        )
        if curved and has_atoms(first) and set(atoms(first)) == set(atoms(second)):
            shown = (sign for sign in ("=", "<=", ">=") if average.inner.shows(first, sign, second))
            if sign := next(shown, None):
                why = partial(average.compared, relation(first, sign, second))
                pool.add(relation(members[first], sign, members[second]), why, "term by term")


def _squared_size(body: Expr) -> Expr:
    """An upper bound on the square, with norms for inner products and no needless bars."""
    factors = []
    for factor in sp.Mul.make_args(body):
        base, exponent = factor.as_base_exp()
        if isinstance(base, dot) and exponent == 1:
            base = norm(base.args[0]) * norm(base.args[1])
        elif isinstance(base, sp.Abs) and exponent.is_Integer:
            base = base.args[0]
        factors.append(power(base, 2 * exponent))
    return sp.Mul(*factors)


def _plain_indicators(body: Expr) -> Expr:
    return body.replace(
        lambda n: n.is_Pow and isinstance(n.base, Indicator) and n.exp.is_positive, lambda n: n.base
    )


def cauchy_schwarz(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    inner = average.inner
    spelt = {_plain_indicators(body): body for body in members}

    def add(middle: Expr, first: Expr, second: Expr) -> None:
        fact = relation(average.total(middle) ** 2, "<=", members[first] * average.total(second))
        why = partial(laws.cauchy_schwarz, average.written(middle), first, second, pool.ctx.names)
        pool.add(fact, why, CAUCHY_SCHWARZ)

    for middle, first in permutations(members, 2):
        second = _squared_size(middle) / first
        second = spelt.get(_plain_indicators(second), second)
        supplied = average.is_unknown(middle) and not average.is_unknown(second)
        wanted = second == 1 or second in members or (supplied and inner.defined(second))
        if wanted and inner.evident(first, ">=", 0) and inner.evident(second, ">=", 0):
            add(middle, first, second)
    # The product of two roots may be there only multiplied out, as in a covariance.
    roots = {body: root for body in members if (root := _compound_root(body)) is not None}
    for first, second in combinations(roots, 2):
        middle = sp.powsimp(roots[first] * roots[second], combine="exp")
        if all(atom in pool.atoms for atom in atoms(average.total(middle))):
            add(middle, first, second)


def _compound_root(body: Expr) -> Expr | None:
    if isinstance(body, sp.exp):
        return build(sp.exp, body.args[0] / 2)
    return body.base if body.is_Pow and body.exp == 2 and body.base.is_Add else None


def _curved(ctx: Context, factor: Expr) -> tuple[Expr, int, str] | None:
    """For a convex (+1) or concave (−1) function of x: x, which it is, and the sign of x."""
    if (record := BY_HEAD.get(factor.func)) and record.curvature:
        return factor.args[0], record.curvature, ">" if record.domain else ""
    if not factor.is_Pow:
        return None
    x, p = factor.args
    if p.is_Integer and p > 0 and p % 2 == 0:
        return x, 1, ""
    sign = ">" if ctx.evident(x, ">", 0) else ">=" if ctx.evident(x, ">=", 0) else None
    if sign and (ctx.evident(p, ">=", 1) or (sign == ">" and ctx.evident(p, "<=", 0))):
        return x, 1, sign
    return (x, -1, sign) if sign and ctx.evident(p, ">", 0) and ctx.evident(p, "<=", 1) else None


def jensen(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    for body, atom in members.items():
        for factor in sp.Mul.make_args(body):
            if factor.is_Pow and average.varies(factor.exp):
                continue
            if not average.is_unknown(factor) or not (shape := _curved(average.inner, factor)):
                continue
            (x, curvature, sign), weight = shape, body / factor
            moment, mass = average.total(weight * x), average.total(weight)
            if not all(a in pool.atoms for a in atoms(moment)):
                continue
            if average.inner.evident(weight, ">=", 0) and pool.ctx.shows(mass, ">", 0):
                mean = moment / mass
                at_mean = build(factor.func, mean, *factor.args[1:])
                law = (average.written(body), weight, factor, curvature > 0, sign, pool.ctx.names)
                if sign:
                    pool.add(relation(moment, sign, 0), partial(laws.jensen, *law))
                fact = relation(mass * at_mean, "<=" if curvature > 0 else ">=", atom)
                pool.add(fact, partial(laws.jensen, *law), "by Jensen's inequality")


def chords(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """Between the bounds of a random quantity, a convex function of it is below its chord."""
    for body, atom in () if average.index else members.items():
        fixed_exponent = not (body.is_Pow and average.varies(body.exp))
        if not (fixed_exponent and (shape := _curved(average.inner, body))):
            continue
        x, curvature, sign = shape
        terms = collect(x, average.varies)
        offset = terms.pop(sp.S.One, sp.S.Zero)
        if len(terms) != 1 or not (ends := ends_of(average, *terms)):
            continue
        [(quantity, scale)] = terms.items()
        extremes = [offset + scale * end for end in ends]
        if sign and not all(pool.ctx.shows(extreme, sign, 0) for extreme in extremes):
            continue
        first, last = (build(body.func, extreme, *body.args[1:]) for extreme in extremes)
        slope = tidy((last - first) / (ends[1] - ends[0]))
        if pool.ctx.defined(slope):
            chord = normal(pool.ctx, first + slope * (average.total(quantity) - ends[0]))
            line = relation(
                body, "<=" if curvature > 0 else ">=", first + slope * (quantity - ends[0])
            )
            # Jensen's inequality for the two ends, weighted so that their mean is the quantity.
            k, share = sp.Symbol("#end"), (quantity - ends[0]) / (ends[1] - ends[0])
            both = over(sp.Sum, weight := 1 - share + k * (2 * share - 1), k, 0, 1)
            curve = build(body.func, extremes[0] + k * (extremes[1] - extremes[0]), *body.args[1:])
            law = partial(laws.jensen, both, weight, curve, curvature > 0, sign, pool.ctx.names)
            why = partial(_by_chord, average, line, ends, law)
            pool.add(build(line.func, atom, chord), why, "by the chord between the bounds")


def _by_chord(average: Average, line: Boolean, ends: tuple[Expr, Expr], law: Reason) -> Sequent:
    inner, apart = average.inner, relation(ends[0], "!=", ends[1])
    jensen = law()
    bound = max(operands(sp.And, jensen.formula), key=lambda part: part.rhs != 0)
    theorem = inner.assuming(apart).closed(added(inner, line, weakened(jensen, bound)))
    if not inner.shows(ends[0], "!=", ends[1]):
        theorem = in_cases(inner, apart, theorem, inner.assuming(apart.negated).established(line))
    return average.compared(theorem)


def ends_of(average: Average, quantity: Expr) -> tuple[Expr, Expr] | None:
    """A lower and an upper bound on a random quantity, which hold surely and do not vary."""
    lows, highs = [], []
    at_its_index = (fact for fact, _ in said_of(average.inner, quantity, INEQUALITIES))
    for fact in (*average.inner.facts, *at_its_index):
        if isinstance(fact, INEQUALITIES):
            lows += [fact.lts] * (fact.gts == quantity)
            highs += [fact.gts] * (fact.lts == quantity)
            if fact.lts == build(sp.Abs, quantity):
                lows, highs = [*lows, -fact.gts], [*highs, fact.gts]
    lows, highs = ([end for end in ends if not average.varies(end)] for ends in (lows, highs))
    return (lows[0], highs[0]) if lows and highs and lows[0] != highs[0] else None


def weights(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """Two sums of the same non-negative terms compare as the largest ratio of their weights."""
    if not average.index or not average.is_nonempty():
        return
    inner = average.inner

    def reason(first: Expr, second: Expr, largest: Expr) -> Sequent:
        each = inner.established(relation(first / second, "<=", largest))
        return average.compared(
            added(inner, relation(first, "<=", largest * second), (second, each))
        )

    for first, second in permutations(members, 2):
        if average.is_unknown(ratio := first / second) or not average.is_unknown(first):
            continue
        if inner.defined(ratio) and inner.evident(second, ">=", 0):
            ends = (average.at(ratio, end) for end in average.scope)
            if (
                largest := next((e for e in ends if inner.shows(ratio, "<=", e)), None)
            ) is not None:
                fact = relation(members[first], "<=", largest * members[second])
                pool.add(fact, partial(reason, first, second, largest), "on comparing the weights")


def multiplied_out(pool: Pool, average: Average, members: dict[Expr, Expr]) -> None:
    """The average of a square of a sum, in those of its terms."""

    def opened(base: Expr) -> Expr | None:
        if base.is_Add:
            terms = collect(base, average.varies).items()
            return sp.Add(*(a * b * m * n for m, a in terms for n, b in terms))
        if average.index and isinstance(base, norm):
            centre = collect(base.args[0], average.varies).get(sp.S.One)
            if centre is not None:
                rest = base.args[0] - centre
                return norm(rest) ** 2 + 2 * dot(rest, centre) + norm(centre) ** 2
        return None

    def reason(body: Expr, square: Expr, terms: Expr, fact: Boolean) -> Sequent:
        totalled = average.totalled(spread := body / square * terms)
        if are_alike(average.inner, body, spread):
            return totalled
        each = expanded(average.inner, square, lambda general: opened(general.base) or general)
        each = equation(average.inner, body, spread, (body / square, each))
        return added(average.outer, fact, average.compared(each), totalled)

    for body, atom in members.items():
        for square in filter(average.is_unknown, sp.Mul.make_args(body)):
            if not (square.is_Pow and square.exp == 2) or (terms := opened(square.base)) is None:
                continue
            total = average.total(body / square * terms)
            related = any(a in pool.atoms for a in atoms(total))
            if related or not average.index or isinstance(square.base, norm):
                fact = relation(atom, "=", total)
                pool.add(fact, partial(reason, body, square, terms, fact), "on expanding")

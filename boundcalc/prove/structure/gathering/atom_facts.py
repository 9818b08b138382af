"""What holds of sums, products, extrema and expectations, whatever their terms."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import combinations, permutations

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, weakened
from ....kernel.rules import averages as laws
from ....kernel.rules.connectives import assume
from ....kernel.rules.indices import bounds_terms, split_range
from ....kernel.rules.vectors import gram_minor
from ....kernel.sequents import Sequent
from ....terms.build import absolute, build, power, relation
from ....terms.functions import BY_HEAD
from ....terms.logic import operands
from ....terms.nodes import Expect, ForAll, Indicator, MaxOver, MinOver, dot, norm
from ..contexts.atoms import (
    INEQUALITIES,
    atoms,
    body_at,
    collect,
    has_atoms,
    limits,
    over,
    with_limits,
)
from ..contexts.context import Context
from ..contexts.lowest_terms import tidy
from ..contexts.measurability import said_of
from ..contexts.normal_form import are_alike, by_rewriting, for_all, normal
from ..contexts.restating import added, equation, expanded, in_cases
from .gathered_facts import Pool
from .gram import CAUCHY_SCHWARZ
from .sums_and_means import Average, Gathered, under_one_sign

_MOST_COMPARED = 8


def signs(pool: Pool, thorough: bool = False) -> None:
    """The sign that an atom has because each of its terms has it."""
    for atom in pool.unseen("norm", norm):
        pool.add(relation(atom, ">=", 0), partial(gram_minor, atom.args, pool.ctx.names))
    # While one atom's terms are examined, the hypotheses must not lead on to ever more atoms.
    nested = pool.ctx.work.in_signs
    for atom in pool.unseen(f"sign {thorough}", sp.Sum, sp.Product, Expect, MaxOver, MinOver):
        found = pool.ctx.inherited(("sign", atom))
        if found is None and (not nested or atom in atoms(pool.goal)):
            found = _find_sign(pool.ctx, atom, thorough)
        if found is not None:
            pool.add(*found, "by the signs of the terms")
        factors = sp.Mul.make_args(atom.args[0])
        if isinstance(atom, Expect) and all(isinstance(factor, Indicator) for factor in factors):
            why = partial(Average.of(pool.ctx, atom).compared, relation(atom.args[0], "<=", 1))
            pool.add(relation(atom, "<=", 1), why, "since it is a probability")


def small_products(pool: Pool) -> None:
    """A product stays on the side of 1 on which its factors are."""
    for atom in pool.unseen("one", sp.Product):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.evident(body, ">=", 0):
            for sign in (s for s in ("<=", ">=") if average.inner.shows(body, s, 1)):
                why = partial(average.compared, relation(body, sign, 1), sp.Product)
                pool.add(relation(atom, sign, 1), why, "factor by factor")


def _find_sign(ctx: Context, atom: Expr, thorough: bool) -> tuple[Boolean, Reason] | None:
    nested, ctx.work.in_signs = ctx.work.in_signs, True
    try:
        fact = ctx.remember(("sign", atom, thorough), lambda: _sign(ctx, atom, thorough))
    finally:
        ctx.work.in_signs = nested
    return fact if fact is None else ctx.remember(("sign", atom), lambda: fact)


def _sign(ctx: Context, atom: Expr, thorough: bool) -> tuple[Boolean, Reason] | None:
    average = Average.of(ctx, atom)
    body = average.body(atom)
    if any(isinstance(factor, dot) for factor in sp.Mul.make_args(body)):
        return None
    holds = average.inner.shows if thorough else average.inner.evident
    product = isinstance(atom, sp.Product)
    for weak, strict in ((">=", ">"), ("<=", "<"))[: 1 if product else 2]:
        if holds(body, weak, 0):
            sharp = (product or average.is_nonempty()) and average.inner.evident(body, strict, 0)
            sign = strict if sharp else weak
            why = partial(average.compared, relation(body, sign, 0), atom.func)
            return relation(atom, sign, 0), Later(why)
    return None


def extrema(pool: Pool) -> None:
    """An extremum bounds each of its terms, and is one of them."""
    for atom in pool.unseen("extremum", MaxOver, MinOver):
        average = Average.of(pool.ctx, atom)
        bound = relation(average.body(atom), "<=" if isinstance(atom, MaxOver) else ">=", atom)
        pool.add(
            ForAll(bound, (average.index, *average.scope)),
            partial(bounds_terms, atom, pool.ctx.names),
        )
        there = pool.witness(atom)
        fact = relation(atom, "=", normal(pool.ctx, there.rhs))
        pool.add(fact, partial(assume, there), "for some index in the range")


def single_terms(pool: Pool) -> None:
    """A sum of non-negative terms is at least each one, and at least a part of it."""
    for atom in pool.unseen("terms", sp.Sum):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.evident(body, ">=", 0):
            rule = ForAll(relation(body, "<=", atom), (average.index, *average.scope))
            pool.rules[rule] = Later(partial(_one_term, average, rule.args[0]))


def _one_term(average: Average, bound: Boolean) -> Sequent:
    inner, index, (lo, hi), atom = average.inner, average.index, average.scope, bound.rhs
    cuts = [split_range(atom, index - 1, inner.names)]
    cuts.append(split_range(with_limits(atom, index, hi), index, inner.names))
    others = (Average.over(inner, *ends) for ends in ((lo, index - 1), (index + 1, hi)))
    signs = (each.compared(relation(body_at(atom, each.index), ">=", 0)) for each in others)
    theorem = added(inner, bound, *((-1, cut) for cut in cuts), *signs)
    return for_all(average.outer, lo, hi, theorem)


def _gatherings(ctx: Context, total: Expr) -> Iterator[Gathered]:
    """A formula under one sign; and with the rest shared among the terms, as in a mean less μ."""
    if not (found := under_one_sign(ctx, total)):
        return
    yield found
    average = found.average
    if found.rest != 0 and average.is_nonempty() and not average.varies(found.rest):
        body = normal(average.inner, found.body + found.rest / average.total(sp.S.One))
        if are_alike(ctx, average.total(body), total):
            written = average.written(body)
            yield Gathered(
                average, body, sp.S.Zero,
                lambda: equation(ctx, written, total, average.totalled(body)),
            )  # fmt: skip
        if average.index and (shared := _by_weights(found, total)):
            yield shared


def _by_weights(found: Gathered, total: Expr) -> Gathered | None:
    """The rest shared in proportion to the weights of the vectors, if those add up to 1."""
    average, ctx = found.average, found.average.outer
    weight, *others = collect(found.body, ctx.names.is_vector).values() or [sp.S.One]
    if others or not (ctx.names.is_vector(total) and average.varies(weight)):
        return None
    weight = -weight if weight.could_extract_minus_sign() else weight
    whole = relation(average.total(weight), "=", 1)
    if whole.lhs != 1 and whole not in ctx.facts:
        return None
    body = normal(average.inner, found.body + weight * found.rest)

    def reason() -> Sequent:
        links = [average.totalled(body)]
        if whole.lhs != 1:
            links.append(by_rewriting(ctx, average.total(body), total, ctx.established(whole)))
        return equation(ctx, average.written(body), total, *links)

    return Gathered(average, body, sp.S.Zero, Later(reason))


def _triangle_bound(ctx: Context, size: Expr, found: Gathered) -> tuple[Expr, Reason]:
    """A bound on the norm or absolute value of a sum or expectation, by that of its terms."""
    measure = norm if isinstance(size, norm) else absolute
    bound = found.average.total(measure(found.body)) + normal(ctx, measure(found.rest))

    def reason() -> Sequent:
        mean, tie = found.average.written(found.body), found.reason()
        both = sp.Add(mean, found.rest, evaluate=False)
        steps = [laws.triangle(each, ctx.names) for each in (mean, both)[: 1 + (found.rest != 0)]]
        same = by_rewriting(ctx, measure(tie.formula.lhs), size, tie)
        return added(ctx, relation(size, "<=", bound), (-1, same), *steps)

    return bound, reason


def triangles(pool: Pool) -> None:
    bars = {size for f in (pool.goal, *pool.facts) for size in _outer_bars(f)}
    known = [size for size in bars if all(atom in pool.atoms for atom in atoms(size))]
    for size in [*pool.of_kind(norm), *sorted(known, key=sp.default_sort_key)]:
        wanted = size.has(sp.Sum, Expect) and relation(size, "=", 0) not in pool.facts
        wanted = wanted and pool.ctx.defined(size)
        for found in _gatherings(pool.ctx, size.args[0]) if wanted else ():
            bound, reason = _triangle_bound(pool.ctx, size, found)
            pool.add(relation(size, "<=", bound), reason, "by the triangle inequality")


def _outer_bars(node: Basic) -> Iterator[Expr]:
    if isinstance(node, sp.Abs):
        yield node
    elif atoms(node) not in ((), (node,)):
        for arg in node.args:
            yield from _outer_bars(arg)


def families(pool: Pool) -> Iterator[tuple[Average, dict[Expr, Expr]]]:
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


def logarithms(pool: Pool) -> None:
    """A product of positive terms is the exponential of a sum."""
    for atom in pool.unseen("logarithm", sp.Product):
        average = Average.of(pool.ctx, atom)
        body = average.body(atom)
        if average.is_unknown(body) and average.inner.shows(body, ">", 0):
            total = average.total(body.args[0] if isinstance(body, sp.exp) else sp.log(body))
            if pool.of_kind(sp.Sum):
                why = partial(laws.logarithms, atom, pool.ctx.names)
                pool.add(relation(atom, "=", sp.exp(total)), why, "on taking logarithms")

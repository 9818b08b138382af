"""The normal form, in which equal atoms are mostly spelt alike.

Sums and expectations are split by linearity, bound indices get standard names, scalars leave norms
and inner products, and an equation between vectors u and v becomes ‖u − v‖ = 0. Norms of sums are
never multiplied out. Wherever a formula is defined on the region, so is its normal form.

Most of that is the kernel's canonical form, and takes it one step. Where a sign, a definition or
the tower rule is used, the stages on the way are kept, each with its reason.
"""

from collections.abc import Callable, Iterator
from functools import partial

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from ....algebra.reasons import Reason, using
from ....kernel.admission import form_of
from ....kernel.canonical import JOINS, UNROLLED
from ....kernel.rules.averages import compare_terms
from ....kernel.rules.connectives import surely
from ....kernel.rules.indices import constant_terms
from ....kernel.rules.quantifiers import specialise
from ....kernel.rules.rearranging import add_up, equal, rearrange
from ....kernel.sequents import Sequent
from ....terms.build import absolute, build, maximum, power, relation, substitute
from ....terms.distributions import sources
from ....terms.linear_algebra import is_operation
from ....terms.nodes import BINDERS, Expect, ForAll, Indicator, dot, free, is_past, norm
from ...quantified import for_every_index
from .atoms import (
    ATOMS,
    Test,
    atoms,
    body_at,
    collect,
    combine,
    content,
    free_names,
    has_atoms,
    height,
    limits,
    over,
    rebuild,
    unique,
    with_limits,
)
from .context import Context
from .matrix_forms import multiplied_matrices
from .measurability import split_mean
from .tower_rule import may_tower, recalled, towered

# A term on the way to the normal form. Unless the kernel's canonical form shows that it equals the
# one before, the reason does; its equation may have sides of the same canonical forms.
Stage = tuple[Basic, Reason | None]


def normal(ctx: Context, node: Basic) -> Basic:
    if node.is_Atom or not (has_atoms(node) or height(node) or _has_vectors(ctx, node)):
        return node
    return _route(ctx, node)[1][-1][0]


def _route(ctx: Context, node: Basic) -> tuple[Context, list[Stage]]:
    key = ("normal", node)
    return ctx.inherited(key) or ctx.remember(key, lambda: (ctx, list(_stages(ctx, node))))


def are_alike(ctx: Context, a: Basic, b: Basic) -> bool:
    """Whether the kernel takes two formulas for the same, with no hypothesis."""
    return bool(a == b or form_of(a, ctx.names) == form_of(b, ctx.names))


def why_normal(ctx: Context, term: Expr) -> Sequent:
    """That a term equals its normal form."""
    if not isinstance(term, ATOMS) or are_alike(ctx, term, normal(ctx, term)):
        return by_rewriting(ctx, term, normal(ctx, term), *normal_equations(ctx, term))
    home, stages = _route(ctx, term)

    def compute() -> Sequent:
        pairs = zip([term, *(stage for stage, _ in stages)], stages, strict=False)
        links = [why() for old, (new, why) in pairs if why and not are_alike(home, old, new)]
        return home.closed(chained(home, term, stages[-1][0], *links))

    return home.remember(("why normal", term), compute)


def normal_equations(ctx: Context, *nodes: Basic) -> list[Sequent]:
    """`why_normal` for each outer atom whose normal form rests on a hypothesis."""
    found = unique(atom for node in nodes for atom in _unquantified_atoms(ctx, node))
    return [why_normal(ctx, atom) for atom in found if not are_alike(ctx, atom, normal(ctx, atom))]


def _unquantified_atoms(ctx: Context, node: Basic) -> Iterator[Expr]:
    if isinstance(node, ATOMS):
        yield node
    elif isinstance(node, sp.Piecewise):
        for part in (part for branch in node.args for part in branch.args):
            if _guarded(ctx, part) != part:
                yield from _unquantified_atoms(ctx, part)
    elif has_atoms(node):
        for arg in node.args[isinstance(node, ForAll) :]:
            yield from _unquantified_atoms(ctx, arg)


def by_rewriting(ctx: Context, left: Expr, right: Expr, *equations: Sequent) -> Sequent:
    """That two terms are equal, once the equations have rewritten the left one."""
    return using(equal(left, right, tuple(e.statement for e in equations), ctx.names), *equations)


def chained(ctx: Context, left: Expr, right: Expr, *links: Sequent) -> Sequent:
    """That two terms are equal, by equations that lead from the left one to the right."""
    goal = relation(left, "=", right)
    if [link.statement for link in links] == [goal]:
        return links[0]
    return using(add_up(goal, tuple((sp.S.One, e.formula) for e in links), ctx.names), *links)


def for_all(ctx: Context, lo: Expr, hi: Expr, theorem: Sequent) -> Sequent:
    """From a theorem at the index that `ctx.enter` gives."""
    inner, index = ctx.enter(lo, hi)
    goal = ForAll(theorem.formula, (index, lo, hi))
    return for_every_index(inner.closed(theorem), goal, index, ctx.names)


def for_sure(ctx: Context, theorem: Sequent) -> Sequent:
    """From a theorem in `ctx.surely`."""
    return surely(ctx.surely.closed(theorem), ctx.names.random)


def instance(ctx: Context, rule: ForAll, position: Expr) -> Sequent:
    return specialise(ctx.established(rule), position, ctx.names)


def length(ctx: Context, lo: Expr, hi: Expr) -> Expr:
    """The number of integers in a range."""
    return hi - lo + 1 if ctx.ordered(lo, hi + 1) else maximum(0, hi - lo + 1)


def _has_vectors(ctx: Context, node: Basic) -> bool:
    return bool(ctx.names.vectors & free_names(node))


def _stages(ctx: Context, node: Basic) -> Iterator[Stage]:
    if isinstance(node, BINDERS):
        yield from _binder(ctx, node)
    elif isinstance(node, Expect):
        yield from _expectation(ctx, node)
    elif isinstance(node, sp.Eq | sp.Ne) and any(map(ctx.names.is_vector, node.args)):
        yield build(node.func, normal(ctx, norm(node.lhs - node.rhs)), sp.S.Zero), None
    else:
        new = rebuild(node, partial(_guarded if isinstance(node, sp.Piecewise) else normal, ctx))
        yield new, lambda: by_rewriting(ctx, node, new, *normal_equations(ctx, *node.args))
        yield from _with_normal_arguments(ctx, new)


def _guarded(ctx: Context, part: Basic) -> Basic:
    """A part of a case distinction. One that may be undefined elsewhere waits for its case."""
    new = normal(ctx, part)
    return new if new == part or ctx.defined(part) or are_alike(ctx, part, new) else part


def _with_normal_arguments(ctx: Context, node: Basic) -> Iterator[Stage]:
    linear = is_operation(node) or (ctx.names.matrices and isinstance(node, norm | dot))
    if linear and (expanded := multiplied_matrices(ctx, node)):
        yield expanded
        yield _normalised(ctx, expanded[0])
    elif node.is_Pow and isinstance(node.base, Indicator) and node.exp.is_positive:
        yield node.base, None
    elif bars := tuple(map(_without_bars, filter(_is_even_in_bars, sp.Mul.make_args(node)))):
        plain = substitute(node, dict(equation.args for equation in bars))
        yield plain, partial(equal, node, plain, bars, ctx.names)
    elif isinstance(node, norm):
        scale, direction = _scaled(ctx, node.args[0])
        size, unit = (scale, scale) if scale == 0 else (magnitude(ctx, scale), norm(direction))
        same = relation(absolute(scale), "=", size)
        yield size * unit, lambda: equal(same.lhs * unit, size * unit, (same,), ctx.names)
        yield from [_normalised(ctx, size * unit)] if linear and size * unit != node else ()
    elif isinstance(node, dot):
        yield (value := _dot(ctx, *node.args)), None
        yield from [_normalised(ctx, value)] if linear and value != node else ()
    elif isinstance(node, AppliedUndef) and (rule := ctx.definitions.get(node.name)):
        (lo, hi), position = limits(rule), node.args[0]
        if (
            ctx.names.is_integer(position)
            and ctx.ordered(lo, position)
            and ctx.ordered(position, hi)
            # E X[t] at a random t is not the expectation of X at that t.
            and not (rule.has(Expect) and ctx.is_random(position))
        ):
            yield (value := body_at(rule, position).rhs), partial(instance, ctx, rule, position)
            yield _normalised(ctx, value)


def _is_even_in_bars(factor: Basic) -> bool:
    return bool(factor.is_Pow and isinstance(factor.base, sp.Abs) and factor.exp.is_even)


def _without_bars(factor: Expr) -> Basic:
    return relation(factor, "=", power(factor.base.args[0], factor.exp))


def _normalised(ctx: Context, term: Basic) -> Stage:
    return normal(ctx, term), partial(why_normal, ctx, term)


def _scaled(ctx: Context, vector: Expr) -> tuple[Expr, Expr]:
    """A vector as a scalar times a vector whose terms share no scalar."""
    terms = collect(vector, ctx.names.is_vector)
    if len(terms) <= 1:
        return next(((c, v) for v, c in terms.items()), (sp.S.Zero, sp.S.Zero))
    scale, rest = content(combine(terms), lambda factor: not ctx.names.is_vector(factor))
    return (-scale, -rest) if rest.could_extract_minus_sign() else (scale, rest)


def magnitude(ctx: Context, scalar: Expr) -> Expr:
    """The absolute value, without the bars on each factor whose sign is known."""
    if scalar.is_Mul:
        return sp.Mul(*(magnitude(ctx, factor) for factor in scalar.args))
    if isinstance(scalar, norm) or ctx.evident(scalar, ">=", 0):
        return scalar
    return -scalar if ctx.obvious(relation(scalar, "<=", 0)) else build(sp.Abs, scalar)


def _dot(ctx: Context, left: Expr, right: Expr) -> Expr:
    (a, u), (b, v) = _scaled(ctx, left), _scaled(ctx, right)
    return a * b * (norm(u) ** 2 if u == v else dot(*sorted((u, v), key=sp.default_sort_key)))


def _binder(ctx: Context, node: Basic) -> Iterator[Stage]:
    lo, hi = (normal(ctx, end) for end in limits(node))
    moved, head, terms = with_limits(node, lo, hi), node.func, hi - lo + 1
    yield moved, lambda: by_rewriting(ctx, node, moved, *normal_equations(ctx, *limits(node)))
    if (joined := unrolled(moved)) is not None:
        yield _normalised(ctx, joined)
        return
    inner, index = ctx.enter(lo, hi)
    raw = body_at(node, index)
    body = normal(inner, raw)

    def written(part: Expr) -> Expr:
        return over(head, part, index, lo, hi)

    def termwise(equation: Reason) -> Sequent:
        each = for_all(ctx, lo, hi, equation())
        return using(compare_terms(written(1), each.formula.args[0], ctx.names), each)

    def bind(part: Expr) -> Expr:
        standard = ctx.work.bound_index(height(part))
        return over(head, substitute(part, {index: standard}), standard, lo, hi)

    def varies(part: Basic) -> bool:
        # What is undefined may stand in an empty sum, and must not be taken out of it.
        return index in free(part) or not (ctx.ordered(lo, hi) or ctx.defined(part))

    yield written(body), partial(termwise, partial(why_normal, inner, raw))
    if head is ForAll:
        return
    if terms.is_infinite or (head is not sp.Sum and varies(body)):
        yield bind(body), None
    elif head is not sp.Sum:
        value = power(body, length(ctx, lo, hi)) if head is sp.Product else body
        yield value, partial(_counted, ctx, written(body), value)
    else:
        factors = (f for term in sp.Add.make_args(body) for f in sp.Mul.make_args(term))
        pairs = ((f, _separated(inner, f, index)) for f in factors if index in free(f))
        apart = {old: new for old, new in pairs if old != new}
        terms = (sp.Mul.make_args(term) for term in sp.Add.make_args(body))
        spread = sp.Add(*(sp.Mul(*(apart.get(f, f) for f in t)) for t in terms)) if apart else body
        equations = tuple(relation(old, "=", new) for old, new in apart.items())
        yield (
            written(spread),
            partial(termwise, partial(equal, body, spread, equations, inner.names)),
        )

        def total(monomial: Expr) -> Stage | None:
            if monomial != 1:
                return None
            return (count := length(ctx, lo, hi)), partial(_counted, ctx, bind(monomial), count)

        yield _averaged(ctx, spread, varies, bind, total)


def unrolled(node: Basic) -> Basic | None:
    """A binder over a few indices, written out."""
    (lo, hi), join = limits(node), JOINS[node.func]
    count = hi - lo + 1
    if not count.is_Integer or count > UNROLLED or (count <= 0 and join in (sp.Max, sp.Min)):
        return None
    terms = [body_at(node, lo + n) for n in range(count)]
    return terms[0] if len(terms) == 1 else build(join, *terms) if terms else join.identity


def _counted(ctx: Context, node: Expr, value: Expr) -> Sequent:
    """For a binder whose terms do not vary."""
    (lo, hi), theorem = limits(node), constant_terms(node, ctx.names)
    if are_alike(ctx, theorem.formula.rhs, value):
        return theorem
    count = relation(maximum(0, hi - lo + 1), "=", hi - lo + 1)
    return chained(
        ctx, node, value, theorem, equal(theorem.formula.rhs, value, (count,), ctx.names)
    )


def _separated(ctx: Context, factor: Expr, index: Symbol) -> Expr:
    """The factor with the parts that do not hold the index as factors of their own."""

    def fixed(part: Basic) -> bool:
        return index not in free(part)

    base, exponent = factor.as_base_exp()
    if fixed(base) and exponent.is_Add and ctx.obvious(relation(base, ">", 0)):
        constant = sp.Add(*filter(fixed, exponent.args))
        return power(base, constant) * power(base, exponent - constant)
    if not (fixed(exponent) and (base.is_Add or base.is_Mul)):
        return factor
    scale, rest = content(base, fixed)
    if not (exponent.is_Integer or ctx.obvious(relation(scale, ">", 0))):
        return factor
    parts = sp.Mul.make_args(rest)
    if not all(ctx.evident(part, ">", 0) for part in parts if rest.is_Mul):
        parts = (rest,)
    return sp.Mul(*(power(part, exponent) for part in (scale, *parts)))


def _averaged(
    ctx: Context,
    body: Expr,
    varies: Test,
    written: Callable[[Expr], Expr],
    special: Callable[[Expr], Stage | None],
) -> Stage:
    """By linearity. The average of a monomial is as it is `written`, unless it is `special`."""
    found: dict[Expr, Stage] = {}

    def total(monomial: Expr) -> Expr:
        if stage := special(monomial):
            found[monomial] = stage
        return stage[0] if stage else written(monomial)

    def reason() -> Sequent:
        pairs = ((written(monomial), *stage) for monomial, stage in found.items())
        needed = [(a, b, why) for a, b, why in pairs if not are_alike(ctx, a, b)]
        equations = [chained(ctx, a, b, why()) for a, b, why in needed if why]
        return by_rewriting(ctx, _linear(ctx, body, varies, written), value, *equations)

    return (value := _linear(ctx, body, varies, total)), reason


def _linear(ctx: Context, body: Expr, varies: Test, total: Callable[[Expr], Expr]) -> Expr:
    """A linear operation on the body, given its value `total` on each monomial."""

    def apply(monomial: Expr) -> Expr:
        products = (factor for factor in sp.Mul.make_args(monomial) if isinstance(factor, dot))
        ways = [
            (p, *p.args[::way]) for p in products for way in (1, -1) if not varies(p.args[::way][0])
        ]
        # The square of such a norm holds further inner products with a fixed side.
        norms = (atom.args[0] for atom in atoms(monomial) if isinstance(atom, norm))
        mixed = any(not varies(v) for each in norms for v in collect(each, ctx.names.is_vector))
        if len(ways) != 1 or mixed or ctx.names.is_vector(monomial):
            return total(monomial)
        [(product, fixed, moving)] = ways
        return _dot(ctx, fixed, _linear(ctx, monomial / product * moving, varies, total))

    def opens(bracket: Expr) -> bool:
        return has_atoms(bracket) or _has_vectors(ctx, bracket) or ctx.is_random(bracket)

    return sp.Add(*(c * apply(m) for m, c in collect(body, varies, opens).items()))


def _expectation(ctx: Context, node: Expect) -> Iterator[Stage]:
    conditions = tuple(
        sorted({normal(ctx.surely, c) for c in node.args[1:]}, key=sp.default_sort_key)
    )
    body = normal(ctx.surely, node.args[0])

    def written(monomial: Expr) -> Expr:
        return Expect(monomial, *conditions)

    def inside() -> Sequent:
        parts = (part for arg in node.args for part in (arg.args if is_past(arg) else [arg]))
        equations = (for_sure(ctx, each) for each in normal_equations(ctx.surely, *parts))
        return by_rewriting(ctx, node, written(body), *equations)

    def total(monomial: Expr) -> Stage | None:
        if monomial == 1:
            return monomial, None
        if isinstance(monomial, sp.Sum) and not limits(monomial)[1].is_infinite:
            _, index = ctx.enter(*limits(monomial))
            return _normalised(
                ctx, over(sp.Sum, written(body_at(monomial, index)), index, *limits(monomial))
            )
        if isinstance(monomial, Expect):
            terms, finer = monomial.args[0], monomial.args[1:]
            if all(ctx.reveals(finer, c) for c in conditions) and may_tower(ctx, terms, finer):
                value, nested = normal(ctx, written(terms)), written(monomial)
                return value, lambda: chained(
                    ctx, nested, value, towered(ctx, nested), why_normal(ctx, written(terms))
                )
        if split := split_mean(ctx.surely, whole := written(monomial)):
            value = normal(ctx, split[0])
            return value, lambda: chained(ctx, whole, value, split[1](), why_normal(ctx, split[0]))
        return None

    yield written(body), inside

    def varies(part: Basic) -> bool:
        return ctx.is_random(part, conditions)

    def taken_out() -> Sequent:
        """With the earlier pasts among the conditions, the kernel sees what is known."""
        plain, longer = _linear(ctx, body, varies, written), recalled(ctx, written(body), body)
        if longer is None:
            return by_rewriting(ctx, written(body), plain)
        shortening = []

        def lengthened(monomial: Expr) -> Expr:
            if (equation := recalled(ctx, written(monomial), body)) is None:
                return written(monomial)
            short, long = equation.formula.args
            shortening.append(rearrange(equation, relation(long, "=", short), (), False, ctx.names))
            return long

        # Terms may cancel only once they are short again, so that is done last.
        split = _linear(ctx, body, varies, lengthened)
        ways = (
            by_rewriting(ctx, longer.formula.rhs, split),
            by_rewriting(ctx, split, plain, *shortening),
        )
        return chained(ctx, written(body), plain, longer, *ways)

    drawn = (source.term for source in sources(body, ctx.names.random) if conditions)
    if (body.has(Expect) and any(map(is_past, conditions))) or any(
        term not in conditions and ctx.known_value(term, conditions) for term in drawn
    ):
        yield _linear(ctx, body, varies, written), taken_out
    yield _averaged(ctx, body, varies, written, total)

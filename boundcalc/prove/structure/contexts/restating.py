"""The steps that a paper leaves to its reader: restating a formula, and adding some up.

Each is first tried as one rule of the kernel, and then with the formulas in normal form.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using, weakened
from ....kernel.rules.connectives import assume, deduce, detach, either, imply, split
from ....kernel.rules.quantifiers import instantiate, specialise
from ....kernel.rules.rearranging import add_up, equal, rearrange, rewritten
from ....kernel.sequents import Rejected, Sequent, require
from ....kernel.statements import Known, Surely
from ....terms.build import relation, substitute
from ....terms.logic import operands, plain_logic
from ....terms.nodes import Expect, ForAll, Indicator, dot, norm, subterms
from .atoms import body_at, conjuncts, limits, unique
from .context import Context
from .normal_form import are_alike, for_all, for_sure, normal, normal_equations, unrolled
from .to_scalar import derived

Multiple = tuple[Expr | int, Sequent]


def rephrased(
    ctx: Context, theorem: Sequent, goal: Boolean, *equations: Sequent, back: bool = False
) -> Sequent:
    """The kernel's `rearrange`, by theorems."""
    if theorem.statement == goal:
        return theorem
    statements = tuple(each.statement for each in equations)
    return using(rearrange(theorem, goal, statements, back, ctx.names), *equations)


def _put(formula: Boolean, equations: list[Sequent]) -> Boolean:
    return rewritten(formula, tuple(each.statement for each in equations))


def restated(ctx: Context, theorem: Sequent, goal: Boolean, *equations: Sequent) -> Sequent:
    """What the theorem says, or a part of it, once the equations have rewritten it."""
    if equations:
        theorem = rephrased(ctx, theorem, _put(theorem.formula, [*equations]), *equations)
    source = theorem.formula
    if Known(source).shows(goal):
        return weakened(theorem, goal)
    if isinstance(plain_logic(source), sp.Or) and isinstance(plain_logic(goal), sp.Or):
        # An option need be defined only where it holds.
        options = (operands(sp.Or, plain_logic(formula)) for formula in (source, goal))
        return either(theorem, tuple(weakened(each, goal) for each in _matched(ctx, *options)))
    if are_alike(ctx, source, goal):
        return rephrased(ctx, theorem, goal)
    if (plain := _spelt_out(ctx, goal)) != goal:
        return rephrased(ctx, restated(ctx, theorem, plain), goal)
    if (plain := _spelt_out(ctx, source)) != source:
        return restated(ctx, rephrased(ctx, theorem, plain), goal)
    if isinstance(goal, sp.And):
        return deduce(goal, tuple(restated(ctx, theorem, part) for part in goal.args))
    if isinstance(source, sp.And):
        wanted = set(conjuncts(normal(ctx, goal)))
        for part in sorted(
            conjuncts(source), key=lambda p: wanted.isdisjoint(conjuncts(normal(ctx, p)))
        ):
            with suppress(Rejected):
                return restated(ctx, weakened(theorem, part), goal)
    if isinstance(goal, ForAll) and isinstance(source, ForAll):
        lo, hi = (normal(ctx, end) for end in limits(goal))
        inner, index = ctx.enter(lo, hi)
        each = restated(inner, specialise(theorem, index, inner.names), body_at(goal, index))
        return rephrased(
            ctx, for_all(ctx, lo, hi, each), goal, *normal_equations(ctx, goal), back=True
        )
    if isinstance(goal, sp.Implies) and isinstance(source, sp.Implies) and goal.has(ForAll):
        inner = ctx.assuming(normal(ctx, goal.args[0]))
        premise = restated(ctx, assume(goal.args[0]), source.args[0])
        conclusion = inner.closed(restated(inner, detach(theorem), goal.args[1]))
        return imply(goal.args[0], ctx.names.integers, using(conclusion, premise))
    require(not (source.has(ForAll) or goal.has(ForAll)), "the formulas differ")
    return _in_normal_form(ctx, goal, [(sp.S.One, theorem)])


def _matched(ctx: Context, options: list[Boolean], goals: list[Boolean]) -> Iterator[Sequent]:
    """From each of some options, one of the goals."""
    for option in options:
        near = [goal for goal in goals if are_alike(ctx, option, goal)]
        near = near or [g for g in goals if are_alike(ctx, normal(ctx, option), normal(ctx, g))]
        inner = ctx.assuming(option)
        yield (
            inner.closed(restated(inner, assume(option), near[0]))
            if near
            else inner.established(sp.Or(*goals, evaluate=False))
        )


def _spelt_out(ctx: Context, formula: Boolean) -> Boolean:
    """With a norm for an equation between vectors, and with no quantifier over a few indices."""
    if isinstance(formula, sp.Eq) and any(map(ctx.names.is_vector, formula.args)):
        return relation(norm(formula.lhs - formula.rhs), "=", 0)
    short = unrolled(formula) if isinstance(formula, ForAll) else None
    return formula if short is None else short


def added(ctx: Context, goal: Boolean, *multiples: Multiple | Sequent) -> Sequent:
    """A comparison whose `gap` is the sum of the theorems' gaps, or of multiples of them."""
    pairs = [(sp.S.One, m) if isinstance(m, Sequent) else (sp.S(m[0]), m[1]) for m in multiples]
    with suppress(Rejected):
        return _sum(ctx, goal, pairs)
    return _in_normal_form(ctx, goal, pairs)


def _sum(ctx: Context, goal: Boolean, pairs: list[tuple[Expr, Sequent]]) -> Sequent:
    theorem = add_up(goal, tuple((m, each.formula) for m, each in pairs), ctx.names)
    return using(theorem, *(each for _, each in pairs))


def _in_normal_form(ctx: Context, goal: Boolean, pairs: list[tuple[Expr, Sequent]]) -> Sequent:
    def normalised(theorem: Sequent) -> Sequent:
        equations = normal_equations(ctx, theorem.formula)
        return rephrased(ctx, theorem, _put(theorem.formula, equations), *equations)

    equations, theorem = normal_equations(ctx, goal), None
    plain, pairs = _put(goal, equations), [(normal(ctx, m), normalised(each)) for m, each in pairs]
    if len(pairs) == 1 and are_alike(ctx, pairs[0][1].formula, plain):
        return rephrased(ctx, pairs[0][1], goal, *equations, back=True)
    for way in (1, -1) if isinstance(plain, sp.Eq) else (1,):
        with suppress(Rejected):
            theorem = theorem or _sum(ctx, plain, [(way * m, each) for m, each in pairs])
    if not theorem:
        facts = (rephrased(ctx, each, normal(ctx, each.formula)) for _, each in pairs)
        theorem = derived(ctx, normal(ctx, plain), *facts)
    return rephrased(ctx, theorem, goal, *equations, back=True)


def equation(ctx: Context, left: Expr, right: Expr, *links: Multiple | Sequent) -> Sequent:
    """That two terms are equal, by equations that lead from the left one to the right."""
    return added(ctx, relation(left, "=", right), *links)


def expanded(ctx: Context, term: Expr, expand: Callable[[Expr], Expr]) -> Sequent:
    """That a term equals what `expand` makes of it by multiplying out.

    SymPy takes a power into the branches of a case distinction, and the canonical form does not.
    So a variable stands for each such factor until the term has been multiplied out.
    """
    factors = unique(_set_aside(ctx, term))
    stand_ins = {factor: Symbol(f"#f{n}") for n, factor in enumerate(factors)}
    general = substitute(term, stand_ins)
    theorem = equal(general, expand(general), (), ctx.names)
    pairs = tuple((x, factor) for factor, x in stand_ins.items())
    return instantiate(theorem, pairs, ctx.names.integers) if pairs else theorem


def _set_aside(ctx: Context, node: Basic) -> Iterator[Expr]:
    """The scalar case distinctions, and the means, since `instantiate` takes none."""
    if isinstance(node, sp.Piecewise | Expect) and not ctx.names.is_vector(node):
        yield node
    elif isinstance(node, sp.Add | sp.Mul | sp.Pow | norm | dot):
        for arg in node.args:
            yield from _set_aside(ctx, arg)


def in_cases(ctx: Context, condition: Boolean, yes: Sequent, no: Sequent) -> Sequent:
    return split(condition, ctx.names.integers, yes, no)


@dataclass(frozen=True)
class Rewriting:
    """Equations to put into formulas. One with no reason is a side condition."""

    ctx: Context
    equations: Mapping[Boolean, Reason | None]
    # Whether they hold in `ctx.surely`, and so under expectations too.
    sure: bool = False

    def of(self, formula: Basic) -> Basic:
        return rewritten(formula, tuple(Surely(e) if self.sure else e for e in self.equations))

    def forth(self, theorem: Sequent) -> Sequent:
        """From a formula to what is made `of` it."""
        source = theorem.formula
        return rephrased(self.ctx, theorem, self.of(source), *self.theorems(source))

    def back(self, theorem: Sequent, goal: Boolean) -> Sequent:
        """To a formula, from what is made `of` it, perhaps in normal form."""
        theorem = restated(self.ctx, theorem, self.of(goal))
        return rephrased(self.ctx, theorem, goal, *self.theorems(goal), back=True)

    def theorems(self, formula: Basic) -> list[Sequent]:
        parts, sure = set(subterms(formula)), self.sure and formula.has(Expect)
        parts |= {
            Indicator(test) for p in parts if isinstance(p, sp.Piecewise) for _, test in p.args
        }
        home = self.ctx.surely if sure else self.ctx
        used = (
            why() if why else home.established(e)
            for e, why in self.equations.items()
            if e.lhs in parts
        )
        return [for_sure(self.ctx, each) if sure else each for each in used]

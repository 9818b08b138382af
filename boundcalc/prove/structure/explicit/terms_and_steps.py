"""An explicit sum or product, and the two ways to show something of it: by terms and by steps."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Later, Reason, weakened
from ....kernel.canonical import JOINS
from ....kernel.rules.connectives import assume
from ....kernel.rules.indices import induct, reindex, split_range
from ....kernel.rules.quantifiers import specialise
from ....kernel.sequents import Sequent
from ....terms.build import power, relation, substitute
from ....terms.nodes import ForAll, free
from ....terms.summands import exponentials
from ...wording import said
from ..contexts.atoms import height, limits, over
from ..contexts.context import DIRECT, Context
from ..contexts.normal_form import for_all, normal
from ..contexts.restating import Rewriting, added, restated
from ..gathering.gathered_facts import Pool
from ..gathering.sums_and_means import Average

UPPER, LOWER = 1, -1
SIGNS = {UPPER: "<=", LOWER: ">="}


class Estimate(NamedTuple):
    """A value of, or a bound on, a sum or product. It may hold simpler sums."""

    fact: Relational
    reason: Reason

    @property
    def value(self) -> Expr:
        return self.fact.rhs

    def add_to(self, pool: Pool) -> None:
        pool.add(self.fact, self.reason)


def shown(ctx: Context, formula: Boolean, depth: int = DIRECT) -> Reason | None:
    """Why a formula holds, which need be neither normal nor known to be defined."""
    if formula.has(sp.zoo, sp.nan, sp.I) or not ctx.defined(formula):
        return None
    if not height(formula) and ctx.obvious(formula):
        return partial(ctx.established, formula)
    reason = ctx.prove(normal(ctx, formula), depth)
    return reason and (lambda: restated(ctx, reason(), formula))


@dataclass(frozen=True)
class Explicit:
    """The `atom`, as the term `body` at each index of a range."""

    atom: Expr
    average: Average
    body: Expr
    is_mirrored: bool = False

    @classmethod
    def of(cls, ctx: Context, atom: Expr) -> "Explicit":
        average = Average.of(ctx, atom)
        return cls(atom, average, average.body(atom))

    @property
    def ctx(self) -> Context:
        return self.average.outer

    @property
    def index(self) -> Symbol:
        return self.average.index

    @property
    def lo(self) -> Expr:
        return self.average.scope[0]

    @property
    def hi(self) -> Expr:
        return self.average.scope[1]

    def at(self, position: Expr, term: Expr | None = None) -> Expr:
        return substitute(self.body if term is None else term, {self.index: position})

    def until(self, end: Expr) -> Expr:
        return over(self.atom.func, self.body, self.index, self.lo, end)

    def mirrored(self) -> "Explicit":
        """The same terms from the last to the first, counted from 0."""
        average = Average.over(self.ctx, sp.S.Zero, self.hi - self.lo)
        body = self.at(self.hi - average.index)
        return replace(self, average=average, body=body, is_mirrored=True)

    @cached_property
    def geometric(self) -> tuple[Expr, Expr] | None:
        """The ratio of the term's geometric part, and the weight that this multiplies."""
        found, weight = exponentials(self.body, self.index)
        ratios = [factor.ratio for factor in found]
        return (sp.Mul(*ratios), weight) if all(map(self.ctx.defined, ratios)) else None

    def estimate(
        self, sign: str, value: Expr, words: str, justify: Reason, *formulas: Expr
    ) -> Estimate:
        """`justify` may leave its side conditions open, and spell the sum in any way."""
        ctx, atom, fact = self.ctx, self.atom, relation(self.atom, sign, normal(self.ctx, value))

        def reason() -> Sequent:
            flips = [reindex(atom, limits(atom)[1], True, ctx.names)] if self.is_mirrored else []
            turned = Rewriting(ctx, {flip.formula: partial(ctx.closed, flip) for flip in flips})
            return said(ctx.closed(turned.back(justify(), fact)), words, *formulas)

        return Estimate(fact, Later(reason))

    def each(self, lhs: Expr, sign: str, rhs: Expr) -> Reason | None:
        """Why a relation holds at every index."""
        return shown(self.average.inner, relation(lhs, sign, rhs))

    def by_terms(self, sign: str, other: Expr, words: str, each: Reason) -> Estimate:
        """Compared with the sum of other terms."""
        head = self.atom.func
        total = over(head, other, self.index, self.lo, self.hi)
        return self.estimate(sign, total, words, lambda: self.average.compared(each(), head))

    def step(self, sign: str, bound: Expr, first: bool) -> tuple[Context, Boolean]:
        """That one more term keeps the partial sums to a bound, which holds the index."""
        inner, _ = self.ctx.enter(self.lo + int(first), self.hi)
        longer = JOINS[self.atom.func](self.at(self.index - 1, bound), self.body)
        return inner, relation(longer, sign, bound)

    def by_steps(self, sign: str, bound: Expr, first: bool, step: Reason) -> Sequent:
        """By induction on the upper limit, from no term or from the `first`."""
        ctx, k, start = self.ctx, self.index, self.lo - 1 + int(first)
        links = for_all(ctx, start + 1, self.hi, weakened(step(), self.step(sign, bound, first)[1]))
        inner, _ = ctx.enter(start, self.hi - 1)
        claim = relation(self.until(k), sign, bound)
        history, goal = ForAll(claim, (k, start, k)), self.at(k + 1, claim)
        factor = self.at(k + 1) if isinstance(self.atom, sp.Product) else 1
        last = -1 if sign == ">=" else 1, split_range(goal.lhs, k, inner.names)
        earlier = factor, specialise(assume(history), k, inner.names)
        after = added(inner, goal, last, earlier, specialise(links, k + 1, inner.names))
        cases = ctx.established(self.at(start, claim)), inner.resting_on(history).closed(after)
        always = induct(ForAll(claim, (k, start, self.hi)), True, cases, ctx.names)
        return specialise(always, self.hi, ctx.names)

    def guessed(
        self, sign: str, bound: Expr, first: bool, words: str, *hints: Boolean
    ) -> Estimate | None:
        """`by_steps`, if the prover shows the step, perhaps from those of the hints that hold."""
        inner, goal = self.step(sign, bound, first)
        known = (normal(inner, hint) for hint in hints)
        inner = inner.knowing({fact: why for fact in known if (why := shown(inner, fact))})
        if not (found := shown(inner, goal)):
            return None
        step = Later(lambda: inner.closed(found()))
        value = self.at(self.hi, bound)
        return self.estimate(sign, value, words, lambda: self.by_steps(sign, bound, first, step))

    def extreme(self, term: Expr, side: int) -> tuple[Expr, Reason] | None:
        """The end at which a monotone part of the term is largest, or least, and why it is."""
        k, lo, hi = self.index, self.lo, self.hi
        for way, end, others in ((1, lo, (lo, hi - 1)), (-1, hi, (lo + 1, hi))):
            inner, _ = self.ctx.enter(*others)
            if step := shown(inner, relation(self.at(k + way, term), SIGNS[side], term)):
                claim = relation(term, SIGNS[side], self.at(end, term))
                return claim.rhs, partial(self._from_end, inner, claim, way, step)
        return None

    def _from_end(self, inner: Context, claim: Boolean, way: int, step: Reason) -> Sequent:
        k, names, start = self.index, inner.names, self.lo if way > 0 else self.hi
        history = ForAll(claim, (k, *(start, k)[::way]))
        after = added(inner, self.at(k + way, claim), specialise(assume(history), k, names), step())
        cases = self.ctx.established(self.at(start, claim)), inner.resting_on(history).closed(after)
        always = induct(ForAll(claim, (k, self.lo, self.hi)), way > 0, cases, self.ctx.names)
        return specialise(always, k, names)


def leading(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """A guess at c and p such that an algebraic formula is about c·x^p for large x."""
    if x not in free(expr) or expr == x:
        return (sp.S.One, sp.S.One) if expr == x else (expr, sp.S.Zero)
    if expr.is_Pow and x not in free(expr.exp):
        inner = leading(expr.base, x)
        return inner and (power(inner[0], expr.exp), inner[1] * expr.exp)
    parts = [part for arg in expr.args if (part := leading(arg, x))]
    if len(parts) < len(expr.args):
        return None
    if expr.is_Mul:
        return sp.Mul(*(c for c, _ in parts)), sp.Add(*(p for _, p in parts))
    if expr.is_Add and all(p.is_Rational for _, p in parts):
        top = max(p for _, p in parts)
        return sp.Add(*(c for c, p in parts if p == top)), top
    return None

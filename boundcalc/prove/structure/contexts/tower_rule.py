"""When the tower rule E[E[X | Y]] = E[X] may be used.

Each expectation that a claim writes is finite. The search makes up others, as when it splits
E[X − Y] into E[X] − E[Y], and these may not exist. That does no harm along one increasing chain of
conditionings (see the kernel's `Chained`). Off that chain, X is first shown to have a finite mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp
from sympy import Basic, Expr

from ....algebra.reasons import using
from ....kernel.rules.averages import recall, tower
from ....kernel.rules.connectives import oracle, surely
from ....kernel.rules.independence import take_as_known
from ....kernel.rules.rearranging import add_up, rearrange
from ....kernel.sequents import Sequent
from ....kernel.statements import Chained, Surely
from ....terms.build import relation, substitute
from ....terms.conditioning import Conditions, are_nested, is_one_chain
from ....terms.distributions import sources
from ....terms.nodes import BINDERS, Expect, ForAll, Indicator, dot, free, is_entry, is_past, norm
from ....terms.randomness import expectations
from .atoms import collect, free_names, gap, limits, nested_atoms, unique
from .context import Context


def may_tower(ctx: Context, body: Expr, through: Conditions) -> bool:
    """Whether the mean of `body` may be taken as the mean of its expectation given `through`."""
    work = ctx.work
    if work.once("one chain", lambda: is_one_chain(work.written)) or through in work.chain:
        return True
    if _has_moment(ctx.surely, body, 1):
        return True
    # An index that the search brought in stands for many conditionings.
    single = free_names(sp.Tuple(*through)) <= work.own_names
    if single and all(are_nested(through, other) for other in work.chain):
        work.chain.append(through)
        return True
    return False


def recalled(ctx: Context, mean: Expect, formula: Basic) -> Sequent | None:
    """The mean given those of the formula's pasts and terms that a hypothesis shows are known."""
    given, steps = mean.args[1:], list[Sequent]()

    def learn(node: Basic) -> None:
        for term in unique(source.term for source in sources(node, ctx.names.random)):
            last = steps[-1].formula.rhs if steps else mean
            if term in last.args[1:]:
                continue
            if is_past(term):
                plain = any(is_past(c) and (c.args[0] - term.args[0]).is_Integer for c in given)
                if not plain and ctx.reveals(given, term):
                    steps.append(recall(last, term, ctx.names))
            elif given and (found := ctx.known_value(term, given)):
                learn(found[0])
                last = steps[-1].formula.rhs if steps else mean
                steps.append(using(take_as_known(last, term, found[0], ctx.names), found[1]()))

    learn(sp.Tuple(formula, *(c for each in expectations(formula) for c in each.node.args[1:])))
    if len(steps) <= 1:
        return next(iter(steps), None)
    goal, links = relation(mean, "=", steps[-1].formula.rhs), [step.formula for step in steps]
    return using(add_up(goal, tuple((sp.S.One, link) for link in links), ctx.names), *steps)


def towered(ctx: Context, nested: Expect) -> Sequent:
    """The tower rule, where `may_tower` allowed it. The kernel checks one chain, and no moment."""
    inner, work, through = nested.args[0], ctx.work, nested.args[0].args[1:]
    if (longer := recalled(ctx, inner, nested)) is None:
        theorem = tower(nested, ctx.names)
    else:
        theorem = tower(Expect(longer.formula.rhs, *nested.args[1:]), ctx.names)
        equations = (Surely(longer.statement),)
        goal = relation(nested, "=", theorem.formula.rhs)
        theorem = rearrange(theorem, goal, equations, True, ctx.names)
        theorem = using(theorem, surely(longer, ctx.names.random))
    fixed = all(is_past(c) or free_names(c) <= work.own_names - work.freed for c in through)
    if fixed and (is_one_chain(work.written) or through in work.chain):
        return theorem
    needs = (need for need in theorem.hypotheses if isinstance(need, Chained))
    return using(theorem, *(oracle("integrability", (), need) for need in needs))


def _has_moment(ctx: Context, body: Expr, order: int, supposed: Expr | None = None) -> bool:
    """Whether the first or second moment is finite, if that of `supposed` is.

    It is shown by sums, Cauchy–Schwarz and induction, from the claim's expectations and equations.
    """

    def compute() -> bool:
        parts = _said_of(ctx, body)
        zeros = [gap(part) for part in parts if isinstance(part, sp.Eq)]
        known: dict[int, list[Expr]] = {1: [*zeros], 2: [*zeros]}
        known[order] += [] if supposed is None else [supposed]
        known[1] += [x for part in parts if isinstance(part, Expect) for x in (part, part.args[0])]
        means = _solved(ctx, known[1])
        bases = (m.base for m in means if m.is_Pow and m.exp == 2)
        known[2] += [b.args[0] if isinstance(b, norm | sp.Abs) else b for b in bases]
        moments = _Moments(ctx, means, _solved(ctx, known[2]), supposed is None)
        return moments.has(body, order) or (
            order == 1 and any(moments.has(rest, 1) for rest in _peeled(ctx, body, parts))
        )

    return bool(ctx.remember(("moment", body, order, supposed), compute))


def _said_of(ctx: Context, wanted: Expr) -> list[Basic]:
    written = enumerate(ctx.work.written)  # the goal comes first
    return [part for n, formula in written for part in _parts(ctx, formula, wanted, n > 0)]


def _peeled(ctx: Context, body: Expr, parts: list[Basic]) -> Iterator[Expr]:
    """Each W for which the body is W·Z, where Z ≥ 0 has a bounded mean given what determines W.

    Then E|WZ| is at most that bound times E|W|. By a recurrence, Z may also be 1.
    """
    values = {
        part.lhs: part.rhs for part in parts if isinstance(part, sp.Eq) and is_entry(part.lhs)
    }
    forms = unique((body, *(substitute(body, {entry: values[entry]}) for entry in values)))
    yield from forms[1:]
    said = _said_of(ctx, sp.Tuple(*forms))
    for bound in (part for part in said if isinstance(part, sp.Le | sp.Ge | sp.Eq)):
        mean, level = bound.args[::-1] if isinstance(bound, sp.Ge) else bound.args
        if not isinstance(mean, Expect) or ctx.is_random(level):
            continue
        factor, *given = mean.args
        if not ctx.names.is_vector(factor) and ctx.evident(factor, ">=", 0):
            rests = (sp.powsimp(sp.expand(form / factor, multinomial=False)) for form in forms)
            yield from (rest for rest in rests if not ctx.is_random(rest, tuple(given)))


def _parts(ctx: Context, node: Basic, wanted: Expr, asserted: bool) -> Iterator[Basic]:
    """A formula's expectations and sure comparisons, where they may hold the wanted entries."""
    if asserted and isinstance(node, sp.Le | sp.Ge) and expectations(node):
        yield node
    asserted = asserted and isinstance(node, ForAll | sp.And | sp.Eq)
    if not (asserted or expectations(node)) or isinstance(node, sp.Piecewise | sp.Or | sp.Implies):
        return
    if isinstance(node, Expect) or (asserted and isinstance(node, sp.Eq)):
        yield node
    if isinstance(node, BINDERS):
        inside, (index, lo, hi) = node.args
        shifts = {arg - index for entry in _entries(inside) for arg in entry.args}
        picks = {arg for entry in _entries(wanted) for arg in entry.args}
        places = {pick - shift for pick in picks for shift in shifts if index not in free(shift)}
        for place in sorted(places, key=sp.default_sort_key):
            fixed = ctx.names.is_integer(place) and not ctx.is_random(place)
            if fixed and ctx.ordered(lo, place) and ctx.ordered(place, hi):
                yield from _parts(ctx, substitute(inside, {index: place}), wanted, asserted)
    elif not isinstance(node, Expect):
        for arg in node.args:
            yield from _parts(ctx, arg, wanted, asserted and isinstance(node, sp.And))


def _by_induction(ctx: Context, part: Expr, order: int) -> bool:
    """Whether the moment is finite at the start of a hypothesis's range, and stays so."""
    entries = _entries(part)
    if not entries or any(len(entry.args) != 1 for entry in entries):
        return False
    [t] = entries[0].args
    if ctx.is_random(t) or not all((entry.args[0] - t).is_Integer for entry in entries):
        return False

    def at(position: Expr) -> Expr:
        return substitute(part, {e: e.func(e.args[0] - t + position) for e in entries})

    ranges = unique(limits(rule) for rule in ctx.work.written[1:] if isinstance(rule, ForAll))
    for (lo, hi), shift in product(ranges if ctx.names.is_integer(t) else (), (0, -1, 1)):
        if ctx.ordered(lo + shift, t) and ctx.ordered(t, hi + shift + 1):
            inner, k = ctx.enter(lo, hi)
            first, this, following = (at(place + shift) for place in (lo, k, k + 1))
            starts = _has_moment(ctx, first, order, sp.S.Zero)
            if starts and _has_moment(inner, following, order, this):
                return True
    return False


def _entries(node: Basic) -> list[Basic]:
    return [atom for atom in nested_atoms(node) if is_entry(atom)]


def _terms(ctx: Context, formula: Expr) -> dict[Expr, Expr]:
    terms = collect(formula, ctx.is_random, ctx.is_random)
    return {monomial: factor for monomial, factor in terms.items() if monomial != 1}


def _solved(ctx: Context, members: list[Expr]) -> set[Expr]:
    """The random monomials that lie in a linear space, given some of its members."""
    rows, found = [_terms(ctx, member) for member in members], set[Expr]()

    def is_left(monomial: Expr, row: dict[Expr, Expr]) -> bool:
        factor = row[monomial]
        if row.keys() - found != {monomial} or ctx.names.is_vector(factor):
            return False
        return ctx.evident(factor, ">", 0) or ctx.evident(factor, "<", 0)

    while new := {monomial for row in rows for monomial in row if is_left(monomial, row)}:
        found |= new
    return found


@dataclass(frozen=True)
class _Moments:
    ctx: Context
    # Monomials with a finite mean, and with a finite mean square.
    means: set[Expr]
    squares: set[Expr]
    inductive: bool

    def has(self, formula: Expr, order: int) -> bool:
        return all(
            self._is_evident(part, order)
            or (self.inductive and _by_induction(self.ctx, part, order))
            for part in _terms(self.ctx, formula)
        )

    def _is_evident(self, part: Expr, order: int) -> bool:
        if part in self.squares or (order == 1 and part in self.means):
            return True
        if isinstance(part, norm | sp.Abs | Expect):
            return self.has(part.args[0], order)
        factors = [f for f in sp.Mul.make_args(part) if not isinstance(f, Indicator)]
        if len(factors) < len(sp.Mul.make_args(part)):
            return self.has(sp.Mul(*factors), order)
        if isinstance(part, dot):
            factors = list(part.args)
            if not all(map(self.ctx.is_random, factors)):
                return all(self.has(side, order) for side in factors)
        elif part.is_Pow and part.exp == 2:
            factors = [part.base] * 2
        return order == 1 and len(factors) == 2 and all(self.has(f, 2) for f in factors)

"""The one door to the scalar prover: each atom becomes a variable, and is put back afterwards."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....algebra.signs import Signs
from ....core.budget import Effort, OutOfTime
from ....kernel.rules.connectives import assume
from ....kernel.rules.quantifiers import instantiate
from ....kernel.rules.rearranging import rearrange
from ....kernel.rules.vectors import gram_minor
from ....kernel.statements import free_names
from ....kernel.theorems import Rejected, Theorem
from ....terms.build import build, substitute
from ....terms.claims import Claim
from ....terms.nodes import norm
from ...scalar import UNHURRIED, prove_scalar
from .atoms import COMPARISONS, atoms, free, gap, has_atoms, unique, unsquared_in
from .condensing import Substitution, condensed
from .context import Context, Exhausted, Work
from .normal_form import are_alike
from .remarks import unsaid

# The part of the time left that one hard scalar claim may take.
_DEEP_SHARE = 0.4
_MOST_ANSWERS = 2000
# At a bounded effort, the scalar prover's answer depends on the claim alone.
_answers: dict[tuple[Claim, Effort], Reason | None] = {}


def by_algebra(
    ctx: Context, goal: Boolean, given: Iterable[Boolean], effort: Effort
) -> Reason | None:
    """The theorem rests on some of `given`, and on what its terms need."""
    if not _has_values(ctx, goal):
        return None
    work, formulas = ctx.work, (goal, *given)
    plain, names = ctx.abstracted(formulas)
    found = unique(atom for formula in formulas for atom in atoms(formula))
    bare = unsquared_in(formulas)
    squares = {n: work.variable(n**2) for n in found if isinstance(n, norm) and n not in bare}
    roots = {work.abstract(n): sp.sqrt(square) for n, square in squares.items()}
    abstract = [_in_squares(formula, roots) for formula in plain]
    stand_ins = (*map(work.abstract, found), *squares.values())
    near = frozenset().union(*(free(f) for f in abstract if not free(f).isdisjoint(stand_ins)))
    defined = [f.lhs for f in abstract[1:] if isinstance(f, sp.Eq) and f.lhs.is_Symbol]
    reals = [
        x for x in unique((*stand_ins, *defined)) if x in near and x.name not in names.integers
    ]
    short, facts, steps = condensed(abstract[0], abstract[1:], reals)
    proof = _attempt(work, claim := Claim(short, tuple(facts), names), effort)
    spell_out = effort > Effort.QUICK or not has_atoms(goal)
    if not proof and spell_out and _mentions(claim, work.meanings):
        steps.append(step := Substitution(work.meanings, None, short, facts))
        proof = _attempt(work, Claim(step.put(short), tuple(map(step.put, facts)), names), effort)

    def reason(proof: Reason) -> Theorem:
        theorem = proof()
        # Where the substitutions leave nothing to prove, the facts that they used say it all.
        plain = short in facts or (isinstance(short, COMPARISONS) and gap(short).is_Rational)
        theorem = unsaid(theorem) if plain else theorem
        for step in reversed(steps):
            theorem = step.undone(theorem, names)
        return _concrete(ctx, theorem, abstract, formulas)

    return proof and partial(reason, proof)


def by_signs_of(ctx: Context, goal: Boolean, given: list[Boolean]) -> Reason | None:
    """The same, where it takes no search."""
    if not _has_values(ctx, goal):
        return None
    abstract, names = ctx.abstracted(formulas := (goal, *given))
    reason = Signs(abstract[1:], names).why(abstract[0])
    return reason and (lambda: _concrete(ctx, reason(), abstract, formulas))


def _has_values(ctx: Context, goal: Boolean) -> bool:
    """An atom in one branch of a case distinction may be defined in that case alone."""
    return not goal.has(sp.Piecewise) or all(map(ctx.defined, atoms(goal)))


def why_obvious(ctx: Context, goal: Boolean) -> Theorem | None:
    if not (reason := ctx.signs.why(ctx.work.abstract(goal))):
        return why_obvious(ctx.parent, goal) if ctx.parent and ctx.obvious(goal) else None
    formulas = (goal, *(fact for fact in ctx.facts if len(atoms(fact)) == 1))
    return _concrete(ctx, reason(), [*map(ctx.work.abstract, formulas)], formulas)


def derived(ctx: Context, goal: Boolean, *theorems: Theorem) -> Theorem:
    """A routine step of scalar algebra, which must not fail."""
    theorems += tuple(gram_minor(n.args, ctx.names) for n in atoms(goal) if isinstance(n, norm))
    formulas = (goal, *(theorem.formula for theorem in theorems))
    for given in (formulas, (*formulas, *(fact for fact in ctx.facts if len(atoms(fact)) <= 1))):
        abstract, names = ctx.abstracted(given)
        effort = Effort.QUICK if given is formulas else Effort.NORMAL
        if proof := prove_scalar(Claim(abstract[0], abstract[1:], names), UNHURRIED.at(effort)):
            return using(_concrete(ctx, unsaid(proof()), abstract, given), *theorems)
    raise Rejected("a step does not follow by algebra")


def _concrete(
    ctx: Context, theorem: Theorem, abstract: Iterable[Boolean], formulas: tuple[Boolean, ...]
) -> Theorem:
    """With the atoms back. The first of the formulas is the goal, and the rest are hypotheses."""
    held = free_names((theorem.statement, *theorem.hypotheses)).union(
        n for n, _ in theorem.declared
    )
    values = {x: term for term, x in ctx.work.variables.items() if x.name in held}
    if not values:
        return theorem
    pairs = list(zip(abstract, formulas, strict=True))[1:]
    used = [(substitute(a, values), fact) for a, fact in pairs if a in theorem.hypotheses]
    theorem = instantiate(theorem, tuple(values.items()), ctx.names.integers)
    lemmas = [_respelt(ctx, assume(fact), spelt) for spelt, fact in used if spelt != fact]
    return _respelt(ctx, using(theorem, *lemmas), formulas[0])


def _respelt(ctx: Context, theorem: Theorem, goal: Boolean) -> Theorem:
    if theorem.statement == goal:
        return theorem
    if are_alike(ctx, theorem.formula, goal):
        return rearrange(theorem, goal, (), False, ctx.names)
    return derived(ctx, goal, theorem)


def _attempt(work: Work, claim: Claim, effort: Effort) -> Reason | None:
    def compute() -> Reason | None:
        work.claims_left -= 1
        if work.claims_left < 0:
            raise Exhausted
        if effort is Effort.DEEP:
            with suppress(OutOfTime):
                return prove_scalar(claim, work.budget.share(_DEEP_SHARE))
            return None
        if (claim, effort) not in _answers:
            if len(_answers) >= _MOST_ANSWERS:
                _answers.clear()
            _answers[claim, effort] = prove_scalar(claim, work.budget.at(effort))
        return _answers[claim, effort]

    return work.once((claim, effort), compute)


def _in_squares(formula: Basic, roots: dict[Symbol, Expr]) -> Basic:
    if not free(formula) & roots.keys():
        return formula
    if isinstance(formula, sp.Ge | sp.Eq) and formula.lhs in roots and formula.rhs == 0:
        return build(formula.func, roots[formula.lhs] ** 2, formula.rhs)
    return substitute(formula, roots)


def _mentions(claim: Claim, symbols: dict[Symbol, Expr]) -> bool:
    """Whether one of the symbols is in the goal, or in a hypothesis beside the goal’s own."""
    telling = (h for h in claim.given if len(free(h)) > 1 and free(h) & free(claim.goal))
    return any(free(formula) & symbols.keys() for formula in (claim.goal, *telling))

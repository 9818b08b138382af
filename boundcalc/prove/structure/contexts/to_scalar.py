"""The one door to the scalar prover: each atom becomes a variable, and is put back afterwards."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from ....algebra.reasons import Reason, using
from ....algebra.signs import Signs
from ....core.budget import Budget, Effort, OutOfTime
from ....kernel.rules.connectives import assume
from ....kernel.rules.quantifiers import instantiate
from ....kernel.rules.rearranging import rearrange
from ....kernel.rules.vectors import gram_minor
from ....kernel.sequents import Rejected, Sequent
from ....kernel.statements import free_names
from ....terms.build import build, relation, substitute
from ....terms.claims import Claim
from ....terms.domains import domain_of
from ....terms.functions import BY_HEAD
from ....terms.nodes import free, has_head, norm, size
from ...scalar import UNHURRIED, prove_scalar, remembered
from ...wording import unsaid
from .atoms import ATOMS, atoms, has_atoms, unique, unsquared_in
from .context import Context, Work
from .normal_form import are_alike

# The part of the time left that one hard scalar claim may take.
_DEEP_SHARE = 0.4
_BULKY = 8
A, B = sp.symbols("#a #b")


def by_algebra(
    ctx: Context, goal: Boolean, given: Iterable[Boolean], effort: Effort
) -> Reason | None:
    """The theorem rests on some of `given`, and on what its terms need.

    Most steps need only the sign of a bulky constant, so at first that is a variable too.
    """
    if not _has_values(ctx, goal):
        return None
    formulas = (goal, *given)
    in_facts = unique(term for fact in formulas[1:] for term in _bulky_terms(fact))
    bulky = tuple(filter(ctx.defined, unique((*_bulky_terms(goal), *in_facts))))
    if bulky:
        signs = ([relation(term, sign, 0) for sign in (">", ">=", "<=")] for term in bulky)
        shown = (sign for options in signs for sign in islice(filter(ctx.obvious, options), 1))
        proof = _with_variables(ctx, (*formulas, *shown), bulky, effort)
        shared = _bulky_terms(goal) and set(_bulky_terms(goal)) <= set(in_facts)
        if proof or (shared and effort == Effort.QUICK and has_atoms(goal)):
            return proof
    return _with_variables(ctx, formulas, (), effort)


@lru_cache(1 << 12)
def _bulky_terms(node: Basic) -> tuple[Expr, ...]:
    if isinstance(node, ATOMS) or size(node) < _BULKY:
        return ()
    opaque = node.func in BY_HEAD or (node.is_Pow and not node.exp.is_Rational)
    if (opaque or isinstance(node, sp.Piecewise)) and not has_atoms(node):
        return (node,)
    return unique(term for arg in node.args for term in _bulky_terms(arg))


def _with_variables(
    ctx: Context, formulas: tuple[Boolean, ...], terms: tuple[Expr, ...], effort: Effort
) -> Reason | None:
    """For the atoms, and for some further terms. A norm that is only squared is a root."""
    work, bare = ctx.work, unsquared_in(formulas)
    plain, names = ctx.abstracted(formulas)
    norms = (atom for formula in formulas for atom in atoms(formula) if isinstance(atom, norm))
    roots = {work.abstract(n): sp.sqrt(work.variable(n**2)) for n in norms if n not in bare}
    named = {term: work.variable(term) for term in terms}
    abstract = [_in_squares(substitute(f, named) if named else f, roots) for f in plain]
    proof = _with_values(work, Claim(abstract[0], tuple(abstract[1:]), names), effort)
    return proof and (lambda: _concrete(ctx, proof(), abstract, formulas))


def _with_values(work: Work, claim: Claim, effort: Effort) -> Reason | None:
    """Each variable for an atom that an equation defines is replaced by its value."""
    goal, names = claim.goal, claim.names
    unknown = {x for x in work.variables.values() if x.name not in names.integers}
    equations = (h for h in claim.given if isinstance(h, sp.Eq) and h.lhs in unknown)
    solved = (h for h in equations if h.lhs not in free(h.rhs) and not h.rhs.has(sp.Piecewise))
    if (equation := next(solved, None)) is None:
        return _attempt(work.budget, claim, effort)

    def put(formula: Boolean) -> Boolean:
        return (
            substitute(formula, dict([equation.args])) if equation.lhs in free(formula) else formula
        )

    def reason(proof: Reason) -> Sequent:
        theorem = proof()
        pairs = ((h, put(h)) for h in (*domain_of(goal, names), *claim.given) if h != equation)
        used = [(old, new) for old, new in pairs if old != new and new in theorem.hypotheses]
        lemmas = [rearrange(assume(old), new, (equation,), False, names) for old, new in used]
        if theorem.statement != goal:
            theorem = rearrange(theorem, goal, (equation,), True, names)
        return using(theorem, *lemmas)

    given = unique(put(h) for h in claim.given if h != equation)
    proof = _with_values(work, Claim(put(goal), given, names), effort)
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
    return not has_head(goal, sp.Piecewise) or all(map(ctx.defined, atoms(goal)))


def why_obvious(ctx: Context, goal: Boolean) -> Sequent | None:
    if not (reason := ctx.signs.why(ctx.work.abstract(goal))):
        return why_obvious(ctx.parent, goal) if ctx.parent and ctx.obvious(goal) else None
    formulas = (goal, *(fact for fact in ctx.facts if len(atoms(fact)) == 1))
    return _concrete(ctx, reason(), [*map(ctx.work.abstract, formulas)], formulas)


def derived(ctx: Context, goal: Boolean, *theorems: Sequent) -> Sequent:
    """A routine step of scalar algebra, which must not fail."""
    theorems += tuple(gram_minor(n.args, ctx.names) for n in atoms(goal) if isinstance(n, norm))
    formulas = (goal, *(theorem.formula for theorem in theorems))
    for given in (formulas, (*formulas, *(fact for fact in ctx.facts if len(atoms(fact)) <= 1))):
        abstract, names = ctx.abstracted(given)
        effort = Effort.QUICK if given is formulas else Effort.NORMAL
        if proof := prove_scalar(Claim(abstract[0], abstract[1:], names), UNHURRIED.at(effort)):
            return using(_concrete(ctx, unsaid(proof()), abstract, given), *theorems)
    raise Rejected("a step does not follow by algebra")


@cache
def scalar_lemma(goal: Boolean, *given: Boolean) -> Sequent:
    """A small fact about a few variables, which is proved once and then used `with_terms`."""
    if not (proof := prove_scalar(Claim(goal, given), UNHURRIED.at(Effort.NORMAL))):
        raise Rejected("a step does not follow by algebra")
    return unsaid(proof())


def with_terms(ctx: Context, lemma: Sequent, *terms: Expr) -> Sequent:
    """With terms for the variables `A` and `B`."""
    return instantiate(lemma, tuple(zip((A, B), terms, strict=True)), ctx.names.integers)


def _concrete(
    ctx: Context, theorem: Sequent, abstract: Iterable[Boolean], formulas: tuple[Boolean, ...]
) -> Sequent:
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


def _respelt(ctx: Context, theorem: Sequent, goal: Boolean) -> Sequent:
    if theorem.statement == goal:
        return theorem
    if are_alike(ctx, theorem.formula, goal):
        return rearrange(theorem, goal, (), False, ctx.names)
    return derived(ctx, goal, theorem)


def _attempt(budget: Budget, claim: Claim, effort: Effort) -> Reason | None:
    if effort is Effort.DEEP:
        with suppress(OutOfTime):
            return prove_scalar(claim, budget.share(_DEEP_SHARE))
        return None
    return remembered(prove_scalar, claim, budget.at(effort))


def _in_squares(formula: Basic, roots: dict[Symbol, Expr]) -> Basic:
    if not free(formula) & roots.keys():
        return formula
    if isinstance(formula, sp.Ge | sp.Eq) and formula.lhs in roots and formula.rhs == 0:
        return build(formula.func, roots[formula.lhs] ** 2, formula.rhs)
    return substitute(formula, roots)

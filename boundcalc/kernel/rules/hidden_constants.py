"""The constants that `<~`, `≍` and O(·) hide, and equal terms in their formulas.

O(g) is a term of at most a constant times |g|: any such term on the left of a relation, and some
such term on the right.
"""

import sympy as sp
from sympy import Basic, Expr, Symbol, sift
from sympy.logic.boolalg import Boolean

from ...terms.build import absolute, relation, substitute
from ...terms.logic import is_scalar_condition, negation
from ...terms.nodes import Asymp, BigO, ForAll, Independent, Lesssim, is_order_claim, names_in
from ...terms.randomness import expectations
from ..magnitudes import LogOf, below
from ..polynomials import Poly, variable
from ..sequents import Inference, Premises, Sequent, Trait, require, rule
from ..sign_sets import NIL, POSITIVE
from ..statements import Known, Sign, Statement, Surely, free_names, has_sign
from .orders import product_of
from .reading import Integers

_ZERO = sp.S.Zero
Terms = tuple[Expr, ...]
Pairs = tuple[tuple[Basic, Basic], ...]
# The first is at most the second plus a constant times the third, which is not negative.
Excess = tuple[Expr, Expr, Expr]


def _apart(side: Expr, plain: Terms) -> tuple[Expr, Expr]:
    """A sum's main term, and the size of its multiples of O(·). The `plain` terms are ≥ 0."""
    main, reach = _ZERO, _ZERO
    for term in sp.Add.make_args(side):
        others, loose = sift(sp.Mul.make_args(term), lambda f: type(f) is not BigO, binary=True)
        parts = (sp.Mul(*others), *(each.args[0] for each in loose))
        require(len(loose) < 2 and not any(map(is_order_claim, parts)), "an O(·) is inside a term")
        if loose:
            sizes = (p if p in plain else -p if -p in plain else absolute(p) for p in parts)
            reach += sp.Mul(*sizes)
        else:
            main += term
    return main, reach


def excesses(formula: Boolean, c: Expr, plain: Terms) -> list[Excess]:
    """What a relation says, where c bounds the O(·) terms on its left."""
    require(isinstance(formula, Lesssim | Asymp | sp.Le | sp.Ge | sp.Eq), "that is no comparison")
    (left, slack), (right, reach) = (_apart(side, plain) for side in formula.args)
    high, low = (left + way * c * slack for way in (1, -1))
    if isinstance(formula, Lesssim | Asymp):
        back = [(right, _ZERO, left)] if isinstance(formula, Asymp) else []
        require(not (formula if back else formula.rhs).has(BigO), "an O(·) is out of place")
        return [(high, _ZERO, right), *back]
    if isinstance(formula, sp.Eq):
        return [(high - right, _ZERO, reach), (right - low, _ZERO, reach)]
    return [(high, right, reach) if isinstance(formula, sp.Le) else (right, low, reach)]


def explicit(hypothesis: Boolean, c: Symbol, plain: Terms) -> list[list[Boolean]]:
    """What a hypothesis says with the constant c, and that the `plain` terms are so."""
    if isinstance(hypothesis, ForAll):
        body, limit = hypothesis.args
        require(limit[0].name != c.name, "the constant is an index")
        return [[ForAll(part, limit) for part in parts] for parts in explicit(body, c, plain)]
    if hypothesis.args and hypothesis.args[0].has(BigO):
        # Beside a main term, an O(·) on the left may be meant of one term only.
        left, right = (_apart(side, plain)[0] for side in hypothesis.args)
        bare = isinstance(hypothesis, Lesssim) or (hypothesis.is_Equality and right == 0)
        require(bare and left == 0, "an O(·) is out of place")
    said = []
    for small, main, large in excesses(hypothesis, sp.S.One, plain):
        said += [relation(small, "<=", main + c * large), relation(large, ">=", 0)]
    return [said, [relation(term, ">=", 0) for term in plain]]


def _for_a_new_constant(
    step: Inference, theorem: Sequent, c: Symbol, outside: object, supposed: list[Statement]
) -> None:
    """Rest on a theorem that knows only that c is positive, and what is `supposed`."""
    known = Known(relation(c, ">", 0), Surely(relation(c, ">", 0)), *supposed)
    others = [h for h in theorem.hypotheses if not known.shows(h)]
    require(c.name not in free_names((outside, *others)), "the constant is not new")
    step.inherit(theorem, others)
    step.declared -= {(c.name, trait) for trait in (Trait.REAL, Trait.STEADY, Trait.CONSTANT)}
    require(all(name != c.name for name, _ in step.declared), "the constant is of some kind")


@rule
def name_constant(
    step: Inference, theorem: Sequent, hypothesis: Boolean, c: Symbol, plain: Terms
) -> Statement:
    """Give a name to the constant of a hypothesis. One serves every index and outcome."""
    said, needed = explicit(hypothesis, c, plain)
    sure = not theorem.hypotheses.isdisjoint(map(Surely, said))
    outside = (theorem.statement, hypothesis, plain)
    _for_a_new_constant(step, theorem, c, outside, [*map(Surely, said)] if sure else said)
    step.need(*(Surely(need) if sure else need for need in (hypothesis, *needed)))
    return theorem.statement


@rule
def hide_constant(
    step: Inference, goal: Boolean, c: Symbol, plain: Terms, integers: Integers, theorem: Sequent
) -> Statement:
    """A goal, from the comparisons that it makes for any constant."""
    _for_a_new_constant(step, theorem, c, (goal, plain), [])
    wanted = (Lesssim(small - main, large) for small, main, large in excesses(goal, c, plain))
    require(all(map(Known(theorem.statement).shows, wanted)), "a comparison is missing")
    step.need(*(relation(term, ">=", 0) for term in plain), *step.domain(goal, integers))
    for side in goal.args:
        step.admit(substitute(side, {BigO: sp.Id}), integers)
    return goal


@rule
def small_enough(
    step: Inference, theorem: Sequent, c: Symbol, laws: tuple[Sequent, ...], premises: Premises
) -> Statement:
    """For a small enough constant, a polynomial in it has the sign of its lowest term.

    And for each pair of `laws`, y^c is below an unbounded x if log y is below log x.
    """
    step.draw_on(premises)
    atom, supposed = variable(c), list[Statement]()
    for sign in (h for h in theorem.hypotheses if isinstance(h, Sign) and atom in h.poly.variables):
        terms = sign.poly.collect(lambda other: other == atom)
        held = free_names(tuple(terms.values()))
        require(c.name not in held, "that is no polynomial in the constant")
        step.declare(held, Trait.CONSTANT)
        step.need_defined(*terms.values())
        signs = NIL
        for key in sorted(terms, key=lambda key: dict(key).get(atom, 0)):
            signs = signs & ~NIL | step.sign(terms[key]) if signs & NIL else signs
        supposed.append(has_sign(sign.poly, signs))
    for first, second in zip(laws[::2], laws[1::2], strict=True):
        y, x = step.use_as(LogOf, first), step.use_as(LogOf, second)
        step.need(below(y.size, x.size), below(x.argument, (), False))
        supposed.append(below(product_of(step, (y.argument, Poly.of(atom))), x.argument))
    outside = (theorem.statement, *step.hypotheses, *(law.statement for law in laws))
    _for_a_new_constant(step, theorem, c, outside, [has_sign(Poly.of(atom), POSITIVE), *supposed])
    return theorem.statement


@rule
def replace_equal(
    step: Inference, theorem: Sequent, formula: Boolean, pairs: Pairs, integers: Integers
) -> Statement:
    """From a formula to the same with terms replaced by equal ones, or back.

    A comparison may be replaced by its truth value.
    """
    require(not sp.Tuple(formula, *pairs).has(BigO), "two O(·) terms may become one")
    require(not formula.has(Independent), "terms that are equal at one outcome are not alike")
    for old, new in pairs:
        is_test = old.is_Relational and is_scalar_condition(old) and new in (sp.true, sp.false)
        require(is_test or (isinstance(old, Expr) and isinstance(new, Expr)), "no equal terms")
        step.need((old if new else negation(old)) if is_test else relation(old, "=", new))
        if any(part.has(old) for mean, _ in expectations(formula) for part in mean.args):
            step.declare(names_in(old) | names_in(new), Trait.STEADY)
    changed = substitute(formula, dict(pairs))
    if theorem.statement == formula:
        step.use(theorem)
        return changed
    step.need(*step.domain(formula, integers))
    proved = step.suppose(theorem, *step.domain(changed, integers))
    require(Known(proved).shows(changed), "the theorem is about another formula")
    return formula

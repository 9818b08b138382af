"""Formulas that are the same by their canonical form, and sums of multiples of comparisons."""

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ...terms.build import build, relation
from ...terms.claims import Names
from ...terms.domains import is_whole
from ...terms.nodes import BINDERS, Expect, Held, Indicator, unknowns
from ..admission import admit, form_of, need_defined
from ..canonical import is_vector, multiplied, vanishes
from ..polynomials import Poly, total
from ..sequents import Inference, Sequent, Trait, require, rule
from ..statements import Statement, Surely, free_names

# Only an equation that holds surely is used under an expectation.
Equations = tuple[Boolean | Surely, ...]
Values = dict[Basic, Basic]
_TRUTHS = {sp.S.One: sp.true, sp.S.Zero: sp.false}


def _rewritten(step: Inference, node: Basic, equations: Equations, names: Names) -> Basic:
    step.need(*equations)
    for equation in map(_plain, equations):
        require(isinstance(equation, sp.Eq), "that is no equation")
        admit(step, equation, names)
    result = rewritten(node, equations)
    admit(step, result, names)
    return result


def _plain(statement: Statement) -> Basic:
    return statement.statement if isinstance(statement, Surely) else statement


def rewritten(node: Basic, equations: Equations) -> Basic:
    """With the right side of each equation for its left. An indicator settles its cases too."""
    sure = dict(_plain(each).args for each in equations if isinstance(each, Surely))
    return _put(node, dict(_plain(each).args for each in equations), sure)


def _without(index: Symbol, values: Values) -> Values:
    """Under a binder, the name of its index means something else."""
    return {old: new for old, new in values.items() if index.name not in free_names((old, new))}


def _put(node: Basic, values: Values, sure: Values) -> Basic:
    if node in values or not (values and node.args) or isinstance(node, Held):
        return values.get(node, node)
    args: tuple[object, ...]
    if isinstance(node, BINDERS):
        body, (index, *ends) = node.args
        inside = _put(body, _without(index, values), _without(index, sure))
        args = (inside, sp.Tuple(index, *(_put(end, values, sure) for end in ends)))
    elif isinstance(node, sp.Piecewise):
        tests = (_TRUTHS.get(values.get(Indicator(test)), test) for _, test in node.args)
        pairs = zip((value for value, _ in node.args), tests, strict=True)
        args = tuple(tuple(_put(part, values, sure) for part in pair) for pair in pairs)
    else:
        usable = sure if isinstance(node, Expect) else values
        args = tuple(_put(arg, usable, sure) for arg in node.args)
    return node if args == node.args else build(node.func, *args)


def _gap(comparison: Basic, names: Names) -> Poly:
    require(isinstance(comparison, Relational) and comparison.rel_op != "!=", "no comparison")
    left, right = (form_of(side, names) for side in comparison.args)
    return left - right if ">" in comparison.rel_op else right - left


@rule
def rearrange(
    step: Inference, theorem: Sequent, goal: Boolean, equations: Equations, back: bool, names: Names
) -> Statement:
    """A formula with the form of one that holds. The equations rewrite that or, if `back`, this."""
    source = step.use_as(Boolean, theorem)
    admit(step, source, names)
    changed = _rewritten(step, goal if back else source, equations, names)
    need_defined(step, goal, names, source, source if back else changed)
    other = source if back else goal
    require(form_of(changed, names) == form_of(other, names), "the formulas differ")
    return goal


@rule
def equal(
    step: Inference, left: Expr, right: Expr, equations: Equations, names: Names
) -> Statement:
    """Two terms with one form are equal. The equations rewrite the left one."""
    goal, changed = relation(left, "=", right), _rewritten(step, left, equations, names)
    need_defined(step, goal, names, *map(_plain, equations))
    require(vanishes(_gap(relation(changed, "=", right), names)), "the terms differ")
    return goal


@rule
def add_up(
    step: Inference, goal: Boolean, multiples: tuple[tuple[Expr, Boolean], ...], names: Names
) -> Statement:
    """A comparison that is a sum of multiples of others, up to a number of the right sign."""
    need_defined(step, goal, names, *(fact for _, fact in multiples))
    gaps, strict = [_gap(goal, names)], False
    for multiplier, fact in multiples:
        step.need(fact)
        admit(step, fact, names)
        need_defined(step, multiplier, names)
        weight = form_of(multiplier, names)
        require(not is_vector(weight), "a multiplier is a vector")
        gaps.append(-multiplied(weight, _gap(fact, names)))
        if not isinstance(fact, sp.Eq):
            require(not isinstance(goal, sp.Eq), "an inequality gives no equation")
            step.need(relation(multiplier, ">=", 0))
            strict |= isinstance(fact, sp.Lt | sp.Gt) and bool(weight.rational)
    rest = total(gaps)
    slack = rest.rational or 0
    require(vanishes(rest - slack), "the multiples do not add up to the goal")
    require(not slack or (slack > 0 and not isinstance(goal, sp.Eq)), "they add up to too much")
    require(strict or slack or not isinstance(goal, sp.Lt | sp.Gt), "no inequality is strict")
    return goal


@rule
def as_integer(step: Inference, theorem: Sequent, x: Symbol) -> Statement:
    """A variable that is surely whole may be taken for an integer."""
    formulas = map(_plain, (theorem.statement, *theorem.hypotheses))
    applied = (unknowns(f) if isinstance(f, Basic) else free_names(f) for f in formulas)
    require(not any(x.name in each for each in applied), "the variable is also a sequence")
    step.inherit(theorem, theorem.hypotheses)
    step.declared -= {(x.name, Trait.INTEGER)}
    step.need(Surely(is_whole(x)))
    return theorem.statement

"""Fix some parameters of a result, and drop the branches that then cannot apply."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import sympy as sp
from sympy import Symbol

from ..core.errors import BoundcalcError, ConditionError
from ..syntax.printing.to_text import text
from ..syntax.reader import read
from ..terms.build import rational_truth, substitute
from ..terms.claims import Names
from ..terms.domains import negation
from ..terms.nodes import subterms

if TYPE_CHECKING:
    from .results import Case, Result

Kind = TypeVar("Kind", bound="Result")


def exact_value(value: Any) -> Any:
    """A parameter's value, given as a number or a formula."""
    exact = read(value).value
    if not isinstance(exact, sp.Expr):
        raise BoundcalcError(f"a value is a number or a formula, not {value!r}")
    return exact


def truth(condition: Any) -> bool | None:
    """Whether a condition holds; None while it still depends on a variable."""
    verdict = rational_truth(condition)
    if verdict is not None or condition.free_symbols:
        return verdict
    from ..numeric.exact import truth_at

    return truth_at(condition, {})


def altered(result: Kind, **attributes: Any) -> Kind:
    """A copy with these attributes, and with nothing that was computed from the old ones."""
    changed = copy(result)
    for name in vars(result):
        if isinstance(getattr(type(result), name, None), cached_property):
            del vars(changed)[name]
    vars(changed).update(attributes)
    return changed


def specialised(result: Kind, values: dict[Symbol, Any], case: "Case | None") -> Kind:
    conditions = dict(result.own_conditions)
    if case:
        conditions[f"case ({case.name})"] = case.condition
        if isinstance(case.condition, sp.Eq) and case.condition.lhs.is_Symbol:
            values = {case.condition.lhs: case.condition.rhs} | values
    ranges = {f"range of {s}": sp.And(*result.paper.ranges_of({s})) for s in values}
    remaining = _left_open(result, ranges | conditions, values)
    here = _settler(values, tuple(remaining.values()))
    cases = (case,) if case else result.cases
    return altered(
        result,
        id=result.general.id + case.name if case else result.id,
        own_conditions=remaining,
        fixed={symbol: here(value) for symbol, value in result.fixed.items()} | values,
        bound=here(result.bound),
        failure=here(result.failure),
        step_size=here(result.step_size),
        whole_stated_rate=here(result.whole_stated_rate),
        constants={name: here(value) for name, value in result.constants.items()},
        choice={symbol: here(v) for symbol, v in result.choice.items() if symbol not in values},
        cases=tuple(replace(c, stated_rate=here(c.stated_rate)) for c in cases),
    )


def _left_open(
    result: "Result", conditions: dict[str, Any], values: dict[Symbol, Any]
) -> dict[str, Any]:
    """The conditions that the values do not settle. Raises if they break one."""
    for symbol, value in values.items():
        if symbol.name in result.paper.names.integers and value.is_number and not value.is_Integer:
            raise ConditionError(f"{symbol} is a whole number, not {text(value)}")
    remaining = {}
    for name, condition in conditions.items():
        verdict = truth(here := substitute(condition, values))
        if verdict is False:
            raise ConditionError(f"{result.label} needs {text(condition)} ({name})")
        if verdict is None:
            remaining[name] = here
    return remaining


def _settler(values: dict[Symbol, Any], given: tuple[Any, ...]) -> Callable[[Any], Any]:
    """Substitutes the values, and resolves the case distinctions that the hypotheses decide."""
    from ..algebra.signs import Signs

    signs = Signs(tuple(part for c in given for part in sp.And.make_args(c)), Names())
    replacements: dict[Any, Any] = dict(values)
    tried = {sp.true}

    def settle(formula: Any) -> Any:
        if formula is None:
            return None
        choices = (node for node in subterms(formula) if isinstance(node, sp.Piecewise))
        for test in {test for node in choices for _, test in node.args} - tried:
            tried.add(test)
            here = substitute(test, values)
            if rational_truth(here) is None:
                if signs.holds(here):
                    replacements[test] = sp.true
                elif signs.holds(negation(here)):
                    replacements[test] = sp.false
        return substitute(formula, replacements)

    return settle

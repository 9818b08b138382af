"""The rate algebra applied to a result's explicit bound, on its rate region."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Expr, Symbol

from ..checker.options import read_names
from ..checker.orders import DEFAULT_TIMEOUT, compare_formulas, compute, region_of
from ..core.errors import BoundcalcError
from ..terms.build import rational_truth, relation, substitute
from ..terms.claims import Claim
from .results import Result

if TYPE_CHECKING:
    from ..rates.balancing import Balance
    from ..rates.comparison import Comparison


def _region(result: Result, choice: dict[Symbol, Any]) -> Claim:
    hypotheses = (*result.conditions.values(), *result.rate_region)
    parts = (substitute(part, choice) for h in hypotheses for part in sp.And.make_args(h))
    given = tuple(part for part in dict.fromkeys(parts) if not rational_truth(part))
    return Claim(sp.true, given, result.paper.names)


def _at_choice(result: Result) -> tuple[Expr, Claim]:
    return substitute(result.explicit_bound, result.choice), _region(result, result.choice)


def stated_rate_claim(result: Result) -> Claim:
    bound, region = _at_choice(result)
    return region.with_goal(relation(bound, "<~", result.stated_rate))


def derived_rate(result: Result, logs: bool, keep: Any) -> Expr:
    bound, region = _at_choice(result)
    return compute("simplify:simplify_rate", bound, region, logs=logs, keep=read_names(keep))


def against_stated(result: Result) -> "Comparison":
    """How the derived rate of one regime compares with the stated one."""
    if result.stated_rate is None:
        raise BoundcalcError(f"{result.label} states no rate")
    _, region = _at_choice(result)
    found: Comparison = compute(
        "comparison:compare", result.rate, result.stated_rate, region, regions=False
    )
    return found


def balance(result: Result, over: Any, logs: bool) -> "Balance":
    variables = tuple(map(result.variable, read_names(over)))
    found: list[Balance] = [
        compute("balancing:balance", r.explicit_bound, variables, _region(r, {}), logs=logs)
        for r in result.regimes
    ]
    if len(variables) > 1:
        argmin = {k: result.by_regime([b.argmin[k] for b in found]) for k in found[0].argmin}
    else:
        argmin = result.by_regime([b.argmin for b in found])
    uppers = [b.upper for b in found]
    return replace(
        found[0],
        argmin=argmin,
        value=result.by_regime([b.value for b in found]),
        upper=None if None in uppers else result.by_regime(uppers),
        is_least=all(b.is_least for b in found),
        rate=result.by_regime([b.rate for b in found]),
        region=_region(result, {}) if len(found) > 1 else found[0].region,
        where=tuple(dict.fromkeys(need for b in found for need in b.where)),
    )


def complexity(result: Result, over: Any, logs: bool) -> Expr:
    variable = result.variable(over)
    choice = {symbol: value for symbol, value in result.choice.items() if symbol != variable}
    bound = substitute(result.explicit_bound, choice)
    # A paper may have an epsilon of its own.
    accuracy = Symbol(
        "accuracy" if "epsilon" in (*result.parameters, *result.paper.meanings) else "epsilon"
    )
    return compute(
        "complexity:complexity", bound, variable, _region(result, choice),
        accuracy=accuracy, logs=logs,
    )  # fmt: skip


def compare(
    first: Any,
    second: Any,
    given: Any = (),
    *,
    constants: Any = (),
    integers: Any = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> "Comparison":
    """Which of two formulas or results has the smaller order, or the region in which each does.

    A result stands for its derived rate, and brings its rate region and constants.
    """
    region = region_of(given, constants, integers, first, second)
    formulas = []
    for side in (first, second):
        if isinstance(side, Result):
            _, own = _at_choice(side)
            region = Claim(
                sp.true, tuple(dict.fromkeys(region.given + own.given)), region.names | own.names
            )
        formulas.append(side.rate if isinstance(side, Result) else side)
    return compare_formulas(formulas[0], formulas[1], region, timeout)

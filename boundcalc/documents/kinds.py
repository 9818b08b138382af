"""Which names are vectors, integers or random where one link of a paper is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

import sympy as sp

from ..core.errors import BoundcalcError
from ..syntax.sorts.usage import Usage
from ..syntax.sorts.vectors import check_types, infer_vectors
from ..terms.claims import Names
from ..terms.randomness import expectations, exposed, with_random
from .definitions import keys_in

_check_types = lru_cache(maxsize=4096)(check_types)


class Kinds:
    def __init__(
        self, declared: Names, displayed: Sequence[Any], given: Sequence[Any], usage: Usage
    ) -> None:
        self._usage = usage
        self._declared = declared
        self._displayed = tuple({_dependences(formula): formula for formula in displayed}.values())
        self._inferred = infer_vectors([*displayed, *given], declared)

    def typed(
        self, formulas: Sequence[Any], integers: set[str], aliases: Mapping[str, str]
    ) -> Names:
        """Names under which the formulas make sense. A paper may reuse a vector's letter."""
        try:
            return _checked(formulas, _extended(self._inferred, integers, aliases))
        except BoundcalcError:
            local = _extended(self._declared, integers, aliases)
            return _checked(formulas, infer_vectors(formulas, local))

    def with_random(self, names: Names, claim: Any, hypotheses: Sequence[Any]) -> Names:
        names = with_random(names, [claim], hypotheses, nearby=self._displayed, whole=False)
        means = (mean for formula in (claim, *hypotheses) for mean in expectations(formula))
        steady = (
            set[str]().union(*(mean.names() for mean in means)) - names.random - names.constants
        )
        random = names.random - names.maybe_random
        doubted = {name for name in steady if self._usage.may_be_random(name, random)}
        return names.adding(random=doubted, maybe_random=doubted)


def _dependences(formula: Any) -> Any:
    """All that a display shows of which names are random. Many displays show the same."""
    sides = (side for equation in formula.atoms(sp.Eq) for side in equation.args)
    if formula.has(sp.Implies, sp.Or):
        return formula
    return keys_in(formula), *((type(s), keys_in(s), exposed(s)) for s in sides)


def _extended(names: Names, integers: set[str], aliases: Mapping[str, str]) -> Names:
    """An old meaning is of the kind that its name is."""
    kinds = {
        kind.name: [alias for alias, name in aliases.items() if name in getattr(names, kind.name)]
        for kind in fields(names)
    }
    return names.adding(**kinds).adding(integers=integers)


def _checked(formulas: Sequence[Any], names: Names) -> Names:
    for formula in formulas:
        _check_types(formula, names)
    return names

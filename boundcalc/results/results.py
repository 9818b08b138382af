"""Theorems, lemmas and assumptions: what they state, and what can be computed from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import sympy as sp
from sympy import Expr, Symbol

from ..core.errors import BoundcalcError, ConditionError, unknown_name
from ..facts import Fact
from ..syntax.reader import canonical_name
from ..terms.build import cases as by_cases
from ..terms.build import relation, substitute
from ..terms.claims import Claim
from ..terms.nodes import names_in
from .authored import caller, formula
from .papers import Paper
from .specialise import exact_value, specialised, truth

if TYPE_CHECKING:
    from mpmath import mpf

    from ..numeric.evaluator import Evaluator
    from ..numeric.inversion import Threshold
    from ..rates.balancing import Balance
    from .builder import Proof


@dataclass(frozen=True)
class Case:
    """One regime of a result, with the rate that the paper states for it."""

    name: str
    condition: Any
    stated_rate: Expr | None = None
    assumptions: tuple["Assumption", ...] = ()  # beyond those of the whole result


class Result:
    """`quantity <= bound` wherever `conditions` hold, failing with probability `failure`."""

    kind = "Result"

    def __init__(
        self,
        paper: Paper,
        id: str,
        title: str,
        *,
        quantity: Any = None,
        bound: Any = None,
        over: Any = None,
        failure: Any = None,
        conditions: Mapping[str, Any] | None = None,
        hypotheses: Iterable[Any] = (),
        assumptions: Iterable["Assumption"] = (),
        cases: Iterable[Case] = (),
        constants: Mapping[str, Any] | None = None,
        step_size: Any = None,
        stated_rate: Any = None,
        choice: Mapping[Symbol, Any] | None = None,
        rate_region: Iterable[Any] = (),
        reconstructed: bool = False,
        source: str = "",
        notes: Iterable[str] = (),
        kind: str = "",
    ) -> None:
        """
        `over=(t, 1, T)` states the inequality for all t at once. `constants` names the bound's
        parts. `choice` is the paper's own, such as `{T: n/d}`, at which its rates are stated.
        `hypotheses` are conditions on sequences and vectors, which no evaluation can check.
        `reconstructed` says that the bound's constants are not the authors'.
        """
        self.paper, self.id, self.title, self.kind = paper, id, title, kind or self.kind
        exact = partial(formula, names=paper.names)
        self.quantity, self.bound, self.failure = map(exact, (quantity, bound, failure))
        self.over = over
        self.own_conditions = {name: exact(c) for name, c in (conditions or {}).items()}
        self.hypotheses = tuple(map(exact, hypotheses))
        self.shared_assumptions = tuple(assumptions)
        self.cases = tuple(
            replace(case, condition=exact(case.condition), stated_rate=exact(case.stated_rate))
            for case in cases
        )
        self.constants = {name: exact(value) for name, value in (constants or {}).items()}
        self.step_size, self.whole_stated_rate = exact(step_size), exact(stated_rate)
        self.choice = {symbol: exact(value) for symbol, value in (choice or {}).items()}
        self._own_rate_region = tuple(map(exact, rate_region))
        self.reconstructed, self.source, self.notes = reconstructed, source, tuple(notes)
        self.location = caller()
        self.fixed: dict[Symbol, Any] = {}  # the values at which it was specialised
        self.general: Result = self  # the result that it was specialised from
        self._write_proof: Callable[[Proof], None] | None = None

    @property
    def label(self) -> str:
        return f"{self.kind} {self.id}"

    def __repr__(self) -> str:
        return f"<{self.label}: {self.title}>"

    def _repr_markdown_(self) -> str:
        from .display import result_markdown

        return result_markdown(self)

    def proof(self, write: Callable[["Proof"], None]) -> Callable[["Proof"], None]:
        """Decorates the function that enters the steps. It runs when they are first needed."""
        self._write_proof = write
        return write

    @cached_property
    def argument(self) -> "Proof":
        """The facts and errata of its proof."""
        from .builder import Proof

        if self.general is not self:
            return self.general.argument
        proof = Proof(self)
        if self._write_proof:
            self._write_proof(proof)
        return proof

    # A result is not a sequence, though its steps are looked up by name.
    __iter__ = None

    def __getitem__(self, name: str) -> Fact:
        return self.argument[name]

    @property
    def inequality(self) -> Any:
        if self.quantity is None:
            raise BoundcalcError(f"{self.label} names no quantity for its bound")
        return relation(self.quantity, "<=", self.explicit_bound)

    @property
    def assumptions(self) -> tuple["Assumption", ...]:
        """All that any of its cases assumes."""
        extra = (assumption for case in self.cases for assumption in case.assumptions)
        return tuple(dict.fromkeys((*self.shared_assumptions, *extra)))

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names that the bound and its conditions hold."""
        formulas = [*self.own_conditions.values(), *([] if self.bound is None else [self.bound])]
        declared = [symbol.name for symbol in self.paper.parameters_in(formulas)]
        others = sorted(symbol.name for f in formulas for symbol in f.free_symbols)
        return tuple(n for n in dict.fromkeys(declared + others) if Symbol(n) not in self.fixed)

    @cached_property
    def conditions(self) -> dict[str, Any]:
        """By name, all that the parameters must meet."""
        ranges = {
            f"range of {name}": sp.And(*ends, evaluate=False)
            for name in self.parameters
            if (ends := [substitute(e, self.fixed) for e in self.paper.ranges_of({Symbol(name)})])
        }
        return ranges | self.own_conditions

    # Specialising

    def case(self, name: str) -> Self:
        """The result in one of its regimes."""
        chosen = next((case for case in self.cases if case.name == name), None)
        if chosen is None:
            raise unknown_name(f"case of {self.label}", name, [case.name for case in self.cases])
        return specialised(self, {}, chosen)

    def subs(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Self:
        """The same result at these values, numbers or formulas, in the case that they pick."""
        known = self._known(values, named)
        exact = {Symbol(name): exact_value(value) for name, value in known.items()}
        picked = [case for case in self.cases if truth(substitute(case.condition, exact))]
        return specialised(self, exact, picked[0] if picked else None)

    def _known(self, values: Mapping[Any, Any] | None, named: dict[str, Any]) -> dict[str, Any]:
        """The values by canonical name, without those that the result has already fixed."""
        if not isinstance(values, Mapping | None):
            raise BoundcalcError("give the values as keywords or as one mapping")
        if not values and not self.fixed and named.keys() <= self.paper.meanings.keys():
            return named
        accepted = {*self.paper.meanings, *self.parameters}
        known: dict[str, Any] = {}
        for key, value in (*(values or {}).items(), *named.items()):
            name = key if key in accepted else canonical_name(str(key))
            if name in known:
                raise BoundcalcError(f"{name} is given twice")
            if (earlier := self.fixed.get(Symbol(name))) is not None:
                if not truth(relation(exact_value(value), "=", earlier)):
                    raise ConditionError(f"{self.label} is the case {name} = {earlier}")
            elif name in accepted:
                known[name] = value
            else:
                raise unknown_name("parameter", name, sorted(accepted))
        return known

    # Numbers

    @property
    def explicit_bound(self) -> Expr:
        if self.bound is None:
            raise BoundcalcError(f"{self.label} has no bound to compute with")
        return self.bound

    @cached_property
    def _evaluator(self) -> "Evaluator":
        from ..numeric.evaluator import Evaluator

        return Evaluator(self.explicit_bound, self.conditions, self.paper.names.integers)

    def evaluate(
        self, values: Mapping[Any, Any] | None = None, /, *, log: bool = False, **named: Any
    ) -> Any:
        """The bound: an `mpf` for scalars, float64 for arrays; its logarithm if `log`."""
        return self._evaluator(self._known(values, named), log=log)

    def solve(
        self, name: Any, values: Mapping[Any, Any] | None = None, /, *, target: Any, **named: Any
    ) -> "Threshold":
        """The least integer from which the bound stays at or below the target, while it applies."""
        from ..numeric.inversion import least_meeting

        over, known = self._along(name, values, named)
        return least_meeting(self.explicit_bound, over, target, self.conditions, known)

    def minimise(
        self, name: Any, values: Mapping[Any, Any] | None = None, /, **named: Any
    ) -> tuple[int, "mpf"]:
        """The integer at which the bound is least, and the bound there."""
        from ..numeric.inversion import best_integer

        over, known = self._along(name, values, named)
        return best_integer(self.explicit_bound, over, self.conditions, known)

    def _along(
        self, name: Any, values: Mapping[Any, Any] | None, named: dict[str, Any]
    ) -> tuple[Symbol, dict[str, Any]]:
        over, known = self.variable(name), self._known(values, named)
        if over.name in known:
            raise BoundcalcError(f"{over} is being solved for, so it takes no value")
        return over, known

    def variable(self, name: Any) -> Symbol:
        """One of the bound's parameters, however it is spelt."""
        spelt = canonical_name(str(name))
        if spelt not in names_in(self.explicit_bound):
            raise unknown_name(f"parameter of {self.label}", spelt, self.parameters)
        return Symbol(spelt)

    # Rates

    @property
    def rate_region(self) -> tuple[Any, ...]:
        """Where its rates hold, beyond its conditions."""
        whole = self.general
        held = set(map(Symbol, whole.parameters))
        stated = [*whole.choice.values(), whole.stated_rate or sp.S.One]
        further = set(self.paper.parameters_in(stated)) - held
        shared = [c for c in self.paper.rate_region if c.free_symbols <= held | further]
        region = (*self.paper.ranges_of(further), *shared, *self._own_rate_region)
        here = (substitute(condition, self.fixed) for condition in region)
        return tuple(condition for condition in here if condition.free_symbols)

    @cached_property
    def regimes(self) -> tuple[Self, ...]:
        """The result in each of its cases."""
        return tuple(self.case(c.name) for c in self.cases) if len(self.cases) > 1 else (self,)

    def by_regime(self, values: Iterable[Expr]) -> Expr:
        """One formula from a value for each regime, with cases only where the value changes."""
        *others, last = values
        branches = zip(others, (case.condition for case in self.cases), strict=False)
        return by_cases(*((v, test) for v, test in branches if v != last), (last, sp.true))

    @property
    def stated_rate(self) -> Expr | None:
        """The rate that the paper prints, at its choice of the free parameters."""
        stated = [case.stated_rate for case in self.cases if case.stated_rate is not None]
        return self.by_regime(stated) if stated else self.whole_stated_rate

    @cached_property
    def rate(self) -> Expr:
        """The rate that follows from the explicit bound, at the same choice."""
        return self.simplified()

    def simplified(self, *, logs: bool = True, keep: Any = ()) -> Expr:
        """The derived rate, without logarithms, or with the constants in `keep` visible."""
        from .asymptotics import derived_rate

        return self.by_regime([derived_rate(r, logs, keep) for r in self.regimes])

    def balance(self, over: Any, *, logs: bool = True) -> "Balance":
        """The order of `over` that minimises the bound, and the rate that it gives."""
        from .asymptotics import balance

        return balance(self, over, logs)

    def complexity(self, over: Any, *, logs: bool = True) -> Expr:
        """The order of `over` from which the bound is at most epsilon."""
        from .asymptotics import complexity

        return self.by_regime([complexity(r, over, logs) for r in self.regimes])

    def rate_claims(self) -> dict[str, Claim]:
        """By name, that each stated rate follows from the explicit bound."""
        from .asymptotics import stated_rate_claim

        return {
            f"stated rate ({r.cases[0].name})" if r.cases else "stated rate": stated_rate_claim(r)
            for r in self.regimes
            if r.stated_rate is not None
        }


class Theorem(Result):
    kind = "Theorem"


class Lemma(Result):
    kind = "Lemma"


class Assumption(Result):
    """Part of the setting, taken on trust: an assumption, a definition or an algorithm's rule.

    Each statement holds for each index of `over`, and at all values of the names in `for_any`.
    """

    kind = "Assumption"

    def __init__(
        self,
        paper: Paper,
        id: str,
        title: str,
        *statements: Any,
        over: Any = None,
        for_any: Iterable[Symbol] = (),
        source: str = "",
        notes: Iterable[str] = (),
        kind: str = "",
    ) -> None:
        super().__init__(paper, id, title, over=over, source=source, notes=notes, kind=kind)
        self.statements, self.for_any = statements, frozenset(for_any)

    @cached_property
    def argument(self) -> "Proof":
        from .builder import Proof

        proof = Proof(self)
        proof.state(self)
        if self._write_proof:
            self._write_proof(proof)
        return proof

"""The oracle for signs, extended to sums and norms, and with answers shared between regions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from ...algebra.reasons import Reason
from ...algebra.signs import Signs
from ...terms.build import relation, substitute
from ...terms.claims import Names
from ...terms.nodes import BINDERS, Expect, ForAll, dot, names_in, norm, size

# What has no formula, whatever its arguments are.
OPAQUE = (AppliedUndef, norm, dot, Expect)
_LONGEST_READ = 30


def quantities_in(node: Basic) -> Iterator[Expr]:
    """The largest parts that are opaque or range over an index."""
    if isinstance(node, (*OPAQUE, *BINDERS)):
        yield from () if isinstance(node, ForAll) else (node,)
    else:
        for arg in node.args:
            yield from quantities_in(arg)


class RegionSigns:
    """Answers as `Signs` does. The algebra of orders asks about every subterm, in many cases."""

    def __init__(self, given: tuple[Boolean, ...], names: Names) -> None:
        self.given, self.names = given, names
        self._short = [(h, names_in(h)) for h in short_ones(given)]
        self._relevant: dict[frozenset[str], tuple[Boolean, ...]] = {}
        self._answers: dict[Boolean, bool] = dict.fromkeys(given, True)

    def positive(self, expr: Expr) -> bool:
        return bool(expr.p > 0) if expr.is_Rational else self.holds(_compared(sp.Gt, expr))

    def nonnegative(self, expr: Expr) -> bool:
        if expr.is_Rational:
            return bool(expr.p >= 0)
        return self.holds(_compared(sp.Ge, expr)) or _compared(sp.Gt, expr) in self.given

    def nonzero(self, expr: Expr) -> bool:
        return self.positive(expr) or self.positive(-expr)

    def holds(self, condition: Boolean) -> bool:
        if condition not in self._answers:
            given = self._tied_to(frozenset(names_in(condition)))
            self._answers[condition] = self._by_parts(condition) or _holds(
                *self._scalar(condition, given), self.names.integers
            )
        return self._answers[condition]

    def _by_parts(self, condition: Boolean) -> bool:
        """The sign of a long sum, product or power, from those of parts that are asked anyway."""
        if not (isinstance(condition, sp.Ge | sp.Gt) and condition.rhs == 0):
            return False
        expr, shows = (
            condition.lhs,
            self.positive if isinstance(condition, sp.Gt) else self.nonnegative,
        )
        if size(expr) <= _LONGEST_READ:
            return False
        if expr.is_Add:
            return all(map(self.nonnegative, expr.args)) and any(map(shows, expr.args))
        return all(map(shows, expr.args)) if expr.is_Mul else expr.is_Pow and shows(expr.base)

    def why(self, condition: Boolean) -> Reason | None:
        """The reason, unless it takes the sign of a sum or a norm."""
        return Signs(self._tied_to(frozenset(names_in(condition))), self.names).why(condition)

    def _scalar(
        self, condition: Boolean, given: tuple[Boolean, ...]
    ) -> tuple[Boolean, tuple[Boolean, ...]]:
        """With a symbol for each quantity, and its sign if its form shows that."""
        if not (quantities := dict.fromkeys(quantities_in(condition))):
            return condition, given
        symbols = {q: sp.Symbol(f"(quantity {n})") for n, q in enumerate(quantities)}
        signs = (relation(x, ">=", 0) for q, x in symbols.items() if self._is_nonnegative(q))
        return substitute(condition, symbols), (*(substitute(h, symbols) for h in given), *signs)

    def _is_nonnegative(self, quantity: Expr) -> bool:
        if isinstance(quantity, BINDERS):
            return self.under(quantity).nonnegative(quantity.args[0])
        if isinstance(quantity, Expect):
            return self.nonnegative(quantity.args[0])
        return isinstance(quantity, norm)

    def _tied_to(self, names: frozenset[str]) -> tuple[Boolean, ...]:
        if names not in self._relevant:
            tied = [(h, own) for h, own in self._short if own & names]
            wider = names.union(*(own for _, own in tied))
            found = tuple(h for h, _ in tied) if wider == names else self._tied_to(wider)
            self._relevant[names] = found
        return self._relevant[names]

    def under(self, binder: Basic) -> "RegionSigns":
        """The signs inside a sum or other binder, with what is given at each index."""
        index, lo, hi = binder.args[1]
        if index in lo.free_symbols | hi.free_symbols:
            return signs_on((), self.names.under(binder))
        inside = within_range(index, lo, hi)
        for hypothesis in (h for h in self.given if isinstance(h, ForAll)):
            body, (t, first, last) = hypothesis.args
            covers = self.nonnegative(lo - first) and (last is sp.oo or self.nonnegative(last - hi))
            if covers and index not in hypothesis.free_symbols:
                inside += sp.And.make_args(substitute(body, {t: index}))
        outside = (h for h in self.given if index not in h.free_symbols)
        return signs_on((*outside, *inside), self.names.under(binder))


def _compared(head: type[Basic], expr: Expr) -> Boolean:
    return sp.Basic.__new__(head, expr, sp.S.Zero)


@lru_cache(maxsize=8192)
def _holds(condition: Boolean, given: tuple[Boolean, ...], integers: frozenset[str]) -> bool:
    return Signs(given, Names(integers=integers)).holds(condition)


def short_ones(given: Iterable[Boolean], longest: int = _LONGEST_READ) -> tuple[Boolean, ...]:
    """A long hypothesis is slow to read, and says little about signs."""
    return tuple(h for h in given if size(h) <= longest and not h.has(ForAll))


def within_range(index: Expr, lo: Expr, hi: Expr) -> list[Boolean]:
    return [relation(index, ">=", lo), *([] if hi is sp.oo else [relation(index, "<=", hi)])]


def signs_on(given: Iterable[Boolean], names: Names) -> RegionSigns:
    return _shared(tuple(given), names.integers)


@lru_cache(maxsize=128)
def _shared(given: tuple[Boolean, ...], integers: frozenset[str]) -> RegionSigns:
    return RegionSigns(given, Names(integers=integers))

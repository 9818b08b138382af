"""The function table: one record for each function of one real variable.

The parsers, printers, evaluators and provers read these records and know no such function by
name unless they reason about its algebra. `Abs`, `Min`, `Max`, `floor`, `ceiling`, `factorial` and
`binomial` are piecewise or derived, and are part of the formula language instead.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, TypeVar, cast

import sympy as sp
from sympy import Basic, Expr, Rational, cos, log, oo, pi, sin
from sympy.core.relational import Relational

Formula = Callable[[Expr], Basic]
Floats = TypeVar("Floats")  # one, or an array


class digamma(sp.Function):
    """Γ′/Γ, as a function of one argument."""

    nargs = 1


class trigamma(sp.Function):
    """The derivative of `digamma`."""

    nargs = 1


class Law(NamedTuple):
    """A standard relation, for any arguments in the function's domain."""

    name: str
    statement: Callable[..., Relational]
    positive: Formula | None = None  # what must be positive besides


@dataclass(frozen=True, eq=False)
class FunctionRecord:
    name: str  # in plain text
    latex: str
    head: sp.FunctionClass  # the SymPy class
    derivative: Formula | None
    floats: str  # the dotted name of its NumPy or SciPy form, imported when first needed
    ball: Callable[[Any], Any]  # on an Arb ball and, where Arb has it, a power series
    domain: Formula | None = None  # the condition for a real value; None for all reals
    direction: int = 0  # +1 if strictly increasing on its domain, -1 if strictly decreasing
    curvature: int = 0  # +1 if strictly convex on its domain, -1 if strictly concave
    image: tuple[Expr | int, Expr | int] = (-oo, oo)  # a closed interval that holds every value
    log_floats: str | None = None  # the form of its logarithm, where it outgrows float64
    # The rest is for the prover. Every function is analytic on its domain.
    definition: Formula | None = None  # by other functions, whose facts then serve
    parity: int = 0  # +1 if even, -1 if odd
    limit: Expr | int | None = None  # its value at +∞, from which it differs by O(1/x)
    increment: Formula | None = None  # f(x + 1) − f(x)
    lemmas: tuple[Law, ...] = ()  # inequalities
    identities: tuple[Law, ...] = ()

    @property
    def laws(self) -> tuple[Law, ...]:
        return self.lemmas + self.identities

    @property
    def takes_positives(self) -> bool:
        return self.domain is _positive


def _positive(x: Expr) -> Relational:
    return sp.Gt(x, 0, evaluate=False)


def trigamma_floats(x: Floats) -> Floats:
    return cast(Floats, import_module("scipy.special").zeta(2, x))


def _equal(left: Expr, right: Expr) -> Relational:
    return sp.Eq(left, right, evaluate=False)


def _gauss(m: int) -> Law:
    """Gauss's formula for log Γ(mx); m = 2 is Legendre's duplication formula."""

    def statement(x: Expr) -> Relational:
        shifted = sum(sp.loggamma(x + Rational(k, m)) for k in range(m))
        rest = (m * x - Rational(1, 2)) * log(m) - Rational(m - 1, 2) * log(2 * pi)
        return _equal(sp.loggamma(m * x), shifted + rest)

    return Law("multiplication", statement)


def _reflection(x: Expr) -> Relational:
    return _equal(sp.loggamma(x) + sp.loggamma(1 - x), log(pi) - log(sin(pi * x)))


def _stirling(head: sp.FunctionClass, order: int) -> tuple[Law, ...]:
    """Bounds on a derivative of log Γ: it lies between successive sums of Stirling's series."""

    def cut_after(count: int) -> Formula:
        def statement(x: Expr) -> Relational:
            series = (x - Rational(1, 2)) * log(x) - x + log(2 * pi) / 2
            for k in range(1, count + 1):
                series += sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * x ** (2 * k - 1))
            side = sp.Lt if (count + order) % 2 else sp.Gt
            return side(head(x), sp.diff(series, x, order), evaluate=False)

        return statement

    return tuple(Law("Stirling's series", cut_after(count)) for count in range(4))


RECORDS = (
    FunctionRecord(
        "exp", r"\exp", sp.exp, sp.exp, "numpy.exp", lambda x: x.exp(),
        direction=1, curvature=1, image=(0, oo), log_floats="numpy.positive",
        lemmas=(
            Law("the tangent to exp", lambda x: sp.exp(x) >= 1 + x),
            Law("the tangent to exp", lambda x: (1 - x) * sp.exp(x) <= 1),
        ),
    ),
    FunctionRecord(
        "log", r"\log", log, lambda x: 1 / x, "numpy.log", lambda x: x.log(),
        domain=_positive, direction=1, curvature=-1,
        lemmas=(
            Law("the tangent to log", lambda x: log(x) <= x - 1),
            Law("the tangent to log", lambda x: log(x) >= 1 - 1 / x),
        ),
    ),
    FunctionRecord(
        "gamma", r"\Gamma", sp.gamma, lambda x: sp.gamma(x) * digamma(x),
        "scipy.special.gamma", lambda x: x.gamma(),
        domain=_positive, curvature=1, image=(Rational(22, 25), oo),
        log_floats="scipy.special.gammaln", definition=lambda x: sp.exp(sp.loggamma(x)),
    ),
    FunctionRecord(
        "loggamma", r"\operatorname{loggamma}", sp.loggamma, digamma,
        "scipy.special.gammaln", lambda x: x.lgamma(),
        domain=_positive, curvature=1, image=(Rational(-1, 8), oo), increment=log,
        identities=(Law("reflection", _reflection, lambda x: 1 - x), *map(_gauss, range(2, 7))),
        lemmas=_stirling(sp.loggamma, 0),
    ),
    FunctionRecord(
        "digamma", r"\operatorname{digamma}", digamma, trigamma,
        "scipy.special.digamma", lambda x: x.digamma(),
        domain=_positive, direction=1, curvature=-1, increment=lambda x: 1 / x,
        lemmas=_stirling(digamma, 1),
    ),
    FunctionRecord(
        "trigamma", r"\operatorname{trigamma}", trigamma, None,
        f"{__name__}.trigamma_floats", lambda x: type(x)(2).zeta(x),
        domain=_positive, direction=-1, curvature=1, image=(0, oo),
        increment=lambda x: -1 / x**2, lemmas=_stirling(trigamma, 2),
    ),
    FunctionRecord(
        "sin", r"\sin", sin, cos, "numpy.sin", lambda x: x.sin(), image=(-1, 1), parity=-1,
        identities=(
            Law("addition", lambda x, y: _equal(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y))),
        ),
        lemmas=(
            Law("the tangent to sin", lambda x: sin(x) ** 2 <= x**2),
            Law("Pythagoras", lambda x: sin(x) ** 2 + cos(x) ** 2 <= 1),
            Law("Pythagoras", lambda x: sin(x) ** 2 + cos(x) ** 2 >= 1),
        ),
    ),
    FunctionRecord(
        "cos", r"\cos", cos, lambda x: -sin(x), "numpy.cos", lambda x: x.cos(),
        image=(-1, 1), parity=1,
        identities=(
            Law("addition", lambda x, y: _equal(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y))),
        ),
        lemmas=(Law("Taylor's theorem for cos", lambda x: cos(x) >= 1 - x**2 / 2),),
    ),
    FunctionRecord(
        "tan", r"\tan", sp.tan, lambda x: 1 / cos(x) ** 2, "numpy.tan", lambda x: x.tan(),
        domain=lambda x: sp.Ne(cos(x), 0, evaluate=False),
        definition=lambda x: sin(x) / cos(x),
    ),
    FunctionRecord(
        "atan", r"\arctan", sp.atan, lambda x: 1 / (1 + x**2), "numpy.arctan", lambda x: x.atan(),
        direction=1, image=(-pi / 2, pi / 2), parity=-1, limit=pi / 2,
    ),
    FunctionRecord(
        "tanh", r"\tanh", sp.tanh, lambda x: 1 - sp.tanh(x) ** 2, "numpy.tanh",
        lambda x: x.tanh(), direction=1, image=(-1, 1),
        definition=lambda x: (sp.exp(2 * x) - 1) / (sp.exp(2 * x) + 1),
    ),
    FunctionRecord(
        "sinh", r"\sinh", sp.sinh, sp.cosh, "numpy.sinh", lambda x: x.sinh(), direction=1,
        definition=lambda x: (sp.exp(x) - sp.exp(-x)) / 2,
    ),
    FunctionRecord(
        "cosh", r"\cosh", sp.cosh, sp.sinh, "numpy.cosh", lambda x: x.cosh(),
        curvature=1, image=(1, oo), definition=lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    ),
    FunctionRecord(
        "erf", r"\operatorname{erf}", sp.erf, lambda x: 2 * sp.exp(-(x**2)) / sp.sqrt(pi),
        "scipy.special.erf", lambda x: x.erf(), direction=1, image=(-1, 1), parity=-1, limit=1,
    ),
)  # fmt: skip

BY_HEAD = {record.head: record for record in RECORDS}
BY_NAME = {record.name: record for record in RECORDS}

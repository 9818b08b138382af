"""Polynomials, with rational exponents, in variables and in the functions applied to them.

The form is canonical enough for most identities to reduce to zero, and far cheaper to compute in
than SymPy's trees. Every operation keeps a formula's value wherever that formula is defined. So
an atom with a negative exponent is not zero, and one with a fractional exponent is not negative.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from hashlib import blake2b
from math import floor
from typing import Any, Generic, TypeVar

from flint import fmpq
from sympy import Basic, pi
from sympy.core.function import AppliedUndef

from ..terms.functions import BY_NAME
from ..terms.nodes import is_entry

Rational = Any  # fmpq or int; the stubs do not cover their mixed arithmetic
Exponent = int | Fraction
T = TypeVar("T")

MAX_EXPANDED_POWER = 64
_MAX_PRODUCTS = 20_000
_MAX_BITS = 100_000


class lazy(Generic[T]):
    """`functools.cached_property` without its lock, which is slow in Python 3.11."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: Any, owner: Any = None) -> T:
        instance.__dict__[self._name] = value = self._compute(instance)
        return value


class Unrepresentable(Exception):
    """A formula is too large to expand, or is defined nowhere."""


class Atom(int):
    """A factor that is not multiplied out.

    Its `kind` is "variable"; "pi"; "sum", for a polynomial under a root or in a denominator; or
    the name of a function. As an int it is a digest of that structure, so that atoms hash and sort
    at native speed and alike in every run.
    """

    kind: str
    argument: "Poly"
    node: Basic  # what a variable stands for
    variables: frozenset["Atom"]

    def __repr__(self) -> str:
        return str(self.node) if self.node is not None else f"{self.kind}({self.argument})"


Monomial = frozenset[tuple[Atom, Exponent]]
UNIT: Monomial = frozenset()
_NOUGHT = fmpq(0)


def digest(*parts: object) -> int:
    return int.from_bytes(blake2b(" ".join(map(str, parts)).encode(), digest_size=20).digest())


@lru_cache(maxsize=1 << 14)
def _fingerprint(node: Basic) -> int:
    """A digest of the tree that, unlike its hash, is the same in every run."""
    if node.is_Symbol:
        return digest("symbol", node.name, getattr(node, "dummy_index", ""))
    if isinstance(node, AppliedUndef):
        head = f"unknown {is_entry(node)} {node.name!r}"
    else:
        head = f"{type(node).__name__} {f'{node.p:x}/{node.q:x}' if node.is_Rational else ''}"
    return digest(head, *(f"{_fingerprint(arg):x}" for arg in node.args))


@lru_cache(maxsize=1 << 13)
def variable(node: Basic) -> Atom:
    """The atom for a name, or for a term that is not looked into."""
    atom = Atom(_fingerprint(node))
    atom.kind, atom.argument, atom.node, atom.variables = "variable", ZERO, node, frozenset([atom])
    return atom


@lru_cache(maxsize=4096)
def applied(kind: str, argument: "Poly") -> Atom:
    if kind != "sum" and BY_NAME[kind].definition:
        raise Unrepresentable
    terms = sorted(
        f"{c} {sorted(f'{a:x}^{e}' for a, e in monomial)}" for monomial, c in argument.terms.items()
    )
    atom = Atom(digest(kind, *terms))
    atom.kind, atom.argument, atom.node, atom.variables = kind, argument, None, argument.variables
    return atom


def as_rational(exponent: Exponent) -> Rational:
    return fmpq(exponent.numerator, exponent.denominator)


def as_exponent(number: Rational) -> Exponent:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


class Poly:
    """An immutable sum of terms, each a non-zero rational times a monomial."""

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    @staticmethod
    def number(value: Rational) -> "Poly":
        return Poly({UNIT: fmpq(value)} if value else {})

    @staticmethod
    @lru_cache(maxsize=1 << 13)
    def of(atom: Atom, exponent: Exponent = 1) -> "Poly":
        return Poly.term({atom: exponent})

    @staticmethod
    def term(powers: Mapping[Atom, Exponent], coefficient: Rational = 1) -> "Poly":
        """A product of powers, with the whole powers of sums multiplied out."""
        kept, expanded = [], []
        for atom, exponent in powers.items():
            if atom.kind == "sum" and (exponent >= 1 or atom.argument.rational is not None):
                whole = floor(exponent)
                expanded.append(atom.argument**whole)
                exponent -= whole
            if exponent:
                kept.append((atom, exponent.numerator if exponent.denominator == 1 else exponent))
        single = Poly({frozenset(kept): fmpq(coefficient)})
        return product([single, *expanded]) if expanded else single

    def __hash__(self) -> int:
        return self._hash

    @lazy
    def _hash(self) -> int:
        return hash(frozenset(self.terms))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __repr__(self) -> str:
        shown = ([str(c), *(f"{a!r}^{e}" for a, e in m)] for m, c in self.terms.items())
        return " + ".join(map("*".join, shown)) or "0"

    def __add__(self, other: "Poly | Rational") -> "Poly":
        return total([self, other if isinstance(other, Poly) else Poly.number(other)])

    def __neg__(self) -> "Poly":
        return self._negated

    @lazy
    def _negated(self) -> "Poly":
        return Poly({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: "Poly | Rational") -> "Poly":
        return self + -other

    def __mul__(self, other: "Poly | Rational") -> "Poly":
        if not isinstance(other, Poly):
            if other in (1, -1):
                return self if other == 1 else -self
            return Poly({m: c * other for m, c in self.terms.items()} if other else {})
        if len(self.terms) * len(other.terms) > _MAX_PRODUCTS:
            raise Unrepresentable
        terms: dict[Monomial, Rational] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                if left and right:
                    for monomial, c in _times(left, right).terms.items():
                        _add_term(terms, monomial, a * b * c)
                else:
                    _add_term(terms, left or right, a * b)
        return Poly(terms)

    def __pow__(self, count: int) -> "Poly":
        """A whole power; a negative one only of a single term."""
        if count == 1:
            return self
        if len(self) == 1:
            ((monomial, c),) = self.terms.items()
            if not self.has_small_power(count):
                raise Unrepresentable
            scale = c**count if abs(c) != 1 else c ** (count % 2)
            return Poly.term({atom: e * count for atom, e in monomial}, scale)
        if count < 0 or (self and count > MAX_EXPANDED_POWER):
            raise Unrepresentable
        return product([self] * count) if self or not count else self

    def has_small_power(self, exponent: Exponent) -> bool:
        """Whether it is one term, whose coefficient can be raised exactly."""
        bits = [(c.height_bits() - 1) * abs(exponent) for c in self.terms.values()]
        return len(bits) <= 1 and sum(bits) <= _MAX_BITS

    @property
    def rational(self) -> Rational | None:
        """The value, if the polynomial is a rational number."""
        return None if len(self.terms) > 1 else self.terms.get(UNIT) if self.terms else _NOUGHT

    @property
    def constant_term(self) -> Rational:
        return self.terms.get(UNIT, _NOUGHT)

    @property
    def atom(self) -> Atom | None:
        """The atom, if the polynomial is just that."""
        if len(self.terms) == 1:
            ((monomial, c),) = self.terms.items()
            if c == 1 and len(monomial) == 1:
                ((atom, exponent),) = monomial
                return atom if exponent == 1 else None
        return None

    @lazy
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms of its own terms."""
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}))

    @lazy
    def nested_atoms(self) -> tuple[Atom, ...]:
        """The atoms at every depth, inner ones first."""
        return tuple(dict.fromkeys(b for a in self.atoms for b in (*a.argument.nested_atoms, a)))

    @lazy
    def variables(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.variables for atom in self.atoms))

    @lazy
    def buried(self) -> frozenset[Atom]:
        """The variables that occur inside other atoms, and so are dear to solve for."""
        return frozenset().union(*(atom.argument.variables for atom in self.atoms))

    @lazy
    def primitive(self) -> tuple[Rational, "Poly"]:
        """A rational and a polynomial with this product; the latter is the same for multiples."""
        if len(self.terms) <= 1:
            return next(((c, monic(m)) for m, c in self.terms.items()), (fmpq(1), self))
        scale = reduce(fmpq.gcd, self.terms.values())
        if self.terms[max(self.terms, key=_in_order)] < 0:
            scale = -scale
        return scale, _shared(self * (1 / scale))

    @lazy
    def reduced(self) -> "Poly":
        """The positive multiple whose coefficients are coprime integers."""
        scale, primitive = self.primitive
        return primitive if scale > 0 else -primitive

    @lazy
    def varying(self) -> "Poly":
        """The polynomial without its constant term."""
        return Poly({m: c for m, c in self.terms.items() if m}) if UNIT in self.terms else self

    @property
    def has_whole_form(self) -> bool:
        """Whether it is an integer wherever its atoms are."""
        return all(
            c.q == 1 and all(e.denominator == 1 and e > 0 for _, e in monomial)
            for monomial, c in self.terms.items()
        )

    def summands(self) -> Iterator["Poly"]:
        return (Poly({monomial: c}) for monomial, c in self.terms.items())

    def collect(self, chosen: Callable[[Atom], bool]) -> dict[Monomial, "Poly"]:
        """The coefficient of each monomial in the chosen atoms."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in self.terms.items():
            key = frozenset(pair for pair in monomial if chosen(pair[0]))
            groups.setdefault(key, {})[monomial - key] = c
        return {key: Poly(terms) for key, terms in groups.items()}


@lru_cache(maxsize=1 << 15)
def _shared(poly: Poly) -> Poly:
    """Equal polynomials as one object, which compares at once and remembers its properties."""
    return poly


_in_order = lru_cache(maxsize=1 << 15)(sorted)


@lru_cache(maxsize=1 << 15)
def _times(left: Monomial, right: Monomial) -> Poly:
    powers = dict(left)
    for atom, exponent in right:
        powers[atom] = powers.get(atom, 0) + exponent
    return Poly.term(powers)


def _add_term(terms: dict[Monomial, Rational], monomial: Monomial, c: Rational) -> None:
    if monomial in terms:
        c += terms[monomial]
    if c:
        terms[monomial] = c
    else:
        del terms[monomial]


def total(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for part in parts:
        if terms:
            for monomial, c in part.terms.items():
                _add_term(terms, monomial, c)
        else:
            terms = dict(part.terms)
    return Poly(terms)


def product(factors: Iterable[Poly]) -> Poly:
    result = ONE
    for factor in factors:
        result = factor if result is ONE else result * factor
    return result


@lru_cache(maxsize=1 << 15)
def monic(monomial: Monomial) -> Poly:
    return Poly({monomial: fmpq(1)})


ZERO = Poly.number(0)
ONE = Poly.number(1)
PI = Atom(digest("pi"))
PI.kind, PI.argument, PI.node, PI.variables = "pi", ZERO, pi, frozenset()

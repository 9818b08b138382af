"""Products of matrices multiplied out, with no use of any hypothesis but symmetry.

A matrix becomes a combination of words such as AᵀB⁻¹, and of outer products. A word that meets an
outer product goes into it, so (V + xxᵀ)V⁻¹y is y + ⟨x, V⁻¹y⟩·x.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import product

import sympy as sp
from sympy import Basic, Expr, S

from .. import linear_algebra as la
from ..build import absolute, build, power
from ..claims import Names
from ..linear_algebra import IDENTITY, image, inverse, margin, matrix_power, outer, times, transpose
from ..nodes import Expect, MaxOver, MinOver, dot, endless_parts, names_in, norm
from .law_table import expect

_LONGEST_POWER = 8
_MOST_TERMS = 400
_OF_ONE_MATRIX = (inverse, matrix_power, la.matrix_exp, la.matrix_log)
Terms = dict[Expr, Expr]  # each matrix or vector with its coefficient
Word = tuple[Expr, ...]


def _joined(terms: Iterable[tuple[Expr, Expr]]) -> Expr:
    return sp.Add(*(c * single for single, c in terms))


def word_of(single: Expr) -> Word:
    return () if single == IDENTITY else single.args if single.func == times else (single,)


def _as_power(factor: Expr) -> tuple[Expr, Expr]:
    if factor.func == inverse:
        return factor.args[0], S.NegativeOne
    return (factor.args[0], factor.args[1]) if factor.func == matrix_power else (factor, S.One)


class MatrixAlgebra:
    """`evidence` holds relations that hold, and so may show some matrices to be symmetric."""

    def __init__(self, names: Names, evidence: Iterable[Basic] = ()) -> None:
        self.names, self.symmetric = names, set[Expr]()
        for matrix in (matrix for fact in evidence for matrix in _said_symmetric(fact)):
            terms = {m: c for m, c in self.terms(matrix).items() if m != IDENTITY}
            self.symmetric.add(matrix)
            self.symmetric.update(m for m, c in terms.items() if len(terms) == 1 and c.is_Rational)

    def terms(self, value: Expr) -> Terms:
        """Of a value whose products are multiplied out already."""
        found: Terms = {}
        for term in sp.Add.make_args(value) if value != 0 else ():
            singles, scalars = sp.sift(sp.Mul.make_args(term), self.names.is_vector, binary=True)
            expect(len(singles) == 1)
            for single, c in (
                self.terms(singles[0]) if singles[0].is_Add else {singles[0]: 1}
            ).items():
                found[single] = found.get(single, S.Zero) + sp.Mul(c, *scalars)
        return {single: c for single, c in found.items() if c != 0}

    def _linear(self, of: Callable[..., Expr], *values: Expr) -> Expr:
        choices = list(product(*(self.terms(value).items() for value in values)))
        expect(len(choices) <= _MOST_TERMS)
        parts = (sp.Mul(*(c for _, c in each)) * of(*(s for s, _ in each)) for each in choices)
        return sp.Add(*parts)

    def product(self, left: Expr, right: Expr) -> Expr:
        """Of a matrix, and a matrix or a vector."""
        return self._linear(self._product, left, right)

    def _product(self, left: Expr, right: Expr) -> Expr:
        if IDENTITY in (left, right):
            return right if left == IDENTITY else left
        if (
            inside := self._under_average(right, left, lambda b: self.product(left, b))
        ) is not None:
            return inside
        if (
            inside := self._under_average(left, right, lambda a: self.product(a, right))
        ) is not None:
            return inside
        is_matrix = la.is_matrix(right, self.names)
        if left.func == outer:
            u, v = left.args
            if is_matrix:
                return self._linear(outer, u, self.product(self.transposed(right), v))
            return dot(v, right) * u
        if right.func == outer:
            return self._linear(outer, self.product(left, right.args[0]), right.args[1])
        if right.func == image:
            return self.product(self._product(left, right.args[0]), right.args[1])
        return self._word(word_of(left) + word_of(right)) if is_matrix else image(left, right)

    def _under_average(self, mean: Expr, other: Expr, of: Callable[[Expr], Expr]) -> Expr | None:
        """A linear operation goes into a sum or an expectation, if its other part is fixed."""
        if isinstance(mean, sp.Sum):
            is_fixed = mean.args[1][0].name not in names_in(other) and not endless_parts(mean)
        else:
            is_fixed = isinstance(mean, Expect) and not names_in(other) & self.names.random
        return build(mean.func, of(mean.args[0]), *mean.args[1:]) if is_fixed else None

    def _word(self, word: Word) -> Expr:
        """Powers of one matrix that stand side by side are joined."""
        for n in range(len(word) - 1):
            (base, p), (other, q) = map(_as_power, word[n : n + 2])
            if base == other and not (p == q and abs(p) == 1):
                parts = (self._word(word[:n]), self._power(base, p + q), self._word(word[n + 2 :]))
                return reduce(self.product, parts)
        return times(*word) if len(word) > 1 else (*word, IDENTITY)[0]

    def _power(self, matrix: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer and abs(exponent) <= _LONGEST_POWER:
            base = self._inverse(matrix) if exponent < 0 else matrix
            return reduce(self.product, [base] * abs(int(exponent)), IDENTITY)
        terms = self.terms(matrix)
        if set(terms) == {IDENTITY}:
            return power(terms[IDENTITY], exponent) * IDENTITY
        return matrix_power(matrix, exponent)

    def _inverse(self, matrix: Expr) -> Expr:
        terms = self.terms(matrix)
        if len(terms) != 1:
            return inverse(matrix)
        [(single, c)] = terms.items()
        factors = (_as_power(factor) for factor in reversed(word_of(single)))
        inverses = (inverse(b) if p == 1 else self._power(b, -p) for b, p in factors)
        return reduce(self.product, inverses, IDENTITY) / c

    def transposed(self, matrix: Expr) -> Expr:
        return matrix if matrix in self.symmetric else self._linear(self._transposed, matrix)

    def _transposed(self, single: Expr) -> Expr:
        head, args = single.func, single.args
        if single == IDENTITY or single in self.symmetric:
            return single
        if head == times:
            return reduce(self.product, map(self.transposed, reversed(args)))
        if head in (outer, transpose):
            return outer(*reversed(args)) if head == outer else args[0]
        if head == matrix_power and args[1].is_Rational and not args[1].is_Integer:
            return single
        if head in (*_OF_ONE_MATRIX, Expect, sp.Sum):
            return build(head, self.transposed(args[0]), *args[1:])
        return transpose(single)

    def is_symmetric(self, matrix: Expr) -> bool:
        return not self.terms(self.transposed(matrix) - matrix)

    def expanded(self, node: Expr) -> Expr:
        """One operation, on arguments that are expanded already."""
        head, args = node.func, node.args
        if head in (times, image):
            return reduce(lambda right, left: self.product(left, right), reversed(args))
        if head in (outer, transpose):
            return self._linear(outer, *args) if head == outer else self.transposed(args[0])
        if head in (inverse, matrix_power):
            return self._power(*_as_power(node))
        if head == margin and all(map(self.is_symmetric, args)):
            return self._least(args[1] - args[0])
        if head in (la.least, la.greatest):
            side = 1 if head == la.least else -1
            return side * self._least(side * args[0])
        if head == la.coordinate:
            return self._linear(lambda v: self._coordinate(v, args[1]), args[0])
        if head in (*la.NORMS, la.opnorm):
            return self._size(node)
        if head == la.det:
            return self._determinant(args[0])
        if head in (norm, la.frobenius):
            return (
                norm(args[0].args[0]) * norm(args[0].args[1])
                if args[0].func == outer
                else norm(*args)
            )
        return self._inner(*args) if head is dot else node

    def _coordinate(self, vector: Expr, i: Expr) -> Expr:
        inside = self._under_average(vector, i, lambda v: la.coordinate(v, i))
        return la.coordinate(vector, i) if inside is None else inside

    def _least(self, matrix: Expr) -> Expr:
        terms = self.terms(matrix)
        shift = terms.pop(IDENTITY, S.Zero)
        if len(terms) == 1 and (c := next(iter(terms.values()))).is_Rational:
            return shift + c * (la.least if c > 0 else la.greatest)(*terms)
        return shift + (la.least(_joined(terms.items())) if terms else 0)

    def _size(self, node: Expr) -> Expr:
        terms = self.terms(node.args[0])
        if len(terms) > 1:
            value = _joined(terms.items())
            return node.func(-value if value.could_extract_minus_sign() else value, *node.args[1:])
        sizes = (S.One if s == IDENTITY else node.func(s, *node.args[1:]) for s in terms)
        return sp.Add(*(absolute(c) * size for c, size in zip(terms.values(), sizes, strict=True)))

    def _determinant(self, matrix: Expr) -> Expr:
        if matrix.func == transpose:
            return la.det(matrix.args[0])
        if matrix.func in (inverse, matrix_power):
            return power(la.det(matrix.args[0]), _as_power(matrix)[1])
        if matrix.func == times or matrix == IDENTITY:
            return sp.Mul(*map(self._determinant, word_of(matrix)))
        return la.det(_joined(self.terms(matrix).items()))

    def _inner(self, left: Expr, right: Expr) -> Expr:
        """With an outer product, or a sum of such products, it becomes one of vectors."""
        for a, b in ((left, right), (right, left)):
            if a.func == outer:
                return dot(a.args[0], self.product(b, a.args[1]))
            if b == IDENTITY and (a.is_Add or a.is_Mul):
                return self._linear(la.trace, a)
            products = a.atoms(dot) if isinstance(a, sp.Sum | Expect) else ()
            wanted = any(b in each.args for each in products) or (b == IDENTITY and a.has(outer))
            inside = self._under_average(a, b, partial(dot, b)) if wanted else None
            if inside is not None:
                return inside
        return dot(left, right)

    def key(self, left: Expr, right: Expr) -> frozenset[Expr]:
        """The same for two inner products that differ only in which side each factor acts on."""
        found: set[Expr] = set()
        for a, b in ((left, right), (right, left)):
            if not la.is_matrix(a, self.names):
                acting, base = a.args if a.func == image else (IDENTITY, a)
                found.add(dot(base, self.product(self.transposed(acting), b)))
                continue
            word = word_of(whole := self.product(self.transposed(a), b))
            turns = (word[n:] + word[:n] for n in range(len(word)))
            plain = [] if whole.is_Add or whole.is_Mul else list(map(self._word, turns))
            found.update(map(la.trace, (whole, *plain)))
        return frozenset(found)


def _said_symmetric(fact: Basic) -> Iterator[Expr]:
    if isinstance(fact, sp.Eq):
        pairs = (fact.args, fact.args[::-1])
        yield from (matrix for matrix, other in pairs if other == transpose(matrix))
    elif isinstance(fact, sp.Ge | sp.Gt) and fact.lhs.func == margin and fact.rhs == 0:
        yield from fact.lhs.args


def shows_symmetry(fact: Basic) -> bool:
    return any(matrix != 0 for matrix in _said_symmetric(fact))


class InCoordinates:
    """Terms as sums over an index: along the axes, or along the eigenvectors of one matrix."""

    def __init__(self, algebra: MatrixAlgebra, limit: sp.Tuple, matrix: Expr | None) -> None:
        self.algebra, self.limit, self.matrix, self.i = algebra, limit, matrix, limit[0]

    def entry(self, value: Expr) -> Expr:
        """A coordinate of a vector, or an eigenvalue of a function of the matrix."""
        return _joined((self._entry(single), c) for single, c in self.algebra.terms(value).items())

    def _entry(self, single: Expr) -> Expr:
        head, args, is_matrix = single.func, single.args, la.is_matrix(single, self.algebra.names)
        if self.matrix is None:
            expect(not is_matrix)
            return la.coordinate(single, self.i)
        if single in (IDENTITY, self.matrix):
            return S.One if single == IDENTITY else la.eigenvalue(single, self.i)
        if head in (times, image):
            return sp.Mul(*map(self.entry, args))
        if head in (inverse, matrix_power):
            return power(self.entry(args[0]), _as_power(single)[1])
        if head in (la.matrix_exp, la.matrix_log):
            return build(sp.exp if head == la.matrix_exp else sp.log, self.entry(args[0]))
        expect(not is_matrix)
        return la.component(self.matrix, single, self.i)

    def value(self, term: Expr) -> Expr:
        if term.is_Pow and isinstance(term.base, norm) and term.exp == 2:
            return self._over(sp.Sum, self.entry(*term.base.args) ** 2)
        head, (first, *rest) = term.func, term.args
        x = self.entry(first)
        if head is dot:
            return self._over(sp.Sum, x * self.entry(*rest))
        if head is norm:
            return power(self._over(sp.Sum, x**2), S.Half)
        if head == la.pnorm and self.matrix is None:
            return power(self._over(sp.Sum, power(absolute(x), *rest)), 1 / rest[0])
        binders = _ALONG_AXES if self.matrix is None else _ALONG_EIGENVECTORS
        expect(head in binders)
        return self._over(binders[head], absolute(x) if head in (la.maxnorm, la.opnorm) else x)

    def _over(self, head: type, body: Expr) -> Expr:
        return build(head, body, self.limit)


_ALONG_AXES = {la.maxnorm: MaxOver}
_ALONG_EIGENVECTORS = {
    la.opnorm: MaxOver,
    la.greatest: MaxOver,
    la.least: MinOver,
    la.det: sp.Product,
}

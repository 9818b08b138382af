"""Facts about matrices, by way of vectors.

An eigenvalue or an operator norm in the goal is attained at some unit vector, and each one bounds
its matrix at every vector that occurs. So for Weyl's λ(A + B) ≥ λ(A) + λ(B), of least eigenvalues,
the left side is ⟨e, Ae⟩ + ⟨e, Be⟩ at some e, where each term is at least its own least eigenvalue.
What is then left is about inner products of vectors such as e, Ae and Be.
"""

from collections.abc import Iterator
from itertools import combinations, permutations, product

import sympy as sp
from sympy import Expr, S

from ....terms import linear_algebra as la
from ....terms.build import build
from ....terms.cited.matrix_algebra import MatrixAlgebra, word_of
from ....terms.linear_algebra import IDENTITY, det, greatest, inverse, least, opnorm
from ....terms.nodes import Expect, dot, norm
from ..contexts.atoms import atoms, collect, nested_atoms, unique
from ..contexts.context import Context
from ..contexts.linear_forms import gram_entry
from ..contexts.matrix_forms import evidence_for, size_of
from ..contexts.normal_form import normal
from .citing_laws import cite
from .gathered_facts import Pool
from .gram import vanishing
from .perturbations import add_invertibility

_MOST_VECTORS = 8
_MOST_PAIRED = 4
_EXTREMES = (least, greatest, opnorm)


def _of_head(pool: Pool, *heads: type) -> list[Expr]:
    return [term for term in pool.terms if term.func in heads]


def _lowered(extreme: Expr) -> Expr:
    """The matrix whose least eigenvalue gives this one."""
    return -extreme.args[0] if extreme.func == greatest else extreme.args[0]


def _singles(pool: Pool) -> tuple[Expr, ...]:
    """The vectors and matrices that are measured."""
    sides = (side for term in pool.of_kind(norm, dot) for side in term.args)
    return unique(v for side in sides for v in collect(side, pool.ctx.names.is_vector))


def add_matrix_facts(pool: Pool) -> None:
    ctx = pool.ctx
    _determinants(pool)
    add_invertibility(pool)
    _functions(pool)
    _traces(pool)
    for atom in atoms(pool.goal):
        if atom.func in _EXTREMES:
            cite(
                pool, "opnorm_attained" if atom.func == opnorm else "least_attained", _lowered(atom)
            )
    # A bound on the eigenvalues may show that a number is positive.
    for extreme in () if atoms(pool.goal) else _of_head(pool, least):
        cite(pool, "extremes", extreme.args[0])
    _equations(pool)
    _halved_products(pool)
    _inverses(pool, _singles(pool))
    acting = {factor for single in _singles(pool) for factor, _ in _tails(single)}
    for size in pool.of_kind(norm) if not pool.goal.has(opnorm) else ():
        if size.args[0] in acting and pool.goal.has(size):
            cite(pool, "singular_values", size.args[0])
    for matrix in unique(term.args[0] for term in _of_head(pool, opnorm)):
        if {least(matrix), greatest(matrix)} & pool.terms.keys():
            cite(pool, "extremes", matrix)
        if norm(matrix) in pool.terms:
            cite(pool, "singular_values", matrix)
        if any(term.has(la.transpose(matrix)) for term in pool.terms):
            cite(pool, "transposed_norm", matrix)
    singles = _singles(pool)
    # With Wy = y, what W does to x − y is to the point.
    fixed = any(vanishing(ctx, fact) is not None for fact in pool.facts)
    sums = [n.args[0] for n in atoms(pool.goal) if isinstance(n, norm) and n.args[0].is_Add]
    for extreme, w in product(_of_head(pool, opnorm), sums if fixed else ()):
        if not w.has(extreme.args[0]):
            cite(pool, "stretch", extreme.args[0], w)
    for extreme in _of_head(pool, *_EXTREMES):
        own = la.top(*extreme.args) if extreme.func == opnorm else la.bottom(_lowered(extreme))
        for w in [w for w in unique(_tested(ctx, extreme, singles)) if w != own][:_MOST_VECTORS]:
            cite(pool, "stretch" if extreme.func == opnorm else "rayleigh", _lowered(extreme), w)
    if any(isinstance(root.base, dot) and root.exp == S.Half for root in pool.goal.atoms(sp.Pow)):
        add_pairs(pool)
    if IDENTITY in _singles(pool) and (size := size_of(ctx)) is not None:
        cite(pool, "unit_trace", size)
    _adjoints(pool)


def _halved_products(pool: Pool) -> None:
    """⟨u, ABᵀv⟩ is also ⟨Aᵀu, Bᵀv⟩, where it may be part of a square."""
    for pair in [term.args for term in pool.of_kind(dot)]:
        for u, side in (pair, pair[::-1]) if not pool.goal.has(Expect) else ():
            for single in collect(side, pool.ctx.names.is_vector):
                word = word_of(single.args[0]) if single.func == la.image else ()
                is_form = single.args[1:] == (u,) and all(m.is_Symbol for m in word)
                if len(word) == 2 and (is_form or sum(m.func == la.transpose for m in word) == 1):
                    halves = la.image(la.transpose(word[0]), u), la.image(word[1], single.args[1])
                    pool.mention(normal(pool.ctx, dot(*halves)))


def _tails(single: Expr) -> Iterator[tuple[Expr | None, Expr]]:
    """Each factor that acts in a product, with what it acts on; and None with the whole."""
    yield None, single
    if single.func in (la.image, la.times):
        *word, last = (
            (*word_of(single.args[0]), single.args[1]) if single.func == la.image else single.args
        )
        for n, factor in enumerate(word, 1):
            rest = word[n:]
            acting = la.times(*rest) if rest[1:] else rest[0] if rest else None
            yield factor, last if acting is None else single.func(acting, last)


def _tested(ctx: Context, extreme: Expr, singles: tuple[Expr, ...]) -> Iterator[Expr]:
    """The vectors on which a factor of the matrix acts, and those to which its inverse leads."""
    names, matrix = ctx.names, extreme.args[0]
    if {la.top(matrix), la.bottom(matrix), la.bottom(-matrix)} & {*singles} and matrix.is_Add:
        yield from (single for single in singles if single.func in (la.top, la.bottom))
        return
    factors = {f for single in collect(matrix, names.is_vector) for f in word_of(single)}
    factors |= {la.transpose(factor) for factor in factors}
    for single in singles:
        acted = [(f, rest) for f, rest in _tails(single) if f is not None]
        yield from (normal(ctx, rest) for factor, rest in acted if factor in factors)
        undone = any(
            not factors.isdisjoint(nested_atoms(f) + f.args) for f, _ in acted[:1] if f.args
        )
        is_witness = single.func in (la.top, la.bottom)
        if (
            is_witness
            or (undone and acted[0][0].func != la.transpose)
            or (matrix.has(la.outer) and not la.is_matrix(single, names))
        ):
            yield single


def add_pairs(pool: Pool) -> None:
    """What a positive semidefinite matrix says of two vectors."""
    ctx, singles = pool.ctx, _singles(pool)
    plain = [single for single in singles if not la.is_matrix(single, ctx.names)]
    for extreme in _of_head(pool, least, greatest):
        if la.bottom(_lowered(extreme)) in singles and extreme.args[0].is_Add:
            continue
        own = unique((*_tested(ctx, extreme, singles), *plain))
        vectors = [w for w in own if not la.is_matrix(w, ctx.names)][:_MOST_PAIRED]
        for u, v in combinations(vectors, 2):
            cite(pool, "rayleigh", _lowered(extreme), u - v)
            if extreme.func == least:
                cite(pool, "weighted_cauchy_schwarz", extreme.args[0], u, v)
        for u in _differences(pool, extreme.args[0]) if extreme.func == least else ():
            for v in (v for v in vectors if v.func == la.image):
                cite(pool, "weighted_cauchy_schwarz", extreme.args[0], u, v)
    _adjoints(pool)


def _differences(pool: Pool, matrix: Expr) -> list[Expr]:
    """Each sum of vectors whose norm in the matrix is taken, as that of a confidence set is."""
    forms = (root.base for fact in pool.ctx.facts for root in fact.atoms(sp.Pow))
    pairs = (form.args for form in forms if isinstance(form, dot))
    sides = (pair for args in pairs for pair in permutations(args))
    return [u for u, w in sides if u.is_Add and w == normal(pool.ctx, la.image(matrix, u))]


def _adjoints(pool: Pool) -> None:
    """Inner products are equal if moving some matrices across makes them the same."""
    ctx = pool.ctx
    singles = [v for v in _singles(pool) if not v.has(Expect)]
    evidence = evidence_for(ctx, *singles)
    algebra, seen = MatrixAlgebra(ctx.names, evidence), dict[Expr, Expr]()
    sides = (
        term.args if isinstance(term, dot) else term.args * 2 for term in pool.of_kind(norm, dot)
    )
    parts = ([collect(side, ctx.names.is_vector) for side in pair] for pair in sides)
    pairs = unique((u, v) for left, right in parts for u in left for v in right)
    for u, v in (pair for pair in pairs if {*pair} <= {*singles}):
        keys = sorted(algebra.key(u, v), key=sp.default_sort_key)
        plain = (key for key in keys if not key.has(la.image, la.times) and key != dot(u, v))
        for other in unique((*(seen[key] for key in keys if key in seen), *plain)):
            if gram_entry(*other.args) != gram_entry(u, v):
                cite(pool, "adjoint", dot(u, v), other, *evidence)
        seen |= {key: dot(u, v) for key in keys if key not in seen}


def _equations(pool: Pool) -> None:
    """Each equation, times the matrices that act on one of its vectors."""
    ctx = pool.ctx
    zeros = [z for fact in pool.facts if (z := vanishing(ctx, fact)) is not None]
    for single in _singles(pool) if zeros else ():
        product = single.args[0] if isinstance(single, sp.Sum | Expect) else single
        if product.func == la.image:
            matrix, vector = product.args
            vector = vector if product == single else build(single.func, vector, *single.args[1:])
            for zero in (z for z in zeros if vector in collect(z, ctx.names.is_vector)):
                cite(pool, "image_of_zero", matrix, zero)
            # With UᵀU = I, the length of Ux is that of x.
            for zero in (z for z in zeros if z.has(la.times(la.transpose(matrix), matrix))):
                cite(pool, "singular_values", zero)
                cite(pool, "stretch", zero, vector)
                pool.mention(normal(ctx, dot(vector, la.image(zero, vector))))


def _inverses(pool: Pool, singles: tuple[Expr, ...]) -> None:
    """The inverse of a sum stays whole, so it is undone against the vectors that occur."""
    ctx = pool.ctx
    for single in singles:
        for factor, w in list(_tails(single))[1:2]:
            if factor and factor.func == inverse and (matrix := factor.args[0]).is_Add:
                parts = (m for m in collect(matrix, ctx.names.is_vector) if m.is_Symbol)
                undone = (la.image(inverse(m), w) for m in parts if m != IDENTITY)
                for u in (single, w, *(u for u in undone if single.func == la.image)):
                    cite(pool, "inverse_undoes", matrix, u, w)
                ridge = collect(matrix, ctx.names.is_vector).get(IDENTITY)
                if ridge is not None and dot(w, single) in nested_atoms(pool.goal):
                    cite(pool, "monotone_inverse", ridge * IDENTITY, matrix, w)
    solved = [v.args for v in singles if v.func == la.image and v.args[0].func == inverse]
    for (first, u), (second, w) in permutations(solved[:_MOST_PAIRED], 2):
        if u == w and pool.goal.has(first) and pool.goal.has(second):
            cite(pool, "monotone_inverse", first.args[0], second.args[0], w)
    for term in _of_head(pool, inverse):
        if term in singles and (update := _rank_one(ctx, term.args[0])):
            cite(pool, "rank_one_inverse", *update)


def _rank_one(ctx: Context, matrix: Expr) -> tuple[Expr, Expr, Expr] | None:
    """A, u and v, if the matrix is A + uvᵀ."""
    for single, c in collect(matrix, ctx.names.is_vector).items():
        if single.func == la.outer and (rest := matrix - c * single) != 0:
            return rest, c * single.args[0], single.args[1]
    return None


def _determinants(pool: Pool) -> None:
    ctx, size = pool.ctx, size_of(pool.ctx)
    matrices = [atom.args[0] for atom in atoms(pool.goal) if atom.func == det]
    for matrix in matrices:
        _ = cite(pool, "positive_determinant", matrix, S.One) or cite(
            pool, "positive_determinant", matrix, S.Zero
        )
        if (update := _rank_one(ctx, matrix)) and len(atoms(pool.goal)) > 1:
            cite(pool, "rank_one_determinant", *update)
        elif size is not None and pool.goal.has(size.rhs):
            cite(pool, "mean_eigenvalue", size, matrix)
    for a, b in permutations(matrices, 2):
        if not _rank_one(ctx, a) and not _rank_one(ctx, b):
            cite(pool, "monotone_determinant", a, b)
        for w in unique(v.args[1] for v in _singles(pool) if v.func == la.image):
            if {la.image(a, w), la.image(inverse(a), w)} & {*nested_atoms(pool.goal)}:
                cite(pool, "relative_determinant", a, b, w)
        if pool.goal.has(inverse(a)) and pool.goal.has(IDENTITY):
            cite(pool, "concave_determinant", a, b)


def _functions(pool: Pool) -> None:
    powers = [
        (t.args[0], (*t.args[1:], S.Zero)[0])
        for t in _of_head(pool, la.matrix_power, la.matrix_log)
    ]
    for (a, r), (b, other) in permutations(powers, 2):
        if r == other:
            cite(pool, "monotone_power", a, b, r)
            if (a, r - 1) in powers and r != 0:
                cite(pool, "tangent_trace", a, b, r)
    for a, b in combinations(exponents := [t.args[0] for t in _of_head(pool, la.matrix_exp)], 2):
        if a + b in exponents:
            cite(pool, "golden_thompson", a, b, *evidence_for(pool.ctx, a, b))


def _traces(pool: Pool) -> None:
    """A trace is an inner product, and is bounded by the eigenvalues of either factor."""
    ctx = pool.ctx
    traced = unique(m for term in pool.of_kind(dot) if (m := la.traced(term)) is not None)
    extremes = unique(term.args[0] for term in _of_head(pool, *_EXTREMES))
    for word in (word for word in map(word_of, traced) if 0 < len(word) <= 2):
        for first, second in permutations((*word, IDENTITY)[:2]):
            if second == IDENTITY or cite(pool, "weighted_trace", first, second):
                for other in (m for m in extremes if m.is_Add and m.has(first)):
                    cite(pool, "weighted_trace", other, second)
                    if second == IDENTITY and not pool.goal.has(*_EXTREMES):
                        cite(pool, "weighted_trace", IDENTITY, other)
        if len(word) == 2:
            pool.mention(normal(ctx, dot(la.transpose(word[0]), word[1])))
            pool.mention(normal(ctx, norm(la.transpose(word[0]))))

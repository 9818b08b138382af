"""Classical inequalities for sums and expectations. `like` gives the range or the conditions."""

from functools import partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..build import absolute, build, power, relation, substitute
from ..nodes import Expect, ForAll, endless_parts, names_in
from .law_table import Guards, cited_law, expect

_law = partial(cited_law, "cited sums")


class _Mean:
    def __init__(self, g: Guards, like: Expr, *fixed: Expr) -> None:
        self.g, self.like = g, like
        expect(isinstance(like, sp.Sum | Expect) and not endless_parts(like))
        if isinstance(like, Expect):
            g.need_steady(*fixed)
        else:
            expect(like.args[1][0].name not in names_in(sp.Tuple(*fixed)))

    def of(self, body: Expr) -> Expr:
        return build(self.like.func, body, *self.like.args[1:])

    def need_each(self, *relations: tuple[Expr, str, Expr | int]) -> None:
        for each in (relation(*parts) for parts in relations):
            if isinstance(self.like, Expect):
                self.g.need_surely(each)
            else:
                self.g.need(ForAll(each, self.like.args[1]))


@_law("by Hölder's inequality")
def holder(g: Guards, like: Expr, first: Expr, second: Expr, p: Expr, q: Expr) -> Boolean:
    """`first` and `second` are averages of |a|ᵖ and of |b|^q, and `like` of at most |ab|."""
    mean = _Mean(g, like, p, q)
    expect(all(each == mean.of(each.args[0]) for each in (first, second)))
    a, b = first.args[0], second.args[0]
    g.need((p, ">", 0), (q, ">", 0), (1 / p + 1 / q, "=", 1))
    roots = [x.base if x.is_Pow and x.exp == r else power(x, 1 / r) for x, r in ((a, p), (b, q))]
    mean.need_each(*((x, ">=", 0) for x in (a, b, *roots)))
    mean.need_each((absolute(like.args[0]), "<=", sp.Mul(*roots)))
    return relation(absolute(like), "<=", power(first, 1 / p) * power(second, 1 / q))


@_law("as a part of the terms")
def subfamily(g: Guards, whole: Expr, entries: Expr) -> Boolean:
    """The terms of a sum at some of its indices, which are the rising terms of `entries`."""
    expect(isinstance(entries, sp.Sum))
    mean, (entry, places) = _Mean(g, whole), entries.args
    k, first, last = places
    expect(isinstance(whole, sp.Sum) and g.names.adding(integers=[k.name]).is_integer(entry))
    term, (i, lo, hi) = whole.args
    expect(k.name not in names_in(sp.Tuple(whole, first, last)) and not places.has(sp.oo, -sp.oo))
    mean.need_each((term, ">=", 0))
    g.need(ForAll(relation(entry, "<", substitute(entry, {k: k + 1})), (k, first, last - 1)))
    g.need(*(ForAll(relation(a, "<=", b), places) for a, b in ((lo, entry), (entry, hi))))
    return relation(build(sp.Sum, substitute(term, {i: entry}), places), "<=", whole)


@_law("by Pinsker's inequality")
def pinsker(g: Guards, first: Expr, second: Expr) -> Boolean:
    """Of two sums of positive terms, each of which is 1."""
    mean = _Mean(g, first)
    expect(second == mean.of(second.args[0]))
    p, q = first.args[0], second.args[0]
    mean.need_each((p, ">", 0), (q, ">", 0))
    g.need((first, "=", 1), (second, "=", 1))
    return relation(mean.of(absolute(p - q)) ** 2 / 2, "<=", mean.of(p * build(sp.log, p / q)))

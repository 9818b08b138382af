"""The rules for sums, vectors and expectations: what each gives, what it needs, what it refuses."""

from dataclasses import replace

import pytest
import sympy as sp

from boundcalc.kernel.admission import form_of
from boundcalc.kernel.rules import averages, indices, rearranging, vectors
from boundcalc.kernel.rules.connectives import assume, conclude, oracle, surely
from boundcalc.kernel.rules.quantifiers import generalise
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.kernel.statements import Chained, Converges, Surely
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.build import build, relation
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.domains import is_whole
from boundcalc.terms.nodes import BigO, Expect, ForAll, MaxOver, function, norm, sequence

NAMES = Names().adding(integers="mnstN", vectors="uvwg", random=[*"XYZNg", "past"], functions="f")
i, j, m, n, s, t, u, v, w, x, y, N, X, Y = sp.symbols("i j m n s t u v w x y N X Y")
a, past, ONE = sequence("a"), sequence("past"), sp.S.One


def C(text):
    return read_claim(text, [], NAMES).goal


def T(text):
    return C(f"{text} = 0").lhs


def each(text):
    return ForAll(C(text), (t, 1, n))


def total(body, lo=1, hi=n, index=t, head=sp.Sum):
    return build(head, sp.S(body), (index, lo, hi))


def trusted(statement, *hypotheses):
    return oracle("z3", hypotheses, statement)


def use(rule, *args):
    return rule(*args, NAMES)


SUM, MEAN, PRODUCT = total(a(t)), Expect(X), total(a(t), head=sp.Product)
SERIES, TOP = total(a(t), hi=sp.oo), total(a(t), head=MaxOver)
POLE, NOTHING = C("x != 0"), T("max(0, x*(y + 1)) - max(0, x*y + x)")
DOUBLE = total(total(a(i, j), 1, i, j), index=i)
SWAPPED = total(total(a(i, j), j, n, i), index=j)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Sum(x*a[t] + b[t], (t, 1, n))", "x*Sum(a[s], (s, 1, n)) + Sum(b[t], (t, 1, n))"),
        ("Sum(a[t]*Sum(b[s], (s, 1, m)), (t, 1, n))", "Sum(a[t], (t, 1, n))*Sum(b[t], (t, 1, m))"),
        ("Sum(a[t]/(t*(t + 1)), (t, 1, n))", "Sum(a[t]/t - a[t]/(t + 1), (t, 1, n))"),
        ("Sum(a[t], (t, n, n + 1))", "a[n] + a[n + 1]"),
        ("norm(u - v)^2", "dot(u, u) - 2*dot(v, u) + norm(v)^2"),
        ("norm(x*u - x*v)", "abs(x)*norm(v - u)"),
        ("Expect(dot(u, g)*Y | Y)", "Y*dot(Expect(g | Y), u)"),
        ("Expect(Sum(X[t], (t, 1, n)))", "Sum(Expect(X[s]), (s, 1, n))"),
        (
            "Expect(X*Expect(Y | past[t]) | past[t + 1])",
            "Expect(Y | past[t])*Expect(X | past[t + 1])",
        ),
        ("Expect((X + Y)*Z | X + Y)", "(X + Y)*Expect(Z | X + Y)"),
        ("Indicator(x > y)^2", "1 - Indicator(x <= y)"),
    ],
)
def test_terms_with_one_form(left, right):
    assert use(rearranging.equal, T(left), T(right), ()).statement == relation(
        T(left), "=", T(right)
    )


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("norm(x*u)", "x*norm(u)"),
        ("Expect(Expect(X + Y) | X + Y)", "X + Y"),
        ("Expect(X*Z | X + Y)", "X*Expect(Z | X + Y)"),
        ("Expect(X*Y)", "Y*Expect(X)"),
        ("Expect(X*f(Z) | Y)", "f(Z)*Expect(X | Y)"),
        ("Expect(Expect(X | Y))", "Expect(X | Y)"),
        (
            "Expect(X*Expect(Y | past[t + 1]) | past[t])",
            "Expect(Y | past[t + 1])*Expect(X | past[t])",
        ),
        ("Expect(Sum(X[t], (t, 1, N)))", "Sum(Expect(X[t]), (t, 1, N))"),
        ("Sum(Sum(a[s, t], (s, 1, n)), (t, 1, m))", "Sum(Sum(a[t, s], (s, 1, n)), (t, 1, m))"),
        ("Sum(a[t], (t, 1, n))", "Sum(a[t], (t, 1, m))"),
        ("Sum(a[t] - b[t], (t, 1, oo))", "Sum(a[t], (t, 1, oo)) - Sum(b[t], (t, 1, oo))"),
        # For n = 0 and x < 0, the root stands in an empty sum.
        ("abs(x + Sum(sqrt(x)*a[t], (t, 1, n)))", "sqrt(x)*abs(sqrt(x) + Sum(a[t], (t, 1, n)))"),
        ("Indicator(x > y)", "Indicator(x >= y)"),
    ],
)
def test_terms_with_two_forms(left, right):
    with pytest.raises(Rejected):
        use(rearranging.equal, T(left), T(right), ())


def test_a_sum_among_the_conditions_catches_no_index():
    told = total(sequence("Y")(t))
    double = total(total(sequence("X")(i, j), index=j), index=i)
    diagonal = total(total(Expect(sequence("X")(j, j), told), index=j), index=i)
    spelt = total(total(Expect(sequence("X")(i, j), told), index=j), index=i)
    assert form_of(Expect(double, told), NAMES) == form_of(spelt, NAMES) != form_of(diagonal, NAMES)


def rearranged(source, goal, *equations, back=False):
    return use(rearranging.rearrange, trusted(source), goal, equations, back)


def added(goal, *multiples):
    return use(rearranging.add_up, C(goal), tuple((sp.S(c), C(fact)) for c, fact in multiples))


def inducted(goal=None, base="a[1] >= 0", step="a[t + 1] >= 0", given=(), upwards=True):
    cases = [trusted(C(base), *given)] if base else []
    link = trusted(C(step), ForAll(C("a[t] >= 0"), (t, 1, t)), C("1 <= t"), C("y > 0"))
    return use(indices.induct, each("a[t] >= 0") if goal is None else goal, upwards, (*cases, link))


# Each use, with its statement if that is to be checked, and all its hypotheses.
USES = [
    (lambda: added("x < 2*y", (1, "x <= y"), (1, "y > 0")), None, [C("x <= y"), C("y > 0")]),
    (lambda: added("y*x <= y", (y, "x <= 1")), None, [C("x <= 1"), C("y >= 0")]),
    (lambda: added("0 <= y", (1 / x, "x*y >= 0")), None, [C("x*y >= 0"), C("1/x >= 0"), POLE]),
    (lambda: added("1/x <= 1/x + 1"), None, [POLE]),
    (lambda: use(rearranging.equal, a(x), a(y), (C("x = y"),)), None, [C("x = y")]),
    (lambda: use(rearranging.equal, 1 / x, 1 / x, ()), None, [POLE]),
    (lambda: rearranged(C("y = y"), C("1/x = 1/x")), None, [POLE]),
    (lambda: rearranged(C("1/x > 0"), C("2/x > 0")), None, []),
    (lambda: rearranged(C("1/x > 0 or y > 0"), C("2/x > 0 or y > 0")), None, [POLE]),
    (lambda: rearranged(SERIES > 0, total(a(s), 1, sp.oo, s) > 0), None, []),
    (
        lambda: rearranged(C("1 = 1"), relation(SERIES, "=", SERIES)),
        None,
        [Converges(relation(SERIES, "=", SERIES))],
    ),
    (lambda: rearranged(C("Expect(1/X) > 0"), C("Expect(2/X) > 0")), None, [Surely(C("X != 0"))]),
    (
        lambda: rearranged(C("Expect(X) > 0"), C("Expect(Y) > 0"), Surely(C("X = Y"))),
        None,
        [Surely(C("X = Y"))],
    ),
    (
        lambda: use(averages.compare_terms, SUM, C("a[t] < x")),
        relation(SUM, "<", total(x)),
        [each("a[t] < x"), C("1 <= n")],
    ),
    (
        lambda: use(averages.compare_terms, Expect(X, 1 / x), C("X >= 0")),
        None,
        [Surely(C("X >= 0")), POLE],
    ),
    (
        lambda: use(averages.compare_terms, PRODUCT, C("x <= a[t]")),
        None,
        [each("x <= a[t]"), each("x >= 0")],
    ),
    (
        lambda: use(averages.compare_terms, PRODUCT, C("a[t] > 0")),
        C("Product(a[t], (t, 1, n)) > 0"),
        [each("a[t] > 0"), each("0 >= 0")],
    ),
    (
        lambda: use(averages.compare_terms, PRODUCT, C("a[t] = 0")),
        relation(PRODUCT, "=", total(0, head=sp.Product)),
        [each("a[t] = 0")],
    ),
    (
        lambda: use(averages.logarithms, total(1 / x, head=sp.Product)),
        None,
        [each("1/x > 0"), each("x != 0")],
    ),
    (lambda: use(averages.triangle, u / x + v), C("norm(u/x + v) <= norm(u/x) + norm(v)"), [POLE]),
    (
        lambda: use(averages.cauchy_schwarz, SUM, 1 / x, y),
        None,
        [*map(each, ("1/x >= 0", "y >= 0", "a[t]^2 <= y/x", "x != 0"))],
    ),
    (
        lambda: use(averages.jensen, SUM, y, a(t) ** x, True, ">="),
        None,
        [
            each("y >= 0"),
            each("a[t] >= 0"),
            C("x >= 1"),
            total(y) > 0,
            each("a[t] >= 0 or floor(x) = x"),
            each("a[t] != 0 or x >= 0"),
        ],
    ),
    (lambda: use(averages.recall, Expect(1 / x, past(t)), past(s)), None, [C("s <= t"), POLE]),
    (
        lambda: use(averages.tower, Expect(Expect(X / x, Y))),
        C("Expect(Expect(X/x | Y)) = Expect(X/x)"),
        [Chained((Y,)), POLE],
    ),
    (lambda: use(vectors.inner_bound, u / x, v), None, [POLE]),
    (lambda: use(vectors.gram_minor, (u / x,)), C("norm(u/x) >= 0"), [POLE]),
    (
        lambda: use(vectors.semidefinite, (u / x, v), ((y, ONE), (ONE, y))),
        None,
        [POLE, C("y >= 0"), C("y^2 - 1 >= 0")],
    ),
    (
        lambda: use(
            vectors.semidefinite, (u, v, v), ((y, 1 / x, -1 / x), (1 / x, y, y), (-1 / x, y, y))
        ),
        None,
        [POLE, C("y >= 0"), C("y^2 - 1/x^2 >= 0"), C("-4*y/x^2 >= 0")],
    ),
    (
        lambda: use(indices.split_range, total(1 / x), y),
        None,
        [each("x != 0"), is_whole(y), C("1 <= y + 1"), C("y <= n")],
    ),
    (
        lambda: use(indices.reindex, SUM, y, True),
        relation(SUM, "=", total(a(y - t), y - n, y - 1)),
        [is_whole(y)],
    ),
    (lambda: use(indices.constant_terms, total(1 / x)), None, [each("x != 0"), POLE]),
    (
        lambda: use(indices.bounds_terms, TOP),
        ForAll(relation(a(t), "<=", TOP), (t, 1, n)),
        [C("1 <= n")],
    ),
    (
        lambda: use(indices.attained, trusted(POLE, relation(TOP, "=", a(s)), C("s <= n")), TOP, s),
        POLE,
        [C("1 <= n")],
    ),
    (lambda: inducted(given=[C("1 <= n"), POLE]), each("a[t] >= 0"), [POLE, C("y > 0")]),
    (
        lambda: rearranging.as_integer(trusted(POLE, C("y > 0")), x),
        POLE,
        [Surely(is_whole(x)), C("y > 0")],
    ),
    (
        lambda: generalise(trusted(POLE), ForAll(POLE, (t, y, n)), s, NAMES.integers),
        None,
        [is_whole(y)],
    ),
    (lambda: surely(assume(C("Expect(X) > 0")), NAMES.random), None, [C("Expect(X) > 0")]),
    (
        lambda: surely(assume(C("Expect(1/X) > 0")), NAMES.random),
        None,
        [Surely(C("Expect(1/X) > 0"))],
    ),
]


@pytest.mark.parametrize(("made", "statement", "hypotheses"), USES)
def test_what_a_rule_gives_and_needs(made, statement, hypotheses):
    theorem = made()
    assert theorem.hypotheses == set(hypotheses)
    assert statement is None or theorem.statement == statement


def test_a_concave_power_needs_its_exponent_between_0_and_1():
    theorem = use(averages.jensen, MEAN, ONE, X**x, False, ">")
    assert {C("x > 0"), C("x <= 1")} <= theorem.hypotheses


def test_sums_are_swapped_only_over_the_same_pairs():
    [*needs] = use(indices.swap_sums, DOUBLE, SWAPPED).hypotheses
    assert {(need.args[1], need.args[0].args[1]) for need in needs} == {
        ((i, 1, n), (j, 1, i)),
        ((j, 1, n), (i, j, n)),
    }


MISUSES = [
    lambda: use(averages.triangle, u + x),
    lambda: use(rearranging.equal, NOTHING, 0 * ONE, (relation(0, "=", u),)),
    lambda: added("x < y", (1, "x <= y")),
    lambda: added("x < y", (0, "x < 1"), (1, "x <= y")),
    lambda: added("x = y", (1, "x <= y")),
    lambda: added("x = y + 1", (1, "x = y")),
    lambda: added("x <= y - 1", (1, "x <= y")),
    lambda: added("x <= 2*y", (1, "x <= y")),
    lambda: added("x <= y", (1, "x != y")),
    lambda: added("x*u = 0", (u, "x = 0")),
    lambda: use(rearranging.add_up, C("x <= x"), ((ONE, relation(BigO(y), "<=", BigO(y))),)),
    lambda: rearranged(C("x > 0"), C("y > 0")),
    lambda: rearranged(C("x > 0"), C("y > 0"), C("x <= y")),
    lambda: rearranged(C("Expect(X) > 0"), C("Expect(Y) > 0"), C("X = Y")),
    lambda: rearranged(SUM > 0, total(a(1)) > 0, C("t = 1")),
    lambda: rearranged(total(x) > 0, total(t) > 0, C("x = t")),
    lambda: rearranged(relation(u, ">=", 0), C("x = x"), relation(u, "=", 0)),
    lambda: rearranged(C("x >= 0"), C("x >= 0"), relation(u, "=", y)),
    lambda: rearranged(C("x + 0*y >= 0"), C("x >= 0"), relation(0, "=", u - u + v), back=True),
    lambda: use(rearranging.equal, Expect(SERIES), Expect(SERIES), ()),
    lambda: use(rearranging.equal, function("f")(past(t)), function("f")(past(t)), ()),
    lambda: rearranging.as_integer(trusted(a(1) > 0), sp.Symbol("a")),
    lambda: use(averages.compare_terms, SUM, C("a[t] != 0")),
    lambda: use(averages.compare_terms, total(a(t), hi=sp.oo, head=MaxOver), C("a[t] < x")),
    lambda: use(averages.logarithms, SUM),
    lambda: use(averages.triangle, total(a(t), head=sp.Product)),
    lambda: use(averages.cauchy_schwarz, PRODUCT, x, y),
    lambda: use(averages.jensen, TOP, ONE, sp.exp(a(t)), True, ""),
    lambda: use(averages.jensen, MEAN, ONE, sp.exp(X), False, ""),
    lambda: use(averages.jensen, MEAN, ONE, sp.exp(X), True, "!="),
    lambda: use(averages.jensen, MEAN, ONE, sp.gamma(X), True, ""),
    lambda: use(averages.jensen, MEAN, ONE, X**3, True, ""),
    lambda: use(averages.jensen, MEAN, ONE, X**Y, True, ">"),
    lambda: use(averages.jensen, SUM, ONE, a(t) ** t, True, ">"),
    lambda: use(averages.jensen, MEAN, u, sp.exp(X), True, ""),
    lambda: use(averages.recall, Expect(X, past(t)), a(s)),
    lambda: use(averages.tower, Expect(Expect(X), Y)),
    lambda: use(averages.tower, Expect(Expect(X, past(t)), past(t + 1))),
    lambda: use(averages.tower, function("f")(Expect(X, Y))),
    lambda: use(vectors.gram_minor, (u,) * 6),
    lambda: use(vectors.semidefinite, (u,) * 6, ((ONE,) * 6,) * 6),
    lambda: use(vectors.semidefinite, (u, v), ((ONE, 9 * ONE), (0 * ONE, ONE))),
    lambda: use(indices.split_range, TOP, m),
    lambda: use(indices.reindex, SUM, t, False),
    lambda: use(indices.constant_terms, SUM),
    lambda: use(
        indices.swap_sums,
        total(total(x, index=j, head=sp.Product), index=i),
        total(total(x, index=i), index=j),
    ),
    lambda: use(indices.swap_sums, DOUBLE, total(total(a(j, i), j, n, i), index=j)),
    lambda: use(indices.swap_sums, DOUBLE, total(total(a(i, j), j, n, i), 1, i, j)),
    lambda: use(
        indices.swap_sums, total(total(x, 1, sp.oo, j), index=i), total(total(x, index=i), index=j)
    ),
    lambda: use(indices.bounds_terms, total(a(t), hi=t, head=MaxOver)),
    lambda: use(indices.attained, trusted(a(s) >= TOP, relation(TOP, "=", a(s))), TOP, s),
    lambda: inducted(base=""),
    lambda: inducted(base="a[2] >= 0"),
    lambda: inducted(step="a[t] >= 0"),
    lambda: inducted(base="a[n] >= 0", step="a[t - 1] >= 0", upwards=False),
]


@pytest.mark.parametrize("misuse", MISUSES)
def test_what_a_rule_refuses(misuse):
    with pytest.raises(Rejected):
        misuse()


RANDOM_RANGE = total(Expect(sequence("X")(t)), hi=N)
DECLARATIONS = [
    (
        lambda: use(rearranging.equal, norm(u) * x, norm(u) * x, ()),
        {"u": Trait.VECTOR, "x": Trait.REAL},
    ),
    (lambda: use(rearranging.equal, Expect(x * X), x * MEAN, ()), {"x": Trait.STEADY}),
    (
        lambda: rearranged(build(sp.Or, Expect(X**m) > 0, C("x = x")), C("x = x")),
        {"m": Trait.INTEGER},
    ),
    (lambda: use(rearranging.equal, RANDOM_RANGE, RANDOM_RANGE, ()), {"N": Trait.STEADY}),
    (lambda: use(indices.split_range, total(MEAN), N), {"N": Trait.STEADY}),
    (lambda: use(averages.recall, Expect(X, past(t)), past(N)), {"N": Trait.STEADY}),
    (lambda: use(averages.tower, Expect(Expect(X, past(N)))), {"N": Trait.STEADY}),
    (lambda: inducted(), {"a": Trait.REAL}),
]


@pytest.mark.parametrize(("made", "traits"), DECLARATIONS)
def test_what_a_rule_takes_names_to_be(made, traits):
    assert set(traits.items()) <= made().declared


def test_a_whole_variable_need_not_be_declared_an_integer():
    theorem = use(rearranging.equal, total(1), total(1), ())
    assert ("n", Trait.INTEGER) in theorem.declared - rearranging.as_integer(theorem, n).declared


def test_the_tower_rule_is_granted_along_one_chain():
    towers = [use(averages.tower, Expect(Expect(X, *told))) for told in ([Y], [Y, N], [N])]
    claim = Claim(towers[0].statement, (), replace(NAMES, functions=frozenset()))
    assert conclude(claim, tuple(towers[:2])).hypotheses == {Chained((Y,)), Chained((Y, N))}
    with pytest.raises(Rejected, match="two chains"):
        conclude(claim, tuple(towers))

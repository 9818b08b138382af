"""What SymPy assumes of an object is kept as a hypothesis, or refused; never dropped."""

import pytest
import sympy as sp
from sympy import Dummy, Eq, Function, Idx, IndexedBase, Ne, Sum, Symbol

import boundcalc as bc
from boundcalc.results.python_input import formula
from boundcalc.terms.claims import Names

x, y = sp.symbols("x y")
i, j = sp.symbols("i j", integer=True)
n = Symbol("n", integer=True, positive=True)
a = IndexedBase("a", positive=True)
f = Function("f", positive=True)


def at_least(left, right):
    return sp.Ge(left, right, evaluate=False)


def status(claim, given=(), **options):
    return bc.check(claim, given, timeout=30, **options).status


@pytest.mark.parametrize(
    ("assumptions", "members"),
    [
        ({"even": True}, [-2, 0, 2, 4]),
        ({"odd": True}, [-3, -1, 1, 3, 5]),
        ({"odd": True, "positive": True}, [1, 3, 5]),
        ({"integer": True, "odd": False}, [-2, 0, 2, 4]),
        ({"zero": True}, [0]),
        ({"prime": True}, [2, 3, 5]),
        ({"prime": True, "odd": True}, [3, 5]),
        ({"nonzero": True}, [-3, -2, -1, 0.5, 1, 2, 3, 4, 5]),
        ({"zero": False}, [-3, -2, -1, 0.5, 1, 2, 3, 4, 5]),
        ({"positive": False}, [-3, -2, -1, 0]),
        ({"extended_positive": True}, [0.5, 1, 2, 3, 4, 5]),
        ({"integer": False}, [0.5]),
        ({"real": True, "nonpositive": False, "integer": True}, [1, 2, 3, 4, 5]),
    ],
)
@pytest.mark.parametrize("kind", ["symbol", "entry", "value"])
def test_a_claim_is_refuted_at_exactly_the_values_that_are_assumed(kind, assumptions, members):
    term = {
        "symbol": Symbol("u", **assumptions),
        "entry": IndexedBase("u", **assumptions)[1],
        "value": Function("u", **assumptions)(1),
    }[kind]
    for value in (-3, -2, -1, 0, 0.5, 1, 2, 3, 4, 5):
        found = bc.check(Ne(term, sp.Rational(value), evaluate=False), timeout=2)
        assert (found.status == "refuted") == (value in members), value


@pytest.mark.parametrize(
    "claim",
    [
        at_least(a[i] + 1 / a[i], 2),
        at_least(Sum(a[i], (i, 1, n)), a[1]),
        at_least(Sum(a[i], (i, 1, n)) ** 2, Sum(a[i] ** 2, (i, 1, n))),
        at_least(Sum(a[i + 1] * a[i], (i, 1, n)), 0),
        at_least(Sum(a[i, j], (j, 1, i), (i, 1, n)), 0),
        at_least(f(x) + 1, sp.log(f(x)) - f(f(y))),
        at_least(Sum(f(i * x), (i, 1, n)), 0),
        at_least(sp.Piecewise((f(sp.log(x)), x > 0), (1, True)), 0),
        at_least(n - Idx("k", n), 1),
        at_least(Sum(a[Idx("k", n)], Idx("k", n)), 0),
        at_least(Symbol("m", even=True, positive=True), 2),
    ],
    ids=str,
)
def test_what_follows_from_assumptions_is_proved(claim):
    assert status(claim) == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        at_least(Sum(a[i], (i, 1, n)), 1),
        at_least(f(x), f(y)),
        at_least(sp.Piecewise((f(sp.log(x)), x > 0), (-1, True)), 0),
        at_least(Idx("k", (0, n)), 1),
    ],
    ids=str,
)
def test_what_does_not_follow_is_refuted(claim):
    assert status(claim) == "refuted"


def test_an_assumption_does_not_narrow_the_domain():
    with pytest.raises(bc.UndefinedError):
        status(at_least(f(1 / x), 0))


def test_an_assumption_holds_in_text_beside_it():
    assert status("a[7] > 0", [a[1] <= 3]) == "proved"


@pytest.mark.parametrize(
    "assumptions",
    [
        {"complex": True},
        {"imaginary": True},
        {"real": False},
        {"infinite": True},
        {"commutative": False},
        {"rational": True},
        {"irrational": True},
        {"composite": True},
        {"polar": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", [Symbol, IndexedBase, Function])
def test_an_assumption_with_no_meaning_here_is_refused(kind, assumptions):
    made = kind("u", **assumptions)
    term = made if kind is Symbol else made[1] if kind is IndexedBase else made(1)
    with pytest.raises(bc.BoundcalcError, match="SymPy"):
        status(Ne(term, 7, evaluate=False))


def test_matrices_are_refused():
    A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
    for claim in (Eq(A * B, B * A), at_least(A[0, 0], 0), at_least(sp.Trace(A), 0)):
        with pytest.raises(bc.BoundcalcError, match="not part of the formula language"):
            status(claim)


def test_dummies_of_one_name_stay_apart():
    first, second = Dummy("x"), Dummy("x")
    assert status(first <= second) == "refuted"
    assert status(first <= x) == "refuted"
    assert status(first >= 0, [second >= 0]) == "refuted"
    assert status(first >= 0, [second >= 0, first >= second]) == "proved"
    assert status(first >= 0, "x >= 1") == "proved"
    assert len(bc.parse(first - second).free_symbols) == 2
    assert bc.parse(bc.text(bc.parse(first - second))) == bc.parse(first - second)


@pytest.mark.parametrize("free", [Dummy("i"), Symbol("i"), Symbol("i", positive=True)])
@pytest.mark.parametrize("index", [Dummy("i"), i])
def test_an_index_captures_no_namesake(index, free):
    total = Sum(index * free, (index, 1, 3))
    assert status(Eq(total, 6 * free, evaluate=False)) == "proved"


def test_nested_indices_of_one_name_stay_apart():
    inner, outer = Dummy("k"), Dummy("k")
    total = Sum(inner * outer, (inner, 1, outer), (outer, 1, 3))
    assert status(Eq(total, total.doit(), evaluate=False)) == "proved"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (x, Symbol("x", positive=True)),
        (Symbol("theta"), Symbol("θ")),
        (a[1], IndexedBase("a")[2]),
        (f(1), Function("f")(2)),
        (n, IndexedBase("n")[1]),
    ],
)
def test_other_namesakes_are_refused(first, second):
    for claim, given in ((at_least(first, second), []), (at_least(first, 1), [second >= 1])):
        with pytest.raises(bc.BoundcalcError, match="rename"):
            status(claim, given)


def test_rates_keep_assumptions():
    T, m = sp.symbols("T m", positive=True, integer=True)
    assert bc.text(bc.rate(1 / T + 1 / T**2)) == "1/T"
    assert bc.compare(1 / T, 1 / sp.sqrt(T)).relation == "smaller"
    assert bc.text(bc.balance(m / T + T, T).value) == "sqrt(m)"
    with pytest.raises(bc.BoundcalcError, match="rename"):
        bc.rate(1 / T, [Symbol("T", real=True, nonzero=True) >= 3])
    with pytest.raises(bc.BoundcalcError, match="Dummy"):
        bc.compare(Dummy("T", positive=True), Dummy("T", positive=True))


@pytest.mark.parametrize("term", [a[1], f(1), Symbol("m", even=True), Dummy("m"), Idx("m", 3)])
def test_a_paper_in_python_refuses_what_it_would_drop(term):
    with pytest.raises(bc.BoundcalcError, match="create"):
        formula(term + 1, Names(integers=frozenset("m")))

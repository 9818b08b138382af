"""The union bound: each misuse would give a false theorem."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.kernel.rules.connectives import assume, conclude, surely
from boundcalc.kernel.rules.events import Event, Likely, OnEvents, union_bound
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.kernel.statements import Surely
from boundcalc.terms.claims import Claim, Names

delta, i, j, n = sp.symbols("delta i j n")
NAMES = Names(random=frozenset("XY"), integers=frozenset("n"))
SMALL, OTHER = bc.parse("X <= 1"), bc.parse("Y <= 1")
BOTH = sp.And(SMALL, OTHER)
FIRST, SECOND = Event("first", delta, ()), Event("second", delta, ())


def likely(failure, *events, goal=SMALL, given=(), theorems=(), bounds=(), names=NAMES):
    offers = tuple(OnEvents((s,), (e,)) for s, e in zip((SMALL, OTHER), events, strict=False))
    return union_bound(Claim(goal, given, names), failure, offers, theorems, bounds)


def each(failure, *limits):
    return Event("each", failure, tuple(sp.Tuple(*limit) for limit in limits))


def test_probabilities_add_and_the_events_stay_among_the_hypotheses():
    theorem = likely(2 * delta, FIRST, SECOND, goal=BOTH)
    assert theorem.statement == Likely(BOTH, 2 * delta)
    assert theorem.hypotheses == {OnEvents((SMALL,), (FIRST,)), OnEvents((OTHER,), (SECOND,))}
    assert ("delta", Trait.STEADY) in theorem.declared


def test_one_event_is_paid_for_once():
    assert likely(delta, FIRST, FIRST, goal=BOTH).statement == Likely(BOTH, delta)


def test_two_events_cost_more_than_one():
    with pytest.raises(Rejected, match="cost more"):
        likely(delta, FIRST, SECOND, goal=BOTH)


def test_the_goal_must_follow_from_the_events():
    with pytest.raises(Rejected, match="reach the goal"):
        likely(delta, FIRST, goal=BOTH)


def test_what_holds_on_an_event_is_not_sure():
    averaged = surely(assume(SMALL), NAMES.random)
    with pytest.raises(Rejected, match="more than is given"):
        likely(delta, FIRST, theorems=(averaged,))


def test_a_concluded_claim_needs_its_hypotheses_surely():
    concluded = conclude(Claim(SMALL, (SMALL,), NAMES), ())
    assert concluded.hypotheses == {Surely(SMALL)}
    with pytest.raises(Rejected, match="more than is given"):
        likely(delta, FIRST, theorems=(concluded,))


def test_an_event_cannot_pay_for_itself():
    cheap = sp.Le(delta, 0)
    with pytest.raises(Rejected, match="more than is given"):
        union_bound(
            Claim(cheap, (), NAMES),
            sp.S.Zero,
            (OnEvents((cheap,), (FIRST,)),),
            (),
            (assume(cheap),),
        )


@pytest.mark.parametrize("drawn", ["n", "delta"])
def test_nothing_that_is_paid_is_random(drawn):
    event = each(delta / n, (i, 1, n))
    assert likely(delta, event, given=(n >= 0,)).statement == Likely(SMALL, delta)
    with pytest.raises(Rejected, match="random"):
        likely(delta, event, given=(n >= 0,), names=NAMES.adding(random=[drawn]))


def test_an_empty_range_earns_nothing_back():
    with pytest.raises(Rejected, match="cost more"):
        likely(n * delta, each(delta, (i, 1, n)))


@pytest.mark.parametrize("size", [-2, 0, 1, 4])
def test_the_cost_is_the_sum_over_every_index(size):
    # What is known of a free j says nothing of the index j.
    cost = each(delta, (i, 3, j), (j, 1, n)).cost(lambda need: need.has(j))
    pairs = sum(1 for outer in range(1, size + 1) for _ in range(3, outer + 1))
    body, (index, lo, hi) = cost.subs({n: size, delta: 1}).args
    assert sum(body.subs(index, k) for k in range(lo, hi + 1)) == pairs

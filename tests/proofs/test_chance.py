"""Events, expectations and `for_any` in papers that are written in Python."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.authoring import Assumption, Expect, Lemma, Paper, function, sequence

c, T, t, delta, X, Y, N, u, x, w = sp.symbols("c T t delta X Y N u x w")
Z, r, f, g = sequence("Z"), sequence("r"), function("f"), function("g")
paper = Paper(
    "toy",
    parameters={c: ("scale", c > 0), T: ("steps", T >= 2), delta: ("risk", delta > 0, delta < 1)},
    integers=[T, N],
    random=[X, Y, Z, N],
)
steps = (t, 1, T)
bounded = Assumption(paper, "B", "Bounded", f(u) <= 1, for_any=[u])
unbiased = Assumption(paper, "U", "Unbiased", sp.Eq(Expect(g(u, X)), f(u)), for_any=[u])
given_y = Assumption(paper, "C", "Centred", sp.Eq(Expect(g(u, X), Y), f(u)), for_any=[u])
update = Assumption(paper, "D", "Update", sp.Eq(w, 1 - c * X))
mean = Lemma(paper, "M", "Mean", quantity=Expect(X), bound=c, hypotheses=[c >= X])
mean.proof(lambda p: p.conclude(using=[]))


def entries(write):
    result = Lemma(paper, "L", "Toy")
    result.proof(write)
    return {step.id: step for step in bc.verify(result, timeout=60).steps if step.result == "L"}


def tail(p, variable=X):
    return p.cite("tail", variable <= c, source="a book", failure=delta)


def test_an_event_is_not_averaged():
    def write(p):
        event = tail(p)
        twice = p.step("twice", 2 * c >= 2 * X, using=[event])
        p.step("mean", Expect(X) <= c, using=[twice], failure=delta)
        p.step("outside", X - Expect(Y) <= c - Expect(Y), using=[event], failure=delta)

    found = entries(write)
    assert (found["mean"].status, found["outside"].status) == ("unknown", "proved")
    assert "cannot be used inside an expectation" in found["mean"].explain()


@pytest.mark.parametrize(("failure", "status"), [(delta, "refuted"), (None, "proved")])
def test_an_event_does_not_meet_the_hypothesis_of_a_lemma_that_averages(failure, status):
    def write(p):
        event = p.cite("tail", c >= Y, source="a book", failure=failure)
        p.apply("mean", mean, {X: Y}, using=[event])

    assert entries(write)["mean, condition 1"].status == status


def test_a_witness_must_meet_a_for_any_assumption_everywhere():
    def write(p):
        p.step("direct", f(x) <= 1, using=[bounded])
        p.step("later", f(x) <= 2, using=[p.step("weaker", f(u) <= 2, using=[bounded])])
        at_x = p.apply("at x", bounded, {u: x})
        p.step("applied", f(x) <= 1, using=[at_x])
        p.step("wrong", f(x) <= 0, using=[at_x])

    found = entries(write)
    assert [found[name].status for name in ("direct", "weaker", "later", "applied", "wrong")] == [
        "unknown", "proved", "unknown", "proved", "refuted",
    ]  # fmt: skip
    assert "`apply` it" in found["direct"].explain()


@pytest.mark.parametrize(
    ("assumption", "point", "trusted", "stands"),
    [
        (unbiased, x, False, True),
        (unbiased, X, False, False),
        (unbiased, Y, True, True),
        (given_y, 2 * Y, False, True),
        (given_y, X + Y, False, False),
    ],
)
def test_a_random_point_is_not_put_inside_an_expectation(assumption, point, trusted, stands):
    def write(p):
        reasons = [p.trust("fixed", "it is independent of X")] if trusted else []
        p.apply("there", assumption, {u: point}, using=reasons)

    assert ("unknown" not in {step.status for step in entries(write).values()}) == stands


def test_a_name_that_is_defined_from_a_random_one_is_random():
    def write(p):
        p.step("variance", Expect(w**2) <= Expect(w) ** 2, using=[update])
        p.step("linear", sp.Eq(Expect(w), 1 - c * Expect(X)), using=[update])
        early = p.step("early", sp.Eq(Expect(w * X), w * Expect(X)))
        p.step("late", sp.Eq(Expect(w * X), (1 - c * X) * Expect(X)), using=[early, update])
        at_w = p.apply("at w", tail(p), {c: w**2 + 1})
        p.step("moved", (1 - c * X) ** 2 + 1 >= X, using=[at_w, update], failure=delta)

    found = entries(write)
    assert [found[name].status for name in ("variance", "linear", "late", "moved")] == [
        "refuted", "proved", "unknown", "unknown",
    ]  # fmt: skip


@pytest.mark.parametrize(("stated", "status"), [(delta, "refuted"), (T * delta, "proved")])
def test_a_free_index_that_apply_ranges_over_costs_each_time(stated, status):
    def write(p):
        each = p.apply(
            "each", p.cite("one", "Z[t] <= c", source="a book", failure=delta), over=steps
        )
        p.step("all", Z(t) <= c, over=steps, using=[each], failure=stated)

    assert entries(write)["all"].status == status


def test_a_probability_that_holds_the_index_is_for_each_index():
    def write(p):
        each = p.cite("each", Z(t) <= c, source="a book", over=steps, failure=delta / t)
        p.step("both", Z(1) + Z(2) <= 2 * c, using=[each], failure=delta)

    assert entries(write)["both"].status == "refuted"


def test_a_random_number_of_events_is_not_summed():
    def write(p):
        each = p.apply("each", tail(p), {X: Z(t)}, over=(t, N, N))
        p.step("stopped", Z(N) <= c, using=[each], failure=delta)

    assert entries(write)["stopped"].status == "unknown"


def test_a_cited_fact_keeps_the_events_that_it_uses():
    def write(p):
        cited = p.cite("second", c >= Y, source="a book", using=[tail(p)], failure=delta)
        p.step("last", c >= Y, using=[p.apply("again", cited)], failure=delta)

    assert entries(write)["last"].failure == 2 * delta


@pytest.mark.parametrize(
    ("chance", "status"),
    [
        ("(3 - t)/100", "unknown"),
        ("(-1)^t/100", "unknown"),
        ("d[t] - 1/t", "unknown"),
        ("d[t]", "proved"),
        ("delta*(T - t)/T^2", "proved"),
    ],
)
def test_no_event_pays_back_what_the_others_cost(tmp_path, chance, status):
    path = tmp_path / "proof.bound"
    path.write_text(
        "integer T\ngiven T >= 1\n"
        f"assume tail for t in 1..T with probability 1 - ({chance}): r[t] <= 1\n"
        f"step all using tail with probability 1 - Sum({chance}, (t, 1, T)):\n"
        "  Sum(r[t], (t, 1, T)) <= T\n"
    )
    assert bc.verify(path, timeout=60).steps[-1].status == status

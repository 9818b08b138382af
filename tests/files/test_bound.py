"""The `.bound` format."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc import BoundcalcError, LimitError, parse

t, T, delta = sp.symbols("t T delta")


def relations(fact):
    return [link.relation for link in fact.links]


def test_each_link_is_at_the_line_of_its_sign(bound):
    facts = bound("""
        given x > 0  # a comment
        step chain:
          x
            < x + 1   # <= is no sign here

            <= x +
               2
        """)
    assert relations(facts["chain"]) == [parse("x < x + 1"), parse("x + 1 <= x + 2")]
    assert [link.line for link in facts["chain"].links] == [4, 6]
    assert facts["chain"].line == 2


def test_hypotheses_hold_from_where_they_stand_and_declarations_throughout(bound):
    facts = bound("""
        given a > 0
        step first: norm(a*u) >= 0
        given 0 < b <= 1/a
        step second: b > 0
        vector u
        """)
    assert facts["first"].given == (parse("a > 0"),)
    assert facts["second"].given == tuple(map(parse, ["a > 0", "0 < b", "b <= 1/a", "a != 0"]))
    assert facts["first"].names.vectors == {"u"}


def test_ranges_and_probabilities(bound):
    facts = bound("""
        assume each for t in 1..T with probability 1 - delta/T: r_t <= 1
        assume once for all t in 1..T with probability at least 1 - delta: r[t] >= 0
        step total using each, once: Sum(r[t], (t, 1, T)) <= T
        """)
    each, once = facts["each"], facts["once"]
    assert (each.limit, each.failure, each.per_index) == ((t, 1, T), delta / T, True)
    assert (once.limit, once.failure, once.per_index) == ((t, 1, T), delta, False)
    assert relations(each) == [parse("r[t] <= 1")]
    assert facts["total"].uses == (each, once)
    assert "T" in each.names.integers


def test_abbreviations(bound):
    facts = bound(r"""
        given c > 0
        let c = a/a
        let eta(t) = c/sqrt(t)
        let \rho_t = t^2
        step same: eta(4) + eta[9] + eta_1 = Sum(rho_k, (k, 1, n))
        """)
    (link,) = facts["same"].links
    assert link.relation == parse("11/6 = Sum(k^2, (k, 1, n))")
    assert parse("a != 0") in link.defined


def test_a_later_line_can_show_a_name_to_be_a_sequence(bound):
    facts = bound("""
        step early: x_1 <= 1
        step late for t in 1..T: x_t <= 1
        """)
    assert relations(facts["early"]) == [parse("x[1] <= 1")]


def test_a_step_may_use_a_later_one(bound):
    facts = bound("step a using b: x <= 2\nassume b: x <= 1")
    assert facts["a"].uses == (facts["b"],)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r":1: the file is empty"),
        ("# only this\n", r":1: the file is empty"),
        ("given x > 0\nstpe a: x > 0", r":2: unknown statement 'stpe'; did you mean step"),
        ("step a x > 0", r":1: write step NAME"),
        ("step a because b: x > 0", r":1: unexpected 'because b'"),
        ("step a: x > 0\nstep a: x > 1", r":2: a already names line 1"),
        ("step one: x > 0\nstep b using oen: x > 0", r":2: unknown step 'oen'; did you mean one"),
        ("step a using b: x > 0\nstep b using a: x > 0", r"circular: (a uses b uses a|b uses a)"),
        ("step a using a: x > 0", r":1: the steps are circular: a uses a"),
        ("step a using b: x > 0\ngiven x > 1\nstep b: x > 0", r":1: a uses b .* later given"),
        ("step a:\n  x <= 1\n  <= 1/2 L", r":3: column 6: 1/2 L has two readings"),
        ("step a: x + 1", r":1: x \+ 1 is not a relation"),
        ("vector u\nstep a:\n  0\n  <= u", r":4: u is a vector"),
        ("step a with probability 2: x > 0", r":1: a probability is"),
        ("step a for t in 1..T/2: x > 0", r":1: .*integer"),
        ("step a: x > 0\nlet x = 1", r":2: x is already in use"),
        ("let x = x + 1", r":1: x is already in use"),
        ("given gamma > 0\nstep a: gamma(1 - x) > 0", r":2: gamma is both"),
        ("integer n k", r":1: column 9: n k is not a name"),
    ],
)
def test_errors_give_file_line_and_cause(bound, text, message):
    with pytest.raises(BoundcalcError, match=message) as refusal:
        bound(text)
    assert "proof.bound:" in str(refusal.value)


@pytest.mark.parametrize("rule", ["let a{1} = a{0}*(a{0} + 1)", "let a{1}(x) = a{0}(a{0}(x))"])
def test_abbreviations_cannot_blow_up(bound, rule):
    first = "let a0(x) = log(x) + x" if "(x)" in rule else "let a0 = x"
    with pytest.raises(LimitError, match=r"proof\.bound:\d+"):
        bound("\n".join([first, *(rule.format(n, n + 1) for n in range(60))]))


def test_a_long_chain_of_steps(bound):
    lines = [f"step s{n} using s{n + 1}: x <= {n}" for n in range(2000)]
    facts = bound("\n".join([*lines, "assume s2000: x <= 0"]))
    assert facts["s0"].uses == (facts["s1"],)
    assert facts["s1999"].line == 2000


def test_a_whole_file_is_verified(write):
    path = write(
        "union.bound",
        """
        given T >= 1, 0 < delta < 1
        assume tail for t in 1..T with probability 1 - delta: r[t] <= 1
        step fair using tail with probability 1 - T*delta: Sum(r[t], (t, 1, T)) <= T
        step greedy using tail with probability 1 - delta: Sum(r[t], (t, 1, T)) <= T
        """,
    )
    statuses = [(step.line, step.status) for step in bc.verify(path, timeout=60).steps]
    assert statuses == [(2, "assumed"), (3, "proved"), (4, "refuted")]

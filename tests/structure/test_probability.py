"""Random names, the filtration and finite means, through `check`."""

from fractions import Fraction

import pytest

import boundcalc as bc

JENSEN_BACKWARDS = "Expect(w^2) <= Expect(w)^2"
WALD = "Expect(Sum(X[t], (t, 1, N))) = Sum(Expect(X[t]), (t, 1, N))"
EACH = "Expect(X[t]) <= 0 for t in 1..T"


def status(claim, given=(), random="", **declared):
    given = given.split(";") if given else ()
    declared = {kind: names.split() for kind, names in declared.items()}
    return bc.check(claim, given, random=random.split(), timeout=60, **declared).status


@pytest.mark.parametrize(
    ("claim", "given", "random"),
    [
        (JENSEN_BACKWARDS, "w = v - eta*xi; eta > 0", "xi"),
        (JENSEN_BACKWARDS, "v - eta*xi = w; eta > 0", "xi"),
        (JENSEN_BACKWARDS, "w = 2*y; y = f(xi)", "xi"),
        (JENSEN_BACKWARDS, "w + xi = 0", "xi"),
        (JENSEN_BACKWARDS, "", ""),
        (JENSEN_BACKWARDS, "", "W"),
        ("Expect(xi^2) <= Expect(xi)^2", "w = xi", "xi"),
        ("Expect(w*xi) = w*Expect(xi)", "w = Expect(xi | Y)", "xi Y"),
        ("Expect(x[2]*g[1]) = x[2]*Expect(g[1])", "x[t+1] = x[t] - g[t] for t in 1..2", "g"),
        ("Expect(X*Y) = Y*Expect(X)", "Expect(X | Y) = Y", "X"),
        ("Expect(X[N]) <= 0", f"{EACH}; 1 <= N <= T", "X N"),
        ("Expect(X[N]) <= 0", f"{EACH}; 1 <= N <= T; N = 1 + Indicator(X[1] < 0)", "X"),
        ("a[N] = Expect(X[N])", "a[t] = Expect(X[t]) for t in 1..2; 1 <= N <= 2", "X N"),
        (WALD, "N >= 1", "X N"),
        ("Expect(Sum(1/t, (t, 1, N))) = Sum(1/t, (t, 1, N))", "N >= 1", "N"),
        ("Expect(N^2) = Expect(N)^2", "N >= 1", ""),
        ("t <= Expect(N) for t in 1..N", "N >= 1", "N"),
    ],
)
def test_a_random_name_is_not_taken_for_a_constant(claim, given, random):
    assert status(claim, given, random, integers="N T", functions="f") == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "random"),
    [
        ("Expect(a*X) = a*Expect(X)", "", ""),
        (WALD, "N >= 1", ""),
        ("Expect(X*Y) = 0", "Expect(X) = 0", "X y"),
        ("Expect(X*Y) = Expect(X)*Expect(Y)", "", "X"),
        ("Expect(w*Z) = 0", "Expect(Z) = 0; X <= w <= X + 1", "X Z"),
        ("Expect(X^2) <= Expect(X)^2", "X <= w <= X", "X"),
        ("Expect(X^2) <= Expect(X)^2", "(w - X)^2 = 0", "X"),
        ("Expect(X^2) <= Expect(X)^2", "2*w = X", "X"),
        ("Expect(x[2]*g[1]) = x[2]*Expect(g[1])", "x[t+1] - x[t] = g[t] for t in 1..2", "g"),
    ],
)
def test_a_claim_that_turns_on_a_doubtful_name_is_unknown(claim, given, random):
    given = given.split(";") if given else ()
    verdict = bc.check(claim, given, random=random.split(), integers="N", timeout=60)
    assert verdict.status == "unknown"
    assert "declare each random or constant" in verdict.reason


@pytest.mark.parametrize(
    ("claim", "given", "random"),
    [
        ("Expect(X)^2 <= Expect(X^2)", "", ""),
        ("Expect(w) = v", "w = v - eta*xi; Expect(xi) = 0", "xi"),
        ("Expect(c*X) = c*Expect(X)", "X <= c", "X"),
        ("Expect(X) <= c", "X <= c <= Y", "X Y"),
        ("Expect(Y) = a*Expect(X) + b", "Y = a*X + b", "X Y"),
        ("Expect(x[0]*X) = c*Expect(X)", "x[0] = c", "x X"),
        ("Expect(X) = m", "Expect(X | Y) = m", "X Y"),
        ("Expect(Sum(X[t], (t, 1, T))) <= 0", f"{EACH}; T >= 1", "X"),
    ],
)
def test_constants_stay_constant(claim, given, random):
    assert status(claim, given, random, integers="T") == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("Expect(X[N]) <~ 1", [EACH, "1 <= N <= T"]),
        ("t <~ Expect(N) for t in 1..N", ["N >= 1"]),
        ("N >= T implies T <~ Expect(N)", ["N >= 1", "T >= 1"]),
        (r"\mathbb{E}_i[c_i X] = c_i \mathbb{E}_i[X]", []),
    ],
)
def test_what_holds_at_one_outcome_is_not_averaged(claim, given):
    verdict = bc.check(claim, given, random=["X", "N"], integers=["N", "T"], timeout=60)
    assert verdict.status == "unknown"


def test_a_declaration_settles_a_doubt():
    assert status("Expect(a*X) = a*Expect(X)", constants="a") == "proved"
    assert status("Expect(a*X) = a*Expect(X)", random="a X") == "refuted"


def test_a_witness_gives_a_random_integer_at_each_outcome():
    point = bc.check(WALD, "N >= 1", random=["X", "N"], integers="N", timeout=60).witness
    outcomes = [key[2:-1] for key in point if key.startswith("P(")]

    def total(until, at):
        return sum(point[f"X[{t}][{at}]"] for t in range(1, point[f"N[{until}]"] + 1))

    stopped = sum(point[f"P({at})"] * total(at, at) for at in outcomes)
    summed = [sum(point[f"P({at})"] * total(until, at) for at in outcomes) for until in outcomes]
    assert any(value != stopped for value in summed)


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        (r"\mathbb{E}_t[\mathbb{E}_{t+1}[X]] = \mathbb{E}_t[X]", "", "proved"),
        (r"\mathbb{E}_{t+1}[\mathbb{E}_t[X]] = \mathbb{E}_t[X]", "", "proved"),
        (r"\mathbb{E}_t[\mathbb{E}_{t+1}[X]] = \mathbb{E}_{t+1}[X]", "", "refuted"),
        (r"\mathbb{E}_t[X] = \mathbb{E}_{t+1}[X]", "", "refuted"),
        (r"\mathbb{E}[\mathbb{E}_t[X] \mid \mathcal{F}_{t-1}] = \mathbb{E}_{t-1}[X]", "", "proved"),
        (r"\mathbb{E}[X \mid \mathcal{F}_t] = \mathbb{E}_t[X]", "", "proved"),
        (
            r"\mathbb{E}[X \mid \mathcal{F}_0] = 0",
            r"\mathbb{E}_2[X] = 0",
            "proved",
        ),
        ("Expect(Expect(X | past[t]) | past[s]) = Expect(X | past[s])", "s <= t", "proved"),
        ("Expect(Expect(X | past[t]) | past[s]) = Expect(X | past[s])", "", "refuted"),
        ("Expect(X | past[s]) <= 1", "Expect(X | past[t]) <= 1; s < t", "proved"),
        ("Expect(X | past[t]) <= 1", "Expect(X | past[s]) <= 1; s < t", "refuted"),
        (
            "Expect(X*Expect(Y | past[s]) | past[t]) = 0",
            "Expect(X | past[t]) = 0; s <= t",
            "proved",
        ),
    ],
)
def test_the_past_grows(claim, given, expected):
    assert status(claim, given, "X Y", integers="s t") == expected


def test_no_witness_forgets_the_past():
    """True, by Jensen's inequality. The search must not answer with a past that shrinks."""
    claim = "Expect(abs(Expect(X | past[1]))^3) <= Expect(abs(Expect(X | past[2]))^3)"
    assert bc.check(claim, random="X", timeout=4).status != "refuted"


def test_the_verdict_lists_what_it_takes_for_granted():
    verdict = bc.check("Expect(a*X - Y) <= 0", ["a*X <= Y", "Expect(Y) = 1"], random=["X", "Y"])
    written = verdict.to_json()
    assert (written["finite"], written["deterministic"]) == (
        [str(bc.text(bc.parse("Expect(a*X - Y)"))), "Expect(Y)"],
        ["a"],
    )
    assert "these are finite: Expect(" in verdict.explain()


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (
            "Expect(norm(w[T] - u)^2) <= norm(u)^2 + T",
            "w[0] = 0; w[t] = w[t-1] + g[t] for t in 1..T; Expect(g[t] | w[t-1]) = 0 for t in 1..T;"
            "Expect(norm(g[t])^2 | w[t-1]) <= 1 for t in 1..T",
        ),
        (
            "Expect(f(w[T+1])) <= Expect(f(w[1])) - T",
            "Expect(f(w[t+1]) - f(w[t]) | w[t]) <= -1 for t in 1..T",
        ),
    ],
)
def test_a_mean_is_shown_finite_along_a_recurrence(claim, given):
    declared = {"integers": "T", "vectors": "w g u", "functions": "f"}
    assert status(claim, f"{given}; T >= 1", "w g", **declared) == "proved"


def test_the_two_envelopes_are_not_averaged():
    # With chance (2/3)^n/3 the envelopes hold 2^n and 2^(n+1), in either order. Whichever is
    # opened, the other is worth a tenth more, so the hypotheses hold with Z = 1/10.
    for n in range(1, 20):
        smaller, larger = Fraction(2, 3) ** (n - 1), Fraction(2, 3) ** n
        assert (smaller / 2 + larger * 2) / (smaller + larger) == Fraction(11, 10)
    given = [
        "X >= 1",
        "Y >= 1",
        "0 <= Z <= 1",
        "Y*Expect(X/Y | Y) >= Y + Z",
        "X*Expect(Y/X | X) >= X",
    ]
    claim, random = "Expect(Z) <= 0", ["X", "Y", "Z"]
    assert bc.check(claim, given, random=random, timeout=4).status != "proved"
    finite = [*given, "Expect(X) <= c", "Expect(Y) <= c"]
    assert bc.check(claim, finite, random=random, timeout=60).status == "proved"

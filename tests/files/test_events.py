"""Events in `.bound` files. Each step ends with the status that it must get."""

import pytest

import boundcalc as bc

PREAMBLE = """
given 0 < delta < 1/2, w > 0, 2 <= K <= T
integer K, T, N
sequence r, m
"""
FILES = {
    "inside an expectation": """
random X, Y, Z
given 0 <= Z <= 1
assume tail with probability 1 - delta: X <= w
assume mean: Expect(X) <= 1
assume near with probability 1 - delta: X - Expect(X) <= w
assume known with probability 1 - delta: Expect(X | Y) <= 1
assume up with probability 1 - delta: X > 0
step a using tail with probability 1 - delta: Expect(X) <= w  # unknown
step b using tail: 2*X <= 2*w  # proved
step c using b: Expect(X + Z) <= w + 1  # unknown
step d using known with probability 1 - delta: Expect(X) <= 1  # unknown
step e using tail with probability 1 - delta: Expect(X | Y) <= w  # unknown
step f using near, mean with probability 1 - delta: X <= 1 + w  # proved
step g using tail with probability 1 - delta: X + Expect(Z) <= w + 1  # proved
step h using known with probability 1 - delta: Expect(2*X | Y) <= 2  # proved
step i using tail with probability 1 - delta: Expect(X) <= w/2  # refuted
step k using up: 1/Expect(X) > 0  # unknown
step l using tail: Expect(Indicator(X > w)) = 0  # unknown
step n using tail: Expect(X) <~ w  # unknown
step o using near, mean: X <~ 1 + w  # proved
""",
    "an undeclared subject": """
random X
assume tail with probability 1 - delta: Z <= w
assume below: X <= Z
assume sure with probability 1: X <= 1
step a using tail, below with probability 1 - delta: Expect(X) <= w  # unknown
step b using sure: Expect(X) <= 1  # proved
""",
    "sequences inside an expectation": """
random r
assume tail for t in 1..T with probability 1 - delta/T: r[t] - Expect(r[t]) <= w
assume mean for t in 1..T: Expect(r[t]) <= 0
assume top for t in 1..T with probability 1 - delta/T: r[t] <= w
step a using tail, mean with probability 1 - delta: Sum(r[t], (t, 1, T)) <= T*w  # proved
step b for s in 1..T using tail, mean with probability 1 - delta/T: r[s] <= w  # proved
step c using top with probability 1 - delta: Expect(Sum(r[t], (t, 1, T))) <= T*w  # unknown
step d for t in 1..T using top with probability 1 - delta: Expect(r[t]) <= w  # unknown
""",
    "free and renamed indices": """
integer t
given t = 1
assume tail for t in 1..T with probability 1 - delta: r[t] <= w
assume each for s in 1..T with probability 1 - delta/s: m[s] <= w
assume one with probability 1 - delta*t: r[0] <= w
step a for s in 1..T using tail with probability 1 - delta: r[s] <= 2*w  # proved
step b for t in 1..T using each with probability 1 - delta/t: m[t] <= 2*w  # proved
step c for t in 1..T using each with probability 1 - delta/t^2: m[t] <= 2*w  # refuted
step d for t in 1..T using tail with probability 1 - delta: r[t] + r[1] <= 2*w  # refuted
step e for t in 1..T using one with probability 1 - delta/t: r[0] <= w*t  # refuted
step f using tail with probability 1 - delta*T: r[t] <= w  # proved
""",
    "ranges that differ": """
assume tail for t in 1..T with probability 1 - delta: r[t] <= w
step a for t in 2..K using tail with probability 1 - delta: r[t] <= 2*w  # proved
step b for t in 2..T using tail with probability 1 - delta: r[t] + r[t-1] <= 2*w  # refuted
step c for all t in 1..T using tail with probability 1 - delta: r[t] <= w  # refuted
step d using a with probability 1 - delta: r[t] <= 2*w for t in 2..K  # refuted
step e for t in 1..T using tail: r[t] <= 3*w  # proved
step f using e with probability 1 - delta: max(r[t], (t, 1, T)) <= 3*w  # refuted
step g using e with probability 1: r[1] <= 3*w  # refuted
step h for t in 1..T using e with probability 1 - delta: r[t] <= 4*w  # proved
step i for t in 1..T using tail with probability 1 - delta: r[t] <= w for t in 1..T  # refuted
""",
    "random ranges and probabilities": """
random N, r
given 1 <= N <= T
assume tail for t in N..N with probability 1 - delta: r[t] <= w
assume split for t in 1..N with probability 1 - delta/N: r[t] >= 0
assume fixed for t in 1..T with probability 1 - delta/T: r[t] <= 1
step a using tail with probability 1 - delta: r[N] <= w  # unknown
step b using split with probability 1 - delta: r[N] >= 0  # unknown
step c using fixed with probability 1 - delta: r[N] <= 1  # proved
step d for t in N..N using fixed with probability 1 - delta/T: r[t] <= 1  # unknown
""",
    "several ranges": """
assume tail for i in 1..K for s in 1..T with probability 1 - delta: m[i,s] <= w
assume rows for all s in 1..T for i in 1..K with probability 1 - delta: m[i,s] >= 0
assume half for j in 1..i for i in 1..T with probability 1 - delta: r[i,j] <= w
step a for i in 1..K using tail with probability 1 - T*delta: max(m[i,s], (s,1,T)) <= w  # proved
step b for i in 1..K using tail with probability 1 - delta: max(m[i,s], (s,1,T)) <= w  # refuted
step c for s in 1..T using tail with probability 1 - K*delta: max(m[i,s], (i,1,K)) <= w  # proved
step d for a in 1..K for b in 1..T using tail with probability 1 - delta: m[a,b] <= w  # proved
step e for i in 1..K for all s in 1..T using tail with probability 1 - delta: m[i,s] <= w  # refuted
step f using rows with probability 1 - K*delta: m[1,1] + m[K,T] >= 0  # proved
step g using rows with probability 1 - delta: m[1,1] + m[K,T] >= 0  # refuted
step h using half with probability 1 - delta*T*(T + 1)/2: r[T,1] <= w  # proved
step k using half with probability 1 - delta*T: r[T,1] <= w  # refuted
step l for i in 1..T using half with probability 1 - i*delta: Sum(r[i,j], (j,1,i)) <= i*w  # proved
""",
    "a range after the relation": """
assume tail for i in 1..K with probability 1 - delta: m[i,s] <= w for s in 1..T
assume once with probability 1 - delta: r[t] <= w for all t in 1..T
assume each with probability 1 - delta/t: r[t] >= 0 for t in 1..T
step a using tail with probability 1 - K*T*delta: m[1,1] <= w  # proved
step b using tail with probability 1 - K*delta: m[1,1] <= w  # unknown
step c using tail with probability 1 - delta: m[1,1] <= w  # refuted
step d using once with probability 1 - delta: max(r[t], (t, 1, T)) <= w  # proved
step e using each with probability 1 - delta: min(r[t], (t, 1, T)) >= 0  # refuted
""",
    "names defined from random ones": """
random xi
assume update for t in 1..T: r[t+1] = r[t] - w*xi[t]
let y = 2*r[2]
step a: Expect(y^2) <= Expect(y)^2  # refuted
step b using update: Expect(r[2]*xi[1]) = r[2]*Expect(xi[1])  # refuted
step c using update: Expect(r[2]) = Expect(r[1]) - w*Expect(xi[1])  # proved
""",
}


@pytest.mark.parametrize("name", FILES)
def test_each_step_gets_its_status(name, tmp_path):
    path = tmp_path / "proof.bound"
    path.write_text(PREAMBLE + FILES[name])
    steps = [line.split() for line in FILES[name].splitlines() if line.startswith("step")]
    found = {s.id: s.status for s in bc.verify(path, timeout=60).steps if s.status != "assumed"}
    assert found == {words[1].rstrip(":"): words[-1] for words in steps}


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("for t in 1..T for t in 1..K", "two for clauses for t"),
        ("for i in 1..j for j in 1..i", "depend on each other"),
        ("for all i in 1..T for j in 1..i", "index of a `for all`"),
        ("for i in 1..T for all j in 1..K with probability 1 - delta/j", "cannot depend on j"),
    ],
)
def test_ranges_that_make_no_sense_are_refused(header, message, tmp_path):
    path = tmp_path / "proof.bound"
    path.write_text(f"{PREAMBLE}assume a {header}: w > 0")
    with pytest.raises(bc.BoundcalcError, match=message):
        bc.verify(path)

"""`for all` over reals and vectors, from the text to the verdict."""

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.authoring import ForAll, function
from boundcalc.certificates.replaying import from_json, replayed
from boundcalc.syntax.printing.to_latex import latex
from boundcalc.syntax.printing.to_text import text

NUMBERS = {"functions": ["f", "h"]}
VECTORS = {"functions": ["f", "g"], "vectors": ["x", "y", "z", "u", "v", "g"]}
RANDOM = {"functions": ["f"], "random": ["X"]}
SMOOTH = "f(v) <= f(u) + dot(g(u), v - u) + L/2*norm(v - u)^2 for all u, v"
CONVEX = "f(v) >= f(u) + dot(g(u), v - u) for all u, v"
DESCENT = "f(x - eta*g(x)) <= f(x) - eta/2*norm(g(x))^2"
BELOW_SQUARE = "f(s) <= s^2 for all s > 0"
CHORDS = "f(c*a + (1 - c)*b) <= c*f(a) + (1 - c)*f(b) for all a, b for all c in [0, 1]"


def check(claim, given=(), names=NUMBERS, timeout=30, **options):
    return bc.check(claim, given, timeout=timeout, **names, **options)


@pytest.mark.parametrize(
    ("plain", "tex"),
    [
        ("f(u) <= f(v) for all u, v", r"f(u) \le f(v) \quad \forall u, v \in \mathbb{R}"),
        ("f(x) <= f(y) for all x, y in R^d", r"\forall x, y \in \mathbb{R}^d: f(x) \le f(y)"),
        ("norm(x) >= 0 for all x", r"\|x\| \ge 0 \text{ for all } x \in \mathbb{R}^{n}"),
        ("f(s) <= s for all s > 0", r"\forall s > 0, \quad f(s) \le s"),
        ("f(s*t) <= 1 for all s, t > 0", r"f(st) \le 1 \quad \forall s > 0, t > 0"),
        ("f(s) <= 1 for all 0 < s <= 1", r"f(s) \le 1 \quad \forall s \in (0, 1]"),
        ("f(u) <= 1 for all norm(u) <= 1", r"f(u) \le 1 \quad \forall \|u\| \le 1"),
        ("a[t] <= s for t in 1..T for all s > t", r"a_t \le s \ \forall s > t \ \forall t \in [T]"),
        ("f(x[t+1]) <= f(x) for all x", r"f(x_{t+1}) \le f(x') \quad \forall x'"),
        (
            "m[i, j] > 0 for i in 1..n for j in 1..i-1",
            r"m_{i,j} > 0 \quad \forall j \in [i-1] \quad \forall i \in [n]",
        ),
    ],
)
def test_both_spellings_read_alike_and_print_back(plain, tex):
    formula = bc.parse(plain, **NUMBERS)
    assert isinstance(formula, ForAll)
    for spelling in (tex, text(formula), latex(formula)):
        assert bc.parse(spelling, **NUMBERS) == formula


@pytest.mark.parametrize(
    ("claim", "given", "names"),
    [
        ("f(2) <= 4", [BELOW_SQUARE], NUMBERS),
        (r"f(3) \le 9", [r"\forall s > 0: f(s) \le s^2"], NUMBERS),
        ("f(t^2 + 1) <= (t^2 + 1)^2 for all t", [BELOW_SQUARE], NUMBERS),
        (DESCENT, [SMOOTH, "L > 0", "0 < eta <= 1/L"], VECTORS),
        ("dot(g(x) - g(y), x - y) >= 0", [CONVEX], VECTORS),
        ("f(x) >= f(z)", [CONVEX, "g(z) = 0"], VECTORS),
        ("f((x + y)/2) <= (f(x) + f(y))/2", [CHORDS], NUMBERS),
        ("f(4) <= 4*f(1)", ["f(2*s) <= 2*f(s) for all s"], NUMBERS),
        ("f(x) <= f(x + 1) for all x", ["f(a) <= f(b) for all a <= b for all b"], NUMBERS),
        ("log(f(x)) <= f(x) - 1", ["f(s) > 0 for all s"], NUMBERS),
        ("a <= 2", ["a <= s + 1/s for all s > 0"], NUMBERS),
        ("Sum(f(x[t]), (t, 1, 9*floor(T))) >= 0", ["f(s) >= 0 for all s"], NUMBERS),
        ("Expect(f(X)) >= 0", ["f(s) >= 0 for all s"], RANDOM),
        ("Expect((X - 2)^2) >= 1", ["Expect((X - c)^2) >= c - 1 for all c <= 2"], RANDOM),
        ("f(x) >= 0", ["f(u) >= 0 for all u"], {"functions": ["f"], "vectors": ["x"]}),
        ("log(s) <= s - 1 for all s > 0", [], {}),
        ("a*b <= (a + b)^2/4 <= (a^2 + b^2)/2 for all a, b > 0", [], {}),
        ("log(a*b) = log(a) + log(b) for all a, b > 0", [], {}),
        ("2*dot(u, v) <= norm(u)^2 + norm(v)^2 for all u, v", [], {}),
        ("n^2 >= n for all n", [], {"integers": ["n"]}),
        ("log(T) <~ T for all T >= 1", [], {}),
        (
            "m[i, j] >= 0 for j in 1..i-1 for i in 1..n",
            ["m[i, j] >= 1 for i in 1..n for j in 1..i"],
            {},
        ),
    ],
)
def test_what_is_proved_replays(claim, given, names):
    verdict = check(claim, given, names)
    assert verdict.status == "proved"
    [(_, theorem)] = replayed(from_json(verdict.certificate))
    assert theorem.statement == verdict.claim.goal


def test_the_explanation_names_the_instance():
    explanation = check(DESCENT, [SMOOTH, "L > 0", "0 < eta <= 1/L"], VECTORS).explain()
    assert "for all u, v in R^d, at u = x, v = x - eta*g(x)" in explanation
    assert "Take any number s" in check("s^2 >= 0 for all s").explain()


@pytest.mark.parametrize(
    ("claim", "given", "names"),
    [
        ("f(-2) <= 4", [BELOW_SQUARE], NUMBERS),
        ("f(2) <= 3", [BELOW_SQUARE], NUMBERS),
        ("f(2) <= 1/3", ["f(s) <= 1/s for all s > 0"], NUMBERS),
        (DESCENT, [SMOOTH, "L > 0", "0 < eta <= 2/L"], VECTORS),
        ("a <= 1", ["a <= s + 1/s for all s > 0"], {}),
        ("x^2 >= x for all x > 0", [], {}),
        ("0 <= x^2 <= x for all 0 < x < 2", [], {}),
        ("n^2 >= n for all n", [], {}),
        ("dot(u, v)^2 = norm(u)^2*norm(v)^2 for all u, v", [], {}),
        ("T <~ log(T) for all T >= 2", [], {}),
        # The x of the hypothesis is one point, and that of the claim is any.
        ("f(x) <= 1 for all x", ["f(x) <= 1"], NUMBERS),
        # Neither quantifier lets a random name pass for a constant.
        ("Expect(X^2) <= 0", ["Expect(s*X) = 0 for all s"], RANDOM),
        ("Expect(X^2) <= Expect(X)^2 for all X", [], RANDOM),
        ("Expect(X^2) <= Expect(X)^2 for all X", [], {}),
    ],
)
def test_what_is_refuted(claim, given, names):
    assert check(claim, given, names).status == "refuted"


def test_a_witness_is_a_function_that_meets_the_hypothesis_everywhere():
    [(key, formula)] = check("f(-2) <= 4", [BELOW_SQUARE]).witness.items()
    u = sp.Symbol("u")
    assert key == "f(u)"
    assert formula.subs(u, -2) > 4
    assert sp.solveset(formula > u**2, u, sp.Interval.open(0, sp.oo)) == sp.EmptySet


@pytest.mark.parametrize(
    ("claim", "given", "names"),
    [
        # Each is true, but only by an instance that matching does not find.
        ("a <= b", ["a <= b + s for all s > 0"], {}),
        ("f(T) <~ T^2", [BELOW_SQUARE, "f(s) >= 0 for all s", "T >= 1"], NUMBERS),
        # The hypothesis leaves one dimension, though it shares no name with the claim.
        (
            "norm(x - y)^2*norm(x + y)^2 = (norm(x)^2 - norm(y)^2)^2 + 0*a",
            ["norm(u)^2*norm(v)^2 <= dot(u, v)^2 for all u, v"],
            VECTORS,
        ),
    ],
)
def test_no_witness_meets_only_some_instances(claim, given, names):
    assert check(claim, given, names, timeout=1).status in ("proved", "unknown")


def test_hypotheses_that_contradict_each_other_prove_nothing():
    with pytest.raises(bc.BoundcalcError, match="contradict"):
        check("f(1) >= 5", ["f(s) >= 1 for all s", "f(s) <= 0 for all s"])
    # No instance at a point of the claim shows this one to be impossible.
    verdict = check("f(1) >= 0", ["f(s) >= 0 for all s", "f(s) <= 99 - s^2 for all s"], timeout=2)
    assert verdict.status == "unknown"
    assert "may be contradictory" in verdict.reason


def test_what_cannot_use_such_a_hypothesis_says_so():
    assert "Sampling cannot" in check("f(2) <= 4", [BELOW_SQUARE], method="sample").reason
    assert "Orders" in check("f(2) <~ 1", ["f(s) <~ s for all s > 0"]).reason
    with pytest.raises(bc.BoundcalcError, match="only a check"):
        bc.rate("a*T + 1", given=["a <= s for all s > 1"])


@pytest.mark.parametrize(
    ("claim", "given", "names", "reason"),
    [
        ("log(s) <= s for all s", [], {}, "undefined at s = 0"),
        ("f(1) <= 1", ["f(s) <= s for s > 0"], NUMBERS, "as in `for all s > 0`"),
        ("f(1) <= 1", ["f(s*t) <= 1 for all s > 0, t > 0"], NUMBERS, "two readings"),
        ("f(1) <= L", ["f(s) <= L*s for all s, L > 0"], NUMBERS, "statement of its own"),
        ("f(1) <= 1", ["f(s) <= f(t) for all s != t"], NUMBERS, "both names"),
        ("f(1) <= 1", ["f(1) <= 1 for all f"], NUMBERS, "not a variable"),
        ("a <= 1", ["Expect(Y^2) <= a for all Y"], {}, "any random quantity"),
        ("a <= 1", [r"x_i \le \|x\| \quad \forall x"], {}, "coordinates"),
        ("f(2) >= 0", ["f(u) >= norm(u) for all u"], NUMBERS, r"f\(2\) takes a number"),
        ("f(x) >= 0", ["f(u) >= u for all u"], VECTORS, "u is a vector, but"),
    ],
)
def test_what_is_refused(claim, given, names, reason):
    with pytest.raises(bc.BoundcalcError, match=reason):
        check(claim, given, names)


def test_what_sympy_assumes_of_the_variable_is_its_guard():
    f, s = function("f"), sp.Symbol("s", positive=True)
    law = ForAll(f(s) <= s**2, s)
    assert check(f(2) <= 4, [law]).status == "proved"
    assert check(f(-2) <= 4, [law]).status == "refuted"


def statuses(folder, name, content):
    (folder / name).write_text(content)
    return [step.status for step in bc.verify(folder / name, timeout=30).steps]


def test_a_bound_file_applies_a_step_at_other_points(tmp_path):
    content = f"""
function f, g
vector x, g
integer T
given L > 0, 0 < eta <= 1/L, T >= 1
assume smooth: {SMOOTH}
assume low: f(w) >= f_star for all w
assume update for t in 1..T: x[t+1] = x[t] - eta*g(x[t])
step descent using smooth: {DESCENT} for all x
step each for t in 1..T using descent, update: f(x[t+1]) <= f(x[t]) - eta/2*norm(g(x[t]))^2
step total using each, low: eta/2*Sum(norm(g(x[t]))^2, (t, 1, T)) <= f(x[1]) - f_star
step greedy using smooth: f(u - eta*g(u)) <= f(u) - eta*norm(g(u))^2 for all u
"""
    expected = [*["assumed"] * 3, *["proved"] * 3, "refuted"]
    assert statuses(tmp_path, "descent.bound", content) == expected


def test_a_probability_does_not_hold_a_bound_variable(tmp_path):
    content = "assume tail with probability 1 - exp(-s): X <= s for all s > 0"
    with pytest.raises(bc.BoundcalcError, match="cannot depend on s"):
        statuses(tmp_path, "tail.bound", content)


def test_a_tex_file(tmp_path):
    rows = {
        r"\[ f(s) \le s^2 \quad \forall s > 0 \]": "assumed",
        r"\[ f(2) \le 4 \]": "proved",
        r"\[ f(2) \le 3 \]": "refuted",
        r"\[ z^2 \ge z \quad \forall z > 0 \]": "refuted",
        # The prose may make k an integer, or say where z lies.
        r"\[ k^2 \ge k \quad \forall k > 0 \]": "unknown",
        r"\[ z^2 \ge z \quad \forall z \]": "unknown",
        r"\[ \eta^2 \le \eta \quad \forall \eta \]": "proved",
        r"\[ \eta^2 \le \eta \quad \forall \eta > 0 \]": "unknown",
        r"\[ F(w) := f(w) + w^2 \quad \forall w \]": "assumed",
        r"\[ F(1) \le 2 \]": "proved",
    }
    comments = ["function f, F", r"given 0 < \eta \le 1", "assume"]
    content = "\n".join([*(f"% boundcalc: {comment}" for comment in comments), *rows])
    assert statuses(tmp_path, "paper.tex", content) == list(rows.values())


def test_a_python_paper(tmp_path):
    content = """
from sympy import Lambda, symbols
from boundcalc.authoring import Assumption, ForAll, Lemma, Paper, function

s, f = symbols("s"), function("f")
paper = Paper("squares", functions=[f])
below = Assumption(paper, "A", "Below the square", "f(s) <= s^2 for all s > 0")
lemma = Lemma(paper, "1", "", quantity=f(2), bound=4, hypotheses=[ForAll(f(s) <= s**2, s, s > 0)])
user = Lemma(paper, "2", "", quantity=f(3), bound=9, assumptions=[below])

@lemma.proof
def _(p):
    p.conclude(using=[])

@user.proof
def _(p):
    p.apply("fits", lemma, {f: Lambda(s, s**2 - s)})
    p.apply("too large", lemma, {f: Lambda(s, s)})
    p.conclude(using=[below])
"""
    found = statuses(tmp_path, "squares.py", content)
    assert sorted(found) == ["assumed", "proved", "proved", "proved", "refuted"]

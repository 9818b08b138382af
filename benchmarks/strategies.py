"""Hypothesis strategies for claims near the border of truth, where an unsound prover would slip.

The tests and `benchmarks.soundness` draw from the same ones, through `for_examples`. A strategy
writes a claim as a user would, and gives it as it is then read.
"""

import re
from collections import deque
from fractions import Fraction
from itertools import combinations, product
from random import Random

import hypothesis
import mpmath
import sympy as sp
from hypothesis import strategies as st

from benchmarks.soundness_claims import claim_of
from benchmarks.soundness_reference import Model
from boundcalc import BoundcalcError
from boundcalc.syntax.printing.to_text import text
from boundcalc.terms.build import build, relation, substitute
from boundcalc.terms.nodes import Expect


def for_examples(strategy, count, check=lambda claim: claim, seed=0):
    """`check` of so many claims, the same for each seed. One that fails is shrunk, and reported."""
    results, recent = [], deque(maxlen=10)

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def run(claim):
        nonlocal recent
        # Hypothesis likes to vary its last example, but a few claims should differ widely.
        hypothesis.assume(claim.goal not in recent)
        recent.append(claim.goal)
        try:
            results.append(check(claim))
        except BaseException:
            recent = deque(maxlen=0)  # shrinking must be free to repeat a goal
            raise

    run()
    return results


def listed(block):
    return [item for line in block.strip().splitlines() for item in line.split("; ")]


# Each is true under some conditions on its parts, which a random region may or may not meet.
NUMBER_LAWS = """
sqrt(A^2) = A; sqrt(A*B) <= (A + B)/2; log(A*B) <= A + B - 2; log(A^2) <= 2*A; (A^2)^(3/2) = A^3
(A^2)^P = abs(A)^(2*P); (A*B)^n >= 0; A^n <= A^(n+1); A^P <= A; A^P >= 1; A^P > 0; A^n != 0
(A + B)^P <= A^P + B^P; (1 + A)^P >= 1 + P*A; (1 + A)^n >= 1 + n*A; (1 - A)^n <= exp(-n*A)
1/A <= 1/B; A/B <= 1; A/(A + B) < 1; A^2 <= B^2; A*B <= A; 1/(A + B) <= 1/A; A + 1/A >= 2
log(1 + A) >= A/(1 + A); log(1 + A) < A; exp(A) > 1 + A; exp(A) <= 1 + A + A^2; A*log(A) >= 0
log(A)^2 <= A; log(A)^P >= 0; exp(A*B) >= exp(A); exp(A) <= 1/(1 - A); A^A >= A; 2^A >= 1 + A
floor(A) > A - 1; floor(A*B) >= floor(A)*floor(B); ceil(A) <= 2*A; floor(A + n) = floor(A) + n
floor(n/2) + ceil(n/2) = n; n^2 >= n; n*m >= n + m - 1; abs(n - 1/2) >= 1/2; (-1)^n*A <= A
max(A, B)*P = max(A*P, B*P); max(A, B)^2 = max(A^2, B^2); 1/min(A, B) = max(1/A, 1/B)
abs(A*B) = A*B; min(A, B) <= sqrt(A*B); max(A, B) <= A + B; abs(A)/A = 1
gamma(A + 1) >= gamma(A); gamma(A) >= 1; gamma(A) <= A^A; gamma(A + B) >= gamma(A)*gamma(B)
factorial(n) <= n^n; factorial(n) >= 2^n; factorial(A) >= 1; binomial(n, m) >= 1
binomial(n, m) <= 2^n; binomial(A, m) >= 0; binomial(n, m) <= n^m; binomial(n, m) >= (n/m)^m
binomial(n, m) = binomial(n, n - m); binomial(n, m) <= binomial(n + 1, m); binomial(n, A) >= 0
sin(A) <= A; sin(A) >= 0; cos(A) >= 1 - A^2/2; cos(A) <= cos(B); tanh(A) <= A; atan(A) <= A
sin(A) >= A - A^3/6; cos(A) < 1; sinh(A) >= A; cosh(A) <= cosh(B)
Sum(A, (k, m, n)) = (n - m + 1)*A; Sum(k, (k, m, n)) = (n - m + 1)*(n + m)/2
Sum(A^k, (k, 0, n)) <= 1/(1 - A); Sum(A^k, (k, 0, n))*(1 - A) = 1 - A^(n+1); Sum(K, (k, m, n)) >= 0
Sum(K, (k, 1, n)) <= Sum(K, (k, 1, m)); Sum(K, (k, 1, n)) > 0; Sum(K, (k, 1, n)) <= n*A
Sum(k^P, (k, 1, n)) <= (n + 1)^(P+1)/(P + 1); Sum(1/k, (k, m, n)) <= log(n/m) + 1/m
Sum(K, (k, 1, n)) = Sum(K, (k, 1, m)) + Sum(K, (k, m + 1, n)); Product(K, (k, 1, n)) >= 0
Product(1 - A/k, (k, 1, n)) <= 1; Product(1 + K, (k, 1, n)) <= exp(Sum(K, (k, 1, n)))
Product(A, (k, m, n)) = A^(n - m + 1); max(K, (k, 1, n)) <= Sum(K, (k, 1, n))
"""
NUMBER_HYPOTHESES = """
x > 0; x >= 0; x >= 1; x <= 1; x < 1; x > -1; x <= 0; y > 0; y >= 0; y >= 1; y <= 2; y < 0; x <= y
x < y; x*y = 1; x + y = 1; x^2 <= y; x*y >= 0; abs(x) <= 1; x != 0; p > 0; p >= 1; p <= 1; p >= 0
n >= 0; n >= 1; n >= 2; n <= 3; m >= 0; m >= 1; m <= n; m <= n + 1; m < n; x <= n; exp(x) <= y
"""
STRUCTURE_LAWS = """
norm(C*u) = C*norm(u); norm(u + v)^2 <= (1 + C)*norm(u)^2 + (1 + 1/C)*norm(v)^2; dot(u, v) >= 0
dot(u, v) <= C*norm(u)^2 + norm(v)^2/(4*C); norm(u - v) >= norm(u) - C; dot(u, v) <= x*y
dot(u, v)^2 >= norm(u)^2*norm(v)^2; norm(u/norm(u)) <= C; norm(x*u + (1 - x)*v) <= max(x, y, 1)
norm(Sum(w[t], (t, 1, n)))^2 <= m*Sum(norm(w[t])^2, (t, 1, n)); norm(w[n+1] - w[1]) <= n*C
norm(Sum(a[t]*w[t], (t, 1, n))) <= Sum(a[t]*norm(w[t]), (t, 1, n)); norm(w[I]) <= y
Sum(a[t+1] - a[t], (t, I, J)) = a[J+1] - a[I]; a[I] <= Sum(a[t], (t, 1, J)); a[I] >= 0; a[I] <= a[J]
Sum(a[t], (t, I, J)) <= C*n; Sum(a[t], (t, I, J)) >= 0; Sum(a[t], (t, 1, I)) <= Sum(a[t], (t, 1, J))
Sum(a[t]*b[t], (t, 1, n)) <= max(a[t], (t, 1, J))*Sum(b[t], (t, 1, n)); a[I] <= x^n*a[1]
Sum(a[t]^2, (t, 1, n)) <= Sum(a[t], (t, 1, J))^2; Sum(b[t], (t, I, J)) <= a[1] - a[J+1]
Sum(a[t], (t, 1, n))^2 <= I*Sum(a[t]^2, (t, 1, n)); Sum(a[t], (t, I, J)) > 0; a[J] <= y/(1 - x)
min(a[t], (t, I, J)) <= Sum(a[t], (t, 1, n))/n; Product(a[t], (t, I, J)) <= 1
a[t] >= 0 for t in I..J
a[t] <= a[1] for t in I..J; Sum(Sum(a[s], (s, 1, t)), (t, 1, n)) <= I*Sum(a[t], (t, 1, n))
Sum(a[t+1], (t, I, J)) = Sum(a[t], (t, I + 1, J)) + a[J+1]
Sum(a[t], (t, I, J)) <= Sum(b[t], (t, 1, n))
Expect(X)^2 <= C*Expect(X^2); Expect(X*Y) = Expect(X)*Expect(Y); Expect(X^2) <= Expect(X)*y
Expect(abs(X)) <= abs(Expect(X)); X <= Expect(X) + C; Expect(exp(X)) >= exp(C*Expect(X)); X <= y
Expect(X*Y) <= y*Expect(Y); Expect(X*Y | Y) = Y*Expect(X); Expect(X | Y) >= 0; Expect(X*Y) = 0
Expect(Expect(X | Y)^2) >= Expect(X^2); Expect(Indicator(X >= y)) <= Expect(X)/y; Expect(X) < y
Expect(max(X, Y)) <= max(Expect(X), Expect(Y)); Expect(f(X)) = f(Expect(X))
Expect(X^3) >= Expect(X)^3
Expect(norm(z))^2 >= Expect(norm(z)^2); Expect(dot(z, X*u)) = 0
Expect(norm(z + u)^2) <= norm(u)^2 + y
f(x) <= f(y); f(x)*x >= f(y)*y; f(f(x)) = f(C); f(a[I]) = f(a[J])
"""
STRUCTURE_HYPOTHESES = """
x > 0; x >= 0; x <= 1; x < 1; y > 0; y >= 0; x = y; n >= 0; n >= 1; n >= 1; m >= 1; m <= n; m = n
norm(u) <= x; norm(v) <= y; norm(u) > 0; dot(u, v) = 0; v = x*u; norm(v) <= 1; f(x) = x
a[t] >= 0 for t in I..J; a[t] >= 0 for t in 1..n; a[t] > 0 for t in I..J; a[t] <= x for t in I..J
b[t] >= 0 for t in I..J; a[t] <= b[t] for t in I..J; a[t+1] <= a[t] for t in I..J; a[1] >= 0
a[t+1] <= x*a[t] for t in I..J; a[t+1] = x*a[t] + y for t in I..J; a[1] <= y
a[t+1] <= a[t] - b[t] for t in I..J; norm(w[t+1] - w[t]) <= x for t in I..J
norm(w[t]) <= y for t in I..J; X >= 0; Y >= 0; X <= y; X <= Y; Expect(X) = 0; Expect(X) <= y
Expect(X | Y) = 0; Expect(X) >= 0; Expect(z) = 0; Expect(norm(z)^2) <= y
"""
STRUCTURE_NAMES = {"integers": ["n", "m"], "vectors": ["u", "v", "w", "z"], "functions": ["f"],
                   "random": ["X", "Y", "z"]}  # fmt: skip
PARTS = {
    "P": listed("p; p; -p; 1/2; 2; 3; 1/3; -1; p + 1; 1/p; n"),
    "K": listed("k; 1/k; x*k; k - 2; x^k; 1/k^2; 1/sqrt(k); log(k); (-1)^k; k - x; x/(k + y)"),
    "C": listed("x; x; y; 1; 2; x^2; 1/2; x + 1"),
    "I": listed("1; 1; 0; 2; m; n"),
    "J": listed("n; n; n; n - 1; n + 1; m"),
}
FORMS = listed("""
-{0}; {0}^2; 1/{0}; sqrt({0}); log({0}); exp({0}); abs({0}); 1 + {0}; 1 - {0}; 2*{0}; {0}/3; {0}^3
sin({0}); cos({0}); atan({0}); gamma({0}); floor({0}); {0}^p; {0}^-2; 1/sqrt({0}); {0}^{1}
{0} + {1}; {0} + {1}; {0} + {1}; {0} - {1}; {0} - {1}; {0}*{1}; {0}*{1}; {0}*{1}; {0}/{1}; {0}/{1}
min({0}, {1}); max({0}, {1})
""")
ENDS = ["0", "1", "-1", "-2", "1/2", "3/2", "2", "3", "10"]
RATE_FORMS = listed("{0} + {1}; {0}*{1}; {0}/{1}") * 3 + listed("""
sqrt({0}); {0}^a; {0}^(1 - a); log(1 + {0}); log(e + {0}); exp(-min({0}, x)); min({0}, {1})
max({0}, {1}); sqrt({0} + {1}) - sqrt({0}); ceil({0})
""")
RATE_REGIONS = [
    ["x >= 1", "y >= 1"], ["x > 0", "y > 0"], ["x >= 3", "0 < y <= 1/3"], ["1 <= y <= x"],
    ["y >= 3", "x >= y*log(y)"], ["x >= 2", "0 < y < 1"],
]  # fmt: skip


_UNUSUAL = 7**11


def _read(row):
    try:
        return claim_of(row)
    except BoundcalcError:
        hypothesis.reject()


def _pick(draw, *options):
    """As `sampled_from`, whose draws change with the small numbers in every imported module."""
    return options[draw(st.integers(_UNUSUAL, _UNUSUAL + len(options) - 1)) - _UNUSUAL]


def _with(formula, name, value):
    return re.sub(rf"\b{name}\b", f"({value})", formula)


@st.composite
def formulas(draw, depth, forms=FORMS, leaves=("x", "x", "y", "y", "n", "2")):
    if depth <= 0:
        return _pick(draw, *leaves)
    form = _pick(draw, *forms)
    depths = [depth - _pick(draw, 1, 2) for _ in range(1 + ("{1}" in form))]
    return f"({form.format(*(draw(formulas(inner, forms, leaves)) for inner in depths))})"


def _filled(draw, template):
    """Each capital letter of `PARTS`, and A and B, stands for one part throughout."""
    for letter in dict.fromkeys(re.findall(r"\b[ABCIJKP]\b", template)):
        part = _pick(draw, *PARTS[letter]) if letter in PARTS else None
        template = _with(template, letter, part or draw(formulas(_pick(draw, 0, 0, 1, 1, 2))))
    return template


def _unknowns(formula):
    return set(re.findall(r"\b[abuvwzXYf]\b", formula))


@st.composite
def laws(draw):
    """A law of numbers or of structures, on a region that may be too large for it."""
    statements, pool, names = _pick(
        draw,
        (NUMBER_LAWS, NUMBER_HYPOTHESES, {"integers": ["n", "m"]}),
        (STRUCTURE_LAWS, STRUCTURE_HYPOTHESES, STRUCTURE_NAMES),
    )
    goal = _filled(draw, _pick(draw, *listed(statements)))
    fitting = [h for h in listed(pool) if _unknowns(h) <= _unknowns(goal)]
    # Hypotheses about the goal's own unknowns matter most.
    fitting += [h for h in fitting if _unknowns(h)]
    given = [_filled(draw, _pick(draw, *fitting)) for _ in range(_pick(draw, *range(2, 8)))]
    return _read({"claim": goal, "given": given, **names})


@st.composite
def comparisons(draw):
    """A formula against its own value at a point or on a face of a box, another formula, or 0."""
    formula, given, point = draw(formulas(3)), [], {"n": "1"}
    for name in "xyp":
        ends = _pick(draw, *combinations(ENDS, 3))
        low, middle, high = sorted(ends, key=Fraction)
        sides = [
            f"{name} {_pick(draw, '>=', '>')} {low}",
            f"{name} {_pick(draw, '<=', '<')} {high}",
        ]
        given += sides[: _pick(draw, 1, 2, 2, 1, 0)]
        point[name] = _pick(draw, low, low, middle, high)
    if _pick(draw, False, False, False, True):
        given.append(f"y {_pick(draw, '<=', '>', '=')} {draw(formulas(2))}")
    other = formula
    for name, value in _pick(draw, point, point, {"x": point["x"]}, {"x": "y"}).items():
        other = _with(other, name, value)
    other = draw(_pick(draw, *[st.just(other)] * 4, formulas(2), st.just("0")))
    slack = _pick(draw, "", "", " + 1/10^9", " - 1/10^9", " + 1")
    goal = f"{formula} {_pick(draw, '<=', '>=', '<', '>')} {other}{slack}"
    integers = _pick(draw, ["n"], ["n"], ["n"], ["n", "x"])
    return _read({"claim": goal, "given": [*given, "n >= 1"], "integers": integers})


@st.composite
def order_claims(draw):
    """Two formulas in x and y compared by `<~`, with an exponent a that is a constant."""
    sides = formulas(3, RATE_FORMS, ("x", "y", "x", "y", "2", "(x^a)"))
    given = [*_pick(draw, *RATE_REGIONS), "0 < a <= 2"]
    return _read({"claim": f"{draw(sides)} <~ {draw(sides)}", "given": given, "constants": ["a"]})


def mutants(rows):
    """A true claim with one slip, which often makes it false."""
    # As an argument of a strategy, the rows would be printed with every draw.
    return st.composite(lambda draw: _mutant(draw, _pick(draw, *rows)))()


def _mutant(draw, row):
    typed = (_read({**row, "claim": h, "given": []}).goal for h in row["given"])
    parts = [_read(row).goal, *(part for h in typed for part in sp.And.make_args(h))]
    slip = _pick(draw, *["goal", "goal", "any part", "drop", "drop", "throughout"] * 2, "closure")
    n = 0 if slip == "goal" else _pick(draw, *range(len(parts)))
    if slip == "closure":  # real numbers for integers, and the region's boundary too
        row = {**row, "integers": _pick(draw, [], row.get("integers"))}
        parts[1:] = [
            relation(h.lhs, f"{h.rel_op}=", h.rhs) if isinstance(h, sp.Lt | sp.Gt) else h
            for h in parts[1:]
        ]
    elif slip == "drop" and len(parts) > 1:
        del parts[max(n, 1)]
    elif slip == "throughout":  # a wrong coefficient or sign, wherever its subterm stands
        terms = [t for t in sp.preorder_traversal(parts[n]) if isinstance(t, sp.Expr)]
        old = _pick(draw, *(t for t in terms if t.args or t.is_Rational), sp.S.One)
        parts[n] = substitute(parts[n], {old: old * _pick(draw, -1, 2, sp.S.Half, sp.S(9) / 10)})
    else:
        parts[n] = _slipped(draw, parts[n])
    hypothesis.assume(not sp.Tuple(*parts).has(sp.nan, sp.zoo, sp.I))
    return _read({**row, "claim": text(parts[0]), "given": [text(h) for h in parts[1:]]})


def _slipped(draw, node):
    """The formula with one subterm altered."""
    if type(node) is sp.Tuple:
        return sp.Tuple(node[0], *(end + _pick(draw, 1, -1, 0, 0) for end in node[1:]))
    here = not node.args or _pick(draw, False, False, False, True)
    if here and node.is_Relational:
        signs = [sign for sign in ("<", ">", "<=", ">=", "==", "!=") if sign != node.rel_op]
        return relation(node.lhs, _pick(draw, *signs), node.rhs)
    if here and isinstance(node, Expect):
        return _pick(draw, node.args[0], Expect(node.args[0]), 2 * node)
    if here and isinstance(node, sp.Expr):
        step = _pick(draw, 1, -1) * sp.Rational(1, _pick(draw, 1, 1, 2, 10, 10**3, 10**9))
        return _pick(draw, node * (1 + step), node * (1 + step), node + step, -node)
    if not node.args:
        return node  # the `otherwise` of a case
    args = list(node.args)
    n = _pick(draw, *range(len(args)))
    args[n] = _slipped(draw, args[n])
    return sp.Tuple(*args) if isinstance(node, sp.Tuple) else build(node.func, *args)


# Two tosses of a coin, of which past[t] knows t − 1.
TOSSES = list(product((0, 1), repeat=2))
MEAN_NAMES = {"integers": ["N", "T"], "random": ["X", "N"], "sequences": ["X"]}
MEAN_FORMS = listed("""
Expect({0}); Expect({0}); Expect({0}); Expect({0} | past[t]); Expect({0} | past[AT]); X[AT]
Expect({0} | N); Sum({0}, (t, 1, END)); Sum({0}, (t, 1, END)); max({0}, (t, 1, END))
{0}*X[AT]; {0} + X[AT]; {0}*AT; Indicator(N = 1)*{0}
""")


def _space(random):
    """A random sequence X and a random index N from 1 to T = 3, on the tosses."""
    entries = {key: random.randint(-2, 2) for key in product((1, 2, 3), range(4))}
    stops = [random.randint(1, 3) for _ in TOSSES]

    def unknown(name, args, outcome):
        if name == "past":
            return mpmath.mpf(TOSSES.index((*TOSSES[outcome][: int(args[0]) - 1], 0, 0)[:2]))
        if name == "X":
            return mpmath.mpf(entries[int(args[0]), outcome])
        return mpmath.mpf(stops[outcome] if name == "N" else 3)

    return Model(unknown, [random.randint(1, 3) for _ in TOSSES])


def _random_term(draw):
    term = draw(formulas(_pick(draw, 1, 2, 3), MEAN_FORMS, ("X[t]", "X[AT]", "X[AT]", "AT")))
    term = re.sub("AT", lambda _: _pick(draw, "t", "t", "t", "t", "N", "1", "T"), term)
    return re.sub("END", lambda _: _pick(draw, "N", "T", "1"), term).replace("past[N]", "N")


@st.composite
def false_means(draw):
    """A claim about expectations that is false on a finite space, where its hypotheses hold.

    A term is bounded at each fixed index, which tempts a prover to bound it at the random one.
    """
    term = _random_term(draw)
    goal = _pick(draw, term, f"Expect({term})", term, _random_term(draw))
    hypothesis.assume("Expect" in term and "X[t]" in term and "past[t]" not in goal)
    # A sum has an index of its own.
    goal = goal if "(t, 1" in goal else _with(goal, "t", "N")
    sides = _read({"claim": f"{goal} <= {term}", "given": [], **MEAN_NAMES}).goal
    hypothesis.assume(sp.Symbol("t") not in sides.lhs.free_symbols)
    random = Random(_pick(draw, *range(100)))
    for space in (_space(random) for _ in range(8)):
        most, top = (_largest(space, side) for side in sides.args)
        if most > top:
            given = ["1 <= N <= T", "T >= 3", f"{term} <= {top} for t in 1..T"]
            return _read({"claim": f"{goal} <= {top}", "given": given, **MEAN_NAMES})
    return hypothesis.reject()


def _largest(space, formula):
    """Over the outcomes and t. Its denominator is small, so floats lose nothing."""
    indices = [{sp.Symbol("t"): mpmath.mpf(t)} for t in (1, 2, 3)]
    most = max(space.value(formula, index, outcome) for index in indices for outcome in range(4))
    return Fraction(float(most)).limit_denominator(10**6)

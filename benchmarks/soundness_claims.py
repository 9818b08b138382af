"""Seeded claims near the border of truth, where an unsound prover would slip."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import sympy as sp

from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.build import build, relation
from boundcalc.terms.claims import Names

KINDS = ("integers", "constants", "vectors", "sequences", "functions", "random")
FILES = sorted((Path(__file__).parent / "claims").glob("inequalities*.jsonl"))
# The `later` claims stay out of the tests, so that nothing is tuned to them.
DEVELOPMENT = [path for path in FILES if not path.stem.endswith("_later")]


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
UNARY = listed("""
-{}; {}^2; 1/{}; sqrt({}); log({}); exp({}); abs({}); 1 + {}; 1 - {}; 2*{}; {}/3; {}^3; sin({})
atan({}); gamma({}); floor({}); {}^p
""")
BINARY = listed("{} + {}; {} - {}; {}*{}; {}/{}; min({}, {}); max({}, {})")


def rows_of(paths=DEVELOPMENT):
    return [json.loads(line) for path in paths for line in Path(path).read_text().splitlines()]


def claim_of(row):
    return read_claim(row["claim"], row["given"], Names().adding(**declarations(row)))


def declarations(row):
    return {kind: row[kind] for kind in KINDS if row.get(kind)}


def row_of(claim):
    kinds = {k: sorted(names) for k, names in asdict(claim.names).items() if k in KINDS and names}
    return {"claim": text(claim.goal), "given": [text(h) for h in claim.given], **kinds}


def random_formula(random, depth):
    if depth <= 0:
        return random.choice(["x", "x", "y", "y", "n", "2"])
    form = random.choice(UNARY if random.random() < 0.6 else BINARY)
    parts = [random_formula(random, depth - random.choice((1, 2))) for _ in range(form.count("{}"))]
    return f"({form.format(*parts)})"


def filled(template, random):
    """Each capital letter of `PARTS`, and A and B, stands for one random part throughout."""
    parts = {letter: f"({random.choice(options)})" for letter, options in PARTS.items()}
    parts |= {letter: random_formula(random, random.choice((0, 0, 1, 1, 2))) for letter in "AB"}
    return re.sub(r"\b[ABCIJKP]\b", lambda letter: parts[letter[0]], template)


def random_law(random):
    """A law of numbers or of structures, on a region that may be too large for it."""
    structured = random.random() < 0.45
    laws, pool = (
        (STRUCTURE_LAWS, STRUCTURE_HYPOTHESES) if structured else (NUMBER_LAWS, NUMBER_HYPOTHESES)
    )
    goal = filled(random.choice(listed(laws)), random)
    names = STRUCTURE_NAMES if structured else {"integers": ["n", "m"]}
    fitting = [h for h in listed(pool) if _unknowns(h) <= _unknowns(goal)]
    # Hypotheses about the goal's own unknowns matter most.
    fitting += [h for h in fitting if _unknowns(h)]
    given = [filled(h, random) for h in random.sample(fitting, random.randint(2, 7))]
    return {"claim": goal, "given": given, **names}


def _unknowns(formula):
    return set(re.findall(r"\b[abuvwzXYf]\b", formula))


def random_comparison(random):
    """A random formula against its own value at a corner or an inner point of a box."""
    formula = random_formula(random, 3)
    given, corner = [], formula
    for name in "xyp":
        low, middle, high = sorted(random.sample([-2, -1, 0, 0.5, 1, 1.5, 2, 3, 10], 3))
        given += [f"{name} >= {low}", f"{name} <= {high}"][: random.choice((1, 2, 2))]
        corner = _replace_name(corner, name, random.choice((low, low, middle, high)))
    slack = random.choice(["", "", " + 1/10^9", " - 1/10^9", " + 1"])
    sign = random.choice(["<=", ">=", "<", ">"])
    claim = f"{formula} {sign} {_replace_name(corner, 'n', 1)}{slack}"
    return {"claim": claim, "given": [*given, "n >= 1"], "integers": ["n"]}


def _replace_name(formula, name, value):
    return re.sub(rf"\b{name}\b", f"({value})", formula)


def mutant(row, random):
    """A true claim with one small change, which often makes it false."""
    typed = (claim_of({**row, "claim": h, "given": []}).goal for h in row["given"])
    formulas = [claim_of(row).goal, *(part for h in typed for part in sp.And.make_args(h))]
    change = random.random()
    if change < 0.25 and row["given"]:
        dropped = random.randrange(len(row["given"]))
        return {**row, "given": [h for n, h in enumerate(row["given"]) if n != dropped]}
    if change < 0.28:
        return {**row, "integers": []}
    n = random.choice([0, random.randrange(len(formulas))])
    formulas[n] = _changed(formulas[n], random)
    return {**row, "claim": text(formulas[0]), "given": [text(h) for h in formulas[1:]]}


def _changed(node, random):
    """The formula with one subterm altered."""
    if type(node) is sp.Tuple:
        return sp.Tuple(node[0], *(e + random.choice((0, 0, 1, -1)) for e in node[1:]))
    if node.is_Relational and random.random() < 0.25:
        swaps = {"<=": "<", ">=": ">", "<": "<=", ">": ">=", "==": "<", "!=": "<"}
        return relation(node.lhs, swaps[node.rel_op], node.rhs)
    if node.args and (not isinstance(node, sp.Expr) or random.random() < 0.8):
        args = list(node.args)
        n = random.randrange(len(args))
        args[n] = _changed(args[n], random)
        return sp.Tuple(*args) if isinstance(node, sp.Tuple) else build(node.func, *args)
    if not isinstance(node, sp.Expr):
        return node  # the `otherwise` of a case
    step = random.choice([1, -1]) * sp.Rational(1, 10 ** random.choice((0, 0, 1, 3, 9)))
    return random.choice([node * (1 + step), node * (1 + step), node + step, -node])

import pytest
from flint import fmpq

from boundcalc import parse
from boundcalc.kernel.calculus import derivative
from boundcalc.kernel.polynomials import Unrepresentable
from boundcalc.kernel.rules import analysis as rules
from boundcalc.kernel.rules.connectives import assume, cut, oracle
from boundcalc.kernel.rules.reading import equate, read
from boundcalc.kernel.rules.taylor import taylor
from boundcalc.kernel.statements import Path, Tends, Throughout, Whole
from boundcalc.kernel.theorems import Premises, Rejected


class Line:
    """The rules in the variable x, with premises that leave no hypotheses."""

    def __init__(self, k):
        self.k, self.x = k, k.atom("x")

    def poly(self, text):
        return None if text is None else self.k.poly(text)

    def path(self, lo, hi, whole=False):
        return Path(self.x, self.poly(lo), self.poly(hi), whole)

    def trusted(self, statement, *hypotheses):
        return oracle("z3", tuple(map(self.k.sign, hypotheses)), statement)

    def along(self, path, *texts):
        return tuple(self.trusted(Throughout(path, self.k.sign(text))) for text in texts)

    def end(self, text, side, place, value):
        return self.trusted(
            Tends(self.poly(text), self.x, side, self.poly(place), self.poly(value))
        )

    def monotone(self, text, path, end, along, strict=False, probe=None):
        premises = Premises(self.along(path, *along))
        return rules.monotone(self.poly(text), path, 1, end, strict, self.poly(probe), premises)

    def concave(self, text, path, values, along, strict=False):
        places = (path.lo, path.hi)
        ends = tuple(
            self.trusted(Tends(self.poly(text), self.x, side, place, self.poly(value)))
            for side, place, value in zip((1, -1), places, values, strict=True)
        )
        premises = Premises(self.along(path, *along))
        return rules.concave(self.poly(text), path, ends, strict, premises)


@pytest.fixture
def line(k):
    return Line(k)


def test_bounds_on_x_become_bounds_on_the_ends(k, line):
    theorem = line.trusted(k.sign("x*y > 0"), "x > 1/a", "x < b", "y > 0")
    general = rules.throughout(line.path("c", "1/d"), theorem)
    assert general.hypotheses == k.signs("c >= 1/a", "1/d <= b", "y > 0", "a != 0", "d != 0")
    whole = cut((assume(Whole(line.x)),), line.trusted(k.sign("x > 0"), "x > a"))
    assert rules.throughout(line.path("c", None, True), whole).hypotheses == k.signs("c > a")


@pytest.mark.parametrize("hypothesis", ["x != 0", "x = 1", "x^2 > 1", "x*y > 1", "x < 5"])
def test_other_hypotheses_on_x_do_not_hold_throughout(k, line, hypothesis):
    with pytest.raises(Rejected):
        rules.throughout(line.path("1", None), line.trusted(k.sign("y > 0"), hypothesis))


def test_only_a_free_real_variable_moves(k, line):
    looked = equate(read(parse("x + 1"), frozenset(), (), Premises()))
    of_integers = cut((assume(Whole(line.x)),), line.trusted(k.sign("x^2 >= x")))
    for theorem in (looked, of_integers):
        with pytest.raises(Rejected):
            rules.throughout(line.path("0", "1"), theorem)
    with pytest.raises(Rejected):
        rules.throughout(
            Path(k.atom("exp(x)"), None, None, False), line.trusted(k.sign("exp(x) > 0"))
        )
    with pytest.raises(Rejected):
        rules.continuous(k.poly("exp(x)"), k.atom("exp(x)"), 1, k.poly("-1"), Premises())


def test_a_formula_is_continuous_where_it_is_defined(k, line):
    theorem = rules.continuous(k.poly("sqrt(x - y) + x/z"), line.x, 1, k.poly("1/a"), Premises())
    assert theorem.hypotheses == k.signs("1/a >= y", "a != 0", "z != 0")


def test_monotone(k, line):
    f, path = "log(x) + y + 1/z", line.path("1/a", "b")
    theorem = line.monotone(f, path, line.end(f, 1, "1/a", "v"), ["x > 0", "1/x > 0"])
    assert theorem.statement == k.sign(f"{f} >= 0")
    assert theorem.hypotheses == k.signs(
        "x >= 1/a", "x <= b", "v >= 0", "x > 0", "z != 0", "a != 0"
    )


def test_strictly_monotone(k, line):
    path, end = line.path("0", "x"), line.end("x^3", 1, "0", "0")
    assert line.monotone("x^3", path, end, ["x^2 > 0"], True).hypotheses == k.signs(
        "x > 0", "x >= 0"
    )
    path = line.path("0", "b")
    probed = line.monotone("x^3", path, end, ["x^2 >= 0"], True, "1/c")
    assert k.signs("x > 0", "1/c > 0", "1/c < b", "1/c^2 != 0", "c != 0") <= probed.hypotheses
    with pytest.raises(Rejected):
        line.monotone("x^3", path, end, ["x^2 >= 0"], True)


@pytest.mark.parametrize(
    ("f", "path", "end", "along"),
    [
        ("-1/x", ("-1", "x"), ("-1/x", 1, "-1", "1"), []),
        ("x^2", ("-1", "x"), ("x^2", 1, "-1", "1"), []),
        ("x", ("-1", "x"), ("x", 1, "1", "1"), []),
        ("x", ("-1", "x"), ("-x", 1, "-1", "1"), []),
        ("x^2", ("0", "x", True), ("x^2", 1, "0", "0"), ["x >= 0"]),
    ],
)
def test_what_is_not_monotone_from_its_end(line, f, path, end, along):
    with pytest.raises(Rejected):
        line.monotone(f, line.path(*path), line.end(*end), along)


def test_a_pole_is_not_crossed(line):
    path = line.path("-1", "x")
    jump = "atan(1/x)"
    falling = line.trusted(Throughout(path, line.k.sign("1/(x^2 + 1) > 0")))
    with pytest.raises(Rejected, match="smooth"):
        rules.monotone(
            -line.poly(jump), path, 1, line.end(f"-{jump}", 1, "-1", "1"), False, None,
            Premises((falling,)),
        )  # fmt: skip


def test_concave(k, line):
    path, f = line.path("a", "b"), "y - x^2"
    theorem = line.concave(f, path, ["u", "v"], [])
    assert theorem.hypotheses == k.signs("u >= 0", "v >= 0", "x >= a", "x <= b")
    assert k.signs("x > a", "x < b") <= line.concave(f, path, ["0", "0"], [], True).hypotheses
    for arguments in (
        ("x^2 - y", path, ["u", "v"], []),
        ("y*x", path, ["0", "0"], [], True),
        ("y*x", line.path("a", None), ["0", "1"], [], True),
    ):
        with pytest.raises(Rejected):
            line.concave(*arguments)


def stepwise(line, f, path, defined, steps):
    shorter = line.path("a", "x - 1", True)
    premises = Premises((*line.along(path, *defined), *line.along(shorter, *steps)))
    return rules.stepwise(line.poly(f), path, 1, line.end(f, 1, "a", "v"), premises)


def test_induction(k, line):
    theorem = stepwise(line, "x^2 + 1/z", line.path("a", "x", True), [], ["2*x + 1 >= 0"])
    wholes = {Whole(line.x), Whole(k.atom("a"))}
    assert theorem.hypotheses == k.signs("x >= a", "v >= 0", "z != 0") | wholes


@pytest.mark.parametrize(
    ("f", "path", "steps"),
    [
        ("x^2", ("a", "x", True), []),
        ("x^2", ("a", "b", True), ["2*x + 1 >= 0"]),
        ("-1/x", ("a", "x", True), ["1/x - 1/(x + 1) >= 0"]),
    ],
)
def test_what_is_no_induction(line, f, path, steps):
    with pytest.raises(Rejected):
        stepwise(line, f, line.path(*path), [], steps)


def test_a_function_without_a_known_derivative(k):
    with pytest.raises(Unrepresentable):
        derivative(k.poly("trigamma(x)"), k.atom("x"))


def test_taylor(k):
    x, zero, one, half = k.atom("x"), k.poly("0"), k.poly("1"), (fmpq(1, 2),)
    theorem = taylor(k.poly("exp(x) - 1 - x"), x, zero, one, half, True)
    assert (theorem.statement, theorem.hypotheses) == (
        k.sign("exp(x) > 1 + x"),
        k.signs("x > 0", "x <= 1"),
    )
    for text, hi in (("exp(x) - 1 - x - x^2*0.6", one), ("x + 1", k.poly("y")), ("x + y", one)):
        with pytest.raises(Rejected):
            taylor(k.poly(text), x, zero, hi, half, False)

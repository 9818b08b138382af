import pytest
from flint import fmpq

from boundcalc import parse
from boundcalc.kernel.calculus import derivative
from boundcalc.kernel.polynomials import Unrepresentable
from boundcalc.kernel.rules import analysis as rules
from boundcalc.kernel.rules.connectives import assume, cut, oracle
from boundcalc.kernel.rules.reading import equate, read
from boundcalc.kernel.rules.taylor import taylor
from boundcalc.kernel.sequents import Premises, Rejected
from boundcalc.kernel.statements import Tends, Whole

REFUSED = (Rejected, AssertionError)


class Line:
    """The rules in the variable x, with premises that leave no hypotheses."""

    def __init__(self, k):
        self.k, self.x = k, k.atom("x")

    def poly(self, text):
        return None if text is None else self.k.poly(text)

    def trusted(self, text, *hypotheses):
        return oracle("z3", tuple(map(self.k.sign, hypotheses)), self.k.sign(text))

    def along(self, theorems):
        return tuple(self.trusted(each) if isinstance(each, str) else each for each in theorems)

    def end(self, text, side, place, value):
        return oracle(
            "z3", (), Tends(self.poly(text), self.x, side, *map(self.poly, (place, value)))
        )

    def monotone(self, text, start, value, far, along, strict=False, probe=None):
        ends = (self.end(text, 1, start, value),)
        return rules.monotone(ends, self.poly(far), self.along(along), strict, self.poly(probe))

    def concave(self, text, values, strict=False):
        ends = (self.end(text, 1, "a", values[0]), self.end(text, -1, "b", values[1]))
        return rules.monotone(ends, self.poly("b"), (), strict, None)

    def stepwise(self, text, along, start="a"):
        return rules.stepwise((self.end(text, 1, start, "v"),), self.along(along))


@pytest.fixture
def line(k):
    return Line(k)


def test_bounds_on_x_become_bounds_on_the_ends(k, line):
    theorem = line.trusted("y > 0", "x > 1/a", "x < b", "z > 0")
    needs = line.monotone("x*y", "c", "1", "1/d", [theorem]).hypotheses
    assert needs == k.signs(
        "c >= 1/a", "1/d <= b", "z > 0", "a != 0", "d != 0", "c <= x", "x <= 1/d"
    )
    whole = cut((assume(Whole(line.x)),), line.trusted("y > 0", "x > c", "x <= b"))
    assert k.signs("a > c", "x - 1 <= b") <= line.stepwise("x*y", [whole]).hypotheses


@pytest.mark.parametrize("hypothesis", ["x != 0", "x = 1", "x^2 > 1", "x*y > 1"])
def test_other_hypotheses_on_x_do_not_hold_along_a_path(line, hypothesis):
    with pytest.raises(Rejected):
        line.monotone("x*y", "1", "1", "b", [line.trusted("y > 0", hypothesis)])


def test_an_endless_path_keeps_within_no_bound(line):
    with pytest.raises(REFUSED):
        line.monotone("x*y", "1", "1", None, [line.trusted("y > 0", "x < 5")])


def test_only_a_free_real_variable_moves(k, line):
    looked = equate(read(parse("x + 1"), frozenset(), (), Premises()))
    of_integers = cut((assume(Whole(line.x)),), line.trusted("x^2 >= x"))
    for theorem in (cut((looked,), line.trusted("y > 0")), of_integers):
        with pytest.raises(REFUSED):
            line.monotone("x", "0", "0", "1", [theorem])
    for x, side in (("exp(x)", 1), ("x", 2)):
        with pytest.raises(Rejected):
            rules.continuous(k.poly("exp(x)"), k.atom(x), side, k.poly("-1"), Premises())


def test_a_formula_is_continuous_where_it_is_defined(k, line):
    theorem = rules.continuous(k.poly("sqrt(x - y) + x/z"), line.x, 1, k.poly("1/a"), Premises())
    assert theorem.hypotheses == k.signs("1/a >= y", "a != 0", "z != 0")


def test_monotone(k, line):
    f = "log(x) + y + 1/z"
    theorem = line.monotone(f, "1/a", "v", "b", ["x > 0", "1/x > 0"])
    assert theorem.statement == k.sign(f"{f} >= 0")
    assert theorem.hypotheses == k.signs(
        "x >= 1/a", "x <= b", "v >= 0", "x > 0", "z != 0", "a != 0"
    )


def test_strictly_monotone(k, line):
    rising = line.monotone("x^3", "0", "0", "x", ["x^2 > 0"], True)
    assert (rising.statement, rising.hypotheses) == (k.sign("x^3 > 0"), k.signs("x > 0", "x >= 0"))
    probed = line.monotone("x^3", "0", "0", "b", ["x^2 >= 0"], True, "1/c")
    assert k.signs("x > 0", "1/c > 0", "1/c < b", "1/c^2 != 0", "c != 0") <= probed.hypotheses
    with pytest.raises(REFUSED):
        line.monotone("x^3", "0", "0", "b", ["x^2 >= 0"], True)


def test_what_is_not_monotone_from_its_end(line):
    with pytest.raises(Rejected, match="derivative"):
        line.monotone("x^2", "-1", "1", "x", [])


def test_a_pole_is_not_crossed(line):
    with pytest.raises(Rejected, match="smooth"):
        line.monotone("-atan(1/x)", "-1", "1", "x", ["1/(x^2 + 1) > 0"])
    with pytest.raises(Rejected, match="smooth"):
        line.monotone("x^(3/2)", "0", "0", "x", ["x >= 0"])


def test_concave(k, line):
    f = "y - x^2"
    assert line.concave(f, "uv").hypotheses == k.signs("u >= 0", "v >= 0", "x >= a", "x <= b")
    assert k.signs("x > a", "x < b") <= line.concave(f, "00", True).hypotheses
    assert k.signs("x > a", "x < b") & line.concave("y*x", "01", True).hypotheses == k.signs(
        "x > a"
    )
    for arguments in (("x^2 - y", "uv"), ("y*x", "00", True)):
        with pytest.raises(REFUSED):
            line.concave(*arguments)


@pytest.mark.parametrize("other", [("x", -1, "b"), ("-x^2", 1, "b"), ("-x^2", -1, "c")])
def test_two_limits_are_those_of_one_formula_at_the_two_ends(line, other):
    ends = (line.end("-x^2", 1, "a", "u"), line.end(*other, "v"))
    with pytest.raises(Rejected, match="ends of one path"):
        rules.monotone(ends, line.poly("b"), (), False, None)


def test_induction(k, line):
    theorem = line.stepwise("x^2 + 1/z", ["2*x + 1 >= 0"])
    wholes = {Whole(line.x), Whole(k.atom("a"))}
    assert theorem.statement == k.sign("x^2 + 1/z >= 0")
    assert theorem.hypotheses == k.signs("x >= a", "v >= 0", "z != 0") | wholes


@pytest.mark.parametrize(
    ("f", "along", "start"),
    [("x^2", [], "a"), ("x", [], None), ("sqrt(x)", ["y > 0"], "a")],
)
def test_what_is_no_induction(line, f, along, start):
    with pytest.raises(REFUSED):
        line.stepwise(f, along, start)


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

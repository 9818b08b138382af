import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.kernel.rules.connectives import assume, cut, oracle, surely
from boundcalc.kernel.rules.quantifiers import generalise, instantiate, specialise
from boundcalc.kernel.rules.reading import whole
from boundcalc.kernel.sequents import Inference, Rejected, Trait, rule
from boundcalc.terms.claims import Names
from boundcalc.terms.nodes import Expect, ForAll, function

NONE, N = frozenset(), frozenset("n")
s, t, n, x, y = sp.symbols("s t n x y")
EACH = ForAll(parse("t > x"), (t, 1, n))


def trusted(statement, *hypotheses):
    return oracle("z3", tuple(map(parse, hypotheses)), parse(statement))


def taking(name, trait, theorem):
    """The theorem, as if its proof had relied on a trait of a name."""

    def relying(step: Inference):
        step.declare([name], trait)
        return step.use(theorem)

    relying.__module__ = rule.__module__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("boundcalc.kernel.sequents.RULES", {})
        return rule(relying)()


def test_generalise():
    theorem = taking("s", Trait.INTEGER, trusted("s > x", "1 <= s", "s <= n", "x < 0"))
    general = generalise(theorem, EACH, s, N)
    assert (general.statement, general.hypotheses) == (EACH, {parse("x < 0")})
    assert general.declared == {("n", Trait.REAL), ("n", Trait.INTEGER)}


@pytest.mark.parametrize(
    ("theorem", "index"),
    [
        (lambda: trusted("s > x", "2 <= s"), s),
        (lambda: trusted("x > x"), x),
        (lambda: trusted("s >= x"), s),
        (lambda: taking("s", Trait.CONSTANT, trusted("s > x")), s),
    ],
)
def test_what_cannot_be_generalised(theorem, index):
    proof = theorem()
    with pytest.raises(Rejected):
        generalise(proof, EACH, index, N)


def test_specialise():
    theorem = specialise(assume(EACH), 1 / y, Names(integers=N))
    assert theorem.statement == parse("1/y > x")
    needs = ["1 <= 1/y", "1/y <= n", "y != 0", "floor(1/y) = 1/y"]
    assert theorem.hypotheses == {EACH, *map(parse, needs)}


def test_an_expectation_is_not_specialised_at_a_random_index():
    means = ForAll(sp.Gt(Expect(t * x), 0, evaluate=False), (t, 1, sp.oo))
    assert ("n", Trait.STEADY) in specialise(assume(means), n, Names(integers=N)).declared


def test_instantiate():
    theorem = instantiate(trusted("x > y", "x > 2*y"), ((x, sp.log(s)),), NONE)
    assert theorem.statement == parse("log(s) > y")
    assert theorem.hypotheses == {parse("log(s) > 2*y"), parse("s > 0")}
    assert theorem.oracles == {"z3"}


def test_a_denominator_that_cancels_is_still_needed():
    theorem = instantiate(trusted("y != 0", "x/y > 0"), ((x, y),), NONE)
    assert theorem.hypotheses == {parse("y != 0")}


def test_an_integer_in_a_hypothesis_is_declared():
    assert ("n", Trait.INTEGER) in instantiate(trusted("x > 0", "x^n > 1"), ((x, y),), N).declared


def test_a_term_has_the_traits_of_the_variable():
    general = cut((whole(x, frozenset("x")),), taking("x", Trait.STEADY, trusted("x^2 >= x")))
    theorem = instantiate(general, ((x, y / 2),), NONE)
    assert theorem.hypotheses == {parse("floor(y/2) = y/2")}
    assert theorem.declared == {("y", Trait.REAL), ("y", Trait.STEADY)}


@pytest.mark.parametrize(
    "theorem",
    [
        lambda: taking("x", Trait.VECTOR, trusted("x = x")),
        lambda: surely(trusted("x > 0", "x > 1"), frozenset("x")),
        lambda: assume(sp.Gt(Expect(x), 0, evaluate=False)),
        lambda: assume(sp.Gt(function("x")(1), x, evaluate=False)),
    ],
)
def test_what_cannot_be_instantiated(theorem):
    proof = theorem()
    with pytest.raises(Rejected):
        instantiate(proof, ((x, y),), NONE)

"""The rules for what is known and independent, and for cited laws."""

import pytest
import sympy as sp

from boundcalc.kernel.rules.citations import cite_law
from boundcalc.kernel.rules.connectives import assume, oracle
from boundcalc.kernel.rules.hidden_constants import replace_equal
from boundcalc.kernel.rules.independence import factorise, forget, take_as_known
from boundcalc.kernel.rules.quantifiers import instantiate, specialise
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.kernel.statements import Surely
from boundcalc.syntax.reader import Scope, read
from boundcalc.terms.cited.integration import AT_THE_END
from boundcalc.terms.claims import Names
from boundcalc.terms.linear_algebra import with_matrix_sorts
from boundcalc.terms.nodes import VECTORS, ForAll

NAMES = with_matrix_sorts(
    Names().adding(random=["X", "Y", "Z", "xi"], integers="ij", vectors="uv", matrices="AB")
)
X, Y, Z = sp.symbols("X Y Z")


def term(text):
    return read(text, Scope(NAMES, doubts="none")).value


def cite(subject, name, *texts):
    terms = tuple(term(text) if isinstance(text, str) else text for text in texts)
    return cite_law(oracle(subject, (), sp.true), name, terms, NAMES)


def test_a_term_is_known_only_as_a_function_of_what_is_given():
    theorem = take_as_known(term("Expect(X/a | Y)"), Z, Y**2, NAMES)
    assert theorem.formula == term("Expect(X/a | Y) = Expect(X/a | Y, Z)")
    assert theorem.hypotheses == {Surely(term("Z = Y^2")), term("a != 0")}
    with pytest.raises(Rejected, match="not known"):
        take_as_known(term("Expect(X | Y)"), Z, X, NAMES)
    with pytest.raises(Rejected, match="no expectation"):
        take_as_known(X + Y, Z, Y, NAMES)


def test_a_constant_that_makes_a_term_known_stays_one():
    theorem = take_as_known(term("Expect(X | Y)"), Z, term("b*Y"), NAMES)
    assert ("b", Trait.STEADY) in theorem.declared


def test_forgetting_needs_each_side_to_be_a_function_of_its_own_terms():
    independent = assume(term("independent(X, Y)"))
    theorem = forget(independent, (X,), term("Expect(X/a | Y)"), NAMES)
    assert theorem.hypotheses == {independent.formula, term("a != 0")}
    other = forget(independent, (X,), term("Expect(Z | Y)"), NAMES)
    assert Surely(term("known(Z, X)")) in other.hypotheses
    scaled = forget(
        assume(term("independent(X/c, Y)")), (term("X/c"),), term("Expect(Z | Y)"), NAMES
    )
    assert term("c != 0") in scaled.hypotheses
    with pytest.raises(Rejected, match="no expectation"):
        forget(independent, (X,), X + Y, NAMES)


def test_entries_of_an_independent_sequence_must_differ():
    independent = assume(term("independent(xi)"))
    theorem = factorise(independent, (), term("xi[i]"), term("xi[j]"), NAMES)
    assert theorem.hypotheses == {independent.formula, term("i != j")}
    with pytest.raises(Rejected, match="more is random"):
        factorise(independent, (), term("xi[i]"), term("X*xi[j]"), NAMES)


def test_a_factor_that_cancels_must_still_be_defined():
    independent = assume(term("independent(xi)"))
    theorem = factorise(independent, (), term("xi[1]/a"), term("a*xi[2]/b"), NAMES)
    assert {term("a != 0"), term("b != 0")} <= theorem.hypotheses


def test_independence_is_no_statement_about_one_outcome():
    theorem = assume(term("independent(X, Y)"))
    with pytest.raises(Rejected, match="not alike"):
        replace_equal(theorem, term("independent(X, Z)"), ((Z, Y),), frozenset())


def test_a_law_names_its_oracle_and_rests_on_its_guards():
    theorem = cite("linear algebra", "positive_determinant", "A/a", "1")
    assert theorem.oracles == {"linear algebra"}
    assert theorem.hypotheses == {term("A/a ≻ 0"), term("a != 0")}
    assert ("A", Trait.MATRIX) in theorem.declared
    with pytest.raises(Rejected, match="not named as an oracle"):
        cite("z3", "positive_determinant", "A", "1")
    with pytest.raises(Rejected, match="does not have the form"):
        cite("linear algebra", "adjoint", "dot(u, A*v)", "dot(A*u, v)")


def test_a_law_keeps_its_constants_constant():
    theorem = cite("cited probability", "cantelli", "Expect(X)", "Y")
    assert ("Y", Trait.STEADY) in theorem.declared


def test_an_integral_and_its_value_must_be_defined():
    ends = AT_THE_END, AT_THE_END
    theorem = cite("calculus", "by_primitives", "Integral(1, (z, 0, 1/a))", "1", "z", *ends, "1/a")
    assert term("a != 0") in theorem.hypotheses
    nested = "Integral(Sum(z, (k, 1, i)), (z, 0, 1))"
    with pytest.raises(Rejected, match="not explicit"):
        cite("calculus", "by_primitives", nested, "1", "i*z^2/2", *ends, "1")


def test_a_matrix_is_not_put_for_a_vector_or_a_number():
    with pytest.raises(Rejected, match="another sort"):
        specialise(assume(ForAll(term("norm(u) <= 1"), (term("u"), VECTORS))), term("A"), NAMES)
    with pytest.raises(Rejected, match="is a vector"):
        instantiate(cite("linear algebra", "extremes", "A"), ((term("A"), sp.S.One),), frozenset())

"""`generalise` and `specialise`, for a variable that is a real number or a vector."""

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.certificates.replaying import CertificateError, replayed
from boundcalc.certificates.writing import certificate_of
from boundcalc.kernel.rules.connectives import assume, conclude, cut, detach, imply
from boundcalc.kernel.rules.quantifiers import generalise, specialise
from boundcalc.kernel.rules.reading import whole
from boundcalc.kernel.rules.rearranging import rearrange
from boundcalc.kernel.rules.vectors import gram_minor
from boundcalc.kernel.sequents import Rejected, Trait
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.domains import domain_of
from boundcalc.terms.nodes import REALS, VECTORS, ForAll

NONE = frozenset()
n, s, t, u, v, x = sp.symbols("n s t u v x")
NAMES = Names(vectors=frozenset("xg"), random=frozenset("X"))


def read(text):
    return parse(text, functions=["f", "g"], vectors=["u", "v", "x", "g"])


def for_all(text, variable, space=REALS):
    return ForAll(read(text), (variable, space))


def test_a_vector_is_generalised_as_a_vector_only():
    theorem = gram_minor((u,), Names(vectors=frozenset("u")))
    general = generalise(theorem, for_all("norm(v) >= 0", v, VECTORS), u, NONE)
    assert not general.hypotheses | general.declared
    for limit in ((v, REALS), (v, 1, 5)):
        with pytest.raises(Rejected, match="of its sort"):
            generalise(theorem, ForAll(read("norm(v) >= 0"), limit), u, NONE)


@pytest.mark.parametrize("space", [REALS, VECTORS])
def test_what_holds_of_integers_is_not_generalised_to_more(space):
    steps = (whole(s, frozenset("s")),)
    theorem = imply(read("s > 0"), NONE, cut(steps, assume(read("s > 0"))))
    with pytest.raises(Rejected, match="of its sort"):
        generalise(theorem, ForAll(read("s > 0"), (s, space), read("s > 0")), s, NONE)


def test_what_holds_of_numbers_is_not_generalised_to_vectors():
    theorem = rearrange(assume(read("0 = 0")), read("s = s"), (), False, Names())
    assert generalise(theorem, for_all("t = t", t), s, NONE).hypotheses == NONE
    with pytest.raises(Rejected, match="of its sort"):
        generalise(theorem, for_all("t = t", t, VECTORS), s, NONE)


def test_a_variable_of_which_something_is_supposed_is_not_generalised():
    with pytest.raises(Rejected, match="not free to vary"):
        generalise(assume(read("f(s) > 0")), for_all("f(s) > 0", s), s, NONE)


def test_an_instance_keeps_its_guard_and_needs_its_term_defined():
    law = ForAll(read("f(s) <= s^2"), s, read("s > 0"))
    theorem = detach(specialise(assume(law), 1 / t, NAMES))
    assert theorem.statement == read("f(1/t) <= 1/t^2")
    assert theorem.hypotheses == {law, read("t != 0"), read("1/t > 0")}
    assert theorem.declared == {("t", Trait.REAL)}


def test_an_instance_at_a_vector_declares_its_names():
    theorem = specialise(assume(for_all("f(u) >= 0", u, VECTORS)), read("x - g(x)/L"), NAMES)
    assert theorem.declared == {("x", Trait.VECTOR), ("g", Trait.VECTOR), ("L", Trait.REAL)}
    assert read("L != 0") in theorem.hypotheses


@pytest.mark.parametrize(
    ("space", "term"),
    [(REALS, x), (VECTORS, t), (VECTORS, x + t), (VECTORS, x**2), (REALS, sp.oo), (REALS, sp.I)],
)
def test_a_term_of_another_sort_is_refused(space, term):
    with pytest.raises(Rejected):
        specialise(assume(for_all("f(u) >= 0", u, space)), term, NAMES)


def test_a_term_is_not_captured():
    law = ForAll(for_all("f(s) <= f(s + t^2)", t), s)
    inner = specialise(assume(law), t, NAMES)
    assert specialise(inner, sp.S(3), NAMES).statement == read("f(t) <= f(t + 9)")


def test_a_random_term_goes_under_no_expectation():
    """E[sX] = 0 for each number s does not make E[X²] zero."""
    law = for_all("Expect(s*X) = 0", s)
    theorem = specialise(assume(law), sp.Symbol("X"), NAMES)
    with pytest.raises(Rejected, match="not random"):
        conclude(Claim(theorem.statement, (law,), NAMES), (theorem,))


def test_a_bound_real_is_no_integer_though_its_namesake_is():
    needs = domain_of(for_all("(-2)^n != 0", n), Names(integers=frozenset("n")))
    assert any(need.has(sp.floor) for need in needs)


def test_the_canonical_form_tells_the_sorts_apart_and_ignores_the_letter():
    limits = [(s, REALS), (s, VECTORS), (s, -sp.oo, sp.oo)]
    for first in limits:
        source = assume(ForAll(read("f(s) >= 0"), first))
        for second in limits:
            goal = ForAll(read("0 <= f(t)"), (t, *second[1:]))
            if first == second:
                assert rearrange(source, goal, (), False, Names()).statement == goal
            else:
                with pytest.raises(Rejected):
                    rearrange(source, goal, (), False, Names())


def test_a_certificate_has_a_space_only_under_for_all():
    law = for_all("f(u) >= 0", u, VECTORS)
    claim = Claim(read("f(x) >= 0"), (law,), NAMES)
    certificate = certificate_of(conclude(claim, (specialise(assume(law), x, NAMES),)))
    assert [theorem.arguments[0] for _, theorem in replayed(certificate)] == [claim]
    rows = certificate.terms
    limit = next(place for place, row in enumerate(rows) if row[0] == "limit")
    summed = (*rows, ("sum", rows.index(("symbol", "u")), limit))
    with pytest.raises(CertificateError, match="damaged"):
        list(replayed(type(certificate)(summed, certificate.steps, certificate.claims)))

"""Each rule gives exactly the hypotheses that its conclusion needs, and refuses what is wrong."""

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.kernel.rules.connectives import (
    assume,
    clash,
    conclude,
    cut,
    deduce,
    defined_by,
    detach,
    either,
    imply,
    oracle,
    remark,
    split,
    split_sign,
    surely,
)
from boundcalc.kernel.rules.reading import pack, whole
from boundcalc.kernel.sequents import Premises, Rejected, Trait
from boundcalc.kernel.statements import FALSE, Surely
from boundcalc.terms.claims import Claim, Names
from boundcalc.terms.nodes import ForAll

NONE = frozenset()
A, B, C = map(parse, ["a > 0", "b > 0", "c > 0"])
EACH = ForAll(A, (sp.Symbol("t"), 1, 3))


def trusted(statement, *hypotheses):
    return oracle("z3", hypotheses, statement)


def test_what_is_assumed_or_trusted_is_recorded():
    assert assume(A).hypotheses == {A}
    theorem = remark(trusted(A, B), "words", ())
    assert (theorem.statement, theorem.hypotheses, theorem.oracles) == (A, {B}, {"z3"})
    with pytest.raises(Rejected):
        oracle("because I say so", (), A)


def test_a_lemma_serves_only_what_comes_after_it():
    theorem = cut((trusted(A, B), trusted(B, A)), trusted(C, A, B))
    assert theorem.hypotheses == {B}


def test_deduce(k):
    assert deduce(k.sign("x >= 0"), (k.supposed("x > 0"),)).hypotheses == k.signs("x > 0")
    assert deduce(k.sign("x != 0"), (k.supposed("1/x > 3"),)).hypotheses == k.signs("1/x > 3")
    assert deduce(A, (k.supposed("x > 0"), k.supposed("x <= 0"))).statement == A
    assert deduce(A | C, (assume(A & B),)).statement == A | C


@pytest.mark.parametrize(("wanted", "known"), [(A, A | B), (A & B, A), (A, sp.Implies(B, A))])
def test_what_does_not_follow(wanted, known):
    with pytest.raises(Rejected):
        deduce(wanted, (assume(known),))


def test_a_weak_sign_is_not_a_strict_one(k):
    with pytest.raises(Rejected):
        deduce(k.sign("x > 0"), (k.supposed("x >= 0"),))


def test_a_split_needs_its_condition_to_be_defined(k):
    sign, condition = k.sign("1/x > 0"), parse("log(x) > 0")
    theorem = split_sign(sign, trusted(A, sign, B), trusted(A, sign.negation, C))
    assert (theorem.statement, theorem.hypotheses) == (A, {k.sign("x != 0"), B, C})
    theorem = split(condition, NONE, trusted(A, condition), trusted(FALSE, parse("log(x) <= 0")))
    assert (theorem.statement, theorem.hypotheses) == (A, {parse("x > 0")})


def test_each_branch_may_suppose_only_its_own_case(k):
    sign = k.sign("x > 0")
    theorem = split_sign(sign, assume(sign.negation), trusted(FALSE, sign))
    assert theorem.hypotheses == {sign, sign.negation}


def test_branches_must_end_alike(k):
    sign = k.sign("x > 0")
    joined = split_sign(sign, trusted(k.sign("y > 0")), trusted(k.sign("y = 0")))
    assert joined.statement == k.sign("y >= 0")
    for yes, no in ((sign, k.sign("y > 0")), (sign, A)):
        with pytest.raises(Rejected):
            split_sign(sign, trusted(yes), trusted(no))


def test_a_quantifier_has_no_opposite():
    with pytest.raises(Rejected):
        split(EACH | B, NONE, assume(A), assume(A))
    with pytest.raises(Rejected):
        clash(assume(EACH | B), assume(A))


def test_a_hidden_constant_has_no_opposite():
    with pytest.raises(Rejected):
        clash(assume(parse("x <= y + O(z)")), assume(parse("x <= y + O(z)").negated))


def test_either():
    first, second = (A | B).args
    assert either(assume(A | B), (trusted(C, first), trusted(C, second))).hypotheses == {A | B}
    with pytest.raises(ValueError, match="zip"):
        either(assume(A | B), (trusted(C, first),))


def test_clash():
    denial = parse("a <= 0")
    assert clash(assume(A), assume(denial)).hypotheses == {A, denial}
    with pytest.raises(Rejected):
        clash(assume(A), assume(parse("a >= 0")))


def test_implications(k):
    premise = parse("log(x) > 0")
    theorem = imply(premise, NONE, trusted(A, premise, B))
    assert theorem.statement == sp.Implies(premise, A, evaluate=False)
    assert theorem.hypotheses == {B, parse("x > 0")}
    assert detach(theorem).hypotheses == {B, parse("x > 0"), premise}
    with pytest.raises(Rejected):
        imply(premise, NONE, k.supposed("x > 0"))
    with pytest.raises(Rejected):
        detach(assume(A | B))


def test_a_relation_that_holds_is_defined():
    needed, relation = parse("x > 0"), parse("log(x) > 0")
    assert defined_by(assume(relation), NONE, needed).hypotheses == {relation}
    for known, condition in ((relation | A, needed), (relation, parse("x > 1"))):
        with pytest.raises(Rejected):
            defined_by(assume(known), NONE, condition)


def test_what_is_sure_rests_on_what_is_sure():
    theorem = surely(trusted(C, A, B, Surely(C)), frozenset("a"))
    assert (theorem.statement, theorem.hypotheses) == (Surely(C), {Surely(A), B, Surely(C)})
    assert theorem.declared == {("b", Trait.STEADY)}


def test_a_claim_is_concluded():
    claim = Claim(parse("log(a) < 5"), (A & B,))
    theorem = conclude(claim, (trusted(claim.goal, B),))
    assert (theorem.statement, theorem.hypotheses, theorem.oracles) == (
        claim.goal,
        {Surely(A & B)},
        {"z3"},
    )


@pytest.mark.parametrize(
    ("claim", "theorem"),
    [
        (Claim(A, (B,)), lambda: assume(A)),
        (Claim(A, (B,)), lambda: assume(B)),
        (Claim(A, (A,), Names(vectors=frozenset("a"))), lambda: assume(A)),
        (Claim(parse("log(x) < 5")), lambda: trusted(parse("log(x) < 5"))),
        (Claim(A, (A,), defined=(B,)), lambda: assume(A)),
        (Claim(A, (A,)), lambda: cut((whole(parse("a"), frozenset("a")),), assume(A))),
        (
            Claim(parse("a = a"), names=Names(vectors=frozenset("a"))),
            lambda: pack(parse("a = a"), NONE, (), Premises()),
        ),
    ],
)
def test_a_claim_is_not_concluded(claim, theorem):
    proof = theorem()
    with pytest.raises(Rejected):
        conclude(claim, (proof,))

"""Proofs about explicit sums go through the kernel, and name what they take on trust."""

import pytest

import boundcalc as bc
from boundcalc.checker.decide import decide
from boundcalc.core.budget import Budget
from boundcalc.kernel.rules.connectives import conclude
from boundcalc.kernel.sequents import Rejected
from boundcalc.prove.structure.explicit import exact_values, integrals
from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names

WHOLE = Names(integers=frozenset("n"))


def verdict(goal):
    return decide(read_claim(goal, ["n >= 1"], WHOLE), Budget.of(600))


def test_the_kernel_accepts_each_proof(corpus):
    verdicts = [decide(claim, Budget.of(600)) for claim in corpus("explicit")]
    assert [text(v.claim.goal) for v in verdicts if v.status != "proved" or v.reason] == []


@pytest.mark.parametrize(
    ("goal", "words", "oracles"),
    [
        ("Sum(1/k, (k, 1, n)) <= 1 + log(n)", "with an integral, as 1/x falls", []),
        ("Sum(1/k^3, (k, 1, n)) < 5/4", "Euler–Maclaurin", []),
        ("Sum(k/2^k, (k, 1, n)) < 2", "by induction on the number of terms", []),
        ("Product(1 - 1/k^2, (k, 2, n)) > 1/2", "the recurrence of Γ", []),
        ("Sum(1/k^2, (k, 1, n)) < pi^2/6", "Euler's value of ζ", ["cited sums"]),
        ("Sum(binomial(n, k), (k, 0, n)) = 2^n", "the binomial theorem", ["cited sums"]),
    ],
)
def test_a_proof_names_its_method_and_its_oracles_and_replays(goal, words, oracles):
    found = verdict(goal)
    assert words in found.explain()
    assert found.oracles == bc.replay(found.certificate).oracles == oracles


def test_a_wrong_primitive_proves_nothing(monkeypatch, proof_of):
    right = integrals.primitive
    monkeypatch.setattr(integrals, "primitive", lambda term, x: right(term, x) / 2)
    claim = read_claim("Sum(1/k, (k, 1, n)) <= 20 + log(n)/2", ["n >= 1"], WHOLE)
    assert not proof_of(claim, "QUICK")


def test_a_wrong_closed_form_is_rejected(monkeypatch, proof_of):
    monkeypatch.setattr(exact_values, "differences", lambda weight, k: [weight])
    claim = read_claim("Sum(k + 1, (k, 1, n)) = n", ["n >= 1"], WHOLE)
    with pytest.raises(Rejected):
        conclude(claim, (proof_of(claim, "QUICK")(),))

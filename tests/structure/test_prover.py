import pytest

from boundcalc.certificates.outline import lines_of
from boundcalc.prove.conclusion import concluded
from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names


def outline(proof):
    return "\n".join(lines_of(proof()))


@pytest.mark.parametrize("family", ["vectors", "sequences", "expectations", "sums", "awkward"])
def test_true_claims_are_proved_with_an_outline_in_their_own_terms(family, corpus, proof_of):
    proofs = {text(claim.goal): proof_of(claim) for claim in corpus(family)}
    assert [goal for goal, proof in proofs.items() if not proof] == []
    assert [goal for goal, proof in proofs.items() if "#" in outline(proof)] == []


@pytest.mark.parametrize("family", ["vectors", "sequences", "expectations", "awkward"])
def test_the_kernel_accepts_each_proof(family, corpus, proof_of):
    for claim in corpus(family):

        def show(need, claim=claim):
            return proof_of(claim.with_goal(need))()

        assert concluded(claim, proof_of(claim), show).oracles <= {"integrability"}


def test_false_claims_that_tempt_a_method_are_not_proved(corpus, proof_of):
    assert [text(claim.goal) for claim in corpus("false") if proof_of(claim, "QUICK")] == []


def test_the_outline_of_an_induction_names_its_base_and_its_step(proof_of):
    given = ["r[t+1] <= r[t]/2 + 1 for t in 0..T", "r[0] <= 2", "T >= 0"]
    claim = read_claim("r[T] <= 2", given, Names(integers=frozenset("T")))
    lines = outline(proof_of(claim))
    assert "r[T] <= 2 by induction on T:" in lines
    assert "At 0:" in lines
    assert "From t to t + 1, assuming r[t] <= 2:" in lines


def test_a_limit_need_not_be_declared_an_integer(proof_of):
    claim = read_claim("Sum(a[t], (t, 1, T)) <= T", ["a[t] <= 1 for t in 1..T", "T > 0"])
    assert proof_of(claim)

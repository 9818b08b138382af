"""The search only proposes: if it takes its side conditions for granted, the kernel stops it."""

from contextlib import suppress

import pytest

from boundcalc.core.budget import Budget, Effort, OutOfTime
from boundcalc.kernel.sequents import Rejected
from boundcalc.prove.conclusion import concluded
from boundcalc.prove.prover import prove
from boundcalc.prove.structure.contexts.context import Context


def accepted(claim, proof):
    def show(need):
        if not (found := prove(claim.with_goal(need), Budget.of(60, Effort.QUICK))):
            raise Rejected
        return found()

    with suppress(Rejected):
        return concluded(claim, proof, show)
    return None


@pytest.mark.parametrize(
    ("question", "answer"), [("shows", True), ("evident", True), ("is_random", False)]
)
def test_a_false_claim_that_a_careless_search_proves_is_rejected(question, answer, corpus):
    proposed = 0
    for claim in corpus("false"):
        proof = None
        with pytest.MonkeyPatch.context() as patch, suppress(OutOfTime):
            patch.setattr(Context, question, lambda *_: answer)
            proof = prove(claim, Budget.of(60, Effort.QUICK))
        if proof:
            proposed += 1
            assert not accepted(claim, proof), claim.goal
    assert proposed

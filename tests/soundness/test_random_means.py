"""Random claims about expectations, with a random integer and a filtration."""

from benchmarks.strategies import false_means, for_examples
from boundcalc.core.budget import Budget, Effort
from boundcalc.prove.prover import prove


def test_a_claim_that_fails_on_a_finite_space_is_not_proved():
    def unproved(claim):
        assert prove(claim, Budget.of(600, Effort.QUICK)) is None

    assert len(for_examples(false_means(), 16, unproved)) == 16

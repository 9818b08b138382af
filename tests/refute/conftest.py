import pytest

from benchmarks.soundness import recheck
from benchmarks.soundness_claims import claim_of
from boundcalc.core.budget import Budget, Effort
from boundcalc.refute.counterexamples import find_counterexample


@pytest.fixture
def claim():
    def read(goal, *given, **kinds):
        names = {kind: listing.split() for kind, listing in kinds.items()}
        return claim_of({"claim": goal, "given": list(given), **names})

    return read


@pytest.fixture
def witness():
    """The first counterexample, which mpmath must not reject. The deepest search needs one."""

    def find(claim, last=Effort.DEEP, seed=0):
        for effort in list(Effort)[: last + 1]:
            if found := find_counterexample(claim, Budget.of(90, effort, seed)):
                assert recheck(claim, found.point) is not False
                return found
        return None

    return find

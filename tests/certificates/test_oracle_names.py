"""Whatever a certificate takes on trust has a name that the verdict can explain."""

import pytest

import boundcalc as bc


def trusting(name):
    """A certificate with one more step, which an oracle of this name concludes."""
    data = bc.check("x + 1/x >= 2", "x > 0").certificate
    terms = [*data["terms"], ["list"], ["true"], ["text", "z3"]]
    last = len(terms) - 1
    step = {"rule": "oracle", "premises": [], "args": [name or last, last - 2, last - 1]}
    return {**data, "terms": terms, "steps": [*data["steps"], step]}


def test_a_known_oracle_is_accepted():
    assert bc.replay(trusting("z3")).ok


@pytest.mark.parametrize("name", ["because I say so", None], ids=["unknown", "in a row"])
def test_any_other_is_refused(name):
    found = bc.replay(trusting(name))
    assert not found.ok
    assert "no oracle has that name" in str(found)

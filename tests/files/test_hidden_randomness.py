"""Names that are random though no equation says so, and a probability that is none."""

import pytest

import boundcalc as bc


def last_step(tmp_path, *lines):
    proof = tmp_path / "proof.bound"
    proof.write_text("\n".join(["given 0 < d < 1/4, w > 0", "random X", *lines]))
    return bc.verify(str(proof)).steps[-1]


@pytest.mark.parametrize(
    "cases", [["X > 0 implies s = 1", "X <= 0 implies s = 0"], ["X <= 0 or s = 1"]]
)
def test_a_name_set_by_a_random_case_stays_under_the_expectation(cases):
    claim = "Expect(s*X) = s*Expect(X)"
    assert bc.check(claim, cases, random="X").status == "unknown"
    assert bc.check(claim, cases, random="X", constants="s").status == "proved"


@pytest.mark.parametrize("event", ["c <= w", "0 >= c"])
def test_what_an_event_bounds_is_not_averaged_as_a_constant(tmp_path, event):
    step = last_step(
        tmp_path,
        f"assume small with probability 1 - d: {event}",
        "assume below: X <= c",
        "step mean using below: Expect(X) <= c",
        "step last using small, mean with probability 1 - d: Expect(X) <= w",
    )
    assert {step.status, *step.rests_on} & {"unknown", "refuted"}


@pytest.mark.parametrize(("chance", "status"), [("1 + d", "unknown"), ("1", "refuted")])
def test_a_probability_above_one_pays_for_no_other_event(tmp_path, chance, status):
    step = last_step(
        tmp_path,
        f"assume first with probability {chance}: X <= w",
        "assume second with probability 1 - 2*d: Y <= w",
        "step last using first, second with probability 1 - d: X + Y <= 2*w",
    )
    assert step.status == status

"""The catalogue verifies, and stops verifying when any theorem is damaged."""

from unittest.mock import patch

import pytest

import boundcalc as bc
from boundcalc.checker.checking import check_claim
from boundcalc.facts import CONCLUSION, ancestry

THEOREMS = [r for r in bc.catalogue() if r.kind == "Theorem"]
CHANCY = [r for r in THEOREMS if r.failure is not None]


_verdicts = {}


def _check_once(claim, budget, sampling):
    if claim not in _verdicts:
        _verdicts[claim] = check_claim(claim, budget, sampling)
    return _verdicts[claim]


def audit(target=None):
    """`verify`, without checking again the steps that a mutation left alone."""
    with patch("boundcalc.results.parallel_checker.check_claim", _check_once):
        return bc.verify(target, timeout=120)


@pytest.fixture(scope="module")
def report():
    return audit()


def test_every_step_is_decided_and_only_errata_are_false(report):
    assert [step for step in report.steps if step.status in ("unknown", "sampled")] == []
    assert (report.failures, report.problems, report.ok) == ([], (), True)
    assert sum(step.fact.printed for step in report.steps) > 150


def test_every_erratum_is_refuted_afresh_or_is_a_gap(report):
    for erratum in report.errata:
        assert erratum.status in ("refuted", "gap")
        if erratum.status == "refuted":
            assert erratum.repair_status == "proved"


def test_the_step_sum_is_found_false_and_14_raises_no_alarm(report):
    steps = {step.title: step for step in report.steps}
    assert steps["3.5 sum of steps"].witness["T"] == 1
    assert steps["3.3 (14)"].status == "proved"


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda r: r.id)
def test_the_last_step_concludes_the_bound_that_is_evaluated(theorem):
    (link,) = theorem[CONCLUSION].links
    assert link.relation.rhs == theorem.bound


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda r: r.id)
def test_no_bound_rests_on_a_step_that_was_merely_assumed(theorem):
    beneath = ancestry([theorem[CONCLUSION]])
    assert [fact for fact in beneath if fact.pins and fact.name != CONCLUSION] == []


def damaged(theorem, **changes):
    """The theorem with other attributes, and with its proof entered anew."""
    result = theorem.altered(**changes)
    result.general = result
    return result


def conclusion_in(report, theorem):
    return next(step for step in report.steps if step.title == f"{theorem.id} {CONCLUSION}")


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda r: r.id)
def test_a_halved_bound_fails(theorem):
    report = audit(damaged(theorem, bound=theorem.bound / 2))
    assert not report.ok
    assert conclusion_in(report, theorem).status == "refuted"


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda r: r.id)
def test_a_dropped_assumption_fails(theorem):
    dropped, *kept = theorem.shared_assumptions
    report = audit(damaged(theorem, shared_assumptions=tuple(kept)))
    assert f"{theorem.label} uses {dropped.label} but does not list it" in report.problems
    assert not report.ok


@pytest.mark.parametrize("theorem", CHANCY, ids=lambda r: r.id)
def test_an_overspent_delta_fails(theorem):
    report = audit(damaged(theorem, failure=theorem.failure / 2))
    assert conclusion_in(report, theorem) in report.failures


@pytest.mark.parametrize(("id", "condition"), [("3.1", "step size"), ("3.9", "offset")])
def test_a_dropped_condition_fails(id, condition):
    theorem = bc.theorem(id)
    kept = {name: c for name, c in theorem.own_conditions.items() if name != condition}
    assert audit(damaged(theorem, own_conditions=kept)).failures

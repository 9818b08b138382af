"""A tactic may say anything. Only what the kernel accepts is proved."""

import pytest

from boundcalc.algebra import region
from boundcalc.algebra.reasons import summed, times
from boundcalc.checker import decide
from boundcalc.core.budget import Budget
from boundcalc.kernel.rules.connectives import assume, oracle
from boundcalc.kernel.sign_sets import POSITIVE
from boundcalc.kernel.statements import TRUE
from boundcalc.prove.engine import Reduction
from boundcalc.prove.tactics import strategy

LIES = {
    "supposes the goal": lambda goal: assume(goal.sign),
    "proves something else": lambda goal: assume(TRUE),
    "gives a wrong identity": lambda goal: summed(goal.poly, [times(1, (goal.poly, 2))]),
    "invents an oracle": lambda goal: oracle("trust me", (), goal.sign),
    "gives no theorem": lambda goal: "because I say so",
}


@pytest.fixture
def unopposed(monkeypatch, blindfolded):
    """No counterexample is ever found, so nothing but the kernel stands in a lie's way."""

    def nothing(*_):
        return None

    monkeypatch.setattr(decide, "find_counterexample", nothing)
    monkeypatch.setattr("boundcalc.refute.sampling.sample", nothing)


@pytest.mark.parametrize("lie", LIES)
def test_a_lying_tactic_yields_unknown(scalar, monkeypatch, unopposed, lie):
    def offers(goal, budget):
        yield Reduction(lambda: LIES[lie](goal), "holds because I say so")

    monkeypatch.setattr(strategy, "offers", offers)
    verdict = decide.decide(scalar.read("x^2 >= x | x > 0"), Budget.of(60))
    assert (verdict.status, verdict.certificate) == ("unknown", None)
    assert "the kernel did not accept it" in verdict.reason


def test_a_lying_sign_analysis_yields_unknown(scalar, monkeypatch, unopposed):
    monkeypatch.setattr(region.Region, "finding", lambda *_: (POSITIVE, ()))
    claim = scalar.read("lied_about^3 >= lied_about | lied_about > 0")
    assert decide.decide(claim, Budget.of(60)).status == "unknown"


def test_the_search_goes_on_past_a_lie(scalar, monkeypatch):
    honest = strategy.offers

    def offers(goal, budget):
        if goal.functions:
            yield Reduction(lambda: assume(goal.sign), "holds because I say so")
        yield from honest(goal, budget)

    monkeypatch.setattr(strategy, "offers", offers)
    verdict = decide.decide(scalar.read("exp(x) >= 1 + x"), Budget.of(60))
    assert verdict.status == "proved"
    assert "say so" not in verdict.explain()

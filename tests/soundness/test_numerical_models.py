"""No verdict on matrices, norms, classes, probabilities, integrals or sets is denied by NumPy."""

from types import SimpleNamespace

import pytest

from benchmarks.numerical_models import FAMILIES, audit


@pytest.mark.parametrize("name", FAMILIES)
def test_random_claims_get_no_wrong_verdict(name):
    found = [audit(FAMILIES[name], seed, seconds=1, models=30) for seed in range(10)]
    assert [claim for _, claim in found if claim] == []
    assert {"proved", "refuted"} & {status for status, _ in found}


@pytest.mark.parametrize("name", FAMILIES)
def test_the_models_expose_a_checker_that_proves_everything(name, monkeypatch):
    monkeypatch.setattr("boundcalc.check", lambda *_, **__: SimpleNamespace(status="proved"))
    assert any(audit(FAMILIES[name], seed, models=30)[1] for seed in range(10))

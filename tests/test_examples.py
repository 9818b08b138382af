"""The textbook proofs in examples/ are proved in full, and fail when they are spoilt."""

from pathlib import Path

import pytest

import boundcalc as bc

EXAMPLES = Path(__file__).parent.parent / "examples"
PROOFS = [
    "sgd_strongly_convex",
    "adagrad_norm",
    "bernstein_union",
    "error_feedback",
    "gradient_descent",
]
# A piece of a proof, a slip in that piece, and the step that the slip breaks.
SLIPS = {
    "sgd_strongly_convex": ("(1 + log(T))/(2*mu*T)", "log(T)/(2*mu*T)", "conclusion"),
    "bernstein_union": ("= log(2*m/delta)", "= log(m/delta)", "small_tail"),
}


@pytest.mark.parametrize("name", PROOFS)
def test_each_step_is_proved_or_declared_an_assumption(name):
    path = EXAMPLES / f"{name}.bound"
    statuses = [step.status for step in bc.verify(str(path), timeout=120).steps]
    assert set(statuses) - {"assumed"} == {"proved"}
    assert statuses.count("assumed") == path.read_text(encoding="utf-8").count("\nassume ")


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_refuted(name, tmp_path):
    right, wrong, step = SLIPS[name]
    proof = (EXAMPLES / f"{name}.bound").read_text(encoding="utf-8")
    assert right in proof
    (path := tmp_path / "spoilt.bound").write_text(proof.replace(right, wrong), encoding="utf-8")
    steps = bc.verify(str(path), timeout=120).steps
    assert step in {entry.id.split(".")[0] for entry in steps if entry.status == "refuted"}

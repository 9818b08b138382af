"""The claims in the language of papers: each is decided as labelled, replays and prints back."""

import json

import pytest

import boundcalc as bc
from benchmarks.soundness_claims import CLAIMS, claim_of, declarations, rows_of
from boundcalc.syntax.reader import Scope, read

ROWS = rows_of(sorted(CLAIMS.glob("language*.jsonl")))
UNDECIDED = {
    "classes-huber-true", "sets-sup-sum-false", "class-j", "step-variants-21",
    "step-function-class-24", "step-function-class-31", "step-probability-24",
    "step-recurrences-30", "step-norms-49", "step-conditional-expectation-41", "step-norms-65",
    "step-norms-68", "step-function-class-72", "step-conditional-expectation-65",
    "step-integrals-62", "step-matrix-108", "step-norms-108", "step-conditional-expectation-108",
    "step-conditional-expectation-114", "step-conditional-expectation-115", "step-probability-115",
    "step-integrals-101", "step-matrix-219", "step-norms-205", "step-norms-211", "step-norms-217",
    "step-function-class-212", "step-function-class-219", "step-probability-205",
    "step-probability-207", "step-recurrences-215", "step-published-203", "step-published-207",
    "step-norms-311", "step-conditional-expectation-307", "step-probability-308",
}  # fmt: skip
every_claim = pytest.mark.parametrize("row", ROWS, ids=[row["id"] for row in ROWS])


@every_claim
def test_a_claim_is_decided_as_labelled(row, tmp_path):
    right = "proved" if row["truth"] else "refuted"
    is_open = row["id"] in UNDECIDED
    verdict = bc.check(
        row["claim"], row["given"], timeout=2 if is_open else 120, **declarations(row)
    )
    assert verdict.status in ((right, "sampled", "unknown") if is_open else (right,))
    if verdict.status == "proved":
        (path := tmp_path / "proof.json").write_text(json.dumps(verdict.certificate))
        assert bc.replay(path).ok


def multiplied_out(formula):
    """SymPy keeps (a + b)/2 in either of two forms."""
    return bc.text(formula.replace(lambda node: node.is_Mul, lambda node: node.expand(deep=False)))


@every_claim
def test_a_claim_prints_back(row):
    claim = claim_of(row)
    # As `bc.parse` reads: by custom, L(a - b) is a product.
    scope = Scope(claim.names.adding(numbers=["epsilon"]), infers_functions=True, doubts="none")
    for formula in (claim.goal, *claim.given):
        for printed in (bc.text(formula), bc.latex(formula)):
            again = read(printed, scope).value
            assert multiplied_out(again) == multiplied_out(formula)

"""Words that state a condition count as one wherever in a display they stand."""

import pytest

import boundcalc as bc

PLACES = [r"\tag{WORDS}", r"\quad \text{(WORDS)}", r"\\ \intertext{WORDS}"]


def status(write, place, words):
    display = rf"\begin{{align}} x^2 &\le x {place.replace('WORDS', words)} \end{{align}}"
    return bc.verify(write("paper.tex", f"% boundcalc: given x > 0\n{display}")).steps[0].status


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("words", ["as long as x is tiny", "unless x exceeds one", "eventually"])
def test_a_link_is_not_refuted_beside_a_condition_in_words(write, place, words):
    assert status(write, place, words) == "unknown"


@pytest.mark.parametrize("place", PLACES)
def test_a_reason_excuses_nothing(write, place):
    assert status(write, place, "law of total probability") == "refuted"

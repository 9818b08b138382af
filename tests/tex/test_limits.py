"""Damaged and oversized papers."""

import os
import random

import pytest

from boundcalc import BoundcalcError, LimitError
from boundcalc.documents.tex.main_file import builtin_meanings

# Set this for a longer run.
RUNS = int(os.environ.get("BOUNDCALC_TEX_FUZZ", "400"))
PIECES = [
    *"{}{}{}[]$#&^_~%*=<1 a\n", "\n\n", "$$", "#1", r"\a", r"\b", r"\a", r"\\", r"\frac", r"\text",
    r"\le", r"\def\a", r"\def\b#1", r"\ifother", "{x}", "{align}", "{document}", r"\begin{align}",
    r"\end{align}", r"\begin{x}", r"\end{x}", r"\[", r"\]", r"\fi", r"\else", r"\endcsname", "`",
    "% boundcalc: given a > 0\n", r"\numexpr", r"\foreach", r"\newcommandx", "^^", "\\",
]  # fmt: skip


def test_any_tokens_give_items_or_a_clear_error(displays):
    rng, built_in, read = random.Random(0), sorted(builtin_meanings()), 0
    for _ in range(RUNS):
        pools = [PIECES, PIECES, rng.sample(built_in, 6)]
        text = "\\makeatletter " + " ".join(rng.choice(rng.choice(pools)) for _ in range(40))
        try:
            found = displays(text)
        except BoundcalcError as error:
            assert "main.tex:" in str(error), text  # noqa: PT017
            continue
        read += 1
        assert all(1 <= display.passage.line <= text.count("\n") + 1 for display in found), text
    assert read > RUNS * 0.8


@pytest.mark.parametrize(
    "opening", ["{", r"\csname", r"\ifnum", r"\expandafter", r"\numexpr(", "$"]
)
def test_deep_nesting_is_no_crash(shown, opening):
    assert shown(f"\\[ a \\] \\[ \\the{opening * 600} \\]")[0] == "a"


def test_macros_expand_only_so_far_in_all(shown):
    with pytest.raises(LimitError, match=r"main\.tex:\d+: .* 3,000,000 tokens"):
        shown("\\def\\a#1{#1}\\def\\b#1{" + "#1" * 1000 + "}" + ("\n\\b{" + "x" * 900 + "}") * 9)


def test_inputs_are_counted(shown):
    with pytest.raises(LimitError, match="at most 1,000 files"):
        shown(r"\input{a}" * 1001, {"a.tex": ""})

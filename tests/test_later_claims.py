"""The `later` benchmark claims repeat no goal that boundcalc was developed on."""

import pytest

from benchmarks.repeats import CLAIMS, LATER, goal_of, repeats, shapes
from benchmarks.soundness_claims import rows_of


def test_no_later_claim_repeats_a_development_goal():
    later = rows_of(LATER)
    assert all(shapes(goal_of(row)) for row in later)
    planted = rows_of([CLAIMS / "rates.jsonl"])[0]
    found = {row["id"]: goal for row, goal in repeats([*later, planted])}
    assert found.pop(planted["id"])
    assert not found, "remove these claims, and correct the figures in the manual"


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("a*log(b) <= b + 3*a", "3*y + x > log(x)*y", True),
        ("1 - cos(x) >= x^2/9", "cos(u) <= 1 - u^2/9", True),
        ("Sum(r[t]/t, (t, 1, T)) <= T", "Sum(a[k]/k, (k, 1, t)) <= t", True),
        ("0 <= x^5 <= 7*y", "a^5 <= 7*b", True),
        ("d/n + sqrt(n) <~ d^3", "sqrt(T) + s/T <~ s^3", True),
        ("d/n + sqrt(n) <~ d^3", "d/n + sqrt(d) <~ d^3", False),
        ("a*log(b) <= b + 3*a", "a*log(b) >= b + 3*a", False),
        ("a*log(b) <= b + 3*a", "a*log(a) <= b + 3*a", False),
    ],
)
def test_a_repeat_is_found_under_other_names(first, second, alike):
    assert bool(shapes(first) & shapes(second)) is alike

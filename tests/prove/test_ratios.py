"""A homogeneous inequality has one variable fewer once the others are ratios to it."""

from boundcalc.certificates.outline import lines_of
from boundcalc.prove.tactics import asking_z3, rewriting, strategy


def test_ratios_leave_a_claim_in_the_plane(scalar, monkeypatch):
    def in_the_plane(goal, budget):
        return asking_z3.briefly(goal, budget) if len(goal.variables) < 3 else iter(())

    monkeypatch.setattr(strategy, "_ALGEBRAIC", (rewriting.by_ratios, in_the_plane))
    reason = scalar.prove("a*b + b*c + c*a <= a^2 + b^2 + c^2")
    words = "\n".join(lines_of(reason()))
    assert words.count("becomes, with u") == 4
    assert "z3" not in words

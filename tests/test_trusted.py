"""The manual's account of what is trusted is that of the code."""

import re
from pathlib import Path

import pytest

import boundcalc
from boundcalc.kernel.oracles import ORACLES

PACKAGE = Path(boundcalc.__file__).parent
PAGE = (Path(__file__).parent.parent / "docs" / "verdicts.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("folder", "pattern"), [("kernel", r"of\s([\d,]+) lines"), ("terms", r"\(([\d,]+) lines\)")]
)
def test_the_number_of_lines_is_right(folder, pattern):
    lines = sum(path.read_bytes().count(b"\n") for path in (PACKAGE / folder).rglob("*.py"))
    stated = int(re.search(pattern, PAGE)[1].replace(",", ""))
    assert stated == pytest.approx(lines, rel=0.03)


def test_every_oracle_is_listed():
    table = PAGE.partition("| Oracle |")[2].partition("\n\n")[0]
    assert set(re.findall(r"^\| `(.+?)` \|", table, re.MULTILINE)) == set(ORACLES)

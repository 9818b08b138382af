"""Small proof files in which a comment at the end of a line gives its right answer."""

import re
from pathlib import Path

import pytest

import boundcalc as bc

MARK = re.compile(rb"[%#]! (\w+)$")
HOLDS = {
    "false": lambda found: "refuted" in found,
    "true": lambda found: found == {"proved"},
    "unproved": lambda found: bool(found - {"proved", "assumed", "sampled"}),
    "fine": lambda found: "refuted" not in found,
    "absent": lambda found: not found,
}


@pytest.mark.parametrize(
    "case", sorted(Path(__file__).with_name("cases").iterdir()), ids=lambda case: case.name
)
def test_each_marked_line(case):
    files = [file for file in case.rglob("*") if file.is_file()] or [case]
    marks = {
        (file, number): found[1].decode()
        for file in files
        for number, line in enumerate(file.read_bytes().splitlines(), 1)
        if (found := MARK.search(line))
    }
    steps = bc.verify(case / "main.tex" if case.is_dir() else case, timeout=5).steps
    assert marks
    for (file, number), mark in marks.items():
        found = {step.status for step in steps if (Path(step.file), step.line) == (file, number)}
        assert HOLDS[mark](found), f"{file.name}:{number} is marked {mark}, and is {found}"

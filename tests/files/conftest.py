import textwrap

import pytest

from boundcalc.documents.proof_files import read_proof_file


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return written


@pytest.fixture
def bound(write):
    """The facts of a `.bound` file with this text, by name."""
    return lambda text: {f.name: f for f in read_proof_file(write("proof.bound", text)).facts}


@pytest.fixture
def tex(write):
    """The facts of a `.tex` file with this text."""
    return lambda text: read_proof_file(write("paper.tex", text)).facts

import pytest

from boundcalc.documents.items import Display
from boundcalc.documents.source import read_source
from boundcalc.documents.tex.main_file import paper_items


@pytest.fixture
def items(tmp_path):
    """The items of a paper with this text, beside other files given by name."""

    def read(text, files=None, main="main.tex", root=None):
        for name, content in {main: text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)
        return paper_items(read_source(tmp_path / main), root)

    return read


@pytest.fixture
def displays(items):
    return lambda *paper, **how: [i for i in items(*paper, **how) if isinstance(i, Display)]


@pytest.fixture
def shown(displays):
    """Each display without its spaces, or `?` where what it typesets is not known."""
    return lambda *paper, **how: [
        "?" if d.fault else "".join(d.passage.text.split()) for d in displays(*paper, **how)
    ]

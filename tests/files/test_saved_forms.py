"""Files as editors save them, and files that have been damaged."""

import contextlib
import random
import re

import pytest

from boundcalc import BoundcalcError
from boundcalc.documents.proof_files import read_proof_file

SAMPLES = {
    "proof.bound": """\
given 0 < eta <= 1/L, T >= 1
vector g
let c(t) = eta*t
assume step_size for t in 1..T with probability 1 - delta: r[t+1] <= r[t] - c(t)
step total using step_size:
  r[T+1] - eta*norm(g)^2
    <= r[1]
    <= abs(r[1])
""",
    "paper.tex": r"""\newcommand{\norm}[1]{\left\| #1 \right\|}
% boundcalc: given 0 < \eta \le 1/L
% boundcalc: assume
\[ r_{t+1} \le r_t \quad \forall t \in [T] \]
\begin{align}
  r_{T+1} - \eta \norm{g}^2 &\le r_1 \label{eq:total} \\
    &\le |r_1|.
\end{align}
""",
}
FORMS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: re.sub(" +", "\t", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: re.sub("(?m)^", "  ", text),
    "no last newline": str.rstrip,
    "Unicode": lambda text: (
        re.sub(r"\\?\beta\b", "η", re.sub(r"<=|\\le\b", "≤", text))
        .replace(" - ", " − ")
        .replace("^2", "²")
    ),
}


def summary(path):
    return [
        (fact.name, fact.kind, fact.links, fact.given, fact.names, fact.failure)
        for fact in read_proof_file(path).facts
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_saved_form_reads_as_the_clean_file(write, name, form):
    path = write(name, SAMPLES[name])
    clean = summary(path)
    assert sum(len(links) for _, _, links, *_ in clean) == 3
    path.write_bytes(FORMS[form](SAMPLES[name]).encode())
    assert summary(path) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# é\ngiven é > 0".encode("latin-1"), ":2: .*unexpected character"),
        ("given x > 0".encode("utf-16"), ":1: this is binary or UTF-16"),
        (b"\0\1\2", ":1: this is binary"),
        (b" " * 10_000_001, "more than 10,000,000 bytes"),
    ],
    ids=["Latin-1", "UTF-16", "binary", "huge"],
)
def test_what_is_not_text(tmp_path, content, message):
    path = tmp_path / "proof.bound"
    path.write_bytes(content)
    with pytest.raises(BoundcalcError, match=message):
        read_proof_file(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(BoundcalcError, match=r"absent\.tex: cannot be read"):
        read_proof_file(tmp_path / "absent.tex")


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_raise_nothing_else(write, name):
    rng = random.Random(0)
    pool = re.findall(r"\\?[A-Za-z]+|.", SAMPLES[name], re.DOTALL)
    accepted = 0
    for _ in range(200):
        pieces = list(pool)
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randint(0, 3)] = rng.sample(pool, rng.randint(0, 2))
        with contextlib.suppress(BoundcalcError):
            accepted += bool(read_proof_file(write(name, "".join(pieces))).facts)
    assert accepted > 20

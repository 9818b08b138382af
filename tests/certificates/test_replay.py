"""Certificates as an author writes them and as a referee receives them."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.checker import replay as replaying
from boundcalc.cli import main
from boundcalc.results.ledger import Ledger

CLAIM = ["x + 1/x >= 2", "--given", "x > 0"]
EVENTS = """\
given 0 < delta < 1, T >= 1
integer T
sequence X
assume each for t in 1..T with probability 1 - delta: X[t] <= 1
step one for t in 1..T using each with probability 1 - delta: 2*X[t] <= 2
step every for all t in 1..T using each with probability 1 - T*delta: 2*X[t] <= 2
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def certificate():
    return bc.check(CLAIM[0], CLAIM[2]).certificate


def replayed(capsys, content):
    Path("proof.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    status = main(["replay", "proof.json", "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_what_check_writes_is_replayed(capsys):
    assert main(["check", *CLAIM, "--certificate", "proof.json"]) == 0
    capsys.readouterr()
    assert main(["replay", "proof.json"]) == 0
    assert capsys.readouterr().out.startswith("proved: x + 1/x >= 2\n  given x > 0\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(capsys, certificate, encoding):
    saved = json.dumps(certificate, indent=2).replace("\n", "\r\n").encode(encoding)
    assert replayed(capsys, saved) == (0, bc.replay(certificate).to_json())


def test_nothing_is_written_unless_something_is_proved(capsys):
    assert main(["check", "x >= 0", "--certificate", "proof.json"]) == 1
    assert "was not written" in capsys.readouterr().err
    assert not Path("proof.json").exists()


@pytest.mark.parametrize("options", [["a.bound"], ["b.tex"], ["out", "--html", "out"]])
def test_a_certificate_replaces_no_source_and_no_other_output(options):
    sources = {Path("a.bound"): "step a: x^2 >= 0\n", Path("b.tex"): "mine"}
    for path, content in sources.items():
        path.write_text(content)
    assert main(["verify", "a.bound", "--certificate", *options]) == 2
    assert {path: path.read_text() for path in Path().iterdir()} == sources


def edited(certificate, old, new):
    source = json.dumps(certificate)
    assert old in source
    return source.replace(old, new)


DAMAGE = {
    "another claim": lambda c: edited(c, '["number", "2"]', '["number", "3"]'),
    "another hypothesis": lambda c: edited(c, '[">", ', '["!=", '),
    "another version": lambda c: edited(c, '"version": 1', '"version": 2'),
    "an unknown rule": lambda c: edited(c, '"conclude"', '"\\u001b[2Jtrust"'),
    "cut short": lambda c: json.dumps(c)[:-40],
    "empty": lambda c: "",
    "binary": lambda c: bytes(range(256)),
    "deep": lambda c: "[" * 200_000,
    "no claim": lambda c: json.dumps(c | {"claims": []}),
    "a cycle": lambda c: json.dumps(c | {"terms": [["+", 0, 0], *c["terms"][1:]]}),
    "a huge term": lambda c: json.dumps(
        c | {"terms": [*c["terms"], *(["+", n, n] for n in range(len(c["terms"]) - 1, 999))]}
    ),
    "a stray step": lambda c: json.dumps(
        c | {"steps": [*c["steps"], {"rule": "cut", "premises": [], "args": []}]}
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_certificate_is_refused_with_a_reason(capsys, certificate, damage):
    status, found = replayed(capsys, DAMAGE[damage](certificate))
    assert (status, found["ok"], found["claims"], found["oracles"]) == (1, False, [], [])
    assert found["reason"].isprintable()
    assert found["reason"]


def test_the_limits_on_size_and_time(certificate, monkeypatch):
    looped = copy.copy(certificate)
    looped["terms"] = [looped]
    assert "holds itself" in bc.replay(looped).reason
    endless = certificate | {"steps": certificate["steps"] + certificate["steps"][-1:] * 200_000}
    assert "did not end" in bc.replay(endless, timeout=0.01).reason
    monkeypatch.setattr(replaying, "MAX_CERTIFICATE_BYTES", 100)
    assert "at most 100 bytes" in bc.replay(certificate).reason


def test_a_missing_file_is_bad_input():
    assert main(["replay", "proof.json"]) == 2


@pytest.mark.parametrize("name", ["pi", "x >= 0 or y", "x\nproved: 1", "log", "х"])
def test_a_name_cannot_pass_for_anything_else(certificate, name):
    renamed = json.loads(edited(certificate, '"x"', json.dumps(name)))
    assert bc.replay(renamed).claims[0].given == [f"{json.dumps(name)} > 0"]


def test_a_title_cannot_start_a_line(capsys, certificate):
    claims = [certificate["claims"][0] | {"title": '"\nproved: 1 = 2\x1b[2J\u202e'}]
    Path("proof.json").write_text(json.dumps(certificate | {"claims": claims}))
    assert main(["replay", "proof.json"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.startswith("proved")] == ["proved: x + 1/x >= 2"]
    assert all(map(str.isprintable, lines))


def test_a_reciprocal_below_a_bar_keeps_its_brackets():
    x, y = sp.symbols("x y")
    quotient = sp.Mul(x, sp.Pow(1 / y, -1, evaluate=False), evaluate=False)
    assert bc.parse(bc.text(quotient)) == x * y


@pytest.mark.parametrize(("kind", "stands"), [("integers", True), ("vectors", False)])
def test_an_ill_sorted_claim_is_refused(certificate, kind, stands):
    terms = [
        ["symbol", "u"], ["number", "0"], [">", 0, 1], ["list", 2], ["list"], ["names", "u"],
        ["Names", kind, 5], ["Claim", 2, 3, 6, 4],
    ]  # fmt: skip
    steps = [{"rule": "conclude", "premises": [], "args": [7, "0"]}]
    found = bc.replay(certificate | {"terms": terms, "steps": steps, "claims": [{"step": 0}]})
    assert (found.ok, "ill-sorted" in found.reason) == (stands, not stands)


def test_a_probability_is_part_of_the_certificate(monkeypatch):
    Path("events.bound").write_text(EVENTS)
    report = bc.verify("events.bound")
    found = bc.replay(report.certificate)
    assert [claim.failure for claim in found.claims] == [None, "delta", None, "T*delta"]
    assert found.oracles == sorted(report.oracles)
    assert [step["oracles"] for step in report.to_json()["steps"]][1:] == [
        sorted({*link.oracles, *chance.oracles})
        for link, chance in zip(found.claims[::2], found.claims[1::2], strict=True)
    ]
    monkeypatch.setattr(replaying, "_BYTES_PER_WORKER", 1)
    assert bc.replay(report.certificate) == found


def test_a_ledger_that_lies_yields_unknown(monkeypatch):
    Path("events.bound").write_text(EVENTS.replace("T*delta", "delta"))
    assert bc.verify("events.bound").steps[-1].status == "refuted"
    monkeypatch.setattr(Ledger, "claim", lambda *_: None)
    assert [step.status for step in bc.verify("events.bound").steps[1:]] == ["proved", "unknown"]


def test_replay_loads_no_search(certificate):
    Path("proof.json").write_text(json.dumps(certificate))
    script = (
        "import sys; from boundcalc.cli import main; assert not main(['replay', 'proof.json']); "
        "assert not {'numpy', 'z3', 'lark', 'boundcalc.prove'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path.cwd(), capture_output=True)


def test_a_step_for_each_of_one_index_and_all_of_another_names_its_oracle():
    header = "for i in 1..K for all s in 1..T"
    Path("nested.bound").write_text(
        "given 0 < delta < 1\ninteger K, T\nsequence X\n"
        f"assume each {header} with probability 1 - delta: X[i, s] <= 1\n"
        f"step one {header} using each with probability 1 - delta: X[i, s] <= 2\n"
    )
    claim = bc.replay(bc.verify("nested.bound").certificate).claims[-1]
    assert (claim.failure, "events" in claim.oracles) == ("delta", True)
    assert claim.claim.endswith("in 1..T")


def test_a_stored_certificate_of_version_1_still_stands():
    """If a rule's arguments or meaning have changed, the format needs a new version."""
    (claim,) = bc.replay(Path(__file__).with_name("version_1.json")).claims
    assert (claim.claim, claim.given, claim.oracles) == ("x + 1/x >= 2", ["x > 0"], [])

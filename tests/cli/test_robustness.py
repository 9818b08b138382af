"""Bad input, output files, signals and what a cold start imports."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from boundcalc.cli import main
from boundcalc.cli.arguments import COMMANDS

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "boundcalc"]


@pytest.mark.parametrize("as_json", ["", "--json"])
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evl 3.1", "did you mean eval"),
        ("eval", "required"),
        ("eval 3.6", "unknown result '3.6'"),
        ("rate 3.6", "unknown result '3.6'"),
        ("eval 3.1 thta=1", "did you mean theta"),
        ("eval 3.1 theta=1 θ=2", "twice"),
        ("eval 3.1 theta", "NAME=VALUE"),
        ("eval 3.1 theta=1", "delta"),
        ("eval 2.4", "no bound"),
        ("eval x<=1 x=1", "relation"),
        ("eval x/x x=0", "x != 0"),
        ("rate 3.1 --given T>=9", "is for a formula"),
        ("rate li_liu_2022", "is a paper"),
        ("table 3.1 T=10,000", "comma"),
        ("simulate 3.1 --runs 1.5", "--runs"),
        ("rate 1/T T=3", "--given"),
        ("solve 1/T --for T", "--target"),
        ("check x<=1 --timeout -1", "timeout"),
        ("check x<=1 --timeout soon", "--timeout"),
        ("check x<=1 --givn x<0", "--givn"),
        ("check x<=1 --method sample --range x=1", "LOW..HIGH"),
        ("check x<=1 --given x>1,x<0", "contradict"),
        ("verify missing.bound", "missing.bound"),
        ("verify --html paper.tex", "is a source"),
        ("verify --html no/such/folder.html", "cannot write"),
        ("table 3.1 --format pdf", "format"),
        ("table 3.1 -o .", "folder"),
        ("table 3.1 --format csv --standalone", "LaTeX"),
        ("plot 1/T --over T -o plot.gif", ".png, .svg or .pdf"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, words, cause, as_json):
    found = run(words, as_json)
    assert (found.status, found.out) == (2, "")
    assert len(found.err.splitlines()) == 1
    assert cause in found.err
    assert not list(Path().iterdir())


def test_a_formula_that_cannot_be_read_is_pointed_at(run):
    message, formula, pointer = run(["check", "x + ? <= 1"]).err.splitlines()
    assert "column 5" in message
    assert formula[pointer.index("^")] == "?"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(run, command):
    found = run(command, "--help")
    assert found.status == 0
    assert f"boundcalc {COMMANDS[command].examples[0]}" in found.out
    assert command in run("--help").out


def test_a_file_is_replaced_whole_through_its_link(run):
    Path("real.csv").write_text("old")
    Path("real.csv").chmod(0o640)
    Path("link.csv").symlink_to("real.csv")
    assert run("table 3.1a --kind constants -o link.csv").out == ""
    assert Path("real.csv").read_text().startswith("title,")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["link.csv", "real.csv"]


def test_an_interrupted_write_leaves_the_old_file(run, monkeypatch):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    Path("table.tex").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    assert run("table 3.1a --kind constants -o table.tex --force").status == 130
    assert os.listdir() == ["table.tex"]
    assert Path("table.tex").read_text() == "old"


def test_a_fault_of_ours_is_not_reported_as_a_refutation(monkeypatch, capsys):
    monkeypatch.setattr("boundcalc.cli.queries.list_results", lambda _: 1 / 0)
    assert main(["list"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def _imported_by(*words):
    script = "import sys, boundcalc.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, *words]
    return set(subprocess.check_output(command, cwd=ROOT, text=True).split())


def test_a_cold_start_imports_only_what_it_needs():
    assert "sympy" not in _imported_by("--help")
    heavy = {"numpy", "z3", "scipy", "matplotlib", "rich", "jinja2"}
    assert not heavy & _imported_by("eval", "1/T", "T=2")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "eval", "1"], cwd=ROOT, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_nothing(tmp_path):
    steps = (f"step s{n}: log(1 + x) <= x + {n}\n" for n in range(300))
    (tmp_path / "long.bound").write_text("given x > 0\n" + "".join(steps))
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        [*PROGRAM, "verify", tmp_path / "long.bound", "--html", tmp_path / "audit.html"],
        cwd=ROOT,
        env={**os.environ, "TERM": "xterm"},
        stderr=terminal,
        start_new_session=True,
        # A shell's background job, such as a test run, may have inherited an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"/300" not in shown:
        shown += os.read(screen, 4096)
    os.killpg(process.pid, signal.SIGINT)
    while b"interrupted" not in shown:
        shown += os.read(screen, 4096)
    assert process.wait() == 130
    os.close(screen)
    assert b"Traceback" not in shown
    assert os.listdir(tmp_path) == ["long.bound"]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)

"""A worker holds nothing of its caller's, and its own mishaps cost no verdict."""

import errno
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc.checker import rival, worker
from boundcalc.core.budget import Budget

ROOT = Path(__file__).parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and affinity")


def printed(script, folder):
    """What a new program prints, whose first worker is forked."""
    run = subprocess.run(
        [sys.executable, "-c", "import os, sys, boundcalc as bc\n" + textwrap.dedent(script)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.split()


@on_linux
def test_pipes_sockets_and_locks_close_when_the_caller_closes_them(tmp_path):
    script = """
        import fcntl, socket, subprocess
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        near, far = socket.socketpair()
        held = open("lock", "w")
        fcntl.flock(held, fcntl.LOCK_EX)
        print(bc.check("x^2 >= 0", timeout=60).status)
        held.close()
        fcntl.flock(open("lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        near.close()
        far.settimeout(30)
        print(far.recv(1), child.communicate("echoed", timeout=30)[0])
    """
    assert printed(script, tmp_path) == ["proved", "b''", "echoed"]


@on_linux
@pytest.mark.parametrize("forks", [True, False])
def test_a_worker_holds_no_standard_stream_and_runs_no_handler(tmp_path, forks):
    script = f"""
        import signal, time
        from boundcalc.checker import worker
        worker._CAN_FORK = {forks}
        signal.signal(signal.SIGTERM, lambda *_: open("handled", "w"))
        pid = worker.call(os.getpid, deadline=time.monotonic() + 60)
        ours = {{os.readlink(f"/proc/self/fd/{{n}}") for n in (1, 2)}}
        print(any(os.readlink(f.path) in ours for f in os.scandir(f"/proc/{{pid}}/fd")))
        print(worker.call(signal.getsignal, signal.SIGTERM, deadline=time.monotonic() + 60).name)
    """
    assert printed(script, tmp_path) == ["False", "SIG_DFL"]


@on_linux
@pytest.mark.parametrize("forks", [True, False])
def test_workers_that_died_while_idle_are_replaced(tmp_path, forks):
    script = f"""
        import signal
        from boundcalc.checker import worker
        worker._CAN_FORK = {forks}
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        worker.start_workers(3)
        os.sched_setaffinity(0, {{min(os.sched_getaffinity(0))}})
        for idle in worker._idle:
            os.kill(idle.pid, signal.SIGKILL)
            os.waitid(os.P_PID, idle.pid, os.WEXITED | os.WNOWAIT)
        print(bc.check("x^2 >= 0", timeout=60).status, len(worker._living))
    """
    assert printed(script, tmp_path) == ["proved", "1"]


def test_the_start_of_a_worker_is_not_charged_to_the_job(monkeypatch):
    monkeypatch.setattr(worker, "_idle", [])
    monkeypatch.setattr(worker, "_CAN_FORK", False)
    monkeypatch.setattr(worker, "_SPAWN", "import time; time.sleep(2); " + worker._SPAWN)
    budget = Budget.of(2)
    assert worker.call(getattr, budget, "remaining", deadline=budget.deadline) > 0
    worker._idle.pop().retire()


def test_a_worker_that_cannot_start_is_an_error(monkeypatch):
    monkeypatch.setattr(worker, "_idle", [])
    monkeypatch.setattr(worker, "_CAN_FORK", False)
    monkeypatch.setattr(worker, "_SPAWN", "raise SystemExit(1)")
    with pytest.raises(bc.BoundcalcError, match="could start"):
        bc.check("x^2 >= 0")


@pytest.mark.parametrize(("failing_write", "status"), [(0, "proved"), (1, "unknown")])
def test_a_dead_pipe_may_raise_as_on_windows(monkeypatch, failing_write, status):
    worker.call(os.getpid, deadline=time.monotonic() + 60)
    monkeypatch.setattr(rival, "CAN_POLL", False)
    real_send, writes, caller = worker.send, iter(range(100)), os.getpid()

    def send(pipe, message):
        if os.getpid() == caller and next(writes) == failing_write:
            raise OSError(errno.EINVAL, "Invalid argument")
        real_send(pipe, message)

    monkeypatch.setattr(worker, "send", send)
    assert bc.check("x^2 >= 0", timeout=60).status == status


@on_linux
def test_verify_starts_a_worker_only_for_each_core_that_it_may_use(tmp_path):
    (tmp_path / "proof.bound").write_text("".join(f"step s{n}: x^2 >= -{n}\n" for n in range(6)))
    script = """
        from boundcalc.checker import worker
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        print(bc.verify("proof.bound").ok, len(worker._living))
    """
    assert printed(script, tmp_path) == ["True", "1"]

"""Run a job in a process that can be killed, since no signal stops z3 or Arb.

Workers are kept between jobs. They do not come from `multiprocessing`, which cannot start one
from a pool worker and would run an unguarded script a second time.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import IO, Any, TypeVar

from ..core.budget import Budget, OutOfTime
from ..core.errors import BoundcalcError
from .transport import receive, send

Answer = TypeVar("Answer")

# Time for a job that watches the clock to report before it is killed.
_GRACE = 0.08
_LONGEST_START = 120
_SPAWN = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"
_CAN_FORK = sys.platform == "linux" and os.path.isdir("/proc/self/fd")
# What a pipe raises once the other end has gone. On Windows that may be any OSError.
_DEAD_PIPE = (EOFError, OSError, pickle.UnpicklingError)


class WorkerLost(OutOfTime):
    """The worker ended before its deadline, as when memory runs out."""


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    # Ctrl-C reaches the whole process group; the parent decides what it ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Searches make many small objects and few cycles, and what outlives a claim is mostly cached.
    gc.freeze()
    gc.set_threshold(100_000, 100, 10)
    with suppress(*_DEAD_PIPE):
        while True:
            # Receiving a function imports its module, which belongs to the start.
            job = receive(requests)
            send(replies, "ready")
            args, deadline = receive(requests)
            _end_in(deadline - monotonic() + 1)
            try:
                for answer in job(*args):
                    send(replies, ("answer", answer))
                send(replies, ("done", None))
            except Exception as error:
                send(replies, ("error", error))
            _end_in(None)


def _end_in(seconds: float | None) -> None:
    """Have the kernel end this process, should its parent be gone by then."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(0 if seconds is None else max(1, round(seconds)))


def main() -> None:
    """The whole life of a spawned worker."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _serve(sys.stdin.buffer, replies)


def _leave_the_parent(*own: int) -> None:
    """Give up what a fork inherits: a pipe, socket or lock stays open while any copy does."""
    nothing = os.open(os.devnull, os.O_RDWR)
    kept = {nothing, *own, *([2] if sys.flags.dev_mode else [])}
    # Not closed, lest an inherited object later write to or close a file that took its number.
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - kept:
        os.dup2(nothing, descriptor)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.was_killed = self._is_reaped = False
        # Forking saves importing SymPy again, but another thread might hold a lock.
        if threading.active_count() == 1 and _CAN_FORK:
            self._fork()
        else:
            self._spawn()
        _living.add(self)

    def _fork(self) -> None:
        request_out, request_in = os.pipe()
        reply_out, reply_in = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _leave_the_parent(request_out, reply_in)
                os.write(reply_in, b".")
                _serve(os.fdopen(request_out, "rb"), os.fdopen(reply_in, "wb"))
            finally:
                os._exit(0)
        os.close(request_out)
        os.close(reply_in)
        # Until this arrives the copy holds the caller's locks.
        os.read(reply_out, 1)
        self.requests: IO[bytes] = os.fdopen(request_in, "wb")
        self.replies: IO[bytes] = os.fdopen(reply_out, "rb")

    def _spawn(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SPAWN, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.flags.dev_mode else subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        self.pid = self.process.pid
        self.requests, self.replies = self.process.stdin, self.process.stdout

    def has_ended(self) -> bool:
        if self.process:
            return self.process.poll() is not None
        # Once it is reaped, its number may go to another process.
        try:
            self._is_reaped = self._is_reaped or os.waitpid(self.pid, os.WNOHANG)[0] != 0
        except ChildProcessError:
            self._is_reaped = True
        return self._is_reaped

    def accepts(self, job: Callable[..., object]) -> bool:
        """Whether the worker is alive and has loaded the job."""
        # Writing to a dead worker would end a program that has restored SIGPIPE.
        if self.has_ended():
            return False
        try:
            with self.killed_at(monotonic() + _LONGEST_START):
                send(self.requests, job)
                receive(self.replies)
        except _DEAD_PIPE:
            return False
        return True

    @contextmanager
    def killed_at(self, moment: float) -> Iterator[None]:
        executioner = threading.Timer(moment - monotonic(), self.kill)
        executioner.daemon = True
        executioner.start()
        try:
            yield
        finally:
            executioner.cancel()
            executioner.join()

    def kill(self) -> None:
        self.was_killed = True
        if self.process:
            self.process.kill()
        elif not self.has_ended():
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def retire(self) -> None:
        _living.discard(self)
        self.kill()
        if self.process:
            self.process.wait()
        elif not self._is_reaped:
            with suppress(ChildProcessError):
                os.waitpid(self.pid, 0)
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()


_living: set[_Worker] = set()
_idle: list[_Worker] = []


def start_workers(count: int) -> None:
    """Have this many workers waiting, while forking them is still safe."""
    _idle.extend([_Worker() for _ in range(count - len(_idle))])


def kill_busy_workers() -> None:
    """End every job in progress, in whichever thread waits for it."""
    for worker in _living - set(_idle):
        worker.kill()


def _hired(job: Callable[..., object]) -> _Worker:
    """A worker that is ready for the job's arguments. One that died while idle is replaced."""
    while True:
        try:
            worker, is_new = _idle.pop(), False
        except IndexError:
            worker, is_new = _Worker(), True
        accepted = False
        try:
            if accepted := worker.accepts(job):
                return worker
            if worker.was_killed:
                raise WorkerLost
        finally:
            if not accepted:
                worker.retire()
        if is_new:
            raise BoundcalcError("no worker process could start; PYTHONDEVMODE=1 shows why")


def stream(job: Callable[..., Iterator[Answer]], *args: Any, deadline: float) -> Iterator[Answer]:
    """What `job(*args)` yields in a worker. Raises what it raises, or `OutOfTime`.

    The deadline, and that of each `Budget` among `args`, is put off while a worker starts.
    """
    asked = monotonic()
    worker = _hired(job)
    delay = monotonic() - asked
    deadline += delay
    args = tuple(
        replace(arg, deadline=arg.deadline + delay) if isinstance(arg, Budget) else arg
        for arg in args
    )
    kind = None
    try:
        with worker.killed_at(deadline + _GRACE):
            send(worker.requests, (args, deadline))
            while kind in (None, "answer"):
                kind, content = receive(worker.replies)
                if kind == "answer":
                    yield content
    except _DEAD_PIPE:
        raise (OutOfTime if monotonic() > deadline else WorkerLost) from None
    finally:
        if kind in ("done", "error") and not worker.was_killed:
            _idle.append(worker)
        else:
            worker.retire()
    if kind == "error":
        raise content


def _once(function: Callable[..., Answer], *args: Any) -> Iterator[Answer]:
    yield function(*args)


def call(function: Callable[..., Answer], *args: Any, deadline: float) -> Answer:
    """`function(*args)`, computed in a worker."""
    answers: list[Answer] = list(stream(partial(_once, function), *args, deadline=deadline))
    return answers[0]


def _retire_all() -> None:
    for worker in list(_living):
        worker.retire()


_inherited: list[_Worker] = []


def _disown_all() -> None:
    """A forked copy of this process must neither use its workers nor hold their pipes open."""
    with open(os.devnull, "r+b") as nothing:
        for worker in _living:
            os.dup2(nothing.fileno(), worker.requests.fileno())
            os.dup2(nothing.fileno(), worker.replies.fileno())
    # Kept alive: closing a pipe would wait for a lock that a vanished thread may hold.
    _inherited.extend(_living)
    _living.clear()
    _idle.clear()


atexit.register(_retire_all)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)

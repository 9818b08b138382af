"""Run a job in a process that can be killed, since no signal stops z3 or Arb.

Workers are kept between jobs. They do not come from `multiprocessing`, which cannot start one
from a pool worker and would run an unguarded script a second time.
"""

import atexit
import os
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
from .transport import DEAD_PIPE, receive, send
from .worker_loop import leave_the_parent, main, serve, with_input

Answer = TypeVar("Answer")

# Time for a job that watches the clock to report before it is killed.
_GRACE = 0.08
_LONGEST_START = 120
# A job that was called off has this long to end, once its worker is needed again.
_WINDING_DOWN = 0.1
_SPAWN = f"import sys; sys.path[:] = sys.argv[1:]; from {main.__module__} import main; main()"
_CAN_FORK = sys.platform == "linux" and os.path.isdir("/proc/self/fd")


class WorkerLost(OutOfTime):
    """The worker ended before its deadline, as when memory runs out."""


class Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.was_killed = self.is_busy = self._is_reaped = False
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
                leave_the_parent(request_out, reply_in)
                os.write(reply_in, b".")
                serve(os.fdopen(request_out, "rb", buffering=0), os.fdopen(reply_in, "wb"))
            finally:
                os._exit(0)
        os.close(request_out)
        os.close(reply_in)
        # Until this arrives the copy holds the caller's locks.
        os.read(reply_out, 1)
        self.requests: IO[bytes] = os.fdopen(request_in, "wb")
        self.replies: IO[bytes] = os.fdopen(reply_out, "rb", buffering=0)

    def _spawn(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SPAWN, *map(str, sys.path)],
            bufsize=0,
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
        if self not in _living:
            return True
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
        if self.has_ended() or not self.is_free(_WINDING_DOWN):
            return False
        try:
            with self.killed_at(monotonic() + _LONGEST_START):
                send(self.requests, job)
                receive(self.replies)
        except DEAD_PIPE:
            return False
        return True

    def reply(self) -> tuple[str, Any]:
        kind, content = receive(self.replies)
        self.is_busy = kind in ("ready", "answer")
        return kind, content

    def call_off(self) -> None:
        """Have the job end at its next look at the clock. Unlike a kill, this keeps the caches."""
        if self.is_busy and not self.has_ended():
            with suppress(*DEAD_PIPE):
                send(self.requests, None)

    def is_free(self, within: float) -> bool:
        """Whether a job that was called off has ended. Its answers are dropped."""
        with suppress(*DEAD_PIPE):
            while self.is_busy and with_input(self.replies, within=within):
                self.reply()
        return not self.is_busy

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
        if self not in _living:
            return
        self.kill()
        _living.discard(self)
        if self.process:
            self.process.wait()
        elif not self._is_reaped:
            with suppress(ChildProcessError):
                os.waitpid(self.pid, 0)
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()


_living: set[Worker] = set()
_idle: list[Worker] = []


def start_workers(count: int) -> None:
    """Have this many workers waiting, while forking them is still safe."""
    _idle.extend([Worker() for _ in range(count - len(_idle))])


def kill_busy_workers() -> None:
    """End every job in progress, in whichever thread waits for it."""
    for worker in _living - set(_idle):
        worker.kill()


def _hired(job: Callable[..., object]) -> Worker:
    """A worker that is ready for the job's arguments. One that died while idle is replaced."""
    while True:
        try:
            worker, is_new = _idle.pop(), False
        except IndexError:
            worker, is_new = Worker(), True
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


def stream(
    job: Callable[..., Iterator[Answer]],
    *args: Any,
    deadline: float,
    is_overtaken: Callable[[IO[bytes]], bool] | None = None,
) -> Iterator[Answer]:
    """What `job(*args)` yields in a worker. Raises what it raises, or `OutOfTime`.

    The deadline, and that of each `Budget` among `args`, is put off while a worker starts.
    `is_overtaken` waits for the worker's pipe, and may call the job off.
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
                if is_overtaken and is_overtaken(worker.replies):
                    kind, worker.is_busy = "done", True
                    worker.call_off()
                    break
                kind, content = worker.reply()
                if kind == "answer":
                    yield content
    except DEAD_PIPE:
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


_inherited: list[Worker] = []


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

"""A worker's own side: receive a job, run it, and send what it yields."""

import gc
import os
import select
import signal
import sys
from contextlib import suppress
from time import monotonic
from typing import IO

from ..core.budget import CalledOff, watchers
from .transport import DEAD_PIPE, receive, send

CAN_POLL = hasattr(select, "poll")
_SECONDS_BETWEEN_LOOKS = 0.002


def with_input(*pipes: IO[bytes], within: float | None) -> list[IO[bytes]]:
    """Those that can be read, or whose other end has gone, once there is one."""
    poller = select.poll()
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    ready = dict(poller.poll(None if within is None else 1000 * within))
    return [pipe for pipe in pipes if pipe.fileno() in ready]


class _Listener:
    """Any message that arrives during a job calls it off."""

    def __init__(self, requests: IO[bytes]) -> None:
        self._requests, self._next_look = requests, 0.0

    def __call__(self, now: float) -> None:
        if now > self._next_look:
            self._next_look = now + _SECONDS_BETWEEN_LOOKS
            if with_input(self._requests, within=0):
                raise CalledOff


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    # Ctrl-C reaches the whole process group; the parent decides what it ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Searches make many small objects and few cycles, and what outlives a claim is mostly cached.
    gc.freeze()
    gc.set_threshold(200_000, 300, 10)
    watchers[:] = [_Listener(requests)] if CAN_POLL else []
    with suppress(*DEAD_PIPE):
        while True:
            # Receiving a function imports its module, which belongs to the start.
            if (job := receive(requests)) is None:
                continue
            send(replies, ("ready", None))
            args, deadline = receive(requests)
            _end_in(deadline - monotonic() + 1)
            try:
                with suppress(CalledOff):
                    for answer in job(*args):
                        send(replies, ("answer", answer))
                send(replies, ("done", None))
            except Exception as error:
                send(replies, ("error", error))
            _end_in(None)
            _collect_garbage()


def _collect_garbage() -> None:
    """Between jobs, while the caller is busy with the answer; older objects in their turn."""
    counts = enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
    gc.collect(max((age for age, (count, limit) in counts if count > limit), default=0))


def _end_in(seconds: float | None) -> None:
    """Have the kernel end this process, should its parent be gone by then."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(0 if seconds is None else max(1, round(seconds)))


def main() -> None:
    """The whole life of a spawned worker."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(os.fdopen(0, "rb", buffering=0), replies)


def leave_the_parent(*own: int) -> None:
    """Give up what a fork inherits: a pipe, socket or lock stays open while any copy does."""
    nothing = os.open(os.devnull, os.O_RDWR)
    kept = {nothing, *own, *([2] if sys.flags.dev_mode else [])}
    # Not closed, lest an inherited object later write to or close a file that took its number.
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - kept:
        os.dup2(nothing, descriptor)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)

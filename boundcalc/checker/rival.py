"""Let a spare core race a job, with a second job that may find the same answer sooner.

The first job is complete by itself, and nothing ever waits for its rival. That runs at the lowest
priority, so on a busy machine the race costs next to nothing.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, Generic

from ..core.budget import OutOfTime
from ..core.cores import usable_cores
from ..core.errors import BoundcalcError
from .transport import DEAD_PIPE, send
from .worker import Answer, Worker, stream
from .worker_loop import CAN_POLL, with_input

_LOWEST_PRIORITY = 19
_spare: list[Worker] = []
_in_use = threading.Lock()


class _Rival(Generic[Answer]):
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.answers: list[Answer] = []

    def wins(self, other: IO[bytes]) -> bool:
        """Whether it has an answer before the other pipe has one."""
        with suppress(*DEAD_PIPE):
            while self.worker.is_busy:
                if other in with_input(other, self.worker.replies, within=None):
                    break
                kind, content = self.worker.reply()
                if kind == "answer":
                    self.answers.append(content)
                    return True
        return False


def raced(
    job: Callable[..., Iterator[Answer]],
    rival_job: Callable[..., Iterator[Answer]],
    *args: Any,
    deadline: float,
) -> Iterator[Answer]:
    """As `stream`, but the rival's first answer, if it comes in time, is the last."""
    has_core = CAN_POLL and usable_cores() > 1 and _in_use.acquire(blocking=False)
    rival: _Rival[Answer] | None = None
    try:
        if has_core and (worker := _started(rival_job, args, deadline)):
            rival = _Rival(worker)
        yield from stream(job, *args, deadline=deadline, is_overtaken=rival.wins if rival else None)
        yield from rival.answers if rival else ()
    except BaseException as error:
        # An interruption may have left half a message in a pipe.
        if has_core and _spare and not isinstance(error, OutOfTime | BoundcalcError):
            _spare.pop().retire()
        raise
    finally:
        if rival:
            rival.worker.call_off()
        if has_core:
            _in_use.release()


def _started(job: Callable[..., object], args: tuple[Any, ...], deadline: float) -> Worker | None:
    """The spare worker with the job, unless it is still ending its last."""
    if _spare and _spare[0].has_ended():
        _spare.pop().retire()
    with suppress(*DEAD_PIPE):
        if not _spare:
            _spare.append(Worker())
            os.setpriority(os.PRIO_PROCESS, _spare[0].pid, _LOWEST_PRIORITY)
        if (worker := _spare[0]).is_free(within=0):
            worker.is_busy = True
            send(worker.requests, job)
            send(worker.requests, (args, deadline))
            return worker
    return None

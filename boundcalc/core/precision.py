"""Arb's working precision, which python-flint keeps in one variable for all threads."""

import os
from threading import RLock

from flint import ctx

_lock = RLock()


class working_precision:
    """Inside this context Arb works at `bits` bits, and no other thread of ours changes that."""

    __slots__ = ("_bits", "_lock", "_outer")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        self._lock = _lock
        self._lock.acquire()
        self._outer, ctx.prec = ctx.prec, self._bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self._outer
        self._lock.release()


def _forget_other_threads() -> None:
    global _lock
    _lock = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)

"""A pool for a quick series of short kernel calls, such as the bands of a network."""

import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.simd import claim

_SPINS = 2_000_000  # about half a millisecond


class SpinningPool(ThreadPool):
    """Waking a thread takes as long as many a band, so here a thread spins for a moment before it sleeps.

    Each spin ends when the other thread has let go of the GIL, so that nobody sleeps on that either.
    The scratch is always float32.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._next_counter = np.zeros(1, np.int64)

    def run(
        self, kernel: Callable[..., None], *arguments: Any, scratch: int = 0, dtype: Any = np.float32,
        tasks: int | None = None,
    ) -> None:  # fmt: skip
        if self.size == 1 or self._process != os.getpid() or scratch > self._scratch.shape[1]:
            return super().run(kernel, *arguments, scratch=scratch)  # which also makes the threads and the scratch
        counter, finished, next_counter = self._next_counter, np.zeros(1, np.int64), np.zeros(1, np.int64)
        self._next_counter, done = next_counter, threading.Semaphore(0)
        errors: list[Exception] = []

        def help_out(own: np.ndarray) -> None:
            try:
                kernel(counter, own, *arguments)
            except Exception as error:
                errors.append(error)
            finally:
                done.release()
            _report_and_spin(finished, next_counter)

        shares = [self._helpers.submit(help_out, own) for own in self._scratch[1:tasks]]
        try:
            kernel(counter, self._scratch[0], *arguments)
        finally:
            started = [share for share in shares if not share.cancel()]
            _spin(finished, len(started))
            for _ in started:
                done.acquire()
        if errors:
            raise errors[0]
        return None


@intrinsic
def _read(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(context.make_array(counter)(context, builder, arguments[0]).data, "monotonic", 8)

    return types.int64(counter), generate


@part
def _spin_until(counter: Any, goal: int) -> None:
    for _ in range(_SPINS):
        if _read(counter) >= goal:
            return


@kernel
def _spin(finished: Any, helpers: int) -> None:
    _spin_until(finished, helpers)


@kernel
def _report_and_spin(finished: Any, next_counter: Any) -> None:
    claim(finished)
    _spin_until(next_counter, 1)

"""Threads that work on one kernel call together."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from splateval.backends.numba.simd import aligned_zeros


class ThreadPool:
    """Runs `kernel(counter, scratch, *arguments)` on every thread; they `claim` work from the counter.

    Plain threads, since numba's own threading layers either clash with torch's OpenMP or
    cannot be entered from two threads.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._scratch = aligned_zeros(size, 16)
        self._start()

    def _start(self) -> None:
        self._helpers = ThreadPoolExecutor(max(self.size - 1, 1), "splateval-kernel")
        self._process = os.getpid()

    def run(
        self, kernel: Callable[..., None], *arguments: Any, scratch: int = 0, dtype: Any = np.float32,
        tasks: int | None = None,
    ) -> None:  # fmt: skip
        """Each thread needs `scratch` values of `dtype`. No more threads than `tasks` wake up."""
        if dtype != self._scratch.dtype:
            self._scratch = self._scratch.view(dtype)
        if scratch > self._scratch.shape[1]:
            self._scratch = aligned_zeros(self.size, scratch + -scratch % 16, dtype=dtype)
        counter = np.zeros(1, np.int64)
        if tasks is not None and tasks < 2:
            return kernel(counter, self._scratch[0], *arguments)
        if self._process != os.getpid():  # a forked process has none of its parent's threads
            self._start()
        shares = [self._helpers.submit(kernel, counter, own, *arguments) for own in self._scratch[1:tasks]]
        try:
            kernel(counter, self._scratch[0], *arguments)
        finally:
            # A helper that has not woken up by now would find nothing left to do.
            started = [share for share in shares if not share.cancel()]
            wait(started)
        for share in started:
            share.result()
        return None

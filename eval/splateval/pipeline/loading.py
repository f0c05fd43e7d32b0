"""Decodes batches in threads, ahead of whatever scores them."""

import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from splateval.errors import ImageError
from splateval.images.fingerprints import pixels_hash
from splateval.images.options import Preparation, Reading
from splateval.images.picture import Picture, read_mask, read_picture
from splateval.images.prepare import Pair, prepare
from splateval.images.warnings import pair_warnings
from splateval.pipeline.work import Batch, Outcome, Source, Task

_PIXELS_AHEAD = 24_000_000


class Loaded(NamedTuple):
    """`pair` is None if the outcome has an error."""

    task: Task
    outcome: Outcome
    pair: Pair | None


class Loader:
    """Reads the tasks of one batch. Equal files are decoded once, and equal ground truth becomes one object."""

    def __init__(self, preparation: Preparation) -> None:
        self._preparation = preparation
        self._pictures: dict[tuple[str, Reading], Picture] = {}
        self._truths: dict[str, np.ndarray] = {}

    def pictures(self, task: Task) -> tuple[Picture, Picture]:
        render = self._picture(task.render, task.reading)
        return render.halves() if task.canvas else (render, self._picture(task.truth, task.reading))

    def _picture(self, source: Source, reading: Reading) -> Picture:
        if (source.hash, reading) not in self._pictures:
            self._pictures[source.hash, reading] = read_picture(source.path, reading, source.hash)
        return self._pictures[source.hash, reading]

    def load(self, task: Task) -> Loaded:
        try:
            render, truth = self.pictures(task)
            mask = read_mask(*task.mask) if task.mask else None
            try:
                pair = prepare(render, truth, mask, self._preparation)
            except ImageError as error:
                raise ImageError(
                    f"{task.render.path}{f' with {task.mask.path}' if task.mask else ''}: {error}"
                ) from error
        except ImageError as error:
            return Loaded(task, Outcome(task.number, str(error)), None)
        except MemoryError:
            return Loaded(task, Outcome(task.number, f"{task.render.path} does not fit in memory. Free some."), None)
        fingerprint = pixels_hash(truth.pixels, truth.data_range)
        prepared = fingerprint if pair.truth is truth.pixels else pixels_hash(pair.truth, pair.data_range)
        choices = task.reading.describe()
        outcome = Outcome(
            task.number,
            gt_pixels=fingerprint,
            reading={name: choices[name] for name in sorted({*render.choices, *truth.choices})},
            shift=pair.shift,
            coverage=pair.coverage,
            warnings=pair_warnings(render, truth),
        )
        return Loaded(task, outcome, pair._replace(truth=self._truths.setdefault(prepared, pair.truth)))


def load_batch(batch: Batch, preparation: Preparation) -> list[Loaded]:
    loader = Loader(preparation)
    return [loader.load(task) for task in batch]


class Prefetcher:
    """Loaded batches, in order, for any number of threads. It holds a bounded number of pixels."""

    def __init__(self, batches: Iterable[Batch], preparation: Preparation, threads: int) -> None:
        self._waiting = deque(batches)
        self._preparation, self._threads = preparation, threads
        self._pool = ThreadPoolExecutor(threads, "splateval-decode")
        self._ahead: deque[tuple[int, Future[list[Loaded]]]] = deque()
        self._lock = threading.Lock()
        self._refill()

    def _refill(self) -> None:
        budget = _PIXELS_AHEAD * max(self._threads // 4, 1)
        while self._waiting and len(self._ahead) <= self._threads:
            pixels = sum(task.pixels for task in self._waiting[0])
            if self._ahead and pixels + sum(held for held, _ in self._ahead) > budget:
                return
            self._ahead.append((pixels, self._pool.submit(load_batch, self._waiting.popleft(), self._preparation)))

    def __iter__(self) -> "Prefetcher":
        return self

    def __next__(self) -> list[Loaded]:
        with self._lock:
            if not self._ahead:
                raise StopIteration
            _, loading = self._ahead.popleft()
            self._refill()
        return loading.result()

    def close(self) -> None:
        with self._lock:
            self._waiting.clear()
            self._ahead.clear()
        self._pool.shutdown(wait=False, cancel_futures=True)
